#include "codec/rfh.hpp"

#include "codec/chain.hpp"
#include "codec/in_full.hpp"
#include "codec/name_value.hpp"
#include "codec/plain_writer.hpp"
#include "codec/reader.hpp"
#include "codec/rfh_view.hpp"
#include "codec/writer.hpp"

namespace psgate::codec {
namespace {

// Folders may also be padded with NULs (IBM APAR IC79347), and whatever follows one is noise.
ByteView cut_at_nul(ByteView text, std::size_t unit_size) {
  const ByteView nul("\0\0", unit_size);
  for (auto at = text.find(nul); at != ByteView::npos; at = text.find(nul, at + 1)) {
    if (at % unit_size == 0) return text.substr(0, at);
  }
  return text;
}

// IBM's own MQRFH class for Java puts a NUL between pairs, and quotes nothing. By the manual that would end the string
// after one pair, which no command can do with, so the two forms cannot be confused.
std::optional<std::string> join_nul_separated_pairs(ByteView bytes, Coding coding) {
  std::string joined;
  bool has_later_parameter = false;
  for (ByteView piece; !(piece = cut_at_nul(bytes, 1)).empty();
       bytes.remove_prefix(std::min(piece.size() + 1, bytes.size()))) {
    const auto decoded = ccsid::convert_exactly(piece, coding.page(), ccsid::utf8);
    if (!decoded) return std::nullopt;
    const std::string_view pair = trim_padding(*decoded);
    const std::size_t blank = pair.find(' ');
    if (pair.empty()) break;
    if (blank == std::string_view::npos || (joined.empty() && pair.find(" MQPS") != std::string_view::npos))
      return std::nullopt;
    has_later_parameter = has_later_parameter || (!joined.empty() && pair.starts_with("MQPS"));
    const auto parsed = parse_name_values(pair);
    const NameValue unquoted{std::string(pair.substr(0, blank)), std::string(pair.substr(blank + 1))};
    joined += joined.empty() ? "" : " ";
    joined += parsed && parsed->size() == 1 ? std::string(pair) : write_name_values({&unquoted, 1});
  }
  return has_later_parameter ? std::optional(joined) : std::nullopt;
}

bool is_closed(const std::string& xml) {
  const std::string_view text = trim_space(xml);
  const std::string_view name = text.substr(0, text.find_first_of(" \t\r\n/>"));
  return name.empty() || text.ends_with(fmt::format("</{}>", name.substr(1))) ||
         (text.ends_with("/>") && text.find('>') == text.size() - 1);
}

// A NUL ends a folder's text, but IBM's JMS client also writes one that is in a property's value.
std::optional<std::string> with_inner_nuls(ByteView piece, Coding coding) {
  auto xml = decode_text(piece, coding);
  if (!xml) return std::nullopt;
  xml->resize(xml->find_last_not_of(std::string_view(" \0", 2)) + 1);
  return is_closed(*xml) ? std::optional(std::move(*xml)) : std::nullopt;
}

}  // namespace

Result<std::string> read_name_value_string(const Rfh& header, Coding coding) {
  if (header.name_value_string.find('\0') != Bytes::npos) {
    if (auto joined = join_nul_separated_pairs(header.name_value_string, coding)) return std::move(*joined);
  }
  PSGATE_TRY(std::string text, decode_text(cut_at_nul(header.name_value_string, 1), coding));
  text.resize(trim_padding(text).size());
  return text;
}

Result<Rfh> make_rfh(std::string_view name_value_string, Coding coding) {
  Rfh header;
  PSGATE_TRY(header.name_value_string, encode_text(name_value_string, coding));
  header.name_value_string.resize(padded_to_word(header.name_value_string.size()), blank_of(coding));
  return header;
}

Result<std::vector<ByteView>> split_folders(const Rfh2& header, Coding coding, std::size_t header_offset) {
  std::vector<ByteView> folders;
  Reader reader(header.name_value_data, coding);
  reader.enter(Rfh2::name, Rfh2::reason);
  while (reader.ok() && reader.remaining() > 0) {
    std::int32_t length = 0;
    reader.integer("NameValueLength", length);
    if (length < 0 || std::cmp_greater(length, reader.remaining())) {
      reader.reject_number(length, reader.remaining(),
                           fmt::format("is {} but StrucLength leaves {} bytes", length, reader.remaining()));
    }
    folders.push_back(reader.take("NameValueData", static_cast<std::size_t>(length)));
  }
  if (reader.ok()) return folders;
  Error error = reader.status().error();
  *error.offset += header_offset + Rfh2::fixed_size;
  error.truncated = false;  // The header is all there; it contradicts itself.
  return tl::make_unexpected(std::move(error));
}

Status check_name_value_ccsid(const Rfh2& header, std::size_t header_offset) {
  const std::int32_t ccsid = header.name_value_ccsid;
  if (ccsid == ccsids::utf8 || ccsid == 1200 || ccsid == 13488 || ccsid == 17584) return {};
  return tl::make_unexpected(Error{Reason::source_ccsid_error,
                                   fmt::format("expected 1208, 1200, 13488 or 17584 but found {}", ccsid),
                                   "MQRFH2.NameValueCCSID", header_offset + Rfh2::fixed_size - 4});
}

Result<std::vector<FolderText>> read_folders(const Rfh2& header, Coding coding, std::size_t header_offset) {
  PSGATE_TRY(const auto pieces, split_folders(header, coding, header_offset));
  if (!pieces.empty()) PSGATE_CHECK(check_name_value_ccsid(header, header_offset));
  const Coding text_coding{coding.encoding, header.name_value_ccsid};
  const bool is_utf16 = text_coding.ccsid != ccsids::utf8;
  std::vector<FolderText> folders;
  folders.reserve(pieces.size());
  for (const ByteView piece : pieces) {
    const auto position = static_cast<std::size_t>(piece.data() - header.name_value_data.data());
    const std::size_t offset = header_offset + Rfh2::fixed_size + position;
    const ByteView text = cut_at_nul(piece, is_utf16 ? 2 : 1);
    if (is_utf16 && text.size() % 2 != 0) {
      return tl::make_unexpected(Error{Reason::rfh_format_error, "the folder ends in half a UTF-16 unit",
                                       "MQRFH2.NameValueData", offset + text.size() - 1});
    }
    auto xml = decode_text(text, text_coding);
    if (!xml) return tl::make_unexpected(Error{xml.error().reason, xml.error().detail, "MQRFH2.NameValueData", offset});
    xml->resize(trim_padding(*xml).size());
    if (text.size() < piece.size() && !is_closed(*xml)) *xml = with_inner_nuls(piece, text_coding).value_or(*xml);
    if (!xml->empty()) folders.push_back({std::move(*xml), offset, is_utf16});
  }
  return folders;
}

Result<Rfh2> make_rfh2(std::span<const FolderText> folders, Coding coding, std::int32_t name_value_ccsid) {
  const Coding text_coding{coding.encoding, name_value_ccsid};
  PSGATE_TRY(const Bytes blank, encode_text(" ", text_coding));
  Writer writer(coding);
  for (const FolderText& folder : folders) {
    PSGATE_TRY(const Bytes data, encode_text(folder.xml, text_coding));
    Bytes padding;
    while ((data.size() + padding.size()) % 4 != 0) padding += blank;
    writer.integer("NameValueLength", static_cast<std::int32_t>(data.size() + padding.size()));
    writer.append(data);
    writer.append(padding);
  }

  Rfh2 header;
  header.name_value_ccsid = name_value_ccsid;
  PSGATE_TRY(header.name_value_data, writer.finish());
  return header;
}

Result<Spliced> prepend_folders(std::span<const FolderText> folders, Coding coding, Spliced message) {
  if (folders.empty() || prepend_plain_rfh2(folders, coding, message)) return message;
  PSGATE_TRY(Rfh2 header, make_rfh2(folders, coding));
  return prepend(std::move(header), coding, std::move(message));
}

Result<std::vector<FolderText>> take_folders(ByteView message, Payload& rest) {
  std::vector<FolderText> folders;
  if (rest.label.format != formats::rfh2) return folders;
  constexpr std::size_t usual_folders = 4;
  folders.reserve(usual_folders);
  Payload after = rest;
  const auto keep = [&](std::string_view xml, std::size_t offset) {
    folders.push_back({std::string(xml), offset});
    return true;
  };
  if (!visit_plain_folders(message, after, keep)) return take_folders_in_full(message, rest);
  rest = std::move(after);
  return folders;
}

Result<std::vector<FolderText>> take_folders_in_full(ByteView message, Payload& rest) {
  std::vector<FolderText> all;
  Payload after = rest;
  while (after.label.format == formats::rfh2) {
    PSGATE_TRY(const Link& link, read_header(message, message.size() - after.data.size(), after.label));
    PSGATE_TRY(auto folders, read_folders(std::get<Rfh2>(link.header), link.label.coding, link.offset));
    if (all.empty()) all.swap(folders);
    std::ranges::move(folders, std::back_inserter(all));
    after = {link.next, message.substr(link.end)};
  }
  rest = std::move(after);
  return all;
}

}  // namespace psgate::codec
