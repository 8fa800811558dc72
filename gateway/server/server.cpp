#include "gateway/server/server.hpp"

#include "broker/group/rules.hpp"
#include "broker/store/location.hpp"
#include "broker/store/postgres_group.hpp"
#include "broker/store/sqlite_store.hpp"
#include "gateway/events/q_mgr_events.hpp"
#include "gateway/nats/services.hpp"
#include "gateway/runtime/log.hpp"

namespace psgate::gateway {

namespace store = broker::store;

Server::Server(const ServerOptions& options)
    : Server(store::open_store(options.store, {options.max_store_size}), options) {}

Server::Server(std::unique_ptr<store::Store> store, const ServerOptions& options)
    : folder_lock_(options.store.url.empty() ? nullptr : std::make_unique<store::FolderLock>(options.store.folder)),
      store_(std::move(store)),
      overflow_(store::open_overflow(options.store.folder, {options.max_store_size})),
      journal_(*store_, poster()),
      overflow_journal_(*overflow_, poster()),
      queue_manager_(loop_.scheduler(), *store_, {journal_, overflow_journal_, options.body_memory}, options.q_mgr,
                     options.clients, std::bind_front(&EventLoop::offload, &loop_)),
      quiesce_timeout_(options.quiesce_timeout) {
  queue_manager_.resource_topics().data_folder = options.store.folder;
  if (!options.group.empty()) {
    group_ = store::join_postgres_group(*store_, options.store, {options.group, options.q_mgr}, poster());
    log::info("joined queue sharing group {}", options.group);
  }
  broker().join(group_.get());
  if (const auto last = broker().checkpoints().get(broker::membership_checkpoint); !group_ && !last.empty()) {
    log::warning("this store was last served with {}; the group's shared queues are out of reach now", last);
  }
}

Post Server::poster() {
  return [this](broker::Task task) { loop_.post(std::move(task)); };
}

void Server::join(const nats::Options& options) {
  if (!options.urls.empty()) {
    administration().backbone = &backbone_.emplace(broker(), options, poster());
  } else if (broker().catalog().queue(broker::names::outbox)) {
    log::warning("this gateway has used NATS, but now has no --nats: what is published here stays here");
  }
}

Endpoint Server::listen(const ListenerOptions& options) {
  broker().confirm_membership();
  sync();
  queue_manager_.admission().allow_anonymous = options.allow_anonymous;
  listener_.emplace(loop_, queue_manager_.channels(), queue_manager_.admission(), options);
  if (!options.tls.certificate.empty()) administration().reload_certificates = [this] { return reload_certificates(); };
  q_mgr_started(queue_manager_.events());
  administration().links = &links_.emplace(queue_manager_.events(), poster());
  administration().mediations =
      &mediations_.emplace(broker(), std::bind_front(&EventLoop::offload, &loop_),
                           backbone_ ? nats::services_on(backbone_->bus()) : mediation::Services());
  queue_manager_.message_channels().serve([this](const OutgoingCall& call) { listener_->dial(call); });
  administration().listening = listener_->address();
  administration().listening_since = loop_.scheduler().now();
  return listener_->address();
}

Endpoint Server::serve_http(http::Options options) {
  options.timeout = queue_manager_.channels().timeout;
  if (!options.tls.certificate.empty()) administration().reload_certificates = [this] { return reload_certificates(); };
  return http_.emplace(loop_, administration(), options).address();
}

Status Server::reload_certificates() {
  PSGATE_CHECK(listener_->reload_certificates());
  return http_ ? http_->reload_certificates() : Status();
}

void Server::run() {
  loop_.run_until([this] { return stop_requests_ > 0; });
  administration().links = nullptr;
  links_.reset();
  administration().mediations = nullptr;
  mediations_.reset();
  quiesce();
  administration().reload_certificates = nullptr;
  http_.reset();
  listener_.reset();
  administration().backbone = nullptr;
  backbone_.reset();
  bool kept = false;
  queue_manager_.stop([&] { kept = true; });
  loop_.run_until([&] { return kept; });
  sync();
}

void Server::stop() {
  loop_.post([this] { ++stop_requests_; });
}

// Ends early once no application has an open unit of work, or has made a call lately.
void Server::quiesce() {
  constexpr broker::Duration quiet_spell(200);
  log::info("quiescing");
  listener_->stop_accepting();
  q_mgr_stopping(queue_manager_.events());
  administration().listening.reset();
  broker().quiesce();
  queue_manager_.message_channels().quiesce();
  bool timed_out = false;
  broker::Timer deadline(loop_.scheduler()), pause(loop_.scheduler());
  deadline.start(quiesce_timeout_, [&] { timed_out = true; });
  const auto is_over = [&] { return timed_out || stop_requests_ > 1 || queue_manager_.channels().connections == 0; };
  do {
    pause.start(quiet_spell, [] {});
    loop_.run_until([&] { return is_over() || !pause.running(); });
  } while (!is_over() && listener_->has_been_busy());
}

void Server::sync() {
  bool synced = false;
  broker().when_stored([&] { synced = true; });
  loop_.run_until([&] { return synced; });
}

}  // namespace psgate::gateway
