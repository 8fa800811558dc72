#pragma once

#include <map>

#include "broker/store/location.hpp"

namespace psgate::gateway {

struct StoreContents {
  std::string q_mgr;
  std::map<std::string, std::size_t> depths;  // Of the queues that hold anything.
  std::size_t subscriptions = 0, retained = 0, messages = 0, bytes = 0;
};

// Checks the pages of an SQLite store, reads every row, and recovers a queue manager from them as a gateway
// would. It changes nothing, and a gateway may be running. Throws broker::store::Failure at the first fault.
[[nodiscard]] StoreContents check_store(const broker::store::Location& location);

}  // namespace psgate::gateway
