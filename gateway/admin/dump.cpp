// DUMP QMGR: the configuration as a script that makes it.
#include <fmt/ranges.h>

#include <algorithm>

#include "broker/objects/attributes.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/admin/mqsc_text.hpp"
#include "gateway/admin/object_types.hpp"

namespace psgate::gateway::admin {
namespace {

using broker::Definition;
using broker::Kind;

// A setting that would refuse the subscriptions, and so is made after them.
struct Gate {
  Kind kind;
  std::string_view keyword;
  std::int64_t closed, open;
};
constexpr Gate gates[] = {
    {Kind::queue_manager, "PSMODE", 0, 2}, {Kind::topic, "SUB", 1, 2}, {Kind::topic, "DURSUB", 2, 1}};

std::string start_of(std::string_view verb, const Definition& definition) {
  if (kind_of(definition) == Kind::queue_manager) return "ALTER QMGR";
  return fmt::format("{} {}({})", verb, object_type_of(definition).keyword, quote(name_of(definition)));
}

std::string as_command(const Definition& definition) {
  if (const auto* record = std::get_if<broker::AuthorityDefinition>(&definition)) return as_mqsc(*record);
  std::vector<std::string> lines{start_of("DEFINE", definition)};
  const auto* queue = std::get_if<broker::QueueDefinition>(&definition);
  for (const broker::Attribute& attribute : attributes_of(kind_of(definition))) {
    if (!attribute.is_settable() || !attribute.applies_to(definition)) continue;
    if (attribute.keyword == "DEFTYPE" && queue->type != broker::QueueType::model) continue;  // MQ would refuse it.
    lines.push_back(text_of({&attribute, attribute.get(definition)}, Spelling::script));
  }
  if (kind_of(definition) != Kind::queue_manager) lines.emplace_back("REPLACE");
  return fmt::to_string(fmt::join(lines, " +\n   "));
}

// Those that applications made are their state, and no configuration.
std::vector<Definition> subscriptions_of(const broker::Broker& broker) {
  std::vector<Definition> found;
  for (const auto& [number, subscription] : broker.subscriptions.all()) {
    if (subscription.definition.type != broker::SubscriptionType::admin) continue;
    broker::SubscriptionDefinition copy = subscription.definition;
    unjoin_topic_object(broker.catalog, copy);
    if (copy.destination_class == broker::DestinationClass::managed) copy.destination.clear();
    found.emplace_back(std::move(copy));
  }
  std::ranges::sort(found, {}, broker::name_of);
  return found;
}

std::vector<Definition> objects_of(const broker::Broker& broker, Kind kind) {
  if (kind == Kind::subscription) return subscriptions_of(broker);
  std::vector<Definition> found;
  for (const std::string& name : broker.catalog.names_starting(kind, "")) {
    Definition definition = *broker.catalog.describe(kind, name);
    const auto* queue = std::get_if<broker::QueueDefinition>(&definition);
    if (queue == nullptr || !queue->is_dynamic()) found.push_back(std::move(definition));
  }
  // The first user must be an administrator.
  const auto administrator = std::ranges::find_if(found, [&](const Definition& one) {
    return kind == Kind::user && broker.authorities.is_administrator({name_of(one), broker::Trust::authenticated});
  });
  if (administrator != found.end()) std::ranges::rotate(found.begin(), administrator, administrator + 1);
  return found;
}

}  // namespace

Result<Reply> dump_configuration(Request& request) {
  PSGATE_CHECK(request.check_all_taken());
  PSGATE_CHECK(request.check_administrator("dump the configuration"));
  std::vector<Definition> objects;
  for (const Kind kind : {Kind::user, Kind::authority, Kind::queue_manager, Kind::queue, Kind::namelist, Kind::process,
                          Kind::channel, Kind::link, Kind::topic, Kind::subscription}) {
    std::ranges::move(objects_of(request.broker(), kind), std::back_inserter(objects));
  }
  std::vector<std::string> closings;
  for (Definition& object : objects) {
    for (const Gate& gate : gates) {
      const broker::Attribute* attribute = find_attribute(gate.kind, gate.keyword);
      if (kind_of(objects.back()) != Kind::subscription || kind_of(object) != gate.kind ||
          attribute->get(object) != Value(gate.closed))
        continue;
      closings.push_back(start_of("ALTER", object) + " " + text_of({attribute, gate.closed}));
      attribute->put(object, gate.open);
    }
  }
  Reply reply{.count = objects.size() + closings.size()};
  reply.row = [objects = std::move(objects), closings = std::move(closings)](std::size_t index) {
    return Row{.text = index < objects.size() ? as_command(objects[index]) : closings[index - objects.size()]};
  };
  return reply;
}

}  // namespace psgate::gateway::admin
