// A publication's body as fields, for filters on content.
#pragma once

#include "broker/selector/esql/field_tree.hpp"
#include "codec/label.hpp"

namespace psgate::gateway::fields {

using broker::esql::FieldTree;

// docs/limits.md lists these.
inline constexpr std::size_t largest_body = std::size_t{4} << 20, most_fields = 200'000, deepest_field = 64;

// `domain` is the <Msd> of the <mcd> folder. If that names no format, the first character tells XML from JSON, and a
// body that proves to be neither has no fields. Fails with `content_error`, whose text never quotes the body.
[[nodiscard]] Result<FieldTree> read_body(std::string_view domain, const codec::Payload& body);

// These take UTF-8. They fail with `format_error` if it is malformed, and with `content_error` if it is past a limit.
[[nodiscard]] Result<FieldTree> read_xml(std::string text);
[[nodiscard]] Result<FieldTree> read_json(std::string_view text);

// By the dt attribute of a property, or of an entry in a JMS map.
[[nodiscard]] FieldTree::Holds holds_for(std::string_view data_type);

[[nodiscard]] tl::unexpected<Error> too_many_fields();
[[nodiscard]] tl::unexpected<Error> too_deep();

}  // namespace psgate::gateway::fields
