// Each command as operations of the broker. After a failure, the caller rolls back what was done.
#pragma once

#include "gateway/pubsub/request.hpp"

namespace psgate::gateway {

[[nodiscard]] Checked<codec::Response> register_subscriber(const CommandRequest& request);
[[nodiscard]] Checked<codec::Response> deregister_subscriber(const CommandRequest& request);
[[nodiscard]] Checked<codec::Response> request_update(const CommandRequest& request);
[[nodiscard]] Checked<codec::Response> register_publisher(const CommandRequest& request);
[[nodiscard]] Checked<codec::Response> deregister_publisher(const CommandRequest& request);
// For a Publish, which never fails for this. Returns the registration options that hold for the publication.
[[nodiscard]] std::int32_t register_implicitly(const CommandRequest& request, const Identity& publisher);

// Decodes the message that was taken from `queue`, and runs it.
[[nodiscard]] Checked<codec::Response> run_command(broker::Transaction& transaction, broker::CatchUp& catch_up,
                                                   Announcer& announcer, const broker::Entry& entry,
                                                   const codec::Md& md, const std::string& queue);

}  // namespace psgate::gateway
