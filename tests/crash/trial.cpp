#include "tests/crash/trial.hpp"

#include <csignal>
#include <fstream>

#include "tests/crash/faulty_vfs.hpp"
#include "tests/crash/undo_log.hpp"

namespace psgate::tests::crash {
namespace {

using codec::Reason;
using Clock = std::chrono::steady_clock;

constexpr int killed = 128 + SIGKILL;

void require(bool holds, std::string_view otherwise, const GatewayProcess& gateway) {
  if (!holds) throw std::runtime_error(fmt::format("{}. The gateway's log:\n{}", otherwise, gateway.log()));
}

void require(const Status& status, const GatewayProcess& gateway) {
  if (!status) require(false, codec::describe(status.error()), gateway);
}

// The only thing that may go wrong for a client is that the gateway vanishes.
void require_cut_off(const codec::Error& error, const GatewayProcess& gateway) {
  const bool cut_off = error.reason == Reason::connection_broken || error.reason == Reason::host_not_available;
  require(cut_off, codec::describe(error), gateway);
}

void require_exit(int wanted, GatewayProcess& gateway) {
  const int status = gateway.await_exit();
  require(status == wanted, fmt::format("the exit status is {}, not {}", status, wanted), gateway);
  // A sanitizer exits with the same status as a gateway that gives up.
  require(gateway.log().find("Sanitizer") == std::string::npos, "a sanitizer objects", gateway);
}

Status run_alone(const std::function<Status(Client&)>& application, const GatewayProcess& gateway, History& history) {
  PSGATE_TRY(auto connection, gateway.connect({.level = gateway::client::Level::v7}));
  Client client(std::move(connection), history);
  return application(client);
}

bool disk_has_failed(const GatewayProcess& gateway) {
  return gateway.log().find(DiskFailure::announcement) != std::string::npos;
}

}  // namespace

Trial::Trial(Settings settings, History& history) : settings_(std::move(settings)), history_(history) {
  remove_all(data_);
  remove_all(notes_);
  create_directories(notes_);
  std::ofstream(script_) << definitions();
  if (settings_.mode == Mode::postgres) postgres_.emplace();
}

Totals Trial::run() {
  for (round_ = 1; round_ <= settings_.crashes; ++round_) {
    history_.begin_round();
    if (settings_.mode == Mode::failing_disk) {
      fail_disk();
    } else if (round_ == 1 || dice_.one_in(6)) {  // The first is the only chance to interrupt the store's creation.
      kill_in_start_up();
    } else {
      kill_at_work();
    }
    // If the power stays on, the next gateway recovers writes that a later cut may still take from it.
    if (!dice_.one_in(4)) totals_.sectors_lost += cut_power(notes_, dice_.fork());
    totals_.deepest_backlog = std::max(totals_.deepest_backlog, history_.backlog());
  }
  history_.begin_round();
  drain_and_verify();
  return totals_;
}

void Trial::kill_in_start_up() {
  GatewayProcess gateway = start();
  std::this_thread::sleep_for(start_up_time_ * dice_.between(1, 100) / 100);
  gateway.signal(SIGKILL);
  require_exit(killed, gateway);
  if (!gateway.await_listening()) ++totals_.crashes_in_start_up;
}

// The point is chosen by work done rather than by time, so that a slow machine tests as much as a fast one.
void Trial::kill_at_work() {
  const auto started = Clock::now();
  GatewayProcess gateway = start();
  require(gateway.await_listening(), "the gateway did not start", gateway);
  start_up_time_ = Clock::now() - started;

  Crowd crowd(gateway, history_);
  require(put_to_work(gateway, crowd), gateway);
  const bool all_working = history_.await_units(dice_.between(1, 120));
  std::this_thread::sleep_for(std::chrono::microseconds(dice_.between(0, 2'000)));
  if (postgres_ && round_ % 4 == 0) {
    postgres_->crash();
    require_exit(EXIT_FAILURE, gateway);
    postgres_->start();
  } else {
    gateway.signal(SIGKILL);
    require_exit(killed, gateway);
  }
  for (const codec::Error& error : crowd.join()) require_cut_off(error, gateway);
  require(all_working, "a connection broke before the kill", gateway);
}

void Trial::fail_disk() {
  // Far more units than can be in flight, and enough of those stints to reach several checkpoints.
  constexpr std::size_t stint = 100, most_stints = 200;
  GatewayProcess gateway = start(choose_disk_failure());
  Crowd crowd(gateway, history_);
  if (!gateway.await_listening()) {
    ++totals_.crashes_in_start_up;
  } else if (const Status working = put_to_work(gateway, crowd); !working) {
    require_cut_off(working.error(), gateway);
  } else {
    bool failed = false;
    for (std::size_t stints = 1; history_.await_units(stint); ++stints) {
      require(!failed, "the gateway carried on after its disk failed", gateway);
      require(stints < most_stints, "the gateway never made the call that was to fail", gateway);
      failed = disk_has_failed(gateway);
    }
  }
  const bool failed = disk_has_failed(gateway);
  if (failed) {
    require_exit(EXIT_FAILURE, gateway);
  } else {
    gateway.signal(SIGKILL);
  }
  for (const codec::Error& error : crowd.join()) require_cut_off(error, gateway);
  require(failed, "the gateway stopped serving before its disk failed", gateway);
}

void Trial::drain_and_verify() {
  verify();
  GatewayProcess gateway(settings_.psgate, on_store({"serve", "--data", data_}), log_);
  require(gateway.await_listening(), "the gateway did not start", gateway);
  require(run_alone([this](Client& client) { return workload_.drain(client); }, gateway, history_), gateway);
  gateway.signal(SIGTERM);
  require_exit(EXIT_SUCCESS, gateway);
  verify();
}

GatewayProcess Trial::start(std::vector<std::string> arguments) {
  const auto add = [&](const std::string& option, const std::string& value) {
    arguments.insert(arguments.end(), {option, value});
  };
  const bool is_product = settings_.mode == Mode::kill || postgres_;
  arguments.insert(arguments.begin(), "serve");
  add("--data", data_);
  // Once they are known to be stored, the definitions too must survive by themselves.
  if (!subscribed_) add("--mqsc", script_);
  if (dice_.one_in(2)) add("--body-memory", "65536");
  if (!is_product) add("--notes", notes_);
  if (settings_.mode == Mode::hasty) add("--store", "hasty");
  if (settings_.mode == Mode::forgetful) add("--store", "forgetful");
  return {is_product ? settings_.psgate : settings_.faulty_gateway, on_store(std::move(arguments)), log_};
}

// As a standby, since PostgreSQL frees a dead gateway's lock a moment after its death.
std::vector<std::string> Trial::on_store(std::vector<std::string> arguments) const {
  if (postgres_) arguments.insert(arguments.end(), {"--store", postgres_->url(), "--standby"});
  return arguments;
}

Status Trial::put_to_work(GatewayProcess& gateway, Crowd& crowd) {
  if (!subscribed_) {
    PSGATE_CHECK(run_alone(subscribe, gateway, history_));
    subscribed_ = true;
  }
  if (round_ % 5 == 0) {
    PSGATE_CHECK(run_alone([this](Client& client) { return workload_.leave_prepared(client); }, gateway, history_));
  }
  for (Application& application : workload_.next_round(history_.backlog())) {
    PSGATE_CHECK(crowd.start(std::move(application)));
  }
  return {};
}

std::vector<std::string> Trial::choose_disk_failure() {
  // They take turns, so that a short run meets each. Only a checkpoint touches store.sqlite itself once it is made.
  constexpr struct {
    const char *call, *suffix;
    std::size_t latest;
  } failures[] = {
      {"write", "", 10},
      {"sync", "", 4},
      {"write", "", 600},
      {"sync", "", 40},
      {"write", "", 90},
      {"sync", "", 15},
      {"write", "store.sqlite", 50},
      {"sync", "store.sqlite", 1},
  };
  const auto [call, suffix, latest] = failures[(round_ - 1) % std::size(failures)];
  return {"--fail", call, "--of", suffix, "--nth", std::to_string(dice_.between(1, latest))};
}

void Trial::verify() const {
  Process check(settings_.psgate,
                {"verify", postgres_ ? "--store" : "--data", postgres_ ? postgres_->url() : data_.string()},
                settings_.folder / "verify.log");
  if (check.await_exit() != 0) throw std::runtime_error(check.log());
}

}  // namespace psgate::tests::crash
