// The ESQL functions that work on values alone.
#pragma once

#include <span>

#include "broker/selector/esql/scalar.hpp"

namespace psgate::broker::esql {

struct Function {
  std::string_view name;
  std::size_t fewest, most;  // Arguments.
  Type result;               // Null if it depends on them.
  // Takes time in proportion to the arguments.
  Scalar (*apply)(std::span<const Scalar> arguments, Scratch& scratch);
  bool takes_null = false;  // Otherwise a NULL argument gives NULL without a call.
};

// By its name in upper case. The forms of TRIM are TRIM, LTRIM and RTRIM, with what to remove as a second argument.
[[nodiscard]] const Function* find_function(std::string_view name);

}  // namespace psgate::broker::esql
