#include "gateway/messages/properties.hpp"

#include <boost/algorithm/hex.hpp>

#include "ccsid/families.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/messages/readable_message.hpp"

namespace psgate::gateway {
namespace jms {
namespace {

using broker::PropertyValue;
using Message = const ReadableMessage&;
namespace report = codec::report_options;
namespace flags = codec::msg_flags;

bool is_null(const PropertyValue& value) { return std::holds_alternative<std::monostate>(value); }

PropertyValue either(PropertyValue first, PropertyValue second) {
  return is_null(first) ? std::move(second) : std::move(first);
}

std::string text(Message message, std::string_view path) {
  PropertyValue value = message.property(path);
  auto* found = std::get_if<std::string>(&value);
  return found != nullptr ? std::move(*found) : "";
}

// JMS leaves the numbers in its own folders untyped.
PropertyValue number(Message message, std::string_view path) {
  const auto parsed = codec::parse_number<std::int64_t>(codec::trim_space(text(message, path)));
  return parsed ? *parsed : message.property(path);
}

PropertyValue id(const codec::Id& bytes) {
  if (bytes == codec::Id()) return {};
  return "ID:" + boost::algorithm::hex_lower(std::string(codec::view_of(bytes)));
}

PropertyValue unless_zero(std::int32_t value) {
  return value != 0 ? PropertyValue(std::int64_t{value}) : PropertyValue();
}

// With the two bits above the lowest, a report option asks for data.
template <std::int32_t Option, std::int32_t Bits = 1>
PropertyValue report_option(Message message) {
  return unless_zero(message.md.report & Option * Bits);
}

PropertyValue expiration(Message message) {
  const broker::WallTime expires = message.entry.envelope.expires;
  return either(number(message, "jms.Exp"), expires == broker::never ? 0 : expires.time_since_epoch().count());
}

PropertyValue timestamp(Message message) {
  return either(number(message, "jms.Tms"),
                time_of(message.md.put).value_or(broker::WallTime()).time_since_epoch().count());
}

// Outside JMS's own domains, the type is a URI of all that <mcd> says.
PropertyValue type(Message message) {
  const std::string domain = text(message, "mcd.Msd"), format = text(message, "mcd.Fmt");
  if (domain.empty() || domain.starts_with("jms_")) return message.property("mcd.Type");
  return fmt::format("mcd://{}/{}/{}{}{}", domain, text(message, "mcd.Set"), text(message, "mcd.Type"),
                     format.empty() ? "" : "?format=", format);
}

PropertyValue reply_to(Message message) {
  const codec::Md& md = message.md;
  if (md.reply_to_q.empty()) return message.property("jms.Rto");
  return either(message.property("jms.Rto"),
                fmt::format("queue://{}/{}?targetClient=1", md.reply_to_q_mgr, md.reply_to_q));
}

PropertyValue destination(Message message) {
  const auto& delivery = message.entry.delivery;
  return either(message.property("jms.Dst"),
                delivery ? PropertyValue("topic://" + delivery->topics.front()) : PropertyValue());
}

PropertyValue character_set(Message message) {
  const ccsid::Family* family = ccsid::family_of(message.body.coding.ccsid);
  return family != nullptr ? std::string(family->java_name) : std::to_string(message.body.coding.ccsid);
}

PropertyValue connection_id(Message message) {
  const PropertyValue value = message.property("jms.Uci");
  const auto* bytes = std::get_if<broker::ByteString>(&value);
  return bytes != nullptr ? codec::to_hex(bytes->bytes) : value;
}

PropertyValue last_in_group(Message message) {
  return (message.md.grouping.msg_flags & flags::last_in_group) != 0 ? PropertyValue(true) : PropertyValue();
}

// Each is what IBM's client shows on the message that it receives. It matches JMS_IBM_MsgToken by itself.
// clang-format off
const std::map<std::string_view, PropertyValue (*)(Message)> shown{
    {"JMSCorrelationID",  [](Message it) { return either(it.property("jms.Cid"), id(it.md.correl_id)); }},
    {"JMSDeliveryMode",   [](Message it) -> PropertyValue { return it.entry.envelope.persistent() ? "PERSISTENT" : "NON_PERSISTENT"; }},
    {"JMSDeliveryTime",   [](Message it) { return either(number(it, "mqext.Dtm"), std::int64_t{0}); }},
    {"JMSDestination",    destination},
    {"JMSExpiration",     expiration},
    {"JMSMessageID",      [](Message it) { return id(it.md.msg_id); }},
    {"JMSPriority",       [](Message it) { return it.field("Priority"); }},
    {"JMSRedelivered",    [](Message it) -> PropertyValue { return it.entry.backout_count > 0; }},
    {"JMSReplyTo",        reply_to},
    {"JMSTimestamp",      timestamp},
    {"JMSType",           type},
    {"JMSXAppID",         [](Message it) { return it.field("PutApplName"); }},
    {"JMSXDeliveryCount", [](Message it) -> PropertyValue { return std::int64_t{it.entry.backout_count} + 1; }},
    {"JMSXGroupID",       [](Message it) { return either(it.property("jms.Gid"), id(it.md.grouping.group_id)); }},
    {"JMSXGroupSeq",      [](Message it) { return either(number(it, "jms.Seq"), it.field("MsgSeqNumber")); }},
    {"JMSXUserID",        [](Message it) { return it.field("UserIdentifier"); }},
    {"JMS_IBM_ArmCorrelator",         [](Message it) { return it.property("mqext.Arm"); }},
    {"JMS_IBM_Character_Set",         character_set},
    {"JMS_IBM_ConnectionID",          connection_id},
    {"JMS_IBM_Encoding",              [](Message it) -> PropertyValue { return std::int64_t{it.body.coding.encoding}; }},
    {"JMS_IBM_Feedback",              [](Message it) { return it.field("Feedback"); }},
    {"JMS_IBM_Format",                [](Message it) -> PropertyValue { return broker::PaddedText{it.body.format, 8}; }},
    {"JMS_IBM_Last_Msg_In_Group",     last_in_group},
    {"JMS_IBM_MsgType",               [](Message it) { return it.field("MsgType"); }},
    {"JMS_IBM_PutApplType",           [](Message it) { return it.field("PutApplType"); }},
    {"JMS_IBM_PutDate",               [](Message it) { return it.field("PutDate"); }},
    {"JMS_IBM_PutTime",               [](Message it) { return it.field("PutTime"); }},
    {"JMS_IBM_RMCorrelator",          [](Message it) { return it.property("mqext.Wrm"); }},
    {"JMS_IBM_Report_COA",            report_option<report::coa, 7>},
    {"JMS_IBM_Report_COD",            report_option<report::cod, 7>},
    {"JMS_IBM_Report_Discard_Msg",    report_option<report::discard_msg>},
    {"JMS_IBM_Report_Exception",      report_option<report::exception, 7>},
    {"JMS_IBM_Report_Expiration",     report_option<report::expiration, 7>},
    {"JMS_IBM_Report_NAN",            report_option<report::nan>},
    {"JMS_IBM_Report_PAN",            report_option<report::pan>},
    {"JMS_IBM_Report_Pass_Correl_ID", report_option<report::pass_correl_id>},
    {"JMS_IBM_Report_Pass_Msg_ID",    report_option<report::pass_msg_id>},
    {"JMS_TOG_ARM_Correlator",        [](Message it) { return it.property("mqext.Arm"); }}};
// clang-format on

}  // namespace
}  // namespace jms

broker::PropertyValue look_up(const ReadableMessage& message, std::string_view name) {
  constexpr std::string_view in_md = "Root.MQMD.", in_rfh2 = "Root.MQRFH2.", by_jms = "JMS_IBM_MQMD_";
  if (name.starts_with(in_md)) return message.field(name.substr(in_md.size()));
  if (name.starts_with(by_jms)) return message.field(name.substr(by_jms.size()));
  if (name.starts_with(in_rfh2)) return message.property(name.substr(in_rfh2.size()));
  if (const auto found = name.starts_with("JMS") ? jms::shown.find(name) : jms::shown.end();
      found != jms::shown.end()) {
    return found->second(message);
  }
  const auto& delivery = message.entry.delivery;
  if (delivery && (name == "MQTopicString" || name == "mqps.Top")) return delivery->topics.front();
  return message.property(name.find('.') == std::string_view::npos ? fmt::format("usr.{}", name) : std::string(name));
}

broker::PropertyLookup properties_of(const broker::Broker& broker, const broker::Entry& entry) {
  return [&broker, &entry, read = std::shared_ptr<ReadableMessage>()](std::string_view name) mutable {
    if (!read) read = std::make_shared<ReadableMessage>(broker, entry);
    return look_up(*read, name);
  };
}

}  // namespace psgate::gateway
