// Who a client is taken for, and the patterns that decide it.
#include "broker/objects/attributes.hpp"
#include "broker/record.hpp"
#include "broker/security/profile.hpp"
#include "gateway/admin/setmqaut.hpp"
#include "gateway/mqi/application.hpp"
#include "gateway/security/addresses.hpp"
#include "gateway/security/passwords.hpp"
#include "gateway/security/peer_name.hpp"
#include "tests/gateway/rig.hpp"
#include "tests/gateway/shows.hpp"

namespace psgate::gateway::security_test {
namespace {

using testing::HasSubstr;

class Admission : public CommandRig {
 protected:
  void add_users() {
    static const std::string hash = passwords::hash("sésame");
    EXPECT_THAT(mqsc("DEFINE USER('admin') GROUPS('mqm')"), HasSubstr("created"));
    define("DEFINE USER('bob') SSLPEER('CN=bob,O=Acme') PWHASH('" + hash +
           "')\nSET AUTHREC OBJTYPE(QMGR) GROUP('authenticated') AUTHADD(CONNECT)");
  }
  // The user that it is taken for, or the reason code.
  std::string who(const client::Options& options, const Origin& origin = {}) {
    const auto connection = try_connect(options, origin);
    return connection ? applications().all.rbegin()->second->user() : as_text(reason_of(connection));
  }
  static Origin with_certificate(const char* name, bool is_tls13 = true) {
    return {"10.0.0.1", {{is_tls13, "", {{"CN", name}, {"O", "Acme"}}}}};
  }
};

TEST_F(Admission, WithNoUsersOnlyLoopbackIsBelieved) {
  EXPECT_EQ(who({.user = "anyone", .password = "anything"}), "anyone");
  EXPECT_EQ(who({.user = "anyone"}, {"10.0.0.1"}), as_text(Reason::not_authorized));
  admission().allow_anonymous = true;
  EXPECT_EQ(who({.user = "anyone"}, {"10.0.0.1"}), "anyone");
}

TEST_F(Admission, TheFirstUserEndsThatBeliefEvenOnOpenHandles) {
  client::Connection& earlier = connect({.user = "admin"});
  const client::Queue queue = earlier.open_queue({.object_name = "OTHER"}, wire::open_options::output).value();
  EXPECT_THAT(mqsc("DEFINE USER('bob')"), HasSubstr("must be in group mqm"));
  add_users();
  EXPECT_EQ(reason_of(earlier.put(queue, {}, "")), Reason::not_authorized);
  EXPECT_EQ(who({.user = "admin"}), as_text(Reason::not_authorized));
  EXPECT_EQ(who({.user = "mqm"}), as_text(Reason::not_authorized));
  define("SET AUTHREC OBJTYPE(QMGR) GROUP('everyone') AUTHADD(CONNECT)");
  EXPECT_EQ(who({.user = "admin"}), "nobody");
  EXPECT_THAT(mqsc("DELETE USER('admin')"), HasSubstr("must be in group mqm"));
}

TEST_F(Admission, PasswordsAreCheckedAndGuessingIsSlowedWhereItComesFrom) {
  add_users();
  const client::Options right{.user = "bob", .password = "sésame"}, wrong{.user = "bob", .password = "sesame"};
  EXPECT_EQ(who(right), "bob");
  EXPECT_EQ(who({.user = "admin", .password = "has none"}), as_text(Reason::not_authorized));
  for (int count = 0; count < 3; ++count) EXPECT_EQ(who(wrong), as_text(Reason::not_authorized));
  EXPECT_EQ(who(right), as_text(Reason::not_authorized));
  EXPECT_EQ(who(right, {"10.0.0.1"}), "bob");
  advance(1s);
  client::Connection& bob = connect(right);
  EXPECT_THAT(mqsc("DISPLAY USER('bob')"), testing::Not(HasSubstr("argon2")));
  define("ALTER USER('bob') PWHASH(' ')");
  EXPECT_EQ(who(right), as_text(Reason::not_authorized));
  define("DELETE USER('bob')");
  EXPECT_EQ(reason_of(bob.commit()), Reason::connection_broken);
  EXPECT_THAT(mqsc("DEFINE USER('eve') PWHASH('secret')"), HasSubstr("takes an Argon2id hash"));
}

TEST_F(Admission, AChannelCanRequireTlsACertificateOrAnAddress) {
  add_users();
  define(R"(SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('legacy') AUTHADD(CONNECT)
            DEFINE CHANNEL(OPEN) CHLTYPE(SVRCONN) MCAUSER('legacy')
            DEFINE CHANNEL(LAN) LIKE(OPEN) ADDRLIST('10.0.0.0/24')
            DEFINE CHANNEL(TLS) LIKE(LAN) SSLCIPH(ANY_TLS13) SSLCAUTH(OPTIONAL)
            DEFINE CHANNEL(MUTUAL) LIKE(OPEN) SSLCIPH(ANY) SSLPEER('CN=b*'))");
  const Origin plain{"10.0.0.1"}, anonymous_tls{"10.0.0.1", {{true}}};
  EXPECT_EQ(who({.channel = "OPEN", .user = "admin"}), "legacy");
  EXPECT_EQ(who({.channel = "OPEN"}, plain), as_text(Reason::not_authorized));
  EXPECT_EQ(who({.channel = "LAN"}, plain), "legacy");
  EXPECT_EQ(who({.channel = "LAN", .user = "bob", .password = "sésame"}, {"10.0.1.1"}),
            as_text(Reason::not_authorized));
  EXPECT_EQ(who({.channel = "TLS"}, plain), as_text(Reason::ssl_initialization_error));
  EXPECT_EQ(who({.channel = "TLS"}, with_certificate("bob", false)), as_text(Reason::ssl_initialization_error));
  EXPECT_EQ(who({.channel = "TLS"}, anonymous_tls), "legacy");
  EXPECT_EQ(who({.channel = "MUTUAL"}, anonymous_tls), as_text(Reason::jsse_error));
  EXPECT_EQ(who({.channel = "MUTUAL"}, with_certificate("eve")), as_text(Reason::jsse_error));
  EXPECT_EQ(who({.channel = "MUTUAL"}, with_certificate("bill")), "legacy");
  EXPECT_EQ(who({.channel = "MUTUAL"}, with_certificate("bob")), "bob");
  EXPECT_THAT(mqsc("ALTER CHANNEL(LAN) ADDRLIST('example.org')"), HasSubstr("MQRCCF_IPADDR_ERROR"));
}

TEST_F(Admission, AChannelCanIgnoreAStalePassword) {
  add_users();
  define(R"(SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('legacy') AUTHADD(CONNECT)
            DEFINE CHANNEL(OLD) CHLTYPE(SVRCONN) MCAUSER('legacy'))");
  const client::Options stale{.channel = "OLD", .user = "admin", .password = "stale"};
  EXPECT_EQ(who(stale), as_text(Reason::not_authorized));
  define("ALTER CHANNEL(OLD) CHCKCLNT(NONE)");
  EXPECT_EQ(who(stale), "legacy");
  EXPECT_EQ(who({.channel = "OLD", .user = "bob", .password = "sésame"}), "legacy");
  EXPECT_EQ(who(stale, {"10.0.0.1"}), as_text(Reason::not_authorized));
  define("ALTER CHANNEL(OLD) MCAUSER(' ')");
  EXPECT_EQ(who(stale), as_text(Reason::not_authorized));
}

TEST_F(Admission, AChannelThatNamesACipherTakesNoOther) {
  define("DEFINE CHANNEL(ONE) CHLTYPE(SVRCONN) SSLCIPH(ECDHE_RSA_AES_256_GCM_SHA384) SSLCAUTH(OPTIONAL)");
  const auto with = [&](const char* cipher) {
    return who({.channel = "ONE", .user = "a"}, {"::1", {{false, cipher}}});
  };
  EXPECT_EQ(with("TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384"), "a");
  EXPECT_EQ(with("TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"), as_text(Reason::ssl_initialization_error));
  EXPECT_THAT(mqsc("ALTER CHANNEL(ONE) SSLCIPH(RC4_MD5_US)"), HasSubstr("requires TLS, but NOT that cipher"));
  EXPECT_EQ(with("TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"), "a");
  EXPECT_EQ(who({.channel = "ONE"}), as_text(Reason::ssl_initialization_error));
  EXPECT_THAT(mqsc("DEFINE LINK(L) CONNAME(LOCALHOST) SSLCIPH(RC4_MD5_US)"), HasSubstr("(4005): there is no cipher"));
}

TEST_F(Admission, APeerNameCountsOnlyWithACipherAndMayHoldASerialNumber) {
  EXPECT_THAT(mqsc("DEFINE CHANNEL(P) CHLTYPE(SVRCONN) SSLPEER('SERIALNUMBER=0A:1B,CN=bob')"),
              HasSubstr("SSLPEER is NOT enforced while SSLCIPH is blank"));
  define("DEFINE CHANNEL(COPY) LIKE(P)");
  crash_and_restart();
  EXPECT_EQ(who({.channel = "P", .user = "a"}), "a");
  EXPECT_EQ(who({.channel = "COPY", .user = "a"}), "a");
  define("ALTER CHANNEL(P) SSLCIPH(ANY)");
  const auto with = [&](const char* serial_number) {
    return who({.channel = "P", .user = "a"}, {"::1", {{true, "", {{"CN", "bob"}}, serial_number}}});
  };
  EXPECT_EQ(with("0A:1B"), "a");
  EXPECT_EQ(with("0A:1C"), as_text(Reason::jsse_error));
}

struct StoredAttribute {
  std::string keyword, value;

  static void fields(auto& self, auto& io) { io(self.keyword, self.value); }
};

TEST_F(Admission, AChannelThatTheFirstReleaseStoredWithAPeerNameAloneStillRequiresIt) {
  const auto text = [](const char* value) { return broker::pack(std::string(value)); };
  const std::vector<StoredAttribute> record{
      {"CHANNEL", text("KEPT")}, {"SSLCIPH", text("")}, {"SSLPEER", text("CN=bob")}};
  ASSERT_TRUE(broker().administration().define(broker::unpack_definition("channel", broker::pack(record)).value()));
  EXPECT_THAT(mqsc("DISPLAY CHANNEL(KEPT)"), Shows("SSLCIPH(ANY_TLS12_OR_HIGHER) SSLPEER(CN=bob)"));
  EXPECT_EQ(who({.channel = "KEPT"}), as_text(Reason::ssl_initialization_error));
  define("ALTER CHANNEL(KEPT) SSLCIPH(' ')");
  crash_and_restart();
  EXPECT_EQ(who({.channel = "KEPT", .user = "a"}), "a");
}

TEST_F(Admission, NobodyCanHaveAnothersMessageRunAsACommand) {
  EXPECT_THAT(mqsc("DEFINE SUB(S) TOPICSTR('t') DEST(SYSTEM.ADMIN.COMMAND.QUEUE)"), HasSubstr("is a command queue"));
  EXPECT_EQ(put("OTHER", "", {.report = codec::report_options::coa, .reply_to_q = "SYSTEM.ADMIN.COMMAND.QUEUE"}),
            Reason::none);
  EXPECT_EQ(dead_letter_reasons(), std::vector{Reason::q_type_error});
}

TEST_F(Admission, OfEachEntityTheMostSpecificProfileCounts) {
  add_users();
  define("ALTER USER('bob') GROUPS('a', 'b')");
  const std::vector<std::string> lines[] = {{"-t", "q", "-n", "APP.**", "-g", "a", "+allmqi", "-set", "-setall"},
                                            {"-t", "queue", "-n", "APP.*.SECRET", "-g", "a", "-all", "+inq"},
                                            {"-n", "**", "-t", "queue", "-g", "b", "-p", "x", "+dsp"}};
  for (const auto& line : lines) {
    const admin::AuthorityCommands commands = admin::translate_setmqaut(line).value();
    for (const std::string& command : commands.mqsc) define(command);
  }
  const auto rights_on = [&](const char* queue) {
    return value_shown(
        mqsc(admin::translate_setmqaut(std::vector<std::string>{"-t", "q", "-n", queue, "-p", "bob"})->mqsc.at(0)),
        "AUTHLIST");
  };
  EXPECT_EQ(rights_on("APP.X"), "BROWSE,DSP,GET,INQ,PUT,PASSALL,PASSID,SETID");
  EXPECT_EQ(rights_on("APP.X.SECRET"), "DSP,INQ");
  EXPECT_EQ(rights_on("APPLE"), "DSP");
}

TEST_F(Admission, AWildcardNeedsAuthorityOverAllThatItCanMatch) {
  define("DEFINE TOPIC(T) TOPICSTR('a/b')\nSET AUTHREC PROFILE(T) OBJTYPE(TOPIC) PRINCIPAL('bob') AUTHADD(SUB)");
  const auto may = [&](const char* pattern, broker::Wildcards scheme) {
    return broker()
        .authorities()
        .check_pattern({"bob", broker::Trust::assigned}, {pattern, scheme}, broker::rights::sub)
        .has_value();
  };
  using enum broker::Wildcards;
  EXPECT_TRUE(may("a/b", characters) && may("a/b/*", characters) && may("a/b/#", levels) && may("a/b/+/c", levels));
  EXPECT_FALSE(may("a/b*", characters) || may("a/?", characters) || may("a/+", levels) || may("#", levels) ||
               may("a/bc", levels));
}

TEST(Profiles, MatchByQualifier) {
  using namespace broker;
  for (const char* profile : {"**", "AB.**", "AB.CD.EF.**", "**.EF", "AB.**.EF", "AB.*.EF", "A?.C*.*F", "*.*.*"}) {
    EXPECT_TRUE(is_valid_profile(profile) && profile_matches(profile, "AB.CD.EF")) << profile;
  }
  for (const char* profile : {"*", "AB*", "AB.*", "AB?CD.EF", "**.CD", "AB.CD.EF.*", "ab.**"})
    EXPECT_FALSE(profile_matches(profile, "AB.CD.EF")) << profile;
  for (const char* profile : {"", "A**", "**.A.**", "A[B]"}) EXPECT_FALSE(is_valid_profile(profile)) << profile;
  const char* in_order[] = {"AB.C?", "AB.C*", "AB.?D", "AB.*", "AB.**", "A*.CD", "*.CD", "**"};
  EXPECT_TRUE(std::ranges::is_sorted(in_order, is_more_specific));
}

TEST(Addresses, MatchInEachSpelling) {
  for (const char* pattern : {"*", "10.1.2.3", "10.0.0.0/8", "10.1.2.2/31", "10.*", "10.*.2.3", "10.1.1-2.*"}) {
    EXPECT_TRUE(address_matches(pattern, "10.1.2.3") && address_matches(pattern, "::ffff:10.1.2.3")) << pattern;
  }
  for (const char* pattern : {"10.1.2.30", "10.1.2.0/31", "1.*", "10.1.3-9.*", "fd00::/8"})
    EXPECT_FALSE(address_matches(pattern, "10.1.2.3")) << pattern;
  EXPECT_TRUE(address_matches("fd00::/8", "fd12::1%eth0") && !address_matches("0.0.0.0/0", "fd12::1"));
  for (const char* pattern : {"", "10.1", "10.1.2.3/33", "10.5-1.*", "1*", "host"})
    EXPECT_FALSE(is_address_pattern(pattern)) << pattern;
}

TEST(PeerNames, MatchPartByPart) {
  const tls::Name subject{
      {"CN", "Orders 1"}, {"OU", "Sales"}, {"OU", "EU"}, {"O", "Acme, Inc."}, {"emailAddress", "a@b"}};
  for (const char* pattern : {"cn=orders*", "O=\"Acme, Inc.\"; CN=*1", "O=Acme\\, Inc.", "OU=Sales, OU=EU", "E=a@b"}) {
    EXPECT_TRUE(peer_name_matches(pattern, subject)) << pattern;
  }
  for (const char* pattern : {"", "CN=Orders", "OU=EU", "C=*", "Orders 1", "O=Acme"})
    EXPECT_FALSE(peer_name_matches(pattern, subject)) << pattern;
  EXPECT_TRUE(peer_name_matches(to_string(subject), subject));
  EXPECT_FALSE(peer_name_matches("CN=a,O=Acme", {{"CN", "a,O=Acme"}}));
}

TEST(PeerNames, MatchASerialNumberInEachSpelling) {
  const tls::Name subject{{"CN", "a"}, {"serialNumber", "DEVICE-7"}};
  for (const std::string number : {"0A:1B:00", "0a1b00", "a1b00", "0A:*", "DEVICE-7"})
    EXPECT_TRUE(peer_name_matches("CN=a,SERIALNUMBER=" + number, subject, "0A:1B:00")) << number;
  for (const std::string number : {"0A:1B", "0", "", "1B:00"})
    EXPECT_FALSE(peer_name_matches("CN=a,SERIALNUMBER=" + number, subject, "0A:1B:00")) << number;
}

TEST(TlsClients, NameTheHostButNoAddressAndOfferTheOneCipher) {
  const auto hello = [](const std::string& host, const std::string& cipher_spec) {
    tls::Session session(tls::Context::for_client({.cipher_spec = cipher_spec}).value(), host);
    EXPECT_TRUE(session.receive({}));
    return session.take_output();
  };
  EXPECT_THAT(hello("mq.example", ""), HasSubstr(codec::hex("0000 000F 000D 00 000A") + "mq.example"));
  for (const char* address : {"127.0.0.1", "::1"}) EXPECT_THAT(hello(address, ""), testing::Not(HasSubstr(address)));
  // Each list ends in the mark of secure renegotiation, and the one method of compression follows.
  EXPECT_THAT(hello("::1", "ECDHE_RSA_AES_256_GCM_SHA384"), HasSubstr(codec::hex("0004 C030 00FF 01 00")));
  EXPECT_THAT(hello("::1", "TLS_RSA_WITH_AES_128_CBC_SHA256"), HasSubstr(codec::hex("0004 003C 00FF 01 00")));
  EXPECT_THAT(hello("::1", "TLS_CHACHA20_POLY1305_SHA256"), HasSubstr(codec::hex("0004 1303 00FF 01 00")));
  EXPECT_EQ(reason_of(tls::Context::for_client({.cipher_spec = "NULL_MD5"})), Reason::ssl_initialization_error);
}

}  // namespace
}  // namespace psgate::gateway::security_test
