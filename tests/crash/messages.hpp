// The crash test's messages. A body follows from its id, so that a reader can check it unaided.
#pragma once

#include "codec/pubsub/command_message.hpp"
#include "gateway/client/connection.hpp"
#include "tests/crash/checker.hpp"

namespace psgate::tests::crash {

using gateway::client::Message;

[[nodiscard]] Message non_persistent_message(MessageId id);
// These are persistent. A command asks for a response if it has a queue to reply to.
[[nodiscard]] Message plain_message(MessageId id);
[[nodiscard]] Message publication(MessageId id, codec::Dialect dialect, std::string_view topic,
                                  std::string_view reply_to);
[[nodiscard]] Message registration(MessageId id, codec::Dialect dialect, std::string_view pattern,
                                   std::string_view queue, std::string_view reply_to);

// Which message this is, or answers. Fails if its body has changed, or if it is a response that tells of a failure.
[[nodiscard]] codec::Result<MessageId> identify(const Message& message);

}  // namespace psgate::tests::crash
