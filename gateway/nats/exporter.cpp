#include "gateway/nats/exporter.hpp"

#include "broker/record.hpp"
#include "gateway/nats/plain.hpp"
#include "gateway/nats/streams.hpp"

namespace psgate::gateway::nats {
namespace {

using namespace std::chrono_literals;
using broker::Sharing;

constexpr std::string_view sending = "sending";
const std::string routes_checkpoint = "nats routes";
constexpr std::size_t most_entries = 1000, largest_batch = std::size_t{512} << 10;
constexpr std::size_t batch_overhead = 768, piece_overhead = 48;
constexpr std::size_t longest_subject = 2048;  // A server closes the connection at 4,096 bytes of subject and reply.

constexpr broker::Consumer::Request oldest_entries{.credit = {most_entries, largest_batch}};

broker::QueueView outbox_of(broker::Broker& broker) {
  auto outbox = broker.administration().provide_outbox();
  if (!outbox) throw std::runtime_error(outbox.error().detail);
  return std::move(*outbox);
}

}  // namespace

Exporter::Exporter(broker::Broker& broker, Bus& bus, const Directory& directory)
    : broker_(broker),
      bus_(bus),
      directory_(directory),
      outbox_(broker, outbox_of(broker),
              {.on_batch =
                   [this](broker::Consumer::Batch oldest) {
                     if (!may_send()) return retry({});
                     gather(oldest);
                     send();
                   }}),
      routes_(broker.checkpoints().get(routes_checkpoint)),
      pause_(broker.scheduler()) {
  if (const Status opened = outbox_.open_exclusively(); !opened) throw std::runtime_error(opened.error().detail);
  broker.administration().share_topics(
      [&directory](std::string_view topic) { return directory.topology().is_shared(topic); });
  outbox_.request_later(oldest_entries);
}

void Exporter::proceed() {
  if (load_.entries.empty()) return outbox_.request(oldest_entries);
  may_send() ? send() : retry({});
}

void Exporter::gather(broker::Consumer::Batch oldest) {
  const std::size_t room = std::max(std::min(bus_.max_payload(), largest_batch), 2 * batch_overhead) - batch_overhead;
  Batch batch{.origin = broker_.catalog().queue_manager().name};
  std::size_t used = 0;
  load_.id = broker_.next_number();
  for (const broker::Consumer::Found& next : oldest) {
    std::string record = record_of(*next.entry);
    used += std::max(record.size(), next.entry->message->size()) + piece_overhead;
    if (used > room && !load_.entries.empty()) break;
    add(*next.entry, next.position);
    if (record.size() + piece_overhead > room) return cut_up(next.entry->sequence, record, room - piece_overhead);
    if (!record.empty()) batch.pieces.push_back({next.entry->sequence, 0, 0, record.size(), std::move(record)});
  }
  load_.messages.push_back(broker::pack(batch));
}

// Empty if no other gateway is within reach.
std::string Exporter::record_of(const broker::Entry& entry) const {
  if (!entry.delivery) return {};
  const broker::Delivery& delivery = *entry.delivery;
  Record record{delivery.sharing, {}, delivery.stream, delivery.retained, delivery.suppress_reply_to, entry.envelope};
  for (const std::string& topic : delivery.topics) {
    const std::set<std::string>& gateways = directory_.topology().from_here(topic).gateways;
    if (gateways.size() > 1) record.topics.push_back({topic, {gateways.begin(), gateways.end()}});
  }
  if (record.topics.empty()) return {};
  const broker::Content& content = entry.content();
  record.user = content.provenance.principal.user;
  record.pub_level = content.provenance.pub_level;
  record.descriptor = content.descriptor;
  record.data = content.data;
  return broker::pack(record);
}

void Exporter::add(const broker::Entry& entry, broker::Position position) {
  load_.entries.push_back(position);
  if (!entry.delivery)
    return log::warning("a message that an application put on {} is discarded", outbox_.queue().name());
  const broker::Delivery& delivery = *entry.delivery;
  std::vector<std::string> subjects;
  for (const std::string& topic : delivery.topics) {
    // What is retained goes to all, whether they have a subscriber or not.
    const Path path = delivery.sharing == Sharing::publication && !delivery.retained ? Path::of_topic(topic) : Path();
    load_.path ? load_.path->meet(path) : void(load_.path = path);
    if (delivery.sharing != Sharing::publication) continue;
    for (const std::string& cluster : directory_.topology().from_here(topic).clusters)
      subjects.push_back(plain_subject({cluster, topic}));
  }
  if (subjects.empty()) return;
  auto copy = plain_copy(broker_, entry, bus_.max_payload());
  std::erase_if(subjects, [&](const std::string& subject) {
    if (copy && subject.size() <= longest_subject) return false;
    log_.write(log::Level::warning,
               fmt::format("NATS: a publication on {} is too long, or its topic is, to have a plain copy",
                           codec::quoted(subject)));
    return true;
  });
  if (!subjects.empty()) load_.plain_copies.push_back({std::move(*copy), std::move(subjects)});
}

void Exporter::cut_up(std::uint64_t sequence, std::string_view record, std::size_t room) {
  for (std::size_t offset = 0; offset < record.size(); offset += room) {
    load_.messages.push_back(broker::pack(
        Batch{.origin = broker_.catalog().queue_manager().name,
              .pieces = {{sequence, load_.id, offset, record.size(), std::string(record.substr(offset, room))}}}));
  }
}

// With no Nats-Msg-Id: a cluster remembers the id of a message that it then refuses, and would call the next try a
// duplicate. Readers skip repeats anyway.
void Exporter::send() {
  bus_.store(publications_stream,
             {.subject = batch_subject(load_.path.value_or(Path())), .data = load_.messages.front()},
             lifeline_.guard([this](const Answer& answer) {
               if (!answer.error.empty()) return retry(answer.error);
               bus_.report(sending);
               load_.messages.pop_front();
               if (load_.messages.empty()) finish();
               proceed();
             }));
}

void Exporter::finish() {
  Load sent = std::exchange(load_, {});
  for (const auto& [copy, subjects] : sent.plain_copies) bus_.publish(copy, subjects);
  outbox_.discard(sent.entries);
}

void Exporter::retry(std::string problem) {
  if (!problem.empty()) bus_.report(sending, std::move(problem));
  pause_.start(200ms, [this] { proceed(); });
}

void Exporter::on_topology() {
  if (!directory_.is_current()) return;
  broker::Packer routes;
  for (const auto& [name, member] : directory_.topology().members()) {
    routes(name, member.id, member.parent, member.clusters);
    for (const broker::TopicDefinition& topic : member.topics) routes(topic.topic_string, topic.cluster);
  }
  const std::string before = std::exchange(routes_, routes.finish());
  if (before == routes_) return;
  broker_.checkpoints().set(routes_checkpoint, routes_);
  broker_.administration().offer_retained();
}

}  // namespace psgate::gateway::nats
