// The JMS contest's load from native clients, which shows what psgate does when Java is not taking the processors.
#include <deque>

#include "bench/speed/contests.hpp"
#include "bench/speed/line.hpp"

namespace psgate::bench {
namespace {

struct Subscriber {
  Subscriber(Client connected, std::size_t index)
      : client(std::move(connected)),
        get(get_request(client.open(fmt::format("Q{}", index)), waiting(wire::get_options::syncpoint_if_persistent))
                .bytes) {}

  Client client;
  Line line{client.socket()};
  codec::Bytes get;
};

void measure(bool persistent, std::size_t count, const Effort& effort, Scorecard& scorecard) {
  Sandbox gateway(program("PSGATE_BINARY"), subscriptions_to("Prices", count));
  Client client = gateway.connect();
  codec::Bytes put = publish_call(client, "Prices", persistent);
  Line publisher(client.socket());
  std::deque<Subscriber> subscribers;
  for (std::size_t index = 0; index < count; ++index) subscribers.emplace_back(gateway.connect(), index);
  const codec::Bytes commit = tests::Request(0, wire::CommitCall()).bytes;

  const auto deliver = [&](std::uint64_t number) {
    for (Subscriber& subscriber : subscribers) subscriber.line.send(subscriber.get);
    set_number(put, number);
    publisher.call(put);
    for (Subscriber& subscriber : subscribers) {
      if (number_in(subscriber.line.reply()) != number) throw std::runtime_error("a message came out of turn");
      if (persistent) subscriber.line.send(commit);
    }
    for (std::size_t index = 0; persistent && index < count; ++index) subscribers[index].line.reply();
  };
  Samples rates;
  for (int round = 0; round < effort.rounds; ++round) {
    const Stopwatch stopwatch;
    std::size_t published = 0;
    while (stopwatch.seconds() < effort.seconds / 2) deliver(++published);
    rates.push_back(stopwatch.rate_of(published * count));
  }
  scorecard.note(fmt::format("{}persistent, to {}", persistent ? "" : "non-", count), rates, units::per_second);
}

}  // namespace

void fan_out(const Effort& effort, Scorecard& scorecard) {
  scorecard.heading("Deliveries to native subscribers, one publication at a time");
  for (const bool persistent : {false, true}) {
    for (const std::size_t subscribers : {1U, 8U, 100U}) measure(persistent, subscribers, effort, scorecard);
  }
}

}  // namespace psgate::bench
