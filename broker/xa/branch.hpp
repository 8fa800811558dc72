// A unit of work whose outcome an outside coordinator decides. It belongs to the queue manager, not to a session.
#pragma once

#include <set>

#include "broker/queues/queue.hpp"
#include "broker/xa/xid.hpp"

namespace psgate::broker {

struct Branch {
  // The last three are stored, so their values are part of the store format.
  enum class State { ended, open, rollback_only, prepared, heuristic_commit, heuristic_rollback };

  Branch(Core& core, std::uint64_t number, Xid xid, std::string user, WallTime started);
  Branch(const Branch&) = delete;
  Branch& operator=(const Branch&) = delete;
  ~Branch();

  [[nodiscard]] bool is_unprepared() const { return state == State::open || state == State::rollback_only; }
  [[nodiscard]] bool is_heuristic() const { return state > State::prepared; }
  [[nodiscard]] bool has_sessions() const { return working + suspended > 0; }
  // By which operators know it.
  [[nodiscard]] std::string name() const { return fmt::format("{:016X}", number); }

  struct Work {
    std::size_t puts = 0, gets = 0;  // Each subscriber's copy is a put, and so is a retained one.
    std::set<std::string> queues;
  };
  // Takes time in proportion to it.
  [[nodiscard]] Work work() const;

  const std::uint64_t number;
  const Xid xid;
  const std::string user;
  const WallTime started;
  State state = State::open;
  WallTime prepared{};
  std::int32_t messages = 0;               // Towards MAXUMSGS.
  std::size_t working = 0, suspended = 0;  // Sessions.
  std::unique_ptr<UnitOfWork> unit;
  std::vector<Entry> stored_puts;  // As the store has them while it is prepared.
  Timer abandonment;

  // In a queue sharing group, once it is prepared. The unit then has only its work on this member's own queues.
  std::string member;     // That prepared it.
  std::string group_key;  // By which the group's store knows it.
  Work shared_work;
  bool is_foreign = false;
  std::optional<bool> commits;  // Once that has been decided.
};

using BranchPtr = std::shared_ptr<Branch>;

}  // namespace psgate::broker
