#include "gateway/client/dial.hpp"

namespace psgate::gateway::client {
namespace {

Result<std::unique_ptr<Connection>> dial_one(const Endpoint& address, const Destination& destination,
                                             const Options& options) {
  PSGATE_TRY(auto transport, connect_tcp(address, destination.patience));
  if (destination.tls) {
    PSGATE_TRY(transport, add_tls(std::move(transport), *destination.tls, address.host));
  }
  return Connection::open(std::move(transport), options);
}

}  // namespace

Result<std::unique_ptr<Connection>> dial(const Destination& destination, const Options& options) {
  codec::Error all;
  for (const Endpoint& address : destination.addresses) {
    auto connection = dial_one(address, destination, options);
    if (connection || connection.error().reason == Reason::not_authorized) return connection;
    // A standby's silence says less than any answer.
    const auto& failure = connection.error();
    if (all.detail.empty() || failure.reason != Reason::host_not_available) all.reason = failure.reason;
    all.detail += (all.detail.empty() ? "" : "; ") + failure.detail;
  }
  return tl::make_unexpected(std::move(all));
}

}  // namespace psgate::gateway::client
