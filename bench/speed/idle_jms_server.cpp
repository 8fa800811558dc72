#include "bench/speed/idle_jms_server.hpp"

#include <sys/epoll.h>

#include "bench/speed/sockets.hpp"
#include "codec/channel/sharing.hpp"
#include "gateway/mqi/read_ahead_credit.hpp"

namespace psgate::bench {
namespace {

class Relay {
 public:
  Relay(Descriptor listener, std::uint16_t gateway_port) : listener_(std::move(listener)), gateway_port_(gateway_port) {
    watch(listener_);
  }

  void run(const std::stop_token& stop) {
    constexpr int patience_ms = 100;
    std::array<epoll_event, 128> events{};
    while (!stop.stop_requested()) {
      const int count = std::max(::epoll_wait(poller_, events.data(), events.size(), patience_ms), 0);
      for (const epoll_event& event : std::span(events).first(static_cast<std::size_t>(count))) {
        event.data.fd == listener_ ? accept() : receive(event.data.fd);
      }
      for (auto& [key, listener] : listeners_) supply(key, listener);
      for (auto& [number, end] : ends_) {
        if (!end.output.empty()) ::send(number, end.output.data(), end.output.size(), MSG_NOSIGNAL);
        end.output.clear();
      }
    }
  }

 private:
  using Type = wire::SegmentType;
  using Key = std::pair<int, std::uint32_t>;  // A client's socket, and a conversation on it.

  // The client's socket, or the gateway's that goes with it.
  struct End {
    Descriptor socket;
    int other;
    bool is_client;
    codec::Bytes input, output;
  };

  struct Listener {
    wire::SegmentHeader header;
    wire::AsyncMessage message;  // The last one sent.
    codec::Bytes data;
    std::size_t next = 0;  // In bodies_.
    bool streams = false, has_asked = false, is_idle = false;
    gateway::ReadAheadCredit credit;
    std::optional<codec::Bytes> commit_reply;
  };

  static constexpr std::size_t body_size = 1024, bodies_kept = 16'384, segment_size = 32'000;

  void watch(int socket) {
    epoll_event event{.events = EPOLLIN, .data = {.fd = socket}};
    checked(::epoll_ctl(poller_, EPOLL_CTL_ADD, socket, &event));
  }

  void accept() {
    Descriptor client(::accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC));
    Descriptor gateway = on_loopback(gateway_port_, ::connect);
    const int near = client, far = gateway;
    ends_.emplace(near, End{std::move(client), far, true});
    ends_.emplace(far, End{std::move(gateway), near, false});
    watch(near);
    watch(far);
  }

  void receive(int number) {
    const auto found = ends_.find(number);
    if (found == ends_.end()) return;
    End& end = found->second;
    const ssize_t size = ::recv(number, buffer_.data(), buffer_.size(), MSG_DONTWAIT);
    if (size < 0 && errno == EAGAIN) return;
    if (size <= 0) {
      std::erase_if(listeners_,
                    [&](const auto& one) { return one.first.first == (end.is_client ? number : end.other); });
      ends_.erase(end.other);
      ends_.erase(found);
      return;
    }
    codec::ByteView rest = end.input.append(buffer_.data(), static_cast<std::size_t>(size));
    while (const auto segment = must(wire::read_segment(rest, SIZE_MAX))) {
      const Key key(end.is_client ? number : end.other, segment->header.to.conversation);
      if (!end.is_client) learn(key, *segment);
      if (!end.is_client || !answers(key, *segment)) ends_.at(end.other).output += rest.substr(0, segment->size());
      rest.remove_prefix(segment->size());
    }
    end.input.erase(0, end.input.size() - rest.size());
  }

  // From what the gateway sends.
  void learn(const Key& key, const wire::Segment& segment) {
    const Type type = segment.header.type;
    if (type == wire::reply_to(Type::put)) put_reply_ = segment.body;
    const auto listener = listeners_.find(key);
    if (listener == listeners_.end()) return;
    Listener& one = listener->second;
    if (type == wire::reply_to(Type::commit)) one.commit_reply = segment.body;
    if (type != Type::async_message) return;
    one.header = segment.header;
    must(wire::read_async_message(segment, one.message, one.data));
    one.streams = !one.message.ends_request;
    note_sent(one);
  }

  // False if it is for the gateway to answer.
  bool answers(const Key& key, const wire::Segment& segment) {
    const wire::SegmentHeader& header = segment.header;
    const auto reply = [&](codec::ByteView body) {
      wire::write_segments(ends_.at(key.first).output,
                           {wire::reply_to(header.type), wire::segment_flags::whole, header.coding, header.to}, {body},
                           segment_size);
      return true;
    };
    if (header.type == Type::subscribe || header.type == Type::spi) published_ = 0, put_reply_.clear();
    if (header.type == Type::close) listeners_.erase(key);
    if (header.type == Type::put) {
      bodies_.at(published_ % bodies_kept) = segment.body.substr(segment.body.size() - body_size);
      return published_++ > 0 && (is_unanswered(segment) || reply(put_reply_));
    }
    if (header.type == Type::request_messages) note_request(listeners_[key], segment);
    const auto found = listeners_.find(key);
    if (found == listeners_.end() || found->second.data.empty()) return false;
    Listener& listener = found->second;
    if (header.type == Type::commit) return listener.commit_reply && reply(*listener.commit_reply);
    if (header.type == Type::notification) {
      codec::Reader reader(segment.body, header.coding);
      if (must(codec::read<wire::Notification>(reader)).code != wire::Notification::Code::transaction_allowed)
        return false;
      listener.is_idle = true;
    }
    return header.type == Type::request_messages || header.type == Type::notification;
  }

  static bool is_unanswered(const wire::Segment& put) {
    codec::Reader reader(put.body, put.header.coding, wire::ApiHeader::size);
    return (must(codec::read<wire::PutCall>(reader)).pmo.options & wire::put_options::async_response) != 0;
  }

  static void note_request(Listener& listener, const wire::Segment& segment) {
    codec::Reader reader(segment.body, segment.header.coding);
    const auto request = must(codec::read<wire::RequestMessages>(reader));
    listener.has_asked = true;
    listener.is_idle = listener.is_idle || request.has(wire::RequestMessages::client_is_idle);
    listener.credit.renew(request, request.messages_received == listener.message.index_in_conversation);
  }

  static void note_sent(Listener& listener) {
    ++listener.next;
    listener.credit.spend(listener.data.size());
    listener.has_asked = listener.streams && !listener.credit.is_spent();
    listener.is_idle = false;
  }

  void supply(const Key& key, Listener& listener) {
    wire::AsyncMessage& message = listener.message;
    // A persistent message waits until the last one has been acknowledged.
    while (!listener.data.empty() && listener.next < published_ && listener.has_asked &&
           (listener.is_idle || message.md.persistence == 0)) {
      listener.data.replace(listener.data.size() - body_size, body_size, bodies_.at(listener.next % bodies_kept));
      ++message.index, ++message.index_in_conversation;
      note_sent(listener);
      message.ends_request = !listener.has_asked;
      wire::write_async_message(ends_.at(key.first).output, listener.header, message, {.body = listener.data},
                                segment_size);
    }
  }

  const Descriptor listener_, poller_{::epoll_create1(EPOLL_CLOEXEC)};
  const std::uint16_t gateway_port_;
  std::map<int, End> ends_;
  std::map<Key, Listener> listeners_;
  std::array<codec::Bytes, bodies_kept> bodies_;  // More than the publisher is ever ahead of any listener.
  std::size_t published_ = 0;
  codec::Bytes put_reply_;
  std::vector<char> buffer_ = std::vector<char>(1 << 16);
};

}  // namespace

IdleJmsServer::IdleJmsServer(std::uint16_t gateway_port)
    : thread_([relay = std::make_unique<Relay>(listening_on(port_), gateway_port)](const std::stop_token& stop) {
        relay->run(stop);
      }) {}

}  // namespace psgate::bench
