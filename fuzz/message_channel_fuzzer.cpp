// The other end of a message channel, in each role, with crashes.
#include "broker/transaction.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/rig.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/network/mca.hpp"

namespace psgate::fuzz {
namespace {

namespace wire = codec::channel;
using codec::ByteView;

constexpr std::string_view objects = R"(
DEFINE QLOCAL(IN) MAXDEPTH(3)
DEFINE QLOCAL(FAR) USAGE(XMITQ)
DEFINE TOPIC(T) TOPICSTR('t')
DEFINE QALIAS(NEWS) TARGTYPE(TOPIC) TARGET(T)
DEFINE SUB(S) TOPICSTR('t') DEST(IN)
DEFINE CHANNEL(R) CHLTYPE(RCVR) BATCHSZ(3) SEQWRAP(100) HBINT(2) MRRTY(1) MAXMSGL(100000) RECORD(YES)
DEFINE CHANNEL(Q) CHLTYPE(SVR) XMITQ(FAR) BATCHSZ(3) SEQWRAP(100) HBINT(2) PROPCTL(NONE) BATCHINT(300) BATCHHB(100)
DEFINE CHANNEL(S) CHLTYPE(SDR) XMITQ(FAR) CONNAME(FAR) BATCHSZ(3) SEQWRAP(100) HBINT(2) CONVERT(YES) DISCINT(9) RECORD(YES)
)";

constexpr std::string_view commands[] = {"STOP CHANNEL(R)",
                                         "STOP CHANNEL(S)",
                                         "STOP CHANNEL(Q) MODE(FORCE) STATUS(INACTIVE)",
                                         "START CHANNEL(R)",
                                         "RESET CHANNEL(R) SEQNUM(100)",
                                         "RESET CHANNEL(S) SEQNUM(7)",
                                         "RESOLVE CHANNEL(R) ACTION(COMMIT)",
                                         "RESOLVE CHANNEL(S) ACTION(COMMIT)",
                                         "RESOLVE CHANNEL(S) ACTION(BACKOUT)",
                                         "DISPLAY CHSTATUS(*) ALL",
                                         "DISPLAY CHSTATUS(*) SAVED ALL",
                                         "DISPLAY CHRECORD(R)"};

class Scene {
 public:
  explicit Scene(const MemoryStore& store) : rig_(store) { serve(); }

  void play(const Part& part) {
    using enum ChannelPart;
    const ByteView data = part.data;
    const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(at < data.size() ? data[at] : 0); };
    const ByteView rest = data.substr(std::min<std::size_t>(2, data.size()));
    switch (static_cast<ChannelPart>(part.kind)) {
      case to_receiver:
      case to_server:
      case from_sender:
        connect(static_cast<ChannelPart>(part.kind) == from_sender);
        shake_hands(std::string(1, part.kind), part.number() == 1);
        break;
      case bare:
        connect(part.number() == 1);
        break;
      case bytes:
        feed(data);
        break;
      case segment:
        send(wire::SegmentType{byte(0)}, byte(1), {}, rest);
        break;
      case piece: {
        const auto length = static_cast<std::uint32_t>(rest.size());
        send(wire::SegmentType::message, byte(0), codec::write(wire::Msh{byte(1), length, 0, length}, {}).value(),
             rest);
        break;
      }
      case luwid:
        luwid_ = data.empty() ? last_heard_ : wire::Luwid();
        std::ranges::copy(data.substr(0, luwid_.size()), luwid_.begin());
        break;
      case transmit:
        if (const auto message = part.message()) put(message->first, message->second);
        break;
      case command:
        run(commands[static_cast<std::size_t>(part.number()) % std::size(commands)]);
        break;
      case advance:
        rig_.clock.advance(broker::Duration(100) * std::clamp<std::int64_t>(part.number(), 0, 10'000));
        break;
      case crash:
        channel_.reset();
        rig_.crash_and_restart();
        serve();
        break;
    }
    pump();
  }

  void finish() {
    channel_.reset();
    channels().quiesce();
    for (const char* name : {"S", "Q"}) run(fmt::format("RESOLVE CHANNEL({}) ACTION(BACKOUT)", name));
    rig_.check_recovery();
  }

 private:
  gateway::network::MessageChannels& channels() { return *rig_.administration().message_channels; }

  void serve() {
    call_.reset();
    channels().serve([this](const gateway::OutgoingCall& call) { call_ = call; });
  }

  void run(std::string_view command) {
    auto reply =
        gateway::admin::run_text(rig_.administration(), {.principal = broker::Principal::queue_manager()}, command);
    for (std::size_t row = 0; reply && row < reply->count; ++row) std::ignore = reply->row(row);
  }

  void put(const codec::Md& md, ByteView data) {
    const auto who = broker::Principal::queue_manager();
    broker::Transaction transaction(rig_.broker());
    std::ignore = transaction.accept(
        {gateway::draft_of(md, codec::Bytes(data), {who}, rig_.clock.wall()), broker::Address{"FAR"}, who});
    transaction.commit();
  }

  void connect(bool is_called) {
    channel_.emplace(rig_.channels(), gateway::Endpoint(), [] {});
    output_.clear();
    if (!is_called) return;
    run("START CHANNEL(S)");
    auto agent = call_ ? std::exchange(call_, std::nullopt)->make_agent(*channel_) : nullptr;
    agent ? channel_->hand_over(std::move(agent)) : channel_.reset();
  }

  void shake_hands(const std::string& name, bool as_psgate) {
    broker::ChannelDefinition twin = *rig_.broker().catalog().find<broker::ChannelDefinition>(name);
    twin.type = twin.sends() ? broker::ChannelType::requester : broker::ChannelType::sender;
    wire::InitialData offer = gateway::network::offer_of(twin, {.name = "FAR", .ccsid = 500});
    if (!as_psgate) offer.product = "MQMM09040000";
    send(wire::SegmentType::initial_data, wire::segment_flags::none, codec::write(offer, {}).value(), {});
  }

  void send(wire::SegmentType type, std::uint8_t flags, ByteView head, ByteView rest) {
    codec::Bytes stream;
    wire::write_segments(stream, {.type = type, .flags = flags, .luwid = luwid_}, {head, rest}, SIZE_MAX);
    feed(stream);
  }

  void feed(ByteView bytes) {
    if (channel_ && channel_->wants_input()) channel_->receive(bytes);
  }

  void pump() {
    constexpr int most_writes = 1000;
    rig_.settle();
    for (int writes = 0; channel_; ++writes) {
      require(writes < most_writes, "a channel that hears nothing falls silent");
      const codec::Bytes written = channel_->take_output();
      output_ += written;
      channel_->resume();
      rig_.settle();
      if (written.empty() && channel_->output().empty()) break;
    }
    for (ByteView rest = output_; !rest.empty();) {
      const auto segment = wire::read_segment(rest, 32766);
      require(segment && *segment, "a channel writes whole segments");
      last_heard_ = (*segment)->header.luwid;
      rest.remove_prefix((*segment)->size());
    }
    output_.clear();
    if (channel_ && channel_->ended()) channel_.reset();
  }

  Rig rig_;
  std::optional<gateway::OutgoingCall> call_;
  std::optional<gateway::Channel> channel_;
  codec::Bytes output_;
  wire::Luwid luwid_{1}, last_heard_{};
};

}  // namespace
}  // namespace psgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace psgate::fuzz;
  static const MemoryStore store = Rig::store_with(objects);
  Scene scene(store);
  for (const Part& part : read_parts(view_of(data, size))) scene.play(part);
  scene.finish();
  return 0;
}
