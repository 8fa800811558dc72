// XA's states and answers, what a branch holds, and what an operator can do with one.
#include "tests/gateway/rig.hpp"
#include "tests/gateway/shows.hpp"
#include "tests/support/xa_resource.hpp"

namespace psgate::gateway::xa_test {
namespace {

namespace flags = tests::xa_flags;
using testing::HasSubstr;
using tests::Xa;
using tests::XaResource;
using tests::Xid;
using Xids = std::vector<Xid>;

constexpr std::int32_t syncpoint = wire::put_options::syncpoint;
const Md persistent{.persistence = mqper_persistent};
const Xid a{7, "global", "a"}, b{7, "global", "b"};

// A connection whose work belongs to a coordinator.
struct Worker : XaResource {
  explicit Worker(client::Connection& connection) : XaResource(connection), connection(connection) {
    EXPECT_EQ(open(), Xa::ok);
  }

  Reason put(const std::string& queue, const std::string& text, const Md& md = persistent) const {
    return reason_of(connection.put1(queue, md, text, syncpoint));
  }
  [[nodiscard]] std::string get(const std::string& queue) const {
    const auto opened = connection.open_queue({.object_name = queue}, wire::open_options::input_shared).value();
    const std::string text = connection.get(opened, {.options = syncpoint}).value_or(Message()).data;
    EXPECT_TRUE(connection.close(opened));
    return text;
  }
  Reason publish(const std::string& topic, const std::string& text, std::int32_t options = 0) const {
    const wire::Od od{.version = 4, .object_type = wire::object_types::topic, .object_string = {topic}};
    return reason_of(connection.put1(od, persistent, text, syncpoint | options));
  }
  // Leaves the branch idle, with the text put on Q.
  void work(const Xid& xid, const std::string& text) {
    EXPECT_EQ(start(xid), Xa::ok);
    EXPECT_EQ(put("Q", text), Reason::none);
    EXPECT_EQ(end(xid), Xa::ok);
  }
  void end_and_prepare(const Xid& xid) {
    EXPECT_EQ(end(xid), Xa::ok);
    EXPECT_EQ(prepare(xid), Xa::ok);
  }

  client::Connection& connection;
};

class Branches : public CommandRig {
 protected:
  Branches() { define("DEFINE QLOCAL(Q); DEFINE QLOCAL(IN)"); }

  Worker worker(client::Options options = {.user = "alice"}) {
    options.level = client::Level::v7;
    return Worker(connect(std::move(options)));
  }
  // Branch `a` has taken "old" from IN, and put "new" on Q.
  Worker prepared() {
    EXPECT_EQ(put("IN", "old", persistent), Reason::none);
    Worker one = worker();
    EXPECT_EQ(one.start(a), Xa::ok);
    EXPECT_EQ(one.get("IN"), "old");
    EXPECT_EQ(one.put("Q", "new"), Reason::none);
    one.end_and_prepare(a);
    return one;
  }
  void expect_queues(const Texts& in, const Texts& q) {
    EXPECT_EQ(bodies("IN"), in);
    EXPECT_EQ(bodies("Q"), q);
  }
  std::string resolve(const std::string& action, client::Connection* by = nullptr) {
    return mqsc(fmt::format("RESOLVE TRANS({}) ACTION({})", value_shown(mqsc("DISPLAY TRANS(*)"), "TRANS"), action),
                by);
  }
  void expect_nothing_stored() {
    settle();
    EXPECT_EQ(store.entries.size(), 0U);
    EXPECT_EQ(store.messages.size(), 0U);
    for (const auto& [key, object] : store.objects) EXPECT_NE(object.kind, "branch");
  }
};

TEST_F(Branches, EachCallGetsTheSpecificationsAnswerInEachState) {
  using Call = std::function<XaResource::Outcome(Worker&)>;
  const Call start = [](Worker& it) { return it.start(a); }, join = [](Worker& it) { return it.start(a, flags::join); },
             resume = [](Worker& it) { return it.start(a, flags::resume); }, end = [](Worker& it) { return it.end(a); },
             suspend = [](Worker& it) { return it.end(a, flags::suspend); },
             give_up = [](Worker& it) { return it.end(a, flags::fail); },
             prepare = [](Worker& it) { return it.prepare(a); }, commit = [](Worker& it) { return it.commit(a); },
             one_phase = [](Worker& it) { return it.commit(a, flags::one_phase); },
             roll_back = [](Worker& it) { return it.roll_back(a); }, forget = [](Worker& it) { return it.forget(a); };
  const Call calls[] = {start, join, resume, end, prepare, commit, one_phase, roll_back, forget};
  constexpr Xa ok = Xa::ok, nota = Xa::er_nota, proto = Xa::er_proto, dupid = Xa::er_dupid, rb = Xa::rbrollback;
  const struct {
    std::string_view state;
    std::vector<Call> way_there;
    std::array<Xa, 9> answers;
  } rows[] = {
      // clang-format off
      //                                           start  join   resume end    prepare commit 1-phase rollback forget
      {"none",          {},                       {ok,    nota,  nota,  nota,  nota,   nota,  nota,   nota,    nota}},
      {"active",        {start},                  {proto, proto, proto, ok,    proto,  proto, proto,  proto,   proto}},
      {"suspended",     {start, suspend},         {dupid, proto, ok,    ok,    proto,  proto, proto,  proto,   proto}},
      {"idle",          {start, end},             {dupid, ok,    proto, proto, ok,     proto, ok,     ok,      proto}},
      {"rollback only", {start, give_up},         {dupid, rb,    proto, proto, rb,     proto, rb,     ok,      proto}},
      {"prepared",      {start, end, prepare},    {dupid, proto, proto, proto, proto,  ok,    proto,  ok,      proto}},
      {"committed",     {start, end, one_phase},  {ok,    nota,  nota,  nota,  nota,   nota,  nota,   nota,    nota}},
      // clang-format on
  };
  for (const auto& [state, way_there, answers] : rows) {
    for (std::size_t column = 0; column < answers.size(); ++column) {
      Worker one = worker();
      for (const Call& call : way_there) {
        ASSERT_EQ(call(one), ok);
        if (&call == way_there.data()) one.put("Q", "work");
      }
      EXPECT_EQ(calls[column](one), answers.at(column)) << state << ", column " << column;
      drop(one.connection);
      Worker tidier = worker();
      std::ignore = tidier.roll_back(a);
      drop(tidier.connection);
    }
  }
}

TEST_F(Branches, RefuseBadNamesAndFlags) {
  Worker one = worker();
  const std::string longest(64, 'x');
  for (const Xid& xid : {Xid{-1, "g", "b"}, Xid{1, "", "b"}, Xid{1, longest + 'x', "b"}, Xid{1, "g", longest + 'x'}})
    EXPECT_EQ(one.start(xid), Xa::er_inval);
  EXPECT_EQ(one.start(a, flags::join | flags::resume), Xa::er_inval);
  EXPECT_EQ(one.start(a, flags::asynchronous), Xa::er_async);
  EXPECT_EQ(one.start({1, longest, longest}), Xa::ok);
  EXPECT_EQ(one.end({1, longest, longest}, flags::none), Xa::er_inval);
  EXPECT_EQ(one.close(), Xa::er_proto);
}

TEST_F(Branches, OneWithNoWorkIsReadOnlyAndGone) {
  Worker one = worker();
  EXPECT_EQ(one.start(a), Xa::ok);
  EXPECT_EQ(one.get("IN"), "");
  EXPECT_EQ(one.end(a), Xa::ok);
  EXPECT_EQ(one.prepare(a), Xa::rdonly);
  EXPECT_EQ(one.commit(a), Xa::er_nota);
}

TEST_F(Branches, LocalWorkAndABranchKeepApart) {
  Worker one = worker();
  EXPECT_EQ(one.put("Q", "outside"), Reason::syncpoint_not_available);
  EXPECT_EQ(one.start(a), Xa::ok);
  EXPECT_EQ(reason_of(one.connection.put1("Q", {}, "at once")), Reason::none);
  EXPECT_EQ(reason_of(one.connection.commit()), Reason::environment_error);
  EXPECT_EQ(reason_of(one.connection.back_out()), Reason::environment_error);
  EXPECT_EQ(one.end(a), Xa::ok);
  EXPECT_EQ(one.close(), Xa::ok);
  EXPECT_EQ(one.put("Q", "local"), Reason::none);
  EXPECT_EQ(one.start(b), Xa::er_outside);
  EXPECT_TRUE(one.connection.commit());
  EXPECT_EQ(bodies("Q"), (Texts{"at once", "local"}));
}

TEST_F(Branches, TwoConnectionsJoinOneAndAThirdFinishesIt) {
  Worker one = worker(), two = worker(), three = worker();
  EXPECT_EQ(one.start(a), Xa::ok);
  one.put("Q", "1");
  EXPECT_EQ(two.start(a, flags::join), Xa::ok);
  two.put("Q", "2");
  EXPECT_EQ(one.end(a, flags::suspend), Xa::ok);
  one.work(b, "other");
  EXPECT_EQ(one.start(a, flags::resume), Xa::ok);
  one.put("Q", "3");
  EXPECT_EQ(one.end(a), Xa::ok);
  EXPECT_EQ(three.prepare(a), Xa::er_proto);
  EXPECT_EQ(two.end(a), Xa::ok);
  EXPECT_EQ(three.prepare(a), Xa::ok);
  EXPECT_EQ(three.commit(a), Xa::ok);
  EXPECT_EQ(bodies("Q"), (Texts{"1", "2", "3"}));
}

TEST_F(Branches, APreparedOneHidesItsPutsAndHoldsItsGetsThroughRestartsUntilItsCommit) {
  body_memory = 1;
  prepared();
  for (int restarts = 0; restarts < 3; ++restarts, crash_and_restart()) {
    expect_queues({}, {});
    EXPECT_EQ(worker().recover(), Xids{a});
  }
  EXPECT_EQ(worker().commit(a), Xa::ok);
  crash_and_restart();
  EXPECT_EQ(worker().recover(), Xids{});
  expect_queues({}, {"new"});
  expect_nothing_stored();
}

TEST_F(Branches, ARollbackAfterARestartPutsTheMessageBackInItsPlaceAndCountsOnce) {
  define("ALTER QLOCAL(IN) HARDENBO");
  prepared();
  EXPECT_EQ(put("IN", "later", persistent), Reason::none);
  crash_and_restart();
  EXPECT_EQ(worker().roll_back(a), Xa::ok);
  crash_and_restart();
  const std::vector<Message> messages = drain("IN");
  ASSERT_EQ(messages.size(), 2U);
  EXPECT_EQ(messages[0].data, "old");
  EXPECT_EQ(messages[0].md.backout_count, 1);
  EXPECT_EQ(bodies("Q"), Texts{});
  expect_nothing_stored();
}

TEST_F(Branches, AnUnpreparedOneEndsWithItsConnectionOrTheGateway) {
  Worker one = worker();
  one.work(a, "dropped");
  drop(one.connection);
  worker().work(a, "crashed");
  crash_and_restart();
  EXPECT_EQ(worker().prepare(a), Xa::er_nota);
  EXPECT_EQ(bodies("Q"), Texts{});
  expect_nothing_stored();
}

TEST_F(Branches, AnIdleOneOutlivesAnOrderlyDisconnectionByTenMinutes) {
  Worker one = worker();
  one.work(a, "finished");
  one.work(b, "abandoned");
  EXPECT_TRUE(one.connection.disconnect());
  drop(one.connection);
  EXPECT_EQ(worker().commit(a, flags::one_phase), Xa::ok);
  clock.advance(10min + 1s);
  settle();
  EXPECT_EQ(worker().commit(b, flags::one_phase), Xa::er_nota);
  EXPECT_EQ(bodies("Q"), Texts{"finished"});
}

TEST_F(Branches, OneThatIsInUseOutlivesAConnectionThatJoinedItAndLeft) {
  Worker one = worker(), two = worker();
  EXPECT_EQ(one.start(a), Xa::ok);
  EXPECT_EQ(two.start(a, flags::join), Xa::ok);
  EXPECT_EQ(two.put("Q", "2"), Reason::none);
  EXPECT_EQ(two.end(a), Xa::ok);
  EXPECT_TRUE(two.connection.disconnect());
  drop(two.connection);
  clock.advance(10min + 1s);
  settle();
  EXPECT_EQ(one.end(a), Xa::ok);
  EXPECT_EQ(one.commit(a, flags::one_phase), Xa::ok);
  EXPECT_EQ(bodies("Q"), Texts{"2"});
}

TEST_F(Branches, TheLossOfOneConnectionSpoilsTheBranchForTheOther) {
  Worker one = worker(), two = worker();
  one.work(a, "1");
  EXPECT_EQ(two.start(a, flags::join), Xa::ok);
  drop(one.connection);
  EXPECT_EQ(two.put("Q", "2"), Reason::backed_out);
  EXPECT_EQ(two.end(a), Xa::rbrollback);
  EXPECT_EQ(two.prepare(a), Xa::rbrollback);
  EXPECT_EQ(bodies("Q"), Texts{});
}

TEST_F(Branches, AFailedPutThatHadNoReplySpoilsIt) {
  define("ALTER QLOCAL(Q) MAXDEPTH(1)");
  Worker one = worker();
  const auto queue = one.connection.open_queue({.object_name = "Q"}, wire::open_options::output).value();
  EXPECT_EQ(one.start(a), Xa::ok);
  const wire::PutCall call{.pmo = {.options = syncpoint | wire::put_options::async_response}};
  for (int puts = 0; puts < 2; ++puts) EXPECT_TRUE(one.connection.channel().post(queue.handle, call, ""));
  EXPECT_EQ(one.end(a), Xa::rbrollback);
  EXPECT_EQ(one.prepare(a), Xa::rbrollback);
  EXPECT_EQ(bodies("Q"), Texts{});
}

TEST_F(Branches, AFailedPutOutsideOneDoesNotSpoilTheNext) {
  Worker one = worker();
  const auto queue = one.connection.open_queue({.object_name = "Q"}, wire::open_options::output).value();
  const wire::PutCall call{.pmo = {.options = syncpoint | wire::put_options::async_response}};
  EXPECT_TRUE(one.connection.channel().post(queue.handle, call, ""));
  one.work(a, "inside");
  EXPECT_EQ(one.commit(a, flags::one_phase), Xa::ok);
  EXPECT_EQ(bodies("Q"), Texts{"inside"});
}

TEST_F(Branches, ARetainedPublicationKeepsItsRoomThroughARestart) {
  limits.broker.retained = 1;
  crash_and_restart();
  Worker one = worker();
  EXPECT_EQ(one.start(a), Xa::ok);
  EXPECT_EQ(one.publish("first", "x", wire::put_options::retain), Reason::none);
  one.end_and_prepare(a);
  crash_and_restart();
  Worker two = worker();
  EXPECT_EQ(two.start(b), Xa::ok);
  EXPECT_EQ(two.publish("second", "x", wire::put_options::retain), Reason::put_not_retained);
  EXPECT_EQ(worker().roll_back(a), Xa::ok);
  EXPECT_EQ(two.publish("second", "x", wire::put_options::retain), Reason::none);
}

TEST_F(Branches, CoverPublicationsRetainedOnesAndQueuedCommands) {
  define("DEFINE SUB(S) TOPICSTR('a/#') DEST(SUB) PSPROP(NONE)");
  Worker one = worker();
  EXPECT_EQ(one.start(a), Xa::ok);
  EXPECT_EQ(one.publish("a/direct", "retained", wire::put_options::retain), Reason::none);
  const codec::Message command = encode({.topics = {"a/queued"}}, Dialect::rfh1, "queued");
  EXPECT_EQ(one.put(default_stream, command.data, {.next = command.label, .persistence = mqper_persistent}),
            Reason::none);
  one.end_and_prepare(a);
  crash_and_restart();
  EXPECT_EQ(bodies("SUB"), Texts{});
  EXPECT_EQ(broker().retained().find("a/direct"), nullptr);
  EXPECT_EQ(worker().commit(a), Xa::ok);
  crash_and_restart();
  EXPECT_EQ(bodies("SUB"), (Texts{"retained", "queued"}));
  EXPECT_NE(broker().retained().find("a/direct"), nullptr);
}

TEST_F(Branches, NothingThatChangesAfterThePrepareRefusesTheCommit) {
  define("ALTER QLOCAL(Q) MAXDEPTH(1)");
  prepared();
  crash_and_restart();
  EXPECT_EQ(put("Q", "no room"), Reason::q_full);
  define("ALTER QLOCAL(Q) MAXDEPTH(0) MAXMSGL(1) PUT(DISABLED)");
  store.capacity = 0;
  EXPECT_EQ(worker().commit(a), Xa::ok);
  store.capacity = INT32_MAX;
  expect_queues({}, {"new"});
}

TEST_F(Branches, APublicationForASubscriptionThatHasSinceEndedLeavesNothingBehind) {
  for (const bool restarts : {false, true}) {
    define("DEFINE SUB(S) TOPICSTR('a') DESTCLAS(MANAGED)");
    Worker one = worker();
    EXPECT_EQ(one.start(a), Xa::ok);
    EXPECT_EQ(one.publish("a", "x"), Reason::none);
    one.end_and_prepare(a);
    define("DELETE SUB(S)");
    if (restarts) crash_and_restart();
    EXPECT_EQ(worker().commit(a), Xa::ok);
    expect_nothing_stored();
  }
}

TEST_F(Branches, QueuesThatOneHoldsCanBeNeitherDeletedNorCleared) {
  prepared();
  crash_and_restart();
  for (const char* command : {"CLEAR QLOCAL(Q)", "CLEAR QLOCAL(IN)", "DELETE QLOCAL(Q) PURGE", "DELETE QLOCAL(IN)"})
    EXPECT_THAT(mqsc(command), HasSubstr("see DISPLAY TRANS(")) << command;
  EXPECT_EQ(worker().roll_back(a), Xa::ok);
  EXPECT_THAT(mqsc("DELETE QLOCAL(Q)"), HasSubstr("deleted"));
}

TEST_F(Branches, ARecoveryScanListsEachPreparedOneOnce) {
  Worker one = worker();
  Xids all;
  for (int number = 0; number < 45; ++number) {
    one.work(all.emplace_back(Xid{number, std::string(static_cast<std::size_t>(number + 1), 'g'), ""}), "x");
    EXPECT_EQ(one.prepare(all.back()), Xa::ok);
  }
  one.work(a, "unprepared");
  EXPECT_EQ(worker({.user = "alice", .coding = codec::intel}).recover(), all);
}

TEST_F(Branches, AreLimitedInNumberAndInSize) {
  limits.broker.branches = 1;
  crash_and_restart();
  Worker one = worker();
  one.work(a, "1");
  EXPECT_EQ(one.start(b), Xa::er_rmerr);
  define("ALTER QMGR MAXUMSGS(1)");
  EXPECT_EQ(one.start(a, flags::join), Xa::ok);
  EXPECT_EQ(one.put("Q", "2"), Reason::syncpoint_limit_reached);
}

TEST_F(Branches, BelongToTheirUserAndToAdministrators) {
  define(R"(DEFINE USER('admin') GROUPS('mqm'); DEFINE USER('ann'); DEFINE USER('bob')
            DEFINE CHANNEL(ADMIN) CHLTYPE(SVRCONN) MCAUSER('admin')
            DEFINE CHANNEL(ANN) CHLTYPE(SVRCONN) MCAUSER('ann')
            DEFINE CHANNEL(BOB) CHLTYPE(SVRCONN) MCAUSER('bob')
            SET AUTHREC OBJTYPE(QMGR) GROUP('everyone') AUTHADD(CONNECT,DSP)
            SET AUTHREC OBJTYPE(QUEUE) PROFILE('**') GROUP('everyone') AUTHADD(ALLMQI,DSP))");
  Worker ann = worker({.channel = "ANN"});
  ann.work(a, "a");
  EXPECT_EQ(worker({.channel = "BOB"}).start(a, flags::join), Xa::er_rmfail);
  EXPECT_EQ(ann.prepare(a), Xa::ok);
  crash_and_restart();
  Worker bob = worker({.channel = "BOB"});
  EXPECT_EQ(bob.recover(), Xids{});
  EXPECT_EQ(bob.commit(a), Xa::er_rmfail);
  EXPECT_EQ(bob.roll_back(a), Xa::er_rmfail);
  EXPECT_THAT(mqsc("RESOLVE TRANS(1) ACTION(COMMIT)", &connect({.channel = "BOB"})), HasSubstr("mqm"));
  EXPECT_EQ(worker({.channel = "ANN"}).recover(), Xids{a});
  EXPECT_EQ(worker({.channel = "ADMIN"}).commit(a), Xa::ok);
}

TEST_F(Branches, AreShownToAnOperator) {
  prepared();
  clock.advance(90s);
  crash_and_restart();
  const std::string shown = mqsc("DISPLAY TRANS(*) WHERE(STATE EQ PREPARED) ALL");
  EXPECT_THAT(shown,
              Shows("FORMATID(7) GTRID(676C6F62616C) BQUAL(61) USERID(alice) AGE(90) PUTS(1) GETS(1) QUEUES(IN,Q)"));
  EXPECT_THAT(mqsc("DISPLAY TRANS(1234)"), HasSubstr("no such transaction"));
  EXPECT_THAT(mqsc("RESOLVE TRANS(*) ACTION(COMMIT)"), HasSubstr("name one transaction"));
  EXPECT_THAT(resolve("FORGET"), HasSubstr("still holds its messages"));
}

TEST_F(Branches, AnOperatorsCommitIsRememberedUntilTheCoordinatorForgetsIt) {
  prepared();
  EXPECT_THAT(resolve("COMMIT"), HasSubstr("committed"));
  crash_and_restart();
  expect_queues({}, {"new"});
  EXPECT_THAT(resolve("BACKOUT"), HasSubstr("has committed it already"));
  Worker one = worker();
  EXPECT_EQ(one.recover(), Xids{a});
  EXPECT_EQ(one.roll_back(a), Xa::heurcom);
  EXPECT_EQ(one.commit(a), Xa::heurcom);
  EXPECT_EQ(one.forget(a), Xa::ok);
  expect_nothing_stored();
}

TEST_F(Branches, AnOperatorsBackoutIsRememberedUntilTheOperatorForgetsIt) {
  Worker one = prepared();
  EXPECT_THAT(resolve("BACKOUT"), HasSubstr("backed out"));
  expect_queues({"old"}, {});
  EXPECT_EQ(one.commit(a), Xa::heurrb);
  EXPECT_THAT(resolve("FORGET"), HasSubstr("forgotten"));
  EXPECT_EQ(one.commit(a), Xa::er_nota);
  expect_nothing_stored();
}

TEST_F(Branches, AnOperatorCanOnlyBackOutAnUnpreparedOne) {
  Worker one = worker();
  EXPECT_EQ(one.start(a), Xa::ok);
  one.put("Q", "x");
  EXPECT_THAT(mqsc("DISPLAY CONN(*) WHERE(URTYPE EQ XA) UOWSTATE"), Shows("UOWSTATE(ACTIVE)"));
  EXPECT_THAT(resolve("COMMIT"), HasSubstr("not prepared"));
  EXPECT_THAT(resolve("BACKOUT"), HasSubstr("backed out"));
  EXPECT_THAT(resolve("FORGET"), HasSubstr("a connection is still in it"));
  EXPECT_EQ(one.end(a), Xa::rbrollback);
  EXPECT_EQ(bodies("Q"), Texts{});
}

}  // namespace
}  // namespace psgate::gateway::xa_test
