#include "broker/queues/routing.hpp"
#include "broker/selector/subscription_filter.hpp"
#include "ccsid/convert.hpp"
#include "codec/inspect/inspection.hpp"
#include "codec/pubsub/command_message.hpp"
#include "gateway/assessment/assessment.hpp"
#include "gateway/messages/validation.hpp"

namespace psgate::gateway::assessment {
namespace {

std::optional<Finding> refusal(std::string_view what, const codec::Error& cause, std::string advice) {
  return Finding{Impact::will_break, fmt::format("{} with {}", what, describe(cause)), std::move(advice)};
}

bool is_stream(const broker::Catalog& catalog, const std::string& name) {
  return std::ranges::any_of(catalog.command_queues(), [&](const auto& queue) { return queue->name() == name; });
}

std::optional<Finding> judge_command(const broker::Catalog& catalog, const codec::Md& md, codec::ByteView data) {
  const auto message = codec::decode_valid_command({md.next, data});
  if (!message) {
    return refusal("its command is refused", message.error().error,
                   "see it with `psgate inspect`, and find out whether the old broker accepts it");
  }
  const codec::Command& command = message->command;
  if (const auto filter = broker::SubscriptionFilter::compile(command.filter.value_or("")); !filter)
    return refusal("its filter is refused", filter.error(), "rewrite the filter in the subset that psgate has");
  if (command.stream && !is_stream(catalog, *command.stream)) {
    return Finding{Impact::differs, fmt::format("it names the stream {}, which is in no namelist", *command.stream),
                   fmt::format("add the stream's queue to the namelist {}", broker::names::stream_list)};
  }
  // Its queue may be a dynamic one, so only its queue manager can be checked.
  const broker::Address address{std::string(broker::names::dead_letter_queue),
                                command.q_mgr_name.value_or(md.reply_to_q_mgr)};
  if (const auto route = resolve(catalog, address); !route && command.verb == codec::Verb::reg_sub) {
    return refusal("its subscriber's address fails", route.error(),
                   "give the gateway that name or an alias for it, or define a route to that queue manager");
  }
  return std::nullopt;
}

}  // namespace

bool is_message(const codec::DumpedMessage& message) {
  if (message.form != "raw" || message.md) return true;
  std::vector<std::string> inferred;
  const std::string format = codec::inspect::infer_label(message, {}, inferred).format;
  return !format.empty() && format != codec::formats::string;
}

std::optional<Finding> judge(const broker::Broker& broker, codec::DumpedMessage message) {
  using codec::inspect::Fault;
  const codec::inspect::Inspection seen = codec::inspect::inspect(std::move(message));
  const auto cut =
      std::ranges::find_if(seen.faults, [](const Fault& one) { return one.kind != Fault::Kind::malformed; });
  if (cut != seen.faults.end()) {
    return Finding{Impact::differs, "it was not assessed, since the dump is not whole: " + cut->error.detail,
                   "save it again with dmpmqmsg"};
  }
  codec::Md md = seen.source.md.value_or(codec::Md());
  md.next = seen.label;
  const codec::ByteView data = seen.source.data;
  if (const auto sound = check_descriptor(md).and_then([&] { return check_data(md, data); }); !sound)
    return refusal("a put of it fails", sound.error(),
                   "see it with `psgate inspect`, and mend the program that sends it");
  for (const codec::inspect::Part& part : seen.parts) {
    const std::int32_t ccsid = part.label.coding.ccsid;
    if (ccsid <= 0 || ccsid::is_supported(ccsid) || part.label.format.empty()) continue;
    return Finding{Impact::will_break, fmt::format("its text is in CCSID {}, which psgate cannot convert", ccsid),
                   "have it sent in another code page, unless nobody asks for conversion"};
  }
  // Only a broker sets IsRetainedPub, so that is a publication on its way to a subscriber.
  if (!seen.command || (seen.command->pub_options & codec::pub_options::is_retained) != 0) return std::nullopt;
  // It may lie behind a transmission header or a dead letter's.
  const auto start = std::ranges::find_if(
      seen.parts, [](const auto& part) { return codec::dialect_of(part.label.format).has_value(); });
  if (start == seen.parts.end()) return std::nullopt;
  md.next = start->label;
  return judge_command(broker.catalog(), md, data.substr(start->offset));
}

}  // namespace psgate::gateway::assessment
