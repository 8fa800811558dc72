#include "gateway/messages/validation.hpp"

#include "broker/objects/definitions.hpp"
#include "codec/chain.hpp"
#include "codec/header_walk.hpp"
#include "codec/pcf.hpp"
#include "codec/reader.hpp"
#include "codec/result.hpp"
#include "codec/rfh.hpp"

namespace psgate::gateway {
namespace {

Status check_report(const codec::Md& md) {
  using namespace codec::report_options;
  std::int32_t asking = pan | nan;
  for (const std::int32_t option : {coa, cod, expiration, exception}) {
    const std::int32_t bits = md.report / option & 0x7;
    if (md.report >= 0 && bits != 0 && bits != 1 && bits != 3 && bits != 7) {
      return fail(Reason::report_options_error, "Report is {:#x}", md.report);
    }
    asking |= option;
  }
  constexpr std::int32_t rejected_if_unknown = 0x101C0000;
  if ((md.report & rejected_if_unknown) != 0) return fail(Reason::report_options_error, "Report is {:#x}", md.report);
  if (md.reply_to_q.empty() && (md.msg_type == codec::msg_types::request || (md.report & asking) != 0)) {
    return fail(Reason::missing_reply_to_q, "a request, or a message that asks for a report, needs a ReplyToQ");
  }
  return {};
}

Status check_count(std::size_t count, std::size_t most, std::string_view things) {
  if (count <= most) return {};
  return fail(Reason::properties_too_big, "a message's headers have at most {} {}, not {}", most, things, count);
}

// These three count without parsing, which is what would take the memory.
std::size_t elements_in(std::string_view xml) {
  std::size_t count = 0;
  bool in_tag = false;
  char quote = 0, before = 0;
  for (const char next : xml) {
    if (quote != 0) {
      if (next == quote) quote = 0;
    } else if (in_tag && (next == '"' || next == '\'')) {
      quote = next;
      ++count;
    } else if (next == '<' || next == '>') {
      in_tag = next == '<';
    }
    // Inside quotes too, since a quote in a CDATA section or a comment opens nothing.
    if (std::exchange(before, next) == '<' && next != '/') ++count;
  }
  return count;
}

std::size_t pairs_in(std::string_view text) {
  std::size_t tokens = 0;
  bool in_token = false, quoted = false, starts_quoted = false;
  for (const char next : text) {
    if (!in_token && next != ' ') {
      ++tokens;
      starts_quoted = next == '"';
    }
    quoted ^= starts_quoted && next == '"';
    in_token = quoted || next != ' ';
  }
  return tokens / 2;
}

// Each structure counts, and so does each string of a list.
std::size_t values_in(const codec::Payload& pcf) {
  constexpr std::size_t count_offset = 16;
  std::size_t values = 0;
  for (std::size_t at = codec::Cfh::size; at < pcf.data.size();) {
    codec::Reader reader(pcf.data, pcf.label.coding, at);
    codec::PcfType type{};
    std::uint32_t length = 0, strings = 0;
    reader.integer("Type", type);
    reader.integer("StrucLength", length);
    if (type == codec::PcfType::string_list) {
      reader.reserved(count_offset - 8);
      reader.integer("Count", strings);
    }
    if (!reader.ok() || length < 8 || length > pcf.data.size() - at) break;
    values += 1 + std::min(strings, length);
    at += length;
  }
  return values;
}

// `bytes` is the size of all the MQRFH and MQRFH2 headers.
Status check_header_contents(const codec::Payload& message, std::size_t bytes) {
  constexpr std::size_t shortest_element = 3;
  std::size_t folders = 0, elements = 0;
  for (const codec::Link& link : codec::read_chain(message).links) {
    if (const auto* rfh2 = std::get_if<codec::Rfh2>(&link.header); rfh2 != nullptr && bytes > most_folders * 4) {
      folders += split_folders(*rfh2, link.label.coding, link.offset)
                     .map([](const auto& all) { return all.size(); })
                     .value_or(0);
      PSGATE_CHECK(check_count(folders, most_folders, "folders"));
      if (bytes <= most_elements * shortest_element) continue;
      for (const codec::FolderText& folder :
           read_folders(*rfh2, link.label.coding, link.offset).value_or(std::vector<codec::FolderText>())) {
        elements += elements_in(folder.xml);
      }
    } else if (const auto* rfh = std::get_if<codec::Rfh>(&link.header);
               rfh != nullptr && bytes > most_elements * shortest_element) {
      elements += pairs_in(read_name_value_string(*rfh, link.label.coding).value_or(""));
    } else if (const auto* embedded = std::get_if<codec::Eph>(&link.header)) {
      PSGATE_CHECK(check_count(values_in({link.label, embedded->pcf}), most_pcf_values, "PCF values"));
    }
  }
  return check_count(elements, most_elements, "elements, attributes and name/value pairs");
}

Status check_limits(const codec::Payload& message) {
  constexpr std::size_t too_small_to_exceed = most_folders * 4;
  if (message.data.size() <= too_small_to_exceed) return {};
  std::size_t bytes = 0;
  bool has_embedded_pcf = false;
  codec::HeaderWalk walk(message);
  while (walk.step()) {
    const std::string_view format = walk.label().format;
    if (format == codec::formats::rfh || format == codec::formats::rfh2) bytes += walk.end() - walk.offset();
    has_embedded_pcf = has_embedded_pcf || format == codec::Eph::format;
  }
  PSGATE_CHECK(check_count(bytes, most_header_bytes, "bytes"));
  if (bytes > too_small_to_exceed || has_embedded_pcf) PSGATE_CHECK(check_header_contents(message, bytes));
  const codec::Payload& body = walk.rest();
  return codec::is_pcf(body.label.format) ? check_count(values_in(body), most_pcf_values, "PCF values") : Status();
}

}  // namespace

Status check_descriptor(const codec::Md& md) {
  const auto in_range = [](std::int32_t value, std::int32_t lowest) {
    return value >= lowest && value <= broker::greatest_count;
  };
  if (!in_range(md.msg_type, 1)) return fail(Reason::msg_type_error, "MsgType is {}", md.msg_type);
  if (!in_range(md.feedback, 0)) return fail(Reason::feedback_error, "Feedback is {}", md.feedback);
  if (md.expiry <= 0 && md.expiry != codec::unlimited) {
    return fail(Reason::expiry_error, "Expiry is {}; it must be positive, or -1 for none", md.expiry);
  }
  if (md.priority < codec::priority_as_queue) return fail(Reason::priority_error, "Priority is {}", md.priority);
  if (md.persistence < 0 || md.persistence > codec::persistence_as_queue) {
    return fail(Reason::persistence_error, "Persistence is {}", md.persistence);
  }
  return check_report(md);
}

Status check_data(const codec::Md& md, codec::ByteView data) {
  PSGATE_CHECK(check_limits({md.next, data}));
  // A report, or a later segment, carries any part of another message's data.
  const bool is_fragment = md.msg_type == codec::msg_types::report ||
                           (md.grouping.msg_flags & (codec::msg_flags::segment | codec::msg_flags::last_segment)) != 0;
  return is_fragment ? Status() : codec::check_headers({md.next, data});
}

}  // namespace psgate::gateway
