// DISPLAY PUBSUB, TCLUSTER and CLUSQMGR, and RESET CLUSTER.
#include "broker/objects/attributes.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/display.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/nats/backbone.hpp"

namespace psgate::gateway::admin {
namespace {

using namespace broker::syntax;
using broker::Kind;
using nats::Topology;

enum class Relation { all = 0, local = 1, parent = 2, child = 3 };
enum class State { inactive = 0, starting = 1, active = 3, compat = 4, error = 5 };

struct Relative {
  std::string name;
  Relation relation;
  State state;
};

struct Membership {
  const nats::Member& member;
  std::string cluster;
  std::uint64_t lag;
};

const Column& relations() {
  static const Column column{"TYPE", 1314, choice({{"ALL", 0}, {"LOCAL", 1}, {"PARENT", 2}, {"CHILD", 3}})};
  return column;
}

// clang-format off
const Cells<Relative>& relative_cells() {
  using Subject = Relative;
  static const Cells<Subject> cells{
      {{"QMNAME", 2015, name()}, PSGATE_CELL(it.name)},
      {relations(),              PSGATE_CELL(it.relation)},
      {{"STATUS", 1311, choice({{"INACTIVE", 0}, {"STARTING", 1}, {"ACTIVE", 3}, {"COMPAT", 4}, {"ERROR", 5}})}, PSGATE_CELL(it.state)}};
  return cells;
}

const Cells<nats::Backbone::Status>& backbone_cells() {
  using Subject = nats::Backbone::Status;
  static const Cells<Subject> cells{
      {{"NATS",     0, choice({{"RETRYING", 0}, {"JOINED", 1}})}, PSGATE_CELL(it.joined)},
      {{"OUTBOX",   0, number()},    PSGATE_CELL(it.outbox)},
      {{"UNREAD",   0, number()},    PSGATE_CELL(it.unread)},
      {{"FILTERS",  0, texts(1024)}, PSGATE_CELL(it.filters)},
      {{"PROBLEMS", 0, texts(1024)}, PSGATE_CELL(it.problems)}};
  return cells;
}

const Cells<Topology::ClusterTopic>& cluster_topic_cells() {
  using Subject = Topology::ClusterTopic;
  static const Cells<Subject> cells{
      {{"TYPE",     208,  choice({{"CLUSTER", 1}})}, PSGATE_CELL(1)},
      {{"CLUSQMGR", 2031, name()},   PSGATE_CELL(it.host->name)},
      {{"QMID",     2032, text(48)}, PSGATE_CELL(it.host->id)},
      {{"CLSTATE",  256,  choice({{"ACTIVE", 0}, {"INVALID", 2}})}, PSGATE_CELL(it.conflict.empty() ? 0 : 2)},
      {{"CONFLICT", 0,    text(256)}, PSGATE_CELL(it.conflict)}};
  return cells;
}

const Cells<Membership>& member_cells() {
  using Subject = Membership;
  static const Cells<Subject> cells{
      {{"CLUSQMGR", 2031, name()},   PSGATE_CELL(it.member.name)},
      {{"CLUSTER",  2029, name()},   PSGATE_CELL(it.cluster)},
      {{"QMID",     2032, text(48)}, PSGATE_CELL(it.member.id)},
      {{"PARENT",   2102, name()},   PSGATE_CELL(it.member.parent)},
      {{"BEHIND",   0,    number()}, PSGATE_CELL(it.lag)}};
  return cells;
}
// clang-format on

std::vector<Relative> relatives_of(const Context& gateway) {
  using enum broker::PubSubMode;
  const broker::QueueManagerDefinition& q_mgr = gateway.broker.catalog().queue_manager();
  std::vector<Relative> relatives{{q_mgr.name, Relation::local,
                                   q_mgr.pubsub_mode == enabled  ? State::active
                                   : q_mgr.pubsub_mode == compat ? State::compat
                                                                 : State::inactive}};
  const nats::Backbone* backbone = gateway.backbone;
  const State known = backbone != nullptr && backbone->status().joined ? State::active : State::starting;
  if (!q_mgr.parent.empty()) {
    relatives.push_back({q_mgr.parent, Relation::parent,
                         backbone == nullptr                                  ? State::error
                         : backbone->topology().find(q_mgr.parent) != nullptr ? known
                                                                              : State::starting});
  }
  if (backbone == nullptr) return relatives;
  for (const auto& [name, member] : backbone->topology().members()) {
    if (member.parent == q_mgr.name) relatives.push_back({name, Relation::child, known});
  }
  return relatives;
}

Reply without_backbone(const Request& request) {
  return {.notes = {fmt::format("ignored {} {}, since clusters need a gateway that is running with --nats",
                                request.verb.keyword, request.object.keyword)}};
}

// For its keywords to be checked all the same.
Result<Reply> narrow_without_backbone(const Request& request, const Layout& layout) {
  PSGATE_CHECK(narrow(request, layout, {}));
  // PCF has no place for a note.
  if (std::ranges::any_of(request.rest, [](const Term& term) { return term.selector != 0; })) {
    return fault(request.object, Reason::unknown_object_name, "clusters need a gateway that is running with --nats");
  }
  return without_backbone(request);
}

bool is_of_local_topic(const broker::Attribute& attribute) {
  return attribute.access == broker::Access::internal || attribute.keyword == "TYPE";
}

}  // namespace

Result<Reply> display_pubsub(Request& request) {
  PSGATE_CHECK(request.check(Kind::queue_manager, {}, broker::rights::dsp));
  PSGATE_TRY(const std::int64_t wanted, request.take<std::int64_t>(relations(), 0));
  std::vector<Row> rows;
  for (const Relative& relative : relatives_of(request.gateway)) {
    if (static_cast<Relation>(wanted) != Relation::all && static_cast<Relation>(wanted) != relative.relation) continue;
    rows.push_back(row_of(relative_cells(), relative));
    if (relative.relation == Relation::local && request.gateway.backbone != nullptr) {
      add_fields(rows.back(), backbone_cells(), request.gateway.backbone->status());
    }
  }
  return narrow(request, {columns_of(relative_cells(), backbone_cells()), "QMNAME TYPE STATUS", true},
                listing_of("AMQ8723: Display pub/sub status details.", std::move(rows),
                           fault(request.object, Reason::none_found, "there is no such status").value()));
}

Result<Reply> display_cluster_topics(Request& request) {
  PSGATE_TRY(const std::string name, request.name());
  const NamePattern pattern(name);
  Layout layout{columns_of(cluster_topic_cells()), "TOPIC TYPE CLUSTER CLUSQMGR CLSTATE", !pattern.is_generic()};
  for (const broker::Attribute& attribute : attributes_of(Kind::topic)) {
    if (!is_of_local_topic(attribute)) layout.columns.push_back(&attribute);
  }
  const nats::Backbone* backbone = request.gateway.backbone;
  if (backbone == nullptr) return narrow_without_backbone(request, layout);
  std::vector<Row> rows;
  for (const Topology::ClusterTopic& topic : backbone->topology().cluster_topics()) {
    if (!pattern.matches(topic.definition->name) ||
        !request.check(Kind::topic, topic.definition->name, broker::rights::dsp))
      continue;
    Row& row = rows.emplace_back(row_of(cluster_topic_cells(), topic));
    const broker::Definition definition = *topic.definition;
    for (const broker::Attribute& attribute : attributes_of(Kind::topic)) {
      if (!is_of_local_topic(attribute)) row.fields.push_back({&attribute, attribute.get(definition)});
    }
  }
  return narrow(request, layout,
                listing_of("AMQ8633: Display topic details.", std::move(rows),
                           fault(request.object, Reason::unknown_object_name, "no cluster topic matches").value()));
}

// A gateway that is in no cluster is listed too, since it reads the same stream.
Result<Reply> display_cluster_members(Request& request) {
  PSGATE_TRY(const std::string name, request.name());
  PSGATE_CHECK(request.check(Kind::queue_manager, {}, broker::rights::dsp));
  const Layout layout{columns_of(member_cells()), "CLUSQMGR CLUSTER", true};
  const nats::Backbone* backbone = request.gateway.backbone;
  if (backbone == nullptr) return narrow_without_backbone(request, layout);
  std::vector<Row> rows;
  for (const auto& [member_name, member] : backbone->topology().members()) {
    if (!NamePattern(name).matches(member_name)) continue;
    for (const std::string& cluster : member.clusters.empty() ? std::vector<std::string>{""} : member.clusters) {
      rows.push_back(row_of(member_cells(), {member, cluster, backbone->lag_of(member_name)}));
    }
  }
  return narrow(request, layout,
                listing_of("AMQ8441: Display Cluster Queue Manager details.", std::move(rows),
                           fault(request.object, Reason::unknown_object_name, "no gateway matches").value()));
}

Result<Reply> reset_cluster(Request& request) {
  PSGATE_TRY(std::string member, request.take<std::string>({"QMNAME", 2015, name()}, ""));
  PSGATE_TRY(const std::string id, request.take<std::string>({"QMID", 2032, text(48)}, ""));
  PSGATE_TRY(const std::int64_t action, request.take<std::int64_t>({"ACTION", 1086, choice({{"FORCEREMOVE", 1}})}, 0));
  PSGATE_CHECK(request.check_all_taken());
  PSGATE_CHECK(request.check_administrator("remove a gateway"));
  if (action == 0) return fault(request.object, Reason::parm_syntax_error, "say QMNAME(name) ACTION(FORCEREMOVE)");
  nats::Backbone* const backbone = request.gateway.backbone;
  if (backbone == nullptr) return without_backbone(request);
  for (const auto& [name, known] : backbone->topology().members()) {
    if (member.empty() && !id.empty() && known.id == id) member = name;
  }
  if (backbone->topology().find(member) == nullptr) {
    return fault(request.object, Reason::unknown_object_name, "no gateway is called {}",
                 codec::quoted(member.empty() ? id : member));
  }
  backbone->remove(member);
  return Reply{"AMQ8559: Reset Cluster accepted."};
}

}  // namespace psgate::gateway::admin
