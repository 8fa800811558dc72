// Programmable command format: an MQCFH and its parameter structures.
#pragma once

#include <vector>

#include "codec/label.hpp"

namespace psgate::codec {

enum class PcfType : std::int32_t {
  command = 1,
  response = 2,
  integer = 3,
  string = 4,
  integer_list = 5,
  string_list = 6,
  byte_string = 9,
  integer_filter = 13,
  string_filter = 14,
  byte_string_filter = 15,
  group = 20,
  integer64 = 23,
  integer64_list = 25,
};

struct Cfh {
  static constexpr std::string_view name = "MQCFH";
  static constexpr Reason reason = Reason::msg_length_error;
  static constexpr std::int32_t size = 36;

  PcfType type = PcfType::command;
  std::int32_t struc_length = size;
  std::int32_t version = 1;
  std::int32_t command = 0;
  std::int32_t msg_seq_number = 1;
  std::int32_t control = 1;
  Completion comp_code = Completion::ok;
  Reason reason_code = Reason::none;
  std::int32_t parameter_count = 0;  // Counted afresh when written.

  static void fields(auto& self, auto& io) {
    io.integer("Type", self.type);
    io.integer("StrucLength", self.struc_length);
    io.integer("Version", self.version);
    io.integer("Command", self.command);
    io.integer("MsgSeqNumber", self.msg_seq_number);
    io.integer("Control", self.control);
    io.integer("CompCode", self.comp_code);
    io.integer("Reason", self.reason_code);
    io.integer("ParameterCount", self.parameter_count);
  }
};

struct PcfParameter {
  PcfType type = PcfType::integer;
  std::int32_t id = 0;
  std::int32_t ccsid = ccsids::undefined;
  std::int32_t filter_operator = 0;
  std::vector<std::int64_t> integers;
  // Strings in their own CCSID, or a byte string, or all that follows the id in a structure of unknown type.
  std::vector<Bytes> strings;
  std::vector<PcfParameter> members;
  std::size_t offset = 0, size = 0;  // In the message that it was read from; a group's members come after.

  [[nodiscard]] static PcfParameter of(std::int32_t id, std::int32_t value) { return {.id = id, .integers = {value}}; }
  [[nodiscard]] static PcfParameter of(std::int32_t id, Bytes text, std::int32_t ccsid) {
    PcfParameter parameter{.type = PcfType::string, .id = id, .ccsid = ccsid};
    parameter.strings.push_back(std::move(text));  // A list in braces would copy it.
    return parameter;
  }
  [[nodiscard]] bool holds_text() const {
    return type == PcfType::string || type == PcfType::string_list || type == PcfType::string_filter;
  }
  [[nodiscard]] Coding text_coding(Coding of_message) const {
    return {of_message.encoding, ccsid == ccsids::undefined ? of_message.ccsid : ccsid};
  }
};

struct Pcf {
  Cfh header;
  std::vector<PcfParameter> parameters;
  ByteView trailing;  // What follows the last parameter; not written.
};

// "MQCFST"; empty for a type that MQ does not define.
[[nodiscard]] std::string_view name_of(PcfType type);

// Fills `pcf` with all that comes before a fault.
[[nodiscard]] Status read_pcf_into(Pcf& pcf, ByteView message, Coding coding, std::size_t start = 0);
[[nodiscard]] Result<Pcf> read_pcf(ByteView message, Coding coding, std::size_t start = 0);
[[nodiscard]] Result<Bytes> write_pcf(const Pcf& pcf, Coding coding);

// Rewrites the strings for a message in another coding; write_pcf() takes care of the integers.
[[nodiscard]] Status convert_parameters(std::vector<PcfParameter>& parameters, Coding from, Coding to);

}  // namespace psgate::codec
