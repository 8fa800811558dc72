#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "broker/store/store.hpp"

namespace psgate::broker::store {

// Uses a store on a thread of its own, so that the broker's thread never waits for a disk. It leaves the store alone
// until the first request.
class StoreThread final : public Journal {
 public:
  using Task = std::function<void()>;
  // Runs a task on the broker's thread. It is called from this one.
  using Post = std::function<void(Task)>;

  // After a write fails or the store goes away, nothing more is done, and the Failure is thrown on the broker's thread.
  StoreThread(Store& store, Post post);

  void append(Batch batch, Task synced) override;
  void read(std::vector<std::uint64_t> numbers, std::function<void(std::vector<Read>)> done) override;
  [[nodiscard]] std::int64_t room() const override { return room_; }

 private:
  void refresh_room();
  void request(Task job);
  void run(const std::stop_token& stop);
  // Empty if none comes in time.
  [[nodiscard]] Task next_job(const std::stop_token& stop, std::chrono::steady_clock::time_point deadline);

  Store& store_;
  Post post_;
  std::atomic<std::int64_t> room_;
  std::chrono::steady_clock::time_point room_measured_;
  // So that a get does not wait behind the sync of others' work.
  std::unique_ptr<Store> reader_;
  std::unique_ptr<StoreThread> reader_thread_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Task> jobs_;
  std::jthread thread_;
};

}  // namespace psgate::broker::store
