#include "gateway/monitoring/resource_topics.hpp"

namespace psgate::gateway::monitoring {
namespace {

namespace ids {
constexpr std::int32_t class_number = 839;    // MQIAMO_MONITOR_CLASS
constexpr std::int32_t type_number = 840;     // MQIAMO_MONITOR_TYPE
constexpr std::int32_t element_number = 841;  // MQIAMO_MONITOR_ELEMENT
constexpr std::int32_t unit = 842;            // MQIAMO_MONITOR_DATATYPE
constexpr std::int32_t flags = 843;           // MQIAMO_MONITOR_FLAGS
constexpr std::int32_t interval = 845;        // MQIAMO64_MONITOR_INTERVAL
constexpr std::int32_t object_type = 1016;    // MQIACF_OBJECT_TYPE
constexpr std::int32_t q_mgr = 2015;          // MQCA_Q_MGR_NAME
constexpr std::int32_t queue = 2016;          // MQCA_Q_NAME
constexpr std::int32_t topic = 2094;          // MQCA_TOPIC_STRING
constexpr std::int32_t class_name = 2713;     // MQCAMO_MONITOR_CLASS
constexpr std::int32_t type_name = 2714;      // MQCAMO_MONITOR_TYPE
constexpr std::int32_t description = 2715;    // MQCAMO_MONITOR_DESC
constexpr std::int32_t of_class = 8015;       // MQGACF_MONITOR_CLASS
constexpr std::int32_t of_type = 8016;        // MQGACF_MONITOR_TYPE
constexpr std::int32_t of_element = 8017;     // MQGACF_MONITOR_ELEMENT
}  // namespace ids

using Metadata = std::map<std::string, Parameters>;  // By topic.

codec::PcfParameter number(std::int32_t id, std::int32_t value) { return codec::PcfParameter::of(id, value); }

codec::PcfParameter wide_number(std::int32_t id, std::int64_t value) {
  return {.type = codec::PcfType::integer64, .id = id, .integers = {value}};
}

std::string topic_of(const std::string& root, std::string_view of_class, std::string_view object,
                     std::string_view type) {
  return fmt::format("{}{}/{}{}{}", root, of_class, object, object.empty() ? "" : "/", type);
}

// Each message names the topic of the next. IBM's sample needs the numbers before the groups, and that topic last.
template <class Reading>
void describe(Metadata& all, const std::string& root, const std::string& q_mgr, const ResourceClass<Reading>& one) {
  constexpr bool is_for_each_queue = std::is_same_v<Reading, QueueReading>;
  const auto at = [&](const std::string& topic) -> Parameters& {
    return all.try_emplace(topic, Parameters{object_name(ids::q_mgr, q_mgr)}).first->second;
  };
  const auto id = number(ids::class_number, one.id), flags = number(ids::flags, is_for_each_queue ? 1 : 0);
  const std::string types_topic = topic_of(root, "METADATA", one.name, "TYPES");
  at(root + "METADATA/CLASSES")
      .push_back(group(ids::of_class, {id, flags, text(ids::class_name, one.name),
                                       text(ids::description, one.description), text(ids::topic, types_topic)}));
  Parameters& types = at(types_topic);
  types.insert(types.end(), {id, flags});
  for (const ResourceType<Reading>& type : one.types) {
    const std::string type_topic = topic_of(root, "METADATA", one.name, type.name);
    types.push_back(group(ids::of_type, {number(ids::type_number, type.id), text(ids::type_name, type.name),
                                         text(ids::description, type.description), text(ids::topic, type_topic)}));
    Parameters& elements = at(type_topic);
    elements.insert(elements.end(), {id, number(ids::type_number, type.id)});
    for (const Element<Reading>& element : type.elements) {
      elements.push_back(group(ids::of_element, {number(ids::element_number, element.id),
                                                 number(ids::unit, static_cast<std::int32_t>(element.unit)),
                                                 text(ids::description, element.description)}));
    }
    elements.push_back(text(ids::topic, topic_of(root, one.name, is_for_each_queue ? "%s" : "", type.name)));
  }
}

// `subject` says whose figures they are.
template <class Reading>
Record figures_of(Parameters subject, std::int32_t of_class, const ResourceType<Reading>& type, const auto& before,
                  const auto& now) {
  const auto elapsed = std::chrono::duration_cast<std::chrono::microseconds>(now.at - before.at);
  subject.insert(subject.end(), {number(ids::class_number, of_class), number(ids::type_number, type.id),
                                 wide_number(ids::interval, elapsed.count())});
  for (const Element<Reading>& element : type.elements) {
    const Figure figure = element.value(before.reading, now.reading);
    if (figure) subject.push_back(wide_number(element.id, static_cast<std::int64_t>(*figure)));
  }
  return {.parameters = std::move(subject)};
}

}  // namespace

ResourceTopics::ResourceTopics(Applications& applications)
    : applications_(applications),
      broker_(applications.broker),
      root_(fmt::format("{}/INFO/QMGR/{}/Monitor/", broker::names::system_topics,
                        broker_.catalog().queue_manager().name)),
      round_(broker_),
      welcome_timer_(broker_.scheduler()),
      timer_(broker_.scheduler()) {
  broker_.subscriptions().for_each([this](const broker::Subscription& one) {
    if (one.topic_string.starts_with(broker::names::system_topics)) note(one, true);
  });
  broker_.on_system_subscription(std::bind_front(&ResourceTopics::note, this));
}

// It is called from inside the broker, and so only takes note.
void ResourceTopics::note(const broker::Subscription& subscription, bool comes) {
  const auto [start, is_whole] = subscription.pattern().start();
  if (!start.starts_with(root_) && (is_whole || !root_.starts_with(start))) return;
  const auto tally = [comes](std::size_t& count) { return comes ? ++count : --count; };
  tally(subscriptions_);
  if (comes) welcome_timer_.start({}, [this] { welcome(); });
  const std::string queues = fmt::format("{}{}/", root_, queue_class().name);
  const std::size_t last_level = start.rfind('/');
  // A name may have slashes of its own, so all that follows it must be plain to tell where it ends.
  if (!is_whole && (queues.starts_with(start) || start.starts_with(queues))) tally(patterns_);
  if (!is_whole || !start.starts_with(queues) || last_level < queues.size()) return;
  const std::string name = start.substr(queues.size(), last_level - queues.size());
  if (tally(by_queue_[name]) == 0) by_queue_.erase(name);
  if (const broker::QueueView queue = broker_.catalog().queue(name); queue && comes)
    queues_.try_emplace(name, read(*queue));
}

void ResourceTopics::welcome() {
  if (!timer_.running()) {
    applications_.calls.peak_for_topics = applications_.all.size();
    gateway_ = read_gateway();
    timer_.start(interval, [this] { publish_all(); });
  }
  if (subscriptions_ > 0) publish_metadata();
}

// Whatever has been cleared or replaced, as by a copy of another queue manager's, is published again.
void ResourceTopics::publish_metadata() {
  const auto sequence_on = [&](const std::string& topic) {
    const broker::Retained::Publication* retained = broker_.retained().find(topic);
    return retained != nullptr ? retained->sequence : 0;
  };
  const auto stands = [&](const std::string& topic) {
    const auto made = metadata_.find(topic);
    return made != metadata_.end() && made->second != 0 && made->second == sequence_on(topic);
  };
  if (!metadata_.empty() && std::ranges::all_of(std::views::keys(metadata_), stands)) return;
  Metadata all;
  const std::string& q_mgr = broker_.catalog().queue_manager().name;
  for (const auto& one : gateway_classes()) describe(all, root_, q_mgr, one);
  describe(all, root_, q_mgr, queue_class());
  for (auto& [topic, parameters] : all) {
    if (stands(topic)) continue;
    publish(broker_, {.parameters = std::move(parameters)}, topic, true);
    metadata_[topic] = sequence_on(topic);
  }
}

void ResourceTopics::publish_all() {
  if (subscriptions_ == 0) return queues_.clear();
  timer_.start(interval, [this] { publish_all(); });
  const Taken<GatewayReading> before = std::exchange(gateway_, read_gateway());
  const Parameters subject{object_name(ids::q_mgr, broker_.catalog().queue_manager().name)};
  for (const auto& one : gateway_classes()) {
    for (const auto& type : one.types) {
      const std::string topic = topic_of(root_, one.name, {}, type.name);
      if (has_subscriber(topic)) publish(broker_, figures_of(subject, one.id, type, before, gateway_), topic, false);
    }
  }
  if (round_.is_under_way()) return;  // The queues' next figures then cover two intervals.
  ++rounds_;
  const auto named = std::views::keys(by_queue_);
  round_.start(
      patterns_ > 0 ? broker_.catalog().names_starting(broker::Kind::queue, {})
                    : std::vector<std::string>(named.begin(), named.end()),
      [this](const broker::Queue& queue) { publish_queue(queue); },
      [this] { std::erase_if(queues_, [&](const auto& one) { return one.second.round != rounds_; }); });
}

void ResourceTopics::publish_queue(const broker::Queue& queue) {
  const ResourceClass<QueueReading>& of_queues = queue_class();
  std::vector<std::pair<const ResourceType<QueueReading>*, std::string>> wanted;
  for (const auto& type : of_queues.types) {
    std::string topic = topic_of(root_, of_queues.name, queue.name(), type.name);
    if (has_subscriber(topic)) wanted.emplace_back(&type, std::move(topic));
  }
  if (wanted.empty()) return;
  const WatchedQueue now = read(queue);
  WatchedQueue before = std::exchange(queues_[queue.name()], now);
  if (before.queue.lock().get() != &queue) {
    // All that a new queue has done lies in this interval. Of an older one, this reading is only the first.
    const broker::Duration age = broker_.scheduler().now() - queue.definition().created;
    if (age > interval) return;
    before = {{{}, now.at - age}};
  }
  const Parameters subject{object_name(ids::q_mgr, broker_.catalog().queue_manager().name),
                           object_name(ids::queue, queue.name()), number(ids::object_type, 1)};
  for (const auto& [type, topic] : wanted)
    publish(broker_, figures_of(subject, of_queues.id, *type, before, now), topic, false);
}

ResourceTopics::Taken<GatewayReading> ResourceTopics::read_gateway() {
  const Taken<GatewayReading> taken{{{applications_.calls, broker_.statistics()}, Host::read(data_folder)},
                                    broker_.scheduler().steady_now()};
  applications_.calls.peak_for_topics = applications_.all.size();
  return taken;
}

ResourceTopics::WatchedQueue ResourceTopics::read(const broker::Queue& queue) const {
  return {{{queue.activity.counts(), queue.depth(), queue.input_handles(), queue.output_handles()},
           broker_.scheduler().steady_now()},
          queue.weak_from_this(),
          rounds_};
}

bool ResourceTopics::has_subscriber(const std::string& topic) const {
  return std::ranges::any_of(broker_.subscriptions().matching(topic), [](const broker::Subscription* one) {
    return one->plain_size >= broker::names::system_topics.size();
  });
}

}  // namespace psgate::gateway::monitoring
