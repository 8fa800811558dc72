// Two clients of one queue manager, driven by the steps of fuzz/input.hpp.
#include "codec/channel/sharing.hpp"
#include "codec/channel/xa.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/mutator.hpp"
#include "fuzz/rig.hpp"
#include "gateway/channel/channel.hpp"

#include <deque>

namespace psgate::fuzz {
namespace {

namespace wire = codec::channel;
using codec::Bytes;
using codec::ByteView;
using Type = wire::SegmentType;

constexpr std::string_view objects = R"(
  DEFINE QLOCAL(Q) DEFPSIST(YES) MAXDEPTH(8)
  DEFINE QLOCAL(SUB)
  DEFINE QLOCAL(REPLY)
  DEFINE QLOCAL(TINY) MAXDEPTH(1) MAXMSGL(64) TRIGGER TRIGTYPE(EVERY) INITQ(REPLY) PROCESS(P)
  DEFINE QLOCAL(QM2) USAGE(XMITQ)
  DEFINE QREMOTE(REMOTE) RNAME(FAR) RQMNAME(QM2)
  DEFINE QMODEL(MODEL) DEFTYPE(PERMDYN)
  DEFINE PROCESS(P) APPLICID(run)
  DEFINE TOPIC(T) TOPICSTR('a/b')
  DEFINE QALIAS(TOPIC) TARGET(T) TARGTYPE(TOPIC)
  DEFINE SUB(S) TOPICSTR('a/#') DEST(Q) PSPROP(MSGPROP) SELECTOR('n IS NULL OR n > 1 OR JMSPriority = 9')
)";

// The least that can be agreed, so that short inputs have calls and replies of several segments.
constexpr std::int32_t transmission_size = 1024;
constexpr std::size_t longest_segment = 32768;

class Client {
 public:
  explicit Client(gateway::Channels& channels) : channel_(channels, {}, [] {}) {}

  void connect(codec::Coding coding, bool shared) {
    coding_ = coding;
    call(Type::initial_data, encode(wire::InitialData{.fap_level = shared ? wire::fap_level_v7 : wire::fap_level_v6,
                                                      .capabilities1 = wire::capabilities1::mqi_request,
                                                      .max_transmission_size = transmission_size,
                                                      .channel = std::string(broker::names::default_channel),
                                                      .capabilities2 = wire::capabilities2::spi_request,
                                                      .heartbeat_seconds = 1,
                                                      .conversations = 2}));
    if (shared) kind_ = wire::Addressee::Kind::conversation;
    call(Type::user_id, encode(wire::UserId{.user = "alice"}));
    call(Type::connect, encode(wire::ApiHeader()) + encode(wire::ConnectCall()));
  }

  void call(Type type, ByteView body, std::uint8_t step_flags = 0) {
    const bool confirms = (step_flags & Step::confirm) != 0;
    const wire::SegmentHeader header{
        type,
        static_cast<std::uint8_t>(wire::segment_flags::whole | (confirms ? wire::segment_flags::confirm_request : 0)),
        coding_,
        {kind_, (step_flags & Step::other_conversation) != 0 ? 3U : 1U}};
    Bytes stream;
    wire::write_segments(stream, header, {body}, transmission_size);
    send(stream, 0);
  }

  void send(ByteView bytes, std::size_t piece_size) {
    note_calls(bytes);
    if (piece_size == 0) piece_size = bytes.size();
    for (std::size_t at = 0; at < bytes.size(); at += piece_size) channel_.receive(bytes.substr(at, piece_size));
  }

  // False if there was nothing to read.
  bool read() {
    const Bytes output = channel_.take_output();
    require(output.empty() || !seen_to_end_, "a channel that has ended says no more");
    seen_to_end_ = channel_.ended();
    for (ByteView rest = output; !rest.empty();) {
      const auto segment = wire::read_segment(rest, longest_segment).value_or(std::nullopt);
      require(segment.has_value(), "the output is whole segments");
      rest.remove_prefix(segment->size());
      if (segment->header.type >= wire::reply_to(Type::connect)) check_reply(*segment);
      if (segment->header.type == Type::async_message) check_delivery(*segment);
    }
    channel_.resume();
    return !output.empty() || channel_.ended() != seen_to_end_;
  }

 private:
  [[nodiscard]] Bytes encode(const auto& structure) const { return codec::write(structure, coding_).value_or(""); }

  void note_calls(ByteView bytes) {
    unparsed_ += bytes;
    while (const auto segment = wire::read_segment(unparsed_, longest_segment).value_or(std::nullopt)) {
      const auto& header = segment->header;
      if (wire::is_call(header.type) && (header.flags & wire::segment_flags::last) != 0) {
        unanswered_[header.to.conversation].push_back(header.type);
      }
      unparsed_.erase(0, segment->size());
    }
  }

  void check_reply(const wire::Segment& segment) {
    const auto joined = reassembler_.add(segment, SIZE_MAX);
    require(joined.has_value(), "the segments of a reply come in order");
    if (!*joined) return;
    const auto& [header, body, dropped] = **joined;
    // A put may have asked for no reply, and a conversation may have ended with a call in progress.
    auto& calls = unanswered_[header.to.conversation];
    const bool may_skip = channel_.peer().is_v7;
    while (may_skip && !calls.empty() && header.type != wire::reply_to(calls.front())) calls.pop_front();
    require(!calls.empty() && header.type == wire::reply_to(calls.front()),
            "calls are answered once at most, in order");
    const Type call = calls.front();
    calls.pop_front();
    codec::Reader reader(body, header.coding);
    if (wire::is_xa_call(call)) {
      const auto xa = codec::read<wire::XaHeader>(reader);
      require(xa && xa->reply_length == wire::segment_header_size + body.size(), "an XA reply gives its own length");
      return require(xa->return_value >= static_cast<std::int32_t>(broker::XaCode::outside_work),
                     "it has one of XA's codes");
    }
    const auto api = codec::read<wire::ApiHeader>(reader);
    require(api && api->reply_length == wire::segment_header_size + body.size(), "a reply gives its own length");
    require(!name_of(api->reason_code).empty(), "a reply has one of MQ's reasons");
  }

  void check_delivery(const wire::Segment& segment) {
    require(wire::read_async_message(segment, delivery_, delivered_).has_value(), "a delivery can be read");
    if ((segment.header.flags & wire::segment_flags::last) == 0) return;
    require(std::cmp_less_equal(std::exchange(delivered_, {}).size(), delivery_.whole_length),
            "a delivery is no longer than its message");
  }

  gateway::Channel channel_;
  wire::Addressee::Kind kind_ = wire::Addressee::Kind::only_conversation;
  wire::AsyncMessage delivery_;
  Bytes delivered_;
  codec::Coding coding_;
  Bytes unparsed_;
  std::map<std::uint32_t, std::deque<Type>> unanswered_;
  wire::Reassembler reassembler_;
  bool seen_to_end_ = false;
};

class Scene {
 public:
  explicit Scene(const MemoryStore& store) : rig_(store) {}

  void play(const Step& step) {
    act(step);
    do {
      (step.flags & Step::no_sync) != 0 ? rig_.run() : rig_.settle();
    } while ((step.flags & Step::no_read) == 0 && read_all());
  }

  void finish() {
    disconnect_all();
    rig_.check_recovery();
  }

 private:
  void act(const Step& step) {
    std::optional<Client>& client = clients_.at(step.connection());
    if (!client) client.emplace(rig_.channels());
    switch (step.action) {
      case Step::Action::connect:
        return client.emplace(rig_.channels())
            .connect(coding_from(static_cast<char>(step.argument)), (step.flags & Step::shared) != 0);
      case Step::Action::call:
        return client->call(static_cast<Type>(step.argument), step.data, step.flags);
      case Step::Action::bytes:
        return client->send(step.data, step.argument);
      case Step::Action::advance:
        return rig_.clock.advance(broker::Duration(100) * step.argument * step.argument);
      case Step::Action::disconnect:
        return client.reset();
      case Step::Action::crash:
        disconnect_all();
        return rig_.crash_and_restart();
    }
  }

  bool read_all() {
    bool any = false;
    for (auto& client : clients_) any |= client && client->read();
    return any;
  }

  void disconnect_all() {
    for (auto& client : clients_) client.reset();
  }

  Rig rig_;
  std::array<std::optional<Client>, 2> clients_;
};

void converse(ByteView input) {
  // A restart costs as much as many calls, and steps are short.
  constexpr std::size_t most_steps = 64;
  static const MemoryStore store = Rig::store_with(objects);
  std::vector<Step> steps = read_steps(input);
  steps.resize(std::min(steps.size(), most_steps));
  Scene scene(store);
  for (const Step& step : steps) scene.play(step);
  scene.finish();
}

}  // namespace
}  // namespace psgate::fuzz

using namespace psgate;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::converse(fuzz::view_of(data, size));
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
  return fuzz::mutate_conversation({data, size, room}, seed);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* first, std::size_t first_size,
                                                 const std::uint8_t* second, std::size_t second_size, std::uint8_t* out,
                                                 std::size_t room, unsigned seed) {
  return fuzz::splice_conversations(fuzz::view_of(first, first_size), fuzz::view_of(second, second_size),
                                    {out, 0, room}, seed);
}
