// The gateway's log, on standard error. Every line is made printable, so a peer's text cannot forge one.
#pragma once

#include <fmt/core.h>

namespace psgate::gateway::log {

enum class Level { debug, info, warning, error };

void set_level(Level level);
[[nodiscard]] bool enabled(Level level);
void write(Level level, std::string_view line);

template <Level At>
struct Logger {
  template <class... Args>
  void operator()(fmt::format_string<Args...> format, Args&&... args) const {
    if (enabled(At)) write(At, fmt::format(format, std::forward<Args>(args)...));
  }
};

inline constexpr Logger<Level::debug> debug;
inline constexpr Logger<Level::info> info;
inline constexpr Logger<Level::warning> warning;
inline constexpr Logger<Level::error> error;

}  // namespace psgate::gateway::log
