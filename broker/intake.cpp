#include "broker/intake.hpp"

#include "broker/core.hpp"
#include "broker/group/mirror.hpp"
#include "broker/pubsub/direct_delivery.hpp"
#include "broker/pubsub/fan_out.hpp"
#include "broker/queues/delays.hpp"
#include "broker/queues/enqueue.hpp"
#include "broker/queues/handle.hpp"
#include "broker/stored_entries.hpp"

namespace psgate::broker {
namespace {

bool is_priority(std::int32_t priority) { return priority >= 0 && priority <= highest_priority; }

bool is_settled(Persistence persistence) { return persistence == Persistence::no || persistence == Persistence::yes; }

Status check_grouping(const Grouping& grouping) {
  const auto& [id, sequence, offset] = grouping.place;
  if (sequence < 1 || sequence > greatest_count) {
    return fail(Reason::msg_seq_number_error, "MsgSeqNumber is {}", sequence);
  }
  if (offset < 0 || offset > greatest_count || grouping.segment_length < 0 ||
      grouping.segment_length > greatest_count) {
    return fail(Reason::offset_error, "Offset is {}, and the segment's length {}", offset, grouping.segment_length);
  }
  return {};
}

class Gatekeeper {
 public:
  Gatekeeper(UnitOfWork& unit, Submission& submission)
      : unit_(unit),
        core_(unit.core()),
        submission_(submission),
        draft_(std::get_if<Draft>(&submission.message)),
        envelope_(draft_ != nullptr ? draft_->envelope : std::get<Entry>(submission.message).envelope),
        grouping_(draft_ != nullptr ? draft_->grouping : std::get<Entry>(submission.message).grouping) {}

  Result<std::size_t> operator()(Handle* handle) {
    PSGATE_CHECK(handle->check_authority());
    return follow(handle->route());
  }

  Result<std::size_t> operator()(const Address& address) {
    const auto route =
        is_from_outside() ? resolve_queue(core_.catalog, address) : resolve_destination(core_.catalog, address);
    if (!route) return failure_of(route);
    if (core_.group) PSGATE_CHECK(core_.group->mirror().check_unique(*route));
    PSGATE_CHECK(core_.authorities.check_queue(submission_.authority, route->named->definition(), rights::put));
    if (!is_from_outside() && route->target->is_temporary()) envelope_.persistence = Persistence::no;
    return follow(*route);
  }

  Result<std::size_t> operator()(ToTopics& to) {
    if (to.topics.empty()) return fail(Reason::topic_string_error, "a publication needs a topic");
    for (const std::string& topic : to.topics) {
      PSGATE_CHECK(core_.authorities.check_topic(submission_.authority, topic, rights::pub));
    }
    if (!is_settled(envelope_.persistence) || !is_priority(envelope_.priority)) {
      apply_defaults(envelope_, core_.topics.resolve(to.topics.front()));
    }
    PSGATE_CHECK(check_message());
    return publish(unit_, admitted(), to, submission_.publishing);
  }

  Result<std::size_t> operator()(const ToSubscriptions& to) {
    PSGATE_CHECK(core_.authorities.check_administrator(submission_.authority, "choose who gets a publication"));
    PSGATE_CHECK(check_message());
    return deliver_directly(unit_, admitted(), to);
  }

  Result<std::size_t> operator()(const ToHolding& to) {
    PSGATE_CHECK(core_.authorities.check_queue(submission_.authority, to.queue->definition(), rights::put));
    mend_fields(envelope_, grouping_);
    PSGATE_CHECK(check_room());
    unit_.put(to.queue, admitted());
    return 1;
  }

 private:
  [[nodiscard]] bool is_from_outside() const { return submission_.source == Source::outside; }

  Result<std::size_t> follow(const Route& route) {
    PSGATE_CHECK(route.check_put_allowed());
    if (submission_.deferred && (route.topic || route.remote)) {
      return fail(Reason::option_not_valid_for_type, "only a put to a local queue can be deferred");
    }
    route.named ? apply_defaults(envelope_, route.named->definition())
                : apply_defaults(envelope_, core_.topics.resolve(*route.topic));
    is_for_administration_ = route.named && route.named->role() == Queue::Role::administration;
    PSGATE_CHECK(check_message());
    if (submission_.delay != Duration(0)) return delay(route).map([] { return std::size_t{1}; });
    if (route.topic) return publish(unit_, admitted(), {{*route.topic}}, submission_.publishing);
    return enqueue(unit_, route, admitted()).map([] { return std::size_t{1}; });
  }

  // All that could refuse it is checked now, except what may well change meanwhile: depth, and the subscribers.
  Status delay(const Route& route) {
    constexpr auto longest = std::chrono::years(1000);
    if (submission_.delay < Duration(0) || submission_.delay > longest || submission_.deferred || draft_ == nullptr) {
      return fail(Reason::options_error, "this message cannot have a delivery delay of {} ms",
                  submission_.delay.count());
    }
    draft_->content.delay = delay_for(route, envelope_, submission_.publishing);
    Entry entry = admitted();
    if (Entry trial = entry; route.target) PSGATE_CHECK(fit_to_route(core_, route, trial));
    return hold_until(unit_, std::move(entry), core_.scheduler.now() + submission_.delay);
  }

  [[nodiscard]] Status check_message() const {
    PSGATE_CHECK(check_fields(envelope_, grouping_.get()));
    if (!is_from_outside()) return {};
    const Content& content = submitted_content();
    if (const std::int32_t longest = core_.catalog.queue_manager().max_message_length;
        std::cmp_greater(content.data.size(), longest)) {
      return fail(Reason::msg_too_big_for_q_mgr, "the message has {} bytes, and the queue manager has MAXMSGL({})",
                  content.data.size(), longest);
    }
    PSGATE_CHECK(core_.formats.check(content));
    return check_room();
  }

  [[nodiscard]] const Content& submitted_content() const {
    return draft_ != nullptr ? draft_->content : std::get<Entry>(submission_.message).content();
  }

  // An entry that has been on a queue has its room already.
  [[nodiscard]] Status check_room() const {
    if (draft_ == nullptr && std::get<Entry>(submission_.message).sequence != 0) return {};
    // An administrator must be able to clear a queue when all is full.
    constexpr std::size_t longest_command = std::size_t{32} << 10;
    const std::size_t size = submitted_content().data.size();
    if (is_for_administration_ && size <= longest_command && !envelope_.persistent()) return {};
    return check_space_for_put(core_, size, envelope_.persistent());
  }

  Entry admitted() {
    Entry entry =
        draft_ != nullptr ? entry_of(core_, std::move(*draft_)) : std::get<Entry>(std::move(submission_.message));
    // The group drops its copy with the entry that this was taken from.
    if (entry.message->is_shared()) entry.message = core_.bodies.add(core_.ids.next(), entry.content());
    entry.deferred = submission_.deferred;
    return entry;
  }

  UnitOfWork& unit_;
  Core& core_;
  Submission& submission_;
  Draft* draft_;  // Null for an entry.
  Envelope& envelope_;
  Shared<Grouping>& grouping_;
  bool is_for_administration_ = false;
};

}  // namespace

Result<std::size_t> accept(UnitOfWork& unit, Submission submission) {
  const auto mark = unit.mark();
  auto accepted = std::visit(Gatekeeper(unit, submission), submission.to);
  if (!accepted) unit.roll_back_to(mark);
  return accepted;
}

Status check_fields(const Envelope& envelope, const Grouping* grouping) {
  if (!is_priority(envelope.priority)) return fail(Reason::priority_error, "its Priority is not 0 or more, or -1");
  if (!is_settled(envelope.persistence)) return fail(Reason::persistence_error, "its Persistence is not 0, 1 or 2");
  if (envelope.expires <= WallTime()) return fail(Reason::expiry_error, "its Expiry is neither positive nor -1");
  return grouping != nullptr ? check_grouping(*grouping) : Status();
}

void mend_fields(Envelope& envelope, Shared<Grouping>& grouping) {
  if (!is_priority(envelope.priority)) envelope.priority = 0;
  if (!is_settled(envelope.persistence)) envelope.persistence = Persistence::yes;
  if (envelope.expires <= WallTime()) envelope.expires = never;
  if (grouping && !check_grouping(*grouping)) grouping = nullptr;
}

Entry entry_of(Core& core, Draft draft) {
  const std::uint64_t number = core.ids.next();
  if (draft.envelope.msg_id.empty()) draft.envelope.msg_id = {core.ids.id_of(number)};
  return {.message = core.bodies.add(number, std::move(draft.content)),
          .envelope = draft.envelope,
          .grouping = std::move(draft.grouping)};
}

Status dead_letter(UnitOfWork& unit, const Entry& entry, const Address& destination, const Error& cause) {
  Core& core = unit.core();
  const QueueManagerDefinition& q_mgr = core.catalog.queue_manager();
  if (q_mgr.dead_letter_queue.empty()) return fail(Reason::unknown_object_name, "the queue manager has no DEADQ");
  const Address named{destination.queue, destination.q_mgr.empty() ? q_mgr.name : destination.q_mgr};
  Draft letter = core.formats.dead_letter(entry, named, cause);
  mend_fields(letter.envelope, letter.grouping);
  return accept(unit, {std::move(letter), Address{q_mgr.dead_letter_queue}, Principal::queue_manager(), Source::broker})
      .map([&](std::size_t) { ++core.statistics.dead_letters; });
}

void send_or_dead_letter(UnitOfWork& unit, AddressedDraft message, const Principal& authority) {
  Core& core = unit.core();
  const Entry entry = entry_of(core, std::move(message.draft));
  const auto sent = accept(unit, {entry, message.to, authority, Source::broker});
  if (sent) return;
  const auto kept = dead_letter(unit, entry, message.to, sent.error());
  core.warn(fmt::format("a report for {} was {}", message.to.queue, kept ? "dead-lettered" : "discarded"),
            sent.error());
}

void send_report(UnitOfWork& unit, const Entry& about, Report kind) {
  send_or_dead_letter(unit, unit.core().formats.report(about, kind), about.content().provenance.principal);
}

}  // namespace psgate::broker
