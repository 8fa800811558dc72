#include "gateway/network/pieces.hpp"

#include "codec/reader.hpp"
#include "codec/writer.hpp"
#include "gateway/channel/agent.hpp"
#include "gateway/channel/output.hpp"
#include "gateway/messages/extension.hpp"

namespace psgate::gateway::network {

Cutter::Cutter(const wire::SegmentHeader& header, std::int32_t sequence, std::size_t segment_size, codec::Bytes head,
               codec::ByteView body, std::shared_ptr<const void> owner)
    : header_(header),
      msh_{.sequence = sequence, .message_length = static_cast<std::uint32_t>(head.size() + body.size())},
      segment_size_(segment_size),
      head_(std::move(head)),
      body_(body),
      owner_(std::move(owner)) {}

bool Cutter::operator()(codec::Bytes& stream) {
  namespace flags = wire::segment_flags;
  for (const std::size_t stop = std::min(size(), done_ + Output::slice); done_ < stop; ++msh_.piece_number) {
    const std::size_t length = std::min(room_in(segment_size_), size() - done_);
    const codec::ByteView of_head = codec::ByteView(head_).substr(std::min(done_, head_.size()), length);
    const codec::ByteView of_body = body_.substr(done_ - std::min(done_, head_.size()), length - of_head.size());
    msh_.piece_length = static_cast<std::uint32_t>(length);
    header_.flags = done_ == 0 ? flags::first : flags::none;
    done_ += length;
    if (done_ == size()) header_.flags |= flags::last;
    wire::write_segments(stream, header_, {codec::write(msh_, header_.coding).value(), of_head, of_body},
                         segment_size_);
  }
  return done_ < size();
}

Status Joiner::check_length(const wire::Msh& msh) const {
  if (msh.message_length >= wire::xqh_size && msh.message_length - wire::xqh_size <= longest_) return {};
  return fail(Reason::received_data_error, "message {} has {} bytes with its MQXQH, and MAXMSGL({}) was agreed",
              msh.sequence, msh.message_length, longest_);
}

std::size_t Joiner::announced_by(const wire::Segment& segment) const {
  if (first_ || segment.header.type != wire::SegmentType::message) return 0;
  codec::Reader reader(segment.body, segment.header.coding);
  const auto msh = codec::read<wire::Msh>(reader);
  return msh && check_length(*msh) ? msh->message_length : 0;
}

Result<std::optional<Arrival>> Joiner::add(const wire::Segment& segment) {
  codec::Reader reader(segment.body, segment.header.coding);
  PSGATE_TRY(const wire::Msh msh, codec::read<wire::Msh>(reader));
  if (((segment.header.flags & wire::segment_flags::first) != 0) == first_.has_value()) {
    return fail(Reason::received_data_error, "{}",
                first_ ? "a message began before the last one ended" : "a segment continues no message");
  }
  if (!first_) {
    PSGATE_CHECK(check_length(msh));
    first_ = msh;
    coding_ = segment.header.coding;
    data_.reserve(msh.message_length - wire::xqh_size);
  }
  const std::size_t owed = first_->message_length - xqh_.size() - data_.size();
  const bool is_last = (segment.header.flags & wire::segment_flags::last) != 0;
  // Up to three bytes more are padding. If there were others, they might be part of the message.
  if (msh.sequence != first_->sequence || msh.piece_length > reader.remaining() ||
      reader.remaining() > codec::padded_to_word(msh.piece_length) || msh.piece_length > owed ||
      (is_last && msh.piece_length != owed)) {
    return fail(Reason::received_data_error,
                "a piece of message {} says that it has {} bytes and has {}, while message {} lacks {}", msh.sequence,
                msh.piece_length, reader.remaining(), first_->sequence, owed);
  }
  const codec::ByteView piece = reader.rest().substr(0, msh.piece_length);
  const std::size_t of_xqh = std::min(piece.size(), wire::xqh_size - xqh_.size());
  xqh_ += piece.substr(0, of_xqh);
  data_ += piece.substr(of_xqh);
  if (!is_last) return std::nullopt;
  return finish();
}

Result<Arrival> Joiner::finish() {
  PSGATE_TRY(codec::Link link, codec::read_header(xqh_, 0, {std::string(codec::Xqh::format), coding_}));
  auto& header = std::get<codec::Xqh>(link.header);
  Arrival arrival{std::exchange(first_, std::nullopt)->sequence,
                  {std::move(header.remote_q_name), std::move(header.remote_q_mgr_name)},
                  std::move(header.md),
                  std::exchange(data_, {})};
  xqh_.clear();
  arrival.md.next = std::move(link.next);
  if (arrival.md.next.coding.ccsid == codec::ccsids::undefined) arrival.md.next.coding.ccsid = coding_.ccsid;
  // A faulty one stays, for the gate to refuse.
  codec::ByteView rest = arrival.data;
  if (absorb_extension(arrival.md, rest)) arrival.data.erase(0, arrival.data.size() - rest.size());
  return arrival;
}

}  // namespace psgate::gateway::network
