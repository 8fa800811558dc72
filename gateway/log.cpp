#include "gateway/log.hpp"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <boost/json/serialize.hpp>
#include <utility>

#include "codec/text.hpp"

namespace psgate::gateway::log {
namespace {

bool as_json = false;

spdlog::logger& logger() {
  static const auto instance = [] {
    auto made = spdlog::stderr_color_mt("psgate");
    made->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  return *instance;
}

spdlog::level::level_enum translate(Level level) {
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  return levels.at(static_cast<std::size_t>(level));
}

}  // namespace

void set_level(Level level) { logger().set_level(translate(level)); }

void use_json() {
  as_json = true;
  logger().set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%v})", spdlog::pattern_time_type::utc);
}

bool enabled(Level level) { return logger().should_log(translate(level)); }

void write(Level level, std::string_view line) {
  const std::string text = codec::printable(line);
  logger().log(translate(level), as_json ? boost::json::serialize(boost::json::string_view(text)) : text);
}

void Throttle::write(Level level, std::string_view line) {
  constexpr std::size_t lines_per_period = 100;
  constexpr std::chrono::seconds period(10);
  if (const auto now = std::chrono::steady_clock::now(); now - period_start_ >= period) {
    period_start_ = now;
    written_ = 0;
  }
  if (written_++ >= lines_per_period) {
    if (dropped_++ == 0) log::write(level, "more such lines are left out for a few seconds");
    return;
  }
  if (dropped_ > 0) log::write(level, fmt::format("{} such lines were left out", std::exchange(dropped_, 0)));
  log::write(level, line);
}

}  // namespace psgate::gateway::log
