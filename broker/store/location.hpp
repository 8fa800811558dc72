// Where a store is, whatever its kind. All of this throws Failure.
#pragma once

#include <filesystem>

#include "broker/store/store.hpp"

namespace psgate::broker::store {

struct Location {
  std::filesystem::path folder;  // Of an SQLite store, unless there is a URL.
  std::string url;               // Of a PostgreSQL database.
  std::string schema = "psgate";

  [[nodiscard]] static bool is_url(std::string_view text) {
    return text.starts_with("postgresql://") || text.starts_with("postgres://");
  }
  // With no password.
  [[nodiscard]] std::string to_string() const { return url.empty() ? folder.string() : "PostgreSQL schema " + schema; }
};

// Creates it if need be, and holds its lock.
[[nodiscard]] std::unique_ptr<Store> open_store(const Location& location, Limits limits = {});
[[nodiscard]] std::unique_ptr<Store> open_snapshot(const Location& location);
// The same, going round what is damaged below its rows. PostgreSQL sees to its own pages.
[[nodiscard]] std::unique_ptr<Store> open_for_salvage(const Location& location, ReportFault report);

// Into a store that is empty or an incomplete copy. Until this copy is whole, nothing but another can open it.
void copy_store(Store& source, const Location& target);

}  // namespace psgate::broker::store
