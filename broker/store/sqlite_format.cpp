#include "broker/store/sqlite_format.hpp"

#include <fmt/core.h>

#include "broker/store/store.hpp"

namespace psgate::broker::store::sqlite {
namespace {

constexpr std::int64_t application_id = 0x50534754;  // "PSGT"

// Released steps never change.
constexpr const char* migrations[] = {
    // Entries are keyed by message first, so that those of one publication share a page.
    R"(CREATE TABLE objects (kind TEXT, name TEXT, checksum INTEGER NOT NULL, record BLOB NOT NULL,
                             PRIMARY KEY (kind, name)) WITHOUT ROWID;
       CREATE TABLE messages (number INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, record BLOB NOT NULL,
                              data BLOB NOT NULL);
       CREATE TABLE entries (message INTEGER, sequence INTEGER, queue INTEGER NOT NULL, checksum INTEGER NOT NULL,
                             record BLOB NOT NULL, PRIMARY KEY (message, sequence)) WITHOUT ROWID;)",
    // Format 2 has the same tables, but records that the first release would take for damaged: definitions with
    // attributes that it lacks, and the entries of non-persistent messages.
    "",
};

}  // namespace

Migrations released_migrations() { return migrations; }

void migrate(Database& database, Migrations steps) {
  const auto format = static_cast<std::size_t>(database.integer("PRAGMA user_version"));
  if (format == steps.size()) return;
  database.execute("BEGIN IMMEDIATE");
  for (const char* step : steps.subspan(format)) database.execute(step);
  database.execute(
      fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT", application_id, steps.size()));
}

void lay_out(Database& database) {
  database.execute("PRAGMA auto_vacuum = INCREMENTAL");
  migrate(database);
  database.execute("CREATE VIEW stamp AS SELECT 'copies are marked before they are filled'");
}

Contents contents_of(Database& database) {
  const auto any = [&](std::string_view rows) {
    return database.integer(fmt::format("SELECT EXISTS (SELECT 1 FROM {})", rows)) != 0;
  };
  return contents_by(any("objects UNION ALL SELECT 1 FROM messages"),
                     any(fmt::format("objects WHERE kind = '{}'", unfinished_copy)),
                     any("sqlite_schema WHERE name = 'stamp'"));
}

Database open_existing(const std::filesystem::path& folder, int flags) {
  const std::filesystem::path file = folder / store_file_name;
  std::error_code error;
  // SQLite would take an empty file for a new database, and delete its log.
  const std::uintmax_t size = file_size(file, error);
  if (error) throw Failure(fmt::format("cannot open {}: {}", file.string(), error.message()));
  if (size == 0) throw Failure(fmt::format("{} has been emptied; restore it from a backup", file.string()));

  Database database(file, flags);
  const std::int64_t format = database.integer("PRAGMA user_version");
  if (format < 1 || database.integer("PRAGMA application_id") != application_id) {
    throw Failure(fmt::format("{} is an SQLite database, but not one of psgate's", file.string()));
  }
  if (format > std::ssize(migrations)) {
    throw Failure(fmt::format("{} has format {}, and this psgate reads up to {}; use the release that wrote it",
                              file.string(), format, std::size(migrations)));
  }
  return database;
}

}  // namespace psgate::broker::store::sqlite
