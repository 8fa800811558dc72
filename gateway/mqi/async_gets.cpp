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

bool has_message(const Got& got) { return got.outcome && got.data.body_owner; }

// A client that reconnects by itself need not hear of a stop. It asks again once its socket has closed, and meanwhile
// its other sessions can commit.
bool waits_out_stop(const Application& application, const Got& got) {
  if (got.outcome || !application.identity.reconnects()) return false;
  return got.outcome.error().reason == Reason::q_mgr_quiescing || got.outcome.error().reason == Reason::q_mgr_stopping;
}

}  // namespace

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
  if (const auto object = application_.object(handle); !object) {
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
  state.reads_ahead = (request.queue_status & Request::reading_ahead) != 0;
  if (request.bytes_consumed > 0) state.unconsumed = false;
  if (request.has(Request::client_is_idle)) note_idle(request.messages_received);

  state.listens = !request.has(Request::getter_waits | Request::last_try) &&
                  has_reached(request.messages_received, state.last_index);
  if (request.has(Request::getter_waits | Request::last_try)) {
    serve_getter(handle, state, request, answer_to);
  } else if (answer_to) {
    notify({handle, Code::request_done}, *answer_to);
  }
  serve_listeners();
}

void AsyncGets::serve_getter(wire::Handle handle, HandleState& state, const Request& request,
                             std::optional<std::uint32_t> answer_to) {
  const auto answer = [this, handle, answer_to] {
    if (answer_to) notify({handle, Code::request_done}, *answer_to);
  };
  const bool is_last_try = request.has(Request::last_try);
  // The client gave up waiting just as the message left. It will find that one, and must not be sent a second.
  const bool has_one =
      std::exchange(state.unconsumed, false) || !has_reached(request.messages_received, state.last_index);
  if (has_one && is_last_try) return answer();

  // JMS looks at the next message with both browse options, to see whether its body is of the type that was asked for.
  if ((request.options & wire::get_options::browse_first) != 0)
    state.call.gmo.options &= ~wire::get_options::browse_next;

  state.call.gmo.wait_interval_ms = is_last_try ? 0 : request.wait_interval_ms;
  // A client that reads ahead takes its request to stand, unless it is told of a failure.
  const bool must_hear_of_nothing = is_last_try && !request.has(Request::ends);
  state.is_getting = true;
  mqget(application_, handle, state.call, [=, this, &state](Got& got) {
    state.is_getting = false;
    const Reason reason = got.outcome ? *got.outcome : got.outcome.error().reason;
    if (has_message(got)) {
      send(handle, state, got);
    } else if (!is_last_try && waits_out_stop(application_, got)) {
      return answer();
    } else if (reason != Reason::no_msg_available || must_hear_of_nothing) {
      if (!got.outcome) log_failure_(got.outcome.error());
      notify({handle, Code::get_failed, static_cast<std::int32_t>(reason)});
    }
    answer();
  });
}

// In turn, so that a busy queue cannot starve the others.
void AsyncGets::serve_listeners() {
  auto next = handles_.upper_bound(last_served_);
  for (std::size_t left = started_ ? handles_.size() : 0; left > 0; --left, ++next) {
    if (next == handles_.end()) next = handles_.begin();
    auto& [handle, state] = *next;
    if (state.listens && !state.is_getting && (client_is_idle_ || !state.is_transactional())) {
      listen(handle, state);
    }
  }
}

void AsyncGets::listen(wire::Handle handle, HandleState& state) {
  wire::GetCall call = state.call;
  call.gmo.options |= wire::get_options::wait;
  call.gmo.wait_interval_ms = codec::unlimited;
  // For a listener, both mean "from the first on".
  if ((call.gmo.options & wire::get_options::browse_next) != 0) call.gmo.options &= ~wire::get_options::browse_first;
  state.is_getting = true;
  mqget(application_, handle, call, [this, handle, &state](Got& got) {
    state.is_getting = false;
    if (has_message(got)) {
      state.listens = false;
      last_served_ = handle;
      return send(handle, state, got);
    }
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
    if (const auto found = handles_.find(notification.handle); found != handles_.end()) {
      auto& [handle, state] = *found;
      cancel(handle, state);
      // A client that reads ahead takes the request of its last get to stand for its listener.
      state.listens = notification.value == wire::Notification::listening && (state.listens || state.reads_ahead);
    }
    answer.code = Code::consumer_state_reply;
  } else if (notification.code == Code::transaction_allowed) {
    note_idle(static_cast<std::uint32_t>(notification.value));
  }
  if (answer_to) notify(answer, *answer_to);
  serve_listeners();
}

void AsyncGets::forget(wire::Handle handle) { handles_.erase(handle); }

bool AsyncGets::is_getting() const {
  return std::ranges::any_of(handles_, [](const auto& open) { return open.second.is_getting; });
}

void AsyncGets::note_idle(std::uint32_t messages_received) {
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
  if (state.is_transactional()) {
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
                             .md = std::move(got.call.md)};
  application_.session.when_settled([&outlet = application_.outlet, message = std::move(message),
                                     data = std::move(got.data.message),
                                     owner = std::move(got.data.body_owner)] { outlet.deliver(message, data, owner); });
}

// Behind any message that is waiting for its get to be durable.
void AsyncGets::notify(wire::Notification notification, std::uint32_t request) {
  application_.session.when_settled(
      [&outlet = application_.outlet, notification, request] { outlet.notify(request, notification); });
}

}  // namespace psgate::gateway
