// MQGET with a buffer that grows to fit, since the other end may set a whole buffer aside for each get.
#pragma once

#include "codec/result.hpp"
#include "gateway/client/connection.hpp"

namespace psgate::gateway::link {

class WholeGets {
 public:
  explicit WholeGets(client::Connection& connection) : connection_(connection) {}

  // With its properties in an MQRFH2.
  [[nodiscard]] Result<client::Message> get(const client::Queue& queue, std::int32_t options,
                                            std::chrono::milliseconds wait = {}, const codec::Id& correl_id = {}) {
    namespace wire = codec::channel;
    if (connection_.channel().is_v7()) options |= wire::get_options::properties_force_rfh2;
    const wire::Gmo gmo{.version = 2,
                        .options = options | wire::common_options::fail_if_quiescing,
                        .wait_interval_ms = static_cast<std::int32_t>(wait.count())};
    for (const std::int32_t longest = std::min(connection_.channel().max_message_length(), 100 << 20);;) {
      auto message = connection_.get(queue, gmo, {.correl_id = correl_id}, std::min(buffer_length_, longest));
      if (!message || message->warning != Reason::truncated_msg_failed) return message;
      if (buffer_length_ >= longest) {
        return fail(message->warning, "a message on {} exceeds the channel's MAXMSGL", queue.name);
      }
      buffer_length_ *= 4;
    }
  }

 private:
  client::Connection& connection_;
  std::int32_t buffer_length_ = 4096;
};

}  // namespace psgate::gateway::link
