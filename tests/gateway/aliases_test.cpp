// Other names for a queue manager and for its reply queues.
#include "tests/gateway/rig.hpp"
#include "tests/gateway/shows.hpp"

namespace psgate::gateway::aliases_test {
namespace {

using testing::HasSubstr;

class Aliases : public CommandRig {
 protected:
  Aliases() { define("DEFINE QREMOTE(OLD) RQMNAME(QM1)"); }
};
FOR_EACH_DIALECT(Aliases);

TEST_P(Aliases, ASubscriberIsTheSameUnderEitherName) {
  Command by_old_name = reg("a");
  by_old_name.q_mgr_name = "OLD";
  ASSERT_EQ(run(by_old_name, {.reply_to_q = "REPLY", .reply_to_q_mgr = "OLD"}), Reason::none);
  ASSERT_EQ(run(reg("a")), Reason::none);
  publish("a");
  EXPECT_EQ(topics(), Texts{"a"});
  Command leaving = dereg("a");
  leaving.q_mgr_name = "OLD";
  EXPECT_EQ(run(leaving), Reason::none);
  publish("a");
  EXPECT_EQ(topics(), Texts());
}

TEST_P(Aliases, ReportsRepliesAndRemoteDefinitionsFollowThem) {
  define(R"(DEFINE QLOCAL(Q); DEFINE QLOCAL(FAR) USAGE(XMITQ); DEFINE QREMOTE(FAR.TOO) RQMNAME(FAR)
            DEFINE QREMOTE(ANSWERS) RNAME(REPLY) RQMNAME(OLD); DEFINE QREMOTE(THERE) RNAME(X) RQMNAME(FAR.TOO)
            DEFINE QREMOTE(ROUND) RNAME(ROUND) RQMNAME(OLD)
            DEFINE SUB(S) TOPICSTR('a') DEST(Q) DESTQMGR('OLD'))");
  ASSERT_EQ(put("Q", "ask", {.report = codec::report_options::coa, .reply_to_q = "ANSWERS"}), Reason::none);
  const Md asked = only("Q").md;
  EXPECT_EQ(asked.reply_to_q + " " + asked.reply_to_q_mgr, "REPLY OLD");
  EXPECT_EQ(only("REPLY").md.msg_type, codec::msg_types::report);
  ASSERT_TRUE(app().put1({.object_name = "REPLY", .object_q_mgr_name = "OLD"}, {}, "answer", 0));
  ASSERT_EQ(put("ANSWERS", "direct"), Reason::none);
  EXPECT_EQ(bodies("REPLY"), (Texts{"answer", "direct"}));
  EXPECT_EQ(reason_of(app().open_queue({.object_name = "ANSWERS"}, wire::open_options::input_shared)),
            Reason::option_not_valid_for_type);
  EXPECT_EQ(put("ROUND", "loop"), Reason::unknown_remote_q_mgr);
  ASSERT_EQ(put("THERE", "away"), Reason::none);
  EXPECT_THAT(only("FAR").data, HasSubstr(fmt::format("{:48}{:48}", "X", "FAR")));
  ASSERT_EQ(put(default_stream, encode({.verb = Verb::publish, .topics = {"a"}}, Dialect::rfh2, "news")), Reason::none);
  EXPECT_THAT(only("Q").data, HasSubstr("news"));
}

}  // namespace
}  // namespace psgate::gateway::aliases_test
