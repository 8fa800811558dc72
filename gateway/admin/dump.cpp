// DUMP QMGR: the configuration as a script that makes it.
#include <fmt/ranges.h>

#include <algorithm>

#include "broker/objects/attributes.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/gates.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/admin/mqsc_text.hpp"
#include "gateway/admin/object_types.hpp"
#include "gateway/mediation/feed.hpp"

namespace psgate::gateway::admin {
namespace {

using broker::Definition;
using broker::Kind;

std::string start_of(std::string_view verb, const Definition& definition) {
  if (kind_of(definition) == Kind::queue_manager) return "ALTER QMGR";
  return fmt::format("{} {}({})", verb, object_type_of(definition).keyword, quote(name_of(definition)));
}

std::string as_command(const Definition& definition) {
  if (const auto* record = std::get_if<broker::AuthorityDefinition>(&definition)) return as_mqsc(*record);
  if (const auto* rule = std::get_if<broker::ChannelRuleDefinition>(&definition)) return as_mqsc(*rule);
  std::vector<std::string> lines{start_of("DEFINE", definition)};
  const auto* queue = std::get_if<broker::QueueDefinition>(&definition);
  for (const broker::Attribute& attribute : attributes_of(kind_of(definition))) {
    if (!attribute.is_settable() || !attribute.applies_to(definition)) continue;
    if (attribute.keyword == "QSGDISP" && queue->disposition == broker::Disposition::q_mgr) continue;
    if (attribute.keyword == "DEFTYPE" && queue->type != broker::QueueType::model) continue;  // MQ would refuse it.
    if (attribute.keyword == "DESTCORL" && std::get<broker::SubscriptionDefinition>(definition).sends_own_id())
      continue;
    lines.push_back(text_of({&attribute, attribute.get(definition)}, Spelling::script));
  }
  if (kind_of(definition) != Kind::queue_manager) lines.emplace_back("REPLACE");
  return fmt::to_string(fmt::join(lines, " +\n   "));
}

// An object as it is to be dumped; nothing if it has gone, or is an application's state and no configuration.
std::optional<Definition> configuration_of(const broker::Broker& broker, Kind kind, const std::string& name) {
  auto definition = broker.catalog().describe(kind, name);
  if (!definition) return std::nullopt;
  if (const auto* queue = std::get_if<broker::QueueDefinition>(&*definition); queue != nullptr && queue->is_dynamic()) {
    return std::nullopt;
  }
  if (auto* subscription = std::get_if<broker::SubscriptionDefinition>(&*definition)) {
    if (mediation::owner_of(broker, name) != nullptr) return std::nullopt;
    unjoin_topic_object(broker.catalog(), *subscription);
    if (subscription->destination_class == broker::DestinationClass::managed) subscription->destination.clear();
  }
  return std::move(*definition);
}

std::vector<std::string> names_of(const broker::Broker& broker, Kind kind) {
  if (kind == Kind::subscription) return broker.subscriptions().names_by_administrators();
  std::vector<std::string> names = broker.catalog().names_starting(kind, "");
  // The first user must be an administrator.
  const auto administrator = std::ranges::find_if(names, [&](const std::string& name) {
    return kind == Kind::user && broker.authorities().is_administrator({name, broker::Trust::authenticated});
  });
  if (administrator != names.end()) std::ranges::rotate(names.begin(), administrator, administrator + 1);
  return names;
}

// Opens the object's closed gates, and gives the commands that close them again.
std::vector<std::string> open_gates(Definition& object) {
  std::vector<std::string> closings;
  for (const Gate& gate : gates) {
    const broker::Attribute* attribute = find_attribute(gate.kind, gate.keyword);
    if (kind_of(object) != gate.kind || attribute->get(object) != Value(gate.closed)) continue;
    closings.push_back(start_of("ALTER", object) + " " + text_of({attribute, gate.closed}));
    attribute->put(object, gate.open);
  }
  return closings;
}

}  // namespace

Result<Reply> dump_configuration(Request& request) {
  PSGATE_CHECK(request.check_all_taken());
  PSGATE_CHECK(request.check_administrator("dump the configuration"));
  struct Item {
    Kind kind;
    std::string name;
    bool closes = false;  // It stands for the commands that close the object's gates.
  };
  std::vector<Item> items;
  for (const Kind kind :
       {Kind::user, Kind::authority, Kind::queue_manager, Kind::queue, Kind::namelist, Kind::process, Kind::channel,
        Kind::channel_rule, Kind::link, Kind::topic, Kind::subscription, Kind::mediation}) {
    for (std::string& name : names_of(request.broker(), kind)) items.push_back({kind, std::move(name)});
  }
  const bool has_subscriptions = items.back().kind == Kind::subscription || items.back().kind == Kind::mediation;
  for (const Kind kind : has_subscriptions ? std::vector{Kind::queue_manager, Kind::topic} : std::vector<Kind>()) {
    for (std::string& name : names_of(request.broker(), kind)) items.push_back({kind, std::move(name), true});
  }
  Reply reply{.count = items.size()};
  reply.row = [&broker = request.broker(), items = std::move(items),
               has_subscriptions](std::size_t index) -> std::optional<Row> {
    const auto& [kind, name, closes] = items[index];
    std::optional<Definition> object = configuration_of(broker, kind, name);
    if (!object) return std::nullopt;
    const std::vector<std::string> closings = has_subscriptions ? open_gates(*object) : std::vector<std::string>();
    if (!closes) return Row{.text = as_command(*object)};
    return closings.empty() ? std::nullopt : std::optional(Row{.text = fmt::to_string(fmt::join(closings, "\n"))});
  };

  return reply;
}

}  // namespace psgate::gateway::admin
