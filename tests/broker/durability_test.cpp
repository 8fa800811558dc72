// What waits for a sync.
#include "broker/objects/attributes.hpp"
#include "broker/record.hpp"
#include "tests/broker/rig.hpp"

namespace psgate::broker {
namespace {

using namespace std::chrono_literals;
using Syncing = BrokerTest;

TEST(GroupCommit, StoresOnlyTheLastStateOfANewEntryAndStillDropsAnOldOne) {
  struct Recorder : store::Journal {
    void append(store::Batch batch, Task /*synced*/) override { sent = std::move(batch); }
    void read(std::vector<std::uint64_t> /*numbers*/, std::function<void(std::vector<Read>)> /*done*/) override {}
    [[nodiscard]] std::int64_t room() const override { return 0; }
    store::Batch sent;
  } journal;
  const tests::FakeClock clock;
  Scheduler scheduler(clock, [] {});
  Committer committer(scheduler, journal);
  committer.record(store::PutEntry{1, 5, 1, "old, backed out"});
  for (const std::uint64_t sequence : {10U, 11U}) {
    committer.record_new({2, sequence, 1, "new"});
    committer.record(store::PutEntry{2, sequence, 1, "backed out"});
  }
  committer.record(store::DropEntry{2, 10});
  committer.record(store::DropEntry{1, 5});
  while (scheduler.run()) {
  }

  ASSERT_EQ(journal.sent.size(), 3U);
  EXPECT_EQ(std::get<store::PutEntry>(journal.sent[1]).sequence, 11U);
  EXPECT_EQ(std::get<store::PutEntry>(journal.sent[1]).record, "backed out");
  EXPECT_EQ(std::get<store::DropEntry>(journal.sent[2]).sequence, 5U);
}

TEST(StoredDefinition, IsRefusedIfItSetsAnAttributeThatIsOnlyDerived) {
  const auto record_of = [](std::string_view keyword, const std::string& value) {
    Packer record;
    record(1, keyword, value);
    return record.finish();
  };
  EXPECT_TRUE(unpack_definition(noun_of(Kind::topic), record_of("DEFPRTY", pack(0))));
  EXPECT_FALSE(unpack_definition(noun_of(Kind::topic), record_of("TYPE", pack(0))));
}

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
  EXPECT_EQ(client(1).put("Q2", {"other"}), Reason::none);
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
    EXPECT_EQ(client(number).put("Q", {.persistent = true}), Reason::none);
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
  UnitOfWork unit(core());
  const QueuePtr queue = core().catalog.queue(stream);
  EXPECT_EQ(reason_of(publish_on(unit, unit.take(queue, queue->entries().first().position), {{"a"}})), Reason::none);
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
  core().catalog.destroy(core().catalog.queue("Q"));
  define(QueueDefinition{.name = "Q"});
  sync();
  restart();
  EXPECT_EQ(contents("Q"), "");
  EXPECT_TRUE(store.messages.empty());
}

TEST_F(Syncing, IdsRiseAcrossARestartThoughTheClockGoesBack) {
  const std::uint64_t before = core().ids.next();
  clock.advance(-1h);
  restart();
  EXPECT_GT(core().ids.next(), before);
}

}  // namespace
}  // namespace psgate::broker
