#include "codec/convert_message.hpp"

#include "tests/codec/wire.hpp"
#include "tests/support/ccsid_settings.hpp"

namespace psgate::codec {
namespace {

using namespace wire;

void expect_converted(const Message& message, Coding target, const Message& want, Reason warning = Reason::none) {
  const Converted converted = convert_message(message, target);
  EXPECT_EQ((Message{converted.label, converted.data}), want);
  EXPECT_EQ(converted.warning ? converted.warning->reason : Reason::none, warning);
}

void expect_unconverted(const Message& message, Coding target, Reason warning) {
  expect_converted(message, target, message, warning);
}

Message ims_strings(Coding coding) {
  return {{"MQIMSVS", coding}, Wire(coding).ints({8}, 2).raw("ZZ").text("TRAN").ints({4}, 2).raw("zz").bytes()};
}

Message event(Coding coding) {
  const Bytes group =
      Wire(coding).ints({mqcft_group, 16, mqgacf_command_context, 1}).raw(cfst(coding, mqca_q_mgr_name, "QM1")).bytes();
  const Bytes bytes = Wire(coding).ints({mqcft_byte_string, 20, mqbacf_event_accounting_token, 4}).raw("same").bytes();
  return {
      {"MQEVENT", coding},
      pcf(coding, mqcmd_q_mgr_event, {cfin(coding, 1, 2), cfst(coding, mqca_q_name, "Q[1]", 0), group, bytes}).data};
}

TEST(ConvertMessage, EveryKindOfPartBetweenEveryPairOfCodings) {
  std::vector<std::function<Message(Coding)>> builders = {
      [](Coding c) { return text(c, "[text]!"); },
      [](Coding c) { return dlh(c, rfh1(c, "a [b]", rfh2(c, {"<usr><a>ü</a></usr>"}, text(c, "body")))); },
      [](Coding c) { return rfh2(c, {"<psc/>"}, nothing(c)); },
      [](Coding c) { return dlh(c, event(c)); },
  };
  for (const auto* format : {"MQHMDE", "MQXMIT", "MQHEPCF", "MQCICS", "MQIMS", "MQHWIH", "MQHREF"}) {
    builders.emplace_back([format](Coding c) { return header(format, c, text(c, "body")); });
  }
  for (const auto& build : builders) {
    for (const Coding from : every_coding) {
      for (const Coding to : every_coding) expect_converted(build(from), to, build(to));
    }
  }
  expect_converted(trigger(intel), mainframe, trigger(mainframe));
  expect_converted(header("MQIMS", mainframe, ims_strings(mainframe)), intel,
                   header("MQIMS", intel, ims_strings(intel)));
}

TEST(ConvertMessage, EachPartIsConvertedFromItsOwnCoding) {
  expect_converted(dlh(intel, rfh1(mainframe, "a b", text(java, "é"))), intel,
                   dlh(intel, rfh1(intel, "a b", text(intel, "\xE9"))));
  expect_converted(pcf({273, -1}, mqcmd_q_mgr_event, {cfst(aix, 1, "a", 500), cfst(aix, 2, "\xE9", 819)}), java,
                   pcf(java, mqcmd_q_mgr_event, {cfst(java, 1, "a"), cfst(java, 2, "é")}));
}

TEST(ConvertMessage, LengthsFollowTheText) {
  expect_converted(rfh1(aix, "a \xE9\xE9", nothing(aix)), java, rfh1(java, "a éé", nothing(java)));
  const Bytes narrow = Wire(aix).ints({mqcft_string_list, 28, 1, 0, 2, 2}).raw("a \xE9\xE9").bytes();
  const Bytes grown = Wire(aix).ints({mqcft_string_list, 32, 1, 0, 2, 4}).raw("a   éé").bytes();
  expect_converted(pcf(aix, mqcmd_q_mgr_event, {narrow}), java, pcf(java, mqcmd_q_mgr_event, {grown}));
  expect_converted(text(java, "A日B本"), {785, 930}, {{"MQSTR", {785, 930}}, hex("C1 0E45620F C2 0E45660F")});
}

TEST(ConvertMessage, Utf16Text) {
  const Message big{{"MQSTR", {273, 1200}}, hex("0047 00FC")}, little{{"MQSTR", {546, 1200}}, hex("4700 FC00")};
  expect_converted(big, little.label.coding, little);
  expect_converted(little, java, text(java, "Gü"));
  expect_converted(text(java, "Gü"), big.label.coding, big);
}

TEST(ConvertMessage, Utf16FoldersChangeTheirByteOrderOnly) {
  expect_converted(rfh2(aix, {hex("003C 0061 002F 003E")}, nothing(aix), 1200), {546, 500},
                   rfh2({546, 500}, {hex("3C00 6100 2F00 3E00")}, nothing({546, 500}), 1200));
}

TEST(ConvertMessage, LeavesAloneWhatIsInTheTargetForm) {
  expect_unconverted(nothing(mainframe), intel, Reason::none);
  expect_unconverted({{"", intel}, hex("1F8B 15")}, intel, Reason::none);
  expect_unconverted(text(mainframe, "x"), {546, -1}, Reason::none);
  expect_unconverted(rfh1(intel, "a b" + hex("00 58 58 58 58"), nothing(intel)), intel, Reason::none);
  expect_unconverted(rfh2(intel, {"<a/>"}, nothing(intel), 819), intel, Reason::none);
}

TEST(ConvertMessage, BinaryDataKeepsTheEncodingOfItsFloats) {
  const Message binary{{"", {785, 819}}, hex("4110 0000")};
  expect_unconverted(binary, aix, Reason::none);
  expect_converted(rfh2(intel, {}, binary), aix, rfh2(aix, {}, binary));
}

TEST(ConvertMessage, WarnsAndReturnsTheMessageAsItWas) {
  Message long_name = dlh(aix, nothing(aix));
  long_name.data.replace(128, 28, std::string(28, '\xE9'));
  const struct {
    Message message;
    Coding target;
    Reason warning;
  } cases[] = {
      {{{"", mainframe}, hex("012C")}, intel, Reason::format_error},
      {{{"PAYROLL", mainframe}, hex("012C")}, intel, Reason::format_error},
      {{{"MQHSAP", aix}, Wire(aix).prefix("SAPH", 1, 32, {"", aix}).bytes()}, intel, Reason::format_error},
      {header("MQCICS", mainframe, {{"PROGRAM", mainframe}, "commarea"}), intel, Reason::format_error},
      {text({273, 65535}, "x"), intel, Reason::source_ccsid_error},
      {rfh2(aix, {"<a/>"}, nothing(aix), 819), intel, Reason::source_ccsid_error},
      {pcf({0x113, 819}, mqcmd_q_mgr_event, {}), intel, Reason::source_integer_enc_error},
      {pcf({0x131, 819}, mqcmd_q_mgr_event, {}), intel, Reason::source_decimal_enc_error},
      {pcf({0x511, 819}, mqcmd_q_mgr_event, {}), intel, Reason::source_float_enc_error},
      {text(aix, "x"), {273, 65535}, Reason::target_ccsid_error},
      {rfh2(aix, {}, text(aix, "x")), {273, 1200}, Reason::target_ccsid_error},
      {text(aix, "x"), {0x110, 500}, Reason::target_integer_enc_error},
      {text(aix, "x"), {0x131, 500}, Reason::target_decimal_enc_error},
      {text(aix, "x"), {0x511, 500}, Reason::target_float_enc_error},
      {patched(pcf(aix, mqcmd_q_mgr_event, {}), 32, 1), intel, Reason::not_converted},
      {pcf(aix, mqcmd_q_mgr_event, {Wire(aix).ints({99, 16, 1, 2}).bytes()}), intel, Reason::not_converted},
      {{{"MQIMSVS", aix}, hex("0002 0000")}, intel, Reason::not_converted},
      {text({785, 939}, hex("0E 4562")), java, Reason::dbcs_error},
      {long_name, java, Reason::converted_string_too_big},
      {patched(header("MQHREF", aix, nothing(aix)), 76, 118), mainframe, Reason::rmh_error},
      {patched(header("MQHEPCF", aix, nothing(aix)), 64, 2), intel, Reason::eph_error},
  };
  for (const auto& c : cases) expect_unconverted(c.message, c.target, c.warning);
}

TEST(ConvertMessage, LeadingHeadersAreConvertedAndLabelTheRestTruthfully) {
  const Message packed{{"", mainframe}, hex("012C 15")};
  expect_converted(dlh(mainframe, patched(rfh2(mainframe, {}, packed), 16, -2)), intel,
                   dlh(intel, rfh2(intel, {}, packed)), Reason::format_error);
  const Message cics = header("MQCICS", mainframe, packed);
  expect_converted(dlh(aix, cics), intel, dlh(intel, cics), Reason::format_error);
  const Message broken = patched(rfh2(aix, {"<a/>"}, packed), 36, 8);
  expect_converted(dlh(aix, broken), intel, dlh(intel, broken), Reason::rfh_error);
  EXPECT_EQ(convert_message(dlh(aix, broken), intel).warning.value().offset, 172U + 36);
}

TEST(ConvertMessage, CountsEachSubstitutionOnce) {
  Message message = dlh(java, rfh2(java, {hex("003C D800")}, text(java, "日本"), 1200));
  message.data.replace(128, 3, "日");
  const tests::ScopedCcsidSettings settings;
  EXPECT_FALSE(convert_message(message, intel).warning);
  EXPECT_EQ(settings.substituted(), 3U);
}

TEST(ConvertMessage, RefusedSubstitutionIs2119) {
  const tests::ScopedCcsidSettings settings({.refuse_substitution = true});
  expect_unconverted(text(java, "日本"), intel, Reason::not_converted);
}

TEST(NeedsNoConversion, JudgesByTheLabel) {
  EXPECT_TRUE(needs_no_conversion({"MQSTR", aix}, intel));
  EXPECT_TRUE(needs_no_conversion({"", aix}, aix));
  EXPECT_FALSE(needs_no_conversion({"", aix}, intel));
  EXPECT_FALSE(needs_no_conversion({"MQSTR", {273, 1200}}, {546, 1200}));
  EXPECT_FALSE(needs_no_conversion({"MQHRF2", aix}, aix));
  EXPECT_FALSE(needs_no_conversion({"MQPCF", aix}, aix));
}

TEST(CutMessage, CutsTextBetweenCharactersAndZeroesTheRest) {
  const Message japanese = rfh2(aix, {}, text({785, 939}, hex("0E 4562 4566 0F")));
  EXPECT_EQ(cut_message(japanese, 41), japanese.data.substr(0, 36) + hex("0E 4562 0F 00"));
  EXPECT_EQ(cut_message(japanese, 20), japanese.data.substr(0, 20));
  EXPECT_EQ(cut_message(japanese, 100), japanese.data);
  EXPECT_EQ(cut_message(text(java, "a日"), 3), hex("61 00 00"));
  EXPECT_EQ(cut_message({{"", java}, "a日"}, 3), hex("61 E6 97"));
}

}  // namespace
}  // namespace psgate::codec
