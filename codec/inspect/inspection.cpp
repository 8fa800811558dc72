#include "codec/inspect/inspection.hpp"

#include "codec/chain.hpp"
#include "codec/inspect/field_recorder.hpp"
#include "codec/inspect/mislabel.hpp"
#include "codec/inspect/parts.hpp"
#include "codec/writer.hpp"

namespace psgate::codec::inspect {
namespace {

bool is_short(const DumpedMessage& source) { return source.declared_size > source.data.size(); }

std::string shortfall(const DumpedMessage& source) {
  return fmt::format("the dump has {} of the message's {} bytes{}", source.data.size(), *source.declared_size,
                     source.fault ? fmt::format(" ({})", *source.fault) : "");
}

std::string usual_cause(const Error& error) {
  if (error.other_byte_order) {
    return "its integers make sense only in the other byte order: the Encoding that describes it is wrong";
  }
  if (error.field.ends_with("Length") || error.field.ends_with("Count")) {
    return "the sender miscounted: lengths are in bytes after encoding, and include the padding";
  }
  if (error.reason == Reason::format_error && error.field.ends_with(".Format"))
    return "the sender copied the Format in its own code page into a header that is in another";
  if (error.reason == Reason::rfh_format_error)
    return "the sender pasted text into the folder without escaping & and <, or cut it short";
  if (error.reason == Reason::rfh_string_error)
    return "a value with blanks or quotes was not quoted, or a blank between tokens was lost";
  return "the sender built it wrongly";
}

Part md_part(const DumpedMessage& source) {
  Md md = *source.md;
  const Coding coding = source.md_coding.value_or(Coding());
  Writer writer(coding, Writer::Overflow::cut);
  writer.structure(md);
  const Bytes bytes = writer.finish().value_or("");
  Part part{{0, bytes.size()}, std::string(Md::name), {{}, coding}};
  FieldRecorder::record(md, bytes, coding, 0, part.fields);
  return part;
}

void add_parts(Inspection& inspection) {
  const ByteView data = inspection.source.data;
  std::size_t offset = 0;
  for (std::optional<Label> label = inspection.label; label; offset = inspection.parts.back().end()) {
    if (is_header(label->format)) {
      if (inspection.parts.size() == max_headers) break;  // check_headers() says so.
      label = add_header(inspection, offset, *label);
    } else if (is_pcf(label->format) || label->format == formats::trigger) {
      label = add_structured_body(inspection, offset, *label);
    } else {
      if (offset < data.size()) add_body(inspection, offset, *label);
      break;
    }
  }
  if (!inspection.faults.empty()) return;
  if (const Status sound = check_headers({inspection.label, data}); !sound) add_fault(inspection, sound.error());
}

}  // namespace

void add_fault(Inspection& inspection, Error error) {
  const DumpedMessage& source = inspection.source;
  Fault fault{.cause = usual_cause(error)};
  if (error.truncated && (is_short(source) || source.fault)) {
    fault = {Fault::Kind::cut, {}, is_short(source) ? shortfall(source) : "the dump could not be read further"};
  } else if (error.truncated && !source.declared_size && !error.other_byte_order) {
    fault = {Fault::Kind::cut,
             {},
             "the dump was probably cut short; if it is whole, this length or an earlier one is wrong"};
  }
  fault.error = std::move(error);
  inspection.faults.push_back(std::move(fault));
}

namespace {

Inspection complete(Inspection inspection, const Hints& hints) {
  const DumpedMessage& source = inspection.source;
  inspection.warnings = source.warnings;
  inspection.label = infer_label(source, hints, inspection.inferred);
  if (source.md_lacks_label) inspection.source.md->next = inspection.label;
  if (source.md) inspection.md = md_part(source);
  if (auto foreign = source.md_coding ? find_foreign_format_in_md(source.md_bytes, *source.md_coding) : std::nullopt) {
    if (!hints.format) inspection.label.format = foreign->meant;
    add_fault(inspection, std::move(foreign->error));
  }
  if (!source.fault || !source.data.empty()) add_parts(inspection);
  summarize(inspection);

  if (source.fault && !is_short(source)) {
    inspection.faults.push_back({Fault::Kind::unreadable_dump, {Reason::none, *source.fault}});
  } else if (is_short(source) && std::ranges::count(inspection.faults, Fault::Kind::cut, &Fault::kind) == 0) {
    inspection.faults.push_back(
        {Fault::Kind::cut, {Reason::none, shortfall(source)}, "the paste or the tool's buffer was too short"});
  }
  return inspection;
}

}  // namespace

Inspection inspect(DumpedMessage message, const Hints& hints) { return complete({std::move(message)}, hints); }

Inspection inspect_start(DumpedMessage message, const Hints& hints, std::size_t most, std::size_t whole_size) {
  if (whole_size <= most) return inspect(std::move(message), hints);
  if (message.declared_size > whole_size) {
    message.warnings.push_back(
        fmt::format("the dump has {} of the message's {} bytes", whole_size, *message.declared_size));
  }
  message.declared_size = std::max(whole_size, message.declared_size.value_or(0));
  message.data.resize(std::min(most, message.data.size()));
  Inspection inspection = complete({.source = std::move(message), .is_excerpt = true}, hints);
  std::erase_if(inspection.faults, [](const Fault& fault) { return fault.kind == Fault::Kind::cut; });
  return inspection;
}

}  // namespace psgate::codec::inspect
