// SSLPEER: a pattern for the subject of a certificate, such as CN=orders*,O="Acme, Inc.".
#pragma once

#include "gateway/runtime/tls.hpp"

namespace psgate::gateway {

[[nodiscard]] codec::Result<tls::Name> parse_peer_name(std::string_view pattern);

// As in MQ: each part of the pattern must match, in any letter case, and may begin or end with `*`. Parts of one kind,
// such as OU, match in order. A pattern that is empty or cannot be read matches nothing. SERIALNUMBER is the
// certificate's own, or else the part of the subject that is so called.
[[nodiscard]] bool peer_name_matches(std::string_view pattern, const tls::Name& subject,
                                     std::string_view serial_number = {});

// Less for the more specific, by MQ's order of the parts.
[[nodiscard]] std::vector<int> breadth_of_peer_name(std::string_view pattern);

// In the form that a pattern has.
[[nodiscard]] std::string to_string(const tls::Name& name);

}  // namespace psgate::gateway
