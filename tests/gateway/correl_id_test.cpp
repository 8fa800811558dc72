// The CorrelId of a publication: the subscription's own, a given one, or with zeros the publisher's.
#include "codec/pcf.hpp"
#include "tests/gateway/rig.hpp"
#include "tests/gateway/shows.hpp"

namespace psgate::gateway::correl_id_test {
namespace {

const std::string zeros = "DESTCORL(" + std::string(48, '0') + ")";

class CorrelIds : public CommandRig {
 protected:
  CorrelIds() { define("DEFINE TOPIC(T) TOPICSTR('t'); DEFINE QALIAS(IN) TARGET(T) TARGTYPE(TOPIC)"); }

  codec::Id delivered() {
    EXPECT_EQ(put("IN", "text", {.correl_id = id('P')}), Reason::none);
    return only("SUB").md.correl_id;
  }
  codec::Id own_id() { return broker().id_of(broker().subscriptions().find_by_name("S")->number); }
  void reload() {
    const std::string dump = mqsc("DUMP QMGR");
    store = {};
    crash_and_restart();
    define(dump);
  }
};

TEST_F(CorrelIds, ZerosMeanThePublishersAndOutlastARestartADumpAndACopy) {
  define("DEFINE SUB(S) TOPICOBJ(T) DEST(SUB) " + zeros);
  EXPECT_EQ(delivered(), id('P'));
  crash_and_restart();
  EXPECT_EQ(delivered(), id('P'));
  reload();
  EXPECT_THAT(mqsc("DISPLAY SUB(S)"), Shows(zeros));
  define("ALTER SUB(S) USERDATA('x'); DEFINE SUB(COPY) LIKE(S); DELETE SUB(S)");
  EXPECT_EQ(delivered(), id('P'));
  EXPECT_EQ(
      put(default_stream, encode({.verb = Verb::publish, .topics = {"t"}}, Dialect::rfh2), {.correl_id = id('C')}),
      Reason::none);
  EXPECT_EQ(only("SUB").md.correl_id, id('C'));
}

TEST_F(CorrelIds, WithNoneTheSubscriptionsOwnIsSentAndShown) {
  define("DEFINE SUB(S) TOPICOBJ(T) DEST(SUB)");
  reload();
  EXPECT_EQ(delivered(), own_id());
  const std::string shown = value_shown(mqsc("DISPLAY SUB(S)"), "DESTCORL");
  EXPECT_EQ(shown, codec::to_hex(codec::view_of(own_id())));
  define("ALTER SUB(S) DESTCORL(" + shown + ")");
  EXPECT_THAT(mqsc("DUMP QMGR"), testing::Not(testing::HasSubstr("DESTCORL")));
  for (const auto& [value, wanted] : {std::pair("0", id('P')), {"41", id('A')}, {"00", id('P')}, {"' '", own_id()}}) {
    define(fmt::format("ALTER SUB(S) DESTCORL({})", value));
    EXPECT_EQ(delivered(), wanted) << value;
  }
}

TEST_F(CorrelIds, PcfAndMqsubTakeZerosToo) {
  constexpr std::int32_t change_subscription = 178, destination_correl_id = 7015;
  define("DEFINE SUB(S) TOPICOBJ(T) DEST(SUB)");
  const codec::Pcf change{
      {.command = change_subscription},
      {codec::PcfParameter::of(mqcacf_sub_name, "S", 1208),
       {.type = codec::PcfType::byte_string, .id = destination_correl_id, .strings = {std::string(24, '\0')}}}};
  exchange("SYSTEM.ADMIN.COMMAND.QUEUE", {{"MQADMIN", codec::java}, codec::write_pcf(change, codec::java).value()});
  EXPECT_EQ(delivered(), id('P'));
  define("DELETE SUB(S)");

  using namespace wire::sub_options;
  client::Connection& v7 = connect({.level = client::Level::v7});
  const client::Queue queue = v7.open_queue({.object_name = "SUB"}, wire::open_options::output).value();
  const auto made = v7.subscribe({.options = create | set_correl_id, .object_string = {"t"}}, queue);
  ASSERT_TRUE(made);
  EXPECT_EQ(delivered(), id('P'));
}

}  // namespace
}  // namespace psgate::gateway::correl_id_test
