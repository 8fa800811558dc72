// The input's first line is the value of the string property `s`, and the rest is a selector.
#include <limits>

#include "broker/selector/selector.hpp"
#include "fuzz/checks.hpp"

namespace psgate::fuzz {
namespace {

using broker::PropertyValue;
using broker::Selector;

// A name's first letter gives its value, so that most names have one.
PropertyValue property(std::string_view name, std::string_view text) {
  switch (name.front()) {
    case 's':
      return std::string(text);
    case 'y':
      return broker::ByteString{std::string(text)};
    case 'b':
      return text.size() % 2 == 0;
    case 'i':
      return static_cast<std::int64_t>(text.size());
    case 'm':
      return std::numeric_limits<std::int64_t>::min();
    case 'd':
      return 2.5;
    case 'q':
      return std::numeric_limits<double>::quiet_NaN();
    default:
      return {};
  }
}

// Nothing if the selector has grown past a limit.
std::optional<bool> evaluate(const std::string& text, const broker::PropertyLookup& properties) {
  const auto selector = Selector::compile(text);
  if (selector) return selector->selects(properties);
  const std::string& problem = selector.error().detail;
  require(problem.find("nests deeper") != std::string::npos || problem.ends_with("too long"),
          "a condition can be part of another");
  return std::nullopt;
}

void check_selector(std::string_view text, const broker::PropertyLookup& properties) {
  const auto selector = Selector::compile(text);
  if (!selector) {
    const Reason reason = selector.error().reason;
    return require(reason == Reason::selector_syntax_error || reason == Reason::selection_not_available,
                   "a selector is refused for one of MQ's two reasons");
  }
  const bool selected = selector->selects(properties);
  if (selector->takes_all()) return require(selected, "an empty selector takes every message");

  constexpr std::string_view equivalents[] = {
      "({0})", "NOT NOT ({0})", "{0} OR FALSE", "({0}) AND ({0})", "NOT (NOT ({0}) OR FALSE)", "({0}) = TRUE"};
  for (const std::string_view form : equivalents) {
    require(evaluate(fmt::format(fmt::runtime(form), text), properties).value_or(selected) == selected,
            fmt::format("{} agrees with x", fmt::format(fmt::runtime(form), "x")));
  }
  const bool opposite = evaluate(fmt::format("NOT ({})", text), properties).value_or(false);
  require(!selected || !opposite, "x and NOT x are not both true");
}

}  // namespace
}  // namespace psgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace psgate::fuzz;
  const std::string_view input = view_of(data, size), value = input.substr(0, input.find('\n'));
  check_selector(input.substr(value.size()), [&](std::string_view name) { return property(name, value); });
  return 0;
}
