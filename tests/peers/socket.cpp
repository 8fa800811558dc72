#include "tests/peers/socket.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <system_error>

namespace psgate::tests {
namespace {

using codec::Reason;

constexpr timeval patience{.tv_sec = 60};

void set_option(int descriptor, int level, int name, const auto& value) {
  if (::setsockopt(descriptor, level, name, &value, sizeof value) != 0) {
    throw std::system_error(errno, std::generic_category(), "setsockopt");
  }
}

tl::unexpected<codec::Error> failure(Reason reason, std::string_view action) {
  const int cause = errno;
  if (cause == EAGAIN || cause == EINPROGRESS) {
    throw std::runtime_error(fmt::format("waited {} s to {}", patience.tv_sec, action));
  }
  return codec::fail(reason, "cannot {}: {}", action, std::generic_category().message(cause));
}

}  // namespace

Socket::Socket() : descriptor_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "socket");
}

codec::Result<std::unique_ptr<Socket>> Socket::open(std::uint16_t port, Buffers buffers) {
  std::unique_ptr<Socket> socket(new Socket);
  const int descriptor = socket->descriptor_;
  set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
  set_option(descriptor, SOL_SOCKET, SO_RCVTIMEO, patience);
  set_option(descriptor, SOL_SOCKET, SO_SNDTIMEO, patience);
  if (buffers == Buffers::tiny) {
    set_option(descriptor, SOL_SOCKET, SO_RCVBUF, 4096);
    set_option(descriptor, IPPROTO_TCP, TCP_MAXSEG, 536);  // Linux sizes the other end's send buffer by this.
  }
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (::connect(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    return failure(Reason::host_not_available, "connect");
  }
  return socket;
}

codec::Status Socket::send(codec::ByteView bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0) return failure(Reason::connection_broken, "send");
    bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
  return {};
}

codec::Result<codec::ByteView> Socket::receive() {
  static thread_local std::array<char, std::size_t{64} * 1024> buffer;
  const ssize_t size = ::recv(descriptor_, buffer.data(), buffer.size(), 0);
  if (size < 0) return failure(Reason::connection_broken, "receive");
  if (size == 0) return codec::fail(Reason::connection_broken, "the gateway closed the connection");
  return codec::ByteView(buffer.data(), static_cast<std::size_t>(size));
}

void Socket::await_close() {
  while (receive()) {
  }
}

void Socket::close() {
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
}

void Socket::reset() {
  set_option(descriptor_, SOL_SOCKET, SO_LINGER, linger{.l_onoff = 1, .l_linger = 0});
  close();
}

}  // namespace psgate::tests
