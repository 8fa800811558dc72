#include "codec/dump/source_text.hpp"

#include <utility>

namespace psgate::codec::dump {

namespace {

// Such as `data += ` or `out.append(`.
bool adds_to_earlier_value(std::string_view before) {
  before = trimmed(before);
  return has_any(before, {"+="}) || before.ends_with("ppend(") || before.ends_with("xtend(");
}

// A reader joins the parts that are in its own notation, so what a plus adds here is in another.
bool is_added_to(std::string_view after) {
  take_while(after, [](char c) { return is_one_of(c, " \t)]}"); });
  return after.starts_with('+');
}

}  // namespace

std::string take_glue(std::string_view& text, std::string_view characters) {
  std::string glue;
  for (;;) {
    glue += take_while(text, [characters](char c) { return is_one_of(c, characters); });
    const bool to_line_end = text.starts_with("//") || text.starts_with('#') || text.starts_with("--");
    if (to_line_end) {
      take(text, text.find('\n'));
    } else if (text.starts_with("/*")) {
      take(text, text.find("*/"));
      take(text, 2);
    } else {
      return glue;
    }
  }
}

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
  bool has_read_one = false;
  while (sink.wants_more() && !input.at_end()) {
    if (const auto start = find(input.peek(longest_preamble + trial_size))) {
      sink.pass_over(input.peek(*start), input.line_number());
      const bool is_sequel = std::exchange(has_read_one, true) && adds_to_earlier_value(input.peek(*start));
      input.skip(*start);
      Draft draft = sink.start({}, input.line_number());
      read(input, draft);
      if (is_sequel) draft.fail(draft.message.line, "this seems to go on with the message above; join the parts");
      if (is_added_to(input.peek(trial_size))) {
        draft.fail(input.line_number(), "the bytes are joined to something in another notation; write all in one");
      }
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
