// Nothing but digits, on one line or many: plain hex and base64.
#include "codec/dump/digit_codes.hpp"
#include "codec/dump/layout.hpp"
#include "codec/dump/signs.hpp"

namespace psgate::codec::dump {
namespace {

template <class Code>
Bytes start_of(std::string_view text) {
  return decode_start(text, Code::form == Hex::form);
}

// The line's digits, if they are an MQ header's; a label such as "data:" may come before them.
template <class Code>
std::optional<std::string_view> header_in(std::string_view line) {
  constexpr std::size_t longest_label = 200, telling = 64;
  std::string_view word = line;
  const bool is_one_word = take_word(word).size() == line.size();
  if (starts_as_mq_structure(start_of<Code>(line)) && (is_one_word || is_coded<Code>(line))) return line;
  const auto header = find_sure_header(line.substr(0, longest_label + telling));
  if (!header || header->in_hex != (Code::form == Hex::form) || continues_groups(line, header->offset)) {
    return std::nullopt;
  }
  const std::string_view digits = line.substr(header->offset);
  return is_coded<Code>(digits) ? std::optional(digits) : std::nullopt;
}

template <class Code>
class DigitsReader {
 public:
  explicit DigitsReader(Sink& sink) : sink_(sink) {}

  void read(const Line& line) {
    std::string_view text = line.partial ? line.text : trimmed(line.text);
    if (text.empty() || is_closing_word(text, line.number)) return;
    if (const auto header = line.partial || last_line_ == 0 ? std::nullopt : header_in_further(text)) {
      text = *header;
      if (draft_ && end_.lies_between(draft_->message.data, start_of<Code>(text))) finish();
      if (draft_ && holds_only_md()) stray_line_ = 0;
    }
    const bool coded = is_coded<Code>(text);
    if (!draft_ && !coded && last_line_ != 0) return sink_.pass_over(text, line.number);
    if (!draft_) draft_ = sink_.start(Code::form, line.number);
    if (coded && stray_line_ != 0) {
      draft_->fail(stray_line_, fmt::format("the line is not {}, yet more follows", Code::form));
    } else if (coded || (stray_line_ == 0 && is_mostly_coded(text))) {
      read_symbols(text, line);
    } else {
      read_other(text, line.number);
    }
    if (draft_->failed()) sink_.deliver(*draft_);
    // Padding ends a message, so a file can hold several.
    if (coded && text.ends_with('=') && !line.partial && !holds_only_md()) finish();
  }

  void finish() {
    if (!draft_) return;
    draft_->append(Code::decode(pending_), last_line_);
    if (pending_.size() == 1) draft_->fail(last_line_, "the text ends in the middle of a byte; is it cut?");
    sink_.deliver(*draft_);
    draft_.reset();
    pending_.clear();
    stray_line_ = 0;
    end_ = {};
  }

 private:
  // A line of digits is data from its start, even if a header lies further on in it.
  static std::optional<std::string_view> header_in_further(std::string_view text) {
    const bool is_bare = is_coded<Code>(text) && text.find('=') >= text.size() - std::min<std::size_t>(text.size(), 2);
    return is_bare ? std::optional(text) : header_in<Code>(text);
  }

  // Programs print the MQMD apart from the data.
  [[nodiscard]] bool holds_only_md() const {
    const Bytes& data = draft_->message.data;
    return (data.size() == Md::version1_size || data.size() == Md::version2_size) && md_coding(data);
  }

  void read_other(std::string_view text, std::size_t line) {
    if (stray_line_ == 0) stray_line_ = line;
    if (line == last_line_ + 1 && seems_to_continue_digits(text)) {
      draft_->fail(line,
                   fmt::format("{} seems to go on with the message, but is not only {}", quoted(text), Code::form));
    }
    sink_.pass_over(text, line);
  }

  // "Thanks" is base64 too.
  [[nodiscard]] bool is_closing_word(std::string_view text, std::size_t line) const {
    if (last_line_ == 0 || text.size() >= 16 || !std::ranges::all_of(text, is_letter)) return false;
    if (Code::form == Base64::form && !may_be_wrapped_ && std::ranges::all_of(text.substr(1), is_lower)) return true;
    return !draft_ || stray_line_ != 0 || (line > last_line_ + 1 && text.size() % Code::group_size != 0);
  }

  // A damaged line of data rather than a prompt or a remark.
  [[nodiscard]] bool is_mostly_coded(std::string_view text) const {
    if (last_line_ == 0) return true;
    std::string_view rest = text;
    const std::string_view label = take_while(rest, is_letter);
    if (label.size() > 2 && !is_coded<Code>(label) && !rest.empty() && is_one_of(rest[0], " :=")) return false;
    if (Code::separators.empty() && text.find_first_of(" @$") != npos) return false;
    const auto others =
        std::ranges::count_if(text, [](char c) { return !Code::is_symbol(c) && !is_one_of(c, Code::separators); });
    return static_cast<std::size_t>(others) * 5 <= text.size() && std::ranges::any_of(text, is_alphanumeric);
  }

  void read_symbols(std::string_view text, const Line& line) {
    constexpr std::size_t pem_width = 64, mime_width = 76;
    const std::size_t last_width = std::exchange(width_, text.size());
    may_be_wrapped_ = width_ == last_width || width_ == pem_width || width_ == mime_width;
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
  MessageEnd end_;
  std::size_t last_line_ = 0, stray_line_ = 0, width_ = 0;
  bool may_be_wrapped_ = false;
};

// Without a header to go by, only a few lines of other text may stand above and below the digits. Since an id, a hash
// or a certificate in a text message looks the same, those lines must frame them, or the digits must spell text.
template <class Code>
std::optional<std::size_t> find_bare_digits(std::string_view head) {
  constexpr std::size_t most_other_lines = 6;
  std::optional<std::string_view> first;
  std::size_t other_lines = 0;
  bool is_framed = false;
  for (std::string_view rest = head; !rest.empty() && other_lines <= most_other_lines;) {
    const std::string_view line = trimmed(take_line(rest));
    if (line.empty()) continue;
    const bool coded = is_coded<Code>(line);
    if (!first && coded && Code::is_convincing(line)) {
      first = line;
    } else if (!coded || !first) {
      // Digits that did not convince might be the start of the message, and must not be dropped as a title.
      if (coded && line.size() >= 8 && line.size() % Code::group_size == 0) return std::nullopt;
      if (line.size() >= shortest_wrapped_line && is_coded<Base64>(line)) return std::nullopt;
      is_framed = is_framed || is_frame(line);
      ++other_lines;
    }
  }
  if (!first || other_lines > most_other_lines) return std::nullopt;
  const bool is_dump = other_lines == 0 || is_framed || reads_as_text(start_of<Code>(*first));
  return is_dump ? std::optional(offset_in(head, *first)) : std::nullopt;
}

template <class Code>
std::optional<std::size_t> find_digits(std::string_view head) {
  const auto bare = find_bare_digits<Code>(head);
  for (std::string_view rest = head; !rest.empty() && (!bare || offset_in(head, rest) <= *bare);) {
    if (const auto header = header_in<Code>(trimmed(take_line(rest)))) return offset_in(head, *header);
  }
  return bare;
}

}  // namespace

const Layout hex_layout{find_digits<Hex>, read_lines<DigitsReader<Hex>>};
const Layout base64_layout{find_digits<Base64>, read_lines<DigitsReader<Base64>>};

}  // namespace psgate::codec::dump
