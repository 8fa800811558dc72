// The sizes and offsets of the channel's structures, as Wireshark's dissector and captured traffic have them.
#include "codec/channel/handshake.hpp"
#include "codec/channel/sharing.hpp"
#include "codec/channel/spi.hpp"
#include "codec/reader.hpp"
#include "codec/writer.hpp"
#include "tests/codec/wire.hpp"

namespace psgate::codec::channel {
namespace {

template <class Structure>
std::size_t size_of(const Structure& structure) {
  return write(structure, intel).value().size();
}

TEST(ChannelStructures, GrowWithTheirVersion) {
  for (const auto [version, size] : {std::pair(1, 168U), {2, 200U}, {3, 336U}}) EXPECT_EQ(size_of(Od{version}), size);
  for (const auto [version, size] : {std::pair(1, 128U), {2, 152U}, {3, 176U}}) EXPECT_EQ(size_of(Pmo{version}), size);
  for (const auto [version, size] : {std::pair(1, 72U), {2, 80U}, {3, 100U}, {4, 112U}}) {
    EXPECT_EQ(size_of(Gmo{version}), size);
  }
}

TEST(ChannelStructures, AnAsyncMessageIsTheSameWhenWrittenInSlices) {
  const SegmentHeader header{.type = SegmentType::async_message, .coding = aix};
  for (std::size_t size = 0; size < 5000; size += 37) {
    const Bytes body(size, 'b');
    const Spliced data{.headers = Bytes(size / 3, 'h'), .body = body};
    Bytes whole, sliced;
    EXPECT_FALSE(write_async_message(whole, header, {}, data, 1024));
    for (std::size_t first = 0; write_async_message(sliced, header, {}, data, 1024, first, first + 2);) first += 2;
    ASSERT_EQ(sliced, whole) << size;
  }
}

TEST(ChannelStructures, HaveTheSizesOfV6) {
  EXPECT_EQ(size_of(InitialData()), 128U);
  EXPECT_EQ(size_of(UserId()), 132U);
  EXPECT_EQ(size_of(ConnectCall()), 260U);
  EXPECT_EQ(size_of(OpenCall()), 172U);
  EXPECT_EQ(size_of(PutCall{.md = {.version = 1}}), 456U);
  EXPECT_EQ(size_of(GetCall{.md = {.version = 1}}), 400U);
}

TEST(ChannelStructures, ReplyLengthAloneIsBigEndian) {
  EXPECT_EQ(write(ApiHeader{44, Completion::failed, Reason::no_msg_available, -1}, intel).value(),
            hex("0000002C 02000000 F1070000 FFFFFFFF"));
}

TEST(ChannelStructures, InitialDataIsReadAsFarAsItGoes) {
  for (const Coding coding : every_coding) {
    Wire id(coding);
    id.text("ID  ").ints({17, 0x26, 0, 0}, 1).ints({0, 50}, 2).ints({32748, 4194304, 0}).text("CHANNEL", 20);
    id.ints({0x51, 0}, 1).ints({819}, 2).text("QM1", 48).ints({300}).raw(Bytes(140, '\0'));
    const Bytes bytes = id.bytes();
    for (const std::size_t size : {44, 102, 240}) {
      Reader reader(ByteView(bytes).substr(0, size), coding);
      const InitialData data = read<InitialData>(reader).value();
      EXPECT_THAT(std::tie(data.fap_level, data.max_transmission_size, data.max_message_size, data.channel),
                  testing::FieldsAre(17, 32748, 4194304, "CHANNEL"));
      EXPECT_EQ(data.q_mgr, size == 44 ? "" : "QM1");
      EXPECT_EQ(data.heartbeat_seconds, size == 44 ? 0 : 300);
    }
  }
}

TEST(ChannelStructures, AFaultInACallNamesTheStructureAtFault) {
  const Bytes bytes = wire::md(aix, 1, {}) + Wire(aix).text("PMO ").ints({9}).bytes();
  Reader reader(bytes, aix);
  EXPECT_EQ(place_of(read<PutCall>(reader)), "2173 MQPMO.Version@328");
}

}  // namespace
}  // namespace psgate::codec::channel
