// Each command and option doing its work.
#include "tests/gateway/rig.hpp"

namespace psgate::gateway::subscription_test {
namespace {

using namespace codec::reg_options;
using codec::pub_options::retain;

class Subscribing : public CommandRig {
 protected:
  static Command named(Command command, const std::string& identity = {}, std::string name = "N") {
    command.sub_name = std::move(name);
    if (!identity.empty()) command.sub_identities = {identity};
    return command;
  }
  static Command update(std::string topic) {
    Command command = reg(std::move(topic));
    command.verb = Verb::req_update;
    return command;
  }
};
FOR_EACH_DIALECT(Subscribing);

TEST_P(Subscribing, LastsFromRegSubToDeregSubAndThroughARestart) {
  EXPECT_EQ(run(reg(under("a"), local | duplicates_ok)), Reason::none);
  EXPECT_EQ(run(reg(under("a"))), Reason::none);
  crash_and_restart();
  EXPECT_EQ(publish("a/b/c"), Reason::none);
  EXPECT_EQ(publish("b/a"), Reason::none);
  EXPECT_EQ(topics(), Texts{"a/b/c"});
  EXPECT_EQ(run(dereg("a/b/c")), Reason::not_registered);
  EXPECT_EQ(run(dereg(under("a"))), Reason::none);
  crash_and_restart();
  EXPECT_EQ(publish("a/b"), Reason::none);
  EXPECT_EQ(topics(), Texts{});
}

TEST_P(Subscribing, KeepsToItsOwnWildcards) {
  Command command = reg("a/?");
  command.topics.emplace_back("b/+");
  EXPECT_EQ(run(command), Reason::none);
  EXPECT_EQ(publish("a/x"), Reason::none);
  EXPECT_EQ(publish("b/x"), Reason::none);
  EXPECT_EQ(topics(), Texts{is_v6() ? "a/x" : "b/x"});
}

TEST_P(Subscribing, OverlapGivesOneCopyInV6AndOneEachInV7) {
  EXPECT_EQ(run(reg(under("a"))), Reason::none);
  EXPECT_EQ(run(reg("a/x")), Reason::none);
  EXPECT_EQ(run({.topics = {"a/x", "a/y", "b"}}), Reason::none);
  EXPECT_EQ(topics(), (is_v6() ? Texts{"a/x,a/y"} : Texts{"a/x", "a/x", "a/y"}));
}

TEST_P(Subscribing, SharesAQueueByCorrelId) {
  EXPECT_EQ(run(reg("t", correl_as_id)), Reason::correl_id_error);
  EXPECT_EQ(run(reg("t", correl_as_id), {.correl_id = id('1')}), Reason::none);
  EXPECT_EQ(run(reg("t", correl_as_id), {.correl_id = id('2')}), Reason::none);
  EXPECT_EQ(run(dereg("t")), Reason::not_registered);
  EXPECT_EQ(run(dereg("t", correl_as_id), {.correl_id = id('1')}), Reason::none);
  EXPECT_EQ(publish("t"), Reason::none);
  EXPECT_EQ(only("SUB").md.correl_id, id('2'));
}

TEST_P(Subscribing, DefaultsToTheReplyQueueAndEndsWithATemporaryOne) {
  client::Connection& subscriber = connect();
  const auto queue =
      subscriber.open_queue({.object_name = "SYSTEM.DEFAULT.MODEL.QUEUE"}, wire::open_options::input_as_q_def).value();
  EXPECT_EQ(
      put(control_queue, encode({.verb = Verb::reg_sub, .topics = {"t"}}, GetParam()), {.reply_to_q = queue.name}),
      Reason::none);
  EXPECT_EQ(publish("t", 0, {.persistence = mqper_persistent}), Reason::none);
  EXPECT_EQ(subscriber.get(queue, {}).value().md.persistence, mqper_not_persistent);
  drop(subscriber);
  EXPECT_EQ(broker().subscriptions().count(), 0U);
}

TEST_P(Subscribing, ExpiresWithItsCommandEvenAcrossARestart) {
  EXPECT_EQ(run(reg("t"), {.expiry = 50}), Reason::none);
  advance(4s);
  crash_and_restart();
  EXPECT_EQ(publish("t"), Reason::none);
  advance(1s);
  EXPECT_EQ(publish("t"), Reason::none);
  EXPECT_EQ(topics(), Texts{"t"});
  EXPECT_EQ(run(dereg("t")), Reason::not_registered);
}

TEST_P(Subscribing, ChoosesPersistence) {
  define("ALTER QLOCAL(SUB) DEFPSIST(YES)");
  const std::tuple<std::int32_t, int, int> cases[] = {
      {0, mqper_not_persistent, mqper_not_persistent},
      {0, mqper_persistent, mqper_persistent},
      {persistent, mqper_not_persistent, mqper_persistent},
      {non_persistent, mqper_persistent, mqper_not_persistent},
      {persistent_as_publish, mqper_not_persistent, mqper_not_persistent},
      {persistent_as_queue, mqper_not_persistent, mqper_persistent}};
  for (const auto& [option, published, delivered] : cases) {
    EXPECT_EQ(run(reg("t", option)), Reason::none);
    EXPECT_EQ(publish("t", 0, {.persistence = published}), Reason::none);
    EXPECT_EQ(only("SUB").md.persistence, delivered) << option;
  }
}

TEST_P(Subscribing, GetsRetainedPublicationsOnceUnlessItDeclines) {
  EXPECT_EQ(publish("a/1", retain), Reason::none);
  EXPECT_EQ(publish("a/2", retain), Reason::none);
  EXPECT_EQ(publish("a/1", retain), Reason::none);
  EXPECT_EQ(publish("a/3"), Reason::none);
  EXPECT_EQ(run(reg(under("a"))), Reason::none);
  EXPECT_EQ(run(reg(under("a"))), Reason::none);
  EXPECT_EQ(topics(), (Texts{"a/2", "a/1"}));
  EXPECT_EQ(run(dereg(under("a"))), Reason::none);
  EXPECT_EQ(run(reg(under("a"), new_pubs_only)), Reason::none);
  EXPECT_EQ(topics(), Texts{});
}

TEST_P(Subscribing, IsToldOfRetentionOnlyIfItAsks) {
  EXPECT_EQ(publish("a", retain), Reason::none);
  EXPECT_EQ(publish("b", retain), Reason::none);
  EXPECT_EQ(run(reg("a", inform_if_retained)), Reason::none);
  EXPECT_EQ(run(reg("b")), Reason::none);
  EXPECT_EQ(publish("a", retain), Reason::none);
  std::vector<int> options;
  for (const Message& message : drain("SUB"))
    options.push_back(codec::decode_command(message.payload())->command.pub_options);
  EXPECT_EQ(options, (std::vector{codec::pub_options::is_retained, 0, 0}));
}

TEST_P(Subscribing, RetainedSurvivesARestartOnlyIfPersistent) {
  EXPECT_EQ(publish("a/kept", retain, {.persistence = mqper_persistent}), Reason::none);
  EXPECT_EQ(publish("a/lost", retain, {.persistence = mqper_not_persistent}), Reason::none);
  crash_and_restart();
  EXPECT_EQ(run(reg(under("a"))), Reason::none);
  EXPECT_EQ(topics(), Texts{"a/kept"});
}

TEST_P(Subscribing, OnRequestGetsOnlyWhatItAsksFor) {
  EXPECT_EQ(run(update(under("a"))), Reason::not_registered);
  EXPECT_EQ(run(reg(under("a"), pub_on_request_only)), Reason::none);
  EXPECT_EQ(run(update(under("a"))), Reason::no_retained_msg);
  EXPECT_EQ(publish("a/1", retain), Reason::none);
  EXPECT_EQ(publish("a/2", retain), Reason::none);
  EXPECT_EQ(topics(), Texts{});
  EXPECT_EQ(run(update(under("a"))), Reason::none);
  EXPECT_EQ(topics(), (Texts{"a/1", "a/2"}));
  EXPECT_EQ(run(update("a/2")), is_v6() ? Reason::none : Reason::not_registered);
  EXPECT_EQ(topics(), is_v6() ? Texts{"a/2"} : Texts{});
  EXPECT_EQ(run(update("b")), Reason::not_registered);
}

TEST_P(Subscribing, DeletePubDropsWhatMatches) {
  EXPECT_EQ(publish("a/1", retain), Reason::none);
  EXPECT_EQ(publish("b/1", retain), Reason::none);
  EXPECT_EQ(run({.verb = Verb::delete_pub, .topics = {under("a")}, .del_options = codec::del_options::local}),
            Reason::none);
  EXPECT_EQ(run(reg(is_v6() ? "*" : "#")), Reason::none);
  EXPECT_EQ(topics(), Texts{"b/1"});
}

TEST_P(Subscribing, OtherSubsOnlySkipsThePublisher) {
  Command other = reg("t");
  other.q_name = "OTHER";
  EXPECT_EQ(run(reg("t", correl_as_id), {.correl_id = id('1')}), Reason::none);
  EXPECT_EQ(run(other), Reason::none);
  const std::int32_t options = codec::pub_options::other_subscribers_only | codec::pub_options::correl_as_id;
  EXPECT_EQ(run({.topics = {"t"}, .pub_options = options, .q_name = "SUB"}, {.correl_id = id('1')}), Reason::none);
  EXPECT_EQ(topics(), Texts{});
  EXPECT_EQ(topics("OTHER"), Texts{"t"});
}

TEST_P(Subscribing, DeregAllTakesOnlyThatSubscribers) {
  Command other = reg("a");
  other.q_name = "OTHER";
  EXPECT_EQ(run(reg("a")), Reason::none);
  EXPECT_EQ(run(reg("b")), Reason::none);
  EXPECT_EQ(run(other), Reason::none);
  EXPECT_EQ(run(dereg("", dereg_all)), Reason::none);
  EXPECT_EQ(run(dereg("", dereg_all)), Reason::not_registered);
  EXPECT_EQ(broker().subscriptions().count(), 1U);
}

TEST_P(Subscribing, AFailedCommandAppliesNothing) {
  Command both = dereg("a");
  both.topics.emplace_back("b");
  EXPECT_EQ(run(reg("a")), Reason::none);
  EXPECT_EQ(run(both), Reason::not_registered);
  EXPECT_EQ(publish("a"), Reason::none);
  EXPECT_EQ(topics(), Texts{"a"});
}

TEST_P(Subscribing, ANameSufficesAndCanMoveTheSubscription) {
  Command moved = named(reg("b"));
  moved.q_name = "OTHER";
  EXPECT_EQ(run(named(reg("a"))), Reason::none);
  EXPECT_EQ(run(moved), Reason::none);
  EXPECT_EQ(run(named(reg("c", no_alter))), Reason::none);
  EXPECT_EQ(publish("a"), Reason::none);
  EXPECT_EQ(publish("b", retain), Reason::none);
  EXPECT_EQ(publish("c"), Reason::none);
  EXPECT_EQ(run(named({.verb = Verb::req_update})), Reason::none);
  EXPECT_EQ(topics("OTHER"), (Texts{"b", "b"}));
  EXPECT_EQ(topics(), Texts{});
  EXPECT_EQ(run(named({.verb = Verb::dereg_sub})), Reason::none);
  EXPECT_EQ(run(named({.verb = Verb::dereg_sub})), Reason::not_registered);
}

TEST_P(Subscribing, AddNameNamesAnUnnamedOne) {
  EXPECT_EQ(run(reg("a")), Reason::none);
  EXPECT_EQ(run(reg("b")), Reason::none);
  EXPECT_EQ(run(named(reg("a"))), Reason::sub_name_error);
  EXPECT_EQ(run(named(reg("a", add_name))), Reason::none);
  EXPECT_EQ(run(named(reg("a", add_name))), Reason::none);
  EXPECT_EQ(run(named(reg("b", add_name))), Reason::sub_name_error);
  EXPECT_EQ(run(named(reg("a"), "", "another")), Reason::duplicate_subscription);
  EXPECT_EQ(broker().subscriptions().count(), 2U);
}

TEST_P(Subscribing, BelongsToItsUserWhateverTheMqmdSays) {
  EXPECT_EQ(run(reg("t")), Reason::none);
  sender = &connect({.user = "bob"});
  EXPECT_EQ(run(reg("t")), Reason::duplicate_identity);
  EXPECT_EQ(run(dereg("t")), is_v6() ? Reason::duplicate_identity : Reason::wrong_user);
  EXPECT_EQ(run(update("t")), is_v6() ? Reason::duplicate_identity : Reason::wrong_user);
  const codec::Message command = encode(dereg("t"), GetParam());
  const Md forged{.next = command.label, .identity = {"alice"}};
  EXPECT_TRUE(sender->put1(control_queue, forged, command.data, wire::common_options::set_all_context));
  EXPECT_EQ(broker().subscriptions().count(), 1U);
}

TEST_P(Subscribing, VariableUserIdLetsAnyoneChangeIt) {
  EXPECT_EQ(run(reg("t", variable_user_id)), Reason::none);
  sender = &connect({.user = "bob"});
  EXPECT_EQ(run(dereg("t")), Reason::not_registered);
  EXPECT_EQ(run(reg("t", variable_user_id)), Reason::none);
  EXPECT_EQ(run(dereg("t", variable_user_id)), Reason::none);
}

TEST_P(Subscribing, IdentitiesJoinAndLeave) {
  EXPECT_EQ(run(named(reg("t", join_shared), "x")), Reason::none);
  EXPECT_EQ(run(named(reg("t", join_shared), "y")), Reason::none);
  const codec::Response again = respond(named(reg("t", join_shared), "x"));
  EXPECT_EQ(std::pair(again.completion, again.reason()), std::pair(codec::Completion::warning, Reason::already_joined));
  EXPECT_EQ(run(named(reg("t", join_exclusive), "x")), Reason::subscription_in_use);
  EXPECT_EQ(run(named(reg("elsewhere", join_shared), "x")), Reason::subscription_in_use);
  EXPECT_EQ(run(named(reg("t"), "z")), Reason::sub_identity_error);
  EXPECT_EQ(run(named(dereg("t"), "z")), Reason::sub_identity_error);
  EXPECT_EQ(run(named(dereg("t"), "y")), Reason::none);
  EXPECT_EQ(run(named(reg("t", join_exclusive), "x")), Reason::none);
  crash_and_restart();
  EXPECT_EQ(run(named(reg("t", join_shared), "y")), Reason::subscription_locked);
  EXPECT_EQ(run(named(reg("t", join_shared), "x")), Reason::none);
  EXPECT_EQ(run(named(reg("t", join_shared), "y")), Reason::none);
  EXPECT_EQ(run(named(dereg("t", leave_only), "x")), Reason::none);
  EXPECT_EQ(run(named(dereg("t", leave_only), "y")), Reason::none);
  EXPECT_EQ(broker().subscriptions().count(), 1U);
  EXPECT_EQ(run(named(reg("t", join_shared), "x")), Reason::none);
  EXPECT_EQ(run(named(dereg("t"), "x")), Reason::none);
  EXPECT_EQ(broker().subscriptions().count(), 0U);
}

TEST_P(Subscribing, FullRespDescribesIt) {
  Command command = named(reg("t", full_response | correl_as_id | join_exclusive | new_pubs_only), "x");
  command.sub_user_data = "some data";
  const Command described = respond(command, {.correl_id = id('1')}).subscription.value();
  EXPECT_EQ(described.topics, Texts{"t"});
  EXPECT_EQ(described.reg_options, correl_as_id | new_pubs_only | locked);
  EXPECT_EQ(described.q_name, "SUB");
  EXPECT_EQ(described.q_mgr_name, "QM1");
  EXPECT_EQ(described.correl_id, "31" + std::string(46, '0'));
  EXPECT_EQ(described.sub_name, "N");
  EXPECT_EQ(described.sub_identities, Texts{"x"});
  EXPECT_EQ(described.sub_user_data, "some data");
  EXPECT_EQ(described.user_id.value_or(""), is_v6() ? "alice" : "");
  EXPECT_EQ(respond(named(dereg("", full_response))).subscription.value().topics, Texts{"t"});
}

class InV6 : public Subscribing {};
INSTANTIATE_TEST_SUITE_P(In, InV6, testing::Values(Dialect::rfh1, Dialect::pcf));

TEST_P(InV6, StreamsStayApart) {
  define(R"(DEFINE QLOCAL(SPORT)
            DEFINE TOPIC(SPORT) TOPICSTR('Sport')
            ALTER NAMELIST(SYSTEM.QPUBSUB.QUEUE.NAMELIST) NAMES(SYSTEM.BROKER.DEFAULT.STREAM, SPORT)
            DEFINE SUB(V7) TOPICSTR('Sport/#') DEST(REPLY) PSPROP(RFH2) REQONLY(YES))");
  Command on_sport = reg("*", include_stream_name), on_default = reg("*");
  on_sport.stream = "SPORT";
  on_default.q_name = "OTHER";
  EXPECT_EQ(run(on_sport), Reason::none);
  EXPECT_EQ(run(on_default), Reason::none);
  EXPECT_EQ(publish("Weather"), Reason::none);
  EXPECT_EQ(put("SPORT", encode({.topics = {"Judo"}}, GetParam())), Reason::none);
  const Message message = only("SUB");
  EXPECT_EQ(codec::decode_command(message.payload())->command,
            (Command{.topics = {"Judo"}, .wildcards = codec::Wildcards::characters, .stream = "SPORT"}));
  EXPECT_EQ(topics("OTHER"), Texts{"Weather"});

  define("DEFINE SUB(LIVE) TOPICOBJ(SPORT) TOPICSTR('#') DEST(OTHER) PSPROP(RFH2)");
  EXPECT_EQ(run({.topics = {"Judo"}, .stream = "SPORT"}), Reason::none);
  EXPECT_EQ(topics("OTHER"), Texts{"Sport/Judo"});
}

TEST_P(InV6, PublishersRegisterAndDeregister) {
  EXPECT_EQ(run({.verb = Verb::reg_pub, .topics = {"t"}, .reg_options = direct_requests | local}), Reason::none);
  EXPECT_EQ(run({.verb = Verb::reg_pub, .topics = {"t"}, .reg_options = anonymous | correl_as_id}),
            Reason::correl_id_error);
  EXPECT_EQ(run({.verb = Verb::reg_pub, .topics = {"t"}, .reg_options = anonymous | direct_requests}),
            Reason::reg_options_error);
  EXPECT_EQ(run({.verb = Verb::dereg_pub, .topics = {"*"}}), Reason::none);
  EXPECT_EQ(run({.verb = Verb::dereg_pub, .reg_options = dereg_all}), Reason::not_registered);
  EXPECT_EQ(run({.verb = Verb::dereg_pub, .topics = {"t"}, .reg_options = dereg_all}), Reason::reg_options_error);
}

TEST_P(InV6, PublicationsCarryTheirOwnFields) {
  const Command sent{.topics = {"t"},
                     .wildcards = codec::Wildcards::characters,
                     .pub_options = codec::pub_options::no_registration,
                     .pub_time = "2026040112000000",
                     .seq_num = 7};
  EXPECT_EQ(run(reg("t", anonymous)), Reason::none);
  EXPECT_EQ(run(sent), Reason::none);
  const Command got = codec::decode_command(only("SUB").payload())->command;
  EXPECT_EQ(std::pair(got.pub_time, got.seq_num), std::pair(sent.pub_time, sent.seq_num));
}

class InRfh2 : public Subscribing {};
INSTANTIATE_TEST_SUITE_P(In, InRfh2, testing::Values(Dialect::rfh2));

TEST_P(InRfh2, SubscriptionPointsArePrefixes) {
  Command command = reg("#");
  command.sub_point = "USD";
  EXPECT_EQ(run(command), Reason::subscription_point_err);
  define("DEFINE TOPIC(USD) TOPICSTR('USD')\nALTER NAMELIST(SYSTEM.QPUBSUB.SUBPOINT.NAMELIST) NAMES(USD)");
  EXPECT_EQ(run(command), Reason::none);
  EXPECT_EQ(run({.topics = {"Gold"}, .sub_point = "USD"}), Reason::none);
  EXPECT_EQ(publish("Silver"), Reason::none);
  EXPECT_EQ(publish("USD/Tin"), Reason::none);
  EXPECT_EQ(topics(), (Texts{"Gold", "Tin"}));
  EXPECT_EQ(run(dereg("#")), Reason::not_registered);
}

TEST_P(InRfh2, FiltersReadEveryKindOfPublication) {
  const auto selects = [&](std::string filter, const codec::Message& publication) {
    Command command = reg("t");
    command.filter = std::move(filter);
    EXPECT_EQ(run(command), Reason::none);
    EXPECT_EQ(put(default_stream, publication, {.priority = 3, .correl_id = id('\xAB')}), Reason::none);
    command.verb = Verb::dereg_sub;
    EXPECT_EQ(run(command), Reason::none);
    return !drain("SUB").empty();
  };
  const auto body = built::nothing(codec::java);
  const auto rfh2 = built::rfh2(codec::java,
                                {"<psc><Command>Publish</Command><Topic>t</Topic></psc>", "<jms><Tms>5</Tms></jms>",
                                 "<usr><n dt='i8'>9007199254740993</n><s>2</s><e></e><z xsi:nil='true'/></usr>"},
                                body);
  for (const char* filter :
       {"n = 9007199254740993", "Root.MQRFH2.usr.s = '2'", "e = '' AND z IS NULL", "JMSTimestamp < 6",
        "Root.MQMD.Priority = 3 AND JMSPriority = 3", "JMSDeliveryMode = 'PERSISTENT'",
        "JMSCorrelationID LIKE 'ID:ab00%'", "MQTopicString = 't'"}) {
    EXPECT_TRUE(selects(filter, rfh2)) << filter;
  }
  for (const char* filter : {"n = 9007199254740992", "s = 2", "NOT (missing = 1)"})
    EXPECT_FALSE(selects(filter, rfh2)) << filter;
  EXPECT_TRUE(
      selects("colour = 'red'", built::rfh1(codec::mainframe, "MQPSCommand Publish MQPSTopic t colour red", body)));
}

TEST_P(InRfh2, RefusesFiltersThatItCannotRun) {
  Command command = reg("t");
  command.filter = "price == 1";
  EXPECT_EQ(run(command), Reason::filter_error);
  command.filter = "Body.Order.Due > CURRENT_DATE";
  EXPECT_EQ(run(command), Reason::selection_not_available);
}

TEST_P(InRfh2, ATopicNarrowsDeregAll) {
  EXPECT_EQ(run(reg("a")), Reason::none);
  EXPECT_EQ(run(reg("b")), Reason::none);
  EXPECT_EQ(run(dereg("a", dereg_all)), Reason::none);
  EXPECT_EQ(publish("a"), Reason::none);
  EXPECT_EQ(publish("b"), Reason::none);
  EXPECT_EQ(topics(), Texts{"b"});
}

}  // namespace
}  // namespace psgate::gateway::subscription_test
