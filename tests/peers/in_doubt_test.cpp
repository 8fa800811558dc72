// A prepared XA branch through all that an operator may do to a store.
#include <gmock/gmock.h>

#include <csignal>
#include <regex>

#include "tests/peers/rig.hpp"
#include "tests/support/postgres.hpp"
#include "tests/support/xa_resource.hpp"

namespace psgate::tests::in_doubt_test {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

const Xid xid{1, "global", "branch"};

class InDoubt : public Rig {
 protected:
  // The branch has taken "old" from Q, and put "new" on OTHER.
  void SetUp() override {
    start({"--http", fmt::format("127.0.0.1:{}", http_port)});
    Client client = connect();
    const codec::Md md{.persistence = mqper_persistent};
    must(client->put1("Q", md, "old"));
    XaResource xa(*client);
    ASSERT_EQ(xa.open(), Xa::ok);
    ASSERT_EQ(xa.start(xid), Xa::ok);
    must(client->get(client.open("Q"), {.options = syncpoint}));
    must(client->put1("OTHER", md, "new", syncpoint));
    ASSERT_EQ(xa.end(xid), Xa::ok);
    ASSERT_EQ(xa.prepare(xid), Xa::ok);
  }

  std::string run(const Words& arguments, int status = 0) {
    Process process(binary_under_test(), arguments, scratch.path / "output");
    EXPECT_EQ(process.await_exit(), status) << process.log();
    return process.log();
  }
  std::unique_ptr<GatewayProcess> serve(Words arguments) {
    arguments.insert(arguments.begin(), "serve");
    return std::make_unique<GatewayProcess>(binary_under_test(), arguments, scratch.path / std::to_string(++served_));
  }
  static std::string first_on(Connection& connection, const std::string& queue) {
    const auto message = connection.get(must(connection.open_queue({.object_name = queue}, input_and_output)), {});
    return message ? message->data : "nothing";
  }
  static void expect_in_doubt_until_committed(GatewayProcess& process) {
    ASSERT_TRUE(process.await_listening()) << process.log();
    const auto connection = must(process.connect());
    XaResource xa(*connection);
    EXPECT_EQ(xa.recover(), std::vector{xid});
    EXPECT_EQ(first_on(*connection, "Q") + first_on(*connection, "OTHER"), "nothingnothing");
    EXPECT_EQ(xa.commit(xid), Xa::ok);
    EXPECT_EQ(first_on(*connection, "Q") + first_on(*connection, "OTHER"), "nothingnew");
  }
  static std::string name_in(const std::string& listing) {
    std::smatch found;
    return std::regex_search(listing, found, std::regex("[0-9A-F]{16}")) ? found.str() : "";
  }

  const std::uint16_t http_port = free_port();
  ScratchFolder scratch;

 private:
  int served_ = 0;
};

TEST_F(InDoubt, SurvivesABackupAndARepair) {
  EXPECT_THAT(run({"backup", "--data", gateway->data_folder(), scratch.path / "saved"}),
              HasSubstr(" 1 XA transaction"));
  run({"repair", "--data", scratch.path / "saved", scratch.path / "repaired"});
  expect_in_doubt_until_committed(*serve({"--data", scratch.path / "saved"}));
  expect_in_doubt_until_committed(*serve({"--data", scratch.path / "repaired"}));
}

TEST_F(InDoubt, SurvivesACopyToPostgresATakeoverThereAndACopyBack) {
  const Postgres postgres;
  gateway->stop();
  run({"copy-store", gateway->data_folder(), postgres.url()});
  run({"copy-store", postgres.url(), scratch.path / "back"});
  const auto active = serve({"--store", postgres.url(), "--standby", "--data", scratch.path / "active"});
  ASSERT_TRUE(active->await_listening());
  const auto standby = serve({"--store", postgres.url(), "--standby", "--data", scratch.path / "standby"});
  active->signal(SIGKILL);
  expect_in_doubt_until_committed(*standby);
  expect_in_doubt_until_committed(*serve({"--data", scratch.path / "back"}));
}

TEST_F(InDoubt, IsCountedListedAndResolvedOverHttp) {
  EXPECT_THAT(http_get(http_port, "/metrics"), HasSubstr("\npsgate_transactions_in_doubt 1\n"));
  const std::string listing = http_get(http_port, "/api/v1/objects/trans");
  EXPECT_THAT(listing, HasSubstr(R"("QUEUES":["OTHER","Q"])"));
  const auto socket = must(Socket::open(http_port));
  must(socket->send("POST /api/v1/resolve?action=backout&transaction=" + name_in(listing) +
                    " HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 2\r\n\r\n{}"));
  EXPECT_THAT(std::string(must(socket->receive())), HasSubstr("200 OK"));
  EXPECT_THAT(http_get(http_port, "/metrics"), HasSubstr("\npsgate_transactions_heuristic 1\n"));
  EXPECT_EQ(drain("Q"), Words{"old"});
}

TEST_F(InDoubt, IsResolvedFromTheCommandLineWhileTheGatewayIsStopped) {
  gateway->stop();
  const std::string data = gateway->data_folder(), name = name_in(run({"transactions", "--data", data}));
  EXPECT_THAT(run({"transactions", "--data", data + "/mistyped"}, 1), HasSubstr("cannot open"));
  EXPECT_THAT(run({"transactions", "--data", data, "--forget", name}, 1), HasSubstr("still holds its messages"));
  run({"transactions", "--data", data, "--commit", name, "--backout", name}, 2);
  run({"transactions", "--data", data, "--commit", name});
  EXPECT_THAT(run({"transactions", "--data", data}), HasSubstr("STATE(HEURCOM)"));
  run({"transactions", "--data", data, "--forget", name});
  gateway->start();
  EXPECT_EQ(drain("Q"), Words{});
  EXPECT_EQ(drain("OTHER"), Words{"new"});
}

}  // namespace
}  // namespace psgate::tests::in_doubt_test
