#include "gateway/channel/channel.hpp"

#include "codec/reader.hpp"
#include "codec/writer.hpp"
#include "gateway/channel/compressed_source.hpp"
#include "gateway/channel/negotiation.hpp"

namespace psgate::gateway {
namespace {

constexpr std::size_t idle_input_capacity = 4096;
constexpr std::size_t replies_per_write = 8192;  // In bytes.
constexpr std::size_t least_to_compress = 64, most_expanded_per_turn = std::size_t{512} << 10;

bool is_about_the_channel(wire::SegmentType type) {
  using enum wire::SegmentType;
  return type == initial_data || type == status || type == heartbeat || type == socket_action;
}

}  // namespace

std::string out_of_place(wire::SegmentType type) {
  return fmt::format("a segment of type {:#04x} is out of place, or not supported", static_cast<unsigned>(type));
}

Channel::Channel(Channels& channels, Endpoint address, broker::Task on_change)
    : channels_(channels),
      on_change_(std::move(on_change)),
      peer_{.address = std::move(address),
            .coding = {codec::encodings::big_endian, codec::ccsids::latin1},
            .started = channels.broker.scheduler().now(),
            .cut_off = [this](std::string_view cause) { abandon(cause); }},
      handshake_(channels, peer_),
      segment_size_(max_transmission_size),
      buffer_(channels.buffers,
              [this] {
                const bool is_sending = writing_ == Writing::sending;
                abandon(joins_q_mgrs_ ? fmt::format("the other end {} for longer than --peer-timeout",
                                                    is_sending ? "took nothing" : "left a message unfinished")
                                      : fmt::format("it did not {} within --peer-timeout",
                                                    is_sending ? "take its reply" : "finish its call"));
              }),
      admission_deadline_(channels.broker.scheduler()),
      next_turn_(channels.broker.scheduler()) {
  await_admission();
}

void Channel::await_admission() {
  admission_deadline_.start(channels_.timeout, [this] {
    abandon(joins_q_mgrs_ ? "the other end did not answer within --peer-timeout"
                          : "no MQCONN came within --peer-timeout");
  });
}

void Channel::hand_over(std::unique_ptr<Agent> agent) {
  joins_q_mgrs_ = true;
  phase_ = Phase::running;
  peer_.compression = 0;
  agent_ = std::move(agent);
  agent_->start();
}

bool Channel::wants_input() const { return !ended() && input_.size() < std::size_t{max_transmission_size}; }

void Channel::receive(codec::ByteView bytes) {
  if (ended()) return;
  input_ += bytes;
  buffer_.note_progress(bytes.size());
  ++peer_.reads;
  peer_.bytes_received += std::ssize(bytes);
  advance();
}

codec::Bytes Channel::take_output() {
  codec::Bytes taken = output_.take();
  writing_ = Writing::sending;
  being_sent_ += taken.size();
  peer_.writes += taken.empty() ? 0 : 1;
  peer_.bytes_sent += std::ssize(taken);
  if (!taken.empty()) buffer_.await_peer(true);
  return taken;
}

void Channel::resume() {
  being_sent_ = 0;
  if (output_.has_slices_to_come()) return on_change_();
  writing_ = Writing::idle;
  if (!awaits_rest()) buffer_.await_peer(false);
  buffer_.hold(output_held() + (agent_ ? agent_->bytes_held() : 0));
  advance();
  // After the input, which a stream of messages must not keep waiting. Whoever fills the room goes to the back.
  while (!awaiting_room_.empty() && has_room()) {
    const broker::Task task = std::move(awaiting_room_.front());
    awaiting_room_.pop_front();
    task();
  }
}

bool Channel::has_been_busy() { return (agent_ && agent_->has_been_busy()) || writing_ == Writing::sending; }

void Channel::advance() {
  if (std::exchange(reading_, Reading::processing) == Reading::processing) return;
  const Result<bool> has_stalled = process();
  if (!has_stalled) {
    log_closing(describe(has_stalled.error()));
    close();
  }
  reading_ = has_stalled.value_or(false) ? Reading::stalled : Reading::awaiting_bytes;
  const bool owes_rest = (awaits_rest() || !input_.empty()) && reading_ != Reading::stalled;
  if (writing_ == Writing::idle) buffer_.await_peer(owes_rest);
  if (!output_.empty() || ended()) on_change_();
}

Result<bool> Channel::process() {
  codec::ByteView rest = input_;
  bool has_stalled = false;
  codec::Bytes expanded;
  std::size_t expanded_in_turn = 0;
  while (!ended() && output_.size() < replies_per_write && writing_ == Writing::idle) {
    PSGATE_TRY(const auto segment, wire::read_segment(rest, max_transmission_size));
    if (!segment) break;
    // One read can hold hundreds of segments that each expand to a full one.
    if (expanded_in_turn >= most_expanded_per_turn) next_turn_.start({}, [this] { read_on(); });
    has_stalled = segment->header.compression != 0 && next_turn_.running();
    if (has_stalled) break;
    PSGATE_TRY(const auto plain, wire::expand(*segment, compression(), segment_size_, expanded));
    has_stalled = !can_take(plain);
    if (has_stalled) break;
    rest.remove_prefix(segment->size());
    if (segment->header.compression != 0) expanded_in_turn += plain.size();
    PSGATE_CHECK(on_segment(plain));
  }
  input_.erase(0, input_.size() - rest.size());
  if (input_.empty() && input_.capacity() > idle_input_capacity && !awaits_rest()) input_.shrink_to_fit();
  return has_stalled;
}

bool Channel::can_take(const wire::Segment& segment) {
  if (phase_ == Phase::agreed && !is_about_the_channel(segment.header.type) &&
      segment.header.to.kind != wire::Addressee::Kind::socket) {
    phase_ = Phase::running;
    agent_->start();
  }
  return phase_ != Phase::running || agent_->can_take(segment);
}

Status Channel::on_segment(const wire::Segment& segment) {
  using Type = wire::SegmentType;
  namespace flags = wire::segment_flags;
  if (joins_q_mgrs_) return agent_->on_segment(segment);
  const wire::SegmentHeader& header = segment.header;
  if (header.type == Type::initial_data && phase_ != Phase::running) return on_offer(segment);
  if (header.type == Type::status) {
    if ((header.flags & (flags::close_channel | flags::error)) != 0) close();
    return {};
  }
  if (phase_ == Phase::negotiating) return refuse_out_of_place(header.type);
  if (header.type != Type::heartbeat) return agent_->on_segment(segment);
  if ((header.flags & flags::confirm_request) != 0) send(header.to, header.type, flags::whole);
  return {};
}

Status Channel::on_offer(const wire::Segment& segment) {
  const codec::Coding coding = segment.header.coding;
  const bool readable = ccsid::is_supported(coding.ccsid) && !ccsid::is_wide(coding.ccsid);
  peer_.coding = {coding.encoding, readable ? coding.ccsid : codec::ccsids::latin1};
  codec::Reader reader(segment.body, peer_.coding);
  PSGATE_TRY(const auto offer, codec::read<wire::InitialData>(reader));
  const auto agreement = handshake_.consider(offer);
  if (!agreement) return refuse(agreement.error().code, agreement.error().cause);
  if (agreement->definition.is_message_channel()) {
    hand_over(agreement->type.make_agent(*this, agreement->definition));
    return agent_->on_segment(segment);
  }

  phase_ = Phase::agreed;
  segment_size_ = static_cast<std::size_t>(agreement->answer.max_transmission_size);
  agent_ = agreement->type.make_agent(*this, agreement->definition);
  PSGATE_TRY(codec::Bytes answer, codec::write(agreement->answer, peer_.coding));
  // As long as the offer: IBM's client reads fields of later levels whether or not they were sent.
  answer.resize(segment.body.size());
  send(segment.header.to, wire::SegmentType::initial_data,
       has_objections(agreement->answer) ? wire::segment_flags::error : wire::segment_flags::none, {answer});
  return {};
}

bool Channel::reserve(std::size_t bytes, broker::Task retry) {
  return buffer_.reserve(output_held() + bytes, std::move(retry));
}

void Channel::read_on() {
  advance();
  on_change_();
}

void Channel::send(wire::Addressee to, wire::SegmentType type, std::uint8_t flags,
                   std::initializer_list<codec::ByteView> parts) {
  wire::write_segments(output_.tail(), {type, flags, peer_.coding, to}, parts, segment_size_);
}

bool Channel::compresses(std::size_t data_size) const {
  return compression() != wire::Compression::none && data_size >= least_to_compress;
}

void Channel::send_compressed(Output::Source plain, std::size_t size, std::size_t structures_size) {
  CompressedSource source(std::move(plain), wire::Compressor(compression(), structures_size));
  const bool has_more = source(output_.tail());
  peer_.last_compression = source.has_compressed() ? peer_.compression : 0;
  if (has_more) output_.add(std::move(source), size);
}

void Channel::flush() {
  buffer_.hold(output_held() + agent_->bytes_held());
  if (agent_->has_admitted_peer()) {
    admission_deadline_.cancel();
  } else if (!admission_deadline_.running()) {
    await_admission();
  }
  if (reading_ != Reading::processing) on_change_();
}

Status Channel::refuse(wire::StatusCode code, Error cause) {
  using Kind = wire::Addressee::Kind;
  PSGATE_TRY(const codec::Bytes status, codec::write(wire::ChannelStatus{.code = code}, peer_.coding));
  send({peer_.max_conversations > 0 ? Kind::socket : Kind::only_conversation}, wire::SegmentType::status,
       wire::segment_flags::error | wire::segment_flags::close_channel, {status});
  return tl::make_unexpected(std::move(cause));
}

Status Channel::refuse_out_of_place(wire::SegmentType type) {
  return refuse(wire::StatusCode::protocol_error, {Reason::connection_broken, out_of_place(type)});
}

void Channel::close() {
  phase_ = std::max(phase_, Phase::closing);
  if (agent_) agent_->stop();
  admission_deadline_.cancel();
  next_turn_.cancel();
  buffer_.release();
}

void Channel::abandon(std::string_view cause) {
  log_closing(cause);
  close();
  buffer_.await_peer(false);
  phase_ = Phase::abandoned;
  on_change_();
}

void Channel::log_closing(std::string_view cause) {
  if (joins_q_mgrs_) return void(cause_ = cause);
  channels_.log.write(log::Level::warning,
                      fmt::format("{}: closed, and any unit of work backed out: {}", peer_.description(), cause));
}

}  // namespace psgate::gateway
