// What MQ's numbers mean. Each of these is empty if the number has no name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace psgate::codec::inspect {

// `family` is the prefix of the constants, such as "MQCMD_".
[[nodiscard]] std::string_view constant_name(std::string_view family, std::int64_t value);
[[nodiscard]] std::string_view parameter_name(std::int64_t id);

[[nodiscard]] std::string meaning_of_field(std::string_view structure, std::string_view field, std::int64_t value);
[[nodiscard]] std::string meaning_of_parameter(std::int32_t id, std::int64_t value);

}  // namespace psgate::codec::inspect
