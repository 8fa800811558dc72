#include "gateway/mqi/counting.hpp"

namespace psgate::gateway::counting {
namespace {

void count(CallCounts::OnObjects& calls, std::int32_t type, bool is_done) {
  CallCounts::ByType& counts = is_done ? calls.done : calls.failed;
  ++counts[type > 0 && type < std::ssize(counts) ? static_cast<std::size_t>(type) : 0];
}

std::int32_t type_of(const OpenObject* object) {
  namespace types = wire::object_types;
  if (object == nullptr) return 0;
  switch (object->kind) {
    case broker::Kind::topic:
      return types::topic;
    case broker::Kind::namelist:
      return types::namelist;
    case broker::Kind::process:
      return types::process;
    case broker::Kind::queue_manager:
      return types::queue_manager;
    default:
      return types::queue;
  }
}

// Of the local queue that it resolves to, if any.
broker::QueueCounts* counts_of(const OpenObject* object) {
  const broker::Queue* queue = object != nullptr && object->queue ? object->queue->route().target.get() : nullptr;
  return queue != nullptr ? &queue->activity.count() : nullptr;
}

}  // namespace

void open(Application& application, std::int32_t object_type, const OpenObject* object) {
  count(application.applications.calls.opens, object_type, object != nullptr);
  if (broker::QueueCounts* queue = counts_of(object)) ++queue->opens;
}

void close(Application& application, const OpenObject* object, std::int32_t options, bool is_done) {
  CallCounts& calls = application.applications.calls;
  if (object == nullptr || !object->subscription) {
    count(calls.closes, type_of(object), is_done);
    if (broker::QueueCounts* queue = counts_of(object); queue != nullptr && is_done) ++queue->closes;
  } else if (!is_done) {
    ++calls.failed_unsubscribes;
  } else {
    const bool stays = object->is_durable && (options & wire::close_options::remove_sub) == 0;
    ++(object->is_durable ? calls.durable : calls.non_durable).closed[stays ? CallCounts::kept : CallCounts::removed];
  }
}

void inquire_or_set(Application& application, const OpenObject* object, bool sets, bool is_done) {
  CallCounts& calls = application.applications.calls;
  count(sets ? calls.sets : calls.inquiries, type_of(object), is_done);
  if (broker::QueueCounts* queue = counts_of(object); queue != nullptr && is_done)
    ++(sets ? queue->sets : queue->inquiries);
}

void put(Application& application, const OpenObject& object, const codec::Md& md, std::size_t size, bool is_done) {
  CallCounts& calls = application.applications.calls;
  CallCounts::Puts& puts = object.queue && object.queue->route().topic ? calls.to_topics : calls.to_queues;
  broker::QueueCounts* const queue = counts_of(&object);
  if (!is_done) {
    ++(object.is_for_one_put ? puts.failed_put1s : puts.failed);
    if (queue != nullptr) ++(object.is_for_one_put ? queue->failed_put1s : queue->failed_puts);
    return;
  }
  const bool is_given = md.persistence == 0 || md.persistence == 1;
  const bool persistent = (is_given ? md.persistence : defaults_of(application, object).persistence) == 1;
  puts.all.add(persistent, size);
  if (!object.is_for_one_put) return;
  ++puts.put1s.of(persistent);
  if (queue != nullptr) ++queue->put1s.of(persistent);
}

void failed_get(Application& application, const broker::Queue* queue, bool removes, Reason reason) {
  CallCounts& calls = application.applications.calls;
  ++(removes ? calls.failed_gets : calls.failed_browses);
  if (queue == nullptr) return;
  broker::QueueCounts& counts = queue->activity.count();
  ++(removes ? counts.failed_gets : counts.failed_browses);
  if (reason == Reason::no_msg_available) ++(removes ? counts.empty_gets : counts.empty_browses);
}

}  // namespace psgate::gateway::counting
