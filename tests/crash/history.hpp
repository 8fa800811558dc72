// What the clients have done, over all of a run's rounds. Any thread may use it.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "tests/crash/checker.hpp"

namespace psgate::tests::crash {

class History {
 public:
  [[nodiscard]] MessageId next_id(std::uint32_t source);
  void record(Unit unit);
  void found_empty(const std::string& queue);

  // Later units belong to a new round, in which no client has stopped yet.
  void begin_round();
  void client_stopped();
  // Waits for so many more units. False if a client stops first; throws if nothing happens for a long time.
  bool await_units(std::size_t count);

  // The depth of the deepest queue, give or take the units in doubt.
  [[nodiscard]] std::ptrdiff_t backlog() const;

  // These two are for when no client is running.
  [[nodiscard]] const std::vector<Unit>& units() const { return units_; }
  [[nodiscard]] std::size_t round_of(std::size_t unit) const;

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Unit> units_;
  std::vector<std::size_t> round_starts_;
  std::map<std::string, std::ptrdiff_t> depths_;
  std::map<std::uint32_t, std::uint32_t> serials_;
  bool client_stopped_ = false;
};

}  // namespace psgate::tests::crash
