// One application's MQI calls, from their bytes to the bytes of their replies. It knows nothing of segments.
#pragma once

#include "codec/reader.hpp"
#include "codec/writer.hpp"
#include "gateway/mqi/application.hpp"

namespace psgate::gateway {

class Conversation {
 public:
  // The parts of a reply's body. They last until the call returns.
  using Send = std::function<void(wire::SegmentType, std::initializer_list<codec::ByteView>)>;

  Conversation(Clients& clients, const Peer& peer, Send send)
      : clients_(clients), broker_(clients.broker), peer_(peer), send_(std::move(send)) {}

  // Sends one reply, now or later. Fails, with no reply, if the request is not even a call: the connection must end.
  [[nodiscard]] Status handle(const wire::Reassembler::Whole& request);
  [[nodiscard]] bool connected() const { return application_.has_value(); }
  [[nodiscard]] bool has_open_unit() const { return application_ && application_->session.has_open_unit(); }

 private:
  struct Request {
    wire::SegmentType type;
    wire::Handle handle;
    codec::Reader reader;
    std::size_t dropped;
  };

  [[nodiscard]] Status dispatch(Request& request);
  [[nodiscard]] Status connect(Request& request);
  void answer_connect(const wire::ConnectCall& call, std::size_t size, const Result<Reason>& outcome);
  void disconnect(const Request& request);
  [[nodiscard]] Status open(Request& request);
  [[nodiscard]] Status close(Request& request);
  [[nodiscard]] Status put(Request& request);
  [[nodiscard]] Status put1(Request& request);
  [[nodiscard]] Status get(Request& request);
  [[nodiscard]] Status inquire_or_set(Request& request);
  [[nodiscard]] Status spi(Request& request);
  [[nodiscard]] Result<Reason> put_to(const Request& request, wire::PutCall& call, bool deferred);
  // The first failure ends the connection; the second only fails the call.
  [[nodiscard]] static Status check_data_length(const Request& request, std::int32_t length);
  [[nodiscard]] Status check_data_fits(const Request& request, std::int32_t length) const;

  [[nodiscard]] codec::Writer writer() const { return codec::Writer(peer_.coding, codec::Writer::Overflow::cut); }
  [[nodiscard]] codec::Writer writer_with(const auto&... structures) const {
    codec::Writer body = writer();
    (body.structure(structures), ...);
    return body;
  }
  void reply(wire::SegmentType call, wire::Handle handle, const Result<Reason>& outcome, codec::Writer body,
             Rendered data = {});
  void log_failure(wire::SegmentType call, const Error& error);

  Clients& clients_;
  broker::Broker& broker_;
  const Peer& peer_;
  Send send_;
  std::optional<Application> application_;
  Reason last_logged_ = Reason::none;
  broker::Lifeline lifeline_;
};

[[nodiscard]] inline Result<Reason> outcome_of(const Status& status) {
  return status.map([] { return Reason::none; });
}

}  // namespace psgate::gateway
