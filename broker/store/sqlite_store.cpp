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
using std::filesystem::path;

constexpr const char* unfinished_name = "store.unfinished";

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

// Under another name first, so that a store's file is never there without its tables.
void create_store(const path& folder) {
  for (const char* trace : {"store.sqlite-wal", Reserve::file_name}) {
    if (!exists(folder / trace)) continue;
    throw Failure(fmt::format("{} has held a store, but {} is gone; restore it, or delete the folder to start afresh",
                              folder.string(), store_file_name));
  }
  create_unsynced(folder / unfinished_name);
  move_durably(folder / unfinished_name, folder / store_file_name);
}

// As SQLite's own, which keeps quiet when it fails.
int checkpoint_when_due(void* /*context*/, sqlite3* database, const char* schema, int pages_in_log) {
  constexpr int due = 1000;
  if (pages_in_log < due) return SQLITE_OK;
  const int result = sqlite3_wal_checkpoint_v2(database, schema, SQLITE_CHECKPOINT_PASSIVE, nullptr, nullptr);
  return result == SQLITE_BUSY ? SQLITE_OK : result;
}

// What a gateway does to its folder before it uses the tables.
struct Tenancy {
  explicit Tenancy(const path& folder) : lock(folder), reserve(with_store(folder)) {}

  static path with_store(const path& folder) {
    if (!exists(symlink_status(folder / store_file_name))) create_store(folder);
    return folder;
  }

  FolderLock lock;
  Reserve reserve;
};

class Reader final : public sqlite::Tables {
 public:
  explicit Reader(Database database) : Tables(std::move(database), 0) {}

  std::int64_t room() override { return 0; }
  bool tidy() override { return false; }
};

class DurableStore final : Tenancy, public sqlite::Tables {
 public:
  DurableStore(const path& folder, Limits limits)
      : Tenancy(folder), Tables(open(folder), limits.max_size), folder_(folder) {}

  void commit(const Batch& batch) override {
    reserve.adjust();
    Tables::commit(batch);
  }

  bool tidy() override {
    reserve.adjust();
    return Tables::tidy();
  }

  std::unique_ptr<Store> open_reader() override {
    return std::make_unique<Reader>(sqlite::open_existing(folder_, SQLITE_OPEN_READONLY));
  }

 private:
  static Database open(const path& folder) {
    Database database = sqlite::open_existing(folder, SQLITE_OPEN_READWRITE);
    database.execute(fmt::format("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = {}",
                                 disk_headroom / 2));
    database.execute(common_settings);
    sqlite3_wal_hook(database.get(), checkpoint_when_due, nullptr);
    sqlite::migrate(database);
    return database;
  }

  path folder_;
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
  return std::make_unique<DurableStore>(folder, limits);
}

std::unique_ptr<Store> open_overflow(const path& folder, Limits limits) {
  return std::make_unique<Overflow>(folder / "overflow.sqlite", limits);
}

std::unique_ptr<Store> open_snapshot(const path& folder) {
  Database database = sqlite::open_existing(folder, SQLITE_OPEN_READONLY);
  database.execute("BEGIN");
  sqlite::Statement check(database, "PRAGMA integrity_check(1)");
  check.step();
  if (check.bytes(0) != "ok") {
    const std::string_view fault = check.bytes(0).substr(check.bytes(0).rfind('\n') + 1);
    throw Failure(fmt::format("{} is damaged: {}", database.file().string(), fault));
  }
  return std::make_unique<Reader>(std::move(database));
}

void copy_snapshot(const path& folder, const path& target) {
  Database database = sqlite::open_existing(folder, SQLITE_OPEN_READONLY);
  create_private_folder(target);
  if (!is_empty(target)) throw Failure(fmt::format("{} is not empty; name a new folder", target.string()));
  // Absolute, or SQLite would read a name that starts with "file:" as a URI.
  const path unfinished = absolute(target / unfinished_name);
  try {
    sqlite::Statement(database, "VACUUM INTO ?").run(unfinished.native());
  } catch (const Failure& failure) {
    remove(unfinished);
    throw Failure(fmt::format("nothing was copied to {}: {}", target.string(), failure.what()));
  }
  move_durably(unfinished, target / store_file_name);
}

}  // namespace psgate::broker::store
