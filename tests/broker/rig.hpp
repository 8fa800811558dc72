// A broker whose time, turns and syncs a test controls, and short ways to use it.
#pragma once

#include "broker/core.hpp"
#include "broker/intake.hpp"
#include "broker/queues/handle.hpp"
#include "tests/broker/fakes.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/reasons.hpp"

namespace psgate::broker {

using tests::reason_of;

CorrelId correl(std::uint8_t number);

struct Letter {
  std::string body;
  bool persistent = false, syncpoint = false, deferred = false, retain = false;
  std::int8_t priority = 0;
  CorrelId correl_id;
  WallTime expires = never;
  std::string colour;
  std::int32_t pub_level = highest_level;

  [[nodiscard]] Draft draft() const;
};

// One that leaves its priority and persistence to its destination.
Draft plain(std::string body = {});

// Through the gate, with every authority.
Result<std::size_t> publish_on(UnitOfWork& unit, std::variant<Draft, Entry> message, ToTopics to,
                               PublishOptions options = {});

// A get that may still be waiting.
struct Got {
  std::string text = "waiting";  // Then the body, or the reason code.
  Entry entry;
};

// An application. Unless it has opened a queue itself, it does so for everything when it first names it.
class Client {
 public:
  Client(Broker& broker, ManualStorage& storage) : session(broker, Principal::queue_manager()), storage_(storage) {}

  Reason open(const OpenRequest& request);
  Handle& handle(const std::string& queue);
  void close(const std::string& queue) { handles_.erase(queue); }

  // Like MQPUT1.
  Reason put(const Address& to, Draft draft, PutRequest request = {});
  Reason put(const std::string& queue, const Letter& letter);
  Reason publish(const std::string& topic, const Letter& letter, PublishOptions options = {});
  // Lets the retained publications be read, if they must be.
  Result<const Subscription*> subscribe(const SubscriptionDefinition& definition);

  std::shared_ptr<const Got> start_get(const std::string& queue, GetRequest request = {});
  std::string get(const std::string& queue, GetRequest request = {});
  // The bodies of all that such gets return, with blanks between.
  std::string drain(const std::string& queue, const GetRequest& request = {});

  // Turns true when the application would be answered.
  std::shared_ptr<const bool> settled();

  Session session;

 private:
  // Lets the body be read, if it must be.
  std::shared_ptr<const Got> finish_get(const std::string& queue, GetRequest request);

  ManualStorage& storage_;
  std::map<std::string, std::unique_ptr<Handle>> handles_;
};

class Rig {
 public:
  // Drops the broker, with all that is not synced, and recovers another.
  void start(store::Store& store, const std::string& name = {});
  void crash();
  [[nodiscard]] Broker& broker() const { return running_->broker; }
  [[nodiscard]] Core& core() const { return broker().core(); }
  [[nodiscard]] ManualStorage& storage() const { return running_->storage; }

  // Numbered from 0. Connects when first named.
  Client& client(std::size_t number = 0);
  void disconnect(std::size_t number = 0) { clients_.erase(number); }

  // Runs all that is due, and syncs nothing.
  void run();
  bool sync_one();
  void sync();
  void advance(Duration time);

  // The bodies that a getter would find, in order, with blanks between.
  std::string contents(std::string_view queue);
  // With their bodies in memory, until the next run().
  std::vector<Entry> entries(std::string_view queue);

  tests::FakeClock clock;
  std::vector<std::string> warnings;
  std::size_t body_memory = SIZE_MAX;  // From the next start.
  Limits limits;                       // Likewise.

 private:
  struct Running {
    Running(Rig& rig, store::Store& store);

    FakeFormats formats;
    Scheduler scheduler;
    ManualStorage storage;
    Broker broker;
  };

  std::unique_ptr<Running> running_;
  std::map<std::size_t, Client> clients_;
};

// A subscription, by default non-durable, that delivers to a queue.
SubscriptionDefinition wanting(std::string topic, std::string queue);
TopicDefinition topic_object(std::string name, std::string topic_string, const TopicPolicy& policy = {});

// Starts with the empty local queues Q, Q2 and REPORTS.
class BrokerTest : public testing::Test, public Rig {
 protected:
  static constexpr std::string_view dead_letters = names::dead_letter_queue;
  static constexpr auto in_unit = GetRequest::Syncpoint::yes;

  BrokerTest();
  ~BrokerTest() override { crash(); }

  // These fail the test if the broker refuses.
  void define(Definition definition);
  void alter_queue(const std::string& name, const std::function<void(QueueDefinition&)>& change);
  void alter_queue_manager(const std::function<void(QueueManagerDefinition&)>& change);
  SubscriptionDefinition subscribe(const SubscriptionDefinition& definition, std::size_t by = 0);
  void put(const std::string& queue, const Letter& letter);
  void publish(const std::string& topic, const Letter& letter);

  void restart() { start(store); }
  std::size_t depth(std::string_view queue) { return core().catalog.queue(queue)->depth(); }
  [[nodiscard]] WallTime after(Duration time) const { return clock.wall() + time; }

  MemoryStore store;
};

}  // namespace psgate::broker
