#pragma once

#include <filesystem>

namespace psgate::broker::store {

// Keeps other gateways out of a data folder. The system releases it however the process ends.
class FolderLock {
 public:
  // Creates the folder if need be. Throws Failure, saying who holds the lock.
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_ = -1;
};

}  // namespace psgate::broker::store
