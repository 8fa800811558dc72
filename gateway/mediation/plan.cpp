#include "gateway/mediation/plan.hpp"

#include <algorithm>

namespace psgate::gateway::mediation {
namespace {

template <class... Args>
tl::unexpected<Error> wrong(std::string keyword, fmt::format_string<Args...> detail, Args&&... args) {
  return tl::make_unexpected(
      Error{Reason::attr_value_error, fmt::format(detail, std::forward<Args>(args)...), std::move(keyword)});
}

Status read_ends(Plan& plan) {
  const broker::MediationDefinition& definition = plan.definition;
  auto topic = definition.topics.begin();
  const auto end_for = [&](const std::string& queue) {
    return !queue.empty()                     ? std::optional(End{queue})
           : topic != definition.topics.end() ? std::optional(End{*topic++, true})
                                              : std::nullopt;
  };
  const std::optional<End> source = end_for(definition.source);
  if (!source) return wrong("SOURCE", "a mediation needs a SOURCE queue, or a TOPICSTR in its place");
  plan.source = *source;
  plan.target = end_for(definition.target);
  if (topic == definition.topics.end()) return {};
  return wrong("TOPICSTR", "TOPICSTR has one string for each of SOURCE and TARGET that is left out, so {} is too many",
               codec::quoted(*topic));
}

Status read_selector(Plan& plan) {
  const auto filter = broker::SubscriptionFilter::compile(plan.definition.selector);
  const Status usable = filter.and_then([](const auto& compiled) { return compiled.check_new(); });
  if (!usable) return wrong("SELECTOR", "SELECTOR: {}", usable.error().detail);
  if (plan.source.is_topic) return {};
  if (filter->type() == broker::SelectorType::extended) {
    return wrong("SELECTOR", "a SELECTOR on a queue cannot read the body; a step's WHEN can");
  }
  PSGATE_TRY(plan.selector, broker::Selector::compile(plan.definition.selector));
  return {};
}

bool leaves_nothing(const std::vector<Step>& steps) {
  return !steps.empty() && steps.back().is_final() && !steps.back().condition;
}

// What MQSC makes of a step whose quotes are wrong.
bool is_stray_word(const std::string& text) { return text.find(' ') == std::string::npos && !Step::parse(text); }

Status read_steps(Plan& plan) {
  const std::vector<std::string>& texts = plan.definition.steps;
  if (texts.size() > most_steps) return wrong("STEPS", "a mediation has at most {} steps", most_steps);
  for (const std::string& text : texts) {
    const std::size_t number = plan.steps.size() + 1;
    auto step = Step::parse(text);
    if (!step) {
      const std::string_view before = std::string_view(text).substr(0, step.error().offset.value_or(0));
      return wrong(
          "STEPS", "step {} ({}), character {}: {}{}", number, codec::quoted(text),
          1 + std::ranges::count_if(before, [](char byte) { return (byte & 0xC0) != 0x80; }), step.error().detail,
          std::ranges::any_of(texts, is_stray_word) ? "; put each step in apostrophes, and double any inside it" : "");
    }
    if (leaves_nothing(plan.steps)) {
      return wrong("STEPS", "no message would reach step {}, because step {} has no WHEN", number, number - 1);
    }
    plan.asks = plan.asks || std::holds_alternative<actions::Ask>(step->action);
    plan.steps.push_back(std::move(*step));
  }
  return {};
}

}  // namespace

Result<Plan> Plan::of(const broker::MediationDefinition& definition) {
  Plan plan{definition};
  PSGATE_CHECK(read_ends(plan));
  PSGATE_CHECK(read_selector(plan));
  PSGATE_CHECK(read_steps(plan));
  if (!plan.target && !leaves_nothing(plan.steps)) {
    return wrong("TARGET",
                 "a mediation needs a TARGET queue, a TOPICSTR in its place, or a last ROUTE or DROP with no WHEN");
  }
  if (plan.source.is_topic) return plan;
  if (definition.scope != broker::SubscriptionScope::all) return wrong("SUBSCOPE", "SUBSCOPE is for a source topic");
  if (definition.exception_queue == definition.source) return wrong("EXCEPTQ", "EXCEPTQ cannot be the SOURCE");
  // With a selector, what it has reworked may well be left there for an application.
  if (definition.selector.empty() && plan.target == plan.source) {
    return wrong("TARGET", "with no SELECTOR, a TARGET that is the SOURCE would be a loop");
  }
  return plan;
}

std::vector<End> Plan::destinations() const {
  std::vector<End> all;
  if (target) all.push_back(*target);
  for (const Step& step : steps) {
    if (const End* to = step.destination()) all.push_back(*to);
  }
  return all;
}

bool Plan::names_queue(const std::string& queue) const {
  return queue == definition.source || queue == definition.exception_queue ||
         std::ranges::count(destinations(), End{queue}) > 0;
}

}  // namespace psgate::gateway::mediation
