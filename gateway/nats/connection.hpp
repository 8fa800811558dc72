// libnats, on threads of its own. It keeps connecting, and hears only what is sent to its inbox.
#pragma once

#include <memory>
#include <vector>

#include "broker/scheduler.hpp"
#include "gateway/nats/options.hpp"

namespace psgate::gateway::nats {

struct Message {
  std::string subject, reply;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string data;

  [[nodiscard]] const std::string* header(std::string_view name) const;
};

class Connection {
 public:
  // These are called through `post`.
  struct Events {
    std::function<void(std::size_t max_payload)> connected;
    std::function<void(std::string cause)> lost;
    std::function<void(const Message&)> received;
  };

  // Throws std::runtime_error if the options are unusable.
  Connection(const Options& options, const std::string& name, std::function<void(broker::Task)> post, Events events);
  ~Connection();

  // Subjects that start with this, and have one more token, come to `received`.
  [[nodiscard]] const std::string& inbox() const;
  // In order, and at most once.
  void publish(Message message);

 private:
  class Threads;
  std::unique_ptr<Threads> threads_;
};

}  // namespace psgate::gateway::nats
