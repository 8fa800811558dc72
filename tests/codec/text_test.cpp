#include "codec/text.hpp"

#include "tests/codec/wire.hpp"

namespace psgate::codec {
namespace {

TEST(Text, HexIsWholeBytesOfEitherCase) {
  EXPECT_EQ(to_hex(hex("00 FF 1a")), "00FF1A");
  EXPECT_EQ(from_hex("00fF1a"), hex("00 FF 1A"));
  EXPECT_FALSE(from_hex("123"));
  EXPECT_FALSE(from_hex("0G"));
}

TEST(Text, PrintableEscapesWhatCouldDriveATerminal) {
  const std::pair<std::string, std::string_view> cases[] = {
      {"日本 é", "日本 é"},
      {"a\n\x1B[0m\x7F", R"(a\x0A\x1B[0m\x7F)"},
      {hex("C29B E280AE"), R"(\u009B\u202E)"},
      {hex("FC 41 E697"), R"(\xFCA\xE6\x97)"},
  };
  for (const auto& [text, want] : cases) EXPECT_EQ(printable(text), want);
}

TEST(Text, QuotedValuesAreShortened) {
  EXPECT_EQ(codec::quoted("a"), "'a'");
  EXPECT_EQ(codec::quoted(std::string(121, 'a')), "'" + std::string(120, 'a') + "...'");
}

TEST(Text, PaddingIsTrailingBlanksAndAllAfterANul) {
  EXPECT_EQ(trim_padding(" a b  "), " a b");
  EXPECT_EQ(trim_padding(hex("61 20 00 62")), "a");
  EXPECT_EQ(trim_padding("  "), "");
}

TEST(Text, ANumberIsTheWholeTextAndFits) {
  EXPECT_EQ(parse_number<std::int32_t>("-2147483648"), INT32_MIN);
  for (const auto* text : {"", "1x", "2147483648"}) EXPECT_FALSE(parse_number<std::int32_t>(text)) << text;
}

TEST(Reasons, AreDescribedByNameAndNumber) {
  EXPECT_EQ(describe(Reason::none), "MQRC_NONE (0)");
  EXPECT_EQ(describe(Reason::topic_error), "MQRCCF_TOPIC_ERROR (3072)");
  EXPECT_EQ(describe(Reason{77777}), "reason (77777)");
  EXPECT_EQ(describe(Error{Reason::md_error, "two\nlines"}), R"(MQRC_MD_ERROR (2026): two\x0Alines)");
}

TEST(Reasons, OfFailedTextConversions) {
  EXPECT_EQ(place_of(decode_text("a", {273, 65535})), "2111");
  EXPECT_EQ(place_of(encode_text("a", {273, 65535})), "2115");
  EXPECT_EQ(place_of(decode_text(hex("0E 4562"), {273, 939})), "2150");
}

}  // namespace
}  // namespace psgate::codec
