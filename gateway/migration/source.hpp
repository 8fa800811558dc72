// What can be read of a queue manager, whether it is live or saved in a folder. A target is read in the same way.
#pragma once

#include <map>
#include <set>

#include "gateway/migration/definition.hpp"
#include "gateway/migration/report.hpp"

namespace psgate::gateway::migration {

using client::Message;
// False stops the reading.
using Visit = std::function<bool(Message)>;

struct QueueFacts {
  std::size_t depth = 0;
  // A folder knows none of the rest.
  std::int64_t max_depth = 0, max_length = 0, readers = 0, writers = 0;
  bool get_inhibited = false, put_inhibited = false, triggering = false, uncommitted = false;
};
using Queues = std::map<std::string, QueueFacts>;

struct Inventory {
  std::string_view role;      // "the source" or "the target", since the two may have one name.
  std::string q_mgr;          // Empty if a folder does not say.
  Definitions objects;        // With authority records, and with permanent dynamic queues as DEFTYPE(PERMDYN).
  Definitions subscriptions;  // The durable ones of MQSUB and DEFINE SUB. A managed one names its queue.
  Definitions registrations;  // See registrations.hpp.
  std::set<std::string> streams;
  std::set<std::string> stopped_channels;
  std::set<std::string> mediations_queues;  // Where publications wait for a mediation from a topic.
  Queues queues;                            // The local ones, but for temporary ones.
};

class Source {
 public:
  virtual ~Source() = default;

  [[nodiscard]] virtual Result<Inventory> take_inventory(Report& report) = 0;
  // Another thread may call this, if the source is left alone meanwhile.
  [[nodiscard]] virtual Status read_queue(const std::string& name, const Visit& visit) = 0;
  // In the form that retained.hpp describes.
  [[nodiscard]] virtual Status read_retained(const Inventory& inventory, Report& report, const Visit& visit) = 0;
  // False for a dump of unknown age, whose messages may have expired elsewhere long ago.
  [[nodiscard]] virtual bool knows_expiry(const std::string& /*queue*/) { return true; }
};

[[nodiscard]] inline bool is_managed(const Definition& subscription) {
  return subscription.value("DESTCLAS") == "MANAGED";
}

// These are a link's, at either end. It makes them again for itself, and copies would double or hold up its messages.
[[nodiscard]] inline bool is_queue_of_link(std::string_view name) {
  return name.starts_with("SYSTEM.LINK.") || name.starts_with("PSGATE.LINK.");
}
[[nodiscard]] inline bool is_subscription_of_link(const Definition& subscription) {
  const std::string queue = subscription.value("DEST");
  return is_queue_of_link(queue) || subscription.name() == queue + ' ' + subscription.value("TOPICSTR");
}

}  // namespace psgate::gateway::migration
