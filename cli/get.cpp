// `get` and `browse`.
#include "cli/files.hpp"

namespace psgate::cli {

void get(const GetOptions& options) {
  namespace wire = codec::channel;
  using namespace wire::get_options;
  constexpr std::size_t messages_per_commit = 100;
  const auto connection = connect(options.connection, options.browse ? "psgate browse" : "psgate get");
  const auto queue =
      require(connection->open_queue({.object_name = options.queue},
                                     options.browse ? wire::open_options::browse : wire::open_options::input_as_q_def));
  MessageWriter writer(options.output);
  // A message leaves the queue only once it is safe in the file.
  const auto commit = [&] {
    writer.sync();
    require(connection->commit());
  };

  // Properties have no place in these files but an MQRFH2.
  const std::int32_t how = properties_force_rfh2 | (options.browse ? browse_next : syncpoint);
  const auto wait_ms = static_cast<std::int32_t>(options.wait_seconds * 1000);
  const auto wanted = options.output.format == FileFormat::raw ? options.count.value_or(1) : options.count;
  std::size_t count = 0;
  for (; count != wanted; ++count) {
    auto next = connection->get(queue, {.options = how});
    if (!next && next.error().reason == codec::Reason::no_msg_available && wait_ms > 0) {
      commit();
      next = connection->get(queue, {.options = how | wait, .wait_interval_ms = wait_ms});
    }
    if (!next && next.error().reason == codec::Reason::no_msg_available) break;
    auto message = require(std::move(next));
    writer.write({.md = std::move(message.md), .data = std::move(message.data)}, FileFormat::dmpmqmsg);
    if (count % messages_per_commit == messages_per_commit - 1) commit();
  }
  commit();
  note(options.queue, fmt::format("{} {} message(s)", options.browse ? "copied" : "took", count));
  require(connection->disconnect());
}

}  // namespace psgate::cli
