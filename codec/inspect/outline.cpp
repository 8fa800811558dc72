#include "codec/inspect/outline.hpp"

#include "codec/inspect/parts.hpp"
#include "codec/inspect/places.hpp"
#include "codec/inspect/values.hpp"

namespace psgate::codec::inspect {
namespace {

using OutlineLines = std::vector<OutlineLine>;

// Each line from `first` on gets its own place if there is one for each, and otherwise keeps that of the whole.
void narrow_places(OutlineLines& lines, std::size_t first, const std::vector<Span>& places) {
  if (places.size() != lines.size() - first) return;
  for (std::size_t index = 0; index < places.size(); ++index) lines[first + index].place = places[index];
}

void add_elements(OutlineLines& lines, const Element& element, Span whole, std::size_t depth) {
  lines.push_back({title_of(element, depth), value_of(element, depth), whole, depth});
  for (const Element& child : element.children) add_elements(lines, child, whole, depth + 1);
}

void add_tree(OutlineLines& lines, const Inspection& inspection, const Element& root, Span xml, Coding coding) {
  const std::size_t first = lines.size();
  add_elements(lines, root, xml, 0);
  narrow_places(lines, first, places_of_elements(inspection, xml, coding));
}

Coding coding_of_folders(const Part& part) {
  return {part.label.coding.encoding, static_cast<std::int32_t>(value_in<std::int64_t>(part, "NameValueCCSID"))};
}

void add_folders(OutlineLines& lines, const Inspection& inspection, const Part& part) {
  for (const Folder& folder : *part.folders) {
    const Span xml{folder.offset + 4, folder.size - 4};
    lines.push_back({"NameValueLength", std::to_string(xml.size), Span{folder.offset, 4}});
    if (const Element* root = folder.readable()) add_tree(lines, inspection, *root, xml, coding_of_folders(part));
    if (!folder.root) lines.push_back({folder.salvaged ? "(as written)" : "(not parsed)", folder.xml, xml});
  }
}

void add_parameters(OutlineLines& lines, const std::vector<PcfParameter>& parameters, Coding coding,
                    std::size_t depth) {
  for (const PcfParameter& parameter : parameters) {
    const std::size_t own = lines.size();
    lines.push_back({title_of(parameter), value_of(parameter, coding), Span{parameter.offset, parameter.size}, depth,
                     std::string(name_of(parameter.type))});
    add_parameters(lines, parameter.members, coding, depth + 1);
    lines[own].place = Span{parameter.offset, lines.back().place.value_or(Span()).end() - parameter.offset};
  }
}

OutlineLines lines_of(const Inspection& inspection, const Part& part) {
  OutlineLines lines;
  for (const Field& field : part.fields) lines.push_back({field.name, value_of(field), field});
  if (part.pairs) {
    for (const auto& [name, value] : *part.pairs) lines.push_back({name, in_quotes(value), part.rest, 1});
    narrow_places(lines, part.fields.size(), places_of_pairs(inspection, part));
  } else if (part.folders) {
    add_folders(lines, inspection, part);
  } else if (part.parameters) {
    add_parameters(lines, *part.parameters, part.label.coding, 0);
  } else if (part.jms) {
    add_tree(lines, inspection, *part.jms, part.rest, part.label.coding);
  } else if (part.text) {
    lines.push_back({"Text", *part.text, part.rest});
  } else if (part.rest.size > 0) {
    lines.push_back({"Data", fmt::format("{} bytes", part.rest.size), part.rest});
  }
  for (const Field& string : part.strings) lines.push_back({string.name, value_of(string), string});
  return lines;
}

}  // namespace

std::vector<OutlineSection> outline_of(const Inspection& inspection) {
  const DumpedMessage& source = inspection.source;
  std::vector<OutlineSection> sections;
  sections.reserve(inspection.parts.size() + 2);
  for (const Part& part : inspection.parts) sections.push_back({heading_of(part), lines_of(inspection, part)});
  if (!source.properties.empty()) sections.push_back({"Properties, listed apart"});
  for (std::size_t index = 0; index < source.properties.size(); ++index) {
    const auto& [name, value] = source.properties[index];
    sections.back().lines.push_back({.name = name,
                                     .value = value,
                                     .type = index < source.property_types.size() ? source.property_types[index] : ""});
  }
  if (inspection.md) {
    sections.push_back({"MQMD"});
    for (const Field& field : inspection.md->fields) sections.back().lines.push_back({field.name, value_of(field)});
  }
  return sections;
}

std::string characters_of(const Inspection& inspection) {
  std::string characters = as_characters(inspection.source.data, {});
  for (const Part& part : inspection.parts) {
    const Span own{part.offset, part.folders ? part.rest.offset - part.offset : part.size};  // Folders are Unicode.
    characters.replace(own.offset, own.size, as_characters(inspection.bytes_of(own), part.label.coding));
  }
  return characters;
}

}  // namespace psgate::codec::inspect
