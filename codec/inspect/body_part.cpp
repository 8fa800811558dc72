#include "codec/headers.hpp"
#include "codec/inspect/field_recorder.hpp"
#include "codec/inspect/guessing.hpp"
#include "codec/inspect/mislabel.hpp"
#include "codec/inspect/parts.hpp"

namespace psgate::codec::inspect {
namespace {

void check_parameters(Inspection& inspection, const std::vector<PcfParameter>& parameters, Coding coding) {
  for (const PcfParameter& parameter : parameters) {
    const auto warn = [&](std::string_view oddity) {
      inspection.warnings.push_back(fmt::format("PCF parameter {} at {}: {}", parameter.id, parameter.offset, oddity));
    };
    const Coding own = parameter.text_coding(coding);
    if (name_of(parameter.type).empty())
      warn(fmt::format("type {} is unknown", static_cast<std::int32_t>(parameter.type)));
    if (parameter.holds_text() && !std::ranges::all_of(parameter.strings, [&](const Bytes& string) {
          return exact_text(string, own).has_value();
        })) {
      warn(fmt::format("it is not text in CCSID {}", own.ccsid));
    } else if (parameter.holds_text() && !parameter.strings.empty()) {
      if (const auto odd = contradiction(parameter.strings.front(), own)) warn("it " + *odd);
    }
    check_parameters(inspection, parameter.members, coding);
  }
}

std::string jms_domain(const Inspection& inspection) {
  for (const Part& part : inspection.parts) {
    if (!part.folders) continue;
    for (const Folder& folder : *part.folders) {
      const Element* root = folder.readable();
      const Element* domain = root != nullptr && root->name == "mcd" ? root->child("Msd") : nullptr;
      if (domain != nullptr) return domain->value;
    }
  }
  return {};
}

// Each segment has a two-byte length that includes itself and two flag bytes.
void read_ims_strings(Inspection& inspection, Part& part) {
  Reader reader(inspection.source.data, part.label.coding, part.offset);
  reader.enter("MQIMSVS", Reason::format_error);
  while (reader.ok() && reader.remaining() > 0) {
    const std::size_t start = reader.offset();
    std::uint16_t length = 0;
    reader.integer("LL", length);
    if (length < 4) reader.reject(fmt::format("expected at least 4 but found {}", length));
    reader.take("ZZ", 2);
    const ByteView bytes = reader.take("Text", length - 4U);
    if (!reader.ok()) return add_fault(inspection, reader.status().error());
    Field& segment = part.strings.emplace_back(
        Field{{start, length}, fmt::format("Segment{}", part.strings.size() + 1), Binary{Bytes(bytes)}});
    if (auto text = exact_text(bytes, part.label.coding)) segment.value = std::move(*text);
  }
}

void check_text(Inspection& inspection, const Part& part, ByteView bytes) {
  const std::int32_t page = part.label.coding.ccsid;
  const auto warn = [&](std::string oddity) { inspection.warnings.push_back("the body " + std::move(oddity)); };
  if (!ccsid::is_supported(page))
    return warn(fmt::format("is in CCSID {}, which is not supported; MQ would give 2111", page));
  if (const auto odd = contradiction(bytes, part.label.coding)) return warn(*odd);
  if (!part.text) warn(fmt::format("is not text in CCSID {}: its label is wrong (see --ccsid), or it is cut", page));
}

}  // namespace

std::optional<std::size_t> read_parameters(Inspection& inspection, Part& part, std::string_view field_prefix) {
  const ByteView data = ByteView(inspection.source.data).substr(0, part.end());
  const Coding coding = part.label.coding;
  Pcf pcf;
  std::vector<Field> fields;
  FieldRecorder::record(pcf.header, data, coding, part.rest.offset, fields);
  const Status read = read_pcf_into(pcf, data, coding, part.rest.offset);
  for (Field& field : fields) {
    part.rest = {field.end(), part.end() - field.end()};
    field.name.insert(0, field_prefix);
    part.fields.push_back(std::move(field));
  }
  check_parameters(inspection, pcf.parameters, coding);
  part.parameters = std::move(pcf.parameters);
  if (read) return data.size() - pcf.trailing.size();
  Error error = read.error();
  error.truncated = error.truncated && part.type == part_types::pcf;  // Inside a whole header nothing is cut.
  add_fault(inspection, std::move(error));
  return std::nullopt;
}

std::optional<Label> add_structured_body(Inspection& inspection, std::size_t offset, const Label& label) {
  const ByteView data = inspection.source.data;
  const Span whole{offset, data.size() - offset};
  Part part{whole, std::string(is_pcf(label.format) ? part_types::pcf : Tm::name), label, {}, whole};
  std::optional<std::size_t> end;
  if (is_pcf(label.format)) {
    end = read_parameters(inspection, part, "");
  } else {
    Tm trigger;
    FieldRecorder::record(trigger, data, label.coding, offset, part.fields);
    Reader reader(data, label.coding, offset);
    const auto read = codec::read<Tm>(reader);
    read ? void(end = reader.offset()) : add_fault(inspection, read.error());
    if (!part.fields.empty()) part.rest.offset = part.fields.back().end();
  }
  if (end) part.size = *end - offset;
  part.rest.size = part.end() - part.rest.offset;
  if (end && *end < data.size())
    inspection.warnings.push_back(fmt::format("{} bytes follow the {}", data.size() - *end, part.type));
  inspection.parts.push_back(std::move(part));
  return end ? std::optional(Label{{}, label.coding}) : std::nullopt;
}

void add_body(Inspection& inspection, std::size_t offset, const Label& label) {
  const Span whole{offset, inspection.source.data.size() - offset};
  // An excerpt may end inside a character.
  const Bytes characters =
      inspection.is_excerpt ? ccsid::cut(inspection.bytes_of(whole), label.coding.page(), whole.size - 1) : "";
  const ByteView bytes = inspection.is_excerpt ? characters : inspection.bytes_of(whole);
  Part part{whole, std::string(part_types::body), label, {}, whole};
  const std::string domain = jms_domain(inspection);
  const bool is_jms_xml = domain == "jms_map" || domain == "jms_stream";
  if (is_text(label.format) || is_jms_xml || looks_like_text(bytes, label.coding))
    part.text = exact_text(bytes, label.coding);
  if (is_text(label.format) && !inspection.source.fault) check_text(inspection, part, bytes);
  if (label.format == formats::ims_strings) read_ims_strings(inspection, part);
  if (is_jms_xml && part.text && !inspection.is_excerpt) {
    auto parsed = parse_folder({*part.text});
    if (parsed) part.jms = std::move(*parsed);
    if (!parsed)
      inspection.warnings.push_back(fmt::format("the body is not a sound {}: {}", domain, parsed.error().detail));
  }
  if (const auto hidden = recognize(bytes)) {
    inspection.warnings.push_back(fmt::format("the body looks like {}, but its Format is {}, so MQ takes it for data",
                                              hidden->format, codec::quoted(label.format)));
  } else if (offset == 0 && !inspection.source.md &&
             (is_part_of_eye_catcher(bytes) || (bytes.size() < 8 && !part.text))) {
    inspection.warnings.emplace_back(
        "there is too little to tell what it is; it may be the start of a header that is cut");
  }
  inspection.parts.push_back(std::move(part));
}

}  // namespace psgate::codec::inspect
