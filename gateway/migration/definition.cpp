#include "gateway/migration/definition.hpp"

#include <algorithm>

#include "codec/text.hpp"
#include "gateway/admin/synonyms.hpp"

namespace psgate::gateway::migration {

Result<Definition> Definition::parse(std::string text) {
  Definition definition;
  PSGATE_TRY(definition.terms_, admin::parse(text));
  if (definition.terms_.size() < 2) return fail(Reason::parm_syntax_error, "{} names no object", codec::quoted(text));
  admin::spell_out(definition.terms_);
  definition.text_ = std::move(text);
  return definition;
}

std::string Definition::object() const {
  return terms_[1].values ? fmt::format("{}({})", type(), admin::quote(name())) : type();
}

std::string Definition::key() const {
  const auto key_of = [this](std::initializer_list<std::string_view> keywords) {
    std::string key = object();
    for (const std::string_view keyword : keywords) key.append("\n").append(value(keyword));
    return key;
  };
  if (type() == "AUTHREC") {
    return key_of({"OBJTYPE", "GROUP", "PRINCIPAL"}) + "\n" + (value("OBJTYPE") == "QMGR" ? "" : value("PROFILE"));
  }
  if (type() == "CHLAUTH") return key_of({"TYPE", "ADDRESS", "CLNTUSER", "SSLPEER", "SSLCERTI", "QMNAME"});
  if (verb() == "REGISTER") return key_of({"STREAM", "DIALECT", "QNAME", "QMNAME", "CORRELID", "FILTER", "SUBPOINT"});
  // A client-connection channel shares its name with the server's end.
  return value("CHLTYPE") == "CLNTCONN" ? key_of({"CHLTYPE"}) : object();
}

std::vector<std::string_view> Definition::keywords() const {
  std::vector<std::string_view> all;
  for (const admin::Term& term : std::span(terms_).subspan(2)) all.emplace_back(term.keyword);
  return all;
}

std::string Definition::value(std::string_view keyword) const {
  const admin::Term* term = find(keyword);
  if (term == nullptr || !term->values || term->values->empty() || term->values->front() == " ") return "";
  return term->values->front();
}

std::vector<std::string> Definition::values(std::string_view keyword) const {
  return value(keyword).empty() ? std::vector<std::string>() : *find(keyword)->values;
}

std::string_view Definition::clause(std::string_view keyword) const {
  const admin::Term* term = find(keyword);
  return term != nullptr ? text_of(*term) : "";
}

std::string Definition::clauses_but(std::initializer_list<std::string_view> keywords) const {
  std::string clauses;
  for (const admin::Term& term : std::span(terms_).subspan(2)) {
    if (std::ranges::count(keywords, term.keyword) == 0) clauses.append(" ").append(text_of(term));
  }
  return clauses;
}

std::string Definition::without(std::initializer_list<std::string_view> keywords) const {
  return fmt::format("{} {}{}", verb(), text_of(terms_[1]), clauses_but(keywords));
}

const admin::Term* Definition::find(std::string_view keyword) const {
  const auto found = std::ranges::find(terms_, keyword, &admin::Term::keyword);
  return found == terms_.end() ? nullptr : &*found;
}

std::string_view Definition::text_of(const admin::Term& term) const {
  std::size_t end = text_.size();
  for (const admin::Term& other : terms_) {  // They need not be in the text's order.
    if (other.offset > term.offset) end = std::min(end, other.offset);
  }
  return codec::trim_space(std::string_view(text_).substr(term.offset, end - term.offset));
}

}  // namespace psgate::gateway::migration
