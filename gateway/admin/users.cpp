#include "gateway/admin/users.hpp"

#include "gateway/admin/audit.hpp"
#include "gateway/mqi/application.hpp"

namespace psgate::gateway::admin {

std::string lock_out_by(const Request& request, const broker::Definition& object, bool stays) {
  const auto* user = std::get_if<broker::UserDefinition>(&object);
  if (user == nullptr) return {};
  const auto& users = request.broker().catalog().all<broker::UserDefinition>();
  if (!stays && users.size() == 1) {
    return "without its last user, the gateway lets every caller on this host do everything, and refuses other hosts "
           "unless it has --allow-anonymous";
  }
  const bool by_http = request.caller.deed.origin == events::Origin::http;
  const auto is_administrator = [](const broker::UserDefinition& one) {
    return std::ranges::count(one.groups, broker::entities::administrators) > 0;
  };
  const auto has_colon = [](const broker::UserDefinition& one) { return one.name.find(':') != std::string::npos; };
  const auto can_administer = [&](const broker::UserDefinition& one) {
    if (by_http) return is_administrator(one) && !one.password_hash.empty() && !has_colon(one);
    return is_administrator(one) && (!one.password_hash.empty() || !one.peer_name.empty());
  };
  bool could = users.empty(), can = stays && can_administer(*user), any_remains = stays && is_administrator(*user);
  for (const auto& [name, other] : users) {
    could = could || can_administer(other);
    can = can || (name != user->name && can_administer(other));
    any_remains = any_remains || (name != user->name && is_administrator(other));
  }
  if (!could || can || !any_remains) return {};  // The catalog refuses the last.
  if (by_http && stays && has_colon(*user))
    return "a user with a colon in its name cannot sign in over HTTP, so nobody could administer the gateway here";
  return "with no password for any user in group mqm, nobody can sign in to administer the gateway; `psgate user` sets "
         "one, and with --data it does so while the gateway is stopped";
}

Result<std::vector<std::string>> heed_lock_out(const Request& request, const broker::Definition& object, bool stays,
                                               bool is_forced) {
  const std::string danger = lock_out_by(request, object, stays);
  if (danger.empty()) return {};
  if (is_forced || request.caller.deed.origin != events::Origin::http) return std::vector{"warning: " + danger};
  return fault(request.object, Reason::attr_value_error, "{}. Say FORCE to do it all the same", danger);
}

std::vector<std::string> records_of_user(const broker::Catalog& catalog, const std::string& user) {
  std::vector<std::string> keys;
  for (const auto& [key, record] : catalog.all<broker::AuthorityDefinition>()) {
    if (record.entity_type == broker::EntityType::principal && record.entity == user) keys.push_back(key);
  }
  return keys;
}

Status forget_user(Request& request, const std::string& user) {
  for (const std::string& key : records_of_user(request.broker().catalog(), user)) {
    PSGATE_CHECK(remove_and_report(request, broker::Kind::authority, key));
  }
  request.gateway.applications.cut_off("its user was deleted", [&](const Application& application) {
    return application.user() == user && application.session.id() != request.caller.session;
  });
  return {};
}

}  // namespace psgate::gateway::admin
