#include "broker/store/sqlite_store.hpp"

#include <fmt/core.h>

#include "broker/store/disk.hpp"
#include "broker/store/folder_lock.hpp"
#include "broker/store/sqlite_format.hpp"
#include "broker/store/sqlite_tables.hpp"

namespace psgate::broker::store {
namespace {

using sqlite::Database;
using sqlite::store_file_name;
using sqlite::unfinished_file_name;
using std::filesystem::path;

// With no temporary files, a store needs no further descriptor once it is open.
constexpr const char* common_settings = "PRAGMA secure_delete = OFF; PRAGMA temp_store = MEMORY";

Database create_unsynced(const path& file) {
  std::error_code absent;
  remove(file, absent);
  Database database(file, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  database.execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE");
  database.execute(common_settings);
  sqlite::lay_out(database);
  return database;
}

bool has_store_file(const path& folder) { return exists(symlink_status(folder / store_file_name)); }

void require_no_lost_store(const path& folder) {
  for (const char* trace : {"store.sqlite-wal", Reserve::file_name}) {
    if (!exists(folder / trace)) continue;
    throw Failure(fmt::format("{} has held a store, but {} is gone; restore it, or delete the folder to start afresh",
                              folder.string(), store_file_name));
  }
}

// Under another name first, so that a store's file is never there without its tables.
void create_store(const path& folder) {
  require_no_lost_store(folder);
  create_unsynced(folder / unfinished_file_name);
  move_durably(folder / unfinished_file_name, folder / store_file_name);
}

Contents contents_of(const path& folder) {
  if (is_marked_incomplete(folder)) return Contents::incomplete;
  if (!has_store_file(folder)) return Contents::nothing;
  Database database = sqlite::open_existing(folder, SQLITE_OPEN_READONLY);
  return sqlite::contents_of(database);
}

void require_unmarked(const path& folder) {
  if (is_marked_incomplete(folder)) throw incomplete_copy(folder.string());
}

void require_complete(Database& database) {
  if (sqlite::contents_of(database) != Contents::incomplete) return;
  throw incomplete_copy(database.file().parent_path().string());
}

Database open_complete(const path& folder) {
  require_unmarked(folder);
  Database database = sqlite::open_existing(folder, SQLITE_OPEN_READONLY);
  require_complete(database);
  return database;
}

std::unique_ptr<FolderLock> lock_unmarked(const path& folder) {
  // The lock's file would hide what an old backup left. Where there is one, a standby waits for a copy under way.
  if (!exists(folder / FolderLock::file_name)) require_unmarked(folder);
  auto lock = std::make_unique<FolderLock>(folder);
  require_unmarked(folder);
  return lock;
}

// What a gateway does to its folder before it uses the tables.
struct Tenancy {
  Tenancy(const path& folder, std::unique_ptr<FolderLock> held) : lock(std::move(held)), reserve(with_store(folder)) {}

  static path with_store(const path& folder) {
    if (!has_store_file(folder)) create_store(folder);
    return folder;
  }

  std::unique_ptr<FolderLock> lock;  // Null if a copy holds it.
  Reserve reserve;
};

class SqliteReader final : public sqlite::Tables {
 public:
  explicit SqliteReader(Database database) : Tables(std::move(database), 0) {}

  // Taking the file's locks, and giving them back, is half the cost of reading a small message.
  void read_together(const std::function<void()>& reads) override {
    database().execute("SAVEPOINT reading");
    reads();
    if (sqlite3_get_autocommit(database().get()) == 0) database().execute("RELEASE reading");  // A fault may end it.
  }
  std::int64_t room() override { return 0; }
  bool tidy() override { return false; }
};

class DurableStore final : Tenancy, public sqlite::Tables {
 public:
  DurableStore(const path& folder, std::unique_ptr<FolderLock> held, Limits limits)
      : Tenancy(folder, std::move(held)),
        Tables(open(folder), limits.max_size),
        folder_(folder),
        page_size_(database().integer("PRAGMA page_size")) {
    const auto on_commit = [](void* self, sqlite3* /*database*/, const char* /*schema*/, int pages_in_log) {
      static_cast<DurableStore*>(self)->pages_in_log_ = pages_in_log;
      return SQLITE_OK;
    };
    sqlite3_wal_hook(database().get(), on_commit, this);
  }

  // The log grows for as long as a backup reads, and is a file like any other.
  std::int64_t room() override {
    return std::min(Tables::room(), room_under_file_size_limit(pages_in_log_ * page_size_));
  }

  void commit(const Batch& batch) override {
    reserve.adjust();
    Tables::commit(batch);
    checkpoint_if_due();
  }

  bool tidy() override {
    reserve.adjust();
    checkpoint_if_due();
    return Tables::tidy();
  }

  std::unique_ptr<Store> open_reader() override {
    return std::make_unique<SqliteReader>(sqlite::open_existing(folder_, SQLITE_OPEN_READONLY));
  }

 private:
  static Database open(const path& folder) {
    Database database = sqlite::open_existing(folder, SQLITE_OPEN_READWRITE);
    database.execute(fmt::format("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = {}",
                                 disk_headroom / 2));
    database.execute(common_settings);
    sqlite::migrate(database);
    require_complete(database);
    return database;
  }

  // As SQLite's own, which keeps quiet when it fails. Done in the hook, a failure would lose its cause.
  void checkpoint_if_due() {
    constexpr std::int64_t usually_due = 1000;
    if (pages_in_log_ < std::min(usually_due, file_size_limit() / 16 / page_size_)) return;
    int all = 0, moved = 0;
    const int result = sqlite3_wal_checkpoint_v2(database().get(), "main", SQLITE_CHECKPOINT_PASSIVE, &all, &moved);
    if (result != SQLITE_BUSY && database().check(result) == SQLITE_OK && moved == all) pages_in_log_ = 0;
  }

  path folder_;
  std::int64_t page_size_;
  int pages_in_log_ = 0;
};

class Overflow final : public sqlite::Tables {
 public:
  Overflow(const path& file, Limits limits) : Tables(create_unsynced(file), limits.max_size), file_(file) {}
  ~Overflow() override {
    std::error_code ignored;
    remove(file_, ignored);
  }

 private:
  path file_;
};

}  // namespace

std::unique_ptr<Store> open_sqlite_store(const path& folder, Limits limits) {
  return std::make_unique<DurableStore>(folder, lock_unmarked(folder), limits);
}

std::unique_ptr<IncompleteFolder> claim_for_copy(const path& folder) {
  if (contents_of(folder) == Contents::store) throw already_a_store(folder.string());
  if (!has_store_file(folder) && !is_marked_incomplete(folder)) require_no_lost_store(folder);
  return std::make_unique<IncompleteFolder>(folder);
}

std::unique_ptr<Store> open_sqlite_target(const IncompleteFolder& folder) {
  return std::make_unique<DurableStore>(folder.path(), nullptr, Limits());
}

void require_sqlite_store(const path& folder) { open_complete(folder); }

std::unique_ptr<Store> open_overflow(const path& folder, Limits limits) {
  return std::make_unique<Overflow>(folder / "overflow.sqlite", limits);
}

std::unique_ptr<Store> open_snapshot(const path& folder) {
  require_unmarked(folder);
  Database database = sqlite::open_existing(folder, SQLITE_OPEN_READONLY);
  database.execute("BEGIN");
  sqlite::Statement check(database, "PRAGMA integrity_check(1)");
  check.step();
  if (check.bytes(0) != "ok") {
    const std::string_view fault = check.bytes(0).substr(check.bytes(0).rfind('\n') + 1);
    throw Damaged(Failure(fmt::format("{} is damaged: {}", database.file().string(), fault)));
  }
  require_complete(database);
  return std::make_unique<SqliteReader>(std::move(database));
}

void copy_snapshot(const path& folder, const path& target) {
  Database database = open_complete(folder);
  if (exists(target) && !is_empty(target) && contents_of(target) != Contents::incomplete) {
    throw Failure(fmt::format("{} is not empty; name a new folder", target.string()));
  }
  IncompleteFolder copy(target);
  // It is absolute, or SQLite would read a name that starts with "file:" as a URI.
  const path unfinished = copy.path() / unfinished_file_name;
  try {
    sqlite::Statement(database, "VACUUM INTO ?").run(unfinished.native());
  } catch (const Failure& failure) {
    remove(unfinished);
    throw Failure(fmt::format("nothing was copied to {}: {}", target.string(), failure.what()));
  }
  move_durably(unfinished, copy.path() / store_file_name);
  copy.complete();
}

}  // namespace psgate::broker::store
