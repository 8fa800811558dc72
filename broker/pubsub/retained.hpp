// The last retained publication on each topic. One that is persistent survives a restart, as in MQ.
#pragma once

#include <map>
#include <set>

#include "broker/pubsub/pattern_index.hpp"
#include "broker/steps.hpp"

namespace psgate::broker {

class CatchUp;

// Their contents leave memory as those of queued messages do.
class Retained {
 public:
  static constexpr std::uint64_t queue_number = 0;  // Under which the store keeps these entries.

  struct Publication : Entry {
    bool is_from_elsewhere = false;

    [[nodiscard]] const std::string& topic() const { return delivery->topics.front(); }
  };

  struct Deletion {
    Pattern pattern;
    std::string_view stream;     // Those of other streams stay, unless this is empty.
    bool local = false;          // Other gateways keep theirs.
    bool heeds_blocking = true;  // Whether WILDCARD(BLOCK) stops the pattern.
  };

  explicit Retained(Core& core);
  ~Retained();

  // These take effect at commit. The entry's delivery holds its one topic, whole.
  [[nodiscard]] Status keep(UnitOfWork& unit, Entry entry, bool is_from_elsewhere);
  [[nodiscard]] Result<std::size_t> remove(UnitOfWork& unit, const Deletion& deletion);
  // For a branch that is being recovered, which no limit may refuse.
  void keep_again(UnitOfWork& unit, const Entry& entry);
  // For the unit of work.
  void commit(steps::Retain step);
  void undo(const steps::Retain& step) { weight_ -= step.weight; }
  void commit(const steps::ForgetRetained& step);
  void commit(const steps::DeleteRetained& step);

  // These two may still hold some that have just expired.
  [[nodiscard]] const auto& by_topic() const { return by_topic_; }
  [[nodiscard]] const auto& by_sequence() const { return by_sequence_; }
  // Counts those that have been replaced, deleted or have expired.
  [[nodiscard]] std::uint64_t withdrawals() const { return withdrawals_; }
  // Null if there is none.
  [[nodiscard]] const Publication* find(std::string_view topic) const;
  // Calls back later, when its content is in memory or, if that is damaged, it has been set aside.
  void load(const Publication& publication, Task done);

  // Commits the unit with what has been sent to its new subscription, and sends the rest by degrees, across a restart
  // too.
  void commit_and_catch_up(UnitOfWork& unit, std::uint64_t subscription, std::unique_ptr<CatchUp> catch_up);
  void resume_catching_up();

  // Puts a stored entry back.
  void install(Entry entry, bool is_from_elsewhere);

 private:
  // Nothing if it replaces another.
  [[nodiscard]] std::size_t weight_added_by(const Entry& entry) const;
  Entry withdraw(const Publication& publication);
  void schedule_expiry();

  Core& core_;
  std::map<std::uint64_t, Publication> by_sequence_;
  std::map<std::string_view, const Publication*> by_topic_;
  std::set<std::pair<WallTime, std::uint64_t>> by_expiry_;
  std::size_t weight_ = 0;  // With that of uncommitted ones.
  std::uint64_t withdrawals_ = 0;
  std::vector<std::unique_ptr<CatchUp>> catching_up_;
  Timer expiry_timer_;
};

}  // namespace psgate::broker
