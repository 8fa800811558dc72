#include "gateway/admin/dependants.hpp"

#include "broker/objects/attributes.hpp"
#include "gateway/admin/users.hpp"
#include "gateway/link/links.hpp"
#include "gateway/mediation/feed.hpp"
#include "gateway/mqi/application.hpp"

namespace psgate::gateway::admin {
namespace {

using broker::Kind;

class Dependants {
 public:
  explicit Dependants(const Request& request)
      : request_(request), gateway_(request.gateway), broker_(gateway_.broker), catalog_(broker_.catalog()) {}

  void operator()(const broker::QueueDefinition& queue) {
    const std::string& name = queue.name;
    if (const broker::QueueView itself = catalog_.queue(name)) add_uses_of(*itself);
    if (broker_.subscriptions().any_delivers_to(name)) add_subscriptions_to(name);
    for (const auto& [other, named] : catalog_.queues()) {
      const broker::QueueDefinition& it = named->definition();
      if (it.target == name && it.target_type == broker::TargetType::queue)
        add_object(Kind::queue, "alias {} leads to it", other);
      if ((it.transmission_queue.empty() ? it.remote_q_mgr : it.transmission_queue) == name)
        add_object(Kind::queue, "remote queue {} sends through it", other);
      if (it.backout_queue == name) add_object(Kind::queue, "it is the BOQNAME of queue {}", other);
      if (it.initiation_queue == name) add_object(Kind::queue, "it is the INITQ of queue {}", other);
    }
    if (catalog_.queue_manager().dead_letter_queue == name) add("it is the queue manager's DEADQ");
    if (catalog_.queue_manager().default_transmission_queue == name) add("it is the queue manager's DEFXMITQ");
    for (const auto& [other, channel] : catalog_.all<broker::ChannelDefinition>()) {
      if (channel.transmission_queue == name) add_object(Kind::channel, "channel {} sends from it", other);
    }
    for (const auto& [other, link] : catalog_.all<broker::LinkDefinition>()) {
      if (link.transmission_queue == name) add_object(Kind::link, "link {} sends from it", other);
      if (std::ranges::count(link.inbound_queues, name) > 0) add_object(Kind::link, "link {} delivers to it", other);
    }
    for (const auto& [other, topic] : catalog_.all<broker::TopicDefinition>()) {
      if (topic.durable_model == name || topic.non_durable_model == name)
        add_object(Kind::topic, "topic {} makes queues from it", other);
    }
    for (const auto& [other, definition] : catalog_.all<broker::MediationDefinition>()) {
      const auto plan = mediation::Plan::of(definition);
      if (plan && plan->names_queue(name)) add_object(Kind::mediation, "mediation {} uses it", other);
    }
    add_namelists_with(name);
  }

  void operator()(const broker::TopicDefinition& topic) {
    for (const auto& [other, named] : catalog_.queues()) {
      const broker::QueueDefinition& it = named->definition();
      if (it.target == topic.name && it.target_type == broker::TargetType::topic)
        add_object(Kind::queue, "alias {} leads to it", other);
    }
    for (const std::string& key : records_on(catalog_, topic)) {
      if (!heed(request_.check_administrator("see authority"))) continue;
      add("{} loses the authority that it gives on its topics",
          codec::quoted(catalog_.find<broker::AuthorityDefinition>(key)->entity));
    }
    add_namelists_with(topic.name);
  }

  void operator()(const broker::ProcessDefinition& process) {
    for (const auto& [other, queue] : catalog_.queues()) {
      if (queue->definition().process == process.name) add_object(Kind::queue, "queue {} triggers it", other);
    }
  }

  void operator()(const broker::ChannelDefinition& channel) {
    add_connections([&](const Application& application) { return application.peer.channel == channel.name; });
    add_backlog(catalog_.queue(channel.transmission_queue), "wait for it, and stay");
    const auto names_it = [&](const auto& named) { return named.second.profile == channel.name; };
    if (const auto rules = std::ranges::count_if(catalog_.all<broker::ChannelRuleDefinition>(), names_it); rules > 0)
      add("its {} CHLAUTH rule(s) stay, and apply to a new channel of that name", rules);
  }

  void operator()(const broker::LinkDefinition& link) {
    if (gateway_.links == nullptr) return add_backlog(catalog_.queue(link.transmission_queue), "wait for it, and stay");
    for (const link::LinkStatus& one : gateway_.links->status()) {
      if (one.link == link.name && one.backlog > 0)
        add("{} message(s) of {} have yet to cross it, and stay here until it is defined again", one.backlog,
            one.queue);
    }
  }

  void operator()(const broker::SubscriptionDefinition& subscription) {
    if (subscription.destination_class == broker::DestinationClass::managed)
      add_backlog(catalog_.queue(subscription.destination), "are deleted with it");
  }

  void operator()(const broker::MediationDefinition& definition) {
    if (const broker::Subscription* own = mediation::subscription_of(broker_, definition.name)) {
      return add_backlog(catalog_.queue(own->terms->destination), "are deleted with it");
    }
    add_backlog(catalog_.queue(definition.source), "wait for it, and stay");
  }

  void operator()(const broker::UserDefinition& user) {
    if (const std::size_t records = records_of_user(catalog_, user.name).size(); records > 0)
      add("its {} authority record(s) go with it", records);
    add_connections([&](const Application& application) { return application.user() == user.name; });
    add_those_acting_as<broker::ChannelDefinition>(user.name);
    add_those_acting_as<broker::LinkDefinition>(user.name);
    add_those_acting_as<broker::MediationDefinition>(user.name);
  }

  void operator()(const auto& /*nothing depends on the others*/) {}

  [[nodiscard]] std::vector<std::string> all() && {
    if (count_ > clauses_.size()) clauses_.push_back(fmt::format("and there are {} more", count_ - clauses_.size()));
    if (hidden_ > 0) clauses_.push_back(fmt::format("it is named by {} object(s) that you may not display", hidden_));
    return std::move(clauses_);
  }

 private:
  static constexpr std::size_t most = 20;

  template <class... Args>
  void add(fmt::format_string<Args...> clause, Args&&... args) {
    if (++count_ <= most) clauses_.push_back(fmt::format(clause, std::forward<Args>(args)...));
  }

  // Whether a dependant may be named. One that may not is counted.
  bool heed(const Status& may_display) {
    if (!may_display) ++hidden_;
    return may_display.has_value();
  }

  void add_object(Kind kind, fmt::format_string<const std::string&> clause, const std::string& name) {
    if (heed(request_.check(kind, name, broker::rights::dsp))) add(clause, name);
  }

  void add_uses_of(const broker::Queue& queue) {
    if (queue.is_command_queue()) add("the broker reads publish/subscribe commands from it");
    if (queue.is_shared())
      add("the whole group shares it, and other members' objects and authority records are not looked at");
    if (const broker::Branch* holder = broker_.branches().holder_of(queue))
      add("transaction {} has work on it, and must end first", holder->name());
  }

  void add_subscriptions_to(const std::string& queue) {
    broker_.subscriptions().for_each([&](const broker::Subscription& one) {
      if (one.terms->destination != queue || !one.terms->destination_q_mgr.empty()) return;
      if (count_ + hidden_ >= most) {  // There may be a million, which are too many to check.
        ++count_;
        return;
      }
      if (!heed(broker_.authorities().check_pattern(request_.caller.principal, one.pattern(), broker::rights::dsp)))
        return;
      add("subscription {}on {} delivers to it, and publishing there can fail without it",
          one.name.empty() ? "" : codec::quoted(one.name) + " ", codec::quoted(one.topic_string));
    });
  }

  void add_namelists_with(const std::string& name) {
    for (const auto& [other, list] : catalog_.all<broker::NamelistDefinition>()) {
      if (std::ranges::count(list.names, name) > 0) add_object(Kind::namelist, "namelist {} lists that name", other);
    }
  }

  void add_backlog(const broker::QueueView& queue, std::string_view fate) {
    if (queue && queue->depth() > 0) add("{} message(s) on {} {}", queue->depth(), queue->name(), fate);
  }

  void add_connections(const auto& uses_it) {
    for (const auto& [session, application] : gateway_.applications.all) {
      if (uses_it(*application))
        add("{} at {} is connected by it", codec::quoted(application->identity.appl_name),
            application->peer.address.host);
    }
  }

  template <class Object>
  void add_those_acting_as(const std::string& user) {
    for (const auto& [other, object] : catalog_.all<Object>()) {
      if (object.mca_user == user) add("it is the MCAUSER of {} {}", noun_of(broker::kind_of(Object())), other);
    }
  }

  const Request& request_;
  const Context& gateway_;
  const broker::Broker& broker_;
  const broker::Catalog& catalog_;
  std::vector<std::string> clauses_;
  std::size_t count_ = 0, hidden_ = 0;
};

}  // namespace

std::vector<std::string> dependants_of(const Request& request, const broker::Definition& object) {
  Dependants dependants(request);
  std::visit(dependants, object);
  return std::move(dependants).all();
}

std::vector<std::string> records_on(const broker::Catalog& catalog, const broker::Definition& object) {
  std::vector<std::string> keys;
  for (const auto& [key, record] : catalog.all<broker::AuthorityDefinition>()) {
    if (record.kind == kind_of(object) && record.profile == name_of(object)) keys.push_back(key);
  }
  return keys;
}

}  // namespace psgate::gateway::admin
