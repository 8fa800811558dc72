#pragma once

#include "broker/broker.hpp"

namespace psgate::gateway {

class ReadableMessage;

// The names that a selector can use: properties, their JMS and MQ synonyms, Root.MQRFH2.* and Root.MQMD.*.
[[nodiscard]] broker::PropertyLookup properties_of(const broker::Broker& broker, const broker::Entry& entry);
[[nodiscard]] broker::PropertyValue look_up(const ReadableMessage& message, std::string_view name);

}  // namespace psgate::gateway
