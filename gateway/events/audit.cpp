#include "gateway/events/audit.hpp"

#include <algorithm>

#include "broker/objects/attributes.hpp"
#include "gateway/events/ids.hpp"
#include "gateway/messages/pcf_values.hpp"

namespace psgate::gateway::events {
namespace {

using broker::Definition;
using broker::Kind;

Parameters context_of(const Events& events, const Deed& deed) {
  constexpr std::size_t identity_width = 32, origin_width = 4;
  Parameters context;
  // What the gateway does on its own account has no user.
  context.add(ids::event_user_id, deed.user.empty() ? broker::entities::administrators : deed.user, widths::user)
      .add(ids::event_origin, static_cast<std::int64_t>(deed.origin))
      .add(ids::event_q_mgr, events.q_mgr().name);
  if (!deed.message) return context;
  const codec::Md& md = *deed.message;
  context.all.push_back({.type = codec::PcfType::byte_string,
                         .id = ids::event_accounting_token,
                         .strings = {codec::Bytes(codec::view_of(md.identity.accounting_token))}});
  context.add(ids::event_appl_identity, md.identity.appl_identity_data, identity_width)
      .add(ids::event_appl_type, md.put.appl_type)
      .add(ids::event_appl_name, md.put.appl_name, widths::appl_name)
      .add(ids::event_appl_origin, md.appl_origin_data, origin_width);
  return context;
}

void put_for(Events& events, Deed& deed, Event event) {
  if (deed.correl_id == codec::Id()) deed.correl_id = events.broker().next_id();
  event.correl_id = deed.correl_id;
  events.raise(std::move(event));
  events.flush();
}

// Its MQOT constant, or 0 if MQ has no configuration events for it.
std::int64_t reported_type_of(const Definition& object) {
  constexpr std::int64_t channel_rule = 1016, authority_record = 1022;
  if (kind_of(object) == Kind::channel_rule) return channel_rule;
  if (kind_of(object) == Kind::mediation) return mediation_type;
  const auto* queue = std::get_if<broker::QueueDefinition>(&object);
  if (queue != nullptr && queue->is_dynamic() && queue->lifetime == broker::Lifetime::temporary_dynamic) return 0;
  return kind_of(object) == Kind::authority ? authority_record : object_type_number(kind_of(object));
}

void add_record(Event& event, const broker::AuthorityDefinition& record) {
  codec::PcfParameter rights{.type = codec::PcfType::integer_list, .id = ids::authorization_list};
  for (int bit = 1; bit < std::numeric_limits<broker::Rights>::digits; ++bit) {
    if ((record.rights >> bit & 1) != 0) rights.integers.push_back(bit);
  }
  if (rights.integers.empty()) rights.integers.push_back(0);  // MQAUTH_NONE
  event.add(ids::auth_profile_name, record.profile)
      .add(ids::auth_rec_type, object_type_number(record.kind))
      .add(ids::entity_name, record.entity, 0)
      .add(ids::entity_type, static_cast<std::int64_t>(record.entity_type));
  event.all.push_back(std::move(rights));
}

// The first in each table is the object's name.
void add_attributes(Event& event, const Definition& object) {
  for (const broker::Attribute& attribute : attributes_of(kind_of(object))) {
    const bool is_hidden = attribute.access == broker::Access::secret || attribute.access == broker::Access::internal;
    const bool is_a_count = attribute.access == broker::Access::status && attribute.put != nullptr;
    if (attribute.selector == 0 || is_hidden || is_a_count || !attribute.applies_to(object)) continue;
    event.all.push_back(pcf_parameter_of(attribute, attribute.get(object)));
  }
}

// PCF has no numbers for a mediation's attributes, so each is a text: KEYWORD=value, once for each item of a list.
void add_mediation(Event& event, const Definition& object) {
  constexpr std::int32_t object_name = 3046;
  event.add(object_name, name_of(object));
  for (const broker::Attribute& attribute : attributes_of(Kind::mediation)) {
    if (!attribute.is_settable()) continue;
    const auto add = [&](const auto& item) {
      event.add(ids::command_mqsc, fmt::format("{}={}", attribute.keyword, item), 0);
    };
    const broker::Value value = attribute.get(object);
    if (const auto* list = std::get_if<std::vector<std::string>>(&value)) std::ranges::for_each(*list, add);
    if (const auto* text = std::get_if<std::string>(&value)) add(*text);
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      const auto word = std::ranges::find(attribute.syntax.words, *number, &broker::Word::value);
      word != attribute.syntax.words.end() ? add(word->text) : add(*number);
    }
  }
}

void report(Events& events, Deed& deed, Reason reason, const Definition& object, Event::Part part = {}) {
  const std::int64_t type = reported_type_of(object);
  if (type == 0) return;
  Event event(Category::configuration, reason);
  event.part = part;
  event.all = context_of(events, deed).all;
  event.add(ids::object_type, type);
  const auto* record = std::get_if<broker::AuthorityDefinition>(&object);
  record != nullptr ? add_record(event, *record) : add_attributes(event, object);
  if (type == mediation_type) add_mediation(event, object);
  put_for(events, deed, std::move(event));
}

}  // namespace

void object_changed(Events& events, Deed& deed, const Definition* before, const Definition* after) {
  const auto* former_q_mgr = std::get_if<broker::QueueManagerDefinition>(before);
  if (!events.q_mgr().configuration_events && (former_q_mgr == nullptr || !former_q_mgr->configuration_events)) return;
  const Definition& object = after != nullptr ? *after : *before;
  if (kind_of(object) == Kind::queue && name_of(object) == broker::names::configuration_events) return;
  if (before == nullptr) return report(events, deed, Reason::config_create_object, object);
  if (after == nullptr) return report(events, deed, Reason::config_delete_object, object);
  report(events, deed, Reason::config_change_object, *before, Event::Part::before);
  report(events, deed, Reason::config_change_object, *after, Event::Part::after);
}

void object_refreshed(Events& events, Deed& deed, const Definition& object) {
  report(events, deed, Reason::config_refresh_object, object);
}

void command_ran(Events& events, Deed& deed, Command command) {
  Parameters context = context_of(events, deed);
  context.add(ids::command, command.code);
  Event event(Category::command, command.is_mqsc ? Reason::command_mqsc : Reason::command_pcf);
  event.all = {{.type = codec::PcfType::group, .id = ids::command_context, .members = std::move(context.all)},
               {.type = codec::PcfType::group, .id = ids::command_data, .members = std::move(command.data.all)}};
  put_for(events, deed, std::move(event));
}

}  // namespace psgate::gateway::events
