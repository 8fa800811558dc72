#include "broker/store/sqlite.hpp"

#include <fmt/core.h>

#include "broker/store/disk.hpp"
#include "broker/store/store.hpp"

namespace psgate::broker::store::sqlite {

Database::Database(const std::filesystem::path& file, int flags) : file_(file) {
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2(absolute(file).c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  check(result);
  // Another process holds a lock only for a moment, while it opens or closes the log.
  constexpr int patience_ms = 10'000;
  check(sqlite3_busy_timeout(get(), patience_ms));
}

void Database::execute(const std::string& sql) { check(sqlite3_exec(get(), sql.c_str(), nullptr, nullptr, nullptr)); }

std::int64_t Database::integer(const std::string& query) { return Statement(*this, query).integer(); }

std::int64_t Database::file_size() const {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(file_, error);
  if (error) throw Failure(fmt::format("{}: {}", file_.string(), error.message()));
  return static_cast<std::int64_t>(size);
}

int Database::check(int result) const {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return result;
  std::string cause =
      fmt::format("{}: {} (SQLite code {})", file_.string(), sqlite3_errmsg(get()), sqlite3_extended_errcode(get()));
  // SQLite does not always keep the system's reason.
  if (const std::int64_t limit = file_size_limit(); result == SQLITE_IOERR && limit != INT64_MAX) {
    cause += fmt::format("; no file may be larger than {} bytes: raise `ulimit -f` if that is the cause", limit);
  }
  if (result == SQLITE_CORRUPT) throw Damaged(Failure(cause));
  throw Failure(cause);
}

Statement::Statement(Database& database, std::string_view sql) : database_(database) {
  sqlite3_stmt* prepared = nullptr;
  database.check(sqlite3_prepare_v2(database.get(), sql.data(), static_cast<int>(sql.size()), &prepared, nullptr));
  handle_.reset(prepared);
}

std::int64_t Statement::integer() {
  run();
  const auto value = static_cast<std::int64_t>(number(0));
  reset();
  return value;
}

std::uint64_t Statement::number(int column) const {
  return static_cast<std::uint64_t>(sqlite3_column_int64(handle_.get(), column));
}

std::string_view Statement::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

void Statement::bind_one(int index, std::uint64_t number) {
  database_.check(sqlite3_bind_int64(handle_.get(), index, static_cast<std::int64_t>(number)));
}

void Statement::bind_one(int index, std::string_view text) {
  database_.check(sqlite3_bind_text64(handle_.get(), index, text.data(), text.size(), SQLITE_STATIC, SQLITE_UTF8));
}

void Statement::bind_one(int index, Blob blob) {
  database_.check(sqlite3_bind_blob64(handle_.get(), index, blob.bytes.data(), blob.bytes.size(), SQLITE_STATIC));
}

}  // namespace psgate::broker::store::sqlite
