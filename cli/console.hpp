// Where the administration commands send their MQSC: to a running gateway, or to the data folder of a stopped one.
#pragma once

#include "cli/commands.hpp"

namespace psgate::cli {

class Console {
 public:
  using Print = std::function<void(std::string_view)>;

  [[nodiscard]] static std::unique_ptr<Console> open(const ConsoleOptions& options, const std::string& appl_name);
  virtual ~Console() = default;

  [[nodiscard]] virtual std::string q_mgr() = 0;
  // Gives the failure, if any, with runmqsc's text for it as the detail.
  [[nodiscard]] virtual std::optional<codec::Error> attempt(std::string_view command, bool ignore_security,
                                                            const Print& print) = 0;
  // Throws if it fails.
  void run(std::string_view command, const Print& print = print_lines);

  // To standard output.
  static void print_lines(std::string_view lines);
};

}  // namespace psgate::cli
