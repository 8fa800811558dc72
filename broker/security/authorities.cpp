#include "broker/security/authorities.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "broker/core.hpp"
#include "broker/objects/attributes.hpp"
#include "broker/queues/routing.hpp"
#include "broker/security/profile.hpp"

namespace psgate::broker {
namespace {

// An entity's generic profiles stand together, so that its plain ones need no search.
std::string key_start(Kind kind, EntityType type, std::string_view entity, bool generic) {
  return fmt::format("{}\n{}{}\n{}", noun_of(kind), type == EntityType::group ? 'g' : 'p', entity, generic ? '*' : '=');
}

Status require(const Principal& who, Rights held, Rights needed, std::string_view noun, std::string_view name) {
  if ((needed & ~held) == 0) return {};
  return fail(Reason::not_authorized, "user '{}' lacks +{} on {} {}", who.user,
              fmt::join(names_of(needed & ~held), " +"), noun, name);
}

// Each right of context includes the lesser ones.
Rights with_implied(Rights held) {
  using namespace rights;
  if ((held & setall) != 0) held |= context;
  return (held & context) != 0 ? held | passid : held;
}

}  // namespace

std::string key_of(const AuthorityDefinition& record) {
  return key_start(record.kind, record.entity_type, record.entity, is_generic(record.profile)) + record.profile;
}

std::vector<std::string> names_of(Rights rights) {
  std::vector<std::string> names;
  for (const std::string_view name : rights::names) {
    rights >>= 1;
    if ((rights & 1) != 0) names.emplace_back(name);
  }
  return names;
}

bool Authorities::has_users() const { return !core_.catalog.all<UserDefinition>().empty(); }

const std::vector<std::string>& Authorities::groups_of(const Principal& who) const {
  static const std::vector<std::string> none;
  const auto* user = core_.catalog.find<UserDefinition>(who.user);
  return user != nullptr ? user->groups : none;
}

bool Authorities::is_administrator(const Principal& who) const {
  return who.trust == Trust::unchecked || who.user == entities::administrators ||
         std::ranges::count(groups_of(who), entities::administrators) > 0;
}

const AuthorityDefinition* Authorities::record_of(EntityType type, std::string_view entity, Kind kind,
                                                  std::string_view name) const {
  const auto& records = core_.catalog.all<AuthorityDefinition>();
  if (kind == Kind::queue_manager) name = own_profile;
  if (const auto plain = records.find(key_start(kind, type, entity, false).append(name)); plain != records.end()) {
    return &plain->second;
  }
  if (name == class_profile) return nullptr;  // It is no name, so `*` does not match it.
  const std::string start = key_start(kind, type, entity, true);
  const AuthorityDefinition* best = nullptr;
  for (auto next = records.lower_bound(start); next != records.end() && next->first.starts_with(start); ++next) {
    const AuthorityDefinition& record = next->second;
    if (!profile_matches(record.profile, name)) continue;
    if (best == nullptr || is_more_specific(record.profile, best->profile)) best = &record;
  }
  return best;
}

std::vector<const AuthorityDefinition*> Authorities::records_of(const Principal& who, Kind kind,
                                                                std::string_view name) const {
  std::vector<const AuthorityDefinition*> records;
  const auto add = [&](EntityType type, std::string_view entity) {
    if (const AuthorityDefinition* record = record_of(type, entity, kind, name)) records.push_back(record);
  };
  add(EntityType::principal, who.user);
  for (const std::string& group : groups_of(who)) add(EntityType::group, group);
  if (who.trust == Trust::authenticated) add(EntityType::group, entities::authenticated);
  add(EntityType::group, entities::everyone);
  add(EntityType::group, entities::nobody);
  return records;
}

Rights Authorities::rights_of(const Principal& who, Kind kind, std::string_view name) const {
  if (is_administrator(who)) return rights::all | rights::crt;
  Rights held = 0;
  for (const AuthorityDefinition* record : records_of(who, kind, name)) held |= record->rights;
  return held;
}

Status Authorities::check(const Principal& who, Kind kind, std::string_view name, Rights needed) const {
  Rights held = rights_of(who, kind, name);
  if ((needed & ~held & rights::crt) != 0) held |= rights_of(who, kind, class_profile) & rights::crt;
  return require(who, with_implied(held), needed, noun_of(kind),
                 kind == Kind::queue_manager ? core_.catalog.queue_manager().name : name);
}

Status Authorities::check_queue(const Principal& who, const QueueDefinition& queue, Rights needed) const {
  using namespace rights;
  if (!queue.creator.empty() && queue.creator == who.user)
    needed &= ~(get | put | browse | inq | set | dsp | clr | dlt);
  return check(who, Kind::queue, queue.name, needed);
}

Status Authorities::check_pattern(const Principal& who, const Pattern& pattern, Rights needed) const {
  return is_administrator(who) ? Status() : check_topic(who, pattern.subtree(), needed);
}

Status Authorities::check_topic(const Principal& who, std::string_view topic, Rights needed) const {
  if (is_administrator(who)) return {};
  const auto ancestors = core_.topics.ancestors(topic);
  Rights held = 0;
  for (const TopicDefinition* ancestor : ancestors) {
    held |= rights_of(who, Kind::topic, ancestor->name);
    if ((needed & ~held) == 0) return {};
  }
  return require(
      who, held, needed, "topic",
      fmt::format("{}{}, for '{}'", ancestors.front()->name, ancestors.size() > 1 ? " or above" : "", topic));
}

Status Authorities::check_destination(const Principal& who, const Address& address) const {
  if (is_administrator(who)) return {};
  const auto route = resolve(core_.catalog, address);
  return route ? check_queue(who, route->named->definition(), rights::put) : Status();
}

Status Authorities::check_administrator(const Principal& who, std::string_view deed) const {
  if (is_administrator(who)) return {};
  return fail(Reason::not_authorized, "user '{}' is not in group {}, which alone may {}", who.user,
              entities::administrators, deed);
}

}  // namespace psgate::broker
