#include "gateway/messages/descriptor.hpp"

#include "broker/record.hpp"

namespace psgate::gateway {
namespace {

using Tenths = std::chrono::duration<std::int64_t, std::deci>;

// What the envelope does not hold. This list is part of the store format.
void carried_fields(auto& md, auto& io) {
  io(md.report, md.msg_type, md.feedback, md.next.format, md.next.coding.encoding, md.next.coding.ccsid, md.priority,
     md.reply_to_q, md.reply_to_q_mgr, md.identity.user_identifier, md.identity.accounting_token,
     md.identity.appl_identity_data, md.put.appl_type, md.put.appl_name, md.put.date, md.put.time, md.appl_origin_data,
     md.grouping.group_id, md.grouping.msg_seq_number, md.grouping.offset, md.grouping.msg_flags,
     md.grouping.original_length);
}

// Gives the cause that follows the fields, or nothing if they cannot be read. Flattened, it keeps its place in
// registers.
[[gnu::flatten]] std::optional<std::string> unpack_carried(std::string_view packed, codec::Md& md) {
  broker::Unpacker descriptor(packed);
  carried_fields(md, descriptor);
  std::string cause;
  if (!descriptor.read_whole()) descriptor(cause);
  return descriptor.read_whole() ? std::optional(std::move(cause)) : std::nullopt;
}

// Two for each number. fmt's formats for times take ten times as long, which every put and get would pay.
std::string digits_of(const std::array<std::int64_t, 4>& numbers) {
  std::array<char, 8> digits{};
  for (char* next = digits.data(); const std::int64_t number : numbers) {
    const auto small = static_cast<std::uint8_t>(number);
    *next++ = static_cast<char>('0' + small / 10);
    *next++ = static_cast<char>('0' + small % 10);
  }
  return {digits.data(), digits.size()};
}

broker::Shared<broker::Grouping> grouping_of(const codec::Md& md, std::size_t size) {
  using namespace codec::msg_flags;
  const codec::Grouping& fields = md.grouping;
  // A report stands for the whole of the segment that it is about.
  const bool stands_in = md.msg_type == codec::msg_types::report && fields.original_length > 0;
  const std::int32_t length = stands_in ? fields.original_length : static_cast<std::int32_t>(size);
  const std::int32_t flags = fields.msg_flags;
  if ((flags & (segment | last_segment | in_group | last_in_group)) == 0) return nullptr;
  const bool more_segments = (flags & (segment | last_segment)) == segment;
  return broker::share(broker::Grouping{.place = {{fields.group_id}, fields.msg_seq_number, fields.offset},
                                        .segment_length = more_segments ? length : 0,
                                        .more_in_group = (flags & (in_group | last_in_group)) == in_group,
                                        .report_kind = md.msg_type == codec::msg_types::report ? md.feedback : 0});
}

}  // namespace

[[gnu::flatten]] broker::Draft draft_of(const codec::Md& md, codec::Bytes data, broker::Provenance provenance,
                                        broker::WallTime now) {
  using namespace codec::report_options;
  broker::Packer descriptor;
  carried_fields(md, descriptor);
  auto grouping = grouping_of(md, data.size());
  return {
      {descriptor.finish(), std::move(data), std::move(provenance)},
      {.msg_id = {md.msg_id},
       .correl_id = {md.correl_id},
       .expires = md.expiry == codec::unlimited ? broker::never
                  : md.expiry > 0               ? now + Tenths(md.expiry)
                                                : broker::WallTime(),
       .priority =
           static_cast<std::int8_t>(std::clamp(md.priority, codec::priority_as_queue - 1, broker::highest_priority)),
       .persistence = static_cast<broker::Persistence>(std::clamp(md.persistence, -1, codec::persistence_as_queue + 1)),
       .report_arrival = (md.report & coa) != 0,
       .report_delivery = (md.report & cod) != 0,
       .report_expiry = (md.report & expiration) != 0},
      std::move(grouping)};
}

std::optional<codec::Md> carried_descriptor_of(const broker::Content& content) {
  std::optional<codec::Md> md(std::in_place);
  if (!unpack_carried(content.descriptor, *md)) md.reset();
  return md;
}

codec::Md descriptor_of(const broker::Entry& entry, broker::WallTime now) {
  codec::Md md;
  unpack_carried(entry.content().descriptor, md);
  const broker::Envelope& envelope = entry.envelope;
  md.msg_id = envelope.msg_id.bytes;
  md.correl_id = envelope.correl_id.bytes;
  if (entry.grouping) md.grouping.group_id = entry.grouping->place.id.bytes;
  if (envelope.expires != broker::never && envelope.expires > broker::WallTime()) {
    const std::int64_t left = std::chrono::ceil<Tenths>(envelope.expires - now).count();
    md.expiry = static_cast<std::int32_t>(std::clamp<std::int64_t>(left, 1, std::numeric_limits<std::int32_t>::max()));
  }
  // MQ queues a priority above its highest as the highest, but hands it back as it was put.
  if (md.priority <= broker::highest_priority || entry.delivery) md.priority = envelope.priority;
  md.persistence = static_cast<std::int32_t>(envelope.persistence);
  md.backout_count = entry.backout_count;
  return md;
}

void attach_cause(broker::Content& dead_letter, const Error& cause) {
  constexpr std::size_t longest = 1024;
  dead_letter.descriptor += broker::pack(ccsid::cut(describe(cause), ccsid::utf8, longest));
}

std::string cause_attached_to(const broker::Content& content) {
  codec::Md md;
  return unpack_carried(content.descriptor, md).value_or("");
}

std::string user_identifier_of(const std::string& user) {
  constexpr std::size_t width = 12;
  return user.size() <= width && codec::is_printable_ascii(user) ? user : ccsid::cut(user, ccsid::utf8, width);
}

codec::PutContext put_context(std::int32_t appl_type, std::string_view appl_name, broker::WallTime time) {
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(midnight);
  const std::chrono::hh_mm_ss clock(time - midnight);
  return {appl_type, std::string(appl_name.substr(0, 28)),
          digits_of({int{date.year()} / 100, int{date.year()} % 100, unsigned{date.month()}, unsigned{date.day()}}),
          digits_of({clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     clock.subseconds().count() / 10})};
}

std::optional<broker::WallTime> time_of(const codec::PutContext& put) {
  using namespace std::chrono;
  const auto date = codec::parse_number<unsigned>(put.date), time = codec::parse_number<unsigned>(put.time);
  if (!date || !time) return std::nullopt;
  const sys_days midnight = year(static_cast<int>(*date / 10000)) / month(*date / 100 % 100) / day(*date % 100);
  return midnight + hours(*time / 1'000'000) + minutes(*time / 10'000 % 100) + milliseconds(*time % 10'000 * 10);
}

codec::Md answering(const codec::Md& original, std::int32_t msg_type) {
  using namespace codec::report_options;
  return {.msg_type = msg_type,
          .priority = original.priority,
          .persistence = original.persistence,
          .msg_id = (original.report & pass_msg_id) != 0 ? original.msg_id : codec::Id(),
          .correl_id = (original.report & pass_correl_id) != 0 ? original.correl_id : original.msg_id,
          .identity = original.identity};
}

}  // namespace psgate::gateway
