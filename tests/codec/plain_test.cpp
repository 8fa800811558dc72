// The plain readers and writers take what is usual, and never differ from the general code.
#include <random>

#include "codec/pubsub/plain_command.hpp"
#include "fuzz/both_ways.hpp"
#include "tests/codec/wire.hpp"

namespace psgate::codec::plain_test {
namespace {

bool is_plain(const Payload& message) {
  CommandMessage decoded;
  return read_plain_command(message, decoded);
}

// A Publish and a RegSub in each dialect and in several codings.
std::vector<Spliced> usual_commands() {
  const Command publish{.topics = {"Prices/Café crème", "a*b"},
                        .pub_options = pub_options::retain,
                        .seq_num = 7,
                        .data = {"text", 8},
                        .user_pairs = {{"colour", "red"}}};
  const Command subscribe{.verb = Verb::reg_sub,
                          .topics = {"Prices/*"},
                          .reg_options = reg_options::correl_as_id | reg_options::persistent,
                          .q_name = "Q",
                          .sub_name = "name"};
  std::vector<Spliced> all;
  for (const Dialect dialect : {Dialect::rfh1, Dialect::rfh2, Dialect::pcf}) {
    for (const Coding coding : {Coding{273, 1208}, Coding{546, 819}, Coding{785, 500}}) {
      const Payload body{{"MQSTR", coding}, "body"};
      all.push_back(encode_command({dialect, publish, {{"<mcd><Msd>none</Msd></mcd>"}}, {}, body}, coding).value());
      all.push_back(encode_command({dialect, subscribe}, coding).value());
    }
  }
  return all;
}

TEST(PlainCommands, AreTheUsualOnes) {
  for (const Spliced& command : usual_commands()) {
    const Bytes bytes = command.joined();
    SCOPED_TRACE(printable(bytes));
    EXPECT_TRUE(is_plain({command.label, bytes}));
    EXPECT_EQ(fuzz::both_ways::difference({command.label, bytes}, {}), "");
  }
}

TEST(PlainCommands, LeaveUnusualFoldersToTheParser) {
  const struct {
    std::string_view inside;
    bool plain;
  } cases[] = {
      {"\r\n <Topic> a>b\t</Topic>\n", true},
      {"<Topic></Topic><Own_1>é</Own_1>", true},
      {"<Topic>a&amp;b</Topic>", false},
      {"<Topic dt='string'>a</Topic>", false},
      {"<Topic/>", false},
      {"<Topic><![CDATA[a]]></Topic>", false},
      {"<Topic>a<!-- b --></Topic>", false},
      {"<Topic>a</Topics>", false},
      {"<Topic>a</Topic >", false},
      {"<Topic>\xFF</Topic>", false},
      {"<Topic>a", false},
      {"<1>a</1>", false},
      {"text", false},
      {"</psc><psc>", false},
      {"<Command>Publish</Command>", false},
  };
  for (const auto& [inside, plain] : cases) {
    SCOPED_TRACE(printable(inside));
    const FolderText psc{fmt::format("<psc><Command>Publish</Command>{}</psc>", inside)};
    const Spliced command = prepend_folders({&psc, 1}, {}, {}).value();
    EXPECT_EQ(is_plain({command.label, command.headers}), plain);
    EXPECT_EQ(fuzz::both_ways::difference({command.label, command.headers}, {}), "");
  }
}

TEST(PlainCommands, AgreeWithTheGeneralCodeWhenDamaged) {
  using namespace std::string_view_literals;
  constexpr std::string_view telling_bytes = "\0\1\2\3\4\x10\x14 \"<>/&%*M@\t\x80\xFF"sv;
  std::minstd_rand random(1);
  for (const Spliced& command : usual_commands()) {
    for (int round = 0; round < 150; ++round) {
      Bytes bytes = command.joined();
      const std::size_t place = random() % bytes.size();
      bytes[place] = telling_bytes[random() % telling_bytes.size()];
      if (round % 10 == 0) bytes.resize(place);
      ASSERT_EQ(fuzz::both_ways::difference({command.label, bytes}, command.label.coding), "") << to_hex(bytes);
    }
  }
}

TEST(PlainDescriptors, AgreeWithTheGeneralCodeWhateverTheirFieldsHold) {
  using namespace std::string_view_literals;
  constexpr std::string_view telling_bytes = "\0\1\2 @A\x7F\xC3\xFF"sv;
  std::minstd_rand random(1);
  for (const Coding coding : {Coding{273, 1208}, Coding{546, 819}, Coding{785, 500}, Coding{546, 943}}) {
    for (int round = 0; round < 400; ++round) {
      const Md md{
          .version = 1 + round % 2, .next = {"MQSTR"}, .reply_to_q = "REPLY.Q", .put = {28, "java", "20240229"}};
      Bytes bytes = write(md, coding).value() + Bytes(64, 'x');
      const std::size_t place = random() % bytes.size(), size = round % 3 == 0 ? 20 : 1;
      bytes.replace(place, size, size, telling_bytes[random() % telling_bytes.size()]);
      ASSERT_TRUE(fuzz::both_ways::descriptors_agree(bytes, coding, {round % 4 < 2 ? 273 : 546, 819})) << to_hex(bytes);
    }
  }
}

TEST(PlainHeaders, AreCountedAgainstTheLimit) {
  Spliced message;
  for (std::size_t count = 1; count <= max_headers + 1; ++count) {
    message = prepend(Rfh2(), {}, message).value();
    if (count < max_headers) continue;
    EXPECT_EQ(check_headers({message.label, message.headers}).has_value(), count == max_headers);
    EXPECT_EQ(fuzz::both_ways::difference({message.label, message.headers}, {}), "");
  }
}

}  // namespace
}  // namespace psgate::codec::plain_test
