#include "broker/store/sqlite_store.hpp"

#include <fmt/core.h>

#include "broker/store/folder_lock.hpp"
#include "broker/store/sqlite.hpp"

namespace psgate::broker::store {
namespace {

using sqlite::Blob;

constexpr std::int64_t application_id = 0x50534754;  // "PSGT"

// Step N takes a store from format N to N + 1. Released steps never change.
constexpr const char* migrations[] = {
    // Entries are keyed by message first, so that those of one publication share a page.
    R"(CREATE TABLE objects (kind TEXT, name TEXT, record BLOB NOT NULL, PRIMARY KEY (kind, name)) WITHOUT ROWID;
       CREATE TABLE messages (number INTEGER PRIMARY KEY, record BLOB NOT NULL, data BLOB NOT NULL);
       CREATE TABLE entries (message INTEGER, sequence INTEGER, queue INTEGER NOT NULL, record BLOB NOT NULL,
                             PRIMARY KEY (message, sequence)) WITHOUT ROWID;)",
};
constexpr auto current_format = static_cast<std::int64_t>(std::size(migrations));

sqlite::Database open_and_migrate(const std::filesystem::path& file) {
  sqlite::Database database(file, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  const std::int64_t format = database.integer("PRAGMA user_version");
  const bool is_new = format == 0 && database.integer("SELECT count(*) FROM sqlite_schema") == 0;
  if (!is_new && (format < 1 || database.integer("PRAGMA application_id") != application_id)) {
    throw Failure(fmt::format("{} is an SQLite database, but not one of psgate's", file.string()));
  }
  if (format > current_format) {
    throw Failure(fmt::format("{} has format {}, and this psgate reads up to {}; use the release that wrote it",
                              file.string(), format, current_format));
  }
  database.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF");
  if (format == current_format) return database;
  database.execute("BEGIN IMMEDIATE");
  for (auto step = format; step < current_format; ++step) database.execute(migrations[step]);
  database.execute(
      fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT", application_id, current_format));
  return database;
}

class SqliteStore final : public Store {
 public:
  explicit SqliteStore(const std::filesystem::path& folder)
      : lock_(folder), database_(open_and_migrate(folder / "store.sqlite")) {}

  void load(Loader& loader) override {
    for (sqlite::Statement row(database_, "SELECT kind, name, record FROM objects"); row.step();) {
      loader.object({std::string(row.bytes(0)), std::string(row.bytes(1)), std::string(row.bytes(2))});
    }
    loader.objects_loaded();
    sqlite::Statement message(database_, "SELECT number, record, data FROM messages ORDER BY number");
    sqlite::Statement entry(database_, "SELECT message, sequence, queue, record FROM entries ORDER BY message");
    for (std::uint64_t current = 0; entry.step();) {
      while (current < entry.number(0) && message.step()) {
        current = message.number(0);
        loader.message(current, message.bytes(1), message.bytes(2));
      }
      loader.entry({entry.number(0), entry.number(1), entry.number(2), std::string(entry.bytes(3))});
    }
  }

  void commit(const Batch& batch) override {
    begin_.run();
    for (const Change& change : batch) std::visit([this](const auto& one) { apply(one); }, change);
    commit_.run();
  }

 private:
  void apply(const PutObject& put) { put_object_.run(put.kind, put.name, Blob{put.record}); }
  void apply(const DropObject& drop) { drop_object_.run(drop.kind, drop.name); }
  void apply(const PutMessage& put) { put_message_.run(put.number, Blob{put.record}, Blob{*put.data}); }
  void apply(const DropMessage& drop) { drop_message_.run(drop.number); }
  void apply(const PutEntry& put) { put_entry_.run(put.message, put.sequence, put.queue, Blob{put.record}); }
  void apply(const DropEntry& drop) { drop_entry_.run(drop.message, drop.sequence); }

  FolderLock lock_;
  sqlite::Database database_;
  sqlite::Statement begin_{database_, "BEGIN IMMEDIATE"};
  sqlite::Statement commit_{database_, "COMMIT"};
  sqlite::Statement put_object_{database_, "REPLACE INTO objects VALUES (?, ?, ?)"};
  sqlite::Statement drop_object_{database_, "DELETE FROM objects WHERE kind = ? AND name = ?"};
  sqlite::Statement put_message_{database_, "INSERT INTO messages VALUES (?, ?, ?)"};
  sqlite::Statement drop_message_{database_, "DELETE FROM messages WHERE number = ?"};
  sqlite::Statement put_entry_{database_, "REPLACE INTO entries VALUES (?, ?, ?, ?)"};
  sqlite::Statement drop_entry_{database_, "DELETE FROM entries WHERE message = ? AND sequence = ?"};
};

}  // namespace

std::unique_ptr<Store> open_sqlite_store(const std::filesystem::path& folder) {
  return std::make_unique<SqliteStore>(folder);
}

}  // namespace psgate::broker::store
