#pragma once

#include <cstdint>
#include <iterator>
#include <random>

namespace psgate::tests::crash {

// Seeded choices. The standard's distributions are avoided, as they differ between libraries.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  // Dice of their own for another thread, so that its timing does not change what these give.
  [[nodiscard]] Dice fork() { return Dice(engine_()); }

  [[nodiscard]] std::size_t between(std::size_t least, std::size_t most) {
    return least + engine_() % (most - least + 1);
  }
  [[nodiscard]] bool one_in(std::size_t count) { return between(1, count) == 1; }
  [[nodiscard]] auto pick(const auto& choices) { return choices[between(0, std::size(choices) - 1)]; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace psgate::tests::crash
