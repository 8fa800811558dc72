#include "broker/pubsub/retained.hpp"

#include "broker/broker.hpp"
#include "broker/ledger.hpp"

namespace psgate::broker {

void Retained::keep(UnitOfWork& unit, Entry entry) {
  const MessagePtr message = entry.message;
  broker_.bodies.pin(*message);  // So that a new subscription is served without a wait.
  unit.add(
      [this, entry = std::move(entry)]() mutable {
        entry.sequence = broker_.ids.next();
        record_added(broker_, queue_number, entry);
        erase(entry.delivery->topics.front());
        install(std::move(entry));
      },
      [this, message] { broker_.bodies.unpin(*message); });
}

void Retained::forget(UnitOfWork& unit, std::string topic) {
  unit.add([this, topic = std::move(topic)] { erase(topic); }, {});
}

std::vector<Entry> Retained::matching(const Pattern& pattern) {
  const Pattern::Start start = pattern.start();
  const TopicFilter filter(pattern);
  std::vector<Entry> found;
  for (auto next = by_topic_.lower_bound(start.text); next != by_topic_.end() && next->first.starts_with(start.text);) {
    const auto& [topic, entry] = *next++;
    if (entry.envelope.expires <= broker_.scheduler.now()) {
      erase(std::string(topic));
    } else if (filter.matches(topic)) {
      found.push_back(entry);
    }
    if (start.is_whole) break;
  }
  return found;
}

const Entry* Retained::find(std::string_view topic) const {
  const auto found = by_topic_.find(topic);
  return found != by_topic_.end() && found->second.envelope.expires > broker_.scheduler.now() ? &found->second
                                                                                              : nullptr;
}

void Retained::install(Entry entry) {
  std::string topic = entry.delivery->topics.front();
  by_topic_.insert_or_assign(std::move(topic), std::move(entry));
}

void Retained::erase(const std::string& topic) {
  const auto node = by_topic_.extract(topic);
  if (!node) return;
  record_removed(broker_, node.mapped());
  broker_.bodies.unpin(*node.mapped().message);
}

}  // namespace psgate::broker
