// Which gateways a publication reaches, by what each has said of itself.
#pragma once

#include <map>
#include <set>

#include "broker/objects/definitions.hpp"

namespace psgate::gateway::nats {

struct Member {
  static constexpr std::size_t most_clusters = 256, most_topics = 5000, longest_record = std::size_t{4} << 20;

  std::string name, id, parent;
  std::vector<std::string> clusters;
  std::vector<broker::TopicDefinition> topics;  // Those with a CLUSTER.

  // This form is on the wire and in the store.
  [[nodiscard]] std::string pack() const;
  // Nothing if it exceeds a limit, or holds what no gateway could have defined.
  [[nodiscard]] static std::optional<Member> unpack(std::string_view bytes);
};

class Topology {
 public:
  struct Reach {
    std::set<std::string> gateways, clusters;
  };
  struct ClusterTopic {
    const Member* host;
    const broker::TopicDefinition* definition;
    std::string conflict;  // Why it does not count here, if it does not. It still shares its subtree.
  };

  Topology() = default;
  Topology(std::string own_name, std::vector<Member> members);
  Topology(Topology&&) = default;
  Topology& operator=(Topology&&) = default;

  [[nodiscard]] const auto& members() const { return members_; }
  [[nodiscard]] const Member* find(std::string_view name) const;
  // Those of this gateway's clusters, the oldest first.
  [[nodiscard]] const std::vector<ClusterTopic>& cluster_topics() const { return cluster_topics_; }
  // Those whose plain subjects can lead here.
  [[nodiscard]] std::set<std::string> clusters_in_earshot() const;

  [[nodiscard]] bool is_shared(std::string_view topic) const;
  // As in MQ, a hierarchy carries a publication into and out of a cluster, but one cluster does not carry it into
  // another. The result lasts until the next question.
  [[nodiscard]] const Reach& from_here(std::string_view topic) const { return reach({}, topic); }
  [[nodiscard]] bool reaches_here(const std::string& cluster, std::string_view topic) const;

 private:
  [[nodiscard]] std::set<std::string> clusters_sharing(std::string_view topic) const;
  // From that cluster, or with none from this gateway.
  [[nodiscard]] const Reach& reach(const std::string& cluster, std::string_view topic) const;
  [[nodiscard]] Reach spread(const std::string& cluster, const std::set<std::string>& sharing) const;
  void judge_cluster_topics();

  std::string own_name_;
  std::map<std::string, Member, std::less<>> members_;
  std::multimap<std::string, std::string, std::less<>> clusters_by_topic_, members_by_cluster_, neighbours_;
  std::vector<ClusterTopic> cluster_topics_;
  mutable std::map<std::pair<std::string, std::set<std::string>>, Reach> known_;
};

}  // namespace psgate::gateway::nats
