#include "broker/queues/segments.hpp"

#include "broker/core.hpp"

namespace psgate::broker {

Status Segments::choose(const Core& core, const Queue& queue, Found first) {
  auto rest = queue.entries_as_they_stand().segments_after(*first.entry);
  if (!rest) return fail(Reason::no_msg_available, "some of the message's segments are missing");
  all_ = std::move(*rest);
  all_.insert(all_.begin(), first);
  if (const std::int32_t most = core.catalog.queue_manager().max_uncommitted; std::cmp_greater(all_.size(), most)) {
    return fail(Reason::syncpoint_limit_reached, "the message has {} segments, and the queue manager has MAXUMSGS({})",
                all_.size(), most);
  }
  if (std::cmp_less_equal(length(), greatest_message_length)) return {};
  return fail(Reason::data_length_error,
              "the segments have {} bytes in all, which no channel can carry; get them singly", length());
}

// A report has only some of its segment's data, and what it lacks is filled in, unless none of them has any.
std::size_t Segments::length() const {
  std::size_t length = 0;
  bool has_data = false;
  for (const Found& segment : all_) {
    const Entry& entry = *segment.entry;
    has_data = has_data || entry.message->size() > 0;
    length +=
        std::max(entry.message->size(), static_cast<std::size_t>(entry.grouping ? entry.grouping->segment_length : 0));
  }
  return has_data ? length : 0;
}

bool Segments::have_bodies(Core& core, Queue& queue, const Task& retry) {
  const std::uint64_t first = all_.front().position.sequence;
  if (!bodies_ || bodies_->first_sequence != first) bodies_ = std::make_shared<Bodies>(Bodies{first});
  for (const Found& segment : all_) {
    const MessagePtr& message = segment.entry->message;
    std::shared_ptr<const Content>& kept = bodies_->by_number[message->number()];
    if (message->in_memory()) kept = message->content();
    if (kept) {
      core.bodies.readmit(*message, kept);
      continue;
    }
    ++bodies_->awaited;
    queue.load(segment, [wanted = std::weak_ptr(bodies_), message, retry] {
      const auto bodies = wanted.lock();
      if (bodies && message->in_memory()) bodies->by_number[message->number()] = message->content();
      if (bodies && --bodies->awaited == 0) retry();
    });
  }
  return bodies_->awaited == 0;
}

}  // namespace psgate::broker
