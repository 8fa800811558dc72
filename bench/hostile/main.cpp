#include <algorithm>

#include "bench/hostile/trial.hpp"
#include "bench/scorecard.hpp"

namespace psgate::bench::hostile {
namespace {

constexpr std::string_view row = "{:<28}{:>7}{:>12}{:>12}{:>9}{:>10}{:>9}{:>7}  {}\n";

Cases all_cases() {
  Cases all;
  for (const auto group : {retained_cases, topics_cases, headers_cases, selectors_cases, queues_cases, crowding_cases})
    std::ranges::move(group(), std::back_inserter(all));
  return all;
}

void print_heading() {
  fmt::print(
      "Memory is the peak above the level before the input, and is capped at {} MiB. Its goal is {} times the\n"
      "input and {} MiB, unless --list gives another. The other client's put and get must take under {} ms.\n\n",
      memory_cap / mebibyte, memory_per_input_byte, memory_noise / mebibyte, longest_wait.count());
  fmt::print(row, "case", "answer", "input KiB", "memory MiB", "x input", "goal MiB", "wait ms", "s", "");
}

void print(const std::string& name, const Findings& findings) {
  const auto tenths = [](double value) { return fmt::format("{:.1f}", value); };
  const auto input = static_cast<double>(findings.input);
  fmt::print(row, name, findings.answer, tenths(input / kibibyte), tenths(in_mebibytes(findings.memory)),
             input > 0 ? tenths(static_cast<double>(findings.memory) / input) : "-",
             tenths(in_mebibytes(findings.memory_goal)),
             std::chrono::ceil<std::chrono::milliseconds>(findings.worst_wait).count(),
             tenths(std::chrono::duration<double>(findings.time).count()),
             findings.misses.empty() ? "met" : "MISSED: " + joined(findings.misses, "; "));
  for (const std::string& note : findings.notes) fmt::print("  {}\n", note);
}

bool meets_goals(const Case& one, const std::filesystem::path& binary) {
  Trial trial(binary);
  try {
    one.run(trial);
  } catch (const std::exception& error) {
    trial.findings.misses.push_back(fmt::format("it could not be set up: {}", error.what()));
  }
  print(one.name, trial.findings);
  return trial.findings.misses.empty();
}

int run(const std::filesystem::path& binary, const std::vector<std::string_view>& names) {
  const Cases all = all_cases();
  if (names.size() == 1 && names.front() == "--list") {
    for (const Case& one : all) fmt::print("{:<28}{}\n", one.name, one.description);
    return 0;
  }
  Cases chosen = names.empty() ? all : Cases();
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(all, name, &Case::name);
    if (found == all.end()) {
      fmt::print(stderr, "there is no case {}; see bench/abuse --list\n", name);
      return 2;
    }
    chosen.push_back(*found);
  }
  print_heading();
  std::size_t met = 0;
  for (const Case& one : chosen) met += meets_goals(one, binary) ? 1 : 0;
  fmt::print("\n{} of {} met their goals\n", met, chosen.size());
  return met == chosen.size() ? 0 : 1;
}

}  // namespace
}  // namespace psgate::bench::hostile

int main(int argc, char** argv) {
  if (argc < 2) {
    fmt::print(stderr, "usage: bench/abuse [--list | CASE...]\n");
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return psgate::bench::hostile::run(argv[1], {argv + 2, argv + argc});
}
