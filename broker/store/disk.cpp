#include "broker/store/disk.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "broker/store/store.hpp"

namespace psgate::broker::store {

void sync_path(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int cause = descriptor < 0 || ::fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) ::close(descriptor);
  if (cause != 0) throw Failure(fmt::format("cannot sync {}: {}", path.string(), std::strerror(cause)));
}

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

std::int64_t file_size_limit() {
  rlimit limit{.rlim_cur = RLIM_INFINITY};
  ::getrlimit(RLIMIT_FSIZE, &limit);
  return static_cast<std::int64_t>(std::min<rlim_t>(limit.rlim_cur, INT64_MAX));
}

std::int64_t room_under_file_size_limit(std::int64_t used) {
  const std::int64_t limit = file_size_limit();
  if (limit == INT64_MAX) return limit;
  // Deleting everything at once writes a log that is a little longer than the file.
  const std::int64_t left = limit - std::min(limit / 8, disk_headroom + limit / 128) - used;
  // Rows of an awkward size leave half of each page empty, which tells in a large batch.
  return std::min(left, left / 2 + 4 * mebibyte);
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
    held_ = ::posix_fallocate(descriptor, 0, std::min(disk_headroom, file_size_limit())) == 0;
    ::close(descriptor);
  }
}

}  // namespace psgate::broker::store
