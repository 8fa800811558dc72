// DISPLAY LINKSTATUS and RESOLVE LINK.
#include "gateway/admin/commands.hpp"
#include "gateway/admin/display.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/link/links.hpp"

namespace psgate::gateway::admin {
namespace {

using namespace broker::syntax;
using link::Flow;

// clang-format off
const Cells<Flow>& flow_cells() {
  using Subject = Flow;
  static const Cells<Subject> cells{
      {{"LINK",      0, name()},     PSGATE_CELL(it.link.name)},
      {{"DIRECTION", 0, choice({{"IN", 0}, {"OUT", 1}})}, PSGATE_CELL(it.inbound_queue.empty())},
      {{"QUEUE",     0, name()},     PSGATE_CELL(it.queue())},
      {{"STATUS",    0, choice({{"STOPPED", 0}, {"STARTING", 1}, {"RUNNING", 2}, {"RETRYING", 3}, {"INDOUBT", 4}})}, PSGATE_CELL(it.progress().state)},
      {{"MSGS",      0, number()},   PSGATE_CELL(it.progress().messages)},
      {{"BATCHES",   0, number()},   PSGATE_CELL(it.progress().batches)},
      {{"CURMSGS",   0, number()},   PSGATE_CELL(it.siding().staged())},
      {{"BACKLOG",   0, number()},   PSGATE_CELL(it.siding().backlog())},
      {{"LASTERR",   0, text(1024)}, PSGATE_CELL(it.progress().last_error)}};
  return cells;
}
// clang-format on

Result<std::vector<Flow*>> flows_named_by(const Request& request) {
  PSGATE_TRY(const std::string name, request.name());
  std::vector<Flow*> found;
  if (request.clients.links != nullptr) {
    for (Flow& flow : request.clients.links->flows()) {
      if (NamePattern(name).matches(flow.link.name)) found.push_back(&flow);
    }
  }
  if (found.empty()) return fault(request.object, Reason::unknown_object_name, "no link of a serving gateway matches");
  return found;
}

}  // namespace

Result<Reply> display_link_status(Request& request) {
  PSGATE_CHECK(request.check(broker::Kind::queue_manager, {}, broker::rights::dsp));
  PSGATE_TRY(const std::vector<Flow*> flows, flows_named_by(request));
  std::vector<Row> rows;
  rows.reserve(flows.size());
  for (const Flow* flow : flows) rows.push_back(row_of(flow_cells(), *flow));
  return narrow(request, {columns_of(flow_cells()), "LINK DIRECTION QUEUE STATUS", true},
                listing_of("PSG1015: Display link status details.", std::move(rows)));
}

Result<Reply> resolve_link(Request& request) {
  PSGATE_TRY(const std::int64_t action,
             request.take<std::int64_t>({"ACTION", 0, choice({{"COMMIT", 1}, {"BACKOUT", 2}})}, 0));
  PSGATE_TRY(const std::string queue, request.take<std::string>({"QUEUE", 0, name()}, ""));
  PSGATE_CHECK(request.check_all_taken());
  PSGATE_CHECK(request.check_administrator("resolve a link"));
  if (action == 0) return fault(request.object, Reason::parm_syntax_error, "say ACTION(COMMIT) or ACTION(BACKOUT)");
  PSGATE_TRY(std::vector<Flow*> flows, flows_named_by(request));
  std::erase_if(flows, [&](const Flow* flow) {
    return flow->progress().state != link::State::in_doubt || (!queue.empty() && flow->queue() != queue);
  });
  if (flows.size() != 1) {
    return fault(request.object, Reason::unknown_object_name, "{}",
                 flows.empty() ? "nothing is in doubt" : "several batches are in doubt; say which, with QUEUE");
  }
  flows.front()->update([&](link::Progress& progress) { progress.verdict = static_cast<link::Verdict>(action); });
  return Reply{"PSG1016: Resolve link accepted."};
}

}  // namespace psgate::gateway::admin
