// DISPLAY CONN, QSTATUS, CHSTATUS and QMSTATUS, and STOP CONN.
#include "broker/objects/attributes.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/display.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/admin/object_types.hpp"
#include "gateway/mqi/application.hpp"
#include "gateway/security/peer_name.hpp"

namespace psgate::gateway::admin {
namespace {

using namespace broker::syntax;
using broker::date_of;
using broker::Kind;
using broker::time_of;

constexpr std::size_t extension_size = 16;  // The start of a connection's id, which MQSC shows apart.
constexpr std::int64_t of_handle = 1104, of_queue = 1105;
constexpr std::int64_t for_anything = 1, for_input = 2, for_output = 3;
constexpr std::int64_t of_connection = 1111, of_objects = 1112, of_both = 1113;

std::string_view id_of(const Application& application) { return codec::view_of(application.identity.connection_id); }

int input_mode_of(const OpenObject& object) {
  return (object.options & wire::open_options::any_input) == 0 ? 0
         : object.queue->route().target->is_exclusive()        ? 2
                                                               : 1;
}

const broker::Syntax& compression_syntax() { return broker::find_attribute(Kind::channel, "COMPMSG")->syntax; }

// As in MQ, the agreed method and then that of the last message sent.
std::vector<std::string> compression_of(const Peer& peer) {
  const auto word_for = [](std::int64_t method) {
    return std::string(std::ranges::find(compression_syntax().words, method, &broker::Word::value)->text);
  };
  return {word_for(peer.compression), word_for(peer.last_compression)};
}

struct QueueStatus {
  const broker::Queue& queue;
  std::int64_t oldest_age;
};

// clang-format off
const Cells<Application>& identity_cells() {
  using Subject = Application;
  static const Cells<Subject> cells{
      {{"APPLTAG",  3058, text(28)},  PSGATE_CELL(it.identity.appl_name)},
      {{"APPLTYPE", 1,    choice({{"USER", 25}})}, PSGATE_CELL(25)},
      {{"CHANNEL",  3501, name(20)},  PSGATE_CELL(it.peer.channel)},
      {{"CONNAME",  3506, text(264)}, PSGATE_CELL(it.peer.address.host)},
      {{"USERID",   3025, text(64)},  PSGATE_CELL(it.user())}};
  return cells;
}

const Cells<Application>& connection_id_cells() {
  using Subject = Application;
  static const Cells<Subject> cells{
      {{"CONN",    0,    bytes(8)},  PSGATE_CELL(id_of(it).substr(extension_size))},
      {{"EXTCONN", 0,    bytes(16)}, PSGATE_CELL(id_of(it).substr(0, extension_size))},
      {{"",        7006, bytes(24)}, PSGATE_CELL(id_of(it))}};
  return cells;
}

const Cells<Application>& work_cells() {
  using Subject = Application;
  static const Cells<Subject> cells{
      {{"ASTATE",   1308, choice({{"NONE", 0}})}, PSGATE_CELL(0)},
      {{"UOWSTDA",  3060, text(12)}, PSGATE_CELL(date_of(it.session.unit_started()))},
      {{"UOWSTTI",  3061, text(8)},  PSGATE_CELL(time_of(it.session.unit_started()))},
      {{"URTYPE",   1132, choice({{"QMGR", 0}, {"XA", 4}})}, PSGATE_CELL(it.session.branch() != nullptr ? 4 : 0)},
      {{"UOWSTATE", 1128, choice({{"NONE", 0}, {"ACTIVE", 1}})}, PSGATE_CELL(it.session.has_open_unit() || it.session.branch() != nullptr)}};
  return cells;
}

const Cells<OpenObject>& object_cells() {
  using Subject = OpenObject;
  static const Cells<Subject> cells{
      {{"OBJNAME",  3046, name()},   PSGATE_CELL(it.name)},
      {{"OBJTYPE",  1016, choice({{"QUEUE", 1}, {"NAMELIST", 2}, {"PROCESS", 3}, {"QMGR", 5}, {"TOPIC", 8}})}, PSGATE_CELL(object_type_number(it.kind))},
      {{"OPENOPTS", 1022, number()}, PSGATE_CELL(it.options)},
      {{"READA",    189,  choice({{"NO", 0}, {"YES", 1}, {"INHIBITED", 3}})}, PSGATE_CELL(it.read_ahead)}};
  return cells;
}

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

const Cells<Application>& channel_cells() {
  using Subject = Application;
  static const Cells<Subject> cells{
      {{"CHANNEL",  3501, name(20)},   PSGATE_CELL(it.peer.channel)},
      {{"CHLTYPE",  1511, choice({{"SVRCONN", 7}})}, PSGATE_CELL(7)},
      {{"CONNAME",  3506, text(264)},  PSGATE_CELL(it.peer.address.host)},
      {{"CURRENT",  1523, {Form::flag, 0, 0, {{"CURRENT", 1011}}}}, PSGATE_CELL(1011)},
      {{"STATUS",   1527, choice({{"INACTIVE", 0}, {"RUNNING", 3}, {"RETRYING", 5}, {"STOPPED", 6}})}, PSGATE_CELL(3)},
      {{"BYTSRCVD", 1536, number()},   PSGATE_CELL(it.peer.bytes_received)},
      {{"BYTSSENT", 1535, number()},   PSGATE_CELL(it.peer.bytes_sent)},
      {{"CHSTADA",  3529, text(12)},   PSGATE_CELL(date_of(it.peer.started))},
      {{"CHSTATI",  3528, text(8)},    PSGATE_CELL(time_of(it.peer.started))},
      {{"COMPMSG",  1576, compression_syntax()}, PSGATE_CELL(compression_of(it.peer))},
      {{"CURSHCNV", 1617, number()},   PSGATE_CELL(it.peer.max_conversations > 0 ? it.peer.conversations : 0)},
      {{"MAXSHCNV", 1616, number()},   PSGATE_CELL(it.peer.max_conversations)},
      {{"HBINT",    1563, number()},   PSGATE_CELL(it.peer.heartbeat_seconds)},
      {{"LSTMSGDA", 3525, text(12)},   PSGATE_CELL(date_of(it.peer.last_call))},
      {{"LSTMSGTI", 3524, text(8)},    PSGATE_CELL(time_of(it.peer.last_call))},
      {{"MCAUSER",  3527, text(64)},   PSGATE_CELL(it.user())},
      {{"MSGS",     1534, number()},   PSGATE_CELL(it.peer.calls)},
      {{"RAPPLTAG", 3548, text(28)},   PSGATE_CELL(it.identity.appl_name)},
      {{"SECPROT",  1645, choice({{"NONE", 0}, {"TLSV12", 4}, {"TLSV13", 8}})}, PSGATE_CELL(!it.peer.tls ? 0 : it.peer.tls->is_tls13 ? 8 : 4)},
      {{"SSLCIPH",  3544, text(64)},   PSGATE_CELL(it.peer.tls ? it.peer.tls->cipher : "")},
      {{"SSLPEER",  3547, text(256)},  PSGATE_CELL(it.peer.tls ? to_string(it.peer.tls->subject) : "")}};
  return cells;
}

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

const Column& connection_types() {
  static const Column types{
      "TYPE", 1110, choice({{"CONN", of_connection}, {"HANDLE", of_objects}, {"ALL", of_both}, {"*", of_both}})};
  return types;
}

// A row of an application, or of one of its handles, that is made only if both are still there.
using Subjects = std::vector<std::pair<broker::SessionId, wire::Handle>>;
Reply listing_of(Context& gateway, Subjects subjects, std::function<Row(const Application&, const OpenObject*)> make) {
  Reply listing{.count = subjects.size()};
  listing.row = [&gateway, subjects = std::move(subjects),
                 make = std::move(make)](std::size_t index) -> std::optional<Row> {
    const auto [session, handle] = subjects[index];
    const auto found = gateway.applications.all.find(session);
    if (found == gateway.applications.all.end()) return std::nullopt;
    const auto object = found->second->object(handle);
    return object || handle == 0 ? std::optional(make(*found->second, object.value_or(nullptr))) : std::nullopt;
  };
  return listing;
}

// The last eight bytes of the id, or nothing for all.
Result<std::string> take_connection_id(Request& request) {
  std::erase_if(request.rest, [](const Term& term) { return term.keyword == "EXTCONN" && single_value(term) == "*"; });
  PSGATE_CHECK(request.take<std::string>({"EXTCONN", 7007, bytes(24)}, ""));
  PSGATE_TRY(const std::string whole, request.take<std::string>({"", 7006, bytes(24)}, ""));
  if (!whole.empty()) return whole.substr(std::min(whole.size(), extension_size));
  PSGATE_TRY(const std::string name, request.name());
  if (name == "*") return "";
  return value_of({"CONN", 0, bytes(8)}, request.object).map([](Value id) {
    return std::get<std::string>(std::move(id));
  });
}

Error no_such_connection(const Request& request) {
  return fault(request.object, Reason::connection_id_error, "no connection matches").value();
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
        return row;
      });
  listing.heading = "AMQ8450: Display queue status details.";
  listing.if_no_rows = if_none;
  const auto columns = columns_of(queue_handle_cells(), identity_cells(), queue_cells());
  return narrow(request, {columns, "QUEUE TYPE", true}, std::move(listing));
}

}  // namespace

Result<Reply> display_connections(Request& request) {
  PSGATE_TRY(const std::string id, take_connection_id(request));
  PSGATE_TRY(const std::int64_t type, request.take(connection_types(), of_connection));
  PSGATE_CHECK(request.check(Kind::queue_manager, {}, broker::rights::dsp));
  Subjects subjects;
  for (const auto& [session, application] : request.gateway.applications.all) {
    if (!id.empty() && id_of(*application).substr(extension_size) != id) continue;
    if (type != of_objects) subjects.emplace_back(session, 0);
    for (const auto& [handle, object] : application->objects) {
      if (type != of_connection) subjects.emplace_back(session, handle);
    }
  }
  Reply listing =
      listing_of(request.gateway, std::move(subjects), [](const Application& application, const OpenObject* object) {
        Row row = row_of(connection_id_cells(), application);
        row.fields.emplace_back().column = &connection_types();
        row.fields.back().value = object != nullptr ? of_objects : of_connection;
        add_fields(row, identity_cells(), application);
        object != nullptr ? add_fields(row, object_cells(), *object) : add_fields(row, work_cells(), application);
        return row;
      });
  listing.heading = "AMQ8276: Display Connection details.";
  listing.if_no_rows = no_such_connection(request);
  auto columns = columns_of(connection_id_cells(), identity_cells(), work_cells(), object_cells());
  columns.push_back(&connection_types());
  return narrow(request, {columns, "CONN EXTCONN TYPE OBJNAME OBJTYPE", !id.empty()}, std::move(listing));
}

Result<Reply> stop_connection(Request& request) {
  PSGATE_TRY(const std::string id, take_connection_id(request));
  PSGATE_CHECK(request.check_all_taken());
  PSGATE_CHECK(request.check(Kind::queue_manager, {}, broker::rights::ctrl));
  const std::size_t stopped = request.gateway.applications.cut_off(
      fmt::format("STOP CONN by user {}", codec::quoted(request.caller.principal.user)),
      [&](const Application& application) { return id_of(application).substr(extension_size) == id; });
  if (stopped == 0 && !request.caller.is_trial) return tl::make_unexpected(no_such_connection(request));
  return Reply{"AMQ8457: WebSphere MQ connection stopped."};
}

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

Result<Reply> display_channel_status(Request& request) {
  PSGATE_TRY(const std::string channel, request.name());
  PSGATE_CHECK(request.check(Kind::queue_manager, {}, broker::rights::dsp));
  const NamePattern pattern(channel);
  Subjects subjects;
  std::set<const Peer*> sockets;
  for (const auto& [session, application] : request.gateway.applications.all) {
    if (pattern.matches(application->peer.channel) && sockets.insert(&application->peer).second)
      subjects.emplace_back(session, 0);
  }
  Reply listing = listing_of(
      request.gateway, std::move(subjects),
      [](const Application& application, const OpenObject*) { return row_of(channel_cells(), application); });
  listing.heading = "AMQ8417: Display Channel Status details.";
  listing.if_no_rows = fault(request.object, Reason::chl_status_not_found, "no connection matches").value();
  return narrow(request, {columns_of(channel_cells()), "CHANNEL CHLTYPE CONNAME CURRENT STATUS", false},
                std::move(listing));
}

Result<Reply> display_q_mgr_status(Request& request) {
  PSGATE_CHECK(request.check(Kind::queue_manager, {}, broker::rights::dsp));
  return narrow(request, {columns_of(q_mgr_cells()), "QMNAME STATUS", true},
                listing_of("AMQ8705: Display Queue Manager Status Details.", {row_of(q_mgr_cells(), request.gateway)}));
}

}  // namespace psgate::gateway::admin
