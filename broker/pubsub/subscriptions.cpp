#include "broker/pubsub/subscriptions.hpp"

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <boost/multi_index/global_fun.hpp>
#include <boost/multi_index/member.hpp>
#include <boost/multi_index/ordered_index.hpp>
#include <boost/multi_index_container.hpp>

#include "broker/core.hpp"
#include "broker/objects/attributes.hpp"
#include "broker/pubsub/topic_check.hpp"
#include "broker/queues/routing.hpp"
#include "broker/stored_entries.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {
namespace {

std::pair<std::string_view, std::string_view> name_key(std::string_view name, std::string_view stream) {
  return {stream == names::default_stream ? std::string_view() : stream, name};
}

// The queue and its queue manager, the CorrelId, the topic and the number.
using DestinationKey = std::tuple<std::string_view, std::string_view, CorrelId, std::string_view, std::uint64_t>;

DestinationKey destination_key(const Subscription& one) {
  return {one.terms->destination, one.terms->destination_q_mgr, one.correl_id, one.topic_string, one.number};
}

Roll::Line line_of(const Subscription& subscription) {
  constexpr std::int32_t mqrego_anonymous = 0x2;
  const SubscriptionTerms& terms = *subscription.terms;
  return {terms.stream.empty() ? names::default_stream : terms.stream, registered_topic(subscription),
          (terms.registration_options & mqrego_anonymous) != 0, subscription.number};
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
std::size_t weight_of(const SubscriptionParticulars& own, const SubscriptionTerms& terms, SelectorType type) {
  constexpr std::size_t per_wildcard = 256;
  const std::size_t selector_growth = type == SelectorType::extended ? 96 : 16;
  std::size_t bytes = own.name.size() + 2 * (own.topic_string.size() + terms.user_data.size()) +
                      selector_growth * terms.selector.size() + per_wildcard * pattern_of(own).wildcard_count();
  for (const std::string& member : terms.members) bytes += sizeof(std::string) + member.size();
  return broker::weight_of(bytes);
}

std::size_t weight_of(const Subscription& subscription) {
  const CompiledTerms& terms = *subscription.terms;
  return weight_of(subscription, terms, terms.filter ? terms.filter->type() : SelectorType::none);
}

Status check_weight(std::size_t total, std::size_t limit) {
  if (total <= limit) return {};
  return fail(Reason::resource_problem, "there are as many subscriptions as --max-subscriptions {} allows", limit);
}

}  // namespace

struct Subscriptions::Table {
  using Number = boost::multi_index::member<SubscriptionParticulars, std::uint64_t, &SubscriptionParticulars::number>;
  using Destination = boost::multi_index::global_fun<const Subscription&, DestinationKey, destination_key>;

  [[nodiscard]] auto at(std::uint64_t number) const {
    const auto found = by_number.find(number);
    if (found == by_number.end()) throw std::out_of_range("a subscription was used after it had gone");
    return found;
  }

  // From the first that delivers there, to the end of all.
  [[nodiscard]] auto from(const DestinationKey& key) const {
    const auto& by_destination = by_number.get<1>();
    return std::ranges::subrange(by_destination.lower_bound(key), by_destination.end());
  }

  boost::multi_index_container<Subscription,
                               boost::multi_index::indexed_by<boost::multi_index::ordered_unique<Number>,
                                                              boost::multi_index::ordered_unique<Destination>>>
      by_number;
};

CorrelId Subscriptions::correl_id_of(const Subscription& subscription) const {
  return sends_own_id(subscription, *subscription.terms) ? CorrelId{core_.ids.id_of(subscription.number)}
                                                         : subscription.correl_id;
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

Subscriptions::Subscriptions(Core& core)
    : core_(core), table_(std::make_unique<Table>()), expiry_timer_(core.scheduler), sweep_timer_(core.scheduler) {}

Subscriptions::~Subscriptions() = default;

Status Subscriptions::check_new(const SubscriptionDefinition& definition) const {
  if (definition.durable == Durable::yes) PSGATE_CHECK(check_space(core_));
  PSGATE_CHECK(check_topic(definition));
  return check_weight(weight_ + weight_of(definition, definition, SelectorType::standard), core_.limits.subscriptions);
}

Result<const Subscription*> Subscriptions::create(UnitOfWork& unit, SubscriptionDefinition definition,
                                                  SessionId session) {
  definition.created = core_.scheduler.now();
  auto subscription = prepare(std::move(definition), session);
  if (!subscription) return failure_of(subscription);
  if (const auto& filter = subscription->terms->filter) PSGATE_CHECK(filter->check_new());
  PSGATE_CHECK(check_weight(weight_ + weight_of(*subscription), core_.limits.subscriptions));
  return add(unit, std::move(*subscription));
}

Result<const Subscription*> Subscriptions::alter(UnitOfWork& unit, SubscriptionDefinition definition) {
  const Subscription& before = *table_->at(definition.number);
  const bool moves = definition.topic_string != before.topic_string;
  auto subscription = (moves ? check_topic(definition) : Status()).and_then([&] {
    return prepare(std::move(definition), before.session);
  });
  if (!subscription) return failure_of(subscription);
  if (const CompiledTerms& terms = *subscription->terms; terms.filter && terms.selector != before.terms->selector) {
    PSGATE_CHECK(terms.filter->check_new());
  }
  if (const std::size_t was = weight_of(before), is = weight_of(*subscription); is > was) {
    PSGATE_CHECK(check_weight(weight_ + is - was, core_.limits.subscriptions));
  }
  subscription->deliveries = before.deliveries;
  subscription->last_delivery = before.last_delivery;
  drop(unit, subscription->number);
  return add(unit, std::move(*subscription));
}

void Subscriptions::remove(UnitOfWork& unit, std::uint64_t number) {
  const SubscriptionTerms& terms = *table_->at(number)->terms;
  const bool managed = terms.destination_class == DestinationClass::managed;
  const QueuePtr queue = managed ? core_.catalog.queue(terms.destination) : nullptr;
  drop(unit, number);
  if (queue) unit.add(steps::RetireQueue{queue});
}

void Subscriptions::remove_all_for(const std::string& temporary_queue) {
  ended_up_to_[temporary_queue] = last_serial_;
  sweep_ended();
}

bool Subscriptions::has_ended(const Subscription& subscription) const {
  const auto found = ended_up_to_.find(subscription.terms->destination);
  return found != ended_up_to_.end() && subscription.serial <= found->second &&
         subscription.terms->destination_q_mgr.empty();
}

void Subscriptions::sweep_ended() {
  UnitOfWork unit(core_);
  Turn turn(core_.scheduler);
  const auto sweep = [&](std::string_view queue) {
    for (auto [next, end] = table_->from({queue, {}, {}, {}, 0});
         next != end && next->terms->destination == queue && next->terms->destination_q_mgr.empty();) {
      const std::uint64_t number = next->number;
      if (!has_ended(*next++)) continue;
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
  const auto kept = table_->at(number);
  if (const auto other = holders_.find(number); other != holders_.end() && !(shares && other->second.shares)) {
    return fail(Reason::mqrc_subscription_in_use, "subscription '{}' is open already", kept->name);
  }
  holders_.insert({number, {session, shares}});
  table_->by_number.modify(kept, [&](Subscription& subscription) {
    subscription.session = session;
    subscription.resumed = core_.scheduler.now();
  });
  return {};
}

void Subscriptions::release(std::uint64_t number, SessionId session) {
  const auto [first, end] = holders_.equal_range(number);
  holders_.erase(std::find_if(first, end, [&](const auto& holder) { return holder.second.session == session; }));
  if (const auto kept = table_->by_number.find(number); kept != table_->by_number.end()) {
    const auto other = holders_.find(number);
    table_->by_number.modify(
        kept, [&](Subscription& left) { left.session = other != holders_.end() ? other->second.session : 0; });
  }
}

const Subscription* Subscriptions::find(std::uint64_t number) const {
  const auto found = table_->by_number.find(number);
  return found == table_->by_number.end() ? nullptr : &*found;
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
  for (const Subscription& one :
       table_->from({destination.queue, destination.q_mgr, correl_id, topic.value_or(""), 0})) {
    const auto [queue, q_mgr, id, string, number] = destination_key(one);
    if (queue != destination.queue || q_mgr != destination.q_mgr || id != correl_id || (topic && string != topic))
      break;
    if (!has_ended(one)) found.push_back(&one);
  }
  return found;
}

const Subscription* Subscriptions::find_owner(const std::string& queue) const {
  for (const Subscription& one : table_->from({queue, {}, {}, {}, 0})) {
    if (one.terms->destination != queue) break;
    if (one.terms->destination_class == DestinationClass::managed) return &one;
  }
  return nullptr;
}

bool Subscriptions::any_delivers_to(const std::string& queue) const {
  const auto [first, end] = table_->from({queue, {}, {}, {}, 0});
  return first != end && first->destination() == Address{queue};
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
    if (subscription->terms->type == SubscriptionType::admin) names.emplace_back(key.second);
  }
  return names;
}

std::size_t Subscriptions::count() const { return table_->by_number.size(); }

std::vector<std::uint64_t> Subscriptions::numbers() const {
  std::vector<std::uint64_t> all;
  all.reserve(count());
  for (const Subscription& subscription : table_->by_number) all.push_back(subscription.number);
  return all;
}

void Subscriptions::for_each(const std::function<void(const Subscription&)>& visit) const {
  for (const Subscription& subscription : table_->by_number) visit(subscription);
}

void Subscriptions::install(SubscriptionDefinition definition) {
  auto subscription = compile(std::move(definition), 0);
  if (!subscription) throw store::Failure("a stored subscription is damaged: " + subscription.error().detail);
  index(std::move(*subscription));
}

void Subscriptions::replace_lost_queues() {
  for (const Subscription& subscription : table_->by_number) {
    const SubscriptionTerms& terms = *subscription.terms;
    if (terms.destination_class != DestinationClass::managed || core_.catalog.queue(terms.destination)) continue;
    if (const auto created = create_queue(subscription.definition(), terms.destination); !created) {
      core_.warn(fmt::format("subscription '{}' has lost its queue", subscription.name), created.error());
    }
  }
}

Result<Subscription> Subscriptions::compile(SubscriptionDefinition definition, SessionId session) {
  Subscription subscription{definition};
  PSGATE_TRY(subscription.terms, compile_terms(std::move(definition)));
  subscription.session = session;
  subscription.serial = ++last_serial_;
  const Pattern::Start start = subscription.pattern().start();
  subscription.plain_size = start.is_whole ? UINT16_MAX : static_cast<std::uint16_t>(start.text.size());
  return subscription;
}

Result<Shared<CompiledTerms>> Subscriptions::compile_terms(SubscriptionTerms terms) {
  if (const auto known = terms_.find(terms); known != terms_.end()) return known->first;
  PSGATE_TRY(SubscriptionFilter filter, SubscriptionFilter::compile(terms.selector));
  CompiledTerms compiled{std::move(terms)};
  compiled.style = std::make_shared<Style>(compiled);
  if (filter.type() != SelectorType::none) compiled.filter = std::make_shared<SubscriptionFilter>(std::move(filter));
  return share(std::move(compiled));
}

Result<Subscription> Subscriptions::prepare(SubscriptionDefinition definition, SessionId session) {
  const Subscription* namesake = find_by_name(definition.name, definition.stream);
  if (namesake != nullptr && namesake->number != definition.number) {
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
  const bool is_durable = subscription.terms->durable == Durable::yes;
  unit.add(steps::AddSubscription{subscription.number, is_durable ? pack_definition(subscription.definition()) : ""});
  return index(std::move(subscription));
}

void Subscriptions::commit(steps::AddSubscription step) {
  if (const Subscription* added = find(step.number); added && added->terms->queued && core_.on_roll_change) {
    core_.on_roll_change({Role::subscriber, line_of(*added), true});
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
  const Subscription& gone = *step.subscription;
  if (gone.terms->queued && core_.on_roll_change) core_.on_roll_change({Role::subscriber, line_of(gone)});
  if (gone.terms->durable == Durable::no) return;
  core_.committer.record(store::DropObject{std::string(noun_of(Kind::subscription)), std::to_string(gone.number)});
}

void Subscriptions::undo(const steps::DropSubscription& step) { index(*step.subscription); }

const Subscription* Subscriptions::index(Subscription subscription) {
  auto& [terms, users] = *terms_.try_emplace(subscription.terms).first;
  ++users;
  subscription.terms = terms;
  const Subscription& kept = *table_->by_number.insert(table_->by_number.end(), std::move(subscription));
  if (!kept.name.empty()) {
    const NameKey name = name_key(kept.name, terms->stream);
    by_name_.erase(name);  // That of one which has ended.
    by_name_.emplace(name, &kept);
  }
  if (!watches_only(kept)) by_pattern_.insert(kept.pattern(), kept.number);
  if (is_watcher(kept)) watchers_.add(kept);
  if (terms->queued) roll_.add(line_of(kept));
  weight_ += weight_of(kept);
  if (on_change) on_change(kept, true);
  if (on_system_change && kept.topic_string.starts_with(names::system_topics)) on_system_change(kept, true);
  if (kept.expires != never) {
    by_expiry_.emplace(kept.expires, kept.number);
    schedule_expiry();
  }
  return &kept;
}

Subscription Subscriptions::unindex(std::uint64_t number) {
  auto node = table_->by_number.extract(number);
  const Subscription& gone = node.value();
  if (const auto named = by_name_.find(name_key(gone.name, gone.terms->stream));
      named != by_name_.end() && named->second == &gone) {
    by_name_.erase(named);
  }
  if (const auto terms = terms_.find(gone.terms); --terms->second == 0) terms_.erase(terms);
  if (!watches_only(gone)) by_pattern_.erase(gone.pattern(), number);
  if (is_watcher(gone)) watchers_.remove(gone);
  if (gone.terms->queued) roll_.remove(line_of(gone));
  by_expiry_.erase({gone.expires, number});
  weight_ -= weight_of(gone);
  if (on_change) on_change(gone, false);
  if (on_system_change && gone.topic_string.starts_with(names::system_topics)) on_system_change(gone, false);
  return std::move(node.value());
}

void Subscriptions::announce_lapse(std::uint64_t number) const {
  const Subscription& lapsed = *table_->at(number);
  if (!lapsed.terms->queued || !core_.on_roll_change) return;
  core_.on_roll_change({.role = Role::subscriber, .line = line_of(lapsed), .lapsed = &lapsed});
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
