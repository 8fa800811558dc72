// What a channel knows of its other end.
#pragma once

#include "codec/label.hpp"
#include "gateway/channel/buffers.hpp"
#include "gateway/endpoint.hpp"
#include "gateway/tls.hpp"

namespace psgate::gateway {

struct Peer {
  Endpoint address;
  std::optional<tls::Agreement> tls;
  std::string channel;
  std::string claimed_user, password;
  codec::Coding coding;
  std::size_t max_message_length = 0;
  std::int32_t heartbeat_seconds = 0;
  Buffers::Share* buffer = nullptr;

  broker::WallTime started, last_call{};
  std::int64_t calls = 0, bytes_received = 0, bytes_sent = 0;
  // Closes the connection, with a line in the log. Its application is gone when this returns.
  std::function<void(std::string_view cause)> cut_off;

  // For the log.
  [[nodiscard]] std::string description() const {
    return address.to_string() + (channel.empty() ? "" : " on ") + channel;
  }
};

}  // namespace psgate::gateway
