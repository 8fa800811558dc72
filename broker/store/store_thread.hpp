#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "broker/store/store.hpp"

namespace psgate::broker::store {

// Commits on a thread of its own, so that the broker's thread never waits for a disk.
class StoreThread final : public Journal {
 public:
  // Runs a task on the broker's thread. It is called from this one.
  using Post = std::function<void(std::function<void()>)>;

  // After a commit fails, nothing more is written or acknowledged, and the Failure is thrown on the broker's thread.
  StoreThread(Store& store, Post post) : store_(store), post_(std::move(post)) {}

  void append(Batch batch, std::function<void()> synced) override;

 private:
  void run(const std::stop_token& stop);

  Store& store_;
  Post post_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::pair<Batch, std::function<void()>>> pending_;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

}  // namespace psgate::broker::store
