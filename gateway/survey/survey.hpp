// The definitions of a live queue manager, read with documented PCF inquiries and written as MQSC.
#pragma once

#include <map>
#include <set>

#include "broker/objects/syntax.hpp"
#include "gateway/client/connection.hpp"

namespace psgate::gateway::survey {

using codec::Result;

struct Object {
  std::string type;  // As MQSC names it: QMGR, QLOCAL, SUB, AUTHREC, SERVICE and so on.
  std::string name;
  // By MQSC's keyword. They include what cannot be set, such as CURDEPTH, SUBID, SUBTYPE and a managed DEST.
  std::map<std::string, broker::Value, std::less<>> attributes;
  // The one statement that makes it, with REPLACE. A permanent dynamic queue becomes a predefined one.
  std::string command;

  // These give nothing or 0 for an attribute that it lacks.
  [[nodiscard]] std::string text(std::string_view keyword) const;
  [[nodiscard]] std::int64_t number(std::string_view keyword) const;
};

struct Survey {
  std::string q_mgr;
  // In an order in which they can be defined. Temporary queues and non-durable subscriptions are left out.
  std::vector<Object> objects;
  // To run after the objects' commands, which leave out settings that would refuse a subscription, as SUB(DISABLED).
  std::vector<std::string> closings;
  std::vector<std::string> gaps;  // What could not be read, and why.

  // All the commands, with the gaps as comments.
  [[nodiscard]] std::string script() const;
};

// Changes nothing there. The user needs dsp on the objects, and to be an administrator to read authority records.
[[nodiscard]] Result<Survey> read_definitions(client::Connection& connection);

// The programs that are connected just now without a channel, which is bindings mode.
[[nodiscard]] Result<std::set<std::string>> read_local_applications(client::Connection& connection);

}  // namespace psgate::gateway::survey
