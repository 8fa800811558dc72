// START, STOP, PING, RESET and RESOLVE CHANNEL, and DISPLAY CHRECORD. What every type of channel shares is apart from
// what each does with its instances.
#include "gateway/admin/commands.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/events/channel_events.hpp"
#include "gateway/mqi/application.hpp"
#include "gateway/network/message_channels.hpp"

namespace psgate::gateway::admin {
namespace channel_control {
namespace {

using broker::ChannelDefinition;
using broker::Checkpoints;
using namespace broker::syntax;

enum Mode : std::int64_t { force, quiesce, terminate };
enum State : std::int64_t { unsaid = -1, inactive = 0, stopped = 6 };

struct Stop {
  std::int64_t mode, state;
  std::string address, q_mgr;  // Of the partners whose instances are meant. Empty for all.
};

// A client is no queue manager, so QMNAME picks none.
std::size_t stop_server_connections(const Request& request, const ChannelDefinition& channel, const Stop& stop) {
  const auto is_meant = [&](const Application& application) {
    const Endpoint& from = application.peer.address;
    return application.peer.channel == channel.name && stop.q_mgr.empty() &&
           (stop.address.empty() || stop.address == from.host ||
            stop.address == fmt::format("{}({})", from.host, from.port));
  };
  if (stop.mode != quiesce) {
    return request.gateway.applications.cut_off(
        fmt::format("STOP CHANNEL by user {}", codec::quoted(request.caller.principal.user)), is_meant);
  }
  std::vector<broker::SessionId> sessions;
  for (const auto& [session, application] : request.gateway.applications.all) {
    if (is_meant(*application)) sessions.push_back(session);
  }
  request.broker().administration().quiesce(sessions);
  return sessions.size();
}

// Gives the number of those that it has told to stop.
std::size_t stop_instances(const Request& request, const ChannelDefinition& channel, const Stop& stop) {
  if (!channel.is_message_channel()) return stop_server_connections(request, channel, stop);
  return request.gateway.message_channels->stop(channel, {stop.mode != quiesce, stop.address, stop.q_mgr});
}

Result<const ChannelDefinition*> find_channel(Request& request, broker::Rights needed = broker::rights::ctrl) {
  PSGATE_TRY(const std::string channel_name, request.name());
  PSGATE_CHECK(request.check_all_taken());
  PSGATE_CHECK(request.check(broker::Kind::channel, channel_name, needed));
  if (const auto* found = request.broker().catalog().find<ChannelDefinition>(channel_name)) return found;
  return fault(request.object, Reason::channel_not_found, "there is no channel {}", codec::quoted(channel_name));
}

bool is_script(const Request& request) { return request.caller.keep_existing || request.caller.is_trial; }

// A script from a queue manager may name its cluster channels, which psgate has passed over. That must not keep the
// gateway from starting.
Result<Reply> unless_in_script(const Request& request, Error failure) {
  if (!is_script(request) || failure.reason != Reason::channel_not_found) {
    return tl::make_unexpected(std::move(failure));
  }
  return Reply{.notes = {fmt::format("ignored {} CHANNEL: {}", request.verb.keyword, failure.detail)}};
}

Result<bool> take_ignore_state(Request& request) {
  PSGATE_TRY(const std::int64_t ignores, request.take<std::int64_t>({"IGNSTATE", 1423, no_yes()}, 0));
  return ignores != 0 || is_script(request);
}

Result<Stop> take_stop(Request& request) {
  Stop stop{};
  const Column modes{"MODE", 1008, choice({{"FORCE", force}, {"QUIESCE", quiesce}, {"TERMINATE", terminate}})};
  const Column states{"STATUS", 1527, choice({{"INACTIVE", inactive}, {"STOPPED", stopped}})};
  PSGATE_TRY(stop.mode, request.take<std::int64_t>(modes, quiesce));
  PSGATE_TRY(stop.state, request.take<std::int64_t>(states, unsaid));
  PSGATE_TRY(stop.address, request.take<std::string>({"CONNAME", 3506, text(264)}, ""));
  PSGATE_TRY(stop.q_mgr, request.take<std::string>({"QMNAME", 2015, name()}, ""));
  const bool picks = !stop.address.empty() || !stop.q_mgr.empty();
  if (picks && stop.state == stopped) {
    return fault(request.object, Reason::parm_conflict,
                 "a channel cannot be STOPPED for one partner alone; a CHLAUTH rule can keep that one out");
  }
  if (stop.state == unsaid) stop.state = picks ? inactive : stopped;
  return stop;
}

bool is_stopped(const Request& request, const ChannelDefinition& channel) {
  return !request.broker().checkpoints().get(Checkpoints::of_stopped_channel(channel.name)).empty();
}

void set_stopped(const Request& request, const ChannelDefinition& channel, bool stops) {
  if (is_stopped(request, channel) == stops) return;
  request.broker().checkpoints().set(Checkpoints::of_stopped_channel(channel.name), stops ? channel.name : "");
  if (request.caller.is_trial) return;
  const std::string& user = request.caller.principal.user;
  log::info("channel {} is {}{}", channel.name, stops ? "stopped" : "started",
            user.empty() ? "" : " by user " + codec::quoted(user));
}

// MQ's STOP CHANNEL closes the transmission queue to gets and triggers, and its START opens it again. A queue that was
// copied from a stopped channel is still closed.
Status open_transmission_queue(const Request& request, const ChannelDefinition& channel, Reply& reply) {
  const broker::QueueView queue = request.broker().catalog().queue(channel.transmission_queue);
  if (!queue || !queue->definition().transmission || !queue->definition().get_inhibited) return {};
  broker::QueueDefinition opened = queue->definition();
  opened.get_inhibited = false;
  opened.triggering |= opened.initiation_queue == broker::names::channel_initiation_queue;
  reply.notes.push_back(
      fmt::format("queue {} now has GET(ENABLED){}", opened.name, opened.triggering ? " and TRIGGER" : ""));
  return request.broker().administration().alter(std::move(opened));
}

Result<const ChannelDefinition*> find_message_channel(Request& request) {
  PSGATE_TRY(const ChannelDefinition* channel, find_channel(request, broker::rights::ctrlx));
  if (channel->is_message_channel()) return channel;
  return fault(request.object, Reason::wrong_channel_type, "{} is a server-connection channel, and has no batches",
               channel->name);
}

Reply reported(const Request& request, const ChannelDefinition& channel, std::string_view heading, std::string note) {
  const std::string& user = request.caller.principal.user;
  if (!request.caller.is_trial) {
    log::info("channel {}: {} CHANNEL{}: {}", channel.name, request.verb.keyword,
              user.empty() ? "" : " by user " + codec::quoted(user), note);
  }
  return {heading, {std::move(note)}};
}

}  // namespace
}  // namespace channel_control

Result<Reply> start_channel(Request& request) {
  using namespace channel_control;
  PSGATE_TRY(const bool ignores_state, take_ignore_state(request));
  const auto found = find_channel(request);
  if (!found) return unless_in_script(request, found.error());
  const ChannelDefinition* channel = *found;
  network::MessageChannels& message_channels = *request.gateway.message_channels;
  Reply reply{"AMQ8018: Start WebSphere MQ channel accepted."};
  // A script may be about to define what is missing.
  if (const Status startable = message_channels.check_may_start(*channel);
      !startable && !is_script(request) && !(ignores_state && startable.error().reason == Reason::channel_in_use)) {
    return failure_of(at(request.object, startable));
  }
  PSGATE_CHECK(open_transmission_queue(request, *channel, reply));
  set_stopped(request, *channel, false);
  message_channels.start(*channel);
  return reply;
}

Result<Reply> stop_channel(Request& request) {
  using namespace channel_control;
  PSGATE_TRY(const Stop stop, take_stop(request));
  PSGATE_TRY(const bool ignores_state, take_ignore_state(request));
  const auto found = find_channel(request);
  if (!found) return unless_in_script(request, found.error());
  const ChannelDefinition* channel = *found;
  const bool was_stopped = is_stopped(request, *channel);
  // What is done to one partner's instances leaves the channel as it is.
  if (stop.address.empty() && stop.q_mgr.empty()) set_stopped(request, *channel, stop.state == stopped);
  if (stop_instances(request, *channel, stop) == 0 && was_stopped == is_stopped(request, *channel) && !ignores_state) {
    return fault(request.object, Reason::channel_not_active, "{}",
                 was_stopped ? "the channel is stopped already" : "the channel has no such connection");
  }
  channel_stopped_by_user(request.gateway.applications.events, {channel->name, stop.address});
  Reply reply{"AMQ8019: Stop WebSphere MQ channel accepted."};
  if (stop.state == stopped && channel->name == broker::names::default_channel) {
    reply.notes.emplace_back(
        "WARNING: psgate's commands use this channel; to start it again, pass --channel with another, or stop the "
        "gateway and use `psgate mqsc --data`");
  }
  return reply;
}

void add_stopped_channels(const Request& request, const std::string& name, const std::vector<const Column*>& columns,
                          Reply& listing) {
  using namespace channel_control;
  constexpr std::int64_t current = 1011;
  const std::vector<std::string> all = request.broker().checkpoints().starting(Checkpoints::of_stopped_channel(""));
  std::set<std::string> idle(all.begin(), all.end());
  for (const auto& [session, application] : request.gateway.applications.all) idle.erase(application->peer.channel);
  std::vector<Row> rows;
  for (const std::string& one : idle) {
    const auto* channel = request.broker().catalog().find<ChannelDefinition>(one);
    if (channel == nullptr || channel->is_message_channel() || !NamePattern(name).matches(one)) continue;
    const std::map<std::string_view, Value> values{{"CHANNEL", one},
                                                   {"CHLTYPE", static_cast<std::int64_t>(channel->type)},
                                                   {"CONNAME", ""},
                                                   {"CURRENT", current},
                                                   {"STATUS", std::int64_t{stopped}}};
    Row& row = rows.emplace_back();
    for (const Column* column : columns) {
      if (values.contains(column->keyword)) row.fields.push_back({column, values.at(column->keyword)});
    }
  }
  const std::size_t running = std::exchange(listing.count, listing.count + rows.size());
  listing.row = [running, of_running = std::move(listing.row), rows = std::move(rows)](std::size_t index) {
    return index < running ? of_running(index) : std::optional(rows[index - running]);
  };
}

Result<Reply> ping_channel(Request& request) {
  using namespace channel_control;
  constexpr std::int64_t least = 16, most = 32768;
  PSGATE_TRY(const std::int64_t length, request.take<std::int64_t>({"DATALEN", 1512, number()}, least));
  if (length < least || length > most) {
    return fault(request.object, Reason::ping_data_count_error, "DATALEN is from {} to {}", least, most);
  }
  const auto found = find_channel(request);
  if (!found) return unless_in_script(request, found.error());
  const ChannelDefinition* channel = *found;
  if (channel->is_message_channel()) {
    if (is_script(request))
      return Reply{.notes = {"ignored PING CHANNEL, since no connection is made while a script is loaded"}};
    const auto awaited = std::make_shared<Awaited>();
    const auto done = [awaited, place = request.object, &scheduler = request.broker().scheduler()](Status ended) {
      awaited->outcome = at(place, std::move(ended));
      if (awaited->then) scheduler.soon(std::exchange(awaited->then, nullptr));
    };
    PSGATE_CHECK(
        at(request.object, request.gateway.message_channels->ping(*channel, static_cast<std::size_t>(length), done)));
    return Reply{.count = 1,
                 .row = [](std::size_t) { return Row{.text = "AMQ8020: Ping WebSphere MQ channel complete."}; },
                 .awaited = awaited};
  }
  return fault(request.object, Reason::ping_error,
               "only a sender or a server channel can be pinged, and {} is a server-connection channel; to try it, run "
               "PING QMGR through it",
               channel->name);
}

Result<Reply> reset_channel(Request& request) {
  using namespace channel_control;
  PSGATE_TRY(const std::int64_t next, request.take<std::int64_t>({"SEQNUM", 1514, number()}, 1));
  const auto found = find_message_channel(request);
  if (!found) return unless_in_script(request, found.error());
  PSGATE_TRY(std::string note, at(request.object, request.gateway.message_channels->reset(**found, next)));
  return reported(request, **found, "AMQ8023: WebSphere MQ channel reset.", std::move(note));
}

Result<Reply> resolve_channel(Request& request) {
  using namespace channel_control;
  constexpr std::int64_t commit = 1;
  PSGATE_TRY(const std::int64_t action,
             request.take<std::int64_t>({"ACTION", 1516, choice({{"COMMIT", commit}, {"BACKOUT", 2}})}, 0));
  const auto found = find_message_channel(request);
  if (!found) return unless_in_script(request, found.error());
  if (action == 0) return fault(request.object, Reason::indoubt_value_error, "say ACTION(COMMIT) or ACTION(BACKOUT)");
  PSGATE_TRY(std::string note,
             at(request.object, request.gateway.message_channels->resolve(**found, action == commit)));
  return reported(request, **found, "AMQ8021: Resolve WebSphere MQ channel complete.", std::move(note));
}

Result<Reply> display_channel_recording(Request& request) {
  using namespace channel_control;
  PSGATE_TRY(const ChannelDefinition* channel, find_message_channel(request));
  const network::Recording* recording = request.gateway.message_channels->recording_of(channel->name);
  if (recording == nullptr || recording->items().empty()) {
    return fault(request.object, Reason::chl_status_not_found, "{}",
                 recording == nullptr ? "nothing is recorded without ALTER CHANNEL(name) RECORD(YES)"
                                      : "the channel has had no segment yet");
  }
  return Reply{.count = recording->items().size(), .row = [items = recording->items()](std::size_t index) {
                 return Row{.text = items[index].to_string()};
               }};
}

}  // namespace psgate::gateway::admin
