// A gateway with no sockets, disk or real time, and applications that reach it through its channel protocol.
#pragma once

#include <list>

#include "codec/pubsub/response.hpp"
#include "gateway/channel/channel.hpp"
#include "gateway/client/admin_client.hpp"
#include "gateway/mqi/application.hpp"
#include "gateway/server/queue_manager.hpp"
#include "tests/broker/fakes.hpp"
#include "tests/codec/wire.hpp"
#include "tests/support/fake_clock.hpp"

namespace psgate::gateway {

namespace built = codec::wire;  // Messages laid out by hand.
using namespace std::chrono_literals;
using client::Message;
using codec::Command;
using codec::Dialect;
using codec::Md;
using codec::Verb;
using tests::number_of;
using tests::reason_of;
using Texts = std::vector<std::string>;

inline const std::string control_queue{broker::names::control_queue}, default_stream{broker::names::default_stream},
    dead_letters{broker::names::dead_letter_queue};

inline codec::Id id(char first) { return {static_cast<std::uint8_t>(first)}; }

struct Origin {
  std::string address = "127.0.0.1";
  std::optional<tls::Agreement> tls;
};

class Rig : public testing::Test {
 protected:
  Rig();

  broker::Broker& broker() { return queue_manager_->broker(); }
  admin::Context& administration() { return queue_manager_->administration(); }
  Admission& admission() { return queue_manager_->admission(); }
  Applications& applications() { return queue_manager_->applications(); }
  Channels& channels() { return queue_manager_->channels(); }
  // Runs the script, which must have no fault.
  void define(std::string_view mqsc);
  // Does all that can be done without time passing.
  void settle();
  void advance(broker::Duration time);
  // Drops every connection and all that is not synced.
  void crash_and_restart();

  Result<client::Connection*> try_connect(client::Options options, const Origin& origin = {});
  client::Connection& connect(client::Options options = {});
  // What the command server answers, by default to app().
  std::string mqsc(std::string_view command, client::Connection* by = nullptr);
  // Cuts the connection with no MQDISC.
  void drop(const client::Connection& connection);
  // The connection of user `alice` that the helpers below use.
  client::Connection& app();

  Reason put(const std::string& queue, const codec::Message& message, Md md = {}, std::int32_t options = 0);
  Reason put(const std::string& queue, std::string_view text, const Md& md = {}, std::int32_t options = 0);
  // Empties the queue.
  std::vector<Message> drain(const std::string& queue, std::int32_t options = 0);
  // The one message that the queue must hold.
  Message only(const std::string& queue, std::int32_t options = 0);
  Texts bodies(const std::string& queue);
  // The Reason in each MQDLH.
  std::vector<Reason> dead_letter_reasons();

  tests::FakeClock clock;
  broker::MemoryStore store;
  // These two count from the next restart.
  std::size_t body_memory = SIZE_MAX;
  ClientLimits limits;

 private:
  class Pipe;

  void start();

  std::optional<broker::Scheduler> scheduler_;
  std::optional<broker::ManualStorage> storage_;
  std::optional<QueueManager> queue_manager_;
  std::list<std::unique_ptr<client::Connection>> connections_;
  client::Connection* app_ = nullptr;
  std::map<const client::Connection*, client::AdminClient> consoles_;
};

// Adds commands in one dialect. Responses come to REPLY, and publications to SUB unless a command says otherwise.
class CommandRig : public Rig, public testing::WithParamInterface<Dialect> {
 public:
  [[nodiscard]] static codec::Message encode(Command command, Dialect dialect, std::string_view body = {});
  [[nodiscard]] static Command reg(std::string topic, std::int32_t options = 0);

 protected:
  CommandRig();

  [[nodiscard]] static bool is_v6() { return GetParam() != Dialect::rfh2; }
  // All topics under the prefix, in this dialect's wildcards.
  [[nodiscard]] static std::string under(const std::string& prefix) { return prefix + (is_v6() ? "/*" : "/#"); }

  [[nodiscard]] static Md request(Md md = {});
  // Sends the message as a request, and returns the response.
  Message exchange(const std::string& queue, const codec::Message& message, const Md& md = {});
  codec::Response respond(const Command& command, const Md& md = {});
  Reason run(const Command& command, const Md& md = {}) { return respond(command, md).reason(); }

  [[nodiscard]] static Command dereg(std::string topic, std::int32_t options = 0);
  Reason publish(std::string topic, std::int32_t options = 0, const Md& md = {});
  // The topics of each publication on the queue, joined by commas.
  Texts topics(const std::string& queue = "SUB");

  client::Connection* sender = nullptr;  // Who puts the commands, if not app().
};

#define FOR_EACH_DIALECT(suite)                                                                    \
  INSTANTIATE_TEST_SUITE_P(In, suite, testing::Values(Dialect::rfh1, Dialect::rfh2, Dialect::pcf), \
                           [](const auto& test) { return std::string(name_of(test.param)); })

}  // namespace psgate::gateway
