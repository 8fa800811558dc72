#include "tests/network/raw_nats.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <sstream>

namespace psgate::tests {
namespace {

void require(bool done, const char* what) {
  if (!done) throw std::system_error(errno, std::generic_category(), what);
}

// An accepted socket inherits the patience of its listener.
int socket_for(std::uint16_t port, int (*attach)(int, const sockaddr*, socklen_t)) {
  const int descriptor = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  require(descriptor >= 0, "socket");
  const timeval patience{.tv_sec = Process::usual_patience.count()};
  ::setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  require(attach(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0, "connect or bind");
  return descriptor;
}

}  // namespace

RawNats::RawNats(std::uint16_t port) : descriptor_(socket_for(port, ::connect)) {
  send("CONNECT {\"verbose\":false,\"headers\":true}\r\n");
  subscribe("reply");
}

RawNats::~RawNats() { ::close(descriptor_); }

void RawNats::send(std::string_view bytes) const {
  require(::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes), "send");
}

void RawNats::read_more() {
  std::string buffer(4096, '\0');
  const ssize_t size = ::recv(descriptor_, buffer.data(), buffer.size(), 0);
  if (size <= 0) throw std::runtime_error("nothing more came after " + codec::printable(unread_));
  unread_.append(buffer.data(), static_cast<std::size_t>(size));
}

std::string RawNats::read_until(std::string_view text) {
  while (unread_.find(text) == std::string::npos) read_more();
  std::string before = unread_.substr(0, unread_.find(text));
  unread_.erase(0, before.size() + text.size());
  return before;
}

void RawNats::subscribe(const std::string& subject) {
  send(fmt::format("SUB {0} {0}\r\nPING\r\n", subject));
  read_until("PONG\r\n");
}

RawNats::Delivery RawNats::next() {
  const bool has_headers = read_until("MSG ").ends_with('H');
  std::istringstream line(read_until("\r\n"));
  const Texts words(std::istream_iterator<std::string>{line}, {});
  const std::size_t size = std::stoul(words.back());
  while (unread_.size() < size) read_more();
  Delivery delivery{words.size() == (has_headers ? 5 : 4) ? words[2] : "", unread_.substr(0, size)};
  unread_.erase(0, size);
  return delivery;
}

void RawNats::publish(const std::string& subject, const std::string& data, const std::string& headers,
                      const std::string& reply) const {
  send(headers.empty() ? fmt::format("PUB {} {} {}\r\n{}\r\n", subject, reply, data.size(), data)
                       : fmt::format("HPUB {} {} {} {}\r\n{}\r\n{}\r\n", subject, reply, headers.size() + 2,
                                     headers.size() + 2 + data.size(), headers, data));
}

void RawNats::request(const std::string& subject, const std::string& data, const std::string& headers) {
  publish(subject, data, headers, "reply");
  EXPECT_THAT(next().payload, testing::Not(testing::HasSubstr("\"error\"")));
}

MockNats::MockNats() : descriptor_(socket_for(port, ::bind)) { require(::listen(descriptor_, 16) == 0, "listen"); }

MockNats::~MockNats() { ::close(descriptor_); }

RawNats MockNats::accept() const {
  const int accepted = ::accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC);
  require(accepted >= 0, "accept");
  return RawNats(RawNats::Accepted{accepted});
}

}  // namespace psgate::tests
