#include "gateway/mediation/passage.hpp"

#include "gateway/mediation/failures.hpp"

namespace psgate::gateway::mediation {

Passage::Passage(const Plan& plan, Message message, broker::WallTime now, Witness witness)
    : plan_(plan), message_(std::move(message)), now_(now), witness_(std::move(witness)) {
  using namespace codec::report_options;
  constexpr std::int32_t with_data_bits = 7;
  forget_failure(message_);
  count_hop(message_.md);
  // These two are reported at the source, and must not come again.
  message_.md.report &= ~((coa | cod) * with_data_bits);
}

Result<std::optional<Question>> Passage::proceed() {
  while (!has_left_ && next_ < plan_.steps.size()) {
    auto question = run(plan_.steps[next_]);
    if (!question) return at_this_step(question.error());
    if (*question) return question;
  }
  view_.reset();
  if (!std::exchange(has_left_, true)) outputs.push_back({plan_.target.value(), std::move(message_)});
  return std::nullopt;
}

Result<std::optional<Question>> Passage::run(const Step& step) {
  PSGATE_TRY(const bool applies, step.condition ? view().satisfies(*step.condition) : true);
  if (!applies) {
    conclude("its condition is not true");
    return std::nullopt;
  }
  if (const auto* ask = std::get_if<actions::Ask>(&step.action)) {
    PSGATE_TRY(Letter letter, request_for(message_, view(), plan_.definition.name));
    return Question{ask->subject, ask->wait, std::move(letter)};
  }
  if (step.is_final()) {
    view_.reset();
    has_left_ = true;
    is_dropped = step.destination() == nullptr;
    if (!is_dropped) outputs.push_back({*step.destination(), std::move(message_)});
  } else if (const End* to = step.destination()) {
    // The sender expects each report once.
    outputs.emplace_back(Output{*to, message_}).message.md.report = 0;
  } else {
    PSGATE_CHECK(change(step.action));
  }
  conclude("done");
  return std::nullopt;
}

Status Passage::change(const Step::Action& action) {
  const auto* set = std::get_if<actions::Set>(&action);
  const broker::PropertyValue value = set == nullptr      ? broker::PropertyValue()
                                      : set->from.empty() ? set->value
                                                          : view().value(set->from);
  view_.reset();
  if (set != nullptr) return set_value(message_, set->name, value);
  if (const auto* remove = std::get_if<actions::Remove>(&action)) return set_value(message_, remove->name, {});
  if (const auto* rename = std::get_if<actions::Rename>(&action))
    return rename_value(message_, rename->from, rename->to);
  if (const auto* to = std::get_if<actions::ToDialect>(&action)) return convert_dialect(message_, to->dialect);
  const auto& to = std::get<actions::ToCoding>(action);
  return convert_coding(message_, to.ccsid, to.encoding);
}

Status Passage::take_reply(const Result<Letter>& reply) {
  view_.reset();
  const auto verdict = reply.and_then([this](const Letter& letter) { return apply_reply(message_, letter); });
  if (!verdict) return at_this_step(verdict.error());
  has_left_ = is_dropped = *verdict == Verdict::drop;
  conclude(is_dropped ? "the service drops it" : "done");
  return {};
}

View& Passage::view() { return view_ ? *view_ : view_.emplace(message_, now_); }

void Passage::conclude(std::string_view outcome) {
  const Step& step = plan_.steps[next_++];
  if (witness_) witness_(next_, step, outcome);
}

tl::unexpected<Error> Passage::at_this_step(const Error& cause) const {
  return fail(cause.reason, "step {} ({}): {}{}", next_ + 1, codec::quoted(plan_.steps[next_].text),
              cause.field.empty() ? "" : cause.field + ": ", cause.detail);
}

}  // namespace psgate::gateway::mediation
