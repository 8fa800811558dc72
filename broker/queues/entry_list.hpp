// The entries that a getter can see on one queue, indexed in each of the ways that a get can ask for them.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "broker/message.hpp"

namespace psgate::broker {

// Sorts in the order of delivery.
struct Position {
  std::int8_t lateness = 0;  // 0 for the highest priority.
  std::uint64_t sequence = 0;

  friend auto operator<=>(const Position&, const Position&) = default;
};

struct Match {
  std::optional<MsgId> msg_id;
  std::optional<CorrelId> correl_id;
  std::optional<GroupId> group_id;
  std::optional<std::int32_t> group_sequence, group_offset;
  std::optional<Position> position;

  [[nodiscard]] bool accepts(const Entry& entry) const;
};

class EntryList {
 public:
  struct Found {
    const Entry* entry = nullptr;
    Position position;

    explicit operator bool() const { return entry != nullptr; }
  };

  EntryList();
  EntryList(EntryList&& other) noexcept;
  EntryList& operator=(EntryList&& other) noexcept;
  ~EntryList();

  void insert(Entry entry, Position position);
  Entry extract(Position position);
  // A locked entry is found only by its position.
  void set_locked(Position position, bool locked);
  // So is one that expires by this time.
  void hide_expired(WallTime now) { expired_by_ = now; }

  [[nodiscard]] Found at(Position position) const;
  [[nodiscard]] Found first(const Match& match = {}, std::optional<Position> after = {}) const;
  [[nodiscard]] Found first_in_any_state() const;
  [[nodiscard]] Found first_to_expire() const;
  [[nodiscard]] Found oldest() const;
  // Of those that are not locked.
  [[nodiscard]] Found lowest_correl_id() const;
  // Whether the pieces from this one to the last of its group, or only of its message, are all here.
  [[nodiscard]] bool has_rest_of(const Entry& entry, bool whole_group) const;
  // The segments of its message that follow this one. Nothing if any is missing, or hidden from getters.
  [[nodiscard]] std::optional<std::vector<Found>> segments_after(const Entry& entry) const;

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t count_from_priority(std::int32_t lowest) const;

 private:
  struct Indexes;
  struct Piece {
    GroupPlace place;
    std::int32_t report_kind = 0;
    Position position;

    friend auto operator<=>(const Piece&, const Piece&) = default;
  };

  // The piece must have a next place.
  [[nodiscard]] Found piece_after(const Grouping& piece) const;

  std::unique_ptr<Indexes> indexes_;
  // Few entries have a group or an expiry, so these two cost the others nothing.
  std::set<Piece> by_group_;
  std::set<std::pair<WallTime, Position>> by_expiry_;
  std::array<std::size_t, highest_priority + 1> count_by_priority_{};
  WallTime expired_by_ = WallTime::min();
};

}  // namespace psgate::broker
