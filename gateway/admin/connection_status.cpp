// DISPLAY CONN and STOP CONN.
#include "gateway/admin/application_rows.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/object_types.hpp"

namespace psgate::gateway::admin {
namespace {

using namespace broker::syntax;
using broker::date_of;
using broker::Kind;
using broker::time_of;

constexpr std::int64_t of_connection = 1111, of_objects = 1112, of_both = 1113;

std::string_view id_of(const Application& application) { return codec::view_of(application.identity.connection_id); }

// clang-format off

const Cells<Application>& connection_id_cells() {
  using Subject = Application;
  static const Cells<Subject> cells{
      connection_cell(),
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
// clang-format on

const Column& connection_types() {
  static const Column types{
      "TYPE", 1110, choice({{"CONN", of_connection}, {"HANDLE", of_objects}, {"ALL", of_both}, {"*", of_both}})};
  return types;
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

}  // namespace psgate::gateway::admin
