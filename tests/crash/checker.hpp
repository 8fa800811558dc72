// Decides whether what the clients saw could have come from a gateway that loses nothing. Bookkeeping only.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace psgate::tests::crash {

// Each source numbers its messages in the order that it puts them, and never puts one twice.
struct MessageId {
  std::uint32_t source = 0, serial = 0;
  friend auto operator<=>(const MessageId&, const MessageId&) = default;
};

// One message on one queue. A publication has a copy for each subscriber, and one for its response.
struct Copy {
  std::string queue;
  MessageId message;
  friend auto operator<=>(const Copy&, const Copy&) = default;
};

enum class Outcome {
  acknowledged,  // It must have happened.
  backed_out,    // By MQBACK, or by a crash before MQCMIT was sent: it must not have happened.
  in_doubt,      // Its last call was never answered: it must have happened wholly or not at all.
};

// A unit of work, or one call outside syncpoint.
struct Unit {
  Outcome outcome = Outcome::acknowledged;
  std::vector<Copy> gets, puts;
};

enum class FaultKind { lost, duplicated, reordered, half_applied, stray };

struct Fault {
  FaultKind kind;
  std::size_t unit;  // Its place in the history.
  std::string detail;
};

struct Verdict {
  std::vector<Fault> faults;
  std::size_t doubts_applied = 0, doubts_dropped = 0;
};

[[nodiscard]] std::string_view name_of(FaultKind kind);
[[nodiscard]] std::string describe(const Copy& copy);

// The history must end with every queue read until it is empty, and list the gets from each queue in their order.
// Then a put happened if its copy was ever seen, and a get happened if its copy was never seen again.
[[nodiscard]] Verdict check(const std::vector<Unit>& history);

}  // namespace psgate::tests::crash
