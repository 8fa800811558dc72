// Whatever is read from a dump keeps to the size limit, and survives being written as dmpmqmsg would and read again.
#include <sstream>

#include "codec/dump/dump.hpp"
#include "fuzz/checks.hpp"

namespace {

using psgate::codec::DumpedMessage;
using psgate::fuzz::require;

constexpr psgate::codec::DumpOptions options{.max_message_size = 4096};

bool check(const DumpedMessage& message) {
  require(message.data.size() <= options.max_message_size, "a message keeps to the size limit");
  std::istringstream written(psgate::codec::write_dmpmqmsg(message.md, message.data));
  int count = 0;
  const auto compare = [&](const DumpedMessage& again) {
    require(!again.fault && again.warnings.empty() && again.md == message.md && again.data == message.data,
            "a message survives being written and read");
    ++count;
    return true;
  };
  read_dump(written, compare, options);
  require(count == 1, "one message is read as one");
  return true;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::istringstream input(std::string(reinterpret_cast<const char*>(data), size));
  read_dump(input, check, options);
  return 0;
}
