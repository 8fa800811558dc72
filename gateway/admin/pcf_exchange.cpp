#include "gateway/admin/pcf_exchange.hpp"

#include <algorithm>

#include "codec/pcf_escape.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/mqsc_text.hpp"
#include "gateway/admin/pcf_commands.hpp"
#include "gateway/messages/pcf_values.hpp"

namespace psgate::gateway::admin {
namespace {

using codec::PcfParameter;
using codec::PcfType;

constexpr std::int32_t utf8 = codec::ccsids::utf8;

PcfParameter parameter_of(const Field& field) { return pcf_parameter_of(*field.column, field.value); }

}  // namespace

PcfExchange::PcfExchange(Context& gateway, Caller caller, codec::ByteView command, codec::Coding coding) {
  auto reply = start(gateway, std::move(caller), command, coding);
  if (!reply) failure_ = std::move(reply.error());
  reply_ = reply ? std::move(*reply) : Reply{.if_no_rows = failure_};
  if (std::string preamble = preamble_of(reply_); command_ == codec::escape::command && !preamble.empty())
    add_text(std::move(preamble));
}

Result<Reply> PcfExchange::start(Context& gateway, Caller caller, codec::ByteView command, codec::Coding coding) {
  codec::Pcf pcf;
  const Status read = codec::read_pcf_into(pcf, command, coding);
  command_ = pcf.header.command;
  PSGATE_CHECK(read);
  PSGATE_TRY(Translation translation, translate(pcf, coding));
  names_ = {.type = PcfType::string_list, .id = translation.names_selector, .ccsid = utf8};
  // The names of queues and of channels each come with a list of their types.
  constexpr std::int32_t q_names = 3011, q_types = 1261, channel_names = 3512, channel_types = 1582;
  types_ = {.type = PcfType::integer_list,
            .id = names_.id == q_names         ? q_types
                  : names_.id == channel_names ? channel_types
                                               : 0};
  caller.ignore_security = translation.ignore_security;
  if (command_ == codec::escape::command) return run(gateway, caller, std::move(translation.terms));
  for (PcfParameter& parameter : pcf.parameters) parameter.ccsid = parameter.text_coding(coding).ccsid;
  return run(gateway, caller, std::move(translation.terms), &pcf);
}

void PcfExchange::advance() {
  if (!reply_.is_gathered()) return;
  if (next_row_ == reply_.count) return finish();
  if (const std::optional<Row> row = reply_.row(next_row_++)) add_row(*row);
}

const codec::Pcf* PcfExchange::ready() const {
  return responses_.size() > (finished_ ? 0 : 1) ? &responses_.front() : nullptr;
}

void PcfExchange::add_row(const Row& row) {
  reply_.if_no_rows.reset();
  if (command_ == codec::escape::command) return add_text(text_of(row, reply_.heading));
  if (names_.id != 0) return add_name(row);
  codec::Pcf& response = add_response();
  for (const Field& field : row.fields) {
    if (field.column->selector != 0) response.parameters.push_back(parameter_of(field));
  }
}

void PcfExchange::add_name(const Row& row) {
  names_.strings.push_back(parameter_of(row.fields.front()).strings.front());
  if (types_.id != 0) types_.integers.push_back(std::get<std::int64_t>(row.fields.at(1).value));
}

void PcfExchange::add_text(std::string text) {
  add_response().parameters = {PcfParameter::of(codec::escape::type, codec::escape::mqsc),
                               PcfParameter::of(codec::escape::text, std::move(text), utf8)};
}

// As in MQ, the particular reason comes first, and then one that says that the command failed.
void PcfExchange::add_failure(const Error& error) {
  constexpr std::int32_t error_text = 3026;
  const auto fail_last = [&](Reason reason) {
    responses_.back().header.comp_code = codec::Completion::failed;
    responses_.back().header.reason_code = reason;
  };
  if (command_ == codec::escape::command) {
    add_text(text_of(error));
    responses_.back().parameters.push_back(
        PcfParameter::of(codec::escape::error_offset, static_cast<std::int32_t>(error.offset.value_or(0))));
    return fail_last(error.reason);
  }
  add_response().parameters = {PcfParameter::of(error_text, codec::printable(error.detail), utf8)};
  fail_last(error.reason);
  add_response();
  fail_last(Reason::command_failed);
}

codec::Pcf& PcfExchange::add_response() {
  return responses_.emplace_back(
      codec::Pcf{{.type = PcfType::response, .command = command_, .msg_seq_number = ++responses_made_, .control = 0}});
}

void PcfExchange::finish() {
  if (std::exchange(finished_, true)) return;
  const bool lists_names = names_.id != 0 && reply_.row;
  if (lists_names) add_response().parameters = {std::move(names_)};
  if (lists_names && types_.id != 0) responses_.back().parameters.push_back(std::move(types_));
  if (!lists_names && reply_.if_no_rows) add_failure(*reply_.if_no_rows);
  if (responses_made_ == 0) add_response();
  codec::Cfh& last = responses_.back().header;
  last.control = 1;
  if (!reply_.will_break()) return;
  last.comp_code = codec::Completion::warning;
  last.reason_code = Reason::function_not_supported;
}

}  // namespace psgate::gateway::admin
