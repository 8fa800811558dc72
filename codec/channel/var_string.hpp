// MQCHARV: a string whose descriptor stands among a structure's fixed fields, and whose bytes follow them.
#pragma once

#include <vector>

#include "codec/reader.hpp"
#include "codec/writer.hpp"

namespace psgate::codec::channel {

struct VarString {
  std::string text;
  std::int32_t buffer_size = 0;  // The room that the caller has for an answer.
  std::int32_t ccsid = ccsids::utf8;

  // Keeps the end of an answer that does not fit, as MQ does. With no room at all, nothing was asked.
  void answer(std::string_view whole);
};

// Made where its structure starts, since offsets count from there. A field list calls field() for each descriptor, and
// finish() after the last fixed field.
template <class Io>
class StringArea;

template <>
class StringArea<Reader> {
 public:
  explicit StringArea(Reader& reader) : reader_(reader), structure_(reader.rest()) {}

  void field(std::string_view name, VarString& value, Reason reason);
  void finish();

 private:
  Reader& reader_;
  ByteView structure_;
  std::size_t end_ = 0;
};

template <>
class StringArea<Writer> {
 public:
  explicit StringArea(Writer& writer) : writer_(writer), start_(writer.size()) {}

  void field(std::string_view name, const VarString& value, Reason reason);
  void finish();

 private:
  Writer& writer_;
  std::size_t start_;
  std::vector<std::pair<std::size_t, Bytes>> strings_;  // Each with the place of its offset.
};

template <class Io>
StringArea(Io&) -> StringArea<Io>;

}  // namespace psgate::codec::channel
