#pragma once

#include "codec/inspect/field_names.hpp"
#include "codec/inspect/inspection.hpp"
#include "codec/inspect/names.hpp"
#include "codec/reader.hpp"

namespace psgate::codec::inspect {

// Walks a structure's field list as Reader does, noting each field's place. It judges nothing, and goes on for as long
// as there are bytes, so that a damaged header is shown too.
class FieldRecorder {
 public:
  template <class Structure>
  static void record(Structure& value, ByteView message, Coding coding, std::size_t start, std::vector<Field>& fields) {
    FieldRecorder recorder(Structure::name, Reader(message, coding, start), fields);
    Structure::fields(value, recorder);
  }

  template <class T>
  void integer(std::string_view field, T& value) {
    const std::size_t start = reader_.offset();
    reader_.integer(field, value);
    const auto number = static_cast<std::int64_t>(value);
    note(field, start, number, meaning_of_field(structure_, field, number));
  }
  template <std::size_t Size>
  void bytes(std::string_view field, ByteArray<Size>& value) {
    const std::size_t start = reader_.offset();
    reader_.bytes(field, value);
    note(field, start, Binary{Bytes(view_of(value))});
  }
  void text(std::string_view field, std::string& value, std::size_t width) {
    const std::size_t start = reader_.offset();
    // The start of a field that is cut often says what was wanted.
    reader_.text(field, value, reader_.has(1) ? std::min(width, reader_.remaining()) : width);
    note(field, start, ccsid::is_valid_utf8(value) ? value : printable(value));
  }
  void eye_catcher(std::string_view id) {
    names_.note_eye_catcher();
    std::string found;
    text("StrucId", found, id.size());
  }
  void version(std::int32_t& value, std::int32_t /*lowest*/, std::int32_t /*highest*/) { integer("Version", value); }
  void struc_length(std::size_t /*fixed_size*/) {
    std::int32_t length = 0;
    integer("StrucLength", length);
  }
  static void tail(std::string_view /*field*/, Bytes& /*value*/) {}

 private:
  FieldRecorder(std::string_view structure, Reader reader, std::vector<Field>& fields)
      : structure_(structure), reader_(std::move(reader)), fields_(fields) {}

  void note(std::string_view field, std::size_t start, decltype(Field::value) value, std::string meaning = {}) {
    if (!reader_.ok()) return;
    fields_.push_back({{start, reader_.offset() - start}, names_(field), std::move(value), std::move(meaning)});
  }

  std::string_view structure_;
  Reader reader_;
  std::vector<Field>& fields_;
  FieldNames names_;
};

}  // namespace psgate::codec::inspect
