// Raw bytes, and what rfhutil adds to them: an MQMD in front, properties before that, a delimiter between messages.
#include "codec/dump/layout.hpp"
#include "codec/dump/signs.hpp"

namespace psgate::codec::dump {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view delimiter = "#@#@#";
constexpr std::size_t longest_front = std::size_t{64} * 1024;

struct Front {
  std::vector<NameValue> properties;
  std::vector<std::string> types;
  std::size_t md_offset = 0;
};

// name=value, name(dt='i4')=value or name(xsi:nil='true')=
bool take_property(std::string_view& text, Front& front) {
  const std::size_t end = text.find('\n');
  if (end == npos) return false;
  std::string_view line = text.substr(0, end);
  if (line.ends_with('\r')) line.remove_suffix(1);
  const std::string_view name = take_while(line, [](char c) { return !is_control(c) && !is_one_of(c, " (="); });
  std::string_view type = line.starts_with('(') ? take(line, line.find(')') + 1) : "";
  if (name.empty() || !take_prefix(line, "=")) return false;
  text.remove_prefix(end + 1);
  const bool is_null = type.find("xsi:nil") != npos;
  take_while(type, [](char c) { return !is_quote(c); });
  take(type, 1);
  front.properties.push_back({std::string(name), std::string(is_null ? "NULL" : line)});
  front.types.emplace_back(is_null ? "null" : take_while(type, [](char c) { return !is_quote(c); }));
  return true;
}

// The delimiter after the properties is the user's own, so only the MQMD that follows shows where they end.
std::optional<Front> find_front(ByteView bytes) {
  constexpr std::size_t longest_delimiter = 64;
  if (md_coding(bytes)) return Front{};
  const std::size_t md_offset = bytes.substr(0, bytes.find('\0')).rfind("MD  ");
  if (md_offset == npos || !md_coding(bytes.substr(md_offset))) return std::nullopt;
  Front front{.md_offset = md_offset};
  std::string_view text = bytes.substr(0, md_offset);
  while (take_property(text, front)) {
  }
  if (front.properties.empty() || text.size() > longest_delimiter) return std::nullopt;
  return front;
}

ByteView up_to_delimiter(ByteView bytes) { return bytes.substr(0, bytes.find(delimiter)); }

bool read_front(Input& input, Draft& draft) {
  auto front = find_front(up_to_delimiter(input.peek(longest_front)));
  if (!front) return false;
  draft.message.form = "rfhutil";
  draft.message.properties = std::move(front->properties);
  draft.message.property_types = std::move(front->types);
  input.skip(front->md_offset);
  input.skip(read_md(input.peek(longest_front), draft));
  return true;
}

// A header always holds NULs, and nothing in its numbers decodes as U+FFFD.
bool was_printed_as_text(ByteView bytes) {
  constexpr std::size_t shortest = 16, fixed_part = 36;
  const bool has_nul = bytes.find('\0') != npos;
  for (const std::string_view eye_catcher : {"RFH "sv, "DLH "sv, "XQH "sv, "MD  "sv}) {
    const std::size_t at = bytes.find(eye_catcher);
    if (at == npos || (has_nul && at > 0)) continue;
    const ByteView header = bytes.substr(at, fixed_part);
    const bool replaced = header.find(replacement_character) != npos;
    if (has_nul) return replaced && eye_catcher == "RFH ";
    if (header.size() < shortest) continue;
    if (is_control(header[4]) || header.substr(4).starts_with(replacement_character)) return true;
    const bool names_format = header.find("MQSTR   ") != npos || header.find("MQHRF2  ") != npos;
    if (eye_catcher == "RFH " && (replaced || names_format)) return true;
  }
  return false;
}

// Returns whether a delimiter ended the data. Nothing is escaped, but in a file with MQMDs one follows each delimiter.
bool read_data(Input& input, Draft& draft, bool with_mds, Sink& sink) {
  while (!input.at_end() && sink.wants_more()) {
    const ByteView window = input.peek(longest_front);
    ByteView data = up_to_delimiter(window);
    if (data.size() == longest_front) data.remove_suffix(delimiter.size());
    draft.append(data, 0);
    input.skip(data.size());
    if (input.skip_if(delimiter)) {
      if (!with_mds || find_front(up_to_delimiter(input.peek(longest_front)))) return true;
      draft.append(delimiter, 0);
    }
    if (draft.failed()) sink.deliver(draft);
  }
  return false;
}

// The last resort for text that no layout took.
void refuse_unread_dump(Draft& draft) {
  if (const auto sign = find_sign_of_dump(draft.message.data)) {
    draft.fail(sign->line, fmt::format("this looks like a dump, not like a message, but {}; remove what is in the way, "
                                       "or pass --raw if the text itself is the message",
                                       sign->obstacle));
  }
}

}  // namespace

void read_binary(Input& input, Sink& sink) {
  bool delimited = false;
  do {
    Draft draft = sink.start(delimited ? "rfhutil" : "raw", 0);
    const bool with_md = read_front(input, draft);
    const bool damaged = !with_md && was_printed_as_text(up_to_delimiter(input.peek(longest_front)));
    delimited = read_data(input, draft, with_md, sink);
    if (delimited) draft.message.form = "rfhutil";
    if (damaged) draft.fail(0, printed_as_text);
    if (!with_md && !draft.failed()) refuse_unread_dump(draft);
    sink.deliver(draft);
  } while (delimited && !input.at_end() && sink.wants_more());
}

}  // namespace psgate::codec::dump
