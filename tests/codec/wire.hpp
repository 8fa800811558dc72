// MQ's structures laid out by hand from IBM's documented offsets, so that tests do not judge the codec by itself.
#pragma once

#include <gmock/gmock.h>

#include "codec/md.hpp"
#include "tests/support/hex.hpp"
#include "tests/support/mq_constants.hpp"
#include "tests/support/reasons.hpp"

namespace psgate::codec {

using tests::hex;
using tests::number_of;

inline constexpr Coding aix{273, 819}, intel{546, 819}, mainframe{785, 500}, java{273, 1208};
inline constexpr Coding every_coding[] = {aix, intel, mainframe, {546, 500}, java};

// A message that owns its bytes.
struct Message {
  Label label;
  Bytes data;

  operator Payload() const { return {label, data}; }
  friend bool operator==(const Message&, const Message&) = default;
};

// Appends fields. Text is taken byte for byte, except that CCSID 500 translates printable ASCII.
class Wire {
 public:
  explicit Wire(Coding coding) : coding_(coding) {}

  Wire& ints(std::initializer_list<std::int64_t> values, std::size_t size = 4);
  Wire& text(std::string_view text, std::size_t width = 0);
  Wire& raw(ByteView bytes);
  Wire& label(const Label& next);
  // StrucId, Version, StrucLength, Encoding, CodedCharSetId, Format, and Flags of 0.
  Wire& prefix(std::string_view id, std::int32_t version, std::size_t length, const Label& next);

  [[nodiscard]] Bytes bytes() const { return bytes_; }

 private:
  Coding coding_;
  Bytes bytes_;
};

namespace wire {

Message text(Coding coding, std::string_view text);
Message nothing(Coding coding);
Message rfh1(Coding coding, std::string_view name_value_string, const Message& rest);
Message rfh2(Coding coding, const std::vector<std::string>& folders, const Message& rest,
             std::int32_t name_value_ccsid = 1208);
// An MQRFH, and an MQRFH2 with one <psc> folder, that no data follows.
Message rfh1_alone(std::string_view name_value_string, Coding coding = aix);
Message psc_alone(std::string_view elements, Coding coding = aix);
// MQRC_Q_FULL at DEST.Q of DEST.QM, put by `psgate` on 2024-03-15.
Message dlh(Coding coding, const Message& rest);

// A request with a different value in every field.
Bytes md(Coding coding, std::int32_t version, const Label& next);
// An MQMDE, MQXQH, MQEPH, MQCIH, MQIIH, MQWIH or MQRMH, by its Format.
Message header(std::string_view format, Coding coding, const Message& rest);
Message trigger(Coding coding);

Bytes cfin(Coding coding, std::int32_t id, std::int32_t value);
// The string's CCSID is that of `coding` unless another is given.
Bytes cfst(Coding coding, std::int32_t id, std::string_view text, std::optional<std::int32_t> ccsid = {});
Message pcf(Coding coding, std::int32_t command, const std::vector<Bytes>& parameters);
Message pcf_response(Coding coding, std::int32_t command, Completion completion, Reason reason,
                     const std::vector<Bytes>& parameters);

// The message with another integer at that offset.
Message patched(Message message, std::size_t offset, std::int32_t value);

}  // namespace wire

// An encoder's output, or a test failure.
Message owned(const Result<Spliced>& encoded);

// "2334 MQRFH2.StrucLength@8", to compare an error's reason, field and offset at once.
std::string place_of(const Error& error);
template <class T>
std::string place_of(const Result<T>& result) {
  return result ? "no error" : place_of(result.error());
}

void PrintTo(const Coding& coding, std::ostream* out);
void PrintTo(const Label& label, std::ostream* out);
void PrintTo(const Message& message, std::ostream* out);

}  // namespace psgate::codec
