// The input's lines are steps, up to an empty one. Then come a reply's MQ-Set, a Format, and the message's data.
#include "fuzz/checks.hpp"
#include "gateway/mediation/failures.hpp"
#include "gateway/mediation/passage.hpp"

namespace psgate::fuzz {
namespace {

using namespace gateway::mediation;

std::string take_line(std::string_view& input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  input.remove_prefix(std::min(input.size(), line.size() + 1));
  return std::string(line);
}

void check_mediation(std::string_view input) {
  broker::MediationDefinition definition{.name = "M", .source = "IN", .target = "OUT"};
  for (std::string step = take_line(input); !step.empty(); step = take_line(input)) definition.steps.push_back(step);
  const auto plan = Plan::of(definition);
  if (!plan) return require(plan.error().field == "STEPS", "a fault in a step is blamed on STEPS");
  const Letter reply{{{"MQ-Action", "replace"}, {"MQ-Set", take_line(input)}}, "reply"};
  const std::string format(codec::trim_padding(take_line(input).substr(0, codec::Label::format_width)));
  const Message message{{.next = {format}}, std::string(input), "Topic"};

  Passage passage(*plan, message, {});
  auto question = passage.proceed();
  while (question && *question) question = passage.take_reply(reply).and_then([&] { return passage.proceed(); });
  if (!question) return require(question.error().detail.starts_with("step "), "a failure names its step");
  require(passage.is_dropped || !passage.outputs.empty(), "a message that is not dropped goes somewhere");
  for (const Passage::Output& output : passage.outputs)
    require(hops_of(output.message.md) == 1, "no step hides a loop");
}

}  // namespace
}  // namespace psgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  psgate::fuzz::check_mediation(psgate::fuzz::view_of(data, size));
  return 0;
}
