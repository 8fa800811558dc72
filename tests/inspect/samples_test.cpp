// Messages that were not made by psgate. The values are those that their README gives.
#include <fstream>

#include "tests/inspect/views.hpp"

namespace psgate::codec::inspect {
namespace {

const std::filesystem::path folder = "../shared/samples";

const std::pair<const char*, std::vector<const char*>> samples[] = {
    {"pymqi-single_rfh2.dat",
     {"284", "subscribe queue PUBOUT at DebugQM to '$topictree/topiccat/topic', with PersAsPub", "<testFolder>",
      "'xmlnsc'", "<testVar>testValue"}},
    {"pymqi-multiple_rfh2.dat", {"MQRFH2 at 0, 252 bytes", "MQRFH2 at 252, 284 bytes", "Body at 536, 49 bytes"}},
    {"pymqi-pcf_with_cfif.dat",
     {"MQCFT_EVENT (7): MQCMD_COMMAND_EVENT (99)", "(2412)", "MQGACF_COMMAND_CONTEXT (8001)", "group of 4", "'MQTEST'",
      "'*'", "4 (MQCFOP_GREATER) 0", "2016 (MQCA_Q_NAME)"}},
    {"pymqi-statistics_q.dat",
     {"MQCMD_STATISTICS_Q (165)", "'mq_mgr1'", "'2020-06-15'", "'10.41.58'", "'SYSTEM.ADMIN.COMMAND.QUEUE'",
      "MQIAMO64_PUT_BYTES"}},
    {"springpython-jms-nil.bin",
     {"216", "null", "queue:///SPRING.PYTHON.TO.JAVA.REQ.1", "Hello from Spring Python and JMS!"}},
    {"grizzly-jms-bytes-gzip.bin",
     {"A JMS bytes message for queue:///TEST.QUEUE", "'gzip'", "'32' (i8)", "32 bytes (no Format, Encoding 546",
      "1F 8B"}},
    {"v7-deck-rfh2-publish.txt",
     {"140 bytes", "publish on '/olympic/beijing/judo'", "CCSID 943", "this is the msg of judo."}},
    {"amqsbcg-new-jms-two-messages.txt",
     {"170 bytes", "A JMS text message for queue:///DEMO.IN", "First demo message", "cafe 1234 'BEEF' dead"}},
    {"amqsbcg-old-dlh-le.txt",
     {"queue DEMO.TARGET at QMB: MQRC_PUT_INHIBITED (2051)", "'amqrmppa'", "Undeliverable demo text."}},
    {"amqsbcg-old-dlh-trigger-cut.txt",
     {"384 of the message's 856 bytes", "MQFB_APPL_CANNOT_BE_STARTED (265)", "'RUNMQTRM'", "'DEMO.WORK'",
      "'DEMO.PROCESS'", "/opt/demo/bin/worker"}},
    {"dmpmqmsg-rfh2-enc529-attribute.txt", {"529 (big-endian", "'north'", "'2'", "<order id=\"7\"/>"}},
    {"qload-rfh1-regsub-and-reply.txt",
     {"'DEMO.REPLY'", "'SUB-0001'", "subscribe queue DEMO.SUB to 'Prices/Soft Fruit/*' and 'Prices/Veg/Pea?'",
      "CorrelAsId, InclStreamName", "the command succeeded"}},
    {"rfh1-publish-ebcdic37.bin",
     {"publish on 'Prices/Soft Fruit/\"Gold\" Plum', in stream 'DEMO.STREAM', as number 12, with RetainPub",
      "OPT_APP_GRP", "PLUM [KG] 3.20"}},
    {"pcf-regsub-ebcdic500.bin",
     {"subscribe queue DEMO.SUB to 'Prices/Fruit/*' and 'Prices/100%%/?', in stream 'DEMO.STREAM', with CorrelAsId, "
      "NewPubsOnly"}},
    {"rfh2-ebcdic500.bin", {"'Zürich'", "TOTAL [42] OK! A|B"}},
    {"rfh2-utf16le-folders.bin",
     {"publish on 'Wetter/Köln', with RetainPub", "'東京'", "-2 (MQCCSI_INHERIT)", "12 °C"}},
    {"rfh2-usr-types-escapes.bin",
     {"'-7' (i4)", "'9007199254740993' (i8)", "'1.5E3' (r8)", "'00FF10' (bin.hex)", "null", "' xsi:nil'",
      "'a < b && c > d'", "typed properties"}},
    {"xqh-rfh2-psc-publish.xxd.txt",
     {"566 bytes", "queue SYSTEM.BROKER.DEFAULT.STREAM at QMB", "publish on 'Prices/Fruit/Apple', as number 5",
      "APPLE 1.10"}},
    {"rfhutil-mqmd-rfh2-pscr.bin", {"2 (MQMT_REPLY)", "failed with MQRCCF_Q_NAME_ERROR (3076)"}},
    {"zos-panel-rfh2-utf16-bom.txt", {"164 bytes", "queue:///DEMO.HOST", "  Grüße\n"}},
    {"rfh2-psc-ispf-vertical.txt", {"132 bytes", "send queue DEMO.SUB the retained publications on 'Prices/Fruit/#'"}},
};

std::vector<Inspection> inspect_all(const Bytes& file, const Hints& hints = {}) {
  std::istringstream input(file);
  std::vector<Inspection> all;
  read_dump(input, [&](DumpedMessage message) { return all.push_back(inspect(std::move(message), hints)), true; });
  return all;
}

class Samples : public testing::TestWithParam<std::size_t> {
 protected:
  void SetUp() override {
    if (!exists(folder)) GTEST_SKIP() << folder << " is absent";
    std::ifstream stream(folder / name, std::ios::binary);
    file.assign(std::istreambuf_iterator<char>(stream), {});
  }

  const std::string name = samples[GetParam()].first;
  Bytes file;
};
INSTANTIATE_TEST_SUITE_P(All, Samples, testing::Range(std::size_t{0}, std::size(samples)));

TEST_P(Samples, GiveTheirValuesAndComposeToTheSameBytes) {
  std::string text;
  for (const Inspection& inspection :
       inspect_all(file, {.ccsid = name.starts_with("rfh2-utf16le") ? std::optional(819) : std::nullopt})) {
    text += text_of(inspection);
    EXPECT_EQ(inspection.faults.size(), name.ends_with("cut.txt") ? 1U : 0U) << text;
    EXPECT_EQ(composed(json_of(inspection)), inspection.source.md_coding ? file : inspection.source.data) << name;
  }
  for (const char* value : samples[GetParam()].second) EXPECT_THAT(text, testing::HasSubstr(value)) << name;
}

// A cut inside a body, or between the messages of a file with no lengths, leaves no trace.
TEST_P(Samples, AreNeverCalledMalformedOrPassedInSilenceWhenCutInsideAStructure) {
  const Inspection whole = inspect_all(file).at(0);
  const std::size_t structures_end =
      whole.parts.back().type == part_types::body ? whole.parts.back().offset : whole.source.data.size();
  const std::size_t step = file.size() > 4000 && whole.source.form == "raw" ? 97 : 1;
  for (std::size_t size = 1; size < file.size(); size += step) {
    const auto all = inspect_all(file.substr(0, size));
    if (all.empty()) continue;  // The command line says that there is no message.
    for (const Inspection& cut : all) {
      EXPECT_EQ(std::ranges::count(cut.faults, Fault::Kind::malformed, &Fault::kind), 0)
          << name << " at " << size << "\n"
          << text_of(cut);
    }
    const Inspection& first = all.front();
    if (!first.source.data.empty() && first.source.data.size() < structures_end &&
        whole.source.data.starts_with(first.source.data)) {
      EXPECT_FALSE(first.faults.empty() && first.warnings.empty()) << name << " at " << size << "\n" << text_of(first);
    }
    if (HasFailure()) return;
  }
}

}  // namespace
}  // namespace psgate::codec::inspect
