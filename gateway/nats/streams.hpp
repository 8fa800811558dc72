// The two streams that all the gateways of a NATS account share.
#pragma once

#include <set>

#include "gateway/nats/bus.hpp"

namespace psgate::gateway::nats {

inline const std::string publications_stream = "PSGATE", members_stream = "PSGATE_MEMBERS";

struct StreamState {
  std::string id;  // Tells it from an earlier stream of that name.
  std::uint64_t first = 0, last = 0;
};

// Creates each if it is missing, and adds the clusters' plain subjects. All else that an operator has set is kept.
// `done` has the error, if any, and otherwise the state of the stream.
using Opened = std::function<void(const std::string& error, const StreamState&)>;
void open_publications(Bus& bus, const Options& options, const std::set<std::string>& clusters, const Opened& done);
void open_members(Bus& bus, const Options& options, const Opened& done);

}  // namespace psgate::gateway::nats
