#include "codec/inspect/places.hpp"

#include <map>

namespace psgate::codec::inspect {
namespace {

// From spans of the UTF-8 text to spans of the data. Each starts and ends beside an ASCII character, and so outside any
// run of double bytes.
std::vector<Span> traced_back(std::vector<Span> spans, std::string_view text, Span source, Coding coding) {
  std::map<std::size_t, std::size_t> offsets;
  for (const Span& span : spans) offsets[span.offset] = offsets[span.end()] = 0;
  std::size_t from = 0, reached = source.offset;
  for (auto& [to, offset] : offsets) {
    const auto piece = ccsid::convert_exactly(text.substr(from, to - from), ccsid::utf8, coding.page());
    if (!piece || reached + piece->size() > source.end()) return {};
    offset = reached += piece->size();
    from = to;
  }
  for (Span& span : spans) span = {offsets[span.offset], offsets[span.end()] - offsets[span.offset]};
  return spans;
}

// Just past the markup that starts there; or past the text, if that does not end.
std::size_t end_of_markup(std::string_view xml, std::size_t start) {
  constexpr std::pair<std::string_view, std::string_view> unparsed[] = {
      {"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}};
  for (const auto& [opening, closing] : unparsed) {
    if (xml.substr(start).starts_with(opening)) return std::min(xml.find(closing, start), xml.size()) + closing.size();
  }
  std::size_t at = xml.find_first_of("'\">", start);
  while (at < xml.size() && xml[at] != '>') {
    at = xml.find_first_of("'\">", std::min(xml.find(xml[at], at + 1), xml.size()) + 1);
  }
  return std::min(at, xml.size()) + 1;
}

// The parser tells where an element starts, but not where it ends.
std::vector<Span> elements_in(std::string_view xml) {
  std::vector<Span> elements;
  std::vector<std::size_t> open;
  for (std::size_t start = xml.find('<'), end = 0; start < xml.size(); start = xml.find('<', end)) {
    end = end_of_markup(xml, start);
    if (end > xml.size()) return {};
    const std::string_view tag = xml.substr(start, end - start);
    if (tag.starts_with("<!") || tag.starts_with("<?")) continue;
    if (!tag.starts_with("</")) {
      open.push_back(elements.size());
      elements.push_back({start});
    }
    if (open.empty() || !(tag.starts_with("</") || tag.ends_with("/>"))) continue;
    elements[open.back()].size = end - elements[open.back()].offset;
    open.pop_back();
  }
  return elements;
}

}  // namespace

std::vector<Span> places_of_pairs(const Inspection& inspection, const Part& part) {
  std::string text = exact_text(inspection.bytes_of(part.rest), part.label.coding).value_or("");
  std::ranges::replace(text, '\0', ' ');  // Some senders end each pair so.
  const auto pairs = parse_name_values(text);
  if (!pairs || pairs->size() != part.pairs->size()) return {};
  std::vector<Span> spans;
  for (auto pair = pairs->begin(); pair != pairs->end(); ++pair) {
    const std::size_t next = pair + 1 != pairs->end() ? pair[1].position : text.size();
    spans.push_back({pair->position, text.find_last_not_of(' ', next - 1) + 1 - pair->position});
  }
  return traced_back(std::move(spans), text, part.rest, part.label.coding);
}

std::vector<Span> places_of_elements(const Inspection& inspection, Span xml, Coding coding) {
  const std::string text = exact_text(inspection.bytes_of(xml), coding).value_or("");
  return traced_back(elements_in(text), text, xml, coding);
}

}  // namespace psgate::codec::inspect
