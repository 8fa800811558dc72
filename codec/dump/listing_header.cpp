#include "codec/dump/listing_header.hpp"

#include <utility>

#include "codec/dump/md_fields.hpp"
#include "codec/dump/scan.hpp"

namespace psgate::codec::dump {
namespace {

constexpr std::string_view message_title = "MQGET of message number", descriptor_title = "****Message descriptor";

// z/OS spool output has a carriage control character in column 1.
std::string_view without_carriage_control(std::string_view line) {
  if (line.size() > 1 && is_one_of(line[0], "01+-") && is_one_of(line[1], " *")) line.remove_prefix(1);
  return trimmed(line);
}

struct Sizes {
  std::size_t listed, whole;
};

// "length - 38 bytes", "length - 38 of 40 bytes" or "Message Buffer : 38 byte(s)".
std::optional<Sizes> parse_sizes(std::string_view line) {
  if (!take_prefix(line, "length -") && !take_prefix(line, "Message Buffer :")) return std::nullopt;
  const auto listed = parse_number<std::size_t>(take_word(line));
  const auto whole = take_word(line) == "of" ? parse_number<std::size_t>(take_word(line)) : listed;
  return listed && whole ? std::optional(Sizes{*listed, *whole}) : std::nullopt;
}

std::string_view take_field_name(std::string_view& text) {
  take_blanks(text);
  const std::string_view name = take_while(text, is_letter);
  take_blanks(text);
  if (!take_prefix(text, ":")) return {};
  take_blanks(text);
  return name;
}

// Quotes inside a value are not escaped, so it runs to the last one unless another field shares the line.
std::string_view take_value(std::string_view& text, bool shares_line) {
  if (text.starts_with("X'")) text.remove_prefix(1);
  if (!text.starts_with('\'') && !text.starts_with('`')) return take_word(text);
  const char quote = take(text, 1)[0];
  const std::string_view value = take(text, shares_line ? text.find(quote) : text.rfind(quote));
  take(text, 1);
  return value;
}

}  // namespace

bool ListingHeader::is_title(std::string_view line) {
  line = without_carriage_control(line);
  return line.starts_with(message_title) || line.starts_with(descriptor_title);
}

bool ListingHeader::recognises(std::string_view line) {
  line = without_carriage_control(line);
  if (is_title(line) || line.starts_with("****Message properties") || parse_sizes(line)) return true;
  const std::string_view name = take_field_name(line);
  return name == "StrucId" || (!name.empty() && !get_field({}, name).empty());
}

bool ListingHeader::is_ended_by(std::string_view line) const {
  line = without_carriage_control(line);
  return line.starts_with(message_title) || (line.starts_with(descriptor_title) && promises_data());
}

void ListingHeader::read(const Line& line, Draft& draft) {
  std::string_view text = without_carriage_control(line.text);
  if (text.empty()) return;
  if (is_title(text)) {
    draft.message.form = "amqsbcg";
    has_descriptor_ = has_descriptor_ || text.starts_with(descriptor_title);
  } else if (text.starts_with("****")) {
    in_properties_ = text.starts_with("****Message properties");
  } else if (const auto sizes = parse_sizes(text)) {
    draft.message.form = text.starts_with("length") ? "amqsbcg" : "z/OS listing";
    draft.message.declared_size = sizes->whole;
    listed_size_ = sizes->listed;
    draft.admit(sizes->listed, line.number);
  } else if (!in_properties_) {
    read_fields(text, line.number, draft);
  } else if (const std::size_t colon = text.find(" :"); colon != npos) {
    draft.add_property(trimmed(text.substr(0, colon)), trimmed(text.substr(colon + 2)), line.number);
  }
}

void ListingHeader::read_fields(std::string_view text, std::size_t line, Draft& draft) {
  while (!text.empty()) {
    const bool is_token = std::exchange(awaits_token_, false) && text.starts_with("X'");
    const std::string_view name = is_token ? "AccountingToken" : take_field_name(text);
    awaits_token_ = name == "AccountingToken" && text.empty();
    if (name.empty() || text.empty()) return;
    const std::string_view value = take_value(text, name == "StrucId" || name == "PutDate");
    const FieldOutcome outcome = set_field(md_, name, value);
    if (outcome == FieldOutcome::set) seen_.emplace(name);
    if (outcome == FieldOutcome::bad_value) draft.warn(line, fmt::format("{} cannot be {}", name, quoted(value)));
  }
}

void ListingHeader::finish(Draft& draft, std::size_t last_line) {
  DumpedMessage& message = draft.message;
  const auto saw = [this](std::string_view name) { return seen_.contains(name); };
  if (saw("Encoding") && saw("CodedCharSetId") && saw("Format") && saw("MsgId")) {
    settle_version(md_);
    message.md = md_;
  } else {
    if (saw("Encoding")) message.encoding = md_.next.coding.encoding;
    if (saw("CodedCharSetId")) message.ccsid = md_.next.coding.ccsid;
    if (saw("Format")) message.format = md_.next.format;
  }
  if (!listed_size_) return;
  const std::size_t size = message.data.size();
  if (size < *listed_size_) {
    draft.fail(last_line, fmt::format("the listing is cut after {} of its {} bytes", size, *listed_size_));
  } else if (size > *listed_size_) {
    draft.fail(last_line, fmt::format("the rows hold {} bytes but the listing says {}", size, *listed_size_));
  } else if (size < message.declared_size) {
    draft.warn(last_line, fmt::format("amqsbcg printed only {} of the {} bytes; dmpmqmsg writes them all", size,
                                      *message.declared_size));
  }
}

}  // namespace psgate::codec::dump
