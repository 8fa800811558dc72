#include <gtest/gtest.h>

#include "ccsid/convert.hpp"
#include "tests/support/hex.hpp"
#include "tests/support/property.hpp"

namespace psgate::ccsid {
namespace {

using tests::hex;

TEST(Cut, EndsBetweenCharactersAndChangesNoByteBeforeThat) {
  const struct {
    std::string_view name;
    CodePage page;
    std::string_view text;
    std::size_t limit;
    std::string_view want;
  } cases[] = {
      {"fits", {939}, "0E 4562 0F", 4, "0E 4562 0F"},
      {"no room", {939}, "0E 4562 0F", 0, ""},
      {"single bytes", {37}, "C1 15 C3", 2, "C1 15"},
      {"unsupported page", {65535}, "01 02 03", 2, "01 02"},
      {"after shift-out", {939}, "C1 0E 4562 0F", 2, "C1"},
      {"no room for shift-in", {939}, "C1 0E 4562 0F", 4, "C1"},
      {"half a character", {939}, "0E 4562 4566 0F", 4, "0E 4562 0F"},
      {"whole character but no shift-in", {939}, "0E 4562 4566 0F", 5, "0E 4562 0F"},
      {"after shift-in", {939}, "0E 4562 0F C1 C2", 5, "0E 4562 0F C1"},
      {"one code for two characters", {1399}, "0E ECB5 ECB5 0F", 5, "0E ECB5 0F"},
      {"Shift-JIS", {943}, "93FA 967B", 3, "93FA"},
      {"trail byte that could lead", {943}, "9393 9393", 2, "9393"},
      {"codes that do not round-trip", {943}, "8790 ED40 41", 4, "8790 ED40"},
      {"four-byte code", {1392}, "41 9439FC36", 4, "41"},
      {"UTF-8", {1208}, "41 E697A5", 3, "41"},
      {"damaged UTF-8", {1208}, "FC 41 42 43", 3, "FC 41 42"},
      {"UTF-16 unit", {1200}, "0041 0042", 3, "0041"},
      {"surrogate pair", {1200}, "0041 D83D DE00", 4, "0041"},
      {"surrogate pair and a byte", {1200, true}, "4100 3DD8 00DE", 5, "4100"},
      {"mark against Encoding", {1200}, "FFFE 4100 3DD8 00DE", 6, "FFFE 4100"},
  };
  for (const auto& c : cases) EXPECT_EQ(cut(hex(c.text), c.page, c.limit), hex(c.want)) << c.name;
}

TEST(Cut, LongText) {
  std::string text;
  for (int i = 0; i < 5000; ++i) text += "日";
  EXPECT_EQ(cut(text, utf8, 10000), text.substr(0, 9999));
}

TEST(Cut, GivesTheLongestStartThatFits) {
  tests::expect_property([] {
    const CodePage page{*rc::gen::element(930, 939, 943, 954, 1200, 1208, 1392), *rc::gen::arbitrary<bool>()};
    const auto characters =
        *rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>("A", " ", "日", "本", "ｱ"));
    const auto limit = *rc::gen::inRange<std::size_t>(0, 60);
    std::string text, encoded, longest;
    for (const std::string& character : characters) {
      text += character;
      encoded = convert_exactly(text, utf8, page).value();
      if (encoded.size() <= limit) longest = encoded;
    }
    RC_ASSERT(convert_exactly(encoded, page, utf8).value() == text);
    RC_ASSERT(cut(encoded, page, limit) == longest);
  });
}

}  // namespace
}  // namespace psgate::ccsid
