#include "gateway/runtime/log.hpp"

#include <fcntl.h>
#include <spdlog/details/os.h>
#include <spdlog/pattern_formatter.h>
#include <unistd.h>

#include <array>
#include <boost/json/serialize.hpp>
#include <utility>

#include "codec/text.hpp"
#include "gateway/runtime/line_writer.hpp"
#include "gateway/runtime/log_output.hpp"

namespace psgate::gateway::log {
namespace {

struct Style {
  spdlog::level::level_enum level;
  std::string_view colour;
};
constexpr std::array<Style, 4> styles{{{spdlog::level::debug, "\033[36m"},
                                       {spdlog::level::info, "\033[32m"},
                                       {spdlog::level::warn, "\033[33m\033[1m"},
                                       {spdlog::level::err, "\033[31m\033[1m"}}};

class Layout {
 public:
  void use_json() {
    const std::scoped_lock lock(mutex_);
    as_json_ = true;
    formatter_.set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%v})");
  }

  std::string line(Level level, std::string_view message) {
    const Style& style = styles.at(static_cast<std::size_t>(level));
    std::string text = codec::printable(message);
    const std::scoped_lock lock(mutex_);
    if (as_json_) text = boost::json::serialize(boost::json::string_view(text));
    const spdlog::details::log_msg record("", style.level, text);
    spdlog::memory_buf_t formatted;
    formatter_.format(record, formatted);
    std::string whole(formatted.data(), formatted.size());
    if (in_colour_ && !as_json_)
      whole.insert(record.color_range_end, "\033[m").insert(record.color_range_start, style.colour);
    return whole;
  }

 private:
  std::mutex mutex_;
  spdlog::pattern_formatter formatter_{"%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc};
  const bool in_colour_ = spdlog::details::os::in_terminal(stderr) && spdlog::details::os::is_color_terminal();
  bool as_json_ = false;
};

// Never destroyed, since the writer's thread outlives main().
Layout& layout() {
  static auto* const instance = new Layout;
  return *instance;
}

std::atomic<Level> least_level = Level::info;
std::atomic<LineWriter*> writer = nullptr;

void send(std::string line) {
  if (LineWriter* background = writer) return background->add(std::move(line));
  std::ignore = std::fwrite(line.data(), 1, line.size(), stderr);
}

std::string notice_of(std::size_t missing) {
  return layout().line(Level::warning,
                       fmt::format("{} log line(s) were dropped here: standard error did not take them", missing));
}

}  // namespace

void set_level(Level level) { least_level = level; }

void use_json() { layout().use_json(); }

bool enabled(Level level) { return level >= least_level.load(); }

void write(Level level, std::string_view line) {
  if (enabled(level)) send(layout().line(level, line));
}

void write_bare(std::string_view line) { send(codec::printable(line) + '\n'); }

void write_in_background() {
  if (writer != nullptr) return;
  // If it is closed, its number will go to some other file.
  writer = new LineWriter(::fcntl(STDERR_FILENO, F_GETFD) < 0 ? -1 : STDERR_FILENO, notice_of);
  std::ignore = std::atexit([] { writer.load()->drain(); });
  static const std::terminate_handler usual_end = std::set_terminate([] {
    writer.load()->drain();
    usual_end();
  });
}

std::size_t lines_dropped() {
  const LineWriter* background = writer;
  return background != nullptr ? background->dropped() : 0;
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
