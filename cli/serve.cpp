#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "broker/store/postgres_group.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "gateway/admin/script.hpp"
#include "gateway/runtime/log_output.hpp"
#include "gateway/server/server.hpp"

namespace psgate::cli {
namespace {

namespace log = gateway::log;

// The usual soft limit is far below the connections that a gateway allows.
void raise_descriptor_limit(std::size_t connections) {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
  if (limit.rlim_max > connections) return;
  log::warning("the system allows {} open files, too few for --max-connections {}", limit.rlim_max, connections);
}

void run_scripts(gateway::admin::Context& context, const ServeOptions& options) {
  std::size_t failed = 0;
  for (const auto& file : options.mqsc) {
    std::ifstream stream = open_file(file);
    const auto [faults, breaks, notes] =
        gateway::admin::run_script(context, read_text(stream), options.ignore_security);
    for (const auto& [place, text] : notes) log::info("{}:{}: {}", file.string(), place.line, text);
    for (const auto& [place, text] : breaks) log::warning("{}:{}: {}", file.string(), place.line, text);
    for (const auto& [place, text] : faults) log::error("{}:{}:{}: {}", file.string(), place.line, place.column, text);
    failed += faults.size();
  }
  if (failed > 0)
    throw std::runtime_error(fmt::format("not started, and nothing changed: {} MQSC command(s) failed", failed));
}

// A standby does not listen, so clients go on to the next address.
std::unique_ptr<gateway::Server> take_over(const gateway::ServerOptions& settings, bool standby) {
  std::ignore = std::signal(SIGHUP, SIG_IGN);  // There are no certificates to reload yet.
  for (std::string last_cause;; std::this_thread::sleep_for(std::chrono::milliseconds(200))) {
    try {
      return std::make_unique<gateway::Server>(settings);
    } catch (const broker::store::Unavailable& unavailable) {
      if (!standby) throw;
      const std::string_view cause = unavailable.cause();
      if (std::exchange(last_cause, cause) != cause) log::info("standing by: {}", cause);
    }
  }
}

void reload_certificates(const gateway::admin::Context& context) {
  if (!context.reload_certificates) return;
  const auto reloaded = context.reload_certificates();
  reloaded ? log::info("certificates reloaded") : log::error("the old certificates stay: {}", reloaded.error().detail);
}

// Gives the count of substituted characters so far.
std::function<std::size_t()> configure_conversion(ccsid::Settings settings) {
  const auto total = std::make_shared<std::atomic<std::size_t>>();
  settings.on_substitution = [total](const ccsid::Substitution& event) {
    log::warning(
        "{} character(s) substituted converting CCSID {} to {} ({} since the start); see --refuse-substitution",
        event.characters, event.from_ccsid, event.to_ccsid, *total += event.characters);
  };
  if (const auto configured = ccsid::configure(std::move(settings)); !configured)
    throw std::runtime_error(configured.error());
  return [total] { return total->load(); };
}

void run_gateway(const ServeOptions& options) {
  const auto substituted = configure_conversion(options.conversion);
  gateway::ServerOptions settings = options.server;
  settings.store.folder = data_folder(settings.store.folder, settings.q_mgr);
  if (!settings.group.empty()) {
    if (settings.q_mgr.empty() || settings.q_mgr == settings.group) {
      throw std::runtime_error("a member needs a name of its own, which is not the group's; see --qmgr");
    }
    if (!options.has_schema) settings.store.schema = broker::store::schema_of_member({settings.group, settings.q_mgr});
  }
  raise_descriptor_limit(settings.clients.connections);
  const auto running = take_over(settings, options.standby);
  gateway::Server& server = *running;
  server.loop().on_signal(
      [&](int signal) { signal == SIGHUP ? reload_certificates(server.administration()) : server.stop(); });
  run_scripts(server.administration(), options);
  server.join(options.nats);
  const gateway::Endpoint address =
      server.listen({require(gateway::Endpoint::parse(options.listen)), options.allow_anonymous, options.tls});
  if (!options.http.empty()) {
    const gateway::tls::Files tls =
        options.https ? gateway::tls::Files{options.tls.certificate, options.tls.key} : gateway::tls::Files();
    const gateway::Endpoint site = server.serve_http(
        {require(gateway::Endpoint::parse(options.http)), options.http_names, tls, substituted, assess_script});
    log::info("the console is at {}://{}/", options.https ? "https" : "http", site.to_string());
  }
  log::info("queue manager {} is listening on {} (data in {})", server.broker().catalog().queue_manager().name,
            address.to_string(), settings.store.to_string());
  server.run();
  log::info("stopped");
}

}  // namespace

void serve(const ServeOptions& options) {
  log::set_level(options.log_level);
  if (options.log_json) log::use_json();
  log::write_in_background();
  std::ignore = std::signal(SIGPIPE, SIG_IGN);  // Not every library asks to be spared it.
  try {
    run_gateway(options);
  } catch (const std::exception& error) {
    // Through the log, so that it comes last, and so that a pipe that nobody reads cannot hold up the exit.
    const std::string cause = with_advice(error);
    options.log_json ? log::error("{}", cause) : log::write_bare("psgate: " + cause);
    throw Failed();
  }
}

}  // namespace psgate::cli
