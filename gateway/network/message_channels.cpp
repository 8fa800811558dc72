#include "gateway/network/message_channels.hpp"

#include "gateway/events/channel_events.hpp"
#include "gateway/network/mca.hpp"

namespace psgate::gateway::network {
namespace {

bool can_call(const broker::ChannelDefinition& channel) { return !channel.connection_names.empty(); }

// Whether the newcomer is the same queue manager, come again before its old connection was seen to break.
bool supersedes(const Mca& newcomer, const Mca& old) {
  const std::string& id = newcomer.terms().q_mgr_id;
  const bool is_call_back = old.purpose() == Mca::Purpose::call && !old.definition().sends();
  return newcomer.terms().q_mgr == old.terms().q_mgr &&
         (is_call_back || newcomer.peer().address.host == old.peer().address.host ||
          (!id.empty() && id == old.terms().q_mgr_id));
}

}  // namespace

MessageChannels::MessageChannels(events::Events& events, Admission& admission, log::Throttle& log, Offload offload,
                                 broker::Duration timeout)
    : broker_(events.broker()),
      events_(events),
      admission_(admission),
      log_(log),
      offload_(std::move(offload)),
      timeout_(timeout) {}

void MessageChannels::recover() {
  for (const auto& [name, channel] : broker_.catalog().all<Definition>()) {
    if (channel.sends() && records_of(channel).with().is_in_doubt()) std::ignore = batch_of(channel);
  }
}

void MessageChannels::serve(Dial dial) {
  dial_ = std::move(dial);
  for (const auto& [name, channel] : broker_.catalog().all<Definition>()) {
    if (records_of(channel).orders().runs) call(channel);
  }
  initiator_.emplace(broker_, [this](const Definition& channel) { on_trigger(channel); });
}

void MessageChannels::quiesce() {
  dial_ = nullptr;
  initiator_.reset();
  for (auto& [name, standing] : standings_) {
    standing.call = 0;
    standing.retry.cancel();
    for (Mca* mca : std::vector(standing.instances)) mca->quiesce(wire::StatusCode::q_mgr_ending);
  }
}

void MessageChannels::shut_down() {
  quiesce();
  standings_.clear();
}

Mca* MessageChannels::Standing::instance_with(const std::string& q_mgr, const Mca* other_than) const {
  const auto found =
      std::ranges::find_if(instances, [&](const Mca* mca) { return mca != other_than && mca->terms().q_mgr == q_mgr; });
  return found != instances.end() ? *found : nullptr;
}

MessageChannels::Standing& MessageChannels::standing_of(const std::string& name) {
  return standings_.try_emplace(name, broker_.scheduler()).first->second;
}

const MessageChannels::Standing* MessageChannels::find_standing(const std::string& name) const {
  const auto found = standings_.find(name);
  return found != standings_.end() ? &found->second : nullptr;
}

OutboundBatch& MessageChannels::batch_of(const Definition& channel) {
  std::optional<OutboundBatch>& batch = standing_of(channel.name).batch;
  return batch ? *batch : batch.emplace(broker_, channel);
}

Recording* MessageChannels::recording_of(const std::string& name) {
  const Definition* channel = find(name);
  if (channel == nullptr) return nullptr;
  std::optional<Recording>& recording = standing_of(name).recording;
  if (!channel->records_segments) return recording.reset(), nullptr;
  return recording ? &*recording : &recording.emplace();
}

Result<broker::QueueView> MessageChannels::transmission_queue_of(const Definition& channel) const {
  broker::QueueView queue = broker_.catalog().queue(channel.transmission_queue);
  if (!queue || queue->definition().type != broker::QueueType::local || !queue->definition().transmission) {
    return fail(Reason::not_xmit_q, "XMITQ({}) is not a local queue with USAGE(XMITQ)", channel.transmission_queue);
  }
  // What comes after those messages must not overtake them.
  for (const auto& [name, other] : standings_) {
    if (name != channel.name && other.batch && other.batch->is_in_doubt() && other.batch->queue() == queue->name() &&
        other.instances.empty()) {
      return fail(Reason::channel_indoubt, "channel {} has messages of queue {} in doubt; start or resolve that first",
                  name, queue->name());
    }
  }
  return queue;
}

// Being called.

bool MessageChannels::serves(const wire::InitialData& offer, const Definition& channel) const {
  const bool wants_messages = (offer.capabilities1 & wire::capabilities1::request_initiation) != 0;
  return (offer.capabilities1 & wire::capabilities1::mqi_request) == 0 && channel.is_message_channel() &&
         channel.sends() == wants_messages;
}

Status MessageChannels::check_room(const Definition& channel, const Peer& /*peer*/) const {
  if (records_of(channel).is_stopped())
    return fail(Reason::channel_not_available, "the channel is stopped; see START CHANNEL");
  return broker_.check_running();
}

std::unique_ptr<Agent> MessageChannels::make_agent(Channel& connection, const Definition& channel) {
  return std::make_unique<Mca>(*this, connection, channel, Mca::Purpose::answer, Mca::Probe());
}

Status MessageChannels::check_partners(const Mca& mca) const {
  const SyncRecords records = records_of(mca.definition());
  if (mca.definition().sends() || records.knows(mca.terms().q_mgr) || records.all().size() < most_partners) return {};
  return fail(Reason::channel_not_available,
              "the channel has records of {} queue managers; delete it and define it again", most_partners);
}

Result<broker::Principal> MessageChannels::admit(Mca& mca) {
  const Definition& channel = mca.definition();
  const std::string& q_mgr = mca.terms().q_mgr;
  std::optional<Result<broker::Principal>> admitted;  // With no password, it is there at once.
  admission_.admit(mca.peer(), {.q_mgr = q_mgr}, [&](Result<broker::Principal> who) { admitted = std::move(who); });
  if (!*admitted) {
    if (channel.mca_user.empty() && admitted->error().detail.find(broker::entities::nobody) != std::string::npos) {
      admitted->error().detail += "; give the channel an MCAUSER, or map the queue manager with CHLAUTH";
    }
    return std::move(*admitted);
  }
  if (channel.type == broker::ChannelType::sender) {
    if (!is_under_way(channel)) return std::move(*admitted);
    return fail(Reason::channel_in_use, "the channel is running already");
  }
  if (channel.sends()) {  // Whoever is let in takes the messages.
    PSGATE_TRY(const broker::QueueView queue, transmission_queue_of(channel));
    PSGATE_CHECK(broker_.authorities().check_queue(**admitted, queue->definition(), broker::rights::get));
  }
  PSGATE_CHECK(check_partners(mca));
  Standing& standing = standing_of(channel.name);
  Mca* old =
      channel.sends() && !standing.instances.empty() ? standing.instances.front() : standing.instance_with(q_mgr);
  if (old != nullptr) {
    if (!supersedes(mca, *old))
      return fail(Reason::channel_in_use, "the channel is running already, with {}", old->address());
    const bool was_our_request = old->purpose() == Mca::Purpose::call && !channel.sends();
    old->cut_off(was_our_request ? Status() : fail(Reason::connection_closed, "{} has connected again", q_mgr));
  }
  if (channel.sends()) standing.call = 0, standing.retry.cancel();
  standing.instances.push_back(&mca);
  return std::move(*admitted);
}

void MessageChannels::call_back(const std::string& name) {
  const Definition* channel = find(name);
  if (channel != nullptr && channel->sends() && !records_of(*channel).is_stopped()) start(*channel);
}

// Calling.

bool MessageChannels::is_under_way(const Definition& channel) const {
  const Standing* standing = find_standing(channel.name);
  const auto counts = [&](const Mca* mca) { return channel.sends() || mca->purpose() == Mca::Purpose::call; };
  return standing != nullptr && (standing->call != 0 || std::ranges::any_of(standing->instances, counts));
}

Status MessageChannels::check_may_start(const Definition& channel) const {
  if (!can_call(channel)) return {};
  const Standing* standing = find_standing(channel.name);
  if (is_under_way(channel) && std::ranges::none_of(standing->instances, &Mca::is_stopping)) {
    return fail(Reason::channel_in_use, "the channel is running already");
  }
  PSGATE_CHECK(call_for(channel));
  return channel.sends() ? transmission_queue_of(channel).map([](const auto&) {}) : Status();
}

void MessageChannels::start(const Definition& channel) {
  if (!can_call(channel)) return;
  Standing& standing = standing_of(channel.name);
  standing.short_retries = standing.long_retries = 0;
  records_of(channel).set_runs(true);
  call(channel);
}

void MessageChannels::on_trigger(const Definition& channel) {
  const SyncRecords records = records_of(channel);
  if (!records.is_stopped() && !records.orders().runs && !is_under_way(channel)) start(channel);
}

Result<OutgoingCall> MessageChannels::call_for(const Definition& channel) const {
  PSGATE_TRY(auto addresses, Endpoint::parse_conname(channel.connection_names));
  return OutgoingCall{std::move(addresses), channel.local_address, channel.cipher_spec, !channel.peer_name.empty()};
}

void MessageChannels::call(const Definition& channel) {
  if (!dial_ || is_under_way(channel)) return;
  Standing& standing = standing_of(channel.name);
  standing.retry.cancel();
  Result<OutgoingCall> call = call_for(channel);
  if (!call) return conclude(channel, channel.connection_names, failure_of(call), true);
  standing.call = ++calls_;
  // Null if the call has been given up meanwhile.
  const auto take_up = [this, alive = lifeline_.watch(), name = channel.name, number = calls_]() -> const Definition* {
    const Standing* now = alive.expired() ? nullptr : find_standing(name);
    if (now == nullptr || now->call != number) return nullptr;
    standing_of(name).call = 0;
    return find(name);
  };
  call->on_failure = [this, take_up](const Error& cause) {
    if (const Definition* wanted = take_up())
      conclude(*wanted, wanted->connection_names, tl::make_unexpected(cause), true);
  };
  call->make_agent = [this, take_up](Channel& connection) -> std::unique_ptr<Agent> {
    const Definition* wanted = take_up();
    if (wanted == nullptr) return nullptr;
    auto mca = std::make_unique<Mca>(*this, connection, *wanted, Mca::Purpose::call, Mca::Probe());
    standing_of(wanted->name).instances.push_back(mca.get());
    return mca;
  };
  dial_(*call);
}

Result<broker::Principal> MessageChannels::accept_answer(const Mca& mca) {
  const Definition& channel = mca.definition();
  if (channel.sends()) return broker::Principal::queue_manager();
  PSGATE_CHECK(check_partners(mca));
  if (standing_of(channel.name).instance_with(mca.terms().q_mgr, &mca) != nullptr) {
    return fail(Reason::channel_in_use, "{} is sending on the channel already", mca.terms().q_mgr);
  }
  const broker::Authorities& authorities = broker_.authorities();
  broker::Principal who =
      authorities.acting_as(channel.mca_user.empty() ? std::string(broker::entities::nobody) : channel.mca_user);
  Status allowed = authorities.check(who, broker::Kind::queue_manager, {}, broker::rights::connect);
  if (!allowed && channel.mca_user.empty()) allowed.error().detail += "; give the channel an MCAUSER";
  return allowed.map([&] { return std::move(who); });
}

Status MessageChannels::ping(const Definition& channel, std::size_t length, const std::function<void(Status)>& done) {
  if (!channel.sends()) {
    return fail(Reason::ping_error,
                "only a sender or a server channel can be pinged; ping this one from its other end");
  }
  if (!can_call(channel)) return fail(Reason::missing_conn_name, "the channel has no CONNAME");
  if (is_under_way(channel)) return fail(Reason::channel_in_use, "the channel is running");
  PSGATE_TRY(OutgoingCall call, call_for(channel));
  if (!dial_) return fail(Reason::ping_error, "only a gateway that is serving makes connections");
  call.on_failure = [done](const Error& cause) { done(tl::make_unexpected(cause)); };
  call.make_agent = [this, channel, length, done](Channel& connection) -> std::unique_ptr<Agent> {
    // The other end would take this connection for the channel's, and end the real one.
    if (is_under_way(channel)) return done(fail(Reason::channel_in_use, "the channel is running")), nullptr;
    return std::make_unique<Mca>(*this, connection, channel, Mca::Purpose::ping, Mca::Probe{length, done});
  };
  dial_(call);
  return {};
}

// Running and ending.

void MessageChannels::on_begin(const Mca& mca) {
  const Definition& channel = mca.definition();
  log_.write(log::Level::info, fmt::format("channel {} has started, {} {} at {}", channel.name,
                                           channel.sends() ? "to" : "from", mca.terms().q_mgr, mca.address()));
  channel_started(events_, {channel.name, mca.address(), channel.transmission_queue});
}

void MessageChannels::on_success(const Mca& mca) {
  Standing& standing = standing_of(mca.definition().name);
  standing.short_retries = standing.long_retries = 0;
  standing.last_error.clear();
}

std::size_t MessageChannels::stop(const Definition& channel, const Stop& stop) {
  Standing& standing = standing_of(channel.name);
  const auto is_meant = [&](const Mca* mca) {
    return (stop.q_mgr.empty() || stop.q_mgr == mca->terms().q_mgr) &&
           (stop.address.empty() || stop.address == mca->peer().address.host || stop.address == mca->address());
  };
  std::vector<Mca*> meant;
  std::ranges::copy_if(standing.instances, std::back_inserter(meant), is_meant);
  const SyncRecords records = records_of(channel);
  const bool stops_calling = records.orders().runs && ((stop.address.empty() && stop.q_mgr.empty()) ||
                                                       std::ranges::any_of(meant, [&](const Mca* mca) {
                                                         return channel.sends() || mca->purpose() == Mca::Purpose::call;
                                                       }));
  if (stops_calling) {
    records.set_runs(false);
    standing.call = 0;
    standing.retry.cancel();
  }
  for (Mca* mca : meant) stop.at_once ? mca->force_stop() : mca->quiesce(wire::StatusCode::stopped_by_user);
  return std::max<std::size_t>(meant.size(), stops_calling ? 1 : 0);
}

void MessageChannels::on_end(Mca& mca, const Status& outcome) {
  const Definition* channel = find(mca.definition().name);
  const bool was_instance = channel != nullptr && std::erase(standing_of(channel->name).instances, &mca) > 0;
  if (!was_instance) {
    if (outcome) return;
    return log_.write(log::Level::warning,
                      fmt::format("{}: {} is refused: {}", mca.peer().description(),
                                  mca.terms().q_mgr.empty() ? "a queue manager" : "queue manager " + mca.terms().q_mgr,
                                  describe(outcome.error())));
  }
  const bool is_ours = channel->sends() || mca.purpose() == Mca::Purpose::call;
  if (!mca.is_stopping()) return conclude(*channel, mca.address(), outcome, is_ours);
  conclude(*channel, mca.address(), {}, false);
  // START CHANNEL has come since the STOP.
  if (is_ours && records_of(*channel).orders().runs) call(*channel);
}

std::optional<std::int32_t> MessageChannels::next_retry(const Definition& channel, Standing& standing) const {
  if (standing.short_retries < channel.short_retries) return ++standing.short_retries, channel.short_retry_seconds;
  if (standing.long_retries < channel.long_retries) return ++standing.long_retries, channel.long_retry_seconds;
  return std::nullopt;
}

void MessageChannels::conclude(const Definition& channel, const std::string& address, const Status& outcome,
                               bool is_ours) {
  using enum events::Qualifier;
  Standing& standing = standing_of(channel.name);
  const SyncRecords records = records_of(channel);
  const bool is_called_here = is_ours && dial_ && records.orders().runs;
  events::Qualifier how = outcome ? channel_stopped_ok : channel_stopped_error;
  std::string sequel;
  if (standing.batch && standing.batch->is_in_doubt())
    sequel = fmt::format("; {} message(s) are in doubt", standing.batch->size());
  if (is_called_here && (outcome || !channel.sends())) {
    records.set_runs(false);
  } else if (const auto seconds = is_called_here ? next_retry(channel, standing) : std::nullopt) {
    how = channel_stopped_retry;
    sequel += fmt::format("; it will try again in {} s", *seconds);
    // SHORTTMR(0) must not keep the gateway busy.
    const broker::Duration pause =
        std::max<broker::Duration>(std::chrono::seconds(*seconds), std::chrono::milliseconds(100));
    standing.retry.start(pause, [this, name = channel.name] { call(*find(name)); });
  } else if (is_called_here) {
    how = channel_stopped_disabled;
    sequel += "; it has used up its retries, and is stopped until START CHANNEL";
    records.set_runs(false);
    records.set_stopped();
  }
  if (outcome) {
    standing.last_error.clear();
    log_.write(log::Level::info, fmt::format("channel {} has ended{}", channel.name, sequel));
  } else {
    standing.last_error = describe(outcome.error());
    log_.write(log::Level::warning,
               fmt::format("channel {} with {} has failed: {}{}", channel.name, address, standing.last_error, sequel));
  }
  channel_stopped(events_, {channel.name, address, channel.transmission_queue}, how,
                  outcome ? Error{Reason::none} : outcome.error());
}

}  // namespace psgate::gateway::network
