#include "gateway/admin/foreign.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "codec/text.hpp"
#include "gateway/admin/unsupported.hpp"
#include "gateway/admin/words.hpp"

namespace psgate::gateway::admin {
namespace {

std::string text_of(const Term& term) {
  return term.values ? std::string(codec::trim_padding(fmt::to_string(fmt::join(*term.values, ",")))) : "";
}

std::string text_of(const Request& request, std::string_view keyword) {
  const auto found = std::ranges::find(request.rest, keyword, &Term::keyword);
  return found != request.rest.end() ? text_of(*found) : "";
}

bool is_default_security(const Request& request) {
  const std::string& object = request.object.keyword;
  return object == "AUTHINFO" && text_of(request.object).starts_with("SYSTEM.DEFAULT.AUTHINFO.") &&
         !(text_of(request, "AUTHTYPE") == "IDPWOS" && text_of(request, "CHCKCLNT") == "REQUIRED");
}

Result<std::string> unenforceable(const Request& request, const Term& term) {
  if (request.caller.ignore_security) return fmt::format("{} is a security setting, and is NOT enforced", term.keyword);
  return fault(
      term, Reason::function_not_supported,
      "{} is a security setting that psgate cannot enforce; use its users, MCAUSER and ADDRLIST instead, and then "
      "remove this or pass --ignore-security",
      term.keyword);
}

Reply ignored(std::string note) { return {.notes = {std::move(note)}}; }

// The broker of a real queue manager keeps these for itself.
bool is_brokers_own_subscription(const std::string& name) {
  return name == "SYSTEM.DEFAULT.SUB" || name.find(" SYSTEM.BROKER.INTER.BROKER.COMMUNICATIONS ") != std::string::npos;
}

Result<Reply> skip_unsupported(const Request& request, const unsupported::Command& command) {
  const std::string &verb = request.verb.keyword, &object = request.object.keyword;
  if (unsupported::is_security_object(object) && !is_among(verb, "DISPLAY DELETE") &&
      !text_of(request, "ACTION").starts_with("REMOVE")) {
    if (is_default_security(request))
      return ignored(fmt::format("ignored this {}, which is one of IBM's defaults", object));
    return unenforceable(request, request.object).map(ignored);
  }
  if (!command.keywords.empty()) {
    PSGATE_CHECK(request.name());
    for (const Term& term : request.rest) {
      if (!is_among(term.keyword, command.keywords)) return unknown(term);
    }
  }
  return ignored(fmt::format("ignored {} {}, which is unsupported{}{}", verb, object,
                             command.consequence.empty() ? "" : ": ", command.consequence));
}

}  // namespace

std::optional<Result<Reply>> skip_foreign_command(const Request& request) {
  const std::string &verb = request.verb.keyword, &object = request.object.keyword;
  if (const auto* command = unsupported::find_command(verb, object)) return skip_unsupported(request, *command);
  return std::nullopt;
}

std::optional<Reply> skip_foreign_object(const Request& request) {
  const std::string &verb = request.verb.keyword, &object = request.object.keyword;
  if (object == "SUB" && (verb != "DISPLAY" || request.caller.is_trial) &&
      is_brokers_own_subscription(text_of(request.object)))
    return ignored("ignored this subscription, which means nothing here");
  // There a CHLTYPE is a filter like any other.
  if (verb == "DISPLAY" && is_among(object, "CHANNEL CHSTATUS")) return std::nullopt;
  for (const Term& term : request.rest) {
    const auto* value = unsupported::find_value(object, term.keyword, text_of(term));
    if (value == nullptr || !value->makes_object_foreign) continue;
    return ignored(
        fmt::format("ignored {} {}, since {}({}) is unsupported", verb, object, term.keyword, text_of(term)));
  }
  return std::nullopt;
}

Result<std::vector<std::string>> drop_foreign_terms(Request& request) {
  const std::string &verb = request.verb.keyword, &object = request.object.keyword;
  std::vector<std::string> notes, dropped;
  if (verb == "DISPLAY") return notes;
  std::vector<Term> kept;
  for (Term& term : request.rest) {
    // A list keeps its other values.
    if (term.values && term.values->size() > 1) {
      const auto is_foreign = [&](const std::string& value) {
        if (unsupported::find_value(object, term.keyword, value) == nullptr) return false;
        dropped.push_back(fmt::format("{}({})", term.keyword, value));
        return true;
      };
      std::erase_if(*term.values, is_foreign);
      if (term.values->empty()) continue;
    }
    const std::string text = text_of(term);
    if (const auto* value = unsupported::find_value(object, term.keyword, text)) {
      if (value->stand_in.empty()) {
        dropped.push_back(fmt::format("{}({})", term.keyword, text));
        continue;
      }
      notes.push_back(fmt::format("{}({}) is unsupported, and is taken as {}", term.keyword, text, value->stand_in));
      kept.push_back({term.offset, term.keyword, std::vector{std::string(value->stand_in)}});
    } else if (!unsupported::is_keyword(verb, object, term.keyword)) {
      kept.push_back(std::move(term));
    } else if (!term.values) {  // As when a script is cut off after the keyword.
      return failure_of(single_value(term));
    } else if (unsupported::is_security_setting(object, term.keyword, text)) {
      PSGATE_TRY(notes.emplace_back(), unenforceable(request, term));
    } else if (const std::string_view instead = unsupported::consequence_of(term.keyword, text); !instead.empty()) {
      notes.push_back(fmt::format("{} has NO effect here: {}", term.keyword, instead));
    } else {
      dropped.push_back(term.keyword);
    }
  }
  request.rest = std::move(kept);
  if (!dropped.empty()) notes.push_back(note_of_ignoring(dropped));
  return notes;
}

std::string note_of_ignoring(const std::vector<std::string>& terms) {
  return fmt::format("ignored what means nothing here: {}", fmt::join(terms, " "));
}

}  // namespace psgate::gateway::admin
