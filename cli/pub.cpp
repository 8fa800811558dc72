#include <iostream>

#include "ccsid/file_text.hpp"
#include "cli/commands.hpp"

namespace psgate::cli {

void pub(const PubOptions& options) {
  const auto connection = connect(options.connection, "psgate pub", options.settings.level());
  auto client = require(gateway::client::PubSubClient::open(*connection, options.settings));
  const auto publish = [&](std::string_view text) {
    for (std::size_t sent = 0; sent < options.count; ++sent)
      require(client.publish(options.topic, text, options.publishing));
  };
  if (options.text) publish(*options.text);
  bool first = true;
  for (std::string line; !options.text && std::getline(std::cin, line);) {
    if (std::exchange(first, false)) line = ccsid::decode_file(line);
    if (line.ends_with('\r')) line.pop_back();
    if (!line.empty()) publish(line);
  }
  require(connection->disconnect());
}

}  // namespace psgate::cli
