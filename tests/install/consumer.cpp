#include <sstream>

#include "ccsid/settings.hpp"
#include "codec/chain.hpp"
#include "codec/convert_message.hpp"
#include "codec/dump/dump.hpp"
#include "codec/pubsub/publication.hpp"
#include "codec/pubsub/response.hpp"
#include "codec/reader.hpp"
#include "codec/writer.hpp"

int main() {
  using namespace psgate::codec;
  std::istringstream dump(
      "A ENC 273\nA CCS 819\nA FMT MQHRF\n"
      "X 5246482000000001000000400000011100000333202020202020202000000000\n"
      "S \"MQPSCommand RegSub MQPSTopic a/*\"\n");
  bool decoded = false;
  read_dump(dump, [&](const DumpedMessage& message) {
    const Converted ebcdic = convert_message({message.md->next, message.data}, {785, 500});
    const auto command = decode_valid_command({ebcdic.label, ebcdic.data});
    decoded = command && command->command.topics == std::vector<std::string>{"a/*"};
    return true;
  });
  return decoded ? 0 : 1;
}
