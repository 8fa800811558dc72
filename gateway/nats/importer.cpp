#include "gateway/nats/importer.hpp"

#include "broker/ledger.hpp"
#include "broker/queues/routing.hpp"
#include "broker/record.hpp"
#include "gateway/nats/plain.hpp"
#include "gateway/nats/subjects.hpp"

namespace psgate::gateway::nats {
namespace {

using broker::Sharing;

constexpr std::uint64_t longest_record = 2 * std::uint64_t{broker::greatest_message_length};

bool is_sound(const Record& record) {
  const broker::Envelope& envelope = record.envelope;
  return envelope.priority >= 0 && envelope.priority <= broker::highest_priority &&
         (envelope.persistent() || envelope.persistence == broker::Persistence::no);
}

// Rather than lose it, the stream waits until there is a place for it.
Status dead_letter(broker::UnitOfWork& unit, broker::Entry entry, const broker::Refusal& cause) {
  apply_defaults(entry.envelope, broker::QueueDefinition());
  const auto kept = broker::dead_letter(unit, entry, {std::string(broker::names::outbox)}, cause.reason);
  if (!kept && entry.envelope.persistent()) {
    return fail(static_cast<Reason>(cause.reason), "{}, and it cannot be dead-lettered: {}", cause.detail,
                kept.error().detail);
  }
  unit.broker().warn(kept ? "a publication from NATS was dead-lettered" : "a publication from NATS was discarded",
                     cause);
  return {};
}

}  // namespace

Status Importer::take_batch(const Message& message, std::uint64_t place) {
  Batch batch;
  const bool is_whole = broker::unpack(message.data, batch);
  if (batch.version > Batch::current_version)
    return fail(Reason::function_not_supported, "a later psgate has sent what this one cannot read");
  if (!is_whole) return discard(message, "it is not a gateway's"), Status();

  const std::string note = "nats from " + batch.origin;
  std::uint64_t latest = 0;
  std::ignore = broker::unpack(broker_.notes.get(note), latest);
  broker::UnitOfWork unit(broker_);
  Status status;
  for (Piece& piece : batch.pieces) {
    const std::uint64_t sequence = piece.sequence;
    const auto bytes = sequence > latest ? join(batch.origin, std::move(piece), place) : std::nullopt;
    if (!bytes) continue;
    if (Record record; broker::unpack(*bytes, record) && is_sound(record)) {
      status = apply(unit, batch.origin, sequence, std::move(record));
    } else {
      discard(message, "a record is damaged");
    }
    if (!status) break;
    unit.commit();
    unfinished_.erase(batch.origin);
    latest = sequence;
  }
  if (latest != 0) broker_.notes.set(note, broker::pack(latest));
  return status;
}

std::optional<std::string> Importer::join(const std::string& origin, Piece piece, std::uint64_t place) {
  if (piece.bytes.size() == piece.whole_size) return std::move(piece.bytes);
  const auto known = unfinished_.find(origin);
  if (piece.offset == 0) {
    const bool is_news = known == unfinished_.end() || piece.attempt > known->second.so_far.attempt;
    if (is_news && piece.whole_size <= longest_record) unfinished_[origin] = {std::move(piece), place};
    return std::nullopt;
  }
  if (known == unfinished_.end()) return std::nullopt;
  Piece& so_far = known->second.so_far;
  if (piece.attempt != so_far.attempt || piece.offset != so_far.bytes.size()) return std::nullopt;
  so_far.bytes += piece.bytes;
  return so_far.bytes.size() >= so_far.whole_size ? std::optional(std::move(so_far.bytes)) : std::nullopt;
}

std::optional<std::uint64_t> Importer::earliest_piece() const {
  std::optional<std::uint64_t> earliest;
  for (const auto& [origin, record] : unfinished_) {
    if (topology_.find(origin) != nullptr) earliest = std::min(earliest.value_or(record.place), record.place);
  }
  return earliest;
}

Status Importer::apply(broker::UnitOfWork& unit, const std::string& origin, std::uint64_t sequence, Record record) {
  const std::string& here = broker_.catalog.queue_manager().name;
  const bool is_own = origin == here;
  broker::Publication publication{.stream = record.stream, .options = {record.retain, record.suppress_reply_to}};
  for (auto& [topic, gateways] : record.topics) {
    const broker::Entry* retained = broker_.retained.find(topic);
    // When two gateways retain at once, the stream's order decides for all, the two included.
    const bool was_overtaken = retained != nullptr && !retained->content().provenance.origin.empty();
    const bool is_wanted = record.kind == Sharing::catch_up ? !is_own && retained == nullptr
                           : is_own ? was_overtaken && (record.retain || record.kind == Sharing::deletion)
                                    : true;
    if (is_wanted && std::ranges::count(gateways, here) > 0) publication.topics.push_back(std::move(topic));
  }
  if (publication.topics.empty() || record.envelope.expires <= broker_.scheduler.now()) return {};
  if (record.kind == Sharing::deletion) {
    for (std::string& topic : publication.topics) broker_.retained.forget(unit, std::move(topic));
    return {};
  }

  PSGATE_CHECK(lift(broker::check_space_for_put(broker_, record.data.size(), record.envelope.persistent())));
  const broker::Provenance provenance{
      {record.user, broker::Trust::assigned}, is_own ? "" : origin, sequence, record.pub_level};
  publication.entry =
      broker_.admit({{std::move(record.descriptor), std::move(record.data), provenance}, record.envelope});
  if (!is_own) return publish(unit, std::move(publication));
  for (std::string& topic : publication.topics) {
    broker::Delivery facts{{}, {std::move(topic)}, record.stream, true, record.suppress_reply_to, Sharing::publication};
    broker_.retained.keep(unit,
                          {publication.entry.message, publication.entry.envelope, broker::share(std::move(facts))});
  }
  return {};
}

Status Importer::take_plain(const Message& message, std::uint64_t place) {
  if (is_plain_copy(message)) return {};
  const auto named = topic_of(message.subject);
  if (!named) return discard(message, "its subject is not escaped as the manual says"), Status();
  if (!topology_.reaches_here(named->cluster, named->topic)) {
    return discard(message, "no topic object shares it with this gateway"), Status();
  }
  const broker::Principal who = broker_.authorities.acting_as(plain_user_);
  broker::Draft draft = draft_of(broker_, message, {who, "(NATS)", place});
  PSGATE_CHECK(lift(broker::check_space_for_put(broker_, message.data.size(), draft.envelope.persistent())));
  broker::Entry entry = broker_.admit(std::move(draft));
  broker::UnitOfWork unit(broker_);
  const auto allowed = broker_.authorities.check_topic(who, named->topic, broker::rights::pub);
  PSGATE_CHECK(allowed ? publish(unit, {std::move(entry), {named->topic}})
                       : dead_letter(unit, std::move(entry), allowed.error()));
  unit.commit();
  return {};
}

// A subscriber that must not miss it holds the stream up, as it would a publisher here.
Status Importer::publish(broker::UnitOfWork& unit, broker::Publication publication) {
  const broker::Entry entry = publication.entry;
  const auto published = broker::publish(unit, std::move(publication));
  if (published) return {};
  if (published.error().reason == broker::Reason::publication_failure)
    return tl::make_unexpected(error_of(published.error()));
  return dead_letter(unit, entry, published.error());
}

void Importer::discard(const Message& message, std::string_view why) {
  log_.write(log::Level::warning,
             fmt::format("NATS: a message on {} is ignored: {}", codec::quoted(message.subject), why));
}

}  // namespace psgate::gateway::nats
