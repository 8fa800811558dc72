#include "gateway/messages/fields/body.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

namespace psgate::gateway::fields {
namespace {

using Format = FieldTree::Format;

struct Domain {
  std::string_view name;
  Format format;
};

constexpr Domain domains[] = {{"xml", Format::xml},    {"xmlns", Format::xml},       {"xmlnsc", Format::xml},
                              {"json", Format::json},  {"jms_map", Format::jms_map}, {"jms_stream", Format::jms_stream},
                              {"blob", Format::other}, {"jms_object", Format::other}};

FieldTree without_fields(std::string why) {
  FieldTree tree;
  tree.why_empty = std::move(why);
  return tree;
}

std::optional<std::string> in_utf8(codec::ByteView data, codec::Coding coding) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  auto text = ccsid::convert_exactly(data, coding.page(), ccsid::utf8);
  if (text && text->starts_with(byte_order_mark)) text->erase(0, byte_order_mark.size());
  return text;
}

// Converts only the start, so that a body of another kind costs next to nothing.
Format apparent_format(const codec::Payload& body) {
  constexpr std::size_t looked_at = 1024;
  const auto start = in_utf8(ccsid::cut(body.data, body.label.coding.page(), looked_at), body.label.coding);
  const std::string_view text = start ? codec::trim_space(*start) : std::string_view();
  if (text.starts_with('<')) return Format::xml;
  return text.starts_with('{') || text.starts_with('[') ? Format::json : Format::other;
}

// JMS writes a NUL in a map or a stream as it is, and the XML reader would stop there. UTF-8 has no such byte as this.
constexpr char nul_stand_in = '\xFF';

std::string with_nuls(std::string_view text) {
  std::string restored(text);
  std::ranges::replace(restored, nul_stand_in, '\0');
  return restored;
}

// JMS writes an entry of a map as <elt name="price" dt="r8">, or in its older style as <price dt="r8">.
Result<FieldTree> entries_of(const FieldTree& xml, Format format) {
  const std::string_view wrapper = format == Format::jms_map ? "map" : "stream";
  const FieldTree::Index whole = xml.child(FieldTree::root, wrapper);
  if (whole == FieldTree::none) return fail(Reason::format_error, "the body is not a JMS {}", wrapper);
  FieldTree tree;
  tree.format = format;
  const FieldTree::Index top = tree.add(FieldTree::root, wrapper);
  for (FieldTree::Index index = xml[whole].first_child; index != FieldTree::none; index = xml[index].next) {
    const FieldTree::Field& entry = xml[index];
    if (entry.is_attribute) continue;
    const FieldTree::Index name = xml.child(index, "name"), type = xml.child(index, "dt");
    const bool has_type = entry.holds != FieldTree::Holds::nothing && type != FieldTree::none;
    tree.add(top, with_nuls(xml[name != FieldTree::none ? xml[name].value : entry.name]),
             has_type ? holds_for(xml[xml[type].value]) : entry.holds, with_nuls(xml[entry.value]));
  }
  return tree;
}

Result<FieldTree> read_as(Format format, const codec::Payload& body) {
  if (body.data.size() > largest_body) {
    return fail(Reason::content_error, "the body has {} bytes, and filters read at most {}", body.data.size(),
                largest_body);
  }
  auto text = in_utf8(body.data, body.label.coding);
  if (!text) return fail(Reason::format_error, "the body is not text in CCSID {}", body.label.coding.ccsid);
  // Programs in C often send the end of their string, or of their buffer.
  text->resize(text->find_last_not_of(std::string_view(" \0", 2)) + 1);
  if (format == Format::json) return read_json(*text);
  if (format == Format::xml) return read_xml(std::move(*text));
  std::ranges::replace(*text, '\0', nul_stand_in);
  PSGATE_TRY(const FieldTree xml, read_xml(std::move(*text)));
  return entries_of(xml, format);
}

}  // namespace

Result<FieldTree> read_body(std::string_view domain, const codec::Payload& body) {
  if (body.data.empty()) return without_fields("there is no body");
  const auto* named = std::ranges::find_if(
      domains, [&](const Domain& known) { return boost::iequals(known.name, domain, std::locale::classic()); });
  const bool is_declared = named != std::end(domains);
  const Format format = is_declared ? named->format : apparent_format(body);
  if (format == Format::other) {
    return without_fields(is_declared ? fmt::format("the body's domain is {}", named->name)
                                      : "the body is neither XML nor JSON");
  }
  auto tree = read_as(format, body);
  if (tree || tree.error().reason != Reason::format_error) return tree;
  if (!is_declared) return without_fields(tree.error().detail);
  return fail(Reason::content_error, "{}", tree.error().detail);
}

FieldTree::Holds holds_for(std::string_view data_type) {
  using enum FieldTree::Holds;
  constexpr std::string_view integers[] = {"i1", "i2", "i4", "i8", "int"};
  if (std::ranges::count(integers, data_type) > 0) return number;
  if (data_type == "r4" || data_type == "r8") return real;
  return data_type == "boolean" ? truth : data_type == "bin.hex" ? bytes : text;
}

tl::unexpected<Error> too_many_fields() {
  return fail(Reason::content_error, "the body has more than the {} fields that filters read", most_fields);
}

tl::unexpected<Error> too_deep() {
  return fail(Reason::content_error, "the body nests deeper than the {} levels that filters read", deepest_field);
}

}  // namespace psgate::gateway::fields
