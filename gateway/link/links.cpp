#include "gateway/link/links.hpp"

#include <set>
#include "gateway/link/worker.hpp"

namespace psgate::gateway::link {

Links::Links(events::Events& events, Post post) : broker_(events.broker()), events_(events), post_(std::move(post)) {
  broker_.on_catalog_change(lifeline_.guard([this] { refresh(); }));
  SharedTopics::drop_unwanted_subscriptions(broker_);
  refresh();
}

Links::~Links() = default;

std::vector<LinkStatus> Links::status() const {
  std::vector<LinkStatus> all;
  all.reserve(workers_.size());
  for (const Worker& worker : workers_) {
    all.push_back({worker.progress(), worker.link.name, worker.queue(), worker.inbound_queue.empty(),
                   worker.staging().staged(), worker.staging().backlog(), worker.staging().dead_letters()});
  }
  return all;
}

void Links::resolve(const LinkStatus& in_doubt, Verdict verdict) {
  for (Worker& worker : workers_) {
    if (worker.link.name == in_doubt.link && worker.queue() == in_doubt.queue &&
        worker.inbound_queue.empty() == in_doubt.is_outbound) {
      worker.update([&](Progress& progress) { progress.verdict = verdict; });
    }
  }
}

void Links::refresh() {
  const std::size_t changed = workers_.remove_if([this](const Worker& worker) {
    const auto* defined = broker_.catalog().find<broker::LinkDefinition>(worker.link.name);
    return defined == nullptr || *defined != worker.link;
  });
  if (changed > 0) SharedTopics::drop_unwanted_subscriptions(broker_);
  for (const auto& [name, link] : broker_.catalog().all<broker::LinkDefinition>()) {
    const std::string& wanted = name;
    if (std::ranges::any_of(workers_, [&](const Worker& worker) { return worker.link.name == wanted; })) continue;
    if (!link.transmission_queue.empty()) workers_.emplace_back(events_, post_, link, "");
    for (const std::string& queue : std::set(link.inbound_queues.begin(), link.inbound_queues.end())) {
      if (!queue.empty()) workers_.emplace_back(events_, post_, link, queue);
    }
    if (link.topics.empty()) continue;
    const auto topics = std::make_shared<SharedTopics>(broker_, link);
    std::ignore = topics->subscribe();  // Even if the link is disabled. Its worker tries again, and tells of a failure.
    workers_.emplace_back(events_, post_, link, "", topics);
    workers_.emplace_back(events_, post_, link, link.topic_queue, topics);
  }
}

}  // namespace psgate::gateway::link
