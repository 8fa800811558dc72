// Reads a message of any format, writes each part of it, and reads that again.
#include <algorithm>

#include "codec/chain.hpp"
#include "codec/pcf.hpp"
#include "codec/properties.hpp"
#include "codec/salvaged_folder.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/mutator.hpp"

namespace psgate::fuzz {
namespace {

using namespace codec;

// These have the same characters, so text goes between them without loss.
bool is_latin1(Coding coding) { return coding.ccsid == 819 || coding.ccsid == 500 || coding.ccsid == 37; }

void check_header(const Link& link, ByteView original, Coding other) {
  const Coding own = link.label.coding;
  const auto written = write_header(link.header, own);
  if (!written) return require(!is_latin1(own), "a header that was read without loss can be written");
  require(written->size() == original.size(), "a header keeps its length");
  if (own.ccsid == ccsids::latin1) {
    require(std::ranges::equal(*written, original, [](char now, char before) { return now == before || now == ' '; }),
            "a header keeps its bytes, except that text is padded with blanks");
  }
  if (!is_latin1(own) || !is_latin1(other)) other.ccsid = own.ccsid;
  const auto moved = write_header(link.header, other);
  require(moved.has_value(), "a header can be written in another coding");
  const auto again = read_header(*moved, 0, {link.label.format, other});
  require(again && again->end == moved->size(), "a header that was written can be read");
  // Latin-1's next-line character comes back from EBCDIC as a line feed.
  if (is_latin1(own) && written->find('\x85') == Bytes::npos) {
    require(write_header(again->header, own) == *written, "a header survives another byte order and code page");
  }
}

void check_pairs(const Rfh& header, Coding coding) {
  const auto placed = read_name_value_string(header, coding).and_then(parse_name_values);
  if (!placed) return;
  const std::vector<NameValue> pairs(placed->begin(), placed->end());
  const auto again = parse_name_values(write_name_values(pairs));
  require(again && pairs == std::vector<NameValue>(again->begin(), again->end()),
          "pairs survive being written and read");
  for (const NameValue& pair : pairs) {
    const std::string as_text = ccsid::is_valid_utf8(pair.name) ? pair.name : printable(pair.name);
    require(unescape_property_name(escape_property_name(pair.name)) == as_text, "a name survives being escaped");
  }
}

void check_folders(const Rfh2& header, const Link& link, const Payload& message) {
  const auto folders = read_folders(header, link.label.coding, link.offset);
  if (!folders) return check_error(folders.error(), message);
  for (const FolderText& text : *folders) {
    const auto folder = parse_folder(text);
    require(salvage_folder(text).fault.has_value() != folder.has_value(), "only a faulty folder loses anything");
    if (!folder) return check_error(folder.error(), message);
    require(text.xml.find('\0') != std::string::npos || parse_folder(write_folder(*folder)) == *folder,
            "a folder survives being written and read");
  }
}

void check_pcf(const Payload& body) {
  const Coding own = body.label.coding;
  const auto pcf = read_pcf(body.data, own);
  if (!pcf) return check_error(pcf.error(), body);
  const Coding other{own.little_endian() ? encodings::big_endian : encodings::little_endian, own.ccsid};
  const auto written = write_pcf(*pcf, own), moved = write_pcf(*pcf, other);
  require(written && moved, "PCF that was read can be written");
  const auto again = read_pcf(*moved, other);
  require(again && again->trailing.empty() && write_pcf(*again, own) == *written, "PCF survives the other byte order");
}

void check_chain(const MessageInput& input) {
  const Payload& message = input.message;
  const Chain chain = read_chain(message);
  std::size_t offset = 0;
  for (const Link& link : chain.links) {
    require(link.offset == offset && link.end > offset, "each header starts where the last one ends");
    check_header(link, message.data.substr(offset, link.end - offset), input.reader_coding);
    if (const auto* rfh = std::get_if<Rfh>(&link.header)) check_pairs(*rfh, link.label.coding);
    if (const auto* rfh2 = std::get_if<Rfh2>(&link.header)) check_folders(*rfh2, link, message);
    offset = link.end;
  }
  require(chain.body.data == message.data.substr(offset), "the body is all that follows the headers");
  if (chain.error) check_error(*chain.error, message);
  if (is_pcf(chain.body.label.format)) check_pcf(chain.body);

  if (chain.links.empty()) return;
  const Chain cut = read_chain({message.label, message.data.substr(0, offset - 1)});
  require(cut.error && cut.links.size() == chain.links.size() - 1, "a header that lacks a byte is refused");
}

}  // namespace
}  // namespace psgate::fuzz

using namespace psgate;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (const auto input = fuzz::read_message(fuzz::view_of(data, size), std::nullopt)) fuzz::check_chain(*input);
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
  return fuzz::mutate_message({data, size, room}, seed, std::nullopt);
}
