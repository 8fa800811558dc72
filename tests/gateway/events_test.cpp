// When events are raised, and when not. What each holds is judged by IBM's classes, in tests/interop.
#include "codec/pcf.hpp"
#include "tests/gateway/rig.hpp"

namespace psgate::gateway {
namespace {

class EventMessages : public Rig {
 protected:
  using Reasons = std::vector<Reason>;

  Reasons raised(const std::string& queue = "SYSTEM.ADMIN.PERFM.EVENT") {
    settle();
    Reasons reasons;
    for (const Message& event : drain(queue))
      reasons.push_back(codec::read_pcf(event.data, event.md.next.coding).value().header.reason_code);
    return reasons;
  }
  void get_one() {
    const auto queue = app().open_queue({.object_name = "Q"}, wire::open_options::input_shared).value();
    ASSERT_TRUE(app().get(queue, {}));
    ASSERT_TRUE(app().close(queue));
  }
};

TEST_F(EventMessages, NoneIsRaisedUntilItsSwitchIsOn) {
  define("DEFINE QLOCAL(Q) MAXDEPTH(1) QDPHIEV(ENABLED)\nDEFINE QLOCAL(SHUT) PUT(DISABLED)");
  for (const char* queue : {"Q", "Q", "SHUT", "NONE"}) put(queue, "m");
  for (const std::string_view queue : broker::names::event_queues) EXPECT_EQ(raised(std::string(queue)), Reasons());
  EXPECT_THAT(mqsc("REFRESH QMGR TYPE(CONFIGEV)"), testing::HasSubstr("ALTER QMGR CONFIGEV(ENABLED)"));
  EXPECT_THAT(mqsc("DISPLAY QMGR EVENT"), testing::HasSubstr("STRSTPEV(ENABLED)"));
}

TEST_F(EventMessages, TheServiceTimerRunsFromTheLastGetOrFromAPutToAnEmptyQueue) {
  define("ALTER QMGR PERFMEV(ENABLED)\nDEFINE QLOCAL(Q) QSVCIEV(HIGH) QSVCINT(1000)");
  advance(5s);
  put("Q", "1");
  advance(1s);
  put("Q", "2");
  EXPECT_EQ(raised(), Reasons());
  advance(1ms);
  put("Q", "3");
  put("Q", "4");
  get_one();  // It is late too.
  EXPECT_EQ(raised(), Reasons{Reason::q_service_interval_high});
  advance(1s);
  get_one();
  EXPECT_EQ(raised(), Reasons{Reason::q_service_interval_ok});
  advance(2s);
  get_one();
  EXPECT_EQ(raised(), Reasons{Reason::q_service_interval_high});
}

TEST_F(EventMessages, WhatIsArmedSurvivesACrashAndClearingIsAGet) {
  define("ALTER QMGR PERFMEV(ENABLED)\nDEFINE QLOCAL(Q) MAXDEPTH(2) QDEPTHHI(50) QDPHIEV(ENABLED) DEFPSIST(YES)");
  put("Q", "m");
  EXPECT_EQ(raised(), Reasons{Reason::q_depth_high});
  crash_and_restart();
  put("Q", "m");
  define("CLEAR QLOCAL(Q)");
  EXPECT_EQ(raised(), Reasons{Reason::q_depth_low});
}

TEST_F(EventMessages, AnEventCausesNoOtherAndItsLossFailsNobody) {
  define(R"(ALTER QMGR PERFMEV(ENABLED) INHIBTEV(ENABLED) CMDEV(ENABLED)
            ALTER QLOCAL(SYSTEM.ADMIN.COMMAND.EVENT) PUT(DISABLED)
            DELETE QLOCAL(SYSTEM.ADMIN.PERFM.EVENT)
            DEFINE QALIAS(SYSTEM.ADMIN.PERFM.EVENT) TARGET(ALL)
            DEFINE QLOCAL(ALL) MAXDEPTH(1) QDPHIEV(ENABLED)
            DEFINE QLOCAL(Q) MAXDEPTH(1) QDPHIEV(ENABLED))");
  EXPECT_EQ(put("Q", "m"), Reason::none);
  EXPECT_EQ(put("Q", "m"), Reason::q_full);
  EXPECT_EQ(raised("ALL"), Reasons{Reason::q_depth_high});
  EXPECT_EQ(raised("SYSTEM.ADMIN.QMGR.EVENT"), Reasons());
  EXPECT_EQ(dead_letter_reasons(), Reasons());
}

TEST_F(EventMessages, AnAliasCanPublishThem) {
  define(R"(ALTER QMGR LOCALEV(ENABLED)
            DELETE QLOCAL(SYSTEM.ADMIN.QMGR.EVENT)
            DEFINE TOPIC(EVENTS) TOPICSTR('Events')
            DEFINE QALIAS(SYSTEM.ADMIN.QMGR.EVENT) TARGET(EVENTS) TARGTYPE(TOPIC)
            DEFINE QLOCAL(COPY)
            DEFINE SUB(COPY) TOPICSTR('Events') DEST(COPY) PSPROP(NONE))");
  settle();
  crash_and_restart();
  put("NONE", "m");
  EXPECT_EQ(raised("COPY"), Reasons{Reason::unknown_object_name});
}

TEST_F(EventMessages, ATlsEventSaysWhatTheClientLacked) {
  define(
      "ALTER QMGR SSLEV(ENABLED)\nDEFINE CHANNEL(TLS) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER) SSLPEER('CN=bob')");
  EXPECT_FALSE(try_connect({.channel = "TLS"}, {.tls = tls::Agreement()}));
  EXPECT_FALSE(try_connect({.channel = "TLS"}, {.tls = tls::Agreement{.subject = {{"CN", "eve"}}}}));
  settle();
  std::vector<std::int64_t> qualifiers;
  std::string last;
  for (const Message& event : drain("SYSTEM.ADMIN.CHANNEL.EVENT")) {
    qualifiers.push_back(codec::read_pcf(event.data, event.md.next.coding)->parameters.at(1).integers.at(0));
    last = event.data;
  }
  EXPECT_THAT(qualifiers, testing::ElementsAre(15, 16));
  EXPECT_THAT(last, testing::HasSubstr("CN=eve"));
}

TEST_F(EventMessages, TheCommandThatEndsTheAuditIsItsLastEntry) {
  define(R"(ALTER QLOCAL(SYSTEM.ADMIN.CONFIG.EVENT) DEFPSIST(YES)
            ALTER QLOCAL(SYSTEM.ADMIN.COMMAND.EVENT) DEFPSIST(YES))");
  for (const char* command : {"ALTER QMGR CONFIGEV(ENABLED) CMDEV(NODISPLAY)", "DISPLAY QMGR", "DELETE QLOCAL(NONE)",
                              "ALTER QMGR CONFIGEV(DISABLED) CMDEV(DISABLED)", "DEFINE QLOCAL(Q)"}) {
    mqsc(command);
  }
  crash_and_restart();
  EXPECT_EQ(raised("SYSTEM.ADMIN.CONFIG.EVENT"), Reasons(4, Reason::config_change_object));
  EXPECT_EQ(raised("SYSTEM.ADMIN.COMMAND.EVENT"), Reasons(2, Reason::command_mqsc));
}

TEST_F(EventMessages, ARefreshPicksByTypeNameAndAge) {
  define("DEFINE QLOCAL(A.OLD)\nDEFINE QALIAS(A.ALIAS)\nDEFINE PROCESS(A.P)\nDEFINE QLOCAL(B)");
  advance(2min);
  define("DEFINE QLOCAL(A.NEW)\nALTER QMGR CONFIGEV(ENABLED)\nCLEAR QLOCAL(SYSTEM.ADMIN.CONFIG.EVENT)");
  const std::pair<const char*, std::size_t> cases[] = {
      {"", 4}, {"OBJECT(QUEUE)", 3}, {"OBJECT(QLOCAL)", 2}, {"INCLINT(1)", 1}, {"OBJECT(LISTENER)", 0}};
  for (const auto& [choice, count] : cases) {
    define(fmt::format("REFRESH QMGR TYPE(CONFIGEV) NAME(A.*) {}", choice));
    EXPECT_EQ(raised("SYSTEM.ADMIN.CONFIG.EVENT"), Reasons(count, Reason::config_refresh_object)) << choice;
  }
}

}  // namespace
}  // namespace psgate::gateway
