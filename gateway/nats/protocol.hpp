// NATS's client protocol as bytes, with no socket.
#pragma once

#include <variant>
#include <vector>

#include "codec/error.hpp"
#include "codec/text.hpp"

namespace psgate::gateway::nats {

struct Message {
  std::string subject, reply;
  std::vector<std::pair<std::string, std::string>> headers;  // In order. A name may repeat, and a value be empty.
  std::string data;
  // What the server says in the line before the headers, such as "408 Request Timeout". No header can stand for it.
  std::string status;

  // The first of that name, in either case.
  [[nodiscard]] const std::string* header(std::string_view name) const;
  // Of the headers and the data on the wire, which is what a server's max_payload limits.
  [[nodiscard]] std::size_t size() const;
};

// A message is sent as its line and then its payload. The payload is the same for any subject.
[[nodiscard]] std::string publish_line(const Message& message, std::string_view subject);
[[nodiscard]] std::string payload_of(const Message& message);

struct Info {
  std::size_t max_payload = 0;
  bool needs_tls = false, offers_tls = false;
  std::string nonce;
};
struct Ping {};
struct Pong {};
struct Complaint {
  std::string text;
};
using Operation = std::variant<Message, Info, Ping, Pong, Complaint>;

// Reads what a server sends, however it is cut.
class Parser {
 public:
  static constexpr std::size_t longest_line = std::size_t{256} << 10, longest_payload = std::size_t{128} << 20;

  // Gives the operations that have become whole. After a failure the connection is of no more use.
  [[nodiscard]] codec::Result<std::vector<Operation>> take(codec::ByteView bytes);

 private:
  [[nodiscard]] codec::Status end_line(std::string_view line, std::vector<Operation>& whole);
  [[nodiscard]] codec::Status begin_message(std::string_view arguments, bool has_headers);

  std::string line_, header_block_;
  std::optional<Message> message_;  // Whose payload, or the line end after that, is still to come.
  std::size_t header_bytes_left_ = 0, data_bytes_left_ = 0;
};

}  // namespace psgate::gateway::nats
