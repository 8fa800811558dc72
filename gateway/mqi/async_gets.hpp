// Gets on a shared socket, where the client asks for a message and goes on. docs/protocol.md has the flows.
#pragma once

#include "gateway/mqi/application.hpp"
#include "gateway/mqi/read_ahead_credit.hpp"

namespace psgate::gateway {

// A request yields one message, which its application is about to see. If the client reads ahead, a stream of further
// ones follows. The stream pauses at whatever must not be lost or needs an answer, and leaves that to the next request
// that an application is waiting for.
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
    bool is_getting = false, has_listener = false;
    bool listens = false, inhibited = false;  // `listens` only until a message has ended its request.

    bool reads_ahead = false;  // The client has a buffer, and takes its request to stand until it hears otherwise.
    bool may_stream = false;   // The queue and the options allow it too.
    bool streams = false;      // Messages are to be sent unasked.
    bool has_paused = false;   // The client has been told of a pause at some time.
    bool gave_up = false;      // The last request was a last try that found nothing.
    ReadAheadCredit credit;
    std::int32_t room_when_empty = 0;  // In the client's buffer, which may hold messages of an earlier selection.

    [[nodiscard]] bool browses() const;
    [[nodiscard]] bool is_transactional() const;
  };

  void serve_getter(wire::Handle handle, HandleState& state, const wire::RequestMessages& request,
                    std::optional<std::uint32_t> answer_to);
  // Whether a message for the getter crossed its request on the wire.
  [[nodiscard]] static bool has_message_already(HandleState& state, const wire::RequestMessages& request);
  void serve_standing_requests();
  [[nodiscard]] bool may_listen(const HandleState& state) const;
  void listen(wire::Handle handle, HandleState& state);
  [[nodiscard]] bool may_send_ahead(const HandleState& state);
  void send_ahead(wire::Handle handle, HandleState& state);
  void pause(wire::Handle handle, HandleState& state);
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
  std::uint32_t idle_after_ = 0;  // So many messages had been seen when the client was last idle.
  std::size_t undelivered_ = 0;   // Messages that wait for the store.
  bool awaits_room_ = false;
  // An application that waits on a stream has made no request, so the end of its wait is kept for the one it then
  // makes.
  enum class Interruption { none, owed, delivered } interruption_ = Interruption::none;
  wire::Handle last_served_ = 0;
  broker::Timer inhibited_poll_;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway
