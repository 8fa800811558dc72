// Putting a test message.
#include "broker/queues/handle.hpp"
#include "gateway/client/pubsub_client.hpp"
#include "gateway/http/api.hpp"
#include "gateway/messages/descriptor.hpp"

namespace psgate::gateway::http {
namespace {

Result<std::optional<codec::Dialect>> dialect_of(const Call& call) {
  using enum codec::Dialect;
  static const std::map<std::string, std::optional<codec::Dialect>> dialects{
      {"rfh1", rfh1}, {"rfh2", rfh2}, {"pcf", pcf}, {"mqi", std::nullopt}};
  PSGATE_TRY(const std::string name, call.member<std::string>("dialect", "mqi"));
  if (!dialects.contains(name)) return fail(Reason::parm_syntax_error, "dialect is rfh1, rfh2, pcf or mqi");
  return dialects.at(name);
}

}  // namespace

Result<json::value> send_message(const Call& call) {
  PSGATE_TRY(std::string queue, call.member<std::string>("queue", ""));
  PSGATE_TRY(const std::string topic, call.member<std::string>("topic", ""));
  PSGATE_TRY(const std::string words, call.member<std::string>("text", ""));
  PSGATE_TRY(const std::int32_t page, call.member("ccsid", codec::ccsids::utf8));
  PSGATE_TRY(const bool persistent, call.member("persistent", false));
  PSGATE_TRY(const bool retain, call.member("retain", false));
  PSGATE_TRY(const auto dialect, dialect_of(call));
  const bool is_plain_put = !queue.empty() && topic.empty() && !retain && !dialect;
  if (!is_plain_put && (topic.empty() || (!dialect && !queue.empty()))) {
    return fail(Reason::parm_syntax_error,
                "give a queue or a topic; a command needs a topic, and may have a queue for its stream");
  }
  const codec::Coding coding{.ccsid = page};
  const auto body = ccsid::convert_exactly(words, ccsid::utf8, coding.page());
  if (!body) return fail(Reason::not_converted, "CCSID {} is not supported, or cannot hold the text", page);
  codec::Spliced message{{std::string(codec::formats::string), coding}, {}, *body};
  if (dialect) {
    PSGATE_TRY(message, codec::encode_command(
                            client::publish_command(*dialect, topic, words, {message.label, *body}, retain), coding));
    if (queue.empty()) queue = broker::names::default_stream;
  }

  broker::Session session(call.broker(), call.who);
  broker::OpenRequest open{.address = {queue}, .output = true};
  if (queue.empty()) open.topic = topic;
  PSGATE_TRY(const auto handle, broker::Handle::open(session, open));
  const broker::WallTime now = call.broker().scheduler().now();
  const codec::Md md{.next = message.label,
                     .persistence = persistent ? 1 : 0,
                     .msg_id = call.broker().next_id(),
                     .reply_to_q_mgr = call.broker().catalog().queue_manager().name,
                     .identity = {user_identifier_of(call.who.user)},
                     .put = put_context(codec::appl_types::unix_program, "psgate console", now)};
  PSGATE_CHECK(
      handle->put(draft_of(md, message.joined(), {call.who}, now), {.publishing = {.retain = retain && !dialect}}));
  return json::object{{"msg_id", codec::to_hex(codec::view_of(md.msg_id))}};
}

// With where their topics lie in the tree.
Result<json::value> list_streams(const Call& call) {
  const broker::Catalog& catalog = call.broker().catalog();
  json::array streams;
  for (const broker::QueueView& queue : catalog.command_queues()) {
    const std::string prefix = catalog.prefix_of_stream(queue->name());
    const auto may = [&](broker::Rights right) {
      return call.broker().authorities().check_topic(call.who, prefix, right);
    };
    if (queue->name() != broker::names::control_queue && (may(broker::rights::dsp) || may(broker::rights::pub)))
      streams.push_back(json::object{{"queue", queue->name()}, {"prefix", text(prefix)}});
  }
  return json::object{{"rows", std::move(streams)}};
}

}  // namespace psgate::gateway::http
