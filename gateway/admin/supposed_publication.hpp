// The publication that EXPLAIN asks about, as selectors and filters see it: it has only what the command gives it.
#pragma once

#include <map>

#include "broker/selector/esql/reading.hpp"
#include "broker/selector/selector.hpp"

namespace psgate::gateway::admin {

class SupposedPublication {
 public:
  // Each property is NAME=VALUE, with its name as a selector has it. The body is UTF-8.
  SupposedPublication(std::string topic, const std::vector<std::string>& properties, std::string body);
  SupposedPublication(const SupposedPublication&) = delete;
  SupposedPublication& operator=(const SupposedPublication&) = delete;

  [[nodiscard]] broker::PropertyLookup properties() const;
  // With all its allowance of work, since a subscription is judged more than once.
  [[nodiscard]] broker::esql::Reading& content();

 private:
  [[nodiscard]] broker::PropertyValue property(std::string_view name) const;
  [[nodiscard]] Result<broker::esql::FieldTree> read(broker::esql::Part part) const;

  std::string topic_, body_;
  std::map<std::string, std::string, std::less<>> properties_;  // By their whole paths, from Root.
  broker::esql::Reading content_;
};

}  // namespace psgate::gateway::admin
