// The commands that serve a queue until they are stopped.
#pragma once

#include "cli/commands.hpp"
#include "gateway/tools/trigger_monitor.hpp"

namespace psgate::cli {

struct DeadLettersOptions {
  ConnectOptions connection;
  std::string rules_file = "-", queue;
  bool check = false, dry_run = false;
};
void dead_letters(const DeadLettersOptions& options);

struct TriggerMonitorOptions {
  ConnectOptions connection;
  gateway::tools::MonitorSettings settings;
};
void trigger_monitor(const TriggerMonitorOptions& options);

}  // namespace psgate::cli
