// Hex or base64 inside a line of a program or a log: in quotes, in Node's <Buffer>, or as one word among others.
#include "codec/dump/digit_codes.hpp"
#include "codec/dump/signs.hpp"
#include "codec/dump/source_text.hpp"
#include "codec/dump/web_text.hpp"

namespace psgate::codec::dump {
namespace {

constexpr std::string_view node_buffer = "<Buffer ", triple_quote = R"(""")";

// Node shows only the first 50 bytes, and then how many more there are.
void read_node_buffer(Input& input, Draft& draft) {
  draft.message.form = Hex::form;
  input.skip(node_buffer.size());
  for (; !draft.failed(); input.skip(2)) {
    input.skip_any_of(" \r\n");
    if (input.skip_if(">")) return;
    const std::string_view digits = input.peek(2);
    if (digits.size() < 2 || !is_hex(digits[0]) || !is_hex(digits[1])) {
      return draft.fail(input.line_number(),
                        fmt::format("the Buffer breaks off at {}; print its toString('hex')", quoted(input.peek(24))));
    }
    draft.append(Hex::decode(digits), input.line_number());
  }
}

// Decodes symbols as they come, holding back less than a group.
template <class Code>
class SymbolDecoder {
 public:
  explicit SymbolDecoder(Draft& draft) : draft_(draft) { draft.message.form = Code::form; }

  std::size_t read_run(Input& input) {
    std::size_t count = 0;
    while (!draft_.failed()) {
      std::string_view window = input.peek(trial_size);
      const std::string_view symbols = take_while(window, Code::is_symbol);
      if (symbols.empty()) break;
      add(symbols, input.line_number());
      count += symbols.size();
      input.skip(symbols.size());
    }
    return count;
  }

  void add(std::string_view symbols, std::size_t line) {
    // Each part of a joined string may have padding of its own.
    for (const char symbol : symbols) {
      if (symbol != '=') pending_ += symbol;
      if (symbol == '=' || pending_.size() == Code::group_size) flush(line);
    }
  }

  void flush(std::size_t line) {
    if (pending_.size() == 1) draft_.fail(line, "the digits end in the middle of a byte; are they cut?");
    draft_.append(Code::decode(std::exchange(pending_, {})), line);
  }

 private:
  Draft& draft_;
  std::string pending_;
};

std::size_t size_of_string_quote(std::string_view text) {
  return text.starts_with(triple_quote) || text.starts_with("'''") ? triple_quote.size() : size_of_quote(text);
}

template <class Code>
void read_part(Input& input, Draft& draft, SymbolDecoder<Code>& decoder) {
  const std::size_t line = input.line_number();
  input.skip(size_of_string_quote(input.peek(3)));
  if (Code::form == Hex::form) input.skip_if("0x");
  while (!draft.failed()) {
    decoder.read_run(input);
    const std::string_view ahead = input.peek(16);
    if (ahead.empty()) return draft.fail(line, "the string has no closing quote; is it cut?");
    if (const std::size_t quote = size_of_string_quote(ahead)) return input.skip(quote);
    if (is_one_of(ahead[0], " \t\r\n>") || is_one_of(ahead[0], Code::separators)) {
      input.skip(1);
    } else if (!input.skip_if("\\n") && !input.skip_if("\\r") && !input.skip_if("\\")) {
      draft.fail(input.line_number(), fmt::format("expected {} at {}", Code::form, quoted(input.peek(16))));
    }
  }
}

template <class Code>
bool skip_to_next_digits(Input& input, Draft& draft, MessageEnd& end) {
  const std::string_view window = input.peek(trial_size);
  std::string_view ahead = window;
  const std::string glue = take_glue(ahead, " \t\r\n>+\\.&_|,");
  if (!ahead.empty() && is_one_of(ahead[0], "Xxb") && size_of_quote(ahead.substr(1)) > 0) take(ahead, 1);
  const bool is_joined = has_any(glue, {"+"});
  const std::size_t quote = size_of_string_quote(ahead), start = window.size() - ahead.size();
  if (quote == 0) {
    if (is_joined) draft.fail(input.line_number(), "the string is joined to something that is not a string");
    return false;
  }
  take(ahead, quote);
  if (!is_joined && end.lies_between(draft.message.data, decode_start(ahead, Code::form == Hex::form))) return false;
  if (has_any(glue, {","})) {
    // It may be a list of parts, a further argument or the next key.
    const std::string_view part = take_while(ahead, [](char c) { return Code::is_symbol(c) || c == ' '; });
    const std::size_t closing = size_of_quote(ahead);
    if (part.empty() || part.starts_with("base64") || (closing == 0 && !ahead.empty())) return false;
    if (trimmed(ahead.substr(closing)).starts_with(':')) return false;
  }
  input.skip(start);
  return true;
}

template <class Code>
void read_parts(Input& input, Draft& draft) {
  SymbolDecoder<Code> decoder(draft);
  MessageEnd end;
  do {
    read_part(input, draft, decoder);
  } while (!draft.failed() && skip_to_next_digits<Code>(input, draft, end));
  decoder.flush(input.line_number());
}

// The start of the string that opens the text.
std::string_view content_of(std::string_view text) {
  take(text, size_of_string_quote(text));
  take_while(text, [](char c) { return is_one_of(c, " \t\r\n\\"); });
  take_prefix(text, "0x");
  return take_while(text, [](char c) { return Base64::is_symbol(c) || is_one_of(c, Hex::separators); });
}

void read_digit_string(Input& input, Draft& draft) {
  const std::string_view start = input.peek(trial_size);
  if (start.starts_with(node_buffer)) return read_node_buffer(input, draft);
  is_coded<Hex>(content_of(start)) ? read_parts<Hex>(input, draft) : read_parts<Base64>(input, draft);
}

// Without an MQ header, only the code around a string shows that it stands for bytes.
bool is_marked_as_bytes(std::string_view before, std::string_view string) {
  const std::string_view content = content_of(string);
  const std::string_view after = trimmed(string.substr(offset_in(string, content) + content.size()));
  const bool in_hex = is_coded<Hex>(content);
  if (before == "X" || before == "x") return in_hex;
  if (before.ends_with("Buffer.from(")) return has_any(string, {in_hex ? "hex" : "base64"}) && !content.empty();
  if (before.ends_with('(')) {
    const std::string call = in_small_letters(before);
    return in_hex ? has_any(call, {"fromhex(", "unhexlify(", "parsehex", "decodehex(", "hextoraw(", "fromhexstring("})
                  : is_coded<Base64>(content) &&
                        has_any(call, {"b64decode(", "getdecoder().decode(", "frombase64string("});
  }
  return in_hex && trimmed(after.substr(size_of_quote(after))).starts_with('+') && reads_as_text(Hex::decode(content));
}

std::optional<std::size_t> find_digit_string(std::string_view text) {
  const auto [line, margin] = preamble_of(text);
  if (const std::size_t at = line.find(node_buffer); at != npos) {
    if (!decode_start(text.substr(at + node_buffer.size()), true).empty()) return at;
  }
  for (std::size_t at = margin; at < line.size(); ++at) {
    if (size_of_quote(line.substr(at)) == 0) continue;
    const std::string_view string = text.substr(at, trial_size);
    const auto is_header = [&] {
      const std::string_view content = content_of(string);
      if (!starts_as_mq_structure(decode_start(content, is_coded<Hex>(content)))) return false;
      return surely_starts_as_mq_structure(try_value(string, read_digit_string).message.data);
    };
    if (is_header() || is_marked_as_bytes(line.substr(margin, at - margin), string)) return at;
  }
  return std::nullopt;
}

// As when a form or a log has turned the line ends into blanks.
bool starts_with_more_base64(std::string_view text) {
  constexpr std::size_t shortest_unpadded = 16;
  if (take_blanks(text) == 0) return false;
  const std::string_view word = take_while(text, Base64::is_symbol);
  if (!is_coded<Base64>(word) || is_coded<Hex>(word) || find_sure_header(word)) return false;
  if (word.ends_with('=')) return word.size() % Base64::group_size == 0;
  return word.size() >= shortest_unpadded && word.find('=') == npos;
}

template <class Code>
void read_word(Input& input, Draft& draft) {
  constexpr std::size_t widest_group = 8;
  SymbolDecoder<Code> decoder(draft);
  const std::size_t width = decoder.read_run(input);
  while (width <= widest_group && !draft.failed()) {
    std::string_view ahead = input.peek(2 * widest_group);
    const std::size_t gap = take_while(ahead, [](char c) { return is_one_of(c, Code::separators); }).size();
    const std::string_view group = take_while(ahead, is_alphanumeric);
    if (gap == 0 || group.size() > width || !is_coded<Code>(group)) break;
    input.skip(gap);
    decoder.read_run(input);
  }
  if (Code::form == Base64::form && width >= shortest_wrapped_line && starts_with_more_base64(input.peek(trial_size))) {
    draft.fail(input.line_number(), "more base64 follows after a blank; join the parts, or give each its own line");
  }
  const std::string_view after = trimmed(input.peek(16));
  if (after.starts_with("..") || after.starts_with("\u2026") || has_any(in_small_letters(after), {"trunc"})) {
    draft.fail(input.line_number(), "the log shows only the start of the message");
  } else if (const std::string_view next = input.peek(16);
             !next.empty() && !is_one_of(next[0], " \t\r\n,;.)]}>|&") && size_of_quote(next) == 0) {
    draft.fail(input.line_number(), fmt::format("expected {} at {}", Code::form, quoted(next)));
  }
  decoder.flush(input.line_number());
}

void read_digit_word(Input& input, Draft& draft) {
  starts_as_mq_structure(decode_start(input.peek(trial_size), true)) ? read_word<Hex>(input, draft)
                                                                     : read_word<Base64>(input, draft);
}

std::optional<std::size_t> find_digit_word(std::string_view text) {
  const std::string_view line = preamble_of(text).first;
  const auto header = find_sure_header(line);
  // Groups with a text column are rows, of which this would be only the first.
  if (!header || continues_groups(line, header->offset) ||
      has_any(line.substr(header->offset), {"RFH", "DLH", "MD  "})) {
    return std::nullopt;
  }
  return header->offset;
}

// Nothing marks the end of these forms, and a program may add to them in ways that are not followed here.
template <ReadValue Read>
void read_to_sure_end(Input& input, Draft& draft) {
  Read(input, draft);
  std::string_view ahead = input.peek(longest_preamble);
  take_line(ahead);
  const std::string_view next = take_line(ahead);
  if (seems_to_continue_digits(next) && !find_digit_string(next)) {
    draft.fail(input.line_number() + 1,
               fmt::format("{} seems to go on with the message; join the parts", quoted(next)));
  }
}

}  // namespace

const Layout digit_string_layout = layout_of_values<find_digit_string, read_to_sure_end<read_digit_string>>();
const Layout digit_word_layout = layout_of_values<find_digit_word, read_to_sure_end<read_digit_word>>();

}  // namespace psgate::codec::dump
