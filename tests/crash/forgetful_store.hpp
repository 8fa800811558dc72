#pragma once

#include "broker/store/store.hpp"
#include "broker/xa/branch_record.hpp"

namespace psgate::tests::crash {

// The bug that the tests of XA exist to catch: a prepare is answered, but the branch is never stored.
class ForgetfulStore final : public broker::store::Store {
 public:
  explicit ForgetfulStore(std::unique_ptr<Store> store) : store_(std::move(store)) {}

  void commit(const broker::store::Batch& batch) override {
    broker::store::Batch rest = batch;
    std::erase_if(rest, [](const broker::store::Change& change) {
      const auto* object = std::get_if<broker::store::PutObject>(&change);
      return object != nullptr && object->kind == broker::BranchRecord::stored_kind;
    });
    store_->commit(rest);
  }
  broker::store::StoredMessage read(std::uint64_t number) override { return store_->read(number); }
  void load(broker::store::Loader& loader) override { store_->load(loader); }
  std::int64_t room() override { return store_->room(); }
  bool tidy() override { return store_->tidy(); }

 private:
  std::unique_ptr<Store> store_;
};

}  // namespace psgate::tests::crash
