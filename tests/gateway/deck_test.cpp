// The examples of IBM Japan's 2008 workshop on V7 publish/subscribe, by slide. Its programs use MQOPEN on a topic and
// MQSUB; here they put to an alias, and register by a command.
#include "tests/gateway/rig.hpp"
#include "tests/gateway/shows.hpp"

namespace psgate::gateway::deck_test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Deck : public CommandRig {
 protected:
  // Slides 71 and 73: a publisher with its topic open, a subscriber, and one publication that was retained earlier.
  void start_judo() {
    define(R"(DEFINE TOPIC(BEIJING) TOPICSTR('/olympic/beijing') DURSUB(NO)
              DEFINE TOPIC(JUDO) TOPICSTR('/olympic/beijing/judo')
              DEFINE QALIAS(JUDO) TARGTYPE(TOPIC) TARGET(JUDO))");
    EXPECT_EQ(put("JUDO", "earlier", {}, wire::put_options::retain), Reason::none);
    client::Connection &publisher = connect({.user = "naoko", .appl_name = "amqspub"}),
                       &subscriber = connect({.user = "naoko", .appl_name = "amqssub"});
    const client::Queue topic = publisher.open_queue({.object_name = "JUDO"}, wire::open_options::output).value();
    EXPECT_THAT(mqsc("DELETE TOPIC(JUDO)"), HasSubstr("deleted"));
    Command command = reg("/olympic/beijing/judo");
    command.q_name =
        subscriber.open_queue({.object_name = "SYSTEM.DEFAULT.MODEL.QUEUE"}, wire::open_options::input_as_q_def)->name;
    const codec::Message message = encode(command, Dialect::rfh2);
    EXPECT_TRUE(subscriber.put1(control_queue, {.next = message.label}, message.data));
    for (int count = 0; count < 3; ++count) EXPECT_TRUE(publisher.put(topic, {}, "ippon"));
  }

  // The reason for which the command fails, or 0.
  Reason attempt(client::Connection& by, const Command& command) {
    sender = &by;
    const bool publishes = command.verb == Verb::publish;
    const Message response = exchange(publishes ? default_stream : control_queue, encode(command, Dialect::rfh2));
    return codec::decode_response(response.payload())->reason();
  }
};

TEST_F(Deck, Slide51JoinsPointToPointProgramsToATopic) {
  define(R"(DEF TOPIC(JUDO.RESULT) +
              TOPICSTR('/olympic/beijing/judo/men/result')
            DEF QA( PUTTER.LQ ) +
              TARGTYPE(TOPIC) +
              TARGET(JUDO.RESULT)
            DEF QL(LQ)
            DEF SUB(MY.SUB) +
              TOPICOBJ(JUDO.RESULT) +
              DEST( LQ ))");
  EXPECT_EQ(put("PUTTER.LQ", "gold"), Reason::none);
  const Message got = only("LQ");
  EXPECT_EQ(std::pair(got.md.next.format, got.data), std::pair(std::string("MQSTR"), std::string("gold")));
  EXPECT_THAT(mqsc("DISPLAY SUB(MY.SUB)"),
              Shows("TOPICSTR(/olympic/beijing/judo/men/result) SUBTYPE(ADMIN) DURABLE(YES) PSPROP(MSGPROP)"));
}

TEST_F(Deck, Slide60ShowsTheBroker) {
  EXPECT_THAT(mqsc("dis pubsub all"),
              testing::AllOf(StartsWith("AMQ8723"), Shows("QMNAME(QM1) TYPE(LOCAL) STATUS(ACTIVE)")));
  define("ALTER QMGR PSMODE(DISABLED)");
  EXPECT_THAT(mqsc("dis pubsub all"), Shows("STATUS(INACTIVE)"));
  EXPECT_THAT(mqsc("DEFINE SUB(S) TOPICSTR('t') DEST(SUB)"), StartsWith("AMQ8101"));
}

TEST_F(Deck, Slide62InheritsDursub) {
  define(
      "DEFINE TOPIC(TORINO) TOPICSTR('/olympic/torino')\nDEFINE TOPIC(BEIJING) TOPICSTR('/olympic/beijing') "
      "DURSUB(NO)");
  EXPECT_THAT(mqsc("DEFINE SUB(SKATE) TOPICSTR('/olympic/torino/skate') DEST(SUB)"), StartsWith("AMQ8094"));
  EXPECT_THAT(mqsc("DEFINE SUB(JUDO) TOPICSTR('/olympic/beijing/judo') DEST(SUB)"),
              HasSubstr("MQRC_DURABILITY_NOT_ALLOWED"));
  EXPECT_THAT(mqsc("DIS TOPIC(TORINO)"), Shows("DURSUB(ASPARENT)"));
  EXPECT_THAT(mqsc("DIS TPSTATUS('/olympic/torino/skate')"), Shows("DURSUB(YES)"));
}

TEST_F(Deck, Slide71ShowsTopicsAndTheirStatus) {
  start_judo();
  EXPECT_THAT(mqsc("DIS TOPIC(BEIJING) ALL"),
              testing::AllOf(StartsWith("AMQ8633"),
                             Shows("TOPIC(BEIJING) TYPE(LOCAL) TOPICSTR(/olympic/beijing) DESCR( ) CLUSTER( ) "
                                   "DURSUB(NO) PUB(ASPARENT) SUB(ASPARENT) "
                                   "DEFPSIST(ASPARENT) DEFPRTY(ASPARENT) DEFPRESP(ASPARENT) PMSGDLV(ASPARENT) "
                                   "NPMSGDLV(ASPARENT) PUBSCOPE(ASPARENT) "
                                   "SUBSCOPE(ASPARENT) PROXYSUB(FIRSTUSE) WILDCARD(PASSTHRU) MDURMDL( ) MNDURMDL( )"),
                             testing::ContainsRegex(R"(ALTDATE\(....-..-..\)(.|\n)*ALTTIME\(..\...\...\))")));
  const std::pair<std::string, const char*> nodes[] = {
      {"/olympic", "ADMIN( ) DURSUB(YES) RETAINED(NO) PUBCOUNT(0) SUBCOUNT(0)"},
      {"/olympic/beijing", "ADMIN(BEIJING) DURSUB(NO) RETAINED(NO) PUBCOUNT(0) SUBCOUNT(0)"},
      {"/olympic/beijing/judo", "ADMIN( ) DURSUB(NO) RETAINED(YES) PUBCOUNT(1) SUBCOUNT(1)"}};
  for (const auto& [topic, own] : nodes) {
    EXPECT_THAT(
        mqsc("DISPLAY TPSTATUS('" + topic + "')"),
        testing::AllOf(
            StartsWith("AMQ8754"), HasSubstr("TOPICSTR(" + topic + ")"), Shows(own),
            Shows("MDURMDL(SYSTEM.DURABLE.MODEL.QUEUE) MNDURMDL(SYSTEM.NDURABLE.MODEL.QUEUE) DEFPSIST(NO) DEFPRTY(0) "
                  "DEFPRESP(SYNC) PUB(ENABLED) SUB(ENABLED) PMSGDLV(ALLDUR) NPMSGDLV(ALLAVAIL) PUBSCOPE(ALL) "
                  "SUBSCOPE(ALL)")));
  }
}

TEST_F(Deck, Slide73TiesPublishersAndSubscribersToTheirConnections) {
  start_judo();
  const std::string publisher = mqsc("DIS TPSTATUS('/olympic/beijing/judo') TYPE(PUB)");
  const std::string subscriber = mqsc("DIS TPSTATUS('/olympic/beijing/judo') TYPE(SUB)");
  const std::string status = mqsc("DIS SBSTATUS(*) ALL");
  EXPECT_THAT(publisher, Shows("TOPICSTR(/olympic/beijing/judo) NUMPUBS(3)"));
  EXPECT_THAT(subscriber, Shows("TOPICSTR(/olympic/beijing/judo) SUBUSER(naoko) DURABLE(NO) SUBTYPE(API) NUMMSGS(4)"));
  EXPECT_THAT(status, testing::AllOf(StartsWith("AMQ8099"),
                                     Shows("SUB( ) SUBUSER(naoko) DURABLE(NO) NUMMSGS(4) SUBTYPE(API)")));
  EXPECT_EQ(value_shown(status, "SUBID"), value_shown(subscriber, "SUBID"));
  EXPECT_THAT(value_shown(status, "LMSGTIME"), testing::MatchesRegex("..:..:.."));
  for (const auto& [shown, program] : {std::pair(publisher, "amqspub"), std::pair(subscriber, "amqssub")}) {
    const std::string id = value_shown(shown, "ACTCONN"), connection = mqsc("DISPLAY CONN(" + id.substr(32) + ")");
    EXPECT_THAT(id, StartsWith("414D5143"));
    EXPECT_EQ(std::pair(value_shown(connection, "EXTCONN"), value_shown(connection, "APPLTAG")),
              std::pair(id.substr(0, 32), std::string(program)));
    EXPECT_THAT(connection,
                testing::AllOf(StartsWith("AMQ8276"), Shows("TYPE(CONN) APPLTYPE(USER) ASTATE(NONE) USERID(naoko) "
                                                            "UOWSTDA( ) UOWSTTI( ) URTYPE(QMGR) UOWSTATE(NONE)")));
  }
}

TEST_F(Deck, Slide75FindsAndClearsARetainedPublication) {
  start_judo();
  const char* search = "DISPLAY TPSTATUS('#') WHERE(RETAINED EQ YES)";
  EXPECT_EQ(value_shown(mqsc(search), "TOPICSTR"), "/olympic/beijing/judo");
  EXPECT_THAT(mqsc("CLEAR TOPICSTR('/olympic/beijing/judo') CLRTYPE(RETAINED)"), HasSubstr("cleared"));
  EXPECT_THAT(mqsc(search), HasSubstr("not found"));
}

TEST_F(Deck, Slide94KeepsPersonnelFromEmployees) {
  define(R"(DEFINE TOPIC(COMPANY) TOPICSTR('/company')
            DEFINE TOPIC(INFORMATION) TOPICSTR('/company/information')
            SET AUTHREC PROFILE(COMPANY) OBJTYPE(TOPIC) PRINCIPAL('manager') AUTHADD(SUB,PUB)
            SET AUTHREC PROFILE(INFORMATION) OBJTYPE(TOPIC) PRINCIPAL('employee') AUTHADD(SUB,PUB)
            SET AUTHREC OBJTYPE(QMGR) GROUP('everyone') AUTHADD(CONNECT)
            SET AUTHREC PROFILE('**') OBJTYPE(QUEUE) GROUP('everyone') AUTHADD(PUT)
            DEFINE CHANNEL(MANAGER) CHLTYPE(SVRCONN) MCAUSER('manager')
            DEFINE CHANNEL(EMPLOYEE) CHLTYPE(SVRCONN) MCAUSER('employee'))");
  client::Connection &manager = connect({.channel = "MANAGER"}), &employee = connect({.channel = "EMPLOYEE"});
  const std::pair<const char*, Reason> for_employees[] = {{"/company/information/product", Reason::none},
                                                          {"/company/information/sales", Reason::none},
                                                          {"/company/personnel", Reason::command_not_authorized}};
  for (const auto& [topic, reason] : for_employees) {
    EXPECT_EQ(attempt(manager, {.topics = {topic}}), Reason::none) << topic;
    EXPECT_EQ(attempt(employee, {.topics = {topic}}), reason) << topic;
    EXPECT_EQ(attempt(employee, reg(topic)), reason) << topic;
    Command own = reg(topic);
    own.q_name = "OTHER";
    EXPECT_EQ(attempt(manager, own), Reason::none) << topic;
  }
  EXPECT_EQ(attempt(employee, reg("/company/#")), Reason::command_not_authorized);
}

}  // namespace
}  // namespace psgate::gateway::deck_test
