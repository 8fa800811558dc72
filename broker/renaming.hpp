// Giving a stopped queue manager another name.
#pragma once

#include "broker/scheduler.hpp"
#include "broker/store/store.hpp"

namespace psgate::broker {

struct Renaming {
  std::string old_name;
  bool has_alias = false;          // Whether the old name now resolves to the new one.
  std::vector<std::string> notes;  // Sentences on what refers to either name, and what became of that.
};

// In one commit. Messages are not rewritten: an alias keeps their addresses good. Throws store::Failure.
[[nodiscard]] Renaming rename_queue_manager(store::Store& store, const std::string& name, WallTime now);

// A QMID.
[[nodiscard]] std::string new_identifier(std::string_view name, WallTime now);

}  // namespace psgate::broker
