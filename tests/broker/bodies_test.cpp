// Bodies that leave memory and come back, and stores that are full.
#include "tests/broker/rig.hpp"

namespace psgate::broker {
namespace {

using namespace std::chrono_literals;

std::string body(int number) { return fmt::format("{:01000}", number); }

class Paging : public BrokerTest {
 protected:
  static constexpr int many = 1000;

  Paging() {
    body_memory = std::size_t{256} << 10;
    restart();
  }

  void fill(Letter letter, const std::string& queue = "Q") {
    for (int number = 0; number < many; ++number) {
      letter.body = body(number);
      put(queue, letter);
    }
    sync();
    EXPECT_LE(core().bodies.bytes_in_memory(), body_memory / 2);
  }
  void expect_all_in_order(const std::string& queue = "Q") {
    for (int number = 0; number < many; ++number) {
      ASSERT_EQ(client().get(queue), body(number));
      sync();
      ASSERT_LE(core().bodies.bytes_in_memory(), body_memory);
    }
    EXPECT_EQ(client().get(queue), as_text(Reason::no_msg_available));
  }
  void expect_nothing_left() {
    sync();
    EXPECT_EQ(core().bodies.bytes_in_memory(), 0U);
    EXPECT_TRUE(store.messages.empty() && store.entries.empty() && storage().overflow.messages.empty());
    EXPECT_EQ(core().committer.room(), store.capacity);
  }
};

TEST_F(Paging, PersistentBodiesAreReadBackFromTheStore) {
  fill({.persistent = true});
  EXPECT_EQ(storage().overflow.messages_written, 0U);
  expect_all_in_order();
  EXPECT_LE(store.messages_read, std::size_t{many});
  expect_nothing_left();
}

TEST_F(Paging, OthersOverflowAndNeverTouchTheStore) {
  const std::size_t commits = store.commits;
  fill({});
  EXPECT_GT(storage().overflow.messages.size(), many * 9U / 10);
  expect_all_in_order();
  expect_nothing_left();
  EXPECT_EQ(store.commits, commits);
}

TEST_F(Paging, MessagesThatFlowStayInMemoryBesideADeepQueue) {
  fill({});
  for (int number = 0; number < many; ++number) {
    put("Q2", {body(number)});
    run();
    ASSERT_EQ(client().start_get("Q2")->text, body(number));
  }
}

TEST_F(Paging, ABacklogDoesNotKeepTheCacheFull) {
  for (int number = 0; number < many; ++number) {
    put("Q", {body(number)});
    if (number % 10 == 0) sync();
  }
  sync();
  EXPECT_LE(core().bodies.bytes_in_memory(), body_memory / 16);
  expect_all_in_order();
}

TEST_F(Paging, LargeBodiesBehindAFewSmallOnesAreNoBacklog) {
  for (int number = 0; number < 30; ++number) put("Q", {"x"});
  for (int number = 0; number < 4; ++number) put("Q", {std::string(body_memory / 20, 'x')});
  sync();
  EXPECT_EQ(storage().overflow.messages_written, 0U);
}

TEST_F(Paging, TheNextBodiesAreReadAhead) {
  fill({.persistent = true});
  restart();
  EXPECT_EQ(store.messages_read, 0U);
  EXPECT_EQ(client().get("Q"), body(0));
  EXPECT_EQ(store.messages_read, 1U);
  EXPECT_EQ(client().get("Q"), body(1));
  EXPECT_EQ(client().start_get("Q")->text, body(2));
}

TEST_F(Paging, AnOpenUnitIsWrittenAheadAndKeptOnlyIfItCommits) {
  fill({.persistent = true, .syncpoint = true});
  EXPECT_FALSE(store.messages.empty());
  restart();
  EXPECT_EQ(depth("Q"), 0U);
  expect_nothing_left();

  fill({.persistent = true, .syncpoint = true});
  client().session.back_out();
  expect_nothing_left();

  fill({.persistent = true, .syncpoint = true});
  client().session.commit();
  sync();
  restart();
  expect_all_in_order();
}

TEST_F(Paging, APutterWaitsWhileMemoryIsOverTheLimit) {
  put("Q", {.body = std::string(body_memory, 'x'), .persistent = true, .syncpoint = true});
  const auto settled = client().settled();
  run();
  EXPECT_FALSE(*settled);
  sync();
  EXPECT_TRUE(*settled);
}

TEST_F(Paging, TwoGettersThatAwaitOneBodyEachGetTheirOwn) {
  fill({});
  const auto first = client(1).start_get("Q"), second = client(2).start_get("Q");
  std::ignore = client(3).start_get("Q");
  disconnect(3);
  run();
  EXPECT_EQ(first->text + second->text, body(0) + body(1));
  EXPECT_EQ(depth("Q"), many - 2U);
}

TEST_F(Paging, ANonPersistentCopyOutlivesThePersistentOne) {
  subscribe(wanting("a", "Q"));
  SubscriptionDefinition fleeting = wanting("a", "Q2");
  fleeting.persistence = Persistence::no;
  subscribe(fleeting);
  for (int number = 0; number < many; ++number) publish("a", {.body = body(number), .persistent = true});
  sync();
  core().catalog.destroy(core().catalog.queue("Q"));
  sync();
  expect_all_in_order("Q2");
  expect_nothing_left();
}

TEST_F(Paging, AnExpiryReportWaitsForItsBodyAndSurvivesACrashMeanwhile) {
  Draft draft = Letter{.body = "a", .persistent = true, .expires = after(1s)}.draft();
  draft.envelope.report_expiry = true;
  EXPECT_EQ(client().put({"Q"}, draft), Reason::none);
  sync();
  restart();
  clock.advance(1s);
  EXPECT_EQ(client().start_get("Q")->text, as_text(Reason::no_msg_available));
  storage().journal.sync_one();
  restart();
  advance(1s);
  sync();
  EXPECT_EQ(contents(FakeFormats::report_queue), "expired(a)");
  EXPECT_EQ(store.entries.size(), 1U);
}

TEST_F(Paging, ADeepQueueIsDeletedInSeveralGroups) {
  for (int round = 0; round < 5; ++round) fill({.persistent = true});
  core().catalog.destroy(core().catalog.queue("Q"));
  sync_one();
  EXPECT_EQ(store.entries.size(), 3000U);
  expect_nothing_left();
}

using FullStore = Paging;

TEST_F(FullStore, RefusesPutsUntilGetsHaveMadeRoom) {
  store.capacity = (std::int64_t{4} << 20) + 100'000;
  int accepted = 0;
  // Nothing is synced meanwhile, so it is the broker's own reckoning that refuses.
  while (client().put("Q", {.body = body(accepted), .persistent = true, .syncpoint = accepted % 2 == 0}) ==
         Reason::none) {
    ASSERT_LT(++accepted, 100);
  }
  client().session.commit();
  for (sync(); client().put("Q", {.body = body(accepted), .persistent = true}) == Reason::none; sync())
    ASSERT_LT(++accepted, 100);
  EXPECT_GT(accepted, 90);
  EXPECT_EQ(client().put("Q", {.body = body(0), .persistent = true}), Reason::q_space_not_available);
  EXPECT_EQ(client().put("Q2", {body(0)}), Reason::none);
  EXPECT_EQ(client().get("Q"), body(1));
  sync();
  EXPECT_EQ(client().put("Q", {.body = body(0), .persistent = true}), Reason::none);
}

TEST_F(FullStore, RefusesWhatElseWouldGrowItButStillReports) {
  Draft draft = Letter{.body = "a", .persistent = true}.draft();
  draft.envelope.report_delivery = true;
  EXPECT_EQ(client().put({"Q"}, draft), Reason::none);
  SubscriptionDefinition wanted = wanting("a", "Q2");
  wanted.durable = Durable::yes;
  subscribe(wanted);
  sync();
  store.capacity = 0;
  EXPECT_EQ(reason_of(client().session.subscribe(wanted)), Reason::q_space_not_available);
  EXPECT_EQ(client().open({.address = {"SYSTEM.JMS.MODEL.QUEUE"}}), Reason::q_space_not_available);
  EXPECT_EQ(client().publish("a", {.persistent = true}), Reason::publication_failure);
  EXPECT_EQ(client().get("Q"), "a");
  sync();
  EXPECT_EQ(contents(FakeFormats::report_queue), "cod(a)");
}

TEST_F(FullStore, WithNoOverflowMemoryIsTheLimit) {
  storage().overflow.capacity = 0;
  int accepted = 0;
  for (; client().put("Q", {body(accepted)}) == Reason::none; run()) ASSERT_LT(++accepted, many);
  EXPECT_EQ(client().put("Q", {body(0)}), Reason::q_space_not_available);
  EXPECT_LE(core().bodies.bytes_in_memory(), body_memory);
  put("Q2", {.body = body(0), .persistent = true});
  const auto settled = client().settled();
  sync();
  EXPECT_TRUE(*settled);

  storage().overflow.capacity = 1 << 30;
  put("Q", {body(accepted)});
  run();
  EXPECT_LE(core().bodies.bytes_in_memory(), body_memory / 2);
  for (int number = 0; number <= accepted; ++number) ASSERT_EQ(client().get("Q"), body(number));
}

}  // namespace
}  // namespace psgate::broker
