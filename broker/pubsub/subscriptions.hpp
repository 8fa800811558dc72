// Every subscription, found by topic, by name or by destination.
#pragma once

#include "broker/pubsub/roll.hpp"
#include "broker/pubsub/watchers.hpp"
#include "broker/queues/queue.hpp"

namespace psgate::broker {

class Catalog;
namespace steps {
struct AddSubscription;
struct DropSubscription;
}  // namespace steps

// Puts the string of the definition's topic object, if it names one, in front of its own.
[[nodiscard]] Status join_topic_object(const Catalog& catalog, SubscriptionDefinition& definition);

// What was joined to the string of its topic object; nothing if that no longer leads the subscription's.
[[nodiscard]] std::optional<std::string> own_topic_string(const Catalog& catalog,
                                                          const SubscriptionDefinition& definition);

// Changes take effect at once, so their unit of work must end before the broker's thread does anything else.
// A pointer to a subscription lasts until that one is changed.
class Subscriptions {
 public:
  static constexpr std::string_view durable_queue_prefix = "SYSTEM.MANAGED.DURABLE.",
                                    non_durable_queue_prefix = "SYSTEM.MANAGED.NDURABLE.";

  explicit Subscriptions(Core& core);
  ~Subscriptions();

  // The three steps of making one, which CatchUp::subscribe() takes. The second gives the name of a new managed queue,
  // or none. The third needs the definition's number.
  [[nodiscard]] Status check_new(const SubscriptionDefinition& definition) const;
  [[nodiscard]] Result<std::string> provide_queue(UnitOfWork& unit, const SubscriptionDefinition& definition);
  [[nodiscard]] Result<const Subscription*> create(UnitOfWork& unit, SubscriptionDefinition definition,
                                                   SessionId session);
  // Replaces the subscription that has the definition's number.
  [[nodiscard]] Result<const Subscription*> alter(UnitOfWork& unit, SubscriptionDefinition definition);
  // A managed queue goes with it, once that is closed.
  void remove(UnitOfWork& unit, std::uint64_t number);
  // They end at once, but if they are many, displays and limits count them for some more turns.
  void remove_all_for(const std::string& temporary_queue);
  // For the unit of work.
  void commit(steps::AddSubscription step);
  void undo(const steps::AddSubscription& step);
  void commit(const steps::DropSubscription& step);
  void undo(const steps::DropSubscription& step);

  // Who has a subscription open. Several may if each of them shares it.
  [[nodiscard]] Status hold(std::uint64_t number, SessionId session, bool shares);
  void release(std::uint64_t number, SessionId session);
  [[nodiscard]] std::size_t holders(std::uint64_t number) const { return holders_.count(number); }

  // That its publications get. As in MQ, zeros stand for that of each publisher.
  [[nodiscard]] CorrelId correl_id_of(const Subscription& subscription) const;
  [[nodiscard]] const Subscription* find(std::uint64_t number) const;
  [[nodiscard]] const Subscription* find_by_id(const std::array<std::uint8_t, 24>& sub_id) const;
  // Each named stream has its own names.
  [[nodiscard]] const Subscription* find_by_name(std::string_view name, std::string_view stream = {}) const;
  // Those that deliver to a queue with a CorrelId, and if a topic string is given, that have exactly that one.
  [[nodiscard]] std::vector<const Subscription*> find_by_destination(const Address& destination,
                                                                     const CorrelId& correl_id,
                                                                     std::optional<std::string_view> topic = {}) const;
  // The one whose managed queue this is, if any.
  [[nodiscard]] const Subscription* find_owner(const std::string& queue) const;
  [[nodiscard]] bool any_delivers_to(const std::string& queue) const;
  // Those in the topic tree whose pattern matches, oldest first.
  [[nodiscard]] std::vector<const Subscription*> matching(std::string_view topic) const;
  // Of those that DEFINE SUB has made, in order.
  [[nodiscard]] std::vector<std::string> names_by_administrators() const;
  [[nodiscard]] std::size_t count() const;
  // These two go from the oldest to the newest.
  [[nodiscard]] std::vector<std::uint64_t> numbers() const;
  void for_each(const std::function<void(const Subscription&)>& visit) const;
  // Of those that commands have made.
  [[nodiscard]] const Roll& roll() const { return roll_; }
  [[nodiscard]] const Watchers& watchers() const { return watchers_; }

  // If set, is told of each that comes or goes, be it only for a moment.
  std::function<void(const Subscription&, bool comes)> on_change;
  // The same, for those under $SYS/MQ alone.
  std::function<void(const Subscription&, bool comes)> on_system_change;

  // Puts a stored definition back.
  void install(SubscriptionDefinition definition);
  // The first release let an application delete the managed queue of a durable subscription.
  void replace_lost_queues();

 private:
  struct Holder {
    SessionId session;
    bool shares;
  };
  using NameKey = std::pair<std::string_view, std::string_view>;
  struct Table;
  struct ByTerms {
    using is_transparent = void;
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): it is used only within the comparison.
    static const SubscriptionTerms& of(const SubscriptionTerms& terms) { return terms; }
    static const SubscriptionTerms& of(const Shared<CompiledTerms>& terms) { return *terms; }
    bool operator()(const auto& one, const auto& other) const { return of(one) < of(other); }
  };

  [[nodiscard]] Result<Subscription> prepare(SubscriptionDefinition definition, SessionId session);
  [[nodiscard]] Result<Subscription> compile(SubscriptionDefinition definition, SessionId session);
  [[nodiscard]] Result<Shared<CompiledTerms>> compile_terms(SubscriptionTerms terms);
  [[nodiscard]] Result<QueuePtr> create_queue(const SubscriptionDefinition& definition, std::string_view name);
  [[nodiscard]] Status check_topic(const SubscriptionDefinition& definition) const;
  const Subscription* add(UnitOfWork& unit, Subscription subscription);
  void drop(UnitOfWork& unit, std::uint64_t number);
  const Subscription* index(Subscription subscription);
  Subscription unindex(std::uint64_t number);
  void announce_lapse(std::uint64_t number) const;
  void schedule_expiry();
  [[nodiscard]] bool has_ended(const Subscription& subscription) const;
  void sweep_ended();

  Core& core_;
  std::unique_ptr<Table> table_;
  std::map<Shared<CompiledTerms>, std::size_t, ByTerms> terms_;  // With how many subscriptions have them.
  std::map<NameKey, const Subscription*> by_name_;
  std::set<std::pair<WallTime, std::uint64_t>> by_expiry_;
  std::multimap<std::uint64_t, Holder> holders_;
  PatternIndex by_pattern_;
  Roll roll_;
  Watchers watchers_;
  std::size_t weight_ = 0;
  std::uint64_t last_serial_ = 0;
  std::map<std::string, std::uint64_t, std::less<>> ended_up_to_;  // A serial, for a temporary queue that has gone.
  Timer expiry_timer_, sweep_timer_;
};

}  // namespace psgate::broker
