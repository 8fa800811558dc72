#include "cli/migrate.hpp"

#include <unistd.h>

#include <iostream>

#include "cli/files.hpp"

namespace psgate::cli {
namespace {

namespace migration = gateway::migration;

class MigrationPrinter final : public migration::Observer {
 public:
  ~MigrationPrinter() override { wipe(); }

  void result(std::string_view subject, std::string_view text) override {
    wipe();
    std::cout << codec::printable(fmt::format("{}: {}", subject, text)) << '\n' << std::flush;
  }
  void note(std::string_view subject, std::string_view text) override {
    wipe();
    cli::note(subject, fmt::format("note: {}", text));
  }
  void fault(std::string_view subject, std::string_view text) override {
    wipe();
    cli::note(subject, text);
  }

  void progress(std::string_view activity, std::size_t done, std::size_t total) override {
    if (!is_terminal_ || std::chrono::steady_clock::now() < next_drawing_) return;
    next_drawing_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
    constexpr std::size_t widest_activity = 50;  // A line that wraps cannot be wiped.
    const std::string share = total >= done && total > 0 ? fmt::format(" of {} ({}%)", total, 100 * done / total) : "";
    std::cerr << fmt::format("\r{:.{}}: {}{}\x1b[K", codec::printable(activity), widest_activity, done, share);
    is_drawn_ = true;
  }

 private:
  void wipe() {
    if (std::exchange(is_drawn_, false)) std::cerr << "\r\x1b[K";
  }

  const bool is_terminal_ = ::isatty(STDERR_FILENO) != 0;
  bool is_drawn_ = false;
  std::chrono::steady_clock::time_point next_drawing_;
};

struct OpenEnd {
  OpenEnd(const MigrateOptions::End& options, std::string_view role) : end(options.folder) {
    if (!options.folder.empty()) return;
    try {
      connection = connect(options.connection, "psgate migrate", gateway::client::Level::v7);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("the {}: {}", role, error.what()));
    }
    end = connection.get();
  }
  OpenEnd(const OpenEnd&) = delete;
  OpenEnd& operator=(const OpenEnd&) = delete;
  // MQDISC would commit what a failure has left open.
  ~OpenEnd() {
    if (connection && connection->back_out()) std::ignore = connection->disconnect();
  }

  std::unique_ptr<gateway::client::Connection> connection;
  migration::End end;
};

}  // namespace

void migrate(const MigrateOptions& options) {
  const OpenEnd from(options.from, "source"), to(options.to, "target");
  MigrationPrinter printer;
  const auto faults = migration::migrate(from.end, to.end, options.migration, printer);
  if (!faults) {
    const codec::Error& error = faults.error();
    if (error.reason == codec::Reason::none) throw std::runtime_error(error.detail);
    throw std::runtime_error(describe(error) + "; run the same command again to go on");
  }
  const bool is_dry = options.migration.dry_run;
  if (*faults > 0) {
    throw std::runtime_error(fmt::format("{} fault(s), listed above; {}", *faults,
                                         is_dry ? "nothing was changed" : "the target does not match the source"));
  }
  printer.result("done", is_dry ? "nothing was changed" : "the target matches the source");
}

}  // namespace psgate::cli
