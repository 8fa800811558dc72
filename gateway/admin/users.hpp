// What users ask of DEFINE, ALTER and DELETE.
#pragma once

#include "gateway/admin/request.hpp"

namespace psgate::gateway::admin {

// Empty unless it is a user, and the change would lock every administrator out or let everybody in. `stays` is false
// for a deletion. HTTP takes no certificate in place of a password.
[[nodiscard]] std::string lock_out_by(const Request& request, const broker::Definition& object, bool stays);
// Gives that as a note. Over HTTP, where no later command could mend it, it is a failure unless it is forced.
[[nodiscard]] Result<std::vector<std::string>> heed_lock_out(const Request& request, const broker::Definition& object,
                                                             bool stays, bool is_forced);

// The keys of a user's own authority records.
[[nodiscard]] std::vector<std::string> records_of_user(const broker::Catalog& catalog, const std::string& user);
// Once it has been deleted: deletes those, and ends its connections but for the caller's, which must get the reply.
[[nodiscard]] Status forget_user(Request& request, const std::string& user);

}  // namespace psgate::gateway::admin
