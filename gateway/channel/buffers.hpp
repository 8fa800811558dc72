// The memory that all connections together spend on large calls and replies, and the time that a peer may hold it.
#pragma once

#include <array>
#include <vector>

#include "broker/scheduler.hpp"

namespace psgate::gateway {

// When the memory is used up, large calls wait their turn, and peers that dawdle with theirs are given less time. The
// first in line may always go on, so that half-received calls cannot block each other for ever. Calls of modest
// size have some memory besides, so that much larger ones cannot keep them waiting.
class Buffers {
 public:
  // A connection may always hold so much.
  static constexpr std::size_t allowance = std::size_t{32} << 10;

  Buffers(broker::Scheduler& scheduler, std::size_t limit, broker::Duration timeout)
      : scheduler_(scheduler), limit_(limit), timeout_(timeout), sweep_(scheduler) {}

  [[nodiscard]] std::size_t in_use() const { return in_use_; }

  // One connection's part.
  class Share {
   public:
    // `on_overdue` is told when the peer has taken too long. It must release the share, and not destroy it.
    Share(Buffers& buffers, broker::Task on_overdue)
        : buffers_(buffers), on_overdue_(std::move(on_overdue)), deadline_(buffers.scheduler_) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { release(); }

    // Holds so many bytes in all, or says no and calls `retry` when it is worth asking again.
    [[nodiscard]] bool reserve(std::size_t bytes, broker::Task retry);
    // The same without asking, for memory that is spent already or no longer needed.
    void hold(std::size_t bytes);
    // Holds nothing, and wants nothing.
    void release();
    [[nodiscard]] bool is_waiting() const { return !retries_.empty(); }

    // Starts or stops the peer's clock: whether it has the rest of a call to send, or a reply to take.
    void await_peer(bool awaited);
    // The peer has sent or taken so many more bytes.
    void note_progress(std::size_t bytes);

   private:
    friend class Buffers;

    void join_line();
    void check_deadline();
    [[nodiscard]] broker::Duration time_left(broker::Duration grace, std::size_t bytes_a_second) const;

    Buffers& buffers_;
    broker::Task on_overdue_;
    std::vector<broker::Task> retries_;
    std::size_t bytes_ = 0, wanted_ = 0;  // The second is the least that a retry will ask for.
    std::uint64_t place_ = 0;             // In the line; 0 if it is not in it.
    std::optional<broker::SteadyTime> awaited_since_;
    broker::SteadyTime stalled_at_;  // Unless it makes progress first.
    broker::Timer deadline_;
  };

 private:
  // The largest share of each class of modest ones.
  static constexpr std::array<std::size_t, 3> modest_sizes{std::size_t{256} << 10, std::size_t{2} << 20,
                                                           std::size_t{16} << 20};

  [[nodiscard]] static std::size_t class_of(std::size_t bytes);
  [[nodiscard]] bool may_grow(const Share& share, std::size_t bytes) const;
  void wake_soon();
  void wake();
  void sweep();

  broker::Scheduler& scheduler_;
  std::size_t limit_, in_use_ = 0, waiting_ = 0;
  std::array<std::size_t, modest_sizes.size() + 1> in_use_by_class_{};
  broker::Duration timeout_;
  std::map<std::uint64_t, Share*> line_;  // Those that hold more than the allowance, or want to.
  std::uint64_t last_place_ = 0;
  bool waking_ = false;
  broker::Timer sweep_;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway
