#include "codec/dump/listing_header.hpp"

#include <fmt/ranges.h>

#include <utility>

#include "codec/dump/md_fields.hpp"
#include "codec/dump/scan.hpp"
#include "codec/dump/web_text.hpp"
#include "codec/writer.hpp"

namespace psgate::codec::dump {
namespace {

constexpr std::string_view message_title = "MQGET of message number", descriptor_title = "Message descriptor",
                           properties_title = "Message properties", dead_letter_title = "Dead Letter Header";

// The fields that decide what becomes of a message, apart from its label. Every listing of an MQMD has them.
constexpr auto handling_fields =
    std::to_array<std::string_view>({"Report", "MsgType", "Expiry", "Feedback", "Priority", "Persistence", "MsgId",
                                     "CorrelId", "ReplyToQ", "ReplyToQMgr", "UserIdentifier"});

// z/OS spool output has a carriage control character in column 1.
std::string_view without_carriage_control(std::string_view line) {
  if (line.size() > 1 && is_one_of(line[0], "01+-") && is_one_of(line[1], " *")) line.remove_prefix(1);
  return trimmed(line);
}

// Markdown takes some or all of a title's stars for emphasis.
std::string_view title_in(std::string_view line) {
  const auto is_ornament = [](char c) { return is_one_of(c, "* \\"); };
  line = without_carriage_control(line);
  take_while(line, is_ornament);
  take_last_while(line, is_ornament);
  return line;
}

struct Sizes {
  std::size_t listed, whole;
};

// "length - 38 bytes", "length - 38 of 40 bytes" or "Message Buffer : 38 byte(s)".
std::optional<Sizes> parse_sizes(std::string_view line) {
  if (take_prefix(line, "length ")) {
    const std::string_view dash = take_word(line);
    if (dash != "-" && dash != "\u2013" && dash != "\u2014") return std::nullopt;
  } else if (!take_prefix(line, "Message Buffer :")) {
    return std::nullopt;
  }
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

bool is_field_name(std::string_view name) {
  return name == "StrucId" || name == "DestQName" || (!name.empty() && !get_field({}, name).empty());
}

struct ListedValue {
  std::string_view text;
  bool is_hex = false, is_quoted = false, is_closed = true;
};

// Quotes inside a value are not escaped, so it runs to the last one unless another field shares the line.
ListedValue take_value(std::string_view& text, bool shares_line) {
  const bool is_hex = text.starts_with('X') && size_of_quote(text.substr(1)) > 0;
  if (is_hex) text.remove_prefix(1);
  if (take(text, size_of_quote(text)).empty()) return {take_word(text)};
  std::size_t end = npos;
  for (std::size_t at = 0; at < text.size() && (end == npos || !shares_line); ++at) {
    if (size_of_quote(text.substr(at)) > 0) end = at;
  }
  const ListedValue value{take(text, end), is_hex, true, end != npos};
  take(text, size_of_quote(text));
  return value;
}

}  // namespace

bool ListingHeader::is_title(std::string_view line) {
  const std::string_view title = title_in(line);
  return title.starts_with(message_title) || (title == descriptor_title && has_any(line, {"*"}));
}

bool ListingHeader::recognises(std::string_view line) {
  const std::string_view title = title_in(line);
  line = without_carriage_control(line);
  return is_title(line) || title == properties_title || title == dead_letter_title || parse_sizes(line) ||
         is_field_name(take_field_name(line));
}

bool ListingHeader::is_ended_by(std::string_view line) const {
  return is_title(line) && (title_in(line) != descriptor_title || promises_data());
}

bool ListingHeader::read(const Line& line, Draft& draft) {
  // Word saves its curly quotes in Windows-1252.
  const std::string decoded =
      ccsid::is_valid_utf8(line.text) ? std::string(line.text) : decode_text(line.text, {.ccsid = 1252}).value_or("");
  const std::string plain = with_plain_blanks(decoded);
  const std::string_view text = without_carriage_control(plain), title = title_in(plain);
  if (title.empty()) return true;
  if (title.starts_with(message_title) || title == descriptor_title) {
    draft.message.form = "amqsbcg";
    has_descriptor_ = has_descriptor_ || title == descriptor_title;
    return title == descriptor_title;
  }
  if (const auto sizes = parse_sizes(text)) {
    enter(Section::data, line.number, draft);
    draft.message.form = text.starts_with("length") ? "amqsbcg" : "z/OS listing";
    draft.message.declared_size = sizes->whole;
    listed_size_ = sizes->listed;
    draft.admit(sizes->listed, line.number);
  } else if (title == properties_title) {
    enter(Section::properties, line.number, draft);
  } else if (title == dead_letter_title) {
    enter(Section::dead_letter, line.number, draft);
  } else if (title == "Message" || title == "Summary") {
    enter(Section::data, line.number, draft);
  } else if (text.starts_with("****")) {
    enter(Section::unknown, line.number, draft);
  } else if (section_ == Section::properties) {
    return read_property(without_carriage_control(decoded), line.number, draft);
  } else {
    if (section_ == Section::descriptor) note_mentioned_fields(text, line.number);
    return read_fields(text, line.number, draft);
  }
  return true;
}

void ListingHeader::enter(Section section, std::size_t line, Draft& draft) {
  if (std::exchange(open_property_, std::nullopt)) draft.fail(line, "the last property has no closing quote");
  section_ = section;
  if (section == Section::dead_letter && !dlh_) dlh_.emplace();
}

bool ListingHeader::read_property(std::string_view text, std::size_t line, Draft& draft) {
  if (open_property_) {
    open_property_->value.append("\n").append(text);
    if (!draft.admit(open_property_->value.size(), line) || !text.ends_with('\'')) return true;
    draft.warn(line, fmt::format("property {} has several lines, whose blanks may have been lost",
                                 quoted(open_property_->name)));
    draft.add_property(open_property_->name, open_property_->value, line);
    open_property_.reset();
    return true;
  }
  const std::size_t colon = std::min(text.find(" :"), text.find("\u00A0:"));
  if (colon == npos) {
    if (text != "None" && has_any(text, {":", "="}))
      draft.fail(line, fmt::format("{} is not a property", quoted(text)));
    return false;
  }
  const std::string_view name = trimmed(text.substr(0, colon)),
                         written = trimmed(text.substr(text.find(':', colon) + 1));
  std::string_view rest = written;
  const ListedValue value = take_value(rest, false);
  if (!value.is_quoted) {
    draft.add_property(name, written, line);
  } else if (value.is_closed && rest.empty()) {
    draft.add_property(name, fmt::format("{}'{}'", value.is_hex ? "X" : "", value.text), line);
  } else {
    open_property_ = {std::string(name), std::string(written)};
  }
  return true;
}

bool ListingHeader::read_fields(std::string_view text, std::size_t line, Draft& draft) {
  while (!text.empty()) {
    const std::string awaited = std::exchange(awaited_field_, {});
    std::string_view rest = text;
    std::string_view name = take_field_name(rest);
    if (name.empty() && !awaited.empty() && !text.starts_with('*')) {
      name = awaited;
      rest = text;
    }
    if (name.empty()) {
      std::string_view before = trimmed(text.substr(0, text.find(" :")));
      if (has_any(text, {" :"}) && is_field_name(take_last_while(before, is_letter))) {
        draft.fail(line, fmt::format("something stands in front of the field in {}", quoted(text)));
      }
      return false;
    }
    if (rest.empty()) {
      awaited_field_ = name;
      return true;
    }
    const ListedValue value = take_value(rest, name == "StrucId" || name == "PutDate");
    if (value.is_hex && !value.is_closed)
      draft.fail(line, fmt::format("{} has no closing quote; is it wrapped?", name));
    read_field(name, value.text, line, draft);
    if (!is_field_name(name) && section_ != Section::dead_letter) return false;
    text = trimmed(rest);
  }
  return true;
}

void ListingHeader::read_field(std::string_view name, std::string_view value, std::size_t line, Draft& draft) {
  if (name == "StrucId") {
    const std::string_view id = trimmed(value);
    if (id == "DLH" && dlh_names_.empty()) return enter(Section::dead_letter, line, draft);
    if (id == "MD" && !md_names_.contains("Version")) return void(has_descriptor_ = true);
    return draft.fail(line, fmt::format("the structure {} is listed as fields, from which its bytes cannot be rebuilt; "
                                        "dmpmqmsg writes them",
                                        quoted(id)));
  }
  if (section_ == Section::unknown) {
    return draft.fail(line, fmt::format("{} is in a section that psgate does not know", name));
  }
  const bool in_dlh = section_ == Section::dead_letter;
  const FieldOutcome outcome = in_dlh ? set_field(*dlh_, name, value) : set_field(md_, name, value);
  if (outcome == FieldOutcome::bad_value) {
    draft.fail(line, fmt::format("{} cannot be {}", name, quoted(value)));
  } else if (outcome == FieldOutcome::unknown_name) {
    if (has_descriptor_) draft.warn(line, fmt::format("unknown field {} ignored", name));
  } else if (!(in_dlh ? dlh_names_ : md_names_).emplace(name).second && has_descriptor_) {
    draft.fail(line, fmt::format("{} is listed twice; is a title missing above it?", name));
  }
}

void ListingHeader::note_mentioned_fields(std::string_view text, std::size_t line) {
  while (!text.empty()) {
    take_while(text, [](char c) { return !is_letter(c); });
    const auto* field = std::ranges::find(handling_fields, take_while(text, is_letter));
    if (field != handling_fields.end()) mentions_.emplace(*field, line);
  }
}

void ListingHeader::check_descriptor_is_whole(Draft& draft, std::size_t last_line) const {
  std::vector<std::string_view> missing;
  for (const std::string_view field : handling_fields) {
    if (md_names_.contains(field)) continue;
    missing.push_back(field);
    if (const auto mention = mentions_.find(field); mention != mentions_.end()) {
      draft.fail(mention->second, fmt::format("{} cannot be read; write it as amqsbcg does", field));
    }
  }
  if (missing.empty()) return;
  draft.warn(last_line, fmt::format("the listing lacks {}; MQ's defaults are used", fmt::join(missing, ", ")));
}

void ListingHeader::give_descriptor(Draft& draft, std::size_t last_line) {
  DumpedMessage& message = draft.message;
  const bool has_encoding = md_names_.contains("Encoding"), has_ccsid = md_names_.contains("CodedCharSetId"),
             has_format = md_names_.contains("Format");
  const auto of_label = static_cast<std::size_t>(has_encoding + has_ccsid + has_format);
  settle_version(md_);
  if (md_names_.size() > of_label) message.md = md_;
  if (message.md && has_encoding && has_ccsid && has_format) {
    if (has_descriptor_) check_descriptor_is_whole(draft, last_line);
    return;
  }
  if (has_encoding) message.encoding = md_.next.coding.encoding;
  if (has_ccsid) message.ccsid = md_.next.coding.ccsid;
  if (has_format) message.format = md_.next.format;
  message.md_lacks_label = message.md.has_value();
  if (message.md) draft.warn(last_line, "the listing has only part of the MQMD; the rest is inferred or MQ's default");
}

void ListingHeader::check_length(Draft& draft, std::size_t last_line) const {
  if (!listed_size_) return;
  const std::size_t size = draft.message.data.size();
  if (size < *listed_size_) {
    draft.fail(last_line, fmt::format("the listing is cut after {} of its {} bytes", size, *listed_size_));
  } else if (size > *listed_size_) {
    draft.fail(last_line, fmt::format("the rows hold {} bytes but the listing says {}", size, *listed_size_));
  } else if (size < draft.message.declared_size) {
    draft.warn(last_line, fmt::format("amqsbcg printed only {} of the {} bytes; dmpmqmsg writes them all", size,
                                      *draft.message.declared_size));
  }
}

// amqsbcg leaves the MQDLH out of the rows and out of their length.
void ListingHeader::restore_dlh(Draft& draft, std::size_t last_line) const {
  if (!dlh_) return;
  for (const std::string_view name : {"Reason", "DestQName", "DestQMgrName", "Encoding", "CodedCharSetId", "Format",
                                      "PutApplType", "PutApplName", "PutDate", "PutTime"}) {
    if (!dlh_names_.contains(name)) return draft.fail(last_line, fmt::format("the dead-letter header lacks {}", name));
  }
  Dlh dlh = *dlh_;
  dlh.version = 1;
  Coding coding = md_.next.coding;
  if (coding.ccsid <= ccsids::undefined) coding.ccsid = ccsids::utf8;
  const auto bytes = write(dlh, coding);
  if (!bytes) return draft.fail(last_line, "the dead-letter header cannot be rebuilt: " + describe(bytes.error()));
  DumpedMessage& message = draft.message;
  if (!draft.admit(message.data.size() + bytes->size(), last_line)) return;
  message.data.insert(0, *bytes);
  if (message.declared_size) *message.declared_size += bytes->size();
}

void ListingHeader::finish(Draft& draft, std::size_t last_line) {
  enter(Section::data, last_line, draft);
  give_descriptor(draft, last_line);
  check_length(draft, last_line);
  restore_dlh(draft, last_line);
}

}  // namespace psgate::codec::dump
