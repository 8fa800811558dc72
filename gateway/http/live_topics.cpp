#include "gateway/http/live_topics.hpp"

#include "broker/pubsub/topic_check.hpp"
#include "gateway/http/ongoing.hpp"
#include "gateway/http/queued.hpp"
#include "gateway/messages/descriptor.hpp"

namespace psgate::gateway::http {
namespace {

constexpr std::size_t most_watches = 32, most_kept = 100, most_bytes_kept = std::size_t{1} << 20;
constexpr broker::Duration patience = std::chrono::seconds(15);

LiveTopics::Sighting sighting_of(const broker::Entry& publication, const std::string& topic) {
  LiveTopics::Sighting sighting{.topic = topic,
                                .stream = publication.delivery->stream,
                                .time = publication.arrived,
                                .size = publication.message->size(),
                                .retained = publication.delivery->retained};
  if (!publication.message->in_memory()) return sighting;
  sighting.user = publication.content().provenance.principal.user;
  sighting.md = descriptor_of(publication, publication.arrived);
  sighting.start = publication.content().data.substr(0, longest_shown);
  return sighting;
}

json::object row_of(const LiveTopics::Sighting& sighting) {
  json::object row{{"topic", text(sighting.topic)},       {"stream", sighting.stream}, {"user", text(sighting.user)},
                   {"time", timestamp_of(sighting.time)}, {"size", sighting.size},     {"retained", sighting.retained}};
  if (!sighting.md) return row;
  const auto inspection =
      codec::inspect::inspect_start({.md = sighting.md, .data = sighting.start}, {}, longest_shown, sighting.size);
  add_preview(row, inspection);
  row["dialect"] = inspection.dialect && !sighting.stream.empty() ? codec::name_of(*inspection.dialect) : "MQI";
  row["dump"] = text(codec::write_dmpmqmsg(sighting.md, sighting.start));
  return row;
}

}  // namespace

Result<const LiveTopics::Watch*> LiveTopics::watch(const std::string& pattern) {
  auto found = std::ranges::find_if(watches_, [&](const auto& one) { return one.second.pattern == pattern; });
  if (found == watches_.end()) {
    if (watches_.size() >= most_watches)
      return fail(Reason::resource_problem, "{} topics are being watched, which is the most", most_watches);
    const std::uint64_t id = broker_.next_number();
    found = watches_.emplace(id, Watch{id, pattern}).first;
    patterns_.insert({pattern}, id);
    broker_.on_publication(std::bind_front(&LiveTopics::note, this));
  }
  found->second.last_asked = broker_.scheduler().steady_now();
  if (!timer_.running()) end_the_forgotten();
  return &found->second;
}

void LiveTopics::note(const broker::Entry& publication) {
  std::set<broker::PatternIndex::Key> served;
  for (const std::string& topic : publication.delivery->topics) {
    std::vector<broker::PatternIndex::Key> ids;
    patterns_.match(topic, ids);
    std::erase_if(ids, [&](std::uint64_t id) { return !served.insert(id).second; });
    if (ids.empty()) continue;
    const auto sighting = std::make_shared<const Sighting>(sighting_of(publication, topic));
    for (const std::uint64_t id : ids) {
      Watch& watch = watches_.at(id);
      ++watch.seen;
      watch.bytes += watch.latest.emplace_back(sighting)->start.size();
      for (; watch.latest.size() > most_kept || watch.bytes > most_bytes_kept; watch.latest.pop_front())
        watch.bytes -= watch.latest.front()->start.size();
    }
  }
}

void LiveTopics::end_the_forgotten() {
  std::erase_if(watches_, [this](const auto& one) {
    const bool is_forgotten = one.second.last_asked + patience < broker_.scheduler().steady_now();
    if (is_forgotten) patterns_.erase({one.second.pattern}, one.first);
    return is_forgotten;
  });
  watches_.empty() ? broker_.on_publication(nullptr) : timer_.start(patience, [this] { end_the_forgotten(); });
}

// Gives what has passed since the caller had `seen` so many of that `watch`, or since now if it names none.
Status watch_topic(const Call& call, const Done& done) {
  const std::string pattern = call.request.parameter("topic");
  PSGATE_CHECK(broker::check_topic_usable(call.broker().catalog().queue_manager(), pattern));
  PSGATE_CHECK(call.broker().authorities().check_pattern(call.who, {pattern}, broker::rights::sub));
  PSGATE_TRY(const LiveTopics::Watch* watch, call.ongoing.live_topics.watch(pattern));
  const std::string id = std::to_string(watch->id);
  PSGATE_TRY(const std::uint64_t seen, call.request.parameter("watch") == id ? call.number("seen", 0, watch->seen)
                                                                             : Result<std::uint64_t>(watch->seen));
  auto fresh = watch->latest;
  while (fresh.size() > watch->seen - seen) fresh.pop_front();
  json::object answer{{"watch", id}, {"seen", watch->seen}, {"missed", watch->seen - seen - fresh.size()}};
  answer["rows"].emplace_array();
  step_until_done(call.broker().scheduler(), nullptr,
                  [fresh = std::move(fresh), answer = std::move(answer), done]() mutable {
                    if (fresh.empty()) return done(std::move(answer)), true;
                    answer["rows"].get_array().push_back(row_of(*fresh.front()));
                    fresh.pop_front();
                    return false;
                  });
  return {};
}

}  // namespace psgate::gateway::http
