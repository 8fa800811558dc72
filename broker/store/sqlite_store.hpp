// The stores in a data folder. All of this throws Failure.
#pragma once

#include <filesystem>

#include "broker/store/incomplete.hpp"

namespace psgate::broker::store {

// Opens the store in a folder, creating both if need be, and holds the folder's lock.
[[nodiscard]] std::unique_ptr<Store> open_sqlite_store(const std::filesystem::path& folder, Limits limits = {});

// Takes a folder for a copy, unless it holds a store that is complete.
[[nodiscard]] std::unique_ptr<IncompleteFolder> claim_for_copy(const std::filesystem::path& folder);
// Creates the store that the copy fills.
[[nodiscard]] std::unique_ptr<Store> open_sqlite_target(const IncompleteFolder& folder);

// Quickly, and with nothing created: the folder must hold a store that is complete.
void require_sqlite_store(const std::filesystem::path& folder);

// An empty store that is never synced, for the bodies of non-persistent messages. The folder must be locked.
[[nodiscard]] std::unique_ptr<Store> open_overflow(const std::filesystem::path& folder, Limits limits = {});

// The store as it is at this moment, for reading, whether or not a gateway has it open. Its pages have been checked.
[[nodiscard]] std::unique_ptr<Store> open_snapshot(const std::filesystem::path& folder);
// The same, however damaged its pages are: it reports those, and load() goes round them.
[[nodiscard]] std::unique_ptr<Store> open_for_salvage(const std::filesystem::path& folder, ReportFault report);

// Copies that same moment into a folder that is new, empty or an incomplete copy, which a gateway can then use.
void copy_snapshot(const std::filesystem::path& folder, const std::filesystem::path& target);

}  // namespace psgate::broker::store
