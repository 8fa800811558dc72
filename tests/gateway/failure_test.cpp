// Responses, reason codes, and what becomes of a command that fails.
#include "codec/chain.hpp"
#include "tests/gateway/rig.hpp"

namespace psgate::gateway {
namespace {

using namespace codec::reg_options;
using namespace codec::report_options;
using Reasons = std::vector<int>;

class Failing : public CommandRig {
 protected:
  int reason_for(const std::string& queue, const codec::Message& message) {
    return static_cast<int>(codec::decode_response(exchange(queue, message).payload()).value().reason());
  }
  int send(const Command& command, const Md& md) {
    return put(command.verb == Verb::publish ? default_stream : control_queue, encode(command, GetParam()), md);
  }
  std::size_t waiting(const std::string& queue) { return broker().catalog.queue(queue)->depth(); }
  // Makes every publication on `t` fail with 2502.
  void block_topic() {
    define("DEFINE TOPIC(T) TOPICSTR('t') NPMSGDLV(ALL)\nALTER QLOCAL(SUB) MAXDEPTH(0)");
    EXPECT_EQ(run(reg("t")), 0);
  }
};
FOR_EACH_DIALECT(Failing);

TEST_P(Failing, ResponsesFollowMsgTypeAndReportOptions) {
  Command warns = reg("t", join_shared);
  warns.sub_identities = {"x"};
  EXPECT_EQ(run(warns), 0);
  const struct {
    std::int32_t report;
    std::size_t on_success, on_warning, on_failure;
  } cases[] = {{0, 0, 0, 0}, {pan, 1, 1, 0}, {nan, 0, 1, 1}, {pan | nan, 1, 1, 1}};
  for (const auto& expected : cases) {
    const auto responses = [&](const Command& command) {
      EXPECT_EQ(send(command, {.report = expected.report, .reply_to_q = "REPLY"}), 0);
      return drain("REPLY").size();
    };
    EXPECT_EQ(responses(reg("u")), expected.on_success);
    EXPECT_EQ(responses(warns), expected.on_warning);
    EXPECT_EQ(responses(dereg("never")), expected.on_failure);
    EXPECT_EQ(dead_letter_reasons(), expected.on_failure == 0 ? Reasons{3073} : Reasons{});
  }
  EXPECT_EQ(send(reg("t"), {.msg_type = codec::msg_types::reply}), 0);
  EXPECT_EQ(dead_letter_reasons(), Reasons{2029});
}

TEST_P(Failing, AResponseHasTheDocumentedMqmd) {
  Md sent{.expiry = 100, .priority = 6, .persistence = 1, .msg_id = id('m'), .correl_id = id('c')};
  const Md md = exchange(control_queue, encode(reg("t"), GetParam()), sent).md;
  EXPECT_EQ(std::tuple(md.msg_type, md.report, md.priority, md.persistence, md.expiry), std::tuple(2, 0, 6, 1, 100));
  EXPECT_EQ(std::tuple(md.put.appl_type, md.put.appl_name, md.identity.user_identifier),
            std::tuple(26, "QM1", "alice"));
  EXPECT_EQ(md.correl_id, id('m'));
  EXPECT_NE(md.msg_id, id('m'));
  sent.report = pass_msg_id | pass_correl_id;
  const Md passed = exchange(control_queue, encode(reg("t"), GetParam()), sent).md;
  EXPECT_EQ(std::pair(passed.msg_id, passed.correl_id), std::pair(id('m'), id('c')));
}

TEST_P(Failing, EachFaultHasItsReason) {
  const bool pcf = GetParam() == Dialect::pcf;
  define(R"(DEFINE TOPIC(SHUT) TOPICSTR('shut') PUB(DISABLED) SUB(DISABLED)
            DEFINE TOPIC(BRIEF) TOPICSTR('brief') DURSUB(NO))");
  const std::pair<Command, int> cases[] = {
      {{.verb = Verb::reg_sub}, pcf ? 3019 : 2339},
      {{.verb = Verb::reg_sub, .topics = {"t"}, .seq_num = 1}, pcf ? 3014 : 2337},
      {{.verb = Verb::delete_pub, .topics = {"t"}, .q_name = "SUB"}, pcf ? 3015 : 2337},
      {{.verb = Verb::req_update, .topics = {"a", "b"}}, pcf ? 3018 : 2338},
      {reg(std::string(10241, 't')), 3072},
      {reg("MQ/S/QM1/Subscribers/Topics"), 3072},
      {{.verb = Verb::reg_sub, .topics = {"t"}, .q_mgr_name = "NOWHERE"}, 3074},
      {{.verb = Verb::reg_sub, .topics = {"t"}, .q_mgr_name = "no name"}, 3074},
      {{.verb = Verb::reg_sub, .topics = {"t"}, .q_name = "MISSING"}, 3076},
      {{.verb = Verb::reg_sub, .topics = {"t"}, .q_name = default_stream}, 3076},
      {{.verb = Verb::reg_sub, .topics = {"t"}, .q_name = "SYSTEM.DEFAULT.MODEL.QUEUE"}, 3076},
      {reg("t", dereg_all), 3083},
      {reg("t", persistent | non_persistent), 3083},
      {{.topics = {"t"}, .pub_options = codec::pub_options::is_retained}, 3084},
      {{.verb = Verb::reg_sub, .topics = {"t"}, .sub_name = "MQ reserved"}, 3153},
      {reg("t", join_shared), 3154},
      {reg("shut/x"), 2503},
      {{.topics = {"shut/x"}}, 2051},
      {reg("brief"), 2436},
  };
  for (const auto& [command, reason] : cases) EXPECT_EQ(run(command), reason);
  EXPECT_EQ(reason_for(default_stream, encode(reg("t"), GetParam())), 3079);
  EXPECT_EQ(reason_for(control_queue, encode({.topics = {"t"}}, GetParam())), is_v6() ? 3079 : 0);
  EXPECT_TRUE(broker().subscriptions.all().empty());
  if (!is_v6()) return;

  EXPECT_EQ(respond({.verb = Verb::reg_sub, .topics = {"t"}, .q_name = "MISSING"}).problem->underlying,
            Reason::unknown_object_name);
  EXPECT_EQ(run({.verb = Verb::reg_sub, .topics = {"t"}, .stream = "no name"}), 3071);
  EXPECT_EQ(run({.verb = Verb::reg_sub, .topics = {"t"}, .stream = "OTHER"}), 3082);
  EXPECT_EQ(run(reg("bad % escape")), 3072);
  EXPECT_EQ(reason_for(default_stream, encode({.topics = {"t"}, .stream = "OTHER"}, GetParam())), 3075);
}

TEST_P(Failing, AMalformedCommandIsAnsweredOrDeadLetteredWholeAndTheNextRuns) {
  using built::cfin, built::cfst, built::patched, codec::aix;
  const auto none = built::nothing(aix);
  const auto pcf = built::pcf(aix, 65, {cfst(aix, 3031, "t"), cfin(aix, 1081, 0)});
  const std::map<Dialect, std::vector<std::pair<codec::Message, int>>> cases = {
      {Dialect::rfh1,
       {{built::rfh1(aix, "MQPSCommand \"RegSub", none), 2335},
        {built::rfh1(aix, "MQPSCommand Subscribe", none), 2336},
        {built::rfh1(aix, "MQPSCommand DeletePub MQPSDelOpts All", none), 3087}}},
      {Dialect::rfh2,
       {{built::rfh2(aix, {"<psc><Command>RegSub</psc>"}, none), 2421},
        {built::rfh2(aix, {"<usr/>"}, none), 2336},
        {built::rfh2(aix, {"<psc><Command>DeletePub</Command><DelOpt>All</DelOpt></psc>"}, none), 3087}}},
      {Dialect::pcf,
       {{patched(pcf, 0, 7), 3001},
        {patched(pcf, 4, 35), 3002},
        {patched(pcf, 8, 9), 3003},
        {patched(pcf, 16, 2), 3004},
        {patched(pcf, 20, 0), 3005},
        {patched(pcf, 32, -1), 3006},
        {patched(pcf, 12, 13), 3007},
        {patched(pcf, 64, 12), 3009},
        {patched(pcf, 40, 8), 3010},
        {patched(pcf, 52, 99), 3011},
        {patched(pcf, 60, 99), 3013},
        {{pcf.label, pcf.data + "more"}, 3016},
        {built::pcf(aix, 65, {cfin(aix, 1081, 0), cfin(aix, 1081, 0)}), 3017},
        {{{"MQPCF", {0x110, 819}}, pcf.data}, 3050},
        {built::pcf(aix, 60, {cfst(aix, 3031, "t"), cfin(aix, 1092, 1)}), 3087}}}};
  for (const auto& [message, reason] : cases.at(GetParam())) {
    EXPECT_EQ(reason_for(control_queue, message), reason);
    EXPECT_EQ(put(control_queue, message), 0);
    const Message dead = only(dead_letters);
    const codec::Link header = codec::read_header(dead.data, 0, dead.md.next).value();
    EXPECT_EQ(static_cast<int>(std::get<codec::Dlh>(header.header).cause), reason);
    EXPECT_EQ((codec::Message{std::get<codec::Dlh>(header.header).next, dead.data.substr(header.end)}), message);
    EXPECT_EQ(std::get<codec::Dlh>(header.header).put, (codec::PutContext{7, "QM1", "20260401", "00000000"}));
  }
  EXPECT_EQ(put(control_queue, patched(built::rfh1(aix, "a b", none), 8, 999)), 2334);
  EXPECT_EQ(run(reg("t")), 0);
}

TEST_P(Failing, AnUnknownFormatIsDeadLetteredOrDiscardedWithAReport) {
  EXPECT_EQ(put(control_queue, "hello", request()), 0);
  EXPECT_EQ(dead_letter_reasons(), Reasons{3023});
  EXPECT_EQ(put(control_queue, "hello", {.report = discard_msg | exception * 7, .reply_to_q = "REPLY"}), 0);
  EXPECT_EQ(dead_letter_reasons(), Reasons{});
  const Message report = only("REPLY");
  EXPECT_EQ(std::tuple(report.md.msg_type, report.md.feedback, report.data), std::tuple(4, 3023, "hello"));
}

TEST_P(Failing, ABlockedPublicationIsRetriedInOrderAndThenDeadLettered) {
  block_topic();
  define("ALTER QMGR PSRTYCNT(3)");
  EXPECT_EQ(publish("t"), 2502);
  EXPECT_EQ(send({.topics = {"t"}}, {}) + send({.topics = {"behind"}}, {.priority = 9}), 0);
  advance(2500ms);
  EXPECT_EQ(waiting(default_stream), 2U);
  advance(1s);
  EXPECT_EQ(waiting(default_stream), 0U);
  EXPECT_EQ(dead_letter_reasons(), Reasons{2502});

  EXPECT_EQ(send({.topics = {"t"}}, {}), 0);
  define("ALTER QLOCAL(SUB) MAXDEPTH(1)");
  advance(1s);
  EXPECT_EQ(topics(), Texts{"t"});
}

TEST_P(Failing, ANonPersistentCommandIsRetriedOnlyUnderPssyncptYes) {
  block_topic();
  EXPECT_EQ(send({.topics = {"t"}}, {.persistence = 0}), 0);
  EXPECT_EQ(dead_letter_reasons(), Reasons{2502});
  define("ALTER QMGR PSSYNCPT(YES)");
  EXPECT_EQ(send({.topics = {"t"}}, {.persistence = 0}), 0);
  EXPECT_EQ(waiting(default_stream), 1U);
}

TEST_P(Failing, WithNoDeadLetterQueueOnlyPsnpmsgDiscardLosesACommand) {
  const std::tuple<const char*, int, std::size_t> cases[] = {{"DISCARD", 0, 0}, {"KEEP", 0, 1}, {"DISCARD", 1, 1}};
  for (const auto& [rule, persistence, kept] : cases) {
    define(fmt::format("ALTER QMGR DEADQ('') PSNPMSG({})", rule));
    EXPECT_EQ(send(dereg("never"), {.persistence = persistence}), 0);
    advance(10s);
    EXPECT_EQ(waiting(control_queue), kept);
    define("ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)");
    advance(1s);
    EXPECT_EQ(dead_letter_reasons().size(), kept);
  }
}

TEST_P(Failing, AnUndeliverableNonPersistentResponseFollowsPsnpres) {
  const struct {
    const char *rule, *dead_queue;
    std::size_t dead, held;
  } cases[] = {{"NORMAL", "OTHER", 1, 0}, {"NORMAL", "", 0, 0},       {"SAFE", "OTHER", 1, 0},
               {"SAFE", "", 0, 1},        {"DISCARD", "OTHER", 0, 0}, {"KEEP", "OTHER", 0, 1}};
  for (const auto& expected : cases) {
    SCOPED_TRACE(expected.rule);
    define(fmt::format("ALTER QMGR PSNPRES({}) DEADQ('{}')\nALTER QL(REPLY) PUT(DISABLED)", expected.rule,
                       expected.dead_queue));
    EXPECT_EQ(send(reg("t"), request({.persistence = 0})), 0);
    EXPECT_EQ(drain("OTHER").size(), expected.dead);
    EXPECT_EQ(waiting(control_queue), expected.held);
    EXPECT_EQ(broker().subscriptions.all().size(), 1 - expected.held);
    define("ALTER QL(REPLY) PUT(ENABLED)");
    advance(1s);
    EXPECT_EQ(drain("REPLY").size(), expected.held);
    EXPECT_EQ(run(dereg("t")), 0);
  }
}

TEST_P(Failing, WithoutItsResponseAPublicationStandsAndARegistrationDoesNot) {
  EXPECT_EQ(run(reg("t")), 0);
  const Md unanswerable = request({.persistence = 1, .reply_to_q = "MISSING"});
  EXPECT_EQ(send({.topics = {"t"}}, unanswerable) + send(reg("u"), unanswerable) + send(dereg("v"), unanswerable), 0);
  EXPECT_EQ(publish("u"), 0);
  EXPECT_EQ(topics(), Texts{"t"});
  EXPECT_EQ(dead_letter_reasons(), (Reasons{2085, 2085, 3073}));
}

TEST_P(Failing, CommandsWaitUnlessPsmodeIsEnabled) {
  define("ALTER QMGR PSMODE(COMPAT)");
  EXPECT_EQ(send(reg("t"), request()), 0);
  crash_and_restart();
  EXPECT_EQ(waiting(control_queue), 1U);
  define("ALTER QMGR PSMODE(ENABLED)");
  EXPECT_EQ(drain("REPLY").size(), 1U);
  EXPECT_EQ(code(app().open_queue({.object_name = control_queue}, 2)), 2042);
}

TEST_P(Failing, ARemoteSubscriberAndItsResponseGoByTransmissionQueue) {
  define("DEFINE QLOCAL(QM2) USAGE(XMITQ)");
  EXPECT_EQ(send(reg("t"), request({.reply_to_q = "THEIR.REPLY", .reply_to_q_mgr = "QM2"})) + publish("t"), 0);
  Texts seen;
  for (const Message& message : drain("QM2")) {
    const codec::Link link = codec::read_header(message.data, 0, message.md.next).value();
    const auto& header = std::get<codec::Xqh>(link.header);
    seen.push_back(fmt::format("{}@{} type {}", header.remote_q_name, header.remote_q_mgr_name, header.md.msg_type));
    EXPECT_EQ(codec::dialect_of(link.next.format), GetParam());
  }
  EXPECT_EQ(seen, (Texts{"THEIR.REPLY@QM2 type 2", "SUB@QM2 type 8"}));
}

}  // namespace
}  // namespace psgate::gateway
