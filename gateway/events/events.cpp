#include "gateway/events/events.hpp"

#include "broker/queues/routing.hpp"
#include "broker/transaction.hpp"
#include "gateway/events/ids.hpp"
#include "gateway/events/performance.hpp"
#include "gateway/messages/descriptor.hpp"

namespace psgate::gateway::events {
namespace {

constexpr std::size_t most_in_a_turn = 2000;

std::string_view queue_for(Category category) {
  switch (category) {
    case Category::configuration:
      return broker::names::configuration_events;
    case Category::performance:
      return broker::names::performance_events;
    case Category::channel:
      return broker::names::channel_events;
    case Category::command:
      return broker::names::command_events;
    default:
      return broker::names::q_mgr_events;
  }
}

void warn_of_loss(const broker::Broker& broker, Category category, const Error& cause) {
  broker.warn(fmt::format("an event for {} was discarded", queue_for(category)), cause);
}

}  // namespace

Events::Events(broker::Broker& broker) : broker_(broker) {
  broker_.on_queue_use([this](const broker::Queue& queue, broker::QueueUse use) {
    if (!is_putting_ && !has_stopped_) judge_performance(*this, queue, use);
  });
}

Events::~Events() { broker_.on_queue_use(nullptr); }

Event Events::begin(Category category, Reason reason) const {
  Event event(category, reason);
  event.add(ids::q_mgr_name, q_mgr().name);
  return event;
}

void Events::raise(Event event) {
  if (has_stopped_) return;
  if (raised_.size() == most_in_a_turn) {
    return warn_of_loss(broker_, event.category,
                        {Reason::resource_problem, fmt::format("over {} were raised at once", most_in_a_turn)});
  }
  if (raised_.empty()) broker_.scheduler().soon(lifeline_.guard([this] { flush(); }));
  raised_.push_back(std::move(event));
}

void Events::flush() {
  is_putting_ = true;
  for (Event& event : std::exchange(raised_, {})) {
    const Category category = event.category;
    if (const Status done = put(std::move(event)); !done) warn_of_loss(broker_, category, done.error());
  }
  is_putting_ = false;
}

void Events::stop() {
  flush();
  has_stopped_ = true;
}

Status Events::put(Event event) {
  const broker::Address address{std::string(queue_for(event.category))};
  PSGATE_TRY(const broker::Route route, resolve(broker_.catalog(), address));
  if (!route.topic) PSGATE_CHECK(resolve_destination(broker_.catalog(), address));
  PSGATE_CHECK(route.check_put_allowed());

  const broker::WallTime now = broker_.scheduler().now();
  const codec::Md md{.next = {std::string(codec::formats::event), {codec::encodings::little_endian}},
                     .correl_id = event.correl_id,
                     .reply_to_q_mgr = q_mgr().name,
                     .put = put_context(codec::appl_types::queue_manager, q_mgr().name, now)};
  PSGATE_TRY(codec::Bytes data, codec::write_pcf(std::move(event).as_pcf(), md.next.coding));
  broker::Draft draft = draft_of(md, std::move(data), {broker::Principal::nobody()}, now);
  apply_defaults(draft.envelope, route.named->definition());

  // As from outside: anyone can cause an event, so none may use the last of the store.
  const auto authority = broker::Principal::queue_manager();
  broker::Submission submission{std::move(draft), address, authority, broker::Source::outside};
  if (route.topic) submission.to = broker::ToTopics{{*route.topic}};
  broker::Transaction transaction(broker_);
  return transaction.accept(std::move(submission)).map([&](std::size_t) { transaction.commit(); });
}

}  // namespace psgate::gateway::events
