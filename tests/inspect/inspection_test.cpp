#include "codec/inspect/rewrite.hpp"
#include "tests/inspect/views.hpp"

namespace psgate::codec::inspect {
namespace {

using namespace wire;
using testing::HasSubstr;
using testing::Not;

// As from a listing, which gives the MQMD and the length.
Inspection listed(const Message& message, std::optional<std::size_t> size = {}) {
  return inspect(
      {.md = Md{.next = message.label}, .data = message.data, .declared_size = size.value_or(message.data.size())});
}
Inspection bare(const Bytes& bytes) { return inspect({.data = bytes}); }

std::string replaced(std::string text, std::string_view before, std::string_view after) {
  return text.replace(text.find(before), before.size(), after);
}

const Message publication = rfh2(
    aix, {"<psc><Command>Publish</Command><Topic>a/b</Topic></psc>", "<usr><n dt='i4'>7</n></usr>"}, text(aix, "body"));

TEST(Inspecting, ReadsEveryStructureInEveryCodingAndComposesItAgain) {
  for (const Coding coding : every_coding) {
    const Message body = text(coding, "body");
    std::vector<std::pair<Message, std::string>> cases = {
        {rfh1(coding, "a \"b c\" ", body), "'b c'"},
        {rfh2(coding, {"<usr><z xsi:nil=\"true\"/></usr>"}, body), "null"},
        {dlh(coding, body), "2053 (MQRC_Q_FULL)"},
        {trigger(coding), "A trigger: start"},
        {pcf(coding, mqcmd_register_subscriber,
             {cfst(coding, mqcacf_topic, "some topic"),
              cfin(coding, mqiacf_registration_options, reg_options::correl_as_id | reg_options::new_pubs_only)}),
         "17 (CorrelAsId, NewPubsOnly)"}};
    for (const char* format : {"MQHMDE", "MQXMIT", "MQHEPCF", "MQCICS", "MQIMS", "MQHWIH", "MQHREF"}) {
      cases.emplace_back(header(format, coding, body), "\n  body\n");
    }
    for (const auto& [message, shown] : cases) {
      SCOPED_TRACE(testing::PrintToString(message));
      for (const Inspection& inspection : {listed(message), bare(message.data)}) {
        EXPECT_TRUE(inspection.faults.empty());
        EXPECT_EQ(inspection.label.format, message.label.format);
        EXPECT_THAT(text_of(inspection), HasSubstr(shown));
        EXPECT_EQ(composed(json_of(inspection)), message.data);
      }
    }
  }
}

TEST(Inspecting, SaysWhatItInferredAndEndsWithTheCommand) {
  EXPECT_TRUE(listed(publication).inferred.empty());
  const std::string text = text_of(bare(
      rfh1(mainframe, "MQPSCommand RegSub MQPSTopic a/* MQPSQName Q MQPSRegOpts Pers   ", nothing(mainframe)).data));
  EXPECT_THAT(text, HasSubstr("Inferred: Format MQHRF,"));
  EXPECT_THAT(text, HasSubstr("Inferred: CCSID 500: the text is EBCDIC"));
  EXPECT_THAT(text, testing::EndsWith("RFH1 RegSub: subscribe queue Q to 'a/*', with Pers.\n"));
}

TEST(Inspecting, NamesConstantsAndReadsJmsAndImsBodies) {
  const std::string md = text_of(
      inspect({.md = Md{.report = report_options::exception | mqro_coa_with_data | report_options::pass_correl_id,
                        .msg_type = msg_types::report,
                        .feedback = mqfb_coa,
                        .put = {mqat_java}}}));
  for (const char* name : {"MQRO_EXCEPTION + MQRO_COA_WITH_DATA + MQRO_PASS_CORREL_ID", "4 (MQMT_REPORT)",
                           "259 (MQFB_COA)", "28 (MQAT_JAVA)"}) {
    EXPECT_THAT(md, HasSubstr(name));
  }
  EXPECT_THAT(text_of(listed(pcf(aix, mqcmd_inquire_q, {cfin(aix, mqia_q_type, mqqt_alias)}))),
              testing::ContainsRegex("MQIA_Q_TYPE \\(20\\) +3 \\(MQQT_ALIAS\\)"));
  const Message map =
      rfh2(aix, {"<mcd><Msd>jms_map</Msd></mcd>"}, text(aix, "<map><elt name=\"k\" dt='boolean'>1</elt></map>"));
  EXPECT_THAT(text_of(listed(map)), HasSubstr("'1' [name='k'] (boolean)"));
  EXPECT_THAT(text_of(listed({{"MQIMSVS", aix}, hex("0006 0000") + "hi"})), testing::ContainsRegex("Segment1 +'hi'"));
}

TEST(Inspecting, MarksAFaultAndGivesItsReasonAndCause) {
  const std::string text = text_of(listed({{"MQHRF2", intel}, publication.data}));
  EXPECT_THAT(text, HasSubstr("Malformed: MQRFH2.Version at byte 4: expected 2 but found 33554432"));
  EXPECT_THAT(text, HasSubstr("MQ would give MQRC_RFH_ERROR (2334)"));
  EXPECT_THAT(text, HasSubstr("Likely cause: its integers make sense only in the other byte order"));
  EXPECT_THAT(text, HasSubstr("  0  52 46 48 20 00 00 00 02 "));
  EXPECT_THAT(text, HasSubstr("\n" + std::string(24, ' ') + "^^ ^^ ^^ ^^\n"));
  EXPECT_THAT(listed({{"MQDEAD", aix}, publication.data}).faults.at(0).cause, HasSubstr("but these bytes are MQHRF2"));
  EXPECT_THAT(listed({{"MQHRF2", mainframe}, publication.data}).faults.at(0).cause,
              HasSubstr("the header is in ASCII"));
  EXPECT_EQ(place_of(listed(dlh(aix, rfh1(aix, "MQPSCommand Publish ", nothing(aix)))).faults.at(0).error),
            "2339 Topic@204");
}

TEST(Inspecting, DoesNotTakeAParameterInTheWrongByteOrderForACut) {
  const Fault fault = bare(pcf(intel, mqcmd_inquire_q, {cfin(aix, mqia_q_type, mqqt_alias)}).data).faults.at(0);
  EXPECT_EQ(fault.kind, Fault::Kind::malformed);
  EXPECT_THAT(fault.cause, HasSubstr("other byte order"));
}

TEST(Inspecting, GoesOnPastABadFolder) {
  const Inspection inspection =
      listed(rfh2(aix, {"<usr><a>x & y</a></usr>", "<jms><Dst>there</Dst></jms>"}, text(aix, "body")));
  EXPECT_EQ(inspection.faults.at(0).error.reason, Reason::rfh_format_error);
  EXPECT_THAT(text_of(inspection), testing::AllOf(HasSubstr("x & y"), HasSubstr("'there'"), HasSubstr("\n  body\n")));
}

TEST(Inspecting, TellsACutDumpFromAMalformedMessage) {
  const Message start{publication.label, publication.data.substr(0, 110)};
  EXPECT_EQ(listed(start).faults.at(0).kind, Fault::Kind::malformed);
  for (const Inspection& inspection : {listed(start, publication.data.size()), bare(start.data)}) {
    ASSERT_EQ(inspection.faults.size(), 1U);
    EXPECT_EQ(inspection.faults[0].kind, Fault::Kind::cut);
    EXPECT_THAT(text_of(inspection), HasSubstr("'a/b'"));
  }
  EXPECT_EQ(listed(publication, 9999).faults.at(0).kind, Fault::Kind::cut);
}

TEST(Inspecting, OnlyWarnsOfWhatMqTolerates) {
  const std::pair<Message, const char*> cases[] = {
      {rfh2(aix, {std::string("<usr></usr>\0", 12)}, nothing(aix)), "padded with NULs"},
      {{{"MQSTR", java}, text(mainframe, "HELLO THERE").data}, "looks like EBCDIC"},
      {{{"", aix}, publication.data}, "looks like MQHRF2"},
      {{{"MQADMIN", aix}, pcf(aix, mqcmd_inquire_q, {}).data + "more"}, "4 bytes follow"}};
  for (const auto& [message, warning] : cases) {
    const Inspection inspection = listed(message);
    EXPECT_TRUE(inspection.faults.empty());
    EXPECT_THAT(inspection.warnings, testing::ElementsAre(HasSubstr(warning)));
    EXPECT_EQ(composed(json_of(inspection)), message.data);
  }
}

TEST(Inspecting, LetsNoControlCharacterThrough) {
  const std::string hostile = "\x1B[2J\x7F\xC2\x9B\u202E\r";
  const Inspection inspection =
      listed(rfh1(java, "n " + hostile, rfh2(java, {"<usr><a>" + hostile + "</a></usr>"}, text(java, hostile))));
  for (const std::string& output : {text_of(inspection), text_of(inspection, {.hex = true}), json_of(inspection)}) {
    for (const char* control : {"\x1B", "\x7F", "\xC2\x9B", "\u202E", "\r"})
      EXPECT_THAT(output, Not(HasSubstr(control)));
  }
  EXPECT_EQ(composed(json_of(inspection)), inspection.source.data);
}

TEST(Inspecting, PutsEachFieldBesideItsBytes) {
  EXPECT_THAT(text_of(bare(publication.data), {.hex = true}),
              testing::ContainsRegex("\n +12  00 00 01 11 +Encoding +273 \\(big-endian"));
  EXPECT_THAT(text_of(bare(publication.data), {.hex = true, .colour = true}), HasSubstr("\x1B["));
}

TEST(Composing, ComputesLengthsPaddingAndFormats) {
  EXPECT_EQ(composed(R"({"label": {"CodedCharSetId": 819}, "parts": [
      {"type": "MQRFH2", "folders": [
        {"name": "psc", "elements": [{"name": "Command", "value": "Publish"}, {"name": "Topic", "value": "a/b"}]},
        {"name": "usr", "elements": [{"name": "n", "type": "i4", "value": "7"}]}]},
      {"type": "Body", "text": "body"}]})"),
            publication.data);
}

TEST(Composing, AnEditOutweighsTheOriginalBytes) {
  const std::string json = json_of(bare(rfh2(aix, {"<usr><a dt=\"i4\">1</a></usr>"}, text(aix, "body")).data));
  EXPECT_THAT(json, HasSubstr("\"original\""));
  EXPECT_EQ(composed(replaced(json, R"("value":"1")", R"("value":"12345")")),
            rfh2(aix, {"<usr><a dt='i4'>12345</a></usr>"}, text(aix, "body")).data);
}

TEST(Composing, NamesWhatIsWrong) {
  const std::string json = json_of(bare(publication.data));
  const std::pair<std::string, const char*> cases[] = {
      {"\n{nonsense", "line 2 is not JSON"},
      {"{\"parts\": [", "does not end"},
      {"{}", "parts is missing"},
      {replaced(json, "\"Flags\"", "\"Flag\""), "part 1: there is no field 'Flag'"},
      {replaced(json, "\"Flags\":0", "\"Flags\":4294967296"), "Flags must be a whole number"},
      {replaced(json, "\"text\"", "\"txet\""), "unknown key 'txet'"},
      {replaced(json, "\"body\"", "\"日本\""), "cannot be written in CCSID 819"},
      {replaced(json, "\"usr\"", "\"u<r\""), "that XML cannot hold"},
      {replaced(json, "\"MQRFH2\"", "\"MQDLH\""), "the Format before it is 'MQHRF2'"}};
  for (const auto& [input, why] : cases) EXPECT_THAT(composed(input), HasSubstr(why));
}

TEST(Rewriting, ChangesTheDialectAndReportsWhatIsLost) {
  const Rewritten result =
      rewrite(dlh(aix, rfh1(aix, "MQPSCommand RegSub MQPSTopic a/* MQPSTopic 5%% MQPSStreamName S", nothing(aix))),
              {.dialect = Dialect::rfh2})
          .value();
  EXPECT_EQ(
      (Message{result.label, result.data}),
      dlh(aix, rfh2(aix, {"<psc><Command>RegSub</Command><Topic>a/#</Topic><Topic>5%</Topic></psc>"}, nothing(aix))));
  EXPECT_THAT(result.losses,
              testing::ElementsAre(HasSubstr("'a/*' became 'a/#'"), "MQPSStreamName 'S' is not carried"));
  EXPECT_EQ(rewrite(text(aix, "x"), {.dialect = Dialect::pcf}).error().reason, Reason::md_format_error);
}

TEST(Rewriting, ChangesThePspropFormAndTheCoding) {
  const Rewritten result =
      rewrite(text(aix, "body"), {.psprop = PsProp::compat, .encoding = 785, .ccsid = 500, .topic = "t"}).value();
  EXPECT_EQ((Message{result.label, result.data}),
            rfh1(mainframe, "MQPSCommand Publish MQPSTopic t ", text(mainframe, "body")));
  EXPECT_TRUE(result.losses.empty());
  EXPECT_THAT(rewrite(publication, {.psprop = PsProp::none})->losses,
              testing::ElementsAre("Topic 'a/b' is not carried"));
  EXPECT_THAT(rewrite(Message{{"", aix}, "x"}, {.ccsid = 500})->losses, testing::ElementsAre(HasSubstr("2110")));
}

}  // namespace
}  // namespace psgate::codec::inspect
