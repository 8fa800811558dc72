#include "broker/store/postgres_store.hpp"

#include "broker/store/incomplete.hpp"
#include "broker/store/postgres.hpp"
#include "broker/store/postgres_group.hpp"
#include "broker/store/rows.hpp"

namespace psgate::broker::store {
namespace {

using postgres::Connection;

// Released steps never change. Names are bytea, so that the database's encoding has no say in them.
constexpr const char* migrations[] = {
    R"(CREATE TABLE tenancy (format bigint NOT NULL, epoch bigint NOT NULL);
       INSERT INTO tenancy VALUES (0, 0);
       CREATE TABLE objects (key bytea PRIMARY KEY, kind bytea NOT NULL, name bytea NOT NULL,
                             checksum bigint NOT NULL, record bytea NOT NULL);
       CREATE TABLE messages (number bigint PRIMARY KEY, checksum bigint NOT NULL, record bytea NOT NULL,
                              data bytea NOT NULL);
       CREATE TABLE entries (message bigint, sequence bigint, queue bigint NOT NULL, checksum bigint NOT NULL,
                             record bytea NOT NULL, PRIMARY KEY (message, sequence));
       CREATE FUNCTION hold(own_epoch bigint) RETURNS bigint LANGUAGE plpgsql AS $$ BEGIN
         PERFORM FROM tenancy WHERE epoch = own_epoch FOR SHARE;
         IF NOT FOUND THEN RAISE 'another gateway has taken over'; END IF;
         RETURN 0;
       END $$;)",
    "SELECT 1",  // Format 2 has the same tables: see sqlite_format.cpp.
};

constexpr std::string_view stamp = "psgate: copies are marked before they are filled";

// A subscription's name can be longer than an index allows, so objects are keyed by a hash.
constexpr std::pair<const char*, const char*> statements[] = {
    {"hold", "SELECT hold($1)"},
    {"put object", R"(INSERT INTO objects VALUES (sha256($1::bytea) || sha256($2::bytea), $1, $2, $3, $4)
                      ON CONFLICT (key) DO UPDATE SET checksum = $3, record = $4)"},
    {"drop object", "DELETE FROM objects WHERE key = sha256($1) || sha256($2)"},
    {"put message", "INSERT INTO messages VALUES ($1, $2, $3, $4)"},
    {"drop message", "DELETE FROM messages WHERE number = $1 RETURNING length(record)::bigint + length(data)"},
    {"put entry", R"(INSERT INTO entries VALUES ($1, $2, $3, $4, $5)
                     ON CONFLICT (message, sequence) DO UPDATE SET queue = $3, checksum = $4, record = $5)"},
    {"drop entry", "DELETE FROM entries WHERE message = $1 AND sequence = $2"},
};

// 0 for a schema that is absent or empty.
std::size_t format_of(Connection& connection) {
  const auto tables_where = [&](std::string_view condition) {
    return connection.number(
        fmt::format("SELECT count(*) FROM pg_tables WHERE schemaname = current_schema() AND {}", condition));
  };
  if (tables_where("true") == 0) return 0;
  if (tables_where("tablename = 'tenancy'") == 0) {
    throw Failure(fmt::format("{} has tables that are not psgate's; name another --store-schema", connection.name()));
  }
  const std::size_t format = connection.number("SELECT format FROM tenancy");
  if (format <= std::size(migrations)) return format;
  throw Failure(fmt::format("{} has format {}, and this psgate reads up to {}; use the release that wrote it",
                            connection.name(), format, std::size(migrations)));
}

// Within a transaction.
void migrate(Connection& connection, const std::string& schema) {
  const std::size_t format = format_of(connection);
  if (format == std::size(migrations)) return;
  // IF NOT EXISTS would need the right to create one even if it is there.
  if (connection.number("SELECT count(current_schema())") == 0) {
    connection.execute("CREATE SCHEMA " + connection.identifier(schema));
  }
  for (std::size_t step = format; step < std::size(migrations); ++step) connection.execute(migrations[step]);
  connection.execute(fmt::format("UPDATE tenancy SET format = {}", std::size(migrations)));
  if (format == 0) connection.execute(fmt::format("COMMENT ON TABLE tenancy IS '{}'", stamp));
}

Contents contents_of(Connection& connection) {
  const auto any = [&](std::string_view rows) {
    return connection.number(fmt::format("SELECT EXISTS (SELECT 1 FROM {})::int::bigint", rows)) != 0;
  };
  return contents_by(
      any("objects UNION ALL SELECT 1 FROM messages"), any(fmt::format("objects WHERE kind = '{}'", unfinished_copy)),
      any(fmt::format("obj_description('tenancy'::regclass, 'pg_class') AS text WHERE text = '{}'", stamp)));
}

void require_complete(Connection& connection) {
  if (contents_of(connection) == Contents::incomplete) throw incomplete_copy(connection.name());
}

void clear_for_copy(Connection& connection) {
  if (contents_of(connection) == Contents::store) throw already_a_store(connection.name());
  connection.execute("TRUNCATE objects, messages, entries");
  const PutObject mark{std::string(unfinished_copy)};
  connection.query("INSERT INTO objects VALUES (sha256($1::bytea) || sha256(''), $1, '', $2, '')",
                   {mark.kind, Checksum::of(mark)});
}

// The lock lasts as long as the holder's connection, which a paused or unreachable holder does not close.
void lock(Connection& connection, const std::string& schema) {
  const std::uint64_t key = std::uint64_t{0x50534754} << 32 | Checksum::of(PutObject{.name = schema});  // "PSGT"
  if (connection.number("SELECT pg_try_advisory_lock($1)::int::bigint", {key}) != 0) return;
  postgres::Rows holder = connection.query(
      R"(SELECT format('%s (backend %s)', coalesce(host(client_addr), 'a gateway'), pid),
                CASE WHEN wait_event_type = 'Client' AND clock_timestamp() - state_change > '5 s'
                     THEN pg_terminate_backend(pid) END
         FROM pg_locks JOIN pg_stat_activity USING (pid)
         WHERE locktype = 'advisory' AND granted AND datname = current_database()
               AND (classid::bigint << 32 | objid::bigint) = $1)",
      {key});
  throw Unavailable(
      fmt::format("{} is in use by {}", connection.name(), holder.step() ? holder.bytes(0) : "another gateway"),
      "stop that gateway, or give this one --standby");
}

// No session can override this, and a reload can change it.
void require_fsync(Connection& connection) {
  if (connection.number("SELECT current_setting('fsync')::bool::int::bigint") == 0) {
    throw Failure(fmt::format("{}: the server has fsync = off, and so could lose what it commits", connection.name()));
  }
}

class Reader : public Store {
 public:
  Reader(const std::string& url, const std::string& schema) : connection_(url, schema) {}

  void load(Loader& loader) override {
    if (!frozen_) connection_.execute("BEGIN");
    int cursors = 0;
    load_rows(connection_.name(), loader, [&](const Scan& scan) {
      return postgres::Cursor(connection_, fmt::format("rows{}", ++cursors), scan.sql());
    });
    connection_.execute(frozen_ ? "CLOSE ALL" : "COMMIT");
  }

  StoredMessage read(std::uint64_t number) override {
    auto rows = connection_.query("SELECT checksum, record, data FROM messages WHERE number = $1", {number});
    return read_message(connection_.name(), number, rows);
  }

  void commit(const Batch& /*batch*/) override { throw Failure(connection_.name() + " is open only for reading"); }
  std::int64_t room() override { return 0; }
  bool tidy() override { return false; }

  void freeze() {
    connection_.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    frozen_ = true;
    if (format_of(connection_) == 0) throw Failure(fmt::format("there is no store in {}", connection_.name()));
    require_complete(connection_);
  }

 protected:
  Connection connection_;

 private:
  bool frozen_ = false;
};

class PostgresStore final : public Reader {
 public:
  // `accept` shares the transaction that creates the tables.
  PostgresStore(const std::string& url, const std::string& schema, Limits limits, void (&accept)(Connection&))
      : Reader(url, schema), url_(url), schema_(schema), room_(limits.max_size) {
    lock(connection_, schema);
    require_fsync(connection_);
    connection_.execute("BEGIN");
    migrate(connection_, schema);
    accept(connection_);
    connection_.execute("COMMIT");
    // It waits for a commit that the last holder has under way, and fails all its later ones.
    epoch_ = connection_.number("UPDATE tenancy SET epoch = epoch + 1 RETURNING epoch");
    for (const auto& [name, sql] : statements) connection_.prepare(name, sql);
    room_ -= static_cast<std::int64_t>(
        connection_.number("SELECT coalesce(sum(length(record) + length(data)), 0) FROM messages"));
  }

  void commit(const Batch& batch) override {
    connection_.begin_pipeline();
    connection_.send("hold", {epoch_});
    for (const Change& change : batch) std::visit([this](const auto& one) { send(one); }, change);
    room_ += static_cast<std::int64_t>(connection_.end_pipeline());
  }

  std::int64_t room() override { return room_; }

  // Autovacuum does the tidying. This is the sign of life that keeps a standby waiting.
  bool tidy() override {
    commit({});
    require_fsync(connection_);
    return false;
  }

  std::unique_ptr<Store> open_reader() override { return std::make_unique<Reader>(url_, schema_); }
  Connection& connection() { return connection_; }

 private:
  void send(const PutObject& put) {
    connection_.send("put object", {put.kind, put.name, Checksum::of(put), put.record});
  }
  void send(const DropObject& drop) { connection_.send("drop object", {drop.kind, drop.name}); }
  void send(const PutMessage& put) {
    connection_.send("put message",
                     {put.number, Checksum::of(put.number, put.record, *put.data), put.record, *put.data});
    room_ -= std::ssize(put.record) + std::ssize(*put.data);
  }
  void send(const DropMessage& drop) { connection_.send("drop message", {drop.number}); }
  void send(const PutEntry& put) {
    connection_.send("put entry", {put.message, put.sequence, put.queue, Checksum::of(put), put.record});
  }
  void send(const DropEntry& drop) { connection_.send("drop entry", {drop.message, drop.sequence}); }
  void send(const ChangeGroup& change) { send_group_changes(connection_, *change.changes); }

  std::string url_, schema_;
  std::int64_t room_;
  std::uint64_t epoch_ = 0;
};

}  // namespace

std::unique_ptr<Store> open_postgres_store(const std::string& url, const std::string& schema, Limits limits) {
  return std::make_unique<PostgresStore>(url, schema, limits, require_complete);
}

Connection& connection_of(Store& store) { return dynamic_cast<PostgresStore&>(store).connection(); }

std::unique_ptr<Store> open_postgres_target(const std::string& url, const std::string& schema) {
  return std::make_unique<PostgresStore>(url, schema, Limits(), clear_for_copy);
}

std::unique_ptr<Store> open_postgres_snapshot(const std::string& url, const std::string& schema) {
  auto snapshot = std::make_unique<Reader>(url, schema);
  snapshot->freeze();
  return snapshot;
}

}  // namespace psgate::broker::store
