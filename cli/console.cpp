#include "cli/console.hpp"

#include <iostream>
#include <sstream>

#include "cli/scratch_folder.hpp"
#include "gateway/admin/mqsc_text.hpp"
#include "gateway/admin/script.hpp"
#include "gateway/client/admin_client.hpp"
#include "gateway/server/server.hpp"

namespace psgate::cli {
namespace {

class RemoteConsole final : public Console {
 public:
  RemoteConsole(const ConnectOptions& options, const std::string& appl_name)
      : connection_(connect(options, appl_name)), client_(require(gateway::client::AdminClient::open(*connection_))) {}
  ~RemoteConsole() override { std::ignore = connection_->disconnect(); }

  std::string q_mgr() override { return connection_->channel().q_mgr(); }

  std::optional<codec::Error> attempt(std::string_view command, bool ignore_security, const Print& print) override {
    return require(client_.run(command, ignore_security, print));
  }

 private:
  std::unique_ptr<gateway::client::Connection> connection_;
  gateway::client::AdminClient client_;
};

// Whoever can write the store is an administrator.
class StoreConsole final : public Console {
 public:
  explicit StoreConsole(const ConsoleOptions& options)
      : server_({.store = {options.store.url.empty() ? options.store.folder : scratch_.emplace().path,
                           options.store.url, options.store.schema},
                 .q_mgr = options.connection.q_mgr}),
        caller_{.principal = broker::Principal::queue_manager(),
                .is_trial = options.is_trial,
                .tries_for_member = options.tries_for_member} {}

  std::string q_mgr() override { return server_.broker().catalog().queue_manager().name; }

  std::optional<codec::Error> attempt(std::string_view command, bool ignore_security, const Print& print) override {
    caller_.ignore_security = ignore_security;
    auto done = gateway::admin::run_statement(server_.administration(), caller_, command, [&](std::string_view lines) {
      server_.sync();
      print(lines);
    });
    server_.sync();
    if (done) return std::nullopt;
    done.error().detail = gateway::admin::text_of(done.error());
    return done.error();
  }

 private:
  std::optional<ScratchFolder> scratch_;
  gateway::Server server_;
  gateway::admin::Caller caller_;
};

}  // namespace

std::unique_ptr<Console> Console::open(const ConsoleOptions& options, const std::string& appl_name) {
  if (options.names_store()) return std::make_unique<StoreConsole>(options);
  return std::make_unique<RemoteConsole>(options.connection, appl_name);
}

void Console::run(std::string_view command, const Print& print) {
  const auto failure = attempt(command, false, print);
  if (!failure) return;
  // runmqsc's heading says less than the line under it.
  const std::string cause(gateway::admin::without_heading(failure->detail));
  throw std::runtime_error(cause.empty() ? describe(failure->reason) : cause);
}

void Console::print_lines(std::string_view lines) {
  std::istringstream stream{std::string(lines)};
  for (std::string line; std::getline(stream, line);) std::cout << codec::printable(line) << '\n';
  if (!std::cout) throw std::runtime_error("cannot write to standard output");
}

}  // namespace psgate::cli
