#include <unistd.h>

#include <iostream>

#include "cli/files.hpp"

namespace psgate::cli {

void sub(const SubOptions& options) {
  const auto connection = connect(options.connection, "psgate sub", options.settings.level());
  auto client = require(gateway::client::PubSubClient::open(*connection, options.settings));
  require(client.subscribe(options.topic));
  std::cerr << "subscribed to " << codec::printable(options.topic) << '\n';

  const auto wait_ms =
      options.timeout_seconds ? static_cast<std::int32_t>(*options.timeout_seconds * 1000) : codec::unlimited;
  const bool to_terminal = ::isatty(STDOUT_FILENO) != 0;
  for (std::size_t received = 0; received != options.count; ++received) {
    auto next = client.receive(wait_ms);
    if (!next && next.error().reason == codec::Reason::no_msg_available && options.timeout_seconds) {
      next.error().detail = fmt::format("nothing was published for {} s", *options.timeout_seconds);
    }
    const auto publication = require(std::move(next));
    if (options.show_topic) std::cout << codec::printable(publication.topics.at(0)) << '\t';
    std::cout << (to_terminal ? codec::printable(publication.text) : publication.text) << '\n';
    flush_output();
  }
  require(connection->disconnect());
}

}  // namespace psgate::cli
