// Reads a JetStream stream in order, from a place that its owner keeps.
#pragma once

#include "gateway/nats/bus.hpp"

namespace psgate::gateway::nats {

// Its consumer holds no state that matters: after any doubt it is dropped, and a new one starts at the place.
class Follower {
 public:
  struct Owner {
    // False if the message cannot be taken now. It is then offered again.
    std::function<bool(const Message&, std::uint64_t sequence)> take;
    // Nothing up to here passes the filters but what has been taken.
    std::function<void(std::uint64_t sequence)> reached;
    // Calls back when it is ready for more.
    std::function<void(broker::Task)> digest;
    // Reading has stopped, until start() is called again.
    std::function<void(const std::string& cause)> broken;
  };

  Follower(Bus& bus, std::string stream, Owner owner)
      : bus_(bus), stream_(std::move(stream)), owner_(std::move(owner)), watchdog_(bus.scheduler) {}
  Follower(const Follower&) = delete;
  Follower& operator=(const Follower&) = delete;
  ~Follower() { stop(); }

  // With the first message after that place. No filters pass everything.
  void start(std::uint64_t after, std::vector<std::string> filters = {});
  void stop();
  [[nodiscard]] bool running() const { return run_ != nullptr; }
  // How many messages it has yet to be offered, as far as is known.
  [[nodiscard]] std::uint64_t backlog() const { return backlog_; }

 private:
  // The most that one pull asks for.
  struct Portion {
    std::uint64_t messages = 0, bytes = 0, nanoseconds = 0;
  };

  void create_consumer(bool with_own_life);
  void pull();
  void expect_more();
  void on_message(const Message& message);
  void on_status(const std::string& status);
  void look_ahead();
  void skip_to(std::uint64_t sequence, std::size_t filter);
  void go_on();
  void fail(const std::string& cause);

  Bus& bus_;
  const std::string stream_;
  const Owner owner_;
  std::string consumer_;
  std::vector<std::string> filters_;
  std::uint64_t place_ = 0, received_ = 0, awaited_ = 0, backlog_ = 0;
  Portion portion_;
  std::uint64_t received_before_pull_ = 0;
  bool next_is_oversized_ = false;
  broker::Timer watchdog_;
  std::unique_ptr<broker::Lifeline> run_;
};

}  // namespace psgate::gateway::nats
