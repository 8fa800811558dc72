#include "broker/pubsub/subscriptions.hpp"

#include <algorithm>
#include <boost/endian/conversion.hpp>

#include "broker/core.hpp"
#include "broker/objects/attributes.hpp"
#include "broker/pubsub/topic_check.hpp"
#include "broker/queues/routing.hpp"
#include "broker/roomy.hpp"
#include "broker/stored_entries.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {
namespace {

std::pair<std::string_view, std::string_view> name_key(std::string_view name, std::string_view stream) {
  return {stream == names::default_stream ? std::string_view() : stream, name};
}

auto destination_key(const SubscriptionDefinition& definition) {
  return std::tuple(std::string_view(definition.destination), std::string_view(definition.destination_q_mgr),
                    definition.correl_id, std::string_view(definition.topic_string), definition.number);
}

Roll::Line line_of(const SubscriptionDefinition& definition) {
  constexpr std::int32_t mqrego_anonymous = 0x2;
  return {definition.stream.empty() ? names::default_stream : definition.stream, registered_topic(definition),
          (definition.registration_options & mqrego_anonymous) != 0, definition.number};
}

bool has_stray_escape(const Pattern& pattern) {
  if (pattern.wildcards != Wildcards::characters) return false;
  const std::string_view text = pattern.text;
  for (auto at = text.find('%', pattern.prefix_size); at != std::string_view::npos; at = text.find('%', at + 2)) {
    if (text.find_first_of("*?%", at + 1) != at + 1) return true;
  }
  return false;
}

// A wildcard takes two nodes of the index, and a selector is many times as large once it is compiled.
std::size_t weight_of(const SubscriptionDefinition& definition, SelectorType type = SelectorType::standard) {
  constexpr std::size_t per_wildcard = 256;
  const std::size_t selector_growth = type == SelectorType::extended ? 96 : 16;
  std::size_t bytes = definition.name.size() + 2 * (definition.topic_string.size() + definition.user_data.size()) +
                      selector_growth * definition.selector.size() +
                      per_wildcard * pattern_of(definition).wildcard_count();
  for (const std::string& member : definition.members) bytes += sizeof(std::string) + member.size();
  return broker::weight_of(bytes);
}

std::size_t weight_of(const Subscription& subscription) {
  return weight_of(subscription.definition, subscription.selector ? subscription.selector->type() : SelectorType::none);
}

Status check_weight(std::size_t total, std::size_t limit) {
  if (total <= limit) return {};
  return fail(Reason::resource_problem, "there are as many subscriptions as --max-subscriptions {} allows", limit);
}

}  // namespace

CorrelId Subscriptions::correl_id_of(const SubscriptionDefinition& definition) const {
  return definition.sends_own_id() ? CorrelId{core_.ids.id_of(definition.number)} : definition.correl_id;
}

Status join_topic_object(const Catalog& catalog, SubscriptionDefinition& definition) {
  if (definition.topic_object.empty()) return {};
  const auto* object = catalog.find_topic(definition.topic_object);
  if (object == nullptr) return fail(Reason::unknown_object_name, "there is no topic {}", definition.topic_object);
  definition.topic_string = join_topic(object->topic_string, definition.topic_string);
  return {};
}

std::optional<std::string> own_topic_string(const Catalog& catalog, const SubscriptionDefinition& definition) {
  const auto* object = catalog.find_topic(definition.topic_object);
  if (object == nullptr) return std::nullopt;
  const std::string& whole = definition.topic_string;
  std::string own =
      whole.substr(std::min(whole.size(), object->topic_string.size() + (object->topic_string.empty() ? 0 : 1)));
  return join_topic(object->topic_string, own) == whole ? std::optional(std::move(own)) : std::nullopt;
}

Subscriptions::Subscriptions(Core& core) : core_(core), expiry_timer_(core.scheduler), sweep_timer_(core.scheduler) {}

Status Subscriptions::check_new(const SubscriptionDefinition& definition) const {
  if (definition.durable == Durable::yes) PSGATE_CHECK(check_space(core_));
  PSGATE_CHECK(check_topic(definition));
  return check_weight(weight_ + weight_of(definition), core_.limits.subscriptions);
}

Result<const Subscription*> Subscriptions::create(UnitOfWork& unit, SubscriptionDefinition definition,
                                                  SessionId session) {
  definition.created = core_.scheduler.now();
  auto subscription = prepare(std::move(definition), session);
  if (!subscription) return failure_of(subscription);
  if (subscription->selector) PSGATE_CHECK(subscription->selector->check_new());
  PSGATE_CHECK(check_weight(weight_ + weight_of(*subscription), core_.limits.subscriptions));
  return add(unit, std::move(*subscription));
}

Result<const Subscription*> Subscriptions::alter(UnitOfWork& unit, SubscriptionDefinition definition) {
  const Subscription& before = by_number_.at(definition.number);
  const bool moves = definition.topic_string != before.definition.topic_string;
  auto subscription = (moves ? check_topic(definition) : Status()).and_then([&] {
    return prepare(std::move(definition), before.session);
  });
  if (!subscription) return failure_of(subscription);
  if (subscription->selector && subscription->definition.selector != before.definition.selector) {
    PSGATE_CHECK(subscription->selector->check_new());
  }
  if (const std::size_t was = weight_of(before), is = weight_of(*subscription); is > was) {
    PSGATE_CHECK(check_weight(weight_ + is - was, core_.limits.subscriptions));
  }
  subscription->deliveries = before.deliveries;
  subscription->last_delivery = before.last_delivery;
  drop(unit, subscription->definition.number);
  return add(unit, std::move(*subscription));
}

void Subscriptions::remove(UnitOfWork& unit, std::uint64_t number) {
  const SubscriptionDefinition& definition = by_number_.at(number).definition;
  const bool managed = definition.destination_class == DestinationClass::managed;
  const QueuePtr queue = managed ? core_.catalog.queue(definition.destination) : nullptr;
  drop(unit, number);
  if (queue) unit.add(steps::RetireQueue{queue});
}

void Subscriptions::remove_all_for(const std::string& temporary_queue) {
  ended_up_to_[temporary_queue] = last_serial_;
  sweep_ended();
}

bool Subscriptions::has_ended(const Subscription& subscription) const {
  const auto found = ended_up_to_.find(subscription.definition.destination);
  return found != ended_up_to_.end() && subscription.serial <= found->second &&
         subscription.definition.destination_q_mgr.empty();
}

void Subscriptions::sweep_ended() {
  UnitOfWork unit(core_);
  Turn turn(core_.scheduler);
  const auto sweep = [&](std::string_view queue) {
    for (auto next = by_destination_.lower_bound({queue, {}, {}, {}, 0});
         next != by_destination_.end() && std::get<0>(*next) == queue && std::get<1>(*next).empty();) {
      const std::uint64_t number = std::get<std::uint64_t>(*next++);
      if (!has_ended(*find(number))) continue;
      announce_lapse(number);
      drop(unit, number);
      if (turn.is_over()) return false;
    }
    return true;
  };
  while (!ended_up_to_.empty() && sweep(ended_up_to_.begin()->first)) ended_up_to_.erase(ended_up_to_.begin());
  unit.commit();
  if (!ended_up_to_.empty()) sweep_timer_.start(Duration(1), [this] { sweep_ended(); });
}

Status Subscriptions::hold(std::uint64_t number, SessionId session, bool shares) {
  Subscription& subscription = by_number_.at(number);
  if (const auto other = holders_.find(number); other != holders_.end() && !(shares && other->second.shares)) {
    return fail(Reason::mqrc_subscription_in_use, "subscription '{}' is open already", subscription.definition.name);
  }
  holders_.insert({number, {session, shares}});
  subscription.session = session;
  subscription.resumed = core_.scheduler.now();
  return {};
}

void Subscriptions::release(std::uint64_t number, SessionId session) {
  const auto [first, end] = holders_.equal_range(number);
  holders_.erase(std::find_if(first, end, [&](const auto& holder) { return holder.second.session == session; }));
  if (const auto kept = by_number_.find(number); kept != by_number_.end()) {
    const auto other = holders_.find(number);
    kept->second.session = other != holders_.end() ? other->second.session : 0;
  }
}

const Subscription* Subscriptions::find(std::uint64_t number) const {
  const auto found = by_number_.find(number);
  return found == by_number_.end() ? nullptr : &found->second;
}

const Subscription* Subscriptions::find_by_id(const std::array<std::uint8_t, 24>& sub_id) const {
  const std::uint64_t number = boost::endian::load_big_u64(&sub_id[16]);
  return core_.ids.id_of(number) == sub_id ? find(number) : nullptr;
}

const Subscription* Subscriptions::find_by_name(std::string_view name, std::string_view stream) const {
  const auto found = by_name_.find(name_key(name, stream));
  return found == by_name_.end() || has_ended(*found->second) ? nullptr : found->second;
}

std::vector<const Subscription*> Subscriptions::find_by_destination(const Address& destination,
                                                                    const CorrelId& correl_id,
                                                                    std::optional<std::string_view> topic) const {
  std::vector<const Subscription*> found;
  for (auto next =
           by_destination_.lower_bound({destination.queue, destination.q_mgr, correl_id, topic.value_or(""), 0});
       next != by_destination_.end(); ++next) {
    const auto& [queue, q_mgr, id, string, number] = *next;
    if (queue != destination.queue || q_mgr != destination.q_mgr || id != correl_id || (topic && string != topic))
      break;
    if (!has_ended(*find(number))) found.push_back(find(number));
  }
  return found;
}

const Subscription* Subscriptions::find_owner(const std::string& queue) const {
  for (auto next = by_destination_.lower_bound({queue, {}, {}, {}, 0});
       next != by_destination_.end() && std::get<0>(*next) == queue; ++next) {
    const Subscription* subscription = find(std::get<std::uint64_t>(*next));
    if (subscription->definition.destination_class == DestinationClass::managed) return subscription;
  }
  return nullptr;
}

bool Subscriptions::any_delivers_to(const std::string& queue) const {
  const auto first = by_destination_.lower_bound({queue, {}, {}, {}, 0});
  return first != by_destination_.end() && std::get<0>(*first) == queue && std::get<1>(*first).empty();
}

std::vector<const Subscription*> Subscriptions::matching(std::string_view topic) const {
  std::vector<PatternIndex::Key> numbers;
  by_pattern_.match(topic, numbers);
  std::ranges::sort(numbers);
  std::vector<const Subscription*> found(numbers.size());
  std::ranges::transform(numbers, found.begin(), [this](std::uint64_t number) { return find(number); });
  if (!ended_up_to_.empty()) std::erase_if(found, [this](const Subscription* one) { return has_ended(*one); });
  return found;
}

std::vector<std::string> Subscriptions::names_by_administrators() const {
  std::vector<std::string> names;
  for (const auto& [key, subscription] : by_name_) {
    if (subscription->definition.type == SubscriptionType::admin) names.emplace_back(key.second);
  }
  return names;
}

void Subscriptions::install(SubscriptionDefinition definition) {
  auto subscription = compile(std::move(definition), 0);
  if (!subscription) throw store::Failure("a stored subscription is damaged: " + subscription.error().detail);
  index(std::move(*subscription));
}

void Subscriptions::replace_lost_queues() {
  for (const auto& [number, subscription] : by_number_) {
    const SubscriptionDefinition& definition = subscription.definition;
    if (definition.destination_class != DestinationClass::managed || core_.catalog.queue(definition.destination))
      continue;
    if (const auto created = create_queue(definition, definition.destination); !created) {
      core_.warn(fmt::format("subscription '{}' has lost its queue", definition.name), created.error());
    }
  }
}

Result<Subscription> Subscriptions::compile(SubscriptionDefinition definition, SessionId session) {
  Subscription subscription{.definition = std::move(definition), .session = session, .serial = ++last_serial_};
  subscription.style = std::make_shared<Style>(subscription.definition);
  const Pattern::Start start = subscription.pattern().start();
  subscription.plain_size = start.is_whole ? std::string::npos : start.text.size();
  const std::string& text = subscription.definition.selector;
  if (text == last_selector_.first) subscription.selector = last_selector_.second.lock();
  if (subscription.selector) return subscription;
  auto selector = SubscriptionFilter::compile(text);
  if (!selector) return failure_of(selector);
  if (selector->type() != SelectorType::none)
    last_selector_ = {text, subscription.selector = std::make_shared<SubscriptionFilter>(std::move(*selector))};
  return subscription;
}

Result<Subscription> Subscriptions::prepare(SubscriptionDefinition definition, SessionId session) {
  const Subscription* namesake = find_by_name(definition.name, definition.stream);
  if (namesake != nullptr && namesake->definition.number != definition.number) {
    return fail(Reason::sub_already_exists, "subscription '{}' already exists", definition.name);
  }
  if (definition.destination_q_mgr == core_.catalog.queue_manager().name) definition.destination_q_mgr.clear();
  const auto route = resolve_destination(core_.catalog, {definition.destination, definition.destination_q_mgr});
  if (!route) return failure_of(route);
  if (route->named->is_temporary() && definition.durable == Durable::yes) {
    return fail(Reason::q_type_error, "a durable subscription cannot use temporary queue {}", definition.destination);
  }
  definition.altered = core_.scheduler.now();
  auto subscription = compile(std::move(definition), session);
  if (subscription) subscription->resumed = core_.scheduler.now();
  return subscription;
}

Status Subscriptions::check_topic(const SubscriptionDefinition& definition) const {
  const std::string& topic = definition.topic_string;
  if (auto usable = check_topic_usable(core_.catalog.queue_manager(), topic); !usable) return usable;
  const Pattern pattern = pattern_of(definition);
  if (has_stray_escape(pattern)) {
    return fail(Reason::topic_string_error, "in topic '{}', each % must be followed by *, ? or %", topic);
  }
  if (const std::size_t count = pattern.wildcard_count(); count > most_wildcards) {
    return fail(Reason::topic_string_error, "a topic has at most {} wildcards, not {}", most_wildcards, count);
  }
  const ResolvedTopic policy = core_.topics.resolve(pattern.start().text);
  if (policy.subscribing == Gate::disabled) return fail(Reason::sub_inhibited, "topic '{}' has SUB(DISABLED)", topic);
  if (definition.durable == Durable::yes && policy.durability == Durability::inhibited) {
    return fail(Reason::durability_not_allowed, "topic '{}' has DURSUB(NO)", topic);
  }
  return {};
}

Result<std::string> Subscriptions::provide_queue(UnitOfWork& unit, const SubscriptionDefinition& definition) {
  if (definition.destination_class != DestinationClass::managed) return "";
  const std::string_view prefix = definition.durable == Durable::yes ? durable_queue_prefix : non_durable_queue_prefix;
  return create_queue(definition, fmt::format("{}*", prefix)).map([&](const QueuePtr& queue) {
    unit.add(steps::CreateQueue{queue});
    return queue->name();
  });
}

Result<QueuePtr> Subscriptions::create_queue(const SubscriptionDefinition& definition, std::string_view name) {
  const ResolvedTopic policy = core_.topics.resolve(pattern_of(definition).start().text);
  const std::string_view model_name =
      definition.durable == Durable::yes ? policy.durable_model : policy.non_durable_model;
  const QueuePtr model = core_.catalog.queue(model_name);
  if (!model || model->definition().type != QueueType::model) {
    return fail(Reason::unknown_object_name, "there is no model queue {}", model_name);
  }
  return core_.catalog.create_from_model(model->definition(), name, definition.user);
}

const Subscription* Subscriptions::add(UnitOfWork& unit, Subscription subscription) {
  const SubscriptionDefinition& definition = subscription.definition;
  unit.add(
      steps::AddSubscription{definition.number, definition.durable == Durable::yes ? pack_definition(definition) : ""});
  return index(std::move(subscription));
}

void Subscriptions::commit(steps::AddSubscription step) {
  if (const Subscription* added = find(step.number); added && added->definition.queued && core_.on_roll_change) {
    core_.on_roll_change({Role::subscriber, line_of(added->definition), true});
  }
  if (step.record.empty()) return;
  core_.committer.record(
      store::PutObject{std::string(noun_of(Kind::subscription)), std::to_string(step.number), std::move(step.record)});
}

void Subscriptions::undo(const steps::AddSubscription& step) { unindex(step.number); }

void Subscriptions::drop(UnitOfWork& unit, std::uint64_t number) {
  unit.add(steps::DropSubscription{std::make_shared<Subscription>(unindex(number))});
}

void Subscriptions::commit(const steps::DropSubscription& step) {
  const SubscriptionDefinition& definition = step.subscription->definition;
  if (definition.queued && core_.on_roll_change) core_.on_roll_change({Role::subscriber, line_of(definition)});
  if (definition.durable == Durable::no) return;
  core_.committer.record(
      store::DropObject{std::string(noun_of(Kind::subscription)), std::to_string(definition.number)});
}

void Subscriptions::undo(const steps::DropSubscription& step) { index(*step.subscription); }

const Subscription* Subscriptions::index(Subscription subscription) {
  const std::uint64_t number = subscription.definition.number;
  make_room(by_number_);
  const Subscription& kept = by_number_.emplace(number, std::move(subscription)).first->second;
  const SubscriptionDefinition& definition = kept.definition;
  if (!definition.name.empty()) {
    const NameKey name = name_key(definition.name, definition.stream);
    by_name_.erase(name);  // That of one which has ended.
    by_name_.emplace(name, &kept);
  }
  by_destination_.insert(destination_key(definition));
  if (!watches_only(definition)) by_pattern_.insert(kept.pattern(), number);
  if (is_watcher(definition)) watchers_.add(definition);
  if (definition.queued) roll_.add(line_of(definition));
  numbers_.insert(numbers_.end(), number);
  weight_ += weight_of(kept);
  if (on_change) on_change(kept, true);
  if (on_system_change && definition.topic_string.starts_with(names::system_topics)) on_system_change(kept, true);
  if (definition.expires != never) {
    by_expiry_.emplace(definition.expires, number);
    schedule_expiry();
  }
  return &kept;
}

Subscription Subscriptions::unindex(std::uint64_t number) {
  auto node = by_number_.extract(number);
  const SubscriptionDefinition& definition = node.mapped().definition;
  if (const auto named = by_name_.find(name_key(definition.name, definition.stream));
      named != by_name_.end() && named->second == &node.mapped()) {
    by_name_.erase(named);
  }
  by_destination_.erase(destination_key(definition));
  if (!watches_only(definition)) by_pattern_.erase(node.mapped().pattern(), number);
  if (is_watcher(definition)) watchers_.remove(definition);
  if (definition.queued) roll_.remove(line_of(definition));
  by_expiry_.erase({definition.expires, number});
  numbers_.erase(number);
  weight_ -= weight_of(node.mapped());
  if (on_change) on_change(node.mapped(), false);
  if (on_system_change && definition.topic_string.starts_with(names::system_topics)) {
    on_system_change(node.mapped(), false);
  }
  return std::move(node.mapped());
}

void Subscriptions::announce_lapse(std::uint64_t number) const {
  const SubscriptionDefinition& definition = by_number_.at(number).definition;
  if (!definition.queued || !core_.on_roll_change) return;
  core_.on_roll_change({.role = Role::subscriber, .line = line_of(definition), .lapsed = &definition});
}

void Subscriptions::schedule_expiry() {
  if (by_expiry_.empty()) return;
  expiry_timer_.start(std::max(by_expiry_.begin()->first - core_.scheduler.now(), Duration(1)), [this] {
    UnitOfWork unit(core_);
    for (Turn turn(core_.scheduler); !by_expiry_.empty() && by_expiry_.begin()->first <= core_.scheduler.now();) {
      announce_lapse(by_expiry_.begin()->second);
      remove(unit, by_expiry_.begin()->second);
      if (turn.is_over()) break;
    }
    unit.commit();
    schedule_expiry();
  });
}

}  // namespace psgate::broker
