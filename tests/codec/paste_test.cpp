// Dumps as they come out of logs, programs and web pages.
#include <boost/algorithm/string/replace.hpp>

#include "codec/headers.hpp"
#include "codec/writer.hpp"
#include "tests/codec/dump_forms.hpp"

namespace psgate::codec {
namespace {

using boost::replace_all_copy;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using tests::ascii_message;
using tests::dump_file;
using tests::has_fault;
using tests::holds;
using tests::read_all;
using tests::read_one;

// A # in the prefix stands for a number that changes from line to line.
std::string with_prefix(std::string_view text, const std::string& prefix) {
  std::istringstream lines{std::string(text)};
  std::string prefixed;
  int number = 7;
  for (std::string line; std::getline(lines, line);) {
    prefixed += replace_all_copy(prefix, "#", std::to_string(++number)) + line + "\n";
  }
  return prefixed;
}

std::string edited(std::string text, std::initializer_list<std::pair<std::string_view, std::string_view>> edits) {
  for (const auto& [before, after] : edits) {
    EXPECT_THAT(text, HasSubstr(before));
    boost::replace_all(text, before, after);
  }
  return text;
}

const std::string log_prefixes[] = {"2025-03-15 09:30:12,# INFO  [main] c.e.Reader - ",
                                    "Mar 15 09:30:# host app[41]: ",
                                    "[3/15/25 9:30:12:# GMT] 0000004a SystemOut     O ",
                                    "mq-1  | ",
                                    "    #\t",
                                    "app.log:#:",
                                    "// "};

TEST(Paste, IsReadBehindTheLogPrefixOfEachLine) {
  for (const std::string& prefix : log_prefixes) {
    for (const auto& form : tests::dump_forms) {
      SCOPED_TRACE(prefix + std::string(form.name));
      const auto messages = read_all(with_prefix(form.text, prefix));
      const bool must_be_read = form.form == "amqsbcg" || form.form == "dmpmqmsg" || form.name.starts_with("xxd") ||
                                form.name == "base64" || form.name == "hexdump -C";
      if (must_be_read) {
        EXPECT_THAT(messages, ElementsAre(holds(form.message())));
      } else {
        EXPECT_THAT(messages, testing::AnyOf(ElementsAre(holds(form.message())), Contains(has_fault(""))));
      }
    }
  }
}

TEST(Paste, OfAListingGivesTheSameMessageFromAWebPageOrALog) {
  const std::string clean = dump_file("bcg-dlh.txt");
  const DumpedMessage wanted = read_one(clean);
  const std::string pastes[] = {edited(clean, {{" '", " ‘"}, {"'", "’"}, {"length -", "length –"}}),
                                edited(clean, {{" '", " \x91"}, {"'", "\x92"}}),
                                edited(clean, {{" ", "\u00A0"}}),
                                edited(clean, {{"  ", " \u00A0"}}),
                                edited(clean, {{"    ", " "}, {"  ", " "}, {"****", "**"}}),
                                edited(clean, {{"MsgId : ", "MsgId :\n"}}),
                                "<pre><code>" + edited(clean, {{"'", "&#39;"}}) + "</code></pre>",
                                "<div class=\"post\">" + edited(clean, {{" ", "&nbsp;"}, {"\n", "<br />"}}) + "</div>",
                                with_prefix(clean, log_prefixes[0]),
                                with_prefix(clean, log_prefixes[4])};
  for (const std::string& paste : pastes) {
    SCOPED_TRACE(paste);
    const DumpedMessage message = read_one(paste);
    EXPECT_THAT(message, holds(wanted.data));
    EXPECT_EQ(message.md, wanted.md);
  }
  const DumpedMessage curly = read_one(dump_file("web-paste.txt"));
  EXPECT_THAT(curly, holds(read_one(dump_file("wrapped-dump.txt")).data));
  EXPECT_EQ(curly.data.size(), 118U);
  EXPECT_EQ(curly.md.value().reply_to_q_mgr, "QMX");
  EXPECT_EQ(curly.md.value().next.format, "MQHRF2");
}

TEST(Paste, KeepsTheMarkupOfAMessageInACleanDump) {
  EXPECT_THAT(read_one("A CCS 1208\nA FMT MQSTR\nA PRI 0\nT <p>a&amp;b\u00A0<br>\n"), holds("<p>a&amp;b\u00A0<br>\n"));
  EXPECT_THAT(read_one("N\nT see 00000000: 4142\n"), holds("see 00000000: 4142\n"));
}

TEST(Amqsbcg, PutsTheDeadLetterHeaderBackInFrontOfTheData) {
  const std::string listing = dump_file("bcg-dlh.txt");
  const std::string from_other_machine =
      edited(listing, {{"Version : 1", "Version : 16777216"},
                       {"2053 [MQRC_Q_FULL]", "84410368 [UNKNOWN RC]"},
                       {"546  CodedCharSetId : 819", "570556416  CodedCharSetId : 855834624"},
                       {"'6'", "'100663296'"}});
  const Dlh dlh{.cause = Reason::q_full,
                .dest_q_name = "BILLING.IN",
                .dest_q_mgr_name = "QMB",
                .next = {"MQSTR", {546, 819}},
                .put = {appl_types::unix_program, "amqrmppa", "20250708", "23590100"}};
  const std::string summary = "\n****   Summary      ****\n 2 messages browsed.\n Smallest message 188 bytes.\n";
  const auto messages = read_all(listing + from_other_machine + summary);
  ASSERT_EQ(messages.size(), 2U);
  for (const DumpedMessage& message : messages) {
    EXPECT_THAT(message, holds(write(dlh, {546, 1208}).value() + "invoice 4471 due"));
    EXPECT_EQ(message.declared_size, 188U);
    EXPECT_EQ(message.md.value().put.appl_name, "loader");
    EXPECT_EQ(message.md.value().next, (Label{"MQDEAD", {546, 1208}}));
  }
}

TEST(Amqsbcg, NamesWhatItCannotReadAboveTheRows) {
  const std::string listing = dump_file("bcg-dlh.txt");
  const std::pair<std::string, const char*> cases[] = {
      {edited(listing, {{"  DestQName ", "  "}}), "lacks DestQName"},
      {edited(listing, {{"Dead Letter", "Transmission"}, {"DLH ", "XQH "}}), "line 40: the structure 'XQH'"},
      {edited(listing, {{"Priority : 4", "Priority : high"}}), "Priority cannot be 'high'"},
      {edited(listing, {{"  Priority", "| Priority"}}), "in front of the field"},
      {edited(listing, {{"Persistence :", "Persistence"}}), "Persistence cannot be read"},
      {edited(listing, {{"ReplyToQMgr", "**ReplyToQMgr**"}}), "ReplyToQMgr cannot be read"},
      {edited(listing, {{"65F41022", "\n65F41022"}}), "MsgId has no closing quote"}};
  for (const auto& [text, fault] : cases) EXPECT_THAT(read_all(text), ElementsAre(has_fault(fault)));
}

TEST(Amqsbcg, NamesTheFieldsOfALostLine) {
  const std::string listing = edited(dump_file("bcg-dlh.txt"), {{"Priority : 4  Persistence : 1", ""}});
  EXPECT_THAT(read_one(listing).warnings, Contains(HasSubstr("lacks Priority, Persistence")));
}

TEST(Amqsbcg, KeepsPartOfADescriptorAndAPropertyOfSeveralLines) {
  const DumpedMessage message = read_one(
      "PutApplName : 'late'\n****Message properties****\n a : 'x\ny : z'\n b : ‘c’\n length - 1 bytes\n00000000: 41\n");
  EXPECT_THAT(message, holds("A"));
  EXPECT_EQ(message.md.value().put.appl_name, "late");
  EXPECT_TRUE(message.md_lacks_label);
  EXPECT_THAT(message.properties, ElementsAre(NameValue{"a", "'x\ny : z'"}, NameValue{"b", "'c'"}));
}

TEST(Paste, GivesAnMqmdInDigitsAsItsBytesWould) {
  const DumpedMessage wanted = read_one(dump_file("mqmd.b64"));
  EXPECT_EQ(wanted.md.value().reply_to_q, "PARCEL.ACKS");
  EXPECT_THAT(wanted.data, testing::AllOf(testing::StartsWith("RFH "), testing::EndsWith("<scan/>")));
  const std::string md = to_hex(wanted.md_bytes), data = to_hex(wanted.data);
  for (const std::string& text :
       {wanted.md_bytes + wanted.data, md + data, fmt::format("X'{}{}'", md, data),
        fmt::format("md: {}\ndata: {}", md, data), edited(dump_file("mqmd.b64"), {{"/", "_"}, {"+", "-"}})}) {
    SCOPED_TRACE(text);
    const DumpedMessage message = read_one(text);
    EXPECT_THAT(message, holds(wanted.data));
    EXPECT_EQ(message.md, wanted.md);
    EXPECT_EQ(message.md_coding, wanted.md_coding);
  }
}

TEST(Paste, SeparatesTheMessagesOfALog) {
  const std::string digits = to_hex(ascii_message);
  for (const std::string& line :
       {digits, "09:30:01 got " + digits, "got '" + digits + "' again", "X'" + digits + "'"}) {
    EXPECT_THAT(read_all(fmt::format("started\n{0}\n{0}\nstopped now\n", line)),
                ElementsAre(holds(ascii_message), holds(ascii_message)))
        << line;
  }
}

TEST(Paste, IsReadInTheNotationsOfOtherLanguages) {
  const auto each_byte = [](std::string_view format) {
    std::string text;
    for (const char byte : ascii_message)
      text += fmt::format(fmt::runtime(format), static_cast<std::uint8_t>(byte) + 0);
    return text;
  };
  for (const std::string& text :
       {"\\x" + to_hex(ascii_message), "b'" + to_hex(ascii_message) + "'", "“" + to_hex(ascii_message) + "”",
        each_byte("0x{:02x} "), each_byte("{:02x},"), "byteArrayOf(" + each_byte("{}, ") + ")"}) {
    EXPECT_THAT(read_all(text), ElementsAre(holds(ascii_message))) << text;
  }
}

TEST(Paste, KeepsThePartsOfAStringTogetherAcrossComments) {
  for (const char* text :
       {"char m[] = \"\\x48\\x69\" /* greeting */\n  // name\n  \" Ann\";\n",
        "data = (\n    b'\\x48\\x69'  # greeting\n    b' Ann'  # name\n)\n", "vec![0x48u8, 0x69, 32U, 65, 110, 110]"}) {
    EXPECT_THAT(read_all(text), ElementsAre(holds("Hi Ann"))) << text;
  }
}

TEST(Paste, IsReadWithoutAHeaderIfItsCodeSaysThatItIsBytes) {
  for (const char* text : {"X'4869'", "<Buffer 48 69>", "bytes.fromhex('48 69')", "base64.b64decode(\"SGk=\")"}) {
    EXPECT_THAT(read_one(text), holds("Hi")) << text;
  }
}

TEST(Paste, ThatCannotBeReadWholeIsNeverSound) {
  const std::string digits = to_hex(ascii_message), header = digits.substr(0, 72);
  const std::string rows = "00000000: 4142 4344 4546 4748 4142 4344 4546 4748\n";
  const std::pair<std::string, const char*> cases[] = {
      {R"({"payload": ")" + digits + "\"}", "an MQ header in hex or base64"},
      {"RFH%20%00%00%00%02%00%00%00%24", "with its bytes spelt out"},
      {"&H52, &H46, &H48, &H20, &H00, &H00, &H00, &H02", "a list of numbers"},
      {"<Buffer 48 69 ... 68 more bytes>", "breaks off"},
      {"got " + digits + "... (900 bytes)", "only the start"},
      {"\"" + header + "\" + body", "joined to something"},
      {"s = '" + header + "'\ns += '4F6B21'", "line 2: 's +="},
      {"part=" + header + " n=1\npart=4F6B214F6B214F6B21 n=2", "line 2: 'part="},
      {"INFO 68656c6c6f2074686572652c20776f72\nINFO 6c642c2074686973\n", "rows of hex"},
      {"header: " + header + "\nbody: 4F6B21", "line 2: this may be the body"},
      {"INFO " + header + "\nDEBUG 4F6B214F6B214F6B21", "line 2: 'DEBUG"},
      {"INFO " + rows + "DEBUG 00000010: 41", "line 2: the row does not start"},
      {rows + "and then " + digits + " came", "line 2: this looks like part of a dump"},
      {rows + "N\nA ENC 273\nX 41", "line 1: this looks like part of a dump"},
      {"N\nX 4142\n4344\n", "line 3: the line starts with none"},
      {"A VER 2\nS “Hi”\n", "curly quotes"},
      {"A FMT MQSTR\nX 41424344 <ABCD> X 45464748 <EFGH>\n", "line 2: several X lines"},
      {"A FMT MQSTR\nT a long line that was\nwrapped by mail\n", "line 3: the line starts with none"},
      {edited(rows, {{"\n", "  ABCDEFGHABCDEFGH#01200000010: 4142  AB\n"}}), "several rows share this line"},
      {edited(rows, {{"\n", "  ABCDEFGHABCDEFGH 00000010: 4142  AB\n"}}), "several rows share this line"},
      {rows + "[... 19 more bytes ...]\n", "rows were left out"},
      {rows + "O0000010: 4142                                     AB\n", "line 2: the row does not start"},
      {dump_file("bcg-dlh.txt") + "\n MQGET of message number 2, CompCode:0 Reason:0\n", "the listing is cut"},
      {"data = b'\\x00\\x01'\ndata += b'Hi'\n", "line 2: this seems to go on"},
      {"bytes.fromhex('" + header + "') + b'Hi'", "another notation"},
      {"bytes([0x48, 0x69]) + b'Hi'", "another notation"},
      {"05 H PIC X(36) VALUE X'" + header + "'.\n05 B PIC X(2) VALUE 'Hi'.\n", "line 2: this may be the body"},
      {edited(dump_file("mqmd.b64"), {{"\n", ""}}).insert(520, " "), "more base64 follows"},
      {"char m[] = {'R','F','H',' ',0,0,0,2};", "a list of numbers"},
      {replace_all_copy(dump_file("bcg-dlh.txt"), "\n", " "), "line 1: this looks like"},
      {encode_text(rows, {encodings::little_endian, 1200}).value(), "UTF-16 without a byte order mark"},
      {std::string(300'000, '.') + "\n" + rows, "line 2: this looks like a dump"}};
  for (const auto& [text, fault] : cases) EXPECT_THAT(read_all(text), Contains(has_fault(fault))) << fault;
}

TEST(Paste, IsNotSeenInOrdinaryMessages) {
  for (const std::string text :
       {"Order\n1234ABCD\nThanks\n", "Dear Ann,\nthe\nreport\nis\nlate\nagain\nsince\nit has {0x0D, 0x0A} in it.\n",
        "sha256: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08\n",
        "-----BEGIN KEY-----\nq83vEjRWeJCrze8SNFZ4kKvN7xI0VniQq83vEjRWeJCrze8SNFZ4kKvN7xI0VniQ\n-----END KEY-----\n",
        "2025-03-15 09:30:12 INFO put MsgId X'414D5120514D5820202020202020202065F4102200000001'\n",
        "id,amount\n00000000,12\n00000010,13\n",
        "{1:F01BANKBEBBAXXX0000000000}{4:\n:20:00000000\n:32A:250315EUR1000,00\n-}",
        "<html><body><p>It’s 10&nbsp;00, and the RFH is “fine”.</p></body></html>",
        R"({"token": "eyJhbGciOiJIUzI1NiJ9", "id": "52464820"})",
        "MSH|^~\\&|LAB|00000000|20250315093012||ORU^R01|0000 1234\r"}) {
    const DumpedMessage message = read_one(text);
    EXPECT_THAT(message, holds(text));
    EXPECT_EQ(message.form, "raw") << text;
  }
}

}  // namespace
}  // namespace psgate::codec
