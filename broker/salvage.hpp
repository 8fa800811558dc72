// What can be saved of a store, as a store of its own to be copied. Loading it finds all the damage.
#pragma once

#include "broker/store/store.hpp"

namespace psgate::broker {

struct Damage {
  std::string fault;
  std::string remedy;  // What the copy has in its place; empty if nothing.
  // Of a message whose checksum is wrong: its number, and its data as that now is.
  std::uint64_t message = 0;
  std::shared_ptr<const std::string> remains;
};

class Salvage final : public store::Store {
 public:
  // Where sound messages go whose queue cannot be told.
  static constexpr std::string_view queue_name = "SYSTEM.SALVAGE.QUEUE";

  using Open = std::function<std::unique_ptr<store::Store>(store::ReportFault)>;

  Salvage(const Open& open, std::function<void(const Damage&)> report);

  void load(store::Loader& loader) override;
  // Only the message that is being loaded.
  [[nodiscard]] store::StoredMessage read(std::uint64_t /*number*/) override { return std::move(current_); }
  void commit(const store::Batch& /*batch*/) override { throw store::Failure("a damaged store is never changed"); }
  [[nodiscard]] std::int64_t room() override { return 0; }
  bool tidy() override { return false; }

 private:
  class Sorter;

  void report(const Damage& damage) {
    ++reports_;
    report_(damage);
  }

  std::function<void(const Damage&)> report_;
  std::size_t reports_ = 0;
  bool may_have_lost_rows_ = false;
  std::unique_ptr<store::Store> source_;
  std::size_t reports_at_opening_;
  store::StoredMessage current_;
};

}  // namespace psgate::broker
