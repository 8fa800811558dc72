// The command line's grammar. CLI11 is slow to compile, and so stays out of headers.
#pragma once

#include <functional>
#include <map>

#include "cli/commands.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
class Range;
}  // namespace CLI

namespace psgate::cli {

// Each is called once: the options that CLI11 fills in are static, so that they outlive the call.
// config_arguments.cpp
void add_config_option(CLI::App& app);
// daily_tool_arguments.cpp
void add_daily_tools(CLI::App& app);
// gateway_arguments.cpp
void add_serve_command(CLI::App& app);
void add_admin_commands(CLI::App& app);
void add_console(CLI::App& command, ConsoleOptions& options);
// Gives the option for the URLs.
CLI::Option* add_nats_login(CLI::App& command, gateway::nats::Options& options, const std::string& purpose);
// message_arguments.cpp
void add_message_commands(CLI::App& app);
// migrate_arguments.cpp
void add_migrate_command(CLI::App& app);

// What those files share is in main.cpp.
extern const CLI::Range at_least_one;

void add_tls_files(CLI::App& command, gateway::tls::Files& files, const std::string& certificate,
                   const std::string& authorities);
void add_connection(CLI::App& command, ConnectOptions& options);

// The word may be given in any letter case, and `choose` gets it as it is listed.
void add_word(CLI::App& command, const std::string& name, const std::vector<std::string>& words,
              const std::function<void(const std::string&)>& choose, const std::string& description);

template <class Enum>
void add_choice(CLI::App& command, const std::string& name, Enum& target, const std::map<std::string, Enum>& choices,
                const std::string& description) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.push_back(choice.first);
  const auto choose = [&target, choices](const std::string& word) { target = choices.at(word); };
  add_word(command, name, words, choose, description);
}

}  // namespace psgate::cli
