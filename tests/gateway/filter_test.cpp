// Subscriptions with filters on content.
#include "tests/gateway/rig.hpp"
#include "tests/gateway/shows.hpp"

namespace psgate::gateway::filter_test {
namespace {

using testing::HasSubstr;

class Filtering : public CommandRig {
 protected:
  Reason subscribe(std::string filter, std::string queue = "SUB", std::string topic = "t") {
    Command command = reg(std::move(topic));
    command.filter = std::move(filter);
    command.q_name = std::move(queue);
    return run(command);
  }
  Reason send(std::string_view body, const std::string& folder = "<usr/>", const Md& md = {.persistence = 1},
              std::string_view parameters = "<Topic>t</Topic>") {
    const std::string psc = fmt::format("<psc><Command>Publish</Command>{}</psc>", parameters);
    const auto message = built::rfh2(codec::java, {psc, folder}, built::text(codec::java, body));
    return codec::decode_response(exchange(default_stream, message, md).payload()).value().reason();
  }

  const std::string xml = "<mcd><Msd>xml</Msd></mcd>";
};
INSTANTIATE_TEST_SUITE_P(In, Filtering, testing::Values(Dialect::rfh2));

TEST_P(Filtering, LastsThroughARestartAndReadsEveryKindOfPublication) {
  EXPECT_EQ(subscribe("Body.n > 5"), Reason::none);
  crash_and_restart();
  for (const char* body : {"<n>5</n>", "<n>6</n>", R"({"n": 7})", "n=8"}) EXPECT_EQ(send(body), Reason::none);
  EXPECT_EQ(bodies("SUB"), (Texts{"<n>6</n>", R"({"n": 7})"}));
  for (const char* body : {"<n>1</n>", "<n>9</n>"}) {
    const auto text = built::text(codec::mainframe, body);
    EXPECT_EQ(put(default_stream, built::rfh1(codec::mainframe, "MQPSCommand Publish MQPSTopic t", text)),
              Reason::none);
    EXPECT_TRUE(app().put(app().open_topic("t").value(), {.next = text.label}, text.data));
  }
  EXPECT_EQ(drain("SUB").size(), 2U);
}

TEST_P(Filtering, ReadsABodyOnceAndOnlyIfAFilterNeedsIt) {
  EXPECT_EQ(subscribe("colour = 'red' AND Body.n = 1"), Reason::none);
  EXPECT_EQ(subscribe("Root.MQMD.Format > 'Z'"), Reason::none);
  EXPECT_EQ(send("<n>1</n>"), Reason::none);
  EXPECT_EQ(send("<n>1</n>", "<usr><colour>blue</colour></usr>"), Reason::none);
  EXPECT_EQ(broker().statistics().bodies_read, 0U);
  EXPECT_EQ(subscribe("Body.n = 2", "OTHER"), Reason::none);
  EXPECT_EQ(subscribe("Body.n = 1 AND Properties.Topic = 'u'", "OTHER", "#"), Reason::none);
  EXPECT_EQ(send("<n>1</n>", "<usr><colour>red</colour></usr>", {}, "<Topic>t</Topic><Topic>u</Topic>"), Reason::none);
  EXPECT_EQ(broker().statistics().bodies_read, 1U);
  EXPECT_EQ(topics(), Texts{"t"});
  EXPECT_EQ(topics("OTHER"), Texts{"u"});
}

TEST_P(Filtering, SeesTheHeadersAndTheStandardProperties) {
  const auto selects = [&](const std::string& filter, const std::string& folder) {
    EXPECT_EQ(subscribe(filter), Reason::none) << filter;
    EXPECT_EQ(send("<n/>", folder, {.expiry = 600, .priority = 3, .persistence = 1, .correl_id = id('\xAB')}),
              Reason::none);
    EXPECT_EQ(run(dereg("", codec::reg_options::dereg_all)), Reason::none);
    return !drain("SUB").empty();
  };
  for (const char* filter :
       {"Properties.Topic = 't' AND Properties.Priority = 3 AND Properties.Persistence AND Properties.None IS NULL",
        "Properties.MessageType > 'Ord' AND Properties.CodedCharSetId = 1208",
        "Properties.ExpirationTime > Properties.CreationTime AND Properties.CreationTime > DATE '1999-01-01'",
        "LEFT(Properties.ReplyIdentifier, 2) = X'AB00' AND Root.MQMD.CorrelId = Properties.ReplyIdentifier",
        "Root.MQMD.Priority = '3' AND UPPER(Root.MQRFH2.mcd.Type) = 'ORDER' AND JMSPriority = 3"}) {
    EXPECT_TRUE(selects(filter, "<mcd><Type>Order</Type></mcd>")) << filter;
  }
  EXPECT_FALSE(selects("Properties.Topic = 'u'", xml));
  EXPECT_TRUE(selects("Properties.Topic = 'own'", "<Properties><Topic>own</Topic></Properties>"));
}

TEST_P(Filtering, WhatCannotBeJudgedIsRefusedIfTheSubscriberMustGetIt) {
  EXPECT_EQ(subscribe("Body.n = 1"), Reason::none);
  EXPECT_EQ(subscribe("TRUE", "OTHER"), Reason::none);
  EXPECT_EQ(send("<n>persistent", xml), Reason::content_error);
  EXPECT_EQ(send("<n>not persistent", xml, {.persistence = 0}), Reason::none);
  const auto unanswerable = built::rfh2(codec::java, {"<psc><Command>Publish</Command><Topic>t</Topic></psc>", xml},
                                        built::text(codec::java, "<n>datagram"));
  std::ignore = drain(dead_letters);
  EXPECT_EQ(put(default_stream, unanswerable, {.persistence = 1}), Reason::none);
  EXPECT_EQ(dead_letter_reasons(), std::vector{Reason::content_error});
  define("DEFINE TOPIC(T) TOPICSTR('t') PMSGDLV(ALLAVAIL) NPMSGDLV(ALL)");
  EXPECT_EQ(send("<n>to those available", xml), Reason::none);
  EXPECT_EQ(send("<n>to all", xml, {.persistence = 0}), Reason::content_error);
  EXPECT_EQ(bodies("OTHER"), (Texts{"<n>not persistent", "<n>to those available"}));
  EXPECT_EQ(bodies("SUB"), Texts{});
  EXPECT_EQ(broker().statistics().unjudged, 5U);
}

TEST_P(Filtering, AnInterceptorMayMendWhatCannotBeJudged) {
  EXPECT_EQ(subscribe("Body.n = 1"), Reason::none);
  define("DEFINE SUB(FIRST) TOPICSTR('t') DEST(OTHER) SUBLEVEL(5)");
  EXPECT_EQ(send("<n>", xml), Reason::none);
  EXPECT_EQ(bodies("OTHER"), Texts{"<n>"});
}

TEST_P(Filtering, JudgesRetainedPublicationsFromTheStore) {
  for (const auto& [topic, body] : {std::pair("a", "<n>1</n>"), {"b", "<n>"}, {"c", "<n>2</n>"}}) {
    EXPECT_EQ(send(body, xml, {.persistence = 1}, fmt::format("<Topic>t/{}</Topic><PubOpt>RetainPub</PubOpt>", topic)),
              Reason::none);
  }
  body_memory = 1;
  crash_and_restart();
  EXPECT_EQ(subscribe("Body.n = 2", "SUB", "t/#"), Reason::none);
  EXPECT_EQ(bodies("SUB"), Texts{"<n>2</n>"});
  EXPECT_EQ(broker().statistics().unjudged, 1U);
}

TEST_P(Filtering, ServesMqsubAndMqscButNotAQueue) {
  client::Connection& v7 = connect({.user = "alice", .level = client::Level::v7});
  const auto made = v7.subscribe({.options = wire::sub_options::create | wire::sub_options::managed,
                                  .object_string = {"t"},
                                  .selection_string = {"Body.n = 2"}});
  define(R"(DEFINE SUB(E) TOPICSTR('t') DEST(SUB) SELECTOR('Body.n IN (''1'')')
            DEFINE SUB(S) TOPICSTR('u') DEST(SUB) SELECTOR('n = 1')
            DEFINE SUB(N) TOPICSTR('u') DEST(SUB))");
  EXPECT_EQ(send("<n>1</n>"), Reason::none);
  EXPECT_EQ(send("<n>2</n>"), Reason::none);
  EXPECT_EQ(bodies("SUB"), Texts{"<n>1</n>"});
  EXPECT_THAT(v7.get(made.value().queue, {}).value().data, testing::EndsWith("<n>2</n>"));
  EXPECT_THAT(mqsc("DISPLAY SUB(E) ALL"), AllOf(HasSubstr("SELECTOR(Body.n IN ('1'))"), Shows("SELTYPE(EXTENDED)")));
  EXPECT_THAT(mqsc("DISPLAY SUB(*) WHERE(SELTYPE EQ STANDARD)"), Shows("SUB(S)"));
  EXPECT_THAT(mqsc("DISPLAY SUB(N) SELTYPE"), Shows("SELTYPE(NONE)"));
  EXPECT_EQ(reason_of(v7.open_queue({.version = 4, .object_name = "SUB", .selection_string = {"Body.n = 1"}},
                                    wire::open_options::input_shared)),
            Reason::selection_not_available);
}

TEST_P(Filtering, ExplainSaysWhyAFilterDoesNotMatch) {
  EXPECT_EQ(subscribe("Properties.Topic = 't' AND Root.MQRFH2.usr.size > 3 AND Body.n = 1"), Reason::none);
  const auto explain = [&](std::string_view terms) { return mqsc(fmt::format("EXPLAIN TOPICSTR('t') {}", terms)); };
  EXPECT_THAT(explain("PROPS('size=2')"),
              HasSubstr("filter: Root.MQRFH2.usr.size > 3 is false: Root.MQRFH2.usr.size is 2"));
  EXPECT_THAT(explain("PROPS('size=4')"), HasSubstr("Body.n is missing, since no body was given"));
  EXPECT_THAT(explain("PROPS('size=4') BODY('<n>2</n>')"), HasSubstr("Body.n = 1 is false: Body.n is '2'"));
  EXPECT_THAT(explain("PROPS('size=4') BODYHEX(" + codec::to_hex("{\n\"n\": 1}\n") + ")"), HasSubstr("that match: 1"));
  EXPECT_THAT(explain("PROPS('size=4' 'mcd.Msd=xml') BODY('<n>')"), HasSubstr("2554: the body is not well-formed XML"));
  EXPECT_EQ(broker().statistics().bodies_read, 0U);
}

}  // namespace
}  // namespace psgate::gateway::filter_test
