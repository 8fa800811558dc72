// SET, DELETE and DISPLAY AUTHREC, and DISPLAY ENTAUTH.
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "broker/objects/attributes.hpp"
#include "broker/security/profile.hpp"
#include "codec/text.hpp"
#include "gateway/admin/audit.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/display.hpp"
#include "gateway/admin/grants.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/admin/object_types.hpp"

namespace psgate::gateway::admin {
namespace {

using namespace broker::syntax;
using broker::AuthorityDefinition;
using broker::EntityType;
using broker::Kind;
using broker::Rights;
using Texts = std::vector<std::string>;
namespace rights = broker::rights;

broker::Syntax object_types_syntax() {
  broker::Syntax syntax = choice({});
  for (const auto& [keyword, kind] : guarded_kinds) syntax.words.push_back({keyword, object_type_number(kind)});
  syntax.words.push_back({"ALL", 1001});
  return syntax;
}

const broker::Syntax& rights_syntax() {
  static const Texts keywords = [] {
    Texts upper;
    for (const std::string_view right : rights::names) upper.push_back(boost::to_upper_copy(std::string(right)));
    return upper;
  }();
  static const broker::Syntax syntax = [] {
    broker::Syntax made{Form::choices, 0, 0, {{"NONE", 0}, {"ALL", -1}, {"ALLADM", -2}, {"ALLMQI", -3}}};
    for (std::size_t index = 0; index < keywords.size(); ++index)
      made.words.push_back({keywords[index], static_cast<std::int64_t>(index) + 1});
    return made;
  }();
  return syntax;
}

Result<Rights> take_rights(Request& request, std::string_view keyword, std::int32_t selector, Kind kind) {
  PSGATE_TRY(const Texts words, request.take<Texts>({keyword, selector, rights_syntax()}, {}));
  Rights total = 0;
  for (const std::string& word : words) {
    const std::int64_t number = std::ranges::find(rights_syntax().words, word, &broker::Word::text)->value;
    constexpr Rights groups[] = {0, rights::all, rights::all_admin, rights::all_mqi};
    const Rights named = number > 0 ? Rights{1} << number : groups[-number] & applicable_to(kind);
    if ((named & ~applicable_to(kind)) != 0)
      return fault(request.object, Reason::auth_value_error, "{} does not apply to a {}", word, noun_of(kind));
    total |= named;
  }
  return total;
}

Texts keywords_of(Rights held) {
  Texts keywords = broker::names_of(held);
  for (std::string& keyword : keywords) boost::to_upper(keyword);
  return keywords.empty() ? Texts{"NONE"} : keywords;
}

struct Entity {
  EntityType type;
  std::string name;
};

// Which records a command is about. For DISPLAY, any part may be missing.
struct Scope {
  std::optional<Kind> kind;
  std::string profile;
  std::vector<Entity> entities;

  [[nodiscard]] AuthorityDefinition record_for(const Entity& entity) const {
    AuthorityDefinition record{.kind = *kind, .profile = profile, .entity = entity.name, .entity_type = entity.type};
    record.name = key_of(record);
    return record;
  }
};

Result<Scope> take_scope(Request& request, const Column& profile) {
  Scope scope;
  PSGATE_TRY(const std::int64_t type, request.take<std::int64_t>({"OBJTYPE", 1016, object_types_syntax()}, 0));
  for (const auto& [keyword, kind] : guarded_kinds) {
    if (object_type_number(kind) == type) scope.kind = kind;
  }
  PSGATE_TRY(scope.profile, request.take<std::string>(profile, ""));
  if (scope.kind == Kind::queue_manager && scope.profile != broker::class_profile) scope.profile = broker::own_profile;
  PSGATE_TRY(const Texts principals, request.take<Texts>({"PRINCIPAL", 3065, texts(64)}, {}));
  PSGATE_TRY(const Texts groups, request.take<Texts>({"GROUP", 3066, texts(64)}, {}));
  for (const std::string& user : principals) scope.entities.push_back({EntityType::principal, user});
  for (const std::string& group : groups) scope.entities.push_back({EntityType::group, group});
  // PCF's inquiries name one entity, and its type apart.
  PSGATE_TRY(const std::string entity, request.take<std::string>({"", 3068, text(64)}, ""));
  PSGATE_TRY(const std::int64_t entity_type, request.take<std::int64_t>({"", 1118, choice({{"", 1}, {"", 2}})}, 1));
  if (!entity.empty()) scope.entities.push_back({static_cast<EntityType>(entity_type), entity});
  constexpr std::int64_t name_as_wildcard = 0x40;
  PSGATE_TRY(const std::int64_t options, request.take<std::int64_t>({"", 1228, number()}, 0));
  if ((options & name_as_wildcard) != 0 && scope.profile == "*") scope.profile.clear();
  PSGATE_CHECK(request.check_administrator("see or change authority"));
  return scope;
}

Status check_complete(const Request& request, const Scope& scope) {
  const Term& term = request.object;
  if (!scope.kind) return fault(term, Reason::object_type_missing, "OBJTYPE is missing");
  if (scope.entities.empty()) return fault(term, Reason::entity_name_missing, "PRINCIPAL or GROUP is missing");
  for (const Entity& entity : scope.entities) {
    if (!broker::is_valid_entity(entity.name))
      return fault(term, Reason::unknown_entity, "{} is not a name of 1 to 64 bytes", codec::quoted(entity.name));
  }
  if (scope.profile == broker::class_profile || broker::is_valid_profile(scope.profile)) return {};
  return fault(term, Reason::profile_name_error,
               "a profile is a name, with perhaps ?, * and one ** between dots, unlike {}",
               codec::quoted(scope.profile));
}

Result<Scope> take_whole_scope(Request& request) {
  PSGATE_TRY(Scope scope, take_scope(request, {"PROFILE", 3067, text(48)}));
  if (boost::to_lower_copy(scope.profile) == broker::class_profile) scope.profile = broker::class_profile;
  return check_complete(request, scope).map([&] { return std::move(scope); });
}

void add_groups(const broker::Catalog& catalog, std::vector<Entity>& entities) {
  std::set<std::string> groups;
  for (const Entity& entity : entities) {
    const auto* user = catalog.find<broker::UserDefinition>(entity.name);
    if (entity.type == EntityType::principal && user != nullptr)
      groups.insert(user->groups.begin(), user->groups.end());
  }
  for (const std::string& group : groups) entities.push_back({EntityType::group, group});
}

// clang-format off
Cells<AuthorityDefinition> record_cells(const Column& profile) {
  using Subject = AuthorityDefinition;
  return {{profile, PSGATE_CELL(it.profile)},
          {{"ENTITY",   3068, text(64)},                                PSGATE_CELL(it.entity)},
          {{"ENTTYPE",  1118, choice({{"PRINCIPAL", 1}, {"GROUP", 2}})}, PSGATE_CELL(it.entity_type)},
          {{"OBJTYPE",  1016, object_types_syntax()},                   PSGATE_CELL(object_type_number(it.kind))},
          {{"AUTHLIST", 1115, rights_syntax()},                         PSGATE_CELL(keywords_of(it.rights))}};
}
// clang-format on

}  // namespace

Result<Reply> set_authority(Request& request) {
  PSGATE_TRY(const Scope scope, take_whole_scope(request));
  PSGATE_TRY(const Rights added, take_rights(request, "AUTHADD", 1116, *scope.kind));
  PSGATE_TRY(const Rights removed, take_rights(request, "AUTHRMV", 1117, *scope.kind));
  PSGATE_TRY(const std::int64_t inherits, request.take<std::int64_t>({"INHERIT", 0, no_yes()}, 0));
  PSGATE_CHECK(request.check_all_taken());
  Reply reply{"AMQ8862: WebSphere MQ authority record set."};
  const auto is_administrators = [](const Entity& entity) {
    return entity.name.substr(0, entity.name.find('@')) == broker::entities::administrators;
  };
  if (std::ranges::all_of(scope.entities, is_administrators)) {
    if (removed != 0 && added == 0) reply.notes.emplace_back("nothing changed, since mqm may do everything");
    return reply;
  }
  bool has_changed = false;
  for (const Entity& entity : scope.entities) {
    const Grant grant(request.broker(), scope.record_for(entity), {added, removed, inherits != 0});
    if (grant.is_needed()) PSGATE_CHECK(at(request.object, save_and_report(request, grant.record())));
    has_changed = has_changed || grant.is_needed();
    std::ranges::move(grant.remarks(), std::back_inserter(reply.notes));
  }
  if (!has_changed) reply.heading = {};
  if (!request.authorities().has_users())
    reply.notes.emplace_back("until there is a user, this binds only channels with an MCAUSER");
  return reply;
}

Result<Reply> delete_authority(Request& request) {
  PSGATE_TRY(const Scope scope, take_whole_scope(request));
  PSGATE_TRY(const bool may_be_gone, request.take_ignore_state());
  PSGATE_CHECK(request.check_all_taken());
  for (const Entity& entity : scope.entities) {
    if (remove_and_report(request, Kind::authority, scope.record_for(entity).name) || may_be_gone) continue;
    return fault(request.object, Reason::none_found, "{} has no record with profile {}", codec::quoted(entity.name),
                 scope.profile);
  }
  return Reply{"AMQ8863: WebSphere MQ authority record deleted."};
}

Result<Reply> display_authority(Request& request) {
  static const auto cells = record_cells({"PROFILE", 3067, text(48)});
  constexpr std::int64_t by_profile = 0, exactly = 1, by_membership = 2;
  const Column matches{"MATCH", 0,
                       choice({{"PROFILE", by_profile}, {"EXACT", exactly}, {"MEMBERSHIP", by_membership}})};
  PSGATE_TRY(const std::int64_t match, request.take(matches, by_profile));
  PSGATE_TRY(Scope scope, take_scope(request, cells.front()));
  if (match == by_membership) add_groups(request.broker().catalog(), scope.entities);
  std::vector<Row> rows;
  for (const auto& [key, record] : request.broker().catalog().all<AuthorityDefinition>()) {
    const auto is_its = [&record = record](const Entity& entity) {
      return entity.type == record.entity_type && entity.name == record.entity;
    };
    const bool covers = scope.profile.empty() || scope.profile == record.profile ||
                        (match != exactly && !broker::is_generic(scope.profile) &&
                         broker::profile_matches(record.profile, scope.profile));
    if (covers && scope.kind.value_or(record.kind) == record.kind &&
        (scope.entities.empty() || std::ranges::any_of(scope.entities, is_its))) {
      rows.push_back(row_of(cells, record));
    }
  }
  return narrow(request, {columns_of(cells), "PROFILE ENTITY ENTTYPE OBJTYPE", true},
                listing_of("AMQ8864: Display authority record details.", std::move(rows),
                           fault(request.object, Reason::none_found, "no authority record matches").value()));
}

// What a user can do in the end, through all its groups; or what one group adds.
Result<Reply> display_entity_authority(Request& request) {
  static const auto cells = record_cells({"OBJNAME", 3046, text(48)});
  PSGATE_TRY(const Scope scope, take_scope(request, cells.front()));
  PSGATE_CHECK(check_complete(request, scope));
  const broker::Authorities& authorities = request.authorities();
  std::vector<Row> rows;
  for (const Entity& entity : scope.entities) {
    AuthorityDefinition record = scope.record_for(entity);
    const broker::Principal user = principal_named(request.broker().catalog(), entity.name);
    const bool is_user = entity.type == EntityType::principal || entity.name == broker::entities::administrators;
    const auto* own = authorities.record_of(entity.type, entity.name, record.kind, scope.profile);
    if (own != nullptr) record.rights = own->rights;
    if (is_user) record.rights = authorities.rights_of(user, record.kind, scope.profile);
    record.rights &= applicable_to(record.kind);
    rows.push_back(row_of(cells, record));
  }
  return narrow(request, {columns_of(cells), "OBJNAME ENTITY ENTTYPE OBJTYPE", true},
                listing_of("AMQ8866: Display entity authority details.", std::move(rows)));
}

std::string as_mqsc(const AuthorityDefinition& record) {
  return fmt::format("SET AUTHREC PROFILE({}) OBJTYPE({}) {}({}) AUTHRMV(ALL,CRT) AUTHADD({})", quote(record.profile),
                     keyword_of(record.kind), record.entity_type == EntityType::group ? "GROUP" : "PRINCIPAL",
                     quote(record.entity), fmt::join(keywords_of(record.rights), ","));
}

}  // namespace psgate::gateway::admin
