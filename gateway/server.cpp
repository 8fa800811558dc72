#include "gateway/server.hpp"

#include "broker/store/sqlite_store.hpp"

namespace psgate::gateway {

Server::Server(const std::filesystem::path& data, const std::string& q_mgr)
    : store_(broker::store::open_sqlite_store(data)),
      journal_(*store_, [this](broker::Task task) { loop_.post(std::move(task)); }),
      queue_manager_(loop_.scheduler(), *store_, journal_, q_mgr) {}

Endpoint Server::listen(const ListenerOptions& options) {
  sync();
  return listener_.emplace(loop_, broker(), options).address();
}

void Server::run() {
  loop_.run_until([this] { return stopping_; });
  listener_.reset();
  sync();
}

void Server::stop() {
  loop_.post([this] { stopping_ = true; });
}

void Server::sync() {
  bool synced = false;
  broker().committer.when_synced(broker().committer.latest(), [&] { synced = true; });
  loop_.run_until([&] { return synced; });
}

}  // namespace psgate::gateway
