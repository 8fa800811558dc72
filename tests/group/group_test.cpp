// A queue sharing group of two members, as applications and operators meet it.
#include <gmock/gmock.h>

#include <csignal>
#include <future>
#include <regex>
#include <set>

#include "tests/support/reasons.hpp"
#include "tests/support/sharing_group.hpp"
#include "tests/support/xa_resource.hpp"

namespace psgate::tests::group_test {
namespace {

namespace wire = codec::channel;
namespace get_options = wire::get_options;
namespace open_options = wire::open_options;
using gateway::client::Connection;
using gateway::client::Queue;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Link = SharingGroup::Link;

constexpr std::int32_t syncpoint = get_options::syncpoint;
const codec::Md persistent{.persistence = 1};

template <class T>
T must(codec::Result<T> result) {
  if (!result) throw std::runtime_error(describe(result.error()));
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

Queue open(const Link& link, const std::string& queue, std::int32_t options = open_options::input_shared) {
  return must(link->open_queue({.object_name = queue}, options));
}

std::string get(const Link& link, const Queue& queue, std::int32_t options = 0, const codec::Md& wanted = {}) {
  const auto got = link->get(queue, {.options = options, .wait_interval_ms = 30'000}, wanted);
  return got ? got->data : as_text(got.error().reason);
}

const std::string nothing = as_text(Reason::no_msg_available);

// The tests share one group, and each has a shared queue of its own.
class Group : public testing::Test {
 protected:
  static void SetUpTestSuite() { group = std::make_unique<SharingGroup>(PSGATE_BINARY, 2, "DEFINE QLOCAL(OWN)"); }
  // Stopping cleanly is when the sanitizers look for leaks.
  static void TearDownTestSuite() {
    for (const std::size_t index : {0, 1}) {
      group->member(index).signal(SIGTERM);
      EXPECT_EQ(group->member(index).await_exit(), 0) << group->member(index).log();
    }
    group.reset();
  }

  void SetUp() override { ASSERT_THAT(mqsc(0, "DEFINE QLOCAL({}) QSGDISP(SHARED)"), HasSubstr("created")); }

  // {} stands for the test's queue.
  std::string mqsc(std::size_t member, std::string_view command) const {
    return group->mqsc(member, fmt::format(fmt::runtime(command), name));
  }
  // What the program prints.
  std::string run(const std::vector<std::string>& arguments) const {
    Process program(PSGATE_BINARY, arguments, group->folder() / (name + ".log"));
    program.await_exit();
    return program.log();
  }
  static void kill_first() {
    group->member(0).signal(SIGKILL);
    group->member(0).await_exit();
  }
  // The branch has taken "old" from the shared queue and from OWN, and put "new" on both.
  Xid prepare_on_first() {
    const Xid xid{1, name, "branch"};
    XaResource xa(*a);
    for (const std::string& queue : {name, std::string("OWN")}) must(a->put1(queue, persistent, "old"));
    EXPECT_EQ(xa.open(), Xa::ok);
    EXPECT_EQ(xa.start(xid), Xa::ok);
    for (const std::string& queue : {name, std::string("OWN")}) {
      EXPECT_EQ(get(a, open(a, queue), syncpoint), "old");
      must(a->put1(queue, persistent, "new", syncpoint));
    }
    EXPECT_EQ(xa.end(xid), Xa::ok);
    EXPECT_EQ(xa.prepare(xid), Xa::ok);
    return xid;
  }
  static void expect_only(const Link& link, const std::string& queue, const std::string& body) {
    const Queue opened = open(link, queue);
    EXPECT_EQ(get(link, opened, get_options::wait), body) << queue;
    EXPECT_EQ(get(link, opened), nothing) << queue;
  }

  static inline std::unique_ptr<SharingGroup> group;
  static inline int queues = 0;
  const std::string name = fmt::format("Q{}", ++queues);
  Link a = must(group->connect(0)), b = must(group->connect(1));
};

TEST_F(Group, ShowsItsMembersAndItsQueuesOnEach) {
  EXPECT_THAT(mqsc(1, "DISPLAY GROUP"),
              AllOf(HasSubstr("QMNAME(M0)"), HasSubstr("QMNAME(M1)"), Not(HasSubstr("INACTIVE"))));
  EXPECT_THAT(mqsc(1, "DISPLAY QMGR QSGNAME"), HasSubstr("QSGNAME(GRP)"));
  EXPECT_THAT(mqsc(1, "DISPLAY QLOCAL(*) QSGDISP(SHARED)"), AllOf(HasSubstr(name), Not(HasSubstr("OWN"))));
  EXPECT_THAT(mqsc(1, "ALTER QLOCAL({}) PUT(DISABLED)"), HasSubstr("changed"));
  EXPECT_EQ(reason_of(a->put1(name, persistent, "x")), Reason::put_inhibited);
}

TEST_F(Group, AGetFindsWhatAnotherMemberHasJustAcknowledged) {
  const Queue from = open(b, name), to = open(a, name, open_options::output);
  for (int number = 0; number < 100; ++number) {
    must(a->put(to, {.persistence = number % 2}, std::to_string(number)));
    ASSERT_EQ(get(b, from), std::to_string(number));
  }
  const std::string large(300'000, 'x');
  must(a->put(to, persistent, large));
  EXPECT_TRUE(get(b, from) == large);
}

TEST_F(Group, KeepsPriorityMatchingAndBrowsing) {
  must(a->put1(name, {.priority = 1}, "first"));
  must(b->put1(name, {.priority = 1, .correl_id = {7}}, "second"));
  const codec::Md third = must(a->put1(name, {.priority = 1}, "third"));
  must(b->put1(name, {.priority = 8}, "urgent"));
  const Queue browsed = open(a, name, open_options::browse), taken = open(b, name);
  EXPECT_EQ(get(a, browsed, get_options::browse_first), "urgent");
  EXPECT_EQ(get(b, taken, syncpoint, {.correl_id = {7}}), "second");
  EXPECT_EQ(get(a, browsed, get_options::browse_next), "first");
  EXPECT_EQ(get(a, browsed, get_options::browse_next), "third");
  EXPECT_EQ(get(a, browsed, get_options::browse_next | get_options::lock), as_text(Reason::options_error));
  EXPECT_EQ(get(b, taken, 0, {.msg_id = third.msg_id}), "third");
  must(b->back_out());
  const Queue rest = open(a, name);
  EXPECT_EQ(get(a, rest), "urgent");
  EXPECT_EQ(get(a, rest), "first");
  EXPECT_EQ(must(a->get(rest, {})).md.backout_count, 1);
  EXPECT_EQ(get(b, taken), nothing);
}

TEST_F(Group, ACommitWakesAGetOnAnotherMember) {
  const Queue from = open(b, name);
  must(a->put1(name, persistent, "awaited", syncpoint));
  EXPECT_EQ(get(b, from), nothing);
  auto waiting = std::async(std::launch::async, [&] { return get(b, from, get_options::wait); });
  must(a->commit());
  EXPECT_EQ(waiting.get(), "awaited");
}

TEST_F(Group, JoinsSegmentsThatCameThroughAnotherMember) {
  constexpr std::int32_t segment = 2, last_segment = 4, logical_order = wire::put_options::logical_order;
  const Queue to = open(a, name, open_options::output);
  must(a->put(to, {.grouping = {.msg_flags = segment}}, "one ", logical_order));
  must(a->put(to, {.grouping = {.msg_flags = last_segment}}, "two", logical_order));
  EXPECT_EQ(get(b, open(b, name), get_options::complete_msg), "one two");
  EXPECT_THAT(mqsc(0, "DISPLAY QLOCAL({}) CURDEPTH"), HasSubstr("CURDEPTH(0)"));
}

TEST_F(Group, RacingPuttersFillAQueueExactly) {
  ASSERT_THAT(mqsc(0, "ALTER QLOCAL({}) MAXDEPTH(20)"), HasSubstr("changed"));
  const auto fill = [this](const Link& link, std::int32_t options) {
    const Queue to = open(link, name, open_options::output);
    for (int count = 0;; ++count) {
      const Reason reason = reason_of(link->put(to, persistent, "x", options));
      if (reason != Reason::none) return reason == Reason::q_full ? count : -1000;
    }
  };
  auto uncommitted = std::async(std::launch::async, fill, std::cref(a), syncpoint);
  const int committed = fill(b, 0);
  EXPECT_EQ(committed + uncommitted.get(), 20);
  must(a->back_out());
  EXPECT_EQ(committed + fill(b, 0), 20);
}

TEST_F(Group, OneOfTwoRacersGetsExclusiveInput) {
  const auto try_open = [this](const Link& link) {
    return link->open_queue({.object_name = name}, open_options::input_exclusive);
  };
  for (int round = 0; round < 10; ++round) {
    auto racing = std::async(std::launch::async, try_open, std::cref(a));
    const auto of_b = try_open(b), of_a = racing.get();
    ASSERT_NE(of_a.has_value(), of_b.has_value());
    EXPECT_EQ(reason_of(of_a ? of_b : of_a), Reason::object_in_use);
    must(of_a ? a->close(*of_a) : b->close(*of_b));
  }
}

TEST_F(Group, ReportsAnExpiryOnce) {
  ASSERT_THAT(mqsc(0, "DEFINE QLOCAL({}.REPORTS) QSGDISP(SHARED)"), HasSubstr("created"));
  constexpr std::int32_t expiration_with_full_data = 0xE00000, count = 20;
  for (int number = 0; number < count; ++number) {
    must(a->put1(name, {.report = expiration_with_full_data, .expiry = 1, .reply_to_q = name + ".REPORTS"}, "late"));
  }
  const Queue reports = open(b, name + ".REPORTS");
  for (int number = 0; number < count; ++number) EXPECT_EQ(get(b, reports, get_options::wait), "late");
  EXPECT_EQ(get(a, open(a, name)), nothing);
  EXPECT_EQ(get(b, reports), nothing);
}

TEST_F(Group, ClearsAndDeletesOnlyWhatNoMemberIsUsing) {
  const Queue to = open(a, name, open_options::output);
  must(a->put(to, persistent, "x"));
  EXPECT_THAT(mqsc(1, "CLEAR QLOCAL({})"), HasSubstr("another member"));
  must(a->close(to));
  EXPECT_THAT(mqsc(1, "DELETE QLOCAL({})"), HasSubstr("holds messages"));
  EXPECT_THAT(mqsc(1, "CLEAR QLOCAL({}) QSGDISP(SHARED)"), HasSubstr("cleared"));
  EXPECT_THAT(mqsc(0, "DISPLAY QLOCAL({}) CURDEPTH"), HasSubstr("CURDEPTH(0)"));
  must(a->put1(name, persistent, "x"));
  EXPECT_THAT(mqsc(1, "DELETE QLOCAL({}) QSGDISP(SHARED) PURGE"), HasSubstr("deleted"));
  EXPECT_EQ(reason_of(a->put1(name, persistent, "x")), Reason::unknown_object_name);
  EXPECT_THAT(mqsc(1, "DEFINE QLOCAL({}) QSGDISP(SHARED)"), HasSubstr("created"));
  EXPECT_EQ(get(a, open(a, name)), nothing);
}

TEST_F(Group, RefusesWhatCannotBeShared) {
  EXPECT_THAT(mqsc(0, "ALTER QLOCAL({}) USAGE(XMITQ)"), HasSubstr("transmission queue"));
  EXPECT_THAT(mqsc(0, "ALTER QLOCAL({}) TRIGGER TRIGTYPE(EVERY)"), HasSubstr("TRIGTYPE(FIRST)"));
  EXPECT_THAT(mqsc(0, "ALTER QLOCAL({}) QSGDISP(QMGR)"), HasSubstr("cannot be changed"));
  EXPECT_THAT(mqsc(0, "DEFINE QALIAS({0}.A) TARGET({0}) QSGDISP(GROUP)"), HasSubstr("run it on each member"));
  EXPECT_THAT(mqsc(0, "DEFINE QMODEL({}.M) QSGDISP(SHARED)"), HasSubstr("only a local queue"));
  EXPECT_THAT(mqsc(1, "ALTER NAMELIST(SYSTEM.QPUBSUB.QUEUE.NAMELIST) NAMES({})"), HasSubstr("cannot be a stream"));
}

TEST_F(Group, ANameThatIsBothOwnAndSharedIsRefusedUntilOneGoes) {
  ASSERT_THAT(mqsc(1, "DEFINE QLOCAL({}.BOTH)"), HasSubstr("created"));
  ASSERT_THAT(mqsc(0, "DEFINE QLOCAL({}.BOTH) QSGDISP(SHARED)"), HasSubstr("created"));
  must(a->put1(name + ".BOTH", persistent, "shared"));
  EXPECT_THAT(mqsc(1, "DISPLAY QLOCAL({}.BOTH)"), HasSubstr("QSGDISP(QMGR)"));
  EXPECT_THAT(as_text(reason_of(b->put1(name + ".BOTH", persistent, "x"))), HasSubstr("MQRC_OBJECT_NOT_UNIQUE"));
  ASSERT_THAT(mqsc(1, "DELETE QLOCAL({}.BOTH)"), HasSubstr("deleted"));
  expect_only(b, name + ".BOTH", "shared");
  ASSERT_THAT(mqsc(1, "DEFINE QALIAS({}.ALIAS) TARGET(OWN)"), HasSubstr("created"));
  ASSERT_THAT(mqsc(0, "DEFINE QLOCAL({}.ALIAS) QSGDISP(SHARED)"), HasSubstr("created"));
  EXPECT_THAT(mqsc(1, "DISPLAY QUEUE({}.ALIAS)"), HasSubstr("TYPE(QALIAS)"));
  EXPECT_THAT(as_text(reason_of(b->put1(name + ".ALIAS", persistent, "x"))), HasSubstr("MQRC_OBJECT_NOT_UNIQUE"));
}

TEST_F(Group, TakesRepliesForAnyMemberAndPublicationsAndTriggers) {
  for (const char* command : {"DEFINE TOPIC({0}) TOPICSTR('{0}')", "DEFINE QALIAS({0}.PUB) TARGTYPE(TOPIC) TARGET({0})",
                              "DEFINE SUB({0}) TOPICOBJ({0}) DEST({0}) PSPROP(NONE)"}) {
    ASSERT_THAT(mqsc(0, command), HasSubstr("created"));
  }
  for (const char* command : {"DEFINE PROCESS({0}) APPLICID('worker')", "DEFINE QLOCAL({0}.INIT)"}) {
    ASSERT_THAT(mqsc(1, command), HasSubstr("created"));
  }
  ASSERT_THAT(mqsc(1, "ALTER QLOCAL({0}) TRIGGER PROCESS({0}) INITQ({0}.INIT)"), HasSubstr("changed"));
  const Queue monitored = open(b, name + ".INIT");
  must(a->put1(name + ".PUB", persistent, "news"));
  EXPECT_THAT(get(b, monitored, get_options::wait), HasSubstr("worker"));
  for (const Link* link : {&a, &b}) {
    const Queue browsed = open(*link, name, open_options::browse);
    EXPECT_EQ(must((*link)->get(browsed, {.options = get_options::browse_first})).md.put.appl_name, "GRP");
  }
  expect_only(b, name, "news");
  for (const char* q_mgr : {"M0", "GRP"}) {
    must(b->put1({.object_name = name, .object_q_mgr_name = q_mgr}, persistent, "reply", 0));
    expect_only(a, name, "reply");
  }
}

TEST_F(Group, MediationsOnBothMembersShareOneSource) {
  constexpr int count = 40;
  ASSERT_THAT(mqsc(0, "DEFINE QLOCAL({}.OUT) QSGDISP(SHARED)"), HasSubstr("created"));
  for (const std::size_t member : {0, 1}) {
    ASSERT_THAT(mqsc(member, "DEFINE MEDIATION({0}) SOURCE({0}) TARGET({0}.OUT)"), HasSubstr("created"));
  }
  const Queue to = open(a, name, open_options::output), from = open(b, name + ".OUT");
  std::multiset<std::string> sent, got;
  for (int number = 0; number < count; ++number)
    must(a->put(to, persistent, *sent.insert(std::to_string(number)), syncpoint));
  must(a->commit());
  for (int number = 0; number < count; ++number) got.insert(get(b, from, get_options::wait));
  EXPECT_EQ(got, sent);
  EXPECT_THAT(mqsc(0, "DEFINE MEDIATION({0}.T) TOPICSTR('{0}') TARGET({0})"), HasSubstr("say SUBSCOPE(QMGR)"));
  ASSERT_THAT(mqsc(0, "ALTER MEDIATION({}) ORDER(STRICT)"), HasSubstr("needs ORDER(ANY)"));
  group->member(0).await_log("is a shared queue");
  EXPECT_EQ(get(b, from), nothing);
}

TEST_F(Group, AReceiverChannelPutsToASharedQueueByTheGroupsName) {
  ASSERT_THAT(mqsc(1, "DEFINE CHANNEL({}) CHLTYPE(RCVR)"), HasSubstr("created"));
  const std::string address = fmt::format("'127.0.0.1({})'", group->member(1).endpoint().port);
  for (const std::string& command : {std::string("DEFINE QLOCAL({0}.XMIT) USAGE(XMITQ)"),
                                     std::string("DEFINE QREMOTE({0}.FAR) RNAME({0}) RQMNAME(GRP) XMITQ({0}.XMIT)"),
                                     "DEFINE CHANNEL({0}) CHLTYPE(SDR) XMITQ({0}.XMIT) CONNAME(" + address + ")"}) {
    ASSERT_THAT(mqsc(0, command), HasSubstr("created"));
  }
  must(a->put1(name + ".FAR", persistent, "from afar"));
  ASSERT_THAT(mqsc(0, "START CHANNEL({})"), HasSubstr("accepted"));
  expect_only(a, name, "from afar");
  EXPECT_THAT(mqsc(0, "STOP CHANNEL({})"), HasSubstr("accepted"));
}

TEST_F(Group, MigratingFromOneMemberToAnotherIsRefused) {
  must(a->put1(name, persistent, "kept"));
  EXPECT_THAT(
      run({"migrate", "--from", group->address(0), "--to", group->address(1), "--replace", group->folder() / "r"}),
      HasSubstr("members of one queue sharing group"));
  EXPECT_THAT(mqsc(0, "DISPLAY QLOCAL(PSGATE.MIGRATE.P*)"), HasSubstr("not found"));
  expect_only(a, name, "kept");
}

TEST_F(Group, AScriptIsCheckedAsForAMember) {
  std::ofstream(group->folder() / "new.mqsc") << "DEFINE QLOCAL(NEW) QSGDISP(SHARED)\n";
  EXPECT_THAT(run({"mqsc", "--check", "--connect", group->address(0), group->folder() / "new.mqsc"}),
              AllOf(HasSubstr("created"), Not(HasSubstr("WILL BREAK"))));
}

TEST_F(Group, BacksOutADeadMembersWork) {
  must(a->put1(name, persistent, "held"));
  EXPECT_EQ(get(a, open(a, name), syncpoint), "held");
  must(a->put1(name, persistent, "never committed", syncpoint));
  const Queue from = open(b, name);
  EXPECT_EQ(get(b, from), nothing);
  kill_first();
  const auto freed = must(b->get(from, {.options = get_options::wait, .wait_interval_ms = 10'000}));
  EXPECT_EQ(std::pair(freed.data, freed.md.backout_count), std::pair(std::string("held"), 1));
  EXPECT_EQ(get(b, from), nothing);
  EXPECT_THAT(mqsc(1, "DISPLAY GROUP WHERE(STATUS EQ INACTIVE)"), HasSubstr("QMNAME(M0)"));
  group->start(0);
}

TEST_F(Group, ADeadMembersBranchIsCommittedThroughAnother) {
  const Xid xid = prepare_on_first();
  kill_first();
  Process alone(PSGATE_BINARY,
                {"serve", "--store", group->url(), "--store-schema", "psgate_GRP_M0", "--standby", "--data",
                 group->folder() / "alone", "--listen", "127.0.0.1:0"},
                group->folder() / "alone.log");
  EXPECT_EQ(alone.await_exit(), 1);
  EXPECT_THAT(alone.log(), HasSubstr("start it with --qsg GRP"));

  XaResource xa(*b);
  EXPECT_EQ(xa.recover(), std::vector{xid});
  EXPECT_EQ(get(b, open(b, name)), nothing);
  EXPECT_EQ(xa.commit(xid), Xa::ok);
  EXPECT_EQ(xa.commit(xid), Xa::er_nota);
  expect_only(b, name, "new");
  group->start(0);
  a = must(group->connect(0));
  EXPECT_EQ(XaResource(*a).recover(), std::vector<Xid>());
  expect_only(a, "OWN", "new");
}

TEST_F(Group, AnOperatorBacksOutAnotherMembersBranch) {
  const Xid xid = prepare_on_first();
  const std::string listing = mqsc(1, "DISPLAY TRANS(*) ALL");
  EXPECT_THAT(listing, AllOf(HasSubstr("STATE(PREPARED)"), HasSubstr("QMNAME(M0)"), HasSubstr(name)));
  std::smatch number;
  ASSERT_TRUE(std::regex_search(listing, number, std::regex("TRANS\\([0-9A-F]+\\)")));
  EXPECT_THAT(mqsc(1, "RESOLVE " + number.str() + " ACTION(BACKOUT)"), HasSubstr("PSG"));
  EXPECT_EQ(XaResource(*a).commit(xid), Xa::heurrb);
  EXPECT_EQ(XaResource(*b).forget(xid), Xa::ok);
  EXPECT_EQ(XaResource(*a).recover(), std::vector<Xid>());
  a = must(group->connect(0));
  expect_only(a, "OWN", "old");
  expect_only(b, name, "old");
}

}  // namespace
}  // namespace psgate::tests::group_test
