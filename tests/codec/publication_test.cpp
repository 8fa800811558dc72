#include "codec/pubsub/publication.hpp"

#include "tests/codec/wire.hpp"

namespace psgate::codec {
namespace {

using namespace wire;

constexpr const char* usr = "<usr><n dt=\"i8\">9007199254740993</n><none xsi:nil='true'/><empty/></usr>";
constexpr const char* psc = "<psc><Command>Publish</Command><Topic>a/b</Topic></psc>";
constexpr const char* mqps = "<mqps><Top>a/b</Top></mqps>";
constexpr const char* pairs = "MQPSCommand Publish MQPSTopic a/b";

Message body() { return text(mainframe, "body"); }

Message render(const Message& published, Rendering rendering) {
  if (rendering.topics.empty()) rendering.topics = {"a/b"};
  if (rendering.header_coding == Coding()) rendering.header_coding = intel;
  const auto decoded = decode_valid_command(published);
  return owned(render_publication(decoded ? *decoded : bare_publication(published), rendering));
}

struct Column {
  Message published, none, compat, rfh2, msgprop;
};

void expect_cells(const Column& column) {
  const auto cell = [&](PsProp psprop) {
    return render(column.published, {.psprop = psprop, .properties = PropertyControl::all});
  };
  EXPECT_EQ(cell(PsProp::none), column.none);
  EXPECT_EQ(cell(PsProp::compat), column.compat);
  EXPECT_EQ(cell(PsProp::rfh2), column.rfh2);
  EXPECT_EQ(cell(PsProp::msgprop), column.msgprop);
}

TEST(PsProp, PublishedWithNoHeader) {
  expect_cells({.published = body(),
                .none = body(),
                .compat = rfh1(intel, pairs, body()),
                .rfh2 = rfh2(intel, {psc}, body()),
                .msgprop = rfh2(intel, {mqps}, body())});
}

TEST(PsProp, PublishedAsRfh1) {
  const std::string all_pairs = "MQPSCommand Publish MQPSTopic a/b MQPSSeqNum 7 MQPSIntData 8 my-key \"a<b c\"";
  expect_cells({.published = rfh1(mainframe, all_pairs, body()),
                .none = body(),
                .compat = rfh1(intel, all_pairs, body()),
                .rfh2 = rfh2(intel,
                             {"<psc><Command>Publish</Command><Topic>a/b</Topic><SeqNum>7</SeqNum></psc>",
                              "<usr><my_x2D_key>a&lt;b c</my_x2D_key></usr>", "<mqpse><Sid dt='i4'>8</Sid></mqpse>"},
                             body()),
                .msgprop = rfh2(intel, {mqps, "<mqpse><Seq dt='i4'>7</Seq><Sid dt='i4'>8</Sid></mqpse>"}, body())});
}

TEST(PsProp, PublishedAsRfh1WithAChainedRfh2) {
  const std::string with_pair = std::string(pairs) + " k v";
  const std::vector<std::string> folders = {"<mcd/>", "<usr><a dt='i4'>1</a></usr>"};
  expect_cells({.published = rfh1(aix, with_pair, rfh2(mainframe, folders, body())),
                .none = rfh2(intel, folders, body()),
                .compat = rfh1(intel, with_pair, rfh2(intel, folders, body())),
                .rfh2 = rfh2(intel, {psc, "<mcd/>", "<usr><a dt='i4'>1</a><k>v</k></usr>"}, body()),
                .msgprop = rfh2(intel, {folders[0], folders[1], mqps}, body())});
}

TEST(PsProp, PublishedAsRfh2) {
  expect_cells({.published = rfh2(aix, {usr, psc, "<own><broken"}, body()),
                .none = rfh2(intel, {usr, "<own><broken"}, body()),
                .compat = rfh1(intel, pairs, rfh2(intel, {usr, "<own><broken"}, body())),
                .rfh2 = rfh2(intel, {psc, usr, "<own><broken"}, body()),
                .msgprop = rfh2(intel, {usr, "<own><broken", mqps}, body())});
}

TEST(PsProp, PublishedAsRfh2WithNothingButPsc) {
  const Message published = patched(rfh2(mainframe, {psc}, body()), 16, -2);
  EXPECT_EQ(render(published, {PsProp::none}), body());
  EXPECT_EQ(render(published, {PsProp::compat}), rfh1(intel, pairs, body()));
}

TEST(PsProp, PublishedAsPcf) {
  const Coding c = mainframe;
  const Bytes topic = cfst(c, mqcacf_topic, "a/b"), string_data = cfst(c, mqcacf_string_data, "data", 0),
              own = cfin(c, 9999, 1);
  const Message data = pcf(c, mqcmd_publish, {string_data, own});
  expect_cells({.published = pcf(c, mqcmd_publish, {string_data, topic, own}),
                .none = data,
                .compat = pcf(c, mqcmd_publish, {topic, string_data, own}),
                .rfh2 = rfh2(intel, {psc}, data),
                .msgprop = rfh2(intel, {mqps}, data)});
}

TEST(PropCtl, DecidesWhetherAnOldApplicationSeesAnRfh2) {
  const Message with_properties = rfh2(aix, {usr}, body());
  EXPECT_EQ(render(body(), {PsProp::msgprop}), body());
  EXPECT_EQ(render(with_properties, {PsProp::msgprop}), rfh2(intel, {usr, mqps}, body()));
  EXPECT_EQ(render(with_properties, {.properties = PropertyControl::none}), body());
}

TEST(PropCtl, NoneLeavesTheCommand) {
  const std::string with_pair = std::string(pairs) + " k v";
  const Message published = rfh1(aix, with_pair, rfh2(aix, {usr}, body()));
  EXPECT_EQ(render(published, {.psprop = PsProp::compat, .properties = PropertyControl::none}),
            rfh1(intel, with_pair, body()));
  EXPECT_EQ(render(published, {.psprop = PsProp::rfh2, .properties = PropertyControl::none}),
            rfh2(intel, {psc}, body()));
}

TEST(PsFormat, ForcesRfh1OnAPcfPublication) {
  EXPECT_EQ(render(pcf(aix, mqcmd_publish, {cfst(aix, mqcacf_topic, "a/b"), cfin(aix, mqiacf_integer_data, 5)}),
                   {PsProp::compat, Dialect::rfh1}),
            rfh1(intel, pairs, pcf(aix, mqcmd_publish, {cfin(aix, mqiacf_integer_data, 5)})));
}

TEST(PsFormat, ForcesPcfWithoutLosingBodyOrProperties) {
  const Bytes topic = cfst(intel, mqcacf_topic, "a/b");
  const Rendering as_pcf{PsProp::compat, Dialect::pcf};
  EXPECT_EQ(render(rfh1(aix, std::string(pairs) + " k v", body()), as_pcf),
            pcf(intel, mqcmd_publish,
                {topic, cfst(intel, mqcacf_string_data, "body", 500),
                 cfst(intel, mqca_user_data, "<usr><k>v</k></usr>", 1208)}));
  EXPECT_EQ(render({{"MQSTR", {273, 1200}}, hex("0041")}, as_pcf),
            pcf(intel, mqcmd_publish, {topic, cfst(intel, mqcacf_string_data, hex("4100"), 1200)}));
  const Bytes bytes = Wire(intel).ints({mqcft_byte_string, 20, mqbacf_message_data, 4}).raw(hex("00FF1585")).bytes();
  EXPECT_EQ(render({{"PAYROLL", aix}, hex("00FF1585")}, as_pcf),
            patched(pcf(intel, mqcmd_publish, {topic, bytes, cfst(intel, mqcach_format_name, "PAYROLL")}), 8, 2));
}

TEST(Delivery, SpellsTheTopicForItsDialect) {
  EXPECT_EQ(render(body(), {.psprop = PsProp::compat, .topics = {"a*&"}, .stream = "S", .sub_point = "P"}),
            rfh1(intel, "MQPSCommand Publish MQPSStreamName S MQPSTopic a%*&", body()));
  EXPECT_EQ(render(body(), {.psprop = PsProp::rfh2, .topics = {"a*&"}, .stream = "S", .sub_point = "P"}),
            rfh2(intel, {"<psc><Command>Publish</Command><Topic>a*&amp;</Topic><SubPoint>P</SubPoint></psc>"}, body()));
}

TEST(Delivery, SaysIsRetainedOnlyToThoseWhoAsked) {
  const Message published = rfh1(aix, std::string(pairs) + " MQPSPubOpts RetainPub", body());
  const Message plain = rfh1(intel, pairs, body());
  EXPECT_EQ(render(published, {.psprop = PsProp::compat, .retained = true}), plain);
  EXPECT_EQ(render(published, {.psprop = PsProp::compat, .inform_if_retained = true}), plain);
  EXPECT_EQ(render(published, {.psprop = PsProp::compat, .retained = true, .inform_if_retained = true}),
            rfh1(intel, "MQPSCommand Publish MQPSPubOpts IsRetainedPub MQPSTopic a/b", body()));
}

TEST(Delivery, HidesTheQueueOfAnAnonymousPublisher) {
  const std::string named = std::string(pairs) + " MQPSQName Q";
  EXPECT_EQ(render(rfh1(aix, named, body()), {PsProp::compat}), rfh1(intel, named, body()));
  EXPECT_EQ(render(rfh1(aix, named + " MQPSRegOpts Anon", body()), {PsProp::compat}), rfh1(intel, pairs, body()));
}

TEST(Delivery, ReplacesThePropertiesOfAnEarlierOne) {
  const Message again = rfh2(aix, {"<mqps><Top>old</Top></mqps>", "<mqpse><Seq>1</Seq></mqpse>"}, body());
  EXPECT_EQ(
      render(again, {.properties = PropertyControl::all, .retained = true, .user_data = "u", .pub_level = 9}),
      rfh2(intel, {"<mqps><Top>a/b</Top><Sud>u</Sud><Ret dt='boolean'>1</Ret><Pbl dt='i4'>9</Pbl></mqps>"}, body()));
}

TEST(Delivery, ForwardsJmsConnectionIdsBetweenDialects) {
  const std::string as_pairs = "UNIQUE_CONNECTION_ID c " + std::string(pairs);
  const std::string as_psc =
      "<psc><Command>Publish</Command><Topic>a/b</Topic><UNIQUE_CONNECTION_ID>c</UNIQUE_CONNECTION_ID></psc>";
  EXPECT_EQ(render(rfh1(aix, as_pairs, body()), {PsProp::rfh2}), rfh2(intel, {as_psc}, body()));
  EXPECT_EQ(render(rfh2(aix, {as_psc}, body()), {PsProp::compat}), rfh1(intel, as_pairs, body()));
}

TEST(Delivery, EscapesAPscNameThatRfh1Reserves) {
  const Message published =
      rfh2(aix, {"<psc><Command>Publish</Command><Topic>t</Topic><MQPSTopic>x</MQPSTopic></psc>"}, body());
  EXPECT_EQ(render(published, {PsProp::compat}), rfh1(intel, "_x4D_QPSTopic x " + std::string(pairs), body()));
}

TEST(Delivery, OfMislabelledPairsIsStillReadableAsRfh2) {
  EXPECT_EQ(render(rfh1(java, std::string(pairs) + " city K\xF6ln", body()), {PsProp::rfh2}),
            rfh2(intel, {psc, R"(<usr><city>K\xF6ln</city></usr>)"}, body()));
}

TEST(Delivery, SharesTheBodyAndIsTheSameEachTime) {
  const Message published = rfh1(aix, std::string(pairs) + " k v", body());
  const CommandMessage decoded = decode_valid_command(published).value();
  const Rendering rendering{.psprop = PsProp::rfh2, .topics = {"a/b"}};
  const auto first = render_publication(decoded, rendering);
  EXPECT_TRUE(first.value().body.data() == &published.data[published.data.size() - 4]);
  EXPECT_EQ(owned(render_publication(decoded, rendering)), owned(first));
}

}  // namespace
}  // namespace psgate::codec
