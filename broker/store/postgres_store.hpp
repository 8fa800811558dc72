// The store in one schema of a PostgreSQL database. All of this throws Failure.
#pragma once

#include "broker/store/store.hpp"

namespace psgate::broker::store {

namespace postgres {
class Connection;
}

// Creates the schema if need be, and holds its lock. A holder that has been silent for five seconds is thrown out, so
// that a later try succeeds.
[[nodiscard]] std::unique_ptr<Store> open_postgres_store(const std::string& url, const std::string& schema,
                                                         Limits limits = {});

// The one through which such a store commits.
[[nodiscard]] postgres::Connection& connection_of(Store& store);

// Likewise for a copy to fill, unless it holds a store that is complete. It is empty but for an `unfinished_copy`
// object, which is there as soon as the tables are.
[[nodiscard]] std::unique_ptr<Store> open_postgres_target(const std::string& url, const std::string& schema);

// The store as it is at this moment, for reading, whether or not a gateway has it open.
[[nodiscard]] std::unique_ptr<Store> open_postgres_snapshot(const std::string& url, const std::string& schema);

}  // namespace psgate::broker::store
