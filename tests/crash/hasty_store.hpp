#pragma once

#include <deque>
#include <utility>

#include "broker/store/store.hpp"

namespace psgate::tests::crash {

// The bug that the crash test exists to catch: commit() returns at once, and the batch is stored a few calls later.
class HastyStore final : public broker::store::Store {
 public:
  explicit HastyStore(std::unique_ptr<Store> store) : store_(std::move(store)) {}

  void commit(const broker::store::Batch& batch) override {
    // With only one, a short run could by chance lose no put.
    constexpr std::size_t most_owed = 6;
    owed_.push_back(batch);
    catch_up(most_owed);
  }
  broker::store::StoredMessage read(std::uint64_t number) override {
    catch_up(0);
    return store_->read(number);
  }
  void load(broker::store::Loader& loader) override { store_->load(loader); }
  std::int64_t room() override { return store_->room(); }
  bool tidy() override { return store_->tidy(); }

 private:
  void catch_up(std::size_t left) {
    for (; owed_.size() > left; owed_.pop_front()) store_->commit(owed_.front());
  }

  std::unique_ptr<Store> store_;
  std::deque<broker::store::Batch> owed_;
};

}  // namespace psgate::tests::crash
