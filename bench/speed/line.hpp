// The load generator: it sends ready-made calls and hardly reads the replies, so that the server is what is measured.
#pragma once

#include "bench/load.hpp"

namespace psgate::bench {

// The socket must have no reply outstanding.
class Line {
 public:
  explicit Line(tests::Socket& socket) : socket_(socket) {}

  void send(codec::ByteView call) { must(socket_.send(call)); }
  // The next reply, which must be of one segment and report success. The view lasts until the next.
  codec::ByteView reply();
  codec::ByteView call(codec::ByteView bytes) {
    send(bytes);
    return reply();
  }

 private:
  tests::Socket& socket_;
  codec::Bytes input_;
};

// The length of the segment that starts there, if all of it has come.
[[nodiscard]] std::optional<std::size_t> whole_segment(codec::ByteView input);

// An RFH2 Publish command of 1 KB, with room at its end for a number.
[[nodiscard]] codec::Bytes publish_call(Client& client, const std::string& topic, bool persistent);
void set_number(codec::Bytes& call, std::uint64_t number);
[[nodiscard]] std::uint64_t number_in(codec::ByteView message);

}  // namespace psgate::bench
