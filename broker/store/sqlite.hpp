// SQLite's C interface with owners, and errors as Failure.
#pragma once

#include <sqlite3.h>

#include <filesystem>
#include <memory>
#include <string_view>

namespace psgate::broker::store::sqlite {

class Database {
 public:
  Database(const std::filesystem::path& file, int flags);

  void execute(const std::string& sql);
  [[nodiscard]] std::int64_t integer(const std::string& query);
  // Throws unless the result code is one of success.
  int check(int result) const;
  [[nodiscard]] sqlite3* get() const { return handle_.get(); }
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  [[nodiscard]] std::int64_t file_size() const;

 private:
  std::filesystem::path file_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> handle_{nullptr, sqlite3_close_v2};
};

struct Blob {
  std::string_view bytes;
};

class Statement {
 public:
  Statement(Database& database, std::string_view sql);

  // Lets go of the rows, which would otherwise hold up checkpoints.
  void reset() { sqlite3_reset(handle_.get()); }
  // The values must outlive the steps.
  void bind(const auto&... values) {
    reset();
    int index = 0;
    (bind_one(++index, values), ...);
  }
  // Whether there is a row.
  bool step() { return database_.check(sqlite3_step(handle_.get())) == SQLITE_ROW; }
  void run(const auto&... values) {
    bind(values...);
    step();
  }
  // Runs a query for one number.
  [[nodiscard]] std::int64_t integer();

  [[nodiscard]] std::uint64_t number(int column) const;
  [[nodiscard]] std::string_view bytes(int column) const;

 private:
  void bind_one(int index, std::uint64_t number);
  void bind_one(int index, std::string_view text);
  void bind_one(int index, Blob blob);

  Database& database_;
  std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> handle_{nullptr, sqlite3_finalize};
};

}  // namespace psgate::broker::store::sqlite
