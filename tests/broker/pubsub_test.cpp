// Who gets a publication, and what it looks like.
#include "tests/broker/rig.hpp"

namespace psgate::broker {
namespace {

using namespace std::chrono_literals;
using TopicTree = BrokerTest;
using Subscribing = BrokerTest;
using Publishing = BrokerTest;
using Retaining = BrokerTest;
using Watching = BrokerTest;

template <class Change>
SubscriptionDefinition wanting(std::string topic, std::string queue, const Change& change) {
  SubscriptionDefinition definition = broker::wanting(std::move(topic), std::move(queue));
  change(definition);
  return definition;
}
using broker::wanting;

void durable(SubscriptionDefinition& definition) { definition.durable = Durable::yes; }
void managed(SubscriptionDefinition& definition) { definition.destination_class = DestinationClass::managed; }
void by_character(SubscriptionDefinition& definition) { definition.wildcards = Wildcards::characters; }

TEST_F(TopicTree, InheritsEachAttributeFromTheNearestAncestorThatSetsIt) {
  define(topic_object("A", "/a", {.default_priority = 3, .durability = Durability::inhibited}));
  define(topic_object("C", "/a/b/c", {.default_priority = 5, .default_persistence = Persistence::yes}));
  EXPECT_EQ(core().topics.resolve("/a/b/c/d").durability, Durability::inhibited);
  EXPECT_EQ(core().topics.resolve("/ab").durability, Durability::allowed);
  subscribe(wanting("#", "Q"));
  for (const char* topic : {"a", "/a/b", "/a/b/c/"}) {
    UnitOfWork unit(core());
    EXPECT_EQ(reason_of(publish_on(unit, plain(), {{topic}})), Reason::none);
    unit.commit();
  }
  sync();
  std::string seen;
  for (const Entry& entry : entries("Q")) {
    seen += fmt::format("{}{} ", int{entry.envelope.priority}, entry.envelope.persistent() ? "P" : "");
  }
  EXPECT_EQ(seen, "5P 3 0 ");
}

TEST_F(TopicTree, RefusesBadDefinitions) {
  define(topic_object("A", "a"));
  EXPECT_EQ(reason_of(core().catalog.define(topic_object("B", "a"))), Reason::topicstr_already_exists);
  EXPECT_EQ(reason_of(core().catalog.define(topic_object("B", ""))), Reason::topic_string_error);
  EXPECT_EQ(reason_of(core().catalog.alter(topic_object("A", "b"))), Reason::attr_value_fixed);
  EXPECT_EQ(reason_of(core().catalog.alter(topic_object(std::string(names::base_topic), ""))),
            Reason::attr_value_error);
}

TEST_F(TopicTree, JoinsWithOneSlashAndKeepsEmptyLevels) {
  define(topic_object("JUDO", "judo/"));
  const auto under = [](const char* object) { return [=](auto& wanted) { wanted.topic_object = object; }; };
  EXPECT_EQ(subscribe(wanting("/men", "Q", under("JUDO"))).topic_string, "judo///men");
  EXPECT_EQ(subscribe(wanting("", "Q", under("JUDO"))).topic_string, "judo/");
  EXPECT_EQ(reason_of(client().session.subscribe(wanting("a", "Q", under("NONE")))), Reason::unknown_object_name);
  for (const char* topic : {"judo", "judo/", "judo/men", "judo///men"}) publish(topic, {topic});
  EXPECT_EQ(contents("Q"), "judo/ judo///men");
}

TEST_F(TopicTree, BlocksWildcardsFromAbove) {
  TopicDefinition blocked = topic_object("B", "a/b");
  blocked.wildcard = WildcardRule::block;
  define(blocked);
  for (const char* topic : {"a/b", "a/b/c", "a/x"}) publish(topic, {.body = topic, .retain = true});
  const std::pair<SubscriptionDefinition, std::string_view> cases[] = {{wanting("#", "Q"), "a/x"},
                                                                       {wanting("a/+/c", "Q"), ""},
                                                                       {wanting("a/b/#", "Q"), "a/b a/b/c"},
                                                                       {wanting("a/b/c", "Q"), "a/b/c"},
                                                                       {wanting("a/*", "Q", by_character), "a/x"},
                                                                       {wanting("a/b/*", "Q", by_character), "a/b/c"}};
  for (const auto& [wanted, topics] : cases) {
    SCOPED_TRACE(wanted.topic_string);
    subscribe(wanted, 1);
    EXPECT_EQ(client().drain("Q"), topics);
    for (const char* topic : {"a/b", "a/b/c", "a/x"}) publish(topic, {topic});
    EXPECT_EQ(client().drain("Q"), topics);
    disconnect(1);
  }
}

TEST_F(TopicTree, InhibitsPublishingSubscribingAndDurability) {
  define(topic_object("P", "p", {.publishing = Gate::disabled}));
  define(topic_object("OPEN", "p/open", {.publishing = Gate::enabled}));
  define(topic_object("S", "s", {.subscribing = Gate::disabled}));
  define(topic_object("D", "d", {.durability = Durability::inhibited}));
  EXPECT_EQ(client().publish("p/x", {}), Reason::put_inhibited);
  EXPECT_EQ(client().publish("p/open/x", {}), Reason::none);
  EXPECT_EQ(reason_of(client().session.subscribe(wanting("s/#", "Q"))), Reason::sub_inhibited);
  EXPECT_EQ(reason_of(client().session.subscribe(wanting("d/x", "Q", durable))), Reason::durability_not_allowed);
  subscribe(wanting("d/x", "Q"));
  alter_queue_manager([](auto& q_mgr) { q_mgr.pubsub_mode = PubSubMode::disabled; });
  EXPECT_EQ(client().publish("a", {}), Reason::pubsub_inhibited);
  EXPECT_EQ(reason_of(client().session.subscribe(wanting("a", "Q"))), Reason::pubsub_inhibited);
}

TEST_F(TopicTree, ForgetsAnIdleStringAfterTreelife) {
  alter_queue_manager([](auto& q_mgr) { q_mgr.tree_life_seconds = 10; });
  define(topic_object("KEPT", "kept"));
  for (const char* topic : {"idle", "busy", "kept"}) publish(topic, {});
  advance(9s);
  publish("busy", {});
  advance(1s);
  EXPECT_EQ(core().topics.lately_used(""), std::vector<std::string>{"busy"});
}

TEST_F(Subscribing, RefusesWhatCouldNeverWorkAndLeavesNothing) {
  const auto named = [](auto& wanted) { wanted.name = "S"; };
  subscribe(wanting("a", "Q", named));
  const std::size_t queues = core().catalog.queues().size();
  const std::pair<SubscriptionDefinition, Reason> cases[] = {
      {wanting("b", "Q", named), Reason::sub_already_exists},
      {wanting("", "Q"), Reason::topic_string_error},
      {wanting(std::string(longest_text + 1, 'a'), "Q"), Reason::topic_string_error},
      {wanting("100%", "Q", by_character), Reason::topic_string_error},
      {wanting("%%%a*", "Q", by_character), Reason::topic_string_error},
      {wanting("a", "NONE"), Reason::unknown_object_name},
      {wanting("a", std::string(names::default_model)), Reason::q_type_error},
      {wanting("a", std::string(names::default_stream)), Reason::q_type_error},
      {wanting("a", "", [](auto& wanted) { managed(wanted), wanted.selector = "=="; }), Reason::selector_syntax_error}};
  for (const auto& [wanted, reason] : cases) {
    EXPECT_EQ(reason_of(client().session.subscribe(wanted)), reason) << wanted.topic_string.substr(0, 9);
  }
  EXPECT_EQ(core().subscriptions.count(), 1U);
  EXPECT_EQ(core().catalog.queues().size(), queues);
  subscribe(wanting("100%%%?%*", "Q", by_character));
}

TEST_F(Subscribing, OnlyADurableOneOutlivesItsSession) {
  const auto lasting = subscribe(wanting("a", "", [](auto& wanted) { managed(wanted), durable(wanted); }), 1);
  const auto passing = subscribe(wanting("a", "", managed), 1);
  subscribe(wanting("a", "Q"), 1);
  publish("a", {"1"});
  EXPECT_EQ(contents(passing.destination), "1");
  disconnect(1);
  publish("a", {"2"});
  EXPECT_EQ(contents(lasting.destination), "1 2");
  EXPECT_EQ(contents("Q"), "1");
  EXPECT_FALSE(core().catalog.queue(passing.destination));
  client().session.unsubscribe(lasting.number);
  EXPECT_FALSE(core().catalog.queue(lasting.destination));
}

TEST_F(Subscribing, EndsAtItsExpiryWithItsManagedQueue) {
  const auto expiring = subscribe(wanting("a", "", [&](auto& wanted) { managed(wanted), wanted.expires = after(1s); }));
  advance(999ms);
  EXPECT_TRUE(core().subscriptions.find(expiring.number));
  advance(1ms);
  EXPECT_FALSE(core().subscriptions.find(expiring.number));
  EXPECT_FALSE(core().catalog.queue(expiring.destination));
}

TEST_F(Subscribing, EndsWithItsTemporaryQueue) {
  ASSERT_EQ(client(1).open({.address = {std::string(names::default_model)}, .dynamic_name = "TEMP"}), Reason::none);
  EXPECT_EQ(reason_of(client().session.subscribe(wanting("a", "TEMP", durable))), Reason::q_type_error);
  subscribe(wanting("a", "TEMP"));
  publish("a", {.body = "1", .persistent = true});
  EXPECT_FALSE(entries("TEMP").at(0).envelope.persistent());
  disconnect(1);
  EXPECT_EQ(core().subscriptions.count(), 0U);
}

TEST_F(Subscribing, AlteringChangesNothingAlreadyQueuedAndCanBeBackedOut) {
  auto changed = subscribe(wanting("a", "Q", [](auto& wanted) { wanted.user_data = "old"; }));
  publish("a", {"1"});
  changed.user_data = "new";
  UnitOfWork unit(core());
  for (const bool keep : {false, true}) {
    EXPECT_EQ(reason_of(core().subscriptions.alter(unit, changed)), Reason::none);
    keep ? static_cast<void>(unit.commit()) : unit.back_out();
    publish("a", {"2"});
  }
  std::string seen;
  for (const Entry& entry : entries("Q")) seen += entry.delivery->style->user_data + " ";
  EXPECT_EQ(seen, "old old new ");
}

TEST_F(Publishing, GivesEachSubscriptionItsOwnEnvelope) {
  alter_queue("Q", [](auto& queue) { queue.default_priority = 2; });
  subscribe(wanting("a", "Q", [](auto& wanted) { wanted.correl_id = correl(1); }));
  subscribe(wanting("a", "Q", [](auto& wanted) { wanted.priority = Envelope::priority_as_destination; }));
  subscribe(wanting("a", "Q", [](auto& wanted) { wanted.priority = 8, wanted.persistence = Persistence::yes; }));
  EXPECT_EQ(client().publish("a", {.priority = 5, .expires = after(1s)}, {.suppress_reply_to = true}), Reason::none);
  sync();
  const std::vector<Entry> copies = entries("Q");
  ASSERT_EQ(copies.size(), 3U);
  EXPECT_TRUE(copies[0].envelope.priority == 8 && copies[0].envelope.persistent());
  EXPECT_TRUE(copies[1].envelope.priority == 5 && copies[1].envelope.correl_id == correl(1));
  EXPECT_TRUE(copies[2].envelope.priority == 2 && copies[2].delivery->suppress_reply_to);
  EXPECT_TRUE(copies[0].envelope.correl_id != copies[2].envelope.correl_id);
  EXPECT_TRUE(copies[0].envelope.msg_id != copies[1].envelope.msg_id);
  advance(1s);
  EXPECT_EQ(depth("Q"), 0U);
}

TEST_F(Publishing, NeedsATopic) {
  UnitOfWork unit(core());
  EXPECT_EQ(reason_of(publish_on(unit, plain(), {})), Reason::topic_string_error);
  EXPECT_EQ(client().publish("", {}), Reason::topic_string_error);
  EXPECT_EQ(client().publish(std::string(longest_text + 1, 'a'), {}), Reason::topic_string_error);
}

TEST_F(Publishing, GivesAGroupOneCopy) {
  for (const char* pattern : {"a/#", "a/+"}) {
    subscribe(wanting(pattern, "Q", [](auto& wanted) { wanted.grouped = true, wanted.correl_id = correl(1); }));
    subscribe(wanting(pattern, "Q2"));
  }
  publish("a/b", {"1"});
  EXPECT_EQ(contents("Q"), "1");
  EXPECT_EQ(contents("Q2"), "1 1");
}

TEST_F(Publishing, IsInterceptedAtTheHighestLevelAndRetainedAtTheLast) {
  subscribe(wanting("a", "Q", [](auto& wanted) { wanted.level = 7; }));
  subscribe(wanting("a", "Q2"));
  subscribe(wanting("#", "REPORTS", [](auto& wanted) { wanted.level = 0; }));
  publish("a", {.body = "7", .retain = true, .pub_level = 7});
  EXPECT_EQ(core().retained.find("a"), nullptr);
  publish("a", {.body = "6", .retain = true, .pub_level = 6});
  publish("b", {"unclaimed"});
  subscribe(wanting("a", "Q", [](auto& wanted) { wanted.level = 5; }));
  EXPECT_EQ(contents("Q"), "7");
  EXPECT_EQ(contents("Q2"), "6");
  EXPECT_EQ(contents("REPORTS"), "unclaimed");
  EXPECT_NE(core().retained.find("a"), nullptr);
}

TEST_F(Publishing, SkipsThePublishersOwnAndThoseThatSelectOtherwise) {
  subscribe(wanting("a", "Q"));
  subscribe(wanting("a", "Q2", [](auto& wanted) { wanted.selector = "colour <> 'red'"; }), 1);
  const auto is_own = [&](const Subscription& other) { return other.session == client().session.id(); };
  for (const char* colour : {"red", "", "blue"}) {
    EXPECT_EQ(client().publish("a", {.body = colour, .colour = colour}, {.is_own = is_own}), Reason::none);
  }
  EXPECT_EQ(depth("Q"), 0U);
  EXPECT_EQ(depth("Q2"), 1U);
  EXPECT_EQ(contents("Q2"), "blue");
}

TEST_F(Publishing, StaysOnItsStreamAndHidesThePrefix) {
  subscribe(wanting("sport/*", "Q", [](auto& wanted) {
    by_character(wanted);
    wanted.stream = "SPORT";
    wanted.prefix_size = 6;
  }));
  UnitOfWork unit(core());
  for (const char* stream : {"SPORT", "OTHER"}) {
    EXPECT_EQ(reason_of(publish_on(unit, Letter{stream}.draft(), {{"sport/judo"}, stream})), Reason::none);
  }
  unit.commit();
  EXPECT_EQ(contents("Q"), "SPORT");
  EXPECT_EQ(entries("Q").at(0).delivery->topics.at(0), "judo");
}

TEST_F(Publishing, UnderSyncpointAppearsAtCommitInOrderForThoseMatchedAtPut) {
  subscribe(wanting("a", "Q"));
  publish("a", {.body = "lost", .syncpoint = true, .retain = true});
  client().session.back_out();
  for (const char* body : {"1", "2"}) publish("a", {.body = body, .syncpoint = true});
  subscribe(wanting("a", "Q2"), 1);
  EXPECT_EQ(client(1).publish("a", {"passing"}), Reason::none);
  client().session.commit();
  EXPECT_EQ(contents("Q"), "passing 1 2");
  EXPECT_EQ(contents("Q2"), "passing");
}

TEST_F(Publishing, IsAllOrNothingAsTheTopicSays) {
  alter_queue("Q2", [](auto& queue) { queue.max_depth = 0; });
  int topics = 0;
  for (const MustReach rule : {MustReach::all, MustReach::all_durable, MustReach::all_available}) {
    for (const bool persistent : {false, true}) {
      for (const Durable failing : {Durable::yes, Durable::no}) {
        const std::string topic = fmt::format("T{}", ++topics);
        SCOPED_TRACE(topic);
        TopicPolicy policy{.dead_lettering = Gate::disabled};
        (persistent ? policy.persistent_delivery : policy.non_persistent_delivery) = rule;
        define(topic_object(topic, topic, policy));
        subscribe(wanting(topic, "Q"));
        subscribe(wanting(topic, "Q2", [&](auto& wanted) { wanted.durable = failing; }));
        const bool fails = rule == MustReach::all || (rule == MustReach::all_durable && failing == Durable::yes);
        EXPECT_EQ(client().publish(topic, {.body = "1", .persistent = persistent, .retain = true}),
                  fails ? Reason::publication_failure : Reason::none);
        sync();
        EXPECT_EQ(client().drain("Q"), fails ? "" : "1");
        EXPECT_EQ(core().retained.find(topic) == nullptr, fails);
      }
    }
  }
  EXPECT_EQ(warnings.size(), 6U);
}

TEST_F(Publishing, CountsADeadLetteredCopyAsDelivered) {
  define(topic_object("A", "a", {.dead_lettering = Gate::enabled}));
  subscribe(wanting("a", "Q", durable));
  alter_queue("Q", [](auto& queue) { queue.put_inhibited = true; });
  publish("a", {.body = "1", .persistent = true});
  sync();
  EXPECT_EQ(contents(dead_letters), "Q:2051(1)");
  alter_queue_manager([](auto& q_mgr) { q_mgr.dead_letter_queue = ""; });
  EXPECT_EQ(client().publish("a", {.body = "2", .persistent = true}), Reason::publication_failure);
}

TEST_F(Retaining, SendsTheLastOfEachTopicUnlessOnlyNewOnesAreWanted) {
  for (const auto& [topic, body] : {std::pair("a/1", "old"), {"a/2", "x"}, {"a/1", "y"}, {"b", "z"}}) {
    publish(topic, {.body = body, .retain = true});
  }
  subscribe(wanting("a/#", "Q"));
  EXPECT_EQ(reason_of(client().session.subscribe(wanting("a/#", "Q2"), true)), Reason::none);
  publish("a/1", {.body = "new", .retain = true});
  EXPECT_EQ(contents("Q"), "x y new");
  EXPECT_EQ(contents("Q2"), "new");
  EXPECT_TRUE(entries("Q").front().delivery->retained);
  EXPECT_FALSE(entries("Q").back().delivery->retained);
}

TEST_F(Retaining, SendsOnlyOnRequestIfAsked) {
  publish("a/1", {.body = "1", .retain = true});
  const auto asking =
      subscribe(wanting("a/#", "Q", [](auto& wanted) { wanted.publications = Publications::on_request; }));
  publish("a/2", {.body = "2", .retain = true});
  EXPECT_EQ(contents("Q"), "");
  UnitOfWork unit(core());
  EXPECT_EQ(CatchUp(core()).send(unit, {{core().subscriptions.find(asking.number)}}).value(), 2U);
  EXPECT_EQ(CatchUp(core()).send(unit, {{core().subscriptions.find(asking.number)}, Pattern{"+/2"}}).value(), 1U);
  unit.commit();
  EXPECT_EQ(contents("Q"), "1 2 2");
}

TEST_F(Watching, ShowsOnlyWhatIsCommitted) {
  std::vector<std::string> shown;
  broker().on_publication([&](const Entry& one) { shown.push_back(one.delivery->topics.front()); });
  publish("backed/out", {.syncpoint = true});
  client().session.back_out();
  publish("committed", {.syncpoint = true});
  EXPECT_TRUE(shown.empty());
  client().session.commit();
  EXPECT_EQ(shown, std::vector<std::string>{"committed"});
  broker().on_publication(nullptr);
}

TEST_F(Retaining, EndsByDeletionOrExpiry) {
  publish("a/deleted", {.persistent = true, .retain = true});
  publish("a/expired", {.persistent = true, .retain = true, .expires = after(1s)});
  UnitOfWork unit(core());
  EXPECT_TRUE(core().retained.remove(unit, {{"+/deleted"}}));
  unit.commit();
  advance(1s);
  subscribe(wanting("#", "Q"));
  sync();
  EXPECT_EQ(depth("Q"), 0U);
  EXPECT_TRUE(store.messages.empty());
}

}  // namespace
}  // namespace psgate::broker
