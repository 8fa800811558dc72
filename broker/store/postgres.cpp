#include "broker/store/postgres.hpp"

#include <fmt/core.h>

#include <boost/endian/conversion.hpp>
#include <utility>

#include "broker/store/store.hpp"

namespace psgate::broker::store::postgres {
namespace {

constexpr int binary = 1;

struct Parameters {
  explicit Parameters(Values values) : count(static_cast<int>(values.size())), formats(values.size(), binary) {
    for (const Value& value : values) {
      starts.push_back(value.bytes().data());
      lengths.push_back(static_cast<int>(value.bytes().size()));
    }
  }

  int count;
  std::vector<const char*> starts;
  std::vector<int> lengths, formats;
};

void append_word(std::string& bytes, std::uint32_t word) {
  const boost::endian::big_uint32_buf_t big(word);
  bytes.append(reinterpret_cast<const char*>(big.data()), sizeof big);
}

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

}  // namespace

// The header has the number of dimensions, whether any item is null, the type, the count and the first index.
Array::Array(Of type) {
  for (const std::uint32_t word : {1U, 0U, static_cast<std::uint32_t>(type), 0U, 1U}) append_word(bytes_, word);
}

Array::Array(const std::vector<std::uint64_t>& numbers) : Array(Of::bigint) {
  for (const std::uint64_t number : numbers) add(number);
}

void Array::add(const Value& item) {
  constexpr std::size_t count_offset = 12;
  append_word(bytes_, static_cast<std::uint32_t>(item.bytes().size()));
  bytes_ += item.bytes();
  boost::endian::store_big_u32(reinterpret_cast<unsigned char*>(&bytes_[count_offset]), ++count_);
}

std::string_view Rows::bytes(int column) const {
  return {PQgetvalue(result_.get(), row_, column), static_cast<std::size_t>(PQgetlength(result_.get(), row_, column))};
}

std::uint64_t Rows::number(int column) const {
  const std::string_view field = bytes(column);
  if (field.size() != sizeof(std::uint64_t)) throw Failure("a column in PostgreSQL is not the bigint that psgate made");
  return boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(&field.front()));
}

Connection::Connection(const std::string& url, const std::string& schema) {
  // The URL comes last, and so overrides these. They make a gateway that is cut off notice it.
  const char* keys[] = {"fallback_application_name",
                        "connect_timeout",
                        "tcp_user_timeout",
                        "keepalives_idle",
                        "keepalives_interval",
                        "dbname",
                        nullptr};
  const char* values[] = {"psgate", "5", "10000", "5", "2", url.c_str(), nullptr};
  PQconninfoOption* parsed = PQconninfoParse(url.c_str(), nullptr);
  // libpq's own complaint may quote the password.
  if (parsed == nullptr) throw Failure("the store's URL is not one that PostgreSQL understands");
  PQconninfoFree(parsed);
  handle_.reset(PQconnectdbParams(keys, values, 1));
  if (PQstatus(handle_.get()) != CONNECTION_OK) {
    throw Unavailable(fmt::format("PostgreSQL: {}", first_line(PQerrorMessage(handle_.get()))));
  }
  name_ = fmt::format("schema {} of database {} on {}:{}", schema, PQdb(handle_.get()), PQhost(handle_.get()),
                      PQport(handle_.get()));
  PQsetNoticeProcessor(handle_.get(), [](void*, const char*) {}, nullptr);
  // What a session sets outlasts a reload of the server's settings. Not every release has all of these.
  execute(R"(SELECT set_config(name, '0', false) FROM pg_settings
             WHERE name IN ('statement_timeout', 'lock_timeout', 'transaction_timeout', 'idle_session_timeout',
                            'idle_in_transaction_session_timeout');
             SELECT set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false);
             SET default_transaction_isolation = 'read committed';
             SET search_path = )" +
          identifier(schema));
}

std::string Connection::identifier(const std::string& text) const {
  const std::unique_ptr<char, decltype(&PQfreemem)> quoted(PQescapeIdentifier(handle_.get(), text.data(), text.size()),
                                                           PQfreemem);
  require(quoted ? 1 : 0);
  return quoted.get();
}

void Connection::require(int succeeded) const {
  if (succeeded != 0) return;
  const std::string cause = fmt::format("{}: {}", name_, first_line(PQerrorMessage(handle_.get())));
  if (PQstatus(handle_.get()) != CONNECTION_OK) throw Unavailable(cause);
  throw Failure(cause);
}

Rows Connection::check(PGresult* result) const {
  Rows rows(result);
  const ExecStatusType status = PQresultStatus(result);
  require(status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_PIPELINE_SYNC ? 1 : 0);
  return rows;
}

void Connection::execute(const std::string& sql) { check(PQexec(handle_.get(), sql.c_str())); }

Rows Connection::query(const std::string& sql, Values values) {
  const Parameters given(values);
  return check(PQexecParams(handle_.get(), sql.c_str(), given.count, nullptr, given.starts.data(), given.lengths.data(),
                            given.formats.data(), binary));
}

std::uint64_t Connection::number(const std::string& sql, Values values) {
  Rows rows = query(sql, values);
  if (!rows.step()) throw Failure(fmt::format("{} is damaged: nothing comes of {}", name_, sql));
  return rows.number(0);
}

void Connection::prepare(const char* statement, const char* sql) {
  check(PQprepare(handle_.get(), statement, sql, 0, nullptr));
}

void Connection::begin_pipeline() { require(PQenterPipelineMode(handle_.get())); }

void Connection::send(const char* statement, Values values) {
  // So few answers cannot fill the socket, which would leave both ends waiting to write.
  constexpr std::size_t most_unanswered = 512;
  const Parameters given(values);
  require(PQsendQueryPrepared(handle_.get(), statement, given.count, given.starts.data(), given.lengths.data(),
                              given.formats.data(), binary));
  if (++unanswered_ < most_unanswered) return;
  require(PQsendFlushRequest(handle_.get()));
  collect();
}

std::uint64_t Connection::end_pipeline() {
  require(PQpipelineSync(handle_.get()));
  collect();
  check(PQgetResult(handle_.get()));  // That of the sync, or else the commit's error.
  require(PQexitPipelineMode(handle_.get()));
  return std::exchange(sum_, 0);
}

std::vector<Rows> Connection::end_pipeline_with_rows() {
  require(PQpipelineSync(handle_.get()));
  std::vector<Rows> all;
  for (; unanswered_ > 0; --unanswered_) {
    all.push_back(check(PQgetResult(handle_.get())));
    if (PGresult* more = PQgetResult(handle_.get())) check(more);
  }
  check(PQgetResult(handle_.get()));
  require(PQexitPipelineMode(handle_.get()));
  return all;
}

bool Connection::take_notifications() {
  require(PQconsumeInput(handle_.get()));
  bool any = false;
  while (PGnotify* notification = PQnotifies(handle_.get())) {
    any = any || notification->be_pid != PQbackendPID(handle_.get());
    PQfreemem(notification);
  }
  return any;
}

void Connection::collect() {
  for (; unanswered_ > 0; --unanswered_) {
    if (Rows rows = check(PQgetResult(handle_.get())); rows.step()) sum_ += rows.number(0);
    // A null ends each statement's results.
    if (PGresult* more = PQgetResult(handle_.get())) check(more);
  }
}

Cursor::Cursor(Connection& connection, std::string name, const std::string& sql)
    : connection_(connection), name_(std::move(name)) {
  connection_.execute(fmt::format("DECLARE {} NO SCROLL CURSOR FOR {}", name_, sql));
}

bool Cursor::step() {
  if (rows_.step()) return true;
  rows_ = connection_.query("FETCH 5000 FROM " + name_);
  return rows_.step();
}

}  // namespace psgate::broker::store::postgres
