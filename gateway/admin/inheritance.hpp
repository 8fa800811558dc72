// A topic's attributes as they are in force, and the object that each comes from.
#pragma once

#include "broker/broker.hpp"
#include "broker/objects/attributes.hpp"

namespace psgate::gateway::admin {

struct Inherited {
  const broker::Attribute* attribute;
  broker::Value value;
  const broker::TopicDefinition* source;
};

[[nodiscard]] inline std::vector<Inherited> inherited_at(const broker::Broker& broker, std::string_view topic) {
  const broker::Definition unset = broker::TopicDefinition();
  std::vector<Inherited> attributes;
  for (const broker::Attribute& attribute : attributes_of(broker::Kind::topic)) {
    if (is_inherited(attribute)) attributes.push_back({&attribute, attribute.get(unset), nullptr});
  }
  for (const broker::TopicDefinition* ancestor : broker.topics().ancestors(topic)) {
    const broker::Definition definition = *ancestor;
    for (Inherited& one : attributes) {
      if (one.source != nullptr || one.attribute->get(definition) == one.value) continue;
      one.value = one.attribute->get(definition);
      one.source = ancestor;
    }
  }
  return attributes;
}

}  // namespace psgate::gateway::admin
