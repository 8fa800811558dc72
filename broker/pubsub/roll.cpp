#include "broker/pubsub/roll.hpp"

#include <boost/multi_index/identity.hpp>
#include <boost/multi_index/ranked_index.hpp>
#include <boost/multi_index_container.hpp>
#include <map>

namespace psgate::broker {

struct Roll::Lines {
  using Ranked = boost::multi_index::ranked_unique<boost::multi_index::identity<Line>>;

  [[nodiscard]] std::optional<std::string_view> first_topic(const Line& from) const {
    const auto found = all.lower_bound(from);
    return found != all.end() && found->stream == from.stream ? std::optional(found->topic) : std::nullopt;
  }

  boost::multi_index_container<Line, boost::multi_index::indexed_by<Ranked>> all;
  std::map<std::string, Count, std::less<>> by_stream;
};

Roll::Roll() : lines_(std::make_unique<Lines>()) {}

Roll::~Roll() = default;

void Roll::add(const Line& line) {
  lines_->all.insert(line);
  Count& count = lines_->by_stream[std::string(line.stream)];
  ++(line.anonymous ? count.anonymous : count.named);
}

void Roll::remove(const Line& line) {
  lines_->all.erase(line);
  const auto stream = lines_->by_stream.find(line.stream);
  Count& count = stream->second;
  --(line.anonymous ? count.anonymous : count.named);
  if (count.named + count.anonymous == 0) lines_->by_stream.erase(stream);
}

Roll::Count Roll::count(std::string_view stream, std::string_view topic) const {
  if (topic.empty()) {
    const auto found = lines_->by_stream.find(stream);
    return found != lines_->by_stream.end() ? found->second : Count();
  }
  const auto before = [&](bool anonymous, std::uint64_t number) {
    return lines_->all.lower_bound_rank(Line{stream, topic, anonymous, number});
  };
  const std::size_t first_anonymous = before(true, 0);
  return {first_anonymous - before(false, 0), before(true, UINT64_MAX) - first_anonymous};
}

std::vector<std::uint64_t> Roll::numbers(std::string_view stream, std::string_view topic, std::size_t most) const {
  std::vector<std::uint64_t> found;
  for (auto next = lines_->all.lower_bound(Line{stream, topic}); next != lines_->all.end(); ++next) {
    if (found.size() == most || next->stream != stream || (!topic.empty() && next->topic != topic)) break;
    found.push_back(next->number);
  }
  return found;
}

std::optional<std::string_view> Roll::topic_from(std::string_view stream, std::string_view topic) const {
  return lines_->first_topic({stream, topic});
}

std::optional<std::string_view> Roll::topic_after(std::string_view stream, std::string_view topic) const {
  return lines_->first_topic({stream, topic, true, UINT64_MAX});
}

std::vector<std::string> Roll::streams() const {
  std::vector<std::string> names;
  names.reserve(lines_->by_stream.size());
  for (const auto& [name, count] : lines_->by_stream) names.push_back(name);
  return names;
}

}  // namespace psgate::broker
