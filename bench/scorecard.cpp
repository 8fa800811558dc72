#include "bench/scorecard.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace psgate::bench {
namespace {

std::string figure(std::string_view what, const Samples& samples, Unit unit) {
  std::string text = fmt::format("  {:<44}{:>10.{}f} {}", what, median(samples), unit.decimals, unit.name);
  if (samples.size() == 1) return text;
  const auto [least, most] = std::ranges::minmax(samples);
  return fmt::format("{:<66}({:.{}f} to {:.{}f})", text, least, unit.decimals, most, unit.decimals);
}

}  // namespace

double median(Samples samples) {
  std::ranges::sort(samples);
  return samples.at(samples.size() / 2);
}

Samples ratios(const Samples& numerators, const Samples& denominators) {
  Samples all;
  std::ranges::transform(numerators, denominators, std::back_inserter(all), std::divides());
  return all;
}

void Scorecard::heading(std::string_view text) const { fmt::print("\n{}\n", text); }

void Scorecard::note(std::string_view what, const Samples& samples, Unit unit) const {
  fmt::print("{}\n", figure(what, samples, unit));
}

void Scorecard::at_most(double goal, std::string_view what, const Samples& samples, Unit unit) {
  judge(figure(what, samples, unit), "at most", goal, median(samples) <= goal);
}

void Scorecard::at_least(double goal, std::string_view what, const Samples& samples, Unit unit) {
  judge(figure(what, samples, unit), "at least", goal, median(samples) >= goal);
}

void Scorecard::judge(std::string_view figure, std::string_view bound, double goal, bool met) {
  all_met_ = all_met_ && met;
  fmt::print("{:<85} goal: {} {:.5g}, {}\n", figure, bound, goal, met ? "met" : "MISSED");
}

}  // namespace psgate::bench
