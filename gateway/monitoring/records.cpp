#include "gateway/monitoring/records.hpp"

#include "broker/queues/routing.hpp"
#include "gateway/messages/descriptor.hpp"

namespace psgate::gateway::monitoring {
namespace {

// Some readers ask for no conversion, and expect what a queue manager on x86 writes.
constexpr codec::Coding native{codec::encodings::little_endian, codec::ccsids::utf8};

using Destination = decltype(broker::Submission::to);

Status submit(broker::Broker& broker, Record record, std::string_view format, Destination to, bool retain) {
  constexpr auto statistics = static_cast<codec::PcfType>(21);
  const codec::Cfh header{.type = statistics,
                          .version = 3,
                          .command = record.command,
                          .msg_seq_number = record.sequence,
                          .control = record.is_last ? 1 : 0};
  PSGATE_TRY(codec::Bytes data, codec::write_pcf({header, std::move(record.parameters)}, native));
  const broker::WallTime now = broker.scheduler().now();
  codec::Md md;
  md.next = {std::string(format), native};
  md.reply_to_q_mgr = broker.catalog().queue_manager().name;
  md.put = put_context(codec::appl_types::queue_manager, md.reply_to_q_mgr, now);
  const broker::Principal self = broker::Principal::queue_manager();
  broker::Draft draft = draft_of(md, std::move(data), {.principal = broker::Principal::nobody()}, now);
  if (const auto* address = std::get_if<broker::Address>(&to)) {
    // An administrator may have made it an alias.
    PSGATE_TRY(const broker::Route route, resolve(broker.catalog(), *address));
    if (!route.topic) PSGATE_CHECK(resolve_destination(broker.catalog(), *address));
    PSGATE_CHECK(route.check_put_allowed());
    apply_defaults(draft.envelope, route.named->definition());
    if (route.topic) to = broker::ToTopics{{*route.topic}};
  } else {
    draft.envelope.persistence = broker::Persistence::no;
  }
  broker::Transaction transaction(broker);
  // Not as Source::broker, which could take the room that is kept for applications' messages.
  PSGATE_CHECK(transaction.accept({.message = std::move(draft),
                                   .to = std::move(to),
                                   .authority = self,
                                   .publishing = {.retain = retain, .local = true}}));
  transaction.commit();
  return {};
}

}  // namespace

codec::PcfParameter text(std::int32_t id, std::string_view value, std::size_t width) {
  std::string padded(value);
  padded.resize(std::max(width, value.size()), ' ');
  return codec::PcfParameter::of(id, std::move(padded), codec::ccsids::undefined);
}

codec::PcfParameter object_name(std::int32_t id, std::string_view name) { return text(id, name, 48); }

codec::PcfParameter group(std::int32_t id, Parameters members) {
  return {.type = codec::PcfType::group, .id = id, .members = std::move(members)};
}

void put(broker::Broker& broker, Record record, std::string_view queue) {
  const Status sent =
      submit(broker, std::move(record), codec::formats::admin, broker::Address{std::string(queue)}, false);
  if (!sent) broker.warn("a statistics message was discarded", sent.error());
}

void publish(broker::Broker& broker, Record record, const std::string& topic, bool retain) {
  const Status sent = submit(broker, std::move(record), codec::formats::pcf, broker::ToTopics{{topic}}, retain);
  if (!sent) broker.warn("a resource topic was not published", sent.error());
}

}  // namespace psgate::gateway::monitoring
