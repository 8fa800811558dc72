// What the broker shares or leaves out to save memory must not show.
#include "tests/broker/rig.hpp"

namespace psgate::broker::compactness_test {
namespace {

using Compactness = BrokerTest;

CorrelId id_of(int number) { return {{static_cast<std::uint8_t>(number)}}; }

TEST_F(Compactness, IdsAreFoundWhetherOrNotTheQueueIsDeepEnoughToIndexThem) {
  for (const int depth : {1, 16, 17, 100, 3}) {
    for (int number = depth; number > 0; --number)
      put("Q", {.body = std::to_string(number), .correl_id = id_of(number)});
    sync();
    for (int number = 1; number <= depth; ++number) {
      const Entry lowest = *core().catalog.queue("Q")->entries().lowest_correl_id().entry;
      EXPECT_EQ(lowest.envelope.correl_id, id_of(number));
      const Match match = number % 2 == 0 ? Match{.msg_id = lowest.envelope.msg_id} : Match{.correl_id = id_of(number)};
      EXPECT_EQ(client().get("Q", {.match = match}), std::to_string(number));
      EXPECT_EQ(client().get("Q", {.match = match}), as_text(Reason::no_msg_available));
    }
  }
}

TEST_F(Compactness, SubscriptionsShareEqualTermsAndAreAlteredAlone) {
  SubscriptionDefinition wanted;
  wanted.destination = "Q";
  wanted.topic_string = wanted.name = "a";
  const std::uint64_t first = subscribe(wanted).number;
  wanted.topic_string = wanted.name = "b";
  SubscriptionDefinition second = subscribe(wanted);
  const Subscriptions& all = core().subscriptions;
  EXPECT_EQ(all.find(first)->terms, all.find(second.number)->terms);

  second.destination = "Q2";
  ASSERT_TRUE(core().catalog.alter(second));
  publish("a", {"for a"});
  publish("b", {"for b"});
  sync();
  EXPECT_EQ(contents("Q"), "for a");
  EXPECT_EQ(contents("Q2"), "for b");
}

}  // namespace
}  // namespace psgate::broker::compactness_test
