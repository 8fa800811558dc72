#include "codec/channel/compression.hpp"

#include "codec/channel/sharing.hpp"
#include "tests/codec/wire.hpp"

namespace psgate::codec::channel::compression_test {
namespace {

using enum Compression;
using testing::HasSubstr;

constexpr std::size_t max_size = 1024, room = max_size - segment_header_size;
constexpr std::uint8_t described_data = compression_flags::data | compression_flags::described;
const Bytes api_header(ApiHeader::size, 'h');
// Forty times 'a', as Python's zlib module writes it.
const Bytes forty_deflated = hex("789C4B4C240E000036EB0F29");

Result<Bytes> expanded(Compression agreed, ByteView body, std::uint8_t flags = segment_flags::last,
                       std::uint8_t compression = compression_flags::data) {
  Bytes buffer;
  return expand({{SegmentType::put, flags, aix, {}, compression}, body}, agreed, max_size, buffer)
      .map([](const Segment& plain) { return Bytes(plain.body); });
}

std::vector<Segment> segments_of(ByteView stream) {
  std::vector<Segment> all;
  for (; !stream.empty(); stream.remove_prefix(all.back().size())) {
    all.push_back(read_segment(stream, max_size).value().value());
  }
  return all;
}

Bytes compressed(Compression method, ByteView plain, std::size_t structures_size = 0) {
  Compressor compressor(method, structures_size);
  Bytes stream;
  for (const Segment& segment : segments_of(plain)) compressor.append(stream, segment);
  return stream;
}

Bytes put_of(ByteView data, Coding coding = aix) {
  Bytes stream;
  write_segments(stream, {SegmentType::put, segment_flags::whole, coding}, {api_header, "MD", data}, max_size);
  return stream;
}

TEST(Compression, TheHeaderFollowsTheApiHeaderAndSaysWhereTheDataStarts) {
  const Bytes data = "abbb" + Bytes(300, 'c') + hex("ABABABAB");
  const Bytes runs = hex("61 626262 AB63FF AB632D ABABABABABABABAB");
  for (const auto& [coding, offset] : {std::pair(aix, "0032"), std::pair(intel, "3200")}) {
    const Bytes stream = compressed(rle, put_of(data, coding), 18);
    const Segment segment = segments_of(stream).at(0);
    EXPECT_EQ(segment.header.compression, described_data);
    EXPECT_EQ(segment.body, fmt::format("{}{}{}MD{}", api_header, hex(offset), hex("00 01"), runs));
  }
}

TEST(Compression, ALastByteBehindAMarkIsWrittenAsARun) {
  const Bytes stream = compressed(rle, put_of(Bytes(100, ' ') + hex("AB 73")), 18);
  EXPECT_THAT(Bytes(segments_of(stream).at(0).body), testing::EndsWith(hex("AB2064 ABAB AB7301")));
}

TEST(Compression, ExpandsWhatOthersWrote) {
  EXPECT_EQ(expanded(rle, hex("78 ABAB AB7904 00")), hex("78 AB 79797979 00"));
  EXPECT_EQ(expanded(zlib_high, forty_deflated + hex("000000")), Bytes(40, 'a'));
  EXPECT_EQ(expanded(rle, api_header + hex("0000 00 00") + "plain", segment_flags::whole, compression_flags::described),
            api_header + "plain");
}

TEST(Compression, EachSegmentComesBackAsItWas) {
  Bytes data;
  for (std::size_t run = 1; run < 300; run += 13) data.append(run, "\0\xAB x"[run % 4]).append(run, 'y');
  Bytes message;
  write_async_message(message, {.type = SegmentType::async_message, .coding = intel}, {.resolved_q_name = "Q"},
                      {.body = data}, max_size);
  for (const Compression method : {rle, zlib_fast, zlib_high}) {
    for (const Bytes& plain : {put_of(data), message}) {
      const Bytes stream = compressed(method, plain, 18);
      EXPECT_LT(stream.size(), plain.size());
      Bytes restored, buffer;
      for (const Segment& segment : segments_of(stream)) {
        const Segment whole = expand(segment, method, max_size, buffer).value();
        write_segments(restored, whole.header, {whole.body}, max_size);
      }
      EXPECT_EQ(restored, plain);
    }
  }
}

TEST(Compression, DataThatDoesNotShrinkGoesPlain) {
  const Bytes marks(room, '\xAB'), blanks(room, ' ');
  EXPECT_EQ(compressed(rle, put_of(marks + blanks), 18), put_of(marks + blanks));
  const Bytes stream = compressed(rle, put_of(blanks + marks + blanks), 18);
  std::vector<int> flags;
  for (const Segment& segment : segments_of(stream)) flags.push_back(segment.header.compression);
  EXPECT_EQ(flags, (std::vector<int>{6, 0, 2, 2}));
}

TEST(Compression, ASegmentMayExpandToTheTransmissionSizeAndNoFurther) {
  const Bytes full = hex("AB78FF AB78FF AB78FF AB78E7");
  EXPECT_EQ(expanded(rle, full + hex("000000"), segment_flags::none), Bytes(room, 'x'));
  EXPECT_THAT(expanded(rle, full + "more").error().detail, HasSubstr("more than the 996 bytes"));
  EXPECT_THAT(expanded(rle, hex("AB78FF AB78FF AB78FF AB78E8")).error().detail, HasSubstr("more than the 996 bytes"));
  for (const std::size_t size : {room, room + 1, std::size_t{500'000}}) {
    const Bytes data(size, 'x');
    Bytes stream;
    Compressor(zlib_high).append(stream, {{SegmentType::put, segment_flags::last, aix}, data});
    EXPECT_EQ(expanded(zlib_high, segments_of(stream).at(0).body).has_value(), size == room) << size;
  }
}

TEST(Compression, SaysWhatIsWrongWithASegment) {
  const auto first = [](Compression agreed, std::string_view header) {
    return expanded(agreed, api_header + hex(header), segment_flags::whole, described_data);
  };
  const std::pair<Result<Bytes>, std::string_view> cases[] = {
      {expanded(none, "x"), "not agreed"},
      {expanded(rle, hex("AB78")), "ends inside a run"},
      {expanded(rle, hex("78 00"), segment_flags::none), "neither full nor the last"},
      {expanded(zlib_fast, "not zlib"), "damaged"},
      {expanded(zlib_fast, forty_deflated.substr(0, forty_deflated.size() - 1)), "damaged"},
      {first(rle, "0030 00 02"), "by method 2, and 1 was agreed"},
      {first(rle, "002F 00 01"), "inside its headers"},
      {first(rle, "FFFF 00 01"), "Structures"},
      {first(rle, "0030"), "compression header"},
  };
  for (const auto& [outcome, detail] : cases) {
    ASSERT_FALSE(outcome) << detail;
    EXPECT_EQ(outcome.error().reason, Reason::connection_broken);
    EXPECT_THAT(describe(outcome.error()), HasSubstr(detail));
  }
}

}  // namespace
}  // namespace psgate::codec::channel::compression_test
