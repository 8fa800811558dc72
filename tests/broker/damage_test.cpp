// Rows of the store that cannot be read, or that no gateway should have written.
#include "broker/record.hpp"
#include "tests/broker/rig.hpp"

namespace psgate::broker {
namespace {

class Damage : public BrokerTest {
 protected:
  void spoil(const std::string& body) {
    for (auto& [number, message] : store.messages) {
      if (*message.data == body) message.record = "\xFF";
    }
  }
  void put_three() {
    for (const char* body : {"a", "b", "c"}) put("Q", {.body = body, .persistent = true});
    sync();
  }
  // It is counted and logged, and its rows stay for `psgate repair`.
  void expect_one_set_aside() {
    sync();
    EXPECT_EQ(core().statistics.set_aside, 1U);
    ASSERT_EQ(warnings.size(), 1U);
    EXPECT_THAT(warnings.front(), testing::HasSubstr("set aside"));
    EXPECT_EQ(store.messages.size(), 1U);
    EXPECT_EQ(store.entries.size(), 1U);
  }
};

TEST_F(Damage, AQueuedBodyHoldsUpNoOther) {
  put_three();
  spoil("b");
  restart();
  EXPECT_EQ(client().drain("Q"), "a c");
  EXPECT_EQ(depth("Q"), 0U);
  expect_one_set_aside();
}

TEST_F(Damage, NorDoesItHoldUpASelector) {
  put_three();
  spoil("a");
  restart();
  ASSERT_EQ(client().open({.address = {"Q"}, .input = InputMode::shared, .selector = "size IS NULL"}), Reason::none);
  EXPECT_EQ(client().drain("Q"), "b c");
  expect_one_set_aside();
}

TEST_F(Damage, AnEntryWithNoSuchPriority) {
  put_three();
  std::string& record = std::next(store.entries.begin())->second.record;
  Entry entry;
  ASSERT_TRUE(unpack(record, entry));
  entry.envelope.priority = -5;
  record = pack(entry);
  restart();
  EXPECT_EQ(client().drain("Q"), "a c");
  expect_one_set_aside();
}

TEST_F(Damage, ARetainedPublication) {
  for (const char* topic : {"a", "b"}) publish(topic, {.body = topic, .persistent = true, .retain = true});
  sync();
  spoil("a");
  restart();
  EXPECT_EQ(core().statistics.set_aside, 1U);
  subscribe(wanting("#", "Q"));
  sync();
  EXPECT_EQ(client().drain("Q"), "b");

  publish("a", {.body = "new", .persistent = true, .retain = true});
  sync();
  restart();
  subscribe(wanting("a", "Q2"));
  sync();
  EXPECT_EQ(contents("Q2"), "new");
}

TEST_F(Damage, AManagedQueueThatHasBeenLostIsMadeAgain) {
  SubscriptionDefinition wanted = wanting("a", "");
  wanted.durable = Durable::yes;
  wanted.destination_class = DestinationClass::managed;
  const std::string queue = subscribe(wanted).destination;
  sync();
  ASSERT_EQ(store.objects.erase({"queue", queue}), 1U);
  restart();
  publish("a", {.body = "x", .persistent = true});
  sync();
  EXPECT_EQ(contents(queue), "x");
}

}  // namespace
}  // namespace psgate::broker
