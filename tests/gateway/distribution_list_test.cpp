// One put to many queues.
#include "tests/gateway/rig.hpp"
#include "tests/gateway/shows.hpp"

namespace psgate::gateway::distribution_list_test {
namespace {

namespace field = wire::put_record_fields;
using codec::Completion;
using Reasons = std::vector<Reason>;

wire::Od list_of(const Texts& queues, std::int32_t version = 2) {
  wire::Od od{.version = version, .recs_present = static_cast<std::int32_t>(queues.size())};
  for (const std::string& queue : queues) od.objects.push_back({queue});
  od.responses.resize(queues.size());
  return od;
}

Reasons reasons_in(const std::vector<wire::ResponseRecord>& responses) {
  Reasons reasons;
  for (const auto& response : responses) reasons.push_back(response.reason_code);
  return reasons;
}

std::tuple<int, int, int> counts_of(const wire::DestinationCounts& counts) {
  return {counts.known, counts.unknown, counts.invalid};
}

class DistributionList : public Rig {
 protected:
  DistributionList() {
    define(
        "DEFINE QLOCAL(A)\nDEFINE QLOCAL(B) DEFPSIST(YES) DEFPRTY(5)\nDEFINE QLOCAL(FULL) MAXDEPTH(0)\n"
        "DEFINE QLOCAL(QM2) USAGE(XMITQ)\nDEFINE QREMOTE(FAR) RNAME(THERE) RQMNAME(QM2)");
  }

  client::Answer<wire::OpenCall> open(const wire::Od& od, std::int32_t options = wire::open_options::output) {
    return app().call(0, wire::OpenCall{.od = od, .options = options}).value();
  }
  client::Answer<wire::PutCall> send(wire::Handle list, wire::Pmo pmo, std::string_view data, const Md& md = {}) {
    pmo.version = 2;
    return app()
        .call(list, wire::PutCall{.md = md, .pmo = std::move(pmo), .length = static_cast<int>(data.size())}, data)
        .value();
  }
};

TEST_F(DistributionList, EachQueueHasItsOwnOutcome) {
  for (const std::int32_t version : {2, 3, 4}) {
    const auto opened = open(list_of({"A", "NONE", "FULL", "FAR", "SYSTEM.DEFAULT.MODEL.QUEUE"}, version));
    EXPECT_EQ(std::pair(opened.header.completion, opened.reason()),
              std::pair(Completion::warning, Reason::multiple_reasons));
    EXPECT_EQ(reasons_in(opened.call.od.responses),
              (Reasons{Reason::none, Reason::unknown_object_name, Reason::none, Reason::none, Reason::q_type_error}));
    EXPECT_EQ(counts_of(opened.call.od.destinations), std::tuple(2, 1, 2));

    const auto sent = send(opened.header.handle, {.recs_present = 4, .responses = {4, wire::ResponseRecord()}}, "text");
    EXPECT_EQ(std::pair(sent.header.completion, sent.reason()),
              std::pair(Completion::warning, Reason::multiple_reasons));
    EXPECT_EQ(reasons_in(sent.call.pmo.responses),
              (Reasons{Reason::none, Reason::open_failed, Reason::q_full, Reason::none}));
    EXPECT_EQ(counts_of(sent.call.pmo.destinations), std::tuple(1, 1, 3));
    EXPECT_EQ(bodies("A"), Texts{"text"});
    EXPECT_EQ(bodies("QM2"), Texts{"text"});
  }
}

TEST_F(DistributionList, ItsPutsAreAnsweredByDefault) {
  const wire::OpenCall call{.od = list_of({"A"}), .options = wire::open_options::output, .fopa = wire::Fopa()};
  EXPECT_EQ(app().call(0, call).value().call.fopa.value_or(wire::Fopa()).defaults.put_response, 1);
}

TEST_F(DistributionList, OneOutcomeForAllIsGivenAsItself) {
  EXPECT_EQ(open(list_of({"NONE", "NOR.THIS"})).reason(), Reason::unknown_object_name);
  const auto mixed = open(list_of({"NONE", "SYSTEM.DEFAULT.MODEL.QUEUE"}));
  EXPECT_EQ(std::pair(mixed.header.completion, mixed.reason()),
            std::pair(Completion::failed, Reason::multiple_reasons));
  EXPECT_EQ(applications().handles, 0U);
  EXPECT_EQ(send(open(list_of({"FULL", "FULL"})).header.handle, {}, "text").reason(), Reason::q_full);
  EXPECT_EQ(send(open(list_of({"A", "B"})).header.handle, {}, "text", {.priority = 10}).reason(),
            Reason::priority_exceeds_maximum);
}

TEST_F(DistributionList, PutRecordsGiveEachCopyItsFields) {
  const wire::Handle list = open(list_of({"A", "B", "A"})).header.handle;
  const wire::Pmo pmo{
      .recs_present = 2,
      .put_record_fields = field::msg_id | field::correl_id | field::feedback,
      .put_records = {{.msg_id = id('1'), .correl_id = id('a')}, {.correl_id = id('b'), .feedback = 70'000}}};
  const auto sent = send(list, pmo, "text", {.correl_id = id('c')});
  ASSERT_EQ(sent.reason(), Reason::none);
  const std::vector<Message> on_a = drain("A");
  const Message on_b = only("B");
  ASSERT_EQ(on_a.size(), 2U);
  EXPECT_EQ(std::tuple(on_a[0].md.msg_id, on_a[0].md.correl_id, on_a[1].md.correl_id),
            std::tuple(id('1'), id('a'), id('c')));
  EXPECT_EQ(std::tuple(on_b.md.msg_id, on_b.md.correl_id, on_b.md.feedback),
            std::tuple(sent.call.pmo.put_records.at(1).msg_id, id('b'), 70'000));
  EXPECT_NE(on_a[1].md.msg_id, on_b.md.msg_id);
  EXPECT_EQ(std::tuple(on_a[0].md.persistence, on_a[0].md.priority, on_b.md.persistence, on_b.md.priority),
            std::tuple(0, 0, 1, 5));
}

TEST_F(DistributionList, ANewCorrelIdIsOneForAll) {
  const auto sent = send(open(list_of({"A", "B"})).header.handle, {.options = wire::put_options::new_correl_id}, "");
  EXPECT_NE(sent.call.md.correl_id, codec::Id());
  EXPECT_EQ(only("A").md.correl_id, sent.call.md.correl_id);
  EXPECT_EQ(only("B").md.correl_id, sent.call.md.correl_id);
}

TEST_F(DistributionList, NoTwoQueuesShareAGroupId) {
  using namespace codec::msg_flags;
  const std::string body(100'000, 'x');
  const wire::Handle list = open(list_of({"A", "B"})).header.handle;
  for (const std::int32_t flags : {in_group, last_in_group, segmentation_allowed}) {
    const Md md{.grouping = {.msg_flags = flags}};
    ASSERT_EQ(send(list, {.options = wire::put_options::logical_order}, body, md).reason(), Reason::none);
  }
  EXPECT_LT(broker().body_memory(), 4 * body.size());
  std::set<codec::Id> groups;
  for (const char* queue : {"A", "B"}) {
    const std::vector<Message> got = drain(queue);
    EXPECT_EQ(got.at(0).md.grouping.group_id, got.at(1).md.grouping.group_id);
    for (const Message& message : got) groups.insert(message.md.grouping.group_id);
  }
  EXPECT_EQ(groups.size(), 4U);

  const Md named{.grouping = {.group_id = id('G'), .msg_flags = last_in_group}};
  EXPECT_EQ(send(list, {}, "", named).reason(), Reason::group_id_error);
  const wire::Pmo pmo{
      .recs_present = 2, .put_record_fields = field::group_id, .put_records = {{.group_id = id('A')}, {}}};
  const auto sent = send(list, pmo, "", named);
  crash_and_restart();
  EXPECT_EQ(only("B").md.grouping.group_id, sent.call.pmo.put_records.at(1).group_id);
  EXPECT_EQ(sent.call.pmo.put_records.at(0).group_id, id('A'));
}

TEST_F(DistributionList, TheBodyIsHeldOnceAndOutlastsItsFirstReader) {
  const std::string body(100'000, 'x');
  const wire::Handle list = open(list_of({"A", "B", "A", "B"})).header.handle;
  const wire::Pmo pmo{.options = wire::put_options::syncpoint | wire::put_options::new_correl_id};
  ASSERT_EQ(send(list, pmo, "undone").reason(), Reason::none);
  ASSERT_TRUE(app().back_out());
  ASSERT_EQ(send(list, pmo, body).reason(), Reason::none);
  ASSERT_TRUE(app().commit());
  EXPECT_LT(broker().body_memory(), 2 * body.size());
  EXPECT_EQ(drain("A").size(), 2U);
  crash_and_restart();
  EXPECT_TRUE(bodies("B") == (Texts{body, body}));
}

TEST_F(DistributionList, EachQueueGetsSegmentsOfItsOwnSize) {
  define("ALTER QLOCAL(A) MAXMSGL(32)");
  const std::string body(100, 'x');
  const Md md{.grouping = {.msg_flags = codec::msg_flags::segmentation_allowed}};
  ASSERT_EQ(send(open(list_of({"A", "B"})).header.handle, {}, body, md).reason(), Reason::none);
  EXPECT_EQ(broker().catalog().queue("A")->depth(), 4U);
  EXPECT_EQ(only("A", wire::get_options::complete_msg).data, body);
  EXPECT_EQ(only("B").data, body);
}

TEST_F(DistributionList, Mqput1AnswersInTheObjectDescriptor) {
  const wire::Put1Call call{.od = list_of({"A", "NONE", "FULL"}), .put = {.length = 4}};
  const auto sent = app().call(0, call, "text").value();
  EXPECT_EQ(sent.reason(), Reason::multiple_reasons);
  EXPECT_EQ(reasons_in(sent.call.od.responses), (Reasons{Reason::none, Reason::unknown_object_name, Reason::q_full}));
  EXPECT_EQ(applications().handles, 0U);
  EXPECT_EQ(bodies("A"), Texts{"text"});
}

TEST_F(DistributionList, ItsQueuesAreHandlesLikeAnyOther) {
  const wire::Handle list = open(list_of({"A", "B"})).header.handle;
  EXPECT_THAT(mqsc("DISPLAY QSTATUS(B) TYPE(HANDLE) ALL"), Shows("OUTPUT(YES)"));
  EXPECT_EQ(reason_of(app().get({list}, {})), Reason::not_open_for_input);
  ASSERT_TRUE(app().close({list}));
  EXPECT_THAT(mqsc("DISPLAY QSTATUS(B) OPPROCS"), Shows("OPPROCS(0)"));
  EXPECT_EQ(open(list_of(Texts(256, "A"))).reason(), Reason::handle_not_available);
}

TEST_F(DistributionList, FaultyCountsAndRecordsAreNamed) {
  EXPECT_EQ(open({.version = 2, .recs_present = -1}).reason(), Reason::recs_present_error);
  EXPECT_EQ(open(list_of({"A"}), wire::open_options::input_shared).reason(), Reason::option_not_valid_for_type);
  EXPECT_EQ(open({.version = 2, .recs_present = 2}).reason(), Reason::object_records_error);

  const wire::Handle list = open(list_of({"A"})).header.handle;
  EXPECT_EQ(send(list, {.recs_present = -1}, "").reason(), Reason::recs_present_error);
  EXPECT_EQ(send(list, {.recs_present = 1, .put_record_fields = 0x20}, "").reason(), Reason::pmo_record_flags_error);
  EXPECT_EQ(
      send(list, {.recs_present = 1, .put_record_fields = field::accounting_token, .put_records = {{}}}, "").reason(),
      Reason::pmo_record_flags_error);
  EXPECT_EQ(send(list, {.recs_present = 1, .put_record_fields = field::msg_id}, "").reason(),
            Reason::put_msg_records_error);
  EXPECT_EQ(send(open({.object_name = "A"}).header.handle, {.recs_present = 1}, "").reason(),
            Reason::recs_present_error);
  EXPECT_EQ(bodies("A"), Texts{});
}

}  // namespace
}  // namespace psgate::gateway::distribution_list_test
