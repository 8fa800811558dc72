// One synchronous publisher and one subscriber, against a server that does nothing.
#include <fstream>
#include <future>

#include "bench/speed/contests.hpp"
#include "bench/speed/idle_server.hpp"
#include "codec/pubsub/command_message.hpp"

namespace psgate::bench {
namespace {

constexpr const char* setup = R"(DEFINE QLOCAL(Q) MAXDEPTH(999999999)
DEFINE SUB(S) TOPICSTR('Prices/Apple') DEST(Q) PSPROP(COMPAT))";
constexpr std::size_t gets_a_commit = 100;

struct Calls {
  codec::Bytes put, get, commit;  // With no commit, the get is outside syncpoint.
};

struct Pair {
  Line publisher, subscriber;
};

// Each side has a thread. Returns the messages a second.
double exchange(Pair& pair, Calls calls, std::size_t count, bool check_numbers) {
  const Stopwatch stopwatch;
  auto subscribing = std::async(std::launch::async, [&] {
    for (std::size_t number = 1; number <= count; ++number) {
      if (number_in(pair.subscriber.call(calls.get)) != number && check_numbers) {
        throw std::runtime_error(fmt::format("message {} was due, and another came", number));
      }
      if (!calls.commit.empty() && (number % gets_a_commit == 0 || number == count)) pair.subscriber.call(calls.commit);
    }
  });
  for (std::size_t number = 1; number <= count; ++number) {
    set_number(calls.put, number);
    pair.publisher.call(calls.put);
  }
  subscribing.get();
  return stopwatch.rate_of(count);
}

void check_is_rfh1(codec::ByteView reply) {
  codec::Reader reader(reply, {}, wire::segment_header_size + wire::ApiHeader::size);
  const codec::Label label = must(codec::read<wire::GetCall>(reader)).md.next;
  const auto message = codec::decode_command({label, reader.rest()});
  if (!message || message->dialect != codec::Dialect::rfh1 || message->body.data != body_for(0)) {
    throw std::runtime_error("the subscriber did not get the body behind an RFH1");
  }
}

Calls calls_of(Client& publisher, Client& subscriber, bool persistent) {
  return {publish_call(publisher, "Prices/Apple", persistent),
          get_request(subscriber.open("Q"), waiting(wire::get_options::syncpoint_if_persistent)).bytes,
          persistent ? tests::Request(0, wire::CommitCall()).bytes : ""};
}

// Those of a gateway's whole life outside the kernel. Callgrind leaves its profile in the file.
double instructions_for(std::size_t count, const std::filesystem::path& profile) {
  const tests::ScratchFolder folder;
  const std::filesystem::path wrapper = folder.path / "counted";
  std::ofstream(wrapper) << fmt::format(
      "#!/bin/sh\nexec valgrind --tool=callgrind --callgrind-out-file='{}' '{}' \"$@\"\n", profile.string(),
      program("PSGATE_BINARY").string());
  permissions(wrapper, std::filesystem::perms::owner_all);
  Sandbox gateway(wrapper, setup);
  {
    Client publisher = gateway.connect(), subscriber = gateway.connect();
    const Calls calls = calls_of(publisher, subscriber, false);
    Line puts(publisher.socket()), gets(subscriber.socket());
    for (std::size_t left = count; left > 0; --left) {
      gets.send(calls.get);
      puts.call(calls.put);
      gets.reply();
    }
  }
  gateway.stop();
  constexpr std::string_view label = "Collected : ";
  const std::string log = gateway.process().log();
  return std::stod(log.substr(log.rfind(label) + label.size()));
}

void compare(bool persistent, double goal, const Effort& effort, Scorecard& scorecard) {
  scorecard.heading(fmt::format("One {}persistent publisher, RFH2 in and RFH1 out", persistent ? "" : "non-"));
  Sandbox gateway(program("PSGATE_BINARY"), setup);
  Client publisher = gateway.connect(), subscriber = gateway.connect();
  const Calls calls = calls_of(publisher, subscriber, persistent);
  Pair ours{Line(publisher.socket()), Line(subscriber.socket())};

  IdleServer::Replies replies{codec::Bytes(ours.publisher.call(calls.put)),
                              codec::Bytes(ours.subscriber.call(calls.get))};
  if (persistent) replies.commit = ours.subscriber.call(calls.commit);
  check_is_rfh1(replies.get);
  const IdleServer idle(std::move(replies), persistent);
  const auto first = must(tests::Socket::open(idle.port())), second = must(tests::Socket::open(idle.port()));
  Pair theirs{Line(*first), Line(*second)};

  const auto count = static_cast<std::size_t>(exchange(ours, calls, 2000, true) * effort.seconds);
  Samples psgate, limit, sqlite;
  for (int round = 0; round < effort.rounds; ++round) {
    psgate.push_back(exchange(ours, calls, count, true));
    limit.push_back(exchange(theirs, calls, count, false));
    if (persistent) sqlite.push_back(bare_sqlite(1, effort.seconds / 2));
  }
  check_empty(subscriber, "Q");
  scorecard.note("psgate", psgate, units::per_second);
  scorecard.note(persistent ? "a server that only syncs" : "a server that does nothing", limit, units::per_second);
  scorecard.at_least(goal, "  ratio", ratios(psgate, limit), units::times);
  if (!persistent) return;
  scorecard.note("SQLite alone, with no client", sqlite, units::per_second);
  scorecard.note("  ratio to the server that only syncs", ratios(sqlite, limit), units::times);
}

}  // namespace

void round_trip(const Effort& effort, Scorecard& scorecard) {
  compare(false, 0.7, effort, scorecard);
  compare(true, 0.75, effort, scorecard);
}

// Starting and stopping cost the same in two runs, and so drop out of their difference.
void instructions(const Effort& /*effort*/, Scorecard& scorecard) {
  constexpr std::size_t few = 200, more = 5000;
  const std::filesystem::path profile = program("PSGATE_BINARY").replace_filename("callgrind.out");
  scorecard.heading(fmt::format("A non-persistent put and its get, with their profile in {}", profile.string()));
  const double base = instructions_for(few, profile);
  scorecard.at_most(25'000, "instructions", (instructions_for(few + more, profile) - base) / more, units::count);
}

}  // namespace psgate::bench
