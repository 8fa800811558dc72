// Clients that stall, stop reading, trickle or vanish: they delay nobody, and leave nothing behind.
#include <thread>

#include "tests/peers/rig.hpp"

namespace psgate::tests {
namespace {

using namespace std::chrono_literals;

// Each test has a bad client with something to lose: an uncommitted get and put, a temporary queue, a subscription.
class BadPeers : public Rig {
 protected:
  void start_with_timeout(const std::string& seconds) {
    start({"--peer-timeout", seconds});
    good = connect();
    must((*good)->put1("Q", {.persistence = mqper_persistent}, "held"));

    bad = gateway->connect(Socket::Buffers::tiny);
    queue = bad->open("Q");
    bad->subscribe({.topic = "news", .queue = bad->temporary_queue().name});
    bad->run(get_request(queue, {.options = syncpoint}));
    bad->run(put_request(queue, {.persistence = mqper_persistent}, "uncommitted", syncpoint));
    expect_bad_one_connected();
  }
  void TearDown() override {
    good.reset();
    bad.reset();
    Rig::TearDown();
  }

  void stall_inside_a_call() {
    const codec::Bytes call = put_request(queue, {}, numbered_body(1, 100'000)).bytes;
    must(bad->socket().send(call.substr(0, call.size() / 2)));
  }
  void stop_reading_a_large_reply() {
    const codec::Md large = must((*good)->put1(bad->temporary_queue().name, {}, numbered_body(1, 250'000)));
    bad->send(get_request(bad->temporary_queue(), {}, {.msg_id = large.msg_id}));
    must(bad->socket().receive());
  }

  // The second call is more than the gateway reads ahead.
  void send_a_call_behind_a_waiting_get() {
    bad->send(get_request(bad->open("OTHER"), {.options = wire::get_options::wait, .wait_interval_ms = -1},
                          {.correl_id = numbered_id(1)}));
    bad->send(put_request(queue, {}, numbered_body(1, 40'000)));
    expect_others_served();
  }

  void expect_others_served() {
    expect_served(*good);
    Client newcomer = connect();
    expect_served(newcomer);
    expect_bad_one_connected();
  }
  void expect_bad_one_connected() {
    EXPECT_EQ(reason_of((*good)->put1(bad->temporary_queue().name, {}, "")), Reason::none);
    EXPECT_EQ(publish(), Reason::none);
  }
  void expect_nothing_left_behind() {
    const auto held = must((*good)->get(good->open("Q"), waiting()));
    EXPECT_EQ(held.data, "held");
    EXPECT_EQ(held.md.backout_count, 1);
    EXPECT_EQ(good->depth_of("Q"), 0U);
    EXPECT_EQ(reason_of((*good)->put1(bad->temporary_queue().name, {}, "")), Reason::unknown_object_name);
    EXPECT_EQ(publish(), Reason::no_subs_matched);
  }

  std::optional<Client> good, bad;
  Queue queue;

 private:
  Reason publish() {
    const wire::Put1Call call{.od = {.object_name = "NEWS"},
                              .put = {.pmo = {.options = wire::put_options::warn_if_no_subs_matched}}};
    return reason_of(must((*good)->call(0, call)));
  }
};

// The gateway never gives up on the bad client here, so the others cannot have been served by waiting it out.
class PatientGateway : public BadPeers {
  void SetUp() override { start_with_timeout("3600"); }
};

TEST_F(PatientGateway, AClientStalledInsideACallDelaysNobody) {
  stall_inside_a_call();
  expect_others_served();
  bad->socket().close();
  expect_nothing_left_behind();
}

TEST_F(PatientGateway, AClientThatStopsReadingDelaysNobody) {
  stop_reading_a_large_reply();
  expect_others_served();
  bad->socket().close();
  expect_nothing_left_behind();
}

TEST_F(PatientGateway, AClientThatSendsAByteAtATimeDelaysNobodyAndIsAnswered) {
  const codec::Bytes call = put_request(queue, {}, "slowly", syncpoint).bytes;
  for (std::size_t sent = 0; sent < call.size(); ++sent) {
    must(bad->socket().send(call.substr(sent, 1)));
    if (sent % 100 == 0) expect_others_served();
  }
  EXPECT_EQ(reason_of(bad->answer<wire::PutCall>()), Reason::none);
  bad->socket().close();
  expect_nothing_left_behind();
}

TEST_F(PatientGateway, AClientThatVanishesLeavesNothingBehind) {
  bad->socket().reset();
  expect_served(*good);
  expect_nothing_left_behind();
}

TEST_F(PatientGateway, AClientThatVanishesWhileItsGetWaitsTakesNoMessage) {
  bad->send(get_request(bad->open("OTHER"), waiting(), {.correl_id = numbered_id(1)}));
  expect_others_served();
  bad->socket().reset();
  expect_nothing_left_behind();
  must((*good)->put1("OTHER", {.correl_id = numbered_id(1)}, "too late"));
  EXPECT_EQ(drain("OTHER"), std::vector<std::string>{"too late"});
}

TEST_F(PatientGateway, AResetIsNoticedWithACallSentBehindAWaitingGet) {
  send_a_call_behind_a_waiting_get();
  bad->socket().reset();
  expect_nothing_left_behind();
}

TEST_F(PatientGateway, ACloseIsNoticedWithACallSentBehindAWaitingGet) {
  send_a_call_behind_a_waiting_get();
  bad->socket().close();
  expect_nothing_left_behind();
}

class PeerTimeout : public BadPeers {
  void SetUp() override { start_with_timeout("0.9"); }
};

TEST_F(PeerTimeout, ClosesAnUnfinishedHandshakeButNotAnIdleClientOrAWaitingGet) {
  Client waiter = connect();
  waiter.send(get_request(waiter.open("OTHER"), waiting()));
  const auto silent = must(Socket::open(gateway->port())), halting = must(Socket::open(gateway->port()));
  must(halting->send("TSH "));
  silent->await_close();
  halting->await_close();

  expect_bad_one_connected();
  must((*good)->put1("OTHER", {}, "at last"));
  EXPECT_EQ(waiter.success<wire::GetCall>().data, "at last");
}

TEST_F(PeerTimeout, ClosesAClientStalledInsideACall) {
  stall_inside_a_call();
  bad->socket().await_close();
  expect_nothing_left_behind();
}

TEST_F(PeerTimeout, ClosesAClientThatTricklesACallWithoutEverPausingLong) {
  const codec::Bytes call = put_request(queue, {}, numbered_body(1, 500)).bytes;
  std::size_t sent = 0;
  for (; sent < call.size() && bad->socket().send(call.substr(sent, 1)); ++sent) std::this_thread::sleep_for(50ms);
  EXPECT_LT(sent, call.size());
  expect_nothing_left_behind();
}

TEST_F(PeerTimeout, ClosesAClientThatDoesNotTakeItsReply) {
  stop_reading_a_large_reply();
  expect_nothing_left_behind();
  bad->socket().await_close();
}

}  // namespace
}  // namespace psgate::tests
