// The MQMD and each header, field by field.
#include "codec/chain.hpp"
#include "codec/reader.hpp"
#include "codec/writer.hpp"
#include "tests/codec/wire.hpp"

namespace psgate::codec {
namespace {

using testing::Each;
using testing::FieldsAre;

template <class Structure>
Result<Structure> read_from(ByteView bytes, Coding coding) {
  Reader reader(bytes, coding);
  return read<Structure>(reader);
}

class EveryCoding : public testing::TestWithParam<Coding> {
 protected:
  // Also checks the header's size, and that writing it gives the same bytes.
  template <class Structure>
  static Structure read_whole(const Message& message, std::size_t size) {
    const Link link = read_header(message.data, 0, message.label).value();
    EXPECT_EQ(link.end, size);
    EXPECT_EQ(link.next, body().label);
    EXPECT_EQ(write_header(link.header, GetParam()).value(), message.data.substr(0, size));
    return std::get<Structure>(link.header);
  }
  template <class Structure>
  static Structure read_whole(std::size_t size) {
    return read_whole<Structure>(wire::header(Structure::format, GetParam(), body()), size);
  }
  static Message body() { return wire::text(GetParam(), "body"); }
};
INSTANTIATE_TEST_SUITE_P(Headers, EveryCoding, testing::ValuesIn(every_coding));

TEST_P(EveryCoding, Md) {
  for (const std::int32_t version : {1, 2}) {
    const Label next{"MQHRF2", {529, 943}};
    const Bytes bytes = wire::md(GetParam(), version, next);
    ASSERT_EQ(bytes.size(), version == 1 ? 324U : 364U);
    const Md md = read_from<Md>(bytes, GetParam()).value();
    EXPECT_THAT(
        std::tie(md.version, md.report, md.msg_type, md.expiry, md.feedback, md.priority, md.persistence),
        FieldsAre(version, report_options::pass_correl_id, msg_types::request, 600, mqfb_coa, 7, mqper_persistent));
    EXPECT_EQ(md.next, next);
    EXPECT_THAT(md.msg_id, Each(0xA1));
    EXPECT_THAT(md.correl_id, Each(0x20));
    EXPECT_THAT(std::tie(md.backout_count, md.reply_to_q, md.reply_to_q_mgr, md.appl_origin_data),
                FieldsAre(3, "REPLY.Q", "REPLY.QM", "orig"));
    EXPECT_THAT(md.identity, FieldsAre("user", Each(0x40), "identity"));
    EXPECT_THAT(md.put, FieldsAre(appl_types::unix_program, "program", "20240315", "09301250"));
    if (version == 1) {
      EXPECT_THAT(md.grouping, FieldsAre(Each(0), 1, 0, 0, -1));
    } else {
      EXPECT_THAT(md.grouping, FieldsAre(Each(0xC3), 4, 100, msg_flags::in_group, 200));
    }
    EXPECT_EQ(write(md, GetParam()).value(), bytes);
  }
}

TEST_P(EveryCoding, Rfh) {
  const auto header = read_whole<Rfh>(wire::rfh1(GetParam(), "a b", body()), 36);
  EXPECT_EQ(header.name_value_string, Wire(GetParam()).text("a b ").bytes());
}

TEST_P(EveryCoding, Rfh2) {
  const auto header = read_whole<Rfh2>(wire::rfh2(GetParam(), {"<a/>"}, body()), 44);
  EXPECT_EQ(header.name_value_ccsid, 1208);
  EXPECT_EQ(header.name_value_data, Wire(GetParam()).ints({4}).raw("<a/>").bytes());
}

TEST_P(EveryCoding, Dlh) {
  const auto header = read_whole<Dlh>(wire::dlh(GetParam(), body()), 172);
  EXPECT_THAT(header, FieldsAre(1, Reason::q_full, "DEST.Q", "DEST.QM", body().label,
                                FieldsAre(appl_types::broker, "psgate", "20240315", "09301250")));
}

TEST_P(EveryCoding, Xqh) {
  const auto header = read_whole<Xqh>(428);
  EXPECT_THAT(std::tie(header.remote_q_name, header.remote_q_mgr_name, header.md.reply_to_q, header.md.version),
              FieldsAre("REMOTE.Q", "REMOTE.QM", "REPLY.Q", 1));
}

TEST_P(EveryCoding, XqhHoldsAVersion1MdWhateverItIsGiven) {
  auto header = read_whole<Xqh>(428);
  header.md.version = 2;
  EXPECT_EQ(write(header, GetParam()).value() + body().data, wire::header("MQXMIT", GetParam(), body()).data);
}

TEST_P(EveryCoding, Mde) {
  EXPECT_THAT(read_whole<Mde>(72).grouping, FieldsAre(Each(0xC3), 4, 100, msg_flags::in_group, 200));
}

TEST_P(EveryCoding, Eph) { EXPECT_EQ(read_whole<Eph>(92).pcf.size(), 60U); }

TEST_P(EveryCoding, Cih) {
  const auto header = read_whole<Cih>(180);
  EXPECT_THAT(std::tie(header.return_code, header.link_type, header.task_end_status, header.input_item),
              FieldsAre(1, 6, 11, 14));
  EXPECT_EQ(view_of(header.facility), "facility");
  EXPECT_THAT(std::tie(header.function, header.reply_to_format, header.transaction_id, header.next_transaction_id),
              FieldsAre("FUNC", "MQSTR", "TRAN", "NEXT"));
}

TEST_P(EveryCoding, CihVersion1) {
  Message message = wire::patched(wire::patched(wire::header("MQCICS", GetParam(), body()), 4, 1), 8, 164);
  message.data.erase(164, 16);
  EXPECT_EQ(read_whole<Cih>(message, 164).cursor_position, 0);
}

TEST_P(EveryCoding, Iih) {
  const auto header = read_whole<Iih>(84);
  EXPECT_EQ(view_of(header.tran_instance_id), "sixteen id bytes");
  EXPECT_THAT(std::tie(header.lterm_override, header.mfs_map_name, header.tran_state, header.security_scope),
              FieldsAre("LTERM", "MAP", "C", "F"));
}

TEST_P(EveryCoding, Wih) {
  const auto header = read_whole<Wih>(120);
  EXPECT_THAT(std::tie(header.service_name, header.service_step), FieldsAre("SERVICE", "STEP"));
  EXPECT_EQ(view_of(header.msg_token), "sixteen id bytes");
}

TEST_P(EveryCoding, Rmh) {
  const auto header = read_whole<Rmh>(120);
  EXPECT_THAT(std::tie(header.object_type, header.src_name, header.dest_name, header.data_logical_length),
              FieldsAre("FLATFILE", FieldsAre(6, 108), FieldsAre(4, 114), 1000));
}

TEST_P(EveryCoding, AnyOtherMqhFormatIsSteppedOver) {
  const Message message{{"MQHSAP", GetParam()},
                        Wire(GetParam()).prefix("SAPH", 7, 36, body().label).raw("more").bytes()};
  const auto header = read_whole<OtherHeader>(message, 36);
  EXPECT_THAT(std::tie(header.id, header.content), FieldsAre("SAPH", "more"));
}

TEST_P(EveryCoding, Tm) {
  const Bytes bytes = wire::trigger(GetParam()).data;
  ASSERT_EQ(bytes.size(), 684U);
  const Tm trigger = read_from<Tm>(bytes, GetParam()).value();
  EXPECT_THAT(trigger, FieldsAre(1, "WORK.Q", "PROCESS", "trigger data", appl_types::unix_program, "/bin/worker", "env",
                                 "user"));
  EXPECT_EQ(write(trigger, GetParam()).value(), bytes);
}

TEST(Md, FaultsArePlaced) {
  const Bytes good = wire::md(aix, 2, {});
  EXPECT_EQ(place_of(read_from<Md>("XX" + good.substr(2), aix)), "2026 MQMD.StrucId@0");
  EXPECT_EQ(place_of(read_from<Md>(wire::md(aix, 3, {}), aix)), "2026 MQMD.Version@4");
  EXPECT_EQ(place_of(read_from<Md>(good.substr(0, 120), aix)), "2026 MQMD.ReplyToQ@100 truncated");
  EXPECT_EQ(place_of(read_from<Md>(good.substr(0, 324), aix)), "2026 MQMD.GroupId@324 truncated");
}

TEST(TextField, EndsAtANul) {
  Bytes bytes = wire::md(aix, 1, {});
  bytes.replace(100, 8, hex("51 20 00 6A756E6B21"));
  EXPECT_EQ(read_from<Md>(bytes, aix).value().reply_to_q, "Q");
}

TEST(TextField, UsesTheDeclaredEbcdicPage) {
  const Md md{.reply_to_q = "a"};
  const Bytes bytes = write(md, {785, 930}).value();
  EXPECT_EQ(bytes.substr(100, 2), hex("62 40"));
  EXPECT_EQ(read_from<Md>(bytes, {785, 930}).value(), md);
}

TEST(TextField, ThatOutgrowsItsWidthIsRefusedOrCutBetweenCharacters) {
  const Md md{.identity = {.user_identifier = "日本日本日本"}};
  EXPECT_EQ(place_of(write(md, {785, 939})), "2190 MQMD.UserIdentifier");
  Writer writer({785, 939}, Writer::Overflow::cut);
  writer.structure(md);
  EXPECT_EQ(writer.finish().value().substr(196, 12), hex("0E 4562 4566 4562 4566 4562 0F"));
}

TEST(TextField, IsNeverUtf16) {
  EXPECT_EQ(place_of(write(Md{}, {273, 1200})), "2115 MQMD.StrucId");
  EXPECT_EQ(place_of(read_from<Md>(wire::md(aix, 2, {}), {273, 1200})), "2111 MQMD.StrucId@0");
}

}  // namespace
}  // namespace psgate::codec
