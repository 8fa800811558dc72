#include "gateway/messages/pcf_values.hpp"

#include <algorithm>

#include "codec/text.hpp"

namespace psgate::gateway {
namespace {

using Form = broker::Syntax::Form;

// As MQ does, but for the strings that can be very long.
std::string padded(std::string text, const broker::Syntax& syntax) {
  const auto width = static_cast<std::size_t>(syntax.highest);
  if (syntax.highest < broker::longest_text && text.size() < width)
    text.resize(width, syntax.form == Form::bytes ? '\0' : ' ');
  return text;
}

}  // namespace

codec::PcfParameter pcf_parameter_of(const broker::Column& column, const broker::Value& value) {
  using codec::PcfParameter, codec::PcfType, codec::ccsids::utf8;
  const auto& [keyword, selector, syntax] = column;
  // Counters wrap, as MQ's do.
  if (const auto* number = std::get_if<std::int64_t>(&value))
    return PcfParameter::of(selector, static_cast<std::int32_t>(*number % 1'000'000'000));
  if (const auto* text = std::get_if<std::string>(&value)) {
    if (syntax.form != Form::bytes) return PcfParameter::of(selector, padded(*text, syntax), utf8);
    return {.type = PcfType::byte_string, .id = selector, .strings = {padded(*text, syntax)}};
  }
  if (syntax.form == Form::numbers) {
    PcfParameter numbers{.type = PcfType::integer_list, .id = selector};
    for (const std::string& item : std::get<std::vector<std::string>>(value))
      numbers.integers.push_back(codec::parse_number<std::int64_t>(item).value_or(-1));
    return numbers;
  }
  PcfParameter list{.type = syntax.form == Form::choices ? PcfType::integer_list : PcfType::string_list,
                    .id = selector,
                    .ccsid = utf8};
  for (const std::string& item : std::get<std::vector<std::string>>(value)) {
    if (syntax.form == Form::choices)
      list.integers.push_back(std::ranges::find(syntax.words, item, &broker::Word::text)->value);
    if (syntax.form != Form::choices) list.strings.push_back(padded(item, syntax));
  }
  return list;
}

std::int64_t object_type_number(broker::Kind kind) {
  constexpr std::int64_t numbers[std::variant_size_v<broker::Definition>] = {1, 8, 2, 3, 6, 5};
  return numbers[static_cast<std::size_t>(kind)];
}

}  // namespace psgate::gateway
