// SIGTERM with clients at work.
#include <csignal>

#include "tests/peers/rig.hpp"

namespace psgate::tests {
namespace {

using Bodies = std::vector<std::string>;

class Quiescing : public Rig {
 protected:
  // A client whose unit of work has taken "old" from Q and put "new" there.
  Client with_an_open_unit() {
    Client client = connect();
    const Queue queue = client.open("Q");
    must(client->put(queue, {.persistence = mqper_persistent}, "old"));
    must(client->get(queue, {.options = syncpoint}));
    must(client->put(queue, {.persistence = mqper_persistent}, "new", syncpoint));
    return client;
  }

  Client with_a_waiting_get(std::int32_t options) {
    Client client = connect();
    client.send(get_request(client.temporary_queue(), waiting(options)));
    // The get was sent first, so the gateway has read it by the time that it has served another.
    Client witness = connect();
    expect_served(witness);
    return client;
  }

  void expect_a_clean_exit() {
    EXPECT_EQ(gateway->process().await_exit(), 0);
    EXPECT_TRUE(exists(gateway->data_folder() / "store.sqlite"));
    EXPECT_FALSE(exists(gateway->data_folder() / "store.sqlite-wal"));
  }
};

TEST_F(Quiescing, WarnsWith2161AndRefusesNewcomersButLetsAnOpenUnitCommit) {
  start({"--quiesce-timeout", "3600"});
  Client worker = with_an_open_unit();
  Client waiter = with_a_waiting_get(wire::common_options::fail_if_quiescing);

  gateway->process().signal(SIGTERM);
  EXPECT_EQ(reason_of(waiter.answer<wire::GetCall>()), Reason::q_mgr_quiescing);
  EXPECT_NE(reason_of(Client::connect(gateway->port())), Reason::none);
  EXPECT_EQ(reason_of(worker->commit()), Reason::none);
  worker.socket().close();
  waiter.socket().close();
  expect_a_clean_exit();

  gateway->start();
  EXPECT_EQ(drain("Q"), Bodies{"new"});
}

TEST_F(Quiescing, EndsAnyOtherWaitWith2162AndBacksOutAUnitLeftOpen) {
  start({"--quiesce-timeout", "0.3"});
  const Client worker = with_an_open_unit();
  Client waiter = with_a_waiting_get(0);

  gateway->process().signal(SIGTERM);
  EXPECT_EQ(reason_of(waiter.answer<wire::GetCall>()), Reason::q_mgr_stopping);
  expect_a_clean_exit();

  gateway->start();
  EXPECT_EQ(drain("Q"), Bodies{"old"});
}

TEST_F(Quiescing, IsNotHeldUpByPeersThatStallOrStopReading) {
  start({"--quiesce-timeout", "0.3", "--peer-timeout", "3600"});
  const auto silent = must(Socket::open(gateway->port()));
  Client deaf = gateway->connect(Socket::Buffers::tiny);
  const Queue queue = deaf.open("Q");
  const codec::Bytes body = numbered_body(1, 250'000);
  must(deaf->put(queue, {.persistence = mqper_persistent}, body));
  deaf.send(get_request(queue, {.options = syncpoint}));
  must(deaf.socket().receive());

  gateway->process().signal(SIGTERM);
  expect_a_clean_exit();

  gateway->start();
  EXPECT_TRUE(drain("Q") == Bodies{body});
}

}  // namespace
}  // namespace psgate::tests
