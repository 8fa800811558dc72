#include "broker/store/incomplete.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "broker/store/disk.hpp"
#include "broker/store/sqlite_format.hpp"

namespace psgate::broker::store {
namespace {

namespace fs = std::filesystem;

constexpr const char* mark_name = "incomplete";
constexpr const char* store_files[] = {
    "store.sqlite-wal",           "store.sqlite-shm",         "store.sqlite-journal", sqlite::store_file_name,
    sqlite::unfinished_file_name, "store.unfinished-journal", Reserve::file_name};

// False if it was marked already.
bool mark(const fs::path& folder) {
  const int descriptor = ::open((folder / mark_name).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor < 0 && errno == EEXIST) return false;
  if (descriptor < 0) throw Failure(fmt::format("cannot write in {}: {}", folder.string(), std::strerror(errno)));
  ::close(descriptor);
  sync_path(folder);
  return true;
}

// Under another name first, since a gateway would start afresh in an empty folder.
void create_marked(const fs::path& folder) {
  const fs::path draft = folder.parent_path() / fmt::format(".{}.{}", folder.filename().string(), mark_name);
  create_private_folder(draft);
  permissions(draft, fs::perms::owner_all);  // An earlier try may have ended before it did this.
  mark(draft);
  move_durably(draft, folder);
}

// Even through a link to a folder that has been moved aside, as systemd's /var/lib/psgate is during a restore.
fs::path real_place(const fs::path& folder) {
  fs::path place = weakly_canonical(absolute(folder));
  if (!place.has_filename()) place = place.parent_path();
  return is_symlink(place) ? real_place(place.parent_path() / read_symlink(place)) : place;
}

// A service could not open what root has restored into its folder.
void give_to_owner_of(const fs::path& folder) {
  struct stat owner{};
  if (::geteuid() != 0 || ::stat(folder.c_str(), &owner) != 0 || owner.st_uid == 0) return;
  const auto give = [&](const fs::path& file) {
    if (::lchown(file.c_str(), owner.st_uid, owner.st_gid) == 0 || errno == ENOENT) return;
    throw Failure(fmt::format("cannot give {} to the folder's owner: {}", file.string(), std::strerror(errno)));
  };
  for (const char* name : store_files) give(folder / name);
  give(folder / FolderLock::file_name);
}

}  // namespace

Contents contents_by(bool has_rows, bool has_mark, bool is_stamped) {
  if (has_rows) return has_mark ? Contents::incomplete : Contents::store;
  return is_stamped ? Contents::nothing : Contents::incomplete;
}

Failure incomplete_copy(std::string_view store) {
  return Failure(
      fmt::format("{} is incomplete: the backup or copy-store that fills it was cut short, or is still running; "
                  "run that command again, or delete this store to start afresh",
                  store));
}

Failure already_a_store(std::string_view store) {
  return Failure(fmt::format("{} holds a store already; name a new one", store));
}

bool is_marked_incomplete(const fs::path& folder) {
  const auto has = [&](const char* name) {
    std::error_code left_to_whoever_opens_it;
    return exists(folder / name, left_to_whoever_opens_it);
  };
  // A backup by release 0.1.0 left no mark but its file. A first start uses that name too, but only under the lock.
  return has(mark_name) ||
         (has(sqlite::unfinished_file_name) && !has(sqlite::store_file_name) && !has(FolderLock::file_name));
}

IncompleteFolder::IncompleteFolder(const fs::path& folder) : folder_(real_place(folder)) {
  if (!exists(folder_)) create_marked(folder_);
  const bool is_new_mark = mark(folder_);
  try {
    lock_.emplace(folder_);
  } catch (const Unavailable&) {
    if (is_new_mark) remove(folder_ / mark_name);  // The folder is a running gateway's.
    throw;
  }
  for (const char* name : store_files) remove(folder_ / name);
}

void IncompleteFolder::complete() {
  give_to_owner_of(folder_);
  sync_path(folder_);
  remove(folder_ / mark_name);
  sync_path(folder_);
}

}  // namespace psgate::broker::store
