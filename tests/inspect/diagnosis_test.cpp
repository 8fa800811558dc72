// Bytes that contradict their label, damaged folders, and properties that are listed apart.
#include "codec/inspect/rewrite.hpp"
#include "codec/writer.hpp"
#include "tests/codec/dump_forms.hpp"
#include "tests/inspect/views.hpp"

namespace psgate::codec::inspect {
namespace {

using namespace wire;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Inspection of_file(const std::string& name) { return inspect(tests::read_one(tests::dump_file(name))); }
Inspection with_md(const Message& message) { return inspect({.md = Md{.next = message.label}, .data = message.data}); }

std::vector<std::string> warnings_for(std::string_view text, Coding written, Coding label) {
  return with_md({{"MQSTR", label}, encode_text(text, written).value()}).warnings;
}

TEST(Diagnosis, SaysWhatMislabelledTextLooksLike) {
  EXPECT_THAT(of_file("utf8-mislabel.txt").warnings,
              ElementsAre("the body is labelled CCSID 1252, but looks like UTF-8"));
  const struct {
    std::string_view text;
    Coding written, label;
    std::string looks;
  } cases[] = {{"café", {}, {273, 819}, "UTF-8"},
               {"café", {}, {785, 500}, "UTF-8"},
               {"注文を発送しました", {}, {273, 943}, "UTF-8"},
               {"an order was sent.", {}, {273, 1200}, "UTF-8"},
               {"ORDER SENT", {}, {785, 37}, "ASCII"},
               {"ORDER 4471 SHIPPED", {785, 37}, {273, 819}, "EBCDIC"},
               {"00012345", {785, 37}, {273, 1252}, "EBCDIC"},
               {"Grüße", {546, 1200}, {273, 1200}, "UTF-16 in the other byte order"},
               {"Привет", {273, 1200}, {546, 1200}, "UTF-16 in the other byte order"},
               {"order", {546, 1200}, {273, 1208}, "little-endian UTF-16"},
               {"order", {273, 1200}, {273, 819}, "big-endian UTF-16"}};
  for (const auto& c : cases) {
    EXPECT_THAT(warnings_for(c.text, c.written, c.label), ElementsAre(HasSubstr("looks like " + c.looks))) << c.text;
  }
}

TEST(Diagnosis, KnowsUtf8ThatIsCutInACharacterAndSaysSoWhenConverting) {
  const Message cut{{"MQSTR", {273, 819}}, "Señor Mu\xC3"};
  EXPECT_THAT(with_md(cut).warnings, ElementsAre(HasSubstr("looks like UTF-8")));
  EXPECT_THAT(rewrite({cut.label, cut.data}, {.ccsid = 1208}).value().losses,
              ElementsAre(HasSubstr("looks like UTF-8")));
}

TEST(Diagnosis, TrustsTextThatAgreesWithItsLabel) {
  const std::pair<std::string_view, Coding> cases[] = {
      {"Señor Ángel", {273, 1252}}, {"plain", {273, 819}},  {"Grüße", {546, 1200}},  {"一个订单已发货", {273, 1200}},
      {"Привет", {546, 1200}},      {"Grüße", {273, 1208}}, {"模式", {273, 1386}},   {"注文です", {273, 943}},
      {"...---...", {785, 500}},    {"ORDER 1", {785, 37}}, {"шустрых", {273, 1251}}};
  for (const auto& [text, coding] : cases) EXPECT_THAT(warnings_for(text, coding, coding), IsEmpty()) << text;
}

TEST(Diagnosis, FindsAFormatInTheOtherCharacterFamily) {
  const Inspection inspection = of_file("ascii-format.txt");
  ASSERT_EQ(inspection.faults.size(), 1U);
  EXPECT_EQ(place_of(inspection.faults[0].error), "2110 MQRFH2.Format@20");
  const auto names_it = HasSubstr("'MQSTR' in ASCII, but the header is in EBCDIC");
  EXPECT_THAT(text_of(inspection), AllOf(names_it, HasSubstr("BATCH DONE")));
  EXPECT_THAT(rewrite({inspection.label, inspection.source.data}, {.ccsid = 1208}).value().losses,
              ElementsAre(names_it));

  Message letter = dlh(aix, text(aix, "body"));
  letter.data.replace(116, 8, text(mainframe, "MQSTR   ").data);
  EXPECT_EQ(place_of(with_md(letter).faults.at(0).error), "2110 MQDLH.Format@116");
  const Bytes md = write(Md{}, mainframe).value().replace(32, 8, "MQSTR   ");
  EXPECT_EQ(inspect(tests::read_one(md)).faults.at(0).error.field, "MQMD.Format");
}

TEST(Diagnosis, ListsWhatIbmsClientWritesWithNoFinding) {
  for (const auto& [file, shown] :
       {std::pair{"dollar.txt", "span_$dash$_id"}, {"surrogate.txt", "'thanks \U0001F44D'"}}) {
    const Inspection inspection = of_file(file);
    EXPECT_TRUE(inspection.faults.empty());
    EXPECT_THAT(inspection.warnings, IsEmpty());
    EXPECT_THAT(text_of(inspection), AllOf(HasSubstr(shown), HasSubstr("'north'")));
  }
}

TEST(Diagnosis, ShowsTheNeighboursOfAnUnreadableElement) {
  const Message message = rfh2(aix, {"<usr><a>1</a><b>x & y</b><c>3</c></usr>"}, text(aix, "body"));
  const Inspection inspection = with_md(message);
  EXPECT_EQ(inspection.faults.size(), 1U);
  EXPECT_THAT(text_of(inspection), AllOf(testing::ContainsRegex("a +'1'\n +c +'3'"), HasSubstr("x & y")));
  EXPECT_THAT(json_of(inspection), HasSubstr(R"({"name":"c","value":"3"}],"xml":"<usr>)"));
  EXPECT_EQ(composed(json_of(inspection)), message.data);
}

TEST(ListedProperties, GoIntoAnRfh2BehindTheDeadLetterHeader) {
  const Message letter = dlh(aix, text(aix, "body"));
  const DumpedMessage listed{.properties = {{"colour", "'red'"},
                                            {"JMSDestination", "'queue:///Q'"},
                                            {"n", "3"},
                                            {"ok", "TRUE"},
                                            {"app.order.id", "X'0F'"}},
                             .data = letter.data};
  const Rewritten whole = with_listed_properties(listed, letter.label).value();
  const Inspection inspection = with_md({whole.label, whole.data});
  ASSERT_EQ(inspection.parts.size(), 3U);
  std::string folders;
  for (const Folder& folder : inspection.parts[1].folders.value()) folders += trim_padding(folder.xml);
  EXPECT_EQ(folders,
            "<usr><colour>red</colour><n dt='i4'>3</n><ok dt='boolean'>1</ok></usr><jms><Dst>queue:///Q</Dst></jms>"
            "<app content='properties'><order><id dt='bin.hex'>0F</id></order></app>");
  EXPECT_EQ(inspection.parts[2].text, "body");
  EXPECT_THAT(with_listed_properties({.properties = {{"a b", "1"}}}, {}).error().detail, HasSubstr("cannot hold"));
}

}  // namespace
}  // namespace psgate::codec::inspect
