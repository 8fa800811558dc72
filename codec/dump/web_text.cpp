#include "codec/dump/web_text.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "codec/dump/scan.hpp"
#include "codec/label.hpp"

namespace psgate::codec::dump {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

constexpr auto special_blanks = std::to_array<Spelling>({{"\u00A0", " "},
                                                         {"\u2002", " "},
                                                         {"\u2003", " "},
                                                         {"\u2007", " "},
                                                         {"\u2009", " "},
                                                         {"\u202F", " "},
                                                         {"\u200B", ""},
                                                         {"\u00AD", ""}});

constexpr auto named_entities = std::to_array<Spelling>({{"nbsp", " "},
                                                         {"lt", "<"},
                                                         {"gt", ">"},
                                                         {"amp", "&"},
                                                         {"quot", "\""},
                                                         {"apos", "'"},
                                                         {"lsquo", "\u2018"},
                                                         {"rsquo", "\u2019"},
                                                         {"ldquo", "\u201C"},
                                                         {"rdquo", "\u201D"},
                                                         {"ndash", "\u2013"},
                                                         {"hellip", "\u2026"}});

constexpr auto html_tags =
    std::to_array<std::string_view>({"html", "body", "br", "p", "div", "li", "tr", "td", "pre", "code", "span", "font",
                                     "tt", "b", "i", "em", "strong", "blockquote"});

struct Markup {
  std::size_t size;
  std::string meaning;
};

std::optional<Markup> entity_at(std::string_view text) {
  constexpr std::size_t longest = 10;
  const std::size_t end = text.substr(0, longest).find(';');
  if (end == npos) return std::nullopt;
  std::string_view name = text.substr(1, end - 1);
  if (const auto* known = std::ranges::find(named_entities, name, &Spelling::first); known != named_entities.end()) {
    return Markup{end + 1, std::string(known->second)};
  }
  if (!take_prefix(name, "#")) return std::nullopt;
  const int radix = take_prefix(name, "x") ? 16 : 10;
  const auto code = parse_digits(name, radix);
  if (!code || *code == 0 || *code > 0xFFFF) return std::nullopt;
  const Bytes unit{static_cast<char>(*code >> 8), static_cast<char>(*code)};
  return Markup{end + 1, decode_text(unit, {.ccsid = 1200}).value_or("")};
}

std::optional<Markup> tag_at(std::string_view text) {
  const std::size_t end = text.find_first_of("<>\n", 1);
  if (end == npos || text[end] != '>') return std::nullopt;
  std::string_view inside = text.substr(1, end - 1);
  const bool closes = take_prefix(inside, "/");
  const std::string name = in_small_letters(take_while(inside, [](char c) { return !is_one_of(c, " /"); }));
  if (std::ranges::find(html_tags, name) == html_tags.end()) return std::nullopt;
  const bool ends_line = name == "br" || (closes && (name == "p" || name == "div" || name == "li" || name == "tr"));
  return Markup{end + 1, ends_line ? "\n" : ""};
}

std::optional<Markup> markup_at(std::string_view text) {
  return text.starts_with('&') ? entity_at(text) : text.starts_with('<') ? tag_at(text) : std::nullopt;
}

}  // namespace

bool has_web_markup(std::string_view text) { return without_web_markup(text) != text; }

bool ends_with_line_break_tag(std::string_view line) {
  const std::size_t tag = line.rfind('<');
  return tag != npos && without_web_markup(trimmed(line.substr(tag))) == "\n";
}

std::string without_web_markup(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const auto markup = markup_at(text);
    plain += markup ? std::string_view(markup->meaning) : text.substr(0, 1);
    take(text, markup ? markup->size : 1);
    plain += take(text, text.find_first_of("&<"));
  }
  return with_plain_blanks(plain);
}

std::string with_plain_blanks(std::string_view text) {
  std::string plain(text);
  for (const auto& [special, blank] : special_blanks) {
    if (text.find(special) != npos) plain = boost::replace_all_copy(plain, special, blank);
  }
  return plain;
}

std::size_t size_of_quote(std::string_view text) {
  for (const std::string_view quote : {"'", "\"", "`", "\u2018", "\u2019", "\u201C", "\u201D", "\u2032", "\u2033"}) {
    if (text.starts_with(quote)) return quote.size();
  }
  return 0;
}

}  // namespace psgate::codec::dump
