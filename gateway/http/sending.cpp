// Putting a test message, and putting a dead letter back.
#include "broker/queues/consumer.hpp"
#include "broker/queues/handle.hpp"
#include "broker/transaction.hpp"
#include "codec/chain.hpp"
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

Result<json::value> put_back(broker::Broker& broker, const broker::Principal& who, const broker::QueueView& queue,
                             broker::EntryList::Found found) {
  if (queue->is_shared()) {
    return fail(Reason::q_type_error, "{} is a shared queue; retry its messages with the dead-letter handler",
                queue->name());
  }
  const broker::WallTime now = broker.scheduler().now();
  codec::Md md = descriptor_of(*found.entry, now);
  if (md.next.format != codec::Dlh::format || found.entry->delivery)
    return fail(Reason::dlh_error, "that message is not a dead letter");
  const broker::Content& content = found.entry->content();
  PSGATE_TRY(const codec::Link first, codec::read_header(content.data, 0, md.next));
  const auto& header = std::get<codec::Dlh>(first.header);
  const broker::Address to{header.dest_q_name, header.dest_q_mgr_name};
  md.next = first.next;
  // It keeps its putter's authority, so a command that was refused for the lack of it is refused again.
  broker::Transaction transaction(broker);
  PSGATE_CHECK(transaction.accept({draft_of(md, content.data.substr(first.end), content.provenance, now), to, who}));
  broker::Consumer(broker, queue).take(transaction, found.position);
  transaction.commit();

  return json::object{{"queue", text(to.queue)}};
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

void retry_dead_letter(const Call& call, const Done& done) {
  with_message(call, broker::rights::get, done, std::bind_front(put_back, std::ref(call.broker()), call.who));
}

}  // namespace psgate::gateway::http
