// verify, backup, repair, rename and copy-store, and where a gateway's data is by default.
#include <fstream>

#include "broker/renaming.hpp"
#include "broker/store/copying.hpp"
#include "cli/commands.hpp"
#include "gateway/server/store_check.hpp"

namespace psgate::cli {
namespace {

namespace store = broker::store;

store::Location location_of(const StoreOptions& options) {
  store::Location location = options.location;
  if (location.url.empty()) location.folder = data_folder(location.folder, options.q_mgr);
  return location;
}

// Damage in a copy is that of its original.
void check(const store::Location& location, const store::Location& original) {
  const auto sound = gateway::check_store(
      location, [](const broker::Damage& damage) { fmt::print("{}\n", codec::printable(damage.fault)); });
  if (!sound) {
    std::fflush(stdout);
    const std::string name = location.to_string(), origin = original.to_string();
    throw store::Damaged(store::Failure(
        fmt::format("{} is damaged{}", origin,
                    name == origin ? "" : fmt::format(", and so is {}, which is a whole copy of it", name))));
  }
  const gateway::StoreContents& contents = *sound;
  fmt::print("{} is sound: queue manager {}\n", codec::printable(location.to_string()), contents.q_mgr);
  fmt::print("{:>10} message(s) of {} bytes\n", contents.messages, contents.bytes);
  fmt::print("{:>10} durable subscription(s)\n", contents.subscriptions);
  fmt::print("{:>10} retained publication(s)\n", contents.retained);
  if (contents.transactions > 0)
    fmt::print("{:>10} XA transaction(s); see psgate transactions\n", contents.transactions);
  for (const auto& [queue, depth] : contents.depths) fmt::print("{:>10} on {}\n", depth, queue);
  if (contents.is_member) {
    fmt::print(
        "It is a member of a queue sharing group. The shared queues are NOT in this store; use pg_dump for them.\n");
  }
}

std::string save_remains(const broker::Damage& damage, const std::filesystem::path& folder) {
  create_directories(folder);
  const std::filesystem::path file = folder / fmt::format("message-{}.data", damage.message);
  if (!(std::ofstream(file, std::ios::binary) << *damage.remains << std::flush)) {
    throw std::runtime_error(fmt::format("cannot write {}", file.string()));
  }
  return "what is left of its data is in " + file.string();
}

}  // namespace

std::string with_advice(const std::exception& error) {
  const bool is_damage = dynamic_cast<const store::Damaged*>(&error) != nullptr;
  return std::string(error.what()) + (is_damage ? "; restore a backup, or save the rest with `psgate repair`" : "");
}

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

void verify(const StoreOptions& options) { check(location_of(options), location_of(options)); }

void backup(const BackupOptions& options) {
  const store::Location source = location_of(options.store), target{options.target};
  store::back_up(source, target.folder);
  check(target, source);
}

void repair(const BackupOptions& options) {
  const store::Location target{options.target};
  gateway::repair_store(location_of(options.store), target, [&](const broker::Damage& damage) {
    const std::string remedy = damage.remains ? save_remains(damage, options.target / "salvage") : damage.remedy;
    fmt::print("{}\n", codec::printable(damage.fault));
    if (!remedy.empty()) fmt::print("  {}\n", codec::printable(remedy));
  });
  check(target, target);
}

void rename(const RenameOptions& options) {
  store::Location location = location_of(options.store);
  // A default folder is found by its queue manager's name.
  const bool moves = options.store.location.url.empty() && options.store.location.folder.empty();
  const std::filesystem::path moved = moves ? data_folder({}, options.name) : location.folder;
  if (moved != location.folder && exists(moved)) {
    throw std::runtime_error(fmt::format("{} exists, so this data folder cannot take its place", moved.string()));
  }
  std::ignore = store::open_snapshot(location);  // Throws if there is none, where open_store() would make one.
  auto opened = store::open_store(location);
  const auto now = std::chrono::time_point_cast<broker::Duration>(std::chrono::system_clock::now());
  const auto [old_name, has_alias, notes] = broker::rename_queue_manager(*opened, options.name, now);
  opened.reset();
  fmt::print("Queue manager {} is now called {}.\n", old_name, options.name);
  if (moved != location.folder) {
    std::filesystem::rename(location.folder, moved);
    fmt::print("Its data folder is now {}.\n", codec::printable(moved.string()));
  }
  if (has_alias) fmt::print("QREMOTE({0}) is its alias, so what is addressed to {0} still arrives.\n", old_name);
  for (const std::string& line : notes) fmt::print("{}\n", codec::printable(line));
  fmt::print("Change --qmgr, and any application that gives the name {} when it connects.\n", old_name);
}

void copy_store(const CopyStoreOptions& options) {
  const auto location = [&](const std::string& text) {
    return store::Location::is_url(text) ? store::Location{{}, text, options.schema} : store::Location{text};
  };
  const store::Location source = location(options.from), target = location(options.to);
  store::copy_stopped_store(source, target);
  check(target, source);
}

}  // namespace psgate::cli
