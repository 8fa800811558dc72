#include "gateway/admin/commands.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "codec/text.hpp"
#include "gateway/admin/audit.hpp"
#include "gateway/admin/foreign.hpp"
#include "gateway/admin/object_types.hpp"
#include "gateway/admin/synonyms.hpp"
#include "gateway/admin/unsupported.hpp"
#include "gateway/admin/words.hpp"

namespace psgate::gateway::admin {
namespace {

using broker::Kind;

Result<Reply> ping(Request& request) {
  PSGATE_CHECK(request.check_all_taken());
  return Reply{"AMQ8415: Ping WebSphere MQ Queue Manager command complete."};
}

// Authority is never cached, so only certificates have anything to refresh.
Result<Reply> refresh_security(Request& request) {
  constexpr std::int64_t ssl = 2;
  const Column type{"TYPE", 1106,
                    broker::syntax::choice({{"AUTHSERV", 1}, {"SSL", ssl}, {"CLASSES", 3}, {"CONNAUTH", 4}})};
  PSGATE_TRY(const std::int64_t what, request.take<std::int64_t>(type, 1));
  PSGATE_CHECK(request.check_all_taken());
  PSGATE_CHECK(request.check(Kind::queue_manager, {}, broker::rights::chg));
  if (what == ssl && request.gateway.reload_certificates) PSGATE_CHECK(request.gateway.reload_certificates());
  return Reply{"AMQ8560: WebSphere MQ security cache refreshed."};
}

struct Command {
  std::string_view verb, object;  // No object stands for each ObjectType.
  Result<Reply> (*run)(Request&);
};

constexpr Command commands[] = {
    {"DEFINE", {}, define_object},
    {"ALTER", {}, alter_object},
    {"DELETE", {}, delete_object},
    {"DELETE", "AUTHREC", delete_authority},
    {"DISPLAY", {}, display_objects},
    {"DISPLAY", "TPSTATUS", display_topic_status},
    {"DISPLAY", "SBSTATUS", display_subscription_status},
    {"DISPLAY", "PUBSUB", display_pubsub},
    {"DISPLAY", "PUBLISHER", display_publishers},
    {"DISPLAY", "TCLUSTER", display_cluster_topics},
    {"DISPLAY", "CLUSQMGR", display_cluster_members},
    {"DISPLAY", "LINKSTATUS", display_link_status},
    {"DISPLAY", "MEDSTATUS", display_mediation_status},
    {"DISPLAY", "GROUP", display_group},
    {"DISPLAY", "CONN", display_connections},
    {"DISPLAY", "TRANS", display_transactions},
    {"DISPLAY", "QSTATUS", display_queue_status},
    {"DISPLAY", "CHSTATUS", display_channel_status},
    {"DISPLAY", "CHRECORD", display_channel_recording},
    {"DISPLAY", "QMSTATUS", display_q_mgr_status},
    {"DISPLAY", "CHLAUTH", display_channel_rules},
    {"DISPLAY", "LSSTATUS", display_listener_status},
    {"DISPLAY", "AUTHREC", display_authority},
    {"DISPLAY", "ENTAUTH", display_entity_authority},
    {"CLEAR", "QLOCAL", clear_queue},
    {"CLEAR", "TOPICSTR", clear_topic_string},
    {"CLEAR", "PUBLISHER", clear_publishers},
    {"SET", "AUTHREC", set_authority},
    {"SET", "CHLAUTH", set_channel_rule},
    {"START", "CHANNEL", start_channel},
    {"STOP", "CHANNEL", stop_channel},
    {"STOP", "CONN", stop_connection},
    {"PING", "CHANNEL", ping_channel},
    {"PING", "QMGR", ping},
    {"REFRESH", "QMGR", refresh_q_mgr},
    {"REFRESH", "SECURITY", refresh_security},
    {"RESET", "CHANNEL", reset_channel},
    {"RESET", "CLUSTER", reset_cluster},
    {"RESET", "QMGR", reset_q_mgr},
    {"RESET", "QSTATS", reset_queue_statistics},
    {"RESOLVE", "CHANNEL", resolve_channel},
    {"RESOLVE", "LINK", resolve_link},
    {"RESOLVE", "MEDIATION", resolve_mediation},
    {"RESOLVE", "TRANS", resolve_transaction},
    {"DUMP", "QMGR", dump_configuration},
    {"EXPLAIN", "TOPICSTR", explain_topic},
};

tl::unexpected<Error> expected_instead(const Request& request) {
  std::vector<std::string_view> verbs, objects;
  for (const Command& command : commands) {
    if (verbs.empty() || verbs.back() != command.verb) verbs.push_back(command.verb);
    if (command.verb != request.verb.keyword) continue;
    if (!command.object.empty()) objects.push_back(command.object);
    for (const ObjectType& type : command.object.empty() ? object_types() : std::span<const ObjectType>())
      objects.push_back(type.keyword);
  }
  for (const unsupported::Command& command : unsupported::commands()) {
    if (command.verb == request.verb.keyword) std::ranges::copy(words_of(command.objects), std::back_inserter(objects));
  }
  if (!objects.empty())
    return fault(request.object, Reason::parm_syntax_error, "expected one of {}", fmt::join(objects, ", "));
  return fault(request.verb, Reason::parm_syntax_error, "expected one of {}, or * to start a comment, but found {}",
               fmt::join(verbs, ", "), codec::quoted(request.verb.keyword));
}

// A trial has no applications, messages or channels of other types, so only a missing definition is a failure there.
bool may_find_nothing(const Request& request) {
  if (!request.caller.is_trial || request.verb.keyword != "DISPLAY") return false;
  const ObjectType* type = find_object_type(request.object.keyword);
  return type == nullptr || type->kind == Kind::channel || request.name().value_or("").ends_with('*');
}

}  // namespace

Result<Reply> run(Context& gateway, const Caller& caller, std::vector<Term> terms, const codec::Pcf* as_sent) {
  spell_out(terms);
  Request request{gateway, caller, std::move(terms[0]), std::move(terms[1]), {terms.begin() + 2, terms.end()}};
  if (auto skipped = skip_foreign_command(request)) return std::move(*skipped);
  const auto* command = std::ranges::find_if(commands, [&](const Command& one) {
    const std::string& object = request.object.keyword;
    return one.verb == request.verb.keyword &&
           (one.object.empty() ? find_object_type(object) != nullptr : one.object == object);
  });
  if (command == std::end(commands)) return expected_instead(request);
  if (auto skipped = skip_foreign_object(request)) return std::move(*skipped);
  PSGATE_TRY(std::vector<Finding> findings, drop_foreign_terms(request));
  const bool may_lock_out = request.verb.keyword != "DISPLAY" && is_among(request.object.keyword, "CHLAUTH QMGR");
  const bool was_let_in = may_lock_out && rule_against_caller(request).empty();
  request.caller.deed.user = caller.principal.user;
  CommandReport report(request, as_sent);
  Result<Reply> outcome = command->run(request);
  std::move(report).raise(request, outcome);
  PSGATE_TRY(Reply reply, std::move(outcome));
  if (std::string warning = was_let_in ? rule_against_caller(request) : ""; !warning.empty())
    findings.push_back({Impact::differs, std::move(warning)});
  reply.findings.insert(reply.findings.begin(), findings.begin(), findings.end());
  if (may_find_nothing(request)) reply.if_no_rows.reset();
  return reply;
}

Result<Reply> run_text(Context& gateway, const Caller& caller, std::string_view text) {
  return parse(text).and_then([&](std::vector<Term> terms) { return run(gateway, caller, std::move(terms)); });
}

}  // namespace psgate::gateway::admin
