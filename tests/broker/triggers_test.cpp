#include "tests/broker/rig.hpp"

namespace psgate::broker {
namespace {

using namespace std::chrono_literals;

class Triggering : public BrokerTest {
 protected:
  static constexpr std::size_t monitor = 9;

  Triggering() {
    define(QueueDefinition{.name = "INIT"});
    define(ProcessDefinition{.name = "P", .appl_id = "start"});
    client(monitor).handle("INIT");
  }

  void arm(TriggerType type, const std::string& name = "Q") {
    alter_queue(name, [&](QueueDefinition& queue) {
      queue.triggering = true;
      queue.trigger_type = type;
      queue.trigger_depth = 2;
      queue.process = "P";
      queue.initiation_queue = "INIT";
    });
  }
  std::string triggers() { return client(monitor).drain("INIT"); }
};

TEST_F(Triggering, FirstFiresOnceAndAgainAfterTheInterval) {
  arm(TriggerType::first);
  alter_queue_manager([](auto& q_mgr) { q_mgr.trigger_interval_ms = 1000; });
  put("Q", {.body = "a", .syncpoint = true});
  put("Q", {.body = "b", .syncpoint = true});
  EXPECT_EQ(triggers(), "");
  client().session.commit();
  EXPECT_EQ(triggers(), "start(Q)");
  advance(1s);
  put("Q", {"c"});
  EXPECT_EQ(triggers(), "start(Q)");
}

TEST_F(Triggering, FirstWaitsForTheReaderToLeave) {
  arm(TriggerType::first);
  client(1).handle("Q");
  put("Q", {"a"});
  EXPECT_EQ(triggers(), "");
  disconnect(1);
  EXPECT_EQ(triggers(), "start(Q)");
}

TEST_F(Triggering, FirstFiresForWhatADeadReaderHadNotCommitted) {
  arm(TriggerType::first);
  client(1).handle("Q");
  put("Q", {"a"});
  put("Q", {"b"});
  EXPECT_EQ(client(1).drain("Q", {.syncpoint = in_unit}), "a b");
  disconnect(1);
  EXPECT_EQ(triggers(), "start(Q)");
}

TEST_F(Triggering, EveryFiresOnceForEachMessageOfEnoughPriority) {
  arm(TriggerType::every);
  alter_queue("Q", [](auto& queue) { queue.trigger_priority = 5; });
  client(1).handle("Q");
  for (const auto priority : std::array<std::int8_t, 3>{4, 5, 6}) put("Q", {.body = "a", .priority = priority});
  disconnect(1);
  EXPECT_EQ(triggers(), "start(Q) start(Q)");
}

TEST_F(Triggering, DepthFiresOnceAndSwitchesItselfOff) {
  arm(TriggerType::depth);
  put("Q", {"a"});
  EXPECT_EQ(triggers(), "");
  put("Q", {"b"});
  put("Q", {"c"});
  EXPECT_EQ(triggers(), "start(Q)");
  EXPECT_FALSE(core().catalog.queue("Q")->definition().triggering);
  arm(TriggerType::depth);
  EXPECT_EQ(triggers(), "start(Q)");
}

TEST_F(Triggering, WaitsForAMonitor) {
  arm(TriggerType::first);
  disconnect(monitor);
  put("Q", {"a"});
  EXPECT_EQ(contents("INIT"), "");
  EXPECT_EQ(triggers(), "start(Q)");
}

TEST_F(Triggering, WaitsWhileTheInitiationQueueIsInhibited) {
  arm(TriggerType::first);
  alter_queue("INIT", [](auto& queue) { queue.put_inhibited = true; });
  put("Q", {"a"});
  alter_queue("INIT", [](auto& queue) { queue.put_inhibited = false; });
  EXPECT_EQ(triggers(), "start(Q)");
  EXPECT_EQ(contents(dead_letters), "");
}

TEST_F(Triggering, WarnsOfAMissingProcess) {
  arm(TriggerType::first);
  alter_queue("Q", [](auto& queue) { queue.process = "NONE"; });
  put("Q", {"a"});
  EXPECT_EQ(triggers(), "");
  EXPECT_EQ(warnings.size(), 1U);
}

TEST_F(Triggering, DeadLetterQueueDoesNotFeedOnItsOwnTriggers) {
  arm(TriggerType::every);
  arm(TriggerType::every, std::string(dead_letters));
  alter_queue("INIT", [](auto& queue) { queue.max_depth = 0; });
  alter_queue(std::string(dead_letters), [](auto& queue) { queue.max_depth = 3; });
  put("Q", {"a"});
  EXPECT_EQ(contents(dead_letters), "INIT:2053(start(Q))");
}

}  // namespace
}  // namespace psgate::broker
