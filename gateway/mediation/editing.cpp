#include "gateway/mediation/editing.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/split.hpp>

#include "codec/chain.hpp"
#include "codec/convert_message.hpp"
#include "codec/inspect/rewrite.hpp"
#include "gateway/mediation/properties.hpp"
#include "gateway/mediation/view.hpp"
#include "gateway/messages/validation.hpp"

namespace psgate::gateway::mediation {
namespace {

using broker::PropertyValue;

constexpr std::string_view in_md = "Root.MQMD.", in_rfh2 = "Root.MQRFH2.";
// The others say who put the message, or where it stands in its group.
constexpr std::string_view settable_fields[] = {"Report",   "MsgType",  "Expiry",      "Feedback",       "Encoding",
                                                "Format",   "Priority", "Persistence", "CodedCharSetId", "MsgId",
                                                "CorrelId", "ReplyToQ", "ReplyToQMgr"};

bool is_null(const PropertyValue& value) { return std::holds_alternative<std::monostate>(value); }

const std::string* text_in(const PropertyValue& value) {
  const auto* padded = std::get_if<broker::PaddedText>(&value);
  return padded != nullptr ? &padded->text : std::get_if<std::string>(&value);
}

// Sets one field in a structure's field list.
struct FieldSetter {
  std::string_view wanted;
  const PropertyValue& value;
  Status outcome;

  void integer(std::string_view field, std::int32_t& member) {
    if (field != wanted) return;
    const auto* given = std::get_if<std::int64_t>(&value);
    const auto number = given != nullptr            ? std::optional(*given)
                        : text_in(value) != nullptr ? codec::parse_number<std::int64_t>(*text_in(value))
                                                    : std::nullopt;
    if (!number || !std::in_range<std::int32_t>(*number)) return refuse("a whole number");
    member = static_cast<std::int32_t>(*number);
  }
  void text(std::string_view field, std::string& member, std::size_t width) {
    if (field != wanted) return;
    const std::string* given = text_in(value);
    if (given == nullptr || given->size() > width || !codec::is_printable_ascii(*given)) {
      return refuse(fmt::format("up to {} characters of ASCII", width));
    }
    member = codec::trim_padding(*given);
  }
  void bytes(std::string_view field, auto& member) {
    if (field != wanted) return;
    const auto* binary = std::get_if<broker::ByteString>(&value);
    const std::string* given = binary != nullptr ? &binary->bytes : text_in(value);
    if (given == nullptr || given->size() > member.size()) return refuse(fmt::format("up to {} bytes", member.size()));
    member = {};
    std::ranges::copy(*given, member.begin());
  }
  void refuse(std::string_view what) { outcome = fail(Reason::md_error, "{} takes {}", wanted, what); }
};

PropertyValue field_of(const codec::Md& md, std::string_view field) {
  return View({.md = md}, {}).value(fmt::format("{}{}", in_md, field));
}

Status set_field(codec::Md& md, std::string_view field, const PropertyValue& value) {
  const PropertyValue given = is_null(value) ? field_of({}, field) : value;
  FieldSetter setter{field, given};
  codec::Md::version1_fields(md, setter);
  PSGATE_CHECK(setter.outcome);
  // A later step may yet give it a ReplyToQ.
  codec::Md trial = md;
  trial.reply_to_q = "Q";
  return check_descriptor(trial);
}

codec::Element element_of(const PropertyValue& value) {
  const auto typed = [](std::string text, const char* type) {
    return codec::Element{.value = std::move(text), .attributes = {{"dt", type}}};
  };
  if (const auto* truth = std::get_if<bool>(&value)) return typed(*truth ? "1" : "0", "boolean");
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    return typed(std::to_string(*integer), std::in_range<std::int32_t>(*integer) ? "i4" : "i8");
  }
  if (const auto* real = std::get_if<double>(&value)) return typed(fmt::format("{}", *real), "r8");
  if (const auto* binary = std::get_if<broker::ByteString>(&value))
    return typed(codec::to_hex(binary->bytes), "bin.hex");
  return {.value = *text_in(value)};
}

}  // namespace

bool Name::is_well_formed(std::string_view text) {
  char before = '.';
  for (const char next : text) {
    const auto byte = static_cast<unsigned char>(next);
    const bool may_start = std::isalpha(byte) != 0 || next == '_' || byte >= 0x80;
    if (!may_start && (before == '.' || (std::isdigit(byte) == 0 && next != '.'))) return false;
    before = next;
  }
  return before != '.' && std::cmp_less(std::ranges::count(text, '.'), codec::max_nesting);
}

Status Name::check_readable(std::string_view text) {
  if (text.starts_with(in_md) && is_null(field_of({}, text.substr(in_md.size())))) {
    return fail(Reason::md_error, "the MQMD has no field {}; letter case matters", text.substr(in_md.size()));
  }
  if (text.starts_with(in_md) || text.starts_with(in_rfh2)) return {};
  for (const char* start : {"Root.", "MQMD.", "MQRFH2.", "Body.", "Properties."}) {
    if (!boost::istarts_with(text, start)) continue;
    return fail(Reason::md_error, "here a name is a property's, or starts with {} or {}", in_md, in_rfh2);
  }
  return {};
}

Result<Name> Name::parse(std::string_view text) {
  if (!is_well_formed(text)) return fail(Reason::rfh_format_error, "{} is not a name", codec::quoted(text));
  PSGATE_CHECK(check_readable(text));
  Name name;
  if (text.starts_with(in_md)) {
    name.field = text.substr(in_md.size());
    if (std::ranges::count(settable_fields, name.field) > 0) return name;
    return fail(Reason::md_error, "of the MQMD, a step can change only {}", fmt::join(settable_fields, ", "));
  }
  if (text.starts_with("JMS") || text == "MQTopicString") {
    return fail(Reason::rfh_format_error,
                "{} can only be read; name the place where it is kept, such as mcd.Type or Root.MQMD.Priority", text);
  }
  if (text.starts_with(in_rfh2)) text.remove_prefix(in_rfh2.size());
  boost::split(name.path, text, boost::is_any_of("."));
  if (name.path.size() == 1) name.path.insert(name.path.begin(), "usr");
  return name;
}

Status set_value(Message& message, const Name& name, const PropertyValue& value) {
  if (!name.field.empty()) return set_field(message.md, name.field, value);
  PSGATE_TRY(Properties properties, Properties::of(message));
  if (is_null(value)) {
    PSGATE_TRY(const auto removed, properties.take(name.path));
    if (!removed) return {};
  } else {
    PSGATE_CHECK(properties.set(name.path, element_of(value)));
  }
  return properties.write_to(message);
}

Status rename_value(Message& message, const Name& from, const Name& to) {
  if (!from.field.empty() || !to.field.empty()) {
    const PropertyValue value = from.field.empty() ? View(message, {}).value(fmt::to_string(fmt::join(from.path, ".")))
                                                   : field_of(message.md, from.field);
    if (is_null(value)) return {};
    PSGATE_CHECK(set_value(message, from, {}));
    return set_value(message, to, value);
  }
  PSGATE_TRY(Properties properties, Properties::of(message));
  PSGATE_TRY(auto moved, properties.take(from.path));
  if (!moved) return {};
  PSGATE_CHECK(properties.set(to.path, std::move(*moved)));
  return properties.write_to(message);
}

Status convert_dialect(Message& message, std::optional<codec::Dialect> dialect) {
  using codec::PsProp;
  PSGATE_CHECK(check_whole(message));
  const auto command = codec::decode_command(message.payload());
  codec::inspect::Rewriting wanted{.dialect = dialect};
  if (!dialect) {
    // An MQRFH and PCF's parameters cannot be told from data without their command.
    if (!command && message.md.next.format == codec::formats::rfh) return tl::make_unexpected(command.error().error);
    if (!command) return {};
    wanted.psprop = PsProp::none;
    if (!command->command.topics.empty()) message.topic = command->command.topics.front();
  } else if (!message.topic.empty() &&
             (!command || (command->command.verb == codec::Verb::publish && command->command.topics.empty()))) {
    // What was published as PCF still looks like a command, but its subscription has taken the topic out.
    wanted.topic = message.topic;
    wanted.psprop = dialect == codec::Dialect::rfh2 ? PsProp::rfh2 : PsProp::compat;
    if (dialect == codec::Dialect::rfh2) wanted.dialect.reset();
  }
  PSGATE_TRY(auto rewritten, codec::inspect::rewrite(message.payload(), wanted));
  if (dialect && !rewritten.losses.empty()) {
    return fail(Reason::not_converted, "{}", fmt::join(rewritten.losses, "; "));
  }
  message.md.next = std::move(rewritten.label);
  message.data = std::move(rewritten.data);
  return {};
}

Status convert_coding(Message& message, std::optional<std::int32_t> ccsid, std::optional<std::int32_t> encoding) {
  PSGATE_CHECK(check_whole(message));
  const codec::Coding now = message.md.next.coding;
  auto converted =
      codec::convert_message(message.payload(), {encoding.value_or(now.encoding), ccsid.value_or(now.ccsid)});
  if (converted.warning) {
    // Bytes with no format have no code page.
    const bool is_binary = converted.warning->reason == Reason::format_error &&
                           codec::read_chain(message.payload()).body.label.format == codec::formats::none;
    if (!is_binary) return tl::make_unexpected(std::move(*converted.warning));
  }
  message.md.next = std::move(converted.label);
  message.data = std::move(converted.data);
  return {};
}

Status check_whole(const Message& message) {
  using namespace codec::msg_flags;
  const codec::Grouping& grouping = message.md.grouping;
  const bool is_part =
      (grouping.msg_flags & last_segment) != 0 ? grouping.offset > 0 : (grouping.msg_flags & segment) != 0;
  if (!is_part) return {};
  return fail(Reason::format_error, "the message is a segment, of which only the MQMD can be changed");
}

}  // namespace psgate::gateway::mediation
