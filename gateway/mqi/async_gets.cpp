#include "gateway/mqi/async_gets.hpp"

namespace psgate::gateway {
namespace {

using Request = wire::RequestMessages;
using Code = wire::Notification::Code;

constexpr std::int32_t get_enabled = 2494;  // MQRC_GET_ENABLED.

// The counts wrap.
bool has_reached(std::uint32_t count, std::uint32_t mark) { return static_cast<std::int32_t>(count - mark) >= 0; }

void select(wire::GetCall& call, const Request::Selection& selection) {
  call.md = {.version = std::min<std::int32_t>(selection.md_version, 2),
             .next = {.coding = selection.coding},
             .msg_id = selection.msg_id,
             .correl_id = selection.correl_id,
             .grouping = {selection.group_id, selection.msg_seq_number, selection.offset}};
  call.gmo.version = 3;
  call.gmo.match_options = selection.match_options;
  call.gmo.msg_token = selection.msg_token;
}

bool allows_read_ahead(std::int32_t options) {
  using namespace wire::get_options;
  constexpr std::int32_t harmless = wait | no_syncpoint | syncpoint_if_persistent | browse_first | browse_next |
                                    accept_truncated_msg | convert | properties_force_rfh2 | no_properties |
                                    properties_compatibility | wire::common_options::fail_if_quiescing;
  return (options & ~harmless) == 0;
}

// For a request that stands.
wire::GetCall waiting_for_ever(wire::GetCall call) {
  call.gmo.options |= wire::get_options::wait;
  call.gmo.wait_interval_ms = codec::unlimited;
  return call;
}

bool has_message(const Got& got) { return got.outcome && got.data.body_owner; }

bool is_interrupted(const Got& got) { return !got.outcome && got.outcome.error().reason == Reason::xwait_canceled; }

// A client that reconnects by itself need not hear of a stop. It asks again once its socket has closed, and meanwhile
// its other sessions can commit.
bool waits_out_stop(const Application& application, const Got& got) {
  if (got.outcome || !application.identity.reconnects()) return false;
  return got.outcome.error().reason == Reason::q_mgr_quiescing || got.outcome.error().reason == Reason::q_mgr_stopping;
}

}  // namespace

bool AsyncGets::HandleState::browses() const {
  return (call.gmo.options & (wire::get_options::browse_first | wire::get_options::browse_next)) != 0;
}

bool AsyncGets::HandleState::is_transactional() const {
  return (call.gmo.options & (wire::get_options::syncpoint | wire::get_options::syncpoint_if_persistent)) != 0;
}

AsyncGets::AsyncGets(Application& application, LogFailure log_failure)
    : application_(application),
      log_failure_(std::move(log_failure)),
      inhibited_poll_(application.broker().scheduler()) {}

AsyncGets::~AsyncGets() {
  for (auto& [handle, state] : handles_) cancel(handle, state);
}

void AsyncGets::on_request(const Request& request, std::optional<std::uint32_t> answer_to) {
  const wire::Handle handle = request.handle;
  const auto object = application_.object(handle);
  if (!object) {
    notify({handle, Code::get_failed, static_cast<std::int32_t>(object.error().reason)});
    if (answer_to) notify({handle, Code::request_done}, *answer_to);
    return;
  }
  HandleState& state = handles_[handle];
  cancel(handle, state);
  if (request.has(Request::new_selection)) {
    select(state.call, request.selection);
    state.selection_index = request.selection.index;
  }
  state.call.length = request.max_length < 0 ? std::numeric_limits<std::int32_t>::max() : request.max_length;
  state.call.gmo.options = request.options;
  const bool all_arrived = has_reached(request.messages_received, state.last_index);
  ReadAheadState& read_ahead = (*object)->read_ahead;
  if (read_ahead != ReadAheadState::no) {
    read_ahead = allows_read_ahead(request.options) ? ReadAheadState::yes : ReadAheadState::inhibited;
  }
  state.reads_ahead = (request.queue_status & Request::reading_ahead) != 0;
  state.may_stream = state.reads_ahead && read_ahead == ReadAheadState::yes &&
                     ((state.call.gmo.match_options & wire::match_options::msg_token) == 0 ||
                      state.call.gmo.msg_token == codec::ByteArray<16>());
  state.streams = false;
  state.credit.renew(request, all_arrived);
  if (request.bytes_consumed > 0 && !state.reads_ahead) state.unconsumed = false;
  if (request.has(Request::client_is_idle)) note_idle(request.messages_received);

  const bool is_awaited = request.has(Request::getter_waits | Request::last_try);
  state.listens = !is_awaited && (state.reads_ahead ? state.has_listener : all_arrived);
  const bool is_owed_interruption =
      is_awaited && std::exchange(interruption_, Interruption::none) == Interruption::owed;
  // After a pause, release 9.0.4 follows a last try with a request that nobody waits for. If somebody does wait for
  // this one, a further pause brings it again.
  const bool is_doubtful = std::exchange(state.gave_up, false) && state.has_paused && state.may_stream &&
                           !is_owed_interruption && !request.has(Request::last_try | Request::new_selection);
  if (is_awaited && !is_doubtful && !has_message_already(state, request)) {
    serve_getter(handle, state, request, answer_to);
    if (is_owed_interruption && state.is_getting && !request.has(Request::last_try)) {
      (*object)->queue->getter()->interrupt({Reason::xwait_canceled, "the application ended the wait"});
      interruption_ = Interruption::none;
    }
  } else {
    state.streams = state.may_stream && !state.credit.is_spent();
    if (state.reads_ahead && !state.streams) pause(handle, state);
    if (answer_to) notify({handle, Code::request_done}, *answer_to);
  }
  serve_standing_requests();
}

// It will find that one, and must not be sent a second that could be lost.
bool AsyncGets::has_message_already(HandleState& state, const Request& request) {
  const bool is_in_flight = !has_reached(request.messages_received, state.last_index);
  const bool unconsumed = std::exchange(state.unconsumed, false);
  if (!state.reads_ahead) return (is_in_flight || unconsumed) && request.has(Request::last_try);
  return !request.has(Request::new_selection) &&
         (is_in_flight || (unconsumed && request.bytes_wanted < state.room_when_empty));
}

void AsyncGets::serve_getter(wire::Handle handle, HandleState& state, const Request& request,
                             std::optional<std::uint32_t> answer_to) {
  const auto answer = [this, handle, answer_to] {
    if (answer_to) notify({handle, Code::request_done}, *answer_to);
  };
  const bool is_last_try = request.has(Request::last_try);
  state.room_when_empty = request.bytes_wanted;

  // JMS looks at the next message with both browse options, to see whether its body is of the type that was asked for.
  if ((request.options & wire::get_options::browse_first) != 0)
    state.call.gmo.options &= ~wire::get_options::browse_next;

  state.call.gmo.wait_interval_ms = is_last_try ? 0 : request.wait_interval_ms;
  // A client that reads ahead takes its request to stand, unless it is told of a failure.
  const bool must_hear_of_nothing = is_last_try && !request.has(Request::ends);
  state.is_getting = true;
  mqget(application_, handle, wire::GetCall(state.call), [=, this, &state](Got& got) {
    state.is_getting = false;
    if (is_interrupted(got)) interruption_ = Interruption::delivered;
    const Reason reason = got.outcome ? *got.outcome : got.outcome.error().reason;
    if (has_message(got)) {
      send(handle, state, got);
    } else if (!is_last_try && waits_out_stop(application_, got)) {
      return answer();
    } else if (reason == Reason::no_msg_available && state.may_stream && !state.credit.is_spent()) {
      // The request stands. Told that it failed, release 9.0.4 would ask again after its application had given up.
      state.streams = true;
      state.gave_up = is_last_try;
      answer();
      return serve_standing_requests();
    } else if (state.has_paused && !is_last_try && reason != Reason::no_msg_available) {
      // Such a client meets any notification of failure by asking again, for ever.
      if (!got.outcome) log_failure_(got.outcome.error());
      got.outcome = reason;
      got.call.md.persistence = 0;
      send(handle, state, got);
    } else if (reason != Reason::no_msg_available || must_hear_of_nothing) {
      if (!got.outcome) log_failure_(got.outcome.error());
      notify({handle, Code::get_failed, static_cast<std::int32_t>(reason)});
    }
    answer();
  });
}

// In turn, so that a busy queue cannot starve the others.
void AsyncGets::serve_standing_requests() {
  // A client that is kept supplied may never be idle, so the listeners' streams hold back while one waits for that.
  const bool awaits_idleness = std::ranges::any_of(handles_, [this](const auto& open) {
    return open.second.listens && !open.second.streams && !open.second.is_getting && !may_listen(open.second);
  });
  auto next = handles_.upper_bound(last_served_);
  for (std::size_t left = handles_.size(); left > 0; --left, ++next) {
    if (next == handles_.end()) next = handles_.begin();
    auto& [handle, state] = *next;
    if (state.is_getting) continue;
    if (state.streams) {
      if (!(state.listens && awaits_idleness) && may_send_ahead(state)) send_ahead(handle, state);
    } else if (state.listens && may_listen(state)) {
      listen(handle, state);
    }
  }
}

// A browser can lose nothing, and an application server's never says that it is idle.
bool AsyncGets::may_listen(const HandleState& state) const {
  return started_ && (client_is_idle_ || !state.is_transactional()) &&
         (!state.reads_ahead || state.browses() || has_reached(idle_after_, state.last_index));
}

// Whatever credit the client gives, the gateway holds little more for it than one message.
bool AsyncGets::may_send_ahead(const HandleState& state) {
  // A message that its listener backs out is not to be overtaken.
  if (state.listens && (!started_ || (state.is_transactional() && !client_is_idle_))) return false;
  if (undelivered_ > 0 || awaits_room_) return false;
  if (application_.outlet.has_room()) return true;
  awaits_room_ = true;
  application_.outlet.when_room(lifeline_.guard([this] {
    awaits_room_ = false;
    serve_standing_requests();
  }));
  return false;
}

void AsyncGets::send_ahead(wire::Handle handle, HandleState& state) {
  wire::GetCall call = waiting_for_ever(state.call);
  if (state.browses())
    call.gmo.options = (call.gmo.options & ~wire::get_options::browse_first) | wire::get_options::browse_next;
  state.is_getting = true;
  const auto on_got = [this, handle, &state](Got& got) {
    state.is_getting = false;
    if (has_message(got) && *got.outcome != Reason::truncated_msg_failed) return send(handle, state, got);
    std::ignore = application_.outlet.reserve(0, {});
    if (is_interrupted(got) && interruption_ == Interruption::none) interruption_ = Interruption::owed;
    pause(handle, state);  // The application learns of any failure when it asks again.
    serve_standing_requests();
  };
  mqget(application_, handle, std::move(call), on_got,
        [browses = state.browses()](const broker::Entry& entry) { return browses || !entry.envelope.persistent(); });
}

// The client asks again once it has used what it holds. For a listener it does so untold.
void AsyncGets::pause(wire::Handle handle, HandleState& state) {
  state.streams = false;
  if (state.listens) return;
  state.has_paused = true;
  notify({handle, Code::stream_paused});
}

void AsyncGets::listen(wire::Handle handle, HandleState& state) {
  wire::GetCall call = waiting_for_ever(state.call);
  // For a listener, both mean "from the first on".
  if ((call.gmo.options & wire::get_options::browse_next) != 0) call.gmo.options &= ~wire::get_options::browse_first;
  state.is_getting = true;
  mqget(application_, handle, std::move(call), [this, handle, &state](Got& got) {
    state.is_getting = false;
    if (has_message(got)) return send(handle, state, got);
    if (waits_out_stop(application_, got)) {
      state.listens = false;
      return;
    }
    const Error cause =
        got.outcome ? Error{Reason::options_error, "a listener's options take no message"} : got.outcome.error();
    log_failure_(cause);
    // Of the notifications, only this one reaches a listener's application, whatever the reason.
    notify({handle, Code::get_inhibited, static_cast<std::int32_t>(cause.reason)});
    state.listens = false;
    state.inhibited = cause.reason == Reason::get_inhibited;
    if (state.inhibited) poll_inhibited();
  });
}

void AsyncGets::poll_inhibited() {
  inhibited_poll_.start(std::chrono::milliseconds(250), [this] {
    for (auto& [handle, state] : handles_) {
      if (!state.inhibited) continue;
      const broker::Route& route = application_.objects.at(handle).queue->route();
      if (route.named->definition().get_inhibited || route.target->definition().get_inhibited) {
        poll_inhibited();
      } else {
        state.inhibited = false;
        notify({handle, Code::get_allowed, get_enabled});
      }
    }
  });
}

void AsyncGets::on_notification(const wire::Notification& notification, std::optional<std::uint32_t> answer_to) {
  wire::Notification answer = notification;
  if (notification.code == Code::connection_state) {
    started_ = notification.value == wire::Notification::started;
    if (!started_) {
      client_is_idle_ = false;
      cancel_listeners(false);
    }
    answer.code = Code::connection_state_reply;
  } else if (notification.code == Code::consumer_state) {
    if (application_.objects.contains(notification.handle)) {
      HandleState& state = handles_[notification.handle];
      cancel(notification.handle, state);
      state.has_listener = notification.value == wire::Notification::listening;
      // A client that reads ahead takes the request of its last get to stand for its listener, and the other way round.
      const bool has_lost_listener = state.listens && !state.has_listener;
      state.listens = state.has_listener && (state.listens || state.reads_ahead);
      if (has_lost_listener && state.reads_ahead) pause(notification.handle, state);
    }
    answer.code = Code::consumer_state_reply;
  } else if (notification.code == Code::transaction_allowed) {
    note_idle(static_cast<std::uint32_t>(notification.value));
  }
  if (answer_to) notify(answer, *answer_to);
  serve_standing_requests();
}

void AsyncGets::forget(wire::Handle handle) { handles_.erase(handle); }

bool AsyncGets::is_getting() const {
  return std::ranges::any_of(handles_, [](const auto& open) { return open.second.is_getting; });
}

void AsyncGets::note_idle(std::uint32_t messages_received) {
  idle_after_ = messages_received;
  if (has_reached(messages_received, last_transactional_)) client_is_idle_ = true;
}

void AsyncGets::cancel(wire::Handle handle, HandleState& state) {
  if (std::exchange(state.is_getting, false)) application_.objects.at(handle).queue->getter()->cancel();
}

void AsyncGets::cancel_listeners(bool only_transactional) {
  for (auto& [handle, state] : handles_) {
    if (state.listens && (state.is_transactional() || !only_transactional)) cancel(handle, state);
  }
}

void AsyncGets::send(wire::Handle handle, HandleState& state, Got& got) {
  state.unconsumed = *got.outcome != Reason::truncated_msg_failed;
  state.last_index = ++sent_;
  last_served_ = handle;
  // Such a message is in no unit of work, and its loss is the price of reading ahead.
  const bool is_expendable = state.may_stream && (state.browses() || got.call.md.persistence == 0);
  state.credit.spend(got.data.message.size());
  state.streams = is_expendable && *got.outcome == Reason::none && !state.credit.is_spent();
  state.listens = state.listens && state.streams;
  if (state.is_transactional() && !is_expendable) {
    last_transactional_ = sent_;
    client_is_idle_ = false;
    cancel_listeners(true);
  }
  wire::AsyncMessage message{.handle = handle,
                             .index = ++state.sent,
                             .index_in_conversation = sent_,
                             .selection_index = state.selection_index,
                             .warning = *got.outcome,
                             .whole_length = got.call.length,
                             .msg_token = got.call.gmo.msg_token,
                             .resolved_q_name = std::move(got.call.gmo.resolved_q_name),
                             .md = std::move(got.call.md),
                             .ends_request = !state.streams};
  ++undelivered_;
  auto go_on = lifeline_.guard([this] {
    if (--undelivered_ == 0) serve_standing_requests();
  });
  application_.session.when_settled([&outlet = application_.outlet, go_on = std::move(go_on),
                                     message = std::move(message), data = std::move(got.data.message),
                                     owner = std::move(got.data.body_owner)]() mutable {
    outlet.deliver(message, data, owner);
    go_on();
  });
}

// Behind any message that is waiting for its get to be durable.
void AsyncGets::notify(wire::Notification notification, std::uint32_t request) {
  application_.session.when_settled(
      [&outlet = application_.outlet, notification, request] { outlet.notify(request, notification); });
}

}  // namespace psgate::gateway
