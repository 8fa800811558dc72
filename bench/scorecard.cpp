#include "bench/scorecard.hpp"

#include <fmt/core.h>

namespace psgate::bench {
namespace {

std::string figure(std::string_view what, double value, Unit unit) {
  return fmt::format("  {:<44}{:>10.{}f} {}", what, value, unit.decimals, unit.name);
}

}  // namespace

void Scorecard::heading(std::string_view text) const { fmt::print("\n{}\n", text); }

void Scorecard::note(std::string_view what, double value, Unit unit) const {
  fmt::print("{}\n", figure(what, value, unit));
}

void Scorecard::at_most(double goal, std::string_view what, double value, Unit unit) {
  const bool met = value <= goal;
  all_met_ = all_met_ && met;
  fmt::print("{:<66}goal: at most {:<6.4g} {}\n", figure(what, value, unit), goal, met ? "met" : "MISSED");
}

}  // namespace psgate::bench
