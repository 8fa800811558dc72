#include "fuzz/both_ways.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/mutator.hpp"

using namespace psgate;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (const auto input = fuzz::read_message(fuzz::view_of(data, size), std::nullopt)) {
    const std::string_view difference = fuzz::both_ways::difference(input->message, input->reader_coding);
    fuzz::require(difference.empty(), fmt::format("the general code agrees with {}", difference));
  }
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
  return fuzz::mutate_message({data, size, room}, seed, std::nullopt);
}
