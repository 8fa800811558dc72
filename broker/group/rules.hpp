// What can be shared, and when a store may leave its group.
#pragma once

#include "broker/objects/catalog.hpp"

namespace psgate::broker {

// Its text is the options with which the store was last served, if that was in a group.
inline constexpr std::string_view membership_checkpoint = "queue sharing group";

// For any definition, in a group or not.
[[nodiscard]] Status check_sharing(const Catalog& catalog, const Definition& definition);

// Stores the name of the group of this run, unless that is empty. Throws store::Failure if the store was in
// another, and has branches that its members may have decided.
void note_membership(Core& core, const std::string& group);

}  // namespace psgate::broker
