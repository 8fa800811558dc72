#pragma once

#include <filesystem>

namespace psgate::broker::store {

// Keeps other gateways out of a data folder. The system releases it however the process ends.
class FolderLock {
 public:
  static constexpr const char* file_name = "lock";

  // Creates the folder if need be. Throws Failure, saying who holds the lock. From then on, a write past `ulimit -f`
  // fails as one to a full disk does, and does not end the process.
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_ = -1;
};

}  // namespace psgate::broker::store
