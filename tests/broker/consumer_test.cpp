// The one way out of a queue, and the steps that a unit of work is made of.
#include "broker/queues/consumer.hpp"

#include "broker/transaction.hpp"
#include "tests/broker/rig.hpp"

namespace psgate::broker {
namespace {

class Consuming : public BrokerTest {
 protected:
  ~Consuming() override { consumer.reset(); }

  // `then` follows each batch.
  void attach(const Task& then = [] {}) {
    const auto on_batch = [this, then](Consumer::Batch batch) {
      positions.clear();
      for (const auto& [entry, position] : batch) {
        seen += entry->message->in_memory() ? entry->content().data : "?";
        positions.push_back(position);
      }
      seen += ' ';
      then();
    };
    consumer.emplace(
        broker(), broker().catalog().queue("Q"),
        Consumer::Owner{.on_batch = on_batch, .on_failure = [this](const Error& why) { failure = why.reason; }});
  }

  void fill(std::string_view bodies) {
    for (const char body : bodies) put("Q", {.body = {body}, .persistent = true});
    sync();
  }

  std::optional<Consumer> consumer;
  std::string seen;
  std::vector<Position> positions;
  Reason failure = Reason::none;
};

TEST_F(Consuming, ABatchEndsAtEitherPartOfTheCreditAndStaysOnTheQueue) {
  fill("abcde");
  attach();
  consumer->request({.credit = {.messages = 3}});
  consumer->request({.credit = {.messages = 9, .bytes = 2}});
  consumer->request({.credit = {.messages = 9, .bytes = 0}});
  run();
  EXPECT_EQ(seen, "abc ab a ");
  EXPECT_EQ(contents("Q"), "a b c d e");
}

TEST_F(Consuming, NothingIsShownWithoutARequest) {
  attach();
  consumer->request({});
  fill("ab");
  fill("c");
  EXPECT_EQ(seen, "a ");
  consumer->request_later({}, Duration(50));
  advance(Duration(49));
  consumer->cancel();
  advance(Duration(1));
  EXPECT_EQ(seen, "a ");
}

TEST_F(Consuming, AWaitEnds) {
  attach();
  consumer->request({.wait = Duration(100)});
  advance(Duration(99));
  EXPECT_EQ(failure, Reason::none);
  advance(Duration(1));
  EXPECT_EQ(failure, Reason::no_msg_available);
}

TEST_F(Consuming, BodiesAreReadUnlessTheyAreNotWanted) {
  fill("abc");
  restart();
  attach();
  consumer->request({.credit = {3}, .with_bodies = false});
  EXPECT_EQ(seen, "??? ");
  consumer->request({.credit = {3}});
  run();
  EXPECT_EQ(seen.substr(0, 5), "??? a");
}

TEST_F(Consuming, AFailureBacksOutTheWholeBatchAndCountsIt) {
  fill("abc");
  attach();
  consumer->request({.credit = {3}});
  const Status consumed = consumer->consume(positions, [](Transaction& transaction, const Entry& entry) -> Status {
    PSGATE_CHECK(transaction.accept({entry, Address{"Q2"}, Principal::queue_manager()}));
    return entry.content().data == "b" ? fail(Reason::backed_out, "on purpose") : Status();
  });
  sync();
  EXPECT_EQ(reason_of(consumed), Reason::backed_out);
  EXPECT_EQ(contents("Q2"), "");
  std::vector<int> counts;
  for (const Entry& entry : entries("Q")) counts.push_back(entry.backout_count);
  EXPECT_EQ(counts, (std::vector{1, 1, 0}));
}

TEST_F(Consuming, AnOwnerThatAlwaysAsksAgainLeavesTurnsToOthers) {
  constexpr std::size_t count = 1000;
  fill(std::string(count, 'x'));
  attach([this] {
    consumer->discard(positions);
    consumer->request({});
  });
  consumer->request({});
  EXPECT_GT(depth("Q"), 0U);
  EXPECT_LT(depth("Q"), count - 1);
  sync();
  EXPECT_EQ(depth("Q"), 0U);
}

TEST_F(Consuming, ItsOwnerMayDestroyItAndSoFreeTheQueue) {
  Consumer* doomed = nullptr;
  doomed = new Consumer(broker(), broker().catalog().queue("Q"), {.on_batch = [&](Consumer::Batch) { delete doomed; }});
  EXPECT_EQ(reason_of(doomed->open_exclusively()), Reason::none);
  EXPECT_EQ(client().open({.address = {"Q"}, .input = InputMode::shared}), Reason::object_in_use);
  doomed->request({});
  fill("a");
  EXPECT_EQ(client().get("Q"), "a");
}

TEST_F(Consuming, AUnitOfWorkCanBeReadStepByStep) {
  fill("a");
  subscribe(wanting("news", "Q2"));
  attach();
  consumer->request({});
  UnitOfWork unit(core());
  consumer->take(unit, positions.front());
  ASSERT_TRUE(publish_on(unit, plain("b"), {{"news"}}, {.retain = true}));
  ASSERT_EQ(unit.steps().size(), 3U);
  EXPECT_EQ(std::get<steps::Take>(unit.steps()[0]).queue->name(), "Q");
  EXPECT_EQ(std::get<steps::Retain>(unit.steps()[1]).entry.delivery->topics.front(), "news");
  EXPECT_EQ(std::get<steps::Put>(unit.steps()[2]).queue->name(), "Q2");
}

}  // namespace
}  // namespace psgate::broker
