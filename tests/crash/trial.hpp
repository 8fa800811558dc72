// One run of the crash test: round after round of starting a gateway, using it and ending it badly.
#pragma once

#include "tests/crash/crowd.hpp"
#include "tests/support/postgres.hpp"

namespace psgate::tests::crash {

enum class Mode {
  kill,          // SIGKILL, on the product itself.
  postgres,      // The same on PostgreSQL, which now and then crashes instead.
  power_loss,    // SIGKILL, and then unsynced writes are lost.
  failing_disk,  // A write or a sync fails, the gateway must exit, and then unsynced writes are lost.
  hasty,         // As power_loss, on a gateway that acknowledges too soon. The check should fail.
  forgetful,     // Likewise, on one that does not store prepared XA branches.
};

struct Settings {
  Mode mode = Mode::kill;
  std::size_t crashes = 0;
  std::uint64_t seed = 0;
  std::filesystem::path psgate, faulty_gateway;
  std::filesystem::path folder;  // The store and the last log stay here, to be looked at.
};

struct Totals {
  std::size_t crashes_in_start_up = 0, sectors_lost = 0;
  std::ptrdiff_t deepest_backlog = 0;
};

// Throws std::runtime_error if the gateway misbehaves in a way that needs no checker to see.
class Trial {
 public:
  Trial(Settings settings, History& history);

  // Ends with every queue drained and the store verified.
  Totals run();

 private:
  void kill_in_start_up();
  void kill_at_work();
  void fail_disk();
  void drain_and_verify();

  [[nodiscard]] GatewayProcess start(std::vector<std::string> arguments = {});
  [[nodiscard]] Status put_to_work(GatewayProcess& gateway, Crowd& crowd);
  [[nodiscard]] std::vector<std::string> choose_disk_failure();
  [[nodiscard]] std::vector<std::string> on_store(std::vector<std::string> arguments) const;
  void verify() const;

  const Settings settings_;
  const std::filesystem::path data_ = settings_.folder / "data", notes_ = settings_.folder / "unsynced";
  const std::filesystem::path script_ = settings_.folder / "queues.mqsc", log_ = settings_.folder / "gateway.log";
  std::optional<Postgres> postgres_;
  History& history_;
  Dice dice_{settings_.seed};
  // A coordinator would catch the hasty gateway before the checker could, which is what that mode is to show.
  Workload workload_{dice_.fork(), settings_.mode != Mode::hasty};
  std::size_t round_ = 0;
  bool subscribed_ = false;
  std::chrono::steady_clock::duration start_up_time_ = std::chrono::milliseconds(30);
  Totals totals_;
};

}  // namespace psgate::tests::crash
