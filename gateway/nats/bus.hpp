// NATS and JetStream's API as the broker's thread sees them: requests that end in a callback.
#pragma once

#include <boost/json/object.hpp>
#include <boost/json/value.hpp>

#include "gateway/nats/connection.hpp"
#include "gateway/runtime/log.hpp"
#include "gateway/runtime/threads.hpp"

namespace psgate::gateway::nats {

struct Answer {
  boost::json::value body;
  std::string error;  // Empty if all went well.
  std::int64_t error_code = 0;

  // By JSON pointer. Zero or empty if it is not there.
  [[nodiscard]] std::uint64_t number(std::string_view pointer) const;
  [[nodiscard]] std::string text(std::string_view pointer) const;
};

class Bus {
 public:
  using Answered = std::function<void(const Answer&)>;
  using Heard = std::function<void(const Message&)>;

  Bus(broker::Scheduler& scheduler, const Options& options, const std::string& name, Post post);

  [[nodiscard]] bool connected() const { return max_payload_ > 0; }
  [[nodiscard]] std::size_t max_payload() const { return max_payload_; }

  void publish(const Message& message) { publish(message, {&message.subject, 1}); }
  void publish(const Message& message, std::span<const std::string> subjects);
  // These two call back once and later. After an error the request may have taken effect all the same.
  // There is an error unless that stream says at which sequence number it has stored this very message.
  void store(const std::string& stream, Message message, Answered answered);
  void ask(std::string_view api, const boost::json::object& question, Answered answered);
  // To any service. It too calls back once and later.
  using Replied = std::function<void(codec::Result<Message>)>;
  void call(Message message, broker::Duration wait, Replied replied);

  // A name that nobody else has, for a consumer. Its messages, and whatever is sent to reply_to() it, go to `heard`.
  [[nodiscard]] std::string listen(Heard heard);
  [[nodiscard]] std::string reply_to(const std::string& name) const { return connection_.inbox() + name; }
  void forget(const std::string& name) { listeners_.erase(name); }

  // Sets or, with no text, clears what is wrong with one activity. Changes are logged.
  void report(std::string_view activity, std::string problem = {});
  [[nodiscard]] std::vector<std::string> problems() const;

  broker::Scheduler& scheduler;

 private:
  struct Request {
    Replied replied;
    std::unique_ptr<broker::Timer> deadline;
  };

  void request(Message message, Answered answered);
  void on_message(const Message& message);
  void send(Message message, broker::Duration wait, std::string if_silent, Replied replied);
  void finish(const std::string& token, codec::Result<Message> reply);

  std::size_t max_payload_ = 0;
  std::uint64_t tokens_ = 0;
  std::map<std::string, Request> requests_;
  std::map<std::string, Heard> listeners_;
  std::map<std::string, std::string, std::less<>> problems_;
  log::Throttle denials_;
  broker::Lifeline lifeline_;
  Connection connection_;
};

// What JetStream says of a message in its reply subject.
struct Receipt {
  std::string consumer;
  std::uint64_t stream_sequence = 0, consumer_sequence = 0, pending = 0;

  [[nodiscard]] static std::optional<Receipt> of(const Message& message);
};

}  // namespace psgate::gateway::nats
