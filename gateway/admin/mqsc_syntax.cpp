#include "gateway/admin/mqsc_syntax.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "gateway/admin/words.hpp"

namespace psgate::gateway::admin {
namespace {

using codec::Result;

constexpr std::string_view blanks = " \t\r\x1A";  // The last ends a file that came from DOS or a mainframe.

std::size_t find_terminator(std::string_view text, std::size_t from) {
  bool quoted = false;
  for (; from < text.size() && (quoted || text[from] != ';'); ++from) quoted ^= text[from] == '\'';
  return from;
}

Statement part_of(const Statement& joined, std::size_t begin, std::size_t end) {
  Statement part{joined.text.substr(begin, end - begin), {{0, joined.place_of(begin)}}};
  auto line = std::ranges::upper_bound(joined.starts, begin, {}, &std::pair<std::size_t, Place>::first);
  for (; line != joined.starts.end() && line->first < end; ++line)
    part.starts.emplace_back(line->first - begin, line->second);
  return part;
}

constexpr std::size_t sequence_size = 8;

// z/OS keeps a script in records of 80 columns, of which the last eight may number it: 00010000, or PAY00010. No line
// of sound MQSC ends in that way.
std::string_view without_sequence_number(std::string_view line) {
  constexpr std::ptrdiff_t record_size = 80;
  if (std::ranges::count_if(line, [](char byte) { return (byte & 0xC0) != 0x80; }) != record_size) return line;
  const std::string_view field = line.substr(line.size() - sequence_size);
  const bool is_number = field.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ@#$") == field.npos &&
                         field.find_first_not_of("0123456789", sequence_size - 3) == field.npos;
  return is_number ? line.substr(0, line.size() - sequence_size) : line;
}

std::string_view without_last_blanks(std::string_view line) {
  return line.substr(0, line.find_last_not_of(blanks) + 1);
}

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  Result<std::vector<Term>> terms() {
    if (text_.ends_with('+') || text_.ends_with('-')) {
      return fault(
          text_.size() - 1,
          fmt::format("the command is cut short: nothing follows its {}, so none of it was run", text_.back()));
    }
    std::vector<Term> terms;
    while (skip(" \t,"), at_ < text_.size() || terms.empty()) {
      if (terms.size() == most_terms) return fault(at_, fmt::format("a command has at most {} keywords", most_terms));
      Term term{at_, word()};
      if (term.keyword.empty()) return fault(at_, "a keyword is expected");
      if (term.keyword.find("\xC2\xA0") != std::string::npos)
        return fault(term.offset, "a no-break space stands for a blank");
      if (term.keyword.size() >= sequence_size && term.keyword.find_first_not_of("0123456789") >= sequence_size)
        return fault(term.offset, "this looks like a z/OS sequence number, but is not in columns 73 to 80");
      if (skip(" \t") == '(') {
        PSGATE_TRY(term.values, values());
      }
      terms.push_back(std::move(term));
    }
    return terms;
  }

 private:
  char skip(std::string_view characters) {
    at_ = std::min(text_.find_first_not_of(characters, at_), text_.size());
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  std::string word() {
    const std::size_t start = std::exchange(at_, std::min(text_.find_first_of(" \t,;()'", at_), text_.size()));
    return boost::to_upper_copy(std::string(text_.substr(start, at_ - start)), std::locale::classic());
  }

  Result<std::vector<std::string>> values() {
    const std::size_t open = at_++;
    std::vector<std::string> list;
    for (char next = skip(" \t,"); next != ')'; next = skip(" \t,")) {
      const std::size_t start = at_;
      const std::optional<std::string> value = next == '\'' ? quoted() : word();
      if (!value) return fault(start, "the quote is not closed");
      if (at_ == start) return fault(open, "the parenthesis is not closed; a value that holds ( or ; needs quotes");
      // As a word processor leaves them.
      if (next == '"' || next == '`' || (next != '\'' && value->starts_with("\xE2\x80"))) {
        return fault(start, "only the plain apostrophe (') quotes a value");
      }
      if (++values_ > most_values) return fault(start, fmt::format("a command has at most {} values", most_values));
      list.push_back(*value);
    }
    ++at_;
    return list;
  }

  std::optional<std::string> quoted() {
    for (std::string value;; value += '\'') {
      const std::size_t close = text_.find('\'', ++at_);
      if (close == std::string_view::npos) return std::nullopt;
      value += text_.substr(at_, close - at_);
      at_ = close + 1;
      if (!text_.substr(at_).starts_with('\'')) return value;
    }
  }

  [[nodiscard]] static tl::unexpected<codec::Error> fault(std::size_t offset, std::string detail) {
    return tl::make_unexpected(codec::Error{codec::Reason::parm_syntax_error, std::move(detail), {}, offset});
  }

  std::string_view text_;
  std::size_t at_ = 0, values_ = 0;
};

}  // namespace

Place Statement::place_of(std::size_t offset) const {
  const auto& [start, place] =
      *std::prev(std::ranges::upper_bound(starts, offset, {}, &std::pair<std::size_t, Place>::first));
  return {place.line, place.column + offset - start};
}

bool is_end(const Statement& statement) {
  const auto terms = parse(statement.text);
  return terms && terms->size() == 1 && is_among(terms->front().keyword, "END EXIT QUIT");
}

// After `+` a command goes on at the next line's first non-blank, and after `-` at its first column.
std::vector<Statement> Splitter::add_line(std::string_view line) {
  ++line_number_;
  line = without_last_blanks(without_sequence_number(without_last_blanks(line)));
  const std::size_t indent = line.find_first_not_of(blanks);
  if (line.empty() || line[continuation_ == 0 ? indent : 0] == '*') return {};
  const std::size_t skipped = continuation_ == '-' ? 0 : indent;
  continuation_ = line.ends_with('+') || line.ends_with('-') ? line.back() : '\0';
  if (continuation_ != 0) line.remove_suffix(1);
  joined_.starts.emplace_back(joined_.text.size(), Place{line_number_, skipped + 1});
  joined_.text += line.substr(skipped);
  return continuation_ != 0 ? std::vector<Statement>() : finish();
}

std::vector<Statement> Splitter::finish() {
  if (continuation_ != 0) joined_.text += continuation_;
  const Statement joined = std::exchange(joined_, {});
  const std::string_view text = joined.text;
  continuation_ = 0;
  std::vector<Statement> statements;
  for (std::size_t begin = text.find_first_not_of(" \t,;");
       begin != text.npos && text[begin] != '*' && statements.size() < most_in_a_line_;) {
    const std::size_t end = find_terminator(text, begin);
    statements.push_back(part_of(joined, begin, end));
    begin = text.find_first_not_of(" \t,;", end);
  }
  return statements;
}

std::vector<Statement> split(std::string_view script, std::size_t most) {
  Splitter splitter(most);
  std::vector<Statement> statements;
  while (!script.empty() && statements.size() < most) {
    const std::string_view line = script.substr(0, script.find_first_of("\r\n"));
    script.remove_prefix(line.size());
    script.remove_prefix(script.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, script.size()));
    std::ranges::move(splitter.add_line(line), std::back_inserter(statements));
  }
  std::ranges::move(splitter.finish(), std::back_inserter(statements));
  return statements;
}

Result<std::vector<Term>> parse(std::string_view text) { return Scanner(text).terms(); }

std::string quote(std::string_view text) {
  return "'" + (text.empty() ? " " : boost::replace_all_copy(std::string(text), "'", "''")) + "'";
}

}  // namespace psgate::gateway::admin
