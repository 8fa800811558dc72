#include <fmt/core.h>

#include <vector>

#include "bench/size/benchmarks.hpp"
#include "codec/text.hpp"

namespace psgate::bench {
namespace {

struct Benchmark {
  std::string_view name;
  decltype(&depth) run;
  std::size_t size, least_size;
};

constexpr Benchmark benchmarks[] = {
    {"depth", depth, 1'000'000, 1000},
    {"delayed", delayed, 1'000'000, 1000},
    {"connections", connections, 5000, 1},
    {"soak", soak, 600, 10},
};

// What `[NAME [SIZE]]` asks for; nothing if that is wrong usage.
std::vector<Benchmark> choose(const std::vector<std::string_view>& words) {
  if (words.empty()) return {std::begin(benchmarks), std::end(benchmarks)};
  for (Benchmark benchmark : benchmarks) {
    if (benchmark.name != words[0] || words.size() > 2) continue;
    if (words.size() == 2) benchmark.size = codec::parse_number<std::size_t>(words[1]).value_or(0);
    if (benchmark.size >= benchmark.least_size) return {benchmark};
  }
  return {};
}

}  // namespace
}  // namespace psgate::bench

int main(int argc, char** argv) try {
  using namespace psgate::bench;
  const std::vector<Benchmark> chosen = argc < 2 ? std::vector<Benchmark>() : choose({argv + 2, argv + argc});
  if (chosen.empty()) {
    fmt::print(stderr,
               "usage: bench/capacity [depth|delayed [MESSAGES >= 1000] | connections [COUNT] | "
               "soak [SECONDS >= 10]]\n");
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  Scorecard scorecard;
  for (const Benchmark& benchmark : chosen) benchmark.run(argv[1], benchmark.size, scorecard);
  return scorecard.all_met() ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "failed: {}\n", error.what());
  return 1;
}
