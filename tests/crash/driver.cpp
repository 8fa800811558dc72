// The crash test's command line and report. scripts/crash-test runs it in every mode.
#include <algorithm>

#include "tests/crash/trial.hpp"

namespace psgate::tests::crash {
namespace {

constexpr std::string_view usage =
    "usage: crash_driver PSGATE FAULTY_GATEWAY FOLDER MODE CRASHES SEED\n"
    "MODE is kill, postgres, power-loss, failing-disk, hasty or forgetful.\n";

std::optional<Settings> parse(const std::vector<std::string_view>& words) {
  const std::map<std::string_view, Mode> modes{{"kill", Mode::kill},
                                               {"postgres", Mode::postgres},
                                               {"power-loss", Mode::power_loss},
                                               {"failing-disk", Mode::failing_disk},
                                               {"hasty", Mode::hasty},
                                               {"forgetful", Mode::forgetful}};
  if (words.size() != 6 || !modes.contains(words[3])) return std::nullopt;
  const auto crashes = codec::parse_number<std::size_t>(words[4]);
  const auto seed = codec::parse_number<std::uint64_t>(words[5]);
  if (!crashes || !seed || *crashes == 0) return std::nullopt;
  return Settings{modes.at(words[3]), *crashes, *seed, words[0], words[1], words[2]};
}

struct Work {
  explicit Work(const std::vector<Unit>& history) {
    for (const Unit& unit : history) {
      ++units[unit.outcome];
      if (unit.outcome == Outcome::acknowledged) deliveries += unit.puts.size();
    }
  }

  std::map<Outcome, std::size_t> units;
  std::size_t deliveries = 0;
};

void print_faults(const std::vector<Fault>& faults, const History& history, std::string_view name) {
  constexpr std::size_t shown_of_each_kind = 5;
  std::map<FaultKind, std::size_t> counts;
  for (const auto& [kind, unit, detail] : faults) {
    if (++counts[kind] > shown_of_each_kind) continue;
    fmt::print("{}, round {}: {}: {}\n", name, history.round_of(unit), name_of(kind), detail);
  }
  for (const auto& [kind, count] : counts) fmt::print("{}: {} {} in all\n", name, count, name_of(kind));
}

bool passes(const Settings& settings, History& history, std::string_view name) {
  const Totals totals = Trial(settings, history).run();
  const Verdict verdict = check(history.units());
  auto [units, deliveries] = Work(history.units());
  fmt::print("{}: {} crashes, {} of them in start-up; {} unsynced sectors lost; deepest backlog {}\n", name,
             settings.crashes, totals.crashes_in_start_up, totals.sectors_lost, totals.deepest_backlog);
  fmt::print("{}: {} units acknowledged, with {} deliveries; {} backed out; {} in doubt ({} applied, {} dropped)\n",
             name, units[Outcome::acknowledged], deliveries, units[Outcome::backed_out], units[Outcome::in_doubt],
             verdict.doubts_applied, verdict.doubts_dropped);
  print_faults(verdict.faults, history, name);
  if (!verdict.faults.empty()) return false;

  const bool enough = deliveries >= 20 * settings.crashes &&
                      std::min(units[Outcome::backed_out], units[Outcome::in_doubt]) > settings.crashes / 2 &&
                      (settings.mode == Mode::kill || settings.mode == Mode::postgres || totals.sectors_lost > 0);
  fmt::print("{}: {}\n", name, enough ? "clean" : "too little happened to show anything");
  return enough;
}

int run(const std::vector<std::string_view>& words) {
  const auto settings = parse(words);
  if (!settings) {
    fmt::print(stderr, "{}", usage);
    return 2;
  }
  const std::string name = fmt::format("{}, seed {}", words[3], settings->seed);
  History history;
  try {
    return passes(*settings, history, name) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::runtime_error& error) {
    fmt::print("{}, round {}: {}\n", name, history.round_of(history.units().size()), error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace
}  // namespace psgate::tests::crash

int main(int argc, char** argv) { return psgate::tests::crash::run({argv + 1, argv + argc}); }
