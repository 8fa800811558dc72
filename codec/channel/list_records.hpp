// The records of a distribution list, which follow the MQOD or the MQPMO that gives their offsets.
#pragma once

#include <vector>

#include "codec/md.hpp"
#include "codec/reader.hpp"
#include "codec/writer.hpp"

namespace psgate::codec::channel {

struct ObjectRecord {
  static constexpr Reason reason = Reason::object_records_error;

  std::string object_name, object_q_mgr_name;

  static void fields(auto& self, auto& io, std::int32_t /*present*/) {
    io.text("ObjectName", self.object_name, 48);
    io.text("ObjectQMgrName", self.object_q_mgr_name, 48);
  }
};

struct ResponseRecord {
  static constexpr Reason reason = Reason::response_records_error;

  Completion completion = Completion::ok;
  Reason reason_code = Reason::none;

  static void fields(auto& self, auto& io, std::int32_t /*present*/) {
    io.integer("CompCode", self.completion);
    io.integer("Reason", self.reason_code);
  }
};

namespace put_record_fields {
inline constexpr std::int32_t msg_id = 0x1, correl_id = 0x2, group_id = 0x4, feedback = 0x8, accounting_token = 0x10;
}

struct PutRecord {
  static constexpr Reason reason = Reason::put_msg_records_error;

  Id msg_id{}, correl_id{}, group_id{};
  std::int32_t feedback = 0;
  ByteArray<32> accounting_token{};

  static void fields(auto& self, auto& io, std::int32_t present) {
    namespace bit = put_record_fields;
    if ((present & bit::msg_id) != 0) io.bytes("MsgId", self.msg_id);
    if ((present & bit::correl_id) != 0) io.bytes("CorrelId", self.correl_id);
    if ((present & bit::group_id) != 0) io.bytes("GroupId", self.group_id);
    if ((present & bit::feedback) != 0) io.integer("Feedback", self.feedback);
    if ((present & bit::accounting_token) != 0) io.bytes("AccountingToken", self.accounting_token);
  }
};

inline constexpr std::int32_t most_list_records = 10'000;

// Made where its structure starts, since offsets count from there. A field list calls offset() for each kind of record,
// and after all else records() for each, in the same order. Records with no offset are absent.
template <class Io>
class RecordArea;

template <>
class RecordArea<Reader> {
 public:
  using Place = std::uint32_t;

  explicit RecordArea(Reader& reader) : reader_(reader), structure_(reader.rest()) {}

  [[nodiscard]] Place offset(std::string_view field) {
    Place place = 0;
    reader_.integer(field, place);
    return place;
  }

  template <class Record>
  void records(Place place, std::vector<Record>& all, std::int32_t count, std::int32_t present = 0) {
    if (!reader_.ok() || place == 0 || count <= 0 || count > most_list_records) return;
    Reader area(structure_, reader_.coding(), std::min<std::size_t>(place, structure_.size()));
    for (; count > 0 && area.ok(); --count) Record::fields(all.emplace_back(), area, present);
    if (!area.ok()) {
      return reader_.reject(fmt::format("the records at offset {} end outside the call", place), Record::reason);
    }
    if (reader_.remaining() > area.remaining()) reader_.reserved(reader_.remaining() - area.remaining());
  }

 private:
  Reader& reader_;
  ByteView structure_;
};

template <>
class RecordArea<Writer> {
 public:
  using Place = std::size_t;

  explicit RecordArea(Writer& writer) : writer_(writer), start_(writer.size()) {}

  [[nodiscard]] Place offset(std::string_view /*field*/) { return writer_.length_placeholder(); }

  template <class Record>
  void records(Place place, const std::vector<Record>& all, std::int32_t /*count*/, std::int32_t present = 0) {
    if (!all.empty()) writer_.patch_length(place, writer_.size() - start_);
    for (const Record& record : all) Record::fields(record, writer_, present);
  }

 private:
  Writer& writer_;
  std::size_t start_;
};

template <class Io>
RecordArea(Io&) -> RecordArea<Io>;

// How many of a call's destinations are local queues, are remote ones, and have failed.
struct DestinationCounts {
  std::int32_t known = 0, unknown = 0, invalid = 0;

  static void fields(auto& self, auto& io) {
    io.integer("KnownDestCount", self.known);
    io.integer("UnknownDestCount", self.unknown);
    io.integer("InvalidDestCount", self.invalid);
  }
};

}  // namespace psgate::codec::channel
