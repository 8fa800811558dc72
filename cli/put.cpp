#include "cli/files.hpp"
#include "codec/chain.hpp"

namespace psgate::cli {

void put(const PutOptions& options) {
  namespace wire = codec::channel;
  using wire::common_options::set_all_context;
  const auto connection = connect(options.connection, "psgate put");
  const auto queue =
      require(connection->open_queue({.object_name = options.queue}, wire::open_options::output | set_all_context));
  std::size_t count = 0;
  try {
    for_each_whole_message(
        options.input, [&](const Origin& origin, const codec::DumpedMessage& message, const codec::Label& label) {
          codec::Md md = message.md.value_or(codec::Md());
          md.next = label;
          const bool has_context = md.put != codec::PutContext() || md.identity != codec::IdentityContext();
          auto sent = connection->put(queue, md, message.data,
                                      wire::put_options::syncpoint | (has_context ? set_all_context : 0));
          if (!sent) {
            // The reason code alone does not say where a header is at fault.
            const auto sound = codec::check_headers({label, message.data});
            const bool explains = !sound && sound.error().reason == sent.error().reason;
            throw std::runtime_error(
                fmt::format("{}: {}", origin.to_string(), describe(explains ? sound.error() : sent.error())));
          }
          ++count;
        });
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}; nothing was put", error.what()));
  }
  require(connection->commit());
  note(options.queue, fmt::format("put {} message(s)", count));
  require(connection->disconnect());
}

}  // namespace psgate::cli
