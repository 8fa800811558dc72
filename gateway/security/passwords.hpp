// Passwords are kept as Argon2id hashes, by libsodium.
#pragma once

#include <string>

namespace psgate::gateway::passwords {

// These two take about a tenth of a second and 64 MiB.
[[nodiscard]] std::string hash(std::string_view password);
[[nodiscard]] bool verify(const std::string& hash, std::string_view password);

// Whether it is such a hash, and costs what a check may.
[[nodiscard]] bool is_hash(const std::string& text);

// Quick, and of use only within this process: it is keyed by a secret that ends with it.
[[nodiscard]] std::string fingerprint(const std::string& hash, std::string_view password);

}  // namespace psgate::gateway::passwords
