#include "codec/dump/source_text.hpp"

namespace psgate::codec::dump {

Draft try_value(std::string_view text, ReadValue read) {
  Input input(text.substr(0, trial_size));
  Draft draft({}, 0, trial_size);
  read(input, draft);
  return draft;
}

std::optional<std::size_t> find_first_value(std::string_view head, FindValue find) {
  constexpr int most_lines = 1000;
  for (int line = 0; line < most_lines && !head.empty(); ++line, take_line(head)) {
    if (find(head)) return 0;
  }
  return std::nullopt;
}

void read_values(Input& input, Sink& sink, FindValue find, ReadValue read) {
  while (sink.wants_more() && !input.at_end()) {
    if (const auto start = find(input.peek(longest_preamble + trial_size))) {
      input.skip(*start);
      Draft draft = sink.start({}, input.line_number());
      read(input, draft);
      sink.deliver(draft);
      if (!draft.failed()) continue;
    }
    const std::size_t line = input.line_number();
    while (input.line_number() == line && input.next_line()) {
    }
  }
}

}  // namespace psgate::codec::dump
