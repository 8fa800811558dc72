// What it means to an estate that psgate passes over a command or an attribute of MQ's, and what to do about it.
#pragma once

#include "gateway/admin/request.hpp"

namespace psgate::gateway::admin::impacts {

// A term's values, joined by commas. The second is for the request's term of that keyword, and is empty if it has none.
[[nodiscard]] std::string text_of(const Term& term);
[[nodiscard]] std::string text_of(const Request& request, std::string_view keyword);

// Of a command that is ignored whole. The reason is only what follows from that, and may be empty.
[[nodiscard]] Finding of_command(const Request& request);
// Of an attribute that is left out of a command. Nothing if nobody can rely on it with that value.
[[nodiscard]] std::optional<Finding> of_setting(const Request& request, std::string_view keyword,
                                                std::string_view value);
// Adds what a DEFINE CHANNEL has to say of itself, if it is of a message channel.
void add_for_message_channel(const Request& request, std::vector<Finding>& findings);

}  // namespace psgate::gateway::admin::impacts
