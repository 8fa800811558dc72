// The MQI calls on ordinary queues.
#include "codec/chain.hpp"
#include "tests/gateway/rig.hpp"

namespace psgate::gateway::mqi_test {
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
  static Reason reason(const auto& answer) { return answer.reason(); }

  client::Queue queue;
};

TEST_F(Mqi, AReportHasTheGroupFieldsOfItsMessage) {
  const codec::Grouping grouping{.group_id = id('G'),
                                 .msg_seq_number = 3,
                                 .offset = 100,
                                 .msg_flags = codec::msg_flags::in_group | codec::msg_flags::segment};
  ASSERT_EQ(put("Q", "text", {.report = coa | cod, .reply_to_q = "REPLY", .grouping = grouping}), Reason::none);
  EXPECT_EQ(reason(get(0)), Reason::none);
  const std::vector<Message> reports = drain("REPLY");
  ASSERT_EQ(reports.size(), 2U);
  for (const Message& report : reports) {
    const codec::Grouping& got = report.md.grouping;
    EXPECT_EQ(std::tuple(got.group_id, got.msg_seq_number, got.offset, got.msg_flags, got.original_length),
              std::tuple(grouping.group_id, 3, 100, grouping.msg_flags, 4));
  }
}

TEST_F(Mqi, ASharedBrowseMarkLastsForMarkint) {
  const client::Queue shared = opened("Q", open::browse | open::co_op);
  const auto finds_it = [&] {
    return app().get(shared, {.options = browse_first | unmarked_browse_msg | mark_browse_co_op}).has_value();
  };
  define("ALTER QMGR MARKINT(NOLIMIT)");
  ASSERT_EQ(put("Q", "text"), Reason::none);
  ASSERT_TRUE(finds_it());
  advance(20s);
  EXPECT_FALSE(finds_it());
  define("ALTER QMGR MARKINT(400)");
  advance(1s);
  ASSERT_TRUE(finds_it());
  advance(300ms);
  EXPECT_FALSE(finds_it());
  advance(200ms);
  EXPECT_TRUE(finds_it());
}

TEST_F(Mqi, AMessageOfSeveralSlicesComesWhole) {
  std::string text;
  while (text.size() < 17'500'000) text += std::to_string(text.size()) + std::string(500, ' ');
  define(
      "ALTER QMGR MAXMSGL(20000000); ALTER QLOCAL(Q) MAXMSGL(20000000); ALTER CHANNEL(SYSTEM.DEF.SVRCONN) "
      "MAXMSGL(20000000)");
  client::Connection& large = connect();
  ASSERT_EQ(reason_of(large.put1("Q", {}, text)), Reason::none);
  EXPECT_TRUE(large.get(large.open_queue({.object_name = "Q"}, open::input_shared).value(), {}).value().data == text);
}

TEST_F(Mqi, ALargeMessageIsConvertedLikeASmallOne) {
  const std::string text(300'000, 'a');
  ASSERT_EQ(put("Q", text, {}), Reason::none);
  const Md wanted{.next = {.coding = mainframe}};
  EXPECT_EQ(reason(get(convert, 1000, wanted)), Reason::truncated_msg_failed);
  EXPECT_TRUE(get(convert | browse_first, 300'000, wanted).data == std::string(text.size(), '\x81'));
  EXPECT_TRUE(get(convert | syncpoint, 300'000, wanted).data == std::string(text.size(), '\x81'));
  ASSERT_TRUE(app().back_out());
  EXPECT_TRUE(get(0, 300'000).data == text);
  EXPECT_EQ(reason(get(0)), Reason::no_msg_available);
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
              .persistence = mqper_persistent,
              .msg_id = id('\0' + 1),
              .correl_id = id('\xFF'),
              .reply_to_q = "R",
              .reply_to_q_mgr = "FAR",
              .identity = {"someone", {1, 2}, "identity"},
              .put = {mqat_windows_nt, "program", "19991231", "23595999"},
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
            std::tuple(4, mqper_persistent, 1208, "QM1"));
  EXPECT_EQ(md.identity.user_identifier, "alice");
  EXPECT_EQ(md.put, (codec::PutContext{codec::appl_types::unix_program, "psgate", "20260401", "00000000"}));
}

TEST_F(Mqi, BadPutsGetTheirReasons) {
  constexpr std::int32_t no_such_option = 0x1, no_such_flag = 0x20;
  const std::tuple<Md, std::int32_t, Reason> cases[] = {
      {{.report = mqro_coa_with_data & ~coa}, 0, Reason::report_options_error},
      {{.report = coa}, 0, Reason::missing_reply_to_q},
      {{.msg_type = codec::msg_types::request}, 0, Reason::missing_reply_to_q},
      {{.msg_type = 0}, 0, Reason::msg_type_error},
      {{.expiry = 0}, 0, Reason::expiry_error},
      {{.feedback = -1}, 0, Reason::feedback_error},
      {{.priority = -2}, 0, Reason::priority_error},
      {{.persistence = 3}, 0, Reason::persistence_error},
      {{.grouping = {.msg_flags = no_such_flag}}, 0, Reason::msg_flags_error},
      {{}, pmo::syncpoint | pmo::no_syncpoint, Reason::options_error},
      {{}, no_such_option, Reason::options_error},
      {{}, pmo::retain, Reason::options_error},
      {{}, context::set_all_context, Reason::not_open_for_set_all},
      {{}, context::pass_identity_context, Reason::not_open_for_pass_ident},
      {{.version = 1}, pmo::logical_order, Reason::wrong_md_version}};
  for (const auto& [md, options, expected] : cases) EXPECT_EQ(reason_of(app().put(queue, md, "x", options)), expected);
  EXPECT_EQ(reason_of(app().put({99}, {}, "x")), Reason::hobj_error);
  EXPECT_EQ(reason_of(app().put(opened("Q", open::browse), {}, "x")), Reason::not_open_for_output);
  EXPECT_EQ(put("SYSTEM.DEFAULT.MODEL.QUEUE", "x"), Reason::q_type_error);
  EXPECT_EQ(put("Q", std::string(4 * 1024 * 1024 + 1, 'x')), Reason::msg_too_big_for_q_mgr);
  EXPECT_EQ(reason(get(0)), Reason::no_msg_available);
}

TEST_F(Mqi, BadOpensAndGetsGetTheirReasons) {
  constexpr std::int32_t no_such_option = 0x800000;
  for (const std::int32_t options :
       {0, open::input_as_q_def | open::input_shared, open::output | open::save_all_context,
        open::input_shared | context::set_all_context, open::output | no_such_option}) {
    EXPECT_EQ(reason_of(app().open_queue({.object_name = "Q"}, options)), Reason::options_error) << options;
  }
  EXPECT_EQ(reason_of(app().open_queue({.object_type = mqot_channel, .object_name = "Q"}, open::output)),
            Reason::object_type_error);
  EXPECT_EQ(reason_of(app().open_queue({.version = 2, .object_name = "Q", .recs_present = 2}, open::output)),
            Reason::object_records_error);
  EXPECT_EQ(reason_of(app().open_queue({.object_name = "Q", .object_q_mgr_name = "FAR"}, open::output)),
            Reason::unknown_remote_q_mgr);
  for (const std::int32_t options : {mqgmo_set_signal, browse_first | syncpoint, lock, browse_first | browse_next})
    EXPECT_EQ(reason(get(options)), Reason::options_error);
  EXPECT_EQ(reason(get(properties_in_handle)), Reason::hmsg_error);
  EXPECT_EQ(reason(get(msg_under_cursor)), Reason::no_msg_under_cursor);
  EXPECT_EQ(reason(get(unlock)), Reason::no_msg_locked);
  EXPECT_EQ(reason(get(0, -1)), Reason::buffer_length_error);
  define("ALTER QMGR MAXHANDS(1)");
  EXPECT_EQ(reason_of(app().open_queue({.object_name = "Q"}, open::output)), Reason::handle_not_available);
}

TEST_F(Mqi, ContextPassesFromAMessageThatWasGot) {
  const client::Queue output = opened("REPLY", open::output | context::set_all_context);
  const auto forward = [&](std::int32_t options, wire::Handle from) {
    return reason(app().call(output.handle, wire::PutCall{.pmo = {.options = options, .context = from}}).value());
  };
  EXPECT_EQ(forward(context::pass_all_context, output.handle), Reason::context_handle_error);
  EXPECT_EQ(forward(context::pass_all_context, queue.handle), Reason::context_not_available);
  EXPECT_EQ(put("Q", "x", {.identity = {"origin"}, .put = {mqat_windows_nt, "first"}}, context::set_all_context),
            Reason::none);
  EXPECT_EQ(reason(get(0)), Reason::none);
  Texts seen;
  for (const auto option :
       {context::pass_all_context, context::pass_identity_context, pmo::no_context, pmo::default_context}) {
    EXPECT_EQ(forward(option, queue.handle), Reason::none);
    const Md md = only("REPLY").md;
    seen.push_back(md.identity.user_identifier + "/" + md.put.appl_name);
  }
  EXPECT_EQ(seen, (Texts{"origin/first", "origin/psgate", "/", "alice/psgate"}));
}

TEST_F(Mqi, TruncationAndConversionFollowIbmsSteps) {
  const Md utf8{.next = {.coding = java}};
  const auto put_text = [&] { EXPECT_EQ(put("Q", codec::Message{{"MQSTR", aix}, "\xE9\xE9\xE9"}), Reason::none); };
  const auto outcome = [](const auto& answer) { return std::tuple(reason(answer), answer.call.length, answer.data); };
  put_text();
  EXPECT_EQ(outcome(get(convert, 2, utf8)), std::tuple(Reason::truncated_msg_failed, 3, "\xE9\xE9"));
  EXPECT_EQ(outcome(get(convert, 6, utf8)), std::tuple(Reason::none, 6, "ééé"));
  put_text();
  EXPECT_EQ(outcome(get(convert, 5, utf8)), std::tuple(Reason::converted_msg_too_big, 3, "\xE9\xE9\xE9"));
  put_text();
  EXPECT_EQ(outcome(get(convert | accept_truncated_msg, 3, utf8)),
            std::tuple(Reason::truncated_msg_accepted, 3, std::string("é\0", 3)));
  put_text();
  EXPECT_EQ(outcome(get(convert, 9, {.next = {.coding = {273, 4}}})),
            std::tuple(Reason::target_ccsid_error, 3, "\xE9\xE9\xE9"));
  EXPECT_EQ(put("Q", codec::Message{{"", aix}, "\xE9"}), Reason::none);
  EXPECT_EQ(outcome(get(convert, 9, utf8)), std::tuple(Reason::format_error, 1, "\xE9"));
  EXPECT_EQ(reason(get(0)), Reason::no_msg_available);
}

TEST_F(Mqi, AWaitEndsWithAMessageAnInhibitOrTheInterval) {
  client::Connection& waiter = connect();
  const auto handle = waiter.open_queue({.object_name = "A"}, open::input_shared).value().handle;
  const auto wait_while = [&](const std::function<void()>& meanwhile) {
    std::optional<Reason> outcome;
    waiter.channel().call<wire::GetCall>(handle, {.gmo = {.options = wait, .wait_interval_ms = 5000}, .length = 9}, {},
                                         [&](const auto& answer) { outcome = reason(answer.value()); });
    waiter.pump([] { return true; });
    const auto start = clock.wall();
    advance(1s);
    meanwhile();
    waiter.pump([&] { return outcome.has_value(); });
    return std::pair(outcome.value(), clock.wall() - start);
  };
  EXPECT_EQ(wait_while([] {}), std::pair(Reason::no_msg_available, 5000ms));
  EXPECT_EQ(wait_while([&] { EXPECT_EQ(put("Q", "x"), Reason::none); }), std::pair(Reason::none, 1000ms));
  EXPECT_EQ(wait_while([&] { define("ALTER QALIAS(A) GET(DISABLED)"); }), std::pair(Reason::get_inhibited, 1000ms));
}

TEST_F(Mqi, ATokenFindsABrowsedMessage) {
  EXPECT_EQ(put("Q", "first"), Reason::none);
  EXPECT_EQ(put("Q", "second"), Reason::none);
  EXPECT_EQ(reason(get(browse_first)), Reason::none);
  const wire::Gmo by_token{
      .version = 3, .match_options = wire::match_options::msg_token, .msg_token = get(browse_next).call.gmo.msg_token};
  EXPECT_EQ(app().get(queue, by_token).value().data, "second");
  EXPECT_EQ(reason_of(app().get(queue, by_token)), Reason::no_msg_available);
}

TEST_F(Mqi, DisconnectCommitsAndABrokenConnectionBacksOut) {
  for (const bool clean : {true, false}) {
    client::Connection& other = connect();
    EXPECT_TRUE(other.put1("Q", {.persistence = mqper_persistent}, "x", pmo::syncpoint));
    EXPECT_TRUE(!clean || other.disconnect());
    drop(other);
    EXPECT_EQ(reason(get(0)), clean ? Reason::none : Reason::no_msg_available);
  }
}

TEST_F(Mqi, ReportsCarryTheirFeedbackIdsAndData) {
  const std::string text(150, 'x');
  EXPECT_EQ(put("Q", text, {.report = coa | mqro_cod_with_data, .msg_id = id('1'), .reply_to_q = "REPLY"}),
            Reason::none);
  EXPECT_EQ(reason(get(0)), Reason::none);
  EXPECT_EQ(put("Q", text,
                {.report = mqro_expiration_with_full_data | pass_correl_id,
                 .expiry = 1,
                 .correl_id = id('2'),
                 .reply_to_q = "REPLY"}),
            Reason::none);
  advance(100ms);
  std::vector<std::tuple<int, int, codec::Id, std::size_t>> reports;
  for (const Message& report : drain("REPLY"))
    reports.emplace_back(report.md.msg_type, report.md.feedback, report.md.correl_id, report.data.size());
  EXPECT_THAT(reports, testing::ElementsAre(std::tuple(codec::msg_types::report, mqfb_coa, id('1'), 0U),
                                            std::tuple(codec::msg_types::report, mqfb_cod, id('1'), 100U),
                                            std::tuple(codec::msg_types::report, mqfb_expiration, id('2'), 150U)));
}

TEST_F(Mqi, GroupsAreNumberedAndShownToAVersion1MqmdInAnExtension) {
  using namespace codec::msg_flags;
  const auto put_piece = [&](std::int32_t flags) {
    return reason_of(app().put(queue, {.grouping = {.msg_flags = flags}}, "abc", pmo::logical_order));
  };
  EXPECT_EQ(put_piece(in_group), Reason::none);
  EXPECT_EQ(put_piece(last_in_group | codec::msg_flags::segment), Reason::none);
  EXPECT_EQ(put_piece(in_group), Reason::incomplete_msg);
  EXPECT_EQ(put_piece(last_segment), Reason::incomplete_group);
  EXPECT_EQ(put_piece(last_in_group | last_segment), Reason::none);
  const auto first = get(logical_order | all_msgs_available);
  EXPECT_EQ(first.call.gmo.group_status, "G");
  EXPECT_EQ(get(logical_order).call.gmo.segment_status, "S");

  const auto last = get(0, 1000, {.version = 1});
  const codec::Grouping expected{first.call.md.grouping.group_id, 2, 3,
                                 in_group | last_in_group | codec::msg_flags::segment | last_segment, 3};
  EXPECT_EQ(std::get<codec::Mde>(codec::read_chain({last.call.md.next, last.data}).links.at(0).header).grouping,
            expected);
  EXPECT_TRUE(app().put(queue, last.call.md, last.data));
  const auto again = get(0);
  EXPECT_EQ(std::pair(again.call.md.grouping, again.data), std::pair(expected, std::string("abc")));
}

TEST_F(Mqi, InquiresAttributesInSelectorOrder) {
  const auto answer =
      attributes<wire::InquireCall>(queue, {mqca_q_name, mqia_max_q_depth, mqca_q_desc, mqia_open_input_count}, 3, 200);
  EXPECT_EQ(answer.data, codec::Wire(java)
                             .ints({mqca_q_name, mqia_max_q_depth, mqca_q_desc, mqia_open_input_count, 5000, 1, 0})
                             .text("Q", 48)
                             .text("A queue", 64)
                             .bytes());
  EXPECT_EQ(reason(attributes<wire::InquireCall>(queue, {mqia_max_q_depth, mqia_open_input_count}, 1, 0)),
            Reason::int_attr_count_too_small);
  EXPECT_EQ(reason(attributes<wire::InquireCall>(queue, {mqca_q_name}, 0, 47)), Reason::char_attrs_too_short);
  EXPECT_EQ(reason(attributes<wire::InquireCall>(queue, {1234}, 1, 0)), Reason::selector_error);
  EXPECT_EQ(reason(attributes<wire::InquireCall>(opened("A", open::inquire), {mqia_max_q_depth}, 1, 0)),
            Reason::selector_not_for_type);
  EXPECT_EQ(reason(attributes<wire::InquireCall>(opened("Q", open::output), {mqia_max_q_depth}, 1, 0)),
            Reason::not_open_for_inquire);
  const auto list =
      app()
          .open_queue({.object_type = wire::object_types::namelist, .object_name = "SYSTEM.QPUBSUB.SUBPOINT.NAMELIST"},
                      open::inquire)
          .value();
  EXPECT_EQ(
      attributes<wire::InquireCall>(list, {mqia_name_count, mqca_names}, 1, 480).data,
      codec::Wire(java).ints({mqia_name_count, mqca_names, 1}).text("SYSTEM.BROKER.DEFAULT.SUBPOINT", 48).bytes());
}

TEST_F(Mqi, InquiresAttributesOfFeaturesThatAreAbsent) {
  EXPECT_EQ(
      attributes<wire::InquireCall>(queue, {mqia_q_depth_high_limit, mqca_storage_class, mqia_q_depth_high_event}, 2, 8)
          .data,
      codec::Wire(java)
          .ints({mqia_q_depth_high_limit, mqca_storage_class, mqia_q_depth_high_event, 80, 0})
          .text("", 8)
          .bytes());
  const auto of_alias = attributes<wire::InquireCall>(
      opened("A", open::inquire), {mqia_q_depth_high_limit, mqca_storage_class, mqia_clwl_q_rank}, 2, 8);
  EXPECT_EQ(reason(of_alias), Reason::selector_not_for_type);
  EXPECT_EQ(of_alias.data, codec::Wire(java)
                               .ints({mqia_q_depth_high_limit, mqca_storage_class, mqia_clwl_q_rank, -1, 0})
                               .text("********", 8)
                               .bytes());
  EXPECT_EQ(reason(attributes<wire::InquireCall>(queue, {mqia_authority_event}, 1, 0)), Reason::selector_error);
}

TEST_F(Mqi, SetsAllOrNothingAndDurably) {
  EXPECT_EQ(reason(attributes<wire::SetCall>(queue, {mqia_inhibit_get, mqia_trigger_type}, 2, 0,
                                             codec::Wire(java).ints({1, 7}).bytes())),
            Reason::trigger_type_error);
  EXPECT_EQ(reason(attributes<wire::SetCall>(queue, {mqia_max_q_depth}, 1, 0, codec::Wire(java).ints({1}).bytes())),
            Reason::selector_error);
  EXPECT_EQ(reason(attributes<wire::SetCall>(queue, {mqca_trigger_data, mqia_inhibit_put}, 1, 64,
                                             codec::Wire(java).ints({1}).text("data", 64).bytes())),
            Reason::none);
  crash_and_restart();
  EXPECT_EQ(put("Q", "x"), Reason::put_inhibited);
  EXPECT_EQ(bodies("Q"), Texts{});
  EXPECT_EQ(broker().catalog().queue("Q")->definition().trigger_data, "data");
}

TEST_F(Mqi, DynamicQueuesLastAsTheirModelSays) {
  const auto create = [&](const char* model, const char* name) {
    return app().open_queue({.object_name = model, .dynamic_q_name = name}, open::output);
  };
  const client::Queue temporary = create("SYSTEM.DEFAULT.MODEL.QUEUE", "TEMP.*").value();
  EXPECT_THAT(temporary.name, testing::MatchesRegex("TEMP\\.[0-9A-F]{16}"));
  EXPECT_EQ(put(temporary.name, "x", {.persistence = mqper_persistent}), Reason::persistent_not_allowed);
  EXPECT_EQ(reason_of(create("SYSTEM.JMS.MODEL.QUEUE", "bad name")), Reason::dynamic_q_name_error);
  EXPECT_EQ(reason_of(create("SYSTEM.JMS.MODEL.QUEUE", "KEPT")), Reason::none);
  EXPECT_EQ(put("KEPT", "x", {.persistence = mqper_persistent}), Reason::none);
  crash_and_restart();
  EXPECT_EQ(put(temporary.name, "x"), Reason::unknown_object_name);
  const client::Queue kept = opened("KEPT", open::output);
  EXPECT_EQ(reason_of(app().close(kept, wire::close_options::delete_if_empty)), Reason::q_not_empty);
  EXPECT_EQ(reason_of(app().close(kept, wire::close_options::delete_purge)), Reason::none);
  EXPECT_EQ(put("KEPT", "x"), Reason::unknown_object_name);
  EXPECT_EQ(reason_of(app().close(opened("Q", open::output), wire::close_options::delete_purge)),
            Reason::option_not_valid_for_type);
}

}  // namespace
}  // namespace psgate::gateway::mqi_test
