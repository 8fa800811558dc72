#include <fmt/core.h>

#include <algorithm>

#include "bench/speed/contests.hpp"

namespace psgate::bench {
namespace {

struct Contest {
  std::string_view name;
  decltype(&round_trip) run;
};

constexpr Contest contests[] = {
    {"round-trip", round_trip}, {"group-commit", group_commit},
    {"two-phase", two_phase},   {"jms", jms},
    {"fan-out", fan_out},       {"decoding", decoding},
    {"code-pages", code_pages}, {"matching", matching},
    {"sharing", sharing},       {"restart", restart},
    {"migration", migration},   {"shared-queue", shared_queue},
    {"channel", channel},       {"instructions", instructions},
};

int run(std::vector<std::string_view> words) {
  const bool quick = std::erase(words, "--quick") > 0;
  for (const std::string_view word : words) {
    if (std::ranges::count(contests, word, &Contest::name) > 0) continue;
    fmt::print(stderr, "there is no benchmark {}; the top of bench/run lists them\n", word);
    return 2;
  }
  const Effort effort = quick ? Effort{.rounds = 3, .seconds = 0.7, .stored_messages = 200'000} : Effort();
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  fmt::print("The median and the range of {} rounds. Messages have 1 KB, unless it says otherwise.\n", effort.rounds);
  Scorecard scorecard;
  for (const Contest& contest : contests) {
    if (words.empty() || std::ranges::count(words, contest.name) > 0) contest.run(effort, scorecard);
  }
  return 0;
}

}  // namespace
}  // namespace psgate::bench

int main(int argc, char** argv) try {
  return psgate::bench::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  fmt::print(stderr, "failed: {}\n", error.what());
  return 1;
}
