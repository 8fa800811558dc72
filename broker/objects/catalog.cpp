#include "broker/objects/catalog.hpp"

#include "broker/broker.hpp"
#include "broker/ledger.hpp"
#include "broker/objects/attributes.hpp"
#include "broker/pubsub/publishing.hpp"

namespace psgate::broker {
namespace {

constexpr std::size_t longest_dynamic_prefix = 32;

template <class Object>
std::optional<Definition> copy_of(const Object* object) {
  return object != nullptr ? std::optional<Definition>(*object) : std::nullopt;
}

Status check_queue(const QueueDefinition& queue) {
  if (queue.type != QueueType::model || queue.lifetime != Lifetime::predefined) return {};
  return refuse(Reason::attr_value_error, "a model's DEFTYPE is TEMPDYN or PERMDYN");
}

Status check_unchanged(const Definition& before, const Definition& after) {
  if (const auto* queue = std::get_if<QueueDefinition>(&after)) {
    const auto& old = std::get<QueueDefinition>(before);
    if (old.type != queue->type) return refuse(Reason::object_wrong_type, "{} is another type of queue", old.name);
    if (old.type == QueueType::local && old.lifetime != queue->lifetime) {
      return refuse(Reason::attr_value_fixed, "only a model's DEFTYPE can be changed");
    }
  }
  for (const Attribute& attribute : attributes_of(kind_of(after))) {
    if (attribute.access != Access::at_creation || attribute.get(before) == attribute.get(after)) continue;
    return refuse(Reason::attr_value_fixed, "{} cannot be changed", attribute.keyword);
  }
  return {};
}

Status define_subscription(Broker& broker, SubscriptionDefinition definition) {
  UnitOfWork unit(broker);
  const auto created = broker.subscriptions.create(unit, std::move(definition));
  if (!created) return refused(created);
  if ((*created)->definition.publications == Publications::all) {
    if (const auto sent = send_retained(unit, {*created}); !sent) return refused(sent);
  }
  unit.commit();
  return {};
}

Status alter_subscription(Broker& broker, const SubscriptionDefinition& before, SubscriptionDefinition after) {
  after.number = before.number;
  if (before.destination_class == DestinationClass::managed) after.destination = before.destination;
  UnitOfWork unit(broker);
  return broker.subscriptions.alter(unit, std::move(after)).map([&](const Subscription*) { unit.commit(); });
}

}  // namespace

QueuePtr Catalog::queue(std::string_view name) const {
  const auto found = queues_.find(name);
  return found == queues_.end() ? nullptr : found->second;
}

Result<Definition> Catalog::describe(Kind kind, std::string_view name) const {
  std::optional<Definition> found;
  switch (kind) {
    case Kind::queue:
      if (const QueuePtr named = queue(name)) found = named->describe();
      break;
    case Kind::topic:
      found = copy_of(find<TopicDefinition>(name));
      break;
    case Kind::namelist:
      found = copy_of(find<NamelistDefinition>(name));
      break;
    case Kind::process:
      found = copy_of(find<ProcessDefinition>(name));
      break;
    case Kind::channel:
      found = copy_of(find<ChannelDefinition>(name));
      break;
    case Kind::queue_manager:
      if (name.empty() || name == queue_manager_.name) found = queue_manager_;
      break;
    case Kind::subscription:
      if (const Subscription* named = broker_.subscriptions.find_by_name(name)) found = named->definition;
  }
  if (!found) return refuse(Reason::unknown_object_name, "there is no {} {}", noun_of(kind), name);
  return std::move(*found);
}

Status Catalog::define(Definition definition) {
  const Kind kind = kind_of(definition);
  const std::string& name = name_of(definition);
  if (auto* subscription = std::get_if<SubscriptionDefinition>(&definition))
    return define_subscription(broker_, std::move(*subscription));
  const std::size_t longest = kind == Kind::channel ? 20 : 48;
  if (!is_valid_name(name, longest)) {
    return refuse(Reason::object_name_error, "a {}'s name has 1 to {} letters, digits and . _ / %", noun_of(kind),
                  longest);
  }
  if (describe(kind, name)) return refuse(Reason::object_already_exists, "{} {} already exists", noun_of(kind), name);
  if (auto* queue = std::get_if<QueueDefinition>(&definition)) {
    if (queue->type == QueueType::local && queue->lifetime != Lifetime::predefined) {
      return refuse(Reason::attr_value_error, "a dynamic queue is made by opening a model; only a model takes DEFTYPE");
    }
    queue->number = broker_.ids.next();
  }
  return check(definition).map([&] { save(std::move(definition)); });
}

Status Catalog::alter(Definition definition) {
  const auto before = describe(kind_of(definition), name_of(definition));
  if (!before) return refused(before);
  if (auto* queue = std::get_if<QueueDefinition>(&definition))
    queue->number = std::get<QueueDefinition>(*before).number;
  if (auto unchanged = check_unchanged(*before, definition); !unchanged) return unchanged;
  if (auto* subscription = std::get_if<SubscriptionDefinition>(&definition)) {
    return alter_subscription(broker_, std::get<SubscriptionDefinition>(*before), std::move(*subscription));
  }
  return check(definition).map([&] { save(std::move(definition)); });
}

Result<QueuePtr> Catalog::create_from_model(QueueDefinition model, std::string_view name) {
  model.type = QueueType::local;
  model.number = broker_.ids.next();
  model.name = name;
  if (name.ends_with('*') && name.size() <= longest_dynamic_prefix + 1) {
    model.name = fmt::format("{}{:016X}", name.substr(0, name.size() - 1), model.number);
  }
  if (!is_valid_name(model.name)) {
    return refuse(Reason::dynamic_q_name_error, "'{}' is neither a queue name nor up to {} characters of one and a *",
                  name, longest_dynamic_prefix);
  }
  if (queue(model.name)) return refuse(Reason::object_already_exists, "queue {} already exists", model.name);
  if (auto space = check_space(broker_); !space && model.lifetime != Lifetime::temporary_dynamic) return refused(space);
  save(model);
  return queue(model.name);
}

void Catalog::destroy(const QueuePtr& queue) {
  if (queue->deleted()) return;
  const QueuePtr kept = std::move(queues_.extract(queue->name()).mapped());
  if (kept->is_temporary()) {
    broker_.subscriptions.remove_all_for(kept->name());
  } else {
    broker_.committer.record(store::DropObject{std::string(noun_of(Kind::queue)), kept->name()});
  }
  kept->mark_deleted();
}

void Catalog::install(Definition definition) {
  std::visit(
      [this]<class Object>(Object& object) {
        if constexpr (std::is_same_v<Object, QueueDefinition>) {
          QueuePtr& queue = queues_[object.name];
          if (queue) return queue->redefine(std::move(object));
          queue = std::make_shared<Queue>(broker_, std::move(object));
        } else if constexpr (std::is_same_v<Object, QueueManagerDefinition>) {
          queue_manager_ = std::move(object);
        } else if constexpr (std::is_same_v<Object, SubscriptionDefinition>) {
          broker_.subscriptions.install(std::move(object));
        } else {
          Object& kept = std::get<ByName<Object>>(others_)[object.name];
          kept = std::move(object);
          if constexpr (std::is_same_v<Object, TopicDefinition>) broker_.topics.attach(kept);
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
    if (!found || found->definition().type != QueueType::local || found->is_command_queue()) continue;
    found->set_command_queue(true);
    command_queues_.push_back(found);
  }
}

Status Catalog::check(const Definition& definition) const {
  if (const auto* topic = std::get_if<TopicDefinition>(&definition)) return broker_.topics.check(*topic);
  if (const auto* queue = std::get_if<QueueDefinition>(&definition)) return check_queue(*queue);
  return {};
}

void Catalog::save(Definition definition) {
  const auto* queue = std::get_if<QueueDefinition>(&definition);
  const bool is_dynamic =
      queue != nullptr && queue->type == QueueType::local && queue->lifetime != Lifetime::predefined;
  if (!is_dynamic || queue->lifetime != Lifetime::temporary_dynamic) {
    broker_.committer.record(
        store::PutObject{std::string(noun_of(kind_of(definition))), name_of(definition), pack_definition(definition)});
  }
  install(std::move(definition));
  if (is_dynamic) return;
  mark_command_queues();
  for (const Task& listener : listeners_) broker_.scheduler.soon(listener);
}

}  // namespace psgate::broker
