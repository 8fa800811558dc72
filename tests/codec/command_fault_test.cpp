// Commands that a broker must refuse, and the reason that each gets.
#include "codec/pubsub/command_message.hpp"
#include "tests/codec/wire.hpp"

namespace psgate::codec {
namespace {

using namespace wire;

Message pairs(std::string_view text, Coding coding = aix) { return rfh1(coding, text, nothing(coding)); }
Message psc(std::string_view elements) { return rfh2(aix, {fmt::format("<psc>{}</psc>", elements)}, nothing(aix)); }

Problem problem_of(const Message& message) {
  const auto decoded = decode_valid_command(message);
  return decoded ? Problem(Error{Reason::none}) : decoded.error();
}

int reason_of(const Message& message) { return static_cast<int>(problem_of(message).error.reason); }

void expect_places(const std::vector<std::pair<Message, std::string_view>>& cases) {
  for (const auto& [message, want] : cases) {
    EXPECT_EQ(place_of(problem_of(message).error), want) << testing::PrintToString(message);
  }
}

TEST(CommandFault, UnknownFormat) { EXPECT_EQ(reason_of(text(aix, "MQPSCommand Publish")), 3023); }

TEST(CommandFault, Rfh1) {
  expect_places({
      {patched(pairs("MQPSCommand Publish"), 4, 2), "2334 MQRFH.Version@4"},
      {pairs("MQPSCommand Publish MQPSTopic"), "2335 MQRFH.NameValueString@52"},
      {pairs("MQPSCommand \"Publish"), "2335 MQRFH.NameValueString@44"},
      {pairs(""), "2336 MQRFH.NameValueString@32"},
      {pairs("own pair"), "2336 MQRFH.NameValueString@39"},
      {pairs("a b MQPSTopic t MQPSCommand Publish"), "2336 MQRFH.NameValueString@36"},
      {pairs("MQPSCommand publish"), "2336 MQRFH.NameValueString@32"},
      {pairs("MQPSCommand Publish MQPSTopics t"), "2337 MQRFH.NameValueString@52"},
      {pairs("MQPSCommand Publish MQown t"), "2337 MQRFH.NameValueString@52"},
      {pairs("MQPSCommand Publish MQPSSeqNum 2147483648"), "2337 MQRFH.NameValueString@52"},
      {pairs("MQPSCommand Publish MQPSIntData x"), "2337 MQRFH.NameValueString@52"},
      {pairs("MQPSCommand Publish MQPSCommand Publish"), "2338 MQRFH.NameValueString@52"},
      {pairs("MQPSCommand Publish MQPSQName a MQPSQName a"), "2338 MQRFH.NameValueString@64"},
      {pairs("MQPSCommand Publish MQPSTopic a*"), "3072 MQRFH.NameValueString@52"},
      {pairs("MQPSCommand Publish MQPSRegOpts local"), "3083 MQRFH.NameValueString@52"},
      {pairs("MQPSCommand Publish MQPSPubOpts Local"), "3084 MQRFH.NameValueString@52"},
      {pairs("MQPSCommand Publish MQPSDelOpts All"), "3087 MQRFH.NameValueString@52"},
      {{{"MQHRF", {785, 939}}, pairs("a \x0E", mainframe).data}, "2150 MQRFH.NameValueString@32"},
  });
}

TEST(CommandFault, Rfh1PositionCountsTheSendersBytes) {
  EXPECT_EQ(problem_of(pairs("a " + hex("93FA 967B") + " \"", {546, 943})).position, 7U);
}

TEST(CommandFault, Rfh2) {
  expect_places({
      {patched(psc(""), 36, 99), "2334 MQRFH2.NameValueLength@36"},
      {rfh2(aix, {"<usr/>"}, nothing(aix)), "2336 MQRFH2.NameValueData@36"},
      {rfh2(aix, {"psc>"}, nothing(aix)), "2421 MQRFH2.NameValueData@40"},
      {psc("<Command>&</Command>"), "2421 MQRFH2.NameValueData@54"},
      {psc("<Topic>t</Topic>"), "2336 MQRFH2.NameValueData@40"},
      {psc("<Command>RegPub</Command>"), "2336 MQRFH2.NameValueData@40"},
      {psc("<Command>DeregPub</Command>"), "2336 MQRFH2.NameValueData@40"},
      {psc("<Command>RegSub</Command><StreamName>s</StreamName>"), "2337 MQRFH2.NameValueData@40"},
      {psc("<Command>Publish</Command><Topic><a/></Topic>"), "2337 MQRFH2.NameValueData@40"},
      {psc("<Command>Publish</Command><Command>Publish</Command>"), "2338 MQRFH2.NameValueData@40"},
      {psc("<Command>RegSub</Command><Filter/><Filter/>"), "2338 MQRFH2.NameValueData@40"},
      {psc("<Command>Publish</Command><PubOpt>NoReg</PubOpt>"), "3084 MQRFH2.NameValueData@40"},
  });
}

TEST(CommandFault, Pcf) {
  const Bytes topic = cfst(aix, 3031, "t");
  const Message good = pcf(aix, 65, {topic});
  expect_places({
      {{{"MQPCF", {0x110, 819}}, good.data}, "3050"},
      {patched(good, 0, 2), "3001 MQCFH.Type@0"},
      {patched(good, 16, 2), "3004 MQCFH.MsgSeqNumber@16"},
      {patched(good, 20, 0), "3005 MQCFH.Control@20"},
      {patched(good, 12, 59), "3007 MQCFH.Command@12"},
      {patched(good, 12, 67), "3007 MQCFH.Command@12"},
      {patched(good, 32, 0), "3016 MQCFH.ParameterCount@32"},
      {pcf(aix, 65, {topic, Wire(aix).ints({5, 16, 1081, 0}).bytes()}), "3013 PCF parameter 1081@60"},
      {pcf(aix, 65, {cfin(aix, 3031, 0)}), "3014 PCF parameter 3031@36"},
      {pcf(aix, 65, {cfin(aix, 0, 0)}), "3014 PCF parameter 0@36"},
      {pcf(aix, 65, {cfst(aix, 1081, "1")}), "3015 PCF parameter 1081@36"},
      {pcf(aix, 65, {cfin(aix, 1081, 1), cfin(aix, 1081, 4)}), "3017 PCF parameter 1081@52"},
      {pcf(aix, 65, {cfst(aix, 2016, "Q"), cfst(aix, 2016, "Q")}), "3018 PCF parameter 2016@60"},
      {pcf(aix, 65, {cfst(aix, 3031, "t", 65535)}), "3049 PCF parameter 3031@36"},
  });
}

TEST(CommandRules, HoldInEveryDialect) {
  using namespace reg_options;
  using enum Verb;
  const std::vector<std::string> one = {"t"}, two = {"t", "u"};
  const struct {
    std::string_view name;
    Command command;
    int reason, in_pcf = reason;
  } cases[] = {
      {"no topic", {reg_sub}, 2339, 3019},
      {"no topic to publish on", {publish}, 2339, 3019},
      {"by name", {.verb = dereg_sub, .sub_name = "n"}, 0},
      {"all", {.verb = dereg_sub, .reg_options = dereg_all}, 0},
      {"two updates", {req_update, two}, 2338, 3018},
      {"empty topic", {reg_sub, {""}}, 3072},
      {"longest topic", {reg_sub, {std::string(10240, 't')}}, 0},
      {"long topic", {reg_sub, {std::string(10241, 't')}}, 3072},
      {"foreign number", {.verb = reg_sub, .topics = one, .seq_num = 1}, 2337, 3014},
      {"foreign text", {.verb = delete_pub, .topics = one, .q_name = "Q"}, 2337, 3015},
      {"response field", {.verb = reg_sub, .topics = one, .correl_id = "00"}, 2337, 3015},
      {"foreign option", {.verb = reg_sub, .topics = one, .reg_options = leave_only}, 3083},
      {"output option", {.verb = reg_sub, .topics = one, .reg_options = locked}, 3083},
      {"unknown bit", {.verb = reg_sub, .topics = one, .reg_options = INT32_MIN}, 3083},
      {"two persistences", {.verb = reg_sub, .topics = one, .reg_options = persistent | non_persistent}, 3083},
      {"two joins", {.verb = reg_sub, .topics = one, .reg_options = any_join}, 3083},
      {"anonymous and direct", {.verb = publish, .topics = one, .reg_options = anonymous | direct_requests}, 3083},
      {"full response of all", {.verb = dereg_sub, .reg_options = dereg_all | full_response}, 3083},
      {"full response of two", {.verb = reg_sub, .topics = two, .reg_options = full_response}, 3083},
      {"the broker's option", {.verb = publish, .topics = one, .pub_options = pub_options::is_retained}, 3084},
      {"delete option", {.verb = delete_pub, .topics = one, .del_options = 1}, 3087},
      {"nameless AddName", {.verb = reg_sub, .topics = one, .reg_options = add_name}, 3153},
      {"empty name", {.verb = reg_sub, .topics = one, .sub_name = ""}, 3153},
      {"reserved name", {.verb = reg_sub, .topics = one, .sub_name = "MQx"}, 3153},
      {"name for two", {.verb = reg_sub, .topics = two, .sub_name = "n"}, 3153},
      {"join as nobody", {.verb = reg_sub, .topics = one, .reg_options = join_shared}, 3154},
      {"long identity", {.verb = reg_sub, .topics = one, .sub_identities = {std::string(129, 'i')}}, 3154},
      {"two identities", {.verb = reg_sub, .topics = one, .sub_identities = two}, 2338, 3018},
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
    int in_rfh1, in_psc;
  } cases[] = {
      {"Publish", "a/*", 3072, 0}, {"Publish", "a?", 3072, 0}, {"Publish", "a/#", 0, 3072},
      {"Publish", "+/a", 0, 3072}, {"Publish", "a#/b+", 0, 0}, {"Publish", "100%", 3072, 0},
      {"RegSub", "a/*/#", 0, 0},   {"RegSub", "%a", 3072, 0},  {"DeletePub", "%%*", 0, 0},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.topic);
    EXPECT_EQ(reason_of(pairs(fmt::format("MQPSCommand {} MQPSTopic {}", c.verb, c.topic))), c.in_rfh1);
    EXPECT_EQ(reason_of(psc(fmt::format("<Command>{}</Command><Topic>{}</Topic>", c.verb, c.topic))), c.in_psc);
  }
}

TEST(CommandRules, OnlyPscNarrowsDeregAllByATopic) {
  EXPECT_EQ(reason_of(pairs("MQPSCommand DeregSub MQPSRegOpts DeregAll MQPSTopic t")), 3083);
  EXPECT_EQ(reason_of(psc("<Command>DeregSub</Command><RegOpt>DeregAll</RegOpt><Topic>t</Topic>")), 0);
}

TEST(CommandRules, LimitsOfWhatOnlyPscHas) {
  const auto with = [](std::string_view element, std::size_t size) {
    return reason_of(
        psc(fmt::format("<Command>RegSub</Command><Topic>t</Topic><{0}>{1:x<{2}}</{0}>", element, "", size)));
  };
  EXPECT_EQ(with("SubPoint", 128), 0);
  EXPECT_EQ(with("SubPoint", 129), 3309);
  EXPECT_EQ(with("Filter", 10241), 3150);
}

TEST(CommandRules, ATopicMustBeWhatItsCcsidSays) {
  EXPECT_EQ(reason_of(pairs("MQPSCommand Publish MQPSTopic K\xF6ln", java)), 3072);
}

}  // namespace
}  // namespace psgate::codec
