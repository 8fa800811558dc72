// What to ask a queue manager, and how to read the answers that psgate's own attribute tables do not explain.
#pragma once

#include <span>

#include "broker/objects/syntax.hpp"
#include "codec/pcf.hpp"

namespace psgate::gateway::survey {

struct Inquiry {
  std::string_view type, plural;
  std::int32_t command;
  std::vector<codec::PcfParameter> parameters;
  std::optional<broker::Kind> kind;  // Whose attribute table applies, after the columns.
  // The name first, unless there is a kind. The others are what MQ has and psgate lacks, if it can matter to a move.
  std::vector<broker::Column> columns;
};

[[nodiscard]] std::span<const Inquiry> inquiries();

}  // namespace psgate::gateway::survey
