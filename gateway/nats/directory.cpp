#include "gateway/nats/directory.hpp"

#include <fmt/format.h>

#include "broker/objects/attributes.hpp"
#include "broker/record.hpp"
#include "gateway/nats/streams.hpp"
#include "gateway/nats/subjects.hpp"

namespace psgate::gateway::nats {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view joining = "joining", defining = "cluster topics";
constexpr std::string_view of_member = "is", of_progress = "read";
const std::string note_prefix = "nats member ";

// For all the other gateways together. With Member's own, these bound the memory and the time that a topology takes.
constexpr std::size_t most_members = 1000, most_definitions = 20'000, most_record_bytes = std::size_t{16} << 20;
constexpr std::size_t most_reported = 10;

std::string subject_of(const std::string& member, std::string_view what) {
  return fmt::format("{}.member.{}.{}", own_subjects, escape(member), what);
}

}  // namespace

Directory::Directory(broker::Broker& broker, Bus& bus, const Options& options, broker::Task on_change)
    : broker_(broker),
      bus_(bus),
      options_(options),
      on_change_(std::move(on_change)),
      name_(broker.catalog().queue_manager().name),
      follower_(bus, members_stream,
                {.take = [this](const Message& message, std::uint64_t) { return hear(message), true; },
                 .reached =
                     [this](std::uint64_t) {
                       bus_.report(joining);
                       if (!std::exchange(is_current_, true) || topology_is_stale_) rebuild();
                       speak();
                     },
                 .digest =
                     [this](const broker::Task& ready) {
                       if (topology_is_stale_) rebuild();
                       ready();
                     },
                 .broken =
                     [this](const std::string& cause) {
                       bus_.report(joining, cause);
                       is_current_ = false;
                       retry_.start(250ms, [this] { attach(); });
                     }}),
      retry_(broker.scheduler()),
      pause_(broker.scheduler()) {
  broker.on_catalog_change(lifeline_.guard([this] {
    if (own_member().pack() != own_record_) rebuild();
  }));
  for (const std::string& record : broker.checkpoints().starting(note_prefix)) {
    if (auto member = Member::unpack(record)) std::ignore = admit(std::move(*member), record.size());
  }
  rebuild();
  attach();
}

void Directory::attach() {
  open_members(bus_, options_, lifeline_.guard([this](const std::string& error, const StreamState& state) {
    own_record_heard_.clear();
    progress_.clear();
    if (!error.empty()) {
      bus_.report(joining, error);
      return retry_.start(250ms, [this] { attach(); });
    }
    follower_.start(0);
    if (state.last == 0 && !std::exchange(is_current_, true)) rebuild();  // There is nothing to wait for.
  }));
}

void Directory::hear(const Message& message) {
  const std::size_t end = message.subject.rfind('.'), start = message.subject.rfind('.', end - 1) + 1;
  const std::string name = unescape(message.subject.substr(start, end - start)).value_or("");
  if (!broker::is_valid_name(name)) return;
  if (message.subject.ends_with(of_progress)) return hear_progress(name, message.data);
  if (others_.contains(name) && broker_.checkpoints().get(note_prefix + name) == message.data)
    return report_on(name, {});
  auto member = Member::unpack(message.data);
  if (!message.data.empty() && (!member || member->name != name)) {
    if (name == name_ && message.data == own_record_) own_record_refused_ = own_record_;
    return report_on(name, "its record is damaged, exceeds the limits in docs/nats.md, or is from a later psgate");
  }
  if (name == name_) {
    report_on(name, {});
    own_record_heard_ = message.data;
    name_is_taken_ = member && member->id != broker_.catalog().queue_manager().identifier;
    return bus_.report(
        "this gateway's name",
        !name_is_taken_
            ? ""
            : fmt::format("{} has it; if that is gone for good, RESET CLUSTER(*) QMNAME({}) ACTION(FORCEREMOVE)",
                          member->id, name));
  }
  const std::string_view problem = member ? admit(std::move(*member), message.data.size()) : "";
  report_on(name, problem);
  if (!problem.empty()) return;
  if (message.data.empty()) {
    to_remove_.erase(name);
    if (others_.erase(name) > 0) topology_is_stale_ = true;
  }
  broker_.checkpoints().set(note_prefix + name, message.data);
}

// A gateway gives its place before its record, and the place stays when it is removed. So strangers have some room.
void Directory::hear_progress(const std::string& name, std::string_view record) {
  constexpr std::size_t longest = 256;
  Progress progress;
  if (record.size() > longest || !broker::unpack(record, progress)) {
    progress_.erase(name);
  } else if (progress_.size() < 10 * most_members || progress_.contains(name) || others_.contains(name) ||
             name == name_) {
    progress_[name] = std::move(progress);
  }
}

std::string_view Directory::admit(Member member, std::size_t record_size) {
  std::size_t members = 0, definitions = 0, bytes = 0;
  std::set<std::string_view> clusters;
  const auto count = [&](const Member& one, std::size_t size) {
    ++members;
    definitions += one.clusters.size() + one.topics.size();
    bytes += size;
    clusters.insert(one.clusters.begin(), one.clusters.end());
  };
  count(member, record_size);
  for (const auto& [name, other] : others_) {
    if (name != member.name) count(other.member, other.record_size);
  }
  if (members > most_members || definitions > most_definitions || bytes > most_record_bytes ||
      clusters.size() > Member::most_clusters) {
    return "its record would take the network beyond the limits in docs/nats.md";
  }
  Other& other = others_[member.name];
  other = {std::move(member), record_size};
  topology_is_stale_ = true;
  return {};
}

void Directory::report_on(const std::string& member, std::string_view problem) {
  if (problem.empty()) {
    if (reported_.erase(member) > 0) bus_.report("member " + member);
  } else if (reported_.size() < most_reported || reported_.contains(member)) {
    reported_.insert(member);
    bus_.report("member " + member, fmt::format("{}, and is ignored", problem));
  }
}

// One thing at a time, until the stream says what it should.
void Directory::speak() {
  if (!is_current_ || speaking_ || pause_.running()) return;
  if (to_remove_.empty() && (name_is_taken_ || !own_progress_)) return;
  Message message;
  if (!to_remove_.empty()) {
    message = {subject_of(*to_remove_.begin(), of_member)};
  } else if (own_record_heard_ != own_record_ && own_record_refused_ != own_record_ && progress_.contains(name_)) {
    message = {.subject = subject_of(name_, of_member), .data = own_record_};
  } else if (!progress_.contains(name_) || progress_.at(name_) != *own_progress_) {
    message = {.subject = subject_of(name_, of_progress), .data = broker::pack(*own_progress_)};
  } else {
    return;
  }
  speaking_ = true;
  bus_.store(members_stream, std::move(message), lifeline_.guard([this](const Answer& answer) {
    speaking_ = false;
    bus_.report("announcing", answer.error);
    if (answer.error.empty()) to_remove_.erase(name_);
    pause_.start(answer.error.empty() ? 50ms : 500ms, [this] { speak(); });
  }));
}

void Directory::announce(Progress progress) {
  own_progress_ = std::move(progress);
  speak();
}

void Directory::remove(const std::string& member) {
  to_remove_.insert(member);
  speak();
}

Member Directory::own_member() const {
  const broker::QueueManagerDefinition& q_mgr = broker_.catalog().queue_manager();
  Member member{q_mgr.name, q_mgr.identifier, q_mgr.parent};
  std::set<std::string> clusters(q_mgr.clusters.begin(), q_mgr.clusters.end());
  for (const auto& [name, topic] : broker_.catalog().all<broker::TopicDefinition>()) {
    // The default topic is only a pattern for others.
    if (topic.cluster.empty() || (topic.topic_string.empty() && name != broker::names::base_topic)) continue;
    clusters.insert(topic.cluster);
    member.topics.push_back(topic);
  }
  clusters.erase("");
  member.clusters.assign(clusters.begin(), clusters.end());
  return member;
}

void Directory::rebuild() {
  std::vector<Member> members;
  members.reserve(others_.size() + 1);
  for (const auto& [name, other] : others_) members.push_back(other.member);
  topology_is_stale_ = false;
  own_record_ = members.emplace_back(own_member()).pack();
  topology_ = Topology(name_, std::move(members));

  std::vector<broker::TopicDefinition> adopted;
  std::vector<std::string> conflicts;
  for (const auto& [host, definition, conflict] : topology_.cluster_topics()) {
    if (!conflict.empty() && conflicts.size() < most_reported) conflicts.push_back(conflict);
    if (conflict.empty() && host->name != name_ && !definition->topic_string.empty()) adopted.push_back(*definition);
  }
  broker_.administration().adopt_topics(std::move(adopted));
  bus_.report(defining, fmt::to_string(fmt::join(conflicts, "; ")));
  broker_.scheduler().soon(lifeline_.guard([this] { on_change_(); }));
  speak();
}

std::uint64_t Directory::place_of(const std::string& member) const {
  const auto found = progress_.find(member);
  return found != progress_.end() ? found->second.place : 0;
}

std::uint64_t Directory::read_by_all(const std::string& stream_id) const {
  std::uint64_t least = is_current() && !topology_is_stale_ ? UINT64_MAX : 0;
  for (const auto& [name, member] : topology_.members()) {
    const auto found = progress_.find(name);
    least = std::min(least, found != progress_.end() && found->second.stream_id == stream_id ? found->second.place : 0);
  }
  return least;
}

}  // namespace psgate::gateway::nats
