// A filter on a publication's content, in the ESQL that Message Broker's subscribers wrote.
#pragma once

#include <memory>

#include "broker/selector/esql/reading.hpp"
#include "broker/selector/selector.hpp"

namespace psgate::broker::esql {

class Tokens;
struct Program;

[[nodiscard]] Result<std::shared_ptr<const Program>> parse_filter(std::string_view text, Tokens& tokens);

// Whether it is true. Fails with `content_error` if it needs a body that cannot be read, or too much work.
[[nodiscard]] Result<bool> judge(const Program& filter, const PropertyLookup& properties, Reading& content);
// For one that is not true: the condition at fault, and what it saw. This shows the message's data.
[[nodiscard]] std::string why_not(const Program& filter, const PropertyLookup& properties, Reading& content);

}  // namespace psgate::broker::esql
