// A queue sharing group, in a schema of the database that has its members' stores. All of this throws Failure.
#pragma once

#include "broker/store/group_store.hpp"
#include "broker/store/location.hpp"

namespace psgate::broker::store {

namespace postgres {
class Connection;
}

struct Membership {
  std::string group, member;
};

[[nodiscard]] std::string schema_of_group(const std::string& group);
// Unless the operator names another.
[[nodiscard]] std::string schema_of_member(const Membership& membership);

// Creates the group if need be. `own` is the member's store at that location, which no thread may be using yet; from
// now on it takes a ChangeGroup. `post` runs a task on the broker's thread.
[[nodiscard]] std::unique_ptr<GroupStore> join_postgres_group(Store& own, const Location& location,
                                                              const Membership& membership,
                                                              std::function<void(GroupStore::Task)> post);

// Into the pipeline of that store.
void send_group_changes(postgres::Connection& connection, const GroupChanges& changes);

}  // namespace psgate::broker::store
