// What mediations ask of DEFINE, ALTER, DELETE and EXPLAIN.
#pragma once

#include "gateway/admin/request.hpp"

namespace psgate::gateway::admin {

// For an object of any kind, as the last act before it is changed. They check a mediation and see to its subscription,
// and keep other objects from being taken from under one.
[[nodiscard]] Status prepare_mediations_for(Request& request, const broker::Definition& object,
                                            std::vector<Finding>& findings);
[[nodiscard]] Status prepare_mediations_for_deletion(Request& request, const broker::Definition& object, bool purges);

// Clauses to add to what a subscriber gets, about the mediations that take from its queue.
[[nodiscard]] std::string mediations_after(const broker::Broker& broker, const broker::Queue& queue);

// As the script's DEFINE and ALTER commands leave it. All its other commands are passed over.
[[nodiscard]] Result<broker::MediationDefinition> mediation_in(std::string_view script, const std::string& name);

}  // namespace psgate::gateway::admin
