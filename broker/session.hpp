// One application's connection to the broker: its unit of work, and what ends when it does.
#pragma once

#include "broker/broker.hpp"
#include "broker/pubsub/catch_up.hpp"

namespace psgate::broker {

// Operations take effect in memory at once. Their caller must not tell the application until when_settled() says so.
class Session {
 public:
  Session(Broker& broker, Principal principal);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  // Backs out, releases its subscriptions and activates the deferred messages.
  ~Session();

  [[nodiscard]] Broker& broker() const { return broker_; }
  [[nodiscard]] Core& core() const { return core_; }
  [[nodiscard]] SessionId id() const { return id_; }

  // Runs the work for so many messages in the session's unit of work or its XA branch; or, outside syncpoint, in a unit
  // of its own.
  [[nodiscard]] Status perform(bool syncpoint, const std::function<Status(UnitOfWork&)>& work,
                               std::int32_t messages = 1);
  // MQ splits or joins a persistent message outside syncpoint only if this holds.
  [[nodiscard]] Status check_no_unit_is_open() const;
  // For a body that several puts are to share. Nothing is checked until it is put.
  [[nodiscard]] Entry entry_of(Draft draft);
  void commit();
  void back_out();
  // The one that it is working in, if any. Its coordinator alone may then commit or back out.
  [[nodiscard]] const Branch* branch() const { return branch_.get(); }

  // Whose authority counts: the alternate's, if there is one and the session may name one.
  [[nodiscard]] Result<Principal> acting_as(const std::optional<Principal>& alternate) const;

  // Creates it and holds it. Sends it the retained publications too, unless it wants only new ones or only those that
  // it asks for.
  [[nodiscard]] Result<const Subscription*> subscribe(SubscriptionDefinition definition, bool new_only = false,
                                                      bool shares = false);
  // Sends it the retained publications that it matches, and says how many those were.
  [[nodiscard]] Result<std::size_t> send_retained(const Subscription& subscription);
  // Runs a call that uses one of those two. If that leaves the session catching up, the call has done nothing and must
  // not answer: it is run again when the retained publications have been read.
  void run_until_caught_up(Task call);
  [[nodiscard]] bool is_catching_up() const { return catch_up_ && catch_up_->is_pending(); }
  [[nodiscard]] Status hold(std::uint64_t number, bool shares);
  // A non-durable subscription ends with its last holder.
  void release(std::uint64_t number);
  void unsubscribe(std::uint64_t number);

  void note_deferred(QueuePtr queue, const MsgId& id) { deferred_.emplace(id, std::move(queue)); }
  [[nodiscard]] Status settle_deferred(const MsgId& id, bool activate);

  // Makes when_settled() wait for all that has been recorded so far.
  void await_store();
  // Makes it wait until the other members of the group, if there is one, can see what has been given up here.
  void await_group();
  // Makes it wait for memory as well, which keeps a putter to the pace of the disk.
  void await_memory() { awaits_memory_ = true; }
  // Calls back when the session's work is durable and visible, unless the session has ended by then.
  template <class Callback>
  void when_settled(Callback&& callback) {
    is_settled() ? callback() : await_settled(std::forward<Callback>(callback));
  }
  [[nodiscard]] bool has_open_unit() const { return uncommitted_ > 0; }
  [[nodiscard]] WallTime unit_started() const {
    return branch_ ? branch_->started : has_open_unit() ? unit_started_ : WallTime();
  }

  // Fails once the queue manager, or this session's channel, is being stopped.
  [[nodiscard]] Status check_running() const;

  Principal principal;
  bool is_quiescing = false;  // See Administration::quiesce().

 private:
  friend class XaConnection;

  [[nodiscard]] Status check_may_add_to_unit(std::int32_t messages) const;
  [[nodiscard]] CatchUp& catch_up();
  void drop_finished_catch_up();
  [[nodiscard]] bool is_settled();
  void await_settled(Task task);
  void await_disk(Task task);

  Broker& broker_;
  Core& core_;
  SessionId id_;
  std::unique_ptr<UnitOfWork> unit_;
  BranchPtr branch_;
  bool is_coordinated_ = false;
  std::unique_ptr<CatchUp> catch_up_;
  Task unfinished_call_;
  std::int32_t uncommitted_ = 0;
  WallTime unit_started_{};
  Ticket ticket_ = 0;
  bool awaits_memory_ = false, awaits_group_ = false;
  std::size_t waiting_for_group_ = 0;
  std::multiset<std::pair<MsgId, QueuePtr>> deferred_;
  std::multiset<std::uint64_t> held_;
  Lifeline lifeline_;
};

}  // namespace psgate::broker
