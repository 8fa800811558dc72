#include "broker/queues/delays.hpp"

#include <fmt/chrono.h>

#include <charconv>

#include "broker/core.hpp"
#include "broker/queues/enqueue.hpp"

namespace psgate::broker {
namespace {

// One that leads the same way again.
Address address_of(const Route& route) {
  if (!route.remote) return {route.target->name()};
  if (route.named == route.target) return *route.remote;
  const bool is_q_mgr_alias = !route.via;
  return is_q_mgr_alias ? Address{route.remote->queue, route.named->name()} : Address{route.named->name()};
}

CorrelId id_for_time(WallTime time) {
  CorrelId id;
  fmt::format_to_n(id.bytes.begin(), id.bytes.size(), "{:%FT%T}.{:03}Z",
                   fmt::gmtime(std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count()),
                   time.time_since_epoch().count() % 1000);
  return id;
}

}  // namespace

std::shared_ptr<const Delay> delay_for(const Route& route, const Envelope& envelope, const PublishOptions& publishing) {
  return std::make_shared<const Delay>(Delay{envelope, route.topic ? Address() : address_of(route),
                                             route.topic.value_or(""), publishing.retain, publishing.suppress_reply_to,
                                             publishing.local, publishing.is_own != nullptr});
}

Status hold_until(UnitOfWork& unit, Entry entry, WallTime due) {
  const Core& core = unit.core();
  const QueueView queue = core.catalog.queue(names::delay_queue);
  if (queue->definition().type != QueueType::local) {
    return fail(Reason::q_type_error, "{} must be a local queue", names::delay_queue);
  }
  PSGATE_CHECK(Route{.target = queue}.check_put_allowed());
  PSGATE_CHECK(check_queue_takes(core, *queue, entry));
  PSGATE_CHECK(check_depth(*queue));
  hold_again(unit, std::move(entry), due);
  return {};
}

// It neither expires here nor is reported on, since a report would have the wrong CorrelId.
void hold_again(UnitOfWork& unit, Entry entry, WallTime due) {
  entry.envelope = {.msg_id = entry.envelope.msg_id,
                    .correl_id = id_for_time(due),
                    .priority = entry.envelope.priority,
                    .persistence = entry.envelope.persistence};
  unit.put(unit.core().catalog.queue(names::delay_queue), std::move(entry));
}

Submission onward(const Content& held, std::variant<Draft, Entry> message, const Principal& authority) {
  const Delay& delay = *held.delay;
  Submission submission{.message = std::move(message),
                        .to = delay.queue,
                        .authority = authority,
                        .publishing = {delay.retain, delay.suppress_reply_to, delay.local}};
  if (delay.queue.queue.empty()) submission.to = ToTopics{{delay.topic}};
  if (delay.not_own_subs) {
    submission.publishing.is_own = [own = held.provenance.session](const Subscription& other) {
      return other.session == own;
    };
  }
  return submission;
}

bool is_held(const Entry& entry) {
  const Delay* delay = entry.content().delay.get();
  return delay != nullptr && !entry.delivery && entry.envelope.correl_id != delay->envelope.correl_id;
}

WallTime due_time_of(const Entry& entry) {
  using namespace std::chrono;
  const auto* text = reinterpret_cast<const char*>(entry.envelope.correl_id.bytes.data());
  const auto number = [text](int start, int digits) {
    int value = 0;
    std::from_chars(text + start, text + start + digits, value);
    return value;
  };
  const year_month_day date = year(number(0, 4)) / number(5, 2) / number(8, 2);
  if (!date.ok()) return {};
  return sys_days(date) + hours(number(11, 2)) + minutes(number(14, 2)) + seconds(number(17, 2)) +
         milliseconds(number(20, 3));
}

}  // namespace psgate::broker
