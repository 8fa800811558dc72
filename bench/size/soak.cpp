// Whether anything is left over when clients come and go for a long time.
#include <deque>
#include <thread>

#include "bench/load.hpp"
#include "bench/size/benchmarks.hpp"

namespace psgate::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t visits_a_second = 50, visitors_present = 40;
constexpr std::size_t warm_up_tenths = 3;
// Over ten minutes, this much memory is 50 bytes a visit.
constexpr double memory_growth_goal_mib = 1;
// The gateway may not yet have seen the latest visitor leave.
constexpr double descriptor_growth_goal = 1;

// Stays for a while with a temporary queue, a subscription of each kind and an open unit of work. Its topic and
// CorrelId are never used again, so whatever the gateway keeps for them adds up.
class Visitor {
 public:
  Visitor(const Sandbox& gateway, std::size_t number)
      : number_(number),
        client_(gateway.connect()),
        shared_(client_.open("SHARED")),
        own_{.persistence = mqper_persistent, .correl_id = numbered_id(number)},
        durable_{.topic = fmt::format("soak/{}/news", number), .queue = "SHARED", .correl_id = own_.correl_id} {
    client_.subscribe(durable_);
    client_.subscribe({.topic = fmt::format("soak/{}/#", number),
                       .queue = client_.temporary_queue().name,
                       .options = codec::reg_options::non_persistent});
    const Queue stream = client_.open(tests::default_stream, wire::open_options::output);
    client_.run(publish_request(stream, durable_.topic, {.persistence = mqper_persistent}, body_for(number)));
    check_body(client_.run(get_request(client_.temporary_queue(), waiting())), number);
    check_body(client_.run(get_request(shared_, waiting(wire::get_options::syncpoint), own_)), number);
    client_.run(put_request(shared_, own_, body_for(~number), wire::put_options::syncpoint));
  }

  // In turn: cleanly, by closing the socket, and by resetting it. The caretaker tidies what outlasts a connection.
  void leave(Client& caretaker, const Queue& shared) {
    const std::size_t way = number_ % 3;
    if (way == 0) {
      must(client_->commit());
      check_body(client_.run(get_request(shared_, {}, own_)), ~number_);
      client_.unsubscribe(durable_);
      return must(client_->disconnect());
    }
    way == 1 ? client_.socket().close() : client_.socket().reset();
    check_body(caretaker.run(get_request(shared, waiting(), own_)), number_);
    caretaker.unsubscribe(durable_);
  }

 private:
  std::size_t number_;
  Client client_;
  Queue shared_;
  codec::Md own_;
  tests::Subscription durable_;
};

// How far the samples after the warm-up rise above the one that ended it.
double growth_of(const std::vector<double>& tenths) {
  const auto warm = tenths.begin() + warm_up_tenths - 1;
  return *std::max_element(warm, tenths.end()) - *warm;
}

}  // namespace

void soak(const std::filesystem::path& binary, std::size_t seconds, Scorecard& scorecard) {
  scorecard.heading(fmt::format("{} s of clients coming and going, up to {} a second", seconds, visits_a_second));
  // A topic is remembered for TREELIFE, and the default of half an hour would outlast the run.
  Sandbox gateway(binary, "DEFINE QLOCAL(SHARED)\nALTER QMGR TREELIFE(1)");
  Client caretaker = gateway.connect();
  const Queue shared = caretaker.open("SHARED");

  std::deque<Visitor> present;
  std::size_t visits = 0;
  while (visits < visitors_present) present.emplace_back(gateway, visits++);

  std::vector<double> memory_mib, descriptors;
  fmt::print("  {:>8} {:>8} {:>12} {:>12}\n", "seconds", "visits", "memory MiB", "descriptors");
  const auto start = Clock::now();
  for (std::size_t tenth = 1; tenth <= 10; ++tenth) {
    const std::chrono::milliseconds elapsed(seconds * tenth * 100);
    while (Clock::now() < start + elapsed) {
      const auto next = Clock::now() + std::chrono::milliseconds(1000 / visits_a_second);
      present.front().leave(caretaker, shared);
      present.pop_front();
      present.emplace_back(gateway, visits++);
      std::this_thread::sleep_until(next);
    }
    memory_mib.push_back(in_mebibytes(gateway.process().resident_bytes()));
    descriptors.push_back(static_cast<double>(gateway.process().descriptor_count()));
    fmt::print("  {:>8} {:>8} {:>12.1f} {:>12.0f}\n", elapsed.count() / 1000, visits, memory_mib.back(),
               descriptors.back());
  }

  for (Visitor& visitor : present) visitor.leave(caretaker, shared);
  check_empty(caretaker, "SHARED");
  check_empty(caretaker, "SYSTEM.DEAD.LETTER.QUEUE");
  scorecard.at_most(memory_growth_goal_mib, "memory's growth after warm-up", growth_of(memory_mib), units::mebibytes);
  scorecard.at_most(descriptor_growth_goal, "descriptors' growth after warm-up", growth_of(descriptors), units::count);
}

}  // namespace psgate::bench
