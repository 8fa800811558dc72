// What a filter on content makes of a body.
#include "broker/selector/esql/reading.hpp"
#include "broker/selector/subscription_filter.hpp"
#include "gateway/messages/fields/body.hpp"
#include "tests/codec/wire.hpp"
#include "tests/support/repeated.hpp"

namespace psgate::gateway::filter_language_test {
namespace {

using broker::SubscriptionFilter;
using broker::esql::FieldTree;
using testing::HasSubstr;
using tests::repeated;
using Filters = std::initializer_list<std::string_view>;

constexpr std::string_view order = R"(<?xml version="1.0"?><!-- an order -->
<Order id="17" xmlns:p="urn:price" xmlns:i="http://www.w3.org/2001/XMLSchema-instance">
  <Name>Smith &amp; S&#xF6;hne</Name><Total> 100.50 </Total><id>element</id><Paid>true</Paid>
  <Item><Price>1.10</Price><Count>3</Count></Item><Item><Price>20</Price><Count>1</Count></Item><Item/>
  <p:Net>90</p:Net><Due>2024-03-15T09:30:00+01:00</Due><ship-to>a<![CDATA[<b>]]>c</ship-to><Note i:nil="true"/>
  <Tax xmlns="urn:tax"><Rate>19</Rate></Tax><Rate xmlns:p="urn:other"><p:Net>7</p:Net></Rate><Off>5%</Off>
</Order>)";

broker::PropertyValue property(std::string_view name) {
  if (name == "colour") return "red";
  return name == "digits" ? "2" : broker::PropertyValue();
}

class Publication {
 public:
  explicit Publication(std::string_view body, std::string domain = {}, codec::Coding coding = {})
      : body_(body), domain_(std::move(domain)), content_([this, coding](broker::esql::Part part) {
          return part == broker::esql::Part::body ? fields::read_body(domain_, {{"", coding}, body_}) : FieldTree();
        }) {}

  // "true", "false", "unknown", or a failure's reason and text.
  std::string verdict(std::string_view filter) {
    const Result<bool> selected = selects(filter);
    if (!selected) return fmt::format("{} {}", static_cast<int>(selected.error().reason), selected.error().detail);
    return *selected ? "true" : selects(fmt::format("NOT ({}\n)", filter)).value() ? "false" : "unknown";
  }
  void expect(std::string_view wanted, Filters filters) {
    for (const std::string_view filter : filters) EXPECT_EQ(verdict(filter).substr(0, wanted.size()), wanted) << filter;
  }
  std::string why_not(std::string_view filter) {
    return SubscriptionFilter::compile(filter).value().why_not(property, content_);
  }

 private:
  Result<bool> selects(std::string_view filter) {
    return SubscriptionFilter::compile(filter).and_then(
        [&](const auto& one) { return one.selects(property, content_); });
  }

  std::string body_, domain_;
  broker::esql::Reading content_;
};

TEST(FilterLanguage, PathsFindElementsAndAttributes) {
  Publication xml(order);
  xml.expect("true", {"Body.Order.Name = 'Smith & Söhne'", "Body.Order.id = 17", "Body.Order.id[2] = 'element'",
                      "Body.Order.(XML.Element)id = 'element'", "Body.Order.(XMLNSC.Attribute)id = '17'",
                      "Body.Order.Item.Price = 1.1", "Body.Order.Item[2].Price = 20", "Body.Order.Item[<2].Count = 1",
                      "Body.Order.Item[<].Price IS NULL", "Body.Order.Item[3] = ''", "Body.Order.Item[4] IS NULL",
                      R"(Body.Order."ship-to" = 'a<b>c')", "Body.Order.Note IS NULL", "Body.Order IS NOT NULL",
                      "Root.XML.Order.id = 17 AND Root.XMLNSC.Order.id = 17", "Root.JSON.Data.id IS NULL",
                      "Body.order IS NULL", "Body.Order.xmlns:p IS NULL"});
}

TEST(FilterLanguage, NamespacesGoByPrefixOrByName) {
  Publication xml(order);
  xml.expect("true", {R"(Body.Order."p:Net" = 90)", "Body.Order.p:Net = 90", "Body.Order.*:Net = 90",
                      "Body.Order.{'urn:price'}:Net = 90", "Body.Order.Net IS NULL", "Body.Order.Tax.Rate = 19",
                      "Body.Order.Tax.{'urn:tax'}:Rate = 19", "Body.Order.{'urn:tax'}:Rate IS NULL",
                      "Body.Order.Rate.{'urn:other'}:Net = 7", "Body.Order.Rate.{'urn:price'}:Net IS NULL"});
}

TEST(FilterLanguage, TextIsCastToTheOtherOperandsType) {
  Publication xml(order);
  xml.expect("true", {"Body.Order.Total > 100",
                      "Body.Order.Total = 1.005E2",
                      "Body.Order.Total BETWEEN 100 AND 101",
                      "Body.Order.Total BETWEEN SYMMETRIC 101 AND 100",
                      "Body.Order.id IN (1, 17)",
                      "Body.Order.Paid",
                      "Body.Order.Paid = TRUE",
                      "Body.Order.Name > 'Smith'",
                      "Body.Order.id = '17  '",
                      "Body.Order.Item.Price * Body.Order.Item.Count = 3.3",
                      "Body.Order.id / 2 = 8",
                      "Body.Order.id / 2.0 = 8.5",
                      "-Body.Order.id = 0 - 0x11",
                      "Body.Order.Due = TIMESTAMP '2024-03-15 08:30:00'",
                      "Body.Order.Due > DATE '2024-03-15'",
                      "CAST(Body.Order.Due AS DATE) = DATE '2024-03-15'",
                      "Body.Order.id = X'17'",
                      R"(Body.Order.id = "0x17")",
                      "colour = 'red' AND digits = 2 AND Body.Order.Paid",
                      "Body.Order.id < Body.Order.Item.Count -- both are text"});
  xml.expect("false", {"Body.Order.Total = 100", "Body.Order.Total BETWEEN 101 AND 100", "Body.Order.id NOT IN (17)"});
}

TEST(FilterLanguage, WhatIsMissingOrCannotBeCastIsUnknown) {
  Publication xml(order);
  xml.expect("unknown", {"Body.None = 1", "Body.None <> 1", "Body.Order.Name > 1", "Body.Order.id / 0 = 1",
                         "Body.Order.id * 9223372036854775807 > 0", "Body.Order.id IN (1, NULL)", "Body.None LIKE '%'",
                         "Body.None = 1 AND TRUE", "Body.None = 1 OR FALSE", "Body.None || 'a' = 'a'"});
  xml.expect("true", {"Body.None = 1 OR TRUE", "(Body.None = 1) IS UNKNOWN", "(Body.None = 1) IS NOT TRUE"});
  xml.expect("false", {"Body.None = 1 AND FALSE"});
}

TEST(FilterLanguage, HasListsFunctionsAndChoices) {
  Publication xml(order);
  xml.expect("true",
             {"Body.Order.Name LIKE 'Smit%S_hne'",
              R"(Body.Order.Off LIKE '_\%')",
              "Body.Order.Off LIKE '5!%' ESCAPE '!'",
              "CARDINALITY(Body.Order.Item[]) = 3",
              "EXISTS(Body.Order.Note[]) AND NOT EXISTS(Body.Order.None[])",
              "FOR ANY Body.Order.Item[] AS i (i.Price > 10 AND i.Count = 1)",
              "FOR ALL Body.Order.None[] AS i (i = 1)",
              "UPPER(Body.Order.Name) = 'SMITH & SÖHNE'",
              "lower(Body.Order.Name) = 'smith & söhne'",
              "LENGTH(Body.Order.Name) = 13",
              "SUBSTRING(Body.Order.Name FROM 10 FOR 2) = 'öh'",
              "POSITION('hne' IN Body.Order.Name) = 11",
              "LEFT(Body.Order.Name, 2) || RIGHT(Body.Order.Name, 4) = 'Smöhne'",
              "TRIM(Body.Order.Total) = '100.50'",
              "TRIM(LEADING '1' FROM Body.Order.id) = '7'",
              "CONTAINS(Body.Order.Name, '&') AND STARTSWITH(Body.Order.Name, 'S') AND ENDSWITH(Body.Order.Name, 'e')",
              "ROUND(Body.Order.Total, 0) = 100 AND CEIL(Body.Order.Total) = 101 AND FLOOR(-Body.Order.Total) = -101",
              "ABS(-Body.Order.id) = 17 AND MOD(Body.Order.id, 5) = 2",
              "COALESCE(Body.None, Body.Order.id) = 17",
              "NULLIF(Body.Order.id, 17) IS NULL",
              "CASE Body.Order.id WHEN 1 THEN 'a' WHEN 17 THEN 'b' END = 'b'",
              "CASE WHEN Body.None = 1 THEN FALSE ELSE TRUE END",
              "CAST(Body.Order.Total AS FLOAT) = 100.5"});
  xml.expect("false", {"FOR ALL Body.Order.Item[] AS i (i.Price > 10)", "Body.Order.Name NOT LIKE 'S%'"});
}

TEST(FilterLanguage, ReadsJson) {
  Publication json(R"( {"a": {"n": 0.1, "big": 12345678901234567890123, "s": "x\n\u00e9", "e": 1e3},
                        "list": [1, {"k": true}, [-7]], "none": null, "odd key": "5", "Data": 2})");
  json.expect("true", {"Body.Data.a.n * 3 = 0.3", "Body.a.n = 0.1", "Root.JSON.Data.a.e = 1000", "Body.a.s = 'x\né'",
                       "Body.a.big = 12345678901234567890123", "Body.a.big <> 12345678901234567890124",
                       "Body.list.Item = 1", "Body.list.Item[2].k", "Body.list.Item[3].Item = -7",
                       "CARDINALITY(Body.list.Item[]) = 3", "Body.none IS NULL AND EXISTS(Body.none[])",
                       R"(Body."odd key" = 5)", "Body.Data.Data = 2", "Root.XML.a IS NULL"});
  Publication("[4, 5]").expect("true", {"Body.Item[2] = 5"});
  Publication("12", "JSON").expect("true", {"Body.Data = 12"});
}

TEST(FilterLanguage, ReadsJmsMapsInBothStylesAndStreams) {
  for (const char* map :
       {R"(<map><elt name="n" dt='i4'>10</elt><elt name="m" dt='r8'>9.5</elt><elt name="s">a</elt>
                             <elt name="z" xsi:nil='true'></elt><elt name="b" dt='bin.hex'>0A</elt></map>)",
        "<map><n dt='i4'>10</n><m dt='r8'>9.5</m><s>a</s><z xsi:nil='true'/><b dt='bin.hex'>0A</b></map>"}) {
    Publication(map, "jms_map")
        .expect("true", {"Body.map.n > Body.map.m", "Body.s = 'a'", "Root.JMSMap.map.z IS NULL", "Body.b = X'0a'"});
  }
  Publication("<stream><elt dt='boolean'>1</elt><elt>&#xD83D;&#xDEA9;</elt></stream>", "jms_stream")
      .expect("true", {"Body.stream.elt AND Body.stream.elt[2] = '🚩'"});
}

TEST(FilterLanguage, ReadsTheNulsThatJmsLeavesInAMapOrAStream) {
  const std::string nul(1, '\0');
  Publication("<map><elt name=\"c\" dt='char'>" + nul + "</elt><elt name=\"s\">a" + nul +
                  "b</elt><elt name=\"n\" dt='i4'>7</elt></map>" + nul,
              "jms_map")
      .expect("true", {"Body.n = 7", "LENGTH(Body.c) = 1", "LENGTH(Body.s) = 3", "Body.c < '!'", "Body.s LIKE 'a_b'"});
  Publication("<stream><elt>" + nul + "</elt><elt dt='i4'>7</elt></stream>", "jms_stream")
      .expect("true", {"Body.elt[2] = 7"});
}

TEST(FilterLanguage, ReadsABodyInItsOwnCodePage) {
  for (const codec::Coding coding : {codec::Coding{273, 1208}, {785, 930}, {546, 943}, {546, 1200}, {273, 1200}}) {
    for (const std::string& text :
         {std::string("\n<a>梨</a>\0\0", 13), R"({"a": "梨", "b": ")" + repeated("梨", 999) + "\"}"}) {
      EXPECT_EQ(Publication(codec::encode_text(text, coding).value(), "", coding).verdict("Body.a = '梨'"), "true")
          << coding.ccsid;
    }
  }
  Publication("\xEF\xBB\xBF<a>1</a>").expect("true", {"Body.a = 1"});
}

TEST(FilterLanguage, AMalformedBodyIsAFaultOnlyIfItsDomainIsNamed) {
  for (const auto& [body, domain] : {std::pair("<a><b></a>", "xml"),
                                     {"<a/><a/>", "xmlns"},
                                     {"<a/>text", "XMLNSC"},
                                     {"text", "xml"},
                                     {"[INFO] started", "json"},
                                     {R"({"a": 1} 2)", "json"},
                                     {"<list", "jms_map"}}) {
    Publication(body).expect("true", {"Body.a IS NULL"});
    Publication(body, domain).expect("2554 the body is not", {"Body.a IS NULL"});
  }
  Publication("<a>1</a>", "blob").expect("true", {"Body.a IS NULL"});
  Publication("", "xml").expect("true", {"Body.a IS NULL"});
  Publication("<a", "xml").expect("true", {"colour = 'red' OR Body.a = 1"});
}

TEST(FilterLanguage, ReadsNoDtd) {
  Publication("<!DOCTYPE a [<!ENTITY e 'text'>]><a>&e;</a>").expect("2554 the body has a DOCTYPE", {"Body.a = 'text'"});
}

TEST(FilterLanguage, ReadsABodyUpToEachLimit) {
  const auto expect_limit = [](std::size_t limit, std::string_view refusal, const auto& body_of) {
    Publication(body_of(limit)).expect("true", {"Body.z IS NULL"});
    EXPECT_THAT(Publication(body_of(limit + 1)).verdict("Body.z IS NULL"), HasSubstr(refusal));
  };
  expect_limit(64, "2554 the body nests", [](std::size_t n) { return repeated("<a>", n) + repeated("</a>", n); });
  expect_limit(64, "2554 the body nests", [](std::size_t n) { return repeated("[", n) + repeated("]", n); });
  expect_limit(200'000, "200000 fields", [](std::size_t n) { return "<a b='1'>" + repeated("<c/>", n - 2) + "</a>"; });
  expect_limit(200'000, "200000 fields", [](std::size_t n) { return "[" + repeated("1,", n - 2) + "1]"; });
  expect_limit(4 << 20, "at most 4194304", [](std::size_t n) { return "<a/>" + std::string(n - 4, ' '); });
  Publication(std::string(5 << 20, 'x')).expect("true", {"Body.z IS NULL"});
}

TEST(FilterLanguage, ACostlyFilterFailsAndLeavesACheapOneItsWork) {
  Publication xml("<a><b>" + std::string(1 << 20, 'x') + "</b>" + repeated("<c/>", 100) + "</a>");
  xml.expect("2554 the filters have used up", {"FOR ALL Body.a.c[] AS c (NOT CONTAINS(Body.a.b, 'y'))"});
  xml.expect("true", {"CARDINALITY(Body.a.c[]) = 100"});
}

TEST(FilterLanguage, RefusesWhatIsWrongOrLacking) {
  Publication xml(order);
  xml.expect("2459", {"Body.a ==", "Body.a = 'x", "Body.* = 1", "Body.a[LAST] = 1", "Body.a[0] = 1", "Body.a[] = 1",
                      "Body.a + 1", "Body.a = Environment.b", "Body.a = DATE '2023-02-29'", "LENGTH(Body.a, 1) = 1",
                      "Body.a = 1 /* open", "UPPER(colour) = 'RED'", "colour > 'a'", "Body.a = 1x"});
  xml.expect("2551", {"Body.a < CURRENT_DATE", "SQRT(Body.a) = 1", "Root.MQPCF.a = 1", "Body.a LIKE Body.b",
                      "Body.a[n] = 1", "Body.a - DATE '2024-01-01' > 1"});
  const auto nested = [](std::size_t depth) { return repeated("(", depth) + "Body.a IS NULL" + repeated(")", depth); };
  xml.expect("true", {nested(64), "Body.Order.id = 17" + repeated("+0", 5000)});
  xml.expect("2459", {nested(65), nested(5000), "Body.a = 1" + repeated("+0", 40'000),
                      "Body.a LIKE '%" + repeated("a_", 129) + "%'"});
}

TEST(FilterLanguage, ASelectorKeepsItsMeaning) {
  Publication xml(order);
  xml.expect("false", {"digits = 2", "colour = 'red '", "digits = 2 AND Root.MQMD.None IS NULL"});
  xml.expect("true", {"010 = 8", "1--1 = 2", "Body IS NULL", "Environment.a IS NULL", "colour <> 'Body.a'"});
}

TEST(FilterLanguage, SaysWhichConditionFailedAndWhatItSaw) {
  Publication xml(order);
  EXPECT_EQ(xml.why_not("Body.Order.Paid AND Body.Order.id > 20"),
            "Body.Order.id > 20 is false: Body.Order.id is '17'");
  EXPECT_EQ(xml.why_not("Body.order.id = 1"),
            "Body.order.id = 1 is unknown: Body.order.id is missing, since where order should be, there is 'Order'");
  EXPECT_THAT(xml.why_not("Body.Order.Off > 1"), HasSubstr("'5%' cannot be compared with 1"));
  EXPECT_THAT(xml.why_not("Body.Order.Item[9] = 1"), HasSubstr("there are fewer than 9 fields named Item"));
  EXPECT_THAT(xml.why_not("Root.JSON.a = 1"), HasSubstr("the body is XML"));
  EXPECT_THAT(Publication("<a><b></a>").why_not("Body.a = 1"), HasSubstr("not well-formed XML at byte 8"));
  EXPECT_THAT(Publication("text").why_not("Body.a = 1"), HasSubstr("neither XML nor JSON"));
}

}  // namespace
}  // namespace psgate::gateway::filter_language_test
