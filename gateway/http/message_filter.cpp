#include "gateway/http/message_filter.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "broker/pubsub/topic_check.hpp"
#include "codec/inspect/inspection.hpp"
#include "gateway/http/dead_letters.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/messages/properties.hpp"
#include "gateway/messages/readable_message.hpp"

namespace psgate::gateway::http {
namespace {

// As JMS, amqsbcg and MQ Explorer write them.
std::vector<codec::Bytes> ids_meant_by(std::string_view given) {
  given = codec::trim_space(given);
  if (given.empty()) return {};
  std::vector<codec::Bytes> starts{codec::Bytes(given)};
  std::string digits(given.substr(boost::istarts_with(given, "ID:") ? 3 : 0));
  for (const std::string_view mark : {"X'", "0x"}) {
    if (boost::istarts_with(digits, mark)) digits.erase(0, mark.size());
  }
  std::erase_if(digits, [](char next) { return next == ' ' || next == '\''; });
  if (auto bytes = codec::from_hex(digits); bytes && !bytes->empty()) starts.push_back(std::move(*bytes));
  return starts;
}

bool starts_with_any(const codec::Id& id, const std::vector<codec::Bytes>& starts) {
  return starts.empty() ||
         std::ranges::any_of(starts, [&](const codec::Bytes& start) { return codec::view_of(id).starts_with(start); });
}

// Without the headers of its way: those of a dead letter, and of a transmission queue.
codec::Payload without_wrapping(const broker::Entry& entry, const codec::Md& md) {
  codec::Payload rest{md.next, entry.content().data};
  for (std::size_t count = 0; count < codec::max_headers; ++count) {
    const std::string& format = rest.label.format;
    if (format != codec::Dlh::format && format != codec::Xqh::format && format != codec::Mde::format) break;
    const auto link = codec::read_header(rest.data, 0, rest.label);
    if (!link) break;
    rest = {link->next, rest.data.substr(link->end)};
  }
  return rest;
}

ReadableMessage readable(const broker::Entry& entry, codec::Md md) {
  const codec::Payload bare = without_wrapping(entry, md);
  md.next = bare.label;
  return {entry, md, bare.data};
}

bool has_text_in(codec::ByteView bytes, codec::Coding coding, const std::string& wanted) {
  constexpr std::size_t longest_searched = std::size_t{4} << 20;
  const codec::ByteView start = bytes.substr(0, longest_searched);
  const ccsid::Traits traits = ccsid::traits_of(coding.ccsid);
  // Folders, and most of PCF's strings, are UTF-8 whatever their header's code page.
  if (mentions(start, wanted)) return true;
  if (!traits.supported || coding.ccsid == codec::ccsids::utf8 ||
      (traits.extends_ascii && codec::is_printable_ascii(wanted))) {
    return false;
  }
  const auto text = codec::inspect::exact_text(ccsid::cut(bytes, coding.page(), longest_searched), coding);
  if (text) return mentions(*text, wanted);
  const auto encoded = ccsid::convert_exactly(wanted, ccsid::utf8, coding.page());  // It may lie among binary fields.
  return encoded && mentions(start, *encoded);
}

bool has_text(codec::Payload message, const std::string& wanted) {
  if (!codec::is_header(message.label.format)) return has_text_in(message.data, message.label.coding, wanted);
  const codec::Chain chain = codec::read_chain(message);
  return has_text_in(chain.body.data, chain.body.label.coding, wanted) ||
         std::ranges::any_of(chain.links, [&](const codec::Link& link) {
           return has_text_in(message.data.substr(link.offset, link.end - link.offset), link.label.coding, wanted);
         });
}

}  // namespace

std::vector<std::string> topics_of(const broker::Entry& entry, const codec::Md& md) {
  if (entry.delivery) return entry.delivery->topics;
  const codec::Payload bare = without_wrapping(entry, md);
  if (!codec::dialect_of(bare.label.format)) return {};
  if (auto command = codec::decode_command(bare); command && !command->command.topics.empty())
    return std::move(command->command.topics);
  const broker::PropertyValue topic = readable(entry, md).property("mqps.Top");
  const auto* known = std::get_if<std::string>(&topic);
  return known != nullptr ? std::vector{*known} : std::vector<std::string>();
}

Result<MessageFilter> MessageFilter::of(const Call& call) {
  const Request& request = call.request;
  const auto if_given = [&](const std::string& name) {
    return request.query.contains(name) ? std::optional(request.parameter(name)) : std::nullopt;
  };
  MessageFilter filter;
  filter.msg_ids_ = ids_meant_by(request.parameter("msg_id"));
  filter.correl_ids_ = ids_meant_by(request.parameter("correl_id"));
  filter.text_ = request.parameter("text");
  filter.topic_ = request.parameter("topic");
  if (std::max(filter.text_.size(), filter.topic_.size()) > broker::longest_text)
    return fail(Reason::parm_syntax_error, "a search is for at most {} bytes", broker::longest_text);
  PSGATE_CHECK(broker::check_topic_levels(filter.topic_));
  filter.topic_pattern_ = std::make_shared<broker::TopicFilter>(broker::Pattern{filter.topic_});
  PSGATE_TRY(filter.selector_, broker::Selector::compile(request.parameter("selector")));
  PSGATE_CHECK(filter.selector_.check_new());
  filter.reason_ = if_given("reason");
  filter.destination_ = if_given("destination");
  filter.destination_q_mgr_ = if_given("destination_qmgr");
  if (!filter.reason_ || codec::parse_number<std::int32_t>(*filter.reason_)) return filter;
  return fail(Reason::parm_syntax_error, "reason is a number, such as 2053");
}

bool MessageFilter::accepts_envelope(const broker::Entry& entry) const {
  const auto is_wanted = std::bind_front(&MessageFilter::accepts_topic, this);
  return starts_with_any(entry.envelope.msg_id.bytes, msg_ids_) &&
         starts_with_any(entry.envelope.correl_id.bytes, correl_ids_) &&
         (topic_.empty() || !entry.delivery || std::ranges::any_of(entry.delivery->topics, is_wanted));
}

bool MessageFilter::reads_content() const {
  return !topic_.empty() || !text_.empty() || !selector_.takes_all() || reason_ || destination_ || destination_q_mgr_;
}

bool MessageFilter::accepts_content(const broker::Broker& broker, const broker::Entry& entry) const {
  const codec::Md md = descriptor_of(entry, broker.scheduler().now());
  if (!accepts_dead_letter(entry, md)) return false;
  if (!text_.empty() && !has_text({md.next, entry.content().data}, text_)) return false;
  const auto is_wanted = std::bind_front(&MessageFilter::accepts_topic, this);
  if (!topic_.empty() && std::ranges::none_of(topics_of(entry, md), is_wanted)) return false;
  if (selector_.takes_all()) return true;
  const ReadableMessage message = readable(entry, md);
  return selector_.selects([&](std::string_view name) { return look_up(message, name); });
}

bool MessageFilter::accepts_dead_letter(const broker::Entry& entry, const codec::Md& md) const {
  if (!reason_ && !destination_ && !destination_q_mgr_) return true;
  const auto letter = DeadLetter::in(entry, md);
  const auto agrees = [](const std::optional<std::string>& wanted, const std::string& actual) {
    return !wanted || text(actual) == *wanted;
  };
  return letter && agrees(reason_, std::to_string(static_cast<std::int32_t>(letter->header.cause))) &&
         agrees(destination_, letter->header.dest_q_name) && agrees(destination_q_mgr_, letter->header.dest_q_mgr_name);
}

bool MessageFilter::accepts_topic(const std::string& topic) const {
  return mentions(topic, topic_) || topic_pattern_->matches(topic);
}

}  // namespace psgate::gateway::http
