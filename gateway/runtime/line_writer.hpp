// Writes lines to a descriptor on a thread of its own, so that whoever has them to write never waits or fails.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>

namespace psgate::gateway {

// It is never destroyed, since its thread may be stuck in a write when the process ends.
class LineWriter {
 public:
  // Makes the line that stands where so many are missing. It is called on the writer's thread.
  using Notice = std::function<std::string(std::size_t missing)>;

  LineWriter(int descriptor, Notice notice);
  LineWriter(const LineWriter&) = delete;
  LineWriter& operator=(const LineWriter&) = delete;
  ~LineWriter() = delete;

  // With its line feed. It is dropped if too many wait already, or if the system refuses it.
  void add(std::string line);
  [[nodiscard]] std::size_t dropped() const { return dropped_; }
  // Waits until all is written, unless the reader has stopped or only dawdles.
  void drain();

 private:
  struct Item {
    std::string line;
    std::size_t dropped_after = 0;
  };

  [[noreturn]] void run();
  void own_up();
  [[nodiscard]] bool write(std::string_view line);

  const int descriptor_;
  const Notice notice_;
  std::atomic<std::size_t> dropped_ = 0;

  std::mutex mutex_;
  std::condition_variable added_, advanced_;
  std::deque<Item> items_;  // The first stays until it has been written.
  std::size_t bytes_ = 0, finished_ = 0;

  // The thread's own.
  std::size_t unreported_ = 0;
  bool in_mid_line_ = false;
};

}  // namespace psgate::gateway
