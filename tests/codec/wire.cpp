#include "tests/codec/wire.hpp"

namespace psgate::codec {
namespace {

std::size_t whole_words(std::size_t size) { return (size + 3) / 4 * 4; }

}  // namespace

Wire& Wire::ints(std::initializer_list<std::int64_t> values, std::size_t size) {
  for (const std::int64_t value : values) {
    Bytes bytes = hex(fmt::format("{:016X}", static_cast<std::uint64_t>(value))).substr(8 - size);
    if (coding_.encoding % 16 == 2) std::ranges::reverse(bytes);
    bytes_ += bytes;
  }
  return *this;
}

Wire& Wire::text(std::string_view text, std::size_t width) {
  static const Bytes printable_in_500 =
      hex("404F7F7B5B6C507D4D5D5C4E6B604B61F0F1F2F3F4F5F6F7F8F97A5E4C7E6E6F7CC1C2C3C4C5C6C7C8C9D1D2D3D4D5D6"
          "D7D8D9E2E3E4E5E6E7E8E94AE05A5F6D79818283848586878889919293949596979899A2A3A4A5A6A7A8A9C0BBD0A1");
  std::string padded(text);
  padded.resize(std::max(width, text.size()), ' ');
  for (const char byte : padded) {
    bytes_ += coding_.ccsid == 500 && byte >= ' ' && byte <= '~' ? printable_in_500[byte - ' '] : byte;
  }
  return *this;
}

Wire& Wire::raw(ByteView bytes) {
  bytes_ += bytes;
  return *this;
}

Wire& Wire::label(const Label& next) { return ints({next.coding.encoding, next.coding.ccsid}).text(next.format, 8); }

Wire& Wire::prefix(std::string_view id, std::int32_t version, std::size_t length, const Label& next) {
  return text(id, 4).ints({version, static_cast<std::int64_t>(length)}).label(next).ints({0});
}

namespace wire {

Message text(Coding coding, std::string_view text) { return {{"MQSTR", coding}, Wire(coding).text(text).bytes()}; }

Message nothing(Coding coding) { return {{"", coding}, ""}; }

Message rfh1(Coding coding, std::string_view name_value_string, const Message& rest) {
  const std::size_t size = whole_words(name_value_string.size());
  return {{"MQHRF", coding},
          Wire(coding).prefix("RFH", 1, 32 + size, rest.label).text(name_value_string, size).raw(rest.data).bytes()};
}

Message rfh2(Coding coding, const std::vector<std::string>& folders, const Message& rest,
             std::int32_t name_value_ccsid) {
  Wire pairs({coding.encoding, name_value_ccsid});
  for (const std::string& folder : folders) {
    const std::size_t size = whole_words(folder.size());
    pairs.ints({static_cast<std::int64_t>(size)}).text(folder, size);
  }
  Wire header(coding);
  header.prefix("RFH", 2, 36 + pairs.bytes().size(), rest.label).ints({name_value_ccsid}).raw(pairs.bytes());
  return {{"MQHRF2", coding}, header.raw(rest.data).bytes()};
}

Message rfh1_alone(std::string_view name_value_string, Coding coding) {
  return rfh1(coding, name_value_string, nothing(coding));
}

Message psc_alone(std::string_view elements, Coding coding) {
  return rfh2(coding, {fmt::format("<psc>{}</psc>", elements)}, nothing(coding));
}

Message dlh(Coding coding, const Message& rest) {
  Wire header(coding);
  header.text("DLH ").ints({1, number_of(Reason::q_full)}).text("DEST.Q", 48).text("DEST.QM", 48).label(rest.label);
  header.ints({appl_types::broker}).text("psgate", 28).text("20240315").text("09301250");
  return {{"MQDEAD", coding}, header.raw(rest.data).bytes()};
}

Bytes md(Coding coding, std::int32_t version, const Label& next) {
  Wire md(coding);
  md.text("MD  ")
      .ints({version, report_options::pass_correl_id, msg_types::request, 600, mqfb_coa})
      .label(next)
      .ints({7, mqper_persistent});
  md.raw(Bytes(24, '\xA1')).raw(Bytes(24, '\x20')).ints({3}).text("REPLY.Q", 48).text("REPLY.QM", 48);
  md.text("user", 12).raw(Bytes(32, '\x40')).text("identity", 32);
  md.ints({appl_types::unix_program}).text("program", 28).text("20240315").text("09301250").text("orig");
  if (version == 2) md.raw(Bytes(24, '\xC3')).ints({4, 100, msg_flags::in_group, 200});
  return md.bytes();
}

Message header(std::string_view format, Coding coding, const Message& rest) {
  const Label& next = rest.label;
  const Label without_coding{next.format, {0, 0}};
  Wire header(coding);
  if (format == "MQHMDE") {
    header.prefix("MDE", 2, 72, next).raw(Bytes(24, '\xC3')).ints({4, 100, msg_flags::in_group, 200});
  } else if (format == "MQXMIT") {
    header.text("XQH ").ints({1}).text("REMOTE.Q", 48).text("REMOTE.QM", 48).raw(md(coding, 1, next));
  } else if (format == "MQHEPCF") {
    header.prefix("EPH", 1, 92, next).raw(pcf(coding, mqcmd_command_event, {cfst(coding, mqca_q_name, "Q1", 0)}).data);
  } else if (format == "MQCICS") {
    header.prefix("CIH", 2, 180, without_coding).ints({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}).raw("facility");
    header.text("FUNCABND").text("password").text("", 8).text("MQSTR", 8).text("SYSIRTRNTRANLIKEATTNSTRTCNCLNEXT");
    header.text("", 16).ints({12, 13, 14, 0});
  } else if (format == "MQIMS") {
    header.prefix("IIH", 1, 84, without_coding).text("LTERM", 8).text("MAP", 8).text("MQIMSVS", 8).text("password");
    header.raw("sixteen id bytes").text("C0F ");
  } else if (format == "MQHWIH") {
    header.prefix("WIH", 1, 120, next).text("SERVICE", 32).text("STEP", 8).raw("sixteen id bytes").text("", 32);
  } else if (format == "MQHREF") {
    header.prefix("RMH", 1, 120, next).text("FLATFILE").raw(Bytes(24, '\xC3'));
    header.ints({0, 0, 6, 108, 0, 0, 4, 114, 1000, 2, 3}).text("source").text("dest", 6);
  } else {
    ADD_FAILURE() << "no layout for " << format;
  }
  return {{std::string(format), coding}, header.raw(rest.data).bytes()};
}

Message trigger(Coding coding) {
  Wire body(coding);
  body.text("TM  ")
      .ints({1})
      .text("WORK.Q", 48)
      .text("PROCESS", 48)
      .text("trigger data", 64)
      .ints({appl_types::unix_program});
  return {{"MQTRIG", coding}, body.text("/bin/worker", 256).text("env", 128).text("user", 128).bytes()};
}

Bytes cfin(Coding coding, std::int32_t id, std::int32_t value) {
  return Wire(coding).ints({mqcft_integer, 16, id, value}).bytes();
}

Bytes cfst(Coding coding, std::int32_t id, std::string_view text, std::optional<std::int32_t> ccsid) {
  const std::size_t size = whole_words(text.size());
  Wire structure(coding);
  structure.ints(
      {mqcft_string, static_cast<std::int64_t>(20 + size), id, ccsid.value_or(coding.ccsid), std::ssize(text)});
  structure.raw(Wire({0, ccsid.value_or(0) == 0 ? coding.ccsid : *ccsid}).text(text).bytes());
  return structure.raw(Bytes(size - text.size(), '\0')).bytes();
}

Message pcf(Coding coding, std::int32_t command, const std::vector<Bytes>& parameters) {
  return patched(pcf_response(coding, command, Completion::ok, Reason::none, parameters), 0, mqcft_command);
}

Message pcf_response(Coding coding, std::int32_t command, Completion completion, Reason reason,
                     const std::vector<Bytes>& parameters) {
  Wire message(coding);
  message.ints(
      {mqcft_response, 36, 1, command, 1, 1, number_of(completion), number_of(reason), std::ssize(parameters)});
  for (const Bytes& parameter : parameters) message.raw(parameter);
  return {{"MQPCF", coding}, message.bytes()};
}

Message patched(Message message, std::size_t offset, std::int32_t value) {
  message.data.replace(offset, 4, Wire(message.label.coding).ints({value}).bytes());
  return message;
}

}  // namespace wire

Message owned(const Result<Spliced>& encoded) {
  if (encoded) return {encoded->label, encoded->joined()};
  ADD_FAILURE() << describe(encoded.error());
  return {};
}

std::string place_of(const Error& error) {
  std::string place = std::to_string(static_cast<int>(error.reason));
  if (!error.field.empty()) place += " " + error.field;
  if (error.offset) place += fmt::format("@{}", *error.offset);
  return error.truncated ? place + " truncated" : place;
}

void PrintTo(const Coding& coding, std::ostream* out) { *out << coding.encoding << '/' << coding.ccsid; }

void PrintTo(const Label& label, std::ostream* out) {
  *out << label.format << '/' << testing::PrintToString(label.coding);
}

void PrintTo(const Message& message, std::ostream* out) {
  *out << testing::PrintToString(message.label) << ' ' << printable(message.data);
}

}  // namespace psgate::codec
