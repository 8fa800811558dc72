// Whatever is read from a dump keeps to the size limit, and survives being written as dmpmqmsg would and read again.
#include <cstdlib>
#include <sstream>

#include "codec/dump/dump.hpp"

namespace {

using psgate::codec::DumpedMessage;

constexpr psgate::codec::DumpOptions options{.max_message_size = 4096};

bool check(const DumpedMessage& message) {
  if (message.data.size() > options.max_message_size) std::abort();
  std::istringstream written(psgate::codec::write_dmpmqmsg(message.md, message.data));
  int count = 0;
  const auto compare = [&](const DumpedMessage& again) {
    if (again.fault || !again.warnings.empty() || again.md != message.md || again.data != message.data) std::abort();
    ++count;
    return true;
  };
  read_dump(written, compare, options);
  if (count != 1) std::abort();
  return true;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::istringstream input(std::string(reinterpret_cast<const char*>(data), size));
  read_dump(input, check, options);
  return 0;
}
