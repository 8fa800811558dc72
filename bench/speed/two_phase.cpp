// One persistent message in an XA transaction, against the same in a local unit of work.
#include "bench/load.hpp"
#include "bench/speed/contests.hpp"
#include "tests/support/xa_resource.hpp"

namespace psgate::bench {
namespace {

void require_ok(const tests::XaResource::Outcome& outcome) {
  if (must(outcome) != tests::Xa::ok) throw std::runtime_error("an XA call failed");
}

}  // namespace

void two_phase(const Effort& effort, Scorecard& scorecard) {
  scorecard.heading("A transaction that puts one persistent message");
  Sandbox gateway(program("PSGATE_BINARY"), "DEFINE QLOCAL(Q) MAXDEPTH(999999999)");
  Client plain = gateway.connect(), coordinated = gateway.connect();
  const Queue plain_queue = plain.open("Q"), coordinated_queue = coordinated.open("Q");
  tests::XaResource xa(*coordinated);
  require_ok(xa.open());

  std::size_t sent = 0;
  const auto put = [&](Client& client, const Queue& queue) {
    must(client->put(queue, {.persistence = mqper_persistent}, body_for(sent++), wire::put_options::syncpoint));
  };
  const auto in_one_phase = [&] {
    put(plain, plain_queue);
    must(plain->commit());
  };
  const auto in_two_phases = [&] {
    const tests::Xid xid{1, std::to_string(sent), "branch"};
    require_ok(xa.start(xid));
    put(coordinated, coordinated_queue);
    require_ok(xa.end(xid));
    require_ok(xa.prepare(xid));
    require_ok(xa.commit(xid));
  };
  const auto microseconds_for = [&](const auto& transaction) {
    const Stopwatch stopwatch;
    std::size_t count = 0;
    for (; stopwatch.seconds() < effort.seconds; ++count) transaction();
    return 1e6 / stopwatch.rate_of(count);
  };

  Samples local, global;
  for (int round = 0; round < effort.rounds; ++round) {
    local.push_back(microseconds_for(in_one_phase));
    global.push_back(microseconds_for(in_two_phases));
  }
  if (plain.depth_of("Q") != sent) throw std::runtime_error("the queue does not hold each message once");
  scorecard.note("MQPUT and MQCMIT", local, units::microseconds);
  scorecard.note("start, MQPUT, end, prepare and commit", global, units::microseconds);
  scorecard.at_most(2.5, "  ratio", ratios(global, local), units::times);
}

}  // namespace psgate::bench
