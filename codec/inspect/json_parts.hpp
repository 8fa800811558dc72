// One part of a message, to and from its JSON. Private to the inspector.
#pragma once

#include <boost/json.hpp>

#include "codec/inspect/inspection.hpp"
#include "codec/writer.hpp"

namespace psgate::codec::inspect {

namespace json = boost::json;

// Those whose value is an array.
[[nodiscard]] constexpr bool is_list(PcfType type) {
  return type == PcfType::integer_list || type == PcfType::integer64_list || type == PcfType::string_list;
}

[[nodiscard]] json::object part_to_json(const Inspection& inspection, const Part& part);

// `following` is the Format for a header that gives none. Throws std::invalid_argument, naming the key at fault.
[[nodiscard]] Bytes part_from_json(const json::object& part, const Label& label, std::string_view following,
                                   Writer::Overflow overflow);

}  // namespace psgate::codec::inspect
