#include "gateway/client/admin_client.hpp"

#include "codec/pcf.hpp"
#include "codec/pcf_escape.hpp"

namespace psgate::gateway::client {

namespace escape = codec::escape;
using codec::PcfParameter;

Result<AdminClient> AdminClient::open(Connection& connection) {
  PSGATE_TRY(Queue commands,
             connection.open_queue({.object_name = "SYSTEM.ADMIN.COMMAND.QUEUE"}, wire::open_options::output));
  PSGATE_TRY(Queue replies,
             connection.open_queue({.object_name = "SYSTEM.MQSC.REPLY.QUEUE", .dynamic_q_name = "AMQ.MQSC.*"},
                                   wire::open_options::input_exclusive));
  return AdminClient(connection, std::move(commands), std::move(replies));
}

Result<AdminClient::Refusal> AdminClient::run(std::string_view command, bool ignore_security,
                                              const std::function<void(std::string_view)>& print) {
  constexpr std::int32_t patience_ms = 120'000;
  const codec::Coding coding{codec::encodings::big_endian, codec::ccsids::utf8};
  codec::Pcf request{{.command = escape::command},
                     {PcfParameter::of(escape::type, escape::mqsc),
                      PcfParameter::of(escape::text, codec::Bytes(command), coding.ccsid)}};
  if (ignore_security) request.parameters.push_back(PcfParameter::of(escape::ignore_security, 1));
  PSGATE_TRY(const codec::Bytes data, codec::write_pcf(request, coding));
  const codec::Md md{.msg_type = codec::msg_types::request,
                     .next = {std::string(codec::formats::admin), coding},
                     .persistence = 0,
                     .reply_to_q = replies_.name};
  PSGATE_TRY(const codec::Md sent, connection_->put(commands_, md, data));

  Refusal refusal;
  for (bool is_last = false; !is_last;) {
    const wire::Gmo gmo{.options = wire::get_options::wait | wire::get_options::convert,
                        .wait_interval_ms = patience_ms};
    PSGATE_TRY(const Message message, connection_->get(replies_, gmo, {.next = md.next, .correl_id = sent.msg_id}));
    PSGATE_TRY(const codec::Pcf response, codec::read_pcf(message.data, message.md.next.coding));
    is_last = response.header.control != 0;
    codec::Error outcome{response.header.reason_code};
    for (const PcfParameter& parameter : response.parameters) {
      if (parameter.id == escape::text && !parameter.strings.empty()) outcome.detail = parameter.strings.front();
      if (parameter.id == escape::error_offset && !parameter.integers.empty())
        outcome.offset = parameter.integers.front();
    }
    if (response.header.comp_code != codec::Completion::failed) {
      if (!outcome.detail.empty()) print(outcome.detail);
    } else if (!refusal) {
      refusal = std::move(outcome);
    }
  }
  return refusal;
}

}  // namespace psgate::gateway::client
