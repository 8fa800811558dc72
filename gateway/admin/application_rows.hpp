// What the displays of connections, handles and channels share.
#pragma once

#include "gateway/admin/display.hpp"
#include "gateway/mqi/application.hpp"

namespace psgate::gateway::admin {

inline constexpr std::size_t extension_size = 16;  // The start of a connection's id, which MQSC shows apart.

[[nodiscard]] const Cells<Application>& identity_cells();
// CONN, by which STOP CONN knows it.
[[nodiscard]] const Cell<Application>& connection_cell();

// A row of an application, or of one of its handles, that is made only if both are still there.
using Subjects = std::vector<std::pair<broker::SessionId, wire::Handle>>;
[[nodiscard]] Reply listing_of(Context& gateway, Subjects subjects,
                               std::function<Row(const Application&, const OpenObject*)> make);

}  // namespace psgate::gateway::admin
