// The last retained publication on each topic. One that is persistent survives a restart, as in MQ.
#pragma once

#include "broker/pubsub/pattern_index.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {

class Retained {
 public:
  static constexpr std::uint64_t queue_number = 0;  // Under which the store keeps these entries.

  explicit Retained(Broker& broker) : broker_(broker) {}

  // These take effect at commit. The entry's delivery holds its one topic, whole.
  void keep(UnitOfWork& unit, Entry entry);
  void forget(UnitOfWork& unit, std::string topic);

  [[nodiscard]] std::vector<Entry> matching(const Pattern& pattern);

  // With those that have expired and not yet been noticed.
  [[nodiscard]] const auto& all() const { return by_topic_; }
  // Null if there is none.
  [[nodiscard]] const Entry* find(std::string_view topic) const;

  // Puts a stored entry back. Its message must be pinned.
  void install(Entry entry);

 private:
  void erase(const std::string& topic);

  Broker& broker_;
  std::map<std::string, Entry, std::less<>> by_topic_;
};

}  // namespace psgate::broker
