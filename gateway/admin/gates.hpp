// Settings that would refuse a subscription. A saved script therefore makes them after its subscriptions.
#pragma once

#include "broker/objects/definitions.hpp"

namespace psgate::gateway::admin {

struct Gate {
  broker::Kind kind;
  std::string_view keyword;
  std::int64_t closed, open;
};

inline constexpr Gate gates[] = {{broker::Kind::queue_manager, "PSMODE", 0, 2},
                                 {broker::Kind::topic, "SUB", 1, 2},
                                 {broker::Kind::topic, "DURSUB", 2, 1}};

}  // namespace psgate::gateway::admin
