// --config: gives a file's settings to the options that the command line has left unset.
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "cli/arguments.hpp"
#include "cli/config_file.hpp"
#include "cli/files.hpp"

namespace psgate::cli {
namespace {

CLI::App* find_command(CLI::App& parent, const std::string& name) {
  const auto found = parent.get_subcommands([&](CLI::App* command) { return command->check_name(name); });
  return found.empty() ? nullptr : found.front();
}

CLI::Option* find_option(CLI::App& command, const std::string& key) {
  for (const std::string& name : {"--" + key, "-" + key, key}) {
    CLI::Option* option = command.get_option_no_throw(name);
    if (option != nullptr && option->get_configurable()) return option;
  }
  return nullptr;
}

std::string advice_on(CLI::App& command, const Setting& setting) {
  std::string key = CLI::detail::to_lower(setting.key);
  std::ranges::replace(key, '_', '-');
  if (find_option(command, key) != nullptr) return fmt::format("; write it as {}", key);
  CLI::App* serve = find_command(command, "serve");
  if (serve != nullptr && find_option(*serve, key) != nullptr) return "; it belongs under [serve]";
  return setting.sections.empty() ? "" : fmt::format("; see psgate {} --help", fmt::join(setting.sections, " "));
}

CLI::App& command_for(CLI::App& app, const Setting& setting) {
  CLI::App* command = &app;
  for (const std::string& section : setting.sections) {
    command = find_command(*command, section);
    if (command != nullptr) continue;
    throw ConfigFault(setting.line, fmt::format("{} is in the unknown section [{}]; the gateway's is [serve]",
                                                codec::quoted(setting.key), fmt::join(setting.sections, ".")));
  }
  return *command;
}

// Gives the option, if the setting has set one.
const CLI::Option* apply(CLI::App& command, const Setting& setting) {
  if (setting.values.empty() && find_command(command, setting.key) != nullptr) return nullptr;
  CLI::Option* option = find_option(command, setting.key);
  if (option == nullptr) {
    throw ConfigFault(setting.line,
                      fmt::format("unknown key {}{}", codec::quoted(setting.key), advice_on(command, setting)));
  }
  if (!option->empty() || setting.values.empty()) return nullptr;
  const bool is_flag = option->get_expected_min() == 0;
  if (is_flag && setting.values.size() > 1) throw ConfigFault(setting.line, setting.key + ": expected true or false");
  if (is_flag && setting.values.front().text == "false") return nullptr;  // It then needs no other option.
  const std::string type = option->get_type_name();
  const bool is_number = std::set<std::string>{"N", "SIZE", "SECONDS"}.contains(type.substr(0, type.find(':')));
  try {
    for (const auto& [text, number] : setting.values)
      option->add_result(is_flag ? option->get_flag_value(setting.key, text) : is_number ? number : text);
    option->run_callback();
  } catch (const CLI::ParseError& error) {
    throw ConfigFault(setting.line, fmt::format("bad value for {}: {}", codec::quoted(setting.key), error.what()));
  }
  return option;
}

// CLI11 would check this later, but without the line.
void check_needs(const CLI::Option& option, const Setting& setting) {
  for (const CLI::Option* needed : option.get_needs()) {
    if (!needed->empty() || std::getenv(needed->get_envname().c_str()) != nullptr) continue;
    throw ConfigFault(setting.line,
                      fmt::format("{} needs {} too", codec::quoted(setting.key), needed->get_single_name()));
  }
}

// It sets the options itself, since CLI11's items have no line for an error to name.
class ConfigFile final : public CLI::ConfigTOML {
 public:
  explicit ConfigFile(CLI::App& app) : app_(app) {}

  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    try {
      const std::vector<Setting> settings = read_settings(read_text(input));
      std::vector<std::pair<const CLI::Option*, const Setting*>> in_force;
      for (const Setting& setting : settings) {
        CLI::App& command = command_for(app_, setting);
        const CLI::Option* option = apply(command, setting);
        if (option != nullptr && command.parsed()) in_force.emplace_back(option, &setting);
      }
      for (const auto& [option, setting] : in_force) check_needs(*option, *setting);
    } catch (const ConfigFault& fault) {
      const std::string& file = app_.get_config_ptr()->results().back();
      throw CLI::ConfigError(codec::printable(fmt::format("{}:{}: {}", file, fault.line, fault.what())));
    }
    return {};
  }

 private:
  CLI::App& app_;
};

}  // namespace

void add_config_option(CLI::App& app) {
  app.set_config("--config", "", "Options for serve, in TOML")->type_name("FILE");
  app.config_formatter(std::make_shared<ConfigFile>(app));
}

}  // namespace psgate::cli
