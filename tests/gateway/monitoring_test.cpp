// Queue status, statistics messages and the resource topics, with a clock that the test moves.
#include "broker/objects/attributes.hpp"
#include "tests/gateway/rig.hpp"
#include "tests/gateway/shows.hpp"

namespace psgate::gateway::monitoring_test {
namespace {

using testing::HasSubstr;
using Numbers = std::vector<std::int64_t>;
using Parameters = std::vector<codec::PcfParameter>;

const std::string root = "$SYS/MQ/INFO/QMGR/QM1/Monitor/", statistics_queue{broker::names::statistics_queue};
constexpr std::int32_t puts_id = 735, put1s_id = 734, q_name_id = 2016, interval_id = 845;

const codec::PcfParameter& find(const Parameters& all, std::int32_t id) {
  return all.at(static_cast<std::size_t>(std::ranges::find(all, id, &codec::PcfParameter::id) - all.begin()));
}

class Monitoring : public Rig {
 protected:
  Monitoring() { define("DEFINE QLOCAL(Q)\nDEFINE QLOCAL(SUB)"); }

  void fill(const std::string& queue, int count, const Md& md = {}, std::int32_t options = 0) {
    while (count-- > 0) EXPECT_EQ(put(queue, "text", md, options), Reason::none);
  }
  std::vector<codec::Pcf> records(const std::string& queue) {
    std::vector<codec::Pcf> all;
    for (const Message& one : drain(queue)) all.push_back(codec::read_pcf(one.data, one.md.next.coding).value());
    return all;
  }
  void subscribe(const std::string& name, const std::string& topic) {
    define(fmt::format("DEFINE SUB({}) TOPICSTR('{}') DEST(SUB)", name, topic));
    advance(1ms);
  }
  // "queue count", for each publication of STATQ's PUT.
  Texts put_counts() {
    Texts counts;
    for (const codec::Pcf& one : records("SUB")) {
      counts.push_back(fmt::format("{} {}", codec::trim_padding(find(one.parameters, q_name_id).strings.at(0)),
                                   find(one.parameters, 0).integers.at(0)));
    }
    return counts;
  }
};

TEST_F(Monitoring, QueueTimeFollowsRecentGetsFasterThanOldOnes) {
  EXPECT_THAT(mqsc("DISPLAY QSTATUS(Q) MONITOR"), Shows("QTIME( , ) MSGAGE(0) MONQ(HIGH)"));
  fill("Q", 8);
  advance(2s);
  EXPECT_THAT(mqsc("DISPLAY QSTATUS(Q) MONITOR"), Shows("MSGAGE(2)"));
  drain("Q");
  EXPECT_THAT(mqsc("DISPLAY QSTATUS(Q) QTIME"), Shows("QTIME(2000000,2000000)"));
  fill("Q", 2);
  drain("Q");
  EXPECT_THAT(mqsc("DISPLAY QSTATUS(Q) QTIME"), Shows("QTIME(1531250,1600001)"));
  EXPECT_THAT(mqsc("DISPLAY QSTATUS(*) WHERE(QTIME GT 1550000)"), Shows("QUEUE(Q)"));
  EXPECT_THAT(mqsc("DISPLAY QSTATUS(*) WHERE(QTIME GT 1700000)"), HasSubstr("AMQ8565"));
}

TEST_F(Monitoring, MonqOffBlanksWhatItCovers) {
  fill("Q", 1);
  define("ALTER QMGR MONQ(OFF)");
  EXPECT_THAT(mqsc("DISPLAY QSTATUS(Q)"), Shows("CURDEPTH(1) MONQ(OFF) MSGAGE( ) LPUTTIME( )"));
  define("ALTER QLOCAL(Q) MONQ(LOW)");
  EXPECT_THAT(mqsc("DISPLAY QSTATUS(Q)"), Shows("MONQ(LOW) MSGAGE(0)"));
  define("ALTER QMGR MONQ(NONE)");
  EXPECT_THAT(mqsc("DISPLAY QSTATUS(Q)"), Shows("MONQ(OFF) MSGAGE( )"));
}

TEST_F(Monitoring, ResetCountsWhatIsBackedOutButNoExpiry) {
  fill("Q", 3, {}, wire::put_options::syncpoint);
  ASSERT_TRUE(app().back_out());
  fill("Q", 1, {.expiry = 1});
  advance(3s);
  EXPECT_THAT(mqsc("DISPLAY QSTATUS(Q)"), Shows("CURDEPTH(0) LGETDATE( ) QTIME( , )"));
  EXPECT_THAT(mqsc("RESET QSTATS(Q*)"), Shows("QSTATS(Q) RESETINT(3) HIQDEPTH(3) MSGSIN(4) MSGSOUT(0)"));
  EXPECT_THAT(mqsc("RESET QSTATS(Q)"), Shows("RESETINT(0) HIQDEPTH(0) MSGSIN(0)"));
}

TEST_F(Monitoring, APublicationThatFailsLeavesNoPut) {
  define(
      "DEFINE QLOCAL(FULL) MAXDEPTH(0)\nDEFINE SUB(A) TOPICSTR('t') DEST(Q)\nDEFINE SUB(B) TOPICSTR('t') DEST(FULL)\n"
      "DEFINE TOPIC(T) TOPICSTR('t') NPMSGDLV(ALL)\nDEFINE QALIAS(TO.T) TARGET(T) TARGTYPE(TOPIC)");
  EXPECT_NE(put("TO.T", "text"), Reason::none);
  EXPECT_THAT(mqsc("RESET QSTATS(Q)"), Shows("MSGSIN(0)"));
}

TEST_F(Monitoring, StatisticsComeEachIntervalForActiveQueuesAlone) {
  fill("Q", 9);
  define("ALTER QMGR STATINT(2)\nALTER QLOCAL(Q) STATQ(ON)\nALTER QLOCAL(SUB) STATQ(ON)");
  settle();
  for (const std::int64_t count : {2, 1}) {
    fill("Q", static_cast<int>(count));
    advance(1999ms);
    EXPECT_EQ(records(statistics_queue).size(), 0U);
    advance(1ms);
    const auto written = records(statistics_queue);
    ASSERT_EQ(written.size(), 1U);
    EXPECT_EQ(find(written[0].parameters, 732).integers, Numbers{1});
    const Parameters& group = written[0].parameters.back().members;
    EXPECT_EQ(find(group, puts_id).integers.at(0) + find(group, put1s_id).integers.at(0), count);
  }
  advance(2s);
  EXPECT_EQ(records(statistics_queue).size(), 0U);
}

TEST_F(Monitoring, ManyQueuesTakeSeveralMessagesAndTurningOffWritesTheLast) {
  define("ALTER QMGR STATQ(ON)");
  settle();
  for (int number = 0; number < 620; ++number) {
    define(fmt::format("DEFINE QLOCAL(MANY.{})", number));
    fill(fmt::format("MANY.{}", number), 1);
  }
  define("ALTER QMGR STATQ(NONE)");
  advance(1s);
  std::vector<std::tuple<std::int32_t, std::int32_t, std::int64_t>> found, expected;
  for (const codec::Pcf& one : records(statistics_queue))
    found.emplace_back(one.header.msg_seq_number, one.header.control, find(one.parameters, 732).integers.at(0));
  for (int number = 1; number <= 12; ++number) expected.emplace_back(number, 0, 50);
  expected.emplace_back(13, 1, 21);  // With the statistics queue itself.
  EXPECT_EQ(found, expected);

  define("ALTER QLOCAL(Q) STATQ(ON)");
  fill("Q", 1);
  EXPECT_THAT(mqsc("RESET QMGR TYPE(STATISTICS)"), HasSubstr("AMQ8649"));
  advance(1s);
  EXPECT_EQ(records(statistics_queue).size(), 0U);
}

TEST_F(Monitoring, StatisticsCanGoToATopic) {
  define("DELETE QLOCAL(" + statistics_queue + ")\nDEFINE TOPIC(T) TOPICSTR('stats')\nDEFINE QALIAS(" +
         statistics_queue + ") TARGET(T) TARGTYPE(TOPIC)\nALTER QMGR STATMQI(ON)");
  subscribe("S", "stats");
  define("RESET QMGR TYPE(STATISTICS)");
  EXPECT_EQ(records("SUB").at(0).header.command, 164);
}

TEST_F(Monitoring, NothingIsPublishedUntilSomeoneSubscribesUnderSys) {
  subscribe("ALL", "#");
  advance(11s);
  EXPECT_EQ(broker().statistics().publications, 0U);
  subscribe("CLASSES", root + "METADATA/CLASSES");
  EXPECT_EQ(records("SUB").size(), 1U);  // And not a second for #.
  const std::uint64_t of_metadata = broker().statistics().publications;
  advance(11s);
  EXPECT_EQ(broker().statistics().publications, of_metadata);
}

TEST_F(Monitoring, AnOlderStoreKeepsItsOwnObjectForSys) {
  settle();
  broker::TopicDefinition own;
  own.name = "MINE";
  own.topic_string = broker::names::system_topics;
  const std::string kind(noun_of(broker::Kind::topic));
  ASSERT_EQ(store.objects.erase({kind, "SYSTEM.ADMIN.TOPIC"}), 1U);
  store.objects[{kind, own.name}] = {kind, own.name, broker::pack_definition(own)};
  crash_and_restart();
  subscribe("S", root + "METADATA/CLASSES");
  EXPECT_EQ(records("SUB").size(), 1U);
}

TEST_F(Monitoring, MetadataThatWasClearedComesBack) {
  subscribe("FIRST", root + "METADATA/CLASSES");
  define("DELETE SUB(FIRST)\nCLEAR TOPICSTR('$SYS*')");
  drain("SUB");
  subscribe("SECOND", root + "METADATA/STATQ/TYPES");
  EXPECT_EQ(records("SUB").size(), 1U);
}

TEST_F(Monitoring, AQueuesFiguresAreDeltasFromItsSubscriptionOn) {
  define("DEFINE QLOCAL(A/B)");
  fill("A/B", 7);
  subscribe("S", root + "STATQ/A/B/PUT");
  fill("A/B", 2);
  advance(10s);
  EXPECT_EQ(put_counts(), Texts{"A/B 2"});
  advance(10s);
  EXPECT_EQ(find(records("SUB").at(0).parameters, interval_id).integers, Numbers{10'000'000});

  define("DELETE QLOCAL(A/B) PURGE\nDEFINE QLOCAL(A/B)");
  fill("A/B", 1);
  advance(10s);
  EXPECT_EQ(put_counts(), Texts{"A/B 1"});
  crash_and_restart();
  fill("A/B", 3);
  advance(11s);
  EXPECT_EQ(put_counts(), Texts{"A/B 3"});
  define("DELETE SUB(S)");
  advance(21s);
  EXPECT_EQ(put_counts(), Texts{});
}

TEST_F(Monitoring, AWildcardStandsForEachLocalQueue) {
  fill("Q", 7);
  advance(11s);
  subscribe("S", root + "STATQ/+/PUT");
  advance(10s);
  fill("Q", 2);
  advance(10s);
  EXPECT_THAT(put_counts(), testing::AllOf(testing::Contains("Q 2"), testing::Contains("SYSTEM.DEAD.LETTER.QUEUE 0"),
                                           testing::Not(testing::Contains("Q 7"))));
}

}  // namespace
}  // namespace psgate::gateway::monitoring_test
