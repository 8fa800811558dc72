// A publication as Message Broker's tree: Properties, MQMD, MQRFH2 and the body.
#pragma once

#include "gateway/messages/fields/body.hpp"
#include "gateway/messages/readable_message.hpp"

namespace psgate::gateway::fields {

[[nodiscard]] Result<FieldTree> read_part(const ReadableMessage& publication, broker::esql::Part part);

}  // namespace psgate::gateway::fields
