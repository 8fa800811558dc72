#include "codec/pcf.hpp"

#include "tests/codec/wire.hpp"

namespace psgate::codec {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;
using namespace wire;

Result<Pcf> read_message(const Message& message) { return read_pcf(message.data, message.label.coding); }

TEST(Pcf, EveryParameterTypeIsReadAndWritten) {
  for (const Coding coding : {aix, intel}) {
    const auto ints = [&](std::initializer_list<std::int64_t> values) { return Wire(coding).ints(values); };
    const struct {
      Bytes bytes;
      int type, ccsid, filter_operator;
      std::vector<std::int64_t> integers;
      std::vector<Bytes> strings;
    } cases[] = {
        {ints({mqcft_integer, 16, 7, -5}).bytes(), mqcft_integer, 0, 0, {-5}, {}},
        {ints({mqcft_string, 24, 7, 37, 3}).raw(hex("C1 00 40 00")).bytes(),
         mqcft_string,
         37,
         0,
         {},
         {hex("C1 00 40")}},
        {ints({mqcft_string, 20, 7, 0, 0}).bytes(), mqcft_string, 0, 0, {}, {""}},
        {ints({mqcft_integer_list, 24, 7, 2, 1, -1}).bytes(), mqcft_integer_list, 0, 0, {1, -1}, {}},
        {ints({mqcft_integer_list, 16, 7, 0}).bytes(), mqcft_integer_list, 0, 0, {}, {}},
        {ints({mqcft_string_list, 32, 7, 819, 2, 3}).raw("a  bcd" + hex("0000")).bytes(),
         mqcft_string_list,
         819,
         0,
         {},
         {"a  ", "bcd"}},
        {ints({mqcft_byte_string, 20, 7, 2}).raw(hex("00FF 0000")).bytes(), mqcft_byte_string, 0, 0, {}, {hex("00FF")}},
        {ints({mqcft_integer_filter, 20, 7, mqcfop_greater, 9}).bytes(),
         mqcft_integer_filter,
         0,
         mqcfop_greater,
         {9},
         {}},
        {ints({mqcft_string_filter, 28, 7, mqcfop_like, 819, 4}).raw("abc*").bytes(),
         mqcft_string_filter,
         819,
         mqcfop_like,
         {},
         {"abc*"}},
        {ints({mqcft_byte_string_filter, 24, 7, mqcfop_equal, 4}).raw("wxyz").bytes(),
         mqcft_byte_string_filter,
         0,
         mqcfop_equal,
         {},
         {"wxyz"}},
        {ints({mqcft_integer64, 24, 7, 0}).ints({9007199254740993}, 8).bytes(),
         mqcft_integer64,
         0,
         0,
         {9007199254740993},
         {}},
        {ints({mqcft_integer64_list, 32, 7, 2}).ints({-1, INT64_MAX}, 8).bytes(),
         mqcft_integer64_list,
         0,
         0,
         {-1, INT64_MAX},
         {}},
        {ints({99, 20, 7}).raw("whatever").bytes(), 99, 0, 0, {}, {"whatever"}},
    };
    for (const auto& c : cases) {
      SCOPED_TRACE(c.type);
      const Message message = pcf(coding, mqcmd_inquire_q, {c.bytes, cfin(coding, 8, 1)});
      const Pcf read = read_message(message).value();
      EXPECT_THAT(read.parameters.at(0), FieldsAre(PcfType{c.type}, 7, c.ccsid, c.filter_operator, c.integers,
                                                   c.strings, IsEmpty(), 36, c.bytes.size()));
      EXPECT_EQ(read.parameters.at(1).id, 8);
      EXPECT_EQ(write_pcf(read, coding).value(), message.data);
    }
  }
}

TEST(Pcf, HeaderOfAnyVersion) {
  for (const std::int32_t version : {1, 2, 3}) {
    const Bytes bytes = Wire(intel)
                            .ints({mqcft_event, 36, version, mqcmd_q_mgr_event, 5, 0, number_of(Completion::warning),
                                   number_of(Reason::unknown_object_name), 0})
                            .raw("rest")
                            .bytes();
    const Pcf read = read_pcf(bytes, intel).value();
    EXPECT_THAT(read.header, FieldsAre(PcfType{mqcft_event}, 36, version, mqcmd_q_mgr_event, 5, 0, Completion::warning,
                                       Reason::unknown_object_name, 0));
    EXPECT_EQ(read.trailing, "rest");
  }
}

TEST(Pcf, StepsByStrucLengthOverPadding) {
  const Message message = pcf(
      aix, mqcmd_inquire_q, {Wire(aix).ints({mqcft_string, 32, 1, 0, 1}).raw("*old garbage").bytes(), cfin(aix, 2, 5)});
  const Pcf read = read_message(message).value();
  EXPECT_THAT(read.parameters.at(0).strings, ElementsAre("*"));
  EXPECT_THAT(read.parameters.at(1).integers, ElementsAre(5));
}

Bytes group(const std::vector<Bytes>& members) {
  Wire structure(aix);
  structure.ints({mqcft_group, 16, mqgacf_command_context, std::ssize(members)});
  for (const Bytes& member : members) structure.raw(member);
  return structure.bytes();
}

TEST(Pcf, AGroupCountsAsOneParameter) {
  const Message message =
      pcf(aix, mqcmd_inquire_q, {group({cfin(aix, 1, 0), group({cfin(aix, 2, 0)}), group({})}), cfin(aix, 3, 0)});
  const Pcf read = read_message(message).value();
  ASSERT_EQ(read.parameters.size(), 2U);
  ASSERT_EQ(read.parameters[0].members.size(), 3U);
  EXPECT_EQ(read.parameters[0].members[1].members.at(0).id, 2);
  EXPECT_EQ(write_pcf(read, aix).value(), message.data);
}

TEST(Pcf, GroupsNestAtMost64Deep) {
  Bytes nest = cfin(aix, 1, 0);
  for (int depth = 0; depth < 64; ++depth) nest = group({nest});
  EXPECT_EQ(place_of(read_message(pcf(aix, mqcmd_inquire_q, {nest}))), "no error");
  EXPECT_EQ(place_of(read_message(pcf(aix, mqcmd_inquire_q, {group({nest})}))), "3259 MQCFGR.ParameterCount@1072");
}

TEST(Pcf, FaultsHaveAReasonAFieldAndAnOffset) {
  const auto with = [](std::initializer_list<std::int64_t> words) {
    return pcf(aix, mqcmd_inquire_q, {Wire(aix).ints(words).bytes()});
  };
  const Message empty = pcf(aix, mqcmd_inquire_q, {});
  const std::pair<Message, std::string_view> cases[] = {
      {{empty.label, empty.data.substr(0, 35)}, "3016 MQCFH.ParameterCount@32 truncated"},
      {{{"MQPCF", intel}, empty.data}, "3002 MQCFH.StrucLength@4"},
      {patched(empty, 8, 4), "3003 MQCFH.Version@8"},
      {patched(empty, 32, -1), "3006 MQCFH.ParameterCount@32"},
      {patched(empty, 32, INT32_MAX), "3016 PCF parameter.Type@36 truncated"},
      {with({mqcft_integer, 20, 1, 0, 0}), "3009 MQCFIN.StrucLength@40"},
      {with({mqcft_integer, 16, 1}), "3009 MQCFIN.StrucLength@40 truncated"},
      {with({mqcft_string, 16, 1, 0, 0}), "3010 MQCFST.StrucLength@40"},
      {with({mqcft_string, 22, 1, 0, 2, 0}), "3010 MQCFST.StrucLength@40"},
      {with({mqcft_string, 24, 1, 0, 5, 0, 0}), "3011 MQCFST.StringLength@52"},
      {with({mqcft_string, 24, 1, 0, -1, 0}), "3011 MQCFST.StringLength@52"},
      {with({mqcft_integer_list, 20, 1, 2, 0, 0}), "3027 MQCFIL.Count@48"},
      {with({mqcft_string_list, 24, 1, 0, INT32_MAX, 0}), "3068 MQCFSL.Count@52"},
      {with({mqcft_string_list, 28, 1, 0, 4, 0x40000000, 0}), "3069 MQCFSL.StringLength@56"},
      {with({mqcft_byte_string, 16, 1, 1}), "3257 MQCFBS.StringLength@48"},
      {with({mqcft_integer_filter, 16, 1, 2}), "3241 MQCFIF.StrucLength@40"},
      {with({mqcft_string_filter, 24, 1, 2, 0, 1}), "3244 MQCFSF.FilterValueLength@56"},
      {with({mqcft_byte_string_filter, 20, 1, 2, 1}), "3267 MQCFBF.FilterValueLength@52"},
      {with({mqcft_group, 32, 1, 1, mqcft_integer, 16, 1, 0}), "3258 MQCFGR.StrucLength@40"},
      {with({mqcft_group, 16, 1, -1}), "3259 MQCFGR.ParameterCount@48"},
      {with({mqcft_integer64_list, 20, 1, 1, 0}), "3027 MQCFIL64.Count@48"},
      {with({99, 0, 1}), "3013 PCF parameter.StrucLength@40"},
  };
  for (const auto& [message, want] : cases) EXPECT_EQ(place_of(read_message(message)), want);
}

TEST(Pcf, ListStringsArePaddedWithTheBlankOfTheirOwnCodePage) {
  const auto written = [](std::int32_t ccsid, std::vector<Bytes> strings) {
    const Pcf list{.parameters = {{.type = PcfType::string_list, .ccsid = ccsid, .strings = std::move(strings)}}};
    return write_pcf(list, intel).value().substr(36 + 24);
  };
  EXPECT_EQ(written(0, {"a", "bc"}), "a bc");
  EXPECT_EQ(written(37, {hex("C1"), hex("C2 C3")}), hex("C1 40 C2 C3"));
  EXPECT_EQ(written(1200, {hex("4100"), hex("4200 4300")}), hex("4100 2000 4200 4300"));
}

}  // namespace
}  // namespace psgate::codec
