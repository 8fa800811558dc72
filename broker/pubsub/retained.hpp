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

  [[nodiscard]] std::size_t size() const { return by_topic_.size(); }

  // Puts a stored entry back. Its message must be pinned.
  void install(Entry entry);

 private:
  void erase(const std::string& topic);

  Broker& broker_;
  std::map<std::string, Entry> by_topic_;
};

}  // namespace psgate::broker
