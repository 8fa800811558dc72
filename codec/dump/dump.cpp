#include "codec/dump/dump.hpp"

#include <istream>

#include "codec/dump/layout.hpp"
#include "codec/dump/wrapping.hpp"

namespace psgate::codec {
namespace dump {
namespace {

// Those with the surest signs come first.
constexpr std::array layouts = {&dmpmqmsg_layout, &ruler_layout,        &listing_layout,   &trace_layout,
                                &ispf_layout,     &digit_string_layout, &literal_layout,   &array_layout,
                                &hex_layout,      &base64_layout,       &digit_word_layout};

// The text in which to look for a layout. What follows a NUL is some message's own business.
std::string text_head(ByteView bytes) {
  Input input(bytes);
  input.decode_as_text();
  const std::string_view text = input.peek(npos);
  const std::size_t nul = text.find('\0');
  return std::string(nul == npos ? text : text.substr(0, text.rfind('\n', nul) + 1));
}

bool starts_as_xml_or_json(std::string_view text) {
  const auto is_space = [](char c) { return is_one_of(c, " \t\r\n"); };
  take_while(text, is_space);
  if (take_prefix(text, "<Buffer ")) return text.size() < 2 || !is_hex(text[0]) || !is_hex(text[1]);
  if (!take_prefix(text, "{")) return text.starts_with('<');
  take_while(text, is_space);
  return text.starts_with('"');
}

struct Found {
  const Layout* layout;
  std::size_t start;
};

std::optional<Found> find_layout(std::string_view head) {
  for (const Layout* layout : layouts) {
    if (const auto start = layout->find(head)) return Found{layout, *start};
  }
  return std::nullopt;
}

void read_layout(Input& input, Sink& sink, const Found& found) {
  sink.pass_over(input.peek(found.start), 1);
  input.skip(found.start);
  found.layout->read(input, sink);
  sink.finish();
}

bool read_wrapped(Input& input, Sink& sink, std::string_view head) {
  const auto wrapping = find_wrapping(head);
  // A trace's prefixes tell its threads apart.
  if (!wrapping || (!wrapping->from_web_page && (starts_as_xml_or_json(head) || trace_layout.find(head)))) return false;
  Input sample(head);
  const std::string plain_head(unwrap(sample, *wrapping).peek(npos));
  const auto found = starts_as_xml_or_json(plain_head) ? std::nullopt : find_layout(plain_head);
  if (!found) return false;
  if (wrapping->from_web_page) sink.remark("HTML or no-break spaces from a web page were removed");
  input.decode_as_text();
  Input plain = unwrap(input, *wrapping);
  read_layout(plain, sink, *found);
  return true;
}

void read_verbatim(Input& input, Sink& sink) {
  Draft draft = sink.start("raw", 0);
  draft.may_start_with_md = false;
  while (!input.at_end() && !draft.failed()) {
    draft.append(input.peek(Input::chunk_size), 0);
    input.skip(Input::chunk_size);
  }
  sink.deliver(draft);
}

void read_any(Input& input, Sink& sink) {
  const std::string head = text_head(input.peek(Input::chunk_size));
  if (read_wrapped(input, sink, head)) return;
  const auto found = starts_as_xml_or_json(head) ? std::nullopt : find_layout(head);
  if (!found) return read_binary(input, sink);
  input.decode_as_text();
  read_layout(input, sink, *found);
}

}  // namespace
}  // namespace dump

void read_dump(std::istream& input, const std::function<bool(DumpedMessage)>& visit, const DumpOptions& options) {
  dump::Input window(input);
  dump::Sink sink(visit, options);
  const auto read = options.verbatim ? dump::read_verbatim : dump::read_any;
  if (!window.at_end() || !input.bad()) read(window, sink);
  if (input.bad()) {
    dump::Draft rest = sink.start("raw", 0);
    rest.fail(0, "the input could not be read to its end");
    sink.deliver(rest);
  }
}

}  // namespace psgate::codec
