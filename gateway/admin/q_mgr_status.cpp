// DISPLAY QMSTATUS and LSSTATUS, and RESET QMGR.
#include <unistd.h>

#include "gateway/admin/commands.hpp"
#include "gateway/admin/display.hpp"
#include "gateway/admin/lookup.hpp"

namespace psgate::gateway::admin {
namespace {

using namespace broker::syntax;
using broker::date_of;
using broker::Kind;
using broker::time_of;

// MQ's name for the first listener that was started with no object.
constexpr std::string_view listener_name = "SYSTEM.LISTENER.TCP.1";

std::string host_name() {
  std::array<char, 256> buffer{};
  return ::gethostname(buffer.data(), buffer.size() - 1) == 0 ? buffer.data() : "";
}

// clang-format off
const Cells<Context>& q_mgr_cells() {
  using Subject = Context;
  static const Cells<Subject> cells{
      {{"QMNAME",  2015, name()},   PSGATE_CELL(it.broker.catalog().queue_manager().name)},
      {{"STATUS",  1149, choice({{"RUNNING", 2}, {"QUIESCING", 3}})}, PSGATE_CELL(it.broker.quiescing() ? 3 : 2)},
      {{"CONNS",   1230, number()}, PSGATE_CELL(it.applications.all.size())},
      {{"DAMAGED", 0,    number()}, PSGATE_CELL(it.broker.statistics().set_aside)},
      {{"CMDSERV", 1233, choice({{"RUNNING", 2}})}, PSGATE_CELL(2)},
      {{"CHINIT",  1232, choice({{"STOPPED", 0}, {"RUNNING", 2}})}, PSGATE_CELL(it.listening ? 2 : 0)},
      {{"HOSTNAME", 3191, text(256)}, PSGATE_CELL(host_name())},
      {{"STARTDA", 3175, text(12)}, PSGATE_CELL(date_of(it.started))},
      {{"STARTTI", 3176, text(8)},  PSGATE_CELL(time_of(it.started))}};
  return cells;
}

const Cells<Context>& listener_cells() {
  using Subject = Context;
  static const Cells<Subject> cells{
      {{"LISTENER", 3554, name()},   PSGATE_CELL(listener_name)},
      {{"STATUS",   1599, choice({{"STARTING", 1}, {"RUNNING", 2}, {"STOPPING", 3}})}, PSGATE_CELL(2)},
      {{"PID",      1024, number()}, PSGATE_CELL(::getpid())},
      {{"STARTDA",  3556, text(12)}, PSGATE_CELL(date_of(it.listening_since))},
      {{"STARTTI",  3557, text(8)},  PSGATE_CELL(time_of(it.listening_since))},
      {{"DESCR",    3555, text(64)}, PSGATE_CELL("psgate serve --listen")},
      {{"TRPTYPE",  1501, choice({{"TCP", 2}})}, PSGATE_CELL(2)},
      {{"CONTROL",  1601, choice({{"QMGR", 0}, {"STARTONLY", 1}, {"MANUAL", 2}})}, PSGATE_CELL(0)},
      {{"IPADDR",   3552, text(48)}, PSGATE_CELL(it.listening->host)},
      {{"PORT",     1522, number()}, PSGATE_CELL(it.listening->port)}};
  return cells;
}
// clang-format on

}  // namespace

Result<Reply> display_q_mgr_status(Request& request) {
  PSGATE_CHECK(request.check(Kind::queue_manager, {}, broker::rights::dsp));
  return narrow(request, {columns_of(q_mgr_cells()), "QMNAME STATUS", true},
                listing_of("AMQ8705: Display Queue Manager Status Details.", {row_of(q_mgr_cells(), request.gateway)}));
}

Result<Reply> display_listener_status(Request& request) {
  PSGATE_TRY(const std::string wanted, request.name());
  PSGATE_CHECK(request.check(Kind::queue_manager, {}, broker::rights::dsp));
  std::vector<Row> rows;
  if (request.gateway.listening && NamePattern(wanted).matches(listener_name)) {
    rows.push_back(row_of(listener_cells(), request.gateway));
  }
  const Error if_none = fault(request.object, Reason::lstr_status_not_found,
                              "a gateway that is serving has one listener, {}", listener_name)
                            .value();
  return narrow(request, {columns_of(listener_cells()), "LISTENER STATUS PID", true},
                listing_of("AMQ8631: Display listener status details.", std::move(rows), if_none));
}

Result<Reply> reset_q_mgr(Request& request) {
  constexpr std::int64_t statistics = 3;
  const Column types{"TYPE", 1086, choice({{"STATISTICS", statistics}})};
  PSGATE_TRY(const std::int64_t type, request.take<std::int64_t>(types, 0));
  if (type == 0) return fault(request.object, Reason::parm_count_too_small, "say TYPE(STATISTICS)");
  PSGATE_CHECK(request.check_all_taken());
  PSGATE_CHECK(request.check(Kind::queue_manager, {}, broker::rights::chg));
  if (request.gateway.write_statistics) request.gateway.write_statistics();
  return Reply{"AMQ8649: Reset WebSphere MQ Queue Manager accepted."};
}

}  // namespace psgate::gateway::admin
