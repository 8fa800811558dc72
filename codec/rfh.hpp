// The variable parts of MQRFH and MQRFH2, to and from UTF-8. `coding` is always that of the header itself.
#pragma once

#include <span>
#include <vector>

#include "codec/headers.hpp"

namespace psgate::codec {

[[nodiscard]] Result<std::string> read_name_value_string(const Rfh& header, Coding coding);
[[nodiscard]] Result<Rfh> make_rfh(std::string_view name_value_string, Coding coding);

// Each folder's bytes, padding included. `header_offset` only places errors.
[[nodiscard]] Result<std::vector<ByteView>> split_folders(const Rfh2& header, Coding coding, std::size_t header_offset);

[[nodiscard]] Status check_name_value_ccsid(const Rfh2& header, std::size_t header_offset);

// A folder as text, unparsed, so that one that psgate does not touch is passed on as it came, even if malformed.
struct FolderText {
  std::string xml;
  std::size_t offset = 0;  // In the message that it was read from,
  bool was_utf16 = false;  // where its characters had other sizes if it was UTF-16.
};

[[nodiscard]] Result<std::vector<FolderText>> read_folders(const Rfh2& header, Coding coding,
                                                           std::size_t header_offset);
[[nodiscard]] Result<Rfh2> make_rfh2(std::span<const FolderText> folders, Coding coding,
                                     std::int32_t name_value_ccsid = ccsids::utf8);

// Puts an MQRFH2 in front of the message, unless there are no folders.
[[nodiscard]] Result<Spliced> prepend_folders(std::span<const FolderText> folders, Coding coding, Spliced message);

// Steps `rest`, the end of `message`, over the MQRFH2 headers at its start, and returns all their folders.
[[nodiscard]] Result<std::vector<FolderText>> take_folders(ByteView message, Payload& rest);

}  // namespace psgate::codec
