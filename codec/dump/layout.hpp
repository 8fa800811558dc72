// The families of text layout. Each has a file of its own.
#pragma once

#include "codec/dump/draft.hpp"
#include "codec/dump/input.hpp"
#include "codec/dump/scan.hpp"
#include "codec/dump/structure.hpp"

namespace psgate::codec::dump {

struct Layout {
  // Given the start of a file, says at which byte to begin reading, or nothing if the file is not of this family.
  std::optional<std::size_t> (*find)(std::string_view head);
  void (*read)(Input& input, Sink& sink);
};

extern const Layout dmpmqmsg_layout, ruler_layout, listing_layout, trace_layout, ispf_layout, digit_string_layout,
    literal_layout, array_layout, hex_layout, base64_layout, digit_word_layout;

// For whatever is none of them: raw bytes, and rfhutil's files.
void read_binary(Input& input, Sink& sink);

inline constexpr std::string_view printed_as_text =
    "the message was printed as text, which lost some of its bytes; ask for a hex dump, such as amqsbcg or dmpmqmsg "
    "writes";

// For layouts in which one line is enough to tell: the offset of the first line that does.
[[nodiscard]] std::optional<std::size_t> find_line(std::string_view head, auto tells) {
  for (std::string_view rest = head; !rest.empty();) {
    const std::size_t offset = head.size() - rest.size();
    const std::string_view line = take_line(rest);
    if (tells(line, rest)) return offset;
  }
  return std::nullopt;
}

// Feeds a reader that has `read(Line)` and `finish()`.
template <class LineReader>
void read_lines(Input& input, Sink& sink) {
  LineReader reader(sink);
  while (sink.wants_more()) {
    const auto line = input.next_line();
    if (!line) break;
    reader.read(*line);
  }
  reader.finish();
}

}  // namespace psgate::codec::dump
