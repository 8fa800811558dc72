// Sound commands, to and from each dialect.
#include "codec/pubsub/command_message.hpp"
#include "tests/codec/wire.hpp"

namespace psgate::codec {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using namespace wire;

Command command_of(const Message& message) {
  const auto decoded = decode_command(message);
  if (decoded) return decoded->command;
  ADD_FAILURE() << describe(decoded.error().error);
  return {};
}

void expect_both_ways(const Message& message, Command command) {
  SCOPED_TRACE(testing::PrintToString(message));
  const Dialect dialect = dialect_of(message.label.format).value();
  const Coding coding = message.label.coding;
  command.wildcards = dialect == Dialect::rfh2 ? Wildcards::levels : Wildcards::characters;
  EXPECT_EQ(command_of(message), command);
  EXPECT_EQ(owned(encode_command({.dialect = dialect, .command = command, .body = {{"", coding}}}, coding)), message);
}

TEST(Command, EveryVerb) {
  const std::tuple<Verb, std::string_view, int> verbs[] = {
      {Verb::delete_pub, "DeletePub", mqcmd_delete_publication},
      {Verb::dereg_pub, "DeregPub", mqcmd_deregister_publisher},
      {Verb::dereg_sub, "DeregSub", mqcmd_deregister_subscriber},
      {Verb::publish, "Publish", mqcmd_publish},
      {Verb::reg_pub, "RegPub", mqcmd_register_publisher},
      {Verb::reg_sub, "RegSub", mqcmd_register_subscriber},
      {Verb::req_update, "ReqUpdate", mqcmd_request_update},
  };
  for (const Coding c : every_coding) {
    for (const auto& [verb, word, number] : verbs) {
      const Command command{.verb = verb, .topics = {"a/[b]"}};
      EXPECT_TRUE(check_rules(command)) << word;
      expect_both_ways(rfh1_alone(fmt::format("MQPSCommand {} MQPSTopic a/[b]", word), c), command);
      expect_both_ways(pcf(c, number, {cfst(c, mqcacf_topic, "a/[b]")}), command);
      if (verb == Verb::reg_pub || verb == Verb::dereg_pub) continue;
      expect_both_ways(psc_alone(fmt::format("<Command>{}</Command><Topic>a/[b]</Topic>", word), c), command);
    }
  }
}

TEST(Command, EveryTextParameter) {
  const struct {
    std::string_view rfh1, psc;
    int pcf;
    Command command;
  } cases[] = {
      {"MQPSStreamName", "", mqcacf_stream_name, {.stream = "v"}},
      {"MQPSQMgrName", "QMgrName", mqca_q_mgr_name, {.q_mgr_name = "v"}},
      {"MQPSQName", "QName", mqca_q_name, {.q_name = "v"}},
      {"MQPSSubName", "SubName", mqcacf_subscription_name, {.sub_name = "v"}},
      {"MQPSSubIdentity", "SubIdentity", mqcacf_subscription_identity, {.sub_identities = {"v"}}},
      {"MQPSSubUserData", "SubUserData", mqcacf_subscription_user_data, {.sub_user_data = "v"}},
      {"MQPSCorrelId", "CorrelId", mqcacf_correl_id, {.correl_id = "v"}},
      {"MQPSUserId", "", mqcacf_user_identifier, {.user_id = "v"}},
      {"MQPSPubTime", "PubTime", mqcacf_publish_timestamp, {.pub_time = "v"}},
      {"MQPSStringData", "", mqcacf_string_data, {.data = {"v"}}},
      {"", "SubPoint", 0, {.sub_point = "v"}},
      {"", "Filter", 0, {.filter = "v"}},
  };
  for (auto c : cases) {
    c.command.verb = Verb::reg_sub;
    if (!c.rfh1.empty()) expect_both_ways(rfh1_alone(fmt::format("MQPSCommand RegSub {} v", c.rfh1)), c.command);
    if (!c.psc.empty())
      expect_both_ways(psc_alone(fmt::format("<Command>RegSub</Command><{0}>v</{0}>", c.psc)), c.command);
    if (c.pcf != 0) expect_both_ways(pcf(aix, mqcmd_register_subscriber, {cfst(aix, c.pcf, "v")}), c.command);
  }
}

TEST(Command, EveryRegistrationOption) {
  const std::string_view words_by_bit[] = {"CorrelAsId",     "Anon",     "Local",          "DirectReq",   "NewPubsOnly",
                                           "PubOnReqOnly",   "DeregAll", "InclStreamName", "InformIfRet", "DupsOK",
                                           "NonPers",        "Pers",     "PersAsPub",      "PersAsQueue", "AddName",
                                           "NoAlter",        "FullResp", "JoinShared",     "JoinExcl",    "LeaveOnly",
                                           "VariableUserId", "Locked"};
  std::int32_t bit = 1;
  for (const std::string_view word : words_by_bit) {
    const Command command{.verb = Verb::reg_sub, .reg_options = bit};
    expect_both_ways(rfh1_alone(fmt::format("MQPSCommand RegSub MQPSRegOpts {}", word)), command);
    expect_both_ways(pcf(aix, mqcmd_register_subscriber, {cfin(aix, mqiacf_registration_options, bit)}), command);
    const Message psc = psc_alone(fmt::format("<Command>RegSub</Command><RegOpt>{}</RegOpt>", word));
    if (word == "Anon" || word == "DirectReq" || word == "InclStreamName") {
      EXPECT_FALSE(decode_command(psc)) << word;
    } else {
      expect_both_ways(psc, command);
    }
    bit *= 2;
  }
}

TEST(Command, PublicationAndDeleteOptions) {
  Command publish{.pub_options = pub_options::correl_as_id | pub_options::retain | pub_options::other_subscribers_only |
                                 pub_options::is_retained,
                  .seq_num = -5};
  expect_both_ways(psc_alone("<Command>Publish</Command><PubOpt>CorrelAsId</PubOpt><PubOpt>RetainPub</PubOpt><PubOpt>"
                             "OtherSubsOnly</PubOpt><PubOpt>IsRetainedPub</PubOpt><SeqNum>-5</SeqNum>"),
                   publish);
  publish.pub_options = pub_options::retain | pub_options::no_registration;
  expect_both_ways(rfh1_alone("MQPSCommand Publish MQPSPubOpts RetainPub MQPSPubOpts NoReg MQPSSeqNum -5"), publish);
  expect_both_ways(pcf(aix, mqcmd_publish,
                       {cfin(aix, mqiacf_publication_options, pub_options::retain | pub_options::no_registration),
                        cfin(aix, mqiacf_sequence_number, -5)}),
                   publish);

  const Command remove{.verb = Verb::delete_pub, .del_options = del_options::local};
  expect_both_ways(rfh1_alone("MQPSCommand DeletePub MQPSDelOpts Local"), remove);
  expect_both_ways(psc_alone("<Command>DeletePub</Command><DelOpt>Local</DelOpt>"), remove);
  expect_both_ways(pcf(aix, mqcmd_delete_publication, {cfin(aix, mqiacf_delete_options, del_options::local)}), remove);
}

TEST(Command, LocalIsAPublicationOptionInPscAlone) {
  const Command command{.reg_options = reg_options::local};
  expect_both_ways(rfh1_alone("MQPSCommand Publish MQPSRegOpts Local"), command);
  expect_both_ways(psc_alone("<Command>Publish</Command><PubOpt>Local</PubOpt>"), command);
}

TEST(Command, OptionsMayBeASumOrNone) {
  EXPECT_EQ(command_of(rfh1_alone("MQPSCommand RegSub MQPSRegOpts 17 MQPSRegOpts None MQPSRegOpts Local")).reg_options,
            reg_options::correl_as_id | reg_options::local | reg_options::new_pubs_only);
}

TEST(Command, APublishedTopicIsHeldUnescapedAndAPatternAsItIsSpelt) {
  const Command publish{.topics = {"A*B?100%", "a b"}};
  expect_both_ways(rfh1_alone(R"(MQPSCommand Publish MQPSTopic A%*B%?100%% MQPSTopic "a b")"), publish);
  expect_both_ways(pcf(aix, mqcmd_publish, {cfst(aix, mqcacf_topic, "A%*B%?100%%"), cfst(aix, mqcacf_topic, "a b")}),
                   publish);
  expect_both_ways(psc_alone("<Command>Publish</Command><Topic>A*B?100%</Topic><Topic>a b</Topic>"), publish);
  expect_both_ways(rfh1_alone("MQPSCommand RegSub MQPSTopic A%**"), {.verb = Verb::reg_sub, .topics = {"A%**"}});
}

TEST(Command, QueueNamesLoseTheirPadding) {
  EXPECT_EQ(
      command_of(pcf(aix, mqcmd_register_subscriber, {cfst(aix, mqca_q_name, "Q1" + std::string(46, ' '))})).q_name,
      "Q1");
  EXPECT_EQ(command_of(rfh1_alone(R"(MQPSCommand RegSub MQPSQMgrName "    ")")).q_mgr_name, "");
}

TEST(Command, JapaneseTopics) {
  const Bytes pairs = Wire(mainframe).text("MQPSCommand Publish MQPSTopic ").raw(hex("0E 4562 4566 0F")).bytes();
  const Coding host{785, 939};
  Message message = rfh1(mainframe, "MQPSCommand Publish MQPSTopic 123456", nothing(host));
  message.data.replace(32, pairs.size(), pairs);
  message.label.coding = host;
  expect_both_ways(message, {.topics = {"日本"}});
  // The second byte of 表 is a backslash, and that of ァ an at sign.
  expect_both_ways(rfh1_alone("MQPSCommand Publish MQPSTopic " + hex("955C 8340"), {546, 943}), {.topics = {"表ァ"}});
}

TEST(Command, TextThatTheCodePageCannotHoldIsWrittenInUtf8) {
  const auto encoded = [](Dialect dialect, Coding coding) {
    return owned(encode_command({.dialect = dialect, .command = {.topics = {"日"}}, .body = {{"", aix}}}, coding));
  };
  const Message in_utf8 = rfh1(java, "MQPSCommand Publish MQPSTopic 日", nothing(aix));
  EXPECT_EQ(encoded(Dialect::rfh1, aix), in_utf8);
  EXPECT_EQ(encoded(Dialect::rfh1, {273, 1200}), in_utf8);
  EXPECT_EQ(encoded(Dialect::pcf, aix), pcf(aix, mqcmd_publish, {cfst(aix, mqcacf_topic, "日", 1208)}));
}

TEST(Rfh1Command, KeepsThePublishersOwnPairsAndDataInOrder) {
  const Command command =
      command_of(rfh1_alone(" z 1 MQPSCommand Publish MQPSIntData 7 a 2 MQPSTopic t MQPSStringData s z 3 MQPSIntData "
                            "-8 UNIQUE_CONNECTION_ID c"));
  EXPECT_THAT(command.user_pairs, ElementsAre(NameValue{"z", "1"}, NameValue{"a", "2"}, NameValue{"z", "3"}));
  EXPECT_THAT(command.data, ElementsAre(Value(7), Value("s"), Value(-8)));
  EXPECT_THAT(command.extensions, ElementsAre(NameValue{"UNIQUE_CONNECTION_ID", "c"}));
  EXPECT_TRUE(command_of(rfh1_alone("MQPSCommand RegSub z 1")).user_pairs.empty());
}

TEST(Rfh1Command, AnUnreadableRfh2AfterItIsPartOfTheBody) {
  const Message rest = rfh2(intel, {"<usr/>"}, text(aix, "body"), 819);
  const Message message = rfh1(aix, "MQPSCommand Publish MQPSTopic t", rest);
  EXPECT_THAT(decode_valid_command(message).value().body, FieldsAre(rest.label, rest.data));
}

TEST(Rfh2Command, FindsPscAnywhereAndKeepsTheOtherFoldersUnparsed) {
  const std::string psc = "<psc><Topic>t</Topic> <ConnID>c</ConnID> <Command> Publish </Command></psc>";
  const Message message = rfh2(aix, {"<broken"}, rfh2(intel, {psc, "<usr a=\"1\"/>"}, text(mainframe, "x")));
  const CommandMessage decoded = decode_valid_command(message).value();
  EXPECT_EQ(decoded.command, (Command{.topics = {"t"}, .extensions = {{"ConnID", "c"}}}));
  EXPECT_THAT(decoded.folders, ElementsAre(FieldsAre("<broken", 40, false), FieldsAre("<usr a=\"1\"/>", 168, false)));
  EXPECT_THAT(decoded.body, FieldsAre(Label{"MQSTR", mainframe}, hex("A7")));
}

TEST(PcfCommand, AStringHasItsOwnCodePageOrTheMessages) {
  const Message message = pcf(mainframe, mqcmd_register_subscriber,
                              {cfst(mainframe, mqcacf_topic, "[a]", 0), cfst(mainframe, mqcacf_topic, "é", 1208)});
  EXPECT_THAT(command_of(message).topics, ElementsAre("[a]", "é"));
}

TEST(PcfCommand, MayHaveTheFormatMqadmin) {
  EXPECT_EQ(command_of({{"MQADMIN", aix}, pcf(aix, mqcmd_register_subscriber, {}).data}).verb, Verb::reg_sub);
}

TEST(PcfCommand, APublicationsOtherParametersAreItsData) {
  const Bytes own = cfin(intel, 9999, 1), string_data = cfst(intel, mqcacf_string_data, "s");
  const Message message = pcf(intel, mqcmd_publish, {own, cfst(intel, mqcacf_topic, "t"), string_data});
  EXPECT_EQ(owned(data_of(decode_valid_command(message).value())), pcf(intel, mqcmd_publish, {own, string_data}));
}

TEST(Command, OneThatIsNoPublicationChangesDialectWithoutGainingData) {
  const auto in_dialect = [](const Message& message, Dialect dialect) {
    CommandMessage decoded = decode_valid_command(message).value();
    decoded.dialect = dialect;
    return owned(encode_command(decoded, aix));
  };
  const Message as_pcf = pcf(aix, mqcmd_register_subscriber, {cfst(aix, mqcacf_topic, "t")});
  EXPECT_EQ(in_dialect(as_pcf, Dialect::rfh1), rfh1_alone("MQPSCommand RegSub MQPSTopic t"));
  const std::string psc = "<psc><Command>RegSub</Command><Topic>t</Topic></psc>";
  EXPECT_EQ(in_dialect(rfh2(aix, {psc, "<mcd/>"}, text(aix, "ignored")), Dialect::pcf), as_pcf);
}

}  // namespace
}  // namespace psgate::codec
