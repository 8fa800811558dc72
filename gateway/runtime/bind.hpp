// The one rule for where a gateway may listen. Only the files that hold sockets include this.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include <fmt/core.h>
#include "gateway/runtime/endpoint.hpp"

namespace psgate::gateway {

// Throws std::runtime_error, naming the cause and the option.
inline boost::asio::ip::tcp::acceptor bind(boost::asio::io_context& io, const Endpoint& address,
                                           std::string_view option, bool may_leave_loopback) {
  using boost::asio::ip::tcp;
  try {
    const tcp::endpoint endpoint = *tcp::resolver(io).resolve(address.host, std::to_string(address.port)).begin();
    if (may_leave_loopback || endpoint.address().is_loopback()) return {io, endpoint};
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(
        fmt::format("cannot listen on {}: {}; see {}", address.to_string(), error.code().message(), option));
  }
  throw std::runtime_error(fmt::format(
      "will not listen on {}: callers are not authenticated, so anyone who can reach it could read and write "
      "every queue; add a user with `psgate user`, or pass --allow-anonymous if the network is trusted",
      address.to_string()));
}

}  // namespace psgate::gateway
