#include "codec/name_value.hpp"

#include "codec/rfh.hpp"
#include "tests/codec/wire.hpp"

namespace psgate::codec {
namespace {

using Pairs = std::vector<NameValue>;

TEST(NameValues, Parse) {
  const std::pair<std::string_view, Pairs> cases[] = {
      {"", {}},
      {"   ", {}},
      {"  a   b c d ", {{"a", "b"}, {"c", "d"}}},
      {R"(a "b  c")", {{"a", "b  c"}}},
      {R"(a "a ""b""")", {{"a", R"(a "b")"}}},
      {R"("a b" "" c """")", {{"a b", ""}, {"c", "\""}}},
      {"a 1 A 2 a 3", {{"a", "1"}, {"A", "2"}, {"a", "3"}}},
      {"a b\tc", {{"a", "b\tc"}}},
      {R"(size 12")", {{"size", "12\""}}},
  };
  for (const auto& [text, want] : cases) {
    const auto parsed = parse_name_values(text).value();
    EXPECT_EQ(Pairs(parsed.begin(), parsed.end()), want) << text;
  }
}

TEST(NameValues, SyntaxErrorsHaveAPosition) {
  const std::pair<std::string_view, int> cases[] = {
      {"a", 0}, {"a b c  ", 4}, {R"(a "b)", 2}, {R"(a "b"")", 2}, {R"(a ")", 2}, {R"(a "b"c)", 5},
  };
  for (const auto& [text, position] : cases) {
    EXPECT_EQ(place_of(parse_name_values(text)), fmt::format("2335 MQRFH.NameValueString@{}", position)) << text;
  }
}

TEST(NameValues, AreQuotedOnlyWhereTheyMustBe) {
  EXPECT_EQ(write_name_values(Pairs{{"a", "b"}, {"c", ""}, {"d e", "f\"g"}}), R"(a b c "" "d e" "f""g")");
}

TEST(NameValueString, EndsAtANulAndIsInTheHeadersCodePage) {
  Rfh header;
  header.name_value_string = hex("81 40 0E 4562 0F 40 00 0E 7F");
  EXPECT_EQ(read_name_value_string(header, {785, 939}).value(), "a 日");
}

TEST(NameValueString, MayHaveNulsBetweenPairsAsIbmsJavaClassWritesIt) {
  using namespace std::string_literals;
  const std::pair<std::string, std::string> cases[] = {
      {"MQPSCommand RegSub\0MQPSTopic a\0MQPSTopic b  "s, "MQPSCommand RegSub MQPSTopic a MQPSTopic b"},
      {"MQPSCommand RegSub\0MQPSTopic a \"b"s, R"(MQPSCommand RegSub MQPSTopic "a ""b")"},
      {"MQPSCommand RegSub\0MQPSTopic \"a b\"\0\0"s, R"(MQPSCommand RegSub MQPSTopic "a b")"},
      {"MQPSCommand RegSub MQPSTopic a\0MQPSTopic stale"s, "MQPSCommand RegSub MQPSTopic a"},
      {"own pair\0stale bytes"s, "own pair"},
  };
  for (const auto& [written, read] : cases) {
    Rfh header;
    header.name_value_string = written;
    EXPECT_EQ(read_name_value_string(header, {273, 819}).value(), read);
  }
}

TEST(NameValueString, IsPaddedWithTheCodePagesBlankAfterEncoding) {
  EXPECT_EQ(make_rfh("a 日", {785, 939}).value().name_value_string, hex("81 40 0E 4562 0F 40 40"));
  EXPECT_EQ(make_rfh("a 日", {273, 943}).value().name_value_string, hex("61 20 93FA"));
}

}  // namespace
}  // namespace psgate::codec
