#include "gateway/nats/topology.hpp"

#include "broker/objects/attributes.hpp"
#include "broker/record.hpp"

namespace psgate::gateway::nats {
namespace {

constexpr std::int32_t record_version = 1;

// The count is checked first, since an empty text takes one byte in a record and dozens in memory.
bool unpack_texts(broker::Unpacker& unpacker, std::size_t most, std::vector<std::string>& texts) {
  std::size_t count = 0;
  unpacker(count);
  if (count > most) return false;
  texts.resize(count);
  for (std::string& text : texts) unpacker(text);
  return true;
}

std::optional<broker::TopicDefinition> unpack_topic(std::string_view record) {
  constexpr std::size_t longest = std::size_t{16} << 10;
  constexpr broker::WallTime latest_date = std::chrono::sys_days(std::chrono::year(9999) / 1 / 1);
  auto definition =
      record.size() <= longest ? broker::unpack_definition(noun_of(broker::Kind::topic), record) : std::nullopt;
  if (!definition) return std::nullopt;
  for (const broker::Attribute& attribute : broker::attributes_of(broker::Kind::topic)) {
    if (attribute.is_settable() && !attribute.set(*definition, attribute.get(*definition))) return std::nullopt;
  }
  auto& topic = std::get<broker::TopicDefinition>(*definition);
  const bool is_sound = broker::is_valid_name(topic.name) && !topic.cluster.empty() &&
                        topic.altered >= broker::WallTime() && topic.altered < latest_date;
  return is_sound ? std::optional(std::move(topic)) : std::nullopt;
}

void for_each_value(const auto& multimap, std::string_view key, const auto& visit) {
  for (auto [next, end] = multimap.equal_range(key); next != end; ++next) visit(next->second);
}

std::string attributes_of(broker::TopicDefinition topic) {
  topic.altered = {};
  topic.description.clear();
  topic.cluster.clear();
  return pack_definition(topic);
}

}  // namespace

std::string Member::pack() const {
  broker::Packer packer;
  packer(record_version, name, id, parent, clusters, topics.size());
  for (const broker::TopicDefinition& topic : topics) packer(pack_definition(topic));
  return packer.finish();
}

std::optional<Member> Member::unpack(std::string_view bytes) {
  constexpr std::size_t longest_id = 128;
  if (bytes.size() > longest_record) return std::nullopt;
  broker::Unpacker unpacker(bytes);
  std::int32_t version = 0;
  Member member;
  std::vector<std::string> topics;
  unpacker(version, member.name, member.id, member.parent);
  const auto is_name = [](const std::string& text) { return broker::is_valid_name(text); };
  if (version != record_version || !unpack_texts(unpacker, most_clusters, member.clusters) ||
      !unpack_texts(unpacker, most_topics, topics) || !unpacker.read_whole() || !is_name(member.name) ||
      member.id.size() > longest_id || !(member.parent.empty() || is_name(member.parent)) ||
      !std::ranges::all_of(member.clusters, is_name)) {
    return std::nullopt;
  }
  for (const std::string& record : topics) {
    auto topic = unpack_topic(record);
    if (!topic || std::ranges::count(member.clusters, topic->cluster) == 0) return std::nullopt;
    member.topics.push_back(std::move(*topic));
  }
  return member;
}

Topology::Topology(std::string own_name, std::vector<Member> members) : own_name_(std::move(own_name)) {
  for (Member& member : members) members_.insert_or_assign(std::string(member.name), std::move(member));
  std::set<std::pair<std::string_view, std::string_view>> shared;
  for (const auto& [name, member] : members_) {
    for (const std::string& cluster : member.clusters) members_by_cluster_.emplace(cluster, name);
    for (const broker::TopicDefinition& topic : member.topics) {
      if (shared.emplace(topic.topic_string, topic.cluster).second)
        clusters_by_topic_.emplace(topic.topic_string, topic.cluster);
    }
    if (!members_.contains(member.parent)) continue;
    neighbours_.emplace(name, member.parent);
    neighbours_.emplace(member.parent, name);
  }
  judge_cluster_topics();
}

void Topology::judge_cluster_topics() {
  const std::vector<std::string>& own_clusters = members_.at(own_name_).clusters;
  for (const auto& [name, member] : members_) {
    for (const broker::TopicDefinition& topic : member.topics) {
      if (std::ranges::count(own_clusters, topic.cluster) > 0) cluster_topics_.push_back({&member, &topic});
    }
  }
  std::ranges::sort(cluster_topics_, {}, [](const ClusterTopic& topic) {
    return std::tie(topic.definition->altered, topic.host->name, topic.definition->name);
  });
  std::map<std::string_view, const ClusterTopic*> by_name, by_string;
  for (ClusterTopic& topic : cluster_topics_) {
    const broker::TopicDefinition& definition = *topic.definition;
    for (const auto& rival : {by_name[definition.name], by_string[definition.topic_string]}) {
      if (rival == nullptr || attributes_of(*rival->definition) == attributes_of(definition)) continue;
      topic.conflict = fmt::format("topic {} of {} conflicts with the older topic {} of {}, which stands",
                                   definition.name, topic.host->name, rival->definition->name, rival->host->name);
    }
    if (topic.conflict.empty()) by_name[definition.name] = by_string[definition.topic_string] = &topic;
  }
}

const Member* Topology::find(std::string_view name) const {
  const auto found = members_.find(name);
  return found != members_.end() ? &found->second : nullptr;
}

std::set<std::string> Topology::clusters_in_earshot() const {
  std::set<std::string> all;
  for (const auto& [cluster, member] : members_by_cluster_) all.insert(cluster);
  return spread({}, all).clusters;
}

bool Topology::is_shared(std::string_view topic) const {
  // With a parent that has yet to be heard of, it is too soon to say that nobody wants it.
  return neighbours_.contains(own_name_) || !members_.at(own_name_).parent.empty() ||
         !from_here(topic).clusters.empty();
}

bool Topology::reaches_here(const std::string& cluster, std::string_view topic) const {
  return reach(cluster, topic).gateways.contains(own_name_);
}

std::set<std::string> Topology::clusters_sharing(std::string_view topic) const {
  std::set<std::string> clusters;
  for (std::size_t end = topic.size(); end != std::string_view::npos;
       end = end == 0 ? std::string_view::npos : topic.rfind('/', end - 1)) {
    for_each_value(clusters_by_topic_, topic.substr(0, end),
                   [&](const std::string& cluster) { clusters.insert(cluster); });
  }
  for_each_value(clusters_by_topic_, "", [&](const std::string& cluster) { clusters.insert(cluster); });
  return clusters;
}

const Topology::Reach& Topology::reach(const std::string& cluster, std::string_view topic) const {
  constexpr std::size_t most_known = 256;
  if (known_.size() > most_known) known_.clear();
  const auto [known, is_new] = known_.try_emplace({cluster, clusters_sharing(topic)});
  if (is_new) known->second = spread(cluster, known->first.second);
  return known->second;
}

Topology::Reach Topology::spread(const std::string& first_cluster, const std::set<std::string>& sharing) const {
  Reach reach;
  using Visit = std::pair<std::string, bool>;  // A gateway, and whether it may pass it into its clusters.
  std::set<Visit> seen;
  std::vector<Visit> waiting;
  const auto visit = [&](const std::string& gateway, bool into_clusters) {
    if (seen.insert({gateway, into_clusters}).second) waiting.emplace_back(gateway, into_clusters);
  };
  const auto enter = [&](const std::string& cluster) {
    if (!sharing.contains(cluster) || !reach.clusters.insert(cluster).second) return;
    for_each_value(members_by_cluster_, cluster, [&](const std::string& member) { visit(member, false); });
  };
  first_cluster.empty() ? visit(own_name_, true) : enter(first_cluster);
  // A hierarchy is entered at one gateway and never hands it back to that one.
  std::set<std::string> in_hierarchy;
  for (std::size_t next = 0; next < waiting.size(); ++next) {
    const auto [gateway, into_clusters] = Visit(waiting[next]);
    reach.gateways.insert(gateway);
    in_hierarchy.insert(gateway);
    if (into_clusters) std::ranges::for_each(members_.at(gateway).clusters, enter);
    for_each_value(neighbours_, gateway, [&](const std::string& neighbour) {
      if (!in_hierarchy.contains(neighbour)) visit(neighbour, true);
    });
  }
  return reach;
}

}  // namespace psgate::gateway::nats
