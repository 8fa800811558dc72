// CHLAUTH, and stopping a channel.
#include "gateway/admin/script.hpp"
#include "gateway/security/addresses.hpp"
#include "gateway/security/passwords.hpp"
#include "tests/gateway/rig.hpp"
#include "tests/gateway/shows.hpp"

namespace psgate::gateway::channel_rules_test {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string refused = "2035", unavailable = "2537";

constexpr const char* ibm_defaults = R"(
  SET CHLAUTH('SYSTEM.ADMIN.SVRCONN') TYPE(ADDRESSMAP) DESCR('Default rule') ADDRESS('*') USERSRC(CHANNEL) CHCKCLNT(ASQMGR) CUSTOM('') ACTION(REPLACE)
  SET CHLAUTH('SYSTEM.*') TYPE(ADDRESSMAP) ADDRESS('*') MCAUSER(' ') USERSRC(NOACCESS) WARN(NO) ACTION(REPLACE)
  SET CHLAUTH('*') TYPE(BLOCKUSER) USERLIST('*MQADMIN') WARN(NO) ACTION(REPLACE))";

class Rules : public Rig {
 protected:
  Rules() {
    admission().allow_anonymous = true;
    define("DEFINE CHANNEL(APP.ONE) CHLTYPE(SVRCONN); SET AUTHREC OBJTYPE(QMGR) GROUP('everyone') AUTHADD(CONNECT)");
  }
  // The user that it is taken for, or the reason code.
  std::string who(client::Options options, const Origin& origin) {
    if (options.channel == client::Options().channel) options.channel = "APP.ONE";
    return outcome(try_connect(options, origin));
  }
  std::string who(const char* user, const char* address) { return who({.user = user}, {address}); }
  std::string outcome(const Result<client::Connection*>& connection) {
    return connection ? applications().all.rbegin()->second->user() : std::to_string(number_of(reason_of(connection)));
  }
  void add_users() {
    static const std::string hash = passwords::hash("right");
    mqsc("DEFINE USER('admin') GROUPS('mqm') PWHASH('" + hash + "')");
    define("DEFINE USER('bob') PWHASH('" + hash + "')");
  }
};

TEST_F(Rules, TheMostSpecificAppliesWhateverTheOrderOfSetting) {
  // Each beats all that follow it.
  const Texts ranked{"('APP.ONE') TYPE(SSLPEERMAP) SSLPEER('SERIALNUMBER=0A')",
                     "('APP.ONE') TYPE(SSLPEERMAP) SSLPEER('CN=ann') SSLCERTI('CN=Root')",
                     "('APP.ONE') TYPE(SSLPEERMAP) SSLPEER('CN=ann') ADDRESS('10.*')",
                     "('APP.ONE') TYPE(SSLPEERMAP) SSLPEER('CN=ann')",
                     "('APP.ONE') TYPE(SSLPEERMAP) SSLPEER('CN=an*')",
                     "('APP.ONE') TYPE(SSLPEERMAP) SSLPEER('CN=a*')",
                     "('APP.ONE') TYPE(SSLPEERMAP) SSLPEER('CN=*n*')",
                     "('APP.ONE') TYPE(SSLPEERMAP) SSLPEER('O=Acme')",
                     "('APP.ONE') TYPE(USERMAP) CLNTUSER('ann') ADDRESS('10.1.*')",
                     "('APP.ONE') TYPE(USERMAP) CLNTUSER('ann')",
                     "('APP.ONE') TYPE(ADDRESSMAP) ADDRESS('10.1.2.3')",
                     "('APP.ONE') TYPE(ADDRESSMAP) ADDRESS('10.1.2.2-5')",
                     "('APP.ONE') TYPE(ADDRESSMAP) ADDRESS('10.1.2.0-24')",
                     "('APP.ONE') TYPE(ADDRESSMAP) ADDRESS('10.1.2.*')",
                     "('APP.ONE') TYPE(ADDRESSMAP) ADDRESS('10.1.*.3')",
                     "('APP.ONE') TYPE(ADDRESSMAP) ADDRESS('10.1.*')",
                     "('APP.ONE') TYPE(ADDRESSMAP) ADDRESS('*')",
                     "('APP.ONE*') TYPE(ADDRESSMAP) ADDRESS('*')",
                     "('APP.*E') TYPE(ADDRESSMAP) ADDRESS('*')",
                     "('APP.*') TYPE(ADDRESSMAP) ADDRESS('*')",
                     "('*.ONE') TYPE(ADDRESSMAP) ADDRESS('*')",
                     "('*') TYPE(SSLPEERMAP) SSLPEER('CN=ann')"};
  for (const char* other : {"('APP.TWO') TYPE(ADDRESSMAP) ADDRESS('*')", "('APP.ONE') TYPE(USERMAP) CLNTUSER('ANN')",
                            "('APP.ONE') TYPE(QMGRMAP) QMNAME('*')", "('APP.ONE') TYPE(ADDRESSMAP) ADDRESS('10.1.2.4')",
                            "('APP.ONE') TYPE(SSLPEERMAP) SSLPEER('CN=ann') SSLCERTI('CN=Other')"}) {
    define(fmt::format("SET CHLAUTH{} USERSRC(NOACCESS)", other));
  }
  const Origin ann{"10.1.2.3", {{true, "", {{"CN", "ann"}, {"O", "Acme"}}, "0A", {{"CN", "Root"}}}}};
  for (std::size_t at = ranked.size(); at-- > 0;) define(fmt::format("SET CHLAUTH{} MCAUSER('u{}')", ranked[at], at));
  for (std::size_t at = 0; at < ranked.size(); ++at) {
    EXPECT_EQ(who({.user = "ann"}, ann), fmt::format("u{}", at)) << ranked[at];
    EXPECT_THAT(mqsc("DISPLAY CHLAUTH(APP.ONE) MATCH(RUNCHECK) ADDRESS('10.1.2.3') CLNTUSER('ann') "
                     "SSLPEER('SERIALNUMBER=0A,CN=ann,O=Acme') SSLCERTI('CN=Root')"),
                Shows(fmt::format("MCAUSER(u{})", at)));
    EXPECT_THAT(mqsc(fmt::format("SET CHLAUTH{} ACTION(REMOVE)", ranked[at])), HasSubstr("AMQ8877"));
  }
  EXPECT_EQ(who({.user = "ann"}, ann), "ann");
}

TEST_F(Rules, AddressesOfIpv6HaveWildcardsAndRangesToo) {
  for (const char* pattern : {"2001:db8:*", "2001:DB8:0:0:0:0:0:f0-1ff", "2001:db8::f0-1ff", "2001:*:0:0:0:0:0:100"}) {
    EXPECT_TRUE(address_matches(pattern, "2001:db8::100")) << pattern;
    EXPECT_FALSE(address_matches(pattern, "2002:db8::200")) << pattern;
  }
  EXPECT_FALSE(address_matches("2001:db8::f0-1ff", "2001:db8::ef"));
  for (const char* bad : {"2001::*", "1:2:3:4:5:6:7:8:*", "1::2::3-4", "1:10000-10001:*", "1:2-1:*", ":*", "1.2-3"}) {
    EXPECT_FALSE(is_address_pattern(bad)) << bad;
  }
}

TEST_F(Rules, BlocksComeBeforeAndAfterTheMappingAndWarningsRefuseNobody) {
  define(R"(SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('10.9.*'); SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('10.8.0.1')
            SET CHLAUTH('*') TYPE(BLOCKUSER) USERLIST('eve', '*MQADMIN')
            SET CHLAUTH('APP.*') TYPE(USERMAP) CLNTUSER('eve') ADDRESS('10.0.0.2') MCAUSER('guest')
            SET CHLAUTH('APP.*') TYPE(USERMAP) CLNTUSER('sly') MCAUSER('mqm')
            SET CHLAUTH('APP.ONE') TYPE(ADDRESSMAP) ADDRESS('10.0.0.2') USERSRC(NOACCESS) WARN(YES))");
  EXPECT_EQ(who("ann", "10.9.0.1"), unavailable);
  EXPECT_EQ(who("ann", "10.8.0.1"), unavailable);
  EXPECT_EQ(who("ann", "10.0.0.1"), "ann");
  EXPECT_EQ(who("eve", "10.0.0.1"), refused);
  EXPECT_EQ(who("eve", "10.0.0.2"), "guest");
  EXPECT_EQ(who("sly", "10.0.0.1"), refused);
  define("SET CHLAUTH(APP.ONE) TYPE(BLOCKUSER) USERLIST('ann') WARN(YES)");
  EXPECT_EQ(who("ann", "10.0.0.1"), "ann");
  EXPECT_EQ(who("sly", "10.0.0.1"), refused);
  define("SET CHLAUTH(APP.ONE) TYPE(BLOCKUSER) USERLIST('ann') ACTION(REPLACE)");
  EXPECT_EQ(who("ann", "10.0.0.1"), refused);
  EXPECT_EQ(who("sly", "10.0.0.1"), "mqm");
  define("SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('10.9.*') ACTION(REMOVE)");
  EXPECT_EQ(who("bob", "10.9.0.1"), "bob");
  EXPECT_EQ(who("bob", "10.8.0.1"), unavailable);
  define("ALTER QMGR CHLAUTH(DISABLED)");
  EXPECT_EQ(who("ann", "10.8.0.1"), "ann");
}

TEST_F(Rules, APasswordCanBeDemandedAndIsCheckedEvenIfTheUserIsMapped) {
  define(R"(ALTER CHANNEL(APP.ONE) CHCKCLNT(NONE)
            SET CHLAUTH(APP.ONE) TYPE(ADDRESSMAP) ADDRESS('10.0.0.1') MCAUSER('app') CHCKCLNT(REQUIRED)
            SET CHLAUTH(APP.ONE) TYPE(ADDRESSMAP) ADDRESS('10.0.0.2') MCAUSER('app') CHCKCLNT(REQDADM)
            SET CHLAUTH(APP.ONE) TYPE(ADDRESSMAP) ADDRESS('10.0.0.3') MCAUSER('admin') CHCKCLNT(REQDADM))");
  EXPECT_EQ(who({.user = "bob", .password = "unchecked"}, {"10.0.0.1"}), refused);
  add_users();
  EXPECT_EQ(who("bob", "10.0.0.1"), refused);
  EXPECT_EQ(who({.user = "bob", .password = "wrong"}, {"10.0.0.1"}), refused);
  EXPECT_EQ(who({.user = "bob", .password = "right"}, {"10.0.0.1"}), "app");
  EXPECT_EQ(who("bob", "10.0.0.2"), "app");
  EXPECT_EQ(who("bob", "10.0.0.3"), refused);
  EXPECT_EQ(who({.user = "admin", .password = "right"}, {"10.0.0.3"}), "admin");
  EXPECT_THAT(mqsc("SET CHLAUTH('*') TYPE(BLOCKUSER) ACTION(REMOVEALL)",
                   &connect({.channel = "SYSTEM.DEF.SVRCONN", .user = "admin", .password = "right"})),
              HasSubstr("there is no CHLAUTH"));
}

TEST_F(Rules, IbmsDefaultsAreEnforcedButForPsgatesOwnWayIn) {
  define("DEFINE CHANNEL(SYSTEM.ADMIN.SVRCONN) CHLTYPE(SVRCONN) MCAUSER('app')");
  add_users();
  admission().allow_anonymous = false;
  const auto report = admin::run_script(
      administration(),
      std::string(ibm_defaults) + "\nSET CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS)", false);
  ASSERT_TRUE(report.faults.empty()) << report.faults.front().text;
  for (const auto& note : report.notes) EXPECT_THAT(note.text, Not(HasSubstr("WARNING")));
  const client::Options admin{.user = "admin", .password = "right"};
  EXPECT_EQ(outcome(try_connect(admin)), "admin");
  EXPECT_EQ(outcome(try_connect(admin, {"10.0.0.1"})), refused);
  EXPECT_EQ(who({.channel = "SYSTEM.ADMIN.SVRCONN"}, {"10.0.0.1"}), refused);
  define("SET CHLAUTH(APP.ONE) TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(CHANNEL)");
  EXPECT_EQ(who(admin, {}), refused);
  EXPECT_EQ(who("mqm", "10.0.0.1"), refused);
  EXPECT_EQ(who({.user = "bob", .password = "right"}, {"10.0.0.1"}), "bob");
  define("ALTER CHANNEL(APP.ONE) MCAUSER('app')");
  EXPECT_EQ(who("anyone", "10.0.0.1"), "app");
}

TEST_F(Rules, WhoeverLocksThemselvesOutIsTold) {
  const char* backstop = "SET CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS) ACTION(REPLACE)";
  EXPECT_THAT(mqsc(backstop), HasSubstr("WARNING: CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('*') now refuses"));
  EXPECT_EQ(outcome(try_connect({})), refused);
  EXPECT_THAT(mqsc("ALTER QMGR CHLAUTH(DISABLED)"), Not(HasSubstr("WARNING")));
  EXPECT_THAT(mqsc("ALTER QMGR CHLAUTH(ENABLED)"), HasSubstr("WARNING"));
}

TEST_F(Rules, AreListedStoredAndDumped) {
  define(ibm_defaults);
  define(
      R"(SET CHLAUTH('APP.*') TYPE(SSLPEERMAP) SSLPEER('CN=O''Neil, O=Acme') SSLCERTI('CN=Root') MCAUSER('x') DESCR('why')
            SET CHLAUTH(APP.ONE) TYPE(QMGRMAP) QMNAME('QM*') ADDRESS('10.*') USERSRC(NOACCESS))");
  const auto profiles = [&](const std::string& rest) {
    std::string output = mqsc("DISPLAY CHLAUTH" + rest), found;
    for (std::size_t at = 0; (at = output.find(" CHLAUTH(", at + 1)) != std::string::npos;) {
      found += value_shown(output.substr(at), "CHLAUTH") + " ";
    }
    return found;
  };
  EXPECT_EQ(profiles("(APP*)"), "APP.* APP.ONE ");
  EXPECT_EQ(profiles("('APP.*') MATCH(EXACT)"), "APP.* ");
  EXPECT_EQ(profiles("(APP.ONE) MATCH(ALL)"), "* APP.* APP.ONE ");
  EXPECT_EQ(profiles("(*) TYPE(BLOCKUSER)"), "* ");
  EXPECT_EQ(profiles("(*) WHERE(DESCR EQ 'why')"), "APP.* ");
  EXPECT_EQ(profiles("(APP.ONE) MATCH(RUNCHECK) ADDRESS('10.0.0.1') QMNAME(QM2)"), "APP.ONE ");
  EXPECT_EQ(profiles("(APP.ONE) MATCH(RUNCHECK) ADDRESS('10.0.0.1') CLNTUSER('mqm')"), "* ");
  EXPECT_THAT(mqsc("DISPLAY CHLAUTH(APP.ONE) MATCH(RUNCHECK) ADDRESS('11.0.0.1') QMNAME(QM2)"),
              HasSubstr("no rule refuses"));

  const std::string dump = mqsc("DUMP QMGR"), listed = profiles("(*)");
  crash_and_restart();
  EXPECT_EQ(mqsc("DUMP QMGR"), dump);
  define(
      "SET CHLAUTH('APP.*') TYPE(SSLPEERMAP) SSLPEER('o=acme,CN=O''Neil') SSLCERTI('CN=Root') ACTION(REMOVE)\n"
      "SET CHLAUTH(APP.ONE) TYPE(QMGRMAP) ACTION(REMOVEALL)");
  EXPECT_EQ(profiles("(APP*)"), "");
  define(dump);
  EXPECT_EQ(profiles("(*)"), listed);
  EXPECT_EQ(mqsc("DUMP QMGR"), dump);
}

TEST_F(Rules, AFaultyOneIsRefusedAndChangesNothing) {
  define("SET CHLAUTH(A) TYPE(ADDRESSMAP) ADDRESS('10.0.0.5-15') MCAUSER('a')");
  const std::string before = mqsc("DUMP QMGR");
  const std::pair<const char*, const char*> cases[] = {
      {"(A) ADDRESS('*') MCAUSER('a')", "needs a TYPE"},
      {"('A B') TYPE(BLOCKUSER) USERLIST('a')", "a profile is"},
      {"(A) TYPE(BLOCKADDR) ADDRLIST('10.*')", "must be '*'"},
      {"(A) TYPE(BLOCKUSER)", "needs USERLIST"},
      {"(A) TYPE(BLOCKUSER) USERLIST('a') MCAUSER('b')", "has no MCAUSER"},
      {"(A) TYPE(ADDRESSMAP) ADDRESS('10.1') MCAUSER('a')", "is not like"},
      {"(A) TYPE(ADDRESSMAP) ADDRESS('*.example.com') USERSRC(NOACCESS)", "--ignore-security"},
      {"(A) TYPE(ADDRESSMAP) ADDRESS('*')", "give an MCAUSER"},
      {"(A) TYPE(ADDRESSMAP) ADDRESS('*') MCAUSER('a') USERSRC(NOACCESS)", "only with USERSRC(MAP)"},
      {"(A) TYPE(ADDRESSMAP) ADDRESS('*') MCAUSER('a') WARN(YES)", "only with USERSRC(NOACCESS)"},
      {"(A) TYPE(ADDRESSMAP) ADDRESS('10.0.0.10-20') MCAUSER('a')", "overlaps"},
      {"(A) TYPE(ADDRESSMAP) ADDRESS('10.0.0.5-15') MCAUSER('b')", "ACTION(REPLACE)"},
      {"(A) TYPE(ADDRESSMAP) ADDRESS('10.0.0.6') ACTION(REMOVE)", "there is no"},
      {"(A) TYPE(ADDRESSMAP) ADDRESS('10.0.0.6') ACTION(REMOVEALL)", "takes only"},
      {"(A) TYPE(USERMAP) CLNTUSER('a*') MCAUSER('a')", "cannot be generic"},
      {"(A) TYPE(SSLPEERMAP) SSLPEER('ann') MCAUSER('a')", "is not like"}};
  for (const auto& [rest, cause] : cases)
    EXPECT_THAT(mqsc(fmt::format("SET CHLAUTH{}", rest)), HasSubstr(cause)) << rest;
  EXPECT_EQ(mqsc("DUMP QMGR"), before);
  EXPECT_THAT(mqsc("DISPLAY CHLAUTH(A) MATCH(RUNCHECK) ADDRESS('10.*') CLNTUSER('a')"), HasSubstr("one IP address"));
}

TEST_F(Rules, OnlyAdministratorsSetThemAndStoppingNeedsCtrl) {
  add_users();
  define(R"(SET AUTHREC PROFILE('SYSTEM.**') OBJTYPE(QUEUE) PRINCIPAL('bob') AUTHADD(ALLMQI)
            SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('bob') AUTHADD(ALLADM))");
  client::Connection& bob = connect({.user = "bob", .password = "right"});
  EXPECT_THAT(mqsc("SET CHLAUTH('*') TYPE(USERMAP) CLNTUSER('bob') MCAUSER('mqm')", &bob),
              HasSubstr("not in group mqm"));
  EXPECT_THAT(mqsc("ALTER QMGR CHLAUTH(DISABLED)", &bob), HasSubstr("not in group mqm"));
  EXPECT_THAT(mqsc("STOP CHANNEL(APP.ONE)", &bob), HasSubstr("ctrl"));
  define("SET AUTHREC PROFILE(APP.ONE) OBJTYPE(CHANNEL) PRINCIPAL('bob') AUTHADD(CTRL)");
  EXPECT_THAT(mqsc("STOP CHANNEL(APP.ONE)", &bob), HasSubstr("AMQ8019"));
}

TEST_F(Rules, ARemoteDefinitionIsNoWayRoundTheAuthorityOnALocalQueue) {
  add_users();
  define(R"(DEFINE QLOCAL(SECRET); DEFINE QREMOTE(BOB.HERE) RQMNAME(QM1)
            SET AUTHREC PROFILE('SYSTEM.**') OBJTYPE(QUEUE) PRINCIPAL('bob') AUTHADD(ALLMQI, DSP)
            SET AUTHREC PROFILE('BOB.**') OBJTYPE(QUEUE) PRINCIPAL('bob') AUTHADD(ALL, CRT))");
  client::Connection& bob = connect({.user = "bob", .password = "right"});
  EXPECT_THAT(mqsc("DEFINE QREMOTE(BOB.IN) RNAME(SECRET) RQMNAME(BOB.HERE)", &bob), HasSubstr("SECRET"));
  EXPECT_THAT(mqsc("DEFINE QREMOTE(BOB.IN) RNAME(SECRET) RQMNAME(BOB.LATER)", &bob), HasSubstr("created"));
  EXPECT_THAT(mqsc("DEFINE QREMOTE(BOB.LATER)", &bob), HasSubstr("not in group mqm"));
}

using Stopping = Rules;

TEST_F(Stopping, QuiesceLetsWorkFinishAndTheStateOutlastsARestart) {
  define("DEFINE QLOCAL(Q)");
  client::Connection& worker = connect({.channel = "APP.ONE"});
  ASSERT_TRUE(worker.put1("Q", {.persistence = 1}, "work", wire::put_options::syncpoint));
  EXPECT_THAT(mqsc("STOP CHANNEL(APP.ONE)"), HasSubstr("AMQ8019"));
  EXPECT_THAT(mqsc("DISPLAY CHSTATUS(APP.ONE)"), Shows("STATUS(STOPPING)"));
  EXPECT_EQ(who("ann", "127.0.0.1"), unavailable);
  EXPECT_EQ(reason_of(worker.put1("Q", {}, "more", wire::common_options::fail_if_quiescing)),
            Reason::connection_quiescing);
  ASSERT_TRUE(worker.commit());

  crash_and_restart();
  EXPECT_EQ(bodies("Q"), Texts{"work"});
  define("DEFINE CHANNEL(APP.ONE) CHLTYPE(SVRCONN) REPLACE");
  EXPECT_THAT(mqsc("DISPLAY CHSTATUS(*) WHERE(STATUS EQ STOPPED)"), Shows("CHANNEL(APP.ONE) CHLTYPE(SVRCONN)"));
  EXPECT_EQ(who("ann", "127.0.0.1"), unavailable);
  EXPECT_THAT(mqsc("STOP CHANNEL(APP.ONE)"), HasSubstr("stopped already"));
  EXPECT_THAT(mqsc("STOP CHANNEL(APP.ONE) IGNSTATE(YES)"), HasSubstr("AMQ8019"));
  EXPECT_THAT(mqsc("START CHANNEL(APP.ONE)"), HasSubstr("AMQ8018"));
  EXPECT_EQ(who("ann", "127.0.0.1"), "ann");
  define("STOP CHANNEL(APP.ONE) MODE(FORCE); DELETE CHANNEL(APP.ONE); DEFINE CHANNEL(APP.ONE) CHLTYPE(SVRCONN)");
  EXPECT_EQ(who("ann", "127.0.0.1"), "ann");
}

TEST_F(Stopping, ForceBacksOutAndConnamePicksOneHost) {
  define("DEFINE QLOCAL(Q)");
  client::Connection* first = try_connect({.channel = "APP.ONE"}, {"10.0.0.1"}).value();
  client::Connection* second = try_connect({.channel = "APP.ONE"}, {"10.0.0.2"}).value();
  ASSERT_TRUE(first->put1("Q", {}, "undone", wire::put_options::syncpoint));
  EXPECT_THAT(mqsc("STOP CHANNEL(APP.ONE) CONNAME('10.0.0.1') STATUS(STOPPED)"), HasSubstr("one partner alone"));
  EXPECT_THAT(mqsc("STOP CHANNEL(APP.ONE) CONNAME('10.0.0.3')"), HasSubstr("no such connection"));
  EXPECT_THAT(mqsc("STOP CHANNEL(APP.ONE) CONNAME('10.0.0.1') MODE(FORCE)"), HasSubstr("AMQ8019"));
  EXPECT_EQ(reason_of(first->commit()), Reason::connection_broken);
  EXPECT_TRUE(second->commit());
  EXPECT_EQ(bodies("Q"), Texts());
  mqsc("STOP CHANNEL(APP.ONE) MODE(TERMINATE) STATUS(INACTIVE)");
  EXPECT_EQ(reason_of(second->commit()), Reason::connection_broken);
  EXPECT_EQ(who("ann", "10.0.0.1"), "ann");
  EXPECT_THAT(mqsc("PING CHANNEL(APP.ONE)"), HasSubstr("only a sender or a server"));
  EXPECT_THAT(mqsc("START CHANNEL(NONE)"), HasSubstr("there is no channel"));
  const auto report = admin::run_script(administration(), "START CHANNEL(TO.FAR)", false);
  EXPECT_TRUE(report.faults.empty());
  EXPECT_THAT(report.notes.at(0).text, HasSubstr("there is no channel"));
}

}  // namespace
}  // namespace psgate::gateway::channel_rules_test
