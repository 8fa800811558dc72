// What becomes of something that a queue manager has, once it is on a gateway.
#pragma once

#include <string>

namespace psgate::gateway::admin {

enum class Impact { will_break, differs, harmless };

struct Finding {
  Impact impact = Impact::harmless;
  std::string reason, advice;  // Clauses, with no capital or full stop.
  bool is_accepted = false;    // The caller has said that it may happen.

  [[nodiscard]] bool is_alarming() const { return impact == Impact::will_break && !is_accepted; }
  [[nodiscard]] std::string to_string() const {
    return (is_alarming() ? "WILL BREAK: " : "") + reason + (advice.empty() ? "" : "; " + advice);
  }
};

// Starts the line for what will break and was not accepted, as an AMQ number starts runmqsc's.
inline constexpr std::string_view will_break_id = "PSG1900";

}  // namespace psgate::gateway::admin
