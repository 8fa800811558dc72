// A SQLite VFS for a disk that can lose power, and fail.
#pragma once

#include <filesystem>
#include <optional>

namespace psgate::tests::crash {

// One call that fails. Later ones succeed, which tempts the gateway to carry on.
struct DiskFailure {
  // What the gateway's log says when it strikes.
  static constexpr std::string_view announcement = "the disk fails now";

  std::string call;    // "write" or "sync".
  std::string suffix;  // Only calls on files whose names end so are counted.
  std::size_t nth = 1;
};

// Becomes the default VFS, on top of the present one. It keeps an UndoLog in `notes` for each file that has a name.
void install_faulty_vfs(std::filesystem::path notes, std::optional<DiskFailure> failure);

}  // namespace psgate::tests::crash
