#include "fuzz/input.hpp"

#include <cassert>

#include "codec/reader.hpp"
#include "codec/writer.hpp"

namespace psgate::fuzz {

using namespace codec;

Coding coding_from(char selector) {
  constexpr std::int32_t pages[] = {819, 1208, 500, 37, 943, 939, 930, 1200, 850, 1399, 1392, 65535, 0, -1};
  const auto byte = static_cast<std::uint8_t>(selector);
  return {byte % 2 == 0 ? encodings::big_endian : encodings::little_endian, pages[byte / 2U % std::size(pages)]};
}

char selector_of(Coding coding) {
  for (char selector = 0;; ++selector) {
    if (coding_from(selector) == coding) return selector;
    assert(selector < 127);
  }
}

std::optional<MessageInput> read_message(ByteView input, std::optional<std::string_view> format) {
  const std::size_t start = format ? 2 : 2 + Label::format_width;
  if (input.size() < start) return std::nullopt;
  const Label label{std::string(format ? *format : trim_padding(input.substr(2, Label::format_width))),
                    coding_from(input[0])};
  return MessageInput{{label, input.substr(start)}, coding_from(input[1])};
}

std::vector<Step> read_steps(ByteView input) {
  constexpr unsigned action_count = static_cast<unsigned>(Step::Action::crash) + 1;
  std::vector<Step> steps;
  for (Reader reader(input, {}); reader.remaining() >= Step::header_size;) {
    Step& step = steps.emplace_back();
    std::uint8_t action = 0;
    std::uint32_t length = 0;
    reader.integer("Action", action);
    reader.integer("Flags", step.flags);
    reader.integer("Argument", step.argument);
    reader.integer("Length", length);
    step.action = static_cast<Step::Action>(action % action_count);
    step.data = reader.take("Data", std::min<std::size_t>(length, reader.remaining()));
  }
  return steps;
}

Bytes write_step(const Step& step) {
  Writer writer({});
  writer.integer("Action", step.action);
  writer.integer("Flags", step.flags);
  writer.integer("Argument", step.argument);
  writer.integer("Length", static_cast<std::uint32_t>(step.data.size()));
  writer.append(step.data);
  return writer.finish().value();
}

std::int64_t Part::number() const { return parse_number<std::int64_t>(data).value_or(0); }

std::optional<std::pair<Md, ByteView>> Part::message() const {
  Reader reader(data, {});
  auto md = read<Md>(reader);
  if (!md) return std::nullopt;
  return std::pair(std::move(*md), reader.rest());
}

std::vector<Part> read_parts(ByteView input) {
  constexpr std::size_t most_parts = 128;
  std::vector<Part> parts;
  for (std::size_t at = input.find(Part::mark); at != ByteView::npos && parts.size() < most_parts;) {
    const std::size_t start = at + Part::mark.size();
    at = input.find(Part::mark, start);
    const ByteView part = input.substr(start, at - start);
    if (!part.empty()) parts.push_back({part.front(), part.substr(1)});
  }
  return parts;
}

}  // namespace psgate::fuzz
