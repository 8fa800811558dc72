// The text of a configuration file, as keys and values that know their lines.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace psgate::cli {

struct Setting {
  struct Value {
    std::string text;    // A string's content, or else the value as it is written.
    std::string number;  // The same, but a number is in plain decimal.
  };

  std::size_t line = 0;
  std::vector<std::string> sections;  // The outermost first.
  std::string key;
  std::vector<Value> values;  // None for an empty array or section.
};

struct ConfigFault : std::runtime_error {
  ConfigFault(std::size_t line, const std::string& cause) : std::runtime_error(cause), line(line) {}

  std::size_t line;
};

// In the order of their lines. Besides TOML it reads the INI-like lines that release 0.1.0 took. Throws ConfigFault.
[[nodiscard]] std::vector<Setting> read_settings(std::string text);

}  // namespace psgate::cli
