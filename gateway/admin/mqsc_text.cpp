#include "gateway/admin/mqsc_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "codec/text.hpp"

namespace psgate::gateway::admin {
namespace {

using Form = broker::Syntax::Form;

std::string word_of(const broker::Syntax& syntax, std::int64_t number) {
  const auto word = std::ranges::find(syntax.words, number, &broker::Word::value);
  return word != syntax.words.end() ? std::string(word->text) : std::to_string(number);
}

std::string spell(const broker::Syntax& syntax, std::string text, Spelling spelling) {
  if (syntax.form == Form::choices) return text;
  if (syntax.form == Form::bytes) {
    text.resize(static_cast<std::size_t>(syntax.highest));
    return codec::to_hex(text);
  }
  return spelling == Spelling::script ? quote(text) : text.empty() ? " " : codec::printable(text);
}

std::string_view heading_for(Reason reason) {
  switch (static_cast<std::int32_t>(reason)) {
    case 2035:
      return "AMQ8135: Not authorized.";
    case 2042:
    case 2429:
      return "AMQ8148: WebSphere MQ object in use.";
    case 2055:
      return "AMQ8143: WebSphere MQ queue not empty.";
    case 2085:
    case 3200:
    case 3250:
      return "AMQ8147: WebSphere MQ object not found.";
    case 2428:
      return "AMQ8464: WebSphere MQ subscription not found.";
    case 3308:
      return "AMQ8472: WebSphere MQ topic string not found.";
    case 2100:
    case 2432:
    case 3300:
    case 4001:
      return "AMQ8150: WebSphere MQ object already exists.";
    case 3065:
      return "AMQ8420: Channel Status not found.";
    case 3097:
      return "AMQ8405: Syntax error detected at or near end of command segment below:-";
    case 3174:
      return "AMQ8461: Connection identifier not found.";
    case 4002:
    case 4007:
      return "AMQ8151: WebSphere MQ object has different type.";
    case 4005:
      return "AMQ8425: Attribute value error.";
    case 4091:
      return "AMQ8565: Queue Status not found.";
    default:
      return "AMQ8101: WebSphere MQ error has occurred.";
  }
}

}  // namespace

std::string text_of(const Field& field, Spelling spelling) {
  const broker::Syntax& syntax = field.column->syntax;
  std::string value;
  if (const auto* number = std::get_if<std::int64_t>(&field.value)) {
    value = word_of(syntax, *number);
  } else if (const auto* text = std::get_if<std::string>(&field.value)) {
    value = spell(syntax, *text, spelling);
  } else {
    std::vector<std::string> items;
    for (const std::string& item : std::get<std::vector<std::string>>(field.value))
      items.push_back(spell(syntax, item, spelling));
    value = items.empty() ? spell(syntax, "", spelling) : fmt::to_string(fmt::join(items, ","));
  }
  return syntax.form == Form::flag ? value : fmt::format("{}({})", field.column->keyword, value);
}

// In two columns of 40, but for what is too wide for one.
std::string text_of(const Row& row, std::string_view heading) {
  constexpr std::size_t width = 40, widest_left = 37, widest_right = 36;
  if (row.fields.empty()) return row.text;
  std::string text(heading);
  std::size_t left_size = 0;  // Of a field that may have another beside it.
  for (const Field& field : row.fields) {
    if (field.column->keyword.empty()) continue;
    const std::string item = text_of(field);
    const bool is_beside = left_size > 0 && item.size() <= widest_right;
    text += (is_beside ? std::string(width - left_size, ' ') : "\n   ") + item;
    left_size = left_size == 0 && item.size() <= widest_left ? item.size() : 0;
  }
  return text;
}

std::string preamble_of(const Reply& reply) {
  std::vector<std::string> lines;
  if (!reply.row && !reply.heading.empty()) lines.emplace_back(reply.heading);
  for (const Finding& finding : reply.findings) {
    lines.push_back(fmt::format("{}: {}.", finding.is_alarming() ? will_break_id : "PSG1000",
                                codec::printable(finding.to_string())));
  }
  for (const std::string& note : reply.notes) lines.push_back("PSG1000: " + codec::printable(note) + ".");
  return fmt::to_string(fmt::join(lines, "\n"));
}

std::string text_of(const Error& error) { return fmt::format("{}\n   {}", heading_for(error.reason), cause_of(error)); }

std::string_view without_heading(std::string_view text) {
  const std::size_t end = text.find('\n');
  return end == std::string_view::npos ? text : codec::trim_space(text.substr(end));
}

std::string cause_of(const Error& error) {
  return (error.reason == Reason::parm_syntax_error ? "" : describe(error.reason) + ": ") +
         codec::printable(error.detail);
}

}  // namespace psgate::gateway::admin
