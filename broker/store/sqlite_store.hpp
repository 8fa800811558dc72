#pragma once

#include <filesystem>

#include "broker/store/store.hpp"

namespace psgate::broker::store {

// Opens the store in a folder, creating both if need be, and holds the folder's lock. Throws Failure.
[[nodiscard]] std::unique_ptr<Store> open_sqlite_store(const std::filesystem::path& folder);

}  // namespace psgate::broker::store
