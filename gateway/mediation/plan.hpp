// A mediation's definition, checked and ready to be run. It never changes, so any thread may read it.
#pragma once

#include "broker/objects/definitions.hpp"
#include "gateway/mediation/step.hpp"

namespace psgate::gateway::mediation {

inline constexpr std::size_t most_steps = 64;

struct Plan {
  // An error's field is the keyword at fault.
  [[nodiscard]] static Result<Plan> of(const broker::MediationDefinition& definition);

  // The target, and where steps route and copy to.
  [[nodiscard]] std::vector<End> destinations() const;
  // Whether it takes from that queue or puts to it, by that name.
  [[nodiscard]] bool names_queue(const std::string& queue) const;

  broker::MediationDefinition definition;
  End source;
  std::optional<End> target;  // None only if the last step leaves no message.
  broker::Selector selector;  // On a queue. A topic's is its subscription's.
  std::vector<Step> steps;
  bool asks = false;
};

}  // namespace psgate::gateway::mediation
