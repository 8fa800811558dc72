// The gateway's log, on standard error. Every line is made printable, so a peer's text cannot forge one.
#pragma once

#include <fmt/core.h>

#include <chrono>

namespace psgate::gateway::log {

enum class Level { debug, info, warning, error };

void set_level(Level level);
// From now on, each line is an object with a time, a level and a message.
void use_json();
[[nodiscard]] bool enabled(Level level);
void write(Level level, std::string_view line);

// For lines that peers can cause at will. Past a burst it only counts them, and says so with the next that it lets by.
class Throttle {
 public:
  void write(Level level, std::string_view line);

 private:
  std::chrono::steady_clock::time_point period_start_;
  std::size_t written_ = 0, dropped_ = 0;
};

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
