#include "gateway/client/pcf_client.hpp"

#include <algorithm>

#include "codec/text.hpp"

namespace psgate::gateway::client {

const codec::PcfParameter* PcfResponse::find(std::int32_t id) const {
  const auto found = std::ranges::find(parameters, id, &codec::PcfParameter::id);
  return found != parameters.end() ? &*found : nullptr;
}

std::string PcfResponse::text(std::int32_t id) const {
  const codec::PcfParameter* found = find(id);
  if (found == nullptr || found->strings.empty()) return {};
  return found->holds_text() ? std::string(codec::trim_padding(found->strings.front())) : found->strings.front();
}

std::optional<std::int64_t> PcfResponse::integer(std::int32_t id) const {
  const codec::PcfParameter* found = find(id);
  return found != nullptr && !found->integers.empty() ? std::optional(found->integers.front()) : std::nullopt;
}

Result<PcfClient> PcfClient::open(Connection& connection) {
  const auto open_queue = [&](const wire::Od& od, std::int32_t options) {
    return connection.open_queue(od, options).map_error([&](codec::Error error) {
      error.detail = fmt::format("cannot open {}", od.object_name);
      return error;
    });
  };
  PSGATE_TRY(Queue commands, open_queue({.object_name = "SYSTEM.ADMIN.COMMAND.QUEUE"}, wire::open_options::output));
  PSGATE_TRY(Queue replies, open_queue({.object_name = "SYSTEM.DEFAULT.MODEL.QUEUE", .dynamic_q_name = "AMQ.PSGATE.*"},
                                       wire::open_options::input_exclusive));
  return PcfClient(connection, std::move(commands), std::move(replies));
}

Status PcfClient::run(std::int32_t command, std::vector<codec::PcfParameter> parameters,
                      const std::function<void(const PcfResponse&)>& visit) {
  constexpr std::int32_t patience_ms = 60'000;
  const codec::Coding utf8{codec::encodings::big_endian, codec::ccsids::utf8};
  PSGATE_TRY(const codec::Bytes data, codec::write_pcf({{.command = command}, std::move(parameters)}, utf8));
  const codec::Md md{.msg_type = codec::msg_types::request,
                     .expiry = patience_ms / 100,  // A stopped command server must not find it later.
                     .next = {std::string(codec::formats::admin), utf8},
                     .persistence = 0,
                     .reply_to_q = replies_.name};
  PSGATE_TRY(const codec::Md sent, connection_->put(commands_, md, data));

  for (std::int32_t expected = 1;; ++expected) {
    const wire::Gmo gmo{.options = wire::get_options::wait, .wait_interval_ms = patience_ms};
    auto message = connection_->get(replies_, gmo, {.correl_id = sent.msg_id});
    if (!message && message.error().reason == Reason::no_msg_available)
      return fail(Reason::no_msg_available, "the command server did not answer in a minute; is it running?");
    PSGATE_CHECK(message);
    PSGATE_TRY(codec::Pcf pcf, codec::read_pcf(message->data, message->md.next.coding));
    const bool has_failed = pcf.header.comp_code == codec::Completion::failed;
    if (!has_failed && pcf.header.msg_seq_number > expected) {
      return fail(Reason::cfh_msg_seq_number_err,
                  "response {} was lost; raise the MAXDEPTH of SYSTEM.DEFAULT.MODEL.QUEUE", expected);
    }
    PSGATE_CHECK(codec::convert_parameters(pcf.parameters, message->md.next.coding, utf8));
    if (pcf.header.reason_code != Reason::command_failed || expected == 1)
      visit({has_failed ? pcf.header.reason_code : Reason::none, std::move(pcf.parameters)});
    if (pcf.header.control != 0) return {};
  }
}

Status PcfClient::close() {
  PSGATE_CHECK(connection_->close(commands_));
  return connection_->close(replies_, wire::close_options::delete_purge);  // In case the model makes permanent queues.
}

}  // namespace psgate::gateway::client
