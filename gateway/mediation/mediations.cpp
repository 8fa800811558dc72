#include "gateway/mediation/mediations.hpp"

#include "gateway/mediation/runner.hpp"

namespace psgate::gateway::mediation {

Mediations::Mediations(broker::Broker& broker, Offload offload, const Services& services)
    : broker_(broker),
      offload_(std::move(offload)),
      in_turn_([this](broker::Task work, broker::Task done) {
        slow_work_.emplace_back(std::move(work), std::move(done));
        if (slow_work_.size() == 1) offload_next();
      }),
      services_(std::make_unique<Services>(services)) {
  broker.on_catalog_change(lifeline_.guard([this] { follow_catalog(); }));
  follow_catalog();
}

Mediations::~Mediations() = default;

void Mediations::follow_catalog() {
  const auto& defined = broker_.catalog().all<broker::MediationDefinition>();
  std::erase_if(runners_, [&](const auto& named) { return !defined.contains(named.first); });
  for (const auto& [name, definition] : defined) {
    std::unique_ptr<Runner>& runner = runners_[name];
    if (!runner) runner = std::make_unique<Runner>(broker_, in_turn_, *services_);
    runner->follow(definition);
  }
}

void Mediations::offload_next() {
  offload_(std::move(slow_work_.front().first), lifeline_.guard([this] {
    const broker::Task done = std::move(slow_work_.front().second);
    slow_work_.pop_front();
    if (!slow_work_.empty()) offload_next();
    done();
  }));
}

std::vector<MediationStatus> Mediations::status() const {
  std::vector<MediationStatus> all;
  all.reserve(runners_.size());
  for (const auto& [name, runner] : runners_) all.push_back(runner->status());
  return all;
}

bool Mediations::resolve(const std::string& name, Resolution resolution) {
  const auto found = runners_.find(name);
  return found != runners_.end() && found->second->resolve(resolution);
}

}  // namespace psgate::gateway::mediation
