// The broker's attributes and kinds of object, as PCF has them.
#pragma once

#include "broker/objects/syntax.hpp"
#include "codec/pcf.hpp"

namespace psgate::gateway {

// Text is in UTF-8, and padded as MQ pads it.
[[nodiscard]] codec::PcfParameter pcf_parameter_of(const broker::Column& column, const broker::Value& value);

// Its MQOT constant, or 0.
[[nodiscard]] std::int64_t object_type_number(broker::Kind kind);

}  // namespace psgate::gateway
