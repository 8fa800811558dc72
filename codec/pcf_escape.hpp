// The PCF command that carries MQSC as text.
#pragma once

#include <cstdint>

namespace psgate::codec::escape {

inline constexpr std::int32_t command = 38;
inline constexpr std::int32_t type = 1017, mqsc = 1, text = 3014;
// In the response to a command that failed: where in the text the fault lies.
inline constexpr std::int32_t error_offset = 1018;
// psgate's own. If it is 1, security settings that cannot be enforced are noted, and not refused.
inline constexpr std::int32_t ignore_security = 1999;

}  // namespace psgate::codec::escape
