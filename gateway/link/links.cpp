#include "gateway/link/links.hpp"

#include <set>

namespace psgate::gateway::link {

Links::Links(broker::Broker& broker, Post post) : broker_(broker), post_(std::move(post)) {
  broker.catalog.on_change(lifeline_.guard([this] { refresh(); }));
  refresh();
}

void Links::refresh() {
  flows_.remove_if([this](const Flow& flow) {
    const auto* defined = broker_.catalog.find<broker::LinkDefinition>(flow.link.name);
    return defined == nullptr || *defined != flow.link;
  });
  for (const auto& [name, link] : broker_.catalog.all<broker::LinkDefinition>()) {
    const std::string& wanted = name;
    if (std::ranges::any_of(flows_, [&](const Flow& flow) { return flow.link.name == wanted; })) continue;
    if (!link.transmission_queue.empty()) flows_.emplace_back(broker_, post_, link, "");
    for (const std::string& queue : std::set(link.inbound_queues.begin(), link.inbound_queues.end())) {
      if (!queue.empty()) flows_.emplace_back(broker_, post_, link, queue);
    }
  }
}

}  // namespace psgate::gateway::link
