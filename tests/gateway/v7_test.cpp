// MQSUB, topics, selection strings and browse marks.
#include "codec/pubsub/publication.hpp"
#include "tests/gateway/rig.hpp"
#include "tests/gateway/shows.hpp"

namespace psgate::gateway {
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
  int publish(const std::string& topic, const std::string& text = "x", wire::Pmo pmo = {}) {
    const wire::Put1Call call{.od = {.version = 4, .object_type = wire::object_types::topic, .object_string = {topic}},
                              .put = {.pmo = std::move(pmo), .length = static_cast<std::int32_t>(text.size())}};
    return static_cast<int>(v7().call(0, call, text)->reason());
  }
  std::string next(const Queue& queue, std::int32_t options = 0) {
    const auto message = v7().get(queue, {.options = options});
    return message ? message->data : std::to_string(code(message));
  }
  int close(const Subscription& subscription, std::int32_t options = 0) {
    return code(v7().close({subscription.handle}, options));
  }
  static Sd named(std::int32_t options, const std::string& topic = "a/b") {
    return {.options = options | durable | managed, .object_string = {topic}, .sub_name = {"S"}};
  }

 private:
  client::Connection* v7_ = nullptr;
};

TEST_F(V7, AV6ChannelHasNoneOfItAndSaysSoInItsLevel) {
  EXPECT_EQ(code(app().subscribe(named(create))), 2298);
  for (const auto& [connection, level] : {std::pair(&app(), "00000258"), std::pair(&v7(), "00000320")}) {
    const Queue q_mgr =
        connection->open_queue({.object_type = wire::object_types::queue_manager}, open::inquire).value();
    EXPECT_EQ(connection->call(q_mgr.handle, wire::InquireCall{{}, 1, 1, 0}, codec::hex("0000001F"))->data.substr(4),
              codec::hex(level));
  }
}

TEST_F(V7, ABadDescriptorGetsItsReason) {
  const wire::VarString topic{"a"}, too_long{std::string(10241, 'x')};
  constexpr std::int32_t plain = create | managed;
  const std::pair<Sd, int> cases[] = {
      {{.options = managed, .object_string = topic}, 2046},
      {{.options = plain | 0x400, .object_string = topic}, 2046},
      {{.options = plain | set_correl_id, .object_string = topic}, 2046},
      {{.options = plain | fixed_userid | any_userid, .object_string = topic}, 2046},
      {{.options = create | group_sub, .object_string = topic}, 2046},
      {{.options = create, .object_string = topic}, 2522},
      {{.options = plain | durable, .object_string = topic}, 2440},
      {{.options = plain}, 2425},
      {{.options = plain, .object_string = too_long}, 2425},
      {{.options = plain, .object_string = topic, .sub_name = too_long}, 2440},
      {{.options = plain, .object_string = topic, .sub_user_data = too_long}, 2431},
      {{.options = plain, .object_name = "NONE"}, 2085},
      {{.options = plain, .sub_expiry = 0, .object_string = topic}, 2013},
      {{.options = plain, .object_string = topic, .pub_priority = -2}, 2050},
      {{.options = plain, .object_string = topic, .selection_string = {"1 +"}}, 2459},
      {{.options = plain, .object_string = topic, .sub_level = 10}, 2424},
      {{.options = resume, .sub_name = {"none"}}, 2428},
  };
  for (const auto& [sd, reason] : cases) EXPECT_EQ(code(v7().subscribe(sd)), reason) << sd.options;
  EXPECT_TRUE(broker().subscriptions.all().empty());
  EXPECT_TRUE(broker().catalog.names_starting(broker::Kind::queue, "SYSTEM.MANAGED").empty());
}

TEST_F(V7, AManagedQueueGoesOnlyWithItsSubscription) {
  const Subscription subscription = v7().subscribe(named(create)).value();
  EXPECT_EQ(code(v7().close(subscription.queue, wire::close_options::delete_purge)), 2042);
  EXPECT_EQ(publish("a/b"), 0);
  restart();
  EXPECT_EQ(next(v7().subscribe(named(resume)).value().queue), "x");
}

TEST_F(V7, ASubscriptionGetsManyRetainedPublicationsFromDisk) {
  constexpr int many = 1200;
  body_memory = 4096;
  for (int number = 0; number < many; ++number) {
    ASSERT_EQ(publish(fmt::format("a/{}", number), std::to_string(number), {.options = wire::put_options::retain}), 0);
  }
  restart();
  const Subscription subscription = v7().subscribe(named(create, "a/#")).value();
  EXPECT_EQ(publish("a/b", "later"), 0);
  for (int number = 0; number < many; ++number) ASSERT_EQ(next(subscription.queue), std::to_string(number));
  EXPECT_EQ(next(subscription.queue), "later");
  EXPECT_EQ(broker().catalog.names_starting(broker::Kind::queue, "SYSTEM.MANAGED").size(), 1U);
}

TEST_F(V7, AStringOutsideItsCallIsRefused) {
  codec::Bytes bytes = codec::write(named(create), codec::java).value();
  bytes.replace(116 + 12, 4, codec::hex("7FFFFFFF"));
  codec::Reader reader(bytes, codec::java);
  EXPECT_EQ(code(codec::read<Sd>(reader)), 2441);
}

TEST_F(V7, AlterChangesWhatItMayAndNamesWhatItMayNot) {
  EXPECT_EQ(close(v7().subscribe(named(create)).value()), 0);
  const auto changed = [](const std::function<void(Sd&)>& change) {
    Sd sd = named(alter);
    change(sd);
    return sd;
  };
  const std::pair<Sd, int> cases[] = {
      {changed([](Sd& sd) { sd.options &= ~durable; }), 2509},
      {changed([](Sd& sd) { sd.options &= ~managed; }), 2533},
      {changed([](Sd& sd) { sd.options |= wildcard_char; }), 2510},
      {changed([](Sd& sd) { sd.options |= scope_q_mgr; }), 2435},
      {changed([](Sd& sd) { sd.selection_string = {"n = 1"}; }), 2524},
      {changed([](Sd& sd) { sd.sub_level = 2; }), 2512},
  };
  for (const auto& [sd, reason] : cases) EXPECT_EQ(code(v7().subscribe(sd)), reason);
  EXPECT_EQ(code(as("bob").subscribe(named(resume))), 2434);
  EXPECT_EQ(close(v7().subscribe(changed([](Sd& sd) {
                        sd.options |= any_userid | publications_on_request;
                        sd.sub_user_data = {"données"};
                        sd.pub_priority = 2;
                      }))
                      .value()),
            0);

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
    EXPECT_EQ(publish("a/b", "1") + publish("a/b", "2"), 0);
    EXPECT_EQ(close(subscription, wire::close_options::remove_sub), 0);
    EXPECT_EQ(next(subscription.queue), "1");
    if (crashes) restart();
    EXPECT_TRUE(crashes || v7().close(subscription.queue));
    EXPECT_TRUE(broker().catalog.names_starting(broker::Kind::queue, "SYSTEM.MANAGED").empty());
  }
}

TEST_F(V7, CloseOptionsMustSuitTheHandle) {
  using namespace wire::close_options;
  const Subscription passing = v7().subscribe({.options = create | managed, .object_string = {"a"}}).value();
  EXPECT_EQ(close(passing, keep_sub), 2045);
  EXPECT_EQ(close(passing, keep_sub | remove_sub), 2046);
  EXPECT_EQ(close(passing, delete_purge), 2045);
  EXPECT_EQ(code(v7().close(passing.queue, remove_sub)), 2045);
  EXPECT_EQ(close(passing), 0);
  EXPECT_EQ(close(v7().subscribe(named(create)).value(), keep_sub), 0);
  EXPECT_EQ(broker().subscriptions.all().size(), 1U);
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
  EXPECT_EQ(publish("a/b", "x", {.options = wire::put_options::warn_if_no_subs_matched}), 2550);
  EXPECT_EQ(code(v7().open_queue({.object_type = wire::object_types::topic, .object_name = "T"}, open::input_shared)),
            2045);
}

TEST_F(V7, AGroupGetsOneCopyAndAnInterceptorGetsItFirst) {
  const Queue queue = opened("Q"), other = opened("OTHER");
  const auto in_group = [&](const std::string& topic) {
    return code(v7().subscribe(
        {.options = create | group_sub | set_correl_id, .object_string = {topic}, .sub_correl_id = id('G')}, queue));
  };
  EXPECT_EQ(in_group("a/#") + in_group("a/+"), 0);
  EXPECT_EQ(in_group("a/#"), 2514);
  EXPECT_TRUE(v7().subscribe({.options = create, .object_string = {"a/b"}, .sub_level = 7}, other));
  EXPECT_EQ(publish("a/b", "raw") + publish("a/b", "checked", {.version = 3, .pub_level = 6}), 0);
  EXPECT_EQ((Texts{next(other), next(other), next(queue), next(queue)}), (Texts{"raw", "2033", "checked", "2033"}));
}

TEST_F(V7, ASelectionStringFindsItsMessagesAmongBodiesThatAreNotInMemory) {
  body_memory = 4096;
  restart();
  for (std::int32_t number = 0; number < 1200; ++number) {
    EXPECT_TRUE(v7().put1("Q", {.feedback = number, .priority = number % 2, .persistence = 1}, std::to_string(number),
                          wire::put_options::syncpoint));
  }
  EXPECT_TRUE(v7().commit());
  const Queue queue = opened("Q", open::input_shared | open::browse, "Root.MQMD.Feedback BETWEEN 1100 AND 1102");
  EXPECT_EQ(
      (Texts{next(queue, get::browse_first), next(queue, get::browse_next), next(queue, get::syncpoint), next(queue)}),
      (Texts{"1101", "1100", "1101", "1100"}));
  EXPECT_TRUE(v7().back_out());
  EXPECT_EQ((Texts{next(queue), next(queue), next(queue)}), (Texts{"1101", "1102", "2033"}));
  EXPECT_EQ(put("Q", "late", {.feedback = 1100}), 0);
  EXPECT_EQ(next(queue), "late");
  EXPECT_EQ(code(v7().open_queue({.version = 4, .object_name = "Q", .selection_string = {"("}}, open::browse)), 2459);
}

TEST_F(V7, BrowsersThatCoOperateSeeAMessageOnceUntilItsMarkLapses) {
  constexpr std::int32_t unseen = get::browse_first | get::unmarked_browse_msg,
                         together = unseen | get::mark_browse_co_op;
  const Queue one = opened("Q", open::browse | open::co_op), two = opened("Q", open::browse | open::co_op);
  const Queue alone = opened("Q", open::browse);
  EXPECT_EQ(put("Q", "1") + put("Q", "2"), 0);
  EXPECT_EQ((Texts{next(one, together), next(two, together), next(one, together), next(alone, together)}),
            (Texts{"1", "2", "2033", "2046"}));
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
  EXPECT_EQ(code(v7().commit()), 2003);
  const wire::Sts status = v7().call(0, wire::StatCall())->call.sts;
  EXPECT_EQ(std::tuple(status.successes, status.warnings, status.failures, status.reason_code, status.object_name),
            std::tuple(1, 1, 1, Reason::priority_error, "Q"));
  EXPECT_TRUE(v7().commit());
  EXPECT_EQ(bodies("Q"), Texts{});
}

}  // namespace
}  // namespace psgate::gateway
