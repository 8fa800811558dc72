#include "gateway/runtime/line_writer.hpp"

#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace psgate::gateway {

LineWriter::LineWriter(int descriptor, Notice notice) : descriptor_(descriptor), notice_(std::move(notice)) {
  std::thread([this] { run(); }).detach();
}

void LineWriter::add(std::string line) {
  constexpr std::size_t most_bytes = std::size_t{4} << 20;
  const std::scoped_lock lock(mutex_);
  if (bytes_ >= most_bytes) {
    ++items_.back().dropped_after;
    ++dropped_;
    return;
  }
  bytes_ += line.size();
  items_.push_back({std::move(line)});
  added_.notify_one();
}

void LineWriter::drain() {
  constexpr std::chrono::seconds for_a_line(2), for_all(30);
  const auto deadline = std::chrono::steady_clock::now() + for_all;
  std::unique_lock lock(mutex_);
  while (!items_.empty() && std::chrono::steady_clock::now() < deadline) {
    if (!advanced_.wait_for(lock, for_a_line, [this, before = finished_] { return finished_ != before; })) return;
  }
}

void LineWriter::run() {
  // A closed pipe, a file at its size limit or a terminal's job control then cannot end or stop the process.
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGPIPE, SIGXFSZ, SIGTTOU}) sigaddset(&signals, signal);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  for (std::unique_lock lock(mutex_);;) {
    added_.wait(lock, [this] { return !items_.empty(); });
    const std::string line = std::move(items_.front().line);
    lock.unlock();
    own_up();
    if (!line.empty() && (unreported_ > 0 || !write(line))) {
      ++unreported_;
      ++dropped_;
    }
    lock.lock();
    bytes_ -= line.size();
    const std::size_t gap = items_.front().dropped_after;
    items_.pop_front();
    unreported_ += gap;
    if (gap > 0 && items_.empty()) items_.emplace_back();  // So that the notice need not wait for another line.
    ++finished_;
    advanced_.notify_all();
  }
}

void LineWriter::own_up() {
  if (unreported_ > 0 && write((in_mid_line_ ? "\n" : "") + notice_(unreported_))) unreported_ = 0;
}

bool LineWriter::write(std::string_view line) {
  while (!line.empty()) {
    if (const ssize_t size = ::write(descriptor_, line.data(), line.size()); size > 0) {
      in_mid_line_ = line[static_cast<std::size_t>(size) - 1] != '\n';
      line.remove_prefix(static_cast<std::size_t>(size));
    } else if (size < 0 && errno == EAGAIN) {  // Whoever shares the descriptor has made it non-blocking.
      pollfd wanted{.fd = descriptor_, .events = POLLOUT};
      ::poll(&wanted, 1, -1);
    } else if (size == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace psgate::gateway
