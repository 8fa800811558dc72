// What commands tell the event queues.
#pragma once

#include "codec/pcf.hpp"
#include "gateway/admin/request.hpp"

namespace psgate::gateway::admin {

// Once an object has been defined, altered or deleted. `before` is null if it is new.
void report_change(Request& request, const broker::Definition* before, broker::Kind kind, const std::string& name);

// These two are Administration's, with the configuration event. The first defines or alters.
[[nodiscard]] Status save_and_report(Request& request, const broker::Definition& object);
[[nodiscard]] Status remove_and_report(Request& request, broker::Kind kind, const std::string& name);

// It is made before the command runs, which uses up the request's terms.
class CommandReport {
 public:
  // `as_sent` is null for MQSC.
  CommandReport(const Request& request, const codec::Pcf* as_sent);

  // A command event if it succeeded, or an authority event if it was refused.
  void raise(Request& request, const Result<Reply>& outcome) &&;

 private:
  bool was_wanted_;  // So that the command that disables CMDEV is the last to be told.
  const codec::Pcf* as_sent_;
  std::vector<Term> terms_;
};

}  // namespace psgate::gateway::admin
