#include "codec/chain.hpp"
#include "codec/inspect/field_recorder.hpp"
#include "codec/inspect/guessing.hpp"
#include "codec/inspect/mislabel.hpp"
#include "codec/inspect/parts.hpp"
#include "codec/salvaged_folder.hpp"

namespace psgate::codec::inspect {
namespace {

// Decodes what follows a header's fixed fields. In a cut header, running out of bytes is no further fault.
struct VariablePart {
  Inspection& inspection;
  Part& part;
  bool is_whole;

  void fault(Error error) const {
    if (is_whole) add_fault(inspection, std::move(error));
  }
  void warn(std::string_view oddity) const {
    inspection.warnings.push_back(fmt::format("{} at {}: {}", part.type, part.offset, oddity));
  }

  void operator()(Rfh& header) const {
    header.name_value_string = inspection.bytes_of(part.rest);
    if (const auto odd = contradiction(trim_padding(header.name_value_string), part.label.coding))
      warn("its string " + *odd);
    auto pairs = read_name_value_string(header, part.label.coding).and_then([&](const std::string& text) {
      if (ccsid::is_valid_utf8(text)) return parse_name_values(text);
      warn(fmt::format("its string is not text in CCSID {}", part.label.coding.ccsid));
      return parse_name_values(printable(text));
    });
    if (pairs) {
      part.pairs.emplace(pairs->begin(), pairs->end());
    } else {
      pairs.error().field = "MQRFH.NameValueString";
      pairs.error().offset = part.rest.offset + std::min(pairs.error().offset.value_or(0), part.rest.size);
      fault(std::move(pairs.error()));
    }
  }

  void operator()(Rfh2& header) const {
    if (part.rest.size > 0) {
      if (const Status known = check_name_value_ccsid(header, part.offset); !known) return fault(known.error());
    }
    part.folders.emplace();
    const ByteView whole = ByteView(inspection.source.data).substr(0, part.end());
    for (Reader reader(whole, part.label.coding, part.rest.offset); reader.has(4);) {
      const std::size_t start = reader.offset();
      std::int32_t length = 0;
      reader.integer("NameValueLength", length);
      if (length < 0 || (is_whole && std::cmp_greater(length, reader.remaining()))) break;
      const bool is_cut = std::cmp_greater(length, reader.remaining());
      reader.take("NameValueData", is_cut ? reader.remaining() : static_cast<std::size_t>(length));
      add_folder(header, {start, reader.offset() - start}, is_cut);
    }
    header.name_value_data = inspection.bytes_of(part.rest);
    if (const auto split = split_folders(header, part.label.coding, part.offset); !split) fault(split.error());
  }

  void add_folder(Rfh2& header, Span span, bool is_cut) const {
    // As the one folder of a header that ends with it, so that it is read whatever comes after.
    header.name_value_data = inspection.bytes_of(span);
    const auto texts = read_folders(header, part.label.coding, span.offset - Rfh2::fixed_size);
    Folder& folder = part.folders->emplace_back(Folder{span});
    const ByteView bytes = ByteView(header.name_value_data).substr(4);
    const Coding coding{part.label.coding.encoding, header.name_value_ccsid};
    const auto odd = contradiction(bytes, coding);
    if (odd) warn("a folder " + *odd);
    if (is_cut || !texts) {
      folder.xml = exact_text(bytes, coding).value_or(Bytes(bytes));
      salvage(folder, salvage_folder({folder.xml}));
      return is_cut ? void() : fault(texts.error());
    }
    if (span.size % 4 != 0) warn(fmt::format("a folder's length is {}, and should be a multiple of 4", span.size - 4));
    if (texts->empty()) return warn("a folder is empty");
    if (!odd && header.name_value_ccsid == ccsids::utf8 && header.name_value_data.find('\0', 4) != Bytes::npos) {
      warn(fmt::format("folder {} is padded with NULs, not blanks", codec::quoted(folder_name(texts->front()))));
    }
    folder.xml = texts->front().xml;
    SalvagedFolder read = salvage_folder(texts->front());
    if (!read.fault) return void(folder.root = std::move(read.root));
    add_fault(inspection, *read.fault);
    if (odd) inspection.faults.back().cause = "the folder " + *odd;
    salvage(folder, std::move(read));
  }

  static void salvage(Folder& folder, SalvagedFolder read) {
    if (!read.root.children.empty()) folder.salvaged = std::move(read.root);
  }

  void operator()(Eph& /*header*/) const {
    if (is_whole) read_parameters(inspection, part, "PCFHeader.");
  }

  void operator()(Rmh& header) const {
    const std::pair<const char*, Rmh::Extent> extents[] = {{"SrcEnv", header.src_env},
                                                           {"SrcName", header.src_name},
                                                           {"DestEnv", header.dest_env},
                                                           {"DestName", header.dest_name}};
    for (const auto& [name, extent] : extents) {
      if (extent.length == 0 || !is_whole) continue;
      const Span span{part.offset + static_cast<std::size_t>(extent.offset), static_cast<std::size_t>(extent.length)};
      if (extent.length < 0 || extent.offset < 0 || span.offset < part.rest.offset || span.end() > part.end()) {
        warn(fmt::format("{} lies outside the header", name));
      } else if (auto text = exact_text(inspection.bytes_of(span), part.label.coding)) {
        part.strings.push_back({span, name, std::move(*text)});
      }
    }
  }

  void operator()(auto& /*header*/) const {}
};

// What the bytes are, if not what their label says.
void explain_mislabel(Inspection& inspection, const Part& part) {
  Fault& fault = inspection.faults.back();
  const auto actual = recognize(ByteView(inspection.source.data).substr(part.offset));
  const bool is_at_start = fault.error.field.ends_with(".StrucId") || fault.error.field.ends_with(".Version");
  if (fault.kind == Fault::Kind::cut || !is_at_start) return;
  if (!actual) {
    fault.cause = fmt::format(
        "Format says {}, but no MQ header starts here; the sender set the Format and wrote no "
        "header, or the length before it is wrong",
        part.label.format);
  } else if (actual->format != part.label.format) {
    fault.cause = fmt::format("Format says {}, but these bytes are {}", part.label.format, actual->format);
  } else if (ccsid::is_ebcdic(actual->coding.ccsid) != ccsid::is_ebcdic(part.label.coding.ccsid)) {
    fault.cause = fmt::format("the header is in {}, but the CodedCharSetId that describes it is {}",
                              ccsid::is_ebcdic(actual->coding.ccsid) ? "EBCDIC" : "ASCII", part.label.coding.ccsid);
  }
}

}  // namespace

std::optional<Label> add_header(Inspection& inspection, std::size_t offset, const Label& label) {
  const ByteView data = inspection.source.data;
  const auto link = read_header(data, offset, label);
  Header header = blank_header(label.format).value();
  Part part{{offset}, {}, label};
  std::visit(
      [&]<class Structure>(Structure& structure) {
        part.type = Structure::name;
        FieldRecorder::record(structure, data, label.coding, offset, part.fields);
      },
      header);

  const bool is_cut = !link && link.error().truncated && !link.error().other_byte_order;
  if (!link) {
    add_fault(inspection, link.error());
    explain_mislabel(inspection, part);
    if (!is_cut) std::erase_if(part.fields, [&](const Field& field) { return field.offset > link.error().offset; });
  }
  part.size = (link ? link->end : data.size()) - offset;
  const std::size_t fixed_end = part.fields.empty() ? offset : part.fields.back().end();
  part.rest = {fixed_end, part.end() - fixed_end};
  const bool has_fixed_part =
      link || (is_cut && !part.fields.empty() &&
               part.fields.back().name == (label.format == Rfh::format ? "Flags" : "NameValueCCSID"));
  const VariablePart variable{inspection, part, link.has_value()};
  if (has_fixed_part) std::visit(variable, header);
  if (link && value_in<std::int64_t>(part, "StrucLength") % 4 != 0)
    variable.warn("StrucLength should be a multiple of 4");
  if (link && part.type == OtherHeader::name)
    variable.warn(fmt::format("format {} is unknown, and was stepped over", label.format));
  inspection.parts.push_back(std::move(part));
  if (!link) return std::nullopt;
  auto foreign = find_foreign_format(data, *link);
  if (!foreign) return link->next;
  add_fault(inspection, std::move(foreign->error));
  return Label{foreign->meant, link->next.coding};
}

}  // namespace psgate::codec::inspect
