#include "gateway/http/site.hpp"

#include <fmt/format.h>
#include <sodium.h>

#include <boost/algorithm/string.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "broker/group/group.hpp"
#include "gateway/http/api.hpp"
#include "gateway/http/files.hpp"
#include "gateway/security/addresses.hpp"
#include "gateway/security/admission.hpp"

namespace psgate::gateway::http {
namespace {

struct Route {
  std::string_view method, path;
  Status (*start)(const Call&, const Done&);
};

template <Result<json::value> (*Answer)(const Call&)>
Status at_once(const Call& call, const Done& done) {
  done(Answer(call));
  return {};
}

// One that ends in a slash takes a type after it.
constexpr Route routes[] = {
    // As openapi.json describes them. They must keep working in every later release.
    {"GET", "/api/v1/overview", at_once<overview>},
    {"GET", "/api/v1/objects/", list_objects},
    {"PUT", "/api/v1/objects/", at_once<change_object>},
    {"PATCH", "/api/v1/objects/", at_once<change_object>},
    {"DELETE", "/api/v1/objects/", at_once<change_object>},
    {"POST", "/api/v1/mqsc", run_mqsc},
    {"GET", "/api/v1/explain", explain},
    {"GET", "/api/v1/messages", browse},
    {"POST", "/api/v1/messages", at_once<send_message>},
    {"DELETE", "/api/v1/messages", at_once<clear_queue>},
    {"GET", "/api/v1/message", show_message},
    {"POST", "/api/v1/retry", retry_dead_letter},
    {"POST", "/api/v1/resolve", at_once<resolve_transaction>},
    {"GET", "/api/v1/retained", show_retained},
    {"POST", "/api/v1/inspect", at_once<inspect_dump>},
    // The console's own, which change with it.
    {"GET", "/console/session", at_once<describe_session>},
    {"GET", "/console/browsable", list_browsable},
    {"GET", "/console/rights", at_once<show_rights>},
    {"GET", "/console/attributes", at_once<list_attributes>},
    {"GET", "/console/dependants", at_once<list_dependants>},
    {"POST", "/console/script", run_mqsc_carefully},
    {"POST", "/console/command", run_one_command},
    {"POST", "/console/password", hash_password},
    {"GET", "/console/dead-letters", group_dead_letters},
    {"POST", "/console/take", take_messages},
    {"POST", "/console/export", export_messages},
    {"GET", "/console/streams", at_once<list_streams>},
    {"GET", "/console/live", watch_topic},
    {"POST", "/console/sighting", at_once<inspect_sighting>},
    {"POST", "/console/assess", assess},
};

Result<json::object> body_of(const Request& request) {
  json::error_code error;
  json::value body = json::parse(request.body.empty() ? "{}" : request.body, error);
  if (body.is_object()) return std::move(body.get_object());
  return fail(Reason::parm_syntax_error, "the body is not a JSON object{}", error ? ": " + error.message() : "");
}

Response response_to(const Error& error) {
  const auto reason = static_cast<std::int32_t>(error.reason);
  const unsigned status = error.reason == Reason::not_authorized ? 403 : means_absence(error.reason) ? 404 : 400;
  return {status, json::serialize(json::object{
                      {"error", text(error.detail)}, {"reason", reason}, {"reason_name", describe(error.reason)}})};
}

Response plain(unsigned status, std::string body) { return {status, std::move(body), "text/plain; charset=utf-8"}; }

std::optional<Claim> claim_in(std::string_view authorization) {
  constexpr std::string_view scheme = "Basic ";
  if (!boost::istarts_with(authorization, scheme)) return std::nullopt;
  authorization.remove_prefix(scheme.size());
  std::string decoded(authorization.size(), '\0');
  std::size_t size = 0;
  if (sodium_base642bin(reinterpret_cast<unsigned char*>(decoded.data()), decoded.size(), authorization.data(),
                        authorization.size(), nullptr, &size, nullptr, sodium_base64_VARIANT_ORIGINAL) != 0) {
    return std::nullopt;
  }
  decoded.resize(size);
  const std::size_t colon = decoded.find(':');
  if (colon == std::string::npos) return std::nullopt;
  return Claim{.user = decoded.substr(0, colon), .password = decoded.substr(colon + 1)};
}

}  // namespace

Response refusal(unsigned status, const std::string& detail) {
  return {status, json::serialize(json::object{{"error", text(detail)}})};
}

Site::Site(admin::Context& gateway, Options options, Post post)
    : gateway(gateway),
      options_(std::move(options)),
      metrics_(gateway, options_),
      ongoing_{LiveTopics(gateway.broker), Assessor(options_.assess, std::move(post))} {}

void Site::handle(Request request, const Respond& respond) {
  if (auto response = check_origin(request)) return respond(std::move(*response));
  if (auto response = open_page(request)) return respond(std::move(*response));
  const auto shared = std::make_shared<const Request>(std::move(request));
  identify(*shared, lifeline_.guard([this, shared, respond](const Result<broker::Principal>& who) {
    if (broker::Group* group = gateway.broker.group(); who && group != nullptr && shared->path != "/metrics") {
      broker::Task answer = lifeline_.guard([this, shared, who, respond] { dispatch(*shared, *who, respond); });
      return shared->method == "GET" ? group->synchronize(std::move(answer)) : group->in_turnstile(std::move(answer));
    }
    who ? dispatch(*shared, *who, respond) : respond(turn_away(*shared, who.error()));
  }));
}

Response Site::turn_away(const Request& request, Error cause) const {
  // A browser always tries without a name first.
  if (!request.header("authorization").empty()) {
    gateway.log.write(log::Level::warning,
                      fmt::format("a sign-in over HTTP from {} was refused: {}", request.peer_address, cause.detail));
  }
  if (cause.field == Authenticator::wrong_credentials) cause.detail = "the user or the password is wrong";
  Response response = response_to(cause);
  response.status = 401;
  // The console has a form of its own, which a challenge would hide behind the browser's.
  if (request.header("x-requested-with").empty())
    response.headers["WWW-Authenticate"] = R"(Basic realm="psgate", charset="UTF-8")";
  return response;
}

// Another site can make a browser send requests here: across origins, or by giving this address a name of its own.
std::optional<Response> Site::check_origin(const Request& request) const {
  const std::string authority = request.header("host"), origin = request.header("origin");
  const std::string host = Endpoint::parse(authority).value_or(Endpoint{""}).host;
  const auto is_host = [&](const std::string& name) { return boost::iequals(name, host); };
  if (!is_address(host) && !is_host("localhost") && !is_host(options_.address.host) &&
      std::ranges::none_of(options_.names, is_host)) {
    return refusal(421, fmt::format("this gateway is not known as {}; see --http-name", codec::quoted(host)));
  }
  // Either scheme, since a proxy may have ended the TLS.
  if (!origin.empty() && origin != "http://" + authority && origin != "https://" + authority) {
    return refusal(403, "requests from other sites are refused");
  }
  // No other site can send this type without asking first.
  const bool has_body = request.method == "POST" || request.method == "PUT" || request.method == "PATCH";
  if (has_body && !boost::istarts_with(request.header("content-type"), "application/json")) {
    return refusal(415, "send Content-Type: application/json");
  }
  return std::nullopt;
}

std::optional<Response> Site::open_page(const Request& request) const {
  static const std::map<std::string, std::string> types{{".html", "text/html; charset=utf-8"},
                                                        {".css", "text/css"},
                                                        {".js", "text/javascript"},
                                                        {".svg", "image/svg+xml"},
                                                        {".json", "application/json"}};
  if (request.method != "GET") return std::nullopt;
  if (request.path == "/healthz") return plain(200, "ok\n");
  if (request.path == "/readyz") {
    const auto running = gateway.broker.check_running();
    return running ? plain(200, "ready\n") : plain(503, running.error().detail + "\n");
  }
  const std::string name = request.path == "/"                      ? "index.html"
                           : request.path == "/api/v1/openapi.json" ? "openapi.json"
                                                                    : request.path.substr(1);
  const auto file = embedded_files().find(name);
  if (file == embedded_files().end()) return std::nullopt;
  return Response{200, std::string(file->second), types.at(name.substr(name.rfind('.')))};
}

void Site::identify(const Request& request, const std::function<void(Result<broker::Principal>)>& done) {
  gateway.applications.admission.admit(
      request.peer_address, claim_in(request.header("authorization")).value_or(Claim{.user = "console"}), done);
}

void Site::dispatch(const Request& request, const broker::Principal& who, const Respond& respond) {
  if (request.path == "/metrics" && request.method == "GET") {
    auto page = metrics_.page(who);
    return respond(page ? Response{200, std::move(*page), "text/plain; version=0.0.4; charset=utf-8"}
                        : response_to(page.error()));
  }
  std::vector<std::string_view> methods;
  for (const Route& route : routes) {
    const std::string_view path = route.path;
    if (path.ends_with('/') ? !request.path.starts_with(path) : request.path != path) continue;
    methods.push_back(route.method);
    if (route.method != request.method) continue;
    const Done done = lifeline_.guard([this, respond](const Result<json::value>& answer) {
      gateway.broker.when_stored([respond, response = answer ? Response{200, json::serialize(*answer)}
                                                             : response_to(answer.error())] { respond(response); });
    });
    const Status started = body_of(request).and_then([&](json::object body) {
      return route.start({gateway, ongoing_, who, request, request.path.substr(path.size()), std::move(body)}, done);
    });
    return started ? void() : done(failure_of(started));
  }
  Response response = methods.empty() ? refusal(404, "there is no such path; see /api/v1/openapi.json")
                                      : refusal(405, "this path does not take that method");
  if (!methods.empty()) response.headers["Allow"] = fmt::to_string(fmt::join(methods, ", "));
  respond(std::move(response));
}

}  // namespace psgate::gateway::http
