#pragma once

#include "broker/broker.hpp"

namespace psgate::gateway {

// The names that a selector can use: properties, their JMS and MQ synonyms, Root.MQRFH2.* and Root.MQMD.*.
[[nodiscard]] broker::PropertyLookup properties_of(const broker::Broker& broker, const broker::Entry& entry);

}  // namespace psgate::gateway
