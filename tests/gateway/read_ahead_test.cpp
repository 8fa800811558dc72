// The stream of messages to a client that reads ahead: its credit, and where it must pause.
#include "codec/channel/spi.hpp"
#include "tests/gateway/sharing_rig.hpp"

namespace psgate::gateway::read_ahead_test {
namespace {

using testing::HasSubstr;
namespace get = wire::get_options;
namespace open = wire::open_options;

constexpr wire::Handle handle = 3;
constexpr std::int32_t cost = 365;  // Of a message of one byte.
const std::string paused = "16:0";

class ReadingAhead : public Sharing {
 protected:
  void open_q(std::int32_t options = open::read_ahead) {
    say(on(1, wire::OpenCall{.od = {.object_name = "Q"}, .options = open::input_shared | open::browse | options}));
  }
  // A message for each character. Those for capitals are persistent.
  void fill(std::string_view letters) {
    for (const char letter : letters) {
      EXPECT_EQ(put("Q", std::string(1, letter), {.persistence = letter < 'a' ? mqper_persistent : 0}), Reason::none);
    }
  }
  static Request getter(std::int32_t room = 100 * cost, std::int32_t options = get::syncpoint_if_persistent) {
    return {.handle = handle,
            .bytes_wanted = room,
            .options = options | get::wait,
            .wait_interval_ms = codec::unlimited,
            .queue_status = Request::reading_ahead,
            .flags = Request::getter_waits};
  }
  // A later request, from a client that has had so many messages, and so many since its last request.
  static codec::Bytes again(Request request, std::uint32_t received, std::int32_t since, std::int32_t flags) {
    request.messages_received = received;
    request.bytes_consumed = since * cost;
    request.flags = flags;
    return on(1, Type::request_messages, encode(request));
  }
  static codec::Bytes listening() {
    Request request = getter();
    request.flags = Request::client_is_idle;
    return on(1, Type::notification,
              encode(wire::Notification{handle, Code::consumer_state, wire::Notification::listening})) +
           tell(Code::connection_state, wire::Notification::started) + ask(request);
  }
  std::size_t depth() { return broker().catalog().queue("Q")->depth(); }
};

TEST_F(ReadingAhead, FollowsTheQueueAndTheOpenOptions) {
  const std::tuple<std::string_view, std::int32_t, bool> cases[] = {{"NO", 0, false},
                                                                    {"NO", open::read_ahead, true},
                                                                    {"YES", 0, true},
                                                                    {"YES", open::no_read_ahead, false},
                                                                    {"DISABLED", open::read_ahead, false}};
  for (const auto& [by_default, options, streams] : cases) {
    SCOPED_TRACE(fmt::format("{} and {:#x}", by_default, options));
    define(fmt::format("ALTER QLOCAL(Q) DEFREADA({})", by_default));
    channel.reset();
    greet();
    open_q(options);
    fill("ab");
    EXPECT_EQ(heard(ask(getter())), (streams ? Texts{"a", "b"} : Texts{"a"}));
    drain("Q");
  }
}

TEST_F(ReadingAhead, StopsWhenTheCreditIsSpentAndCountsWhatIsOnItsWay) {
  open_q();
  fill("abcdefgh");
  EXPECT_EQ(heard(ask(getter(4 * cost))), (Texts{"a", "b", "c", "d"}));
  EXPECT_EQ(heard(again(getter(4 * cost), 2, 2, 0)), (Texts{"e", "f"}));
  EXPECT_EQ(heard(again(getter(1), 6, 4, 0)), Texts{"g"});
  EXPECT_EQ(heard(again(getter(-cost), 7, 1, 0)), Texts{paused});
  EXPECT_EQ(bodies("Q"), Texts{"h"});
}

TEST_F(ReadingAhead, SendsLaterMessagesUnaskedUntilTheHandleIsClosed) {
  open_q();
  fill("a");
  EXPECT_EQ(heard(ask(getter())), Texts{"a"});
  fill("b");
  EXPECT_EQ(heard(), Texts{"b"});
  EXPECT_THAT(mqsc("DISPLAY CONN(*) TYPE(HANDLE) ALL"), HasSubstr("READA(YES)"));
  say(on(1, wire::CloseCall{.options = wire::close_options::quiesce}, handle));
  fill("c");
  EXPECT_EQ(bodies("Q"), Texts{"c"});
}

TEST_F(ReadingAhead, APersistentMessageGoesOnlyToAGetThatWaitsForIt) {
  open_q();
  fill("abCd");
  EXPECT_EQ(heard(ask(getter())), (Texts{"a", "b", paused}));
  EXPECT_EQ(heard(again(getter(), 2, 2, 0)), Texts{paused});
  EXPECT_EQ(heard(again(getter(), 2, 0, Request::getter_waits)), Texts{"C"});
  channel.reset();
  EXPECT_EQ(bodies("Q"), (Texts{"C", "d"}));
}

TEST_F(ReadingAhead, ARequestThatFindsNothingStands) {
  open_q();
  Request request = getter();
  request.flags |= Request::last_try;
  EXPECT_EQ(heard(ask(request)), Texts{"11:0"});
  fill("aB");
  EXPECT_EQ(heard(), (Texts{"a", paused}));
}

TEST_F(ReadingAhead, ARequestThatTrailsALastTryMustBeRepeatedToGetAPersistentMessage) {
  open_q();
  fill("aB");
  EXPECT_EQ(heard(ask(getter())), (Texts{"a", paused}));
  drain("Q");
  EXPECT_EQ(heard(again(getter(), 1, 1, Request::getter_waits | Request::last_try)), Texts{});
  say(again(getter(), 1, 0, Request::getter_waits));
  fill("C");
  EXPECT_EQ(heard(), Texts{paused});
  EXPECT_EQ(heard(again(getter(), 1, 0, Request::getter_waits)), Texts{"C"});
}

TEST_F(ReadingAhead, AGetThatCrossesAMessageIsNotSentAPersistentOneToo) {
  open_q();
  fill("aB");
  EXPECT_EQ(heard(ask(getter())), (Texts{"a", paused}));
  EXPECT_EQ(heard(again(getter(), 0, 0, Request::getter_waits)), Texts{paused});
  EXPECT_EQ(bodies("Q"), Texts{"B"});
}

TEST_F(ReadingAhead, AfterAPauseAFailureComesAsAnEmptyMessage) {
  open_q();
  fill("a");
  EXPECT_EQ(heard(ask(getter())), Texts{"a"});
  define("ALTER QLOCAL(Q) GET(DISABLED)");
  EXPECT_EQ(heard(), Texts{paused});
  const codec::Bytes answer = say(again(getter(), 1, 1, Request::getter_waits));
  wire::AsyncMessage message;
  codec::Bytes data;
  EXPECT_TRUE(wire::read_async_message(first(answer), message, data));
  EXPECT_EQ(std::tuple(message.warning, message.ends_request, data), std::tuple(Reason::get_inhibited, true, ""));
}

TEST_F(ReadingAhead, TheEndOfAWaitOnTheStreamMeetsTheNextRequestOnly) {
  open_q();
  fill("a");
  EXPECT_EQ(heard(ask(getter())), Texts{"a"});
  const wire::SpiNotifyInput input{
      {"SPNI"}, 1, Reason::xwait_canceled, applications().all.begin()->second->identity.connection_id};
  EXPECT_EQ(
      heard(on(1, wire::SpiCall{.verb = wire::SpiVerb::notify}, 0, encode(wire::SpiBlock{"SPNU"}) + encode(input))),
      Texts{paused});
  EXPECT_EQ(heard(again(getter(), 1, 1, Request::getter_waits)), Texts{""});
  EXPECT_EQ(heard(again(getter(), 2, 1, Request::getter_waits)), Texts{});
}

TEST_F(ReadingAhead, OptionsThatNeedEachGetInhibitIt) {
  for (const std::int32_t options : {get::syncpoint, get::browse_first | get::lock, get::complete_msg}) {
    channel.reset();
    greet();
    open_q();
    fill("ab");
    EXPECT_EQ(heard(ask(getter(100 * cost, options))), Texts{"a"}) << options;
    EXPECT_THAT(mqsc("DISPLAY CONN(*) TYPE(HANDLE) ALL"), HasSubstr("READA(INHIBITED)"));
    channel.reset();
    EXPECT_EQ(drain("Q").size(), options == get::complete_msg ? 1U : 2U);
  }
}

TEST_F(ReadingAhead, ABrowserIsSentPersistentMessagesToo) {
  open_q();
  fill("aBc");
  EXPECT_EQ(heard(ask(getter(100 * cost, get::browse_first))), (Texts{"a", "B", "c"}));
  EXPECT_EQ(depth(), 3U);
}

TEST_F(ReadingAhead, AListenerGetsAPersistentMessageOnlyOnceItIsIdle) {
  open_q();
  fill("abCd");
  EXPECT_EQ(heard(listening()), (Texts{"a", "b"}));
  EXPECT_EQ(heard(again(getter(), 2, 2, 0)), Texts{});
  EXPECT_EQ(heard(again(getter(), 2, 0, Request::client_is_idle)), Texts{"C"});
  EXPECT_EQ(heard(again(getter(), 3, 1, 0)), Texts{});
  EXPECT_EQ(heard(on(1, wire::BackOutCall()) + again(getter(), 3, 0, Request::client_is_idle)), Texts{"C"});
}

TEST_F(ReadingAhead, AListenerThatMarksWhatItBrowsesGetsOneForEachRequest) {
  open_q();
  say(listening());
  Request request = getter(100 * cost, get::browse_first | get::unmarked_browse_msg | get::mark_browse_handle);
  say(again(request, 0, 0, 0));
  fill("ab");
  EXPECT_EQ(heard(), Texts{"a"});
  EXPECT_EQ(heard(again(request, 1, 1, 0)), Texts{"b"});
}

TEST_F(ReadingAhead, ASuspendedListenerIsSentNothing) {
  open_q();
  fill("a");
  EXPECT_EQ(heard(listening()), Texts{"a"});
  say(tell(Code::connection_state, 0));
  fill("bc");
  EXPECT_EQ(heard(), Texts{});
  EXPECT_EQ(heard(tell(Code::connection_state, wire::Notification::started) + tell(Code::transaction_allowed, 1)),
            (Texts{"b", "c"}));
}

TEST_F(ReadingAhead, AMessageThatIsTooLongWaitsForItsOwnRequest) {
  open_q();
  fill("a");
  EXPECT_EQ(put("Q", "too long"), Reason::none);
  Request request = getter();
  request.max_length = 4;
  EXPECT_EQ(heard(ask(request)), (Texts{"a", paused}));
  EXPECT_EQ(bodies("Q"), Texts{"too long"});
}

TEST_F(ReadingAhead, AClientThatDoesNotReadIsSentLittleWhateverItsCredit) {
  open_q();
  for (int count = 0; count < 50; ++count) EXPECT_EQ(put("Q", std::string(10'000, 'x')), Reason::none);
  channel->receive(ask(getter(INT32_MAX)));
  settle();
  EXPECT_EQ(depth(), 47U);
  EXPECT_EQ(heard().size(), 50U);
}

TEST_F(ReadingAhead, AListenerIsSentLittleEvenIfItClaimsToHaveSeenWhatIsYetToCome) {
  open_q();
  say(listening());
  say(again(getter(INT32_MAX), 1000, 0, Request::client_is_idle));
  for (int count = 0; count < 50; ++count) EXPECT_EQ(put("Q", std::string(10'000, 'x')), Reason::none);
  EXPECT_GE(depth(), 46U);
  EXPECT_EQ(heard().size(), 50U);
}

}  // namespace
}  // namespace psgate::gateway::read_ahead_test
