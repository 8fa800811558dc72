#include "gateway/mqi/group_calls.hpp"

#include "broker/group/group.hpp"
#include "codec/channel/spi.hpp"
#include "codec/channel/xa.hpp"

namespace psgate::gateway {
namespace group_calls {
namespace {

using Type = wire::SegmentType;

GroupNeed need_to_put(const broker::Queue* queue) {
  return queue != nullptr && queue->is_shared() && broker::Group::is_nearly_full(*queue) ? GroupNeed::turnstile
                                                                                         : GroupNeed::nothing;
}

// A name that is unknown here may have been defined on another member a moment ago.
GroupNeed need_to_open(const Application& application, const wire::Od& od, std::int32_t options, bool puts) {
  if (od.object_type != wire::object_types::queue || od.object_name == policy_queue) return GroupNeed::nothing;
  if (od.recs_present != 0) return GroupNeed::news;
  const auto route = broker::resolve(application.broker().catalog(), {od.object_name, od.object_q_mgr_name});
  if (!route) return GroupNeed::news;
  if (!route->target || !route->target->is_shared()) return GroupNeed::nothing;
  if ((options & wire::open_options::any_input) != 0) return GroupNeed::turnstile;
  return std::max(GroupNeed::news, need_to_put(puts ? route->target.get() : nullptr));
}

const broker::Queue* queue_of(Application& application, wire::Handle handle) {
  const OpenObject* object = application.object(handle).value_or(nullptr);
  return object != nullptr && object->queue ? object->queue->route().target.get() : nullptr;
}

Result<GroupNeed> need_of_spi(Application& application, wire::Handle handle, codec::Reader& reader) {
  PSGATE_TRY(const auto call, codec::read<wire::SpiCall>(reader));
  if (call.verb == wire::SpiVerb::put) return need_to_put(queue_of(application, handle));
  if (call.verb != wire::SpiVerb::open) return GroupNeed::nothing;
  PSGATE_CHECK(codec::read<wire::SpiBlock>(reader));
  PSGATE_TRY(const auto block, codec::read<wire::SpiOpenBlock>(reader));
  return need_to_open(application, block.od, block.options, false);
}

// Any member may be deciding a prepared branch.
Result<GroupNeed> need_of_xa(Type type, codec::Reader& reader) {
  if (type == Type::xa_recover) return GroupNeed::news;
  if (type != Type::xa_commit && type != Type::xa_rollback && type != Type::xa_forget) return GroupNeed::nothing;
  PSGATE_TRY(const auto header, codec::read<wire::XaHeader>(reader));
  return (header.flags & wire::xa_flags::one_phase) != 0 ? GroupNeed::nothing : GroupNeed::turnstile;
}

Result<GroupNeed> need_of(Application& application, Type type, codec::Reader& reader) {
  if (wire::is_xa_call(type)) return need_of_xa(type, reader);
  PSGATE_TRY(const auto header, codec::read<wire::ApiHeader>(reader));
  if (type == Type::spi) return need_of_spi(application, header.handle, reader);
  if (type == Type::open) {
    PSGATE_TRY(const auto call, codec::read<wire::OpenCall>(reader));
    return need_to_open(application, call.od, call.options, false);
  }
  if (type == Type::put1) {
    PSGATE_TRY(const auto call, codec::read<wire::Put1Call>(reader));
    return need_to_open(application, call.od, 0, true);
  }
  if (type != Type::put && type != Type::inquire && type != Type::set) return GroupNeed::nothing;
  const broker::Queue* queue = queue_of(application, header.handle);
  if (type == Type::put) return need_to_put(queue);
  if (queue == nullptr || !queue->is_shared()) return GroupNeed::nothing;
  return type == Type::set ? GroupNeed::turnstile : GroupNeed::news;
}

}  // namespace
}  // namespace group_calls

GroupNeed group_need_of(Application& application, const wire::Reassembler::Whole& call) {
  codec::Reader reader(call.body, call.header.coding);
  return group_calls::need_of(application, call.header.type, reader).value_or(GroupNeed::nothing);
}

}  // namespace psgate::gateway
