#include "codec/inspect/guessing.hpp"

#include <algorithm>

#include "codec/chain.hpp"
#include "codec/inspect/inspection.hpp"
#include "codec/reader.hpp"

namespace psgate::codec::inspect {
namespace {

constexpr std::int32_t some_ebcdic = 500, host_encoding = 785;

constexpr std::pair<std::string_view, std::string_view> eye_catchers[] = {
    {"RFH ", Rfh2::format}, {"DLH ", Dlh::format},     {"XQH ", Xqh::format}, {"MDE ", Mde::format},
    {"EPH ", Eph::format},  {"CIH ", Cih::format},     {"IIH ", Iih::format}, {"WIH ", Wih::format},
    {"RMH ", Rmh::format},  {"TM  ", formats::trigger}};

std::int32_t integer_at(ByteView data, std::size_t offset, std::int32_t encoding) {
  std::int32_t value = 0;
  if (offset <= data.size()) Reader(data, {encoding}, offset).integer("", value);
  return value;
}

void gather_strings(const std::vector<PcfParameter>& parameters, Bytes& all) {
  for (const PcfParameter& parameter : parameters) {
    if (parameter.holds_text() && parameter.ccsid == ccsids::undefined) {
      for (const Bytes& string : parameter.strings) all += string;
    }
    gather_strings(parameter.members, all);
  }
}

std::optional<Label> recognize_pcf(ByteView data) {
  constexpr std::int32_t highest_type = 32, event_type = 7;
  for (const std::int32_t encoding : {encodings::big_endian, encodings::little_endian}) {
    const std::int32_t type = integer_at(data, 0, encoding);
    if (type < 1 || type > highest_type || integer_at(data, 4, encoding) != Cfh::size) continue;
    Pcf pcf;
    std::ignore = read_pcf_into(pcf, data, {encoding});
    Bytes strings;
    gather_strings(pcf.parameters, strings);
    const bool ebcdic = looks_like_ebcdic(strings);
    const bool is_pubsub = pcf.header.command >= static_cast<int>(Verb::delete_pub) &&
                           pcf.header.command <= static_cast<int>(Verb::req_update);
    return Label{
        std::string(type == event_type ? formats::event
                    : is_pubsub        ? formats::pcf
                                       : formats::admin),
        {ebcdic && encoding == encodings::big_endian ? host_encoding : encoding, ebcdic ? some_ebcdic : ccsids::utf8}};
  }
  return std::nullopt;
}

// A header's own code page is written nowhere, but is nearly always the one that it gives for what follows.
std::optional<std::int32_t> ccsid_of_next(ByteView data, const Label& label) {
  const std::int32_t next = integer_at(data, label_offset_in(label.format) + 4, label.coding.encoding);
  const bool plausible = is_header(label.format) && ccsid::is_supported(next) && !ccsid::is_wide(next) &&
                         ccsid::is_ebcdic(next) == ccsid::is_ebcdic(label.coding.ccsid);
  return plausible ? std::optional(next) : std::nullopt;
}

Label guess_body(ByteView data) {
  if (looks_like_ebcdic(data)) return {std::string(formats::string), {host_encoding, some_ebcdic}};
  return {std::string(looks_like_text(data, {}) ? formats::string : formats::none)};
}

}  // namespace

std::optional<std::string> exact_text(ByteView bytes, Coding coding) {
  auto text = ccsid::convert_exactly(bytes, coding.page(), ccsid::utf8);
  return text && ccsid::is_valid_utf8(*text) ? text : std::nullopt;
}

std::optional<Label> recognize(ByteView data) {
  for (const std::int32_t page : {ccsids::utf8, some_ebcdic}) {
    const auto start = exact_text(data.substr(0, 4), {.ccsid = page});
    const auto* known =
        std::ranges::find(eye_catchers, start.value_or(""), &std::pair<std::string_view, std::string_view>::first);
    if (known == std::end(eye_catchers)) continue;
    // Text that only starts with those letters has no NUL where the version would be.
    if (data.size() >= 8 && data.substr(4, 4).find('\0') == ByteView::npos) continue;
    const bool little = data.size() > 4 && data[4] != '\0';
    Label label{std::string(known->second),
                {little                ? encodings::little_endian
                 : page == some_ebcdic ? host_encoding
                                       : encodings::big_endian,
                 page}};
    if (label.format == Rfh2::format && integer_at(data, 4, label.coding.encoding) == 1) label.format = Rfh::format;
    return label;
  }
  return recognize_pcf(data);
}

bool is_part_of_eye_catcher(ByteView data) {
  const auto starts = [&](std::int32_t page) {
    const std::string text = exact_text(data, {.ccsid = page}).value_or("?");
    return std::ranges::any_of(eye_catchers, [&](const auto& known) { return known.first.starts_with(text); });
  };
  return !data.empty() && data.size() < 4 && (starts(ccsids::utf8) || starts(some_ebcdic));
}

std::size_t label_offset_in(std::string_view format) {
  return format == Dlh::format ? 108 : format == Xqh::format ? 128 : 12;
}

bool looks_like_text(ByteView bytes, Coding coding) {
  const auto text = exact_text(bytes, coding);
  if (!text || text->empty()) return false;
  // In UTF-8 the C1 controls are C2 80 to C2 9F.
  const auto is_c1 = [](char lead, char trail) { return lead == '\xC2' && (trail & 0xE0) == 0x80; };
  const auto is_c0 = [](char byte) { return (byte & 0xE0) == 0 && byte != '\n' && byte != '\r' && byte != '\t'; };
  return std::ranges::none_of(*text, is_c0) && std::ranges::adjacent_find(*text, is_c1) == text->end();
}

bool looks_like_ebcdic(ByteView bytes) {
  const auto is_common = [](char byte) { return byte == '\x40' || (byte & 0x80) != 0; };  // Blanks, letters, digits.
  return 2 * static_cast<std::size_t>(std::ranges::count_if(bytes, is_common)) > bytes.size() &&
         !ccsid::is_valid_utf8(bytes) && looks_like_text(bytes, {.ccsid = some_ebcdic});
}

Label infer_label(const DumpedMessage& message, const Hints& hints, std::vector<std::string>& inferred) {
  const auto known = [&]<class T>(const std::optional<T>& given, const std::optional<T>& listed, const T& in_md) {
    return given                                   ? given
           : listed                                ? listed
           : message.md && !message.md_lacks_label ? std::optional(in_md)
                                                   : std::nullopt;
  };
  const Label in_md = message.md ? message.md->next : Label();
  const auto format = known(hints.format, message.format, in_md.format);
  const auto encoding = known(hints.encoding, message.encoding, in_md.coding.encoding);
  const std::int32_t page = known(hints.ccsid, message.ccsid, in_md.coding.ccsid).value_or(ccsids::undefined);
  const bool has_page = page != ccsids::undefined && page != ccsids::inherit;  // Those two name no code page.
  if (format && encoding && has_page) return {*format, {*encoding, page}};

  const auto structure = recognize(message.data);
  Label guess = structure ? *structure : guess_body(message.data);
  if (!structure && has_page && looks_like_text(message.data, {encoding.value_or(encodings::big_endian), page})) {
    guess.format = formats::string;
  }
  const auto next = structure ? ccsid_of_next(message.data, guess) : std::nullopt;
  const Label label{format.value_or(guess.format),
                    {encoding.value_or(guess.coding.encoding), has_page ? page : next.value_or(guess.coding.ccsid)}};
  if (!format) {
    inferred.push_back(structure ? fmt::format("Format {}, from the first bytes (see --format)", label.format)
                       : label.format.empty()
                           ? "binary data, since it starts with no MQ header (see --format)"
                           : "Format MQSTR, since it starts with no MQ header and reads as text (see --format)");
  }
  if (!encoding && structure) {
    inferred.push_back(fmt::format("{}-endian, from the first integers (see --encoding)",
                                   label.coding.little_endian() ? "little" : "big"));
  }
  if (!has_page && !label.format.empty()) {
    inferred.push_back(
        fmt::format("CCSID {}: the text is {}, and {} (see --ccsid)", label.coding.ccsid,
                    ccsid::is_ebcdic(label.coding.ccsid) ? "EBCDIC" : "ASCII",
                    next ? "the header gives that page for what follows it" : "the exact page cannot be told"));
  }
  return label;
}

}  // namespace psgate::codec::inspect
