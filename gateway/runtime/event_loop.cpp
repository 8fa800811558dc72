#include "gateway/runtime/event_loop.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <utility>

namespace psgate::gateway {
namespace {

namespace asio = boost::asio;

class SystemClock final : public broker::Clock {
 public:
  [[nodiscard]] broker::WallTime wall() const override {
    return std::chrono::floor<broker::Duration>(std::chrono::system_clock::now());
  }
  [[nodiscard]] broker::SteadyTime steady() const override { return std::chrono::steady_clock::now(); }
};

}  // namespace

struct EventLoop::State {
  // Only one waits at a time. A long job would otherwise gain a turn in each round for every call that came during it.
  void post_turn() {
    if (std::exchange(turn_posted, true)) return;
    asio::post(io, [this] {
      turn_posted = false;
      turn();
    });
  }

  // A command, its delivery and the write of that each take a turn. While turns are so short, polling the sockets
  // between them would cost more than it could gain.
  void turn() {
    constexpr std::chrono::microseconds moment(100);
    const broker::SteadyTime end = clock.steady() + moment;
    std::optional<broker::SteadyTime> next = scheduler.run();
    for (int more = 3; next; --more, next = scheduler.run()) {
      const broker::SteadyTime now = clock.steady();
      if (*next > now) break;
      if (more == 0 || now >= end) return post_turn();
    }
    if (!next) return;
    if (alarm_set && alarm.expiry() <= *next) return;
    alarm_set = true;
    alarm.expires_at(*next);
    alarm.async_wait([this](boost::system::error_code error) {
      if (error) return;
      alarm_set = false;
      turn();
    });
  }

  SystemClock clock;
  broker::Scheduler scheduler{clock, [this] { post_turn(); }};
  asio::io_context io{1};
  asio::executor_work_guard<asio::io_context::executor_type> work = asio::make_work_guard(io);
  asio::steady_timer alarm{io};
  bool alarm_set = false, turn_posted = false;
  asio::signal_set signals{io};
  std::optional<asio::thread_pool> worker;
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) {}
EventLoop::~EventLoop() = default;

broker::Scheduler& EventLoop::scheduler() { return state_->scheduler; }
asio::io_context& EventLoop::io() { return state_->io; }

void EventLoop::post(broker::Task task) { asio::post(state_->io, std::move(task)); }

void EventLoop::offload(broker::Task work, broker::Task done) {
  if (!state_->worker) state_->worker.emplace(2);  // So that a long conversion keeps no password waiting.
  asio::post(*state_->worker, [&io = state_->io, work = std::move(work), done = std::move(done)]() mutable {
    work();
    asio::post(io, std::move(done));
  });
}

void EventLoop::on_signal(std::function<void(int)> handler) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) state_->signals.add(signal);
  state_->signals.async_wait([this, handler = std::move(handler)](boost::system::error_code error, int signal) {
    if (error) return;
    handler(signal);
    on_signal(handler);
  });
}

void EventLoop::run_until(const std::function<bool()>& done) {
  while (!done()) state_->io.run_one();
}

}  // namespace psgate::gateway
