// What a channel knows of its other end.
#pragma once

#include "broker/scheduler.hpp"
#include "codec/label.hpp"
#include "gateway/runtime/endpoint.hpp"
#include "gateway/runtime/tls.hpp"

namespace psgate::gateway {

// Who an application says it is. On a shared socket, each may say otherwise.
struct Claim {
  std::string user, password;
  std::string appl_name;
  std::int32_t appl_type = 0;
  std::string q_mgr;  // In place of all those, on a message channel.
};

struct Peer {
  Endpoint address;
  std::optional<tls::Agreement> tls;
  std::string channel;
  std::string product;  // As in MQJM09030500. V6 clients give none.
  bool is_v7 = false;
  codec::Coding coding;
  std::size_t max_message_length = 0;
  std::int32_t heartbeat_seconds = 0;
  std::size_t conversations = 0, max_conversations = 0;  // The second is 0 if the socket is not shared.
  // MQCOMPRESS values: the method agreed for message data, and the one used for the last message sent.
  std::uint8_t compression = 0, last_compression = 0;

  broker::WallTime started, last_call{};
  std::int64_t calls = 0, bytes_received = 0, bytes_sent = 0;
  std::int64_t reads = 0, writes = 0;  // Of the socket.
  // Closes the connection, with a line in the log. Its applications are gone when this returns.
  std::function<void(std::string_view cause)> cut_off;

  // One process gives the same product for its JMS connections and its others.
  [[nodiscard]] bool is_java() const { return product.starts_with("MQJ"); }
  // For the log.
  [[nodiscard]] std::string description() const {
    return address.to_string() + (channel.empty() ? "" : " on ") + channel;
  }
};

}  // namespace psgate::gateway
