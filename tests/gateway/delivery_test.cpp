// What a subscriber finds on its queue.
#include "codec/chain.hpp"
#include "codec/folder.hpp"
#include "tests/gateway/rig.hpp"
#include "tests/support/ccsid_settings.hpp"

namespace psgate::gateway::delivery_test {
namespace {

using namespace wire::get_options;
using codec::aix, codec::java, codec::mainframe;

const std::string psc = "<psc><Command>Publish</Command><Topic>t</Topic></psc>";
const std::string usr = "<usr><n dt='i8'>9007199254740993</n><e></e><z xsi:nil='true'></z></usr>";

// "MQHRF MQHRF2(usr) MQSTR".
std::string shape_of(const Message& message) {
  const codec::Chain chain = codec::read_chain(message.payload());
  std::string shape;
  for (const codec::Link& link : chain.links) {
    shape += link.label.format;
    if (const auto* header = std::get_if<codec::Rfh2>(&link.header)) {
      const auto folders = codec::read_folders(*header, link.label.coding, 0).value();
      Texts names;
      for (const auto& folder : folders) names.emplace_back(codec::folder_name(folder));
      shape += fmt::format("({})", fmt::join(names, ","));
    }
    shape += ' ';
  }
  return shape + chain.body.label.format;
}

class Delivering : public Rig {
 protected:
  Delivering() {
    define("DEFINE QLOCAL(SUB)\nDEFINE TOPIC(T) TOPICSTR('t')\nDEFINE QALIAS(T) TARGET(T) TARGTYPE(TOPIC)");
  }

  void subscribe(std::string_view attributes) {
    define(fmt::format("DEFINE SUB(S) TOPICOBJ(T) DEST(SUB) {} REPLACE", attributes));
  }

  const codec::Message body = built::text(aix, "body");
  const codec::Message as_rfh1 = built::rfh1(aix, "MQPSCommand Publish MQPSTopic t own-name \"a <b>\"", body);
  const codec::Message as_rfh2 = built::rfh2(aix, {psc, usr}, body);
  const codec::Message as_pcf = built::pcf(
      aix, mqcmd_publish, {built::cfst(aix, mqcacf_topic, "t"), built::cfst(aix, mqcacf_string_data, "body")});
};

TEST_F(Delivering, EveryCellOfThePspropTable) {
  const std::pair<const char*, Texts> rows[] = {
      {"NONE", {"MQSTR", "MQSTR", "MQHRF2(usr) MQSTR", "MQPCF"}},
      {"COMPAT", {"MQHRF MQSTR", "MQHRF MQSTR", "MQHRF MQHRF2(usr) MQSTR", "MQPCF"}},
      {"RFH2", {"MQHRF2(psc) MQSTR", "MQHRF2(psc,usr) MQSTR", "MQHRF2(psc,usr) MQSTR", "MQHRF2(psc) MQPCF"}},
      {"MSGPROP", {"MQHRF2(mqps) MQSTR", "MQHRF2(mqps) MQSTR", "MQHRF2(usr,mqps) MQSTR", "MQHRF2(mqps) MQPCF"}},
  };
  for (const auto& [psprop, expected] : rows) {
    subscribe(fmt::format("PSPROP({})", psprop));
    EXPECT_EQ(put("T", body), Reason::none);
    EXPECT_EQ(put(default_stream, as_rfh1), Reason::none);
    EXPECT_EQ(put(default_stream, as_rfh2), Reason::none);
    EXPECT_EQ(put(default_stream, as_pcf), Reason::none);
    Texts shapes;
    for (const Message& message : drain("SUB", properties_force_rfh2)) {
      shapes.push_back(shape_of(message));
      EXPECT_THAT(message.data, testing::HasSubstr("body"));
    }
    EXPECT_EQ(shapes, expected) << psprop;
  }
}

TEST_F(Delivering, PropctlAndTheGetOptionsDecideOnProperties) {
  subscribe("");
  const std::tuple<const char*, std::int32_t, const char*, const char*> cases[] = {
      {"COMPAT", 0, "MQSTR", "MQHRF2(usr,mqps) MQSTR"},
      {"NONE", 0, "MQSTR", "MQSTR"},
      {"ALL", 0, "MQHRF2(mqps) MQSTR", "MQHRF2(usr,mqps) MQSTR"},
      {"FORCE", 0, "MQHRF2(mqps) MQSTR", "MQHRF2(usr,mqps) MQSTR"},
      {"ALL", no_properties, "MQSTR", "MQSTR"},
      {"NONE", properties_compatibility, "MQSTR", "MQHRF2(usr,mqps) MQSTR"}};
  for (const auto& [propctl, option, bare, with_usr] : cases) {
    define(fmt::format("ALTER QLOCAL(SUB) PROPCTL({})", propctl));
    EXPECT_EQ(put("T", body), Reason::none);
    EXPECT_EQ(shape_of(only("SUB", option)), bare) << propctl;
    EXPECT_EQ(put(default_stream, as_rfh2), Reason::none);
    EXPECT_EQ(shape_of(only("SUB", option)), with_usr) << propctl;
  }
}

TEST_F(Delivering, PropertiesSurviveAsTheyWereOrEscaped) {
  subscribe("PSPROP(RFH2)");
  EXPECT_EQ(put(default_stream, as_rfh2), Reason::none);
  EXPECT_THAT(only("SUB").data, testing::HasSubstr(usr));
  EXPECT_EQ(put(default_stream, as_rfh1), Reason::none);
  EXPECT_THAT(only("SUB").data, testing::HasSubstr("<own_x2D_name>a &lt;b&gt;</own_x2D_name>"));
  EXPECT_EQ(put(default_stream, built::rfh2(aix, {psc, "<odd><unclosed></odd>"}, body)), Reason::none);
  EXPECT_THAT(only("SUB").data, testing::HasSubstr("<odd><unclosed></odd>"));
}

TEST_F(Delivering, PsformatAndPubccsidServeApplicationsThatReadOneThing) {
  subscribe("PSPROP(COMPAT) PSFORMAT(PCF)");
  EXPECT_EQ(put(default_stream, as_rfh1), Reason::none);
  EXPECT_EQ(shape_of(only("SUB")), "MQPCF");
  subscribe("PSPROP(COMPAT) PSFORMAT(RFH1)");
  EXPECT_EQ(put(default_stream, as_pcf), Reason::none);
  EXPECT_EQ(shape_of(only("SUB")), "MQHRF MQPCF");
  subscribe("PSPROP(COMPAT) PUBCCSID(500)");
  EXPECT_EQ(put("T", body), Reason::none);
  const Message message = only("SUB");
  const codec::Coding ebcdic{273, 500};
  EXPECT_EQ((codec::Message{message.md.next, message.data}),
            built::rfh1(ebcdic, "MQPSCommand Publish MQPSTopic t ", built::text(ebcdic, "body")));
}

TEST_F(Delivering, SubscribersShareARenderingOnlyIfAllOfItIsTheSame) {
  using testing::AllOf, testing::HasSubstr;
  for (const char* one : {"A) USERDATA('ann'", "B) USERDATA('ann'", "C) USERDATA('bob'"})
    define(fmt::format("DEFINE SUB({}) TOPICSTR('t') DEST(SUB)", one));
  for (const char* text : {"first", "second"})
    EXPECT_EQ(put(default_stream, built::rfh2(aix, {psc, usr}, built::text(aix, text))), Reason::none);
  const auto messages = drain("SUB");
  ASSERT_EQ(messages.size(), 6U);
  for (std::size_t index = 0; index < messages.size(); ++index) {
    EXPECT_THAT(messages[index].data, AllOf(HasSubstr(index % 3 < 2 ? "<Sud>ann" : "<Sud>bob"),
                                            testing::EndsWith(index < 3 ? "first" : "second")));
  }
  EXPECT_NE(messages[0].md.msg_id, messages[1].md.msg_id);
}

TEST_F(Delivering, AQueuedPublicationIsFrozenAndStoredOnce) {
  subscribe("PSPROP(RFH2) USERDATA('mine') PUBPRTY(8)");
  define("DEFINE SUB(SECOND) TOPICSTR('t') DEST(SUB) PSPROP(NONE)");
  const std::size_t written = store.messages_written;
  EXPECT_EQ(put(default_stream, as_rfh1), Reason::none);
  EXPECT_EQ(store.messages_written - written, 1U);
  subscribe("PSPROP(COMPAT)");
  crash_and_restart();
  const auto messages = drain("SUB");
  ASSERT_EQ(messages.size(), 2U);
  EXPECT_EQ(std::pair(messages[0].md.next.format, messages[0].md.priority), std::pair(std::string("MQHRF2"), 8));
  EXPECT_EQ(messages[1].data, "body");
  EXPECT_TRUE(store.messages.empty());
}

TEST_F(Delivering, AQueuedSubscriberGetsTheDocumentedMqmdInItsOwnCoding) {
  const auto registration =
      built::rfh1(mainframe, "MQPSCommand RegSub MQPSTopic t MQPSQName SUB", built::nothing(mainframe));
  EXPECT_TRUE(connect({.user = "bob"}).put1(control_queue, {.next = registration.label}, registration.data));
  EXPECT_EQ(put(default_stream, as_rfh2,
                {.report = codec::report_options::nan,
                 .expiry = 100,
                 .priority = 5,
                 .msg_id = id('m'),
                 .reply_to_q = "ELSEWHERE"}),
            Reason::none);
  advance(2s);
  const Md md = only("SUB").md;
  EXPECT_EQ(md.next, (codec::Label{"MQHRF", mainframe}));
  EXPECT_EQ(std::tuple(md.report, md.msg_type, md.expiry, md.priority, md.persistence),
            std::tuple(0, codec::msg_types::datagram, 80, 5, mqper_persistent));
  EXPECT_EQ(std::tuple(md.reply_to_q, md.reply_to_q_mgr, md.identity.user_identifier), std::tuple("", "QM1", "bob"));
  EXPECT_EQ(md.put, (codec::PutContext{codec::appl_types::broker, "QM1", "20260401", "00000000"}));
  EXPECT_NE(md.msg_id, id('m'));
  EXPECT_NE(md.correl_id, codec::Id());
}

TEST_F(Delivering, APutToATopicKeepsItsReplyQueueUnlessSuppressed) {
  subscribe("USERDATA('mine') DESTCORL('31')");
  EXPECT_EQ(put("T", body, {.reply_to_q = "BACK"}), Reason::none);
  const Message message = only("SUB", properties_force_rfh2);
  EXPECT_EQ(std::pair(message.md.reply_to_q, message.md.correl_id), std::pair(std::string("BACK"), id('1')));
  EXPECT_THAT(message.data, testing::HasSubstr("<Sud>mine</Sud>"));
  EXPECT_EQ(put("T", body, {.reply_to_q = "BACK"}, wire::put_options::suppress_reply_to), Reason::none);
  EXPECT_EQ(only("SUB").md.reply_to_q, "");
}

TEST_F(Delivering, ACommandUnderSyncpointRunsAtCommit) {
  subscribe("PSPROP(NONE)");
  EXPECT_EQ(put(default_stream, as_rfh1, {}, wire::put_options::syncpoint), Reason::none);
  EXPECT_EQ(bodies("SUB"), Texts{});
  EXPECT_TRUE(app().commit());
  EXPECT_EQ(bodies("SUB"), Texts{"body"});
}

TEST_F(Delivering, WhatOutgrowsItsQueueIsDeadLetteredAtPublish) {
  define("ALTER QLOCAL(SUB) MAXMSGL(50)\nALTER TOPIC(T) USEDLQ(YES)");
  subscribe("PSPROP(RFH2)");
  EXPECT_EQ(put("T", body), Reason::none);
  EXPECT_EQ(dead_letter_reasons(), std::vector{Reason::msg_too_big_for_q});
}

TEST_F(Delivering, SubstitutionIsCountedOrRefused) {
  const auto got_in_latin1 = [&] {
    EXPECT_EQ(put("SUB", built::text(java, "日本!")), Reason::none);
    const auto queue = app().open_queue({.object_name = "SUB"}, wire::open_options::input_as_q_def).value();
    return app().get(queue, {.options = convert}, {.next = {.coding = aix}}).value();
  };
  {
    const tests::ScopedCcsidSettings settings;
    EXPECT_EQ(got_in_latin1().data, "\x1A\x1A!");
    EXPECT_EQ(settings.substituted(), 2U);
  }
  const tests::ScopedCcsidSettings refusing({.refuse_substitution = true});
  const Message message = got_in_latin1();
  EXPECT_EQ(std::tuple(message.warning, message.md.next.coding.ccsid, message.data),
            std::tuple(Reason::not_converted, 1208, "日本!"));
}

class CatchingUp : public CommandRig {};
FOR_EACH_DIALECT(CatchingUp);

TEST_P(CatchingUp, NoPublishOvertakesARegSubThatWaitsForIt) {
  constexpr std::size_t many = 1200;
  define("DEFINE QLOCAL(OTHER)");
  const auto send = [&](const Command& command, std::int32_t options) {
    ASSERT_EQ(
        put(command.verb == Verb::publish ? default_stream : control_queue, encode(command, GetParam()), {}, options),
        Reason::none);
  };
  for (std::size_t number = 0; number < many; ++number) {
    send({.topics = {fmt::format("p/{}", number)}, .pub_options = codec::pub_options::retain}, 0);
  }
  Command other = reg("t");
  other.q_name = "OTHER";
  for (const Command& command : {reg(under("p")), other, Command{.topics = {"t"}}, Command{.topics = {"p/last"}}}) {
    send(command, wire::put_options::syncpoint);
  }
  ASSERT_TRUE(app().commit());
  EXPECT_EQ(topics("OTHER"), Texts{"t"});
  const Texts got = topics();
  ASSERT_EQ(got.size(), many + 1);
  EXPECT_EQ(got.back(), "p/last");
}

}  // namespace
}  // namespace psgate::gateway::delivery_test
