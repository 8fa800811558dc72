#include "broker/objects/attributes.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "gateway/admin/mqsc.hpp"
#include "gateway/server.hpp"

namespace psgate::cli {
namespace {

namespace log = gateway::log;

std::filesystem::path default_data_folder(std::string q_mgr) {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  const bool has_state = state != nullptr && *state == '/';
  if (!has_state && home == nullptr) throw std::runtime_error("neither XDG_STATE_HOME nor HOME is set; pass --data");
  // As in MQ's own folder names, so that a name cannot lead elsewhere.
  std::ranges::replace(q_mgr, '/', '&');
  std::ranges::replace(q_mgr, '.', '!');
  return (has_state ? state : std::filesystem::path(home) / ".local/state") / "psgate" /
         (q_mgr.empty() ? "QM1" : q_mgr);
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
  if (!options.q_mgr.empty() && !broker::is_valid_name(options.q_mgr)) {
    throw std::runtime_error("--qmgr takes 1 to 48 letters, digits and . _ / %");
  }
  const std::filesystem::path data = options.data.empty() ? default_data_folder(options.q_mgr) : options.data;
  gateway::Server server(data, options.q_mgr);
  server.loop().on_termination([&] { server.stop(); });
  run_scripts(server.broker(), options.mqsc);
  const gateway::Endpoint address = server.listen(
      {require(gateway::Endpoint::parse(options.listen)), options.allow_anonymous, options.max_connections});
  log::info("queue manager {} is listening on {} (data in {})", server.broker().catalog.queue_manager().name,
            address.to_string(), data.string());
  server.run();
  log::info("stopped");
}

}  // namespace psgate::cli
