// What thousands of working connections cost. In each step all of them have a call under way before any reply is read.
#include "bench/load.hpp"
#include "bench/size/benchmarks.hpp"

namespace psgate::bench {
namespace {

constexpr double crowd_goal_mib = 400;
constexpr std::size_t rounds = 10, topics = 50;

std::string topic_name(std::size_t topic) { return fmt::format("crowd/{}", topic); }

class Crowd {
 public:
  void gather(const Sandbox& gateway, std::size_t count) {
    for (std::size_t number = 0; number < count; ++number) {
      Client client = gateway.connect();
      const Queue own = client.temporary_queue(), shared = client.open("SHARED");
      client.subscribe({.topic = topic_name(number % topics), .queue = own.name});
      members_.push_back({number, std::move(client), own, shared});
    }
  }

  // Everyone waits for a publication, and gets the one for their topic.
  void broadcast(Client& publisher, const Queue& stream, std::size_t round) {
    for (Member& member : members_) member.client.send(get_request(member.own, waiting()));
    for (std::size_t topic = 0; topic < topics; ++topic) {
      publisher.run(publish_request(stream, topic_name(topic), {.persistence = mqper_not_persistent},
                                    body_for(round * topics + topic)));
    }
    for (Member& member : members_) {
      check_body(member.client.success<wire::GetCall>(), round * topics + member.number % topics);
    }
  }

  // Everyone puts a persistent message on one queue, and gets it back by its CorrelId.
  void put_and_get(std::size_t round) {
    const std::size_t first = round * members_.size();
    for (Member& member : members_) {
      const codec::Md md{.persistence = mqper_persistent, .correl_id = numbered_id(member.number)};
      member.client.send(put_request(member.shared, md, body_for(first + member.number)));
    }
    for (Member& member : members_) member.client.success<wire::PutCall>();
    for (Member& member : members_) {
      member.client.send(get_request(member.shared, {}, {.correl_id = numbered_id(member.number)}));
    }
    for (Member& member : members_) check_body(member.client.success<wire::GetCall>(), first + member.number);
  }

 private:
  struct Member {
    std::size_t number;
    Client client;
    Queue own, shared;
  };

  std::vector<Member> members_;
};

}  // namespace

void connections(const std::filesystem::path& binary, std::size_t count, Scorecard& scorecard) {
  scorecard.heading(fmt::format("{} connections, each with a temporary queue and a subscription", count));
  Sandbox gateway(binary, "DEFINE QLOCAL(SHARED) MAXDEPTH(999999999)",
                  {"--max-connections", std::to_string(count + 1)});
  Client publisher = gateway.connect();
  const Queue stream = publisher.open(tests::default_stream, wire::open_options::output);

  Crowd crowd;
  const auto gather = [&] { crowd.gather(gateway, count); };
  const auto broadcast = [&] {
    for (std::size_t round = 0; round < rounds; ++round) crowd.broadcast(publisher, stream, round);
  };
  const auto put_and_get = [&] {
    for (std::size_t round = 0; round < rounds; ++round) crowd.put_and_get(round);
  };
  scorecard.note("connect and subscribe", rate_of(count, gather), units::per_second);
  scorecard.note("publications received", rate_of(count * rounds, broadcast), units::per_second);
  scorecard.note("persistent messages put and got", rate_of(count * rounds, put_and_get), units::per_second);
  check_empty(publisher, "SHARED");

  const tests::GatewayProcess& process = gateway.process();
  scorecard.note("descriptors", static_cast<double>(process.descriptor_count()), units::count);
  scorecard.at_most(crowd_goal_mib, "peak memory", in_mebibytes(process.peak_resident_bytes()), units::mebibytes);
}

}  // namespace psgate::bench
