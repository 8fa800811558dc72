// The topics under $SYS/MQ/INFO/QMGR/<name>/Monitor. They cost nothing until someone subscribes under $SYS/MQ.
#pragma once

#include "gateway/monitoring/queue_round.hpp"
#include "gateway/monitoring/resource_table.hpp"
#include "gateway/mqi/applications.hpp"

namespace psgate::gateway::monitoring {

class ResourceTopics {
 public:
  static constexpr std::chrono::seconds interval{10};

  explicit ResourceTopics(Applications& applications);
  ResourceTopics(const ResourceTopics&) = delete;
  ResourceTopics& operator=(const ResourceTopics&) = delete;
  ~ResourceTopics() { broker_.on_system_subscription(nullptr); }

  std::filesystem::path data_folder;  // Whose file system the class DISK is about.

 private:
  template <class Reading>
  struct Taken {
    Reading reading;
    broker::SteadyTime at;
  };
  struct WatchedQueue : Taken<QueueReading> {
    std::weak_ptr<const broker::Queue> queue;
    std::uint64_t round = 0;  // The last in which it had a subscriber.
  };

  void note(const broker::Subscription& subscription, bool comes);
  void welcome();
  void publish_metadata();
  void publish_all();
  void publish_queue(const broker::Queue& queue);
  [[nodiscard]] Taken<GatewayReading> read_gateway();
  [[nodiscard]] WatchedQueue read(const broker::Queue& queue) const;
  [[nodiscard]] bool has_subscriber(const std::string& topic) const;

  Applications& applications_;
  broker::Broker& broker_;
  const std::string root_;
  std::size_t subscriptions_ = 0, patterns_ = 0;   // The second are those with wildcards.
  std::map<std::string, std::size_t> by_queue_;    // Those that name a queue.
  std::map<std::string, std::uint64_t> metadata_;  // The sequence of each retained publication that was made here.
  Taken<GatewayReading> gateway_;
  std::map<std::string, WatchedQueue> queues_;
  std::uint64_t rounds_ = 0;
  QueueRound round_;
  broker::Timer welcome_timer_, timer_;
};

}  // namespace psgate::gateway::monitoring
