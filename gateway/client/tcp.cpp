#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>

#include "gateway/client/connection.hpp"

namespace psgate::gateway::client {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

class TcpTransport final : public Transport {
 public:
  Status connect(const Endpoint& endpoint) {
    const auto addresses = tcp::resolver(io_).resolve(endpoint.host, std::to_string(endpoint.port), error_);
    if (!error_) asio::connect(socket_, addresses, error_);
    if (!error_) socket_.set_option(tcp::no_delay(true), error_);
    if (!error_) return {};
    return fail(Reason::host_not_available, "cannot connect to {}: {}; is `psgate serve` running there?",
                endpoint.to_string(), error_.message());
  }

  Status send(codec::ByteView bytes) override {
    asio::write(socket_, asio::buffer(bytes), error_);
    return status();
  }

  Result<codec::ByteView> receive() override {
    const std::size_t size = socket_.read_some(asio::buffer(buffer_), error_);
    return status().map([&] { return codec::ByteView(buffer_.data(), size); });
  }

 private:
  [[nodiscard]] Status status() const {
    return error_ ? fail(Reason::connection_broken, "the connection ended: {}", error_.message()) : Status();
  }

  asio::io_context io_;
  tcp::socket socket_{io_};
  boost::system::error_code error_;
  std::array<char, std::size_t{64} * 1024> buffer_{};
};

}  // namespace

Result<std::unique_ptr<Transport>> connect_tcp(const Endpoint& endpoint) {
  auto transport = std::make_unique<TcpTransport>();
  PSGATE_CHECK(transport->connect(endpoint));
  return transport;
}

}  // namespace psgate::gateway::client
