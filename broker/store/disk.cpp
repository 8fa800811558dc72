#include "broker/store/disk.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

#include "broker/store/store.hpp"

namespace psgate::broker::store {
namespace {

void sync_path(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int cause = descriptor < 0 || ::fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) ::close(descriptor);
  if (cause != 0) throw Failure(fmt::format("cannot sync {}: {}", path.string(), std::strerror(cause)));
}

}  // namespace

void create_private_folder(const std::filesystem::path& folder) {
  std::error_code error;
  const bool created = create_directories(folder, error);
  if (created) permissions(folder, std::filesystem::perms::owner_all, error);
  if (error) throw Failure(fmt::format("cannot create the folder {}: {}", folder.string(), error.message()));
  if (created) sync_path(folder / "..");
}

void move_durably(const std::filesystem::path& from, const std::filesystem::path& to) {
  sync_path(from);
  std::error_code error;
  rename(from, to, error);
  if (error) throw Failure(fmt::format("cannot create {}: {}", to.string(), error.message()));
  sync_path(to.parent_path());
}

std::int64_t free_space(const std::filesystem::path& folder) {
  std::error_code error;
  const std::uintmax_t available = space(folder, error).available;
  if (error) throw Failure(fmt::format("cannot tell the free space in {}: {}", folder.string(), error.message()));
  return static_cast<std::int64_t>(available);
}

void Reserve::adjust() {
  const std::int64_t available = free_space(folder_);
  if (available < disk_headroom / 2) {
    std::error_code already_gone;
    resize_file(file_, 0, already_gone);
    held_ = false;
  } else if (!held_ && available > 3 * disk_headroom) {
    // If this fails, it is tried again the next time.
    const int descriptor = ::open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0) return;
    held_ = ::posix_fallocate(descriptor, 0, disk_headroom) == 0;
    ::close(descriptor);
  }
}

}  // namespace psgate::broker::store
