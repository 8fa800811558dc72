#include "broker/pubsub/streams.hpp"

#include <algorithm>

#include "broker/core.hpp"

namespace psgate::broker {
namespace {

constexpr std::string_view model_stream = "SYSTEM.BROKER.MODEL.STREAM";
constexpr std::size_t most_streams = 256;  // As many names as a namelist holds.

const NamelistDefinition& stream_list_of(const Core& core) {
  return *core.catalog.find<NamelistDefinition>(names::stream_list);
}

// The broker will take every message off the queue, for good.
Status check_may_take_over(const Core& core, const Queue& queue, const Principal& who) {
  const QueueDefinition& definition = queue.definition();
  if (definition.type != QueueType::local || queue.is_temporary() || definition.transmission) {
    return fail(Reason::unknown_stream, "{} is not an ordinary local queue", queue.name());
  }
  PSGATE_CHECK(core.authorities.check_queue(who, definition, rights::get | rights::chg));
  if (queue.input_handles() > 0 || core.subscriptions.any_delivers_to(queue.name()) ||
      queue.name() == core.catalog.queue_manager().dead_letter_queue) {
    return fail(Reason::unknown_stream, "queue {} is not a stream, and is in use for something else", queue.name());
  }
  return {};
}

Status create_stream_queue(UnitOfWork& unit, const std::string& name, const Principal& who, Rights needed) {
  Core& core = unit.core();
  const QueuePtr model = core.catalog.queue(model_stream);
  if (!model || model->definition().type != QueueType::model ||
      model->definition().lifetime != Lifetime::permanent_dynamic) {
    return fail(Reason::unknown_stream, "there is no queue {}, and no model {} with DEFTYPE(PERMDYN)", name,
                model_stream);
  }
  PSGATE_CHECK(core.authorities.check_queue(who, model->definition(), needed));
  // With no creator: others will share the stream, so the first to name it gets no authority over it.
  return core.catalog.create_from_model(model->definition(), name, {}).map([&](const QueuePtr& queue) {
    unit.add(steps::CreateQueue{queue});
  });
}

}  // namespace

Status open_stream(UnitOfWork& unit, const std::string& name, const Principal& who, Rights needed) {
  Core& core = unit.core();
  if (name.starts_with("SYSTEM.")) return fail(Reason::unknown_stream, "{} is a reserved name, and no stream", name);
  const std::vector<std::string>& listed = stream_list_of(core).names;
  if (listed.size() >= most_streams && std::ranges::count(listed, name) == 0) {
    return fail(Reason::unknown_stream, "{} has no room for a further stream", names::stream_list);
  }
  const QueuePtr queue = core.catalog.queue(name);
  PSGATE_CHECK(queue ? check_may_take_over(core, *queue, who) : create_stream_queue(unit, name, who, needed));
  unit.add(steps::ListStream{name});
  return {};
}

void commit(Core& core, const steps::ListStream& step) {
  NamelistDefinition list = stream_list_of(core);
  if (std::ranges::count(list.names, step.name) == 0) list.names.push_back(step.name);
  // Even unchanged, it has the queue read.
  if (const Status listed = core.catalog.alter(std::move(list)); !listed) {
    core.warn(fmt::format("stream {} is not read", step.name), listed.error());
  }
}

}  // namespace psgate::broker
