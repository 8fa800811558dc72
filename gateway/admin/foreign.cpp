#include "gateway/admin/foreign.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "codec/text.hpp"
#include "gateway/admin/impacts.hpp"
#include "gateway/admin/unsupported.hpp"
#include "gateway/admin/words.hpp"

namespace psgate::gateway::admin {
namespace {

using impacts::text_of;

bool is_default_security(const Request& request) {
  const std::string& object = request.object.keyword;
  return object == "AUTHINFO" && text_of(request.object).starts_with("SYSTEM.DEFAULT.AUTHINFO.") &&
         !(text_of(request, "AUTHTYPE") == "IDPWOS" && text_of(request, "CHCKCLNT") == "REQUIRED");
}

Result<Finding> unenforceable(const Request& request, const Term& term) {
  constexpr std::string_view advice = "use psgate's users, TLS and CHLAUTH rules instead";
  if (request.caller.ignore_security) {
    return Finding{Impact::will_break, fmt::format("{} is a security setting, and is NOT enforced", term.keyword),
                   std::string(advice), true};
  }
  return fault(
      term, Reason::function_not_supported,
      "{} is a security setting that psgate cannot enforce; {}, and then remove this or pass --ignore-security",
      term.keyword, advice);
}

Reply reply_with(Finding finding) { return {.findings = {std::move(finding)}}; }
Reply ignored(std::string reason) { return reply_with({.reason = std::move(reason)}); }

Reply ignored(const Request& request, std::string_view why) {
  Finding finding = impacts::of_command(request);
  finding.reason = fmt::format("ignored {} {}, {}{}{}", request.verb.keyword, request.object.keyword, why,
                               finding.reason.empty() ? "" : ": ", finding.reason);
  return reply_with(std::move(finding));
}

// The broker of a real queue manager keeps these for itself.
bool is_brokers_own_subscription(const std::string& name) {
  return name == "SYSTEM.DEFAULT.SUB" || name.find(" SYSTEM.BROKER.INTER.BROKER.COMMUNICATIONS ") != std::string::npos;
}

// Outside a group, a shared queue is loaded as the gateway's own, with a warning.
bool is_disposition_of_queue(const Request& request, const Term& term) {
  return term.keyword == "QSGDISP" && is_among(request.object.keyword, "QUEUE QLOCAL QMODEL QALIAS QREMOTE") &&
         (text_of(term) == "QMGR" || (text_of(term) == "SHARED" && request.broker().group() != nullptr));
}

Result<Reply> skip_unsupported(const Request& request, const unsupported::Command& command) {
  const std::string &verb = request.verb.keyword, &object = request.object.keyword;
  if (unsupported::is_security_object(object) && !is_among(verb, "DISPLAY DELETE") &&
      !text_of(request, "ACTION").starts_with("REMOVE")) {
    if (is_default_security(request))
      return ignored(fmt::format("ignored this {}, which is one of IBM's defaults", object));
    return unenforceable(request, request.object).map(reply_with);
  }
  if (!command.keywords.empty()) {
    PSGATE_CHECK(request.name());
    for (const Term& term : request.rest) {
      if (!is_among(term.keyword, command.keywords)) return unknown(term);
    }
  }
  return ignored(request, "which is unsupported");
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
    return ignored(request, fmt::format("since {}({}) is unsupported", term.keyword, text_of(term)));
  }
  return std::nullopt;
}

Result<std::vector<Finding>> drop_foreign_terms(Request& request) {
  const std::string &verb = request.verb.keyword, &object = request.object.keyword;
  std::vector<Finding> findings;
  if (verb == "DISPLAY") return findings;
  std::vector<std::string> idle;
  const auto drop = [&](const Term& term, std::string_view value, std::string spelling) {
    if (auto finding = impacts::of_setting(request, term.keyword, value))
      return findings.push_back(std::move(*finding));
    idle.push_back(std::move(spelling));
  };
  std::vector<Term> kept;
  for (Term& term : request.rest) {
    // A list keeps its other values.
    if (term.values && term.values->size() > 1) {
      const auto is_foreign = [&](const std::string& value) {
        if (unsupported::find_value(object, term.keyword, value) == nullptr) return false;
        drop(term, value, fmt::format("{}({})", term.keyword, value));
        return true;
      };
      std::erase_if(*term.values, is_foreign);
      if (term.values->empty()) continue;
    }
    const std::string text = text_of(term);
    if (const auto* value = unsupported::find_value(object, term.keyword, text)) {
      if (value->stand_in.empty()) {
        drop(term, text, fmt::format("{}({})", term.keyword, text));
        continue;
      }
      findings.push_back({Impact::differs,
                          fmt::format("{}({}) is unsupported, and is taken as {}", term.keyword, text, value->stand_in),
                          "check that this will do"});
      kept.push_back({term.offset, term.keyword, std::vector{std::string(value->stand_in)}});
    } else if (!unsupported::is_keyword(verb, object, term.keyword) || is_disposition_of_queue(request, term) ||
               (verb == "DELETE" && term.keyword == "AUTHREC")) {
      kept.push_back(std::move(term));
    } else if (request.caller.tries_for_member && term.keyword == "QSGDISP" && text == "SHARED" && object == "QLOCAL") {
      findings.push_back({.reason = "a shared queue is checked as if it were the member's own"});
    } else if (!term.values) {  // As when a script is cut off after the keyword.
      return failure_of(single_value(term));
    } else if (unsupported::is_security_setting(object, term.keyword, text)) {
      PSGATE_TRY(findings.emplace_back(), unenforceable(request, term));
    } else {
      drop(term, text, term.keyword);
    }
  }
  request.rest = std::move(kept);
  if (!idle.empty()) findings.push_back({.reason = note_of_ignoring(idle)});
  return findings;
}

std::string note_of_ignoring(const std::vector<std::string>& terms) {
  return fmt::format("ignored what means nothing here: {}", fmt::join(terms, " "));
}

}  // namespace psgate::gateway::admin
