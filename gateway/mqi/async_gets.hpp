// Gets on a shared socket, where the client asks for a message and goes on. docs/protocol.md has the flows.
#pragma once

#include "gateway/mqi/application.hpp"

namespace psgate::gateway {

// Each request yields one message at most, so the client never holds one that its application is not about to see.
class AsyncGets {
 public:
  using LogFailure = std::function<void(const Error&)>;

  AsyncGets(Application& application, LogFailure log_failure);
  AsyncGets(const AsyncGets&) = delete;
  AsyncGets& operator=(const AsyncGets&) = delete;
  ~AsyncGets();

  // `answer_to` is the request id, if the client waits for an answer.
  void on_request(const wire::RequestMessages& request, std::optional<std::uint32_t> answer_to);
  void on_notification(const wire::Notification& notification, std::optional<std::uint32_t> answer_to);
  // The handle has been closed.
  void forget(wire::Handle handle);
  [[nodiscard]] bool is_getting() const;

 private:
  struct HandleState {
    wire::GetCall call;
    std::uint16_t selection_index = 0;
    std::uint32_t sent = 0, last_index = 0;  // The second is in the conversation's count.
    bool unconsumed = false;                 // The client has not yet said that it is done with the last message.
    bool reads_ahead = false, is_getting = false;
    bool listens = false, inhibited = false;  // `listens` only until it has been sent a message.

    [[nodiscard]] bool is_transactional() const;
  };

  void serve_getter(wire::Handle handle, HandleState& state, const wire::RequestMessages& request,
                    std::optional<std::uint32_t> answer_to);
  void serve_listeners();
  void listen(wire::Handle handle, HandleState& state);
  void poll_inhibited();
  void note_idle(std::uint32_t messages_received);
  void cancel(wire::Handle handle, HandleState& state);
  void cancel_listeners(bool only_transactional);
  void send(wire::Handle handle, HandleState& state, Got& got);
  void notify(wire::Notification notification, std::uint32_t request = wire::unanswered_request);

  Application& application_;
  LogFailure log_failure_;
  std::map<wire::Handle, HandleState> handles_;
  std::uint32_t sent_ = 0;
  bool started_ = false;
  // A listener's commit covers all that has been got. So a message is got under syncpoint only when the client has
  // seen the last one and is between callbacks.
  bool client_is_idle_ = false;
  std::uint32_t last_transactional_ = 0;
  wire::Handle last_served_ = 0;
  broker::Timer inhibited_poll_;
};

}  // namespace psgate::gateway
