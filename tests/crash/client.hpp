// A connection that writes down each of its units of work, and what it was told of the outcome.
#pragma once

#include "tests/crash/history.hpp"
#include "tests/crash/messages.hpp"
#include "tests/support/xa_resource.hpp"

namespace psgate::tests::crash {

using codec::Result;
using codec::Status;

inline const std::string segments = "SEGMENTS";

enum class Syncpoint { no, yes };
enum class Wait { no, yes };

// After a call fails, the client must only be destroyed, which records the unit that was cut off.
class Client {
 public:
  Client(std::unique_ptr<gateway::client::Connection> connection, History& history)
      : connection_(std::move(connection)), history_(history) {}
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { record(unit_.outcome); }

  [[nodiscard]] MessageId next_id(std::uint32_t source) { return history_.next_id(source); }

  // `copies` are what the message should come to.
  [[nodiscard]] Status put(const std::string& queue, const Message& message, const std::vector<Copy>& copies,
                           Syncpoint syncpoint);
  // The same with a short delivery delay, which is always the same and so keeps the order.
  [[nodiscard]] Status put_delayed(const std::string& queue, MessageId id, Syncpoint syncpoint);
  // False if the queue is empty. On the queue of segments it gets whole messages.
  [[nodiscard]] Result<bool> get(const std::string& queue, Syncpoint syncpoint, Wait wait);
  [[nodiscard]] bool has_got(const Copy& copy) const { return !unit_.gets.empty() && unit_.gets.back() == copy; }
  [[nodiscard]] Status check_empty(const std::string& queue);
  [[nodiscard]] Status commit();
  [[nodiscard]] Status back_out();

  // For a coordinator, which ends the unit of work in its own way.
  [[nodiscard]] XaResource xa() { return XaResource(*connection_); }
  [[nodiscard]] Status commit_by(const std::function<Status()>& call);
  [[nodiscard]] Unit take_unit() { return std::exchange(unit_, {.outcome = Outcome::backed_out}); }
  [[nodiscard]] History& history() const { return history_; }
  [[nodiscard]] Status await_crash();

  // These need a V7 channel, and the last a shared one. A subscription's name stands for its managed queue.
  [[nodiscard]] Status publish(const std::string& topic, const Message& message, const std::vector<Copy>& copies,
                               Syncpoint syncpoint);
  [[nodiscard]] Status resume(const std::string& subscription, const std::string& pattern);
  // Takes one message under syncpoint, as a JMS listener does.
  [[nodiscard]] Status hear(const std::string& queue);

  // Puts a command outside syncpoint, and takes its response.
  [[nodiscard]] Status request(const std::string& queue, const Message& command, const std::vector<Copy>& copies);

 private:
  [[nodiscard]] Result<gateway::client::Queue> open(const std::string& queue);
  void record(Outcome outcome);

  std::unique_ptr<gateway::client::Connection> connection_;
  History& history_;
  std::map<std::string, gateway::client::Queue> queues_, outputs_, topics_;
  std::uint32_t heard_ = 0;
  Unit unit_{.outcome = Outcome::backed_out};  // Its outcome is what a crash at this moment would leave.
};

}  // namespace psgate::tests::crash
