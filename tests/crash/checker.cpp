#include "tests/crash/checker.hpp"

#include <fmt/core.h>

#include <map>
#include <set>
#include <utility>

namespace psgate::tests::crash {
namespace {

class Checker {
 public:
  explicit Checker(const std::vector<Unit>& history) : history_(history) {
    for (const Unit& unit : history) {
      put_.insert(unit.puts.begin(), unit.puts.end());
      for (const Copy& get : unit.gets) sightings_.try_emplace(get, &get).first->second.last = &get;
    }
  }

  Verdict run() && {
    for (; place_ < history_.size(); ++place_) {
      check_outcome(history_[place_]);
      for (const Copy& get : history_[place_].gets) check_sighting(get);
    }
    return std::move(verdict_);
  }

 private:
  struct Sightings {
    explicit Sightings(const Copy* get) : first(get), last(get) {}
    const Copy *first, *last;
  };
  struct Effect {
    const Copy* copy;
    bool is_put;

    [[nodiscard]] std::string text() const { return (is_put ? "the put of " : "the get of ") + describe(*copy); }
  };
  // By queue and source.
  using Serials = std::map<std::pair<std::string, std::uint32_t>, std::uint32_t>;

  void check_outcome(const Unit& unit) {
    std::vector<Effect> applied, dropped;
    for (const Copy& get : unit.gets) (sightings_.at(get).last == &get ? applied : dropped).push_back({&get, false});
    for (const Copy& put : unit.puts) (sightings_.contains(put) ? applied : dropped).push_back({&put, true});

    using enum FaultKind;
    switch (unit.outcome) {
      case Outcome::acknowledged:
        for (const Effect& effect : dropped) {
          report(effect.is_put ? lost : duplicated,
                 fmt::format("{} was acknowledged, but the message {}", effect.text(),
                             effect.is_put ? "never came" : "came again"));
        }
        break;
      case Outcome::backed_out:
        for (const Effect& effect : applied) {
          report(effect.is_put ? stray : lost, fmt::format("{} was backed out, but the message {}", effect.text(),
                                                           effect.is_put ? "came" : "never came back"));
        }
        break;
      case Outcome::in_doubt:
        if (applied.empty() || dropped.empty()) {
          ++(applied.empty() ? verdict_.doubts_dropped : verdict_.doubts_applied);
        } else {
          report(half_applied, fmt::format("{} happened, but {} did not", applied[0].text(), dropped[0].text()));
        }
        break;
    }
  }

  // Messages must be in order both when they first come and when they finally go, after any backouts.
  void check_sighting(const Copy& get) {
    const auto [first, last] = sightings_.at(get);
    if (first == &get && !put_.contains(get)) return report(FaultKind::stray, describe(get) + " was never put there");
    const bool came_in_order = first != &get || advance(arrived_, get);
    const bool went_in_order = last != &get || advance(departed_, get);
    if (!came_in_order || !went_in_order) report(FaultKind::reordered, describe(get) + " came after a later message");
  }

  static bool advance(Serials& latest, const Copy& get) {
    std::uint32_t& serial = latest[{get.queue, get.message.source}];
    return std::exchange(serial, get.message.serial) <= get.message.serial;
  }

  void report(FaultKind kind, std::string detail) { verdict_.faults.push_back({kind, place_, std::move(detail)}); }

  const std::vector<Unit>& history_;
  std::set<Copy> put_;
  std::map<Copy, Sightings> sightings_;
  Serials arrived_, departed_;
  std::size_t place_ = 0;
  Verdict verdict_;
};

}  // namespace

std::string_view name_of(FaultKind kind) {
  constexpr std::string_view names[] = {"lost", "duplicated", "reordered", "half applied", "stray"};
  return names[static_cast<std::size_t>(kind)];
}

std::string describe(const Copy& copy) {
  return fmt::format("message {}.{} on {}", copy.message.source, copy.message.serial, copy.queue);
}

Verdict check(const std::vector<Unit>& history) { return Checker(history).run(); }

}  // namespace psgate::tests::crash
