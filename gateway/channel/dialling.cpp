#include "gateway/channel/dialling.hpp"

#include <fmt/ranges.h>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <deque>

namespace psgate::gateway {
namespace dialling {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::chrono::seconds patience(10);  // With each address.

struct LocalAddress {
  std::string host;
  std::uint16_t lowest = 0, highest = 0;
};

// HOST, HOST(PORT) or HOST(LOWEST,HIGHEST), where the host may be left out. Of a list, the first counts.
Result<LocalAddress> parse_local_address(std::string_view text) {
  const std::size_t host_end = std::min(text.find_first_of("(,"), text.size());
  LocalAddress local{std::string(codec::trim_space(text.substr(0, host_end)))};
  if (!text.substr(host_end).starts_with('(')) return local;
  const std::size_t close = text.find(')');
  const std::string_view ports = text.substr(host_end + 1, close - host_end - 1);
  const std::size_t comma = ports.find(',');
  const auto lowest = codec::parse_number<std::uint16_t>(codec::trim_space(ports.substr(0, comma)));
  const auto highest = codec::parse_number<std::uint16_t>(codec::trim_space(ports.substr(comma + 1)));
  if (close == std::string_view::npos || !lowest || !highest || *lowest > *highest) {
    return fail(Reason::configuration_error, "LOCLADDR({}) is not like host, host(port) or host(lowest,highest)", text);
  }
  return LocalAddress{local.host, *lowest, *highest};
}

// Its handlers keep it alive.
class Attempt : public std::enable_shared_from_this<Attempt> {
 public:
  Attempt(asio::io_context& io, const OutgoingCall& call, Dialled done)
      : resolver_(io),
        socket_(io),
        deadline_(io),
        addresses_(call.addresses.begin(), call.addresses.end()),
        local_(parse_local_address(call.local_address)),
        done_(std::move(done)) {}

  void start() {
    if (!local_) return done_(failure_of(local_), {});
    if (local_->host.empty()) return try_next_address();
    resolve({local_->host, 0}, [this](std::deque<tcp::endpoint> found) {
      own_endpoints_ = std::move(found);
      own_endpoints_.empty() ? give_up() : try_next_address();
    });
  }

 private:
  void resolve(const Endpoint& address, std::function<void(std::deque<tcp::endpoint>)> then) {
    error_code not_numeric;
    const asio::ip::address numeric = asio::ip::make_address(address.host, not_numeric);
    if (!not_numeric) return then({{numeric, address.port}});
    resolver_.async_resolve(address.host, std::to_string(address.port), tcp::resolver::numeric_service,
                            [self = shared_from_this(), host = address.host, then = std::move(then)](
                                error_code error, const tcp::resolver::results_type& found) {
                              if (error) self->causes_.push_back(fmt::format("{}: {}", host, error.message()));
                              then({found.begin(), found.end()});
                            });
  }

  void try_next_address() {
    if (addresses_.empty()) return give_up();
    address_ = std::move(addresses_.front());
    addresses_.pop_front();
    resolve(address_, [this](std::deque<tcp::endpoint> found) {
      endpoints_ = std::move(found);
      try_next_endpoint();
    });
  }

  void try_next_endpoint() {
    if (endpoints_.empty()) return try_next_address();
    const tcp::endpoint endpoint = endpoints_.front();
    endpoints_.pop_front();
    if (const error_code error = open_for(endpoint)) return failed("cannot use the local address: " + error.message());
    deadline_.expires_after(patience);
    deadline_.async_wait([self = shared_from_this()](error_code cancelled) {
      if (error_code ignored; !cancelled) self->socket_.cancel(ignored);
    });
    socket_.async_connect(endpoint, [self = shared_from_this()](error_code error) {
      self->deadline_.cancel();
      if (!error) return self->done_(std::move(self->socket_), self->address_.host);
      self->failed(error == asio::error::operation_aborted ? "no answer" : error.message());
    });
  }

  error_code open_for(const tcp::endpoint& peer) {
    error_code error;
    socket_.close(error);
    socket_.open(peer.protocol(), error);
    if (error || (local_->host.empty() && local_->highest == 0)) return error;
    const auto of_family = std::ranges::find(own_endpoints_, peer.protocol(), &tcp::endpoint::protocol);
    if (!local_->host.empty() && of_family == own_endpoints_.end()) return asio::error::address_family_not_supported;
    tcp::endpoint own = local_->host.empty() ? tcp::endpoint(peer.protocol(), 0) : *of_family;
    for (int port = local_->lowest; port <= local_->highest; ++port) {
      own.port(static_cast<std::uint16_t>(port));
      socket_.bind(own, error);
      if (error != asio::error::address_in_use) break;
    }
    return error;
  }

  void failed(const std::string& cause) {
    causes_.push_back(fmt::format("{}: {}", address_.to_string(), cause));
    try_next_endpoint();
  }

  void give_up() { done_(fail(Reason::connection_refused, "cannot connect to {}", fmt::join(causes_, "; ")), {}); }

  tcp::resolver resolver_;
  tcp::socket socket_;
  asio::steady_timer deadline_;
  std::deque<Endpoint> addresses_;  // Those that are left.
  Endpoint address_;
  std::deque<tcp::endpoint> endpoints_, own_endpoints_;
  const Result<LocalAddress> local_;
  std::vector<std::string> causes_;
  const Dialled done_;
};

}  // namespace
}  // namespace dialling

void dial_tcp(boost::asio::io_context& io, const OutgoingCall& call, Dialled done) {
  boost::asio::post(io,
                    [attempt = std::make_shared<dialling::Attempt>(io, call, std::move(done))] { attempt->start(); });
}

}  // namespace psgate::gateway
