#include "codec/chain.hpp"

#include "codec/writer.hpp"
#include "tests/codec/wire.hpp"

namespace psgate::codec {
namespace {

using testing::HasSubstr;
using namespace wire;

Message body_of(const Chain& chain) { return {chain.body.label, Bytes(chain.body.data)}; }
Message relabelled(Message message, Coding coding) {
  message.label.coding = coding;
  return message;
}

TEST(Chain, EachHeaderIsReadAsTheOneBeforeItSays) {
  const Message body{{"MQSTR", {546, 1200}}, hex("3C00")};
  for (const Coding first : every_coding) {
    for (const Coding second : every_coding) {
      SCOPED_TRACE(testing::PrintToString(std::pair(first, second)));
      const Message message = dlh(first, rfh1(second, "a b", rfh2(first, {"<a/>"}, rfh2({529, 819}, {}, body))));
      const Chain chain = read_chain(message);
      ASSERT_EQ(chain.links.size(), 4U);
      EXPECT_FALSE(chain.error);
      EXPECT_EQ(chain.links[1].label, (Label{"MQHRF", second}));
      EXPECT_EQ(chain.links[2].offset, 208U);
      EXPECT_EQ(chain.links[2].end, 252U);
      EXPECT_EQ(body_of(chain), body);
    }
  }
}

TEST(Chain, ABodyThatLooksLikeAHeaderIsABody) {
  const Message body{{"MQSTR", aix}, rfh2(aix, {}, nothing(aix)).data};
  EXPECT_TRUE(read_chain(body).links.empty());
  EXPECT_EQ(body_of(read_chain(rfh2(aix, {}, body))), body);
}

TEST(Chain, MayEndWithItsLastHeader) {
  for (const Message& message : {rfh1(aix, "a b", nothing(aix)), rfh2(aix, {"<a/>"}, nothing(aix))}) {
    EXPECT_EQ(place_of(check_headers(message)), "no error");
    EXPECT_EQ(body_of(read_chain(message)), nothing(aix));
  }
}

TEST(Chain, InheritAndZeroMeanTheHeadersOwnCodePage) {
  for (const std::int32_t ccsid : {ccsids::inherit, ccsids::undefined}) {
    EXPECT_EQ(read_chain(dlh(mainframe, text({273, ccsid}, "x"))).body.label.coding, (Coding{273, 500}));
  }
  EXPECT_EQ(read_chain(dlh(intel, text({0, 37}, "x"))).body.label.coding, (Coding{546, 37}));
}

TEST(Chain, CihAndIihPassOnTheirOwnCoding) {
  for (const auto* format : {"MQCICS", "MQIMS"}) {
    const Message message = patched(patched(header(format, mainframe, text(mainframe, "x")), 12, 546), 16, 819);
    EXPECT_EQ(read_chain(message).body.label, (Label{"MQSTR", mainframe})) << format;
  }
}

TEST(Chain, KeepsWhatCameBeforeAFault) {
  const Message impostor{{"MQHRF2", aix}, "<?xml version='1.0'?>"};
  const Message message = dlh(intel, impostor);
  const Chain chain = read_chain(message);
  EXPECT_EQ(chain.links.size(), 1U);
  EXPECT_EQ(body_of(chain), impostor);
  EXPECT_EQ(describe(chain.error.value()),
            "MQRC_RFH_ERROR (2334): MQRFH2.StrucId at byte 172: expected 'RFH ' in CCSID 819 but found X'3C3F786D'");
}

TEST(Chain, HasAtMost64Headers) {
  Message message = nothing(aix);
  for (int i = 0; i < 64; ++i) message = rfh2(aix, {}, message);
  EXPECT_EQ(place_of(check_headers(message)), "no error");
  EXPECT_EQ(place_of(check_headers(rfh2(aix, {}, message))), "2142@2304");
}

TEST(Chain, FaultsHaveAReasonAFieldAndAnOffset) {
  const Message body = text(aix, "body");
  const Message one = rfh1(aix, "a b", body), two = rfh2(aix, {"<usr></usr>"}, body);
  const std::pair<Message, std::string_view> cases[] = {
      {patched(one, 4, 2), "2334 MQRFH.Version@4"},
      {patched(two, 4, 1), "2334 MQRFH2.Version@4"},
      {patched(one, 8, 31), "2334 MQRFH.StrucLength@8"},
      {patched(two, 8, 32), "2334 MQRFH2.StrucLength@8"},
      {patched(two, 8, -1), "2334 MQRFH2.StrucLength@8"},
      {patched(two, 8, 60), "2334 MQRFH2.StrucLength@8 truncated"},
      {patched(two, 8, 0x7FFFFFFF), "2334 MQRFH2.StrucLength@8 truncated"},
      {patched(two, 8, 54), "2334 MQRFH2.NameValueLength@52"},
      {patched(two, 36, -4), "2334 MQRFH2.NameValueLength@36"},
      {patched(two, 36, 16), "2334 MQRFH2.NameValueLength@36"},
      {dlh(intel, patched(two, 36, 16)), "2334 MQRFH2.NameValueLength@208"},
      {patched(one, 16, 0), "2334 MQRFH.CodedCharSetId@16"},
      {patched(two, 16, -1), "2334 MQRFH2.CodedCharSetId@16"},
      {patched(two, 16, -2), "no error"},
      {rfh1(aix, "a b", nothing({273, 0})), "no error"},
      {rfh2(aix, {"<not xml"}, body), "no error"},
      {relabelled(dlh(aix, body), {273, -1}), "2111 MQDLH.StrucId@0"},
      {patched(dlh(aix, body), 4, 2), "2141 MQDLH.Version@4"},
      {patched(header("MQXMIT", aix, body), 108, 2), "2260 MQXQH.Version@108"},
      {patched(header("MQHMDE", aix, body), 8, 68), "2248 MQMDE.StrucLength@8"},
      {patched(header("MQHEPCF", aix, body), 8, 64), "2420 MQEPH.StrucLength@8"},
      {patched(header("MQCICS", aix, body), 8, 164), "2142 MQCIH.StrucLength@8"},
      {patched(header("MQIMS", aix, body), 0, 0), "2148 MQIIH.StrucId@0"},
      {patched(header("MQHWIH", aix, body), 4, 0), "2333 MQWIH.Version@4"},
      {patched(header("MQHREF", aix, body), 8, 104), "2220 MQRMH.StrucLength@8"},
  };
  for (const auto& [message, want] : cases) EXPECT_EQ(place_of(check_headers(message)), want);
}

TEST(Chain, EveryCutInsideTheHeadersIsReportedAsOne) {
  const Message whole = dlh(intel, rfh1(mainframe, "a b", rfh2(aix, {"<a/>"}, nothing(aix))));
  for (std::size_t size = 0; size < whole.data.size(); ++size) {
    const Chain chain = read_chain({whole.label, ByteView(whole.data).substr(0, size)});
    EXPECT_TRUE(chain.error && chain.error->truncated) << size;
  }
}

TEST(Chain, AMislabelledHeaderGetsAHint) {
  const auto detail = [](const Message& message) { return read_chain(message).error.value().detail; };
  EXPECT_THAT(detail(relabelled(rfh2(intel, {}, nothing(aix)), aix)), HasSubstr("in the other byte order it is 2"));
  EXPECT_THAT(detail(relabelled(rfh2(mainframe, {}, nothing(aix)), aix)), HasSubstr("'RFH ' in EBCDIC"));
  EXPECT_THAT(detail(relabelled(rfh2(aix, {}, nothing(aix)), mainframe)), HasSubstr("'RFH ' in ASCII"));
}

TEST(Prepend, MovesTheLabelAndLeavesTheMessageAsItIs) {
  const Dlh header{.cause = Reason::q_full,
                   .dest_q_name = "DEST.Q",
                   .dest_q_mgr_name = "DEST.QM",
                   .put = {appl_types::broker, "psgate", "20240315", "09301250"}};
  const Message poison{{"MQHRF2", intel}, "not a header"};
  for (const Coding coding : every_coding) {
    EXPECT_EQ(owned(prepend(header, coding, Spliced::of(poison))), dlh(coding, poison));
  }
}

TEST(Prepend, CutsANameThatOutgrowsItsField) {
  const Dlh header{.put = {.appl_name = std::string(27, 'a') + "é"}};
  const Message message = owned(prepend(header, java, Spliced::of(nothing(java))));
  EXPECT_EQ(message.data.substr(128, 28), std::string(27, 'a') + " ");
}

TEST(Prepend, NeverCutsAFormatDownToAnother) {
  const Message body{{"MQHRF2 é", aix}, "x"};
  EXPECT_EQ(owned(prepend(Rfh2(), java, Spliced::of(body))), rfh2(java, {}, {{"", aix}, "x"}));
  EXPECT_EQ(owned(prepend(Rfh2(), aix, Spliced::of(body))), rfh2(aix, {}, {{"MQHRF2 \xE9", aix}, "x"}));
}

}  // namespace
}  // namespace psgate::codec
