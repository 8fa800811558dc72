// One statement in MQSC's syntax, which is how objects, subscriptions and registrations travel and are saved.
#pragma once

#include <span>

#include "codec/result.hpp"
#include "gateway/admin/mqsc_syntax.hpp"

namespace psgate::gateway::migration {

class Definition {
 public:
  [[nodiscard]] static Result<Definition> parse(std::string text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::string& verb() const { return terms_[0].keyword; }
  [[nodiscard]] const std::string& type() const { return terms_[1].keyword; }
  [[nodiscard]] std::string name() const { return value(type()); }
  // TYPE('name'), as a command names the object.
  [[nodiscard]] std::string object() const;
  // Equal for two statements about one thing.
  [[nodiscard]] std::string key() const;

  [[nodiscard]] bool has(std::string_view keyword) const { return find(keyword) != nullptr; }
  // Of the clauses after the object's name.
  [[nodiscard]] std::vector<std::string_view> keywords() const;
  // Empty if it is absent or blank.
  [[nodiscard]] std::string value(std::string_view keyword) const;
  [[nodiscard]] std::vector<std::string> values(std::string_view keyword) const;
  // KEYWORD(value), as it was written.
  [[nodiscard]] std::string_view clause(std::string_view keyword) const;
  // The clauses after the object's name, less some.
  [[nodiscard]] std::string clauses_but(std::initializer_list<std::string_view> keywords) const;
  [[nodiscard]] std::string without(std::initializer_list<std::string_view> keywords) const;

 private:
  [[nodiscard]] const admin::Term* find(std::string_view keyword) const;
  [[nodiscard]] std::string_view text_of(const admin::Term& term) const;

  std::string text_;
  std::vector<admin::Term> terms_;  // At least two.
};

using Definitions = std::vector<Definition>;

}  // namespace psgate::gateway::migration
