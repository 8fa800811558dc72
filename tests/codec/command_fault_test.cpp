// Commands that a broker must refuse, and the reason that each gets.
#include "codec/pubsub/command_message.hpp"
#include "tests/codec/wire.hpp"

namespace psgate::codec {
namespace {

using namespace wire;

Problem problem_of(const Message& message) {
  const auto decoded = decode_valid_command(message);
  return decoded ? Problem(Error{Reason::none}) : decoded.error();
}

Reason reason_of(const Message& message) { return problem_of(message).error.reason; }

void expect_places(const std::vector<std::pair<Message, std::string_view>>& cases) {
  for (const auto& [message, want] : cases) {
    EXPECT_EQ(place_of(problem_of(message).error), want) << testing::PrintToString(message);
  }
}

TEST(CommandFault, UnknownFormat) { EXPECT_EQ(reason_of(text(aix, "MQPSCommand Publish")), Reason::md_format_error); }

TEST(CommandFault, Rfh1) {
  expect_places({
      {patched(rfh1_alone("MQPSCommand Publish"), 4, 2), "2334 MQRFH.Version@4"},
      {rfh1_alone("MQPSCommand Publish MQPSTopic"), "2335 MQRFH.NameValueString@52"},
      {rfh1_alone("MQPSCommand \"Publish"), "2335 MQRFH.NameValueString@44"},
      {rfh1_alone(""), "2336 MQRFH.NameValueString@32"},
      {rfh1_alone("own pair"), "2336 MQRFH.NameValueString@39"},
      {rfh1_alone("a b MQPSTopic t MQPSCommand Publish"), "2336 MQRFH.NameValueString@36"},
      {rfh1_alone("MQPSCommand publish"), "2336 MQRFH.NameValueString@32"},
      {rfh1_alone("MQPSCommand Publish MQPSTopics t"), "2337 MQRFH.NameValueString@52"},
      {rfh1_alone("MQPSCommand Publish MQown t"), "2337 MQRFH.NameValueString@52"},
      {rfh1_alone("MQPSCommand Publish MQPSSeqNum 2147483648"), "2337 MQRFH.NameValueString@52"},
      {rfh1_alone("MQPSCommand Publish MQPSIntData x"), "2337 MQRFH.NameValueString@52"},
      {rfh1_alone("MQPSCommand Publish MQPSCommand Publish"), "2338 MQRFH.NameValueString@52"},
      {rfh1_alone("MQPSCommand Publish MQPSQName a MQPSQName a"), "2338 MQRFH.NameValueString@64"},
      {rfh1_alone("MQPSCommand Publish MQPSTopic a*"), "3072 MQRFH.NameValueString@52"},
      {rfh1_alone("MQPSCommand Publish MQPSRegOpts local"), "3083 MQRFH.NameValueString@52"},
      {rfh1_alone("MQPSCommand Publish MQPSPubOpts Local"), "3084 MQRFH.NameValueString@52"},
      {rfh1_alone("MQPSCommand Publish MQPSDelOpts All"), "3087 MQRFH.NameValueString@52"},
      {{{"MQHRF", {785, 939}}, rfh1_alone("a \x0E", mainframe).data}, "2150 MQRFH.NameValueString@32"},
  });
}

TEST(CommandFault, Rfh1PositionCountsTheSendersBytes) {
  EXPECT_EQ(problem_of(rfh1_alone("a " + hex("93FA 967B") + " \"", {546, 943})).position, 7U);
}

TEST(CommandFault, Rfh2) {
  expect_places({
      {patched(psc_alone(""), 36, 99), "2334 MQRFH2.NameValueLength@36"},
      {rfh2(aix, {"<usr/>"}, nothing(aix)), "2336 MQRFH2.NameValueData@36"},
      {rfh2(aix, {"psc>"}, nothing(aix)), "2421 MQRFH2.NameValueData@40"},
      {psc_alone("<Command>&</Command>"), "2421 MQRFH2.NameValueData@54"},
      {psc_alone("<Topic>t</Topic>"), "2336 MQRFH2.NameValueData@40"},
      {psc_alone("<Command>RegPub</Command>"), "2336 MQRFH2.NameValueData@40"},
      {psc_alone("<Command>DeregPub</Command>"), "2336 MQRFH2.NameValueData@40"},
      {psc_alone("<Command>RegSub</Command><StreamName>s</StreamName>"), "2337 MQRFH2.NameValueData@40"},
      {psc_alone("<Command>Publish</Command><Topic><a/></Topic>"), "2337 MQRFH2.NameValueData@40"},
      {psc_alone("<Command>Publish</Command><Command>Publish</Command>"), "2338 MQRFH2.NameValueData@40"},
      {psc_alone("<Command>RegSub</Command><Filter/><Filter/>"), "2338 MQRFH2.NameValueData@40"},
      {psc_alone("<Command>Publish</Command><PubOpt>NoReg</PubOpt>"), "3084 MQRFH2.NameValueData@40"},
  });
}

TEST(CommandFault, Pcf) {
  const Bytes topic = cfst(aix, mqcacf_topic, "t");
  const Message good = pcf(aix, mqcmd_register_subscriber, {topic});
  expect_places({
      {{{"MQPCF", {0x110, 819}}, good.data}, "3050"},
      {patched(good, 0, mqcft_response), "3001 MQCFH.Type@0"},
      {patched(good, 16, 2), "3004 MQCFH.MsgSeqNumber@16"},
      {patched(good, 20, 0), "3005 MQCFH.Control@20"},
      {patched(good, 12, 59), "3007 MQCFH.Command@12"},
      {patched(good, 12, 67), "3007 MQCFH.Command@12"},
      {patched(good, 32, 0), "3016 MQCFH.ParameterCount@32"},
      {pcf(aix, mqcmd_register_subscriber,
           {topic, Wire(aix).ints({mqcft_integer_list, 16, mqiacf_registration_options, 0}).bytes()}),
       "3013 PCF parameter 1081@60"},
      {pcf(aix, mqcmd_register_subscriber, {cfin(aix, mqcacf_topic, 0)}), "3014 PCF parameter 3031@36"},
      {pcf(aix, mqcmd_register_subscriber, {cfin(aix, 0, 0)}), "3014 PCF parameter 0@36"},
      {pcf(aix, mqcmd_register_subscriber, {cfst(aix, mqiacf_registration_options, "1")}),
       "3015 PCF parameter 1081@36"},
      {pcf(aix, mqcmd_register_subscriber,
           {cfin(aix, mqiacf_registration_options, reg_options::correl_as_id),
            cfin(aix, mqiacf_registration_options, reg_options::local)}),
       "3017 PCF parameter 1081@52"},
      {pcf(aix, mqcmd_register_subscriber, {cfst(aix, mqca_q_name, "Q"), cfst(aix, mqca_q_name, "Q")}),
       "3018 PCF parameter 2016@60"},
      {pcf(aix, mqcmd_register_subscriber, {cfst(aix, mqcacf_topic, "t", 65535)}), "3049 PCF parameter 3031@36"},
  });
}

TEST(CommandRules, HoldInEveryDialect) {
  using namespace reg_options;
  using enum Reason;
  using enum Verb;
  const std::vector<std::string> one = {"t"}, two = {"t", "u"};
  const struct {
    std::string_view name;
    Command command;
    Reason reason, in_pcf = reason;
  } cases[] = {
      {"no topic", {reg_sub}, rfh_parm_missing, parm_count_too_small},
      {"no topic to publish on", {publish}, rfh_parm_missing, parm_count_too_small},
      {"by name", {.verb = dereg_sub, .sub_name = "n"}, none},
      {"all", {.verb = dereg_sub, .reg_options = dereg_all}, none},
      {"two updates", {req_update, two}, rfh_duplicate_parm, cfst_duplicate_parm},
      {"empty topic", {reg_sub, {""}}, topic_error},
      {"longest topic", {reg_sub, {std::string(10240, 't')}}, none},
      {"long topic", {reg_sub, {std::string(10241, 't')}}, topic_error},
      {"foreign number", {.verb = reg_sub, .topics = one, .seq_num = 1}, rfh_parm_error, cfin_parm_id_error},
      {"foreign text", {.verb = delete_pub, .topics = one, .q_name = "Q"}, rfh_parm_error, cfst_parm_id_error},
      {"response field", {.verb = reg_sub, .topics = one, .correl_id = "00"}, rfh_parm_error, cfst_parm_id_error},
      {"foreign option", {.verb = reg_sub, .topics = one, .reg_options = leave_only}, reg_options_error},
      {"output option", {.verb = reg_sub, .topics = one, .reg_options = locked}, reg_options_error},
      {"unknown bit", {.verb = reg_sub, .topics = one, .reg_options = INT32_MIN}, reg_options_error},
      {"two persistences",
       {.verb = reg_sub, .topics = one, .reg_options = persistent | non_persistent},
       reg_options_error},
      {"two joins", {.verb = reg_sub, .topics = one, .reg_options = any_join}, reg_options_error},
      {"anonymous and direct",
       {.verb = publish, .topics = one, .reg_options = anonymous | direct_requests},
       reg_options_error},
      {"full response of all", {.verb = dereg_sub, .reg_options = dereg_all | full_response}, reg_options_error},
      {"full response of two", {.verb = reg_sub, .topics = two, .reg_options = full_response}, reg_options_error},
      {"the broker's option",
       {.verb = publish, .topics = one, .pub_options = pub_options::is_retained},
       pub_options_error},
      {"delete option", {.verb = delete_pub, .topics = one, .del_options = 1}, del_options_error},
      {"nameless AddName", {.verb = reg_sub, .topics = one, .reg_options = add_name}, sub_name_error},
      {"empty name", {.verb = reg_sub, .topics = one, .sub_name = ""}, sub_name_error},
      {"reserved name", {.verb = reg_sub, .topics = one, .sub_name = "MQx"}, sub_name_error},
      {"name for two", {.verb = reg_sub, .topics = two, .sub_name = "n"}, sub_name_error},
      {"join as nobody", {.verb = reg_sub, .topics = one, .reg_options = join_shared}, sub_identity_error},
      {"long identity",
       {.verb = reg_sub, .topics = one, .sub_identities = {std::string(129, 'i')}},
       sub_identity_error},
      {"two identities",
       {.verb = reg_sub, .topics = one, .sub_identities = two},
       rfh_duplicate_parm,
       cfst_duplicate_parm},
  };
  for (const auto& c : cases) {
    for (const Dialect dialect : {Dialect::rfh1, Dialect::rfh2, Dialect::pcf}) {
      const Message message = owned(encode_command({.dialect = dialect, .command = c.command}, aix));
      EXPECT_EQ(reason_of(message), dialect == Dialect::pcf ? c.in_pcf : c.reason) << c.name << ' ' << name_of(dialect);
    }
  }
}

TEST(CommandRules, EachDialectHasItsOwnWildcards) {
  const struct {
    std::string_view verb, topic;
    Reason in_rfh1, in_psc;
  } cases[] = {
      {"Publish", "a/*", Reason::topic_error, Reason::none}, {"Publish", "a?", Reason::topic_error, Reason::none},
      {"Publish", "a/#", Reason::none, Reason::topic_error}, {"Publish", "+/a", Reason::none, Reason::topic_error},
      {"Publish", "a#/b+", Reason::none, Reason::none},      {"Publish", "100%", Reason::topic_error, Reason::none},
      {"RegSub", "a/*/#", Reason::none, Reason::none},       {"RegSub", "%a", Reason::topic_error, Reason::none},
      {"DeletePub", "%%*", Reason::none, Reason::none},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.topic);
    EXPECT_EQ(reason_of(rfh1_alone(fmt::format("MQPSCommand {} MQPSTopic {}", c.verb, c.topic))), c.in_rfh1);
    EXPECT_EQ(reason_of(psc_alone(fmt::format("<Command>{}</Command><Topic>{}</Topic>", c.verb, c.topic))), c.in_psc);
  }
}

TEST(CommandRules, OnlyPscNarrowsDeregAllByATopic) {
  EXPECT_EQ(reason_of(rfh1_alone("MQPSCommand DeregSub MQPSRegOpts DeregAll MQPSTopic t")), Reason::reg_options_error);
  EXPECT_EQ(reason_of(psc_alone("<Command>DeregSub</Command><RegOpt>DeregAll</RegOpt><Topic>t</Topic>")), Reason::none);
}

TEST(CommandRules, LimitsOfWhatOnlyPscHas) {
  const auto with = [](std::string_view element, std::size_t size) {
    return reason_of(
        psc_alone(fmt::format("<Command>RegSub</Command><Topic>t</Topic><{0}>{1:x<{2}}</{0}>", element, "", size)));
  };
  EXPECT_EQ(with("SubPoint", 128), Reason::none);
  EXPECT_EQ(with("SubPoint", 129), Reason::subscription_point_err);
  EXPECT_EQ(with("Filter", 10241), Reason::filter_error);
}

TEST(CommandRules, ATopicMustBeWhatItsCcsidSays) {
  EXPECT_EQ(reason_of(rfh1_alone("MQPSCommand Publish MQPSTopic K\xF6ln", java)), Reason::topic_error);
}

}  // namespace
}  // namespace psgate::codec
