// One message in each form that read_dump() knows.
#pragma once

#include <fstream>
#include <sstream>

#include "codec/dump/dump.hpp"
#include "tests/support/hex.hpp"

namespace psgate::codec {

inline void PrintTo(const DumpedMessage& message, std::ostream* out) {
  *out << message.form << ": " << codec::quoted(message.data) << ", " << message.fault.value_or("no fault");
}

}  // namespace psgate::codec

namespace psgate::tests {

inline std::vector<codec::DumpedMessage> read_all(std::string_view text, const codec::DumpOptions& options = {}) {
  std::istringstream input{std::string(text)};
  std::vector<codec::DumpedMessage> messages;
  const auto keep = [&](codec::DumpedMessage message) {
    messages.push_back(std::move(message));
    return true;
  };
  codec::read_dump(input, keep, options);
  return messages;
}

inline codec::DumpedMessage read_one(std::string_view text, const codec::DumpOptions& options = {}) {
  auto messages = read_all(text, options);
  EXPECT_EQ(messages.size(), 1U);
  return std::move(messages.at(0));
}

inline std::string dump_file(const std::string& name) {
  std::ifstream file("testdata/dumps/" + name, std::ios::binary);
  EXPECT_TRUE(file.is_open()) << name;
  return {std::istreambuf_iterator<char>(file), {}};
}

inline auto holds(const codec::Bytes& data) {
  using codec::DumpedMessage;
  return testing::AllOf(testing::Field(&DumpedMessage::data, data),
                        testing::Field(&DumpedMessage::fault, std::nullopt));
}

inline auto has_fault(const std::string& fault) {
  return testing::Field(&codec::DumpedMessage::fault, testing::Optional(testing::HasSubstr(fault)));
}

inline auto fails(const codec::Bytes& data, const std::string& fault) {
  return testing::AllOf(testing::Field(&codec::DumpedMessage::data, data), has_fault(fault));
}

// An MQRFH2 without folders, and three bytes of body.
inline const std::string ascii_message =
    hex("52464820 00000002 00000024 00000111 000004B8 4D515354 52202020 00000000 000004B8 4F6B21");
inline const std::string ebcdic_message =
    hex("D9C6C840 00000002 00000024 00000311 000001F4 D4D8E2E3 D9404040 00000000 000004B8 D6924F");

struct DumpForm {
  std::string_view name, form, text;
  bool ebcdic = false;

  [[nodiscard]] const std::string& message() const { return ebcdic ? ebcdic_message : ascii_message; }
};

inline constexpr auto dump_forms = std::to_array<DumpForm>({
    {"amqsbcg, new", "amqsbcg", R"~(
 length - 39 of 39 bytes

00000000:  5246 4820 0000 0002 0000 0024 0000 0111           'RFH .......$....'
00000010:  0000 04B8 4D51 5354 5220 2020 0000 0000           '....MQSTR   ....'
00000020:  0000 04B8 4F6B 21                                 '....Ok!         '
)~"},
    {"amqsbcg, old", "amqsbcg", R"~(
 length - 39 bytes

00000000:  5246 4820 0000 0002 0000 0024 0000 0111 'RFH .......$....'
00000010:  0000 04B8 4D51 5354 5220 2020 0000 0000 '....MQSTR   ....'
00000020:  0000 04B8 4F6B 21                       '....Ok!         '
)~"},
    {"CSQ4BCG1", "amqsbcg", R"~(
1 MQGET of message number 1
0 length - 39 bytes
 00000000:  D9C6 C840 0000 0002 0000 0024 0000 0311 'RFH ............'
100000010:  0000 01F4 D4D8 E2E3 D940 4040 0000 0000 '...4MQSTR   ....'
-00000020:  0000 04B8 D692 4F                       '....Ok!         '
)~",
     true},
    {"panel", "z/OS listing", R"~(
Message Buffer :       39 byte(s)
00: D9C6C840 00000002 00000024 00000311  `RFH ............`
10: 000001F4 D4D8E2E3 D9404040 00000000  `...4MQSTR   ....`
20: 000004B8 D6924F                      `....Ok!`
)~",
     true},
    {"dmpmqmsg", "dmpmqmsg", R"~(
A FMT MQHRF2
X 52464820000000020000002400000111000004B84D51535452
X 20202000000000000004b8  <   ........>
S "Ok!"
)~"},
    {"rfhutil hex", "hex rows", R"~(
00000000 52464820 00000002 00000024 00000111
00000016 000004B8 4D515354 52202020 00000000
00000032 000004B8 4F6B21
)~"},
    {"rfhutil both", "hex rows", R"~(
00000000 52464820 00000002 00000024 00000111 RFH .... ...$....
00000016 000004B8 4D515354 52202020 00000000 ....MQST R   ....
00000032 000004B8 4F6B21                     ....Ok!
)~"},
    {"MQ Explorer", "hex rows", R"~(
00000   52 46 48 20 00 00 00 02--00 00 00 24 00 00 01 11  |RFH .......$....|
00010   00 00 04 B8 4D 51 53 54--52 20 20 20 00 00 00 00  |....MQSTR   ....|
00020   00 00 04 B8 4F 6B 21   --                         |....Ok!         |
)~"},
    {"trace", "trace", R"~(
11:02:07.310000  977.3  :  0x0000:  52464820 00000002 00000024 00000111  |RFH .......$....|
11:02:07.310016  977.3  :  0x0010:  000004b8 4d515354 52202020 00000000  |....MQSTR   ....|
11:02:07.310032  977.3  :  0x0020:  000004b8 4f6b21                      |....Ok!         |
)~"},
    {"trace with a ruler", "trace", R"~(
0 1 2 3  4 5 6 7  8 9 A B  C D E F
52464820 00000002 00000024 00000111 : RFH .......$....
000004b8 4d515354 52202020 00000000 : ....MQSTR   ....
000004b8 4f6b21                     : ....Ok!
)~"},
    {"xxd", "hex rows", R"~(
00000000: 5246 4820 0000 0002 0000 0024 0000 0111  RFH .......$....
00000010: 0000 04b8 4d51 5354 5220 2020 0000 0000  ....MQSTR   ....
00000020: 0000 04b8 4f6b 21                        ....Ok!
)~"},
    {"xxd -e", "hex rows", R"~(
00000000: 20484652 02000000 24000000 11010000  RFH .......$....
00000010: b8040000 5453514d 20202052 00000000  ....MQSTR   ....
00000020: b8040000   216b4f                    ....Ok!
)~"},
    {"xxd -g4", "hex rows", R"~(
00000000: 52464820 00000002 00000024 00000111  RFH .......$....
00000010: 000004b8 4d515354 52202020 00000000  ....MQSTR   ....
00000020: 000004b8 4f6b21                      ....Ok!
)~"},
    {"hexdump -C", "hex rows", R"~(
00000000  52 46 48 20 00 00 00 02  00 00 00 24 00 00 01 11  |RFH .......$....|
00000010  00 00 04 b8 4d 51 53 54  52 20 20 20 00 00 00 00  |....MQSTR   ....|
00000020  00 00 04 b8 4f 6b 21                              |....Ok!|
00000027
)~"},
    {"hexdump", "hex rows", R"~(
0000000 4652 2048 0000 0200 0000 2400 0000 1101
0000010 0000 b804 514d 5453 2052 2020 0000 0000
0000020 0000 b804 6b4f 0021                    
0000027
)~"},
    {"od", "hex rows", R"~(
0000000 043122 020110 000000 001000 000000 022000 000000 010401
0000020 000000 134004 050515 052123 020122 020040 000000 000000
0000040 000000 134004 065517 000041
0000047
)~"},
    {"od -x", "hex rows", R"~(
0000000 4652 2048 0000 0200 0000 2400 0000 1101
0000020 0000 b804 514d 5453 2052 2020 0000 0000
0000040 0000 b804 6b4f 0021
0000047
)~"},
    {"od -A x -t x1z", "hex rows", R"~(
000000 52 46 48 20 00 00 00 02 00 00 00 24 00 00 01 11  >RFH .......$....<
000010 00 00 04 b8 4d 51 53 54 52 20 20 20 00 00 00 00  >....MQSTR   ....<
000020 00 00 04 b8 4f 6b 21                             >....Ok!<
000027
)~"},
    {"od -A d -t x1", "hex rows", R"~(
0000000 52 46 48 20 00 00 00 02 00 00 00 24 00 00 01 11
0000016 00 00 04 b8 4d 51 53 54 52 20 20 20 00 00 00 00
0000032 00 00 04 b8 4f 6b 21
0000039
)~"},
    {"xxd -E", "hex rows", R"~(
00000000: d9c6 c840 0000 0002 0000 0024 0000 0311  RFH ............
00000010: 0000 01f4 d4d8 e2e3 d940 4040 0000 0000  ...4MQSTR   ....
00000020: 0000 04b8 d692 4f                        ....Ok|
)~",
     true},
    {"xxd -p", "hex", R"~(
52464820000000020000002400000111000004b84d515354522020200000
0000000004b84f6b21
)~"},
    {"Wireshark", "hex rows", R"~(
0000   52 46 48 20 00 00 00 02 00 00 00 24 00 00 01 11   RFH .......$....
0010   00 00 04 b8 4d 51 53 54 52 20 20 20 00 00 00 00   ....MQSTR   ....
0020   00 00 04 b8 4f 6b 21                              ....Ok!
)~"},
    {"Wireshark without text", "hex rows", R"~(
0000   52 46 48 20 00 00 00 02 00 00 00 24 00 00 01 11
0010   00 00 04 b8 4d 51 53 54 52 20 20 20 00 00 00 00
0020   00 00 04 b8 4f 6b 21
)~"},
    {"ISPF HEX ON", "ISPF hex", R"~(
000100 RFH ...............4
       DCC4000000020001000F
       96800002000400310014
---------------------------
000200 MQSTR   ........Ok!
       DDEED4440000000BD94
       482390000000004862F
)~",
     true},
    {"ISPF HEX DATA", "ISPF hex", R"~(
RFH ...............4MQSTR   ........Ok!
D9C6C840000000020000002400000311000001F
4D4D8E2E3D940404000000000000004B8D6924F
)~",
     true},
    {"spaced hex", "hex", R"~(
52 46 48 20 00 00 00 02 00 00 00 24 00 00 01 11
00 00 04 B8 4D 51 53 54 52 20 20 20 00 00 00 00
00 00 04 B8 4F 6B 21
)~"},
    {"labelled hex", "hex", R"~(
data: 52464820000000020000002400000111000004b84d5153545220202000000000000004b84f6b21
)~"},
    {"base64", "base64", R"~(
UkZIIAAAAAIAAAAkAAABEQAABLhNUVNU
UiAgIAAAAAAAAAS4T2sh
)~"},
    {"Python", "byte string", R"~(
INFO got (b'RFH \x00\x00\x00\x02\x00\x00\x00$\x00\x00\x01\x11\x00\x00'
   b'\x04\xb8MQSTR   \x00\x00\x00\x00\x00\x00\x04\xb8Ok!')
)~"},
    {"escaped", "escaped string", R"~(
"\x52\x46\x48\x20\x00\x00\x00\x02\x00\x00\x00\x24\x00\x00\x01\x11\x00\x00\x04\xb8" \
"\x4d\x51\x53\x54\x52\x20\x20\x20\x00\x00\x00\x00\x00\x00\x04\xb8\x4f\x6b\x21"
)~"},
    {"octal and Unicode escapes", "escaped string", R"~(
body="RFH \0\0\0\2\0\0\0$\u0000\0\1\021\0\0\4\u00b8MQSTR   \0\0\0\0\0\0\4\270Ok!"
)~"},
    {"C array", "byte array", R"~(
char packet[39] = {
0x52, 0x46, 0x48, 0x20, 0x00, 0x00, 0x00, 0x02, 0x00, 0x00, 0x00, 0x24, 0x00, 0x00, 0x01, 0x11, /* 1 */
0x00, 0x00, 0x04, 0xb8, 0x4d, 0x51, 0x53, 0x54, 0x52, 0x20, 0x20, 0x20, 0x00, 0x00, 0x00, 0x00, /* 1 */
0x00, 0x00, 0x04, 0xb8, 0x4f, 0x6b, 0x21, /* 1 */
};
)~"},
    {"joined Java strings", "hex", R"~(
String sample = "524648200000000200000024" + // The header.
    "00000111000004B84D5153545220202000000000000004B8"
    + "4F6B21";
)~"},
    {"Node Buffer", "hex", R"~(
<Buffer 52 46 48 20 00 00 00 02 00 00 00 24 00 00 01 11 00 00 04 b8 4d 51 53 54 52 20 20 20 00 00 00 00 00 00 04 b8 4f 6b 21>
)~"},
    {"SQL", "hex", R"~(
VALUES (X'52464820000000020000002400000111000004B84D5153545220202000000000000004B84F6B21');
)~"},
    {"base64 in a call", "base64", R"~(
data = Buffer.from('UkZIIAAAAAIAAAAkAAABEQAABLhNUVNUUiAgIAAAAAAAAAS4T2sh', 'base64');
)~"},
    {"word in a log", "base64", R"~(
level=info payload=UkZIIAAAAAIAAAAkAAABEQAABLhNUVNUUiAgIAAAAAAAAAS4T2sh size=39
)~"},
    {"Java array", "byte array", R"~(
[82, 70, 72, 32, 0, 0, 0, 2, 0, 0, 0, 36, 0, 0, 1, 17,
0, 0, 4, -72, 77, 81, 83, 84, 82, 32, 32, 32, 0, 0, 0, 0,
0, 0, 4, -72, 79, 107, 33]
)~"},
});

}  // namespace psgate::tests
