// Writing a NameValueString or a folder a piece at a time, with no list of pairs or tree of elements in between.
#pragma once

#include <string>
#include <string_view>

namespace psgate::codec {

// As write_name_values() writes a pair.
void append_name_value(std::string& text, std::string_view name, std::string_view value);

// As write_folder() writes an element that has only a value.
void append_value_element(std::string& xml, std::string_view name, std::string_view value);

// Room for the text of most commands, so that it is allocated once.
inline constexpr std::size_t usual_command_bytes = 200;

}  // namespace psgate::codec
