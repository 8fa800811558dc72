// A sound MQRFH or MQRFH2, and its folders, as views of the message. See plain_reader.hpp.
#pragma once

#include "codec/plain_reader.hpp"
#include "codec/rfh.hpp"

namespace psgate::codec {

// Has the members of both Rfh and Rfh2, so that their lists of fields fill it.
struct RfhView : CommonHeader {
  std::int32_t name_value_ccsid = ccsids::utf8;
  ByteView name_value_string, name_value_data;
  ByteView following;
};

// These read the header at the start of `bytes`, or decline it.
[[nodiscard]] bool view_rfh(ByteView bytes, Coding coding, RfhView& view);
[[nodiscard]] bool view_rfh2(ByteView bytes, Coding coding, RfhView& view);
// Whichever of the two the label names.
[[nodiscard]] inline bool view_either_rfh(ByteView bytes, const Label& label, RfhView& view) {
  return label.format == formats::rfh2 ? view_rfh2(bytes, label.coding, view)
                                       : label.format == formats::rfh && view_rfh(bytes, label.coding, view);
}

// The coding of what follows a header, from what the header says and its own.
[[nodiscard]] inline Coding inherited(Coding written, Coding own) {
  if (written.ccsid == ccsids::inherit || written.ccsid == ccsids::undefined) written.ccsid = own.ccsid;
  if (written.encoding == 0) written.encoding = own.encoding;
  return written;
}

// Shows each folder's bytes, padding included. Declines if the lengths do not add up, or if `visit` does.
[[nodiscard]] bool visit_folder_bytes(ByteView name_value_data, Coding coding, const auto& visit) {
  PlainReader reader(name_value_data, coding);
  while (reader.has(PlainReader::word_size)) {
    const std::int32_t length = reader.word();
    if (!reader.has(length) || !visit(reader.take(length))) return false;
  }
  return reader.rest().empty();
}

// Steps `rest`, the end of `message`, over the MQRFH2 headers at its start, and shows the text and offset of each
// folder. Declines UTF-16, and a NUL that is not padding; `rest` may have moved by then.
[[nodiscard]] bool visit_plain_folders(ByteView message, Payload& rest, const auto& visit) {
  const auto visit_text = [&](ByteView bytes) {
    const std::string_view xml = without_trailing_blanks_and_nuls(bytes);
    if (xml.empty()) return true;
    return xml.find('\0') == std::string_view::npos &&
           visit(xml, static_cast<std::size_t>(xml.data() - message.data()));
  };
  while (rest.label.format == formats::rfh2) {
    const Coding coding = rest.label.coding;
    RfhView header;
    if (!view_rfh2(message.substr(message.size() - rest.data.size()), coding, header) ||
        header.name_value_ccsid != ccsids::utf8 || !visit_folder_bytes(header.name_value_data, coding, visit_text)) {
      return false;
    }
    rest.label.format = std::move(header.next.format);
    rest.label.coding = inherited(header.next.coding, coding);
    rest.data = header.following;
  }
  return true;
}

}  // namespace psgate::codec
