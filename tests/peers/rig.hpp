// Tests of the real binary over loopback. They wait for conditions, and none depends on the machine being fast.
#pragma once

#include <gtest/gtest.h>

#include "tests/peers/numbered.hpp"
#include "tests/peers/sandbox.hpp"
#include "tests/support/reasons.hpp"

namespace psgate::tests {

inline constexpr std::int32_t syncpoint = wire::get_options::syncpoint;
static_assert(syncpoint == wire::put_options::syncpoint);

template <class Call>
[[nodiscard]] Reason reason_of(const Answer<Call>& answer) {
  return answer.reason();
}

// False if the condition has not come to hold in a minute.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

// PSGATE_BINARY in the environment names another.
[[nodiscard]] std::string binary_under_test();

// The whole response, which is empty if the connection is closed without one.
[[nodiscard]] std::string http_get(std::uint16_t port, std::string_view path);

class Rig : public testing::Test {
 protected:
  // The gateway has the queues Q and OTHER, and the alias NEWS for the topic `news`.
  void start(std::vector<std::string> options = {});
  // Stopping cleanly is part of every test: it is when the sanitizers look for leaks.
  void TearDown() override;

  [[nodiscard]] Client connect() const { return gateway->connect(); }
  // Commits a persistent message and gets it back.
  static void expect_served(Client& client);
  // Takes every body off a queue.
  [[nodiscard]] std::vector<std::string> drain(const std::string& queue) const;

  std::optional<Sandbox> gateway;
};

}  // namespace psgate::tests
