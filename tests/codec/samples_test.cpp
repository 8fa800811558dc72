// Messages that other programs wrote, or that were rebuilt from public reports. They are kept outside the project.
#include <fstream>
#include <regex>

#include "codec/chain.hpp"
#include "codec/convert_message.hpp"
#include "codec/folder.hpp"
#include "codec/pubsub/publication.hpp"
#include "codec/pubsub/response.hpp"
#include "codec/reader.hpp"
#include "tests/codec/wire.hpp"

namespace psgate::codec {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

class Samples : public testing::Test {
 protected:
  static constexpr const char* directory = "../shared/samples";

  void SetUp() override {
    if (!std::filesystem::is_directory(directory)) GTEST_SKIP() << "the sample messages are not in " << directory;
  }

  static Message raw(std::string_view name, Label label) {
    std::ifstream file(std::filesystem::path(directory) / name, std::ios::binary);
    EXPECT_TRUE(file) << name;
    return {std::move(label), Bytes(std::istreambuf_iterator<char>(file), {})};
  }

  // The bytes of the rows that start with an offset, or with dmpmqmsg's X.
  static Message dumped(std::string_view name, Label label) {
    static const std::regex row("^(?:[0-9A-F]+: +|X )((?:[0-9A-F]+ ?)+)", std::regex::icase);
    std::istringstream lines(raw(name, {}).data);
    Message message{std::move(label)};
    std::smatch match;
    for (std::string line; std::getline(lines, line);) {
      if (std::regex_search(line, match, row)) message.data += hex(match.str(1));
    }
    return message;
  }

  static Element folder(const Message& message, std::string_view name) {
    for (const FolderText& text : bare_publication(message).folders) {
      if (folder_name(text) == name) return parse_folder(text).value();
    }
    throw std::out_of_range(std::string(name));
  }

  static std::string value(const Element& parent, std::string_view name) {
    return parent.child(name) ? parent.child(name)->value : "(absent)";
  }

  static std::string body_text(const Message& message) {
    const Payload body = read_chain(message).body;
    return decode_text(body.data, body.label.coding).value();
  }
};

TEST_F(Samples, PymqiRegSub) {
  for (const auto* name : {"pymqi-single_rfh2.dat", "pymqi-multiple_rfh2.dat"}) {
    const Message message = raw(name, {"MQHRF2", aix});
    EXPECT_EQ(decode_valid_command(message).value().command, (Command{.verb = Verb::reg_sub,
                                                                      .topics = {"$topictree/topiccat/topic"},
                                                                      .reg_options = reg_options::persistent_as_publish,
                                                                      .q_mgr_name = "DebugQM",
                                                                      .q_name = "PUBOUT"}));
    EXPECT_EQ(value(folder(message, "mcd"), "Msd"), "xmlnsc");
    EXPECT_EQ(body_text(message), "<testData><testVar>testValue</testVar></testData>");
  }
}

TEST_F(Samples, PymqiCommandEvent) {
  const Message message = raw("pymqi-pcf_with_cfif.dat", {"MQEVENT", intel});
  const Pcf pcf = read_pcf(message.data, intel).value();
  EXPECT_THAT(pcf.header, FieldsAre(PcfType{mqcft_event}, 36, 3, mqcmd_command_event, 1, 1, Completion::ok,
                                    Reason{mqrc_command_mqsc}, 2));
  const auto& command = pcf.parameters.at(1).members;
  const auto of_type = [&](PcfType type) {
    return command.at(std::ranges::find(command, type, &PcfParameter::type) - command.begin());
  };
  EXPECT_THAT(of_type(PcfType::string).strings, ElementsAre("*"));
  EXPECT_EQ(of_type(PcfType::integer_filter).filter_operator, mqcfop_greater);
  EXPECT_THAT(of_type(PcfType::integer_list).integers, ElementsAre(mqia_current_q_depth, mqca_q_name));
}

TEST_F(Samples, PymqiStatisticsSurviveAVisitToTheMainframe) {
  const Message message = raw("pymqi-statistics_q.dat", {"MQADMIN", intel});
  const Pcf pcf = read_pcf(message.data, intel).value();
  std::size_t structures = 0;
  for (const PcfParameter& parameter : pcf.parameters) structures += 1 + parameter.members.size();
  EXPECT_EQ(pcf.parameters.size(), 23U);
  EXPECT_EQ(structures, 375U);

  const Converted there = convert_message(message, mainframe);
  EXPECT_THAT(there.data, testing::HasSubstr(Wire(mainframe).text("SYSTEM.ADMIN.COMMAND.QUEUE").bytes()));
  EXPECT_EQ(convert_message({there.label, there.data}, intel).data, write_pcf(pcf, intel).value());
}

TEST_F(Samples, SpringPythonNull) {
  const Message message = raw("springpython-jms-nil.bin", {"MQHRF2", aix});
  EXPECT_TRUE(folder(message, "mcd").children.back().is_null());
  EXPECT_EQ(value(folder(message, "jms"), "Dst"), "queue:///SPRING.PYTHON.TO.JAVA.REQ.1");
  EXPECT_EQ(body_text(message), "Hello from Spring Python and JMS!");
}

TEST_F(Samples, GrizzlyGzipIsNeverConverted) {
  const Message message = raw("grizzly-jms-bytes-gzip.bin", {"MQHRF2", intel});
  EXPECT_EQ(value(folder(message, "usr"), "ContentEncoding"), "gzip");
  const Converted converted = convert_message(message, mainframe);
  EXPECT_EQ(converted.warning.value().reason, Reason::format_error);
  EXPECT_THAT(read_chain({converted.label, converted.data}).body,
              FieldsAre(Label{"", {546, 1208}}, message.data.substr(252)));
}

TEST_F(Samples, ADeliveryIsByteForByteThatOfARealQueueManager) {
  const Message real = dumped("v7-deck-rfh2-publish.txt", {"MQHRF2", {273, 943}});
  const Rendering rendering{
      .psprop = PsProp::rfh2, .header_coding = real.label.coding, .topics = {"/olympic/beijing/judo"}};
  const Message body = wire::text({273, 943}, "this is the msg of judo.");
  EXPECT_EQ(owned(render_publication(bare_publication(body), rendering)), real);
  EXPECT_EQ(decode_valid_command(real).value().command.topics, rendering.topics);
}

TEST_F(Samples, DeadLetters) {
  const Message whole = dumped("amqsbcg-old-dlh-le.txt", {"MQDEAD", intel});
  const auto header = std::get<Dlh>(read_chain(whole).links.at(0).header);
  EXPECT_THAT(std::tie(header.cause, header.dest_q_name, header.put.appl_name),
              FieldsAre(Reason::put_inhibited, "DEMO.TARGET", "amqrmppa"));
  EXPECT_EQ(body_text(whole), "Undeliverable demo text.");

  const Message cut = dumped("amqsbcg-old-dlh-trigger-cut.txt", {"MQDEAD", aix});
  EXPECT_EQ(std::get<Dlh>(read_chain(cut).links.at(0).header).cause, Reason{mqfb_appl_cannot_be_started});
  Reader reader(cut.data, aix, 172);
  EXPECT_EQ(place_of(read<Tm>(reader)), "2265 MQTM.ApplId@344 truncated");
}

TEST_F(Samples, Encoding529) {
  const Message message = dumped("dmpmqmsg-rfh2-enc529-attribute.txt", {"MQHRF2", {529, 1208}});
  EXPECT_EQ(value(folder(message, "usr"), "Route"), "north");
  EXPECT_EQ(body_text(message), "<order id=\"7\"/>");
}

TEST_F(Samples, Rfh1PublishInCcsid37) {
  const Message message = raw("rfh1-publish-ebcdic37.bin", {"MQHRF", {785, 37}});
  EXPECT_EQ(decode_valid_command(message).value().command, (Command{.topics = {"Prices/Soft Fruit/\"Gold\" Plum"},
                                                                    .wildcards = Wildcards::characters,
                                                                    .pub_options = pub_options::retain,
                                                                    .stream = "DEMO.STREAM",
                                                                    .seq_num = 12,
                                                                    .user_pairs = {{"OPT_APP_GRP", "demo"}}}));
  EXPECT_EQ(body_text(message), "PLUM [KG] 3.20");
}

TEST_F(Samples, PcfRegSubInCcsid500) {
  const Message message = raw("pcf-regsub-ebcdic500.bin", {"MQPCF", mainframe});
  EXPECT_EQ(decode_valid_command(message).value().command,
            (Command{.verb = Verb::reg_sub,
                     .topics = {"Prices/Fruit/*", "Prices/100%%/?"},
                     .wildcards = Wildcards::characters,
                     .reg_options = reg_options::correl_as_id | reg_options::new_pubs_only,
                     .stream = "DEMO.STREAM",
                     .q_name = "DEMO.SUB"}));
}

TEST_F(Samples, Utf8FoldersInAnEbcdicHeader) {
  const Message message = raw("rfh2-ebcdic500.bin", {"MQHRF2", mainframe});
  EXPECT_EQ(value(folder(message, "usr"), "branch"), "Zürich");
  EXPECT_EQ(body_text(message), "TOTAL [42] OK! A|B");
}

TEST_F(Samples, Utf16FoldersAndAnInheritedCcsid) {
  const Message message = raw("rfh2-utf16le-folders.bin", {"MQHRF2", intel});
  EXPECT_THAT(decode_valid_command(message).value().command.topics, ElementsAre("Wetter/Köln"));
  EXPECT_EQ(value(folder(message, "usr"), "city"), "東京");
  EXPECT_EQ(body_text(message), "12 °C");
}

TEST_F(Samples, TypedProperties) {
  const Element usr = folder(raw("rfh2-usr-types-escapes.bin", {"MQHRF2", aix}), "usr");
  ASSERT_EQ(value(usr, "big"), "9007199254740993");
  ASSERT_EQ(value(usr, "none"), "");
  ASSERT_EQ(value(usr, "note"), " xsi:nil");
  EXPECT_EQ(usr.child("big")->attribute("dt"), "i8");
  EXPECT_TRUE(usr.child("none")->is_null());
  EXPECT_FALSE(usr.child("note")->is_null());
  EXPECT_EQ(value(usr, "expr"), "a < b && c > d");
}

TEST_F(Samples, APublicationOnATransmissionQueue) {
  const Message message = dumped("xqh-rfh2-psc-publish.xxd.txt", {"MQXMIT", intel});
  const Link link = read_header(message.data, 0, message.label).value();
  EXPECT_EQ(std::get<Xqh>(link.header).remote_q_name, "SYSTEM.BROKER.DEFAULT.STREAM");
  const auto decoded = decode_valid_command({link.next, ByteView(message.data).substr(link.end)}).value();
  EXPECT_EQ(decoded.command, (Command{.topics = {"Prices/Fruit/Apple"}, .seq_num = 5}));
  EXPECT_EQ(decoded.body.data, "APPLE 1.10");
}

TEST_F(Samples, AnMdAndAResponseInOppositeByteOrders) {
  const Message file = raw("rfhutil-mqmd-rfh2-pscr.bin", {});
  Reader reader(file.data, intel);
  const Md md = read<Md>(reader).value();
  const Response response = decode_response({md.next, reader.rest()}).value();
  EXPECT_EQ(md.msg_type, msg_types::reply);
  EXPECT_EQ(response.completion, Completion::failed);
  EXPECT_EQ(response.reason(), Reason::q_name_error);
}

TEST_F(Samples, ABodyWithAByteOrderMark) {
  const Message message = dumped("zos-panel-rfh2-utf16-bom.txt", {"MQHRF2", {785, 1047}});
  EXPECT_EQ(value(folder(message, "jms"), "Dst"), "queue:///DEMO.HOST");
  EXPECT_EQ(body_text(message), "Grüße");
}

}  // namespace
}  // namespace psgate::codec
