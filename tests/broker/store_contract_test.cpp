// What every kind of store must do, and PostgreSQL's fencing.
#include "broker/renaming.hpp"
#include "broker/store/location.hpp"
#include "broker/store/postgres.hpp"
#include "broker/store/sqlite.hpp"
#include "tests/broker/rig.hpp"
#include "tests/broker/scratch_folder.hpp"
#include "tests/support/postgres.hpp"

namespace psgate::broker {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

auto fails_with(const std::string& text) { return testing::ThrowsMessage<store::Failure>(HasSubstr(text)); }

class AnyStore : public BrokerTest, public testing::WithParamInterface<bool> {
 protected:
  AnyStore() { reopen(); }
  ~AnyStore() override { close(); }

  // A new one. Its name must stay text in SQL.
  store::Location location(bool in_postgres) const {
    static const tests::Postgres server;
    static int count = 0;
    const std::string name = fmt::format("It's \"No.\"; {}", ++count);
    return {folder_.path / name, in_postgres ? server.url() : "", name};
  }
  void close() {
    crash();
    store_.reset();
  }
  void reopen(const std::string& name = {}) {
    close();
    store_ = open_when_free(location_);
    start(*store_, name);
  }
  // PostgreSQL frees a lock a moment after its holder has gone.
  static std::unique_ptr<store::Store> open_when_free(const store::Location& location, store::Limits limits = {}) {
    for (const auto deadline = std::chrono::steady_clock::now() + 30s;;) {
      try {
        return store::open_store(location, limits);
      } catch (const store::Unavailable&) {
        if (std::chrono::steady_clock::now() > deadline) throw;
      }
    }
  }
  void tamper(const std::string& sql) const {
    if (GetParam()) return store::postgres::Connection(location_.url, location_.schema).execute(sql);
    store::sqlite::Database(location_.folder / "store.sqlite", SQLITE_OPEN_READWRITE).execute(sql);
  }
  void store_messages(int count) {
    define(QueueDefinition{.name = "Q", .max_depth = count + 1});
    for (int number = 0; number < count; ++number) put("Q", {.body = std::to_string(number), .persistent = true});
    sync();
  }
  static store::PutMessage message(std::uint64_t number, std::size_t size = 1) {
    return {number, "record", std::make_shared<const std::string>(size, '\0')};
  }

  const tests::ScratchFolder folder_;
  store::Location location_ = location(GetParam());
  std::unique_ptr<store::Store> store_;
};

INSTANTIATE_TEST_SUITE_P(, AnyStore, testing::Bool(),
                         [](const auto& kind) { return kind.param ? "Postgres" : "Sqlite"; });

TEST_P(AnyStore, KeepsSyncedPersistentMessagesAndNoOthers) {
  define(QueueDefinition{.name = "Q"});
  const Letter urgent{.body = {"\0!", 2},
                      .persistent = true,
                      .priority = 9,
                      .correl_id = correl(7),
                      .expires = after(1h),
                      .colour = "red"};
  put("Q", {.body = "taken", .persistent = true});
  put("Q", {.persistent = true});
  put("Q", {"fleeting"});
  put("Q", {.body = "expiring", .persistent = true, .expires = after(1s)});
  sync();
  EXPECT_EQ(client().get("Q", {.syncpoint = in_unit}), "taken");
  put("Q", urgent);
  put("Q", {.body = "uncommitted", .persistent = true, .syncpoint = true});
  sync();
  const MsgId id = entries("Q").at(0).envelope.msg_id;
  put("Q", {.body = "unsynced", .persistent = true});
  clock.advance(1s);
  reopen();
  EXPECT_EQ(contents("Q"), urgent.body + " taken ");
  const Entry first = entries("Q").at(0);
  EXPECT_TRUE(first.envelope.msg_id == id && first.envelope.correl_id == urgent.correl_id);
  EXPECT_TRUE(first.envelope.expires == urgent.expires);
  EXPECT_EQ(first.content().descriptor, "red");
}

TEST_P(AnyStore, CanBeRenamedAndKeepsItsMessagesAndChannelRules) {
  define(ChannelRuleDefinition{.name = "A*\n1", .profile = "A*", .type = RuleType::block_user, .users = {"eve"}});
  store_messages(2);
  const QueueManagerDefinition before = core().catalog.queue_manager();
  close();
  EXPECT_EQ(rename_queue_manager(*open_when_free(location_), "NEW", after(1s)).old_name, before.name);
  reopen("NEW");
  EXPECT_NE(core().catalog.queue_manager().identifier, before.identifier);
  EXPECT_EQ(core().catalog.queue(before.name)->definition().remote_q_mgr, "NEW");
  EXPECT_EQ(core().catalog.all<ChannelRuleDefinition>().at("A*\n1").users, std::vector<std::string>{"eve"});
  EXPECT_EQ(contents("Q"), "0 1");
}

TEST_P(AnyStore, KeepsDefinitionsDurableSubscriptionsAndPersistentRetainedPublications) {
  const std::size_t system_queues = core().catalog.queues().size();
  define(QueueDefinition{.name = "Q", .max_depth = 7});
  define(topic_object("T", "t", {.publishing = Gate::disabled}));
  ASSERT_EQ(client().open({.address = {std::string(names::default_model)}}), Reason::none);
  SubscriptionDefinition wanted = wanting("a/#", "");
  wanted.destination_class = DestinationClass::managed;
  subscribe(wanted);
  wanted.durable = Durable::yes;
  wanted.selector = "colour = 'red'";
  const std::string managed = subscribe(wanted).destination;
  publish("a/1", {.body = "kept", .persistent = true, .retain = true, .colour = "red"});
  publish("a/2", {.body = "replaced", .persistent = true, .retain = true});
  publish("a/2", {.body = "fleeting", .retain = true});
  sync();
  reopen();
  EXPECT_EQ(core().catalog.queues().size(), system_queues + 2);
  EXPECT_EQ(core().catalog.queue("Q")->definition().max_depth, 7);
  EXPECT_EQ(core().subscriptions.count(), 1U);
  EXPECT_EQ(client().publish("t", {}), Reason::put_inhibited);
  for (const char* colour : {"red", "blue"}) publish("a/3", {.body = colour, .colour = colour});
  subscribe(wanting("#", "Q"));
  sync();
  EXPECT_EQ(contents(managed), "kept red");
  EXPECT_EQ(entries(managed).at(0).delivery->topics.at(0), "a/1");
  EXPECT_EQ(contents("Q"), "kept");
}

TEST_P(AnyStore, HasOneHolderAtATime) {
  EXPECT_THAT([&] { std::ignore = store::open_store(location_); },
              testing::ThrowsMessage<store::Unavailable>(HasSubstr("is in use by")));
}

TEST_P(AnyStore, RefusesAnotherQueueManagerAndANewerFormat) {
  EXPECT_THAT([&] { reopen("QM2"); }, fails_with("belongs to queue manager QM1"));
  close();
  tamper(GetParam() ? "UPDATE tenancy SET format = 99" : "PRAGMA user_version = 99");
  EXPECT_THAT([&] { reopen(); }, fails_with("has format 99"));
}

TEST_P(AnyStore, FindsAChangedRow) {
  store_messages(1);
  close();
  tamper("UPDATE entries SET queue = queue + 1");
  reopen();
  EXPECT_EQ(core().statistics.set_aside, 1U);
  EXPECT_EQ(depth("Q"), 0U);
}

TEST_P(AnyStore, CommitsABatchWhollyOrNotAtAll) {
  store::Batch batch;
  for (std::uint64_t number = 1; number < 2000; ++number) batch.emplace_back(message(number));
  batch.emplace_back(message(1));
  EXPECT_THROW(store_->commit(batch), store::Failure);
  reopen();
  EXPECT_THAT([&] { std::ignore = store_->read(1); }, fails_with("has lost message 1"));
}

TEST_P(AnyStore, TakesAnyBytesAndCountsItsRoom) {
  constexpr std::int64_t limit = 32 << 20, size = 8 << 20;
  const auto own = store::open_store(location(GetParam()), {limit});
  std::string name(20'000, '\0');
  std::ranges::generate(name, [next = 1U]() mutable { return static_cast<char>((next *= 48271U) >> 24); });
  own->commit({message(1, size), message(2, 0), store::PutObject{"", name, ""}, store::PutObject{"", name, "again"}});
  EXPECT_TRUE(own->open_reader()->read(1).data == std::string(size, '\0'));
  EXPECT_EQ(own->read(2).data, "");
  EXPECT_LT(own->room(), limit - size);
  own->commit({store::DropMessage{1}, store::DropObject{"", name}});
  EXPECT_GT(own->room(), limit - size / 2);
}

TEST_P(AnyStore, IsCopiedToTheOtherKindAsItWasAtOneMoment) {
  store_messages(6000);
  const std::string before = contents("Q");
  const auto snapshot = store::open_snapshot(location_);
  put("Q", {.body = "later", .persistent = true});
  sync();
  close();
  location_ = location(!GetParam());
  copy_store(*snapshot, location_);
  reopen();
  EXPECT_TRUE(contents("Q") == before);
}

TEST_P(AnyStore, IsNotCopiedOverAnotherNorUsedIfTheCopyIsCutShort) {
  store_messages(1);
  const store::Location other = location(false);
  copy_store(*store_, other);
  EXPECT_THAT([&] { copy_store(*store_, other); }, fails_with("holds a store already"));
  store_->commit({message(1, 5 << 20), message(2)});
  tamper("UPDATE messages SET checksum = 0 WHERE number = 2");
  location_ = location(false);
  EXPECT_THAT([&] { copy_store(*store_, location_); }, fails_with("message 2 is damaged"));
  EXPECT_THAT([&] { reopen(); }, fails_with("cut short"));
}

class PostgresStore : public AnyStore {};
INSTANTIATE_TEST_SUITE_P(, PostgresStore, testing::Values(true));

TEST_P(PostgresStore, NeverWritesAgainOnceTheEpochHasMovedOn) {
  tamper("UPDATE tenancy SET epoch = epoch + 1");
  EXPECT_THAT([&] { store_->commit({message(1)}); }, fails_with("another gateway has taken over"));
  EXPECT_THAT([&] { std::ignore = store::open_snapshot(location_)->read(1); }, fails_with("has lost message 1"));
}

TEST_P(PostgresStore, IsTakenFromASilentHolder) {
  const auto successor = open_when_free(location_);
  EXPECT_THROW(store_->commit({message(1)}), store::Failure);
  EXPECT_NO_THROW(successor->commit({message(1)}));
}

TEST_P(PostgresStore, ASnapshotOutlivesTheServersTimeouts) {
  store_->commit({message(1)});
  store::postgres::Connection watcher(location_.url, location_.schema);
  location_.url += "?options=-cidle_in_transaction_session_timeout%3D200";
  const auto snapshot = store::open_snapshot(location_);
  // A later session that has no defence is the clock.
  store::postgres::Connection victim(location_.url, location_.schema);
  const std::uint64_t process = victim.number("SELECT pg_backend_pid()::bigint");
  victim.execute("RESET idle_in_transaction_session_timeout; BEGIN");
  while (watcher.number("SELECT count(*) FROM pg_stat_activity WHERE pid = $1::bigint", {process}) > 0) {
  }
  EXPECT_EQ(snapshot->read(1).record, "record");
}

TEST_P(PostgresStore, LeavesOtherTablesAloneAndKeepsThePasswordOutOfErrors) {
  close();
  tamper("DROP TABLE tenancy");
  EXPECT_THAT([&] { reopen(); }, fails_with("has tables that are not psgate's"));
  location_.url = "postgresql://me:secret@[";
  EXPECT_THAT([&] { reopen(); }, testing::ThrowsMessage<store::Failure>(testing::Not(HasSubstr("secret"))));
}

}  // namespace
}  // namespace psgate::broker
