// Counts an application's call for the queue manager and, if it is on one, for its queue. The broker itself counts
// the messages that come and go.
#pragma once

#include "gateway/mqi/application.hpp"

namespace psgate::gateway::counting {

// In each of these the object is null if the call failed before it had one.
void open(Application& application, std::int32_t object_type, const OpenObject* object);
// Before the object goes.
void close(Application& application, const OpenObject* object, std::int32_t options, bool is_done);
void inquire_or_set(Application& application, const OpenObject* object, bool sets, bool is_done);
void put(Application& application, const OpenObject& object, const codec::Md& md, std::size_t size, bool is_done);
void failed_get(Application& application, const broker::Queue* queue, bool removes, Reason reason);

}  // namespace psgate::gateway::counting
