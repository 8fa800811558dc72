#include "tests/crash/client.hpp"

#include "tests/support/delayed_put.hpp"

namespace psgate::tests::crash {

namespace wire = codec::channel;
using codec::Reason;

Status Client::put(const std::string& queue, const Message& message, const std::vector<Copy>& copies,
                   Syncpoint syncpoint) {
  namespace options = wire::put_options;
  const bool alone = syncpoint == Syncpoint::no;
  unit_.puts.insert(unit_.puts.end(), copies.begin(), copies.end());
  if (alone) unit_.outcome = Outcome::in_doubt;
  PSGATE_CHECK(connection_->put1(queue, message.md, message.data, alone ? options::no_syncpoint : options::syncpoint));
  if (alone) record(Outcome::acknowledged);
  return {};
}

Status Client::put_delayed(const std::string& queue, MessageId id, Syncpoint syncpoint) {
  if (!outputs_.contains(queue)) {
    PSGATE_TRY(outputs_[queue], connection_->open_queue({.object_name = queue}, wire::open_options::output));
  }
  const bool alone = syncpoint == Syncpoint::no;
  const Message message = plain_message(id);
  unit_.puts.push_back({queue, id});
  if (alone) unit_.outcome = Outcome::in_doubt;
  PSGATE_CHECK(tests::put_delayed(*connection_, outputs_.at(queue), message.md, message.data,
                                  std::chrono::milliseconds(40), alone ? 0 : wire::put_options::syncpoint));
  if (alone) record(Outcome::acknowledged);
  return {};
}

Status Client::check_empty(const std::string& queue) {
  PSGATE_TRY(const auto opened, open(queue));
  const auto left = connection_->get(opened, {.options = wire::get_options::browse_first});
  if (left) return codec::fail(Reason::unexpected_error, "part of a message is left on {}", queue);
  return left.error().reason == Reason::no_msg_available ? Status() : tl::make_unexpected(left.error());
}

// A get outside syncpoint that is cut off may take a message without saying which, and that would excuse any loss. So
// the message is browsed first.
Result<bool> Client::get(const std::string& queue, Syncpoint syncpoint, Wait wait) {
  namespace options = wire::get_options;
  const bool alone = syncpoint == Syncpoint::no;
  PSGATE_TRY(const auto opened, open(queue));
  const std::int32_t joining = queue == segments ? options::complete_msg : 0;
  const wire::Gmo gmo{.options = joining | options::wait | (alone ? options::browse_first : options::syncpoint),
                      .wait_interval_ms = wait == Wait::yes ? codec::unlimited : 0};
  const auto seen = connection_->get(opened, gmo);
  if (!seen && seen.error().reason == Reason::no_msg_available) {
    history_.found_empty(queue);
    return false;
  }
  PSGATE_TRY(const MessageId id, seen.and_then(identify));
  unit_.gets.push_back({queue, id});
  if (!alone) return true;

  unit_.outcome = Outcome::in_doubt;
  PSGATE_TRY(const Message taken, connection_->get(opened, {.options = joining | options::no_syncpoint}));
  if (taken.data != seen->data || taken.md.correl_id != seen->md.correl_id) {
    return codec::fail(Reason::unexpected_error, "browsed {}, but got another", describe(unit_.gets.back()));
  }
  record(Outcome::acknowledged);
  return true;
}

Status Client::publish(const std::string& topic, const Message& message, const std::vector<Copy>& copies,
                       Syncpoint syncpoint) {
  namespace options = wire::put_options;
  if (!topics_.contains(topic)) {
    PSGATE_TRY(topics_[topic], connection_->open_topic(topic));
  }
  unit_.puts.insert(unit_.puts.end(), copies.begin(), copies.end());
  if (syncpoint == Syncpoint::yes) {
    const wire::PutCall call{.md = message.md,
                             .pmo = {.options = options::syncpoint | options::async_response},
                             .length = static_cast<std::int32_t>(message.data.size())};
    return connection_->channel().post(topics_.at(topic).handle, call, message.data);
  }
  unit_.outcome = Outcome::in_doubt;
  return connection_->put(topics_.at(topic), message.md, message.data).map([this](const codec::Md&) {
    record(Outcome::acknowledged);
  });
}

Status Client::resume(const std::string& subscription, const std::string& pattern) {
  using namespace wire::sub_options;
  if (queues_.contains(subscription)) return {};
  const wire::Sd sd{.options = create | wire::sub_options::resume | durable | managed,
                    .object_string = {pattern},
                    .sub_name = {subscription}};
  // The last holder's connection may have been closed only a moment ago.
  auto opened = connection_->subscribe(sd);
  for (int tries = 0; tries < 1000 && !opened && opened.error().reason == Reason::mqrc_subscription_in_use; ++tries)
    opened = connection_->subscribe(sd);
  return opened.map([&](const auto& handles) { queues_[subscription] = handles.queue; });
}

Status Client::hear(const std::string& queue) {
  using Request = wire::RequestMessages;
  gateway::client::ClientChannel& channel = connection_->channel();
  PSGATE_CHECK(
      channel.notify({.code = wire::Notification::Code::connection_state, .value = wire::Notification::started}));
  PSGATE_CHECK(channel.request({.handle = queues_.at(queue).handle,
                                .bytes_consumed = 1,
                                .options = wire::get_options::syncpoint,
                                .flags = Request::client_is_idle | Request::new_selection,
                                .messages_received = heard_++}));
  connection_->pump([&] { return !channel.arrivals.empty(); });
  PSGATE_CHECK(channel.status());
  auto* delivery = std::get_if<gateway::client::ClientChannel::Delivery>(&channel.arrivals.front());
  if (delivery == nullptr) return codec::fail(Reason::unexpected_error, "a listener was told of a failure");
  PSGATE_TRY(const MessageId id, identify({delivery->message.md, std::move(delivery->data)}));
  channel.arrivals.pop_front();
  unit_.gets.push_back({queue, id});
  return {};
}

Status Client::commit() {
  return commit_by([this] { return connection_->commit(); });
}

Status Client::commit_by(const std::function<Status()>& call) {
  unit_.outcome = Outcome::in_doubt;
  return call().map([this] { record(Outcome::acknowledged); });
}

Status Client::await_crash() {
  connection_->pump([] { return false; });
  return connection_->channel().status();
}

Status Client::back_out() {
  return connection_->back_out().map([this] { record(Outcome::backed_out); });
}

Status Client::request(const std::string& queue, const Message& command, const std::vector<Copy>& copies) {
  constexpr std::int32_t patience_ms = 60'000;
  PSGATE_TRY(const auto replies, open(command.md.reply_to_q));
  PSGATE_CHECK(put(queue, command, copies, Syncpoint::no));
  const wire::Gmo gmo{.options = wire::get_options::wait, .wait_interval_ms = patience_ms};
  PSGATE_CHECK(connection_->get(replies, gmo, {.correl_id = command.md.msg_id}).and_then(identify));
  return {};
}

Result<gateway::client::Queue> Client::open(const std::string& queue) {
  if (!queues_.contains(queue)) {
    // Exclusive, because the checker takes each queue to have one reader.
    constexpr std::int32_t options = wire::open_options::input_exclusive | wire::open_options::browse;
    PSGATE_TRY(queues_[queue], connection_->open_queue({.object_name = queue}, options));
  }
  return queues_.at(queue);
}

void Client::record(Outcome outcome) {
  Unit unit = take_unit();
  unit.outcome = outcome;
  if (!unit.gets.empty() || !unit.puts.empty()) history_.record(std::move(unit));
}

}  // namespace psgate::tests::crash
