#include "gateway/event_loop.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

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
  void turn() {
    const auto next = scheduler.run();
    if (!next) return;
    if (*next <= clock.steady()) return asio::post(io, [this] { turn(); });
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
  broker::Scheduler scheduler{clock, [this] { asio::post(io, [this] { turn(); }); }};
  asio::io_context io{1};
  asio::executor_work_guard<asio::io_context::executor_type> work = asio::make_work_guard(io);
  asio::steady_timer alarm{io};
  bool alarm_set = false;
  asio::signal_set signals{io};
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) {}
EventLoop::~EventLoop() = default;

broker::Scheduler& EventLoop::scheduler() { return state_->scheduler; }
asio::io_context& EventLoop::io() { return state_->io; }

void EventLoop::post(broker::Task task) { asio::post(state_->io, std::move(task)); }

void EventLoop::on_termination(broker::Task task) {
  state_->signals.add(SIGINT);
  state_->signals.add(SIGTERM);
  state_->signals.async_wait([this, task = std::move(task)](boost::system::error_code error, int /*signal*/) {
    if (error) return;
    task();
    on_termination(task);
  });
}

void EventLoop::run_until(const std::function<bool()>& done) {
  while (!done()) state_->io.run_one();
}

}  // namespace psgate::gateway
