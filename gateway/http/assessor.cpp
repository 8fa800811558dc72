#include "gateway/http/assessor.hpp"

#include <boost/json/parse.hpp>

#include "gateway/http/ongoing.hpp"

namespace psgate::gateway::http {

Status Assessor::start(std::string script, Done done) {
  if (done_) return fail(Reason::object_in_use, "another assessment is under way; try again in a moment");
  done_ = std::move(done);
  const auto finish = lifeline_.guard([this](const Result<json::value>& report) { std::exchange(done_, {})(report); });
  thread_ = std::jthread([this, script = std::move(script), finish] {
    post_([finish = finish, report = report_on(script)]() mutable { finish(report); });
  });
  return {};
}

Result<json::value> Assessor::report_on(const std::string& script) const {
  try {
    return json::parse(assess_(script));
  } catch (const std::exception& error) {
    return fail(Reason::parm_syntax_error, "{}", error.what());
  }
}

Status assess(const Call& call, const Done& done) {
  PSGATE_CHECK(call.broker().authorities().check_administrator(call.who, "run an assessment here"));
  PSGATE_TRY(std::string script, call.member<std::string>("script", ""));
  return call.ongoing.assessor.start(std::move(script), done);
}

}  // namespace psgate::gateway::http
