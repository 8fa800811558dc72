// Gateways with no sockets, disk or real time, and the wires between them. The test decides what moves when.
#pragma once

#include <list>

#include "gateway/channel/channel.hpp"
#include "gateway/server/queue_manager.hpp"
#include "tests/broker/fakes.hpp"
#include "tests/gateway/shows.hpp"
#include "tests/support/fake_clock.hpp"

namespace psgate::gateway {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

class World;

struct Letter {
  codec::Md md;
  std::string data;
};

// Its name is also its host's.
class Site {
 public:
  Site(World& world, std::string name);

  void define(std::string_view script);
  // With the text of a failure, if there is one.
  std::string mqsc(std::string_view command);
  std::string status(const std::string& channel = "C") { return mqsc("DISPLAY CHSTATUS(" + channel + ") ALL"); }
  // It is persistent and MQSTR, unless the MQMD says otherwise. Nothing has moved when this returns.
  void put(const broker::Address& to, std::string data, codec::Md md = {});
  std::vector<Letter> drain(const std::string& queue);
  Texts bodies(const std::string& queue = "IN");
  std::vector<Reason> dead_letter_reasons();
  [[nodiscard]] std::size_t depth(const std::string& queue) { return broker().catalog().queue(queue)->depth(); }
  // Loses its connections, and all that is not synced.
  void crash_and_restart();

  [[nodiscard]] broker::Broker& broker() { return gateway_->broker(); }
  [[nodiscard]] QueueManager& gateway() { return *gateway_; }
  // These say whether there was anything to do.
  bool run();
  bool sync() { return !holds_syncs && storage_->journal.sync_one(); }

  const std::string name;
  bool holds_syncs = false;
  std::size_t body_memory = SIZE_MAX;  // From the next restart.
  broker::MemoryStore store;

 private:
  World& world_;
  std::optional<broker::Scheduler> scheduler_;
  std::optional<broker::ManualStorage> storage_;
  std::optional<QueueManager> gateway_;
};

// An end with no site is the test's own, which reads `inbox` and writes to the other end's.
struct Wire {
  struct End {
    Site* site = nullptr;
    std::unique_ptr<Channel> channel;
    std::string inbox;  // On its way to this end.
    bool is_held = false, is_gone = false;
  };

  // Moves what it can towards that end, up to so many bytes, and says whether anything happened.
  bool carry(std::size_t to, std::size_t most = SIZE_MAX);

  std::array<End, 2> ends;  // The caller's first.
};

class World : public testing::Test {
 public:
  // A call to the host `far` gives a wire whose second end is the test's.
  void connect(Site& from, const OutgoingCall& call);
  void cut_wires_of(const Site& site);
  // Does all that can be done without time passing.
  void settle();

  tests::FakeClock clock;

 protected:
  World();
  ~World() override { wires.clear(); }

  Site& site(const std::string& name, std::string_view script);
  // A sends to queue IN of B on channel C, which is not started.
  void pair(const std::string& at_sender = {}, const std::string& at_receiver = {});
  // The same, and started.
  void run_pair(const std::string& at_sender = {}, const std::string& at_receiver = {});
  void send(const Texts& bodies, const codec::Md& md = {});
  void advance(broker::Duration time);
  // The first end is the test's.
  Wire& call(Site& to, const std::string& from = "127.0.0.1");

  std::list<Site> sites;
  std::list<Wire> wires;
  Site *a = nullptr, *b = nullptr;
  std::size_t calls = 0;
};

}  // namespace psgate::gateway
