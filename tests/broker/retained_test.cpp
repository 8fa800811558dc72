// Retained publications in numbers: their memory, their limit, and sending them over many turns.
#include "broker/pubsub/catch_up.hpp"
#include "tests/broker/rig.hpp"

namespace psgate::broker {
namespace {

using namespace std::chrono_literals;

class ManyRetained : public BrokerTest {
 protected:
  static constexpr std::size_t many = 1200;

  ManyRetained() {
    body_memory = std::size_t{256} << 10;
    restart();
  }

  static std::string body(std::size_t number) { return fmt::format("{:01000}", number); }
  // Their topics are not in the order of publication.
  void retain_many(Letter letter = {}) {
    letter.retain = true;
    for (std::size_t number = 0; number < many; ++number) {
      letter.body = body(number);
      publish(fmt::format("a/{}", number), letter);
    }
    sync();
  }
  void expect_all_in_order() {
    for (std::size_t number = 0; number < many; ++number) ASSERT_EQ(client().get("Q"), body(number));
  }
  Status try_to_subscribe(CatchUp& catch_up) {
    return client(1).session.perform(false, [&](UnitOfWork& unit) -> Status {
      const auto created = catch_up.subscribe(unit, wanting("a/#", "Q"), client(1).session.id());
      if (!created) return failure_of(created);
      return catch_up.send(unit, {{*created}}).map([](std::size_t) {});
    });
  }
};

TEST_F(ManyRetained, LeaveMemoryAndComeBack) {
  for (const bool persistent : {false, true}) {
    retain_many({.persistent = persistent});
    if (persistent) restart();
    EXPECT_LE(core().bodies.bytes_in_memory(), body_memory);
    subscribe(wanting("a/#", "Q"));
    sync();
    EXPECT_LE(core().bodies.bytes_in_memory(), body_memory);
    expect_all_in_order();
    disconnect();
  }
}

TEST_F(ManyRetained, LeaveMemoryInAnOpenUnit) {
  for (std::size_t number = 0; number < many; ++number)
    publish("a", {.body = body(number), .syncpoint = true, .retain = true});
  sync();
  EXPECT_LE(core().bodies.bytes_in_memory(), body_memory);
  client().session.commit();
  sync();
  EXPECT_LE(storage().overflow.messages.size(), 1U);
  subscribe(wanting("a", "Q"));
  sync();
  EXPECT_EQ(contents("Q"), body(many - 1));
}

TEST_F(ManyRetained, AreFreedWhenTheyExpireUnread) {
  for (const bool persistent : {false, true}) {
    retain_many({.persistent = persistent, .expires = after(10s)});
    advance(20s);
    sync();
    EXPECT_TRUE(core().retained.by_topic().empty());
    EXPECT_EQ(core().bodies.bytes_in_memory(), 0U);
    EXPECT_TRUE(store.messages.empty() && store.entries.empty() && storage().overflow.messages.empty());
  }
}

TEST_F(ManyRetained, AreDeletedAtOneMomentAndFreedAfterwards) {
  retain_many({.persistent = true});
  UnitOfWork unit(core());
  EXPECT_EQ(core().retained.remove(unit, {{"a/#"}}).value_or(0), many);
  unit.commit();
  EXPECT_TRUE(core().retained.by_topic().empty());
  sync();
  EXPECT_EQ(core().bodies.bytes_in_memory(), 0U);
  EXPECT_TRUE(store.messages.empty() && store.entries.empty());
}

TEST_F(ManyRetained, ComeAtOneMomentAndBeforeAnyLaterPublication) {
  retain_many();
  Status outcome = fail(Reason::call_in_progress, "not yet");
  CatchUp catch_up(broker(), [&] { outcome = try_to_subscribe(catch_up); });
  EXPECT_FALSE(try_to_subscribe(catch_up));
  ASSERT_TRUE(catch_up.is_pending());
  EXPECT_EQ(core().subscriptions.count(), 0U);
  publish("a/x", {.body = "meanwhile", .retain = true});
  publish("a/x", {.body = "missed"});
  EXPECT_EQ(contents("Q"), "");
  run();
  EXPECT_EQ(reason_of(outcome), Reason::none);
  publish("a/x", {.body = "later"});
  expect_all_in_order();
  EXPECT_EQ(client().drain("Q"), "meanwhile later");
}

TEST_F(ManyRetained, OneThatIsReplacedMeanwhileDoesNotFollowItsSuccessor) {
  retain_many();
  Session& session = client(1).session;
  const Subscription& subscription = *session.subscribe(wanting("a/#", "Q"), true).value();
  Result<std::size_t> sent;
  session.run_until_caught_up([&] { sent = session.send_retained(subscription); });
  while (depth("Q") == 0) core().scheduler.run(), storage().do_all_but_sync();
  ASSERT_TRUE(session.is_catching_up());
  publish("a/0", {.body = "new", .retain = true});
  run();
  EXPECT_EQ(sent.value_or(0), many);
  EXPECT_EQ(client().get("Q"), "new");
  for (std::size_t number = 1; number < many; ++number) ASSERT_EQ(client().get("Q"), body(number));
  EXPECT_EQ(client().drain("Q"), "new");
  EXPECT_EQ(depth("Q"), 0U);
}

TEST_F(ManyRetained, AKillHalfWayLeavesNoManagedQueue) {
  retain_many({.persistent = true});
  const std::size_t queues = core().catalog.queues().size();
  SubscriptionDefinition wanted = wanting("a/#", "");
  wanted.durable = Durable::yes;
  wanted.destination_class = DestinationClass::managed;
  EXPECT_FALSE(client().session.subscribe(wanted));
  sync();
  ASSERT_EQ(core().catalog.queues().size(), queues + 1);
  restart();
  EXPECT_EQ(core().catalog.queues().size(), queues);
}

TEST_F(ManyRetained, ACallerThatGoesLeavesNothing) {
  retain_many();
  {
    CatchUp catch_up(core());
    EXPECT_FALSE(try_to_subscribe(catch_up));
  }
  run();
  EXPECT_EQ(depth("Q"), 0U);
  EXPECT_EQ(core().subscriptions.count(), 0U);
}

TEST_F(ManyRetained, ADefinedSubscriptionGetsEachOnceThoughTheGatewayIsKilled) {
  retain_many({.persistent = true});
  SubscriptionDefinition wanted = wanting("a/#", "Q");
  wanted.name = "S";
  wanted.durable = Durable::yes;
  define(wanted);
  // Turn by turn, until the store has some of them.
  while (store.entries.size() == many) {
    core().scheduler.run();
    storage().journal.sync_one();
    storage().do_all_but_sync();
  }
  ASSERT_LT(store.entries.size(), 2 * many);
  restart();
  expect_all_in_order();
  EXPECT_EQ(client().get("Q"), as_text(Reason::no_msg_available));
}

TEST_F(ManyRetained, ADefinedSubscriptionWhoseQueueFillsGetsTheRestLater) {
  retain_many({.persistent = true});
  alter_queue("Q", [](auto& queue) { queue.max_depth = many - 100; });
  SubscriptionDefinition wanted = wanting("a/#", "Q");
  wanted.name = "S";
  wanted.durable = Durable::yes;
  define(wanted);
  for (int second = 0; second < 3; ++second) advance(1s), sync();
  EXPECT_EQ(depth("Q"), many - 100);
  EXPECT_THAT(warnings, testing::ElementsAre(testing::HasSubstr("still to come")));
  restart();
  alter_queue("Q", [](auto& queue) { queue.max_depth = 2 * many; });
  advance(1s);
  sync();
  expect_all_in_order();
  EXPECT_EQ(client().get("Q"), as_text(Reason::no_msg_available));
}

TEST_F(ManyRetained, TheLimitRefusesOnlyNewTopics) {
  limits.retained = 3;
  restart();
  publish("a", {.retain = true});
  EXPECT_EQ(client().publish(std::string(2048, 'b'), {.retain = true}), Reason::put_not_retained);
  publish("b", {.syncpoint = true, .retain = true});
  publish("c", {.retain = true, .expires = after(1s)});
  EXPECT_EQ(client(1).publish("d", {.retain = true}), Reason::put_not_retained);
  publish("a", {.retain = true});
  client().session.back_out();
  publish("d", {.retain = true});
  advance(5s);
  publish("e", {.retain = true});
}

TEST_F(ManyRetained, SubscriptionsHaveALimitToo) {
  limits.subscriptions = 2;
  restart();
  subscribe(wanting("a", "Q"), 1);
  EXPECT_EQ(reason_of(client().session.subscribe(wanting(std::string(2048, 'b'), "Q"))), Reason::resource_problem);
  subscribe(wanting("b", "Q"));
  EXPECT_EQ(reason_of(client().session.subscribe(wanting("c", "Q"))), Reason::resource_problem);
  disconnect(1);
  subscribe(wanting("c", "Q"));
}

}  // namespace
}  // namespace psgate::broker
