// The attributes that MQ lets MQINQ ask for, of features that psgate lacks. Each has the value that says so: off, blank
// or unlimited. They are shown to MQINQ, and to PCF that names them. An attribute of the broker's with the same
// selector comes first.
#pragma once

#include "broker/objects/syntax.hpp"

namespace psgate::gateway {

// What MQINQ gives for one selector.
struct Inquired {
  broker::Value value;
  std::size_t width = 0;  // Of a text.
  bool applies = true;    // To this type of queue.
};

// Nothing if MQ has no such attribute either.
[[nodiscard]] std::optional<Inquired> inquire_absent(const broker::Definition& definition, std::int32_t selector);

}  // namespace psgate::gateway
