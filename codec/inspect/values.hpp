// The pieces of an inspection in words, the same at a terminal and in the console.
#pragma once

#include "codec/inspect/inspection.hpp"

namespace psgate::codec::inspect {

[[nodiscard]] std::string in_quotes(std::string_view text);
[[nodiscard]] std::string value_of(const Field& field);
// A folder has depth 0.
[[nodiscard]] std::string title_of(const Element& element, std::size_t depth);
[[nodiscard]] std::string value_of(const Element& element, std::size_t depth);
[[nodiscard]] std::string title_of(const PcfParameter& parameter);
[[nodiscard]] std::string value_of(const PcfParameter& parameter, Coding coding);

[[nodiscard]] std::string heading_of(const Part& part);
// What is wrong, and then what follows from that and why it may be so.
[[nodiscard]] std::vector<std::string> lines_of(const Fault& fault);
// One for each byte, as beside a hex dump.
[[nodiscard]] std::string as_characters(ByteView bytes, Coding coding);

}  // namespace psgate::codec::inspect
