// Lets the publications on a deep queue share their Delivery, which is larger than all the rest of an entry.
#pragma once

#include "broker/message.hpp"

namespace psgate::broker {

// It remembers a fixed number, and forgetting one costs nothing but memory.
class DeliveryPool {
 public:
  [[nodiscard]] Shared<Delivery> share(Delivery delivery);
  // For one that was read from the store, and so has a Style of its own.
  [[nodiscard]] Shared<Delivery> share_loaded(Delivery delivery);

 private:
  static constexpr std::size_t slots = 16'384;

  void forget_some_unused();

  std::vector<Shared<Delivery>> deliveries_;
  std::size_t next_to_check_ = 0;
  std::vector<std::weak_ptr<const Style>> styles_;
};

}  // namespace psgate::broker
