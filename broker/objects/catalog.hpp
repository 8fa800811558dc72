// The objects by name. A change takes effect at once and joins the open group.
#pragma once

#include <map>

#include <ranges>
#include "broker/objects/definitions.hpp"
#include "broker/queues/queue.hpp"

namespace psgate::broker {

class Catalog {
 public:
  explicit Catalog(Core& core) : core_(core) {}

  [[nodiscard]] const QueueManagerDefinition& queue_manager() const { return queue_manager_; }
  // These give null for an unknown name.
  [[nodiscard]] QueueView queue(std::string_view name) const;
  [[nodiscard]] QueuePtr queue(std::string_view name);
  template <class Object>
  [[nodiscard]] const auto& all() const {
    return std::get<ByName<Object>>(others_);
  }
  template <class Object>
  [[nodiscard]] const Object* find(std::string_view name) const {
    const auto& objects = all<Object>();
    const auto found = objects.find(name);
    return found == objects.end() ? nullptr : &found->second;
  }
  // This gateway's own, or else one that a cluster has brought.
  [[nodiscard]] const TopicDefinition* find_topic(std::string_view name) const;
  // Where a stream's topics lie in the tree: under the string of the topic object of its name, or else under that name.
  [[nodiscard]] std::string prefix_of_stream(const std::string& stream) const {
    const TopicDefinition* topic = find_topic(stream);
    return topic != nullptr ? topic->topic_string : stream;
  }
  // With its status attributes.
  [[nodiscard]] Result<Definition> describe(Kind kind, std::string_view name) const;
  [[nodiscard]] SubscriptionDefinition describe(const SubscriptionDefinition& subscription) const;
  // In order. Not for subscriptions, which need no name.
  [[nodiscard]] std::vector<std::string> names_starting(Kind kind, std::string_view start) const;
  // Pairs of a name and a pointer, in order.
  [[nodiscard]] const auto& queues() { return queues_; }
  [[nodiscard]] auto queues() const {
    return queues_ | std::views::transform([](const auto& named) {
             return std::pair<const std::string&, const Queue*>(named.first, named.second.get());
           });
  }
  // Those whose INITQ it is.
  [[nodiscard]] std::vector<QueuePtr> queues_initiated_by(const std::string& initiation_queue);

  // See Administration for these five.
  [[nodiscard]] Status define(Definition definition);
  [[nodiscard]] Status alter(Definition definition);
  [[nodiscard]] Status remove(Kind kind, const std::string& name, bool purge = false);
  [[nodiscard]] Status clear(const QueuePtr& queue);
  void arm(Queue& queue, ArmedEvents events);
  // The name may end in an asterisk, which is replaced so as to make it unique.
  [[nodiscard]] Result<QueuePtr> create_from_model(QueueDefinition model, std::string_view name, std::string creator);
  // Deletes the queue with its messages, whoever has it open.
  void destroy(const QueuePtr& queue);
  // The same when its last handle is closed, or at the next start.
  void retire(const QueuePtr& queue);

  // Puts a stored definition back.
  void install(Definition definition);
  // The control queue and the local queues in the stream namelist; none unless PSMODE is ENABLED.
  [[nodiscard]] std::vector<QueueView> command_queues() const {
    return {command_queues_.begin(), command_queues_.end()};
  }
  void mark_command_queues();
  // Called soon after a queue, a namelist, a topic, a link, a mediation or the queue manager has changed.
  void on_change(Task listener) { listeners_.push_back(std::move(listener)); }

 private:
  friend class Mirror;

  template <class Object>
  using ByName = std::map<std::string, Object, std::less<>>;

  [[nodiscard]] Status check(const Definition& definition) const;
  [[nodiscard]] Status check_closed(const Queue& queue) const;
  [[nodiscard]] Status check_administrator_remains(const std::string& user, bool as_administrator, bool stays) const;
  void disown_queues_of(const std::string& user);
  void save(Definition definition);
  void announce(Kind kind);

  Core& core_;
  QueueManagerDefinition queue_manager_;
  ByName<QueuePtr> queues_;
  std::set<std::pair<std::string, std::string>> by_initiation_queue_;
  std::tuple<ByName<TopicDefinition>, ByName<NamelistDefinition>, ByName<ProcessDefinition>, ByName<ChannelDefinition>,
             ByName<UserDefinition>, ByName<AuthorityDefinition>, ByName<LinkDefinition>, ByName<ChannelRuleDefinition>,
             ByName<MediationDefinition>>
      others_;
  std::vector<QueuePtr> command_queues_;
  std::vector<Task> listeners_;
};

}  // namespace psgate::broker
