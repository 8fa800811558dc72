// prepare_branch HOST:PORT FROM TO: leaves an XA transaction in doubt that moves the first message of one queue to
// another. The sample stores hold one.
#include <iostream>
#include <span>

#include "gateway/client/dial.hpp"
#include "tests/support/xa_resource.hpp"

namespace psgate::tests {
namespace {

namespace wire = codec::channel;

codec::Result<Xa> prepare_move(const std::string& address, const std::string& from, const std::string& to) {
  const Xid xid{1, "global", "branch"};
  PSGATE_TRY(const gateway::Endpoint endpoint, gateway::Endpoint::parse(address));
  PSGATE_TRY(const auto connection, gateway::client::dial({.addresses = {endpoint}}, {}));
  PSGATE_TRY(const auto queue, connection->open_queue({.object_name = from}, wire::open_options::input_shared));
  XaResource xa(*connection);
  PSGATE_CHECK(xa.open());
  PSGATE_CHECK(xa.start(xid));
  PSGATE_TRY(const auto message, connection->get(queue, {.options = wire::get_options::syncpoint}));
  PSGATE_CHECK(connection->put1(to, message.md, message.data, wire::put_options::syncpoint));
  PSGATE_CHECK(xa.end(xid));
  return xa.prepare(xid);
}

}  // namespace
}  // namespace psgate::tests

int main(int count, char** words) try {
  const std::span arguments(words, static_cast<std::size_t>(count));
  if (arguments.size() != 4) throw std::invalid_argument("usage: prepare_branch HOST:PORT FROM TO");
  const auto outcome = psgate::tests::prepare_move(arguments[1], arguments[2], arguments[3]);
  if (outcome == psgate::tests::Xa::ok) return 0;
  throw std::runtime_error(outcome ? "xa_prepare was refused" : describe(outcome.error()));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
