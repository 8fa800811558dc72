// The operations of the JSON API, and those that are the console's own. Each has its caller's authority, and its change
// is synced before the answer goes out.
#pragma once

#include <boost/json/value.hpp>

#include "codec/text.hpp"
#include "gateway/admin/request.hpp"
#include "gateway/http/exchange.hpp"

namespace psgate::gateway::http {

namespace json = boost::json;

struct Ongoing;

// It lasts no longer than the function that is given it.
struct Call {
  admin::Context& gateway;
  Ongoing& ongoing;
  broker::Principal who;
  const Request& request;
  std::string type;  // The end of the path.
  json::object body;

  [[nodiscard]] broker::Broker& broker() const { return gateway.broker; }
  [[nodiscard]] admin::Caller caller() const { return {.principal = who, .deed = {.origin = events::Origin::http}}; }
  // From the query.
  [[nodiscard]] Result<std::uint64_t> number(const std::string& name, std::uint64_t otherwise,
                                             std::uint64_t most) const;
  // From the body.
  template <class T>
  [[nodiscard]] Result<T> member(const std::string& name, T otherwise) const;
};

using Done = std::function<void(const Result<json::value>&)>;

// An operation either gives its answer, or fails at once, or succeeds in starting and calls `done` in the end.

// overview.cpp
Result<json::value> overview(const Call& call);
// objects.cpp
Status list_objects(const Call& call, const Done& done);
Result<json::value> change_object(const Call& call);
Result<json::value> clear_queue(const Call& call);
Result<json::value> resolve_transaction(const Call& call);
Status explain(const Call& call, const Done& done);
Status run_mqsc(const Call& call, const Done& done);
Status run_mqsc_carefully(const Call& call, const Done& done);
Status run_one_command(const Call& call, const Done& done);
// browsing.cpp
Status browse(const Call& call, const Done& done);
Status group_dead_letters(const Call& call, const Done& done);
// inspecting.cpp
Status show_message(const Call& call, const Done& done);
Status show_retained(const Call& call, const Done& done);
Result<json::value> inspect_dump(const Call& call);
Result<json::value> inspect_sighting(const Call& call);
// exporting.cpp
Status export_messages(const Call& call, const Done& done);
// sending.cpp
Result<json::value> send_message(const Call& call);
Result<json::value> list_streams(const Call& call);
// taking.cpp
Status retry_dead_letter(const Call& call, const Done& done);
Status take_messages(const Call& call, const Done& done);
// live_topics.cpp
Status watch_topic(const Call& call, const Done& done);
// access.cpp
Result<json::value> describe_session(const Call& call);
Status list_browsable(const Call& call, const Done& done);
Result<json::value> show_rights(const Call& call);
// forms.cpp
Result<json::value> list_attributes(const Call& call);
Result<json::value> list_dependants(const Call& call);
Status hash_password(const Call& call, const Done& done);
// assessor.cpp
Status assess(const Call& call, const Done& done);

// As it is if it is UTF-8, and otherwise with escapes.
[[nodiscard]] json::string text(std::string_view bytes);
[[nodiscard]] json::array texts(const std::vector<std::string>& all);
// A word in place of its number, and bytes in hex.
[[nodiscard]] json::value value_of(const admin::Field& field);
// Whatever the case of the letters A to Z.
[[nodiscard]] bool mentions(std::string_view text, std::string_view part);

[[nodiscard]] bool means_absence(Reason reason);

// How long a search goes on before it answers with what it has, and says where to go on.
inline constexpr broker::Duration longest_search{400};

// Calls `step` until it returns true, in as many turns as that takes. Given a group, each is in its turnstile. A step
// that can do nothing until another host answers says so in `awaited`.
void step_until_done(broker::Scheduler& scheduler, broker::Group* group, std::function<bool()> step,
                     const std::shared_ptr<admin::Awaited*>& awaited = nullptr);

}  // namespace psgate::gateway::http
