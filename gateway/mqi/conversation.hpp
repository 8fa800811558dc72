// One application's MQI calls, from their bytes to the bytes of their replies. It knows nothing of segments.
#pragma once

#include "codec/channel/spi.hpp"
#include "gateway/mqi/async_gets.hpp"
#include "gateway/mqi/group_calls.hpp"

namespace psgate::gateway {

inline constexpr wire::Handle unusable_handle = -1;

class Conversation {
 public:
  Conversation(Applications& applications, const Peer& peer, Outlet& outlet)
      : applications_(applications), broker_(applications.broker), peer_(peer), outlet_(outlet) {}

  // Ends the call through the outlet, now or later. Fails, and does not, if the request is not even a call: the
  // connection must end.
  [[nodiscard]] Status handle(wire::Reassembler::Whole whole);
  // A request for messages or a notification. These may come while a call is in progress.
  [[nodiscard]] Status handle_signal(const wire::Segment& segment);
  [[nodiscard]] bool connected() const { return application_.has_value(); }
  [[nodiscard]] bool has_open_unit() const {
    return application_ && (application_->session.has_open_unit() || application_->xa.has_unfinished_work());
  }
  // On a shared socket, where no call is in progress meanwhile.
  [[nodiscard]] bool awaits_message() const { return async_gets_ && async_gets_->is_getting(); }

  Claim claim;

 private:
  struct Request {
    wire::SegmentType type;
    wire::Handle handle;
    codec::Reader reader;
    std::size_t dropped;
    codec::Bytes& bytes;  // Which the reader reads, and a put may take.
  };

  // `had` is what the call has already had of the group.
  [[nodiscard]] Status handle_in_group(wire::Reassembler::Whole whole, GroupNeed had);
  [[nodiscard]] Status carry_out(wire::Reassembler::Whole whole);
  [[nodiscard]] Status dispatch(Request& request);
  [[nodiscard]] Status xa(wire::SegmentType call, codec::Reader& reader);
  [[nodiscard]] Status check_not_in_branch() const;
  [[nodiscard]] Status connect(Request& request);
  [[nodiscard]] Status check_channel_has_room() const;
  void answer_connect(const wire::ConnectCall& call, std::size_t size, const Result<Reason>& outcome);
  void disconnect(const Request& request);
  [[nodiscard]] Status open(Request& request);
  [[nodiscard]] Result<Opened> open(wire::OpenCall& call);
  [[nodiscard]] Status close(Request& request);
  [[nodiscard]] Status put(Request& request);
  [[nodiscard]] Status put1(Request& request);
  [[nodiscard]] Status get(Request& request);
  [[nodiscard]] Status inquire_or_set(Request& request);
  [[nodiscard]] Status subscribe(Request& request);
  [[nodiscard]] Status request_publications(Request& request);
  [[nodiscard]] Status report_status(Request& request);
  [[nodiscard]] Result<Reason> commit();
  [[nodiscard]] Status spi(Request& request);
  [[nodiscard]] Status spi_v7(Request& request, const wire::SpiCall& call);
  // Counts the outcome for MQSTAT, and ends the call, if the put asked for no reply.
  [[nodiscard]] bool ends_unanswered(const Request& request, const wire::Pmo& pmo, const Result<Reason>& outcome,
                                     const wire::Od* od = nullptr);
  [[nodiscard]] Result<Reason> put_to(const Request& request, wire::PutCall& call, PutTiming timing = {});
  // The first failure ends the connection; the second only fails the call.
  [[nodiscard]] Status check_data_length(const Request& request, std::int32_t length) const;
  [[nodiscard]] Status check_data_fits(const Request& request, std::int32_t length) const;

  [[nodiscard]] codec::Writer writer() const {
    codec::Writer body(peer_.coding, codec::Writer::Overflow::cut);
    body.is_for_java = peer_.is_java();
    return body;
  }
  [[nodiscard]] codec::Writer writer_with(const auto&... structures) const {
    codec::Writer body = writer();
    (body.structure(structures), ...);
    return body;
  }
  void reply(wire::SegmentType call, wire::Handle handle, const Result<Reason>& outcome, codec::Writer body,
             const codec::Spliced& message = {}, BodyOwner body_owner = {});
  void log_failure(wire::SegmentType call, const Error& error);

  Applications& applications_;
  broker::Broker& broker_;
  const Peer& peer_;
  Outlet& outlet_;
  std::optional<Application> application_;
  std::optional<AsyncGets> async_gets_;
  Reason last_logged_ = Reason::none;
  bool expects_failure_ = false;  // Of the call that is being answered, which is then not logged.
  broker::Lifeline lifeline_;
};

template <class T>
[[nodiscard]] Result<Reason> outcome_of(const Result<T>& result) {
  return result ? Result<Reason>(Reason::none) : tl::make_unexpected(result.error());
}

[[nodiscard]] inline Result<Reason> outcome_of(const Result<Opened>& opened) {
  return opened.map([](const Opened& it) { return it.warning; });
}

[[nodiscard]] inline wire::Handle handle_of(const Result<Opened>& opened) {
  return opened ? opened->handle : unusable_handle;
}

}  // namespace psgate::gateway
