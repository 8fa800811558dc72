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

constexpr std::int64_t not_known = -1;

// What MONQ(OFF) hides is blank, as in MQ.
struct QueueStatus {
  const broker::Broker& broker;
  const broker::Queue& queue;
  broker::Monitoring level =
      in_effect(queue.definition().monitoring, broker.catalog().queue_manager().queue_monitoring);

  [[nodiscard]] bool is_monitored() const { return level != broker::Monitoring::off; }
  [[nodiscard]] broker::WallTime shown(broker::WallTime time) const {
    return is_monitored() ? time : broker::WallTime();
  }
  [[nodiscard]] std::int64_t oldest_age() const {
    return is_monitored() ? std::max<std::int64_t>(broker.age_of_oldest(queue) / std::chrono::seconds(1), 0)
                          : not_known;
  }
  [[nodiscard]] std::vector<std::string> queue_time() const {
    const auto time = queue.activity.queue_time();
    if (!time || !is_monitored()) return {"", ""};
    const auto digits = [](std::int64_t microseconds) {
      return std::to_string(std::min<std::int64_t>(microseconds, broker::greatest_count));
    };
    return {digits(time->recent), digits(time->longer)};
  }
};

struct QueueStatistics : broker::QueueActivity::SinceReset {
  std::string_view name;
  broker::WallTime now;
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
      {{"LGETDATE", 3130, text(12)}, PSGATE_CELL(date_of(it.shown(it.queue.last_get)))},
      {{"LGETTIME", 3131, text(8)},  PSGATE_CELL(time_of(it.shown(it.queue.last_get)))},
      {{"LPUTDATE", 3128, text(12)}, PSGATE_CELL(date_of(it.shown(it.queue.last_put)))},
      {{"LPUTTIME", 3129, text(8)},  PSGATE_CELL(time_of(it.shown(it.queue.last_put)))},
      {{"MONQ",     123,  broker::find_attribute(Kind::queue, "MONQ")->syntax}, PSGATE_CELL(it.level)},
      {{"MSGAGE",   1227, number(0, broker::greatest_count, {{" ", not_known}})}, PSGATE_CELL(it.oldest_age())},
      {{"QTIME",    1226, numbers()}, PSGATE_CELL(it.queue_time())},
      {{"UNCOM",    1027, number(0, broker::greatest_count, {{"NO", 0}, {"YES", 1}})}, PSGATE_CELL(it.queue.uncommitted())}};
  return cells;
}

const Cells<QueueStatistics>& statistics_cells() {
  using Subject = QueueStatistics;
  static const Cells<Subject> cells{
      {{"QSTATS",   2016, name()},   PSGATE_CELL(it.name)},
      {{"RESETINT", 35,   number()}, PSGATE_CELL(std::max<std::int64_t>((it.now - it.start) / std::chrono::seconds(1), 0))},
      {{"HIQDEPTH", 36,   number()}, PSGATE_CELL(it.high_depth)},
      {{"MSGSIN",   37,   number()}, PSGATE_CELL(it.puts)},
      {{"MSGSOUT",  38,   number()}, PSGATE_CELL(it.gets)}};
  return cells;
}
// clang-format on

// A row for each local queue that matches, and on which the caller has the rights.
Reply listing_of(const Request& request, const std::string& queue_name, broker::Rights needed,
                 Row (*make)(const broker::Broker&, const broker::Queue&)) {
  const NamePattern pattern(queue_name);
  auto queue_names = pattern.is_generic() ? request.broker().catalog().names_starting(Kind::queue, pattern.start())
                                          : std::vector{queue_name};
  Reply listing{.count = queue_names.size()};
  listing.row = [asker = Request{request.gateway, request.caller}, queue_names = std::move(queue_names), needed,
                 make](std::size_t index) {
    const broker::QueueView queue = asker.broker().catalog().queue(queue_names[index]);
    const bool is_wanted = queue && queue->definition().type == broker::QueueType::local &&
                           asker.check(Kind::queue, queue->name(), needed);
    return is_wanted ? std::optional(make(asker.broker(), *queue)) : std::nullopt;
  };
  return listing;
}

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
        row.fields.push_back({&connection_cell(), connection_cell().get(application)});
        return row;
      });
  listing.heading = "AMQ8450: Display queue status details.";
  listing.if_no_rows = if_none;
  auto columns = columns_of(queue_handle_cells(), identity_cells(), queue_cells());
  columns.push_back(&connection_cell());
  return narrow(request, {columns, "QUEUE TYPE", true}, std::move(listing));
}

}  // namespace

Result<Reply> display_queue_status(Request& request) {
  PSGATE_TRY(const std::string queue_name, request.name());
  PSGATE_TRY(const std::int64_t type,
             request.take({"TYPE", 1103, choice({{"QUEUE", of_queue}, {"HANDLE", of_handle}})}, of_queue));
  const Column open_types{"OPENTYPE", 1023,
                          choice({{"ALL", for_anything}, {"INPUT", for_input}, {"OUTPUT", for_output}})};
  PSGATE_TRY(const std::int64_t open_type, request.take(open_types, for_anything));
  // Monitors give PCF the queue's type here, as they do to Inquire Queue.
  constexpr std::int64_t local = 1, any_type = 1001;
  PSGATE_TRY(const std::int64_t q_type, request.take({"", 20, number()}, any_type));
  const NamePattern pattern(queue_name);
  if (!pattern.is_generic()) PSGATE_CHECK(request.check(Kind::queue, queue_name, broker::rights::dsp));
  const Error if_none =
      fault(request.object, Reason::q_status_not_found, "no {} matches", type == of_queue ? "local queue" : "handle")
          .value();
  if (q_type != local && q_type != any_type) return tl::make_unexpected(if_none);
  if (type == of_handle) return display_queue_handles(request, pattern, open_type, if_none);

  Reply listing = listing_of(
      request, queue_name, broker::rights::dsp,
      [](const broker::Broker& broker, const broker::Queue& queue) { return row_of(queue_cells(), {broker, queue}); });
  listing.heading = "AMQ8450: Display queue status details.";
  listing.if_no_rows = if_none;
  const auto columns = columns_of(queue_cells(), queue_handle_cells(), identity_cells());
  return narrow(request, {columns, "QUEUE TYPE CURDEPTH", true}, std::move(listing));
}

// Each queue is reset as its row is made, so nothing that happens between the two is lost.
Result<Reply> reset_queue_statistics(Request& request) {
  constexpr broker::Rights needed = broker::rights::dsp | broker::rights::chg;
  PSGATE_TRY(const std::string queue_name, request.name());
  PSGATE_CHECK(request.check_all_taken());
  if (!NamePattern(queue_name).is_generic()) PSGATE_CHECK(request.check(Kind::queue, queue_name, needed));
  if (const broker::QueueView named = request.broker().catalog().queue(queue_name);
      named && named->definition().type != broker::QueueType::local) {
    return fault(request.object, Reason::q_wrong_type, "only a local queue has statistics");
  }
  Reply listing = listing_of(request, queue_name, needed, [](const broker::Broker& broker, const broker::Queue& queue) {
    const QueueStatistics ended{queue.activity.since_reset(queue.depth()), queue.name(), broker.scheduler().now()};
    queue.activity.reset(ended.now, queue.depth());
    return row_of(statistics_cells(), ended);
  });
  listing.heading = "PSG1020: Queue statistics reset.";
  listing.if_no_rows = fault(request.object, Reason::unknown_object_name, "no local queue matches").value();
  return listing;
}

}  // namespace psgate::gateway::admin
