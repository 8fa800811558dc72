#include "broker/store/store_thread.hpp"

namespace psgate::broker::store {

StoreThread::StoreThread(Store& store, Post post)
    : store_(store), post_(std::move(post)), room_(store.room()), reader_(store.open_reader()) {
  if (reader_) reader_thread_ = std::make_unique<StoreThread>(*reader_, post_);
}

void StoreThread::append(Batch batch, Task synced) {
  request([this, batch = std::move(batch), synced = std::move(synced)]() mutable {
    store_.commit(batch);
    refresh_room();
    post_(std::move(synced));
  });
}

void StoreThread::read(std::vector<std::uint64_t> numbers, std::function<void(std::vector<Read>)> done) {
  if (reader_thread_) return reader_thread_->read(std::move(numbers), std::move(done));
  request([this, numbers = std::move(numbers), done = std::move(done)]() mutable {
    std::vector<Read> messages;
    const auto read_all = [&] { messages = read_each(store_, numbers); };
    numbers.size() > 1 ? store_.read_together(read_all) : read_all();
    post_([done = std::move(done), messages = std::move(messages)]() mutable { done(std::move(messages)); });
  });
}

// Asking costs a good part of a small commit, and no disk can use up so much room in so short a time.
void StoreThread::refresh_room() {
  constexpr std::int64_t plenty = std::int64_t{1} << 30;
  constexpr std::chrono::milliseconds moment(20);
  const auto now = std::chrono::steady_clock::now();
  if (room_ > plenty && now - room_measured_ < moment) return;
  room_ = store_.room();
  room_measured_ = now;
}

void StoreThread::request(Task job) {
  {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(std::move(job));
  }
  changed_.notify_one();
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void StoreThread::run(const std::stop_token& stop) {
  using std::chrono::steady_clock;
  using namespace std::chrono_literals;
  try {
    for (auto next_round = steady_clock::now() + 1s;;) {
      const Task job = next_job(stop, next_round);
      if (job) job();
      if (!job && stop.stop_requested()) return;
      if (steady_clock::now() < next_round) continue;
      // While there is work, tidying takes one step a second.
      const bool hurries = store_.tidy() && !job;
      room_ = store_.room();
      next_round = steady_clock::now() + (hurries ? 5ms : 1s);
    }
  } catch (const Failure& failure) {
    post_([failure] { throw Failure(failure); });
  }
}

StoreThread::Task StoreThread::next_job(const std::stop_token& stop, std::chrono::steady_clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  if (!changed_.wait_until(lock, stop, deadline, [this] { return !jobs_.empty(); })) return {};
  Task job = std::move(jobs_.front());
  jobs_.pop_front();
  return job;
}

}  // namespace psgate::broker::store
