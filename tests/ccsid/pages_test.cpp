// What each CCSID makes of text. Expected bytes are glibc iconv's, except where ICU's tables are known to differ.
#include <gtest/gtest.h>

#include <thread>

#include "ccsid/convert.hpp"
#include "ccsid/surrogates.hpp"
#include "tests/support/hex.hpp"

namespace psgate::ccsid {
namespace {

using tests::hex;

struct Spelling {
  std::vector<std::int32_t> ccsids;
  std::string_view text, bytes;
};

void expect_both_ways(const std::vector<Spelling>& spellings, bool ebcdic) {
  for (const auto& [ccsids, text, bytes] : spellings) {
    for (const std::int32_t ccsid : ccsids) {
      SCOPED_TRACE(ccsid);
      EXPECT_EQ(convert_exactly(text, utf8, {ccsid}), hex(bytes));
      EXPECT_EQ(convert_exactly(hex(bytes), {ccsid}, utf8), text);
      EXPECT_EQ(is_ebcdic(ccsid), ebcdic);
      EXPECT_FALSE(is_wide(ccsid));
    }
  }
}

TEST(Pages, EachEbcdicPageHasItsOwnTable) {
  expect_both_ways({{{37}, "a[]!|^@", "81 BA BB 5A 4F B0 7C"},
                    {{500}, "a[]!|^@", "81 4A 5A 4F BB 5F 7C"},
                    {{1047}, "a[]!|^@", "81 AD BD 5A 4F 5F 7C"},
                    {{273}, "Ä@", "4A B5"},
                    {{277}, "Æ@", "7B 80"},
                    {{278}, "Ä@", "7B EC"},
                    {{280}, "é@", "5A B5"},
                    {{284}, "Ñ@", "7B 7C"},
                    {{285}, "£$¯", "5B 4A A1"},
                    {{290}, "Aa", "C1 62"},
                    {{297}, "é@", "C0 44"},
                    {{871}, "Æ@", "5A AC"},
                    {{1025}, "Жя", "EC A0"},
                    {{1026}, "Ğş", "5A 6A"},
                    {{1140, 1145, 1146, 1148}, "€@", "9F 7C"},
                    {{1141, 1144}, "€@", "9F B5"},
                    {{1142}, "€@", "5A 80"},
                    {{1143}, "€@", "5A EC"},
                    {{1147}, "€@", "9F 44"},
                    {{1149}, "€@", "9F AC"}},
                   true);
}

TEST(Pages, TheSecondByteOfACharacterIsNeverConvertedAlone) {
  EXPECT_EQ(convert_exactly("\\A", {943}, {939}), hex("E0 C1"));
  EXPECT_EQ(convert_exactly(hex("95 5C 83 41"), {943}, utf8), "表ア");
  EXPECT_EQ(convert_exactly(hex("0E 42 C1 0F"), {939}, utf8), "Ａ");
}

TEST(Pages, MixedEbcdicShiftsOutAndIn) {
  expect_both_ways({{{930, 1390, 5026}, "a日本", "62 0E 4562 4566 0F"},
                    {{939, 1399, 5035}, "a日本", "81 0E 4562 4566 0F"},
                    {{933}, "a日本", "81 0E 5FAB 58A2 0F"},
                    {{935, 1388}, "a日本", "81 0E 54D4 495E 0F"},
                    {{937}, "a日本", "81 0E 4CC9 4D7B 0F"},
                    {{939}, "A日B本", "C1 0E 4562 0F C2 0E 4566 0F"},
                    {{1399}, "\u304B\u309A", "0E ECB5 0F"}},
                   true);
}

TEST(Pages, SingleByteAsciiPages) {
  expect_both_ways({{{367}, "a~", "61 7E"},
                    {{819}, "é½ÿ", "E9 BD FF"},
                    {{437}, "é½µ", "82 AB E6"},
                    {{850}, "éø", "82 9B"},
                    {{912, 1250, 5346}, "Łč", "A3 E8"},
                    {{923}, "€œ", "A4 BD"},
                    {{1051}, "é", "C5"},
                    {{1251, 5347}, "Жя", "C6 FF"},
                    {{1252}, "é€", "E9 80"},
                    {{5348}, "é€", "E9 80"},
                    {{1253, 5349}, "Ωα", "D9 E1"},
                    {{1254, 5350}, "Ğş", "D0 FE"},
                    {{1255, 5351}, "\u05D0\u05D1", "E0 E1"},
                    {{1256, 5352}, "\u0627\u0628", "C7 C8"},
                    {{1257, 5353}, "Āž", "C2 FE"},
                    {{1258, 5354}, "Ăơ", "C3 F5"}},
                   false);
}

TEST(Pages, MultiByteAsciiPages) {
  expect_both_ways({{{932, 942, 943}, "a日本", "61 93FA 967B"},
                    {{943}, "①", "8740"},
                    {{949, 970, 1363}, "a日本", "61 ECED DCE2"},
                    {{949, 1363}, "₩", "5C"},
                    {{950}, "a日本", "61 A4E9 A5BB"},
                    {{954, 5050, 33722}, "a日本", "61 C6FC CBDC"},
                    {{5050, 33722}, "¥", "5C"},
                    {{964}, "a日本", "61 C5CA C6DB"},
                    {{1383, 1386}, "a日本", "61 C8D5 B1BE"},
                    {{1392}, "日😀", "C8D5 9439FC36"},
                    {{1208}, "日😀", "E697A5 F09F9880"}},
                   false);
}

TEST(Pages, PagesThatIcuLacksHaveStandIns) {
  expect_both_ways({{{1027}, "ｱa", "59 81"}}, true);
  expect_both_ways({{{1381}, "日本", "C8D5 B1BE"}, {{5488}, "😀", "9439FC36"}}, false);
}

// The bytes are those of Java's x-IBM1381, and the controls and substitutes those of IBM's table.
TEST(Pages, Ccsid1381IsNoSubsetOf1383) {
  expect_both_ways({{{1381}, "£¬¥‾¦", "80 81 82 83 84"},
                    {{1381}, "ⅰa▼〇", "8CE0 61 8CFE 8CF6"},
                    {{1381}, "\uE000\uE05E\uE757", "8DA1 8EA1 A0FE"},
                    {{1381}, "\x1C\x7F\x1A", "1A 1C 7F"},
                    {{1383}, "ⅰ\uE000", "FEE0 A2A1"}},
                   false);
  EXPECT_EQ(convert_exactly(hex("8CE0 C8D5"), {1381}, {1383}), hex("FEE0 C8D5"));
  EXPECT_EQ(convert(hex("FEE0 A2A1 85 8C41 C8"), {1381}, utf8), "\uFFFD\uFFFD\uFFFD\uFFFDA\uFFFD");
  EXPECT_EQ(convert("Ä😀", utf8, {1381}), hex("7F FEFE"));
  EXPECT_EQ(cut(hex("8CE0 8DA1"), {1381}, 3), hex("8CE0"));
}

TEST(Pages, HaveWhatIbmsJavaClientWritesInThem) {
  expect_both_ways({{{1250, 1253, 1254, 1255, 1256, 1257, 1258, 874, 4970}, "€", "80"},
                    {{1251}, "€", "88"},
                    {{813}, "€", "A4"},
                    {{852}, "¬", "AA"},
                    {{437}, "µ", "E6"},
                    {{1370}, "日€", "A4E9 A3E1"},
                    {{936}, "订单", "B6A9 B5A5"},
                    {{1114}, "A", "41"}},
                   false);
  expect_both_ways({{{8612}, "A", "C1"}}, true);
  EXPECT_EQ(convert_exactly(hex("4562"), {300}, {61952}), hex("65E5"));
  EXPECT_EQ(convert_exactly("\u03BC", utf8, {437}), hex("E6"));
}

TEST(Pages, ALookAlikeTakesThePlaceOfTheSubstituteButStillCounts) {
  EXPECT_EQ(convert("\u4FE0", utf8, {943}), hex("8BA0"));
  EXPECT_EQ(convert_exactly("\u4FE0", utf8, {943}), std::nullopt);
}

TEST(Surrogates, HalvesAreJoinedAndOtherTextIsKept) {
  EXPECT_EQ(join_surrogates("a" + hex("EDA0BD EDBAA9") + "한b"), "a🚩한b");
  EXPECT_EQ(split_surrogates("a🚩"), "a" + hex("EDA0BD EDBAA9"));
  EXPECT_EQ(join_surrogates(hex("EDA0BD") + "x" + hex("ED")), "\uFFFDx" + hex("ED"));
}

TEST(Pages, AnUnsupportedPageIsAnErrorEvenWithNothingToDo) {
  for (const std::int32_t ccsid : {301,  833,  834,  835,  836,  837,  897,  924,  941,   948, 951, 1041, 1043,
                                   1046, 1088, 1115, 1161, 5039, 1204, 1212, 1214, 65535, 0,   -1,  -2,   0x10025}) {
    SCOPED_TRACE(ccsid);
    ASSERT_FALSE(is_supported(ccsid));
    EXPECT_EQ(convert("", {ccsid}, utf8).error().fault, Fault::unsupported_source);
    EXPECT_EQ(convert("A", utf8, {ccsid}).error().fault, Fault::unsupported_target);
  }
}

TEST(Pages, Ccsid943HasBackslashAndTilde) {
  expect_both_ways({{{943}, "C:\\日~", "43 3A 5C 93FA 7E"}, {{943}, "表\\", "955C 5C"}}, false);
  EXPECT_EQ(convert_exactly("¥‾", utf8, {943}), "\\~");
  EXPECT_EQ(convert_exactly("\\~", {943}, {37}), hex("E0 A1"));
}

TEST(Pages, IbmAndMicrosoftSpellingsOfAJapaneseCharacterMeet) {
  EXPECT_EQ(convert_exactly(hex("8160 817C"), {943}, utf8), "\u301C\u2212");
  EXPECT_EQ(convert_exactly(hex("8160 817C"), {932}, utf8), "\uFF5E\uFF0D");
  EXPECT_EQ(convert_exactly(hex("8160 817C"), {932}, {943}), hex("8160 817C"));
  EXPECT_EQ(convert_exactly(hex("8160 817C"), {943}, {932}), hex("8160 817C"));
  EXPECT_EQ(convert_exactly("\uFF5E", utf8, {939}), hex("0E 43A1 0F"));
}

TEST(Pages, PcPagesRotateThreeControlsAsIbmsTablesDo) {
  for (const std::int32_t ccsid : {437, 850, 943}) {
    EXPECT_EQ(convert_exactly(hex("1A 1C 7F"), {ccsid}, utf8), hex("1C 7F 1A")) << ccsid;
  }
}

TEST(Pages, TextInTheTargetPageIsNotTouched) {
  const std::string duplicate_codes = hex("8790 ED40");
  EXPECT_EQ(convert_exactly(duplicate_codes, {943}, {943}), duplicate_codes);
  EXPECT_EQ(convert_exactly(hex("15 25"), {37}, {37}), hex("15 25"));
}

TEST(Pages, EveryByteOfLatin1SurvivesEbcdic) {
  std::string all;
  for (int byte = 0; byte < 256; ++byte) {
    if (byte != 0x85) all += static_cast<char>(byte);  // NL, which the newline policy takes.
  }
  EXPECT_EQ(convert_exactly(convert_exactly(all, {819}, {500}).value(), {500}, {819}), all);
}

TEST(Utf16, ByteOrderComesFromEncoding) {
  for (const std::int32_t ccsid : {1200, 13488, 17584}) {
    SCOPED_TRACE(ccsid);
    EXPECT_TRUE(is_wide(ccsid));
    EXPECT_EQ(convert_exactly("A😀", utf8, {ccsid, false}), hex("0041 D83D DE00"));
    EXPECT_EQ(convert_exactly("A😀", utf8, {ccsid, true}), hex("4100 3DD8 00DE"));
    EXPECT_EQ(convert_exactly(hex("4100"), {ccsid, true}, {ccsid, false}), hex("0041"));
  }
}

TEST(Utf16, OtherWidePagesHaveAFixedOrder) {
  EXPECT_EQ(convert_exactly("A", utf8, {1202, false}), hex("4100"));
  EXPECT_EQ(convert_exactly("A", utf8, {1232, true}), hex("00000041"));
  EXPECT_TRUE(is_wide(1232));
}

TEST(Utf16, AByteOrderMarkOverridesEncodingAndIsNotText) {
  for (const bool little_endian : {false, true}) {
    EXPECT_EQ(convert_exactly(hex("FEFF 0047 00FC"), {1200, little_endian}, utf8), "Gü");
    EXPECT_EQ(convert_exactly(hex("FFFE 4700 FC00"), {1200, little_endian}, utf8), "Gü");
    EXPECT_EQ(convert_exactly(hex("FFFE"), {1200, little_endian}, utf8), "");
  }
}

TEST(Shifts, MustPairUpAroundWholeCharacters) {
  for (const auto* bytes : {"0E 4562", "C1 0F", "0E 0E 4562 0F", "0E 4562 45 0F"}) {
    const auto converted = convert(hex(bytes), {939}, utf8);
    ASSERT_FALSE(converted) << bytes;
    EXPECT_EQ(converted.error().fault, Fault::unpaired_shift) << bytes;
  }
  EXPECT_EQ(convert_exactly(hex("C1 0E 0F"), {939}, utf8), "A");
}

TEST(Utf8, Validity) {
  for (const auto* bytes : {"", "00", "E697A5", "F09F9880"}) EXPECT_TRUE(is_valid_utf8(hex(bytes))) << bytes;
  for (const auto* bytes : {"FC", "41 E697", "C080", "EDA080"}) EXPECT_FALSE(is_valid_utf8(hex(bytes))) << bytes;
}

TEST(Threads, ConvertAtTheSameTime) {
  const auto work = [] {
    for (int round = 0; round < 500; ++round) ASSERT_EQ(convert_exactly("日A", utf8, {939}), hex("0E 4562 0F C1"));
  };
  const std::jthread first(work), second(work);
}

}  // namespace
}  // namespace psgate::ccsid
