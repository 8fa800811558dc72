// The MQI calls on ordinary queues.
#include "codec/chain.hpp"
#include "tests/gateway/rig.hpp"

namespace psgate::gateway {
namespace {

namespace open = wire::open_options;
namespace context = wire::common_options;
namespace pmo = wire::put_options;
using namespace wire::get_options;
using namespace codec::report_options;
using codec::aix, codec::java, codec::mainframe;

class Mqi : public Rig {
 protected:
  Mqi() {
    define("DEFINE QLOCAL(Q) DESCR('A queue')\nDEFINE QLOCAL(REPLY)\nDEFINE QALIAS(A) TARGET(Q)");
    queue = opened(
        "Q", open::input_shared | open::browse | open::output | open::inquire | open::set | open::save_all_context);
  }

  client::Queue opened(const std::string& name, std::int32_t options) {
    return app().open_queue({.object_name = name}, options).value();
  }
  client::Answer<wire::GetCall> get(std::int32_t options, std::int32_t buffer = 1000, const Md& md = {}) {
    return app()
        .call(queue.handle, wire::GetCall{.md = md, .gmo = {.version = 3, .options = options}, .length = buffer})
        .value();
  }
  template <class Call>
  client::Answer<Call> attributes(const client::Queue& object, std::initializer_list<std::int64_t> selectors,
                                  int integers, int characters, const codec::Bytes& values = {}) {
    const Call call{.selector_count = static_cast<int>(selectors.size()),
                    .integer_count = integers,
                    .character_length = characters};
    return app().call(object.handle, call, codec::Wire(java).ints(selectors).raw(values).bytes()).value();
  }
  static int reason(const auto& answer) { return static_cast<int>(answer.reason()); }

  client::Queue queue;
};

TEST_F(Mqi, AReportHasTheGroupFieldsOfItsMessage) {
  const codec::Grouping grouping{.group_id = id('G'),
                                 .msg_seq_number = 3,
                                 .offset = 100,
                                 .msg_flags = codec::msg_flags::in_group | codec::msg_flags::segment};
  ASSERT_EQ(put("Q", "text", {.report = coa | cod, .reply_to_q = "REPLY", .grouping = grouping}), 0);
  EXPECT_EQ(reason(get(0)), 0);
  const std::vector<Message> reports = drain("REPLY");
  ASSERT_EQ(reports.size(), 2U);
  for (const Message& report : reports) {
    const codec::Grouping& got = report.md.grouping;
    EXPECT_EQ(std::tuple(got.group_id, got.msg_seq_number, got.offset, got.msg_flags, got.original_length),
              std::tuple(grouping.group_id, 3, 100, grouping.msg_flags, 4));
  }
}

TEST_F(Mqi, AMessageOfSeveralSlicesComesWhole) {
  std::string text;
  while (text.size() < 17'500'000) text += std::to_string(text.size()) + std::string(500, ' ');
  define(
      "ALTER QMGR MAXMSGL(20000000); ALTER QLOCAL(Q) MAXMSGL(20000000); ALTER CHANNEL(SYSTEM.DEF.SVRCONN) "
      "MAXMSGL(20000000)");
  client::Connection& large = connect();
  ASSERT_EQ(code(large.put1("Q", {}, text)), 0);
  EXPECT_TRUE(large.get(large.open_queue({.object_name = "Q"}, open::input_shared).value(), {}).value().data == text);
}

TEST_F(Mqi, ALargeMessageIsConvertedLikeASmallOne) {
  const std::string text(300'000, 'a');
  ASSERT_EQ(put("Q", text, {}), 0);
  const Md wanted{.next = {.coding = mainframe}};
  EXPECT_EQ(reason(get(convert, 1000, wanted)), 2080);
  EXPECT_TRUE(get(convert | browse_first, 300'000, wanted).data == std::string(text.size(), '\x81'));
  EXPECT_TRUE(get(convert | syncpoint, 300'000, wanted).data == std::string(text.size(), '\x81'));
  ASSERT_TRUE(app().back_out());
  EXPECT_TRUE(get(0, 300'000).data == text);
  EXPECT_EQ(reason(get(0)), 2033);
}

TEST_F(Mqi, AMessageComesBackByteForByteWithItsMqmd) {
  const auto sent =
      built::dlh(mainframe, built::rfh2(codec::intel, {"<usr><broken></usr>"}, built::text(aix, "\0\xFF")));
  const Md md{.report = pass_correl_id,
              .msg_type = 70000,
              .expiry = 50,
              .feedback = 65536,
              .next = sent.label,
              .priority = 12,
              .persistence = 1,
              .msg_id = id('\0' + 1),
              .correl_id = id('\xFF'),
              .reply_to_q = "R",
              .reply_to_q_mgr = "FAR",
              .identity = {"someone", {1, 2}, "identity"},
              .put = {11, "program", "19991231", "23595999"},
              .appl_origin_data = "orig",
              .grouping = {id('g'), 3, 0, codec::msg_flags::in_group}};
  EXPECT_TRUE(app().put1("A", md, sent.data, context::set_all_context));
  crash_and_restart();
  const Message got = only("Q");
  EXPECT_EQ(got.md, md);
  EXPECT_EQ(got.data, sent.data);
}

TEST_F(Mqi, APutIsCompletedWithIdsDefaultsAndContext) {
  define("ALTER QALIAS(A) DEFPRTY(4) DEFPSIST(YES)");
  const Md answered =
      app().put1("A", {.next = {.coding = {273, 0}}, .identity = {"forged"}}, "x", pmo::new_correl_id).value();
  const Md md = get(0).call.md;
  EXPECT_EQ(std::pair(md.msg_id, md.correl_id), std::pair(answered.msg_id, answered.correl_id));
  EXPECT_EQ(codec::view_of(md.msg_id).substr(0, 16), "AMQ QM1         ");
  EXPECT_EQ(std::tuple(md.priority, md.persistence, md.next.coding.ccsid, md.reply_to_q_mgr),
            std::tuple(4, 1, 1208, "QM1"));
  EXPECT_EQ(md.identity.user_identifier, "alice");
  EXPECT_EQ(md.put, (codec::PutContext{6, "psgate", "20260401", "00000000"}));
}

TEST_F(Mqi, BadPutsGetTheirReasons) {
  const std::tuple<Md, std::int32_t, int> cases[] = {{{.report = 0x200}, 0, 2061},
                                                     {{.report = coa}, 0, 2027},
                                                     {{.msg_type = 1}, 0, 2027},
                                                     {{.msg_type = 0}, 0, 2029},
                                                     {{.expiry = 0}, 0, 2013},
                                                     {{.feedback = -1}, 0, 2014},
                                                     {{.priority = -2}, 0, 2050},
                                                     {{.persistence = 3}, 0, 2047},
                                                     {{.grouping = {.msg_flags = 0x20}}, 0, 2249},
                                                     {{}, 0x6, 2046},
                                                     {{}, 0x1, 2046},
                                                     {{}, pmo::retain, 2046},
                                                     {{}, context::set_all_context, 2095},
                                                     {{}, context::pass_identity_context, 2094},
                                                     {{.version = 1}, pmo::logical_order, 2257}};
  for (const auto& [md, options, expected] : cases) EXPECT_EQ(code(app().put(queue, md, "x", options)), expected);
  EXPECT_EQ(code(app().put({99}, {}, "x")), 2019);
  EXPECT_EQ(code(app().put(opened("Q", open::browse), {}, "x")), 2039);
  EXPECT_EQ(put("SYSTEM.DEFAULT.MODEL.QUEUE", "x"), 2057);
  EXPECT_EQ(put("Q", std::string(4 * 1024 * 1024 + 1, 'x')), 2031);
  EXPECT_EQ(reason(get(0)), 2033);
}

TEST_F(Mqi, BadOpensAndGetsGetTheirReasons) {
  for (const std::int32_t options : {0, 0x3, 0x90, 0x802, 0x800010}) {
    EXPECT_EQ(code(app().open_queue({.object_name = "Q"}, options)), 2046) << options;
  }
  EXPECT_EQ(code(app().open_queue({.object_type = 6, .object_name = "Q"}, open::output)), 2043);
  EXPECT_EQ(code(app().open_queue({.version = 2, .object_name = "Q", .recs_present = 2}, open::output)), 2154);
  EXPECT_EQ(code(app().open_queue({.object_name = "Q", .object_q_mgr_name = "FAR"}, open::output)), 2087);
  for (const std::int32_t options : {0x8, browse_first | syncpoint, lock, browse_first | browse_next})
    EXPECT_EQ(reason(get(options)), 2046);
  EXPECT_EQ(reason(get(properties_in_handle)), 2460);
  EXPECT_EQ(reason(get(msg_under_cursor)), 2034);
  EXPECT_EQ(reason(get(unlock)), 2209);
  EXPECT_EQ(reason(get(0, -1)), 2005);
  define("ALTER QMGR MAXHANDS(1)");
  EXPECT_EQ(code(app().open_queue({.object_name = "Q"}, open::output)), 2017);
}

TEST_F(Mqi, ContextPassesFromAMessageThatWasGot) {
  const client::Queue output = opened("REPLY", open::output | context::set_all_context);
  const auto forward = [&](std::int32_t options, wire::Handle from) {
    return reason(app().call(output.handle, wire::PutCall{.pmo = {.options = options, .context = from}}).value());
  };
  EXPECT_EQ(forward(context::pass_all_context, output.handle), 2097);
  EXPECT_EQ(forward(context::pass_all_context, queue.handle), 2098);
  EXPECT_EQ(put("Q", "x", {.identity = {"origin"}, .put = {11, "first"}}, context::set_all_context), 0);
  EXPECT_EQ(reason(get(0)), 0);
  Texts seen;
  for (const auto option :
       {context::pass_all_context, context::pass_identity_context, pmo::no_context, pmo::default_context}) {
    EXPECT_EQ(forward(option, queue.handle), 0);
    const Md md = only("REPLY").md;
    seen.push_back(md.identity.user_identifier + "/" + md.put.appl_name);
  }
  EXPECT_EQ(seen, (Texts{"origin/first", "origin/psgate", "/", "alice/psgate"}));
}

TEST_F(Mqi, TruncationAndConversionFollowIbmsSteps) {
  const Md utf8{.next = {.coding = java}};
  const auto put_text = [&] { EXPECT_EQ(put("Q", codec::Message{{"MQSTR", aix}, "\xE9\xE9\xE9"}), 0); };
  const auto outcome = [](const auto& answer) { return std::tuple(reason(answer), answer.call.length, answer.data); };
  put_text();
  EXPECT_EQ(outcome(get(convert, 2, utf8)), std::tuple(2080, 3, "\xE9\xE9"));
  EXPECT_EQ(outcome(get(convert, 6, utf8)), std::tuple(0, 6, "ééé"));
  put_text();
  EXPECT_EQ(outcome(get(convert, 5, utf8)), std::tuple(2120, 3, "\xE9\xE9\xE9"));
  put_text();
  EXPECT_EQ(outcome(get(convert | accept_truncated_msg, 3, utf8)), std::tuple(2079, 3, std::string("é\0", 3)));
  put_text();
  EXPECT_EQ(outcome(get(convert, 9, {.next = {.coding = {273, 4}}})), std::tuple(2115, 3, "\xE9\xE9\xE9"));
  EXPECT_EQ(put("Q", codec::Message{{"", aix}, "\xE9"}), 0);
  EXPECT_EQ(outcome(get(convert, 9, utf8)), std::tuple(2110, 1, "\xE9"));
  EXPECT_EQ(reason(get(0)), 2033);
}

TEST_F(Mqi, AWaitEndsWithAMessageAnInhibitOrTheInterval) {
  client::Connection& waiter = connect();
  const auto handle = waiter.open_queue({.object_name = "A"}, open::input_shared).value().handle;
  const auto wait_while = [&](const std::function<void()>& meanwhile) {
    std::optional<int> outcome;
    waiter.channel().call<wire::GetCall>(handle, {.gmo = {.options = wait, .wait_interval_ms = 5000}, .length = 9}, {},
                                         [&](const auto& answer) { outcome = reason(answer.value()); });
    waiter.pump([] { return true; });
    const auto start = clock.wall();
    advance(1s);
    meanwhile();
    waiter.pump([&] { return outcome.has_value(); });
    return std::pair(outcome.value(), clock.wall() - start);
  };
  EXPECT_EQ(wait_while([] {}), std::pair(2033, 5000ms));
  EXPECT_EQ(wait_while([&] { EXPECT_EQ(put("Q", "x"), 0); }), std::pair(0, 1000ms));
  EXPECT_EQ(wait_while([&] { define("ALTER QALIAS(A) GET(DISABLED)"); }), std::pair(2016, 1000ms));
}

TEST_F(Mqi, ATokenFindsABrowsedMessage) {
  EXPECT_EQ(put("Q", "first") + put("Q", "second") + reason(get(browse_first)), 0);
  const wire::Gmo by_token{
      .version = 3, .match_options = wire::match_options::msg_token, .msg_token = get(browse_next).call.gmo.msg_token};
  EXPECT_EQ(app().get(queue, by_token).value().data, "second");
  EXPECT_EQ(code(app().get(queue, by_token)), 2033);
}

TEST_F(Mqi, DisconnectCommitsAndABrokenConnectionBacksOut) {
  for (const bool clean : {true, false}) {
    client::Connection& other = connect();
    EXPECT_TRUE(other.put1("Q", {.persistence = 1}, "x", pmo::syncpoint));
    EXPECT_TRUE(!clean || other.disconnect());
    drop(other);
    EXPECT_EQ(reason(get(0)), clean ? 0 : 2033);
  }
}

TEST_F(Mqi, ReportsCarryTheirFeedbackIdsAndData) {
  const std::string text(150, 'x');
  EXPECT_EQ(put("Q", text, {.report = coa | cod * 3, .msg_id = id('1'), .reply_to_q = "REPLY"}) + reason(get(0)), 0);
  EXPECT_EQ(put("Q", text,
                {.report = expiration * 7 | pass_correl_id, .expiry = 1, .correl_id = id('2'), .reply_to_q = "REPLY"}),
            0);
  advance(100ms);
  std::vector<std::tuple<int, int, codec::Id, std::size_t>> reports;
  for (const Message& report : drain("REPLY"))
    reports.emplace_back(report.md.msg_type, report.md.feedback, report.md.correl_id, report.data.size());
  EXPECT_THAT(reports, testing::ElementsAre(std::tuple(4, 259, id('1'), 0U), std::tuple(4, 260, id('1'), 100U),
                                            std::tuple(4, 258, id('2'), 150U)));
}

TEST_F(Mqi, GroupsAreNumberedAndShownToAVersion1MqmdInAnExtension) {
  using namespace codec::msg_flags;
  const auto put_piece = [&](std::int32_t flags) {
    return code(app().put(queue, {.grouping = {.msg_flags = flags}}, "abc", pmo::logical_order));
  };
  EXPECT_EQ(put_piece(in_group) + put_piece(last_in_group | segment), 0);
  EXPECT_EQ(put_piece(in_group), 2242);
  EXPECT_EQ(put_piece(last_segment), 2241);
  EXPECT_EQ(put_piece(last_in_group | last_segment), 0);
  const auto first = get(logical_order | all_msgs_available);
  EXPECT_EQ(first.call.gmo.group_status, "G");
  EXPECT_EQ(reason(get(logical_order | complete_msg)), 2298);
  EXPECT_EQ(get(logical_order).call.gmo.segment_status, "S");

  const auto last = get(0, 1000, {.version = 1});
  const codec::Grouping expected{first.call.md.grouping.group_id, 2, 3,
                                 in_group | last_in_group | segment | last_segment, 3};
  EXPECT_EQ(std::get<codec::Mde>(codec::read_chain({last.call.md.next, last.data}).links.at(0).header).grouping,
            expected);
  EXPECT_TRUE(app().put(queue, last.call.md, last.data));
  const auto again = get(0);
  EXPECT_EQ(std::pair(again.call.md.grouping, again.data), std::pair(expected, std::string("abc")));
}

TEST_F(Mqi, InquiresAttributesInSelectorOrder) {
  const auto answer = attributes<wire::InquireCall>(queue, {2016, 15, 2013, 17}, 3, 200);
  EXPECT_EQ(answer.data,
            codec::Wire(java).ints({2016, 15, 2013, 17, 5000, 1, 0}).text("Q", 48).text("A queue", 64).bytes());
  EXPECT_EQ(reason(attributes<wire::InquireCall>(queue, {15, 17}, 1, 0)), 2022);
  EXPECT_EQ(reason(attributes<wire::InquireCall>(queue, {2016}, 0, 47)), 2008);
  EXPECT_EQ(reason(attributes<wire::InquireCall>(queue, {1234}, 1, 0)), 2067);
  EXPECT_EQ(reason(attributes<wire::InquireCall>(opened("A", open::inquire), {15}, 1, 0)), 2068);
  EXPECT_EQ(reason(attributes<wire::InquireCall>(opened("Q", open::output), {15}, 1, 0)), 2038);
  const auto list =
      app().open_queue({.object_type = 2, .object_name = "SYSTEM.QPUBSUB.SUBPOINT.NAMELIST"}, open::inquire).value();
  EXPECT_EQ(attributes<wire::InquireCall>(list, {19, 2020}, 1, 480).data,
            codec::Wire(java).ints({19, 2020, 1}).text("SYSTEM.BROKER.DEFAULT.SUBPOINT", 48).bytes());
}

TEST_F(Mqi, InquiresAttributesOfFeaturesThatAreAbsent) {
  EXPECT_EQ(attributes<wire::InquireCall>(queue, {40, 2022, 43}, 2, 8).data,
            codec::Wire(java).ints({40, 2022, 43, 80, 0}).text("", 8).bytes());
  const auto of_alias = attributes<wire::InquireCall>(opened("A", open::inquire), {40, 2022, 95}, 2, 8);
  EXPECT_EQ(reason(of_alias), 2068);
  EXPECT_EQ(of_alias.data, codec::Wire(java).ints({40, 2022, 95, -1, 0}).text("********", 8).bytes());
  EXPECT_EQ(reason(attributes<wire::InquireCall>(queue, {47}, 1, 0)), 2067);
}

TEST_F(Mqi, SetsAllOrNothingAndDurably) {
  EXPECT_EQ(reason(attributes<wire::SetCall>(queue, {9, 28}, 2, 0, codec::Wire(java).ints({1, 7}).bytes())), 2078);
  EXPECT_EQ(reason(attributes<wire::SetCall>(queue, {15}, 1, 0, codec::Wire(java).ints({1}).bytes())), 2067);
  EXPECT_EQ(
      reason(attributes<wire::SetCall>(queue, {2023, 10}, 1, 64, codec::Wire(java).ints({1}).text("data", 64).bytes())),
      0);
  crash_and_restart();
  EXPECT_EQ(put("Q", "x"), 2051);
  EXPECT_EQ(bodies("Q"), Texts{});
  EXPECT_EQ(broker().catalog.queue("Q")->definition().trigger_data, "data");
}

TEST_F(Mqi, DynamicQueuesLastAsTheirModelSays) {
  const auto create = [&](const char* model, const char* name) {
    return app().open_queue({.object_name = model, .dynamic_q_name = name}, open::output);
  };
  const client::Queue temporary = create("SYSTEM.DEFAULT.MODEL.QUEUE", "TEMP.*").value();
  EXPECT_THAT(temporary.name, testing::MatchesRegex("TEMP\\.[0-9A-F]{16}"));
  EXPECT_EQ(put(temporary.name, "x", {.persistence = 1}), 2048);
  EXPECT_EQ(code(create("SYSTEM.JMS.MODEL.QUEUE", "bad name")), 2011);
  EXPECT_EQ(code(create("SYSTEM.JMS.MODEL.QUEUE", "KEPT")) + put("KEPT", "x", {.persistence = 1}), 0);
  crash_and_restart();
  EXPECT_EQ(put(temporary.name, "x"), 2085);
  const client::Queue kept = opened("KEPT", open::output);
  EXPECT_EQ(code(app().close(kept, wire::close_options::delete_if_empty)), 2055);
  EXPECT_EQ(code(app().close(kept, wire::close_options::delete_purge)), 0);
  EXPECT_EQ(put("KEPT", "x"), 2085);
  EXPECT_EQ(code(app().close(opened("Q", open::output), wire::close_options::delete_purge)), 2045);
}

}  // namespace
}  // namespace psgate::gateway
