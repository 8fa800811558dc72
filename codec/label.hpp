// The three fields by which an MQMD or a header describes what follows it.
#pragma once

#include "ccsid/convert.hpp"
#include "codec/error.hpp"
#include "codec/text.hpp"

namespace psgate::codec {

namespace encodings {
inline constexpr std::int32_t big_endian = 273;
inline constexpr std::int32_t little_endian = 546;
}  // namespace encodings

namespace ccsids {
inline constexpr std::int32_t undefined = 0;  // In an MQMD, the sender's own; in PCF, that of the MQCFH.
inline constexpr std::int32_t embedded = -1;
inline constexpr std::int32_t inherit = -2;
inline constexpr std::int32_t latin1 = 819;
inline constexpr std::int32_t utf8 = 1208;
}  // namespace ccsids

namespace formats {
inline constexpr std::string_view none;
inline constexpr std::string_view string = "MQSTR";
inline constexpr std::string_view rfh = "MQHRF";
inline constexpr std::string_view rfh2 = "MQHRF2";
inline constexpr std::string_view pcf = "MQPCF";
inline constexpr std::string_view admin = "MQADMIN";
inline constexpr std::string_view event = "MQEVENT";
inline constexpr std::string_view trigger = "MQTRIG";
inline constexpr std::string_view ims_strings = "MQIMSVS";
}  // namespace formats

[[nodiscard]] inline bool is_pcf(std::string_view format) {
  return format == formats::pcf || format == formats::admin || format == formats::event;
}

[[nodiscard]] inline bool is_text(std::string_view format) {
  return format == formats::string || format == "MQCMD1" || format == "MQCMD2";
}

// How numbers and text are written.
struct Coding {
  std::int32_t encoding = encodings::big_endian;
  std::int32_t ccsid = ccsids::utf8;

  [[nodiscard]] bool little_endian() const { return (encoding & 0xF) == 2; }
  [[nodiscard]] bool has_byte_order() const { return (encoding & 0xF) == 1 || little_endian(); }
  [[nodiscard]] ccsid::CodePage page() const { return {ccsid, little_endian()}; }
  friend bool operator==(const Coding&, const Coding&) = default;
};

struct Label {
  static constexpr std::size_t format_width = 8;

  std::string format;
  Coding coding;

  friend bool operator==(const Label&, const Label&) = default;

  static void fields(auto& self, auto& io) {
    io.integer("Encoding", self.coding.encoding);
    io.integer("CodedCharSetId", self.coding.ccsid);
    io.text("Format", self.format, format_width);
  }
};

// Someone else's bytes, with their label.
struct Payload {
  Label label;
  ByteView data;
};

// A message as its new headers followed by a body that is still someone else's, so that bodies are not copied.
struct Spliced {
  Label label;
  Bytes headers;
  ByteView body;

  [[nodiscard]] static Spliced of(Payload payload) { return {std::move(payload.label), {}, payload.data}; }
  [[nodiscard]] std::size_t size() const { return headers.size() + body.size(); }
  [[nodiscard]] Bytes joined() const { return Bytes(headers).append(body); }
};

// ccsid::convert, with MQ's reason codes.
[[nodiscard]] Result<Bytes> convert_text(ByteView text, Coding from, Coding to);
[[nodiscard]] inline Result<std::string> decode_text(ByteView text, Coding from) {
  return convert_text(text, from, {});
}
[[nodiscard]] inline Result<Bytes> encode_text(std::string_view text, Coding to) { return convert_text(text, {}, to); }

[[nodiscard]] inline char blank_of(Coding coding) { return ccsid::traits_of(coding.ccsid).blank(); }

}  // namespace psgate::codec
