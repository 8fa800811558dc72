// The socket to NATS, on a thread of its own. It keeps connecting, and hears only what is sent to its inbox.
#pragma once

#include <memory>
#include <span>

#include "broker/scheduler.hpp"
#include "gateway/nats/options.hpp"
#include "gateway/nats/protocol.hpp"
#include "gateway/runtime/threads.hpp"

namespace psgate::gateway::nats {

class Connection {
 public:
  // These are called through `post`. Nothing more is read until `received` has had all that came before.
  struct Events {
    std::function<void(std::size_t max_payload)> connected;  // And again if that changes.
    std::function<void(std::string cause)> lost;
    std::function<void(const Message&)> received;
    std::function<void(const std::string& what)> denied;
  };

  // Throws std::runtime_error if the options are unusable.
  Connection(const Options& options, const std::string& name, Post post, Events events);
  // Waits for no server, nor for a name to be resolved.
  ~Connection();

  // Subjects that start with this, and have one more token, come to `received`.
  [[nodiscard]] const std::string& inbox() const;
  // To each of the subjects in place of its own; in order, and at most once.
  void publish(const Message& message, std::span<const std::string> subjects);

 private:
  class Thread;
  std::unique_ptr<Thread> thread_;
};

}  // namespace psgate::gateway::nats
