#include "broker/store/postgres_lane.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

namespace psgate::broker::store::postgres {

Lane::Lane(const std::string& url, const std::string& schema)
    : connection_(url, schema),
      socket_(::fcntl(connection_.socket(), F_DUPFD_CLOEXEC, 0)),
      alarm_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (socket_ >= 0 && alarm_ >= 0) return;
  ::close(std::max(socket_, alarm_));
  throw Failure("there are too many open files");
}

Lane::~Lane() {
  if (thread_.request_stop()) {
    ::shutdown(socket_, SHUT_RDWR);
    wake();
    thread_.join();
  }
  ::close(socket_);
  ::close(alarm_);
}

void Lane::start(Owner owner) {
  thread_ = std::jthread([this, owner = std::move(owner)](const std::stop_token& stop) {
    try {
      run(stop, owner);
    } catch (const Failure& failure) {
      if (!stop.stop_requested()) owner.on_failure(failure);
    }
  });
}

void Lane::request(Task job) {
  {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(std::move(job));
  }
  wake();
}

void Lane::wake() const { ::eventfd_write(alarm_, 1); }

Lane::Task Lane::next_job() {
  const std::scoped_lock lock(mutex_);
  if (jobs_.empty()) return {};
  Task job = std::move(jobs_.front());
  jobs_.pop_front();
  return job;
}

void Lane::run(const std::stop_token& stop, const Owner& owner) {
  constexpr int idle_ms = 250;
  while (!stop.stop_requested()) {
    if (const Task job = next_job()) {
      job();
      continue;
    }
    if (connection_.take_notifications() && owner.on_notification) owner.on_notification();
    pollfd sources[] = {{alarm_, POLLIN, 0}, {socket_, POLLIN, 0}};
    if (::poll(sources, std::size(sources), idle_ms) == 0 && owner.on_idle) owner.on_idle();
    eventfd_t wakings = 0;
    if (sources[0].revents != 0) ::eventfd_read(alarm_, &wakings);
  }
}

}  // namespace psgate::broker::store::postgres
