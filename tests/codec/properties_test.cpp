#include "codec/properties.hpp"

#include "tests/codec/wire.hpp"

namespace psgate::codec {
namespace {

using namespace wire;

TEST(Properties, LiveInTheDefinedFoldersAndThoseThatSaySo) {
  for (const auto* xml : {"<usr/>", "<jms/>", "<mcd/>", "<mqps/>", "<mq_usr/>", "<own content='properties'/>"}) {
    EXPECT_TRUE(holds_properties({xml})) << xml;
  }
  for (const auto* xml : {"<psc/>", "<pscr/>", "<usr2/>", "<own>content='properties'</own>", "junk"}) {
    EXPECT_FALSE(holds_properties({xml})) << xml;
  }
}

TEST(Properties, ControlShowsAllOrNone) {
  using enum PropertyControl;
  const struct {
    PropertyControl control;
    std::string beside_mqps;
    bool shown;
  } cases[] = {
      {compatibility, "<mqpse/>", false},
      {compatibility, "<own content='properties'/>", false},
      {compatibility, "<mcd/>", true},
      {compatibility, "<jms/>", true},
      {compatibility, "<usr/>", true},
      {compatibility, "<mqext/>", true},
      {compatibility, "<own/>", true},
      {none, "<usr/>", false},
      {all, "<mqpse/>", true},
  };
  for (const auto& c : cases) {
    std::vector<FolderText> folders = {{"<mqps/>"}, {c.beside_mqps}};
    apply_control(c.control, folders);
    EXPECT_EQ(folders.size(), c.shown ? 2U : 0U) << c.beside_mqps;
  }
}

TEST(Properties, RemovingThemRepairsTheChain) {
  const Message body = text(mainframe, "body");
  const Message no_properties = rfh2(intel, {"<own/>" + hex("0000")}, body);
  const Message malformed = patched(rfh2(intel, {"<usr/>"}, body), 36, 99);
  const std::pair<Message, Message> cases[] = {
      {rfh2(intel, {"<usr/>"}, rfh2(aix, {"<jms/>"}, body)), body},
      {rfh2(intel, {"<usr/>", "<own/>"}, body), rfh2(intel, {"<own/>"}, body)},
      {patched(rfh2(mainframe, {"<usr/>"}, body), 16, -2), body},
      {no_properties, no_properties},
      {malformed, malformed},
      {body, body},
  };
  for (const auto& [message, want] : cases) EXPECT_EQ(owned(without_properties(message)), want);
}

TEST(PropertyNames, AreEscapedReversibly) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"OPT_APP_GRP", "OPT_APP_GRP"},
      {"a-b.c:d e", "a_x2D_b_x2E_c_x3A_d_x20_e"},
      {"1st", "_x31_st"},
      {"JMSType", "_x4A_MSType"},
      {"NOT", "_x4E_OT"},
      {"between", "_x62_etween"},
      {"NOTE", "NOTE"},
      {"é", "_xC3__xA9_"},
      {"a_x2D_b", "a_x5F_x2D_b"},
      {"", "_x00_"},
      {"_x00_", "_x5F_x00_"},
  };
  for (const auto& [name, escaped] : cases) {
    EXPECT_EQ(escape_property_name(name), escaped);
    EXPECT_EQ(unescape_property_name(escaped), name);
  }
}

TEST(PropertyNames, UnescapeToTextWhoeverWroteThem) {
  for (const auto* name : {"_x", "_x4", "_xZZ_", "a_x00_"}) EXPECT_EQ(unescape_property_name(name), name);
  EXPECT_EQ(unescape_property_name("_xFF_"), R"(\xFF)");
}

}  // namespace
}  // namespace psgate::codec
