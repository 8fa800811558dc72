// The calls of a transaction coordinator.
#include "codec/channel/xa.hpp"

#include "gateway/mqi/conversation.hpp"

namespace psgate::gateway {
namespace coordinating {
namespace {

using broker::XaCode;
using broker::XaConnection;
using Verb = wire::SegmentType;
using namespace wire::xa_flags;

XaCode start_branch(XaConnection& xa, const broker::Xid& xid, std::uint32_t given) {
  using How = XaConnection::Start;
  given &= ~no_wait;  // No start ever waits.
  if (given != none && given != join && given != resume) return XaCode::invalid;
  return xa.start(xid, given == join ? How::join : given == resume ? How::resume : How::anew);
}

XaCode end_branch(Application& application, const broker::Xid& xid, std::uint32_t given) {
  using How = XaConnection::End;
  if (given != success && given != suspend && given != wire::xa_flags::fail) return XaCode::invalid;
  const How asked = given == success ? How::success : given == suspend ? How::suspend : How::fail;
  // A put that failed with no reply must not be missed by a commit.
  const bool is_spoilt = application.async_puts.spoilt_unit && application.session.branch() != nullptr;
  const XaCode ended = application.xa.end(xid, is_spoilt ? How::fail : asked);
  if (!is_spoilt || application.session.branch() != nullptr) return ended;
  application.async_puts.spoilt_unit = false;
  return XaCode::rolled_back;
}

XaCode call_on_branch(Application& application, Verb verb, const broker::Xid& xid, std::uint32_t given) {
  XaConnection& xa = application.xa;
  if (verb == Verb::xa_start) return start_branch(xa, xid, given);
  if (verb == Verb::xa_end) return end_branch(application, xid, given);
  if (verb == Verb::xa_commit) {
    return (given & ~(one_phase | no_wait)) == 0 ? xa.commit(xid, (given & one_phase) != 0) : XaCode::invalid;
  }
  if (given != none) return XaCode::invalid;
  return verb == Verb::xa_prepare ? xa.prepare(xid) : verb == Verb::xa_rollback ? xa.roll_back(xid) : xa.forget(xid);
}

// Gives the count, which is also the return value.
std::int32_t list_branches(XaConnection& xa, std::int32_t wanted, std::uint32_t given, codec::Writer& body) {
  constexpr std::int32_t most = 10'000;
  const bool is_valid = wanted >= 0 && (given & ~(start_scan | end_scan)) == 0;
  const auto found = is_valid ? xa.recover(static_cast<std::size_t>(std::min(wanted, most)), (given & start_scan) != 0,
                                           (given & end_scan) != 0)
                              : std::nullopt;
  const auto count = static_cast<std::int32_t>(found ? found->size() : 0);
  body.integer("Count", count);
  if (!found) return static_cast<std::int32_t>(XaCode::invalid);
  for (const broker::Xid& xid : *found) body.structure(wire::Xid{xid.format, xid.global, xid.branch});
  return count;
}

std::int32_t answer_call(Application& application, Verb verb, std::uint32_t given, codec::Reader& reader,
                         codec::Writer& body) {
  XaCode code = XaCode::out_of_turn;  // Of xa_complete, since no call is ever outstanding.
  if ((given & asynchronous) != 0) {
    code = XaCode::no_asynchronous_calls;
  } else if (verb == Verb::xa_open || verb == Verb::xa_close) {
    code = verb == Verb::xa_open ? application.xa.open() : application.xa.close();
  } else if (verb == Verb::xa_recover) {
    std::int32_t wanted = -1;
    reader.integer("Count", wanted);
    return list_branches(application.xa, wanted, given, body);
  } else if (verb >= Verb::xa_start && verb <= Verb::xa_forget) {
    auto xid = codec::read<wire::Xid>(reader);
    code = xid ? call_on_branch(application, verb, {xid->format, std::move(xid->global), std::move(xid->branch)}, given)
               : XaCode::invalid;
    CallCounts& calls = application.applications.calls;
    if (verb == Verb::xa_commit) ++(code == XaCode::ok ? calls.commits : calls.failed_commits);
    if (verb == Verb::xa_rollback && code == XaCode::ok) ++calls.backouts;
  }
  return static_cast<std::int32_t>(code);
}

}  // namespace
}  // namespace coordinating

Status Conversation::xa(wire::SegmentType call, codec::Reader& reader) {
  PSGATE_TRY(auto header, codec::read<wire::XaHeader>(reader));
  codec::Writer body = writer();
  header.return_value = application_ ? coordinating::answer_call(*application_, call, header.flags, reader, body)
                                     : static_cast<std::int32_t>(broker::XaCode::unavailable);
  PSGATE_TRY(const codec::Bytes rest, body.finish());
  header.reply_length = static_cast<std::uint32_t>(wire::segment_header_size + wire::XaHeader::size + rest.size());
  PSGATE_TRY(const codec::Bytes start, codec::write(header, peer_.coding));
  auto send = [this, call, answer = start + rest] { outlet_.reply(wire::reply_to(call), answer, {}, {}, 0); };
  application_ ? application_->session.when_settled(std::move(send)) : send();
  return {};
}

}  // namespace psgate::gateway
