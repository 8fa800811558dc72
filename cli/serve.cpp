#include <malloc.h>
#include <sys/resource.h>

#include "broker/objects/attributes.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "gateway/admin/mqsc.hpp"
#include "gateway/server.hpp"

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

void run_scripts(broker::Broker& broker, const std::vector<std::filesystem::path>& files) {
  std::size_t failed = 0;
  for (const auto& file : files) {
    std::ifstream stream = open_file(file);
    for (const auto& [place, detail] : gateway::mqsc::run_script(broker, read_text(stream))) {
      log::error("{}:{}:{}: {}", file.string(), place.line, place.column, detail);
      ++failed;
    }
  }
  if (failed > 0)
    throw std::runtime_error(fmt::format("not started, and nothing changed: {} MQSC command(s) failed", failed));
}

void configure_conversion(ccsid::Settings settings) {
  settings.on_substitution = [total = std::size_t{0}](const ccsid::Substitution& event) mutable {
    total += event.characters;
    log::warning(
        "{} character(s) substituted converting CCSID {} to {} ({} since the start); see --refuse-substitution",
        event.characters, event.from_ccsid, event.to_ccsid, total);
  };
  if (const auto configured = ccsid::configure(std::move(settings)); !configured)
    throw std::runtime_error(configured.error());
}

}  // namespace

void serve(const ServeOptions& options) {
  log::set_level(options.log_level);
  configure_conversion(options.conversion);
  gateway::ServerOptions settings = options.server;
  if (!settings.q_mgr.empty() && !broker::is_valid_name(settings.q_mgr)) {
    throw std::runtime_error("--qmgr takes 1 to 48 letters, digits and . _ / %");
  }
  settings.data = data_folder(settings.data, settings.q_mgr);
  raise_descriptor_limit(settings.clients.connections);
  // With a heap for each thread, bodies read from disk would not reuse the memory of those written to it.
  ::mallopt(M_ARENA_MAX, 1);
  gateway::Server server(settings);
  server.loop().on_termination([&] { server.stop(); });
  run_scripts(server.broker(), options.mqsc);
  const gateway::Endpoint address =
      server.listen({require(gateway::Endpoint::parse(options.listen)), options.allow_anonymous});
  log::info("queue manager {} is listening on {} (data in {})", server.broker().catalog.queue_manager().name,
            address.to_string(), settings.data.string());
  server.run();
  log::info("stopped");
}

}  // namespace psgate::cli
