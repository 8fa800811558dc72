#include "gateway/nats/subjects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <span>

#include "ccsid/convert.hpp"
#include "gateway/nats/percent.hpp"

namespace psgate::gateway::nats {
namespace {

constexpr std::size_t deepest_path = 8, longest_token = 64, most_filters = 256;
constexpr std::string_view empty_level = "%", end_of_path = "%%";

std::vector<std::string> split(std::string_view text, const char* separator) {
  std::vector<std::string> parts;
  return boost::split(parts, text, boost::is_any_of(separator));
}

std::string subject_of(std::string start, std::span<const std::string> tokens, std::string_view end = {}) {
  for (const std::string& token : tokens) start += "." + token;
  return end.empty() ? start : fmt::format("{}.{}", start, end);
}

std::string batches() { return fmt::format("{}.batch", own_subjects); }

// NATS keeps _INBOX for replies.
std::string cluster_token(std::string_view cluster) {
  return cluster.starts_with('_') ? percent_escape('_') + escape(cluster).substr(1) : escape(cluster);
}

std::set<std::string> filters_to_depth(const std::set<Path>& wanted, const std::set<std::string>& clusters,
                                       std::size_t depth) {
  std::set<std::string> filters{batch_subject({})};
  for (const Path& path : wanted) {
    const auto tokens = std::span(path.tokens).first(std::min(path.tokens.size(), depth));
    const bool and_below = path.and_below || tokens.size() < path.tokens.size();
    for (std::size_t size = 1; size <= tokens.size(); ++size) {
      filters.insert(subject_of(batches(), tokens.first(size), end_of_path));
    }
    if (and_below) filters.insert(subject_of(batches(), tokens, ">"));
    for (const std::string& cluster : clusters) {
      if (!tokens.empty()) filters.insert(subject_of(cluster_token(cluster), tokens));
      if (and_below) filters.insert(subject_of(cluster_token(cluster), tokens, ">"));
    }
  }
  return filters;
}

bool has_wider(const auto& sorted_filters, std::string_view subject) {
  for (std::size_t dot = subject.find('.'); dot != std::string_view::npos; dot = subject.find('.', dot + 1)) {
    const std::string wider = fmt::format("{}.>", subject.substr(0, dot));
    if (wider != subject && std::ranges::binary_search(sorted_filters, wider)) return true;
  }
  return false;
}

}  // namespace

// MQTT, which shares the subjects, has + and # for wildcards.
std::string escape(std::string_view level) {
  return level.empty() ? std::string(empty_level) : percent_encode(level, " .*>$+#/");
}

std::optional<std::string> unescape(std::string_view token) {
  std::string level = token == empty_level ? "" : percent_decode(token);
  return escape(level) == token ? std::optional(std::move(level)) : std::nullopt;
}

std::string plain_subject(const ClusterTopic& topic) {
  std::string subject = cluster_token(topic.cluster);
  for (const std::string& level : split(topic.topic, "/")) subject += "." + escape(level);
  return subject;
}

std::optional<ClusterTopic> topic_of(std::string_view subject) {
  std::vector<std::string> tokens = split(subject, ".");
  const std::string cluster = percent_decode(tokens.front());
  tokens.erase(tokens.begin());
  for (std::string& token : tokens) token = unescape(token).value_or("/");
  ClusterTopic topic{cluster, fmt::to_string(fmt::join(tokens, "/"))};
  return plain_subject(topic) == subject && ccsid::is_valid_utf8(topic.topic) ? std::optional(std::move(topic))
                                                                              : std::nullopt;
}

Path Path::of_topic(std::string_view topic) {
  Path path;
  for (const std::string& level : split(topic, "/")) {
    std::string token = escape(level);
    path.and_below = path.tokens.size() == deepest_path || token.size() > longest_token;
    if (path.and_below) break;
    path.tokens.push_back(std::move(token));
  }
  return path;
}

Path Path::of_pattern(const broker::Pattern& pattern) {
  const std::string subtree = pattern.subtree();
  Path path = subtree.empty() ? Path() : of_topic(subtree);
  path.and_below |= !pattern.start().is_whole;
  return path;
}

void Path::meet(const Path& other) { tokens.erase(std::ranges::mismatch(tokens, other.tokens).in1, tokens.end()); }

std::string batch_subject(const Path& path) { return subject_of(batches(), path.tokens, end_of_path); }

std::vector<std::string> stream_subjects(const std::set<std::string>& clusters) {
  std::vector<std::string> subjects{batches() + ".>"};
  for (const std::string& cluster : clusters) subjects.push_back(cluster_token(cluster) + ".>");
  return subjects;
}

std::vector<std::string> filters_for(const std::set<Path>& wanted, const std::set<std::string>& clusters) {
  for (std::size_t depth = deepest_path;; --depth) {
    const std::set<std::string> found = filters_to_depth(wanted, clusters, depth);
    const std::vector all(found.begin(), found.end());
    std::vector<std::string> widest;
    std::ranges::copy_if(all, std::back_inserter(widest), [&](const std::string& one) { return !has_wider(all, one); });
    if (widest.size() <= most_filters || depth == 0) return widest;
  }
}

bool covers(const std::vector<std::string>& filters, std::string_view subject) {
  return std::ranges::binary_search(filters, subject) || has_wider(filters, subject);
}

}  // namespace psgate::gateway::nats
