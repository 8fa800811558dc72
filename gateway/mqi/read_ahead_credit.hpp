// How much more a client that reads ahead has room for.
#pragma once

#include <algorithm>

#include "codec/channel/sharing.hpp"
#include "codec/md.hpp"

namespace psgate::gateway {

class ReadAheadCredit {
 public:
  // The request gives the client's room when it was sent, so what has not yet arrived comes off that.
  void renew(const codec::channel::RequestMessages& request, bool all_arrived) {
    in_flight_ = all_arrived ? 0 : std::clamp<std::int64_t>(in_flight_ - request.bytes_consumed, 0, in_flight_);
    left_ = request.bytes_wanted - in_flight_;
  }

  // As the client counts it, with an MQMD of version 2.
  void spend(std::size_t data_size) {
    const auto cost = static_cast<std::int64_t>(codec::Md::version2_size + data_size);
    in_flight_ += cost;
    left_ -= cost;
  }

  [[nodiscard]] bool is_spent() const { return left_ <= 0; }

 private:
  std::int64_t left_ = 0, in_flight_ = 0;
};

}  // namespace psgate::gateway
