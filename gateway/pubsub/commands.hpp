// Each command as operations of the broker. After a failure, the caller rolls back what was done.
#pragma once

#include "gateway/pubsub/request.hpp"

namespace psgate::gateway {

[[nodiscard]] Checked<codec::Response> register_subscriber(const CommandRequest& request);
[[nodiscard]] Checked<codec::Response> deregister_subscriber(const CommandRequest& request);
[[nodiscard]] Checked<codec::Response> request_update(const CommandRequest& request);

// Decodes the message that was taken from `queue`, and runs it.
[[nodiscard]] Checked<codec::Response> run_command(broker::Transaction& transaction, broker::CatchUp& catch_up,
                                                   const broker::Entry& entry, const codec::Md& md,
                                                   const std::string& queue);

}  // namespace psgate::gateway
