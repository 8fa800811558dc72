#include "codec/dump/source_text.hpp"

namespace psgate::codec::dump {

Draft try_value(std::string_view text, ReadValue read) {
  Input input(text.substr(0, trial_size));
  Draft draft({}, 0, trial_size);
  read(input, draft);
  return draft;
}

std::optional<std::size_t> find_first_value(std::string_view head, FindValue find, ReadValue read) {
  constexpr std::size_t most_lines_above = 6, shortest_further_down = 16;
  for (std::size_t lines_above = 0; !head.empty(); lines_above += take_line(head).empty() ? 0 : 1) {
    const auto start = find(head);
    if (!start) continue;
    if (lines_above <= most_lines_above) return 0;
    // A long text that merely mentions a few bytes is a message itself.
    const Bytes bytes = try_value(head.substr(*start), read).message.data;
    if (starts_as_mq_structure(bytes) || bytes.size() >= shortest_further_down) return 0;
  }
  return std::nullopt;
}

void read_values(Input& input, Sink& sink, FindValue find, ReadValue read) {
  while (sink.wants_more() && !input.at_end()) {
    if (const auto start = find(input.peek(longest_preamble + trial_size))) {
      sink.pass_over(input.peek(*start), input.line_number());
      input.skip(*start);
      Draft draft = sink.start({}, input.line_number());
      read(input, draft);
      sink.deliver(draft);
      if (!draft.failed()) continue;
    }
    const std::size_t line = input.line_number();
    while (input.line_number() == line) {
      const auto other = input.next_line();
      if (!other) break;
      sink.pass_over(other->text, line);
    }
  }
}

}  // namespace psgate::codec::dump
