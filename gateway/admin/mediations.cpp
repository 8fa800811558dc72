// Also DISPLAY MEDSTATUS and RESOLVE MEDIATION.
#include "gateway/admin/mediations.hpp"

#include "broker/objects/attributes.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/display.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/admin/synonyms.hpp"
#include "gateway/mediation/feed.hpp"
#include "gateway/mediation/mediations.hpp"

namespace psgate::gateway::admin {
namespace {

using namespace broker::syntax;
using broker::MediationDefinition;
using mediation::MediationStatus;
using mediation::Plan;

// clang-format off
const Cells<MediationStatus>& mediation_cells() {
  using Subject = MediationStatus;
  static const Cells<Subject> cells{
      {{"MEDIATION", 0, name()},     PSGATE_CELL(it.name)},
      {{"STATUS",    0, choice({{"STOPPED", 0}, {"RUNNING", 1}, {"RETRYING", 2}, {"BLOCKED", 3}, {"HELD", 4}})}, PSGATE_CELL(it.state)},
      {{"QUEUE",     0, name()},     PSGATE_CELL(it.queue)},
      {{"BACKLOG",   0, number()},   PSGATE_CELL(it.backlog)},
      {{"CURMSGS",   0, number()},   PSGATE_CELL(it.in_hand)},
      {{"MSGS",      0, number()},   PSGATE_CELL(it.counts.passed)},
      {{"DROPPED",   0, number()},   PSGATE_CELL(it.counts.dropped)},
      {{"FAILED",    0, number()},   PSGATE_CELL(it.counts.failed)},
      {{"RETRIES",   0, number()},   PSGATE_CELL(it.counts.retries)},
      {{"LASTERR",   0, text(1024)}, PSGATE_CELL(it.last_error)}};
  return cells;
}
// clang-format on

Status check_not_a_mediations(const Request& request, const broker::Definition& object) {
  const bool is_subscription = kind_of(object) == broker::Kind::subscription;
  const auto* owner = is_subscription ? mediation::owner_of(request.broker(), name_of(object)) : nullptr;
  if (owner == nullptr || mediation::subscription_of(request.broker(), owner->name) == nullptr) return {};
  return fault(request.object, Reason::object_in_use, "the subscription belongs to mediation {}, and changes with that",
               owner->name);
}

// In every step that names it, be it in quotes or not, a queue's name stands as it is.
bool mentions(const MediationDefinition& definition, const std::string& queue) {
  const auto has_it = [&](const std::string& step) { return step.find(queue) != std::string::npos; };
  return definition.source == queue || definition.target == queue || definition.exception_queue == queue ||
         std::ranges::any_of(definition.steps, has_it);
}

Status apply_to(broker::Definition& definition, const Term& term) {
  if (term.keyword == "REPLACE" || term.keyword == "NOREPLACE" || term.keyword == "LIKE") return {};
  const broker::Attribute* attribute = find_attribute(broker::Kind::mediation, term.keyword);
  if (attribute == nullptr || !attribute->is_settable()) return unknown(term);
  PSGATE_TRY(Value value, value_of(*attribute, term));
  return at(term, attribute->set(definition, std::move(value)));
}

Status read_command(std::vector<Term> terms, std::map<std::string, broker::Definition>& known) {
  spell_out(terms);
  const std::string& verb = terms[0].keyword;
  if (terms[1].keyword != "MEDIATION" || (verb != "DEFINE" && verb != "ALTER")) return {};
  PSGATE_TRY(const std::string name, single_value(terms[1]));
  const auto like = std::ranges::find(terms, "LIKE", &Term::keyword);
  broker::Definition definition = MediationDefinition();
  if (verb == "ALTER" || like != terms.end()) {
    PSGATE_TRY(const std::string model, verb == "ALTER" ? name : single_value(*like));
    if (!known.contains(model)) return fault(terms[1], Reason::unknown_object_name, "there is no mediation {}", model);
    definition = known.at(model);
  }
  std::get<MediationDefinition>(definition).name = name;
  for (const Term& term : std::span(terms).subspan(2)) PSGATE_CHECK(apply_to(definition, term));
  known[name] = std::move(definition);
  return {};
}

}  // namespace

Status prepare_mediations_for(Request& request, const broker::Definition& object, std::vector<Finding>& findings) {
  const auto* definition = std::get_if<MediationDefinition>(&object);
  if (definition == nullptr) return check_not_a_mediations(request, object);
  if (!broker::is_valid_name(definition->name)) {
    return fault(request.object, Reason::object_name_error,
                 "a mediation's name has 1 to 48 letters, digits and . _ / %");
  }
  const auto plan = Plan::of(*definition);
  if (!plan) {
    const auto term = std::ranges::find(request.rest, plan.error().field, &Term::keyword);
    return fault(term != request.rest.end() ? *term : request.object, plan.error().reason, "{}", plan.error().detail);
  }
  broker::Broker& broker = request.broker();
  PSGATE_CHECK(at(request.object, mediation::adapt_subscription(broker, definition->name, &*plan, false)));
  const Status possible = mediation::check_destinations(broker, *plan).and_then([&] {
    return plan->source.is_topic ? Status() : mediation::check_source(broker, *plan).map([](const auto& /*queue*/) {});
  });
  if (!possible) findings.push_back({Impact::differs, "it cannot run yet, because " + possible.error().detail});
  if (broker.group() != nullptr && plan->source.is_topic && definition->scope == broker::SubscriptionScope::all) {
    findings.push_back({Impact::differs,
                        "each member that has this mediation will rework what NATS brings from the others",
                        "say SUBSCOPE(QMGR), or define it on one member only"});
  }
  return {};
}

Status prepare_mediations_for_deletion(Request& request, const broker::Definition& object, bool purges) {
  const std::string& name = name_of(object);
  if (kind_of(object) == broker::Kind::mediation) {
    return at(request.object, mediation::adapt_subscription(request.broker(), name, nullptr, purges));
  }
  if (kind_of(object) != broker::Kind::queue) return check_not_a_mediations(request, object);
  for (const auto& [user, definition] : request.broker().catalog().all<MediationDefinition>()) {
    if (!mentions(definition, name)) continue;
    if (const auto plan = Plan::of(definition); plan && plan->names_queue(name)) {
      return fault(request.object, Reason::object_in_use, "mediation {} uses queue {}; alter or delete that first",
                   user, name);
    }
  }
  return {};
}

std::string mediations_after(const broker::Broker& broker, const broker::Queue& queue) {
  std::string clauses;
  for (const auto& [name, definition] : broker.catalog().all<MediationDefinition>()) {
    const broker::Subscription* own = mediation::subscription_of(broker, name);
    if ((own != nullptr ? own->terms->destination : definition.source) != queue.name()) continue;
    clauses += !definition.enabled ? fmt::format(", and waits for mediation {}, which has ENABLED(NO)", name)
               : own == nullptr && !definition.selector.empty()
                   ? fmt::format(", and mediation {} takes it if its SELECTOR is true", name)
                   : fmt::format(", and mediation {} takes it", name);
  }
  return clauses;
}

Result<MediationDefinition> mediation_in(std::string_view script, const std::string& name) {
  std::map<std::string, broker::Definition> known;
  for (const Statement& statement : split(script)) {
    if (is_end(statement)) break;
    const Status read = parse(statement.text).and_then([&](std::vector<Term> terms) {
      return terms.size() < 2 ? Status() : read_command(std::move(terms), known);
    });
    if (read) continue;
    const auto [line, column] = statement.place_of(read.error().offset.value_or(0));
    return fail(read.error().reason, "line {}, column {}: {}", line, column, read.error().detail);
  }
  if (!known.contains(name))
    return fail(Reason::unknown_object_name, "there is no mediation {}; letter case matters", name);
  return std::get<MediationDefinition>(known.at(name));
}

Result<Reply> display_mediation_status(Request& request) {
  PSGATE_CHECK(request.check(broker::Kind::queue_manager, {}, broker::rights::dsp));
  PSGATE_TRY(const std::string name, request.name());
  const mediation::Mediations* running = request.gateway.mediations;
  const NamePattern pattern(name);
  std::vector<Row> rows;
  for (const MediationStatus& one : running != nullptr ? running->status() : std::vector<MediationStatus>()) {
    if (pattern.matches(one.name)) rows.push_back(row_of(mediation_cells(), one));
  }
  return narrow(request, {columns_of(mediation_cells()), "MEDIATION STATUS", true},
                listing_of("PSG1055: Display mediation status details.", std::move(rows),
                           Error{Reason::unknown_object_name, "no mediation of a serving gateway matches"}));
}

Result<Reply> resolve_mediation(Request& request) {
  PSGATE_TRY(const std::string name, request.name());
  PSGATE_TRY(const std::int64_t action,
             request.take<std::int64_t>({"ACTION", 0, choice({{"RETRY", 1}, {"SKIP", 2}})}, 0));
  PSGATE_CHECK(request.check_all_taken());
  PSGATE_CHECK(request.check_administrator("resolve a mediation"));
  if (action == 0) return fault(request.object, Reason::parm_syntax_error, "say ACTION(RETRY) or ACTION(SKIP)");
  mediation::Mediations* running = request.gateway.mediations;
  if (running == nullptr || !running->resolve(name, static_cast<mediation::Resolution>(action))) {
    return fault(request.object, Reason::unknown_object_name, "no mediation {} holds a message", name);
  }
  return Reply{"PSG1056: Resolve mediation accepted."};
}

}  // namespace psgate::gateway::admin
