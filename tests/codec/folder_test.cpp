#include "codec/folder.hpp"

#include "codec/chain.hpp"
#include "tests/codec/wire.hpp"

namespace psgate::codec {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using namespace wire;

Element parsed(std::string xml) { return parse_folder({std::move(xml)}).value(); }

Result<std::vector<FolderText>> folders_of(const Message& message) {
  Payload rest = message;
  return take_folders(message.data, rest);
}

TEST(Folder, ValuesKeepEveryCharacter) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"   ", "   "},
      {" x ", " x "},
      {"a\r\nb\rc\t", "a\r\nb\rc\t"},
      {"&lt;&gt;&amp;&quot;&apos;", "<>&\"'"},
      {"&amp;lt;", "&lt;"},
      {"a > 'b'", "a > 'b'"},
      {"&#65;&#x65E5;", "A日"},
      {"a<!-- note -->b<![CDATA[<&>]]>", "ab<&>"},
      {"\x01😀", "\x01😀"},
  };
  for (const auto& [xml, want] : cases) {
    EXPECT_EQ(parsed(fmt::format("<usr><a>{}</a></usr>", xml)).children.at(0).value, want);
  }
}

TEST(Folder, BlanksBetweenElementsDoNotCount) {
  EXPECT_EQ(parsed(" <f>\n <g> <a>1</a> </g>\n</f> "), parsed("<f><g><a>1</a></g></f>"));
}

TEST(Folder, NullEmptyAndAbsentAreThreeStates) {
  const Element usr = parsed(R"(<usr><n xsi:nil='true'></n><m xsi:nil="true"/><e></e><t> xsi:nil='true'</t></usr>)");
  EXPECT_TRUE(usr.child("n")->is_null());
  EXPECT_TRUE(usr.child("m")->is_null());
  EXPECT_FALSE(usr.child("e")->is_null());
  EXPECT_FALSE(usr.child("t")->is_null());
  EXPECT_EQ(usr.child("absent"), nullptr);
}

TEST(Folder, AttributesTakeEitherQuoteAndAnyText) {
  const Element element = parsed("<a dt=\"i4\" path='a/b>\t&apos;'/>");
  EXPECT_THAT(element.attributes, ElementsAre(NameValue{"dt", "i4"}, NameValue{"path", "a/b>\t'"}));
}

TEST(Folder, TypesOrderAndRepeatsSurviveRewriting) {
  const std::string xml =
      "<usr content='properties'><b dt='boolean'>1</b><h dt='bin.hex'>00FF</h><i dt='i1'>-7</i><i dt='i2'>1</i>"
      "<big dt='i8'>9007199254740993</big><r dt='r4'>0.1</r><r dt='r8'>1.5E3</r><n xsi:nil='true'></n><e></e>"
      "<g><s> a &lt; b &amp;&amp; c\r\n</s></g></usr>";
  EXPECT_EQ(write_folder(parsed(xml)).xml, xml);
}

TEST(Folder, BytesThatAreNotTextAreWrittenVisibly) {
  const Element usr{.name = "usr", .children = {{"latin1", "<\xFC>"}, {"nul", hex("61 00 62")}, {"fine", "ü"}}};
  EXPECT_EQ(write_folder(usr).xml, R"(<usr><latin1>&lt;\xFC&gt;</latin1><nul>a\x00b</nul><fine>ü</fine></usr>)");
}

TEST(Folder, BadSyntaxIs2421InsideTheFolder) {
  for (const std::string xml : {"", "text", "<a>", "<a></b>", "<a/>junk", "<a/><b/>", "<a/><", "<a>x<b/></a>",
                                "<a>&</a>", "<a>&foo;</a>", "<a>&#0;</a>", "<a>&#x110000;</a>", "<a>&#;</a>",
                                "<a>\xFC</a>", "<a b=c/>", "<a b='&'/>", "<a b='1' b='2'/>"}) {
    const auto folder = parse_folder({xml, 100});
    ASSERT_FALSE(folder) << xml;
    EXPECT_THAT(place_of(folder), testing::StartsWith("2421 MQRFH2.NameValueData@")) << xml;
    EXPECT_LE(folder.error().offset.value() - 100, xml.size()) << xml;
  }
  EXPECT_EQ(parse_folder({"<usr><a>&</a></usr>", 100}).error().offset, 108U);
}

TEST(Folder, NestsAtMost64Deep) {
  std::string xml;
  for (int depth = 0; depth < 64; ++depth) xml = fmt::format("<a>{}</a>", xml);
  EXPECT_TRUE(parse_folder({xml}));
  EXPECT_FALSE(parse_folder({"<a>" + xml + "</a>"}));
}

TEST(Folder, NameIsReadWithoutParsing) {
  for (const auto* xml : {"<usr>", " <usr/>", "<usr content='properties'><broken", "<usr"}) {
    EXPECT_EQ(folder_name({xml}), "usr") << xml;
  }
  for (const auto* xml : {"", "usr", "<"}) EXPECT_EQ(folder_name({xml}), "") << xml;
}

TEST(Rfh2Folders, ComeInOrderFromEveryLeadingHeaderEvenIfMalformed) {
  const Message body = dlh(aix, rfh2(aix, {"<later/>"}, nothing(aix)));
  const Message message = rfh2(mainframe, {"<z/>", "<bad"}, rfh2(intel, {"<a>ü</a>", "<z/>"}, body));
  Payload rest = message;
  EXPECT_THAT(take_folders(message.data, rest).value(),
              ElementsAre(FieldsAre("<z/>", 40, false), FieldsAre("<bad", 48, false), FieldsAre("<a>ü</a>", 92, false),
                          FieldsAre("<z/>", 108, false)));
  EXPECT_EQ((Message{rest.label, Bytes(rest.data)}), body);
}

TEST(Rfh2Folders, PaddingIsBlanksOrAllAfterANul) {
  const Message message = rfh2(aix, {"<a/>    ", "", "    ", "<b/>" + hex("00 3C 00 00")}, nothing(aix));
  EXPECT_THAT(folders_of(message).value(), ElementsAre(FieldsAre("<a/>", 40, false), FieldsAre("<b/>", 64, false)));
}

TEST(Rfh2Folders, Utf16HasTheByteOrderOfTheHeaderItself) {
  // The 00 00 that spans two units is no NUL.
  const Bytes big = hex("003C 4E00 002F 003E 0000 0041"), little = hex("3C00 004E 2F00 3E00 2000 2000");
  for (const std::int32_t ccsid : {1200, 13488, 17584}) {
    EXPECT_EQ(folders_of(rfh2(aix, {big}, nothing(intel), ccsid)).value().at(0).xml, "<一/>");
    EXPECT_EQ(folders_of(rfh2(intel, {little}, nothing(aix), ccsid)).value().at(0).xml, "<一/>");
  }
}

TEST(Rfh2Folders, AFaultInUtf16IsPlacedAmongTheBytesThatCame) {
  const Bytes xml = hex("003C 0061 003E 65E5 D83D DE00 003C 0062 003E 0026 003C 002F 0062 003E 003C 002F 0061 003E");
  const FolderText folder = folders_of(rfh2(aix, {xml}, nothing(aix), 1200)).value().at(0);
  EXPECT_EQ(place_of(parse_folder(folder)), "2421 MQRFH2.NameValueData@58");
}

TEST(Rfh2Folders, Utf16MustEndInAWholeUnit) {
  const Message padded = rfh2(aix, {hex("003C 0061 003E 003C")}, nothing(aix), 1200);
  Message odd = patched(patched(padded, 8, 47), 36, 7);
  odd.data.pop_back();
  EXPECT_EQ(place_of(folders_of(odd)), "2421 MQRFH2.NameValueData@46");
}

TEST(Rfh2Folders, MustBeUnicode) {
  EXPECT_EQ(place_of(folders_of(rfh2(aix, {"<a/>"}, nothing(aix), 819))), "2111 MQRFH2.NameValueCCSID@32");
}

TEST(Rfh2Folders, LengthsCountEncodedBytesAndPadding) {
  const FolderText folders[] = {{"<a>日</a>"}, {"<b/>"}};
  const Message body = text(intel, "x");
  EXPECT_EQ(owned(prepend_folders(folders, mainframe, Spliced::of(body))).data,
            hex("D9C6C840 00000002 0000003C 00000222 00000333 D4D8E2E3D9404040 00000000 000004B8"
                "0000000C 3C613EE697A53C2F613E2020 00000004 3C622F3E 78"));
  EXPECT_EQ(owned(prepend_folders({}, mainframe, Spliced::of(body))), body);

  const FolderText odd[] = {{"<ab/>"}};
  EXPECT_EQ(make_rfh2(odd, intel, 1200).value().name_value_data, hex("0C000000 3C00 6100 6200 2F00 3E00 2000"));
}

}  // namespace
}  // namespace psgate::codec
