// A member's dealings with its queue sharing group.
//
// The member keeps a Mirror of the shared queues, which exchanges with the group's store bring up to date. Puts and
// gets are committed in the same batches as its own. What must be decided for the whole group is decided in the
// turnstile.
#pragma once

#include <deque>

#include "broker/committer.hpp"
#include "broker/queues/queue.hpp"
#include "broker/store/group_store.hpp"

namespace psgate::broker {

class Claims;
class Mirror;
class SharedBranches;

class Group {
 public:
  struct Counts {
    std::uint64_t claims = 0, releases = 0;
  };

  Group(Core& core, store::GroupStore& store);
  ~Group();
  // Loads what the group holds.
  void start();

  [[nodiscard]] const std::string& name() const { return store_.name(); }
  [[nodiscard]] store::Epoch epoch() const { return store_.epoch(); }
  [[nodiscard]] const std::vector<store::GroupMember>& members() const { return members_; }
  [[nodiscard]] const Counts& counts() const { return counts_; }

  // Calls back later, when this member knows all that any other had acknowledged by now.
  void synchronize(Task task);
  // The same, and no other member runs such a task until it knows what this one did before it returned.
  void in_turnstile(Task task);
  [[nodiscard]] bool is_in_turnstile() const { return is_inside_; }
  // Whether puts to a shared queue need the turnstile, to keep to its MAXDEPTH.
  [[nodiscard]] static bool is_nearly_full(const Queue& queue);

  // The rest is for the broker's parts.
  [[nodiscard]] Mirror& mirror() const { return *mirror_; }
  [[nodiscard]] Claims& claims() const { return *claims_; }
  [[nodiscard]] SharedBranches& branches() const { return *branches_; }
  // Those that join the open batch.
  [[nodiscard]] store::GroupChanges& changes();
  void exchange_soon();

 private:
  void exchange();
  void absorb(const std::shared_ptr<store::GroupNews>& news, std::size_t next_entry);
  void follow_objects(store::GroupNews& news);
  void enter();
  void run_inside();

  Core& core_;
  store::GroupStore& store_;
  std::vector<store::GroupMember> members_;
  Counts counts_;
  std::unique_ptr<Mirror> mirror_;
  std::unique_ptr<Claims> claims_;
  std::unique_ptr<SharedBranches> branches_;

  std::weak_ptr<store::GroupChanges> open_changes_;
  Ticket open_ticket_ = 0;
  std::vector<Task> awaiting_next_, awaiting_this_;  // An exchange.
  bool is_exchanging_ = false, wants_exchange_ = false, has_news_for_others_ = false;
  std::deque<Task> at_turnstile_;
  bool is_entering_ = false, is_inside_ = false;
  Lifeline lifeline_;
};

}  // namespace psgate::broker
