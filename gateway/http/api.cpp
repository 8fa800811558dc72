#include "gateway/http/api.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/value_to.hpp>

#include "broker/queues/routing.hpp"
#include "ccsid/convert.hpp"

namespace psgate::gateway::http {

Result<Call> Call::of(admin::Context& gateway, const broker::Principal& who, const Request& request, std::string type) {
  json::error_code error;
  json::value body = json::parse(request.body.empty() ? "{}" : request.body, error);
  if (!body.is_object())
    return fail(Reason::parm_syntax_error, "the body is not a JSON object{}", error ? ": " + error.message() : "");
  return Call{gateway, who, request, std::move(type), std::move(body.get_object())};
}

Result<std::uint64_t> Call::number(const std::string& name, std::uint64_t otherwise, std::uint64_t most) const {
  if (!request.query.contains(name)) return otherwise;
  const auto given = codec::parse_number<std::uint64_t>(request.parameter(name));
  if (given && *given <= most) return *given;
  return fail(Reason::parm_syntax_error, "{} is a number up to {}", name, most);
}

template <class T>
Result<T> Call::member(const std::string& name, T otherwise) const {
  const json::value* given = body.if_contains(name);
  if (given == nullptr) return otherwise;
  auto converted = json::try_value_to<T>(*given);
  if (converted) return std::move(*converted);
  return fail(Reason::parm_syntax_error, "{} has the wrong type: {}", name, converted.error().message());
}
template Result<std::string> Call::member(const std::string&, std::string) const;
template Result<bool> Call::member(const std::string&, bool) const;
template Result<std::int32_t> Call::member(const std::string&, std::int32_t) const;

json::string text(std::string_view bytes) {
  const auto exact = ccsid::convert_exactly(bytes, ccsid::utf8, ccsid::utf8);
  return json::string(exact ? *exact : codec::printable(bytes));
}

bool means_absence(Reason reason) {
  using enum Reason;
  return std::set{unknown_object_name,    none_found,      no_subscription,
                  topic_string_not_found, no_retained_msg, no_msg_available}
      .contains(reason);
}

Result<broker::QueueView> queue_of(const Call& call, broker::Rights needed) {
  const std::string name = call.request.parameter("queue");
  PSGATE_TRY(const broker::Route route, broker::resolve(call.broker().catalog(), {name}));
  PSGATE_CHECK(call.broker().authorities().check_queue(call.who, route.named->definition(), needed));
  if (route.named->definition().type != broker::QueueType::local)
    return fail(Reason::q_type_error, "{} is not a local queue", name);
  if (route.target->definition().get_inhibited) {
    return fail(Reason::get_inhibited, "queue {} has GET(DISABLED)", name);
  }
  return route.target;
}

void with_message(const Call& call, broker::Rights needed, const Done& done, const Visit& visit) {
  const auto queue = queue_of(call, needed);
  const auto position = queue.and_then([&](const auto&) { return position_of(call.request.parameter("id")); });
  if (!position) return done(tl::make_unexpected(position.error()));
  const auto gone = fail(Reason::no_msg_available, "that message is no longer on {}", (*queue)->name());
  const auto found = call.broker().entries_on(**queue).at(*position);
  if (!found) return done(gone);
  call.broker().load(found.entry->message, [=, &broker = call.broker()](const Status& loaded) {
    if (!loaded) return done(tl::make_unexpected(loaded.error()));
    const auto still = broker.entries_on(**queue).at(*position);
    done(still ? visit(*queue, still) : gone);
  });
}

std::string id_of(broker::Position position) { return fmt::format("{}-{}", int{position.lateness}, position.sequence); }

Result<broker::Position> position_of(std::string_view id) {
  const std::size_t dash = id.find('-');
  const auto lateness = codec::parse_number<std::int32_t>(id.substr(0, dash));
  const auto sequence = codec::parse_number<std::uint64_t>(id.substr(dash + 1));
  if (dash != 1 || !lateness || !sequence)
    return fail(Reason::parm_syntax_error, "{} is not a message's id", codec::quoted(id));
  return broker::Position{static_cast<std::int8_t>(*lateness), *sequence};
}

}  // namespace psgate::gateway::http
