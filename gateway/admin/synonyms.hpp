// The other ways in which MQSC lets one write a command.
#pragma once

#include "gateway/admin/mqsc_syntax.hpp"

namespace psgate::gateway::admin {

// Leaves the verb first and the object second, spells out those and the keywords, and replaces each group of attributes
// by its members. There must be a term.
void spell_out(std::vector<Term>& terms);

}  // namespace psgate::gateway::admin
