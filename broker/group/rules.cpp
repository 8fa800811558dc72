#include "broker/group/rules.hpp"

#include "broker/core.hpp"

namespace psgate::broker {
namespace {

Status check_shared_queue(const Catalog& catalog, const QueueDefinition& queue) {
  const auto refuse = [&](std::string_view why) {
    return fail(Reason::attr_value_error, "{} cannot have QSGDISP(SHARED): {}", queue.name, why);
  };
  if (catalog.queue_manager().group.empty()) return refuse("this gateway was not started with --qsg");
  if (queue.type != QueueType::local) return refuse("only a local queue can; define this one on each member");
  if (queue.name.starts_with("SYSTEM.")) return refuse("each member has its own SYSTEM queues");
  if (queue.transmission) return refuse("a transmission queue belongs to the member that sends from it");
  if (queue.triggering && (queue.trigger_type == TriggerType::every || queue.trigger_type == TriggerType::depth)) {
    return refuse("every member would send each trigger message; use TRIGTYPE(FIRST)");
  }
  const auto* streams = catalog.find<NamelistDefinition>(names::stream_list);
  if (streams == nullptr || std::ranges::count(streams->names, queue.name) == 0) return {};
  return refuse("it is a stream, and each member reads its own");
}

}  // namespace

Status check_sharing(const Catalog& catalog, const Definition& definition) {
  if (const auto* queue = std::get_if<QueueDefinition>(&definition)) {
    return queue->disposition == Disposition::shared ? check_shared_queue(catalog, *queue) : Status();
  }
  const auto* list = std::get_if<NamelistDefinition>(&definition);
  if (list == nullptr || list->name != names::stream_list) return {};
  for (const std::string& name : list->names) {
    if (const QueueView stream = catalog.queue(name); stream && stream->is_shared()) {
      return fail(Reason::attr_value_error, "{} is a shared queue, and so cannot be a stream", name);
    }
  }
  return {};
}

void note_membership(Core& core, const std::string& group) {
  const std::string checkpoint(membership_checkpoint), last(core.checkpoints.get(checkpoint));
  const std::string now =
      group.empty() ? "" : fmt::format("--qsg {} --qmgr {}", group, core.catalog.queue_manager().name);
  if (!last.empty() && last != now && !core.branches.numbers().empty()) {
    throw store::Failure(fmt::format(
        "this store has XA transactions that were prepared in a queue sharing group; start it with {}, and finish them",
        last));
  }
  if (!now.empty()) core.checkpoints.set(checkpoint, now);
}

}  // namespace psgate::broker
