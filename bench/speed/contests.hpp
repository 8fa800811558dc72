// Each starts its own servers, lets the contenders take turns, and throws if a message is lost or wrong.
#pragma once

#include <cstdlib>
#include <filesystem>

#include "bench/scorecard.hpp"

namespace psgate::bench {

struct Effort {
  int rounds = 7;
  double seconds = 3;  // Of each turn.
  std::size_t stored_messages = 1'000'000;
};

void round_trip(const Effort& effort, Scorecard& scorecard);
void instructions(const Effort& effort, Scorecard& scorecard);
void group_commit(const Effort& effort, Scorecard& scorecard);
void two_phase(const Effort& effort, Scorecard& scorecard);
void jms(const Effort& effort, Scorecard& scorecard);
void fan_out(const Effort& effort, Scorecard& scorecard);
void decoding(const Effort& effort, Scorecard& scorecard);
void code_pages(const Effort& effort, Scorecard& scorecard);
void matching(const Effort& effort, Scorecard& scorecard);
void sharing(const Effort& effort, Scorecard& scorecard);
void shared_queue(const Effort& effort, Scorecard& scorecard);
void restart(const Effort& effort, Scorecard& scorecard);
void channel(const Effort& effort, Scorecard& scorecard);
void migration(const Effort& effort, Scorecard& scorecard);

// bench/run names each program in a variable.
[[nodiscard]] inline std::filesystem::path program(const std::string& variable) {
  const char* path = std::getenv(variable.c_str());
  if (path == nullptr) throw std::runtime_error(variable + " is not set; use bench/run");
  return path;
}

// The messages a second that SQLite alone stores, in one table with one row for each.
[[nodiscard]] double bare_sqlite(std::size_t batch_size, double seconds);

}  // namespace psgate::bench
