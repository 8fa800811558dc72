// Topic patterns and selectors, with no broker around them.
#include <fmt/ranges.h>

#include <random>
#include <span>

#include "broker/pubsub/pattern_index.hpp"
#include "broker/selector/selector.hpp"
#include "tests/broker/naive_match.hpp"
#include "tests/support/reasons.hpp"
#include "tests/support/repeated.hpp"

namespace psgate::broker {
namespace {

bool matches(const Pattern& pattern, std::string_view topic) {
  PatternIndex index;
  index.insert(pattern, 1);
  std::vector<PatternIndex::Key> keys;
  index.match(topic, keys);
  return keys.size() == 1;
}

using tests::repeated;

TEST(Patterns, FollowTheManual) {
  using enum Wildcards;
  const struct {
    Pattern pattern;
    std::string_view topic;
    bool want;
  } cases[] = {
      {{"USA/#"}, "USA", true},
      {{"x/#/y"}, "x/y", true},
      {{"x/#/y"}, "x/a/y/60", false},
      {{"USA#"}, "USA1", false},
      {{"a/+"}, "a", false},
      {{"a/+/b"}, "a//b", true},
      {{"a/b"}, "/a/b", false},
      {{"a/b"}, "a/b/", false},
      {{"a*"}, "ab", false},
      {{"#/+", levels, 2}, "a/b", false},
      {{"#/+", levels, 2}, "#/b", true},
      {{"a*", characters}, "a/b/c", true},
      {{"ABC?D", characters}, "ABC*D", true},
      {{"ABC%*D", characters}, "ABCxD", false},
      {{"柔?", characters}, "柔道", true},
      {{"%*/?", characters, 3}, "%*/a", true},
  };
  for (const auto& c : cases) EXPECT_EQ(matches(c.pattern, c.topic), c.want) << c.pattern.text << " on " << c.topic;
}

TEST(Patterns, AgreeWithANaiveMatcherAsTheyComeAndGo) {
  std::mt19937 random(1414);
  const auto text_of = [&](const std::vector<std::string_view>& pieces, std::string_view between) {
    std::string text(pieces[random() % pieces.size()]);
    for (auto more = random() % 4; more > 0; --more) text.append(between).append(pieces[random() % pieces.size()]);
    return text;
  };
  PatternIndex index;
  std::map<PatternIndex::Key, std::pair<std::string, Wildcards>> patterns;
  for (int round = 0; round < 1500; ++round) {
    const PatternIndex::Key key = random() % 40;
    auto& [text, scheme] = patterns[key];
    if (!text.empty()) index.erase({text, scheme}, key);
    scheme = random() % 2 == 0 ? Wildcards::levels : Wildcards::characters;
    do {
      text = scheme == Wildcards::levels ? text_of({"a", "b", "", "#", "+", "a#", "*"}, "/")
                                         : text_of({"a", "b", "/", "*", "?", "%*", "%%", "#"}, "");
    } while (text.empty());
    index.insert({text, scheme}, key);

    const std::string topic = text_of({"a", "b", "", "ab", "#", "*", "%"}, "/");
    std::vector<PatternIndex::Key> found, wanted;
    index.match(topic, found);
    std::ranges::sort(found);
    for (const auto& [number, pattern] : patterns) {
      const bool by_level = pattern.second == Wildcards::levels;
      if (by_level ? levels_match(pattern.first, topic) : characters_match(pattern.first, topic)) {
        wanted.push_back(number);
      }
    }
    ASSERT_EQ(found, wanted) << topic;
  }
}

// A matcher that backtracks would not finish these, and one that recurses would run out of stack.
TEST(Patterns, HostileOnesFinish) {
  EXPECT_FALSE(matches({repeated("*a", 100) + "b", Wildcards::characters}, repeated("a", 400)));
  EXPECT_FALSE(matches({repeated("#/a/", 100) + "b"}, repeated("a/", 400)));
  EXPECT_TRUE(matches({repeated("?", longest_text), Wildcards::characters}, repeated("a", longest_text)));
}

// "true", "false", "unknown" or the reason code.
std::string verdict(const std::string& text) {
  static const std::map<std::string_view, PropertyValue> properties{{"n", std::int64_t{5}},
                                                                    {"x", 2.5},
                                                                    {"yes", true},
                                                                    {"s", std::string("it's 5%")},
                                                                    {"two", std::string("2")},
                                                                    {"名前", std::string("柔道")},
                                                                    {"long", repeated("a", 300)},
                                                                    {"id", ByteString{"/\x1C"}}};
  const PropertyLookup lookup = [](std::string_view name) {
    return properties.contains(name) ? properties.at(name) : PropertyValue();
  };
  const auto selector = Selector::compile(text);
  if (!selector) return as_text(selector.error().reason);
  if (selector->selects(lookup)) return "true";
  return Selector::compile("NOT (" + text + ")").value().selects(lookup) ? "false" : "unknown";
}

void expect_all(std::string_view want, std::initializer_list<const char*> texts) {
  for (const char* text : texts) EXPECT_EQ(verdict(text), want) << text;
}

bool is_like(std::span<const std::string_view> text, std::span<const std::string_view> pattern) {
  if (pattern.empty()) return text.empty();
  if (pattern[0] == "%")
    return is_like(text, pattern.subspan(1)) || (!text.empty() && is_like(text.subspan(1), pattern));
  return !text.empty() && (pattern[0] == "_" || pattern[0] == text[0]) && is_like(text.subspan(1), pattern.subspan(1));
}

TEST(Selectors, LikeAgreesWithANaiveMatcher) {
  std::mt19937 random(16);
  const auto some_of = [&](const std::vector<std::string_view>& pieces) {
    std::vector<std::string_view> chosen(random() % 9);
    for (auto& piece : chosen) piece = pieces[random() % pieces.size()];
    return chosen;
  };
  for (int round = 0; round < 20'000; ++round) {
    const auto text = some_of({"a", "a", "b", "柔"}), pattern = some_of({"a", "b", "柔", "%", "%", "_"});
    const std::string whole_text = fmt::to_string(fmt::join(text, "")), whole = fmt::to_string(fmt::join(pattern, ""));
    ASSERT_EQ(LikePattern(whole, "").matches(whole_text), is_like(text, pattern)) << whole_text << " LIKE " << whole;
  }
}

// A matcher that went back would need hours for these.
TEST(Selectors, LikeReadsTheTextOnce) {
  const std::string text(1'000'000, 'a');
  for (const std::string& part : {repeated("a", 100'000) + "b", repeated("a_", 127) + "ab"}) {
    for (const char* end : {"", "%"}) {
      const LikePattern pattern("%" + part + end, "");
      EXPECT_FALSE(pattern.matches(text));
      EXPECT_TRUE(pattern.matches(text + "b"));
    }
  }
}

TEST(Selectors, Compare) {
  expect_all("true", {"", " ", "yes", "n = 5", "n <> 4", "n >= 5.0", "x < n", "yes = TRUE", "s = 'it''s 5%'",
                      "id = \"0x2f1C\"", "n between 5 and 6", "n NOT BETWEEN 6 AND 7", "two IN ('3', '2')",
                      "two NOT IN ('3')", "N IS NULL", "n IS NOT NULL"});
  expect_all("false", {"n > 5", "n BETWEEN 6 AND 4", "n NOT BETWEEN 5 AND 5", "id = \"0x002F1C\"", "n IS NULL"});
}

TEST(Selectors, FindUnlikeTypesNeitherEqualNorOrdered) {
  expect_all("false", {"two > 1", "two = 2", "two <> 2", "yes = 1", "n LIKE '5'", "n IN ('5')", "two BETWEEN 1 AND 3",
                       "two NOT BETWEEN 3 AND 4"});
}

TEST(Selectors, DoNotSelectANumberByWhatItIsNotAsAString) {
  for (const char* text : {"n NOT IN ('foo')", "n NOT LIKE 'f%'", "yes NOT IN ('true')"})
    EXPECT_NE(verdict(text), "true") << text;
  expect_all(as_text(Reason::selector_syntax_error), {"'a' > 'b'", "1 + TRUE = 2"});
}

TEST(Selectors, ThatCompareLiteralsOfUnlikeTypesAreRefusedUnlessTheyAreStored) {
  const Selector stored = Selector::compile("TRUE = 0").value();
  EXPECT_EQ(tests::reason_of(stored.check_new()), Reason::selector_syntax_error);
}

TEST(Selectors, Calculate) {
  expect_all("true", {"1 + 2 * n = 11", "(1 + 2) * -n = -15", "n - 2 - 1 = 2", "n / 2 = 2", "n / 2. = x", "7E3 = 7000",
                      "25e-1 = x", ".5 < 1", "0x1F = 31", "010 = 8", "5L = n", "9223372036854775807 + 1 < 0",
                      "-9223372036854775808 / -1 < 0", "9007199254740993 > 9007199254740992", "yes OR yes AND n = 0",
                      "NOT n = 0 AND yes"});
}

TEST(Selectors, HaveThreeTruthValues) {
  expect_all("unknown", {"gone", "gone = 1", "gone <> 1", "gone + 1 > 0", "NOT gone = 1", "gone AND yes",
                         "gone OR n = 0", "gone NOT LIKE 'a'", "gone NOT IN ('a')", "gone NOT BETWEEN 1 AND 2",
                         "n BETWEEN 1 AND gone", "n NOT BETWEEN 1 AND gone", "n / 0 = 1"});
  expect_all("true", {"gone OR yes", "yes OR gone", "n NOT BETWEEN 6 AND gone"});
  expect_all("false", {"gone AND n = 0", "n = 0 AND gone", "n BETWEEN 6 AND gone"});
}

TEST(Selectors, MatchWithLike) {
  expect_all("true", {"s LIKE '%'", "s LIKE 'i_''%5%'", "s LIKE '%!%' ESCAPE '!'", "名前 LIKE '柔_'", "s NOT LIKE ''"});
  expect_all("false", {"s LIKE 'it'", "two LIKE '2_'", "two LIKE '!_' ESCAPE '!'", "s LIKE 'IT%'"});
  EXPECT_EQ(verdict("long LIKE '" + repeated("%a", 100) + "b'"), "false");
}

TEST(Selectors, RefuseBadSyntax) {
  expect_all(as_text(Reason::selector_syntax_error), {"n == 5",
                                                      "n != 5",
                                                      "yes && yes",
                                                      "1 < n < 9",
                                                      "n IS 3",
                                                      "n =",
                                                      "(yes",
                                                      "yes)",
                                                      "s = 'a",
                                                      "s = \"a\"",
                                                      "id = \"0x1\"",
                                                      "id = \"",
                                                      "s < 'a'",
                                                      "5",
                                                      "n + 1",
                                                      "n = 08",
                                                      "n = 1e999",
                                                      "n NOT 1",
                                                      "n = 99999999999999999999",
                                                      "s IN ()",
                                                      "s IN (1)",
                                                      "s LIKE s",
                                                      "s LIKE 'a' ESCAPE 'ab'",
                                                      "n = NULL",
                                                      "yes yes"});
  EXPECT_EQ(verdict("Body.price > 1"), as_text(Reason::selection_not_available));
}

TEST(Selectors, LimitLengthAndNestingButNotChains) {
  EXPECT_EQ(verdict(repeated("(", 64) + "yes" + repeated(")", 64)), "true");
  EXPECT_EQ(verdict(repeated("(", 65) + "yes" + repeated(")", 65)), as_text(Reason::selector_syntax_error));
  EXPECT_EQ(verdict(repeated("NOT ", 2000) + "yes"), as_text(Reason::selector_syntax_error));
  EXPECT_EQ(verdict(repeated("-", 9000) + "n = 5"), as_text(Reason::selector_syntax_error));
  EXPECT_EQ(verdict(repeated("1+", 2000) + "n = 2005"), "true");
  EXPECT_EQ(verdict("yes" + repeated(" ", longest_text - 3)), "true");
  EXPECT_EQ(verdict("yes" + repeated(" ", longest_text - 2)), as_text(Reason::selector_syntax_error));
}

}  // namespace
}  // namespace psgate::broker
