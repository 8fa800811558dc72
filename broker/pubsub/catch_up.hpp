// Sends retained publications to subscriptions that are new, or that have asked for them.
#pragma once

#include <set>

#include "broker/broker.hpp"

namespace psgate::broker {

// There may be too many for one turn, and their contents may be on disk. Then send() fails and is_pending() holds. The
// caller undoes all that it did, and does it again with the same CatchUp when `on_ready` is called. Meanwhile the
// deliveries gather in a unit of work of their own, which then joins the caller's: so the subscription and its retained
// publications take effect at one moment, and before any later publication.
class CatchUp {
 public:
  struct Request {
    std::vector<const Subscription*> subscriptions;
    std::optional<Pattern> only;  // Narrows what they would get.
    bool one_copy = false;        // Only the first subscription that takes a publication gets it.
  };

  // `on_ready` may destroy this.
  explicit CatchUp(Core& core, Task on_ready = {});
  CatchUp(Broker& broker, Task on_ready) : CatchUp(broker.core(), std::move(on_ready)) {}
  CatchUp(const CatchUp&) = delete;
  CatchUp& operator=(const CatchUp&) = delete;
  ~CatchUp();

  // Creates it with the same number and managed queue in each attempt. A send() must follow, be it to nobody.
  [[nodiscard]] Result<const Subscription*> subscribe(UnitOfWork& unit, SubscriptionDefinition definition,
                                                      SessionId session);
  // Returns the number of copies.
  [[nodiscard]] Result<std::size_t> send(UnitOfWork& unit, const Request& request);
  [[nodiscard]] bool is_pending() const { return is_pending_; }

  // For a caller that cannot wait: see Retained::commit_and_catch_up().
  void go_on_alone(UnitOfWork& unit, std::uint64_t subscription);
  [[nodiscard]] static std::vector<std::unique_ptr<CatchUp>> resume_all(Core& core);

 private:
  struct Identity {
    std::uint64_t number;
    std::string managed_queue;
  };
  struct Job;

  // These say whether they have finished. If not, they have arranged to go on.
  [[nodiscard]] bool work();
  [[nodiscard]] bool gather(Turn& turn);
  [[nodiscard]] bool deliver_all(Turn& turn);
  [[nodiscard]] Status deliver_one(const Retained::Publication& publication);
  void cancel_withdrawn(Job& job);
  void read_ahead();
  void yield();
  void proceed();
  void commit_alone();

  Core& core_;
  Task on_ready_;
  std::unique_ptr<UnitOfWork> unit_;
  std::vector<Identity> identities_;
  std::size_t subscribed_ = 0;  // In this attempt.
  std::unique_ptr<Job> job_;
  bool is_pending_ = false;
  std::uint64_t alone_for_ = 0;  // The subscription's number, once nobody is waiting.
  Timer retry_;
  bool has_warned_ = false;
  Lifeline lifeline_;
};

}  // namespace psgate::broker
