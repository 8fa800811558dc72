// Several conversations on a socket, and the orders of events that IBM's client meets only by chance.
#include "codec/channel/spi.hpp"
#include "tests/gateway/sharing_rig.hpp"

namespace psgate::gateway::sharing_test {
namespace {

using Request = wire::RequestMessages;
namespace get = wire::get_options;
namespace flags = wire::segment_flags;

constexpr std::int32_t last_try = Request::getter_waits | Request::last_try | Request::ends;

TEST_F(Sharing, CallsInterleaveAndEachConversationHasItsOwnUnitOfWork) {
  say(action(3, Action::Kind::start) + opening(3));
  const std::string large(3000, 'x');
  const codec::Bytes put =
      on(3, wire::PutCall{.pmo = {.options = wire::put_options::syncpoint}, .length = 3000}, 1, large);
  EXPECT_EQ(say(put.substr(0, 1024) +
                on(1, wire::GetCall{.gmo = {.options = get::wait, .wait_interval_ms = codec::unlimited}}, 2)),
            "");
  EXPECT_EQ(first(say(put.substr(1024) + on(3, wire::CommitCall()) + put)).header.to.conversation, 3U);
  EXPECT_EQ(broker().catalog().queue("Q")->depth(), 2U);
  say(action(3, Action::Kind::end));
  EXPECT_EQ(bodies("Q"), Texts{large});
  EXPECT_FALSE(channel->ended());
}

TEST_F(Sharing, OneConversationMoreThanAgreedEndsTheSocket) {
  say(action(3, Action::Kind::start) + action(3, Action::Kind::end) + action(5, Action::Kind::start));
  EXPECT_FALSE(channel->ended());
  say(action(7, Action::Kind::start));
  EXPECT_TRUE(channel->ended());
}

TEST_F(Sharing, AnUnknownCallFailsAndAnyOtherUnknownSegmentEndsOnlyItsConversation) {
  say(action(3, Action::Kind::start) + opening(3) +
      on(3, wire::PutCall{.pmo = {.options = wire::put_options::syncpoint}}, 1));
  EXPECT_EQ(reason(say(on(3, Type{0xC1}, codec::Bytes(16, '\0')))), Reason::function_not_supported);
  EXPECT_EQ(broker().catalog().queue("Q")->depth(), 1U);

  const codec::Bytes ending = say(on(3, Type{0x0B}, "") + on(3, wire::CommitCall()));
  EXPECT_EQ(first(ending).body, encode(Action{3, Action::Kind::end}));
  EXPECT_EQ(first(ending).size(), ending.size());
  EXPECT_EQ(broker().catalog().queue("Q")->depth(), 0U);
  EXPECT_EQ(reason(say(on(1, wire::PutCall(), 1))), Reason::none);
}

TEST_F(Sharing, AMessageSaysItsPlaceInAGroupAndItsQueuesWholeName) {
  const Md last{.version = 2, .grouping = {.msg_flags = codec::msg_flags::last_in_group}};
  EXPECT_EQ(put("OTHER", "x", last), Reason::none);
  const codec::Bytes answer = say(ask({.handle = 2, .flags = last_try}));
  EXPECT_EQ(first(answer).body.substr(52, 16), codec::hex("0031 06 4F54484552 20 000000 4D442020"));
}

TEST_F(Sharing, AListenerIsNotIdleButHeartbeatsAre) {
  define("ALTER CHANNEL(TWO) DISCINT(10)");
  channel.reset();
  greet();
  say(tell(Code::connection_state, wire::Notification::started) + ask({.handle = 1}));
  for (int round = 0; round < 3; ++round) advance(10s);
  say(tell(Code::connection_state, 0));
  advance(9s);
  EXPECT_NE(say(on(1, Type::heartbeat, "", flags::whole | flags::confirm_request)), "");
  advance(1s);
  EXPECT_TRUE(channel->ended());
}

TEST_F(Sharing, ConversationsOfOneSocketAreOneInstance) {
  define("ALTER CHANNEL(TWO) MAXINST(1)");
  say(action(3, Action::Kind::start));
  EXPECT_EQ(reason(say(on(3, wire::ConnectCall()))), Reason::none);
  EXPECT_EQ(reason_of(try_connect({.channel = "TWO"})), Reason::channel_not_available);
}

TEST_F(Sharing, CredentialsAreForTheirOwnConversation) {
  const wire::Credentials lengths{.user_length = 4};
  say(action(3, Action::Kind::start) + on(3, Type::credentials, encode(lengths) + "carl") + opening(3));
  EXPECT_EQ(applications().all.rbegin()->second->user(), "carl");
  say(action(3, Action::Kind::end) + action(5, Action::Kind::start) + opening(5));
  EXPECT_EQ(applications().all.rbegin()->second->user(), "");
}

TEST_F(Sharing, AGetterThatGivesUpAsItsMessageLeavesIsNotSentASecond) {
  EXPECT_EQ(heard(ask({.handle = 1, .options = get::wait, .wait_interval_ms = 1000, .flags = Request::getter_waits})),
            Texts{});
  const std::string large(5000, '1');
  EXPECT_EQ(put("Q", large), Reason::none);
  EXPECT_EQ(put("Q", "2"), Reason::none);
  EXPECT_EQ(heard(), Texts{large});
  EXPECT_EQ(heard(ask({.handle = 1, .flags = last_try, .messages_received = 1})), Texts{"11:0"});
  EXPECT_EQ(heard(ask({.handle = 1, .bytes_consumed = 5364, .flags = last_try, .messages_received = 1})),
            (Texts{"2", "11:0"}));
  EXPECT_EQ(heard(ask({.handle = 9, .flags = last_try})), (Texts{"14:2019", "11:0"}));
}

TEST_F(Sharing, APersistentMessageLeavesOnlyOnceItsGetIsSynced) {
  EXPECT_EQ(put("Q", "1", {.persistence = mqper_persistent}), Reason::none);
  channel->receive(ask({.handle = 1, .flags = last_try}));
  broker().scheduler().run();
  EXPECT_EQ(channel->take_output(), "");
  EXPECT_EQ(heard(), (Texts{"1", "11:0"}));
}

TEST_F(Sharing, ListenersShareAUnitOfWorkSoOnlyOneHasAMessageAtATime) {
  const auto listen = [](wire::Handle handle, std::uint32_t received) {
    return ask(
        {.handle = handle, .options = get::syncpoint, .flags = Request::client_is_idle, .messages_received = received});
  };
  EXPECT_EQ(put("Q", "q1"), Reason::none);
  EXPECT_EQ(put("Q", "q2"), Reason::none);
  EXPECT_EQ(put("OTHER", "o1"), Reason::none);
  EXPECT_EQ(heard(listen(1, 0) + listen(2, 0)), Texts{});
  EXPECT_EQ(heard(tell(Code::connection_state, wire::Notification::started)), Texts{"q1"});
  EXPECT_EQ(heard(listen(1, 0) + tell(Code::transaction_allowed, 0)), Texts{});
  EXPECT_EQ(heard(on(1, wire::CommitCall()) + listen(1, 1)), Texts{"o1"});
  EXPECT_EQ(heard(tell(Code::connection_state, 0) + listen(2, 2)), Texts{});
  channel.reset();
  EXPECT_EQ(std::pair(bodies("Q"), bodies("OTHER")), std::pair(Texts{"q2"}, Texts{"o1"}));
}

TEST_F(Sharing, AListenerTakesNothingOnceItsHandleIsClosedOrItsConversationEnds) {
  const Request listen{.handle = 1};
  say(tell(Code::connection_state, wire::Notification::started) + ask(listen) + ask({.handle = 2}) +
      on(1, wire::CloseCall(), 1));
  EXPECT_EQ(put("Q", "kept"), Reason::none);
  channel->receive(on(1, wire::DisconnectCall()));
  EXPECT_EQ(put("OTHER", "kept"), Reason::none);
  EXPECT_EQ(heard(), Texts{});
  EXPECT_EQ(std::pair(bodies("Q"), bodies("OTHER")), std::pair(Texts{"kept"}, Texts{"kept"}));
}

TEST_F(Sharing, OnlyItsOwnUserCanEndAConnectionsWait) {
  const wire::SpiNotifyInput input{
      {"SPNI"}, 1, Reason::xwait_canceled, applications().all.begin()->second->identity.connection_id};
  const codec::Bytes blocks = encode(wire::SpiBlock{"SPNU"}) + encode(input);
  const wire::SpiCall notify{.verb = wire::SpiVerb::notify};
  say(ask({.handle = 1, .options = get::wait, .wait_interval_ms = codec::unlimited, .flags = Request::getter_waits}));
  EXPECT_EQ(connect({.user = "mallory", .level = client::Level::v7}).call(0, notify, blocks)->reason(),
            Reason::hconn_error);
  EXPECT_EQ(heard(on(1, notify, 0, blocks)), Texts{"14:2107"});
}

}  // namespace
}  // namespace psgate::gateway::sharing_test
