#include "tests/crash/faulty_vfs.hpp"

#include <sqlite3.h>

#include <map>
#include <mutex>

#include "gateway/runtime/log.hpp"
#include "tests/crash/undo_log.hpp"

namespace psgate::tests::crash {
namespace {

// The real VFS opens each file, and the few methods that matter are then swapped for ones that call the real ones.
struct WatchedFile {
  WatchedFile(const std::filesystem::path& notes, const char* path, const sqlite3_io_methods& real_methods)
      : name(path), undo(notes, path), real(real_methods), methods(real_methods) {}

  std::string name;
  UndoLog undo;
  const sqlite3_io_methods& real;
  sqlite3_io_methods methods;
};

struct Disk {
  sqlite3_vfs* real = nullptr;
  sqlite3_vfs vfs{};
  std::filesystem::path notes;
  std::mutex mutex;  // For the rest.
  std::optional<DiskFailure> failure;
  std::map<sqlite3_file*, WatchedFile> files;
} disk;

WatchedFile& watched(sqlite3_file* file) {
  const std::scoped_lock lock(disk.mutex);
  return disk.files.at(file);
}

bool fails(std::string_view call, const WatchedFile& file) {
  const std::scoped_lock lock(disk.mutex);
  auto& failure = disk.failure;
  if (!failure || failure->call != call || !file.name.ends_with(failure->suffix) || --failure->nth > 0) return false;
  failure.reset();
  gateway::log::warning("{}: a {} of {}", DiskFailure::announcement, call, file.name);
  return true;
}

int write_file(sqlite3_file* file, const void* data, int length, sqlite3_int64 offset) noexcept {
  const WatchedFile& self = watched(file);
  if (fails("write", self)) return SQLITE_IOERR_WRITE;
  sqlite3_int64 size = 0;
  if (const int result = self.real.xFileSize(file, &size); result != SQLITE_OK) return result;
  std::string replaced(static_cast<std::size_t>(length), '\0');
  const int result = self.real.xRead(file, replaced.data(), length, offset);
  if (result != SQLITE_OK && result != SQLITE_IOERR_SHORT_READ) return result;
  self.undo.before_write(offset, replaced, size);
  return self.real.xWrite(file, data, length, offset);
}

int truncate_file(sqlite3_file* file, sqlite3_int64 size) noexcept {
  const WatchedFile& self = watched(file);
  const int result = self.real.xTruncate(file, size);
  if (result == SQLITE_OK) self.undo.after_truncation(size);
  return result;
}

int sync_file(sqlite3_file* file, int flags) noexcept {
  const WatchedFile& self = watched(file);
  if (fails("sync", self)) return SQLITE_IOERR_FSYNC;
  const int result = self.real.xSync(file, flags);
  if (result == SQLITE_OK) self.undo.after_sync();
  return result;
}

int close_file(sqlite3_file* file) noexcept {
  const int result = watched(file).real.xClose(file);
  const std::scoped_lock lock(disk.mutex);
  disk.files.erase(file);
  return result;
}

int open_file(sqlite3_vfs*, const char* name, sqlite3_file* file, int flags, int* flags_out) noexcept {
  const int result = disk.real->xOpen(disk.real, name, file, flags, flags_out);
  if (result != SQLITE_OK || name == nullptr || (flags & SQLITE_OPEN_DELETEONCLOSE) != 0) return result;
  const std::scoped_lock lock(disk.mutex);
  sqlite3_io_methods& methods = disk.files.try_emplace(file, disk.notes, name, *file->pMethods).first->second.methods;
  methods.xWrite = write_file;
  methods.xTruncate = truncate_file;
  methods.xSync = sync_file;
  methods.xClose = close_file;
  file->pMethods = &methods;
  return SQLITE_OK;
}

}  // namespace

void install_faulty_vfs(std::filesystem::path notes, std::optional<DiskFailure> failure) {
  disk.notes = std::move(notes);
  disk.failure = std::move(failure);
  disk.real = sqlite3_vfs_find(nullptr);
  disk.vfs = *disk.real;
  disk.vfs.zName = "faulty";
  disk.vfs.xOpen = open_file;
  if (sqlite3_vfs_register(&disk.vfs, 1) != SQLITE_OK) throw std::runtime_error("cannot register the VFS");
}

}  // namespace psgate::tests::crash

// The gateway syncs a new store by itself, where no VFS can see. The linker's --wrap sends those calls here.
// NOLINTBEGIN(readability-identifier-naming): the linker chooses the names.
extern "C" int __real_fsync(int descriptor);
extern "C" int __wrap_fsync(int descriptor) {
  using namespace psgate::tests::crash;
  const int result = __real_fsync(descriptor);
  const std::filesystem::path file = std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", descriptor));
  if (result == 0 && is_regular_file(file)) UndoLog(disk.notes, file).after_sync();
  return result;
}
// NOLINTEND(readability-identifier-naming)
