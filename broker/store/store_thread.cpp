#include "broker/store/store_thread.hpp"

namespace psgate::broker::store {

void StoreThread::append(Batch batch, std::function<void()> synced) {
  {
    const std::scoped_lock lock(mutex_);
    pending_.emplace_back(std::move(batch), std::move(synced));
  }
  changed_.notify_one();
}

void StoreThread::run(const std::stop_token& stop) {
  for (std::unique_lock lock(mutex_); changed_.wait(lock, stop, [this] { return !pending_.empty(); }); lock.lock()) {
    auto [batch, synced] = std::move(pending_.front());
    pending_.pop_front();
    lock.unlock();
    try {
      store_.commit(batch);
    } catch (const Failure& failure) {
      return post_([failure] { throw Failure(failure); });
    }
    post_(std::move(synced));
  }
}

}  // namespace psgate::broker::store
