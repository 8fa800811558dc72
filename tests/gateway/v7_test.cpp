// MQSUB, topics, selection strings and browse marks.
#include "codec/channel/spi.hpp"
#include "codec/pubsub/publication.hpp"
#include "tests/gateway/rig.hpp"
#include "tests/gateway/shows.hpp"

namespace psgate::gateway::v7_test {
namespace {

using namespace wire::sub_options;
namespace get = wire::get_options;
namespace open = wire::open_options;
using client::Queue;
using client::Subscription;
using wire::Sd;

class V7 : public Rig {
 protected:
  V7() {
    define(
        "DEFINE QLOCAL(Q) MAXDEPTH(9999); DEFINE QLOCAL(OTHER); DEFINE TOPIC(T) TOPICSTR('a') DEFPRTY(7) "
        "DEFPSIST(YES)");
  }

  client::Connection& as(const std::string& user) { return connect({.user = user, .level = client::Level::v7}); }
  client::Connection& v7() { return *(v7_ != nullptr ? v7_ : v7_ = &as("alice")); }
  void restart() {
    v7_ = nullptr;
    crash_and_restart();
  }

  Queue opened(const std::string& name, std::int32_t options = open::input_shared, const std::string& selector = {}) {
    return v7().open_queue({.version = 4, .object_name = name, .selection_string = {selector}}, options).value();
  }
  Reason publish(const std::string& topic, const std::string& text = "x", wire::Pmo pmo = {}) {
    const wire::Put1Call call{.od = {.version = 4, .object_type = wire::object_types::topic, .object_string = {topic}},
                              .put = {.pmo = std::move(pmo), .length = static_cast<std::int32_t>(text.size())}};
    return v7().call(0, call, text)->reason();
  }
  std::string next(const Queue& queue, std::int32_t options = 0) {
    const auto message = v7().get(queue, {.options = options});
    return message ? message->data : as_text(reason_of(message));
  }
  Reason close(const Subscription& subscription, std::int32_t options = 0) {
    return reason_of(v7().close({subscription.handle}, options));
  }
  static Sd named(std::int32_t options, const std::string& topic = "a/b") {
    return {.options = options | durable | managed, .object_string = {topic}, .sub_name = {"S"}};
  }

 private:
  client::Connection* v7_ = nullptr;
};

TEST_F(V7, AV6ChannelHasNoneOfItAndSaysSoInItsLevel) {
  EXPECT_EQ(reason_of(app().subscribe(named(create))), Reason::function_not_supported);
  for (const auto& [connection, level] : {std::pair(&app(), "00000258"), std::pair(&v7(), "00000384")}) {
    const Queue q_mgr =
        connection->open_queue({.object_type = wire::object_types::queue_manager}, open::inquire).value();
    const codec::Bytes selector = codec::Wire(codec::java).ints({mqia_command_level}).bytes();
    EXPECT_EQ(connection->call(q_mgr.handle, wire::InquireCall{{}, 1, 1, 0}, selector)->data.substr(4),
              codec::hex(level));
  }
}

TEST_F(V7, ABadDescriptorGetsItsReason) {
  constexpr std::int32_t no_such_option = 0x400;
  const wire::VarString topic{"a"}, too_long{std::string(10241, 'x')};
  constexpr std::int32_t plain = create | managed;
  const std::pair<Sd, Reason> cases[] = {
      {{.options = managed, .object_string = topic}, Reason::options_error},
      {{.options = plain | no_such_option, .object_string = topic}, Reason::options_error},
      {{.options = plain | set_correl_id, .object_string = topic}, Reason::options_error},
      {{.options = plain | fixed_userid | any_userid, .object_string = topic}, Reason::options_error},
      {{.options = create | group_sub, .object_string = topic}, Reason::options_error},
      {{.options = create, .object_string = topic}, Reason::invalid_destination},
      {{.options = plain | durable, .object_string = topic}, Reason::sd_sub_name_error},
      {{.options = plain}, Reason::topic_string_error},
      {{.options = plain, .object_string = too_long}, Reason::topic_string_error},
      {{.options = plain, .object_string = topic, .sub_name = too_long}, Reason::sd_sub_name_error},
      {{.options = plain, .object_string = topic, .sub_user_data = too_long}, Reason::sub_user_data_error},
      {{.options = plain, .object_name = "NONE"}, Reason::unknown_object_name},
      {{.options = plain, .sub_expiry = 0, .object_string = topic}, Reason::expiry_error},
      {{.options = plain, .object_string = topic, .pub_priority = -2}, Reason::priority_error},
      {{.options = plain, .object_string = topic, .selection_string = {"1 +"}}, Reason::selector_syntax_error},
      {{.options = plain, .object_string = topic, .sub_level = 10}, Reason::sd_error},
      {{.options = resume, .sub_name = {"none"}}, Reason::no_subscription},
  };
  for (const auto& [sd, reason] : cases) EXPECT_EQ(reason_of(v7().subscribe(sd)), reason) << sd.options;
  EXPECT_EQ(broker().subscriptions().count(), 0U);
  EXPECT_TRUE(broker().catalog().names_starting(broker::Kind::queue, "SYSTEM.MANAGED").empty());
}

TEST_F(V7, AManagedQueueGoesOnlyWithItsSubscription) {
  const Subscription subscription = v7().subscribe(named(create)).value();
  EXPECT_EQ(reason_of(v7().close(subscription.queue, wire::close_options::delete_purge)), Reason::object_in_use);
  EXPECT_EQ(publish("a/b"), Reason::none);
  restart();
  EXPECT_EQ(next(v7().subscribe(named(resume)).value().queue), "x");
}

struct JmsSubscription : Subscription {
  Reason reason;
  wire::Lsd lsd;
};

JmsSubscription subscribe_as_jms(client::Connection& connection, const Sd& sd, const wire::Lsd& lsd = {}) {
  const codec::Bytes blocks = codec::write(wire::SpiBlock{"SPBU"}, codec::java).value() +
                              codec::write(wire::SpiSubscribeBlock{{"SPBI"}, 0, lsd, sd}, codec::java).value();
  const auto reply = connection.call(0, wire::SpiCall{.verb = wire::SpiVerb::subscribe}, blocks).value();
  codec::Reader reader(reply.data, codec::java);
  EXPECT_TRUE(codec::read<wire::SpiBlock>(reader));
  const auto block = codec::read<wire::SpiSubscribeBlock>(reader).value();
  JmsSubscription made{{}, reply.reason(), block.lsd};
  made.handle = block.subscription;
  made.queue.handle = reply.header.handle;
  return made;
}

TEST_F(V7, AConnectionConsumersSessionVisitsItsSubscriptionBySubId) {
  const JmsSubscription held = subscribe_as_jms(as("alice"), named(create));
  EXPECT_THAT(held.lsd.q_name, testing::StartsWith("SYSTEM.MANAGED.DURABLE."));
  const wire::Lsd by_id{.options = wire::Lsd::by_sub_id, .sub_id = held.lsd.sub_id};
  const Sd resuming{.options = resume | managed};
  EXPECT_EQ(subscribe_as_jms(as("bob"), resuming, by_id).reason, Reason::identity_mismatch);
  EXPECT_EQ(subscribe_as_jms(v7(), {.options = alter | managed}, by_id).reason, Reason::options_error);
  EXPECT_EQ(subscribe_as_jms(v7(), resuming, {.options = wire::Lsd::by_sub_id}).reason, Reason::no_subscription);

  const JmsSubscription visit = subscribe_as_jms(v7(), resuming, by_id);
  EXPECT_EQ(publish("a/b"), Reason::none);
  EXPECT_EQ(next(visit.queue), "x");
  EXPECT_EQ(close(visit, wire::close_options::remove_sub), Reason::mqrc_subscription_in_use);
  EXPECT_EQ(close(visit), Reason::none);
  EXPECT_EQ(reason_of(v7().subscribe(named(resume))), Reason::mqrc_subscription_in_use);
}

TEST_F(V7, AVisitKeepsNobodyFromResumingASubscription) {
  const JmsSubscription held = subscribe_as_jms(v7(), named(create));
  const wire::Lsd by_id{.options = wire::Lsd::by_sub_id, .sub_id = held.lsd.sub_id};
  EXPECT_EQ(subscribe_as_jms(as("alice"), {.options = resume | managed}, by_id).reason, Reason::none);
  EXPECT_EQ(close(held), Reason::none);
  EXPECT_EQ(reason_of(v7().subscribe(named(resume))), Reason::none);
}

TEST_F(V7, ASubscriptionGetsManyRetainedPublicationsFromDisk) {
  constexpr int many = 1200;
  body_memory = 4096;
  for (int number = 0; number < many; ++number) {
    ASSERT_EQ(publish(fmt::format("a/{}", number), std::to_string(number), {.options = wire::put_options::retain}),
              Reason::none);
  }
  restart();
  const Subscription subscription = v7().subscribe(named(create, "a/#")).value();
  EXPECT_EQ(publish("a/b", "later"), Reason::none);
  for (int number = 0; number < many; ++number) ASSERT_EQ(next(subscription.queue), std::to_string(number));
  EXPECT_EQ(next(subscription.queue), "later");
  EXPECT_EQ(broker().catalog().names_starting(broker::Kind::queue, "SYSTEM.MANAGED").size(), 1U);
}

TEST_F(V7, AStringOutsideItsCallIsRefused) {
  codec::Bytes bytes = codec::write(named(create), codec::java).value();
  bytes.replace(116 + 12, 4, codec::hex("7FFFFFFF"));
  codec::Reader reader(bytes, codec::java);
  EXPECT_EQ(reason_of(codec::read<Sd>(reader)), Reason::object_string_error);
}

TEST_F(V7, AlterChangesWhatItMayAndNamesWhatItMayNot) {
  EXPECT_EQ(close(v7().subscribe(named(create)).value()), Reason::none);
  const auto changed = [](const std::function<void(Sd&)>& change) {
    Sd sd = named(alter);
    change(sd);
    return sd;
  };
  const std::pair<Sd, Reason> cases[] = {
      {changed([](Sd& sd) { sd.options &= ~durable; }), Reason::durability_not_alterable},
      {changed([](Sd& sd) { sd.options &= ~managed; }), Reason::dest_class_not_alterable},
      {changed([](Sd& sd) { sd.options |= wildcard_char; }), Reason::topic_not_alterable},
      {changed([](Sd& sd) { sd.options |= scope_q_mgr; }), Reason::alter_sub_error},
      {changed([](Sd& sd) { sd.selection_string = {"n = 1"}; }), Reason::selector_not_alterable},
      {changed([](Sd& sd) { sd.sub_level = 2; }), Reason::sublevel_not_alterable},
  };
  for (const auto& [sd, reason] : cases) EXPECT_EQ(reason_of(v7().subscribe(sd)), reason);
  EXPECT_EQ(reason_of(as("bob").subscribe(named(resume))), Reason::identity_mismatch);
  EXPECT_EQ(close(v7().subscribe(changed([](Sd& sd) {
                        sd.options |= any_userid | publications_on_request;
                        sd.sub_user_data = {"données"};
                        sd.pub_priority = 2;
                      }))
                      .value()),
            Reason::none);

  restart();
  const Sd sd =
      as("bob")
          .subscribe(
              {.options = resume, .sub_name = {"S"}, .sub_user_data = {"", 50, 500}, .res_object_string = {"", 2}})
          ->sd;
  EXPECT_EQ(sd.options, resume | durable | managed | any_userid | publications_on_request | wildcard_topic);
  EXPECT_EQ(std::tie(sd.sub_user_data.text, sd.res_object_string.text, sd.pub_priority),
            std::tuple("données", "/b", 2));
  EXPECT_THAT(mqsc("DELETE SUB(S)"), testing::HasSubstr("AMQ8148"));
}

TEST_F(V7, AManagedQueueOutlivesItsSubscriptionUntilItIsClosedOrTheGatewayDies) {
  for (const bool crashes : {false, true}) {
    const Subscription subscription = v7().subscribe(named(create)).value();
    EXPECT_EQ(publish("a/b", "1"), Reason::none);
    EXPECT_EQ(publish("a/b", "2"), Reason::none);
    EXPECT_EQ(close(subscription, wire::close_options::remove_sub), Reason::none);
    EXPECT_EQ(next(subscription.queue), "1");
    if (crashes) restart();
    EXPECT_TRUE(crashes || v7().close(subscription.queue));
    EXPECT_TRUE(broker().catalog().names_starting(broker::Kind::queue, "SYSTEM.MANAGED").empty());
  }
}

TEST_F(V7, CloseOptionsMustSuitTheHandle) {
  using namespace wire::close_options;
  const Subscription passing = v7().subscribe({.options = create | managed, .object_string = {"a"}}).value();
  EXPECT_EQ(close(passing, keep_sub), Reason::option_not_valid_for_type);
  EXPECT_EQ(close(passing, keep_sub | remove_sub), Reason::options_error);
  EXPECT_EQ(close(passing, delete_purge), Reason::option_not_valid_for_type);
  EXPECT_EQ(reason_of(v7().close(passing.queue, remove_sub)), Reason::option_not_valid_for_type);
  EXPECT_EQ(close(passing), Reason::none);
  EXPECT_EQ(close(v7().subscribe(named(create)).value(), keep_sub), Reason::none);
  EXPECT_EQ(broker().subscriptions().count(), 1U);
}

TEST_F(V7, ADeliveryCarriesWhatTheSubscriptionAndTheTopicSay) {
  const Queue queue = opened("Q");
  const Sd sd = v7().subscribe({.options = create | set_identity_context,
                                .object_name = "T",
                                .sub_expiry = 10,
                                .object_string = {"+"},
                                .sub_user_data = {"mine"},
                                .pub_appl_identity_data = "identity"},
                               queue)
                    ->sd;
  EXPECT_TRUE(v7().put(v7().open_topic("a/b").value(), {}, "x"));
  const Message got = v7().get(queue, {.options = get::properties_force_rfh2}).value();
  EXPECT_EQ(std::tie(got.md.correl_id, got.md.priority, got.md.persistence, got.md.identity.appl_identity_data),
            std::tuple(sd.sub_correl_id, 7, 1, "identity"));
  EXPECT_THAT(got.data, testing::HasSubstr("<Top>a/b</Top><Sud>mine</Sud>"));
  advance(1s);
  EXPECT_EQ(publish("a/b", "x", {.options = wire::put_options::warn_if_no_subs_matched}), Reason::no_subs_matched);
  EXPECT_EQ(
      reason_of(v7().open_queue({.object_type = wire::object_types::topic, .object_name = "T"}, open::input_shared)),
      Reason::option_not_valid_for_type);
}

TEST_F(V7, AGroupGetsOneCopyAndAnInterceptorGetsItFirst) {
  const Queue queue = opened("Q"), other = opened("OTHER");
  const auto in_group = [&](const std::string& topic) {
    return reason_of(v7().subscribe(
        {.options = create | group_sub | set_correl_id, .object_string = {topic}, .sub_correl_id = id('G')}, queue));
  };
  EXPECT_EQ(in_group("a/#"), Reason::none);
  EXPECT_EQ(in_group("a/+"), Reason::none);
  EXPECT_EQ(in_group("a/#"), Reason::duplicate_group_sub);
  EXPECT_TRUE(v7().subscribe({.options = create, .object_string = {"a/b"}, .sub_level = 7}, other));
  EXPECT_EQ(publish("a/b", "raw"), Reason::none);
  EXPECT_EQ(publish("a/b", "checked", {.version = 3, .pub_level = 6}), Reason::none);
  EXPECT_EQ((Texts{next(other), next(other), next(queue), next(queue)}),
            (Texts{"raw", as_text(Reason::no_msg_available), "checked", as_text(Reason::no_msg_available)}));
}

TEST_F(V7, ASelectionStringFindsItsMessagesAmongBodiesThatAreNotInMemory) {
  body_memory = 4096;
  restart();
  for (std::int32_t number = 0; number < 1200; ++number) {
    EXPECT_TRUE(v7().put1("Q", {.feedback = number, .priority = number % 2, .persistence = mqper_persistent},
                          std::to_string(number), wire::put_options::syncpoint));
  }
  EXPECT_TRUE(v7().commit());
  const Queue queue = opened("Q", open::input_shared | open::browse, "Root.MQMD.Feedback BETWEEN 1100 AND 1102");
  EXPECT_EQ(
      (Texts{next(queue, get::browse_first), next(queue, get::browse_next), next(queue, get::syncpoint), next(queue)}),
      (Texts{"1101", "1100", "1101", "1100"}));
  EXPECT_TRUE(v7().back_out());
  EXPECT_EQ((Texts{next(queue), next(queue), next(queue)}), (Texts{"1101", "1102", as_text(Reason::no_msg_available)}));
  EXPECT_EQ(put("Q", "late", {.feedback = 1100}), Reason::none);
  EXPECT_EQ(next(queue), "late");
  EXPECT_EQ(reason_of(v7().open_queue({.version = 4, .object_name = "Q", .selection_string = {"("}}, open::browse)),
            Reason::selector_syntax_error);
}

TEST_F(V7, BrowsersThatCoOperateSeeAMessageOnceUntilItsMarkLapses) {
  constexpr std::int32_t unseen = get::browse_first | get::unmarked_browse_msg,
                         together = unseen | get::mark_browse_co_op;
  const Queue one = opened("Q", open::browse | open::co_op), two = opened("Q", open::browse | open::co_op);
  const Queue alone = opened("Q", open::browse);
  EXPECT_EQ(put("Q", "1"), Reason::none);
  EXPECT_EQ(put("Q", "2"), Reason::none);
  EXPECT_EQ((Texts{next(one, together), next(two, together), next(one, together), next(alone, together)}),
            (Texts{"1", "2", as_text(Reason::no_msg_available), as_text(Reason::options_error)}));
  EXPECT_EQ((Texts{next(alone, unseen | get::mark_browse_handle), next(alone, unseen)}), (Texts{"1", "2"}));
  EXPECT_EQ((Texts{next(two, get::unmark_browse_co_op), next(one, together)}), (Texts{"", "1"}));
  advance(6s);
  EXPECT_EQ((Texts{next(two, together), next(alone, unseen)}), (Texts{"1", "2"}));
}

TEST_F(V7, AFailedAsynchronousPutIsCountedAndBacksItsUnitOut) {
  using namespace wire::put_options;
  const Queue queue = opened("Q", open::output);
  for (const std::int32_t priority : {0, 10, -5}) {
    EXPECT_TRUE(v7().channel().post(
        queue.handle, {.md = {.priority = priority}, .pmo = {.options = async_response | syncpoint}}, ""));
  }
  EXPECT_EQ(reason_of(v7().commit()), Reason::backed_out);
  const wire::Sts status = v7().call(0, wire::StatCall())->call.sts;
  EXPECT_EQ(std::tuple(status.successes, status.warnings, status.failures, status.reason_code, status.object_name),
            std::tuple(1, 1, 1, Reason::priority_error, "Q"));
  EXPECT_TRUE(v7().commit());
  EXPECT_EQ(bodies("Q"), Texts{});
}

}  // namespace
}  // namespace psgate::gateway::v7_test
