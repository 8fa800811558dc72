#include "gateway/admin/grants.hpp"

#include <fmt/ranges.h>

#include "broker/security/profile.hpp"
#include "codec/text.hpp"
#include "gateway/admin/lookup.hpp"

namespace psgate::gateway::admin {
namespace {

std::string with_signs(broker::Rights rights) { return fmt::format("+{}", fmt::join(broker::names_of(rights), " +")); }

std::string holder_of(const broker::AuthorityDefinition& record) {
  return (record.entity_type == broker::EntityType::group ? "group " : "user ") + codec::quoted(record.entity);
}

}  // namespace

std::string_view keyword_of(broker::Kind guarded) {
  return std::ranges::find(guarded_kinds, guarded, &std::pair<std::string_view, broker::Kind>::second)->first;
}

broker::Rights applicable_to(broker::Kind kind) {
  using namespace broker::rights;
  constexpr broker::Rights common = crt | dlt | chg | dsp;
  switch (kind) {
    case broker::Kind::queue:
      return common | clr | browse | get | put | inq | set | context;
    case broker::Kind::topic:
      return common | clr | ctrl | pub | sub | resume | context;
    case broker::Kind::queue_manager:
      return common | ctrl | altusr | connect | inq | set | setall | setid | broker::rights::system;
    case broker::Kind::channel:
      return common | ctrl | ctrlx;
    default:
      return common | inq | set;
  }
}

std::vector<const broker::AuthorityDefinition*> records_in_effect(const broker::Broker& broker,
                                                                  const broker::Principal& who, broker::Kind kind,
                                                                  const std::string& name) {
  auto records = broker.authorities().records_of(who, kind, name);
  const auto* topic = kind == broker::Kind::topic ? broker.catalog().find_topic(name) : nullptr;
  if (topic == nullptr) return records;
  for (const broker::TopicDefinition* above : broker.topics().ancestors(topic->topic_string)) {
    for (const broker::AuthorityDefinition* record : broker.authorities().records_of(who, kind, above->name)) {
      if (std::ranges::count(records, record) == 0) records.push_back(record);
    }
  }
  return records;
}

Grant::Grant(const broker::Broker& broker, broker::AuthorityDefinition record, Change change)
    : broker_(broker), record_(std::move(record)), change_(change) {
  const auto* own = broker.catalog().find<broker::AuthorityDefinition>(record_.name);
  // A generic profile is looked up as if it were a name, which finds those that cover it.
  const auto* wider = own != nullptr ? nullptr
                                     : broker.authorities().record_of(record_.entity_type, record_.entity, record_.kind,
                                                                      record_.profile);
  if (own != nullptr) held_ = own->rights;
  if (wider != nullptr && broker::is_more_specific(record_.profile, wider->profile)) {
    held_ = wider->rights;
    hidden_profile_ = wider->profile;
  }
  record_.rights = ((own != nullptr || change.inherits ? held_ : 0) & ~change.removed) | change.added;
}

std::vector<std::string> Grant::remarks() const {
  const std::string holder = holder_of(record_);
  const bool is_user = record_.entity_type == broker::EntityType::principal;
  const bool only_removes = change_.added == 0 && change_.removed != 0;
  const broker::Rights lost = held_ & ~record_.rights, lost_unasked = lost & ~change_.removed;
  std::vector<std::string> remarks;
  if (lost_unasked != 0) {
    remarks.push_back(
        fmt::format("warning: {} also loses {} on {}, since this record hides that of profile {}; with "
                    "INHERIT(YES), a new record keeps such rights",
                    holder, with_signs(lost_unasked), record_.profile, hidden_profile_));
  } else if (only_removes && lost == 0) {
    remarks.push_back(fmt::format("nothing changed: no record of {} gave {} on {}", holder, with_signs(change_.removed),
                                  record_.profile));
  } else if (!is_needed()) {
    remarks.push_back(fmt::format("nothing changed: {} has those rights on {} already", holder, record_.profile));
  } else if (change_.inherits && !hidden_profile_.empty()) {
    remarks.push_back(fmt::format("profile {} gave {} {}; on {}, a new record takes its place, with {}",
                                  hidden_profile_, holder, held_ != 0 ? with_signs(held_) : "nothing", record_.profile,
                                  record_.rights != 0 ? with_signs(record_.rights) : "no rights"));
  }
  if (is_user && change_.inherits && broker_.catalog().find<broker::UserDefinition>(record_.entity) == nullptr) {
    remarks.push_back(fmt::format("there is no {}, so such a record binds only an MCAUSER of that name", holder));
  }
  if (is_user && only_removes) std::ranges::move(remarks_on_rights_left(), std::back_inserter(remarks));
  return remarks;
}

std::vector<std::string> Grant::remarks_on_rights_left() const {
  const broker::Principal who = principal_named(broker_.catalog(), record_.entity);
  if (broker_.authorities().is_administrator(who)) {
    return {fmt::format("{} is in group mqm, and so may still do everything", holder_of(record_))};
  }
  std::vector<std::string> remarks;
  for (const broker::AuthorityDefinition* other : records_in_effect(broker_, who, record_.kind, record_.profile)) {
    if (const broker::Rights left = other->rights & change_.removed; left != 0) {
      remarks.push_back(fmt::format("{} still has {}, by profile {} of {}", holder_of(record_), with_signs(left),
                                    other->profile, holder_of(*other)));
    }
  }
  return remarks;
}

}  // namespace psgate::gateway::admin
