// Numbers that are never given twice, even across a crash.
#pragma once

#include "broker/committer.hpp"
#include "broker/message.hpp"

namespace psgate::broker {

class Ids {
 public:
  static constexpr std::string_view stored_kind = "ids";

  explicit Ids(Committer& committer) : committer_(committer) {}

  // Starts above all that the store had reserved, and above what an earlier, deleted store of this name can have used.
  void start(std::string_view q_mgr, std::uint64_t reserved, WallTime now);

  [[nodiscard]] std::uint64_t next();

  // In MQ's layout: "AMQ ", 12 bytes of the queue manager's name, and the number.
  [[nodiscard]] std::array<std::uint8_t, 24> id_of(std::uint64_t number) const;
  [[nodiscard]] std::array<std::uint8_t, 24> next_id() { return id_of(next()); }

 private:
  Committer& committer_;
  std::array<std::uint8_t, 24> prefix_{};
  std::uint64_t last_ = 0, reserved_ = 0;
};

}  // namespace psgate::broker
