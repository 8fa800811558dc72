// Nothing but digits, on one line or many: plain hex and base64.
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "codec/dump/layout.hpp"

namespace psgate::codec::dump {
namespace {

constexpr std::size_t shortest_wrapped_line = 60;

struct Hex {
  static constexpr std::string_view form = "hex", separators = " \t:-";
  static constexpr std::size_t group_size = 2;

  static bool is_symbol(char c) { return is_hex(c); }
  static Bytes decode(std::string_view digits) {
    Bytes bytes;
    take_hex(digits, bytes);
    return bytes;
  }
  // Unlike a number, a word, a time or a UUID.
  static bool is_convincing(std::string_view line) {
    if (line.size() < 8 || line.find_first_of(":-") != npos) return false;
    if (std::ranges::any_of(line, is_letter)) return std::ranges::any_of(line, is_digit);
    return line.size() >= 32;
  }
};

struct Base64 {
  static constexpr std::string_view form = "base64", separators{};
  static constexpr std::size_t group_size = 4;

  static bool is_symbol(char c) { return is_alphanumeric(c) || is_one_of(c, "+/="); }
  static Bytes decode(std::string_view symbols) {
    namespace iterators = boost::archive::iterators;
    using Decoder = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
    symbols = symbols.substr(0, symbols.find('='));
    Bytes bytes(symbols.size() * 3 / 4, '\0');
    Decoder decoder(symbols.data());
    for (char& byte : bytes) {
      byte = *decoder;
      ++decoder;
    }
    return bytes;
  }
  // Unlike a word, a path or name=value.
  static bool is_convincing(std::string_view line) {
    const std::size_t padding = line.size() - std::min(line.size(), line.find('='));
    if (line.size() % group_size != 0 || padding > 2 || (padding > 0 && !line.ends_with('='))) return false;
    if (padding > 0) return line.size() >= 8;
    const bool mixed = std::ranges::any_of(line, is_upper) && std::ranges::any_of(line, is_lower);
    return line.size() >= 16 && mixed &&
           (line.size() >= shortest_wrapped_line || std::ranges::all_of(decode(line), is_printable));
  }
};

template <class Code>
bool is_coded(std::string_view line) {
  return std::ranges::all_of(line, [](char c) { return Code::is_symbol(c) || is_one_of(c, Code::separators); }) &&
         std::ranges::any_of(line, Code::is_symbol);
}

template <class Code>
class DigitsReader {
 public:
  explicit DigitsReader(Sink& sink) : sink_(sink) {}

  void read(const Line& line) {
    const std::string_view text = line.partial ? line.text : trimmed(line.text);
    if (text.empty()) return;
    if (is_closing_word(text, line.number)) return;
    const bool coded = is_coded<Code>(text);
    if (!draft_ && !coded && last_line_ != 0) return;
    if (!draft_) draft_ = sink_.start(Code::form, line.number);
    if (coded && stray_line_ != 0) {
      draft_->fail(stray_line_, fmt::format("the line is not {}, yet more follows", Code::form));
    } else if (coded || (stray_line_ == 0 && is_mostly_coded(text))) {
      read_symbols(text, line);
    } else if (stray_line_ == 0) {
      stray_line_ = line.number;
    }
    if (draft_->failed()) sink_.deliver(*draft_);
    // Padding ends a message, so a file can hold several.
    if (coded && text.ends_with('=') && !line.partial) finish();
  }

  void finish() {
    if (!draft_) return;
    draft_->append(Code::decode(pending_), last_line_);
    if (pending_.size() == 1) draft_->fail(last_line_, "the text ends in the middle of a byte; is it cut?");
    sink_.deliver(*draft_);
    draft_.reset();
    pending_.clear();
    stray_line_ = 0;
  }

 private:
  // "Thanks" is base64 too.
  [[nodiscard]] bool is_closing_word(std::string_view text, std::size_t line) const {
    if (last_line_ == 0 || text.size() >= 16 || !std::ranges::all_of(text, is_letter)) return false;
    return !draft_ || stray_line_ != 0 || (line > last_line_ + 1 && text.size() % Code::group_size != 0);
  }

  // A damaged line of data rather than a prompt or a remark.
  [[nodiscard]] bool is_mostly_coded(std::string_view text) const {
    if (last_line_ == 0) return true;
    if (Code::separators.empty() && text.find_first_of(" @$") != npos) return false;
    const auto others =
        std::ranges::count_if(text, [](char c) { return !Code::is_symbol(c) && !is_one_of(c, Code::separators); });
    return static_cast<std::size_t>(others) * 5 <= text.size() && std::ranges::any_of(text, is_alphanumeric);
  }

  void read_symbols(std::string_view text, const Line& line) {
    last_line_ = line.number;
    while (!text.empty() && !draft_->failed()) {
      pending_ += take_while(text, Code::is_symbol);
      const std::size_t padding = pending_.find('=');
      const bool padded_early = padding != npos && pending_.find_first_not_of('=', padding) != npos;
      const std::size_t whole = pending_.size() - pending_.size() % Code::group_size;
      draft_->append(Code::decode(std::string_view(pending_).substr(0, whole)), line.number);
      pending_.erase(0, whole);
      const bool separated = !take_while(text, [](char c) { return is_one_of(c, Code::separators); }).empty();
      if (padded_early) {
        draft_->fail(line.number, "the text goes on after its '='");
      } else if (!separated && !text.empty()) {
        draft_->fail(line.number, fmt::format("expected {} at {}", Code::form, quoted(text)));
      } else if (!Code::separators.empty() && !pending_.empty() && (separated || !line.partial)) {
        draft_->fail(line.number, "a byte has only one of its two hex digits");
      }
    }
  }

  Sink& sink_;
  std::optional<Draft> draft_;
  std::string pending_;  // Less than a group.
  std::size_t last_line_ = 0, stray_line_ = 0;
};

template <class Code>
bool holds_mq_structure(std::string_view text) {
  std::string symbols(text.substr(0, 32));
  std::erase_if(symbols, [](char c) { return is_one_of(c, Code::separators); });
  std::string_view start = symbols;
  return starts_as_mq_structure(Code::decode(take_while(start, Code::is_symbol)));
}

// The line's digits, if they are an MQ header's; a label such as "data:" may come before them.
template <class Code>
std::optional<std::string_view> header_in(std::string_view line) {
  if (holds_mq_structure<Code>(line)) return line;
  constexpr std::size_t longest_label = 200;
  for (std::size_t at = 1; at < std::min(line.size(), longest_label); ++at) {
    const std::string_view label = line.substr(0, at), rest = line.substr(at);
    const bool ends_label = label.ends_with(": ") || label.ends_with("= ") || label.ends_with('=') || label == "0x";
    if (ends_label && holds_mq_structure<Code>(rest) && is_coded<Code>(rest)) return rest;
  }
  return std::nullopt;
}

// Without a header to go by, only a few lines of other text may stand above and below the digits.
template <class Code>
std::optional<std::size_t> find_digits(std::string_view head) {
  constexpr std::size_t most_other_lines = 6;
  const auto offset_of = [head](std::string_view part) { return static_cast<std::size_t>(part.data() - head.data()); };
  std::optional<std::size_t> start;
  std::size_t other_lines = 0;
  for (std::string_view rest = head; !rest.empty() && other_lines <= most_other_lines;) {
    const std::string_view line = trimmed(take_line(rest));
    if (line.empty()) continue;
    if (!start) {
      if (const auto header = header_in<Code>(line)) return offset_of(*header);
    }
    const bool coded = is_coded<Code>(line);
    if (!start && coded && Code::is_convincing(line)) {
      start = offset_of(line);
    } else if (!coded || !start) {
      // Digits that did not convince might be the start of the message, and must not be dropped as a title.
      if (coded && line.size() >= 8 && line.size() % Code::group_size == 0) return std::nullopt;
      if (line.size() >= shortest_wrapped_line && is_coded<Base64>(line)) return std::nullopt;
      ++other_lines;
    }
  }
  return other_lines <= most_other_lines ? start : std::nullopt;
}

}  // namespace

const Layout hex_layout{find_digits<Hex>, read_lines<DigitsReader<Hex>>};
const Layout base64_layout{find_digits<Base64>, read_lines<DigitsReader<Base64>>};

}  // namespace psgate::codec::dump
