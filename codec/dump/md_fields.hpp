// The fields of an MQMD or an MQDLH as text, by MQ's names for them.
#pragma once

#include "codec/headers.hpp"

namespace psgate::codec::dump {

enum class FieldOutcome { set, unknown_name, bad_value };

// Takes numbers in decimal, and bytes in hex.
[[nodiscard]] FieldOutcome set_field(Md& md, std::string_view name, std::string_view value);
[[nodiscard]] FieldOutcome set_field(Dlh& dlh, std::string_view name, std::string_view value);
// The same forms, with text padded to its width.
[[nodiscard]] std::string get_field(const Md& md, std::string_view name);

// Raises the version if a field needs it.
void settle_version(Md& md);

}  // namespace psgate::codec::dump
