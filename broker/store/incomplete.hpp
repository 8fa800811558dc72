// How a copy that is not whole is told from a store. All of this throws Failure.
#pragma once

#include <filesystem>
#include <optional>

#include "broker/store/folder_lock.hpp"
#include "broker/store/store.hpp"

namespace psgate::broker::store {

enum class Contents {
  nothing,     // A gateway may start afresh on it, and a copy may fill it.
  incomplete,  // Only a copy may have it.
  store,       // Only a gateway may.
};

// By its rows. Release 0.1.0 marked a copy only with its first batch, so a store of its making that has
// nothing in it may be one. `is_stamped` says that a later release made it.
[[nodiscard]] Contents contents_by(bool has_rows, bool has_mark, bool is_stamped);

[[nodiscard]] Failure incomplete_copy(std::string_view store);
[[nodiscard]] Failure already_a_store(std::string_view store);

// Whether the names in a folder say that a copy into it has not ended.
[[nodiscard]] bool is_marked_incomplete(const std::filesystem::path& folder);

// A data folder that is being filled. It stays marked unless complete() is reached.
class IncompleteFolder {
 public:
  // Marks it, creating it if need be; locks it; and deletes whatever store is in it.
  explicit IncompleteFolder(const std::filesystem::path& folder);

  [[nodiscard]] const std::filesystem::path& path() const { return folder_; }
  // Once the store is whole, synced and closed.
  void complete();

 private:
  std::filesystem::path folder_;
  std::optional<FolderLock> lock_;
};

}  // namespace psgate::broker::store
