#include "codec/name_value.hpp"

#include "codec/appending.hpp"
#include "codec/text.hpp"

namespace psgate::codec {
namespace {

auto syntax_error(std::size_t position, std::string detail) {
  return tl::make_unexpected(Error{Reason::rfh_string_error, std::move(detail), "MQRFH.NameValueString", position});
}

// Reads the token at `at`, and leaves `at` on the next one or past the end.
Status read_token(std::string_view text, std::size_t& at, std::string& token) {
  const std::size_t start = at;
  if (text[start] != '"') {
    at = text.find(' ', start);
    token += text.substr(start, at - start);
  } else {
    for (;;) {
      const std::size_t quote = text.find('"', ++at);
      if (quote == std::string_view::npos) return syntax_error(start, "this quote is never closed");
      token += text.substr(at, quote - at);
      at = quote + 1;
      if (at == text.size() || text[at] != '"') break;
      token += '"';
    }
    if (at < text.size() && text[at] != ' ') {
      return syntax_error(at, "a blank must follow a closing quote; a quote inside a value is written twice");
    }
  }
  at = text.find_first_not_of(' ', at);
  return {};
}

void write_token(std::string& text, std::string_view token) {
  if (!text.empty()) text += ' ';
  if (!token.empty() && token.find(' ') == std::string_view::npos && token.find('"') == std::string_view::npos) {
    text += token;
    return;
  }
  text += '"';
  for (const char character : token) text.append(character == '"' ? 2 : 1, character);
  text += '"';
}

}  // namespace

Result<std::vector<PlacedNameValue>> parse_name_values(std::string_view text) {
  constexpr std::size_t usual_command = 6;
  std::vector<PlacedNameValue> pairs;
  pairs.reserve(usual_command);
  for (std::size_t at = text.find_first_not_of(' '); at < text.size();) {
    PlacedNameValue& pair = pairs.emplace_back();
    pair.position = at;
    PSGATE_CHECK(read_token(text, at, pair.name));
    if (at >= text.size()) return syntax_error(pair.position, fmt::format("{} has no value", quoted(pair.name)));
    PSGATE_CHECK(read_token(text, at, pair.value));
  }
  return pairs;
}

void append_name_value(std::string& text, std::string_view name, std::string_view value) {
  write_token(text, name);
  write_token(text, value);
}

std::string write_name_values(std::span<const NameValue> pairs) {
  std::string text;
  for (const auto& [name, value] : pairs) append_name_value(text, name, value);
  return text;
}

}  // namespace psgate::codec
