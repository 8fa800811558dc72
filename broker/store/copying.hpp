// Copies between stores of any kind. A target is new, or an earlier copy that is incomplete. It is marked as incomplete
// before it holds anything else, and nothing but another copy will open it until it is whole. All of this throws
// Failure.
#pragma once

#include "broker/store/location.hpp"

namespace psgate::broker::store {

// One moment of a store, whether or not a gateway has it open.
void back_up(const Location& source, const std::filesystem::path& target);

// A store that no gateway has open, or can open meanwhile.
void copy_stopped_store(const Location& source, const Location& target);

}  // namespace psgate::broker::store
