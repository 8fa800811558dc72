#include "gateway/admin/audit.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "broker/objects/attributes.hpp"
#include "codec/pcf_escape.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/admin/object_types.hpp"
#include "gateway/admin/pcf_commands.hpp"
#include "gateway/admin/words.hpp"
#include "gateway/events/ids.hpp"
#include "gateway/events/q_mgr_events.hpp"

namespace psgate::gateway::admin {
namespace audit {
namespace {

using broker::Kind;
using codec::PcfParameter;
using codec::PcfType;

// MQ's are here too, though they have no effect, since a script or a tool may give them all the same.
constexpr std::string_view secret_keywords = "INITKEY KEYRPWD LDAPPWD PASSWORD PWHASH SSLCRYP SSLKEYP";
constexpr std::int32_t secret_selectors[] = {2048, 2051, 2054, 2055, 3518, 3565};

bool is_secret(const Term& term) {
  const bool is_filter = term.keyword == "WHERE" && term.values && !term.values->empty();
  return is_among(is_filter ? term.values->front() : term.keyword, secret_keywords);
}

bool wants_command_event(const Request& request) {
  const broker::CommandEvents wanted = request.broker().catalog().queue_manager().command_events;
  return wanted == broker::CommandEvents::enabled ||
         (wanted == broker::CommandEvents::no_display && !is_among(request.verb.keyword, "DISPLAY DUMP EXPLAIN"));
}

std::string as_written(const Term& term) {
  if (is_secret(term)) return term.keyword + "(********)";
  if (!term.values) return term.keyword;
  std::vector<std::string> values = *term.values;
  for (std::string& value : values) {
    if (value.empty() || value.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._/%*-") != std::string::npos)
      value = quote(value);
  }
  return fmt::format("{}({})", term.keyword, fmt::join(values, term.keyword == "WHERE" ? " " : ","));
}

// Null unless PCF has it.
const broker::Attribute* attribute_named(Kind kind, const Term& term) {
  const auto table = attributes_of(kind);
  const auto found = std::ranges::find_if(table, [&](const broker::Attribute& one) { return names(term, one); });
  return found != table.end() && found->selector != 0 ? &*found : nullptr;
}

std::optional<PcfParameter> as_parameter(Kind kind, const Term& term) {
  const broker::Attribute* attribute = attribute_named(kind, term);
  if (attribute == nullptr || is_secret(term)) return std::nullopt;
  const auto value = value_of(*attribute, term);
  return value ? std::optional(pcf_parameter_of(*attribute, *value)) : std::nullopt;
}

std::optional<PcfParameter> as_filter(Kind kind, const std::vector<std::string>& parts) {
  auto filter = as_parameter(kind, {.keyword = parts[0], .values = std::vector{parts[2]}});
  if (!filter || (filter->type != PcfType::integer && filter->type != PcfType::string)) return std::nullopt;
  filter->type = filter->type == PcfType::integer ? PcfType::integer_filter : PcfType::string_filter;
  filter->filter_operator = pcf_operator_of(parts[1]);
  return filter;
}

void add_attribute_terms(events::Parameters& data, Kind kind, const PcfCommand& command, std::span<const Term> terms) {
  constexpr std::int32_t all_attributes = 1009;
  PcfParameter shown{.type = PcfType::integer_list, .id = command.attributes};
  for (const Term& term : terms) {
    std::optional<PcfParameter> parameter;
    if (term.keyword == "WHERE" && term.values && term.values->size() == 3) {
      parameter = as_filter(kind, *term.values);
    } else if (command.attributes == 0 || term.values) {
      parameter = as_parameter(kind, term);
    } else if (const broker::Attribute* attribute = attribute_named(kind, term); attribute || term.keyword == "ALL") {
      shown.integers.push_back(attribute != nullptr ? attribute->selector : all_attributes);
    }
    if (parameter) data.all.push_back(std::move(*parameter));
  }
  if (!shown.integers.empty()) data.all.push_back(std::move(shown));
}

const PcfCommand* pcf_command_for(const std::vector<Term>& terms) {
  return find_pcf_command(terms[0].keyword, terms[1].keyword, std::ranges::count(terms, "LIKE", &Term::keyword) > 0);
}

// MQ gives an MQSC command as PCF, but on z/OS as text. Here it is both, since PCF cannot say all that MQSC can.
events::Parameters data_of_mqsc(const std::vector<Term>& terms) {
  constexpr std::int32_t replace = 1006, purge = 1007;
  events::Parameters data;
  if (const PcfCommand* command = pcf_command_for(terms)) {
    const auto add_name = [&](std::int32_t id, const Term& term) {
      if (id != 0 && term.values && term.values->size() == 1) data.add(id, term.values->front(), 0);
    };
    add_name(command->name, terms[1]);
    const ObjectType* type = find_object_type(terms[1].keyword);
    if (type != nullptr && type->queue_type)
      data.add(events::ids::q_type, static_cast<std::int64_t>(*type->queue_type));
    for (const Term& term : terms) {
      if (term.keyword == "LIKE") add_name(command->like, term);
      if (term.keyword == "REPLACE") data.add(replace, 1);
      if (term.keyword == "PURGE") data.add(purge, 1);
    }
    if (type != nullptr) add_attribute_terms(data, type->kind, *command, std::span(terms).subspan(2));
  }
  std::vector<std::string> words;
  std::ranges::transform(terms, std::back_inserter(words), as_written);
  data.add(events::ids::command_mqsc, fmt::to_string(fmt::join(words, " ")), 0);
  return data;
}

events::Parameters data_of_pcf(const codec::Pcf& command) {
  events::Parameters data{command.parameters};
  std::erase_if(data.all, [](const PcfParameter& one) { return std::ranges::count(secret_selectors, one.id) > 0; });
  return data;
}

// What REFRESH QMGR's OBJECT can be. The numbers are MQOT constants.
constexpr std::int64_t all_objects = 1001;
constexpr struct {
  broker::Word word;
  Kind kind;
  std::optional<broker::QueueType> queue_type;
} refreshable[] = {{{"QMGR", 5}, Kind::queue_manager},
                   {{"QUEUE", 1}, Kind::queue},
                   {{"QALIAS", 1002}, Kind::queue, broker::QueueType::alias},
                   {{"QMODEL", 1003}, Kind::queue, broker::QueueType::model},
                   {{"QLOCAL", 1004}, Kind::queue, broker::QueueType::local},
                   {{"QREMOTE", 1005}, Kind::queue, broker::QueueType::remote},
                   {{"NAMELIST", 2}, Kind::namelist},
                   {{"PROCESS", 3}, Kind::process},
                   {{"CHANNEL", 6}, Kind::channel},
                   {{"TOPIC", 8}, Kind::topic},
                   {{"AUTHREC", 1022}, Kind::authority},
                   {{"CHLAUTH", 1016}, Kind::channel_rule},
                   {{"MEDIATION", events::mediation_type}, Kind::mediation}};

const std::string& name_as_shown(const broker::Definition& object) {
  if (const auto* record = std::get_if<broker::AuthorityDefinition>(&object)) return record->profile;
  if (const auto* rule = std::get_if<broker::ChannelRuleDefinition>(&object)) return rule->profile;
  return name_of(object);
}

struct Refresh {
  [[nodiscard]] bool includes(const broker::Definition& object) const {
    const auto* queue = std::get_if<broker::QueueDefinition>(&object);
    return (!queue_type || queue->type == queue_type) && name.matches(name_as_shown(object)) &&
           std::visit([](const auto& one) { return one.altered; }, object) >= altered_since;
  }

  NamePattern name;
  broker::WallTime altered_since;
  std::optional<broker::QueueType> queue_type;
  std::vector<std::pair<Kind, std::string>> candidates;
};

Result<Refresh> take_refresh(Request& request) {
  using namespace broker::syntax;
  constexpr std::int64_t longest_interval = 999'999;
  broker::Syntax objects = choice({{"ALL", all_objects}});
  for (const auto& one : refreshable) objects.words.push_back(one.word);
  PSGATE_TRY(const std::int64_t type, request.take<std::int64_t>({"TYPE", 1078, choice({{"CONFIGEV", 1}})}, 0));
  PSGATE_TRY(const std::int64_t wanted, request.take<std::int64_t>({"OBJECT", 1016, objects}, all_objects));
  PSGATE_TRY(const std::string name, request.take<std::string>({"NAME", 3046, text(48)}, ""));
  PSGATE_TRY(const std::int64_t minutes, request.take<std::int64_t>({"INCLINT", 1094, number()}, 0));
  PSGATE_CHECK(request.check_all_taken());
  if (type != 1) return fault(request.object, Reason::parm_count_too_small, "TYPE(CONFIGEV) is missing");
  if (minutes < 0 || minutes > longest_interval)
    return fault(request.object, Reason::attr_value_error, "INCLINT must be from 0 to {}", longest_interval);

  const broker::WallTime now = request.broker().scheduler().now();
  Refresh refresh{NamePattern(name.empty() ? "*" : name),
                  minutes == 0 ? broker::WallTime::min() : now - std::chrono::minutes(minutes)};
  for (const auto& [word, kind, queue_type] : refreshable) {
    if (wanted == all_objects ? queue_type.has_value() : wanted != word.value) continue;
    refresh.queue_type = queue_type;
    for (std::string& one : request.broker().catalog().names_starting(kind, ""))
      refresh.candidates.emplace_back(kind, std::move(one));
  }
  return refresh;
}

}  // namespace
}  // namespace audit

void report_change(Request& request, const broker::Definition* before, broker::Kind kind, const std::string& name) {
  const auto after = request.broker().catalog().describe(kind, name);
  if (after || before != nullptr)
    object_changed(request.gateway.applications.events, request.caller.deed, before, after ? &*after : nullptr);
}

Status save_and_report(Request& request, const broker::Definition& object) {
  const auto before = request.broker().catalog().describe(kind_of(object), name_of(object));
  broker::Administration objects = request.broker().administration();
  PSGATE_CHECK(before ? objects.alter(object) : objects.define(object));
  report_change(request, before ? &*before : nullptr, kind_of(object), name_of(object));
  return {};
}

Status remove_and_report(Request& request, broker::Kind kind, const std::string& name) {
  PSGATE_TRY(const broker::Definition before, request.broker().catalog().describe(kind, name));
  PSGATE_CHECK(request.broker().administration().remove(kind, name));
  report_change(request, &before, kind, name_of(before));
  return {};
}

CommandReport::CommandReport(const Request& request, const codec::Pcf* as_sent)
    : was_wanted_(audit::wants_command_event(request)), as_sent_(as_sent), terms_{request.verb, request.object} {
  terms_.insert(terms_.end(), request.rest.begin(), request.rest.end());
}

void CommandReport::raise(Request& request, const Result<Reply>& outcome) && {
  using namespace audit;
  events::Events& events = request.gateway.applications.events;
  const PcfCommand* equivalent = pcf_command_for(terms_);
  const std::int32_t of_mqsc = equivalent != nullptr ? equivalent->code : codec::escape::command;
  const std::int32_t code = as_sent_ != nullptr ? as_sent_->header.command : of_mqsc;
  if (!outcome && outcome.error().reason == Reason::not_authorized)
    command_refused(events, request.caller.principal.user, code);
  if (!outcome || !(was_wanted_ || wants_command_event(request))) return;
  command_ran(events, request.caller.deed,
              {code, as_sent_ == nullptr, as_sent_ != nullptr ? data_of_pcf(*as_sent_) : data_of_mqsc(terms_)});
}

Result<Reply> refresh_q_mgr(Request& request) {
  constexpr Reason events_disabled{3224};
  PSGATE_TRY(audit::Refresh refresh, audit::take_refresh(request));
  PSGATE_CHECK(request.check_administrator("have configuration events raised"));
  events::Events& events = request.gateway.applications.events;
  if (!events.q_mgr().configuration_events) {
    return fault(request.object, events_disabled, "there are no configuration events; ALTER QMGR CONFIGEV(ENABLED)");
  }
  request.caller.deed.correl_id = request.broker().next_id();
  Reply reply{"AMQ8673: WebSphere MQ queue manager refreshed."};
  reply.gather = [&events, deed = request.caller.deed, refresh = std::move(refresh),
                  next = std::size_t{0}]() mutable -> std::optional<std::size_t> {
    if (next == refresh.candidates.size()) return 0;
    const auto& [kind, name] = refresh.candidates[next++];
    const auto object = events.broker().catalog().describe(kind, name);
    if (object && refresh.includes(*object)) object_refreshed(events, deed, *object);
    return std::nullopt;
  };
  return reply;
}

}  // namespace psgate::gateway::admin
