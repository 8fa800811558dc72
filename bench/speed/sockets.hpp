// Bare sockets, for the servers that do nothing.
#pragma once

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <system_error>
#include <utility>

namespace psgate::bench {

template <class Number>
Number checked(Number result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "the do-nothing server");
  return result;
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(checked(number)) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }
  operator int() const { return number_; }

 private:
  int number_;
};

[[nodiscard]] inline Descriptor on_loopback(std::uint16_t port, decltype(&::connect) bind_or_connect) {
  Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  constexpr int on = 1;
  checked(::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on));  // Those that it accepts inherit this.
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  checked(bind_or_connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address));
  return socket;
}

[[nodiscard]] inline Descriptor listening_on(std::uint16_t port) {
  Descriptor listener = on_loopback(port, ::bind);
  checked(::listen(listener, SOMAXCONN));
  return listener;
}

}  // namespace psgate::bench
