// The input's first line is a filter on content, its second the body's domain, and the rest is the body.
#include "broker/selector/esql/reading.hpp"
#include "broker/selector/subscription_filter.hpp"
#include "fuzz/checks.hpp"
#include "gateway/messages/fields/body.hpp"

namespace psgate::fuzz {
namespace {

using broker::SelectorType;
using broker::SubscriptionFilter;
using broker::esql::FieldTree;

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

broker::PropertyValue property(std::string_view name) {
  if (name.starts_with('s')) return "text";
  return name.starts_with('i') ? broker::PropertyValue(std::int64_t{7}) : broker::PropertyValue();
}

void check_filter(std::string_view text, const Result<FieldTree>& body) {
  const auto filter = SubscriptionFilter::compile(text);
  if (!filter) {
    const Reason reason = filter.error().reason;
    return require(reason == Reason::selector_syntax_error || reason == Reason::selection_not_available,
                   "a filter is refused for one of MQ's two reasons");
  }
  require(filter->type() == SubscriptionFilter::type_of(text), "SELTYPE shows the language that judges");
  require(!broker::Selector::compile(text) || filter->type() != SelectorType::extended, "a selector stays one");
  if (filter->type() != SelectorType::extended) return;

  int readings = 0;
  broker::esql::Reading content(
      [&](broker::esql::Part part) { return part == broker::esql::Part::body ? (++readings, body) : FieldTree(); });
  const Result<bool> selected = filter->selects(property, content);
  if (selected != true) require(!filter->why_not(property, content).empty(), "a miss has an explanation");
  if (!selected) return require(selected.error().reason == Reason::content_error, "a filter fails only with 2554");

  // These may run into a limit that the filter alone does not.
  const auto verdict = [&](std::string_view form) {
    return SubscriptionFilter::compile(fmt::format(fmt::runtime(form), text)).and_then([&](const auto& other) {
      return other.selects(property, content);
    });
  };
  for (const std::string_view form : {"NOT NOT ({0}\n)", "({0}\n) AND ({0}\n)", "({0}\n) IS TRUE"}) {
    require(verdict(form).value_or(*selected) == *selected, "a condition means the same as part of another");
  }
  require(!*selected || verdict("NOT ({0}\n)") != true, "x and NOT x are not both true");
  require(readings <= 1, "the body is read once at most");
}

}  // namespace
}  // namespace psgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace psgate;
  std::string_view rest = fuzz::view_of(data, size);
  const std::string_view filter = fuzz::take_line(rest), domain = fuzz::take_line(rest);
  const auto body = gateway::fields::read_body(domain, {{}, rest});
  fuzz::require(body || body.error().reason == Reason::content_error, "a body is refused only with 2554");
  fuzz::check_filter(filter, body);
  return 0;
}
