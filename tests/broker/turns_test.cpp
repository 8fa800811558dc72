// Long jobs are done in turns, between which others are served, and they end.
#include "tests/broker/rig.hpp"

namespace psgate::broker {
namespace {

using namespace std::chrono_literals;

class Turns : public BrokerTest {
 protected:
  static constexpr std::size_t many = 20'000;

  void fill(const Letter& letter) {
    alter_queue("Q", [](auto& queue) { queue.max_depth = 2 * many; });
    Handle& queue = client().handle("Q");
    for (std::size_t count = 0; count < many; ++count) ASSERT_TRUE(queue.put(letter.draft(), {}));
  }
  void one_turn() { core().scheduler.run(); }
};

TEST_F(Turns, AScanEndsThoughAnotherKeepsBackingOut) {
  fill({.colour = "red"});
  ASSERT_EQ(client(1).open({.address = {"Q"}, .input = InputMode::shared, .selector = "colour = 'blue'"}),
            Reason::none);
  const auto got = client(1).start_get("Q");
  EXPECT_EQ(got->text, "waiting");
  for (int turn = 0; turn < 1000 && got->text == "waiting"; ++turn) {
    client().get("Q", {.syncpoint = in_unit});
    client().session.back_out();
    one_turn();
  }
  EXPECT_EQ(got->text, as_text(Reason::no_msg_available));
}

TEST_F(Turns, AScanFindsWhatIsBackedOutBehindIt) {
  put("Q", {.body = "wanted", .colour = "blue"});
  fill({.colour = "red"});
  EXPECT_EQ(client().get("Q", {.syncpoint = in_unit}), "wanted");
  ASSERT_EQ(client(1).open({.address = {"Q"}, .input = InputMode::shared, .selector = "colour = 'blue'"}),
            Reason::none);
  const auto got = client(1).start_get("Q", {.wait = 1min});
  client().session.back_out();
  run();
  EXPECT_EQ(got->text, "wanted");
}

TEST_F(Turns, AScanOvertakesNothingThatIsBackedOut) {
  put("Q", {.body = "first", .colour = "blue"});
  fill({.colour = "red"});
  EXPECT_EQ(client().get("Q", {.syncpoint = in_unit}), "first");
  ASSERT_EQ(client(1).open({.address = {"Q"}, .input = InputMode::shared, .selector = "colour = 'blue'"}),
            Reason::none);
  const auto got = client(1).start_get("Q");
  client().session.back_out();
  put("Q", {.body = "second", .colour = "blue"});
  run();
  EXPECT_EQ(got->text, "first");
}

TEST_F(Turns, AScanDoesNotStartAgainForABodyThatMemoryCannotKeep) {
  body_memory = 4096;
  restart();
  Draft later_piece = plain();
  later_piece.grouping = share(Grouping{.place = {.id = {{'G'}}, .sequence = 2}});
  for (int count = 0; count < 2000; ++count) ASSERT_EQ(client().put({"Q"}, later_piece), Reason::none);
  put("Q", {std::string(body_memory, 'x')});
  run();
  const auto got = client().start_get("Q", {.logical_order = true});
  for (int turn = 0; turn < 100 && got->text == "waiting"; ++turn) {
    one_turn();
    while (storage().do_all_but_sync()) {
    }
  }
  EXPECT_EQ(got->text.size(), body_memory);
}

TEST_F(Turns, TheSubscriptionsOfATemporaryQueueEndAtOnceAndAreSweptLater) {
  const OpenRequest temporary{
      .address = {std::string(names::default_model)}, .dynamic_name = "T", .input = InputMode::shared};
  const auto named = [](std::size_t number) {
    SubscriptionDefinition wanted = wanting("a", "T");
    wanted.name = fmt::format("S{}", number);
    return wanted;
  };
  ASSERT_EQ(client(1).open(temporary), Reason::none);
  for (std::size_t number = 0; number < 2000; ++number) subscribe(named(number));
  disconnect(1);
  EXPECT_GT(core().subscriptions.count(), 1000U);

  ASSERT_EQ(client(1).open(temporary), Reason::none);
  const std::uint64_t again = subscribe(named(1999)).number;
  publish("a", {"x"});
  EXPECT_EQ(contents("T"), "x");
  for (int turn = 0; turn < 10; ++turn) advance(1ms);
  EXPECT_EQ(core().subscriptions.numbers(), std::vector{again});
  EXPECT_EQ(core().subscriptions.find_by_name("S1999"), core().subscriptions.find(again));
}

TEST_F(Turns, ExpiryTakesMany) {
  fill({.expires = after(1s)});
  put("Q", {"alive"});
  clock.advance(1h);
  const auto got = client().start_get("Q");
  one_turn();
  EXPECT_GT(depth("Q"), many / 2);
  run();
  EXPECT_EQ(got->text, "alive");
  advance(1h);
  EXPECT_EQ(depth("Q"), 0U);
}

}  // namespace
}  // namespace psgate::broker
