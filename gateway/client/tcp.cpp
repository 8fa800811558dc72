#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <condition_variable>
#include <thread>

#include "gateway/client/connection.hpp"

namespace psgate::gateway::client {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

struct Resolved {
  tcp::resolver::results_type addresses;
  boost::system::error_code error;
};

Resolved resolve(const Endpoint& endpoint) {
  Resolved resolved;
  try {
    asio::io_context io;
    resolved.addresses = tcp::resolver(io).resolve(endpoint.host, std::to_string(endpoint.port));
  } catch (const boost::system::system_error& failure) {
    resolved.error = failure.code();
  }
  return resolved;
}

// Nothing can interrupt the system's resolver, and Asio's asynchronous one waits for it when it is destroyed. So it
// runs on a thread that can be left behind.
Resolved resolve(const Endpoint& endpoint, const std::stop_token& stop) {
  struct Lookup {
    std::mutex mutex;
    std::condition_variable_any ended;
    std::optional<Resolved> outcome;
  };
  if (stop.stop_requested()) return {.error = asio::error::operation_aborted};
  boost::system::error_code is_a_name;
  std::ignore = asio::ip::make_address(endpoint.host, is_a_name);
  if (!is_a_name || !stop.stop_possible()) return resolve(endpoint);

  const auto lookup = std::make_shared<Lookup>();
  std::thread([lookup, endpoint] {
    Resolved resolved = resolve(endpoint);
    const std::scoped_lock lock(lookup->mutex);
    lookup->outcome = std::move(resolved);
    lookup->ended.notify_all();
  }).detach();
  std::unique_lock lock(lookup->mutex);
  if (lookup->ended.wait(lock, stop, [&] { return lookup->outcome.has_value(); })) return std::move(*lookup->outcome);
  return {.error = asio::error::operation_aborted};
}

class TcpTransport final : public Transport {
 public:
  explicit TcpTransport(const Patience& patience)
      : limit_(patience.first),
        later_limit_(patience.later),
        on_stop_(patience.stop, [this] { asio::post(io_, [this] { give_up(asio::error::operation_aborted); }); }) {}

  Status connect(const Endpoint& endpoint, const std::stop_token& stop) {
    const Resolved resolved = resolve(endpoint, stop);
    error_ = resolved.error;
    await([&](auto done) { asio::async_connect(socket_, resolved.addresses, done); });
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
  PSGATE_CHECK(transport->connect(endpoint, patience.stop));
  return transport;
}

}  // namespace psgate::gateway::client
