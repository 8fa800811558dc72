#include "broker/store/postgres_group.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "broker/store/checksum.hpp"
#include "broker/store/postgres_group_sql.hpp"
#include "broker/store/postgres_lane.hpp"
#include "broker/store/postgres_store.hpp"

namespace psgate::broker::store {
namespace {

using postgres::Array;
using postgres::Connection;
using postgres::Lane;

std::uint64_t as_parameter(Epoch epoch) { return static_cast<std::uint64_t>(epoch); }

// The id is the server's to give, and so is in neither checksum.
std::uint64_t checksum_of_entry(std::string_view queue, std::string_view record) {
  return Checksum::of(0, queue, record);
}

// From a row of id, checksum, record and data.
std::optional<StoredMessage> sound_body(const postgres::Rows& row) {
  if (Checksum::of(0, row.bytes(2), row.bytes(3)) != row.number(1)) return std::nullopt;
  return StoredMessage{std::string(row.bytes(2)), std::string(row.bytes(3))};
}

void send_puts(Connection& connection, const std::vector<GroupChanges::Put>& puts) {
  constexpr std::size_t bytes_per_statement = std::size_t{4} << 20;
  using enum Array::Of;
  for (auto next = puts.begin(); next != puts.end();) {
    Array queues(text), branches(text), backouts(bigint), entry_sums(bigint), entries(bytea), body_sums(bigint),
        records(bytea), data(bytea);
    for (; next != puts.end() && data.bytes().size() + records.bytes().size() < bytes_per_statement; ++next) {
      queues.add(next->queue);
      branches.add(next->branch);
      backouts.add(static_cast<std::uint64_t>(next->backouts));
      entry_sums.add(checksum_of_entry(next->queue, next->entry));
      entries.add(next->entry);
      body_sums.add(Checksum::of(0, next->record, *next->data));
      records.add(next->record);
      data.add(*next->data);
    }
    connection.send("put shared", {queues.bytes(), branches.bytes(), backouts.bytes(), entry_sums.bytes(),
                                   entries.bytes(), body_sums.bytes(), records.bytes(), data.bytes()});
  }
}

// Within a transaction.
void provide_tables(Connection& connection, const std::string& schema) {
  const auto tables_where = [&](std::string_view condition) {
    return connection.number(
        fmt::format("SELECT count(*) FROM pg_tables WHERE schemaname = $1::text AND {}", condition), {schema});
  };
  if (tables_where("true") == 0) {
    if (connection.number("SELECT count(*) FROM pg_namespace WHERE nspname = $1::text", {schema}) == 0) {
      connection.execute("CREATE SCHEMA " + connection.identifier(schema));
    }
    return connection.execute(group_sql::tables);
  }
  if (tables_where("tablename = 'turnstile'") == 0) {
    throw Failure(fmt::format("{} has tables that are not a group's; give --qsg another name", connection.name()));
  }
  if (const std::uint64_t format = connection.number("SELECT format FROM turnstile"); format != group_sql::format) {
    throw Failure(fmt::format("{} has format {}, and this psgate reads {}; use the release of the other members",
                              connection.name(), format, group_sql::format));
  }
}

void check_may_join(Connection& connection, const std::string& member, const std::string& store) {
  if (auto other = connection.query("SELECT name, role FROM members WHERE epoch IS NOT NULL AND role <> session_user "
                                    "AND seen > now() - interval '5 s'");
      other.step()) {
    throw Failure(fmt::format("member {} uses the database role {}; all must use one, to cut off a member that hangs",
                              other.bytes(0), other.bytes(1)));
  }
  if (auto other = connection.query("SELECT store FROM members WHERE name = $1::text AND store <> $2::text "
                                    "AND to_regnamespace(quote_ident(store)) IS NOT NULL",
                                    {member, store});
      other.step()) {
    throw Failure(fmt::format("the group already has a member {}, whose store is schema {}; give each its own --qmgr",
                              member, other.bytes(0)));
  }
}

// The caller holds the member's own store, so any earlier run of it is over, whether or not it knows.
Epoch enrol(Connection& connection, const std::string& schema, const std::string& member, const std::string& store) {
  const std::uint64_t key = std::uint64_t{0x50534751} << 32 | Checksum::of(PutObject{.name = schema});  // "PSGQ"
  // A member that hangs here must not keep the others out.
  connection.execute("BEGIN; SET LOCAL idle_in_transaction_session_timeout = '5s'");
  connection.query("SELECT pg_advisory_xact_lock($1)", {key});
  provide_tables(connection, schema);
  check_may_join(connection, member, store);
  // These came with a dump from another server, and would always seem new.
  connection.execute("DELETE FROM changes WHERE xid >= pg_snapshot_xmax(pg_current_snapshot())");
  if (auto last = connection.query("SELECT epoch FROM members WHERE name = $1::text AND epoch IS NOT NULL", {member});
      last.step()) {
    for (const char* call : {"cut_off($1)", "pg_advisory_xact_lock(lock_of($1))", "bury($1)"}) {
      connection.query(fmt::format("SELECT {}", call), {last.number(0)});
    }
  }
  const std::uint64_t epoch = connection.number("SELECT nextval('epochs')");
  connection.query("SELECT pg_advisory_lock_shared(lock_of($1))", {epoch});
  connection.query(
      R"(INSERT INTO members VALUES ($1, $2, session_user, $3, clock_timestamp(), pg_snapshot_xmin(pg_current_snapshot()))
         ON CONFLICT (name) DO UPDATE
         SET (store, role, epoch, seen, read_to) = ($2, session_user, $3, EXCLUDED.seen, EXCLUDED.read_to))",
      {member, store, epoch});
  connection.execute("INSERT INTO changes (objects) VALUES ('{members}'); COMMIT");
  return static_cast<Epoch>(epoch);
}

class PostgresGroup final : public GroupStore {
 public:
  PostgresGroup(Connection& writer, const Location& location, const Membership& membership,
                std::function<void(Task)> post)
      : name_(membership.group),
        schema_(schema_of_group(name_)),
        post_(std::move(post)),
        exchanges_(location.url, schema_),
        turnstile_(location.url, schema_),
        watchdog_(location.url, schema_) {
    epoch_ = enrol(watchdog_.connection(), schema_, membership.member, location.schema);
    writer.execute(
        fmt::format("SET search_path = {}, {}", writer.identifier(location.schema), writer.identifier(schema_)));
    for (Connection* connection : {&writer, &exchanges_.connection(), &turnstile_.connection()}) {
      connection->query("SELECT pg_advisory_lock_shared(lock_of($1))", {as_parameter(epoch_)});
      connection->execute(group_sql::settings);
    }
    // Now that all hold the lock, none can outlive the epoch.
    if (writer.number("SELECT count(*) FROM members WHERE epoch = $1", {as_parameter(epoch_)}) == 0) {
      throw Unavailable(fmt::format("group {} took this member for dead as it was joining", name_));
    }
    // What these write means nothing once the server has restarted, since that ends every member.
    for (Lane* lane : {&exchanges_, &turnstile_, &watchdog_})
      lane->connection().execute("SET synchronous_commit = off");
    for (const auto& [statement, sql] : group_sql::writing) writer.prepare(statement, sql);
    for (const auto& [statement, sql] : group_sql::exchanging) exchanges_.connection().prepare(statement, sql);
    exchanges_.connection().execute("LISTEN " + writer.identifier(schema_));

    auto now = watchdog_.connection().query("SELECT pg_current_snapshot()::text");
    now.step();
    snapshot_ = now.bytes(0);
    watch();
    watchdog_.start({.on_failure = stopper(), .on_idle = [this] { watch(); }});
    turnstile_.start({.on_failure = stopper()});
  }

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] Epoch epoch() const override { return epoch_; }

  GroupNews start(Task on_news) override {
    GroupNews news;
    read_news(exchanges_.connection().query(group_sql::everything), news);
    // A member may die between a commit and its NOTIFY, so silence is no proof that there is no news.
    const Task tell = [this, on_news = std::move(on_news)] { post_(on_news); };
    exchanges_.start({.on_failure = stopper(), .on_notification = tell, .on_idle = tell});
    return news;
  }

  void exchange(GroupRequest request, std::function<void(GroupNews)> done) override {
    exchanges_.request([this, request = std::move(request), done = std::move(done)]() mutable {
      post_([news = carry_out(request), done = std::move(done)]() mutable { done(std::move(news)); });
    });
  }

  void read(std::vector<std::uint64_t> ids, std::function<void(std::vector<Journal::Read>)> done) override {
    exchanges_.request([this, ids = std::move(ids), done = std::move(done)]() mutable {
      post_([bodies = bodies_of(ids), done = std::move(done)]() mutable { done(std::move(bodies)); });
    });
  }

  void enter(Task entered) override {
    turnstile_.request([this, entered = std::move(entered)]() mutable {
      turnstile_.connection().query("SELECT enter($1)", {as_parameter(epoch_)});
      post_(std::move(entered));
    });
  }

  void leave() override {
    turnstile_.request([this] {
      turnstile_.connection().execute(
          "BEGIN; UPDATE turnstile SET inside = 0; COMMIT; SELECT pg_advisory_unlock(lock_of(0))");
    });
  }

 private:
  std::function<void(const Failure&)> stopper() {
    return [this](const Failure& failure) {
      post_([cause = fmt::format("this member has lost group {}, which cuts off one that is silent for 5 s: {}", name_,
                                 failure.what())] { throw Failure(cause); });
    };
  }

  std::string last_snapshot() {
    const std::scoped_lock lock(snapshot_mutex_);
    return snapshot_;
  }

  void watch() {
    Connection& connection = watchdog_.connection();
    const std::uint64_t was_heard = connection.number(group_sql::sign_of_life, {as_parameter(epoch_), last_snapshot()});
    connection.query("SELECT watch($1, $2::bigint = 1)", {as_parameter(epoch_), was_heard});
  }

  GroupNews carry_out(const GroupRequest& request) {
    Connection& connection = exchanges_.connection();
    connection.begin_pipeline();
    const bool releases = !request.released.empty();
    if (releases) {
      connection.send("release",
                      {Array(request.released).bytes(), Array(request.backouts).bytes(), as_parameter(epoch_)});
    }
    for (const auto& [candidates, wanted] : request.claims) {
      connection.send("claim", {Array(candidates).bytes(), wanted, as_parameter(epoch_)});
    }
    if (releases || request.wakes_others) connection.send("wake", {});
    connection.send("news", {last_snapshot()});
    std::vector<postgres::Rows> answers = connection.end_pipeline_with_rows();

    GroupNews news;
    for (std::size_t claim = 0; claim < request.claims.size(); ++claim) {
      for (auto& row = answers[claim + (releases ? 1 : 0)]; row.step();) news.granted[row.number(0)] = sound_body(row);
    }
    read_news(std::move(answers.back()), news);
    return news;
  }

  void read_news(postgres::Rows row, GroupNews& news) {
    while (row.step()) {
      const std::string_view name = row.bytes(6), record = row.bytes(7);
      const auto holder = static_cast<Epoch>(row.number(2));
      switch (static_cast<group_sql::Row>(row.number(0))) {
        case group_sql::Row::snapshot: {
          const std::scoped_lock lock(snapshot_mutex_);
          snapshot_ = name;
          break;
        }
        case group_sql::Row::object:
          news.objects.emplace(name, record);
          break;
        case group_sql::Row::entry:
          news.entries.push_back({row.number(1), holder, static_cast<std::int32_t>(row.number(3)), row.number(4),
                                  std::string(name),
                                  std::string(checksum_of_entry(name, record) == row.number(5) ? record : "")});
          break;
        case group_sql::Row::member:
          news.members.push_back({std::string(name), std::string(record), holder != holders::nobody});
          break;
      }
    }
    std::ranges::sort(news.entries, {}, &GroupNews::Entry::id);
    std::ranges::sort(news.members, {}, &GroupMember::name);
  }

  std::vector<Journal::Read> bodies_of(const std::vector<std::uint64_t>& ids) {
    Connection& connection = exchanges_.connection();
    connection.begin_pipeline();
    connection.send("read", {Array(ids).bytes()});
    std::map<std::uint64_t, std::optional<StoredMessage>> found;
    for (auto row = std::move(connection.end_pipeline_with_rows().front()); row.step();) {
      found[row.number(0)] = sound_body(row);
    }
    std::vector<Journal::Read> bodies;
    for (const std::uint64_t id : ids) {
      if (std::optional<StoredMessage>& body = found[id]) {
        bodies.emplace_back(std::move(*body));
      } else {
        bodies.emplace_back(Failure(fmt::format("{} has no sound body for message {}", connection.name(), id)));
      }
    }
    return bodies;
  }

  const std::string name_, schema_;
  const std::function<void(Task)> post_;
  Epoch epoch_ = 0;
  std::mutex snapshot_mutex_;
  std::string snapshot_;  // As of which this member knows all.
  // The turnstile's lane waits for other members, and the watchdog's must wait for nothing.
  Lane exchanges_, turnstile_, watchdog_;
};

}  // namespace

std::string schema_of_group(const std::string& group) { return "psgate_" + group; }

std::string schema_of_member(const Membership& membership) {
  return schema_of_group(membership.group) + "_" + membership.member;
}

std::unique_ptr<GroupStore> join_postgres_group(Store& own, const Location& location, const Membership& membership,
                                                std::function<void(GroupStore::Task)> post) {
  return std::make_unique<PostgresGroup>(connection_of(own), location, membership, std::move(post));
}

void send_group_changes(Connection& connection, const GroupChanges& changes) {
  const std::uint64_t epoch = as_parameter(changes.epoch);
  for (const std::string& queue : changes.cleared) connection.send("clear shared", {queue});
  for (const auto& [key, object] : changes.objects) {
    object.record.empty()
        ? connection.send("drop shared object", {key})
        : connection.send("put shared object", {key, object.ends_with_member ? epoch : 0, object.record});
  }
  send_puts(connection, changes.puts);
  if (!changes.removed.empty()) connection.send("remove shared", {Array(changes.removed).bytes(), epoch});
  for (const auto& [branch, ids] : changes.prepared_gets) {
    connection.send("prepare shared", {Array(ids).bytes(), epoch, branch});
  }
  for (const auto& [branch, commits] : changes.commits) {
    connection.send("decide shared", {branch, as_parameter(commits ? holders::prepared_get : holders::prepared_put)});
  }
}

}  // namespace psgate::broker::store
