#include "codec/convert_message.hpp"

#include <boost/algorithm/string/join.hpp>

#include "codec/chain.hpp"
#include "codec/pcf.hpp"
#include "codec/reader.hpp"
#include "codec/rfh.hpp"
#include "codec/writer.hpp"

namespace psgate::codec {
namespace {

bool same_form(Coding a, Coding b) { return a.ccsid == b.ccsid && a.little_endian() == b.little_endian(); }

// `integer_error` is the first of MQ's three consecutive reasons, for integers, decimals and floats.
Status check_encoding(std::int32_t encoding, Reason integer_error) {
  constexpr std::int32_t highest[] = {2, 2, 4};
  for (std::int32_t part = 0; part < 3; ++part) {
    const std::int32_t value = encoding >> 4 * part & 0xF;
    if (value > highest[part] || (part == 0 && value == 0)) {
      return fail(static_cast<Reason>(static_cast<std::int32_t>(integer_error) + part), "Encoding {} is not valid",
                  encoding);
    }
  }
  return {};
}

Result<Bytes> convert_pcf(ByteView data, Coding from, Coding to) {
  PSGATE_TRY(Pcf pcf, read_pcf(data, from));
  PSGATE_CHECK(convert_parameters(pcf.parameters, from, to));
  PSGATE_TRY(Bytes converted, write_pcf(pcf, to));
  return converted.append(pcf.trailing);
}

Result<Bytes> convert_trigger(ByteView data, Coding from, Coding to) {
  Reader reader(data, from);
  PSGATE_TRY(const Tm trigger, read<Tm>(reader));
  PSGATE_TRY(Bytes converted, write(trigger, to));
  return converted.append(reader.rest());
}

// Each string is a length that counts itself, two flag bytes, and text.
Result<Bytes> convert_ims_strings(ByteView data, Coding from, Coding to) {
  Reader reader(data, from);
  reader.enter("IMS string", Reason::not_converted);
  Writer writer(to);
  while (reader.remaining() > 0) {
    std::uint16_t length = 0;
    reader.integer("LL", length);
    if (length < 4) reader.reject(fmt::format("is {} but counts its own 4 bytes", length));
    const ByteView flags = reader.take("ZZ", 2);
    const ByteView text = reader.take("Text", length - 4U);
    PSGATE_CHECK(reader.status());
    PSGATE_TRY(const Bytes converted, convert_text(text, from, to));
    if (converted.size() > 0x7FFF - 4) return fail(Reason::converted_string_too_big, "an IMS string grows too long");
    writer.integer("LL", static_cast<std::uint16_t>(converted.size() + 4));
    writer.append(flags);
    writer.append(converted);
  }
  return writer.finish();
}

Result<Bytes> convert_body(const Payload& body, Coding to) {
  const auto& [format, from] = body.label;
  if (body.data.empty() || needs_no_conversion(body.label, to)) return Bytes(body.data);
  if (is_text(format) && !ccsid::is_wide(from.ccsid)) return convert_text(body.data, from, to);

  const auto convert = is_text(format)                  ? convert_text
                       : is_pcf(format)                 ? convert_pcf
                       : format == formats::trigger     ? convert_trigger
                       : format == formats::ims_strings ? convert_ims_strings
                                                        : nullptr;
  if (!convert) return fail(Reason::format_error, "data of format {} cannot be converted", quoted(format));
  PSGATE_CHECK(check_encoding(from.encoding, Reason::source_integer_enc_error));
  auto converted = convert(body.data, from, to);
  // MQGET has no reason of its own for a body that is malformed.
  if (!converted && converted.error().offset && converted.error().reason != Reason::source_ccsid_error) {
    converted.error().reason = Reason::not_converted;
  }
  return converted;
}

// The fixed fields of a header are converted by writing them; these take care of the variable parts.
struct VariablePart {
  Coding from, to;
  std::size_t header_offset;

  Status operator()(Rfh& header) const {
    if (from.ccsid == to.ccsid) return {};
    PSGATE_TRY(const std::string text, read_name_value_string(header, from));
    PSGATE_TRY(Rfh converted, make_rfh(text, to));
    header.name_value_string = std::move(converted.name_value_string);
    return {};
  }

  // Folders keep their character set; only lengths and UTF-16 units change their byte order.
  Status operator()(Rfh2& header) const {
    if (same_form(from, to)) return {};
    PSGATE_TRY(const auto folders, split_folders(header, from, header_offset));
    if (!folders.empty()) PSGATE_CHECK(check_name_value_ccsid(header, header_offset));
    Writer writer(to);
    for (const ByteView folder : folders) {
      Bytes data(folder);
      if (header.name_value_ccsid != ccsids::utf8 && from.little_endian() != to.little_endian()) {
        for (std::size_t at = 0; at + 1 < data.size(); at += 2) std::swap(data[at], data[at + 1]);
      }
      writer.integer("NameValueLength", static_cast<std::int32_t>(data.size()));
      writer.append(data);
    }
    PSGATE_TRY(header.name_value_data, writer.finish());
    return {};
  }

  Status operator()(Eph& header) const {
    auto converted = convert_pcf(header.pcf, from, to);
    if (!converted) {
      Error& error = converted.error();
      if (error.offset) {
        error.reason = Eph::reason;
        *error.offset += header_offset + Eph::pcf_offset;
      }
      return tl::make_unexpected(std::move(error));
    }
    header.pcf = std::move(*converted);
    return {};
  }

  Status operator()(Rmh& header) const {
    if (from.ccsid == to.ccsid) return {};
    Bytes strings;
    for (Rmh::Extent* extent : {&header.src_env, &header.src_name, &header.dest_env, &header.dest_name}) {
      if (extent->length == 0) continue;
      const std::int64_t start = std::int64_t{extent->offset} - std::int64_t{Rmh::fixed_size};
      if (start < 0 || extent->length < 0 || std::cmp_greater(start + extent->length, header.strings.size())) {
        return fail(Reason::rmh_error, "a string of the MQRMH lies outside it");
      }
      const auto text = ByteView(header.strings).substr(static_cast<std::size_t>(start), std::size_t(extent->length));
      PSGATE_TRY(const Bytes converted, convert_text(text, from, to));
      *extent = {static_cast<std::int32_t>(converted.size()),
                 static_cast<std::int32_t>(Rmh::fixed_size + strings.size())};
      strings += converted;
    }
    strings.resize(padded_to_word(strings.size()), blank_of(to));
    header.strings = std::move(strings);
    return {};
  }

  Status operator()(OtherHeader& header) const {
    if (same_form(from, to)) return {};
    return fail(Reason::format_error, "the header {} is not one that psgate can convert", quoted(header.id));
  }

  Status operator()(auto& /*header*/) const { return {}; }
};

// What follows an MQCIH or MQIIH has the header's own coding, so such a header cannot be the last part converted.
bool binds_next_part(const Link& link) {
  return std::holds_alternative<Cih>(link.header) || std::holds_alternative<Iih>(link.header);
}

// Labels the next part as converted too.
Result<Bytes> convert_header(Link& link, Coding to) {
  PSGATE_CHECK(check_encoding(link.label.coding.encoding, Reason::source_integer_enc_error));
  PSGATE_CHECK(std::visit(VariablePart{link.label.coding, to, link.offset}, link.header));
  if (!binds_next_part(link)) label_fields(link.header).coding = to;
  return write_header(link.header, to);
}

// A body of unknown format may hold decimals and floats, which stay as they are even where the integers agree.
Coding coding_after_conversion(const Payload& body, Coding target) {
  const bool is_left_alone =
      !body.data.empty() && !is_text(body.label.format) && needs_no_conversion(body.label, target);
  return is_left_alone ? body.label.coding : target;
}

Converted convert_chain(Payload message, Coding target) {
  Chain chain = read_chain(message);
  Converted result{.warning = chain.error};
  std::vector<Bytes> headers;
  for (Link& link : chain.links) {
    auto header = convert_header(link, target);
    if (!header) {
      result.warning = std::move(header.error());
      break;
    }
    headers.push_back(std::move(*header));
  }
  if (!result.warning) {
    auto body = convert_body(chain.body, target);
    if (body) {
      result.label = {chain.body.label.format, coding_after_conversion(chain.body, target)};
      result.data = std::move(*body);
    } else {
      result.warning = std::move(body.error());
    }
  }
  if (result.warning) {
    while (!headers.empty() && binds_next_part(chain.links[headers.size() - 1])) headers.pop_back();
    result.label = headers.empty() ? message.label : chain.links[headers.size() - 1].next;
    result.data = message.data.substr(headers.empty() ? 0 : chain.links[headers.size() - 1].end);
  }
  if (headers.empty()) return result;

  if (Link& last = chain.links[headers.size() - 1]; result.label.coding != target && !binds_next_part(last)) {
    label_fields(last.header).coding = result.label.coding;
    headers.back() = write_header(last.header, target).value();
  }
  result.label = {message.label.format, target};
  result.data.insert(0, boost::join(headers, ""));
  return result;
}

}  // namespace

bool needs_no_conversion(const Label& label, Coding target) {
  if (is_header(label.format) || is_pcf(label.format)) return false;  // These have labels inside.
  if (is_text(label.format) && !ccsid::is_wide(target.ccsid)) return label.coding.ccsid == target.ccsid;
  return same_form(label.coding, target);
}

Converted convert_message(Payload message, Coding target) {
  const auto unconverted = [&](std::optional<Error> why) {
    return Converted{message.label, Bytes(message.data), std::move(why)};
  };
  if (message.data.empty() || target.ccsid == ccsids::embedded) return unconverted({});
  if (auto valid = check_encoding(target.encoding, Reason::target_integer_enc_error); !valid) {
    return unconverted(valid.error());
  }
  return convert_chain(message, target);
}

Bytes cut_message(Payload message, std::size_t buffer_size) {
  const Payload body = read_chain(message).body;
  const std::size_t header_size = message.data.size() - body.data.size();
  if (message.data.size() <= buffer_size || buffer_size <= header_size || !is_text(body.label.format)) {
    return Bytes(message.data.substr(0, buffer_size));
  }
  Bytes cut(message.data.substr(0, header_size));
  cut += ccsid::cut(body.data, body.label.coding.page(), buffer_size - header_size);
  cut.resize(buffer_size, '\0');
  return cut;
}

}  // namespace psgate::codec
