// The channel protocol, including peers that break it.
#include "tests/gateway/channel_rig.hpp"

namespace psgate::gateway::channel_test {
namespace {

TEST_F(RawChannel, ClientsOfEitherByteOrderAndCodePageShareAQueue) {
  const std::string large(100'000, 'x');
  for (const codec::Coding coding : codec::every_coding) {
    EXPECT_TRUE(connect({.user = "carol", .coding = coding}).put1("Q", {.reply_to_q = "BACK"}, large));
    client::Connection& reader = connect(
        {.coding = {coding.little_endian() ? codec::encodings::big_endian : codec::encodings::little_endian, 1047}});
    const Message message =
        reader.get(reader.open_queue({.object_name = "Q"}, wire::open_options::input_as_q_def).value(), {}).value();
    EXPECT_EQ(std::tie(message.md.reply_to_q, message.md.identity.user_identifier, message.data),
              std::tie("BACK", "carol", large));
  }
}

TEST_F(RawChannel, LowersALaterLevelInAnAnswerAsLongAsTheOffer) {
  const codec::Bytes later =
      segment(Type::initial_data, codec::Bytes(first(offer("SMALL", 17)).body) + codec::Bytes(32, '\x7F'));
  const codec::Bytes answer = say(later);
  EXPECT_EQ(answer.size(), later.size());
  EXPECT_EQ(first(answer).header.flags, wire::segment_flags::error);
  EXPECT_EQ(first(answer).body.substr(0, 8), codec::hex("49442020 0A 26 00 08"));
  EXPECT_EQ(first(say(offer())).body.substr(0, 8), codec::hex("49442020 08 26 00 00"));
}

TEST_F(RawChannel, RefusesAnUnknownChannelWithStatus1) {
  EXPECT_EQ(say(offer("NONE")), segment(Type::status, codec::hex("00000008 00000001"),
                                        wire::segment_flags::error | wire::segment_flags::close_channel));
  EXPECT_TRUE(channel->ended());
}

TEST_F(RawChannel, TakesItsInputAByteAtATime) {
  codec::Bytes answers;
  for (const char byte : offer() + call(wire::ConnectCall()) +
                             call(wire::Put1Call{.od = {.object_name = "Q"}, .put = {.length = 2}}, 0, "hi")) {
    answers += say({byte});
  }
  EXPECT_EQ(bodies("Q"), Texts{"hi"});
}

TEST_F(RawChannel, AMalformedSegmentEndsThatConnectionAloneAndBacksItOut) {
  EXPECT_EQ(put("Q", "kept"), Reason::none);
  const codec::Bytes commit = call(wire::CommitCall());
  const codec::Bytes malformed[] = {
      "GET / HTTP/1.1\r\n",
      commit.substr(0, 4) + codec::hex("7FFFFFFF") + commit.substr(8),
      commit.substr(0, 4) + codec::hex("00000004") + commit.substr(8),
      segment(Type::put, "short"),
      segment(Type::commit, codec::Bytes(16, '\0'), wire::segment_flags::last),
      segment(Type{0x04}, ""),
      call(wire::PutCall{.length = 50}, 1, "less"),
      offer(),
  };
  int backouts = 0;
  for (const codec::Bytes& bytes : malformed) {
    connect_and_open();
    EXPECT_EQ(reason(say(call(wire::GetCall{.gmo = {.options = wire::get_options::syncpoint}, .length = 9}, 1))),
              Reason::none);
    EXPECT_EQ(reason(say(call(wire::PutCall{.pmo = {.options = wire::put_options::syncpoint}}, 1))), Reason::none);
    say(bytes + commit);
    EXPECT_TRUE(channel->ended()) << backouts;
    ++backouts;
  }
  const Message message = only("Q");
  EXPECT_EQ(std::pair(message.data, message.md.backout_count), std::pair(std::string("kept"), backouts));
}

TEST_F(RawChannel, ACallersMistakeGetsAReasonAndTheConnectionGoesOn) {
  say(offer());
  EXPECT_EQ(reason(say(call(wire::CommitCall()))), Reason::hconn_error);
  connect_and_open();
  EXPECT_EQ(reason(say(call(wire::PutCall{.md = {.version = 3}}, 1))), Reason::md_error);
  EXPECT_EQ(reason(say(segment(Type::subscribe, codec::Bytes(16, '\0')))), Reason::function_not_supported);
  EXPECT_EQ(reason(say(call(wire::PutCall{.length = 50'000}, 1, codec::Bytes(50'000, 'x')))),
            Reason::data_length_error);
  EXPECT_EQ(put("Q", std::string(101, 'x')), Reason::none);
  EXPECT_EQ(reason(say(call(wire::GetCall{.length = 200}, 1))), Reason::data_length_error);
  EXPECT_EQ(drain("Q").size(), 1U);
}

TEST_F(RawChannel, BeatsOnlyWhileAGetWaits) {
  connect_and_open();
  advance(6s);
  EXPECT_EQ(
      say(call(wire::GetCall{.gmo = {.options = wire::get_options::wait, .wait_interval_ms = codec::unlimited}}, 1)),
      "");
  advance(5s);
  EXPECT_EQ(say(""), segment(Type::heartbeat, "", wire::segment_flags::whole | wire::segment_flags::confirm_request));
}

TEST_F(RawChannel, EndsAHandshakeThatTakesTooLong) {
  say(offer());
  advance(29s);
  EXPECT_FALSE(channel->ended());
  advance(1s);
  EXPECT_TRUE(channel->ended());
}

TEST_F(RawChannel, TellsAClientThatOffersCompressionToDoWithout) {
  const codec::Bytes plain = offer();
  codec::Reader reader(first(plain).body, aix);
  wire::InitialData data = codec::read<wire::InitialData>(reader).value();
  data.header_compression = {mqcompress_system, mqcompress_none};
  data.data_compression[0] = mqcompress_zlibfast;
  const codec::Bytes answer = say(segment(Type::initial_data, codec::write(data, aix).value()));
  EXPECT_EQ(first(answer).header.flags, wire::segment_flags::error);
  EXPECT_EQ(first(answer).body.substr(102, 6), codec::hex("03 00 00FF 00FF"));
  EXPECT_EQ(first(say(plain)).header.flags, wire::segment_flags::none);
}

TEST_F(RawChannel, MaxinstAndMaxinstcBoundTheSockets) {
  define("DEFINE CHANNEL(FEW) CHLTYPE(SVRCONN) MAXINST(3) MAXINSTC(2); DEFINE CHANNEL(SHUT) LIKE(FEW) MAXINST(0)");
  crash_and_restart();
  const auto from = [&](const char* address) { return try_connect({.channel = "FEW"}, {address}); };
  EXPECT_EQ(say(offer("SHUT")), segment(Type::status, codec::hex("00000008 00000016"),
                                        wire::segment_flags::error | wire::segment_flags::close_channel));
  channel.reset();
  say(offer("FEW"));
  const auto earliest = from("127.0.0.2");
  EXPECT_EQ(reason_of(from("127.0.0.2")), Reason::none);
  EXPECT_EQ(reason_of(from("127.0.0.2")), Reason::channel_not_available);
  EXPECT_EQ(reason_of(from("127.0.0.3")), Reason::none);
  EXPECT_EQ(reason_of(from("127.0.0.4")), Reason::channel_not_available);
  EXPECT_EQ(reason_of(try_connect({})), Reason::none);
  // Its offer was taken while there was room.
  EXPECT_EQ(reason(say(call(wire::ConnectCall()))), Reason::channel_not_available);
  drop(*earliest.value());
  EXPECT_EQ(reason(say(call(wire::ConnectCall()))), Reason::none);
  EXPECT_THAT(mqsc("DUMP QMGR"), testing::HasSubstr("MAXINST(3) +\n   MAXINSTC(2)"));
}

TEST_F(RawChannel, DiscintEndsAnIdleSocketButNeverAGetThatWaits) {
  define("ALTER CHANNEL(SMALL) DISCINT(10)");
  connect_and_open();
  advance(9s);
  say(call(wire::GetCall{.gmo = {.options = wire::get_options::wait, .wait_interval_ms = 25'000}}, 1));
  for (int second = 0; second < 25; ++second) advance(1s);
  say("");
  advance(9s);
  EXPECT_EQ(reason(say(call(wire::PutCall{.pmo = {.options = wire::put_options::syncpoint}}, 1))), Reason::none);
  advance(9s);
  EXPECT_FALSE(channel->ended());
  advance(1s);
  EXPECT_TRUE(channel->ended());
  EXPECT_EQ(broker().catalog().queue("Q")->depth(), 0U);
}

TEST_F(RawChannel, AnswersAPersistentPutOnlyAfterItsSync) {
  connect_and_open();
  const std::size_t commits = store.commits;
  channel->receive(call(wire::PutCall{.md = {.persistence = mqper_persistent}}, 1));
  broker().scheduler().run();
  broker().scheduler().run();
  EXPECT_EQ(channel->take_output(), "");
  EXPECT_EQ(reason(say("")), Reason::none);
  EXPECT_EQ(store.commits, commits + 1);
}

}  // namespace
}  // namespace psgate::gateway::channel_test
