#include <gmock/gmock.h>

#include "ccsid/convert.hpp"
#include "tests/support/ccsid_settings.hpp"
#include "tests/support/hex.hpp"

namespace psgate::ccsid {
namespace {

using tests::hex;
using tests::ScopedCcsidSettings;

TEST(Newline, NlFollowsThePolicyAndLfStaysLf) {
  const struct {
    Newline policy;
    std::int32_t target;
    std::string_view want;
  } cases[] = {
      {Newline::nl_to_lf, 819, "0A 0A"},      {Newline::nl_to_lf, 1208, "0A 0A"}, {Newline::nl_to_lf, 850, "0A 0A"},
      {Newline::nl_to_lf, 500, "15 25"},      {Newline::table, 819, "85 0A"},     {Newline::table, 1208, "C285 0A"},
      {Newline::iso, 819, "85 0A"},           {Newline::iso, 923, "85 0A"},       {Newline::iso, 850, "0A 0A"},
      {Newline::nl_to_lf, 1200, "000A 000A"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(testing::Message() << "policy " << static_cast<int>(c.policy) << " to " << c.target);
    const ScopedCcsidSettings settings({.newline = c.policy});
    for (const std::int32_t source : {37, 1047, 939}) {
      EXPECT_EQ(convert_exactly(hex("15 25"), {source}, {c.target}), hex(c.want));
    }
  }
}

TEST(Newline, LfGoesBackAsLf) { EXPECT_EQ(convert_exactly("\n", utf8, {1047}), hex("25")); }

TEST(Newline, OnlyTheTablePolicyBringsNlBack) {
  const auto round_trip = [] { return convert_exactly(convert_exactly(hex("15"), {37}, utf8).value(), utf8, {37}); };
  EXPECT_EQ(round_trip(), hex("25"));
  const ScopedCcsidSettings settings({.newline = Newline::table});
  EXPECT_EQ(round_trip(), hex("15"));
}

struct Loss {
  std::string_view name;
  std::string text;
  std::int32_t from, to;
  std::string_view want;
  std::size_t count;
};

std::vector<Loss> losses() {
  return {
      {"to EBCDIC", "A日本", 1208, 37, "C1 3F 3F", 2},
      {"to Latin-1", "€", 1208, 819, "1A", 1},
      {"to a PC page", "日", 1208, 850, "7F", 1},
      {"to 943", "한", 1208, 943, "FCFC", 1},
      {"to 930", "한", 1208, 930, "0E FEFE 0F", 1},
      {"surrogate pair", "😀", 1208, 819, "1A", 1},
      {"invisible characters", "\u200B\uFEFF\uFE0F", 1208, 819, "1A 1A 1A", 3},
      {"look-alike", "Ａ", 1208, 37, "3F", 1},
      {"bad single byte in 943", hex("41 80"), 943, 1208, "41 EFBFBD", 1},
      {"half a character", hex("41 93"), 943, 1208, "41 EFBFBD", 1},
      {"half a UTF-16 unit", hex("0041 00"), 1200, 1208, "41 EFBFBD", 1},
      {"bad on both sides counts once", hex("FF"), 1208, 819, "1A", 1},
      {"high byte in ASCII", hex("E9"), 367, 1208, "EFBFBD", 1},
  };
}

TEST(Substitution, IsCounted) {
  for (const Loss& loss : losses()) {
    SCOPED_TRACE(loss.name);
    const ScopedCcsidSettings settings;
    EXPECT_EQ(convert(loss.text, {loss.from}, {loss.to}).value(), hex(loss.want));
    EXPECT_EQ(settings.substituted(), loss.count);
  }
}

TEST(Substitution, IsRefusedOnRequest) {
  const ScopedCcsidSettings settings({.refuse_substitution = true});
  for (const Loss& loss : losses()) {
    const auto converted = convert(loss.text, {loss.from}, {loss.to});
    ASSERT_FALSE(converted) << loss.name;
    EXPECT_EQ(converted.error().fault, Fault::substitution_refused) << loss.name;
  }
  EXPECT_EQ(convert("é", utf8, {819}).value(), hex("E9"));
}

TEST(Substitution, IsNeitherMadeNorReportedByAnExactConversion) {
  const ScopedCcsidSettings settings;
  for (const Loss& loss : losses()) EXPECT_FALSE(convert_exactly(loss.text, {loss.from}, {loss.to})) << loss.name;
  EXPECT_EQ(convert("\uFFFD", utf8, {1200}).value(), hex("FFFD"));
  EXPECT_EQ(settings.substituted(), 0U);
}

TEST(Tables, AnOverrideReplacesAPagesTableUntilItIsWithdrawn) {
  const auto read = [] { return convert(hex("80"), {1252}, utf8).value() + convert(hex("8160"), {943}, utf8).value(); };
  EXPECT_EQ(read(), "€\u301C");
  {
    const ScopedCcsidSettings settings({.tables = {{1252, "ibm-1252"}, {943, "cp932"}}});
    EXPECT_EQ(read(), "\u0080\uFF5E");
  }
  EXPECT_EQ(read(), "€\u301C");
}

TEST(Tables, AnOverrideCanAddAPage) {
  const ScopedCcsidSettings settings({.tables = {{924, "ibm-1148"}}});
  EXPECT_EQ(convert_exactly("€", utf8, {924}), hex("9F"));
  EXPECT_TRUE(is_ebcdic(924));
}

TEST(Tables, AnUnknownTableIsRefusedAndChangesNothing) {
  for (const auto* table : {"no-such-table", ""}) {
    const auto configured = configure({.newline = Newline::table, .tables = {{37, table}}});
    ASSERT_FALSE(configured);
    EXPECT_THAT(configured.error(), testing::HasSubstr("CCSID 37"));
    EXPECT_EQ(convert_exactly(hex("15"), {37}, utf8), "\n");
  }
}

}  // namespace
}  // namespace psgate::ccsid
