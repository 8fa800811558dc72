// The arguments of the commands that serve a queue until they are stopped.
#include <CLI/CLI.hpp>

#include "cli/arguments.hpp"
#include "cli/daily_tools.hpp"

namespace psgate::cli {
namespace {

void add_dead_letters(CLI::App& app, DeadLettersOptions& options) {
  CLI::App& command =
      *app.add_subcommand("dead-letters", "Retry, forward or discard dead letters by a rules table, as runmqdlq does");
  command.add_option("RULES", options.rules_file, "The rules table (default: standard input)");
  command.add_option("--queue", options.queue, "The queue to handle (default: the table's INPUTQ, else the DEADQ)")
      ->type_name("NAME");
  CLI::Option* check = command.add_flag("--check", options.check, "Only check the table, with no connection");
  command.add_flag("--dry-run", options.dry_run, "Only say what would be tried first for each message")
      ->excludes(check);
  add_connection(command, options.connection);
  command.callback([&] { dead_letters(options); });
}

void add_trigger_monitor(CLI::App& app, TriggerMonitorOptions& options) {
  CLI::App& command =
      *app.add_subcommand("trigger-monitor", "Start the program that each trigger message names, as runmqtrm does");
  command.add_option("QUEUE", options.settings.initiation_queue,
                     "The initiation queue (default: SYSTEM.DEFAULT.INITIATION.QUEUE)");
  command
      .add_option("--max-programs", options.settings.most_programs,
                  "Run at most so many in the background at once (default: 256)")
      ->type_name("N")
      ->check(at_least_one);
  command.add_option("--count", options.settings.count, "Stop after so many messages")
      ->type_name("N")
      ->check(at_least_one);
  add_connection(command, options.connection);
  command.callback([&] { trigger_monitor(options); });
}

}  // namespace

void add_daily_tools(CLI::App& app) {
  static DeadLettersOptions dead_letters_options;
  static TriggerMonitorOptions trigger_monitor_options;
  add_dead_letters(app, dead_letters_options);
  add_trigger_monitor(app, trigger_monitor_options);
}

}  // namespace psgate::cli
