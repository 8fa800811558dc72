#include "gateway/pubsub/announcer.hpp"

#include <algorithm>

#include "codec/pubsub/command.hpp"

namespace psgate::gateway {
namespace {

constexpr std::size_t greatest_backlog = 100'000;

std::size_t weight_of_change(const std::string& topic) { return broker::weight_of(4 * topic.size()); }

std::size_t weight_of_event(const Notice& event) {
  std::size_t bytes = 0;
  for (const codec::PcfParameter& parameter : event.parameters) {
    bytes += sizeof parameter + (parameter.strings.empty() ? 0 : parameter.strings.front().size());
  }
  return broker::weight_of(4 * bytes);
}

// The subscription does not say how its user was identified, so a defined user counts as having logged in.
bool may_see_anonymous(const broker::Broker& broker, const std::string& user) {
  broker::Principal who = broker.authorities().acting_as(user);
  if (broker.catalog().find<broker::UserDefinition>(user) != nullptr) who.trust = broker::Trust::authenticated;
  return broker.authorities().check(who, broker::Kind::queue_manager, {}, broker::rights::altusr).has_value();
}

}  // namespace

Announcer::Announcer(broker::Broker& broker, broker::Task on_briefed)
    : broker_(broker), on_briefed_(std::move(on_briefed)), pause_(broker.scheduler()) {
  broker.on_roll_change([this](const broker::RollChange& change) { note(change); });
  broker.on_catalog_change(lifeline_.guard([this] { note_catalog(); }));
  note_catalog();
  // The registrations that were not stored have ended with the last run.
  for (const std::string& stream : streams_) {
    for (const broker::Role role : {broker::Role::publisher, broker::Role::subscriber}) note({role, {stream}});
  }
}

Result<bool> Announcer::brief(broker::Transaction& transaction, std::vector<const broker::Subscription*> subscriptions,
                              std::optional<std::string> only) {
  std::erase_if(subscriptions, [](const broker::Subscription* one) { return !broker::is_watcher(*one); });
  if (subscriptions.empty()) return false;
  auto briefing = std::make_unique<Briefing>(broker_, subscriptions, std::move(only));
  PSGATE_CHECK(briefing->work(transaction));
  if (briefing->is_done()) return briefing->sent() > 0;
  briefing_ = std::move(briefing);
  wake();
  return true;
}

void Announcer::announce_event(Notice event) {
  if (!broker_.subscriptions().watchers().any_on(event.stream)) return;
  const std::size_t weight = weight_of_event(event);
  if (!has_room_for(weight)) return;
  backlog_ += weight;
  events_.push_back(std::move(event));
  wake();
}

void Announcer::note(const broker::RollChange& change) {
  const broker::Watchers& watchers = broker_.subscriptions().watchers();
  const broker::Roll::Line& line = change.line;
  if (change.lapsed != nullptr) {
    if (line.anonymous || !watchers.any_on(broker::names::admin_stream)) return;
    return announce_event(subscription_deregistered(broker_, *change.lapsed, line.stream));
  }
  if (!watchers.any_on(line.stream)) return;
  const std::uint64_t known_from = change.is_addition ? line.number : broker_.next_number();
  const std::string stream(line.stream), topic(line.topic);
  for (const Metatopic::View view : Metatopic::of_a_stream) note({stream, view, change.role}, known_from);
  if (topic.empty() || !has_room_for(weight_of_change(topic))) return;
  const bool is_public = !line.anonymous || roll_of(broker_, change.role).count(stream, topic).named > 0;
  for (const Metatopic::View view : Metatopic::of_a_topic) {
    if (is_public || view == Metatopic::View::all_identities) note({stream, view, change.role, topic}, known_from);
  }
}

void Announcer::note(Subject subject, std::uint64_t known_from) {
  const auto [noted, is_new] = changed_.try_emplace(std::move(subject));
  noted->second = std::max(noted->second, known_from);
  if (is_new) backlog_ += weight_of_change(noted->first.topic);
  wake();
}

void Announcer::note_catalog() {
  const broker::QueueManagerDefinition& q_mgr = broker_.catalog().queue_manager();
  if (q_mgr.pubsub_mode != broker::PubSubMode::enabled) return;
  const std::vector<std::string> streams_before = std::exchange(streams_, supported_streams(broker_.catalog()));
  const std::string parent_before = std::exchange(parent_, q_mgr.parent), stream(broker::names::admin_stream);
  if (broker_.subscriptions().watchers().any_on(stream)) {
    if (streams_ != streams_before) note({stream, Metatopic::View::stream_support}, broker_.next_number());
    if (parent_ != parent_before && !parent_.empty()) note({stream, Metatopic::View::parent}, broker_.next_number());
  }
  wake();
}

bool Announcer::has_room_for(std::size_t weight) {
  const bool has_room = backlog_ + weight <= greatest_backlog;
  if (!has_room && !std::exchange(has_overflowed_, true)) {
    broker_.warn("some changes of registrations are announced only in the metatopics of their whole stream",
                 {Reason::resource_problem, "they come faster than they can be published"});
  }
  return has_room;
}

void Announcer::wake() {
  if (!has_work() || std::exchange(is_awake_, true)) return;
  broker_.scheduler().soon(lifeline_.guard([this] { take_turn(); }));
}

// Long lists take a while to write, so announcements get at most a quarter of the thread's time.
void Announcer::take_turn() {
  const bool is_enabled = broker_.catalog().queue_manager().pubsub_mode == broker::PubSubMode::enabled;
  if (!is_enabled || !has_work()) {
    is_awake_ = has_overflowed_ = false;
    return;
  }
  const broker::SteadyTime started = broker_.scheduler().steady_now();
  briefing_ ? continue_briefing() : announce_some();
  const auto rest = std::chrono::floor<broker::Duration>(3 * (broker_.scheduler().steady_now() - started));
  broker_.when_memory_allows(
      lifeline_.guard([this, rest] { pause_.start(briefing_ ? broker::Duration() : rest, [this] { take_turn(); }); }));
}

void Announcer::continue_briefing() {
  broker::Transaction transaction(broker_);
  const Status sent = briefing_->work(transaction);
  transaction.commit();
  warn_of(sent);
  if (sent && !briefing_->is_done()) return;
  briefing_.reset();
  on_briefed_();
}

void Announcer::announce_some() {
  broker::Transaction transaction(broker_);
  broker::Turn turn(broker_.scheduler());
  while (!events_.empty()) {
    Notice event = std::move(events_.front());
    events_.pop_front();
    backlog_ -= weight_of_event(event);
    auto subscriptions = audience(transaction, event.stream, event.topic, UINT64_MAX);
    if (!subscriptions.empty()) warn_of(send_notice(transaction, std::move(event), std::move(subscriptions), false));
    if (turn.is_over()) break;
  }
  if (due_.empty()) due_.swap(changed_);
  while (!due_.empty()) {
    const auto change = due_.extract(due_.begin());
    const auto& [stream, view, role, topic] = change.key();
    backlog_ -= weight_of_change(topic);
    const Metatopic metatopic{stream, view, role, topic};
    if (auto subscriptions = audience(transaction, stream, metatopic.name(broker_), change.mapped());
        !subscriptions.empty()) {
      warn_of(send_notice(transaction, notice_of(broker_, metatopic), std::move(subscriptions), false));
    }
    if (turn.is_over()) break;
  }
  transaction.commit();
}

// One subscription for each subscriber. As in V6, one that has lost its authority is deregistered.
std::vector<const broker::Subscription*> Announcer::audience(broker::Transaction& transaction, std::string_view stream,
                                                             std::string_view name, std::uint64_t known_from) {
  std::vector<std::uint64_t> numbers = broker_.subscriptions().watchers().matching(stream, name);
  std::ranges::sort(numbers);
  std::vector<const broker::Subscription*> chosen;
  std::set<std::pair<broker::Address, broker::CorrelId>> subscribers;
  for (const std::uint64_t number : numbers) {
    const broker::Subscription& one = *broker_.subscriptions().find(number);
    const broker::SubscriptionTerms& wants = *one.terms;
    if (number >= known_from || wants.publications == broker::Publications::on_request ||
        one.expires <= broker_.scheduler().now() || !may_reach(broker::registered_topic(one), name)) {
      continue;
    }
    if (is_authorised_metatopic(name) && !may_see_anonymous(broker_, wants.user)) {
      broker_.warn(fmt::format("a subscription of queue {} to MQ/SA/ is deregistered", wants.destination),
                   {Reason::not_authorized, fmt::format("user {} no longer has +altusr", codec::quoted(wants.user))});
      if ((wants.registration_options & codec::reg_options::anonymous) == 0) {
        announce_event(subscription_deregistered(broker_, one, stream));
      }
      transaction.unsubscribe(number);
    } else if (subscribers.emplace(one.destination(), one.correl_id).second) {
      chosen.push_back(&one);
    }
  }
  return chosen;
}

void Announcer::warn_of(const Status& sent) const {
  if (!sent) broker_.warn("a publication under MQ/ was not sent", sent.error());
}

}  // namespace psgate::gateway
