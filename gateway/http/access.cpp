// Who the caller is, and what a user may do.
#include "broker/objects/attributes.hpp"
#include "broker/queues/routing.hpp"
#include "gateway/admin/grants.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/http/api.hpp"

namespace psgate::gateway::http {
namespace {

struct Guarded {
  broker::Kind kind;
  std::string name;
};

Result<Guarded> guarded_object_of(const Call& call) {
  const std::string type = call.request.parameter("type");
  std::string name = call.request.parameter("name");
  const auto* found = std::ranges::find(admin::guarded_kinds, type, &std::pair<std::string_view, broker::Kind>::first);
  if (found == std::end(admin::guarded_kinds))
    return fail(Reason::object_type_error, "{} has no authority records", codec::quoted(type));
  // A topic string has the rights of the nearest object.
  if (found->second == broker::Kind::topic && call.broker().catalog().find_topic(name) == nullptr)
    name = call.broker().topics().ancestors(name).front()->name;
  if (found->second == broker::Kind::queue_manager) name = call.broker().catalog().queue_manager().name;
  if (!broker::is_valid_name(name))
    return fail(Reason::object_name_error, "{} is no object's name", codec::quoted(name));
  return Guarded{found->second, std::move(name)};
}

// By the very checks that an application meets.
bool has_right(const broker::Broker& broker, const broker::Principal& who, const Guarded& object,
               broker::Rights right) {
  const broker::Authorities& authorities = broker.authorities();
  if (const auto queue = object.kind == broker::Kind::queue ? broker.catalog().queue(object.name) : nullptr)
    return authorities.check_queue(who, queue->definition(), right).has_value();
  const auto* topic = object.kind == broker::Kind::topic ? broker.catalog().find_topic(object.name) : nullptr;
  return authorities.check(who, object.kind, object.name, right) ||
         (topic != nullptr && (right & (broker::rights::crt | broker::rights::chg | broker::rights::dlt)) == 0 &&
          authorities.check_topic(who, topic->topic_string, right));
}

json::object record_as_shown(const broker::AuthorityDefinition& record) {
  return {{"PROFILE", record.profile},
          {"ENTITY", text(record.entity)},
          {"ENTTYPE", record.entity_type == broker::EntityType::group ? "GROUP" : "PRINCIPAL"}};
}

}  // namespace

Result<json::value> describe_session(const Call& call) {
  const broker::QueueManagerDefinition& q_mgr = call.broker().catalog().queue_manager();
  const auto dead_letters = broker::resolve(call.broker().catalog(), {q_mgr.dead_letter_queue});
  return json::object{
      {"user", text(call.who.user)},
      {"is_signed_in", call.who.trust == broker::Trust::authenticated},
      {"has_users", call.broker().authorities().has_users()},
      {"qmgr", q_mgr.name},
      {"group", q_mgr.group},
      {"dead_letter_queue", dead_letters && dead_letters->target && !dead_letters->remote ? dead_letters->target->name()
                                                                                          : q_mgr.dead_letter_queue}};
}

// The queues that DISPLAY hides from the caller, although it may browse them.
Status list_browsable(const Call& call, const Done& done) {
  constexpr std::size_t most = 1000;
  const broker::Broker& broker = call.broker();
  auto names = broker.authorities().is_administrator(call.who)
                   ? std::vector<std::string>()
                   : broker.catalog().names_starting(broker::Kind::queue, "");
  step_until_done(
      broker.scheduler(), nullptr,
      [&broker, who = call.who, names = std::move(names), next = std::size_t{0}, rows = json::array(), done]() mutable {
        if (next == names.size() || rows.size() == most) return done(json::object{{"rows", std::move(rows)}}), true;
        const broker::QueueView queue = broker.catalog().queue(names[next++]);
        if (!queue || queue->definition().type != broker::QueueType::local) return false;
        const Guarded object{broker::Kind::queue, queue->name()};
        if (has_right(broker, who, object, broker::rights::browse) &&
            !has_right(broker, who, object, broker::rights::dsp)) {
          rows.push_back(json::object{{"QUEUE", queue->name()}, {"CURDEPTH", queue->depth()}});
        }
        return false;
      });
  return {};
}

Result<json::value> show_rights(const Call& call) {
  const broker::Broker& broker = call.broker();
  const std::string user = call.request.parameter("user");
  if (user != call.who.user)
    PSGATE_CHECK(broker.authorities().check_administrator(call.who, "see another's authority"));
  PSGATE_TRY(const Guarded object, guarded_object_of(call));
  const broker::Principal who = admin::principal_named(broker.catalog(), user);
  const auto on_object = admin::records_in_effect(broker, who, object.kind, object.name);
  const auto on_class = broker.authorities().records_of(who, object.kind, broker::class_profile);
  json::array rows;
  for (broker::Rights right = 1; right != 0; right <<= 1) {
    if ((admin::applicable_to(object.kind) & right) == 0) continue;
    auto records = on_object;
    if (right == broker::rights::crt) records.insert(records.end(), on_class.begin(), on_class.end());
    const bool is_held = has_right(broker, who, object, right);
    json::array givers;
    for (const broker::AuthorityDefinition* record : records) {
      if (is_held && (record->rights & right) != 0) givers.push_back(record_as_shown(*record));
    }
    rows.push_back(
        json::object{{"right", broker::names_of(right).front()}, {"is_held", is_held}, {"records", std::move(givers)}});
  }
  return json::object{{"object", object.name},
                      {"is_user", who.trust == broker::Trust::authenticated},
                      {"is_administrator", broker.authorities().is_administrator(who)},
                      {"rows", std::move(rows)}};
}

}  // namespace psgate::gateway::http
