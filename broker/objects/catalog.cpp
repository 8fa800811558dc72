#include "broker/objects/catalog.hpp"

#include <algorithm>

#include "broker/core.hpp"
#include "broker/group/mirror.hpp"
#include "broker/group/rules.hpp"
#include "broker/objects/attributes.hpp"
#include "broker/objects/system_objects.hpp"
#include "broker/pubsub/catch_up.hpp"
#include "broker/stored_entries.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {
namespace {

constexpr std::size_t longest_dynamic_prefix = 32;

// Calls `visit` with the one of the maps that holds this kind, if any does.
void visit_map(auto& maps, Kind kind, const auto& visit) {
  const auto if_of_kind = [&]<class Map>(Map& map) {
    static const Kind held = kind_of(typename Map::mapped_type());
    if (held == kind) visit(map);
  };
  std::apply([&](auto&... map) { (if_of_kind(map), ...); }, maps);
}

bool is_administrator(const UserDefinition& user) {
  return std::ranges::count(user.groups, entities::administrators) > 0;
}

Status check_name(Kind kind, const std::string& name) {
  if (kind == Kind::authority || kind == Kind::channel_rule) return {};
  if (kind == Kind::user) {
    if (is_valid_entity(name) && name != entities::nobody) return {};
    return fail(Reason::object_name_error, "a user's name has 1 to 64 bytes, and is not '{}'", entities::nobody);
  }
  const std::size_t longest = kind == Kind::channel ? 20 : 48;
  if (is_valid_name(name, longest)) return {};
  return fail(Reason::object_name_error, "a {}'s name has 1 to {} letters, digits and . _ / %", noun_of(kind), longest);
}

Status check_link(const LinkDefinition& link, const auto& links) {
  if (link.connection_names.empty() || link.sync_queue.empty() ||
      (link.inbound_queues.empty() && link.transmission_queue.empty() && link.topics.empty())) {
    return fail(Reason::attr_value_error, "a link needs a CONNAME, a SYNCQ, and INQUEUES, an XMITQ or TOPICS");
  }
  if (!link.topics.empty() && (link.topic_queue.empty() || link.topic_queue == link.sync_queue ||
                               std::ranges::count(link.inbound_queues, link.topic_queue) > 0)) {
    return fail(Reason::attr_value_error, "a link with TOPICS needs a TOPICQ that it uses for nothing else");
  }
  for (const auto& [name, other] : links) {
    if (name != link.name && !link.transmission_queue.empty() && other.transmission_queue == link.transmission_queue) {
      return fail(Reason::object_in_use, "link {} already has XMITQ({})", name, link.transmission_queue);
    }
  }
  return {};
}

Status check_channel(const ChannelDefinition& channel) {
  if (channel.name.starts_with("SYSTEM.")) return {};  // Those are there to be copied.
  if (channel.sends() && channel.transmission_queue.empty()) {
    return fail(Reason::xmit_q_name_error, "a sender or a server channel needs an XMITQ");
  }
  const bool calls = channel.type == ChannelType::sender || channel.type == ChannelType::requester;
  if (!calls || !channel.connection_names.empty()) return {};
  return fail(Reason::missing_conn_name,
              "a sender or a requester channel needs a CONNAME, such as CONNAME('host(1414)')");
}

Status check_queue(const QueueDefinition& queue) {
  if (queue.type != QueueType::model || queue.lifetime != Lifetime::predefined) return {};
  return fail(Reason::attr_value_error, "a model's DEFTYPE is TEMPDYN or PERMDYN");
}

Status check_unchanged(const Definition& before, const Definition& after) {
  if (const auto* queue = std::get_if<QueueDefinition>(&after)) {
    const auto& old = std::get<QueueDefinition>(before);
    if (old.type != queue->type) return fail(Reason::object_wrong_type, "{} is another type of queue", old.name);
    if (old.type == QueueType::local && old.lifetime != queue->lifetime) {
      return fail(Reason::attr_value_fixed, "only a model's DEFTYPE can be changed");
    }
  }
  for (const Attribute& attribute : attributes_of(kind_of(after))) {
    if (attribute.access != Access::at_creation || attribute.get(before) == attribute.get(after)) continue;
    return fail(Reason::attr_value_fixed, "{} cannot be changed", attribute.keyword);
  }
  return {};
}

// An administrator's command is answered at once, so many retained publications follow it.
Status define_subscription(Core& core, SubscriptionDefinition definition) {
  auto catch_up = std::make_unique<CatchUp>(core);
  UnitOfWork unit(core);
  const auto created = catch_up->subscribe(unit, std::move(definition), 0);
  if (!created) return failure_of(created);
  const bool wants_retained = (*created)->terms->publications == Publications::all;
  const auto sent = catch_up->send(unit, {wants_retained ? std::vector{*created} : std::vector<const Subscription*>()});
  if (!sent && !catch_up->is_pending()) return failure_of(sent);
  sent ? void(unit.commit()) : core.retained.commit_and_catch_up(unit, (*created)->number, std::move(catch_up));
  return {};
}

Status alter_subscription(Core& core, const SubscriptionDefinition& before, SubscriptionDefinition after) {
  after.created = before.created;
  if (before.destination_class == DestinationClass::managed) after.destination = before.destination;
  UnitOfWork unit(core);
  return core.subscriptions.alter(unit, std::move(after)).map([&](const Subscription*) { unit.commit(); });
}

}  // namespace

QueuePtr Catalog::queue(std::string_view name) { return editable(std::as_const(*this).queue(name)); }

QueueView Catalog::queue(std::string_view name) const {
  const auto found = queues_.find(name);
  return found == queues_.end() ? nullptr : found->second;
}

std::vector<QueuePtr> Catalog::queues_initiated_by(const std::string& initiation_queue) {
  std::vector<QueuePtr> found;
  for (auto next = by_initiation_queue_.lower_bound({initiation_queue, {}});
       next != by_initiation_queue_.end() && next->first == initiation_queue; ++next) {
    found.push_back(queue(next->second));
  }
  return found;
}

const TopicDefinition* Catalog::find_topic(std::string_view name) const {
  const auto* own = find<TopicDefinition>(name);
  return own != nullptr ? own : core_.topics.adopted(name);
}

Result<Definition> Catalog::describe(Kind kind, std::string_view name) const {
  std::optional<Definition> found;
  if (kind == Kind::queue) {
    if (const QueueView named = queue(name)) found = named->describe();
  } else if (kind == Kind::queue_manager) {
    if (name.empty() || name == queue_manager_.name) found = queue_manager_;
  } else if (kind == Kind::subscription) {
    if (const Subscription* named = core_.subscriptions.find_by_name(name)) found = describe(named->definition());
  }
  visit_map(others_, kind, [&](const auto& objects) {
    if (const auto named = objects.find(name); named != objects.end()) found = named->second;
  });
  if (!found) return fail(Reason::unknown_object_name, "there is no {} {}", noun_of(kind), name);
  return std::move(*found);
}

SubscriptionDefinition Catalog::describe(const SubscriptionDefinition& subscription) const {
  SubscriptionDefinition description = subscription;
  const auto id = core_.ids.id_of(subscription.number);
  description.id.assign(id.begin(), id.end());
  return description;
}

std::vector<std::string> Catalog::names_starting(Kind kind, std::string_view start) const {
  std::vector<std::string> names;
  const auto collect = [&](const auto& objects) {
    for (auto next = objects.lower_bound(start); next != objects.end() && next->first.starts_with(start); ++next) {
      names.push_back(next->first);
    }
  };
  if (kind == Kind::queue) collect(queues_);
  if (kind == Kind::queue_manager) names.push_back(queue_manager_.name);
  visit_map(others_, kind, collect);
  return names;
}

Status Catalog::define(Definition definition) {
  const Kind kind = kind_of(definition);
  const std::string& name = name_of(definition);
  if (auto* subscription = std::get_if<SubscriptionDefinition>(&definition))
    return define_subscription(core_, std::move(*subscription));
  if (auto valid = check_name(kind, name); !valid) return valid;
  if (describe(kind, name))
    return fail(Reason::mqrc_object_already_exists, "{} {} already exists", noun_of(kind), name);
  if (auto* queue = std::get_if<QueueDefinition>(&definition)) {
    if (queue->is_dynamic()) {
      return fail(Reason::attr_value_error, "a dynamic queue is made by opening a model; only a model takes DEFTYPE");
    }
    queue->number = core_.ids.next();
    queue->creator.clear();
    queue->created = core_.scheduler.now();
  }
  return check(definition).map([&] { save(std::move(definition)); });
}

Status Catalog::alter(Definition definition) {
  auto* subscription = std::get_if<SubscriptionDefinition>(&definition);
  const auto before = subscription != nullptr ? core_.subscriptions.find(subscription->number)->definition()
                                              : describe(kind_of(definition), name_of(definition));
  if (!before) return failure_of(before);
  if (auto unchanged = check_unchanged(*before, definition); !unchanged) return unchanged;
  if (subscription != nullptr) {
    return alter_subscription(core_, std::get<SubscriptionDefinition>(*before), std::move(*subscription));
  }
  if (auto* queue = std::get_if<QueueDefinition>(&definition)) {
    const auto& old = std::get<QueueDefinition>(*before);
    std::tie(queue->number, queue->creator, queue->created) = std::tie(old.number, old.creator, old.created);
  }
  return check(definition).map([&] { save(std::move(definition)); });
}

Status Catalog::remove(Kind kind, const std::string& name, bool purge) {
  if (const auto existing = describe(kind, name); !existing) return failure_of(existing);
  const auto is_it = [&](const Definition& object) { return kind_of(object) == kind && name_of(object) == name; };
  // These may make way for an alias or a remote definition, which sends their messages elsewhere.
  const bool may_go = std::ranges::count(names::event_queues, name) > 0 || name == names::statistics_queue;
  if (std::ranges::any_of(system_objects(), is_it) && !may_go) {
    return fail(Reason::object_name_restricted, "psgate needs {} {}; it can be altered, but not deleted", noun_of(kind),
                name);
  }
  if (kind == Kind::queue) {
    const QueuePtr doomed = queue(name);
    if (auto closed = check_closed(*doomed); !closed) return closed;
    if (core_.subscriptions.find_owner(name) != nullptr) {
      return fail(Reason::object_in_use, "queue {} belongs to a subscription, and goes with that", name);
    }
    if (!purge && doomed->entries().size() > 0)
      return fail(Reason::q_not_empty, "queue {} holds messages; say PURGE", name);
    if (doomed->is_shared() && purge) core_.group->mirror().clear(*doomed);
    destroy(doomed);
  } else {
    if (auto safe = kind == Kind::user ? check_administrator_remains(name, false, false) : Status(); !safe) return safe;
    if (kind == Kind::user) disown_queues_of(name);
    if (kind == Kind::channel) core_.checkpoints.set(Checkpoints::of_stopped_channel(name), {});
    if (kind == Kind::topic) core_.topics.detach(*find<TopicDefinition>(name));
    core_.committer.record(store::DropObject{std::string(noun_of(kind)), name});
    visit_map(others_, kind, [&](auto& objects) { objects.erase(name); });
  }
  announce(kind);
  return {};
}

// Or a new user of that name would have a creator's rights on them.
void Catalog::disown_queues_of(const std::string& user) {
  for (const auto& [name, queue] : queues_) {
    if (queue->definition().creator != user || queue->retired) continue;
    QueueDefinition disowned = queue->definition();
    disowned.creator.clear();
    save(std::move(disowned));
  }
}

Status Catalog::clear(const QueuePtr& queue) {
  // The gateway itself holds a command queue open.
  if (auto closed = check_closed(*queue); !closed && (!queue->is_command_queue() || queue->has_uncommitted_work()))
    return closed;
  // Under a new number, the queue has none of the stored entries.
  QueueDefinition renumbered = queue->definition();
  renumbered.number = core_.ids.next();
  const bool had_messages = queue->depth() > 0;
  ++queue->activity.count().purges, ++core_.statistics.purges;
  queue->activity.count().purged += queue->depth(), core_.statistics.purged += queue->depth();
  if (queue->is_shared()) core_.group->mirror().clear(*queue);
  queue->discard_all();
  if (!queue->is_shared()) save(std::move(renumbered));
  if (had_messages) queue->note_use(QueueUse::get);
  return {};
}

void Catalog::arm(Queue& queue, ArmedEvents events) {
  queue.arm(events);
  if (queue.is_temporary() || queue.retired || queue.deleted() || queue.is_shared()) return;
  core_.committer.record(
      store::PutObject{std::string(noun_of(Kind::queue)), queue.name(), pack_definition(queue.definition())});
}

Status Catalog::check_closed(const Queue& queue) const {
  if (queue.open_handles() + queue.input_handles() == 0 && !queue.has_uncommitted_work()) return {};
  if (const Branch* holder = queue.has_uncommitted_work() ? core_.branches.holder_of(queue) : nullptr) {
    return fail(Reason::object_in_use, "XA transaction {1} has work on queue {0}; see DISPLAY TRANS({1})", queue.name(),
                holder->name());
  }
  if (const UseElsewhere& others = queue.elsewhere(); others.handles > 0 || others.puts + others.gets > 0) {
    return fail(Reason::object_in_use, "shared queue {} is in use on another member, or by a prepared XA transaction",
                queue.name());
  }
  return fail(Reason::object_in_use,
              "queue {0} is open, or has uncommitted work; see DISPLAY QSTATUS({0}) TYPE(HANDLE)", queue.name());
}

Status Catalog::check_administrator_remains(const std::string& user, bool as_administrator, bool stays) const {
  const auto& users = all<UserDefinition>();
  const auto is_another = [&](const auto& other) { return other.first != user && is_administrator(other.second); };
  if (as_administrator || (!stays && users.size() == 1) || std::ranges::any_of(users, is_another)) return {};
  return fail(Reason::attr_value_error, "nobody could administer the gateway: some user must be in group {}",
              entities::administrators);
}

Result<QueuePtr> Catalog::create_from_model(QueueDefinition model, std::string_view name, std::string creator) {
  model.creator = std::move(creator);
  model.created = core_.scheduler.now();
  model.type = QueueType::local;
  model.number = core_.ids.next();
  model.name = name;
  if (name.ends_with('*') && name.size() <= longest_dynamic_prefix + 1) {
    model.name = fmt::format("{}{:016X}", name.substr(0, name.size() - 1), model.number);
  }
  if (!is_valid_name(model.name)) {
    return fail(Reason::dynamic_q_name_error, "'{}' is neither a queue name nor up to {} characters of one and a *",
                name, longest_dynamic_prefix);
  }
  if (queue(model.name)) return fail(Reason::mqrc_object_already_exists, "queue {} already exists", model.name);
  if (auto space = check_space(core_); !space && model.lifetime != Lifetime::temporary_dynamic)
    return failure_of(space);
  save(model);
  return queue(model.name);
}

void Catalog::destroy(const QueuePtr& queue) {
  if (queue->deleted()) return;
  const QueuePtr kept = std::move(queues_.extract(queue->name()).mapped());
  by_initiation_queue_.erase({kept->definition().initiation_queue, kept->name()});
  if (kept->is_temporary()) {
    core_.subscriptions.remove_all_for(kept->name());
    core_.publishers.remove_all_for(kept->name());
  } else if (!kept->is_shared()) {
    core_.committer.record(store::DropObject{std::string(noun_of(Kind::queue)), kept->name()});
  }
  kept->mark_deleted();
  if (core_.group) core_.group->mirror().note_deleted(*kept);
}

void Catalog::retire(const QueuePtr& queue) {
  if (queue->open_handles() == 0 || queue->deleted()) return destroy(queue);
  queue->retired = true;
  core_.committer.record(store::DropObject{std::string(noun_of(Kind::queue)), queue->name()});
}

void Catalog::install(Definition definition) {
  std::visit(
      [this]<class Object>(Object& object) {
        if constexpr (std::is_same_v<Object, QueueDefinition>) {
          QueuePtr& queue = queues_[object.name];
          if (queue) by_initiation_queue_.erase({queue->definition().initiation_queue, object.name});
          if (!object.initiation_queue.empty()) by_initiation_queue_.emplace(object.initiation_queue, object.name);
          if (queue) return queue->redefine(std::move(object));
          queue = std::make_shared<Queue>(core_, std::move(object));
        } else if constexpr (std::is_same_v<Object, QueueManagerDefinition>) {
          queue_manager_ = std::move(object);
        } else if constexpr (std::is_same_v<Object, SubscriptionDefinition>) {
          core_.subscriptions.install(std::move(object));
        } else {
          Object& kept = std::get<ByName<Object>>(others_)[object.name];
          kept = std::move(object);
          if constexpr (std::is_same_v<Object, TopicDefinition>) core_.topics.attach(kept);
        }
      },
      definition);
}

void Catalog::mark_command_queues() {
  for (const QueuePtr& former : std::exchange(command_queues_, {})) former->set_command_queue(false);
  const auto* streams = find<NamelistDefinition>(names::stream_list);
  if (streams == nullptr || queue_manager_.pubsub_mode != PubSubMode::enabled) return;
  std::vector<std::string> names = streams->names;
  names.emplace_back(names::control_queue);
  for (const std::string& name : names) {
    const QueuePtr found = queue(name);
    if (!found || found->definition().type != QueueType::local || found->is_command_queue() ||
        found->role() == Queue::Role::administration || found->is_shared()) {
      continue;
    }
    found->set_command_queue(true);
    command_queues_.push_back(found);
  }
}

Status Catalog::check(const Definition& definition) const {
  PSGATE_CHECK(check_sharing(*this, definition));
  if (const auto* topic = std::get_if<TopicDefinition>(&definition)) return core_.topics.check(*topic);
  if (const auto* queue = std::get_if<QueueDefinition>(&definition)) return check_queue(*queue);
  if (const auto* channel = std::get_if<ChannelDefinition>(&definition)) return check_channel(*channel);
  if (const auto* link = std::get_if<LinkDefinition>(&definition)) return check_link(*link, all<LinkDefinition>());
  if (const auto* q_mgr = std::get_if<QueueManagerDefinition>(&definition); q_mgr && q_mgr->parent == q_mgr->name) {
    return fail(Reason::attr_value_error, "a queue manager cannot be its own PARENT");
  }
  if (const auto* user = std::get_if<UserDefinition>(&definition)) {
    return check_administrator_remains(user->name, is_administrator(*user), true);
  }
  return {};
}

void Catalog::save(Definition definition) {
  const Kind kind = kind_of(definition);
  std::visit([&](auto& object) { object.altered = core_.scheduler.now(); }, definition);
  const auto* queue = std::get_if<QueueDefinition>(&definition);
  const bool is_dynamic = queue != nullptr && queue->is_dynamic();
  if (queue != nullptr && queue->disposition == Disposition::shared) {
    core_.group->mirror().define(*queue);
    return;
  }
  if (!is_dynamic || queue->lifetime != Lifetime::temporary_dynamic) {
    core_.committer.record(
        store::PutObject{std::string(noun_of(kind)), name_of(definition), pack_definition(definition)});
  }
  install(std::move(definition));
  if (!is_dynamic) announce(kind);
}

void Catalog::announce(Kind kind) {
  core_.authorities.note_change();
  if (!std::set{Kind::queue, Kind::namelist, Kind::queue_manager, Kind::topic, Kind::link, Kind::mediation}.contains(
          kind))
    return;
  mark_command_queues();
  for (const Task& listener : listeners_) core_.scheduler.soon(listener);
}

}  // namespace psgate::broker
