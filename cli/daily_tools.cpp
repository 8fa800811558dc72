#include "cli/daily_tools.hpp"

#include <fmt/chrono.h>

#include <atomic>
#include <csignal>
#include <iostream>

#include "cli/files.hpp"
#include "gateway/tools/dead_letter_handler.hpp"
#include "gateway/tools/rules_table.hpp"

namespace psgate::cli {
namespace {

std::atomic<int> stop_signals = 0;

// From now on, SIGINT and SIGTERM let the work in hand be finished.
gateway::tools::Operator at_the_terminal() {
  for (const int signal : {SIGINT, SIGTERM}) {
    std::ignore = std::signal(signal, [](int) { ++stop_signals; });
  }
  return {.stop_requests = [] { return stop_signals.load(); },
          .tell =
              [](const std::string& line) {
                std::cout << fmt::format("{:%FT%TZ} {}\n", fmt::gmtime(std::time(nullptr)), codec::printable(line));
                flush_output();
              }};
}

gateway::tools::Rules rules_in(const std::string& file) {
  gateway::tools::Rules rules;
  for_each_file({file}, [&](const std::string& name, std::istream& stream) {
    auto read = gateway::tools::read_rules_table(read_text(stream));
    if (!read) {
      for (const auto& [line, column, detail] : read.error())
        std::cerr << fmt::format("{}:{}:{}: {}\n", codec::printable(name), line, column, detail);
      throw Failed();
    }
    rules = std::move(*read);
  });
  return rules;
}

}  // namespace

void dead_letters(const DeadLettersOptions& options) {
  gateway::tools::Rules rules = rules_in(options.rules_file);
  if (options.check) {
    std::cout << fmt::format("the table is sound, and has {} rule(s)\n", rules.in_order.size());
    return;
  }
  if (!options.queue.empty()) rules.input_queue = options.queue;
  ConnectOptions wanted = options.connection;
  if (wanted.q_mgr.empty()) wanted.q_mgr = rules.input_q_mgr;
  const auto connection = connect(wanted, "psgate dead-letters", gateway::client::Level::v7);
  const gateway::tools::Operator user = at_the_terminal();
  const auto tally = require(options.dry_run ? rehearse_dead_letters(*connection, rules, user)
                                             : handle_dead_letters(*connection, rules, user));
  user.tell(fmt::format("{}{} sent again, {} forwarded, {} discarded, {} left",
                        options.dry_run ? "nothing was changed; there would be " : "", tally.retried, tally.forwarded,
                        tally.discarded, tally.left));
  require(connection->disconnect());
}

void trigger_monitor(const TriggerMonitorOptions& options) {
  const auto connection = connect(options.connection, "psgate trigger-monitor");
  std::ignore = std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, no program's status could be learnt.
  require(monitor_triggers(*connection, options.settings, at_the_terminal()));
  require(connection->disconnect());
}

}  // namespace psgate::cli
