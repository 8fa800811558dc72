#include "codec/dump/dump.hpp"

#include <istream>

#include "codec/dump/layout.hpp"

namespace psgate::codec {
namespace dump {
namespace {

// Those with the surest signs come first.
constexpr std::array layouts = {&dmpmqmsg_layout, &ruler_layout, &listing_layout, &trace_layout, &ispf_layout,
                                &literal_layout,  &array_layout, &hex_layout,     &base64_layout};

// The text in which to look for a layout. What follows a NUL, or lies in XML or JSON, is some message's own business.
std::string text_head(ByteView bytes) {
  Input input(bytes);
  input.decode_as_text();
  const std::string_view text = input.peek(npos);
  std::string_view start = text;
  take_while(start, [](char c) { return is_one_of(c, " \t\r\n"); });
  if (start.starts_with('<')) return {};
  if (take_prefix(start, "{")) {
    take_while(start, [](char c) { return is_one_of(c, " \t\r\n"); });
    if (start.starts_with('"')) return {};
  }
  const std::size_t nul = text.find('\0');
  return std::string(nul == npos ? text : text.substr(0, text.rfind('\n', nul) + 1));
}

void read_verbatim(Input& input, Sink& sink) {
  Draft draft = sink.start("raw", 0);
  while (!input.at_end() && !draft.failed()) {
    draft.append(input.peek(Input::chunk_size), 0);
    input.skip(Input::chunk_size);
  }
  sink.deliver(draft);
}

void read_any(Input& input, Sink& sink) {
  const std::string head = text_head(input.peek(Input::chunk_size));
  for (const Layout* layout : layouts) {
    if (const auto start = layout->find(head)) {
      input.decode_as_text();
      input.skip(*start);
      return layout->read(input, sink);
    }
  }
  read_binary(input, sink);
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
