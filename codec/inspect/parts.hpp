// Reads one part of a message, with whatever is odd or wrong in it.
#pragma once

#include <algorithm>

#include "codec/inspect/inspection.hpp"

namespace psgate::codec::inspect {

[[nodiscard]] inline const Field* find_field(const Part& part, std::string_view name) {
  const auto found = std::ranges::find(part.fields, name, &Field::name);
  return found == part.fields.end() ? nullptr : &*found;
}

// Zero or empty if the part has no such field.
template <class T>
[[nodiscard]] T value_in(const Part& part, std::string_view name) {
  const Field* field = find_field(part, name);
  return field != nullptr ? std::get<T>(field->value) : T();
}

// Each appends the part that starts at the offset. These two return the label of what follows, if that can be found.
std::optional<Label> add_header(Inspection& inspection, std::size_t offset, const Label& label);
std::optional<Label> add_structured_body(Inspection& inspection, std::size_t offset, const Label& label);
void add_body(Inspection& inspection, std::size_t offset, const Label& label);

// Reads the MQCFH and parameters in the part's `rest`, and returns where they end unless they are faulty.
std::optional<std::size_t> read_parameters(Inspection& inspection, Part& part, std::string_view field_prefix);

void add_fault(Inspection& inspection, Error error);
// Fills in the command and the summary.
void summarize(Inspection& inspection);

}  // namespace psgate::codec::inspect
