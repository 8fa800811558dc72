#include "gateway/admin/application_rows.hpp"

namespace psgate::gateway::admin {

// clang-format off
const Cells<Application>& identity_cells() {
  using namespace broker::syntax;
  using Subject = Application;
  static const Cells<Subject> cells{
      {{"APPLTAG",  3058, text(28)},  PSGATE_CELL(it.identity.appl_name)},
      {{"APPLTYPE", 1,    choice({{"USER", 25}})}, PSGATE_CELL(25)},
      {{"CHANNEL",  3501, name(20)},  PSGATE_CELL(it.peer.channel)},
      {{"CONNAME",  3506, text(264)}, PSGATE_CELL(it.peer.address.host)},
      {{"USERID",   3025, text(64)},  PSGATE_CELL(it.user())}};
  return cells;
}
// clang-format on

const Cell<Application>& connection_cell() {
  using Subject = Application;
  static const Cell<Subject> cell{{"CONN", 0, broker::syntax::bytes(8)},
                                  PSGATE_CELL(codec::view_of(it.identity.connection_id).substr(extension_size))};
  return cell;
}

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

}  // namespace psgate::gateway::admin
