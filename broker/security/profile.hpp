// Generic profiles. `?` is one character and `*` any number, both within a qualifier; `**` is any number of qualifiers.
#pragma once

#include <string_view>

namespace psgate::broker {

[[nodiscard]] bool is_generic(std::string_view profile);
[[nodiscard]] bool is_valid_profile(std::string_view profile);
[[nodiscard]] bool profile_matches(std::string_view profile, std::string_view name);
// Where they first differ, a plain character beats `?`, which beats `*`, which beats `**`.
[[nodiscard]] bool is_more_specific(std::string_view profile, std::string_view other);

}  // namespace psgate::broker
