// The types of object that MQSC names, and what runmqsc says about each.
#pragma once

#include <span>

#include "broker/objects/definitions.hpp"
#include "gateway/messages/pcf_values.hpp"

namespace psgate::gateway::admin {

struct Headings {
  std::string_view created, changed, deleted, displayed;
};

struct ObjectType {
  std::string_view keyword;
  broker::Kind kind;
  std::optional<broker::QueueType> queue_type;  // QUEUE stands for all four.
  std::string_view defaults;                    // The object that a new one is like.
  std::string_view keys;                        // The attributes that DISPLAY always shows.
  Headings headings;
};

[[nodiscard]] std::span<const ObjectType> object_types();
// Null if there is none such.
[[nodiscard]] const ObjectType* find_object_type(std::string_view keyword);
[[nodiscard]] const ObjectType& object_type_of(const broker::Definition& definition);

}  // namespace psgate::gateway::admin
