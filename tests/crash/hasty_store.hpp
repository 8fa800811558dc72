#pragma once

#include <utility>

#include "broker/store/store.hpp"

namespace psgate::tests::crash {

// The bug that the crash test exists to catch: commit() returns at once, and the batch is stored at the next call.
class HastyStore final : public broker::store::Store {
 public:
  explicit HastyStore(std::unique_ptr<Store> store) : store_(std::move(store)) {}

  void commit(const broker::store::Batch& batch) override {
    catch_up();
    owed_ = batch;
  }
  broker::store::StoredMessage read(std::uint64_t number) override {
    catch_up();
    return store_->read(number);
  }
  void load(broker::store::Loader& loader) override { store_->load(loader); }
  std::int64_t room() override { return store_->room(); }
  bool tidy() override { return store_->tidy(); }

 private:
  void catch_up() {
    if (!owed_.empty()) store_->commit(std::exchange(owed_, {}));
  }

  std::unique_ptr<Store> store_;
  broker::store::Batch owed_;
};

}  // namespace psgate::tests::crash
