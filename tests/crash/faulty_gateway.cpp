// `psgate serve` on a disk that cannot be trusted. Only the driver runs it. Beside a few of serve's options, it takes:
//   --notes FOLDER                          where unsynced writes are noted
//   --fail write|sync --of SUFFIX --nth N   the call that fails
//   --store hasty                           acknowledge before storing
//   --store forgetful                       never store a prepared XA branch
#include <fstream>
#include <map>

#include "broker/store/sqlite_store.hpp"
#include "gateway/admin/script.hpp"
#include "gateway/runtime/log.hpp"
#include "gateway/server/server.hpp"
#include "tests/crash/faulty_vfs.hpp"
#include "tests/crash/forgetful_store.hpp"
#include "tests/crash/hasty_store.hpp"

namespace psgate::tests::crash {
namespace {

using Options = std::map<std::string, std::string>;

std::optional<DiskFailure> failure_in(const Options& options) {
  if (!options.contains("--fail")) return std::nullopt;
  return DiskFailure{options.at("--fail"), options.at("--of"), std::stoul(options.at("--nth"))};
}

void run_script(gateway::admin::Context& context, const std::string& file) {
  std::ifstream stream(file);
  const auto faults = gateway::admin::run_script(context, std::string(std::istreambuf_iterator(stream), {})).faults;
  if (!faults.empty()) throw std::runtime_error(faults.front().text);
}

void serve(const Options& options) {
  install_faulty_vfs(options.at("--notes"), failure_in(options));
  gateway::ServerOptions settings{.store = {options.at("--data")}};
  if (options.contains("--body-memory")) settings.body_memory = std::stoul(options.at("--body-memory"));
  auto store = broker::store::open_sqlite_store(settings.store.folder);
  const std::string fault = options.contains("--store") ? options.at("--store") : "";
  if (fault == "hasty") store = std::make_unique<HastyStore>(std::move(store));
  if (fault == "forgetful") store = std::make_unique<ForgetfulStore>(std::move(store));

  gateway::Server server(std::move(store), settings);
  if (options.contains("--mqsc")) run_script(server.administration(), options.at("--mqsc"));
  const gateway::Endpoint address = server.listen({gateway::Endpoint::parse(options.at("--listen")).value()});
  gateway::log::info("listening on {}", address.to_string());
  server.run();
}

}  // namespace
}  // namespace psgate::tests::crash

int main(int argc, char** argv) {
  try {
    psgate::tests::crash::Options options;
    for (int index = 2; index + 1 < argc; index += 2) options[argv[index]] = argv[index + 1];
    psgate::tests::crash::serve(options);
  } catch (const std::exception& error) {
    psgate::gateway::log::error("{}", error.what());
    return EXIT_FAILURE;
  }
}
