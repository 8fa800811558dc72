// libpq's C interface with owners, and errors as Failure. All values travel in binary.
#pragma once

#include <libpq-fe.h>

#include <boost/endian/buffers.hpp>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

namespace psgate::broker::store::postgres {

// A bigint, or a bytea or text that outlives it.
class Value {
 public:
  Value(std::uint64_t number) : number_(number), is_number_(true) {}
  Value(const std::string& bytes) : bytes_(bytes) {}

  [[nodiscard]] std::string_view bytes() const {
    return is_number_ ? std::string_view(reinterpret_cast<const char*>(number_.data()), sizeof number_) : bytes_;
  }

 private:
  boost::endian::big_uint64_buf_t number_{};
  std::string_view bytes_;
  bool is_number_ = false;
};
using Values = std::initializer_list<Value>;

// A one-dimensional array, whose bytes make a Value.
class Array {
 public:
  enum class Of : std::uint32_t { bytea = 17, bigint = 20, text = 25 };

  explicit Array(Of type);
  explicit Array(const std::vector<std::uint64_t>& numbers);

  void add(const Value& item);
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
  std::uint32_t count_ = 0;
};

class Rows {
 public:
  explicit Rows(PGresult* result = nullptr) : result_(result, PQclear) {}

  // Whether there is a next row.
  bool step() { return ++row_ < PQntuples(result_.get()); }
  [[nodiscard]] std::string_view bytes(int column) const;
  // Of a bigint.
  [[nodiscard]] std::uint64_t number(int column) const;

 private:
  std::unique_ptr<PGresult, decltype(&PQclear)> result_;
  int row_ = -1;
};

class Connection {
 public:
  // Throws Unavailable if the server is not there.
  Connection(const std::string& url, const std::string& schema);

  // The server, the database and the schema, with no password.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string identifier(const std::string& text) const;

  // Any number of statements.
  void execute(const std::string& sql);
  Rows query(const std::string& sql, Values values = {});
  // The one bigint that the query gives.
  [[nodiscard]] std::uint64_t number(const std::string& sql, Values values = {});
  void prepare(const char* statement, const char* sql);

  // Prepared statements sent without waiting for each. They make one transaction.
  void begin_pipeline();
  void send(const char* statement, Values values);
  // Commits, and returns the sum of the bigints that the statements gave.
  std::uint64_t end_pipeline();
  // Likewise, but gives each statement's rows. There must be few enough statements for send() to have read none.
  std::vector<Rows> end_pipeline_with_rows();

  [[nodiscard]] int socket() const { return PQsocket(handle_.get()); }
  // Whether another session has sent a NOTIFY since the last call. It does not wait.
  [[nodiscard]] bool take_notifications();

 private:
  Rows check(PGresult* result) const;
  void require(int succeeded) const;
  void collect();

  std::unique_ptr<PGconn, decltype(&PQfinish)> handle_{nullptr, PQfinish};
  std::string name_;
  std::size_t unanswered_ = 0;
  std::uint64_t sum_ = 0;
};

// The rows of a query, fetched a few at a time. It lasts no longer than its transaction.
class Cursor {
 public:
  Cursor(Connection& connection, std::string name, const std::string& sql);

  bool step();
  [[nodiscard]] std::string_view bytes(int column) const { return rows_.bytes(column); }
  [[nodiscard]] std::uint64_t number(int column) const { return rows_.number(column); }

 private:
  Connection& connection_;
  std::string name_;
  Rows rows_;
};

}  // namespace psgate::broker::store::postgres
