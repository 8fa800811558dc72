// verify and backup, and where a gateway's data is by default.
#include "broker/store/sqlite_store.hpp"
#include "cli/commands.hpp"
#include "gateway/store_check.hpp"

namespace psgate::cli {
namespace {

void print(const std::filesystem::path& folder, const gateway::StoreContents& contents) {
  fmt::print("{} is sound: queue manager {}\n", codec::printable(folder.string()), contents.q_mgr);
  fmt::print("{:>10} message(s) of {} bytes\n", contents.messages, contents.bytes);
  fmt::print("{:>10} durable subscription(s)\n", contents.subscriptions);
  fmt::print("{:>10} retained publication(s)\n", contents.retained);
  for (const auto& [queue, depth] : contents.depths) fmt::print("{:>10} on {}\n", depth, queue);
}

}  // namespace

std::filesystem::path data_folder(const std::filesystem::path& given, std::string q_mgr) {
  if (!given.empty()) return given;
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

void verify(const StoreOptions& options) {
  const std::filesystem::path folder = data_folder(options.data, options.q_mgr);
  print(folder, gateway::check_store(folder));
}

void backup(const BackupOptions& options) {
  broker::store::copy_snapshot(data_folder(options.store.data, options.store.q_mgr), options.target);
  print(options.target, gateway::check_store(options.target));
}

}  // namespace psgate::cli
