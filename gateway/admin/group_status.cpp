// DISPLAY GROUP.
#include "broker/group/group.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/display.hpp"

namespace psgate::gateway::admin {
namespace {

using namespace broker::syntax;

struct GroupMemberStatus {
  const std::string& group;
  const broker::store::GroupMember& member;
};

// clang-format off
const Cells<GroupMemberStatus>& group_member_cells() {
  using Subject = GroupMemberStatus;
  static const Cells<Subject> cells{
      {{"QMNAME",  2015, name()},   PSGATE_CELL(it.member.name)},
      {{"QSGNAME", 2040, name(4)},  PSGATE_CELL(it.group)},
      {{"STATUS",  1149, choice({{"INACTIVE", 0}, {"ACTIVE", 2}})}, PSGATE_CELL(it.member.active ? 2 : 0)},
      {{"SCHEMA",  0,    text(63)}, PSGATE_CELL(it.member.schema)}};
  return cells;
}
// clang-format on

}  // namespace

Result<Reply> display_group(Request& request) {
  constexpr auto q_mgr_not_in_qsg = static_cast<Reason>(3212);
  constexpr std::string_view cause = "this gateway is in no queue sharing group; see --qsg";
  PSGATE_CHECK(request.check(broker::Kind::queue_manager, {}, broker::rights::dsp));
  const broker::Group* group = request.broker().group();
  std::vector<Row> rows;
  for (std::size_t index = 0; group != nullptr && index < group->members().size(); ++index) {
    rows.push_back(row_of(group_member_cells(), GroupMemberStatus{group->name(), group->members()[index]}));
  }
  std::optional<Error> if_no_rows;
  if (group == nullptr) if_no_rows = fault(request.object, q_mgr_not_in_qsg, "{}", cause).value();
  return narrow(request, {columns_of(group_member_cells()), "QMNAME QSGNAME STATUS", true},
                listing_of("PSG1060: Display queue sharing group details.", std::move(rows), std::move(if_no_rows)));
}

}  // namespace psgate::gateway::admin
