// Reading a live queue manager's definitions by PCF.
#include "gateway/survey/survey.hpp"

#include "tests/gateway/rig.hpp"

namespace psgate::gateway {
namespace {

class Surveying : public Rig {
 protected:
  survey::Survey take() { return survey::read_definitions(connect()).value(); }
};

TEST_F(Surveying, GivesAScriptThatMakesTheSameConfiguration) {
  define(R"(
    DEFINE QLOCAL('Orders') DESCR('It''s (all) here; +') MAXDEPTH(7) NOSHARE TRIGGER PROCESS(P) INITQ(I)
    DEFINE QMODEL(M) DEFTYPE(PERMDYN)
    DEFINE QALIAS(A) TARGET(T) TARGTYPE(TOPIC)
    DEFINE QREMOTE(R) RNAME(X) RQMNAME(FAR)
    DEFINE NAMELIST(N) NAMES(A, 'Orders')
    DEFINE PROCESS(P) APPLICID('/bin/true')
    DEFINE CHANNEL(C) CHLTYPE(SVRCONN) MCAUSER('app') COMPMSG(RLE, ZLIBFAST)
    DEFINE TOPIC(T) TOPICSTR('Prices ') WILDCARD(BLOCK)
    DEFINE SUB('s one') TOPICSTR('Prices /#') DEST('Orders') PSPROP(COMPAT) SELECTOR('a = ''b''') DESTCORL(0102)
    ALTER TOPIC(T) SUB(DISABLED)
    SET AUTHREC PROFILE('Ord*') OBJTYPE(QUEUE) GROUP('shop') AUTHADD(PUT, GET, DSP)
    SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT)
    SET CHLAUTH('C*') TYPE(USERMAP) CLNTUSER('bob') ADDRESS('10.*') MCAUSER('app') CHCKCLNT(REQUIRED)
    SET CHLAUTH(C) TYPE(SSLPEERMAP) SSLPEER('CN=x') USERSRC(NOACCESS) WARN(YES)
    SET CHLAUTH(C) TYPE(ADDRESSMAP) ADDRESS('10.1.*') USERSRC(CHANNEL)
    SET CHLAUTH(C) TYPE(BLOCKUSER) USERLIST('eve', '*MQADMIN')
    SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('10.9.*', '10.8.1-5.*')
    ALTER QMGR DESCR('old') MAXUMSGS(77))");
  const std::string before = mqsc("DUMP QMGR");
  const survey::Survey found = take();
  EXPECT_EQ(found.gaps, Texts());
  EXPECT_EQ(found.q_mgr, broker().catalog().queue_manager().name);

  store.objects.clear();
  crash_and_restart();
  ASSERT_NE(mqsc("DUMP QMGR"), before);
  define(found.script());
  EXPECT_EQ(mqsc("DUMP QMGR"), before);
}

TEST_F(Surveying, TellsWhatCannotBeSetAndLeavesNothingBehind) {
  define("DEFINE QLOCAL(Q)\nDEFINE SUB(S) TOPICSTR(T) DESTCLAS(MANAGED)");
  ASSERT_EQ(put("Q", "one"), Reason::none);
  const survey::Survey found = take();
  const auto named = [&](std::string_view name) {
    return *std::ranges::find(found.objects, name, &survey::Object::name);
  };
  EXPECT_EQ(named("Q").number("CURDEPTH"), 1);
  EXPECT_THAT(named("S").text("DEST"), testing::StartsWith("SYSTEM.MANAGED.DURABLE."));
  EXPECT_THAT(named("S").command, testing::Not(testing::HasSubstr("DEST(")));
  EXPECT_THAT(found.script(), testing::Not(testing::HasSubstr("AMQ.")));
  EXPECT_EQ(broker().catalog().names_starting(broker::Kind::queue, "AMQ."), Texts());
}

}  // namespace
}  // namespace psgate::gateway
