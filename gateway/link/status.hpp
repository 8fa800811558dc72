// What others may know of a link.
#pragma once

#include <cstdint>
#include <string>

namespace psgate::gateway::link {

enum class State { stopped, starting, running, retrying, in_doubt };
// What an operator says of a batch whose sync record is gone.
enum class Verdict { none, crossed, did_not_cross };

struct Progress {
  State state = State::stopped;
  std::uint64_t messages = 0, batches = 0;
  std::string last_error;  // Until it has recovered.
  Verdict verdict = Verdict::none;
};

struct DeadLetters {
  std::uint64_t count = 0;
  std::string cause;  // Of the last, until a later message has arrived where it should.
};

// Of one direction of a link, for one queue.
struct LinkStatus : Progress {
  std::string link, queue;
  bool is_outbound = false;
  std::size_t staged = 0, backlog = 0;
  DeadLetters dead_letters;

  // Empty if all is well.
  [[nodiscard]] const std::string& trouble() const { return last_error.empty() ? dead_letters.cause : last_error; }
};

}  // namespace psgate::gateway::link
