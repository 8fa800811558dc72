#include "gateway/mqi/group_writer.hpp"

#include "broker/objects/definitions.hpp"
#include "codec/result.hpp"

namespace psgate::gateway {

using namespace codec::msg_flags;

Status GroupWriter::prepare(codec::Md& md, std::size_t size, bool logical_order, bool syncpoint,
                            broker::Broker& broker) const {
  constexpr std::int32_t must_be_understood = 0xFFF;
  codec::Grouping& fields = md.grouping;
  std::int32_t& flags = fields.msg_flags;
  if ((flags & must_be_understood) >= 2 * last_in_group)
    return fail(Reason::msg_flags_error, "MsgFlags is {:#x}", flags);
  if ((flags & last_in_group) != 0) flags |= in_group;
  if ((flags & last_segment) != 0) flags |= segment;
  if ((flags & (segment | last_segment)) == segment && size == 0) {
    return fail(Reason::segment_length_zero, "only the last segment may be empty");
  }

  if (logical_order) {
    if (md.version < 2) return fail(Reason::wrong_md_version, "MQPMO_LOGICAL_ORDER needs a version 2 MQMD");
    PSGATE_CHECK(check_continues(md, syncpoint));
    const codec::Grouping next = open_ ? open_->next : codec::Grouping();
    fields.group_id = next.group_id;
    fields.msg_seq_number = next.msg_seq_number;
    fields.offset = next.offset;
  }
  if ((flags & in_group) == 0) fields.msg_seq_number = 1;
  if ((flags & segment) == 0) fields.offset = 0;
  if (fields.msg_seq_number < 1 || fields.msg_seq_number > broker::greatest_count) {
    return fail(Reason::msg_seq_number_error, "MsgSeqNumber is {}", fields.msg_seq_number);
  }
  if (fields.offset < 0 || fields.offset > broker::greatest_count) {
    return fail(Reason::offset_error, "Offset is {}", fields.offset);
  }
  if ((flags & (in_group | segment | segmentation_allowed)) == 0) {
    fields.group_id = {};
  } else if (fields.group_id == codec::Id()) {
    fields.group_id = broker.next_id();
  }
  if (md.msg_type != codec::msg_types::report) {
    fields.original_length = (flags & segment) != 0 ? static_cast<std::int32_t>(size) : -1;
  }
  return {};
}

void GroupWriter::advance(const codec::Md& md, std::size_t size, bool syncpoint) {
  const std::int32_t flags = md.grouping.msg_flags;
  const bool in_message = (flags & (segment | last_segment)) == segment;
  if (!in_message && (flags & (in_group | last_in_group)) != in_group) return open_.reset();
  open_ = {md.grouping, (flags & in_group) != 0, in_message, md.persistence, syncpoint};
  open_->next.offset = in_message ? md.grouping.offset + static_cast<std::int32_t>(size) : 0;
  if (!in_message) ++open_->next.msg_seq_number;
}

Status GroupWriter::check_continues(const codec::Md& md, bool syncpoint) const {
  if (!open_) return {};
  const std::int32_t flags = md.grouping.msg_flags;
  if (open_->in_message && (flags & segment) == 0) return fail(Reason::incomplete_msg, "the last segment is still due");
  if (open_->in_group && (flags & in_group) == 0) return fail(Reason::incomplete_group, "the group has not been ended");
  if (md.persistence != open_->persistence) {
    return fail(Reason::inconsistent_persistence, "all of a group must have one persistence");
  }
  if (syncpoint != open_->syncpoint)
    return fail(Reason::inconsistent_uow, "all of a group is under syncpoint, or none");
  return {};
}

}  // namespace psgate::gateway
