#include <boost/algorithm/string/replace.hpp>
#include <filesystem>
#include <fstream>

#include "codec/writer.hpp"
#include "tests/codec/dump_forms.hpp"

namespace psgate::codec {
namespace {

using namespace std::string_literals;
using boost::replace_all_copy;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;
using tests::ascii_message;
using tests::fails;
using tests::holds;
using tests::read_all;
using tests::read_one;

std::string in_utf16(const std::string& text, std::int32_t encoding) {
  return encode_text("\uFEFF" + text, {encoding, 1200}).value();
}

Md full_md() {
  return {.report = report_options::pass_correl_id,
          .expiry = 600,
          .next = {"MQSTR", {546, 819}},
          .msg_id = {1, 2, 3},
          .reply_to_q = " REPLY",
          .identity = {"zoë", {9}, "id"},
          .put = {appl_types::unix_program, "it's me", "20250102", "03040506"},
          .appl_origin_data = "o",
          .grouping = {.msg_seq_number = 4}};
}

TEST(Dump, ReadsEveryForm) {
  for (const auto& form : tests::dump_forms) {
    SCOPED_TRACE(form.name);
    const DumpedMessage message = read_one(form.text);
    EXPECT_THAT(message, holds(form.message()));
    EXPECT_EQ(message.form, form.form);
    EXPECT_THAT(message.warnings, IsEmpty());
  }
}

TEST(Dump, ReadsPastesAsItReadsCleanText) {
  for (const auto& form : tests::dump_forms) {
    const std::string text(form.text);
    const std::pair<std::string_view, std::string> pastes[] = {
        {"CRLF", replace_all_copy(text, "\n", "\r\n")},
        {"CR", replace_all_copy(text, "\n", "\r")},
        {"indented", replace_all_copy(text, "\n", "\n \t ")},
        {"quoted twice", replace_all_copy(text, "\n", "\n> > ")},
        {"double spaced", replace_all_copy(text, "\n", "\n\n")},
        {"no last line end", text.substr(1, text.size() - 2)},
        {"prompts", "[mqm@host ~]$ cat stuck.txt" + text + "[mqm@host ~]$ "},
        {"title and fences", "A dump from last night:\n\n```" + text + "```\nThanks\n"},
        {"UTF-8 mark", "\uFEFF" + text.substr(1)},
        {"UTF-16LE", in_utf16(replace_all_copy(text, "\n", "\r\n"), encodings::little_endian)},
        {"UTF-16BE", in_utf16(text, encodings::big_endian)},
    };
    for (const auto& [name, paste] : pastes) {
      EXPECT_THAT(read_all(paste), ElementsAre(holds(form.message()))) << form.name << ", " << name;
    }
  }
}

TEST(Dump, RefusesAMessageOverTheLimitInEveryForm) {
  for (const auto& form : tests::dump_forms) {
    SCOPED_TRACE(form.name);
    const DumpedMessage message = read_all(form.text, {.max_message_size = 30}).at(0);
    EXPECT_THAT(message.fault, Optional(HasSubstr("limit of 30 bytes")));
    EXPECT_LE(message.data.size(), 30U);
  }
  EXPECT_THAT(read_all("long enough#@#@#ok", {.max_message_size = 4}), ElementsAre(fails("", "limit"), holds("ok")));
}

TEST(Dump, TakesOtherTextAsARawMessage) {
  for (const std::string& text :
       {""s, "hello"s, "12345678\n"s, "cafe"s, "1,2,3,4,5,6,7,8,9\n"s, "name=value\n"s, "00:00:12 started\n"s,
        "550e8400-e29b-41d4-a716-446655440000"s, "<a>\n48656C6C6F2C20776F726C64\n</a>\n"s, R"({"a": "\x52\x46"})"s,
        "An RFH header is missing from plan b's message\n"s, "OrderNumberMissing01"s,
        in_utf16("plain text", encodings::little_endian), ascii_message + "\nA VER 2\n"}) {
    const DumpedMessage message = read_one(text);
    EXPECT_THAT(message, holds(text));
    EXPECT_EQ(message.form, "raw");
  }
}

TEST(Dump, TakesAnythingAsItIsWhenToldTo) {
  EXPECT_THAT(read_one("A VER 2\n#@#@#", {.verbatim = true}), holds("A VER 2\n#@#@#"));
}

TEST(Dump, AsksForHexWhenAMessageWasPrintedAsText) {
  const std::string replaced = replace_all_copy(ascii_message, "\xB8", "\uFFFD");
  for (const std::string& text : {replaced, replace_all_copy(replaced, "\0"s, ""), "got RFH $\uFFFDMQSTR   \uFFFDOk!"s,
                                  R"(body="RFH \u0000\u0004\ufffdMQSTR")"s}) {
    EXPECT_THAT(read_one(text).fault, Optional(HasSubstr("ask for a hex dump"))) << text;
  }
}

TEST(Dump, StopsWhenTheVisitorHasHadEnough) {
  for (const char* text : {"N\nX 01\nN\nX 02\n", "a#@#@#b", "0000: 01\n0000: 02\n", "b'a'\nb'b'\n"}) {
    std::istringstream input(text);
    int visits = 0;
    read_dump(input, [&](const DumpedMessage&) { return ++visits < 1; });
    EXPECT_EQ(visits, 1) << text;
  }
}

TEST(Dump, ReportsAStreamThatCannotBeRead) {
  std::ifstream folder(".");
  std::vector<DumpedMessage> messages;
  read_dump(folder, [&](DumpedMessage message) { return messages.emplace_back(std::move(message)).data.empty(); });
  EXPECT_THAT(messages, ElementsAre(fails("", "could not be read")));
}

TEST(Dump, ReportsAFaultWithItsLineAndReadsOn) {
  const struct {
    std::string text, before, fault, next;
  } cases[] = {
      {"00000000: 4142\n00000004: 4344\n00000006: 4546\n", "AB", "line 2: the offset is 00000004", "00000000: 4f4b"},
      {"00000010: 4142 4344 4546 4748\n00000018: 4142\n", "", "line 1: the offset is 00000010", "00000000: 4f4b"},
      {"00000000: 4142 43G4 4546\n", "AB", "line 1: expected hex digits", "00000000: 4f4b"},
      {"00000000: 4142 434\n", "AB", "line 1: expected hex digits", "00000000: 4f4b"},
      {"00000000: 4142\n0000O002: 4344 4546 4748\n", "AB", "line 2: the row does not start", "00000000: 4f4b"},
      {"00000000: 4142\n*\n", "AB", "line 1: no offset follows", "00000000: 4f4b"},
      {"00000000: 4142\n*\nFFFFFFF0: 4142\n", "AB", "line 3: the message is longer", "00000000: 4f4b"},
      {" length - 4 bytes\n00000000: 4142\n", "AB", "line 2: the listing is cut after 2 of its 4", "00000000: 4f4b"},
      {" length - 1 bytes\n00000000: 4142\n", "AB", "line 2: the rows hold 2 bytes", "00000000: 4f4b"},
      {"N\nX 41424\nX 43\n", "AB", "line 2: the X line", "N\nX 4F4B"},
      {"N\nX 4142\noops\nX 43\n", "AB", "line 3: the line starts with none", "N\nX 4F4B"},
      {"N\nS \"AB\n", "AB", "line 2: the S line", "N\nX 4F4B"},
      {"A ENC big\nX 41\n", "", "line 1: Encoding cannot be 'big'", "N\nX 4F4B"},
      {"A VER 2\nA ENC 273\n", "", "line 1: no data line", "A VER 2\nX 4F4B"},
      {"b'A\\x42\n", "AB", "line 1: the string has no closing quote", "b'OK'"},
      {"b'AB\\xZZ'\n", "AB", "line 1: the escape", "b'OK'"},
      {"{0x41, 0x42, 0x143}\n", "AB", "line 1: expected a byte", "{0x4f, 0x4b}"},
      {"UkZIIA==x\n", "RFH ", "line 1: the text goes on", ""},
      {"52464820\n(snip)\n4142\n", "RFH ", "line 2: the line is not hex", ""},
      {"52464820\n41424G44\n", "RFH AB", "line 2: expected hex", ""},
      {"52464820414", "RFH A", "line 1: a byte has only one", ""},
      {"RFH\nDCC4\n9680\nXY\nEE\n7\n", tests::hex("D9C6C840"), "two lines of hex digits", ""},
      {"0 1 2 3  4 5 6 7  8 9 A B  C D E F\n41424344 : ABCD\n45 : E\n", "ABCD", "line 2: this line is not a whole", ""},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.text);
    const auto messages = read_all(c.text + c.next);
    ASSERT_EQ(messages.size(), c.next.empty() ? 1U : 2U);
    EXPECT_THAT(messages[0], fails(c.before, c.fault));
    if (!c.next.empty()) EXPECT_THAT(messages[1], holds("OK"));
  }
}

TEST(Amqsbcg, GivesTheDescriptorAndPropertiesOfEachMessage) {
  const auto messages = read_all(R"(AMQSBCG0 - starts here
 MQGET of message number 1, CompCode:1 Reason:2079
****Message descriptor****
  StrucId  : 'MD  '  Version : 2
  Report   : 64  MsgType : 8
  Expiry   : 600  Feedback : 0
  Encoding : 546  CodedCharSetId : 819
  Format : 'MQSTR   '
  MsgId : X'010203000000000000000000000000000000000000000000'
  ReplyToQ       : ' REPLY      '
  ** Identity Context
  UserIdentifier : 'zoë        '
  AccountingToken :
   X'0900000000000000000000000000000000000000000000000000000000000000'
  ApplIdentityData : 'id   '
  PutApplType    : '6'
  PutApplName    : 'it's me    '
  PutDate  : '20250102'    PutTime  : '03040506'
  ApplOriginData : 'o   '
  MsgSeqNumber   : '4'
****Message properties****
  Priority : 'a : b'
  raw : X'00FF'
****   Message      ****
 length - 18 of 70000 bytes
00000000:  3031 3233 3435 3637 3839 3031 3233 34C3BC         '012345678901234ü'

00000011:    3F                                              ' ?              '
 MQGET of message number 2, CompCode:0 Reason:0
 length - 0 of 0 bytes
00000000:                                                    '                '
 No more messages
)");
  ASSERT_THAT(messages, ElementsAre(holds("012345678901234ü?"), holds("")));
  EXPECT_EQ(messages[0].md, full_md());
  EXPECT_THAT(messages[0].properties, ElementsAre(NameValue{"Priority", "'a : b'"}, NameValue{"raw", "X'00FF'"}));
  EXPECT_EQ(messages[0].declared_size, 70000U);
  EXPECT_THAT(messages[0].warnings, ElementsAre(HasSubstr("lacks Priority"), HasSubstr("only 18 of the 70000")));
  EXPECT_EQ(messages[1].line, 29U);
}

TEST(Dump, FindsNoMessageInTheListingOfAnEmptyQueue) {
  EXPECT_THAT(read_all("AMQSBCG0 - starts here\n MQOPEN - 'Q'\n No more messages\n"), IsEmpty());
  EXPECT_THAT(read_all("* DMPMQMSG Version:9.3\n* Queue = Q\n"), IsEmpty());
}

TEST(PanelListing, GivesWhatItHasOfTheDescriptor) {
  const auto message = read_one("Encoding : 000000785\nCodedCharSetId : 000000037\n00: C1C2C3C4  `ABCD`\n");
  EXPECT_EQ(message.md, std::nullopt);
  EXPECT_EQ(message.encoding, 785);
  EXPECT_EQ(message.ccsid, 37);
  EXPECT_EQ(message.format, std::nullopt);
}

TEST(HexRows, ExpandRepeatedRowsInTheRadixThatLaterRowsShow) {
  const std::string blanks = " 2020 2020 2020 2020 2020 2020 2020 2020\n";
  EXPECT_THAT(read_one("0000000" + blanks + "*\n0000100" + blanks + "0000120 0041\n0000121\n"),
              holds(Bytes(80, ' ') + "A"));
  EXPECT_THAT(read_one("0000000" + blanks + "*\n0000100" + blanks + "0000110 0041\n0000111\n"),
              holds(Bytes(272, ' ') + "A"));
  EXPECT_THAT(read_one("00000000:" + blanks + "*\n00000030: 41  A\n"), holds(Bytes(48, ' ') + "A"));
  EXPECT_THAT(read_one("0000000" + blanks + "*\n0000100\n").warnings, testing::Contains(HasSubstr("base 8 fits too")));
}

TEST(HexRows, NeverTakeBytesFromTheTextColumn) {
  EXPECT_THAT(read_one("00000000: 6361 6665                                cafe\n"), holds("cafe"));
  EXPECT_THAT(read_one("00000000: 6361 6665 2062 6565 6620 6661 6465 2031 cafe beef fade 1\n00000010: 6162 ab\n"),
              holds("cafe beef fade 1ab"));
  EXPECT_THAT(read_one("00000000: 2061 6220 6364 2065   ab cd e\n"), holds(" ab cd e"));
}

TEST(HexRows, KeepTheWordsOfABigEndianMachine) {
  EXPECT_THAT(read_one("0000000 5246 4820 4100\n0000005\n"), holds("RFH A"));
}

TEST(Trace, SeparatesInterleavedThreads) {
  EXPECT_THAT(read_all("10:00:00.000001  7.1  :  0x0000:  41414141 41414141 41414141 41414141  |AAAAAAAAAAAAAAAA|\n"
                       "10:00:00.000002  7.2  :  0x0000:  42424242  |BBBB|\n"
                       "10:00:00.000003  7.2  :  MQPUT <<\n"
                       "10:00:00.000004  7.2  :  0x0000:  43  |C|\n"
                       "10:00:00.000005  7.1  :  0x0010:  61  |a|\n"),
              ElementsAre(holds(Bytes(16, 'A') + "a"), holds("BBBB"), holds("C")));
}

TEST(Ispf, TellsCharactersThatLookLikeDigitsFromDigits) {
  EXPECT_THAT(read_one("ABCD\nCCCC\n1234\n1234\nFFFF\n1234\n"), holds(tests::hex("C1C2C3C4 F1F2F3F4")));
}

TEST(Base64, EndsAMessageAtItsPadding) {
  EXPECT_THAT(read_all("Zmlyc3Q=\nc2Vjb25kIQ==\n"), ElementsAre(holds("first"), holds("second!")));
}

TEST(Base64, IsNotTakenForHexUnderATitle) {
  EXPECT_THAT(read_one("aGk" + std::string(73, 'A') + "\nAAAAAAB4\n"), holds("hi" + Bytes(60, '\0') + "x"));
}

TEST(PlainHex, ReadsALineLongerThanTheWindow) {
  const Bytes data = ascii_message + Bytes(2'300'000, '\x5A');
  EXPECT_TRUE(read_one(" " + to_hex(data)).data == data);
}

TEST(Rfhutil, SeparatesMessagesPropertiesAndDescriptors) {
  const Coding windows{encodings::little_endian, ccsids::latin1}, host{encodings::big_endian, 500};
  const Md old{.version = 1};
  const auto messages =
      read_all(write(full_md(), host).value() + "a#@#@#b#@#@#" + "size(dt='i4')=3\r\nnone(xsi:nil='true')=\r\n%%" +
               write(old, windows).value() + "#@#@#" + "to=MD  x\n~" + write(old, windows).value() + "c");
  ASSERT_THAT(messages, ElementsAre(holds("a#@#@#b"), holds(""), holds("c")));
  EXPECT_EQ(messages[0].md, full_md());
  EXPECT_EQ(messages[0].md_coding, host);
  EXPECT_THAT(messages[1].properties, ElementsAre(NameValue{"size", "3"}, NameValue{"none", "NULL"}));
  EXPECT_EQ(messages[1].md_coding, windows);
  EXPECT_THAT(messages[2].properties, ElementsAre(NameValue{"to", "MD  x"}));
}

TEST(Rfhutil, FindsADelimiterThatStraddlesTwoReads) {
  for (std::size_t size = 65528; size <= 65537; ++size) {
    EXPECT_EQ(read_all(Bytes(size, '\0') + "#@#@#b").size(), 2U) << size;
  }
}

TEST(Rfhutil, ReportsACutDescriptor) {
  const Bytes cut = write(Md{}, {}).value().substr(0, 50);
  EXPECT_THAT(read_one(cut), fails("", "MQMD.MsgId needs 24 bytes"));
}

TEST(Dmpmqmsg, JoinsTheKindsOfDataLine) {
  const auto message = read_one("A FMT\nA NEW 1\nA AID me\nS \"~\"a~~\\\"\nS  bare \nT  text \nX 00\n");
  EXPECT_THAT(message, holds("\"a~\\bare text \n\0"s));
  EXPECT_EQ(message.md, (Md{.version = 1, .identity = {.appl_identity_data = "me"}}));
  EXPECT_THAT(message.warnings, ElementsAre("line 2: unknown attribute NEW ignored"));
}

TEST(Dmpmqmsg, ReadsBackWhatIsWritten) {
  const std::pair<std::optional<Md>, Bytes> written[] = {
      {full_md(), ascii_message}, {std::nullopt, ""}, {Md{.version = 1, .reply_to_q = "a\r\nX 00"}, Bytes(50, '\n')}};
  std::string file;
  for (const auto& [md, data] : written) file += write_dmpmqmsg(md, data);
  const auto messages = read_all(file);
  ASSERT_EQ(messages.size(), std::size(written));
  for (std::size_t i = 0; i < messages.size(); ++i) {
    EXPECT_EQ(messages[i].md, written[i].first);
    EXPECT_THAT(messages[i], holds(written[i].second));
  }
}

TEST(Dmpmqmsg, IsStreamedEvenInUtf16) {
  std::string file, lines;
  for (int i = 0; i < 70'000; ++i) lines += "\U0001F600";
  for (int i = 0; i < 4; ++i) file += "N\nT " + lines + "\n";
  std::istringstream input(in_utf16(file, encodings::little_endian));
  std::vector<bool> input_remained;
  read_dump(input, [&](const DumpedMessage& message) {
    EXPECT_TRUE(message.data == lines + "\n");
    input_remained.push_back(input.good());
    return true;
  });
  EXPECT_THAT(input_remained, ElementsAre(true, true, testing::_, false));
}

// Messages that other programs wrote, or that were rebuilt from public reports. They are kept outside the project.
TEST(Dump, ReadsTheSamples) {
  const std::filesystem::path folder = "../shared/samples";
  if (!std::filesystem::is_directory(folder)) GTEST_SKIP() << "the sample messages are not in " << folder;
  const struct {
    std::string name;
    std::vector<std::size_t> sizes;
    Bytes ending;  // Of the last message, unless that is the end of the file.
    bool has_md = false;
  } samples[] = {
      {"amqsbcg-new-jms-two-messages.txt", {170, 21}, "cafe 1234 'BEEF' dead", true},
      {"amqsbcg-old-dlh-le.txt", {196}, "Undeliverable demo text.", true},
      {"amqsbcg-old-dlh-trigger-cut.txt", {384}, "/opt/demo/bin/worker" + Bytes(20, ' '), true},
      {"dmpmqmsg-rfh2-enc529-attribute.txt", {183}, "<order id=\"7\"/>", true},
      {"grizzly-jms-bytes-gzip.bin", {284}},
      {"pcf-regsub-ebcdic500.bin", {184}},
      {"pymqi-multiple_rfh2.dat", {585}},
      {"pymqi-pcf_with_cfif.dat", {284}},
      {"pymqi-single_rfh2.dat", {333}},
      {"pymqi-statistics_q.dat", {8960}},
      {"qload-rfh1-regsub-and-reply.txt", {180, 84}, "MQRC_NONE", true},
      {"rfh1-publish-ebcdic37.bin", {190}},
      {"rfh2-ebcdic500.bin", {130}},
      {"rfh2-psc-ispf-vertical.txt", {132}, "<QName>DEMO.SUB</QName></psc> "},
      {"rfh2-usr-types-escapes.bin", {348}},
      {"rfh2-utf16le-folders.bin", {281}},
      {"rfhutil-mqmd-rfh2-pscr.bin", {128}, "", true},
      {"springpython-jms-nil.bin", {249}},
      {"v7-deck-rfh2-publish.txt", {140}, "this is the msg of judo."},
      {"xqh-rfh2-psc-publish.xxd.txt", {566}, "APPLE 1.10"},
      {"zos-panel-rfh2-utf16-bom.txt", {164}, tests::hex("FEFF 0047 0072 00FC 00DF 0065"), true},
  };
  for (const auto& sample : samples) {
    SCOPED_TRACE(sample.name);
    std::ifstream file(folder / sample.name, std::ios::binary);
    const Bytes content(std::istreambuf_iterator<char>(file), {});
    const auto messages = read_all(content);
    std::vector<std::size_t> sizes;
    for (const DumpedMessage& message : messages) {
      sizes.push_back(message.data.size());
      EXPECT_EQ(message.md.has_value(), sample.has_md);
      EXPECT_EQ(message.fault.has_value(), sample.name.ends_with("cut.txt"));
    }
    ASSERT_EQ(sizes, sample.sizes);
    const Bytes& data = messages.back().data;
    EXPECT_TRUE(sample.ending.empty() ? content.ends_with(data) : data.ends_with(sample.ending));
  }
}

}  // namespace
}  // namespace psgate::codec
