// DISPLAY of objects, from the attribute tables.
#include <algorithm>

#include "broker/objects/attributes.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/display.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/admin/object_types.hpp"
#include "gateway/mqi/absent_attributes.hpp"

namespace psgate::gateway::admin {
namespace {

using broker::Access;
using broker::Attribute;
using broker::Kind;

bool is_shown(const Attribute& attribute) {
  return attribute.access != Access::internal && attribute.access != Access::secret;
}

Row row_of(const broker::Definition& definition) {
  Row row;
  for (const Attribute& attribute : attributes_of(kind_of(definition))) {
    if (is_shown(attribute) && attribute.applies_to(definition))
      row.fields.push_back({&attribute, attribute.get(definition)});
  }
  return row;
}

// The attributes that a PCF request names and psgate lacks. They have the values that MQINQ gives.
class AbsentAttributes {
 public:
  AbsentAttributes(const Request& request, Kind kind) {
    const broker::Definition any = broker::blank_definition(kind);
    for (const Term& term : request.rest) {
      if (term.selector == 0 || term.typed || find_attribute(kind, term.selector) != nullptr) continue;
      const auto absent = inquire_absent(any, term.selector);
      if (absent)
        columns_.try_emplace(term.selector,
                             Column{{}, term.selector, broker::syntax::text(static_cast<std::int64_t>(absent->width))});
    }
  }

  [[nodiscard]] Row added_to(Row row, const broker::Definition& definition) const {
    for (const auto& [selector, column] : columns_) {
      auto absent = inquire_absent(definition, selector);
      if (absent && absent->applies) row.fields.push_back({&column, std::move(absent->value)});
    }
    return row;
  }

 private:
  std::map<std::int32_t, Column> columns_;
};

Result<Reply> present(const Request& request, const ObjectType& type, bool is_generic, Reply listing) {
  Layout layout{{}, type.keys, !is_generic};
  for (const Attribute& attribute : attributes_of(type.kind)) {
    if (is_shown(attribute)) layout.columns.push_back(&attribute);
  }
  listing.heading = type.headings.displayed;
  const Reason none = type.kind == Kind::subscription ? Reason::no_subscription : Reason::unknown_object_name;
  listing.if_no_rows = fault(request.object, none, "no {} matches", noun_of(type.kind)).value();
  return narrow(request, layout, std::move(listing));
}

Result<Reply> display_subscriptions(Request& request, const ObjectType& type) {
  PSGATE_TRY(const Subscriptions found, find_subscriptions(request));
  Reply listing{.count = found.numbers.size()};
  listing.row = [&broker = request.broker(), caller = request.caller.principal, found](std::size_t index) {
    const broker::Subscription* one = found.at(index, broker, caller);
    if (one == nullptr) return std::optional<Row>();
    broker::SubscriptionDefinition shown = broker.catalog().describe(one->definition());
    shown.correl_id = broker.subscriptions().correl_id_of(*one);
    return std::optional(row_of(shown));
  };
  return present(request, type, found.is_generic, std::move(listing));
}

}  // namespace

Result<Reply> display_objects(Request& request) {
  const ObjectType& type = *find_object_type(request.object.keyword);
  if (type.kind == Kind::subscription) return display_subscriptions(request, type);
  const auto asks_for_cluster = [](const Term& term) {
    return term.keyword == "TYPE" && single_value(term) == "CLUSTER";
  };
  if (type.kind == Kind::topic && std::ranges::any_of(request.rest, asks_for_cluster))
    return display_cluster_topics(request);
  if (type.kind == Kind::user || type.kind == Kind::link)
    PSGATE_CHECK(request.check_administrator("see users and links"));
  if (type.kind == Kind::mediation) PSGATE_CHECK(request.check_administrator("see mediations"));
  const broker::Broker& broker = request.broker();
  PSGATE_TRY(std::string name,
             type.kind == Kind::queue_manager ? broker.catalog().queue_manager().name : request.name());
  const NamePattern pattern(name);
  if (!pattern.is_generic()) PSGATE_CHECK(request.check(type.kind, name, broker::rights::dsp));

  auto names = pattern.is_generic() ? broker.catalog().names_starting(type.kind, pattern.start()) : std::vector{name};
  Reply listing{.count = names.size()};
  listing.row = [asker = Request{request.gateway, request.caller}, &type, names = std::move(names),
                 absent = std::make_shared<const AbsentAttributes>(request, type.kind)](std::size_t index) {
    const auto definition = asker.broker().catalog().describe(type.kind, names[index]);
    const bool is_wanted = definition && (!type.queue_type || &object_type_of(*definition) == &type) &&
                           asker.check(type.kind, names[index], broker::rights::dsp);
    return is_wanted ? std::optional(absent->added_to(row_of(*definition), *definition)) : std::nullopt;
  };
  return present(request, type, pattern.is_generic(), std::move(listing));
}

}  // namespace psgate::gateway::admin
