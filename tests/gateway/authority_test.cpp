// Each operation, by each route that reaches it: refused with every authority but one, and allowed with that one.
#include "codec/chain.hpp"
#include "codec/pcf.hpp"
#include "gateway/admin/script.hpp"
#include "tests/gateway/rig.hpp"

namespace psgate::gateway::authority_test {
namespace {

using namespace wire::open_options;
using namespace wire::common_options;
using codec::PcfParameter;

class Bob;

// `object` is OBJTYPE and PROFILE; with none, it is membership of mqm that is needed.
struct Case {
  std::string name, object, right;
  std::function<Reason(Bob&)> attempt;
};

// A user who starts with every authority on everything.
class Bob : public Rig, public testing::WithParamInterface<Case> {
 public:
  Reason open(const std::string& name, std::int32_t options, std::int32_t type = wire::object_types::queue) {
    return reason_of(bob().open_queue({.object_type = type, .object_name = name, .alternate_user_id = "mqm"}, options));
  }
  Reason put1(const std::string& queue, std::int32_t options = 0, const std::string& q_mgr = "") {
    const wire::Put1Call call{.od = {.object_name = queue, .object_q_mgr_name = q_mgr},
                              .put = {.pmo = {.options = options}}};
    return bob().call(0, call)->reason();
  }
  Reason subscribe(const wire::Sd& sd, const std::string& queue = {}) {
    return reason_of(bob().subscribe(
        sd, queue.empty() ? client::Queue() : bob().open_queue({.object_name = queue}, inquire).value()));
  }
  Reason try_to_connect() { return reason_of(try_connect({.channel = "BOB"})); }
  Reason delete_dynamic_queue() {
    const client::Queue queue = bob().open_queue({.object_name = "DYNAMIC"}, inquire).value();
    return reason_of(bob().close(queue, wire::close_options::delete_purge));
  }

  Reason send(const Command& command, Dialect dialect) {
    const bool carries_data = command.verb == Verb::publish || command.verb == Verb::delete_pub;
    const codec::Message message = CommandRig::encode(command, dialect);
    return reason_in_answer_to(carries_data ? default_stream : control_queue, message, [](const Message& response) {
      return codec::decode_response(response.payload())->reason();
    });
  }
  // An administrator puts it with bob's authority, as a dead-letter handler does for PUTAUT(CTX).
  Reason publish_through_another() {
    const codec::Message message = CommandRig::encode({.topics = {"t"}}, Dialect::rfh2);
    const Md md{.msg_type = codec::msg_types::request, .next = message.label, .reply_to_q = "REPLY"};
    EXPECT_TRUE(app().put1({.object_name = default_stream, .alternate_user_id = "bob"}, md, message.data,
                           alternate_user_authority));
    return codec::decode_response(only("REPLY").payload())->reason();
  }
  Reason pcf(std::int32_t command, std::vector<PcfParameter> parameters) {
    const codec::Message message{{"MQADMIN", codec::java},
                                 codec::write_pcf({{.command = command}, std::move(parameters)}, codec::java).value()};
    return reason_in_answer_to("SYSTEM.ADMIN.COMMAND.QUEUE", message, [](const Message& response) {
      return codec::read_pcf(response.data, response.md.next.coding)->header.reason_code;
    });
  }
  Reason escape(const std::string& text) {
    return pcf(mqcmd_escape,
               {PcfParameter::of(mqiacf_escape_type, mqet_mqsc), PcfParameter::of(mqcacf_escape_text, text, 1208)});
  }
  Reason stop_another() {
    const auto id = codec::to_hex(codec::view_of(broker().id_of((connect({}), applications().all.rbegin()->first))));
    return escape("STOP CONN(" + id.substr(32) + ")");
  }
  Reason ask_for_report(std::int32_t report) {
    EXPECT_TRUE(bob().put1("Q", {.report = report, .expiry = 5, .reply_to_q = "REPLY"}, ""));
    if (report == codec::report_options::cod) drain("Q");
    advance(1s);
    return drain("REPLY").empty() ? dead_letter_reasons().at(0) : Reason::none;
  }

 protected:
  Bob() {
    define(R"(DEFINE QLOCAL(Q); DEFINE QLOCAL(REPLY); DEFINE QLOCAL(SUB); DEFINE QLOCAL(FAR) USAGE(XMITQ)
              DEFINE QREMOTE(REMOTE) RNAME(X) RQMNAME(FAR); DEFINE QALIAS(ALIAS) TARGET(Q); DEFINE QMODEL(MODEL) DEFTYPE(PERMDYN)
              DEFINE TOPIC(T) TOPICSTR('t'); DEFINE QALIAS(TO.T) TARGTYPE(TOPIC) TARGET(T); DEFINE NAMELIST(N); DEFINE PROCESS(P)
              DEFINE SUB(S) TOPICSTR('t/s') DEST(SUB) SUBUSER('bob'); DEFINE CHANNEL(BOB) CHLTYPE(SVRCONN) MCAUSER('bob')
              DEFINE SUB(ANOTHERS) TOPICSTR('t/m') DESTCLAS(MANAGED) SUBUSER('admin')
              DEFINE CHANNEL(SPARE) CHLTYPE(SVRCONN); ALTER CHANNEL(SYSTEM.DEF.SVRCONN) MCAUSER('mqm')
              DEFINE USER('admin') GROUPS('mqm'); DEFINE USER('bob')
              SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('bob') AUTHADD(ALL))");
    for (const char* type : {"QUEUE", "TOPIC", "NAMELIST", "PROCESS", "CHANNEL"}) {
      define(fmt::format("SET AUTHREC PROFILE('**') OBJTYPE({}) PRINCIPAL('bob') AUTHADD(ALL,CRT)", type));
    }
    EXPECT_TRUE(app().open_queue({.object_name = "MODEL", .dynamic_q_name = "DYNAMIC"}, inquire));
    EXPECT_EQ(put("TO.T", "retained", {}, wire::put_options::retain), Reason::none);
    Command shared = CommandRig::reg("t", codec::reg_options::variable_user_id);
    shared.sub_name = "shared";
    EXPECT_EQ(put(control_queue, CommandRig::encode(shared, Dialect::rfh2)), Reason::none);
  }

  client::Connection& bob() {
    return *(bob_ != nullptr ? bob_ : bob_ = &connect({.channel = "BOB", .user = "admin", .level = client::Level::v7}));
  }

 private:
  // The MQMD claims to be an administrator's.
  Reason reason_in_answer_to(const std::string& queue, const codec::Message& message, const auto& reason_in) {
    const Md md{
        .msg_type = codec::msg_types::request, .next = message.label, .reply_to_q = "REPLY", .identity = {"mqm"}};
    if (const auto sent = bob().put1(queue, md, message.data, set_identity_context); !sent) return reason_of(sent);
    const std::vector<Message> responses = drain("REPLY");
    return responses.empty() ? dead_letter_reasons().at(0) : reason_in(responses.front());
  }

  client::Connection* bob_ = nullptr;
};

TEST_P(Bob, IsRefusedWithoutItsAuthorityAndAllowedWithIt) {
  const auto& [name, object, right, attempt] = GetParam();
  const auto set_all_but = [&, &object = object](const std::string& removed) {
    const std::string start = "SET AUTHREC PRINCIPAL('bob') " + object;
    define(start + " AUTHADD(ALL,CRT)\n" + start + " AUTHRMV(" + removed + ")");
  };
  if (!object.empty()) set_all_but(right);
  EXPECT_THAT(attempt(*this), testing::AnyOf(Reason::not_authorized, Reason::command_not_authorized));
  object.empty() ? define("ALTER USER('bob') GROUPS('mqm')") : set_all_but("NONE");
  EXPECT_EQ(attempt(*this), Reason::none);
}

TEST_F(Bob, OnlyAnAdministratorDeletesAQueuesRecordsWithIt) {
  const auto has_record = [&] {
    return mqsc("DISPLAY AUTHREC OBJTYPE(QUEUE)").find("PROFILE(Q)") != std::string::npos;
  };
  const auto delete_with_records = [&] {
    return pcf(mqcmd_delete_q, {PcfParameter::of(mqca_q_name, "Q", 1208), PcfParameter::of(1398, 1)});
  };
  define("SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('bob') AUTHADD(DLT)");
  EXPECT_EQ(delete_with_records(), Reason::not_authorized);
  EXPECT_THAT(mqsc("DELETE QLOCAL(Q)"), testing::HasSubstr("its 1 authority record(s) stay"));
  EXPECT_THAT(mqsc("DEFINE QLOCAL(Q)\nDELETE QLOCAL(Q) AUTHREC(NO)"), Not(testing::HasSubstr("record(s) stay")));
  EXPECT_TRUE(has_record());
  define("DEFINE QLOCAL(Q); ALTER USER('bob') GROUPS('mqm')");
  EXPECT_EQ(delete_with_records(), Reason::none);
  crash_and_restart();
  EXPECT_FALSE(has_record());
  EXPECT_THAT(mqsc("DISPLAY AUTHREC OBJTYPE(QUEUE)"), testing::HasSubstr("PROFILE(**)"));
}

TEST_F(Bob, DeletingAChannelWarnsOfItsRules) {
  define("SET CHLAUTH(SPARE) TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS)");
  EXPECT_THAT(mqsc("DELETE CHANNEL(SPARE)"), testing::HasSubstr("its 1 CHLAUTH rule(s) stay"));
}

std::string on(std::string_view type, std::string_view profile) {
  return fmt::format("OBJTYPE({}) PROFILE('{}')", type, profile);
}
std::string queue(std::string_view name) { return on("QUEUE", name); }
const std::string q_mgr = on("QMGR", "self"), topics = on("TOPIC", "**");

void add_mqi(std::vector<Case>& cases) {
  const auto opening = [&](const std::string& name, const std::string& object, const char* right, const char* target,
                           std::int32_t options, std::int32_t type = wire::object_types::queue) {
    cases.push_back({"Open" + name, object, right, [=](Bob& bob) { return bob.open(target, options, type); }});
  };
  opening("Input", queue("Q"), "GET", "Q", input_shared);
  opening("Output", queue("Q"), "PUT", "Q", output);
  opening("Browse", queue("Q"), "BROWSE", "Q", browse);
  opening("Inquire", queue("Q"), "INQ", "Q", inquire);
  opening("Set", queue("Q"), "SET", "Q", set);
  opening("SetAll", queue("Q"), "SETALL", "Q", output | set_all_context);
  opening("SetId", queue("Q"), "SETALL,SETID", "Q", output | set_identity_context);
  opening("PassAll", queue("Q"), "SETALL,PASSALL", "Q", output | pass_all_context);
  opening("PassId", queue("Q"), "SETALL,SETID,PASSALL,PASSID", "Q", output | pass_identity_context);
  cases.push_back({"PublishThroughAnother", topics, "PUB", &Bob::publish_through_another});
  opening("AsAnother", q_mgr, "ALTUSR", "Q", output | alternate_user_authority);
  opening("Alias", queue("ALIAS"), "GET", "ALIAS", input_shared);
  opening("Model", queue("MODEL"), "GET", "MODEL", input_shared);
  opening("Remote", queue("REMOTE"), "PUT", "REMOTE", output);
  opening("TopicAlias", queue("TO.T"), "PUT", "TO.T", output);
  opening("TopicBehindAlias", topics, "PUB", "TO.T", output);
  opening("Namelist", on("NAMELIST", "N"), "INQ", "N", inquire, wire::object_types::namelist);
  opening("Process", on("PROCESS", "P"), "INQ", "P", inquire, wire::object_types::process);
  opening("QMgr", q_mgr, "INQ", "", inquire, wire::object_types::queue_manager);
  cases.push_back({"Connect", q_mgr, "CONNECT", &Bob::try_to_connect});
  cases.push_back({"CloseDeleting", queue("DYNAMIC"), "DLT", &Bob::delete_dynamic_queue});
  cases.push_back({"Put1", queue("Q"), "PUT", [](Bob& bob) { return bob.put1("Q"); }});
  cases.push_back(
      {"Put1SettingContext", queue("Q"), "SETALL", [](Bob& bob) { return bob.put1("Q", set_all_context); }});
  cases.push_back({"Put1Elsewhere", queue("FAR"), "PUT", [](Bob& bob) { return bob.put1("X", 0, "FAR"); }});
  cases.push_back({"Put1ToTopic", topics, "PUB", [](Bob& bob) { return bob.put1("TO.T"); }});
  for (const std::int32_t report :
       {codec::report_options::coa, codec::report_options::cod, codec::report_options::expiration}) {
    cases.push_back(
        {fmt::format("Report{}", report), queue("REPLY"), "PUT", [=](Bob& bob) { return bob.ask_for_report(report); }});
  }
}

void add_v7(std::vector<Case>& cases) {
  using namespace wire::sub_options;
  const auto subscribing = [&](const std::string& name, const std::string& object, const char* right,
                               std::int32_t options, const std::string& queue = {}) {
    const wire::Sd sd{.options = options, .alternate_user_id = "mqm", .object_string = {"t/a"}, .sub_name = {name}};
    cases.push_back({"Mqsub" + name, object, right, [=](Bob& bob) { return bob.subscribe(sd, queue); }});
  };
  subscribing("Managed", topics, "SUB", create | managed);
  subscribing("Provided", queue("Q"), "PUT", create, "Q");
  subscribing("SettingContext", queue("Q"), "SETALL,SETID", create | wire::sub_options::set_identity_context, "Q");
  subscribing("AsAnother", q_mgr, "ALTUSR", create | managed | wire::sub_options::alternate_user_authority);
  subscribing("ANOTHERS", topics, "RESUME", resume);
  cases.push_back(
      {"OpenTopic", topics, "PUB", [](Bob& bob) { return bob.open("T", output, wire::object_types::topic); }});
}

void add_commands(std::vector<Case>& cases, Dialect dialect) {
  const auto sending = [&](const std::string& name, const std::string& object, const char* right,
                           const Command& command) {
    cases.push_back(
        {std::string(name_of(dialect)) + name, object, right, [=](Bob& bob) { return bob.send(command, dialect); }});
  };
  const Command publish{.topics = {"t/a"}}, subscribe = CommandRig::reg("t/a");
  sending("Publish", topics, "PUB", publish);
  sending("PublishOnStream", queue(default_stream), "PUT", publish);
  sending("Response", queue("REPLY"), "PUT", publish);
  sending("DeletePub", topics, "PUB", {.verb = Verb::delete_pub, .topics = {"t"}});
  sending("RegSub", topics, "SUB", subscribe);
  sending("RegSubOnControlQueue", queue(control_queue), "PUT", subscribe);
  sending("RegSubForQueue", queue("SUB"), "PUT", subscribe);
  sending("DeregAnothers", topics, "RESUME", {.verb = Verb::dereg_sub, .sub_name = "shared"});
  if (dialect != Dialect::rfh2) return sending("RegPub", topics, "PUB", {.verb = Verb::reg_pub, .topics = {"t"}});
  sending("ReqUpdate", topics, "SUB", {.verb = Verb::req_update, .topics = {"t"}, .sub_name = "shared"});
}

// Each as MQSC and, if it has a code, as PCF with the name of its object.
void add_administration(std::vector<Case>& cases) {
  const struct {
    std::string object, right, mqsc;
    std::int32_t code = 0, selector = 0;
    std::string name;
  } commands[] = {
      {queue("SYSTEM.ADMIN.COMMAND.QUEUE"), "PUT", "PING QMGR", mqcmd_ping_q_mgr},
      {queue("REPLY"), "PUT", "PING QMGR", mqcmd_ping_q_mgr},
      {on("PROCESS", "NEW"), "CRT", "DEFINE PROCESS(NEW)", mqcmd_create_process, mqca_process_name, "NEW"},
      {queue("NEW"), "CRT", "DEFINE QLOCAL(NEW)"},
      {queue("Q"), "CHG", "ALTER QLOCAL(Q) DESCR(x)", mqcmd_change_q, mqca_q_name, "Q"},
      {queue("Q"), "CHG", "DEFINE QLOCAL(Q) REPLACE"},
      {queue("Q"), "DLT", "DELETE QLOCAL(Q)", mqcmd_delete_q, mqca_q_name, "Q"},
      {queue("Q"), "CLR", "CLEAR QLOCAL(Q)", mqcmd_clear_q, mqca_q_name, "Q"},
      {queue("Q"), "DSP", "DISPLAY QLOCAL(Q)", mqcmd_inquire_q, mqca_q_name, "Q"},
      {queue("Q"), "DSP", "DISPLAY QSTATUS(Q)", mqcmd_inquire_q_status, mqca_q_name, "Q"},
      {q_mgr, "CHG", "RESET QMGR TYPE(STATISTICS)"},
      {queue("Q"), "CHG", "RESET QSTATS(Q)"},
      {queue("Q"), "DSP", "RESET QSTATS(Q)"},
      {queue("Q"), "DSP", "DEFINE QLOCAL(NEW) LIKE(Q)"},
      {queue("Q"), "GET", "DEFINE QALIAS(NEW) TARGET(Q)"},
      {queue("Q"), "PUT", "DEFINE QLOCAL(NEW) INITQ(Q)"},
      {queue("Q"), "PUT", "ALTER QMGR DEADQ(Q)"},
      {queue("FAR"), "PUT", "DEFINE QREMOTE(NEW) RNAME(X) RQMNAME(FAR)"},
      {queue("Q"), "PUT", "DEFINE SUB(NEW) TOPICSTR('t') DEST(Q)"},
      {queue("Q"), "PUT", "ALTER SUB(S) DEST(Q)"},
      {topics, "SUB", "DEFINE SUB(NEW) TOPICSTR('t') DEST(Q)"},
      {topics, "CTRL", "DELETE SUB(S)", mqcmd_delete_subscription, mqcacf_sub_name, "S"},
      {topics, "DSP", "DISPLAY SUB(S)", mqcmd_inquire_subscription, mqcacf_sub_name, "S"},
      {topics, "DSP", "DISPLAY SBSTATUS(S)", mqcmd_inquire_sub_status, mqcacf_sub_name, "S"},
      {topics, "DSP", "DISPLAY TPSTATUS('t')", mqcmd_inquire_topic_status, mqca_topic_string, "t"},
      {topics, "DSP", "EXPLAIN TOPICSTR('t')"},
      {topics, "CLR", "CLEAR TOPICSTR('t') CLRTYPE(RETAINED)", mqcmd_clear_topic_string, mqca_topic_string, "t"},
      {topics, "PUB", "DEFINE TOPIC(NEW) TOPICSTR('t/new')"},
      {topics, "DLT", "DELETE TOPIC(T)", mqcmd_delete_topic, mqca_topic_name, "T"},
      {on("NAMELIST", "N"), "CHG", "ALTER NAMELIST(N) NAMES(Q)", mqcmd_change_namelist, mqca_namelist_name, "N"},
      {on("CHANNEL", "BOB"), "DSP", "DISPLAY CHANNEL(BOB)", mqcmd_inquire_channel, mqcach_channel_name, "BOB"},
      {q_mgr, "CHG", "ALTER QMGR DESCR(x)", mqcmd_change_q_mgr},
      {q_mgr, "CHG", "REFRESH SECURITY", mqcmd_refresh_security},
      {q_mgr, "DSP", "DISPLAY QMGR", mqcmd_inquire_q_mgr},
      {q_mgr, "DSP", "DISPLAY QMSTATUS", mqcmd_inquire_q_mgr_status},
      {q_mgr, "DSP", "DISPLAY PUBSUB", mqcmd_inquire_pubsub_status},
      {q_mgr, "DSP", "DISPLAY CONN(*)", mqcmd_inquire_connection},
      {q_mgr, "DSP", "DISPLAY CHSTATUS(*)", mqcmd_inquire_channel_status, mqcach_channel_name, "*"},
      {"", "", "ALTER CHANNEL(SPARE) MCAUSER('mqm')", mqcmd_change_channel, mqcach_channel_name, "SPARE"},
      {"", "", "DEFINE SUB(NEW) TOPICSTR('t') DEST(Q) SUBUSER('admin')"},
      {"", "", "ALTER USER('bob') GROUPS('mqm')"},
      {"", "", "DISPLAY USER(*)"},
      {"", "", "SET AUTHREC OBJTYPE(QMGR) GROUP(G) AUTHADD(ALL)"},
      {"", "", "DELETE AUTHREC OBJTYPE(QMGR) PRINCIPAL('bob')"},
      {"", "", "DISPLAY AUTHREC", mqcmd_inquire_auth_recs},
      {"", "", "DUMP QMGR"},
  };
  for (const auto& one : commands) {
    std::string name = one.mqsc + one.right;
    std::erase_if(name, [](unsigned char character) { return std::isalnum(character) == 0; });
    name += std::to_string(cases.size());
    cases.push_back({"Mqsc" + name, one.object, one.right, [one](Bob& bob) { return bob.escape(one.mqsc); }});
    if (one.code == 0) continue;
    std::vector<PcfParameter> parameters;
    if (one.selector != 0) parameters.push_back(PcfParameter::of(one.selector, one.name, 1208));
    cases.push_back({"Pcf" + name, one.object, one.right,
                     [code = one.code, parameters](Bob& bob) { return bob.pcf(code, parameters); }});
  }
  cases.push_back({"StopConn", q_mgr, "CTRL", &Bob::stop_another});
}

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  add_mqi(cases);
  add_v7(cases);
  for (const Dialect dialect : {Dialect::rfh1, Dialect::rfh2, Dialect::pcf}) add_commands(cases, dialect);
  add_administration(cases);
  return cases;
}

INSTANTIATE_TEST_SUITE_P(Authority, Bob, testing::ValuesIn(all_cases()),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace psgate::gateway::authority_test
