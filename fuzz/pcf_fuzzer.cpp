#include "fuzz/checks.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  psgate::fuzz::check_command(psgate::codec::formats::pcf, {reinterpret_cast<const char*>(data), size});
  return 0;
}
