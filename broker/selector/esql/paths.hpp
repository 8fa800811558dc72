// The syntax of a field reference, such as Body.Order.Item[2].(XML.Attribute)id.
#pragma once

#include <span>

#include "broker/selector/esql/expression.hpp"
#include "broker/selector/esql/tokens.hpp"

namespace psgate::broker::esql {

// Whether it has a name from Body, Root or Properties.
[[nodiscard]] bool has_path(const Tokens& tokens);

// `variables` are those of the FORs around it, from the outermost.
[[nodiscard]] bool starts_path(const Tokens& tokens, std::span<const std::string> variables);
// A list's last step ends in [].
[[nodiscard]] Path take_path(Tokens& tokens, std::span<const std::string> variables, bool is_list);
// A name as a selector has it, with any dots.
[[nodiscard]] std::string take_property(Tokens& tokens);

}  // namespace psgate::broker::esql
