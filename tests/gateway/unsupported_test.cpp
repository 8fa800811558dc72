// What IBM's MQSC reference has is run or named as unsupported, and a slip of the finger is still a syntax error.
#include "gateway/admin/unsupported.hpp"

#include "gateway/admin/words.hpp"
#include "tests/gateway/rig.hpp"
#include "tests/gateway/shows.hpp"

namespace psgate::gateway::unsupported_test {
namespace {

using admin::words_of;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Unsupported : public Rig {
 protected:
  Unsupported() { define("DEFINE QLOCAL(Q) TRIGGER; DEFINE SUB(S) TOPICSTR('t') DEST(Q)"); }

  void expect_sound(const std::string& command) { EXPECT_THAT(mqsc(command), Not(HasSubstr("AMQ8405"))) << command; }
};

TEST_F(Unsupported, EveryCommandOfTheReferenceIsKnown) {
  const std::pair<const char*, const char*> reference[] = {
      {"ALTER ALT DEFINE DEF DELETE DISPLAY DIS",
       "AUTHINFO CFSTRUCT CHANNEL CHL COMMINFO LISTENER LSTR NAMELIST NL PROCESS PRO PROC QALIAS QA QLOCAL QL QMODEL "
       "QM QREMOTE QR SERVICE STGCLASS STC SUB TOPIC TPC"},
      {"ALTER DEFINE DELETE", "BUFFPOOL BP PSID"},
      {"ALTER", "QMGR SECURITY SEC SMDS TRACE"},
      {"ARCHIVE ARC", "LOG"},
      {"BACKUP RECOVER REC RESET", "CFSTRUCT"},
      {"CLEAR MOVE", "QLOCAL QL"},
      {"CLEAR", "TOPICSTR"},
      {"DEFINE DISPLAY", "LOG MAXSMSGS MAXSM"},
      {"DELETE DISPLAY SET", "AUTHREC POLICY"},
      {"DISPLAY",
       "APSTATUS APS AUTHSERV CFSTATUS CHSTATUS CHS CLUSQMGR CONN DQM ENTAUTH GROUP LSSTATUS PUBSUB QCLUSTER QC QMGR "
       "QMSTATUS QSTATUS QS QUEUE Q SBSTATUS SECURITY SMDS SVSTATUS TCLUSTER THREAD THD TPSTATUS TPS USAGE"},
      {"DISPLAY SET", "ARCHIVE ARC LOG SYSTEM"},
      {"DISPLAY START STA STOP", "CHINIT CHI CMDSERV CS LISTENER SERVICE SMDSCONN TRACE"},
      {"PURGE RESET RESOLVE RES", "CHANNEL CHL"},
      {"PING REFRESH REF RESET RESUME START STOP SUSPEND", "QMGR"},
      {"RECOVER", "BSDS"},
      {"REFRESH", "CLUSTER SECURITY"},
      {"RESET", "QSTATS SMDS TPIPE"},
      {"RESOLVE RES", "INDOUBT IND"},
      {"RVERIFY REVERIFY REV", "SECURITY SEC"}};
  for (const auto& [verbs, objects] : reference) {
    for (const std::string_view verb : words_of(verbs)) {
      for (const std::string_view object : words_of(objects)) expect_sound(fmt::format("{} {}(AB)", verb, object));
    }
  }
}

TEST_F(Unsupported, ACommandIsNamed) {
  for (const admin::unsupported::Command& command : admin::unsupported::commands()) {
    for (const std::string_view object : words_of(command.objects)) {
      const std::string name = fmt::format("{} {}", command.verb, object);
      const bool guards =
          admin::unsupported::is_security_object(object) && !admin::is_among(command.verb, "DISPLAY DELETE");
      EXPECT_THAT(mqsc(name + "(X)"), HasSubstr(guards ? std::string(object) + " is a security setting"
                                                       : "PSG1000: ignored " + name + ", which is unsupported"));
    }
  }
  EXPECT_THAT(mqsc("stop lstr(L)"), HasSubstr("nothing is stopped"));
}

TEST_F(Unsupported, EachAttributeCanBeAskedFor) {
  const std::pair<const char*, const char*> reference[] = {
      {"QMGR", "SYSTEM EVENT CHINIT CLUSTER PUBSUB QMGRPROD CONNAUTH SSLFIPS VERSION"},
      {"QUEUE(*)", "CLUSINFO QTYPE TARGQ TPIPE CLUSQT"},
      {"CHANNEL(*)", "TYPE CONNAME XMITQ BATCHSZ RESETSEQ SCYEXIT TMPMODEL SPLPROT"},
      {"SUB(*)", "SELTYPE SUMMARY DURABLE SUBTYPE"},
      {"TOPIC(*)", "CLUSINFO CLROUTE CLSTATE"},
      {"TCLUSTER(*)", "CLUSDATE CLROUTE CLUSQMGR MCAST"},
      {"CLUSQMGR(*)", "CHANNEL CONNAME DEFTYPE QMTYPE STATUS SUSPEND VERSION SSLCIPH"},
      {"CHSTATUS(*)", "CURRENT SAVED SHORT MONITOR SUBSTATE INDOUBT RVERSION JOBNAME XQTIME"},
      {"CONN(*)", "TYPE PID TID CONNOPTS CONNTAG APPLDESC HSTATE READA SUBNAME UOWLOG"},
      {"QSTATUS(*)", "MONITOR MONQ QTIME CURFSIZE APPLTAG"},
      {"QSTATUS(*) TYPE(HANDLE)", "PID HSTATE URID ASTATE CURDEPTH"},
      {"QMSTATUS", "LOG CHINIT STARTDA INSTPATH STANDBY TYPE(QMGR) TYPE(NATIVEHA) ROLE"},
      {"PUBSUB", "SUBCOUNT TPCOUNT"},
      {"SBSTATUS(*)", "MCASTREL"},
      {"TPSTATUS('#')", "CLUSTER CLROUTE CAPEXPRY NUMPUBS"},
      {"TPSTATUS('#') TYPE(SUB)", "MCASTREL SUBTYPE(PROXY) RETAINED"}};
  for (const auto& [object, keywords] : reference) {
    for (const std::string_view keyword : words_of(keywords))
      expect_sound(fmt::format("DISPLAY {} {}", object, keyword));
  }
}

TEST_F(Unsupported, AGroupShowsItsMembersAndWhatIsLackingIsNamed) {
  EXPECT_THAT(mqsc("DISPLAY QMGR PUBSUB"), AllOf(Shows("PSMODE(ENABLED) TREELIFE(1800)"), Not(HasSubstr("CCSID"))));
  EXPECT_THAT(mqsc("DISPLAY QMGR SYSTEM"), AllOf(Shows("CCSID(1208) MAXHANDS(256)"), Not(HasSubstr("PSMODE"))));
  EXPECT_EQ(
      mqsc("DISPLAY QMGR CHADEV"),
      "PSG1000: ignored what means nothing here: CHADEV.\nAMQ8408: Display Queue Manager details.\n   QMNAME(QM1)\n");
  EXPECT_THAT(mqsc("DISPLAY SUB(S) SUMMARY"), AllOf(Shows("DEST(Q) TOPICSTR(t)"), Not(HasSubstr("PSPROP"))));
  EXPECT_THAT(mqsc("DISPLAY SUB(S) DISTYPE DEST"), AllOf(HasSubstr("here: DISTYPE."), Shows("DEST(Q)")));
}

TEST_F(Unsupported, AFilterThatNothingCanPassListsNothingAndSaysWhy) {
  const std::pair<const char*, const char*> cases[] = {{"CHANNEL(*)", "CHLTYPE(CLUSSDR)"},
                                                       {"CHANNEL(*)", "WHERE(CHLTYPE EQ CLUSRCVR)"},
                                                       {"CHANNEL(*)", "WHERE(CLUSNL LK A*)"},
                                                       {"CHSTATUS(*)", "WHERE(SUBSTATE EQ SCYEXIT)"},
                                                       {"CHSTATUS(*)", "WHERE(STATUS EQ SWITCHING)"},
                                                       {"SUB(*)", "SUBTYPE(PROXY)"},
                                                       {"QUEUE(*)", "TYPE(QCLUSTER)"},
                                                       {"QUEUE(*)", "STGCLASS(REMOTE)"},
                                                       {"QLOCAL(*)", "WHERE(CLWLRANK GT 5)"},
                                                       {"CONN(*) TYPE(HANDLE)", "WHERE(OPENOPTS CT MQOO_OUTPUT)"}};
  for (const auto& [object, filter] : cases) {
    EXPECT_EQ(mqsc(fmt::format("DISPLAY {} {}", object, filter)),
              fmt::format("PSG1000: listed nothing, since this is unsupported: {}.\n", filter));
  }
  for (const char* filter : {"TYPE(SVRCONN)", "WHERE(CHLTYPE NE CLUSSDR)", "QSGDISP(ALL) CMDSCOPE(QM1)"})
    EXPECT_THAT(mqsc(fmt::format("DISPLAY CHANNEL(*) {}", filter)), Shows("CHANNEL(SYSTEM.DEF.SVRCONN)")) << filter;
  EXPECT_THAT(mqsc("DISPLAY QLOCAL(Q) WHERE(TRIGGER EQ YES)"), Shows("QUEUE(Q)"));
  EXPECT_THAT(mqsc("DISPLAY QLOCAL(Q) WHERE(TRIGGER EQ NO)"), StartsWith("AMQ8147"));
}

TEST_F(Unsupported, AValueIsNamedAndTheRestIsDone) {
  EXPECT_THAT(mqsc("DEFINE QLOCAL(A) DEFBIND(NOTFIXED) MAXDEPTH(3)"), HasSubstr("here: DEFBIND(NOTFIXED)."));
  EXPECT_THAT(mqsc("DEFINE QMODEL(M) DEFTYPE(SHAREDYN)"), HasSubstr("DEFTYPE(SHAREDYN) is unsupported"));
  EXPECT_THAT(mqsc("DISPLAY QUEUE(A)") + mqsc("DISPLAY QUEUE(M)"), Shows("MAXDEPTH(3) DEFTYPE(PERMDYN)"));
  define("DEFINE PROCESS(P) APPLTYPE(NOTESAGENT); DEFINE PROCESS(P2) APPLTYPE(28); DEFINE CHANNEL(C) CHLTYPE(SVRCONN)");
  EXPECT_THAT(mqsc("DISPLAY PROCESS(P*) APPLTYPE"), Shows("APPLTYPE(NOTESAGENT) APPLTYPE(28)"));
  // Its client-connection namesake is meant.
  EXPECT_THAT(mqsc("DELETE CHANNEL(C) CHLTABLE(CLNTTBL)"), HasSubstr("CHLTABLE(CLNTTBL) is unsupported"));
  EXPECT_THAT(mqsc("DISPLAY CHANNEL(C)"), Shows("CHANNEL(C)"));
  EXPECT_THAT(mqsc("RESET CLUSTER(C) QMID(X) ACTION(FORCEREMOVE) QUEUES(YES)"), HasSubstr("running with --nats"));
}

TEST_F(Unsupported, OptionsThatCanBeHeededAre) {
  EXPECT_EQ(mqsc("DELETE QLOCAL(GONE) IGNSTATE(YES)"), "PSG1000: there is no queue GONE.\n");
  EXPECT_THAT(mqsc("DELETE QLOCAL(GONE) IGNSTATE(NO)"), StartsWith("AMQ8147"));
  EXPECT_TRUE(app().open_queue({.object_name = "Q"}, wire::open_options::output));
  EXPECT_THAT(mqsc("DISPLAY QSTATUS(Q) TYPE(HANDLE) OPENTYPE(OUTPUT)"), Shows("OUTPUT(YES)"));
  EXPECT_THAT(mqsc("DISPLAY QSTATUS(Q) TYPE(HANDLE) OPENTYPE(INPUT)"), StartsWith("AMQ8565"));
  EXPECT_THAT(mqsc("DISPLAY CONN(*) EXTCONN(*)"), StartsWith("AMQ8276"));
  define("SET AUTHREC PROFILE('A.*') OBJTYPE(QUEUE) GROUP('mqm','apps') AUTHADD(PUT)");
  EXPECT_THAT(mqsc("DEFINE USER('zed') GROUPS('mqm','apps')"), HasSubstr("created"));
  EXPECT_THAT(mqsc("DISPLAY AUTHREC PROFILE(A.B) MATCH(PROFILE)"), Shows("ENTITY(apps)"));
  EXPECT_THAT(mqsc("DISPLAY AUTHREC PROFILE(A.B) MATCH(EXACT)"), HasSubstr("no authority record matches"));
  EXPECT_THAT(mqsc("DISPLAY AUTHREC PRINCIPAL('zed')"), HasSubstr("no authority record matches"));
  EXPECT_THAT(mqsc("DISPLAY AUTHREC PRINCIPAL('zed') MATCH(MEMBERSHIP)"), Shows("ENTITY(apps)"));
}

TEST_F(Unsupported, ASlipIsStillASyntaxError) {
  for (const char* command :
       {"STOP CHANEL(C)", "STOPP CHANNEL(C)", "STOP CHANNEL", "STOP CHANNEL(C) MDOE(FORCE)", "PING QLOCAL(Q)",
        "REFRESH LISTENER(L)", "DISPLAY QMGR EVNT", "DISPLAY QMGR SYSTEM(1)", "ALTER QMGR EVENT",
        "DISPLAY CHANNEL(*) CHLTYPE(SRD)", "DISPLAY CHANNEL(*) CHLTYPE(SDR) XMTIQ", "DISPLAY CLUSQMGR(*) QMTPYE",
        "DISPLAY SUB(*) SUBTYPE(PROXI)", "DISPLAY QUEUE(*) WHERE(CLWLRANK XX 1)", "DISPLAY QUEUE(*) SUBSTATE",
        "DEFINE CHANNEL(C) CHLTYPE(SVRCONN) XMITQ(X)", "DEFINE QLOCAL(X) DEFBIND(NOTFIXD)",
        "DEFINE QLOCL(X) STGCLASS(A)", "ALTER QLOCL(X) PROCESS(P)"}) {
    EXPECT_THAT(mqsc(command), StartsWith("AMQ8405")) << command;
  }
}

}  // namespace
}  // namespace psgate::gateway::unsupported_test
