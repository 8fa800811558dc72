// A connection to PostgreSQL with a thread of its own, which runs jobs in order and hears notifications between them.
#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "broker/store/postgres.hpp"
#include "broker/store/store.hpp"

namespace psgate::broker::store::postgres {

class Lane {
 public:
  using Task = std::function<void()>;

  // These are called on the lane's thread, which ends after a failure.
  struct Owner {
    std::function<void(const Failure&)> on_failure;
    Task on_notification;  // If set.
    Task on_idle;          // If set, after each quarter of a second with nothing to do.
  };

  Lane(const std::string& url, const std::string& schema);
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  // Cuts the connection, since a job may be waiting for a lock.
  ~Lane();

  // After start(), only for jobs.
  [[nodiscard]] Connection& connection() { return connection_; }
  void start(Owner owner);
  void request(Task job);

 private:
  void run(const std::stop_token& stop, const Owner& owner);
  [[nodiscard]] Task next_job();
  void wake() const;

  Connection connection_;
  int socket_;  // A copy, since libpq closes its own when the connection breaks.
  int alarm_;
  std::mutex mutex_;
  std::deque<Task> jobs_;
  std::jthread thread_;
};

}  // namespace psgate::broker::store::postgres
