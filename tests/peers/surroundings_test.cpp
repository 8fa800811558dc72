// What the system, the resolver and PostgreSQL may do to a gateway.
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "broker/store/postgres.hpp"
#include "broker/store/sqlite.hpp"
#include "gateway/client/admin_client.hpp"
#include "tests/peers/rig.hpp"
#include "tests/support/postgres.hpp"

namespace psgate::tests {
namespace {

namespace store = broker::store;
using testing::HasSubstr;

class FileSizeLimit : public Rig {
 protected:
  static constexpr std::size_t limit = std::size_t{16} << 20;

  void SetUp() override {
    rlimit usual{};
    ::getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit lowered{.rlim_cur = limit, .rlim_max = usual.rlim_max};
    ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &lowered), 0);
    EXPECT_NO_THROW(start({"--body-memory", "1MiB"}));
    ::setrlimit(RLIMIT_FSIZE, &usual);
    ASSERT_TRUE(gateway);
  }

  void expect_no_space_until_drained(std::int32_t persistence, std::size_t size, std::int32_t options = 0) {
    Client client = connect();
    const Queue queue = client.open("Q");
    const auto put = [&](std::size_t number) {
      return reason_of(client->put(queue, {.persistence = persistence}, numbered_body(number, size), options));
    };
    std::size_t stored = 0;
    Reason refusal = Reason::none;
    while ((refusal = put(stored)) == Reason::none) ++stored;
    EXPECT_EQ(refusal, Reason::q_space_not_available);
    EXPECT_GT(stored * size, limit / 5);
    must(client->commit());
    for (std::size_t number = 0; number < stored; ++number) {
      ASSERT_TRUE(must(client->get(queue, {.options = options})).data == numbered_body(number, size)) << number;
    }
    must(client->commit());
    EXPECT_TRUE(eventually([&] { return put(0) == Reason::none; }));
  }
};

TEST_F(FileSizeLimit, IsAFullDiskToTheStore) { expect_no_space_until_drained(mqper_persistent, 200'000); }

TEST_F(FileSizeLimit, IsAFullDiskToOneLargeUnitOfWork) {
  expect_no_space_until_drained(mqper_persistent, 2100, syncpoint);
}

TEST_F(FileSizeLimit, IsAFullDiskToTheOverflow) { expect_no_space_until_drained(mqper_not_persistent, 200'000); }

TEST_F(FileSizeLimit, IsAFullDiskToALogThatABackupKeepsGrowing) {
  Client client = connect();
  const Queue queue = client.open("Q");
  const auto put = [&] {
    return reason_of(client->put(queue, {.persistence = mqper_persistent}, numbered_body(1, 200'000)));
  };
  {
    store::sqlite::Database backup(gateway->data_folder() / "store.sqlite", SQLITE_OPEN_READONLY);
    backup.execute("BEGIN; SELECT count(*) FROM objects");
    Reason refusal = Reason::none;
    while ((refusal = put()) == Reason::none) must(client->get(queue, {}));
    EXPECT_EQ(refusal, Reason::q_space_not_available);
  }
  EXPECT_TRUE(eventually([&] { return put() == Reason::none; }));
}

TEST_F(FileSizeLimit, ThatIsLoweredBelowTheStoreStopsTheGatewayWithTheCause) {
  Client client = connect();
  const Queue queue = client.open("Q");
  // The small ones then lie beyond the limit, where only a checkpoint writes.
  for (std::uint64_t n = 0; n < 2; ++n)
    must(client->put1("OTHER", {.persistence = mqper_persistent}, numbered_body(n, 2'500'000)));
  for (std::uint64_t n = 0; n < 100; ++n)
    must(client->put(queue, {.persistence = mqper_persistent}, numbered_body(n, 500), syncpoint));
  must(client->commit());
  const rlimit lower{.rlim_cur = 2'000'000, .rlim_max = 2'000'000};
  ASSERT_EQ(::prlimit(gateway->process().pid(), RLIMIT_FSIZE, &lower, nullptr), 0);
  while (client->get(queue, {})) {
  }
  EXPECT_EQ(gateway->process().await_exit(), 1);
  EXPECT_THAT(gateway->process().log(), HasSubstr("raise `ulimit -f`"));
  gateway.reset();
}

class StuckLink : public Rig {
 protected:
  void SetUp() override {
    ::setenv("LD_PRELOAD", PSGATE_MISHAPS, 1);
    start();
    ::unsetenv("LD_PRELOAD");
    connection_ = must(gateway->process().connect());
    admin_ = must(gateway::client::AdminClient::open(*connection_));
    mqsc("DEFINE QLOCAL(FAR) USAGE(XMITQ)");
  }

  void mqsc(const std::string& command) {
    const auto refusal = must(admin_->run(command, false, [](std::string_view) {}));
    EXPECT_FALSE(refusal) << refusal->detail;
  }

 private:
  std::unique_ptr<Connection> connection_;
  std::optional<gateway::client::AdminClient> admin_;
};

TEST_F(StuckLink, IsAlteredDeletedAndStoppedWhileItsHostIsBeingLookedUp) {
  mqsc("DEFINE LINK(FAR) CONNAME('first.invalid(1414)') XMITQ(FAR)");
  gateway->process().await_log("looking up first.invalid");
  mqsc("ALTER LINK(FAR) CONNAME('second.invalid(1414)')");
  gateway->process().await_log("looking up second.invalid");
  mqsc("DELETE LINK(FAR)");
  mqsc("DEFINE LINK(FAR) CONNAME('third.invalid(1414)') XMITQ(FAR)");
  gateway->process().await_log("looking up third.invalid");
  Client client = connect();
  expect_served(client);
}

TEST_F(StuckLink, ReachesAHostByItsName) {
  mqsc(fmt::format("DEFINE LINK(FAR) CONNAME('localhost({})') XMITQ(FAR)", gateway->port()));
  gateway->process().await_log("link FAR, queue FAR: ");
  EXPECT_THAT(gateway->process().log(), testing::Not(HasSubstr("cannot connect")));
}

TEST_F(StuckLink, DoesNotOpenAPipeForItsPassword) {
  const std::string pipe = gateway->data_folder() / "pipe";
  ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
  mqsc(fmt::format("DEFINE LINK(FAR) CONNAME('127.0.0.1({})') XMITQ(FAR) PWFILE('{}')", gateway->port(), pipe));
  gateway->process().await_log("it is not a regular file");
}

class PostgresSettings : public Rig {
 protected:
  void SetUp() override { start({"--store", server.url()}); }

  void reload_with(const std::string& name, const std::string& value) {
    own.execute(fmt::format("ALTER SYSTEM SET {} = '{}'", name, value));
    own.execute("SELECT pg_reload_conf()");
    ASSERT_TRUE(eventually([&] {
      return own.number("SELECT count(*) FROM pg_settings WHERE name = $1 AND source = 'configuration file'", {name}) ==
             1;
    }));
  }

  Postgres server;
  store::postgres::Connection own{server.url(), "psgate"};
};

TEST_F(PostgresSettings, AnIdleGatewayOutlivesTheIdleTimeout) {
  own.execute("ALTER ROLE test SET idle_session_timeout = '500ms'");
  Client before = connect();
  must(before->put1("Q", {.persistence = mqper_persistent}, "on disk"));
  gateway->stop();
  gateway->start();
  // A later session that has no defence is the clock.
  store::postgres::Connection victim(server.url(), "psgate");
  const std::uint64_t process = victim.number("SELECT pg_backend_pid()::bigint");
  victim.execute("RESET idle_session_timeout");
  ASSERT_TRUE(eventually(
      [&] { return own.number("SELECT count(*) FROM pg_stat_activity WHERE pid = $1::bigint", {process}) == 0; }));
  EXPECT_EQ(drain("Q"), std::vector<std::string>{"on disk"});
}

TEST_F(PostgresSettings, CommitsAreStillSyncedAfterAReloadTurnsThatOff) {
  own.execute(R"(CREATE TABLE seen (setting text);
                 CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                   INSERT INTO seen VALUES (current_setting('synchronous_commit'));
                   RETURN NULL;
                 END $$;
                 CREATE TRIGGER note AFTER INSERT ON messages EXECUTE FUNCTION note())");
  own.execute("RESET synchronous_commit");
  reload_with("synchronous_commit", "off");
  Client client = connect();
  for (int count = 0; count < 3; ++count) expect_served(client);
  EXPECT_EQ(own.number("SELECT count(*) FROM seen WHERE setting = 'on'"), 3U);
}

TEST_F(PostgresSettings, AReloadThatTurnsFsyncOffStopsTheGateway) {
  reload_with("fsync", "off");
  EXPECT_EQ(gateway->process().await_exit(), 1);
  EXPECT_THAT(gateway->process().log(), HasSubstr("fsync = off"));
  gateway.reset();
}

}  // namespace
}  // namespace psgate::tests
