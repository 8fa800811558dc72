#include "gateway/tools/rules_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include "codec/inspect/names.hpp"

namespace psgate::gateway::tools {
namespace table {
namespace {

using codec::Result;
using codec::Status;

constexpr std::string_view blanks = " \t\r\x1A";  // The last ends a file that came from DOS or a mainframe.
constexpr std::size_t none = std::string_view::npos, name_width = 48;
constexpr std::int32_t greatest_number = 999'999'999;

// The control data or one rule, with its continuation lines joined.
struct Entry {
  struct Start {
    std::size_t offset, line, column;
  };

  [[nodiscard]] TableFault fault_of(const codec::Error& error) const {
    const std::size_t offset = error.offset.value_or(0);
    const Start& start = *std::prev(std::ranges::upper_bound(starts, offset, {}, &Start::offset));
    return {start.line, start.column + offset - start.offset, codec::printable(error.detail)};
  }

  std::string text;
  std::vector<Start> starts;  // Of its lines.
  bool is_cut_short = false;
};

std::vector<Entry> entries_in(std::string_view text) {
  std::vector<Entry> entries;
  char continuation = 0;
  for (std::size_t number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line = line.substr(0, line.find_last_not_of(blanks) + 1);
    const std::size_t indent = line.find_first_not_of(blanks);
    // In the middle of an entry, an asterisk that is indented belongs to a value.
    if (indent == none || line[continuation != 0 ? 0 : indent] == '*') continue;

    Entry& entry = continuation != 0 ? entries.back() : entries.emplace_back();
    const std::size_t from = continuation == '-' ? 0 : indent;
    continuation = line.ends_with('+') || line.ends_with('-') ? line.back() : '\0';
    entry.is_cut_short = continuation != 0;
    entry.starts.push_back({entry.text.size(), number, from + 1});
    entry.text += line.substr(from, line.size() - from - (entry.is_cut_short ? 1 : 0));
  }
  return entries;
}

template <class... Args>
tl::unexpected<codec::Error> fault(std::size_t offset, fmt::format_string<Args...> detail, Args&&... args) {
  return tl::make_unexpected(
      codec::Error{codec::Reason::parm_syntax_error, fmt::format(detail, std::forward<Args>(args)...), {}, offset});
}

std::string in_capitals(std::string_view text) {
  return boost::to_upper_copy(std::string(text), std::locale::classic());
}

// KEYWORD(value). The value has no trailing blanks, and is in capitals unless it was quoted.
struct Setting {
  std::size_t offset, value_offset = 0;
  std::string keyword, value;
};

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  Result<std::vector<Setting>> settings() {
    constexpr std::size_t most = 32;  // More than there are keywords.
    std::vector<Setting> all;
    while (skip(" \t,"), at_ < text_.size() || all.empty()) {
      Setting setting{.offset = at_, .keyword = word()};
      if (setting.keyword.empty()) return fault(at_, "a keyword is expected");
      if (all.size() == most) return fault(setting.offset, "the entry has too many keywords");
      if (std::ranges::count(all, setting.keyword, &Setting::keyword) > 0) {
        return fault(setting.offset, "{} is given twice; each rule starts on a new line", setting.keyword);
      }
      if (skip(" \t") != '(') {
        return fault(setting.offset, "{} needs a value in parentheses", codec::quoted(setting.keyword));
      }
      PSGATE_CHECK(read_value(setting));
      all.push_back(std::move(setting));
    }
    return all;
  }

 private:
  char skip(std::string_view characters) {
    at_ = std::min(text_.find_first_not_of(characters, at_), text_.size());
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  std::string word() {
    const std::size_t start = std::exchange(at_, std::min(text_.find_first_of(" \t,()'", at_), text_.size()));
    return in_capitals(text_.substr(start, at_ - start));
  }

  Status read_value(Setting& setting) {
    ++at_;
    const char first = skip(" \t");
    setting.value_offset = at_;
    PSGATE_TRY(std::string value, first == '\'' ? quoted() : word());
    if (first == '"' || first == '`' || (first != '\'' && value.starts_with("\xE2\x80"))) {
      return fault(setting.value_offset, "only the plain apostrophe (') quotes a value");
    }
    if (skip(" \t") != ')') return fault(at_, "a ) is expected; a value that holds blanks or commas needs quotes");
    ++at_;
    if (value.empty()) return fault(setting.value_offset, "{} has no value; a blank one is ' '", setting.keyword);
    setting.value = value.substr(0, value.find_last_not_of(' ') + 1);
    return {};
  }

  Result<std::string> quoted() {
    const std::size_t open = at_;
    for (std::string value;; value += '\'') {
      const std::size_t close = text_.find('\'', ++at_);
      if (close == none) return fault(open, "the quote is not closed");
      value += text_.substr(at_, close - at_);
      at_ = close + 1;
      if (!text_.substr(at_).starts_with('\'')) return value;
    }
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

const std::map<std::string_view, std::int32_t>& constants() {
  static const auto by_name = [] {
    constexpr std::int32_t greatest_constant = 7000;
    // The older names, which the inspector does not give.
    std::map<std::string_view, std::int32_t> all{
        {"MQAT_MVS", 2}, {"MQAT_OS390", 2}, {"MQAT_AIX", 6}, {"MQAT_DEFAULT", 6}, {"MQAT_GUARDIAN", 13}};
    for (std::int32_t value = -1; value <= greatest_constant; ++value) {
      all.emplace(name_of(static_cast<codec::Reason>(value)), value);
      for (const std::string_view family : {"MQAT_", "MQFB_", "MQMT_", "MQPER_"})
        all.emplace(codec::inspect::constant_name(family, value), value);
    }
    all.erase("");
    return all;
  }();
  return by_name;
}

// A reason and a feedback code may each stand in the other's field.
bool is_of_family(std::string_view name, std::string_view example) {
  const auto is_code = [](std::string_view one) { return one.starts_with("MQRC") || one.starts_with("MQFB_"); };
  return is_code(example) ? is_code(name) : name.starts_with(example.substr(0, example.find('_') + 1));
}

Result<std::int32_t> number_of(const Setting& setting, std::int32_t least, std::string_view or_else = {}) {
  const auto number = codec::parse_number<std::int32_t>(setting.value);
  if (number && *number >= least && *number <= greatest_number) return *number;
  return fault(setting.value_offset, "{} takes a number from {} to {}{}, not {}", setting.keyword, least,
               greatest_number, or_else, codec::quoted(setting.value));
}

// Which of the words it is.
Result<std::size_t> choice_of(const Setting& setting, std::initializer_list<std::string_view> words) {
  const auto* found = std::ranges::find(words, in_capitals(setting.value));
  if (found != words.end()) return static_cast<std::size_t>(found - words.begin());
  return fault(setting.value_offset, "{} takes {}, not {}", setting.keyword, fmt::join(words, " or "),
               codec::quoted(setting.value));
}

Result<std::string> object_name_in(const Setting& setting, std::initializer_list<std::string_view> variables = {}) {
  constexpr std::string_view allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._/%";
  if (std::string word = in_capitals(setting.value); std::ranges::count(variables, word) > 0) return word;
  if (setting.value.size() <= name_width && setting.value.find_first_not_of(allowed) == none) return setting.value;
  return fault(setting.value_offset, "{} takes {}{}a name of up to {} letters, digits and . _ / %, not {}",
               setting.keyword, fmt::join(variables, ", "), variables.size() > 0 ? " or " : "", name_width,
               codec::quoted(setting.value));
}

Result<Condition> condition_of(const Field& field, const Setting& setting) {
  if (field.text != nullptr) {
    const auto length =
        std::ranges::count_if(setting.value, [](char byte) { return byte != '*' && (byte & 0xC0) != 0x80; });
    if (std::cmp_less_equal(length, field.width)) return Condition{&field, setting.value};
    return fault(setting.value_offset, "{} has at most {} characters, so this could never match", field.keyword,
                 field.width);
  }
  const auto named = constants().find(in_capitals(setting.value));
  if (named != constants().end() && is_of_family(named->first, field.example)) return Condition{&field, named->second};
  PSGATE_TRY(const std::int32_t number, number_of(setting, 0, fmt::format(", * or a name such as {}", field.example)));
  return Condition{&field, number};
}

bool is_control(const Setting& setting) {
  const std::string& keyword = setting.keyword;
  return keyword == "INPUTQ" || keyword == "INPUTQM" || keyword == "RETRYINT" || keyword == "WAIT";
}

Status apply_control(const Setting& setting, Rules& rules) {
  if (setting.keyword == "INPUTQ") {
    PSGATE_TRY(rules.input_queue, object_name_in(setting));
  } else if (setting.keyword == "INPUTQM") {
    PSGATE_TRY(rules.input_q_mgr, object_name_in(setting));
  } else if (setting.keyword == "RETRYINT") {
    PSGATE_TRY(const std::int32_t seconds, number_of(setting, 0));
    rules.retry_interval = std::chrono::seconds(seconds);
  } else if (setting.keyword != "WAIT") {
    return fault(setting.offset,
                 "the control data takes INPUTQ, INPUTQM, RETRYINT and WAIT, not {}; a rule starts on a new line",
                 codec::quoted(setting.keyword));
  } else if (const std::string word = in_capitals(setting.value); word != "YES") {
    PSGATE_TRY(const std::int32_t seconds, word == "NO" ? 0 : number_of(setting, 0, ", YES or NO"));
    rules.wait = std::chrono::seconds(seconds);
  }
  return {};
}

Status apply_to_rule(const Setting& setting, Rule& rule) {
  if (const Field* field = find_field(setting.keyword)) {
    if (setting.value == "*") return {};
    PSGATE_TRY(rule.pattern.emplace_back(), condition_of(*field, setting));
  } else if (setting.keyword == "ACTION") {
    PSGATE_TRY(const std::size_t action, choice_of(setting, {"IGNORE", "DISCARD", "RETRY", "FWD"}));
    rule.action = static_cast<Action>(action);
  } else if (setting.keyword == "FWDQ") {
    PSGATE_TRY(rule.forward_to.queue, object_name_in(setting, {Rule::dest_q, Rule::reply_q}));
  } else if (setting.keyword == "FWDQM") {
    PSGATE_TRY(rule.forward_to.q_mgr, object_name_in(setting, {Rule::dest_q_mgr, Rule::reply_q_mgr}));
  } else if (setting.keyword == "HEADER") {
    PSGATE_TRY(const std::size_t header, choice_of(setting, {"YES", "NO"}));
    rule.keeps_header = header == 0;
  } else if (setting.keyword == "PUTAUT") {
    PSGATE_TRY(const std::size_t authority, choice_of(setting, {"DEF", "CTX"}));
    rule.puts_as_sender = authority == 1;
  } else if (setting.keyword == "RETRY") {
    PSGATE_TRY(rule.attempts, number_of(setting, 1));
  } else if (is_control(setting)) {
    return fault(setting.offset, "{} belongs in the control data, which is the first entry and has no ACTION",
                 setting.keyword);
  } else {
    return fault(setting.offset, "there is no keyword {}", codec::quoted(setting.keyword));
  }
  return {};
}

Result<Rule> rule_of(const std::vector<Setting>& settings, std::size_t line) {
  Rule rule{.line = line};
  for (const Setting& setting : settings) PSGATE_CHECK(apply_to_rule(setting, rule));
  const auto action = std::ranges::find(settings, "ACTION", &Setting::keyword);
  if (action == settings.end())
    return fault(0, "the rule has no ACTION; to go on in the next line, end this one with +");
  if (rule.action == Action::forward) {
    if (rule.forward_to.queue.empty()) return fault(action->offset, "ACTION(FWD) needs the name of a queue in FWDQ");
    return rule;
  }
  for (const Setting& setting : settings) {
    if (setting.keyword.starts_with("FWDQ") || setting.keyword == "HEADER")
      return fault(setting.offset, "{} is only for ACTION(FWD)", setting.keyword);
  }
  rule.keeps_header = false;
  return rule;
}

Status add_entry(const Entry& entry, bool is_first, Rules& rules) {
  if (entry.is_cut_short) return fault(entry.text.size(), "the table is cut short: nothing follows this continuation");
  PSGATE_TRY(const std::vector<Setting> settings, Scanner(entry.text).settings());
  if (is_first && is_control(settings.front())) {
    for (const Setting& setting : settings) PSGATE_CHECK(apply_control(setting, rules));
  } else {
    PSGATE_TRY(Rule rule, rule_of(settings, entry.starts.front().line));
    rules.in_order.push_back(std::move(rule));
  }
  return {};
}

}  // namespace
}  // namespace table

tl::expected<Rules, std::vector<TableFault>> read_rules_table(std::string_view text) {
  Rules rules;
  std::vector<TableFault> faults;
  const auto entries = table::entries_in(text);
  for (const table::Entry& entry : entries) {
    const codec::Status added = add_entry(entry, &entry == &entries.front(), rules);
    if (!added) faults.push_back(entry.fault_of(added.error()));
  }
  if (faults.empty() && rules.in_order.empty()) faults.push_back({.detail = "the table has no rule"});
  if (!faults.empty()) return tl::make_unexpected(std::move(faults));
  return rules;
}

}  // namespace psgate::gateway::tools
