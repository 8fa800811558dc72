// Splitting at MQPUT and joining at MQGET.
#include "codec/chain.hpp"
#include "tests/gateway/rig.hpp"

namespace psgate::gateway::segmentation_test {
namespace {

namespace gmo = wire::get_options;
namespace pmo = wire::put_options;
namespace reports = codec::report_options;
using namespace codec::msg_flags;
using codec::msg_flags::segment;

std::string letters(std::size_t size) {
  std::string text;
  while (text.size() < size) text += std::to_string(text.size()) + ".";
  return text.substr(0, size);
}

Md splittable(Md md = {}) {
  md.grouping.msg_flags |= segmentation_allowed;
  return md;
}

Md piece(std::int32_t offset, std::int32_t flags = segment) { return {.grouping = {id('G'), 1, offset, flags}}; }

class Segmentation : public Rig {
 protected:
  Segmentation() { define("DEFINE QLOCAL(Q) MAXMSGL(100)\nDEFINE QLOCAL(REPLY)"); }

  client::Queue reader() {
    return app()
        .open_queue({.object_name = "Q"}, wire::open_options::input_shared | wire::open_options::browse)
        .value();
  }
  Result<Message> get(const client::Queue& from, std::int32_t options, const Md& wanted = {}) {
    return app().get(from, {.version = 2, .options = options}, wanted);
  }
  std::string text(const client::Queue& from, std::int32_t options) {
    const auto got = get(from, options);
    return got ? got->data : std::string(name_of(got.error().reason));
  }
  std::size_t depth() { return broker().catalog().queue("Q")->depth(); }
};

TEST_F(Segmentation, CutsFallOnMultiplesOfSixteen) {
  const std::string whole = letters(250);
  EXPECT_EQ(put("Q", whole), Reason::msg_too_big_for_q);
  ASSERT_EQ(put("Q", whole, splittable()), Reason::none);
  const std::vector<Message> segments = drain("Q");
  ASSERT_EQ(segments.size(), 3U);
  const codec::Id group = segments[0].md.grouping.group_id;
  EXPECT_NE(group, codec::Id());
  constexpr std::int32_t flags = segmentation_allowed | segment;
  EXPECT_EQ(segments[0].md.grouping, (codec::Grouping{group, 1, 0, flags, 96}));
  EXPECT_EQ(segments[1].md.grouping, (codec::Grouping{group, 1, 96, flags, 96}));
  EXPECT_EQ(segments[2].md.grouping, (codec::Grouping{group, 1, 192, flags | last_segment, 58}));
  EXPECT_EQ(segments[0].data + segments[1].data + segments[2].data, whole);

  ASSERT_EQ(put("Q", letters(100), splittable()), Reason::none);
  EXPECT_EQ(only("Q").md.grouping.msg_flags, segmentation_allowed);
}

TEST_F(Segmentation, ASegmentIsSplitAgain) {
  const std::string whole = letters(300);
  ASSERT_EQ(put("Q", whole.substr(150), splittable(piece(150, last_segment))), Reason::none);
  EXPECT_EQ(bodies("REPLY"), Texts{});
  const client::Queue from = reader();
  EXPECT_EQ(text(from, gmo::complete_msg), "MQRC_NO_MSG_AVAILABLE");
  ASSERT_EQ(put("Q", "passes"), Reason::none);
  EXPECT_EQ(text(from, gmo::complete_msg), "passes");
  ASSERT_EQ(put("Q", whole.substr(0, 150), splittable(piece(0))), Reason::none);
  EXPECT_EQ(depth(), 4U);
  const Message joined = get(from, gmo::complete_msg).value();
  EXPECT_EQ(joined.data, whole);
  EXPECT_EQ(joined.md.grouping, (codec::Grouping{id('G'), 1, 0, segmentation_allowed | segment | last_segment, 300}));
  EXPECT_EQ(depth(), 0U);
}

TEST_F(Segmentation, AllSegmentsArePutOrNone) {
  define("ALTER QLOCAL(Q) MAXDEPTH(2)");
  EXPECT_EQ(put("Q", letters(250), splittable()), Reason::q_full);
  define("ALTER QLOCAL(Q) MAXDEPTH(10)\nALTER QMGR MAXUMSGS(4)");
  EXPECT_EQ(put("Q", letters(500), splittable()), Reason::syncpoint_limit_reached);
  ASSERT_EQ(put("Q", letters(250), splittable(), pmo::syncpoint), Reason::none);
  EXPECT_EQ(put("Q", letters(150), splittable(), pmo::syncpoint), Reason::syncpoint_limit_reached);
  ASSERT_TRUE(app().back_out());
  define("ALTER QLOCAL(Q) MAXMSGL(15)");
  EXPECT_EQ(put("Q", letters(16), splittable()), Reason::msg_too_big_for_q);
  EXPECT_EQ(depth(), 0U);
}

TEST_F(Segmentation, PersistentSegmentsNeedTheOpenUnitOfWork) {
  const Md md = splittable({.persistence = mqper_persistent});
  ASSERT_EQ(put("Q", letters(250), md), Reason::none);
  ASSERT_EQ(put("REPLY", "opens a unit", {}, pmo::syncpoint), Reason::none);
  EXPECT_EQ(put("Q", letters(250), md), Reason::uow_not_available);
  const client::Queue from = reader();
  EXPECT_EQ(text(from, gmo::complete_msg), "MQRC_UOW_NOT_AVAILABLE");
  EXPECT_EQ(text(from, gmo::complete_msg | gmo::syncpoint), letters(250));
  ASSERT_TRUE(app().back_out());
  crash_and_restart();
  const Message again = get(reader(), gmo::complete_msg).value();
  EXPECT_EQ(std::pair(again.data, again.md.backout_count), std::pair(letters(250), 1));
}

TEST_F(Segmentation, HeadersStayWholeInTheFirstSegment) {
  const codec::Message small =
      built::rfh2(codec::java, {"<usr><a>1</a></usr>"}, built::text(codec::mainframe, letters(200)));
  ASSERT_EQ(put("Q", small, splittable()), Reason::none);
  const client::Queue from = reader();
  EXPECT_EQ(get(from, gmo::browse_first)->md.next, small.label);
  EXPECT_EQ(get(from, gmo::browse_next)->md.next, built::text(codec::mainframe, "").label);
  const Message bare = get(from, gmo::browse_first | gmo::complete_msg | gmo::no_properties).value();
  EXPECT_EQ(bare.data, built::text(codec::mainframe, letters(200)).data);
  const Message joined = get(from, gmo::complete_msg).value();
  EXPECT_EQ(std::pair(joined.data, joined.warning), std::pair(small.data, Reason::none));

  const auto large =
      built::rfh2(codec::java, {"<usr><a>" + letters(100) + "</a></usr>"}, built::text(codec::java, "x"));
  EXPECT_EQ(put("Q", large, splittable()), Reason::msg_too_big_for_q);
}

TEST_F(Segmentation, TextIsConvertedAfterJoining) {
  std::string accents = "x";  // So that each cut falls inside a character.
  while (accents.size() < 300) accents += "é";
  ASSERT_EQ(put("Q", accents, splittable()), Reason::none);
  const Md latin1{.next = {.coding = {codec::encodings::big_endian, 819}}};
  EXPECT_EQ(get(reader(), gmo::complete_msg | gmo::convert, latin1)->data, "x" + std::string(150, '\xE9'));
}

TEST_F(Segmentation, JoiningStopsWhereTheCodePageChanges) {
  ASSERT_EQ(put("Q", "one ", piece(0)), Reason::none);
  ASSERT_EQ(put("Q", "two ", piece(4)), Reason::none);
  ASSERT_EQ(put("Q", built::text(codec::mainframe, "end"), piece(8, last_segment)), Reason::none);
  const client::Queue from = reader();
  const Message start = get(from, gmo::complete_msg | gmo::logical_order).value();
  EXPECT_EQ(std::tuple(start.data, start.warning, start.md.grouping.msg_flags),
            std::tuple("one two ", Reason::inconsistent_ccsids, segment));
  EXPECT_EQ(text(from, gmo::complete_msg | gmo::logical_order), "MQRC_INCOMPLETE_MSG");
  EXPECT_EQ(get(from, gmo::logical_order)->md.grouping.offset, 8);
}

TEST_F(Segmentation, AGroupOfSplitMessagesComesInLogicalOrder) {
  const client::Queue to = app().open_queue({.object_name = "Q"}, wire::open_options::output).value();
  ASSERT_TRUE(app().put(to, splittable({.grouping = {.msg_flags = in_group}}), letters(150), pmo::logical_order));
  ASSERT_EQ(put("Q", "between"), Reason::none);
  const client::Queue from = reader();
  constexpr std::int32_t whole = gmo::complete_msg | gmo::logical_order | gmo::all_msgs_available;
  EXPECT_EQ(text(from, whole | gmo::browse_first), "between");
  ASSERT_TRUE(app().put(to, splittable({.grouping = {.msg_flags = last_in_group}}), letters(250), pmo::logical_order));
  EXPECT_EQ(text(from, whole | gmo::browse_first), letters(150));
  EXPECT_EQ(text(from, whole | gmo::browse_next), letters(250));
  EXPECT_EQ(text(from, whole | gmo::browse_next), "between");
  for (const std::string& expected : {letters(150), letters(250), std::string("between")}) {
    EXPECT_EQ(text(from, whole), expected);
  }
}

TEST_F(Segmentation, TheCursorMustBeOnTheFirstSegment) {
  ASSERT_EQ(put("Q", letters(150), splittable()), Reason::none);
  const client::Queue from = reader();
  ASSERT_TRUE(get(from, gmo::browse_first));
  ASSERT_TRUE(get(from, gmo::browse_next | gmo::lock));
  EXPECT_EQ(text(from, gmo::complete_msg | gmo::msg_under_cursor), "MQRC_INVALID_MSG_UNDER_CURSOR");
  EXPECT_EQ(text(reader(), gmo::complete_msg), "MQRC_NO_MSG_AVAILABLE");
  ASSERT_TRUE(get(from, gmo::browse_first | gmo::lock));
  EXPECT_EQ(text(from, gmo::complete_msg | gmo::msg_under_cursor), letters(150));
}

TEST_F(Segmentation, ABufferThatIsTooSmallLeavesEverySegment) {
  ASSERT_EQ(put("Q", letters(250), splittable()), Reason::none);
  const client::Queue from = reader();
  const auto cut = app().call(from.handle, wire::GetCall{.gmo = {.options = gmo::complete_msg}, .length = 120}).value();
  EXPECT_EQ(std::tuple(cut.reason(), cut.call.length, depth()), std::tuple(Reason::truncated_msg_failed, 250, 3U));
  EXPECT_EQ(app().get(from, {.options = gmo::complete_msg | gmo::accept_truncated_msg}, {}, 120)->data, letters(120));
  EXPECT_EQ(depth(), 0U);
}

TEST_F(Segmentation, ReportsOfEachKindAreJoinedApart) {
  define("ALTER QLOCAL(Q) MAXMSGL(128)");
  const std::string whole = letters(300);
  const Md md{.report = 3 * reports::coa | reports::cod, .persistence = mqper_persistent, .reply_to_q = "REPLY"};
  ASSERT_EQ(put("Q", whole, splittable(md)), Reason::none);
  EXPECT_EQ(text(reader(), gmo::complete_msg), whole);
  crash_and_restart();
  EXPECT_EQ(broker().catalog().queue("REPLY")->depth(), 6U);
  const std::vector<Message> joined = drain("REPLY", gmo::complete_msg);
  ASSERT_EQ(joined.size(), 2U);
  const std::string gap(28, '\0');  // A report has 100 bytes of its segment.
  EXPECT_EQ(joined[0].data, whole.substr(0, 100) + gap + whole.substr(128, 100) + gap + whole.substr(256));
  EXPECT_EQ(std::tuple(joined[1].md.feedback, joined[1].data, joined[1].md.grouping.original_length),
            std::tuple(static_cast<int>(broker::Report::delivery), "", 300));
}

TEST_F(Segmentation, AMessageMayExceedTheQueueManagersLimitAndItsMemory) {
  body_memory = 64 << 10;
  crash_and_restart();
  define("ALTER QMGR MAXMSGL(32768)\nALTER QLOCAL(Q) MAXMSGL(100000)");
  const std::string whole = letters(1 << 20);
  EXPECT_EQ(put("Q", whole), Reason::msg_too_big_for_q_mgr);
  for (const std::int32_t persistence : {mqper_persistent, mqper_not_persistent}) {
    ASSERT_EQ(put("Q", whole, splittable({.report = reports::cod, .persistence = persistence, .reply_to_q = "REPLY"})),
              Reason::none);
    EXPECT_EQ(depth(), 32U);
    EXPECT_TRUE(text(reader(), gmo::complete_msg) == whole);
    EXPECT_EQ(drain("REPLY").size(), 32U);
  }
}

TEST_F(Segmentation, ATransmissionQueueHasRoomForItsHeaders) {
  define("DEFINE QLOCAL(QM2) USAGE(XMITQ) MAXMSGL(600)\nDEFINE QREMOTE(FAR) RNAME(THERE) RQMNAME(QM2)");
  ASSERT_EQ(put("FAR", letters(250), splittable()), Reason::none);
  EXPECT_EQ(bodies("QM2"), (Texts{letters(96), letters(192).substr(96), letters(250).substr(192)}));
}

TEST_F(Segmentation, ReportsThatStandForTooMuchAreNotJoined) {
  Md first = piece(0);
  first.msg_type = codec::msg_types::report;
  first.grouping.original_length = 900'000'000;
  Md last = first;
  last.grouping = {id('G'), 1, 900'000'000, last_segment, 1};
  ASSERT_EQ(put("Q", "a", first), Reason::none);
  ASSERT_EQ(put("Q", "b", last), Reason::none);
  EXPECT_EQ(text(reader(), gmo::complete_msg), "MQRC_DATA_LENGTH_ERROR");
  EXPECT_EQ(bodies("Q"), (Texts{"a", "b"}));
}

}  // namespace
}  // namespace psgate::gateway::segmentation_test
