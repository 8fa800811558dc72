#pragma once

#include <map>

#include "broker/salvage.hpp"
#include "broker/store/location.hpp"

namespace psgate::gateway {

struct StoreContents {
  std::string q_mgr;
  bool is_member = false;                     // Of a queue sharing group.
  std::map<std::string, std::size_t> depths;  // Of the queues that hold anything.
  std::size_t subscriptions = 0, retained = 0, transactions = 0, messages = 0, bytes = 0;
};

using ReportDamage = std::function<void(const broker::Damage&)>;

// Checks the pages of an SQLite store, reads every row, and recovers a queue manager from them as a gateway would. It
// changes nothing, and a gateway may be running. It reports all the damage that it finds, and then gives no contents.
// These two throw broker::store::Failure if the store cannot be opened at all.
[[nodiscard]] std::optional<StoreContents> check_store(const broker::store::Location& location,
                                                       const ReportDamage& report);

// Copies what can be saved of a stopped gateway's store to a new one.
void repair_store(const broker::store::Location& location, const broker::store::Location& target,
                  const ReportDamage& report);

}  // namespace psgate::gateway
