// A member must claim an entry of a shared queue before it takes it. A claim that no consumer has taken up or is
// counting on goes back with the next exchange, so that a member holds nothing in reserve.
#pragma once

#include <span>

#include "broker/group/mirror.hpp"

namespace psgate::broker {

class Claims {
 public:
  Claims(Core& core, Group& group) : core_(core), group_(group), mirror_(group.mirror()) {}

  // These call back after the next exchange, whatever it has brought. The second is for one who will take whichever
  // entries are first, and so need not lose a race for them.
  void ask_for(std::span<const EntryList::Found> entries, Task retry);
  void ask_for_first(const QueuePtr& queue, std::size_t count, Task retry);

  // These are for entries that a shared queue shows.
  [[nodiscard]] bool is_held(const Entry& entry) const;
  // The claim, which must be held, lasts at least as long as the result.
  [[nodiscard]] std::shared_ptr<void> keep(const Entry& entry);
  // Hides it. Whichever member can claim it discards it, and sends any report.
  void expire(const Entry& entry);

  // A unit of work has withdrawn it. One of the other three follows.
  void take(const Entry& entry);
  void remove(const Entry& entry);
  void give_back(const Entry& entry);
  void prepare(const Entry& entry, const std::string& branch);

  [[nodiscard]] store::GroupRequest next_request();
  void follow(std::map<std::uint64_t, std::optional<store::StoredMessage>> granted);
  [[nodiscard]] bool has_unused() const;

 private:
  using State = SharedEntry::State;

  [[nodiscard]] SharedEntry& shared_of(const Entry& entry) const;
  [[nodiscard]] bool is_unused(std::uint64_t id) const;
  void discard_expired(const SharedEntry& shared);

  Core& core_;
  Group& group_;
  Mirror& mirror_;
  std::set<std::uint64_t> wanted_, untaken_, expired_, contended_;
  std::map<QueuePtr, std::size_t> wanted_first_;
  std::vector<store::GroupRequest::Claim> asked_;
  Lifeline lifeline_;
};

}  // namespace psgate::broker
