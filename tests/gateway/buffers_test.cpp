// Sharing out the memory for large calls, at its real sizes and by a clock that the test moves.
#include "gateway/channel/buffers.hpp"

#include <gtest/gtest.h>

#include <list>

#include "tests/support/fake_clock.hpp"

namespace psgate::gateway::buffers_test {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t mebibyte = std::size_t{1} << 20, limit = 256 * mebibyte, largest = 100 * mebibyte;

class BufferMemory : public testing::Test {
 protected:
  struct Peer {
    explicit Peer(Buffers& buffers)
        : share(buffers, [this] {
            cut_off = true;
            share.release();
          }) {}

    // Once it has the memory, it is for the peer to take the bytes.
    void want(std::size_t bytes) {
      served = share.reserve(bytes, [this, bytes] { want(bytes); });
      share.await_peer(served);
    }

    Buffers::Share share;
    bool served = false, cut_off = false;
  };

  Peer& wanting(std::size_t bytes) {
    peers_.emplace_back(buffers).want(bytes);
    return peers_.back();
  }
  void advance(broker::Duration time) {
    clock_.advance(time);
    for (int turn = 0; turn < 2; ++turn) scheduler_.run();
  }

 private:
  tests::FakeClock clock_;
  broker::Scheduler scheduler_{clock_, [] {}};

 protected:
  Buffers buffers{scheduler_, limit, 30s};

 private:
  std::list<Peer> peers_;
};

TEST_F(BufferMemory, ModestCallsDoNotWaitForStalledReadersOfTheLargestMessages) {
  for (int reader = 0; reader < 6; ++reader) EXPECT_EQ(wanting(largest).served, reader < 3);
  for (const std::size_t size : {std::size_t{40'000}, mebibyte, 5 * mebibyte}) EXPECT_TRUE(wanting(size).served);
}

TEST_F(BufferMemory, ModestCallsAreBoundedAndPassThoseThatWaitForMore) {
  for (int reader = 0; reader < 6; ++reader) wanting(largest);
  Peer& first = wanting(mebibyte);
  for (int count = 1; count < 32; ++count) EXPECT_TRUE(wanting(mebibyte).served);
  const Peer& late = wanting(mebibyte);
  EXPECT_FALSE(late.served);
  EXPECT_TRUE(wanting(40'000).served);
  first.share.release();
  advance(0s);
  EXPECT_TRUE(late.served);
}

TEST_F(BufferMemory, WhileOthersWaitOnlyAPeerThatKeepsMovingKeepsItsMemory) {
  Peer &stalled = wanting(largest), &dripping = wanting(largest), &moving = wanting(largest);
  stalled.share.note_progress(largest / 2);
  advance(10s);
  EXPECT_FALSE(stalled.cut_off) << "nobody waits";
  stalled.share.note_progress(largest / 4);
  dripping.share.note_progress(2 * mebibyte);
  const Peer& waiting = wanting(largest);
  for (int second = 0; second < 6; ++second) {
    EXPECT_EQ(waiting.served, second == 5);
    dripping.share.note_progress(1);
    moving.share.note_progress(mebibyte);
    advance(1001ms);
  }
  EXPECT_TRUE(stalled.cut_off && dripping.cut_off);
  EXPECT_FALSE(moving.cut_off);
}

}  // namespace
}  // namespace psgate::gateway::buffers_test
