// The files of dmpmqmsg and qload: the first letter of a line says what it holds.
#include <bitset>

#include "codec/dump/layout.hpp"
#include "codec/dump/md_fields.hpp"
#include "codec/dump/web_text.hpp"

namespace psgate::codec {
namespace dump {
namespace {

enum class Style { plain, text_as_hex, only_read, version2 };

struct Attribute {
  std::string_view code, field;
  Style style = Style::plain;
};

constexpr auto attributes = std::to_array<Attribute>({
    {"VER", "Version", Style::version2},
    {"RPT", "Report"},
    {"MST", "MsgType"},
    {"EXP", "Expiry"},
    {"FDB", "Feedback"},
    {"ENC", "Encoding"},
    {"CCS", "CodedCharSetId"},
    {"FMT", "Format"},
    {"PRI", "Priority"},
    {"PER", "Persistence"},
    {"MSI", "MsgId"},
    {"COI", "CorrelId"},
    {"BOC", "BackoutCount"},
    {"RTQ", "ReplyToQ"},
    {"RTM", "ReplyToQMgr"},
    {"USR", "UserIdentifier"},
    {"ACC", "AccountingToken"},
    {"AIX", "ApplIdentityData", Style::text_as_hex},
    {"AID", "ApplIdentityData", Style::only_read},
    {"PAT", "PutApplType"},
    {"PAN", "PutApplName"},
    {"PTD", "PutDate"},
    {"PTT", "PutTime"},
    {"AOX", "ApplOriginData", Style::text_as_hex},
    {"AOD", "ApplOriginData", Style::only_read},
    {"GRP", "GroupId", Style::version2},
    {"MSQ", "MsgSeqNumber", Style::version2},
    {"OFF", "Offset", Style::version2},
    {"MSF", "MsgFlags", Style::version2},
    {"ORL", "OriginalLength", Style::version2},
});

// An A line cannot hold a line end. Such a value follows in hex, in a comment, which other programs pass over.
constexpr std::string_view exact_value = "* Exactly ";
constexpr std::size_t code_size = 3;

const Attribute* find_attribute(std::string_view code) {
  if (code.size() != code_size) return nullptr;
  const auto* found = std::ranges::find_if(attributes, [code](const Attribute& attribute) {
    return attribute.code[0] == code[0] && attribute.code[1] == code[1] && attribute.code[2] == code[2];
  });
  return found == attributes.end() ? nullptr : found;
}

// The line's letter, or NUL if it does not start as this layout's lines do.
char kind_of(std::string_view line) {
  if (line.empty() || (line.size() > 1 && line[1] != ' ')) return '\0';
  if (line[0] == 'N') return trimmed(line).size() == 1 ? 'N' : '\0';
  if (line[0] != 'A') return is_one_of(line[0], "XST") ? line[0] : '\0';
  take(line, 2);
  return take_while(line, is_upper).size() == code_size && (line.empty() || line[0] == ' ') ? 'A' : '\0';
}

// Such as the end of a wrapped X line, or one with something in front.
bool looks_like_data_line(std::string_view line) {
  if (has_hex_run(line, 16)) return true;
  line = trimmed(line);
  if (take_last_while(line, is_hex).size() < 2) return false;
  line = trimmed(line);
  return line.empty() || in_small_letters(take_last_while(line, is_alphanumeric)) == "x";
}

class DmpmqmsgReader {
 public:
  explicit DmpmqmsgReader(Sink& sink) : sink_(sink) {}

  void read(const Line& line) {
    const char kind = kind_of(line.text);
    std::string_view value = line.text;
    take(value, 2);
    if (line.partial) {
      if (!draft_) start(line);
      draft_->fail(line.number, fmt::format("the line is longer than {} bytes", Input::longest_line));
      has_data_ = true;
    } else if (kind == 'A') {
      read_attribute(value, line);
    } else if (kind == 'N') {
      start(line);
    } else if (kind != '\0') {
      read_data(kind, value, line);
    } else {
      read_other(line);
    }
    if (draft_ && draft_->failed()) deliver();
  }

  void finish() {
    if (!draft_) return;
    if (!has_data_) draft_->fail(draft_->message.line, "no data line follows the start of this message; is it cut?");
    deliver();
  }

 private:
  void start(const Line& line) {
    finish();
    draft_ = sink_.start("dmpmqmsg", line.number);
    draft_->may_start_with_md = false;
    seen_.reset();
    has_data_ = false;
    stray_line_ = 0;
  }

  void deliver() {
    if (draft_->message.md) settle_version(*draft_->message.md);
    sink_.deliver(*draft_);
  }

  void read_attribute(std::string_view text, const Line& line) {
    const std::string_view code = take(text, code_size);
    take(text, 1);
    const Attribute* attribute = find_attribute(code);
    const auto index = attribute != nullptr ? static_cast<std::size_t>(attribute - attributes.data()) : 0;
    if (!draft_ || has_data_ || (attribute != nullptr && seen_[index])) start(line);
    // The version is written only when it is 2.
    if (!draft_->message.md) draft_->message.md = Md{.version = 1};
    if (attribute == nullptr) return draft_->warn(line.number, fmt::format("unknown attribute {} ignored", code));
    seen_.set(index);
    set(*attribute, text, attribute->style == Style::text_as_hex, line);
  }

  void set(const Attribute& attribute, std::string_view value, bool in_hex, const Line& line) {
    if (draft_->failed() || value.empty()) return;
    std::string_view digits = in_hex ? trimmed(value) : "";
    bytes_.clear();
    take_hex(digits, bytes_);
    if (!digits.empty() ||
        set_field(*draft_->message.md, attribute.field, in_hex ? bytes_ : value) != FieldOutcome::set) {
      if (!trimmed(value).empty())
        draft_->fail(line.number, fmt::format("{} cannot be {}", attribute.field, quoted(value)));
    }
  }

  void read_data(char kind, std::string_view text, const Line& line) {
    if (!draft_) start(line);
    has_data_ = true;
    if (stray_line_ != 0) reject_stray_line();
    if (draft_->failed()) return;
    bytes_.clear();
    std::string_view fault;
    if (kind == 'X') {
      take_blanks(text);
      take_hex(text, bytes_);
      take_blanks(text);
      if (!text.empty() && text[0] != '<') fault = "the X line holds something other than pairs of hex digits";
      if (text.find("> X ", bytes_.size() + 1) != npos) fault = "several X lines share this line";
    } else if (kind == 'T') {
      bytes_.append(text).push_back('\n');
      last_text_line_ = line.number;
    } else if (text = trimmed(text); size_of_quote(text) > 1) {
      fault = "the S line has curly quotes, so a web page or a word processor has changed its text";
    } else if (!take_prefix(text, "\"")) {
      bytes_ = text;
    } else if (!unquote(text)) {
      fault = "the S line does not end at its closing quote";
    }
    draft_->append(bytes_, line.number);
    if (!fault.empty()) draft_->fail(line.number, fault);
  }

  bool unquote(std::string_view text) {
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text[at] == '"') return at + 1 == text.size();
      if (text[at] == '~' && at + 1 < text.size() && is_one_of(text[at + 1], "~\"")) ++at;
      bytes_.push_back(text[at]);
    }
    return false;
  }

  void read_other(const Line& line) {
    std::string_view text = line.text;
    if (text.empty()) return;
    if (text[0] != '*') sink_.pass_over(text, line.number);
    if (!draft_) return;
    if (take_prefix(text, exact_value)) {
      const Attribute* attribute = find_attribute(take_word(text));
      if (attribute != nullptr && draft_->message.md) set(*attribute, text, true, line);
    } else if (text[0] != '*') {
      // A prompt or a remark may follow a message, so this is a fault only if it looks like data or data follows.
      if (stray_line_ == 0) stray_line_ = line.number;
      const bool may_be_wrapped = line.number == last_text_line_ + 1 && last_text_line_ != 0 && !is_frame(text);
      if (may_be_wrapped || looks_like_data_line(text)) reject_stray_line();
    }
  }

  void reject_stray_line() { draft_->fail(stray_line_, "the line starts with none of A, N, X, S, T and *"); }

  Sink& sink_;
  std::optional<Draft> draft_;
  std::bitset<attributes.size()> seen_;
  bool has_data_ = false;
  std::size_t stray_line_ = 0, last_text_line_ = 0;
  Bytes bytes_;
};

std::optional<std::size_t> find_dmpmqmsg(std::string_view head) {
  return find_line(head, [](std::string_view line, std::string_view rest) {
    if (line.starts_with("* QLOAD") || line.starts_with("* DMPMQMSG")) return true;
    const char kind = kind_of(line);
    take(line, 2);
    if (kind == 'A') return find_attribute(line.substr(0, code_size)) != nullptr;
    if (kind == 'X') return take_while(line, is_hex).size() >= 16;
    if (kind == 'S') return line.starts_with('"') && kind_of(take_line(rest)) == 'X';
    return kind == 'N' && is_one_of(kind_of(take_filled_line(rest)), "XST");
  });
}

void write_attribute(std::string& text, const Attribute& attribute, const std::string& value) {
  std::string shown = attribute.style == Style::text_as_hex ? to_hex(value) : value;
  const auto ends_line = [](char c) { return c == '\r' || c == '\n'; };
  const bool inexact = std::ranges::any_of(shown, ends_line);
  std::ranges::replace_if(shown, ends_line, '?');
  text += fmt::format("A {} {}\n", attribute.code, shown);
  if (inexact) text += fmt::format("{}{} {}\n", exact_value, attribute.code, to_hex(value));
}

}  // namespace

const Layout dmpmqmsg_layout{find_dmpmqmsg, read_lines<DmpmqmsgReader>};

}  // namespace dump

std::string write_dmpmqmsg(const std::optional<Md>& md, ByteView data) {
  constexpr std::size_t bytes_per_line = 25;
  std::string text = md ? "" : "N\n";
  for (const dump::Attribute& attribute : dump::attributes) {
    if (!md || attribute.style == dump::Style::only_read) continue;
    if (attribute.style == dump::Style::version2 && md->version < 2) continue;
    dump::write_attribute(text, attribute, dump::get_field(*md, attribute.field));
  }
  do {
    text.append("X ").append(to_hex(dump::take(data, bytes_per_line))).push_back('\n');
  } while (!data.empty());
  text.push_back('\n');
  return text;
}

}  // namespace psgate::codec
