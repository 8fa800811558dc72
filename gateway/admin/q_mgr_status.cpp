// DISPLAY QMSTATUS and LSSTATUS, and RESET QMGR.
#include "gateway/admin/commands.hpp"
#include "gateway/admin/display.hpp"
#include "gateway/admin/lookup.hpp"

namespace psgate::gateway::admin {
namespace {

using namespace broker::syntax;
using broker::date_of;
using broker::Kind;
using broker::time_of;

// clang-format off
const Cells<Context>& q_mgr_cells() {
  using Subject = Context;
  static const Cells<Subject> cells{
      {{"QMNAME",  2015, name()},   PSGATE_CELL(it.broker.catalog().queue_manager().name)},
      {{"STATUS",  1149, choice({{"RUNNING", 2}, {"QUIESCING", 3}})}, PSGATE_CELL(it.broker.quiescing() ? 3 : 2)},
      {{"CONNS",   1230, number()}, PSGATE_CELL(it.applications.all.size())},
      {{"DAMAGED", 0,    number()}, PSGATE_CELL(it.broker.statistics().set_aside)},
      {{"CMDSERV", 1233, choice({{"RUNNING", 2}})}, PSGATE_CELL(2)}};
  return cells;
}
// clang-format on

}  // namespace

Result<Reply> display_q_mgr_status(Request& request) {
  PSGATE_CHECK(request.check(Kind::queue_manager, {}, broker::rights::dsp));
  return narrow(request, {columns_of(q_mgr_cells()), "QMNAME STATUS", true},
                listing_of("AMQ8705: Display Queue Manager Status Details.", {row_of(q_mgr_cells(), request.gateway)}));
}

}  // namespace psgate::gateway::admin
