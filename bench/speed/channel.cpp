// A message channel against a link, each emptying the same backlog from one gateway to another.
#include "bench/load.hpp"
#include "bench/speed/contests.hpp"
#include "gateway/client/admin_client.hpp"

namespace psgate::bench {
namespace {

// From the command that starts it until the last message can be got. Both have batches of 50.
double rate_of_mover(std::size_t count, std::string_view definition, std::string_view start) {
  const std::filesystem::path psgate = program("PSGATE_BINARY");
  Sandbox target(psgate,
                 "DEFINE QLOCAL(Q) MAXDEPTH(999999999); DEFINE QLOCAL(LAST); DEFINE QLOCAL(PSGATE.LINK.SYNC)\n"
                 "DEFINE CHANNEL(C) CHLTYPE(RCVR)",
                 {"--qmgr", "B"});
  Sandbox source(psgate,
                 fmt::format("DEFINE QLOCAL(B) USAGE(XMITQ) MAXDEPTH(999999999)\n"
                             "DEFINE QREMOTE(Q) RNAME(Q) RQMNAME(B); DEFINE QREMOTE(LAST) RNAME(LAST) RQMNAME(B)\n"
                             "DEFINE {} XMITQ(B) CONNAME('127.0.0.1({})')",
                             definition, target.port()));
  Client sender = source.connect(), receiver = target.connect();
  const Queue out = sender.open("Q", wire::open_options::output), in = receiver.open("Q"), last = receiver.open("LAST");
  pipeline<wire::PutCall>(
      sender, count,
      [&](std::size_t number) {
        return put_request(out, {.persistence = mqper_persistent}, body_for(number), wire::put_options::syncpoint);
      },
      [](const auto&, std::size_t) {});
  must(sender->put1("LAST", {.persistence = mqper_persistent}, ""));
  auto console = must(gateway::client::AdminClient::open(*sender));
  const double rate = rate_of(count, [&] {
    if (const auto refusal = must(console.run(start, false, [](std::string_view) {})))
      throw std::runtime_error(refusal->detail);
    must(receiver->get(last, waiting()));
  });
  pipeline<wire::GetCall>(
      receiver, count, [&](std::size_t) { return get_request(in, {.options = wire::get_options::syncpoint}); },
      check_body);
  check_empty(receiver, "Q");
  return rate;
}

}  // namespace

void channel(const Effort& effort, Scorecard& scorecard) {
  const std::size_t count = effort.stored_messages / 40;
  scorecard.heading(fmt::format("Moving {} persistent messages to another gateway", count));
  Samples by_link, by_channel;
  for (int round = 0; round < effort.rounds; ++round) {
    by_link.push_back(rate_of_mover(count, "LINK(L) ENABLED(NO)", "ALTER LINK(L) ENABLED(YES)"));
    by_channel.push_back(rate_of_mover(count, "CHANNEL(C) CHLTYPE(SDR)", "START CHANNEL(C)"));
  }
  scorecard.note("a link", by_link, units::per_second);
  scorecard.note("a message channel", by_channel, units::per_second);
  scorecard.at_least(1, "  ratio", ratios(by_channel, by_link), units::times);
}

}  // namespace psgate::bench
