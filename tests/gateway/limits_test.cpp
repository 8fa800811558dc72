// What peers can cost together, by a clock that the test moves; and quiescing.
#include "tests/gateway/channel_rig.hpp"

namespace psgate::gateway::limits_test {
namespace {

constexpr std::int32_t large = 300'000;

class Limits : public RawChannel {
 protected:
  Limits() {
    limits = {.connections = 5, .handles = 5, .buffer_memory = 100'000};
    body_memory = 1024;
    crash_and_restart();
  }

  // A peer with Q open for input and output.
  Channel& join() {
    Channel& peer = peers.emplace_back(channels(), Endpoint(), [] {});
    peer.receive(offer(std::string(broker::names::default_channel)) + call(wire::ConnectCall()) +
                 call(wire::OpenCall{.od = {.object_name = "Q"}, .options = input_and_output}));
    while (!take(peer).empty()) {
    }
    return peer;
  }
  codec::Bytes take(Channel& peer) {
    settle();
    codec::Bytes output = peer.take_output();
    peer.resume();
    return output;
  }
  static codec::Bytes large_put() { return call(wire::PutCall{.length = large}, 1, codec::Bytes(large, 'x')); }
  static codec::Bytes get(std::int32_t options = 0) {
    return call(wire::GetCall{.gmo = {.options = options, .wait_interval_ms = codec::unlimited}, .length = large}, 1);
  }
  std::size_t depth() { return broker().catalog().queue("Q")->depth(); }

  std::list<Channel> peers;
};

TEST_F(Limits, LargeCallsTakeTurnsAndSmallOnesGoBy) {
  Channel &first = join(), &second = join(), &small = join();
  const codec::Bytes put = large_put();
  first.receive(put.substr(0, large / 2));
  second.receive(put);
  EXPECT_EQ(take(second), "");
  EXPECT_FALSE(second.wants_input());
  EXPECT_LE(channels().buffers.in_use(), std::size_t{large / 2});
  small.receive(call(wire::PutCall{.length = 1}, 1, "x"));
  EXPECT_EQ(reason(take(small)), Reason::none);

  first.receive(put.substr(large / 2));
  EXPECT_EQ(reason(take(first)), Reason::none);
  EXPECT_EQ(reason(take(second)), Reason::none);
  EXPECT_EQ(depth(), 3U);
  EXPECT_EQ(channels().buffers.in_use(), 0U);
}

TEST_F(Limits, AGetTakesNoMessageUntilThereIsMemoryForItsReply) {
  Channel &deaf = join(), &honest = join();
  for (int count = 0; count < 2; ++count) {
    honest.receive(large_put());
    EXPECT_EQ(reason(take(honest)), Reason::none);
  }
  deaf.receive(get(wire::get_options::syncpoint));
  settle();
  EXPECT_GT(deaf.take_output().size(), std::size_t{large});
  honest.receive(get());
  advance(2s);
  EXPECT_EQ(take(honest), "");
  EXPECT_EQ(depth(), 1U);

  advance(1s);
  EXPECT_TRUE(deaf.abandoned());
  EXPECT_GT(take(honest).size(), std::size_t{large});
  EXPECT_EQ(depth(), 1U) << "the first get is backed out";
}

TEST_F(Limits, AnAdministratorGetsInWhenTheHandlesAreUsedUp) {
  const auto open = [&] { return reason_of(app().open_queue({.object_name = "Q"}, wire::open_options::output)); };
  for (int count = 0; count < 5; ++count) ASSERT_EQ(open(), Reason::none);
  EXPECT_EQ(open(), Reason::handle_not_available);
  EXPECT_THAT(mqsc("DISPLAY CONN(*)", &connect()), testing::HasSubstr("CONN("));
  EXPECT_EQ(open(), Reason::handle_not_available);
}

TEST_F(Limits, APeerHasItsFullTimeWhileNobodyWaits) {
  Channel &idle = join(), &waiting = join(), &dripping = join();
  waiting.receive(get(wire::get_options::wait));
  const codec::Bytes put = large_put();
  for (std::size_t second = 0; second < 30; ++second) {
    EXPECT_FALSE(dripping.abandoned());
    dripping.receive(put.substr(second, 1));
    advance(1s);
  }
  EXPECT_TRUE(dripping.abandoned());
  advance(60s);
  EXPECT_FALSE(idle.ended() || waiting.ended());
}

TEST_F(Limits, AConnectionMayNotLingerAfterMqdisc) {
  Channel& peer = join();
  peer.receive(call(wire::DisconnectCall()));
  EXPECT_EQ(reason(take(peer)), Reason::none);
  advance(30s);
  EXPECT_TRUE(peer.abandoned());
}

TEST_F(Limits, HandlesAreCountedOverAllConnections) {
  for (int count = 0; count < 4; ++count) join();
  EXPECT_EQ(reason_of(app().open_queue({.object_name = "Q"}, wire::open_options::output)), Reason::none);
  EXPECT_EQ(reason_of(app().open_queue({.object_name = "Q"}, wire::open_options::output)),
            Reason::handle_not_available);
  peers.pop_back();
  EXPECT_EQ(reason_of(app().open_queue({.object_name = "Q"}, wire::open_options::output)), Reason::none);
}

TEST_F(Limits, QuiescingEndsWaitsAndLetsAUnitCommit) {
  using wire::common_options::fail_if_quiescing;
  Channel &polite = join(), &other = join();
  polite.receive(get(wire::get_options::wait | fail_if_quiescing));
  other.receive(get(wire::get_options::wait));
  EXPECT_EQ(put("Q", "a", {}, wire::put_options::syncpoint), Reason::none);
  broker().quiesce();
  EXPECT_EQ(reason(take(polite)), Reason::q_mgr_quiescing);
  EXPECT_EQ(reason(take(other)), Reason::q_mgr_stopping);
  EXPECT_EQ(put("Q", "b", {}, fail_if_quiescing), Reason::q_mgr_quiescing);
  EXPECT_EQ(reason_of(app().open_queue({.object_name = "Q"}, wire::open_options::output | fail_if_quiescing)),
            Reason::q_mgr_quiescing);
  EXPECT_TRUE(app().commit());
  EXPECT_EQ(bodies("Q"), Texts{"a"});
  say(offer());
  EXPECT_EQ(reason(say(call(wire::ConnectCall()))), Reason::q_mgr_quiescing);
}

using PagedCommands = CommandRig;

TEST_P(PagedCommands, ABacklogOfCommandsIsReadFromDiskInOrder) {
  body_memory = 1024;
  EXPECT_EQ(run(reg(under("a")), {.persistence = mqper_persistent}), Reason::none);
  define("ALTER QLOCAL(SYSTEM.BROKER.DEFAULT.STREAM) GET(DISABLED)");
  crash_and_restart();
  Texts sent;
  for (int number = 0; number < 20; ++number) {
    const Command command{.topics = {sent.emplace_back(fmt::format("a/{}", number))}};
    EXPECT_EQ(put(default_stream, encode(command, GetParam(), "body"), {.persistence = number % 2}), Reason::none);
  }
  EXPECT_LE(broker().body_memory(), body_memory);
  define("ALTER QLOCAL(SYSTEM.BROKER.DEFAULT.STREAM) GET(ENABLED)");
  EXPECT_EQ(topics(), sent);
}

FOR_EACH_DIALECT(PagedCommands);

}  // namespace
}  // namespace psgate::gateway::limits_test
