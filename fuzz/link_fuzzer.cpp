// What a link reads from its peer and from its transmission queue, as the parts of fuzz/input.hpp.
#include "fuzz/application.hpp"
#include "fuzz/checks.hpp"
#include "gateway/link/staging.hpp"

namespace psgate::fuzz {
namespace {

namespace client = gateway::client;
namespace wire = codec::channel;
using codec::Bytes;
using codec::ByteView;
using gateway::link::Staging;
using Type = wire::SegmentType;

constexpr std::string_view objects = R"(
  DEFINE QLOCAL(Q)
  DEFINE QLOCAL(SUB)
  DEFINE QLOCAL(REPLY)
  DEFINE QLOCAL(TINY) MAXDEPTH(1) MAXMSGL(64) TRIGGER TRIGTYPE(EVERY) INITQ(REPLY) PROCESS(P)
  DEFINE QLOCAL(QM2) USAGE(XMITQ)
  DEFINE QREMOTE(REMOTE) RNAME(FAR) RQMNAME(QM2)
  DEFINE PROCESS(P) APPLICID(run)
  DEFINE TOPIC(T) TOPICSTR('a/b')
  DEFINE QALIAS(TOPIC) TARGET(T) TARGTYPE(TOPIC)
  DEFINE SUB(S) TOPICSTR('a/#') DEST(SUB) PSPROP(RFH2)
)";
constexpr std::string_view queues[] = {"Q", "SUB", "REPLY", "TINY", broker::names::dead_letter_queue};
constexpr std::string_view inbound_queues[] = {
    "Q",   broker::names::control_queue, broker::names::default_stream, "TINY", "REMOTE", "TOPIC",
    "QM2", "SYSTEM.ADMIN.COMMAND.QUEUE"};

// It sends what the input has lined up, one piece for each read, whatever it is asked.
class Peer final : public client::Transport {
 public:
  explicit Peer(std::deque<Bytes>& lined_up) : lined_up_(lined_up) {}

  codec::Status send(ByteView) override { return {}; }
  codec::Result<ByteView> receive() override {
    if (lined_up_.empty()) return codec::fail(codec::Reason::connection_broken, "the peer has gone");
    received_ = std::move(lined_up_.front());
    lined_up_.pop_front();
    return received_;
  }

 private:
  std::deque<Bytes>& lined_up_;
  Bytes received_;
};

Bytes segments(Type type, ByteView body) {
  constexpr std::size_t segment_size = 1024;
  Bytes bytes;
  wire::write_segments(bytes, {type, wire::segment_flags::whole}, {body}, segment_size);
  return bytes;
}

template <class Call>
Bytes reply(const Call& call, codec::Reason reason = codec::Reason::none, ByteView data = {}) {
  const wire::ApiHeader header{
      .completion = reason == codec::Reason::none ? codec::Completion::ok : codec::Completion::failed,
      .reason_code = reason};
  return segments(wire::reply_to(Call::type),
                  codec::write(header, {}).value() + codec::write(call, {}).value_or("").append(data));
}

class Scene {
 public:
  explicit Scene(const MemoryStore& store) : rig_(store) {}

  void play(const Part& part) {
    act(part);
    rig_.run();
  }

  void finish() { check_arrivals(rig_, queues); }

 private:
  void act(const Part& part) {
    switch (static_cast<LinkPart>(part.kind)) {
      using enum LinkPart;
      case bytes:
        return lined_up_.push_back(Bytes(part.data));
      case segment:
        if (!part.data.empty()) lined_up_.push_back(segments(static_cast<Type>(part.data[0]), part.data.substr(1)));
        return;
      case message:
        if (const auto read = part.message()) {
          const wire::GetCall call{.md = read->first, .length = static_cast<std::int32_t>(read->second.size())};
          lined_up_.push_back(reply(call, codec::Reason::none, read->second));
        }
        return;
      case reason:
        return lined_up_.push_back(reply(wire::Put1Call(), static_cast<codec::Reason>(part.number())));
      case connect:
        return shake_hands();
      case receive:
        return receive_batch(inbound_queues[static_cast<std::size_t>(part.number()) % std::size(inbound_queues)]);
      case transmit:
        if (const auto read = part.message())
          std::ignore = fuzz::connect(rig_, {}).value()->put1(link_.transmission_queue, read->first, read->second);
        return;
      case send:
        return send_batch();
      case advance:
        rig_.clock.advance(broker::Duration(100) * (static_cast<std::size_t>(part.number()) % 1000));
        return rig_.settle();
      case crash:
        return rig_.crash_and_restart();
    }
  }

  void shake_hands() {
    auto opened = client::Connection::open(std::make_unique<Peer>(lined_up_), {.level = client::Level::v7});
    connection_ = opened ? std::move(*opened) : nullptr;
  }

  client::Connection& connection() {
    if (connection_ && connection_->channel().status()) return *connection_;
    const wire::InitialData agreed{.fap_level = wire::fap_level_v7, .max_transmission_size = 1024};
    lined_up_.insert(lined_up_.begin(),
                     {segments(Type::initial_data, codec::write(agreed, {}).value()), reply(wire::ConnectCall())});
    shake_hands();
    require(connection_ != nullptr, "a sound handshake is accepted");
    return *connection_;
  }

  // The work is done in the task that has loaded the first message, as a flow does it.
  void with_staging(std::string_view inbound_queue, const std::function<void(Staging&)>& work) {
    Staging staging(rig_.broker(), link_, std::string(inbound_queue), [] {});
    bool is_prepared = false;
    staging.prepare([&](const codec::Status& ready) {
      is_prepared = true;
      if (ready) work(staging);
    });
    if (!is_prepared) rig_.settle();
    require(is_prepared, "a staging gets ready, or says why not");
  }

  void receive_batch(std::string_view queue) {
    std::vector<client::Message> messages;
    while (!lined_up_.empty()) {
      if (auto message = connection().get({}, {})) messages.push_back(std::move(*message));
    }
    with_staging(queue, [&](Staging& staging) { std::ignore = staging.stage(std::move(messages)); });
    work_off(queue, [](Staging& staging) { return staging.deliver(); });
  }

  void send_batch() {
    with_staging("", [](Staging& staging) { std::ignore = staging.refill(); });
    work_off("", [this](Staging& staging) -> codec::Status {
      PSGATE_TRY(const auto messages, staging.outbound());
      for (const gateway::link::OutboundMessage& message : messages) {
        const wire::Od od{.object_name = message.to.queue, .object_q_mgr_name = message.to.q_mgr};
        const auto put = connection().put1(od, message.md, message.data, 0);
        if (!put) PSGATE_CHECK(staging.reject(message, put.error().reason));
        staging.discard_up_to(message.position.sequence);
      }
      return {};
    });
  }

  // Repeats the step until the staging is empty, or it fails.
  void work_off(std::string_view inbound_queue, const std::function<codec::Status(Staging&)>& step) {
    constexpr int most_steps = 200;
    bool has_more = true;
    for (int steps = 0; std::exchange(has_more, false); ++steps) {
      require(steps < most_steps, "a staging empties, or says why not");
      rig_.settle();
      with_staging(inbound_queue, [&](Staging& staging) { has_more = step(staging) && staging.staged() > 0; });
    }
  }

  Rig rig_;
  const broker::LinkDefinition link_{.name = "L", .transmission_queue = "QM2", .mca_user = "alice", .batch_size = 4};
  std::deque<Bytes> lined_up_;
  Connection connection_;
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
