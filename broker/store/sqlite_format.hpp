// The layout of a store's file, and how one is created, recognised and brought up to date. All of this throws Failure.
#pragma once

#include <span>

#include "broker/store/incomplete.hpp"
#include "broker/store/sqlite.hpp"

namespace psgate::broker::store::sqlite {

inline constexpr const char* store_file_name = "store.sqlite";
// What it is called until it is whole.
inline constexpr const char* unfinished_file_name = "store.unfinished";

// Step N takes a store from format N to N + 1.
using Migrations = std::span<const char* const>;
[[nodiscard]] Migrations released_migrations();

// Takes all the missing steps in one transaction.
void migrate(Database& database, Migrations steps = released_migrations());

// Gives an empty database the newest format.
void lay_out(Database& database);

// Opens the store in a folder, unless it is missing, foreign or of a later format.
[[nodiscard]] Database open_existing(const std::filesystem::path& folder, int flags);

[[nodiscard]] Contents contents_of(Database& database);

}  // namespace psgate::broker::store::sqlite
