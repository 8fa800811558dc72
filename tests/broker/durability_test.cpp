// What waits for a sync, and what the SQLite store keeps or refuses.
#include <fstream>

#include "broker/store/sqlite.hpp"
#include "broker/store/sqlite_store.hpp"
#include "broker/store/store_thread.hpp"
#include "tests/broker/rig.hpp"
#include "tests/broker/scratch_folder.hpp"

namespace psgate::broker {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using Syncing = BrokerTest;

TEST_F(Syncing, APersistentPutIsNeitherSeenNorSettledBeforeItsSync) {
  const auto waiting = client(1).start_get("Q", {.wait = 1h});
  put("Q", {.body = "a", .persistent = true});
  const auto put_settled = client().settled();
  run();
  EXPECT_FALSE(*put_settled);
  EXPECT_EQ(waiting->text, "waiting");
  sync_one();
  EXPECT_TRUE(*put_settled);
  EXPECT_EQ(waiting->text, "a");
  const auto get_settled = client(1).settled();
  EXPECT_FALSE(*get_settled);
  sync_one();
  EXPECT_TRUE(*get_settled);
}

TEST_F(Syncing, NonPersistentMessagesWaitOnlyBehindThoseOfTheirQueue) {
  put("Q", {.body = "a", .persistent = true});
  run();
  EXPECT_EQ(client(1).put("Q2", {"other"}), 0);
  EXPECT_TRUE(*client(1).settled());
  put("Q", {"b"});
  put("Q", {.body = "c", .persistent = true});
  put("Q", {"d"});
  EXPECT_EQ(contents("Q"), "");
  EXPECT_EQ(contents("Q2"), "other");
  sync_one();
  EXPECT_EQ(contents("Q"), "a b");
  sync_one();
  EXPECT_EQ(contents("Q"), "a b c d");
}

TEST_F(Syncing, CommitsShareAGroup) {
  const std::size_t before = store.commits;
  for (std::size_t number = 0; number < 10; ++number) {
    EXPECT_EQ(client(number).put("Q", {.persistent = true}), 0);
    run();
  }
  sync();
  EXPECT_EQ(store.commits, before + 2);
}

TEST_F(Syncing, ANonPersistentCopyWaitsForTheRetainedOriginal) {
  publish("a", {.body = "1", .persistent = true, .retain = true});
  SubscriptionDefinition wanted = wanting("a", "Q");
  wanted.persistence = Persistence::no;
  subscribe(wanted, 1);
  EXPECT_EQ(contents("Q"), "");
  sync();
  EXPECT_EQ(contents("Q"), "1");
}

TEST_F(Syncing, CommandsAreReadAtOnceInOrderButTheirEffectsWait) {
  const std::string stream(names::default_stream);
  subscribe(wanting("a", "Q"));
  put(stream, {.body = "1", .persistent = true});
  put(stream, {.body = "2", .persistent = true, .priority = 9});
  EXPECT_EQ(contents(stream), "1 2");
  UnitOfWork unit(broker());
  const QueuePtr queue = broker().catalog.queue(stream);
  EXPECT_EQ(code(broker::publish(unit, {unit.take(queue, queue->entries().first().position), {"a"}})), 0);
  unit.commit();
  EXPECT_EQ(contents("Q"), "");
  sync();
  EXPECT_EQ(contents("Q"), "1");
  EXPECT_EQ(store.messages_written, 2U);
}

TEST_F(Syncing, APublicationIsStoredOnceAndUntilItsLastCopyGoes) {
  for (const char* queue : {"Q", "Q", "Q2"}) subscribe(wanting("a", queue));
  publish("a", {.body = "1", .persistent = true});
  sync();
  EXPECT_EQ(store.messages_written, 1U);
  restart();
  EXPECT_EQ(client().drain("Q"), "1 1");
  sync();
  EXPECT_EQ(store.messages.size(), 1U);
  EXPECT_EQ(client().drain("Q2"), "1");
  sync();
  EXPECT_TRUE(store.messages.empty());
}

TEST_F(Syncing, ANamesakeInheritsNothingFromADeletedQueue) {
  put("Q", {.body = "a", .persistent = true});
  sync();
  EXPECT_EQ(client().get("Q", {.syncpoint = in_unit}), "a");
  broker().catalog.destroy(broker().catalog.queue("Q"));
  define(QueueDefinition{.name = "Q"});
  sync();
  restart();
  EXPECT_EQ(contents("Q"), "");
  EXPECT_TRUE(store.messages.empty());
}

TEST_F(Syncing, IdsRiseAcrossARestartThoughTheClockGoesBack) {
  const std::uint64_t before = broker().ids.next();
  clock.advance(-1h);
  restart();
  EXPECT_GT(broker().ids.next(), before);
}

class SqliteStore : public BrokerTest {
 protected:
  SqliteStore() { reopen(); }
  ~SqliteStore() override { close(); }

  void close() {
    crash();
    sqlite_.reset();
  }
  void reopen(const std::string& name = {}) {
    close();
    sqlite_ = store::open_sqlite_store(folder_.path);
    start(*sqlite_, name);
  }
  std::string failure_to_reopen(const std::string& name = {}) {
    try {
      reopen(name);
    } catch (const store::Failure& failure) {
      return failure.what();
    }
    return "it opened";
  }
  void tamper(const std::string& sql) {
    close();
    store::sqlite::Database(file_, SQLITE_OPEN_READWRITE).execute(sql);
  }
  void store_a_message() {
    define(QueueDefinition{.name = "Q"});
    put("Q", {.body = "a", .persistent = true});
    sync();
  }

  tests::ScratchFolder folder_;
  const std::filesystem::path file_ = folder_.path / "store.sqlite";
  std::unique_ptr<store::Store> sqlite_;
};

TEST_F(SqliteStore, KeepsSyncedPersistentMessagesAndNoOthers) {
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

TEST_F(SqliteStore, KeepsDefinitionsDurableSubscriptionsAndPersistentRetainedPublications) {
  const std::size_t system_queues = broker().catalog.queues().size();
  define(QueueDefinition{.name = "Q", .max_depth = 7});
  define(topic_object("T", "t", {.publishing = Gate::disabled}));
  ASSERT_EQ(client().open({.address = {std::string(names::default_model)}}), 0);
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
  EXPECT_EQ(broker().catalog.queues().size(), system_queues + 2);
  EXPECT_EQ(broker().catalog.queue("Q")->definition().max_depth, 7);
  EXPECT_EQ(broker().subscriptions.all().size(), 1U);
  EXPECT_EQ(client().publish("t", {}), 2051);
  for (const char* colour : {"red", "blue"}) publish("a/3", {.body = colour, .colour = colour});
  subscribe(wanting("#", "Q"));
  sync();
  EXPECT_EQ(contents(managed), "kept red");
  EXPECT_EQ(entries(managed).at(0).delivery->topics.at(0), "a/1");
  EXPECT_EQ(contents("Q"), "kept");
}

TEST_F(SqliteStore, KeepsItsFolderToItself) {
  EXPECT_THAT([&] { std::ignore = store::open_sqlite_store(folder_.path); },
              testing::ThrowsMessage<store::Failure>(HasSubstr("is in use by process")));
  EXPECT_NO_THROW(std::ignore = store::open_sqlite_store(folder_.path / "new/"));
  EXPECT_EQ(status(folder_.path / "new").permissions(), std::filesystem::perms::owner_all);
}

TEST_F(SqliteStore, RefusesAnotherQueueManager) {
  EXPECT_THAT(failure_to_reopen("QM2"), HasSubstr("belongs to queue manager QM1"));
}

TEST_F(SqliteStore, RefusesANewerFormat) {
  tamper("PRAGMA user_version = 99");
  EXPECT_THAT(failure_to_reopen(), HasSubstr("has format 99"));
}

TEST_F(SqliteStore, RefusesForeignFiles) {
  tamper("PRAGMA application_id = 0");
  EXPECT_THAT(failure_to_reopen(), HasSubstr("not one of psgate's"));
  std::ofstream(file_) << std::string(4096, 'x');
  EXPECT_THAT(failure_to_reopen(), HasSubstr("not a database"));
}

TEST_F(SqliteStore, RefusesDamagedRecords) {
  store_a_message();
  // Each is met before the one above it.
  const std::pair<const char*, const char*> cases[] = {
      {"DELETE FROM messages", "has lost message"},
      {"UPDATE entries SET queue = queue + 1", "is damaged: its checksum is wrong"},
      {"DELETE FROM objects WHERE kind = 'queue manager'", "has lost its queue manager"},
      {"UPDATE objects SET record = x'FF' WHERE name = 'Q'", "queue Q is damaged"}};
  for (const auto& [sql, complaint] : cases) {
    tamper(sql);
    EXPECT_THAT(failure_to_reopen(), HasSubstr(complaint));
  }
}

TEST_F(SqliteStore, RefusesATruncatedFile) {
  store_a_message();
  close();
  resize_file(file_, file_size(file_) / 2);
  EXPECT_THAT(failure_to_reopen(), HasSubstr("malformed"));
}

TEST_F(SqliteStore, ItsThreadAcknowledgesNothingOnceACommitFails) {
  crash();
  const store::PutMessage message{1, "", std::make_shared<std::string>()};
  std::vector<Task> posted;
  std::string acknowledged;
  {
    store::StoreThread thread(*sqlite_, [&](Task task) { posted.push_back(std::move(task)); });
    thread.append({message}, [&] { acknowledged += "first"; });
    thread.append({store::DropObject{"queue manager", "QM1"}, message}, [&] { acknowledged += " duplicate"; });
    thread.append({}, [&] { acknowledged += " later"; });
  }
  ASSERT_EQ(posted.size(), 2U);
  posted[0]();
  EXPECT_THROW(posted[1](), store::Failure);
  EXPECT_EQ(acknowledged, "first");
  EXPECT_THAT(failure_to_reopen("QM2"), HasSubstr("belongs to queue manager QM1"));
}

}  // namespace
}  // namespace psgate::broker
