// COMPMSG: what is agreed, what then travels, and what a peer can make of it.
#include "tests/gateway/channel_rig.hpp"
#include "tests/support/repeated.hpp"

namespace psgate::gateway::compression_test {
namespace {

using enum wire::Compression;
using testing::HasSubstr;

class Compressing : public RawChannel {
 protected:
  Compressing() { define("DEFINE CHANNEL(ZIP) CHLTYPE(SVRCONN) COMPMSG(ANY)"); }

  wire::InitialData agree(const std::vector<std::uint8_t>& methods, std::int32_t transmission_size = 32748) {
    wire::InitialData data{.fap_level = wire::fap_level_v6,
                           .capabilities1 = capabilities,
                           .max_transmission_size = transmission_size,
                           .channel = "ZIP"};
    std::ranges::copy(methods, data.data_compression.begin());
    channel.reset();
    const codec::Bytes answer = say(segment(Type::initial_data, codec::write(data, aix).value()));
    codec::Reader reader(first(answer).body, aix);
    return codec::read<wire::InitialData>(reader).value();
  }
  void open_with(wire::Compression method) {
    agree({static_cast<std::uint8_t>(method)});
    say(call(wire::ConnectCall()) + call(wire::OpenCall{.od = {.object_name = "Q"}, .options = input_and_output}));
  }
  static codec::Bytes compressed_put(wire::Compression method, const codec::Bytes& data) {
    const wire::PutCall put{.length = static_cast<std::int32_t>(data.size())};
    wire::Compressor compressor(method, first(call(put)).body.size());
    const codec::Bytes plain = call(put, 1, data);
    codec::Bytes stream;
    for (codec::ByteView rest = plain; !rest.empty();) {
      const wire::Segment next = wire::read_segment(rest, SIZE_MAX).value().value();
      compressor.append(stream, next);
      rest.remove_prefix(next.size());
    }
    return stream;
  }
};

TEST_F(Compressing, AgreesOnTheClientsFirstMethodThatTheChannelAllows) {
  const struct {
    std::string_view allowed;
    std::vector<std::uint8_t> offered;
    int agreed;
    bool objects;
  } cases[] = {
      {"ANY", {4, 1}, 4, false},      {"RLE,ZLIBHIGH", {2, 4, 1}, 4, true},
      {"RLE,NONE", {0, 1}, 0, false}, {"RLE", {0, 1}, 1, true},
      {"RLE", {0}, 0, false},         {"NONE", {2}, 0, true},
      {"ANY", {16, 8, 2}, 2, true},
  };
  for (const auto& [allowed, offered, agreed, objects] : cases) {
    SCOPED_TRACE(fmt::format("{} and {}", allowed, fmt::join(offered, ",")));
    define(fmt::format("ALTER CHANNEL(ZIP) COMPMSG({})", allowed));
    const wire::InitialData answer = agree(offered);
    EXPECT_EQ(answer.data_compression[0], agreed);
    EXPECT_EQ(answer.data_compression[1], wire::InitialData::unused);
    EXPECT_EQ(answer.objections2, objects ? wire::objections2::data_compression : 0);
  }
  EXPECT_EQ(agree({1}, 2003).max_transmission_size, 2000);
}

TEST_F(Compressing, TheAttributeIsCheckedAndSurvivesARestart) {
  EXPECT_THAT(mqsc("ALTER CHANNEL(ZIP) COMPMSG(ZLIBFAST,LZ4FAST,RLE)"), HasSubstr("here: COMPMSG(LZ4FAST)"));
  EXPECT_THAT(mqsc("ALTER CHANNEL(ZIP) COMPMSG(GZIP)"), HasSubstr("GZIP"));
  crash_and_restart();
  EXPECT_THAT(mqsc("DISPLAY CHANNEL(ZIP) COMPMSG"), HasSubstr("COMPMSG(ZLIBFAST,RLE)"));
}

TEST_F(Compressing, MessagesShrinkInBothDirectionsAndAreStoredAsTheyWere) {
  const std::string data = tests::repeated("\xAB" + std::string(120, ' ') + "text", 10'000);
  for (const auto& [method, status] :
       {std::pair(rle, "(RLE,RLE)"), {zlib_fast, "(ZLIBFAST,ZLIBFAST)"}, {zlib_high, "(ZLIBHIGH,ZLIBHIGH)"}}) {
    client::Connection& zipped = connect({.channel = "ZIP", .coding = codec::intel, .compression = method});
    const Peer& peer = applications().all.rbegin()->second->peer;
    const client::Queue queue = zipped.open_queue({.object_name = "Q"}, input_and_output).value();
    EXPECT_TRUE(zipped.put(queue, {}, data));
    EXPECT_TRUE(zipped.get(queue, {}).value().data == data);
    EXPECT_TRUE(zipped.put1("Q", {}, data));
    EXPECT_LT(std::max(peer.bytes_sent, peer.bytes_received / 2), std::ssize(data) / 10);
    EXPECT_TRUE(only("Q").data == data);
    EXPECT_THAT(mqsc("DISPLAY CHSTATUS(ZIP) COMPMSG"), HasSubstr(status));
    drop(zipped);
  }
}

TEST_F(Compressing, TheLimitOnAMessageCountsItsExpandedLength) {
  define("ALTER CHANNEL(ZIP) MAXMSGL(100000)");
  open_with(zlib_high);
  EXPECT_EQ(reason(say(compressed_put(zlib_high, codec::Bytes(1'000'000, 'x')))), Reason::data_length_error);
  EXPECT_EQ(reason(say(compressed_put(zlib_high, codec::Bytes(100'000, 'x')))), Reason::none);
  EXPECT_EQ(drain("Q").size(), 1U);
}

TEST_F(Compressing, OneReadIsExpandedOverSeveralTurns) {
  open_with(zlib_high);
  channel->receive(compressed_put(zlib_high, codec::Bytes(2'000'000, 'x')));
  EXPECT_EQ(broker().catalog().queue("Q")->depth(), 0U);
  EXPECT_EQ(reason(say("")), Reason::none);
  EXPECT_EQ(only("Q").data.size(), 2'000'000U);
}

TEST_F(Compressing, BadDataEndsTheConnectionAndBacksItOut) {
  EXPECT_EQ(put("Q", "kept"), Reason::none);
  const codec::Bytes sound = compressed_put(zlib_fast, codec::Bytes(1000, 'x'));
  codec::Bytes damaged = sound;
  ++damaged.back();
  for (const auto& [agreed, bytes] : {std::pair(zlib_fast, damaged), {rle, sound}, {none, sound}}) {
    open_with(agreed);
    EXPECT_EQ(reason(say(call(wire::GetCall{.gmo = {.options = wire::get_options::syncpoint}, .length = 9}, 1))),
              Reason::none);
    say(bytes + call(wire::CommitCall()));
    EXPECT_TRUE(channel->ended());
  }
  EXPECT_EQ(only("Q").data, "kept");
}

}  // namespace
}  // namespace psgate::gateway::compression_test
