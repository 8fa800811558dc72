// DISPLAY QSTATUS and RESET QSTATS.
#include "broker/objects/attributes.hpp"
#include "gateway/admin/application_rows.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/lookup.hpp"

namespace psgate::gateway::admin {
namespace {

using namespace broker::syntax;
using broker::date_of;
using broker::Kind;
using broker::time_of;

constexpr std::int64_t of_handle = 1104, of_queue = 1105;
constexpr std::int64_t for_anything = 1, for_input = 2, for_output = 3;

int input_mode_of(const OpenObject& object) {
  return (object.options & wire::open_options::any_input) == 0 ? 0
         : object.queue->route().target->is_exclusive()        ? 2
                                                               : 1;
}

struct QueueStatus {
  const broker::Queue& queue;
  std::int64_t oldest_age;
};

// clang-format off
const Cells<OpenObject>& queue_handle_cells() {
  using Subject = OpenObject;
  using namespace wire::open_options;
  static const Cells<Subject> cells{
      {{"QUEUE",   2016, name()},   PSGATE_CELL(it.queue->route().target->name())},
      {{"TYPE",    1103, choice({{"HANDLE", of_handle}})}, PSGATE_CELL(of_handle)},
      {{"BROWSE",  1102, no_yes()}, PSGATE_CELL((it.options & browse) != 0)},
      {{"INPUT",   1098, choice({{"NO", 0}, {"SHARED", 1}, {"EXCL", 2}})}, PSGATE_CELL(input_mode_of(it))},
      {{"INQUIRE", 1101, no_yes()}, PSGATE_CELL((it.options & inquire) != 0)},
      {{"OUTPUT",  1099, no_yes()}, PSGATE_CELL((it.options & output) != 0)},
      {{"SET",     1100, no_yes()}, PSGATE_CELL((it.options & set) != 0)}};
  return cells;
}

const Cells<QueueStatus>& queue_cells() {
  using Subject = QueueStatus;
  static const Cells<Subject> cells{
      {{"QUEUE",    2016, name()},   PSGATE_CELL(it.queue.name())},
      {{"TYPE",     1103, choice({{"QUEUE", of_queue}})}, PSGATE_CELL(of_queue)},
      {{"CURDEPTH", 3,    number()}, PSGATE_CELL(it.queue.depth())},
      {{"IPPROCS",  17,   number()}, PSGATE_CELL(it.queue.input_handles())},
      {{"OPPROCS",  18,   number()}, PSGATE_CELL(it.queue.output_handles())},
      {{"LGETDATE", 3130, text(12)}, PSGATE_CELL(date_of(it.queue.last_get))},
      {{"LGETTIME", 3131, text(8)},  PSGATE_CELL(time_of(it.queue.last_get))},
      {{"LPUTDATE", 3128, text(12)}, PSGATE_CELL(date_of(it.queue.last_put))},
      {{"LPUTTIME", 3129, text(8)},  PSGATE_CELL(time_of(it.queue.last_put))},
      {{"MSGAGE",   1227, number()}, PSGATE_CELL(it.oldest_age)},
      {{"UNCOM",    1027, number(0, broker::greatest_count, {{"NO", 0}, {"YES", 1}})}, PSGATE_CELL(it.queue.uncommitted())}};
  return cells;
}
// clang-format on

Result<Reply> display_queue_handles(const Request& request, const NamePattern& pattern, std::int64_t open_type,
                                    const Error& if_none) {
  Subjects subjects;
  for (const auto& [session, application] : request.gateway.applications.all) {
    for (const auto& [handle, object] : application->objects) {
      const broker::Queue* queue = object.queue ? object.queue->route().target.get() : nullptr;
      if (queue == nullptr || !pattern.matches(queue->name())) continue;
      if (open_type == for_input && input_mode_of(object) == 0) continue;
      if (open_type == for_output && (object.options & wire::open_options::output) == 0) continue;
      if (request.check(Kind::queue, queue->name(), broker::rights::dsp)) subjects.emplace_back(session, handle);
    }
  }
  Reply listing =
      listing_of(request.gateway, std::move(subjects), [](const Application& application, const OpenObject* object) {
        Row row = row_of(queue_handle_cells(), *object);
        add_fields(row, identity_cells(), application);
        return row;
      });
  listing.heading = "AMQ8450: Display queue status details.";
  listing.if_no_rows = if_none;
  const auto columns = columns_of(queue_handle_cells(), identity_cells(), queue_cells());
  return narrow(request, {columns, "QUEUE TYPE", true}, std::move(listing));
}

}  // namespace

Result<Reply> display_queue_status(Request& request) {
  PSGATE_TRY(const std::string queue_name, request.name());
  PSGATE_TRY(const std::int64_t type,
             request.take({"TYPE", 1103, choice({{"QUEUE", of_queue}, {"HANDLE", of_handle}})}, of_queue));
  const Column open_types{"OPENTYPE", 0, choice({{"ALL", for_anything}, {"INPUT", for_input}, {"OUTPUT", for_output}})};
  PSGATE_TRY(const std::int64_t open_type, request.take(open_types, for_anything));
  const NamePattern pattern(queue_name);
  if (!pattern.is_generic()) PSGATE_CHECK(request.check(Kind::queue, queue_name, broker::rights::dsp));
  const Error if_none =
      fault(request.object, Reason::q_status_not_found, "no {} matches", type == of_queue ? "local queue" : "handle")
          .value();
  if (type == of_handle) return display_queue_handles(request, pattern, open_type, if_none);

  auto queue_names = pattern.is_generic() ? request.broker().catalog().names_starting(Kind::queue, pattern.start())
                                          : std::vector{queue_name};
  Reply listing{
      .heading = "AMQ8450: Display queue status details.", .count = queue_names.size(), .if_no_rows = if_none};
  listing.row = [asker = Request{request.gateway, request.caller},
                 queue_names = std::move(queue_names)](std::size_t index) -> std::optional<Row> {
    const broker::QueueView queue = asker.broker().catalog().queue(queue_names[index]);
    if (!queue || queue->definition().type != broker::QueueType::local ||
        !asker.check(Kind::queue, queue->name(), broker::rights::dsp)) {
      return std::nullopt;
    }
    return row_of(queue_cells(), {*queue, asker.broker().age_of_oldest(*queue) / std::chrono::seconds(1)});
  };
  const auto columns = columns_of(queue_cells(), queue_handle_cells(), identity_cells());
  return narrow(request, {columns, "QUEUE TYPE", true}, std::move(listing));
}

}  // namespace psgate::gateway::admin
