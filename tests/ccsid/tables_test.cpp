// The tables may decline any text, but what they give must be what the full conversion gives.
#include "ccsid/tables.hpp"

#include <gtest/gtest.h>

#include <random>
#include <thread>

#include "ccsid/transcode.hpp"
#include "tests/support/ccsid_settings.hpp"
#include "tests/support/hex.hpp"

namespace psgate::ccsid {
namespace {

constexpr CodePage utf16_big{1200}, utf16_little{1200, true};

// Says whether the tables took the text.
bool check_tables(std::string_view text, CodePage from, CodePage to) {
  const auto quick = convert_by_table(text, from, to);
  if (quick && quick != transcode_exactly(text, from, to)) {
    ADD_FAILURE() << from.ccsid << " to " << to.ccsid << " differs for " << testing::PrintToString(text);
  }
  return quick.has_value();
}

// With substitutes where need be, and without the tables.
std::string written_in(CodePage page, std::string_view text, CodePage from = utf8) {
  std::size_t substituted = 0;
  return transcode(text, from, page, substituted).value();
}

std::string bytes_of(std::initializer_list<unsigned> values) {
  std::string bytes;
  for (const unsigned value : values) bytes += static_cast<char>(value);
  return bytes;
}

// Surrogates are written as if they were characters.
std::string utf8_of(unsigned point) {
  const auto trail = [&](int shift) { return 0x80 | (point >> shift & 0x3F); };
  if (point < 0x80) return bytes_of({point});
  if (point < 0x800) return bytes_of({0xC0 | point >> 6, trail(0)});
  if (point < 0x10000) return bytes_of({0xE0 | point >> 12, trail(6), trail(0)});
  return bytes_of({0xF0 | point >> 18, trail(12), trail(6), trail(0)});
}

TEST(QuickConversion, TakesEverydayText) {
  const struct {
    std::string_view text;
    std::vector<CodePage> pages;
  } cases[] = {
      {"<note id=\"4711\" kind=\"greeting\" lang=\"ja\">いつもお世話になっております。3月15日</note>\n",
       {{1399}, {939}, {930}, {943}, {954}, utf16_big, utf16_little}},
      {"Bestellung 4711 vom 15. Januar: 12 Käse, 3 Crème brûlée", {{37}, {819}, {850}, utf16_big}},
  };
  for (const auto& c : cases) {
    for (const CodePage page : c.pages) {
      EXPECT_TRUE(check_tables(c.text, utf8, page)) << page.ccsid;
      EXPECT_TRUE(check_tables(written_in(page, c.text), page, utf8)) << page.ccsid;
    }
  }
  EXPECT_EQ(convert_by_table(hex("FFFE 4100 E565"), utf16_big, utf8), "A日");
}

TEST(QuickConversion, LeavesSequencesThatShareACodeToIcu) {
  EXPECT_EQ(convert_by_table("か", utf8, {1399}), hex("0E 4486 0F"));
  for (const std::string_view sequence : {"か\u309A", "æ\u0300", "\u02E9\u02E5"}) {
    EXPECT_FALSE(convert_by_table(sequence, utf8, {1399}));
    EXPECT_EQ(convert(sequence, utf8, {1399}).value().size(), 4U);
  }
}

TEST(QuickConversion, LearnsManyCharactersOverSeveralCalls) {
  const tests::ScopedCcsidSettings empty_tables;
  std::string text;
  for (unsigned point = 0x4E00; point < 0x4E00 + 1500; ++point) text += utf8_of(point);
  text = written_in(utf16_big, text);
  EXPECT_FALSE(check_tables(text, utf16_big, utf8));
  EXPECT_TRUE(check_tables(text, utf16_big, utf8));
}

TEST(QuickConversion, GivesEachThreadItsOwnTables) {
  const auto convert_kanji = [] {
    for (unsigned point = 0x4E00; point < 0x4F00; ++point) check_tables(utf8_of(point), utf8, {939});
  };
  const std::jthread first(convert_kanji), second(convert_kanji);
}

// Each table meets them all, so two that shared a slot would show.
TEST(QuickConversion, EncodesEveryCharacterAsIcuDoes) {
  for (unsigned point = 0; point <= 0x10FFFF; point += point < 0x10000 ? 1 : 1021) {  // Other planes have no slots.
    const std::string character = utf8_of(point);
    for (const std::int32_t page : {37, 939, 943, 1399}) check_tables(character, utf8, {page});
  }
}

TEST(QuickConversion, DecodesEveryCodeAsIcuDoes) {
  for (unsigned first = 0; first <= 0xFF; ++first) {
    for (const std::int32_t page : {37, 939, 1399}) check_tables(bytes_of({first}), {page}, utf8);
    const bool stands_alone = check_tables(bytes_of({first}), {943}, utf8);
    for (unsigned second = 0; second <= 0xFF; ++second) {
      const std::string pair = bytes_of({first, second});
      check_tables(pair, utf16_big, utf8);
      if (!stands_alone) check_tables(pair, {943}, utf8);
      if (first < 0x40 || second < 0x40) continue;  // EBCDIC's controls are no part of any double-byte code.
      for (const std::int32_t page : {939, 1399}) check_tables("\x0E" + pair + "\x0F", {page}, utf8);
    }
  }
}

TEST(QuickConversion, WidensEveryCharacterInARunAsIcuDoes) {
  std::string text;
  for (unsigned point = 0; point <= 0x10FFFF; point += point < 0x10000 ? 1 : 61) {
    if (point < 0xD800 || point > 0xDFFF) text += utf8_of(point);
  }
  for (const CodePage page : {utf16_big, utf16_little}) {
    EXPECT_TRUE(convert_by_table(text, utf8, page) == written_in(page, text));
  }
}

TEST(QuickConversion, DeclinesBadUtf8WhereverItStands) {
  for (const auto* bad : {"80", "C0 80", "C1 BF", "C3", "E0 80 80", "E0 9F BF", "ED A0 80", "ED BF BF", "E3 81",
                          "E3 41 81", "F0 8F BF BF", "F4 90 80 80", "FF"}) {
    for (const std::string_view good : {"a", "日"}) {
      for (int place = 0; place <= 20; ++place) {
        std::string text;
        for (int at = 0; at <= 20; ++at) text += at == place ? hex(bad) : std::string(good);
        SCOPED_TRACE(testing::PrintToString(text));
        EXPECT_FALSE(is_valid_utf8(text));
        for (const CodePage page : {utf16_big, {943}, {939}, {819}}) EXPECT_FALSE(convert_by_table(text, utf8, page));
      }
    }
  }
}

TEST(QuickConversion, SeesEachByteOfOtherwisePlainText) {
  for (std::size_t size = 1; size <= 17; ++size) {
    for (std::size_t place = 0; place < size; ++place) {
      for (const char odd : {'\x00', '\x1A', '\x1C', '\x7F', '\x80', '\xFF'}) {
        std::string text(size, 'a');
        text[place] = odd;
        EXPECT_EQ(is_valid_utf8(text), (odd & 0x80) == 0);
        for (const std::int32_t page : {819, 850}) EXPECT_TRUE(check_tables(text, {page}, utf8));
      }
    }
  }
}

class RandomText {
 public:
  // Runs of characters that the page has, many of them awkward. One text in four is then damaged.
  std::string in(CodePage page) {
    static const std::vector<std::string_view> alphabets[] = {
        {"a", "Z", "7", " ", "<"},
        {"\\", "~", "\n", "\u0085", "\x1A", "\x7F", "\x0E", "\x0F", "¥", "‾"},
        {"é", "ß", "æ", "¦", "µ", "€"},
        {"日", "本", "か", "ト", "ｱ", "\u301C", "\uFF5E", "\u2212", "\uE000"},
        {"か", "\u309A", "æ", "\u0300", "\u02E5", "\u02E9", "\uFEFF", "\uFFFE", "\uFFFD", "𠀋"}};
    std::string text;
    for (std::size_t runs = below(5); runs > 0; --runs) {
      const auto& alphabet = alphabets[below(2) == 0 ? 3 * below(2) : below(std::size(alphabets))];
      for (std::size_t left = below(below(4) == 0 ? 48 : 6); left > 0; --left) text += alphabet[below(alphabet.size())];
    }
    text = written_in(page, text);
    if (below(4) == 0) damage(text);
    return text;
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  void damage(std::string& text) {
    const std::size_t at = below(text.size() + 1);
    const std::string insertions[] = {"",         "\x0E",     "\x0F",
                                      "\x0E\x0F", "\xFF\xFE", std::string(1, static_cast<char>(random_()))};
    text.replace(at, below(2), insertions[below(std::size(insertions))]);
  }

  std::mt19937 random_{23};
};

// There are more pairs than a thread keeps tables for.
TEST(QuickConversion, AgreesWithIcuOnRandomTextUnderEachSetting) {
  const Settings choices[] = {
      {},
      {.newline = Newline::table, .refuse_substitution = true},
      {.newline = Newline::iso},
      {.tables = {{943, "cp932"}, {939, "ibm-1390"}, {37, "ibm-1047,swaplfnl"}, {1200, "UTF-16BE,version=1"}}},
  };
  const CodePage pages[] = {utf8, {37}, {819}, {939}, {943}, {1399}, utf16_big, {13488, true}};
  RandomText random;
  for (const Settings& choice : choices) {
    const tests::ScopedCcsidSettings settings(choice);
    std::size_t tried = 0, taken = 0;
    for (const CodePage from : pages) {
      for (const CodePage to : pages) {
        for (int count = 0; count < 60 && from.ccsid != to.ccsid; ++count, ++tried) {
          if (check_tables(random.in(from), from, to)) ++taken;
        }
      }
    }
    EXPECT_GT(taken, tried / 4);
  }
}

}  // namespace
}  // namespace psgate::ccsid
