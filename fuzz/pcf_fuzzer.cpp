#include "fuzz/checks.hpp"
#include "fuzz/mutator.hpp"

using namespace psgate;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (const auto input = fuzz::read_message(fuzz::view_of(data, size), codec::formats::pcf))
    fuzz::check_command(*input);
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
  return fuzz::mutate_message({data, size, room}, seed, codec::formats::pcf);
}
