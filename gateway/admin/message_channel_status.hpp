// The part of DISPLAY CHSTATUS that is about message channels.
#pragma once

#include "gateway/admin/request.hpp"

namespace psgate::gateway::admin {

// Adds the columns that only message channels have, and a row for each instance, or each saved record, of those that
// the name matches.
void add_message_channels(const Request& request, const std::string& name, bool saved,
                          std::vector<const Column*>& columns, Reply& listing);

}  // namespace psgate::gateway::admin
