// Makes a TCP connection without blocking. Only this folder's sources include it, since Asio is slow to compile.
#pragma once

#include <boost/asio/ip/tcp.hpp>

#include "gateway/channel/outgoing_call.hpp"

namespace psgate::gateway {

// `host` is the one of the call's addresses that answered, as it was written.
using Dialled = std::function<void(Result<boost::asio::ip::tcp::socket>, const std::string& host)>;

void dial_tcp(boost::asio::io_context& io, const OutgoingCall& call, Dialled done);

}  // namespace psgate::gateway
