// Prints figures beside their goals, and remembers a miss.
#pragma once

#include <chrono>
#include <string_view>
#include <vector>

namespace psgate::bench {

struct Unit {
  std::string_view name;
  int decimals = 0;
};

namespace units {
inline constexpr Unit mebibytes{"MiB", 1}, seconds{"s", 1}, microseconds{"us"}, per_second{"a second"};
inline constexpr Unit times{"times", 2}, count{""}, kilobytes{"KB", 1}, milliseconds{"ms"}, fine_microseconds{"us", 1};
}  // namespace units

// One for each round.
using Samples = std::vector<double>;

[[nodiscard]] double median(Samples samples);
// Round by round, since those of one round were taken under the same conditions.
[[nodiscard]] Samples ratios(const Samples& numerators, const Samples& denominators);

// Of several samples it prints the median and the range, and judges the median.
class Scorecard {
 public:
  void heading(std::string_view text) const;
  void note(std::string_view what, const Samples& samples, Unit unit) const;
  void note(std::string_view what, double value, Unit unit) const { note(what, Samples{value}, unit); }
  void at_most(double goal, std::string_view what, const Samples& samples, Unit unit);
  void at_most(double goal, std::string_view what, double value, Unit unit) {
    at_most(goal, what, Samples{value}, unit);
  }
  void at_least(double goal, std::string_view what, const Samples& samples, Unit unit);

  [[nodiscard]] bool all_met() const { return all_met_; }

 private:
  void judge(std::string_view figure, std::string_view bound, double goal, bool met);

  bool all_met_ = true;
};

[[nodiscard]] inline double in_mebibytes(std::size_t bytes) { return static_cast<double>(bytes) / (1024 * 1024); }

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }
  [[nodiscard]] double rate_of(std::size_t count) const { return static_cast<double>(count) / seconds(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

[[nodiscard]] double seconds_for(const auto& work) {
  const Stopwatch stopwatch;
  work();
  return stopwatch.seconds();
}

[[nodiscard]] double rate_of(std::size_t count, const auto& work) {
  return static_cast<double>(count) / seconds_for(work);
}

}  // namespace psgate::bench
