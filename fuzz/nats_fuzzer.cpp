// What a gateway reads from NATS, as the parts of fuzz/input.hpp.
#include "broker/record.hpp"
#include "fuzz/application.hpp"
#include "fuzz/checks.hpp"
#include "gateway/admin/script.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/nats/importer.hpp"
#include "tests/support/mq_constants.hpp"

namespace psgate::fuzz {
namespace {

namespace nats = gateway::nats;

constexpr std::string_view objects = R"(
  DEFINE QLOCAL(SUB)
  DEFINE QLOCAL(REPLY)
  DEFINE QLOCAL(TINY) MAXDEPTH(1) MAXMSGL(256)
  DEFINE TOPIC(LETTERS) TOPICSTR('a/letters') USEDLQ(YES)
  DEFINE TOPIC(STRICT) TOPICSTR('a/strict') USEDLQ(NO) NPMSGDLV(ALL)
  DEFINE TOPIC(CLOSED) TOPICSTR('a/closed') PUB(DISABLED)
  DEFINE SUB(COMPAT) TOPICSTR('#') DEST(SUB) PSPROP(COMPAT)
  DEFINE SUB(RFH2) TOPICSTR('a/+') DEST(SUB) PSPROP(RFH2) PUBCCSID(500)
  DEFINE SUB(MSGPROP) TOPICSTR('a/b') DEST(SUB) PSPROP(MSGPROP) SELECTOR('n IS NULL OR n > 1')
  DEFINE SUB(LETTERS) TOPICSTR('a/letters') DEST(TINY) PSPROP(NONE)
  DEFINE SUB(STRICT) TOPICSTR('a/strict') DEST(TINY) PSPROP(NONE)
)";
constexpr std::string_view queues[] = {"SUB", "REPLY", "TINY", broker::names::dead_letter_queue};
const std::string here = "QM1";

class Scene {
 public:
  explicit Scene(const MemoryStore& store) : rig_(store) {
    hear({.name = here, .clusters = {"C"}, .topics = {cluster_topic("a", "C")}});
    set_message({.persistence = mqper_persistent}, "");
    start();
  }

  void play(const Part& part) {
    set(part);
    act(part);
    rig_.run();
  }

  void finish() {
    importer_.reset();
    std::ignore =
        gateway::admin::run_script(rig_.administration(), "DEFINE SUB(LATE) TOPICSTR('#') DEST(SUB) PSPROP(RFH2)");
    check_arrivals(rig_, queues);
  }

 private:
  static broker::TopicDefinition cluster_topic(const std::string& string, const std::string& cluster) {
    broker::TopicDefinition topic;
    topic.name = "T" + std::to_string(string.size());
    topic.topic_string = string;
    topic.cluster = cluster;
    return topic;
  }

  void start() { importer_.emplace(rig_.broker(), topology_, "nats"); }

  void set(const Part& part) {
    const std::string text(part.data);
    switch (static_cast<NatsPart>(part.kind)) {
      using enum NatsPart;
      case message:
        if (const auto read = part.message()) set_message(read->first, read->second);
        break;
      case descriptor:
        record_.descriptor = text;
        break;
      case topic:
        topics_.push_back(text);
        break;
      case kind:
        record_.kind = static_cast<broker::Sharing>(part.number());
        break;
      case flags:
        set_flags(part.number());
        break;
      case stream:
        record_.stream = text;
        break;
      case user:
        record_.user = text;
        break;
      case priority:
        record_.envelope.priority = static_cast<std::int8_t>(part.number());
        break;
      case persistence:
        record_.envelope.persistence = static_cast<broker::Persistence>(part.number());
        break;
      case expires:
        record_.envelope.expires = broker::WallTime(broker::Duration(part.number()));
        break;
      case level:
        record_.pub_level = static_cast<std::int32_t>(part.number());
        break;
      case header:
        headers_.emplace_back(text.substr(0, text.find(':')), text.substr(text.find(':') + 1));
        break;
      case origin:
        origin_ = text;
        break;
      case sequence:
        sequence_ = static_cast<std::uint64_t>(part.number());
        break;
      case attempt:
        attempt_ = static_cast<std::uint64_t>(part.number());
        break;
      case parent:
        parent_ = text;
        break;
      case cluster:
        cluster_ = text;
        break;
      case damage:
        damage_ = text;
        break;
      default:
        break;
    }
  }

  void set_message(const codec::Md& md, codec::ByteView data) {
    broker::Draft draft = gateway::draft_of(md, codec::Bytes(data), {{"alice", broker::Trust::assigned}},
                                            rig_.broker().scheduler().now());
    record_.envelope = draft.envelope;
    if (md.priority == codec::priority_as_queue) record_.envelope.priority = 0;  // As the sender would have settled it.
    record_.descriptor = std::move(draft.content.descriptor);
    record_.data = std::move(draft.content.data);
  }

  void set_flags(std::int64_t flags) {
    int bit = 0;
    for (bool* flag : {&record_.retain, &record_.suppress_reply_to, &is_for_another_, &record_.envelope.report_arrival,
                       &record_.envelope.report_delivery, &record_.envelope.report_expiry}) {
      *flag = (flags >> bit++ & 1) != 0;
    }
  }

  void act(const Part& part) {
    const auto count = static_cast<std::size_t>(part.number());
    switch (static_cast<NatsPart>(part.kind)) {
      using enum NatsPart;
      case record:
        return add_record(count);
      case lose_piece:
        if (count < pieces_.size()) pieces_.erase(pieces_.begin() + part.number());
        return;
      case batch:
        return offer_batch(damaged(take_batch(count)));
      case raw_batch:
        return offer_batch(std::string(part.data));
      case plain:
        std::ignore =
            importer_->take_plain({std::string(part.data), "", std::exchange(headers_, {}), record_.data}, ++place_);
        return;
      case member:
        return offer_member(damaged(take_member().pack()));
      case raw_member:
        return offer_member(part.data);
      case advance:
        rig_.clock.advance(broker::Duration(100) * (count % 1000));
        return rig_.settle();
      case crash:
        importer_.reset();
        rig_.crash_and_restart();
        return start();
      default:
        return;
    }
  }

  std::string damaged(std::string bytes) {
    if (damage_.size() >= 2) bytes[static_cast<std::uint8_t>(damage_[0]) % bytes.size()] = damage_[1];
    damage_.clear();
    return bytes;
  }

  void add_record(std::size_t piece_size) {
    constexpr std::size_t most_pieces = 16;
    record_.topics.clear();
    if (topics_.empty()) topics_ = {"a/b"};
    for (std::string& topic : std::exchange(topics_, {}))
      record_.topics.push_back({std::move(topic), {is_for_another_ ? "QM3" : here}});
    const std::string bytes = damaged(broker::pack(record_));
    piece_size = piece_size == 0 ? bytes.size() : std::clamp(piece_size, bytes.size() / most_pieces + 1, bytes.size());
    for (std::size_t offset = 0; offset < bytes.size(); offset += piece_size)
      pieces_.push_back({sequence_, attempt_, offset, bytes.size(), bytes.substr(offset, piece_size)});
    ++sequence_;
  }

  std::string take_batch(std::size_t count) {
    const auto end = count == 0 || count > pieces_.size() ? pieces_.end() : pieces_.begin() + static_cast<int>(count);
    const nats::Batch batch{.origin = origin_, .pieces = {pieces_.begin(), end}};
    pieces_.erase(pieces_.begin(), end);
    return broker::pack(batch);
  }

  void offer_batch(std::string bytes) {
    const nats::Message message{.subject = "batch", .data = std::move(bytes)};
    ++place_;
    // One that is refused comes again.
    if (!importer_->take_batch(message, place_)) std::ignore = importer_->take_batch(message, place_);
    require(importer_->earliest_piece().value_or(place_) <= place_, "an unfinished record began in the past");
  }

  nats::Member take_member() {
    nats::Member member{.name = origin_, .id = "id", .parent = parent_, .clusters = {cluster_}};
    for (const std::string& topic : std::exchange(topics_, {})) member.topics.push_back(cluster_topic(topic, cluster_));
    return member;
  }

  void offer_member(std::string_view bytes) {
    auto member = nats::Member::unpack(bytes);
    if (!member || member->name == here) return;
    const auto again = nats::Member::unpack(member->pack());
    require(again && again->pack() == member->pack(), "a member survives being packed");
    hear(std::move(*member));
  }

  // As the directory does.
  void hear(nats::Member member) {
    members_.push_back(std::move(member));
    topology_ = nats::Topology(here, members_);
    std::vector<broker::TopicDefinition> adopted;
    for (const auto& [host, definition, conflict] : topology_.cluster_topics()) {
      if (conflict.empty() && host->name != here && !definition->topic_string.empty()) adopted.push_back(*definition);
    }
    rig_.broker().administration().adopt_topics(std::move(adopted));
    require(topology_.from_here("a/b").gateways.contains(here) && topology_.is_shared("a/b") &&
                topology_.clusters_in_earshot().contains("C"),
            "no other member can take this gateway out of its cluster");
  }

  Rig rig_;
  std::vector<nats::Member> members_;
  nats::Topology topology_;
  std::optional<nats::Importer> importer_;
  std::uint64_t place_ = 0;

  nats::Record record_{.kind = broker::Sharing::publication, .user = "alice"};
  std::vector<std::string> topics_;
  std::vector<std::pair<std::string, std::string>> headers_;
  std::vector<nats::Piece> pieces_;
  std::string origin_ = "QM2", parent_, cluster_ = "C", damage_;
  std::uint64_t sequence_ = 1, attempt_ = 1;
  bool is_for_another_ = false;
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
