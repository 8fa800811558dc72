// Responses, reason codes, and what becomes of a command that fails.
#include "codec/chain.hpp"
#include "tests/gateway/rig.hpp"

namespace psgate::gateway::failure_test {
namespace {

using namespace codec::reg_options;
using namespace codec::report_options;
using Reasons = std::vector<Reason>;

class Failing : public CommandRig {
 protected:
  Reason reason_for(const std::string& queue, const codec::Message& message) {
    return codec::decode_response(exchange(queue, message).payload()).value().reason();
  }
  Reason send(const Command& command, const Md& md) {
    return put(command.verb == Verb::publish ? default_stream : control_queue, encode(command, GetParam()), md);
  }
  std::size_t waiting(const std::string& queue) { return broker().catalog().queue(queue)->depth(); }
  // Makes every publication on `t` fail with MQRC_PUBLICATION_FAILURE.
  void block_topic() {
    define("DEFINE TOPIC(T) TOPICSTR('t') NPMSGDLV(ALL)\nALTER QLOCAL(SUB) MAXDEPTH(0)");
    EXPECT_EQ(run(reg("t")), Reason::none);
  }
};
FOR_EACH_DIALECT(Failing);

TEST_P(Failing, ResponsesFollowMsgTypeAndReportOptions) {
  Command warns = reg("t", join_shared);
  warns.sub_identities = {"x"};
  EXPECT_EQ(run(warns), Reason::none);
  const struct {
    std::int32_t report;
    std::size_t on_success, on_warning, on_failure;
  } cases[] = {{0, 0, 0, 0}, {pan, 1, 1, 0}, {nan, 0, 1, 1}, {pan | nan, 1, 1, 1}};
  for (const auto& expected : cases) {
    const auto responses = [&](const Command& command) {
      EXPECT_EQ(send(command, {.report = expected.report, .reply_to_q = "REPLY"}), Reason::none);
      return drain("REPLY").size();
    };
    EXPECT_EQ(responses(reg("u")), expected.on_success);
    EXPECT_EQ(responses(warns), expected.on_warning);
    EXPECT_EQ(responses(dereg("never")), expected.on_failure);
    EXPECT_EQ(dead_letter_reasons(), expected.on_failure == 0 ? Reasons{Reason::not_registered} : Reasons{});
  }
  EXPECT_EQ(send(reg("t"), {.msg_type = codec::msg_types::reply}), Reason::none);
  EXPECT_EQ(dead_letter_reasons(), Reasons{Reason::msg_type_error});
}

TEST_P(Failing, AResponseHasTheDocumentedMqmd) {
  Md sent{.expiry = 100, .priority = 6, .persistence = mqper_persistent, .msg_id = id('m'), .correl_id = id('c')};
  const Md md = exchange(control_queue, encode(reg("t"), GetParam()), sent).md;
  EXPECT_EQ(std::tuple(md.msg_type, md.report, md.priority, md.persistence, md.expiry),
            std::tuple(codec::msg_types::reply, 0, 6, mqper_persistent, 100));
  EXPECT_EQ(std::tuple(md.put.appl_type, md.put.appl_name, md.identity.user_identifier),
            std::tuple(codec::appl_types::broker, "QM1", "alice"));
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
  const std::pair<Command, Reason> cases[] = {
      {{.verb = Verb::reg_sub}, pcf ? Reason::parm_count_too_small : Reason::rfh_parm_missing},
      {{.verb = Verb::reg_sub, .topics = {"t"}, .seq_num = 1},
       pcf ? Reason::cfin_parm_id_error : Reason::rfh_parm_error},
      {{.verb = Verb::delete_pub, .topics = {"t"}, .q_name = "SUB"},
       pcf ? Reason::cfst_parm_id_error : Reason::rfh_parm_error},
      {{.verb = Verb::req_update, .topics = {"a", "b"}},
       pcf ? Reason::cfst_duplicate_parm : Reason::rfh_duplicate_parm},
      {reg(std::string(10241, 't')), Reason::topic_error},
      {{.topics = {"MQ/S/QM1/Subscribers/Topics"}}, Reason::topic_error},
      {{.verb = Verb::reg_sub, .topics = {"t"}, .q_mgr_name = "NOWHERE"}, Reason::command_q_mgr_name_error},
      {{.verb = Verb::reg_sub, .topics = {"t"}, .q_mgr_name = "no name"}, Reason::command_q_mgr_name_error},
      {{.verb = Verb::reg_sub, .topics = {"t"}, .q_name = "MISSING"}, Reason::q_name_error},
      {{.verb = Verb::reg_sub, .topics = {"t"}, .q_name = default_stream}, Reason::q_name_error},
      {{.verb = Verb::reg_sub, .topics = {"t"}, .q_name = "SYSTEM.DEFAULT.MODEL.QUEUE"}, Reason::q_name_error},
      {reg("t", dereg_all), Reason::reg_options_error},
      {reg("t", persistent | non_persistent), Reason::reg_options_error},
      {{.topics = {"t"}, .pub_options = codec::pub_options::is_retained}, Reason::pub_options_error},
      {{.verb = Verb::reg_sub, .topics = {"t"}, .sub_name = "MQ reserved"}, Reason::sub_name_error},
      {reg("t", join_shared), Reason::sub_identity_error},
      {reg("shut/x"), Reason::sub_inhibited},
      {{.topics = {"shut/x"}}, Reason::put_inhibited},
      {reg("brief"), Reason::durability_not_allowed},
  };
  for (const auto& [command, reason] : cases) EXPECT_EQ(run(command), reason);
  EXPECT_EQ(reason_for(default_stream, encode(reg("t"), GetParam())), Reason::incorrect_q);
  EXPECT_EQ(reason_for(control_queue, encode({.topics = {"t"}}, GetParam())),
            is_v6() ? Reason::incorrect_q : Reason::none);
  EXPECT_EQ(broker().subscriptions().count(), 0U);
  if (!is_v6()) return;

  EXPECT_EQ(respond({.verb = Verb::reg_sub, .topics = {"t"}, .q_name = "MISSING"}).problem->underlying,
            Reason::unknown_object_name);
  EXPECT_EQ(run({.verb = Verb::reg_sub, .topics = {"t"}, .stream = "no name"}), Reason::stream_error);
  EXPECT_EQ(run({.verb = Verb::reg_sub, .topics = {"t"}, .stream = "MISSING"}), Reason::unknown_stream);
  EXPECT_EQ(run(reg("bad % escape")), Reason::topic_error);
  EXPECT_EQ(reason_for(default_stream, encode({.topics = {"t"}, .stream = "OTHER"}, GetParam())),
            Reason::incorrect_stream);
}

TEST_P(Failing, AMalformedCommandIsAnsweredOrDeadLetteredWholeAndTheNextRuns) {
  using built::cfin, built::cfst, built::patched, codec::aix;
  const auto none = built::nothing(aix);
  const auto pcf = built::pcf(aix, mqcmd_register_subscriber,
                              {cfst(aix, mqcacf_topic, "t"), cfin(aix, mqiacf_registration_options, 0)});
  const std::map<Dialect, std::vector<std::pair<codec::Message, Reason>>> cases = {
      {Dialect::rfh1,
       {{built::rfh1(aix, "MQPSCommand \"RegSub", none), Reason::rfh_string_error},
        {built::rfh1(aix, "MQPSCommand Subscribe", none), Reason::rfh_command_error},
        {built::rfh1(aix, "MQPSCommand DeletePub MQPSDelOpts All", none), Reason::del_options_error}}},
      {Dialect::rfh2,
       {{built::rfh2(aix, {"<psc><Command>RegSub</psc>"}, none), Reason::rfh_format_error},
        {built::rfh2(aix, {"<usr/>"}, none), Reason::rfh_command_error},
        {built::rfh2(aix, {"<psc><Command>DeletePub</Command><DelOpt>All</DelOpt></psc>"}, none),
         Reason::del_options_error}}},
      {Dialect::pcf,
       {{patched(pcf, 0, mqcft_event), Reason::cfh_type_error},
        {patched(pcf, 4, 35), Reason::cfh_length_error},
        {patched(pcf, 8, 9), Reason::cfh_version_error},
        {patched(pcf, 16, 2), Reason::cfh_msg_seq_number_err},
        {patched(pcf, 20, 0), Reason::cfh_control_error},
        {patched(pcf, 32, -1), Reason::cfh_parm_count_error},
        {patched(pcf, 12, mqcmd_inquire_q), Reason::cfh_command_error},
        {patched(pcf, 64, 12), Reason::cfin_length_error},
        {patched(pcf, 40, 8), Reason::cfst_length_error},
        {patched(pcf, 52, 99), Reason::cfst_string_length_err},
        {patched(pcf, 60, 99), Reason::structure_type_error},
        {{pcf.label, pcf.data + "more"}, Reason::msg_length_error},
        {built::pcf(aix, mqcmd_register_subscriber,
                    {cfin(aix, mqiacf_registration_options, 0), cfin(aix, mqiacf_registration_options, 0)}),
         Reason::cfin_duplicate_parm},
        {{{"MQPCF", {0x110, 819}}, pcf.data}, Reason::encoding_error},
        {built::pcf(aix, mqcmd_delete_publication, {cfst(aix, mqcacf_topic, "t"), cfin(aix, mqiacf_delete_options, 1)}),
         Reason::del_options_error}}}};
  for (const auto& [message, reason] : cases.at(GetParam())) {
    EXPECT_EQ(reason_for(control_queue, message), reason);
    EXPECT_EQ(put(control_queue, message), Reason::none);
    const Message dead = only(dead_letters);
    const codec::Link header = codec::read_header(dead.data, 0, dead.md.next).value();
    EXPECT_EQ(std::get<codec::Dlh>(header.header).cause, reason);
    EXPECT_EQ((codec::Message{std::get<codec::Dlh>(header.header).next, dead.data.substr(header.end)}), message);
    EXPECT_EQ(std::get<codec::Dlh>(header.header).put,
              (codec::PutContext{codec::appl_types::queue_manager, "QM1", "20260401", "00000000"}));
  }
  EXPECT_EQ(put(control_queue, patched(built::rfh1(aix, "a b", none), 8, 999)), Reason::rfh_error);
  EXPECT_EQ(run(reg("t")), Reason::none);
}

TEST_P(Failing, AnUnknownFormatIsDeadLetteredOrDiscardedWithAReport) {
  EXPECT_EQ(put(control_queue, "hello", request()), Reason::none);
  EXPECT_EQ(dead_letter_reasons(), Reasons{Reason::md_format_error});
  EXPECT_EQ(put(control_queue, "hello", {.report = discard_msg | mqro_exception_with_full_data, .reply_to_q = "REPLY"}),
            Reason::none);
  EXPECT_EQ(dead_letter_reasons(), Reasons{});
  const Message report = only("REPLY");
  EXPECT_EQ(std::tuple(report.md.msg_type, Reason{report.md.feedback}, report.data),
            std::tuple(codec::msg_types::report, Reason::md_format_error, "hello"));
}

TEST_P(Failing, ABlockedPublicationIsRetriedInOrderAndThenDeadLettered) {
  block_topic();
  define("ALTER QMGR PSRTYCNT(3)");
  EXPECT_EQ(publish("t"), Reason::publication_failure);
  EXPECT_EQ(send({.topics = {"t"}}, {}), Reason::none);
  EXPECT_EQ(send({.topics = {"behind"}}, {.priority = 9}), Reason::none);
  advance(2500ms);
  EXPECT_EQ(waiting(default_stream), 2U);
  advance(1s);
  EXPECT_EQ(waiting(default_stream), 0U);
  EXPECT_EQ(dead_letter_reasons(), Reasons{Reason::publication_failure});

  EXPECT_EQ(send({.topics = {"t"}}, {}), Reason::none);
  define("ALTER QLOCAL(SUB) MAXDEPTH(1)");
  advance(1s);
  EXPECT_EQ(topics(), Texts{"t"});
}

TEST_P(Failing, ANonPersistentCommandIsRetriedOnlyUnderPssyncptYes) {
  block_topic();
  EXPECT_EQ(send({.topics = {"t"}}, {.persistence = mqper_not_persistent}), Reason::none);
  EXPECT_EQ(dead_letter_reasons(), Reasons{Reason::publication_failure});
  define("ALTER QMGR PSSYNCPT(YES)");
  EXPECT_EQ(send({.topics = {"t"}}, {.persistence = mqper_not_persistent}), Reason::none);
  EXPECT_EQ(waiting(default_stream), 1U);
}

TEST_P(Failing, WithNoDeadLetterQueueOnlyPsnpmsgDiscardLosesACommand) {
  const std::tuple<const char*, int, std::size_t> cases[] = {
      {"DISCARD", mqper_not_persistent, 0}, {"KEEP", mqper_not_persistent, 1}, {"DISCARD", mqper_persistent, 1}};
  for (const auto& [rule, persistence, kept] : cases) {
    define(fmt::format("ALTER QMGR DEADQ('') PSNPMSG({})", rule));
    EXPECT_EQ(send(dereg("never"), {.persistence = persistence}), Reason::none);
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
    EXPECT_EQ(send(reg("t"), request({.persistence = mqper_not_persistent})), Reason::none);
    EXPECT_EQ(drain("OTHER").size(), expected.dead);
    EXPECT_EQ(waiting(control_queue), expected.held);
    EXPECT_EQ(broker().subscriptions().count(), 1 - expected.held);
    define("ALTER QL(REPLY) PUT(ENABLED)");
    advance(1s);
    EXPECT_EQ(drain("REPLY").size(), expected.held);
    EXPECT_EQ(run(dereg("t")), Reason::none);
  }
}

TEST_P(Failing, WithoutItsResponseAPublicationStandsAndARegistrationDoesNot) {
  EXPECT_EQ(run(reg("t")), Reason::none);
  const Md unanswerable = request({.persistence = mqper_persistent, .reply_to_q = "MISSING"});
  EXPECT_EQ(send({.topics = {"t"}}, unanswerable), Reason::none);
  EXPECT_EQ(send(reg("u"), unanswerable), Reason::none);
  EXPECT_EQ(send(dereg("v"), unanswerable), Reason::none);
  EXPECT_EQ(publish("u"), Reason::none);
  EXPECT_EQ(topics(), Texts{"t"});
  EXPECT_EQ(dead_letter_reasons(),
            (Reasons{Reason::unknown_object_name, Reason::unknown_object_name, Reason::not_registered}));
}

TEST_P(Failing, CommandsWaitUnlessPsmodeIsEnabled) {
  define("ALTER QMGR PSMODE(COMPAT)");
  EXPECT_EQ(send(reg("t"), request()), Reason::none);
  crash_and_restart();
  EXPECT_EQ(waiting(control_queue), 1U);
  define("ALTER QMGR PSMODE(ENABLED)");
  EXPECT_EQ(drain("REPLY").size(), 1U);
  EXPECT_EQ(reason_of(app().open_queue({.object_name = control_queue}, wire::open_options::input_shared)),
            Reason::object_in_use);
}

TEST_P(Failing, ARemoteSubscriberAndItsResponseGoByTransmissionQueue) {
  define("DEFINE QLOCAL(QM2) USAGE(XMITQ)");
  EXPECT_EQ(send(reg("t"), request({.reply_to_q = "THEIR.REPLY", .reply_to_q_mgr = "QM2"})), Reason::none);
  EXPECT_EQ(publish("t"), Reason::none);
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
}  // namespace psgate::gateway::failure_test
