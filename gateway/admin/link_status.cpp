// DISPLAY LINKSTATUS and RESOLVE LINK.
#include "gateway/admin/commands.hpp"
#include "gateway/admin/display.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/link/links.hpp"

namespace psgate::gateway::admin {
namespace {

using namespace broker::syntax;
using link::LinkStatus;

// clang-format off
const Cells<LinkStatus>& link_cells() {
  using Subject = LinkStatus;
  static const Cells<Subject> cells{
      {{"LINK",      0, name()},     PSGATE_CELL(it.link)},
      {{"DIRECTION", 0, choice({{"IN", 0}, {"OUT", 1}})}, PSGATE_CELL(it.is_outbound)},
      {{"QUEUE",     0, name()},     PSGATE_CELL(it.queue)},
      {{"STATUS",    0, choice({{"STOPPED", 0}, {"STARTING", 1}, {"RUNNING", 2}, {"RETRYING", 3}, {"INDOUBT", 4}})}, PSGATE_CELL(it.state)},
      {{"MSGS",      0, number()},   PSGATE_CELL(it.messages)},
      {{"BATCHES",   0, number()},   PSGATE_CELL(it.batches)},
      {{"CURMSGS",   0, number()},   PSGATE_CELL(it.staged)},
      {{"BACKLOG",   0, number()},   PSGATE_CELL(it.backlog)},
      {{"DEADMSGS",  0, number()},   PSGATE_CELL(it.dead_letters.count)},
      {{"LASTERR",   0, text(1024)}, PSGATE_CELL(it.trouble())}};
  return cells;
}
// clang-format on

Result<std::vector<LinkStatus>> queues_named_by(const Request& request) {
  PSGATE_TRY(const std::string name, request.name());
  auto found = request.gateway.links != nullptr ? request.gateway.links->status() : std::vector<LinkStatus>();
  std::erase_if(found, [pattern = NamePattern(name)](const LinkStatus& one) { return !pattern.matches(one.link); });
  if (found.empty()) return fault(request.object, Reason::unknown_object_name, "no link of a serving gateway matches");
  return found;
}

}  // namespace

Result<Reply> display_link_status(Request& request) {
  PSGATE_CHECK(request.check(broker::Kind::queue_manager, {}, broker::rights::dsp));
  PSGATE_TRY(const std::vector<LinkStatus> queues, queues_named_by(request));
  std::vector<Row> rows;
  rows.reserve(queues.size());
  for (const LinkStatus& one : queues) rows.push_back(row_of(link_cells(), one));
  return narrow(request, {columns_of(link_cells()), "LINK DIRECTION QUEUE STATUS", true},
                listing_of("PSG1015: Display link status details.", std::move(rows)));
}

Result<Reply> resolve_link(Request& request) {
  PSGATE_TRY(const std::int64_t action,
             request.take<std::int64_t>({"ACTION", 0, choice({{"COMMIT", 1}, {"BACKOUT", 2}})}, 0));
  PSGATE_TRY(const std::string queue, request.take<std::string>({"QUEUE", 0, name()}, ""));
  PSGATE_CHECK(request.check_all_taken());
  PSGATE_CHECK(request.check_administrator("resolve a link"));
  if (action == 0) return fault(request.object, Reason::parm_syntax_error, "say ACTION(COMMIT) or ACTION(BACKOUT)");
  PSGATE_TRY(std::vector<LinkStatus> queues, queues_named_by(request));
  std::erase_if(queues, [&](const LinkStatus& one) {
    return one.state != link::State::in_doubt || (!queue.empty() && one.queue != queue);
  });
  if (queues.size() != 1) {
    return fault(request.object, Reason::unknown_object_name, "{}",
                 queues.empty() ? "nothing is in doubt" : "several batches are in doubt; say which, with QUEUE");
  }
  request.gateway.links->resolve(queues.front(), static_cast<link::Verdict>(action));
  return Reply{"PSG1016: Resolve link accepted."};
}

}  // namespace psgate::gateway::admin
