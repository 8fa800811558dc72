// Where a put goes, what refuses it, and what is sent because of it.
#include "tests/broker/rig.hpp"

namespace psgate::broker {
namespace {

using namespace std::chrono_literals;
using Putting = BrokerTest;
using Routing = BrokerTest;
using Reports = BrokerTest;
using Deferring = BrokerTest;

TEST_F(Putting, OrdersByPriorityUnlessTheQueueIsFifo) {
  define(QueueDefinition{.name = "FIFO", .fifo = true});
  for (const char* queue : {"Q", "FIFO"}) {
    for (const Letter& letter : {Letter{"a"}, Letter{.body = "b", .priority = 9}, Letter{"c"}}) put(queue, letter);
  }
  EXPECT_EQ(contents("Q"), "b a c");
  EXPECT_EQ(contents("FIFO"), "a b c");
}

TEST_F(Putting, IsRefusedByEachLimit) {
  define(QueueDefinition{.name = "SMALL", .max_depth = 1, .max_message_length = 3});
  alter_queue_manager([](auto& q_mgr) { q_mgr.max_message_length = 5, q_mgr.max_uncommitted = 1; });
  EXPECT_EQ(client().put("NONE", {"a"}), Reason::unknown_object_name);
  EXPECT_EQ(client().put("SMALL", {"1234"}), Reason::msg_too_big_for_q);
  EXPECT_EQ(client().put("SMALL", {"123456"}), Reason::msg_too_big_for_q_mgr);
  put("SMALL", {.body = "123", .syncpoint = true});
  EXPECT_EQ(client(1).put("SMALL", {"a"}), Reason::q_full);
  EXPECT_EQ(client().put("Q", {.body = "a", .syncpoint = true}), Reason::syncpoint_limit_reached);
  client().session.back_out();
  put("SMALL", {.body = "b", .syncpoint = true});
  alter_queue("Q", [](auto& queue) { queue.put_inhibited = true; });
  EXPECT_EQ(client().put("Q", {"a"}), Reason::put_inhibited);
}

TEST_F(Putting, TemporaryQueueRefusesPersistenceAndEndsWithItsHandle) {
  const std::string model(names::default_model);
  ASSERT_EQ(client(1).open({.address = {model}, .dynamic_name = "REPLY.*"}), Reason::none);
  const std::string name = client(1).handle(model).route().target->name();
  EXPECT_TRUE(name.starts_with("REPLY."));
  EXPECT_EQ(client().put(name, {.body = "a", .persistent = true}), Reason::persistent_not_allowed);
  const auto waiting = client().start_get(name, {.wait = 1h});
  disconnect(1);
  run();
  EXPECT_EQ(waiting->text, as_text(Reason::q_deleted));
  EXPECT_EQ(client().put(name, {"a"}), Reason::unknown_object_name);
}

TEST_F(Putting, PermanentDynamicQueueIsDeletedOnlyIfEmptyOrPurged) {
  ASSERT_EQ(client().open({.address = {"SYSTEM.JMS.MODEL.QUEUE"}, .dynamic_name = "DYNAMIC"}), Reason::none);
  put("DYNAMIC", {.body = "a", .persistent = true});
  sync();
  EXPECT_EQ(reason_of(client().handle("Q").dispose(Disposal::purge)), Reason::option_not_valid_for_type);
  EXPECT_EQ(reason_of(client().handle("DYNAMIC").dispose(Disposal::delete_if_empty)), Reason::q_not_empty);
  EXPECT_EQ(reason_of(client().handle("DYNAMIC").dispose(Disposal::purge)), Reason::none);
  sync();
  EXPECT_FALSE(core().catalog.queue("DYNAMIC"));
  EXPECT_TRUE(store.messages.empty());
}

TEST_F(Routing, AliasGivesItsOwnDefaultsAndInhibits) {
  define(QueueDefinition{.name = "A", .type = QueueType::alias, .default_priority = 7, .target = "Q"});
  EXPECT_EQ(client().put({"A"}, plain("a")), Reason::none);
  EXPECT_EQ(entries("Q").at(0).envelope.priority, 7);
  EXPECT_EQ(client().get("A"), "a");
  const auto waiting = client().start_get("A", {.wait = 1h});
  alter_queue("A", [](auto& alias) { alias.put_inhibited = alias.get_inhibited = true; });
  run();
  EXPECT_EQ(waiting->text, as_text(Reason::get_inhibited));
  EXPECT_EQ(client().put("A", {"b"}), Reason::put_inhibited);
  EXPECT_EQ(client().put("Q", {"b"}), Reason::none);
}

TEST_F(Routing, AliasMustLeadToALocalOrRemoteQueue) {
  define(QueueDefinition{.name = "LOST", .type = QueueType::alias, .target = "NONE"});
  define(QueueDefinition{.name = "LOOP", .type = QueueType::alias, .target = "LOOP"});
  EXPECT_EQ(client().put("LOST", {"a"}), Reason::unknown_alias_base_q);
  EXPECT_EQ(client().put("LOOP", {"a"}), Reason::alias_base_q_type_error);
  EXPECT_EQ(client().open({.address = {"LOST"}}), Reason::none);
}

TEST_F(Routing, AliasOfATopicPublishes) {
  define(topic_object("JUDO", "sport/judo"));
  define(QueueDefinition{.name = "A", .type = QueueType::alias, .target = "JUDO", .target_type = TargetType::topic});
  subscribe(wanting("sport/#", "Q"));
  put("A", {"gold"});
  EXPECT_EQ(contents("Q"), "gold");
  EXPECT_EQ(client().open({.address = {"A"}, .input = InputMode::shared}), Reason::option_not_valid_for_type);
}

TEST_F(Routing, RemoteDestinationsGoThroughATransmissionQueue) {
  define(QueueDefinition{.name = "QM2", .transmission = true});
  define(QueueDefinition{.name = "R", .type = QueueType::remote, .remote_name = "FAR", .remote_q_mgr = "QM2"});
  define(QueueDefinition{.name = "OTHER", .type = QueueType::remote, .remote_q_mgr = "QM2"});
  put("R", {"a"});
  EXPECT_EQ(client().put({"X", "QM2"}, Letter{"b"}.draft()), Reason::none);
  EXPECT_EQ(client().put({"X", "OTHER"}, Letter{"c"}.draft()), Reason::none);
  EXPECT_EQ(client().put({"X", "QM3"}, Letter{"d"}.draft()), Reason::unknown_remote_q_mgr);
  EXPECT_EQ(client().put({"X", "Q"}, Letter{"d"}.draft()), Reason::xmit_q_usage_error);
  alter_queue_manager([](auto& q_mgr) { q_mgr.default_transmission_queue = "QM2"; });
  EXPECT_EQ(client().put({"X", "QM3"}, Letter{"d"}.draft()), Reason::none);
  EXPECT_EQ(contents("QM2"), "FAR@QM2(a) X@QM2(b) X@QM2(c) X@QM3(d)");
  EXPECT_EQ(client().put("R", {.body = "e", .deferred = true}), Reason::option_not_valid_for_type);
}

Draft reported(const Letter& letter) {
  Draft draft = letter.draft();
  draft.envelope.report_arrival = draft.envelope.report_delivery = draft.envelope.report_expiry = true;
  return draft;
}

TEST_F(Reports, ArrivalAndDeliveryShareTheUnitOfWork) {
  EXPECT_EQ(client().put({"Q"}, reported({"a"}), {.syncpoint = true}), Reason::none);
  EXPECT_EQ(contents("REPORTS"), "");
  client().session.commit();
  EXPECT_EQ(client().get("Q", {.mode = GetRequest::Mode::browse_first}), "a");
  EXPECT_EQ(client().get("Q", {.syncpoint = in_unit}), "a");
  client().session.back_out();
  EXPECT_EQ(contents("REPORTS"), "coa(a)");
  EXPECT_EQ(client().get("Q"), "a");
  EXPECT_EQ(contents("REPORTS"), "coa(a) cod(a)");
}

TEST_F(Reports, ExpiryIsReportedWithNoGetter) {
  EXPECT_EQ(client().put({"Q"}, reported({.body = "a", .expires = after(1s)})), Reason::none);
  advance(999ms);
  EXPECT_EQ(depth("Q"), 1U);
  advance(1ms);
  EXPECT_EQ(depth("Q"), 0U);
  EXPECT_EQ(contents("REPORTS"), "coa(a) expired(a)");
}

TEST_F(Reports, AreDeadLetteredIfTheyCannotBePut) {
  alter_queue("REPORTS", [](auto& queue) { queue.max_depth = 0; });
  EXPECT_EQ(client().put({"Q"}, reported({"a"})), Reason::none);
  EXPECT_EQ(contents(dead_letters), "REPORTS:2053(coa(a))");
  EXPECT_EQ(warnings.size(), 1U);
}

TEST_F(Deferring, HidesUntilActivatedOrCancelled) {
  for (const std::uint8_t id : {'a', 'b'}) {
    Draft draft = Letter{std::string(1, static_cast<char>(id))}.draft();
    draft.envelope.msg_id = {{id}};
    EXPECT_EQ(client().put({"Q"}, std::move(draft), {.deferred = true}), Reason::none);
  }
  EXPECT_EQ(contents("Q"), "");
  EXPECT_EQ(reason_of(client().session.settle_deferred({{'a'}}, false)), Reason::none);
  EXPECT_EQ(reason_of(client().session.settle_deferred({{'b'}}, true)), Reason::none);
  EXPECT_EQ(reason_of(client().session.settle_deferred({{'a'}}, true)), Reason::no_msg_available);
  EXPECT_EQ(contents("Q"), "b");
  EXPECT_EQ(depth("Q"), 1U);
}

TEST_F(Deferring, CanBeSettledBeforeItsUnitCommits) {
  for (const std::uint8_t id : {'a', 'b', 'c'}) {
    Draft draft = Letter{.body = std::string(1, static_cast<char>(id)), .persistent = true}.draft();
    draft.envelope.msg_id = {{id}};
    EXPECT_EQ(client().put({"Q"}, std::move(draft), {.syncpoint = true, .deferred = true}), Reason::none);
  }
  EXPECT_EQ(reason_of(client().session.settle_deferred({{'a'}}, true)), Reason::none);
  EXPECT_EQ(reason_of(client().session.settle_deferred({{'b'}}, false)), Reason::none);
  EXPECT_EQ(contents("Q"), "");
  client().session.commit();
  sync();
  EXPECT_EQ(contents("Q"), "a");
  restart();
  EXPECT_EQ(contents("Q"), "a c");
}

TEST_F(Deferring, ABackOutForgetsOnlyItsOwnOfTwoWithOneId) {
  for (const auto& [kept, undone] : {std::pair("Q", "Q2"), std::pair("Q2", "Q")}) {
    Draft draft = Letter{"a"}.draft();
    draft.envelope.msg_id = {{'a'}};
    EXPECT_EQ(client().put({kept}, draft, {.deferred = true}), Reason::none);
    EXPECT_EQ(client().put({undone}, draft, {.syncpoint = true, .deferred = true}), Reason::none);
    disconnect();
    EXPECT_EQ(client().drain(kept), "a");
    EXPECT_EQ(depth(undone), 0U);
  }
}

TEST_F(Deferring, ACommandCanBeSettledByAnotherSession) {
  Draft draft = Letter{"a"}.draft();
  draft.envelope.msg_id = {{'a'}};
  EXPECT_EQ(client().put({std::string(names::control_queue)}, std::move(draft), {.deferred = true}), Reason::none);
  EXPECT_EQ(reason_of(client(1).session.settle_deferred({{'a'}}, false)), Reason::none);
  disconnect();
  EXPECT_EQ(depth(names::control_queue), 0U);
}

TEST_F(Deferring, EndsWithTheSessionOrTheRun) {
  put("Q", {.body = "a", .deferred = true});
  disconnect();
  EXPECT_EQ(contents("Q"), "a");
  put("Q", {.body = "b", .persistent = true, .deferred = true});
  sync();
  restart();
  EXPECT_EQ(contents("Q"), "b");
  EXPECT_EQ(depth("Q"), 1U);
}

static_assert(!std::is_default_constructible_v<Principal> && !std::is_default_constructible_v<Draft>);

using Accepting = BrokerTest;

TEST_F(Accepting, RefusesWhatTheStoreCouldNotLoadWhoeverBringsIt) {
  const std::pair<Letter, Reason> cases[] = {{{.priority = -5}, Reason::priority_error},
                                             {{.priority = 10}, Reason::priority_error},
                                             {{.expires = {}}, Reason::expiry_error}};
  for (const Source source : {Source::outside, Source::broker}) {
    for (const auto& [letter, reason] : cases) {
      UnitOfWork unit(core());
      EXPECT_EQ(reason_of(accept(unit, {letter.draft(), Address{"Q"}, Principal::queue_manager(), source})), reason);
    }
  }
  EXPECT_EQ(depth("Q"), 0U);
}

TEST_F(Deferring, CountsTowardsMaxDepth) {
  alter_queue("Q", [](auto& queue) { queue.max_depth = 1; });
  put("Q", {.body = "a", .deferred = true});
  EXPECT_EQ(client().put("Q", {.body = "b", .deferred = true}), Reason::q_full);
}

}  // namespace
}  // namespace psgate::broker
