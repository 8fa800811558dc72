// Configuration events and command events: who changed what. They are put at once, and so stored with the change.
#pragma once

#include "gateway/events/events.hpp"

namespace psgate::gateway::events {

// The ObjectType of a mediation's configuration events. MQ has no such object, and no constant in this range.
inline constexpr std::int64_t mediation_type = 9001;

// MQ's MQEVO constants.
enum class Origin { console = 1, script_at_start = 2, message = 3, mqset = 4, http = 8 };

// The command or the call that events are about.
struct Deed {
  std::string user;
  Origin origin = Origin::console;
  std::shared_ptr<const codec::Md> message;  // If that is its origin.
  codec::Id correl_id{};                     // Which all of its events share. The first of them sets it.
};

// `before` is null for a new object, and `after` for one that has been deleted. It heeds CONFIGEV, by which the change
// that disables it is the last to be told.
void object_changed(Events& events, Deed& deed, const broker::Definition* before, const broker::Definition* after);
void object_refreshed(Events& events, Deed& deed, const broker::Definition& object);

struct Command {
  std::int32_t code = 0;  // An MQCMD constant.
  bool is_mqsc = false;
  Parameters data;
};
// The caller has heeded CMDEV, and taken out all secrets.
void command_ran(Events& events, Deed& deed, Command command);

}  // namespace psgate::gateway::events
