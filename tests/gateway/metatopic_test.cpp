// What the broker publishes about itself under MQ/.
#include "codec/pcf.hpp"
#include "tests/gateway/rig.hpp"

namespace psgate::gateway::metatopic_test {
namespace {

using namespace codec::reg_options;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr std::int32_t pub_options_id = 1082, broker_count = 1088, appl_count = 1089, anonymous_count = 1090;
constexpr std::int32_t reg_options_id = 1091, stream_id = 3030, topic_id = 3031, parent_id = 3032, timestamp = 3034;
constexpr std::int32_t supported_stream = 3036, reg_topic = 3037, reg_time = 3038, reg_user = 3039, reg_stream = 3041;
constexpr std::int32_t reg_q_mgr = 3042, reg_q = 3043, reg_correl_id = 3044, reg_sub_name = 3053;
constexpr std::int32_t reg_sub_identity = 3055, reg_sub_user_data = 3057;

const std::string padded = fmt::format("{:48}", "QM1"), plain = "MQ/S/" + padded + "/",
                  authorised = "MQ/SA/" + padded + "/", admin_stream{broker::names::admin_stream};

// The values of each parameter, as text.
using Notice = std::map<std::int32_t, Texts>;

class Metatopics : public CommandRig {
 protected:
  Metatopics() { define("DEFINE QLOCAL(WATCH) MAXDEPTH(100000)"); }

  static Command watch(std::string topic, std::int32_t options = 0, const std::string& stream = default_stream) {
    return {.verb = Verb::reg_sub,
            .topics = {std::move(topic)},
            .reg_options = options,
            .stream = stream,
            .q_name = "WATCH"};
  }
  static Command as(Verb verb, Command command) {
    command.verb = verb;
    return command;
  }
  static Command reg_pub(Texts topics, std::int32_t options = 0) {
    return {.verb = Verb::reg_pub, .topics = std::move(topics), .reg_options = options, .q_name = "OTHER"};
  }
  void register_many(int count, const std::string& tail = {}) {
    for (int first = 0; first < count; first += 50) {
      Texts topics;
      for (int number = first; number < first + 50; ++number) topics.push_back(fmt::format("{:04}{}", number, tail));
      ASSERT_EQ(run(reg_pub(topics)), Reason::none);
    }
  }

  std::vector<Notice> notices() {
    std::vector<Notice> all;
    for (const Message& message : drain("WATCH")) {
      EXPECT_EQ(message.md.next.format, "MQPCF");
      const codec::Pcf pcf = codec::read_pcf(message.data, message.md.next.coding).value();
      EXPECT_EQ(pcf.header.command, mqcmd_publish);
      Notice& notice = all.emplace_back();
      for (const codec::PcfParameter& one : pcf.parameters) {
        notice[one.id].push_back(one.strings.empty() ? std::to_string(one.integers.at(0)) : one.strings.front());
      }
    }
    return all;
  }
  Notice notice() {
    std::vector<Notice> all = notices();
    EXPECT_THAT(all, SizeIs(1));
    return all.empty() ? Notice() : all.front();
  }
  // What follows the queue manager's name in each topic.
  Texts names() {
    Texts all;
    for (Notice& one : notices()) {
      const std::string& topic = one[topic_id].at(0);
      all.push_back(topic.substr(topic.find(padded) + padded.size() + 1));
    }
    return all;
  }
};
INSTANTIATE_TEST_SUITE_P(In, Metatopics, testing::Values(Dialect::rfh1, Dialect::pcf));

TEST_P(Metatopics, AreSentOnSubscribingAndAtEachChange) {
  EXPECT_EQ(run(reg_pub({"b", "a*"})), Reason::none);
  EXPECT_EQ(run(watch(plain + "Publishers/Topics", inform_if_retained)), Reason::none);
  Notice first = notice();
  EXPECT_THAT(first[timestamp], ElementsAre(SizeIs(16)));
  first.erase(timestamp);
  EXPECT_EQ(first, (Notice{{pub_options_id, {"18"}},
                           {stream_id, {default_stream}},
                           {topic_id, {plain + "Publishers/Topics"}},
                           {broker_count, {"0"}},
                           {appl_count, {"2"}},
                           {anonymous_count, {"0"}},
                           {reg_topic, {"a%*", "b"}}}));
  EXPECT_EQ(publish("b"), Reason::none);
  Notice second = notice();
  EXPECT_EQ(std::tuple(second[pub_options_id], second[appl_count], second[reg_topic]),
            std::tuple(Texts{"2"}, Texts{"3"}, Texts{"a%*", "b"}));
  EXPECT_EQ(publish("b"), Reason::none);
  EXPECT_EQ(run(reg("b")), Reason::none);
  EXPECT_THAT(notices(), IsEmpty());
  EXPECT_THAT(mqsc("CLEAR PUBLISHER('b')"), HasSubstr("cleared"));
  EXPECT_EQ(notice()[reg_topic], Texts{"a%*"});
  crash_and_restart();
  EXPECT_EQ(notice()[reg_topic], Texts{"a%*"});
  EXPECT_EQ(run(as(Verb::dereg_sub, watch(plain + "Publishers/Topics"))), Reason::none);
  EXPECT_EQ(publish("c"), Reason::none);
  EXPECT_THAT(notices(), IsEmpty());
  EXPECT_TRUE(broker().retained().by_topic().empty());
}

TEST_P(Metatopics, DescribeEachSubscriberOfATopicUntilTheLastHasGone) {
  Command named = reg("a/*", correl_as_id | join_exclusive);
  named.sub_name = "N";
  named.sub_user_data = "data";
  named.sub_identities = {"me"};
  EXPECT_EQ(run(watch(plain + "Subscribers/Identities/a*")), Reason::none);
  EXPECT_EQ(run(named, {.correl_id = id('\xAB')}), Reason::none);
  Notice got = notice();
  EXPECT_THAT(got[reg_time], ElementsAre(SizeIs(16)));
  for (const std::int32_t varying : {timestamp, reg_time}) got.erase(varying);
  EXPECT_EQ(got, (Notice{{pub_options_id, {"2"}},
                         {stream_id, {default_stream}},
                         {topic_id, {plain + "Subscribers/Identities/a/*"}},
                         {broker_count, {"0"}},
                         {appl_count, {"1"}},
                         {anonymous_count, {"0"}},
                         {reg_q_mgr, {"QM1"}},
                         {reg_q, {"SUB"}},
                         {reg_correl_id, {"AB" + std::string(46, '0')}},
                         {reg_user, {"alice"}},
                         {reg_options_id, {std::to_string(correl_as_id | locked)}},
                         {reg_sub_name, {"N"}},
                         {reg_sub_user_data, {"data"}},
                         {reg_sub_identity, {"me"}}}));
  Command failing = reg("a/b");
  failing.topics.push_back("a" + std::string(65, '?'));
  EXPECT_EQ(run(failing), Reason::topic_error);
  EXPECT_THAT(notices(), IsEmpty());
  EXPECT_EQ(run({.verb = Verb::dereg_sub, .sub_name = "N"}), Reason::none);
  got = notice();
  EXPECT_EQ(std::pair(got[appl_count], got[reg_q]), std::pair(Texts{"0"}, Texts{}));
}

TEST_P(Metatopics, CountTheirOwnSubscribersAndListEachIdentityOnce) {
  EXPECT_EQ(run(reg("a")), Reason::none);
  EXPECT_EQ(put(control_queue, encode(reg("b/#"), Dialect::rfh2)), Reason::none);
  EXPECT_EQ(run(watch(plain + "Subscribers/Identities")), Reason::none);
  Notice got = notice();
  EXPECT_EQ(std::pair(got[appl_count], got[reg_q]), std::pair(Texts{"3"}, Texts{"WATCH", "SUB"}));
  EXPECT_EQ(run(watch("MQ/S/*/Subscribers/Identities", new_pubs_only)), Reason::none);
  EXPECT_EQ(notice()[appl_count], Texts{"4"});
}

TEST_P(Metatopics, NeedTheirPrefixSpeltOut) {
  EXPECT_EQ(run(reg_pub({"t"})), Reason::none);
  for (const char* pattern : {"*", "MQ/*", "MQ/S*", "MQ/S?/*", "MQ/S/QM1/*"})
    EXPECT_EQ(run(watch(pattern)), Reason::none);
  EXPECT_EQ(run(reg_pub({"t"}, local)), Reason::none);
  EXPECT_THAT(notices(), IsEmpty());
  EXPECT_EQ(run(watch(plain + "Publishers/*")), Reason::none);
  EXPECT_THAT(names(), ElementsAre("Publishers/Topics", "Publishers/Summary", "Publishers/Identities",
                                   "Publishers/Summary/t", "Publishers/Identities/t"));
  EXPECT_EQ(run(watch(authorised + "Publishers/*")), Reason::none);
  EXPECT_THAT(names(), ElementsAre("Publishers/AllIdentities", "Publishers/AllIdentities/t"));
}

TEST_P(Metatopics, NameAnonymousRegistrationsOnlyUnderTheAuthorisedPrefix) {
  EXPECT_EQ(run(watch(plain + "Publishers/Identities*")), Reason::none);
  EXPECT_THAT(notices(), SizeIs(1));
  EXPECT_EQ(run(reg_pub({"t"}, anonymous)), Reason::none);
  Notice got = notice();
  EXPECT_EQ(std::tuple(got[appl_count], got[anonymous_count], got[reg_q]), std::tuple(Texts{"0"}, Texts{"1"}, Texts{}));
  EXPECT_EQ(run(watch(authorised + "Publishers/AllIdentities/t")), Reason::none);
  got = notice();
  EXPECT_EQ(std::tuple(got[appl_count], got[anonymous_count], got[reg_q]),
            std::tuple(Texts{"1"}, Texts{"1"}, Texts{"OTHER"}));
}

TEST_P(Metatopics, UnderTheAuthorisedPrefixNeedAltusrForAsLongAsTheyAreSent) {
  EXPECT_THAT(mqsc("DEFINE USER('admin') GROUPS('mqm')"), HasSubstr("created"));
  define(R"(DEFINE CHANNEL(BOB) CHLTYPE(SVRCONN) MCAUSER('bob')
            SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('bob') AUTHADD(CONNECT)
            SET AUTHREC OBJTYPE(QUEUE) PROFILE('**') PRINCIPAL('bob') AUTHADD(PUT))");
  EXPECT_EQ(run(watch("MQ/*/Event/*", 0, admin_stream)), Reason::none);
  sender = &connect({.channel = "BOB"});
  const Command all = watch(authorised + "Publishers/AllIdentities");
  EXPECT_EQ(run(watch(plain + "Nothing")), Reason::command_not_authorized);
  define("SET AUTHREC OBJTYPE(TOPIC) PROFILE('**') PRINCIPAL('bob') AUTHADD(PUB,SUB)");
  EXPECT_EQ(run(watch(plain + "Nothing")), Reason::none);
  EXPECT_EQ(run(all), Reason::command_not_authorized);
  define("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('bob') AUTHADD(ALTUSR)");
  EXPECT_EQ(run(all), Reason::none);
  EXPECT_EQ(run(reg_pub({"t"})), Reason::none);
  EXPECT_THAT(names(), ElementsAre("Publishers/AllIdentities", "Publishers/AllIdentities"));
  define("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('bob') AUTHRMV(ALTUSR)");
  EXPECT_EQ(run(as(Verb::req_update, all)), Reason::command_not_authorized);
  EXPECT_EQ(run(reg_pub({"u"})), Reason::none);
  EXPECT_THAT(names(), ElementsAre("Event/SubscriptionDeregistered"));
  EXPECT_EQ(run(as(Verb::dereg_sub, all)), Reason::not_registered);
}

TEST_P(Metatopics, ComeOnlyWhenAskedForUnderPubOnReqOnly) {
  EXPECT_EQ(run(watch("MQ/S/*", pub_on_request_only)), Reason::none);
  EXPECT_EQ(run(reg_pub({"a", "b"})), Reason::none);
  EXPECT_THAT(notices(), IsEmpty());
  EXPECT_EQ(run(as(Verb::req_update, watch(plain + "Publishers/Summary/b"))), Reason::none);
  EXPECT_EQ(run(as(Verb::req_update, watch(plain + "Publishers/Identities/*"))), Reason::none);
  EXPECT_THAT(names(), ElementsAre("Publishers/Summary/b", "Publishers/Identities/a", "Publishers/Identities/b"));
  for (const std::string& topic : Texts{plain + "Publishers/Summary/c", "*", "MQ/SA/*"}) {
    EXPECT_EQ(run(as(Verb::req_update, watch(topic))), Reason::no_retained_msg) << topic;
  }
  EXPECT_EQ(run(as(Verb::req_update, watch(authorised + "Publishers/AllIdentities"))), Reason::not_registered);
}

TEST_P(Metatopics, KeepToTheirStream) {
  define("DEFINE QLOCAL(NEWS)\nDEFINE TOPIC(NEWS) TOPICSTR('World/News')");
  EXPECT_EQ(run(watch(plain + "Publishers/Summary/*", 0, "NEWS")), Reason::none);
  EXPECT_EQ(publish("elsewhere"), Reason::none);
  EXPECT_EQ(run({.topics = {"here"}, .stream = "NEWS"}), Reason::none);
  Notice got = notice();
  EXPECT_EQ(std::pair(got[stream_id], got[topic_id]),
            std::pair(Texts{"NEWS"}, Texts{plain + "Publishers/Summary/here"}));
}

TEST_P(Metatopics, CannotBePublishedOrOverheardByOthers) {
  const std::string topic = plain + "Publishers/Summary";
  define("DEFINE SUB(ALL) TOPICSTR('MQ/#') DEST(OTHER)\nDEFINE TOPIC(FAKE) TOPICSTR('" + topic +
         "')\nDEFINE QALIAS(FAKE) TARGET(FAKE) TARGTYPE(TOPIC)");
  EXPECT_EQ(run(watch(topic)), Reason::none);
  EXPECT_EQ(publish("t"), Reason::none);
  EXPECT_THAT(notices(), SizeIs(2));
  for (const Verb verb : {Verb::publish, Verb::reg_pub, Verb::delete_pub}) {
    EXPECT_EQ(run({.verb = verb, .topics = {topic}}), Reason::topic_error);
  }
  EXPECT_EQ(codec::decode_response(exchange(control_queue, encode(reg(topic), Dialect::rfh2)).payload())->reason(),
            Reason::topic_error);
  EXPECT_EQ(put("FAKE", "forged"), Reason::none);
  EXPECT_THAT(notices(), IsEmpty());
  EXPECT_EQ(bodies("OTHER"), Texts{"forged"});
}

TEST_P(Metatopics, TooManyForOneTurnAllComeBeforeTheNextCommandRuns) {
  register_many(1200);
  const Command all = watch(plain + "Publishers/Summary/*");
  define("ALTER QLOCAL(SYSTEM.BROKER.CONTROL.QUEUE) GET(DISABLED)");
  EXPECT_EQ(put(control_queue, encode(all, GetParam())), Reason::none);
  EXPECT_EQ(put(control_queue, encode(as(Verb::dereg_sub, all), GetParam())), Reason::none);
  define("ALTER QLOCAL(SYSTEM.BROKER.CONTROL.QUEUE) GET(ENABLED)");
  EXPECT_EQ(broker().catalog().queue("WATCH")->depth(), 1200U);
  EXPECT_EQ(broker().subscriptions().count(), 0U);
}

TEST_P(Metatopics, OneThatIsNamedInFullIsLookedUpAndNotSearchedFor) {
  register_many(1200);
  EXPECT_EQ(run(watch("MQ/S/*", pub_on_request_only)), Reason::none);
  // A search would outlast its turn, and so be answered before it knew.
  for (const char* missing : {"Publishers/Summary/", "Publishers/Summary/0", "Publishers/Sum"}) {
    EXPECT_EQ(run(as(Verb::req_update, watch(plain + missing))), Reason::no_retained_msg) << missing;
  }
  EXPECT_EQ(run(as(Verb::req_update, watch(plain + "Publishers/Summary/1199"))), Reason::none);
  EXPECT_THAT(names(), ElementsAre("Publishers/Summary/1199"));
}

TEST_P(Metatopics, StopComingWhenTheQueueTakesNoMore) {
  register_many(300);
  define("ALTER QLOCAL(WATCH) MAXDEPTH(10)\nALTER TOPIC(SYSTEM.BASE.TOPIC) USEDLQ(YES)");
  EXPECT_EQ(run(watch(plain + "Publishers/Summary/*")), Reason::none);
  EXPECT_THAT(notices(), SizeIs(10));
  EXPECT_EQ(dead_letter_reasons(), std::vector(100, Reason::q_full));
}

TEST_P(Metatopics, CutAListThatWouldNotFitAMessageButCountItAll) {
  register_many(100, std::string(500, 'x'));
  define("ALTER QMGR MAXMSGL(32768)");
  EXPECT_EQ(run(watch(plain + "Publishers/Topics")), Reason::none);
  Notice got = notice();
  EXPECT_EQ(got[appl_count], Texts{"100"});
  EXPECT_THAT(got[reg_topic], SizeIs(testing::AllOf(testing::Gt(10U), testing::Lt(65U))));
}

TEST_P(Metatopics, DescribeATopicOfTheGreatestLength) {
  const std::string longest(broker::longest_text, 'x');
  EXPECT_EQ(run(watch(plain + "Publishers/Summary/*")), Reason::none);
  EXPECT_EQ(run(reg_pub({longest})), Reason::none);
  EXPECT_EQ(names(), Texts{"Publishers/Summary/" + longest});
}

TEST_P(Metatopics, AFullQueueHoldsUpNoPublisher) {
  define("ALTER QLOCAL(WATCH) MAXDEPTH(1)");
  EXPECT_EQ(run(watch("MQ/S/*", persistent)), Reason::none);
  EXPECT_EQ(run(reg("t")), Reason::none);
  EXPECT_EQ(publish("t"), Reason::none);
  EXPECT_EQ(topics(), Texts{"t"});
  EXPECT_EQ(only("WATCH").md.persistence, 1);
}

TEST_P(Metatopics, TheAdministrationStreamListsTheStreamsAndTheParent) {
  EXPECT_EQ(run(watch("*", 0, admin_stream)), Reason::none);
  Notice got = notice();
  EXPECT_EQ(
      std::tuple(got[topic_id], got[stream_id], got[supported_stream]),
      std::tuple(Texts{"MQ/" + padded + "/StreamSupport"}, Texts{admin_stream}, Texts{default_stream, admin_stream}));
  define("DEFINE QLOCAL(NEWS)");
  EXPECT_THAT(notices(), IsEmpty());
  EXPECT_EQ(run(watch("t", 0, "NEWS")), Reason::none);
  EXPECT_THAT(notice()[supported_stream], ElementsAre(default_stream, admin_stream, "NEWS"));
  define("ALTER NAMELIST(SYSTEM.QPUBSUB.QUEUE.NAMELIST) NAMES(" + default_stream + "," + admin_stream + ")");
  EXPECT_THAT(notice()[supported_stream], SizeIs(2));
  define("DELETE QLOCAL(NEWS)");
  got = notice();
  EXPECT_EQ(std::tuple(got[topic_id], got[pub_options_id], got[reg_stream]),
            std::tuple(Texts{"MQ/" + padded + "/Event/StreamDeleted"}, Texts{"0"}, Texts{"NEWS"}));
  define("ALTER QMGR PARENT(HQ)");
  EXPECT_EQ(notice()[parent_id], Texts{"HQ"});
  EXPECT_EQ(run(as(Verb::req_update, watch("MQ/*", 0, admin_stream))), Reason::none);
  EXPECT_THAT(names(), ElementsAre("StreamSupport", "Parent"));
  EXPECT_EQ(run({.topics = {"own"}, .stream = admin_stream}), Reason::none);
  EXPECT_EQ(topics("WATCH"), Texts{"own"});
}

TEST_P(Metatopics, TheAdministrationStreamSaysWhichSubscriptionsTheBrokerHasEnded) {
  EXPECT_EQ(run(watch("MQ/" + padded + "/Event/*", 0, admin_stream)), Reason::none);
  EXPECT_EQ(run(reg("brief/*"), {.expiry = 10}), Reason::none);
  EXPECT_EQ(run(reg("hidden", anonymous), {.expiry = 10}), Reason::none);
  EXPECT_EQ(run(reg("left")), Reason::none);
  EXPECT_EQ(run(dereg("left")), Reason::none);
  advance(1s);
  Notice got = notice();
  EXPECT_EQ(std::tuple(got[reg_stream], got[reg_topic], got[reg_q], got[reg_user]),
            std::tuple(Texts{default_stream}, Texts{"brief/*"}, Texts{"SUB"}, Texts{"alice"}));
  client::Connection& other = connect({.user = "alice"});
  Command temporary = reg("t");
  temporary.q_name =
      other
          .open_queue({.object_name = std::string(broker::names::default_model), .dynamic_q_name = "T.*"},
                      wire::open_options::input_exclusive)
          .value()
          .name;
  EXPECT_EQ(run(temporary), Reason::none);
  drop(other);
  EXPECT_EQ(notice()[reg_q], Texts{*temporary.q_name});
}

}  // namespace
}  // namespace psgate::gateway::metatopic_test
