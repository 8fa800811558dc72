#pragma once

#ifndef PSGATE_INSIDE_BROKER
#error "A UnitOfWork checks nothing. Outside broker/, use a Session's handles or a Transaction."
#endif

#include <span>

#include "broker/committer.hpp"
#include "broker/steps.hpp"

namespace psgate::broker {

// Changes that happen together or not at all. Backed out if it is destroyed first, and ready for more after either.
class UnitOfWork {
 public:
  using Mark = std::size_t;

  explicit UnitOfWork(Core& core) : core_(core) {}
  UnitOfWork(const UnitOfWork&) = delete;
  UnitOfWork& operator=(const UnitOfWork&) = delete;
  ~UnitOfWork() { back_out(); }

  [[nodiscard]] Core& core() const { return core_; }

  // Unchecked: see accept(). The entry counts towards the depth from now, and is seen once the commit is synced.
  void put(QueueView queue, Entry entry);
  // Hides the entry from now, and returns a copy.
  Entry take(QueuePtr queue, Position position) { return remove(std::move(queue), position, true); }
  Entry take_expired(QueuePtr queue, Position position) { return remove(std::move(queue), position, false); }
  // The same for one that was taken before a restart, and so is on no queue.
  void restore_take(QueuePtr queue, Entry entry);
  // Any other step.
  void add(Step step) { steps_.push_back(std::move(step)); }
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  // The puts and gets on shared queues. The second leaves them to the caller.
  [[nodiscard]] bool has_shared_steps() const;
  [[nodiscard]] std::vector<Step> extract_shared_steps();
  // Takes over the other's steps, as if they had been made here just now.
  void absorb(UnitOfWork& other);
  // Makes a deferred put an ordinary one, or else undoes it. False if there is none with this id.
  bool settle_deferred(const MsgId& id, const Queue& queue, bool activate);
  [[nodiscard]] std::vector<std::pair<MsgId, QueuePtr>> deferred_puts() const;

  // Undoes what came after the mark as if it had never been tried.
  [[nodiscard]] Mark mark() const { return steps_.size(); }
  void roll_back_to(Mark mark) { undo(mark, false); }
  // Likewise what lies between two marks, which has taken nothing. Later marks stay good.
  void cancel(Mark from, Mark to);

  // The work is durable and visible when the returned group is synced.
  Ticket commit();
  // Raises the backout count of what was taken.
  void back_out() { undo(0, true); }
  // Drops the steps, and neither does nor undoes them.
  void abandon() { steps_.clear(); }

 private:
  Entry remove(QueuePtr queue, Position position, bool is_get);
  void undo(Mark mark, bool counts);
  void undo(Step step, bool counts);
  void show(std::span<Step> committed, Ticket ticket);

  Core& core_;
  std::vector<Step> steps_;
};

}  // namespace psgate::broker
