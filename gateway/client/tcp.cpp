#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>

#include "gateway/client/connection.hpp"

namespace psgate::gateway::client {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

class TcpTransport final : public Transport {
 public:
  explicit TcpTransport(const Patience& patience)
      : limit_(patience.first),
        later_limit_(patience.later),
        on_stop_(patience.stop, [this] { asio::post(io_, [this] { give_up(asio::error::operation_aborted); }); }) {}

  Status connect(const Endpoint& endpoint) {
    const auto addresses = tcp::resolver(io_).resolve(endpoint.host, std::to_string(endpoint.port), error_);
    await([&](auto done) { asio::async_connect(socket_, addresses, done); });
    if (!error_) socket_.set_option(tcp::no_delay(true), error_);
    if (!error_) return {};
    return fail(Reason::host_not_available, "cannot connect to {}: {}", endpoint.to_string(), error_.message());
  }

  Status send(codec::ByteView bytes) override {
    while (!bytes.empty() && !error_) {
      await([&](auto done) { socket_.async_write_some(asio::buffer(bytes), done); });
      bytes.remove_prefix(moved_);
    }
    return status();
  }

  Result<codec::ByteView> receive() override {
    await([&](auto done) { socket_.async_read_some(asio::buffer(buffer_), done); });
    limit_ = later_limit_;
    return status().map([&] { return codec::ByteView(buffer_.data(), moved_); });
  }

 private:
  void await(const auto& start) {
    if (error_) return;
    start([this]<class Outcome>(const boost::system::error_code& error, const Outcome& outcome) {
      if (!error_) error_ = error;
      if constexpr (std::is_integral_v<Outcome>) moved_ = outcome;
    });
    io_.restart();
    io_.run_for(limit_);
    if (io_.stopped()) return;
    give_up(asio::error::timed_out);
    io_.run();
  }

  void give_up(const boost::system::error_code& cause) {
    socket_.close(error_);
    error_ = cause;
  }

  [[nodiscard]] Status status() const {
    return error_ ? fail(Reason::connection_broken, "the connection ended: {}", error_.message()) : Status();
  }

  asio::io_context io_;
  tcp::socket socket_{io_};
  boost::system::error_code error_;
  std::chrono::seconds limit_, later_limit_;
  std::size_t moved_ = 0;
  std::array<char, std::size_t{64} * 1024> buffer_{};
  std::stop_callback<std::function<void()>> on_stop_;
};

}  // namespace

Result<std::unique_ptr<Transport>> connect_tcp(const Endpoint& endpoint, const Patience& patience) {
  auto transport = std::make_unique<TcpTransport>(patience);
  PSGATE_CHECK(transport->connect(endpoint));
  return transport;
}

}  // namespace psgate::gateway::client
