#include "codec/channel/segment.hpp"

#include "tests/codec/wire.hpp"

namespace psgate::codec::channel {
namespace {

using testing::FieldsAre;
using testing::HasSubstr;

Bytes put_segment(Coding coding, std::int64_t flags, ByteView body) {
  Wire segment(coding);
  segment.text("TSH ").raw(Wire(aix).ints({28 + std::ssize(body)}).bytes());
  segment.ints({coding.encoding % 16, 0x86, flags, 0}, 1).ints({0, 0, coding.encoding}).ints({coding.ccsid, 0}, 2);
  return segment.raw(body).bytes();
}

Bytes with_byte(Bytes bytes, std::size_t offset, char value) {
  bytes.at(offset) = value;
  return bytes;
}

TEST(Segment, LengthIsBigEndianWhateverTheByteOrder) {
  Bytes stream;
  write_segments(stream, {SegmentType::put, segment_flags::whole, intel}, {"ab"}, 100);
  EXPECT_EQ(stream, hex("54534820 0000001E 02 86 30 00 0000000000000000 22020000 3303 0000 6162"));
}

TEST(Segment, IsReadOnceItIsAllThere) {
  for (const Coding coding : {aix, intel, Coding{273, 500}}) {
    const Bytes stream = put_segment(coding, segment_flags::whole, "body") + "TSH";
    for (std::size_t size = 0; size < 32; ++size) {
      EXPECT_FALSE(read_segment(ByteView(stream).substr(0, size), 32).value()) << size;
    }
    const Segment segment = read_segment(stream, 32).value().value();
    EXPECT_THAT(segment.header, FieldsAre(SegmentType::put, segment_flags::whole, coding, testing::_, 0, Luwid()));
    EXPECT_EQ(segment.body, "body");
    EXPECT_EQ(segment.header_bytes, stream.substr(0, 28));
    EXPECT_EQ(segment.size(), 32U);
  }
}

TEST(Segment, TheByteOrderByteBeatsTheEncodingField) {
  const Bytes stream = put_segment(intel, segment_flags::whole, "").replace(20, 4, hex("11010000"));
  EXPECT_EQ(read_segment(stream, 100).value().value().header.coding, intel);
}

TEST(Segment, WithoutACcsidTheEyeCatcherDecides) {
  for (const Coding coding : {aix, Coding{273, 500}}) {
    const Bytes stream = put_segment(coding, segment_flags::whole, "").replace(24, 2, hex("0000"));
    EXPECT_EQ(read_segment(stream, 100).value().value().header.coding, coding);
  }
}

TEST(Segment, IsRefusedAsSoonAsItIsKnownToBeBad) {
  const Bytes good = put_segment(aix, segment_flags::whole, "");
  const std::pair<Bytes, std::string_view> cases[] = {
      {"G", "found X'47'"},
      {hex("1603"), "TLS"},
      {"TSHX", "found X'54534858'"},
      {with_byte(good, 7, 27), "length is 27"},
      {with_byte(good, 7, 101), "length is 101"},
      {with_byte(good, 4, '\xFF'), "length is 4278190108"},
      {with_byte(good, 8, 3), "byte order is 3"},
      {with_byte(good, 11, 1), "headers are compressed"},
  };
  for (const auto& [stream, detail] : cases) {
    const auto segment = read_segment(stream, 100);
    ASSERT_EQ(place_of(segment), "2009") << detail;
    EXPECT_THAT(segment.error().detail, HasSubstr(detail));
  }
}

TEST(Segment, ALargeBodyIsSplitAcrossItsParts) {
  for (const Coding coding : every_coding) {
    const auto written = [&](std::initializer_list<ByteView> parts) {
      Bytes stream = "kept";
      write_segments(stream, {SegmentType::put, segment_flags::whole, coding}, parts, 32);
      return stream;
    };
    EXPECT_EQ(written({}), "kept" + put_segment(coding, segment_flags::whole, ""));
    EXPECT_EQ(written({"abcd", ""}), "kept" + put_segment(coding, segment_flags::whole, "abcd"));
    EXPECT_EQ(written({"", "abc", "", "defghi"}), "kept" + put_segment(coding, segment_flags::first, "abcd") +
                                                      put_segment(coding, segment_flags::none, "efgh") +
                                                      put_segment(coding, segment_flags::last, "i"));
  }
}

Segment piece(std::uint8_t flags, ByteView body, SegmentType type = SegmentType::put) {
  return {{type, flags, intel}, body};
}

TEST(Reassembler, JoinsPiecesAndCountsWhatIsPastTheLimit) {
  Reassembler reassembler;
  for (const std::size_t limit : {100, 3}) {
    EXPECT_FALSE(reassembler.add(piece(segment_flags::first, "ab"), limit).value());
    EXPECT_FALSE(reassembler.add(piece(segment_flags::none, "cd"), limit).value());
    const auto whole = reassembler.add(piece(segment_flags::last, "e"), limit).value().value();
    EXPECT_EQ(whole.header.type, SegmentType::put);
    EXPECT_EQ(whole.body, limit == 3 ? "abc" : "abcde");
    EXPECT_EQ(whole.dropped, limit == 3 ? 2U : 0U);
  }
}

TEST(Reassembler, RefusesPiecesOutOfOrder) {
  EXPECT_EQ(place_of(Reassembler().add(piece(segment_flags::last, "a"), 100)), "2009");
  for (const Segment& second : {piece(segment_flags::whole, "b"), piece(segment_flags::last, "b", SegmentType::get)}) {
    Reassembler reassembler;
    ASSERT_TRUE(reassembler.add(piece(segment_flags::first, "a"), 100));
    EXPECT_EQ(place_of(reassembler.add(second, 100)), "2009");
  }
}

}  // namespace
}  // namespace psgate::codec::channel
