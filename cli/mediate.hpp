#pragma once

#include "cli/commands.hpp"

namespace psgate::cli {

struct MediateOptions {
  std::string name;
  std::filesystem::path script;  // Where it is defined. If this is empty, the console is asked.
  ConsoleOptions console;
  InputOptions input;
  std::string topic;
  gateway::nats::Options nats;
  OutputOptions output;
};
void mediate(const MediateOptions& options);

}  // namespace psgate::cli
