#include "gateway/mediation/exchange.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <cmath>

#include "codec/chain.hpp"
#include "gateway/mediation/editing.hpp"

namespace psgate::gateway::mediation {
namespace {

namespace json = boost::json;

constexpr Reason refused_by_service{2109};  // MQRC_SUPPRESSED_BY_EXIT
constexpr std::size_t most_settings = 256;
constexpr std::string_view shown_fields[] = {
    "Report",      "MsgType",        "Expiry",      "Feedback", "Encoding", "CodedCharSetId",
    "Format",      "Priority",       "Persistence", "MsgId",    "CorrelId", "ReplyToQ",
    "ReplyToQMgr", "UserIdentifier", "PutApplName", "PutDate",  "PutTime"};

struct AsJson {
  json::value operator()(std::monostate /*null*/) const { return nullptr; }
  json::value operator()(bool truth) const { return truth; }
  json::value operator()(std::int64_t integer) const { return integer; }
  json::value operator()(double real) const { return std::isfinite(real) ? json::value(real) : json::value(); }
  json::value operator()(const std::string& text) const { return json::string(text); }
  json::value operator()(const broker::PaddedText& padded) const { return json::string(padded.text); }
  json::value operator()(const broker::ByteString& binary) const { return json::string(codec::to_hex(binary.bytes)); }
};

// Of two properties with one name, the first counts.
void add_properties(json::object& values, const codec::Element& group, const std::string& prefix) {
  for (const codec::Element& child : group.children) {
    if (child.children.empty()) values.emplace(prefix + child.name, std::visit(AsJson(), value_of(child)));
    if (!child.children.empty()) add_properties(values, child, (prefix.empty() ? "usr." : prefix) + child.name + ".");
  }
}

// Some client libraries take nothing else in a header.
std::string in_ascii(const json::object& values) {
  std::string line;
  for (const char16_t unit : boost::locale::conv::utf_to_utf<char16_t>(json::serialize(values))) {
    line += unit < 0x7F ? std::string(1, static_cast<char>(unit)) : fmt::format("\\u{:04x}", unsigned{unit});
  }
  return line;
}

const std::string* header_in(const Letter& letter, std::string_view name) {
  const auto found =
      std::ranges::find_if(letter.headers, [&](const auto& header) { return boost::iequals(header.first, name); });
  return found != letter.headers.end() ? &found->second : nullptr;
}

Result<broker::PropertyValue> value_from(const json::value& given, const Name& name) {
  using broker::PropertyValue;
  if (given.is_null()) return PropertyValue();
  if (given.is_bool()) return PropertyValue(given.get_bool());
  if (given.is_int64()) return PropertyValue(given.get_int64());
  if (given.is_double() && std::isfinite(given.get_double())) return PropertyValue(given.get_double());
  if (!given.is_string()) return fail(Reason::unexpected_error, "a value is text, a number, true, false or null");
  if (!name.field.ends_with("Id") || name.field == "CodedCharSetId")
    return PropertyValue(std::string(given.get_string()));
  const auto bytes = codec::from_hex(given.get_string());
  if (!bytes) return fail(Reason::md_error, "an id is given in hexadecimal");
  return PropertyValue(broker::ByteString{*bytes});
}

Status apply_settings(Message& message, const std::string& text) {
  json::error_code ignored;
  const json::value settings = json::parse(text, ignored);
  if (!settings.is_object() || settings.get_object().size() > most_settings) {
    return fail(Reason::unexpected_error, "the reply's MQ-Set is not a JSON object of up to {} values", most_settings);
  }
  for (const json::key_value_pair& setting : settings.get_object()) {
    const std::string_view key = setting.key();
    const Status set = Name::parse(key).and_then([&](const Name& name) {
      return value_from(setting.value(), name).and_then([&](const auto& value) {
        return set_value(message, name, value);
      });
    });
    if (!set) return fail(set.error().reason, "{} in the reply's MQ-Set: {}", codec::quoted(key), set.error().detail);
  }
  return {};
}

Result<codec::Payload> body_of(const Message& message) {
  PSGATE_CHECK(check_whole(message));
  codec::Chain chain = codec::read_chain(message.payload());
  if (chain.error) return tl::make_unexpected(std::move(*chain.error));
  return chain.body;
}

// Text goes back to the code page that the headers promise.
Status replace_body(Message& message, const std::string& data) {
  PSGATE_TRY(const codec::Payload body, body_of(message));
  const bool is_text = codec::is_text(body.label.format);
  if (is_text && !ccsid::is_valid_utf8(data)) return fail(Reason::not_converted, "the reply's text is not UTF-8");
  PSGATE_TRY(const codec::Bytes bytes, is_text ? codec::encode_text(data, body.label.coding) : data);
  message.data.replace(message.data.size() - body.data.size(), body.data.size(), bytes);
  return {};
}

}  // namespace

Result<Letter> request_for(const Message& message, const View& view, const std::string& mediation) {
  PSGATE_TRY(const codec::Payload body, body_of(message));
  const bool is_text = codec::is_text(body.label.format);
  PSGATE_TRY(std::string data, is_text ? codec::decode_text(body.data, body.label.coding) : std::string(body.data));
  json::object values;
  if (const auto& delivery = view.readable().entry.delivery) values["MQTopicString"] = delivery->topics.front();
  for (const std::string_view field : shown_fields) {
    values[fmt::format("Root.MQMD.{}", field)] = std::visit(AsJson(), view.readable().field(field));
  }
  for (const codec::Element& folder : view.readable().folders()) {
    add_properties(values, folder, folder.name == "usr" ? "" : folder.name + ".");
  }
  const std::string& format = body.label.format;
  return Letter{{{"MQ-Mediation", mediation},
                 {"MQ-Format", is_text                                                ? "MQSTR"
                               : format.empty() || !codec::is_printable_ascii(format) ? "NONE"
                                                                                      : format},
                 {"MQ-Values", in_ascii(values)}},
                std::move(data)};
}

// The action has no default, so that a stream's acknowledgement or a stray reply can never become a message's body.
Result<Verdict> apply_reply(Message& message, const Letter& reply) {
  if (const std::string* error = header_in(reply, "Nats-Service-Error")) {
    return fail(refused_by_service, "the service says {}", codec::quoted(*error));
  }
  const std::string* action = header_in(reply, "MQ-Action");
  const auto is = [&](const char* word) { return action != nullptr && boost::iequals(*action, word); };
  if (is("drop")) return Verdict::drop;
  if (is("replace")) {
    PSGATE_CHECK(replace_body(message, reply.data));
  } else if (!is("keep")) {
    return fail(Reason::unexpected_error, "the reply has no header MQ-Action that says keep, replace or drop");
  }
  if (const std::string* settings = header_in(reply, "MQ-Set")) PSGATE_CHECK(apply_settings(message, *settings));
  return Verdict::go_on;
}

}  // namespace psgate::gateway::mediation
