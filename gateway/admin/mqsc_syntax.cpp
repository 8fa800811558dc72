#include "gateway/admin/mqsc_syntax.hpp"

#include <algorithm>
#include <cctype>

namespace psgate::gateway::mqsc {
namespace {

constexpr std::string_view blanks = " \t\x1A";  // The last ends a file that came from DOS or a mainframe.

// A command with its continuation lines joined.
struct Joined {
  std::string text;
  std::vector<std::pair<std::size_t, Place>> starts;  // Where in the text each line begins.

  [[nodiscard]] Place place_of(std::size_t offset) const {
    const auto& [start, place] =
        *std::prev(std::ranges::upper_bound(starts, offset, {}, &std::pair<std::size_t, Place>::first));
    return {place.line, place.column + offset - start};
  }
};

// After `+` a command goes on at the next line's first non-blank, and after `-` at its first column.
std::vector<Joined> join_lines(std::string_view script) {
  std::vector<Joined> commands;
  char continuation = 0;
  for (std::size_t number = 1; !script.empty(); ++number) {
    std::string_view line = script.substr(0, script.find_first_of("\r\n"));
    script.remove_prefix(line.size());
    script.remove_prefix(script.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, script.size()));
    line = line.substr(0, line.find_last_not_of(blanks) + 1);
    const std::size_t indent = line.find_first_not_of(blanks);
    if (line.empty() || line[continuation == 0 ? indent : 0] == '*') continue;
    if (continuation == 0) commands.emplace_back();
    const std::size_t skipped = continuation == '-' ? 0 : indent;
    continuation = line.ends_with('+') || line.ends_with('-') ? line.back() : '\0';
    if (continuation != 0) line.remove_suffix(1);
    commands.back().starts.emplace_back(commands.back().text.size(), Place{number, skipped + 1});
    commands.back().text += line.substr(skipped);
  }
  return commands;
}

class Scanner {
 public:
  explicit Scanner(const Joined& command) : command_(command), text_(command.text) {}

  [[nodiscard]] bool at_end() { return skip(" \t,;") == '\0' && at_ == text_.size(); }

  tl::expected<Statement, Fault> statement() {
    Statement terms;
    while (skip(" \t,") != ';' && at_ < text_.size()) {
      Term term{command_.place_of(at_), word()};
      if (term.keyword.empty()) return fault(at_, "a keyword is expected");
      if (skip(" \t") == '(') {
        auto list = values();
        if (!list) return tl::make_unexpected(std::move(list.error()));
        term.values = std::move(*list);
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
    const std::size_t end = std::min(text_.find_first_of(" \t,;()'", at_), text_.size());
    std::string folded(text_.substr(at_, end - at_));
    at_ = end;
    for (char& character : folded) character = static_cast<char>(std::toupper(static_cast<unsigned char>(character)));
    return folded;
  }

  tl::expected<std::vector<std::string>, Fault> values() {
    const std::size_t open = at_++;
    std::vector<std::string> list;
    for (char next = skip(" \t,"); next != ')'; next = skip(" \t,")) {
      const std::size_t start = at_;
      const std::optional<std::string> value = next == '\'' ? quoted() : word();
      if (!value) return fault(start, "the quote is not closed");
      if (at_ == start) return fault(open, "the parenthesis is not closed; a value that holds ( or ; needs quotes");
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

  [[nodiscard]] tl::unexpected<Fault> fault(std::size_t offset, std::string detail) const {
    return tl::make_unexpected(Fault{command_.place_of(offset), std::move(detail)});
  }

  const Joined& command_;
  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace

std::vector<tl::expected<Statement, Fault>> parse(std::string_view script) {
  std::vector<tl::expected<Statement, Fault>> statements;
  for (const Joined& command : join_lines(script)) {
    for (Scanner scanner(command); !scanner.at_end();) {
      statements.push_back(scanner.statement());
      if (!statements.back()) break;
    }
  }
  return statements;
}

}  // namespace psgate::gateway::mqsc
