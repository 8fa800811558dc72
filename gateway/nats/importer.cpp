#include "gateway/nats/importer.hpp"

#include "broker/objects/attributes.hpp"
#include "broker/record.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/nats/plain.hpp"
#include "gateway/nats/subjects.hpp"

namespace psgate::gateway::nats {
namespace {

using broker::Sharing;

constexpr std::uint64_t longest_record = 2 * std::uint64_t{broker::greatest_message_length};
constexpr std::size_t most_pieces = 10'000, most_addressees = 300'000;  // Far more than any gateway sends.
constexpr std::size_t most_unfinished_strangers = 2;

bool is_sound(const Record& record) {
  if (record.kind == Sharing::deletion) return true;
  return record.pub_level >= 0 && record.pub_level <= broker::highest_level &&
         carried_descriptor_of({record.descriptor, {}, {broker::Principal::nobody()}}).has_value();
}

// Rather than lose it, the stream waits until there is a place for it.
Status dead_letter(broker::Transaction& transaction, broker::Draft draft, const Error& cause) {
  const bool may_be_lost = draft.envelope.persistence == broker::Persistence::no;
  const auto kept = transaction.dead_letter(std::move(draft), {std::string(broker::names::outbox)}, cause);
  if (!kept && !may_be_lost) {
    return fail(cause.reason, "{}, and it cannot be dead-lettered: {}", cause.detail, kept.error().detail);
  }
  transaction.broker().warn(
      kept ? "a publication from NATS was dead-lettered" : "a publication from NATS was discarded", cause);
  return {};
}

}  // namespace

Status Importer::take_batch(const Message& message, std::uint64_t place) {
  Batch batch;
  const bool is_whole = broker::unpack(message.data, batch, most_pieces);
  if (batch.version > Batch::current_version)
    return fail(Reason::function_not_supported, "a later psgate has sent what this one cannot read");
  if (!is_whole || !broker::is_valid_name(batch.origin)) return discard(message, "it is not a gateway's"), Status();

  const std::string note = "nats from " + batch.origin;
  std::uint64_t latest = 0;
  std::ignore = broker::unpack(broker_.checkpoints().get(note), latest);
  broker::Transaction transaction(broker_);
  Status status;
  for (Piece& piece : batch.pieces) {
    const std::uint64_t sequence = piece.sequence;
    const auto bytes = sequence > latest ? join(batch.origin, std::move(piece), place) : std::nullopt;
    if (!bytes) continue;
    if (Record record; broker::unpack(*bytes, record, most_addressees) && is_sound(record)) {
      status = apply(transaction, batch.origin, sequence, std::move(record));
    } else {
      discard(message, "a record is damaged");
    }
    if (!status) break;
    transaction.commit();
    unfinished_.erase(batch.origin);
    latest = sequence;
  }
  if (latest != 0) broker_.checkpoints().set(note, broker::pack(latest));
  return status;
}

std::optional<std::string> Importer::join(const std::string& origin, Piece piece, std::uint64_t place) {
  if (piece.bytes.size() == piece.whole_size) return std::move(piece.bytes);
  const auto known = unfinished_.find(origin);
  if (piece.offset == 0) {
    const bool is_news = known == unfinished_.end() || piece.attempt > known->second.so_far.attempt;
    // Those of gateways that are not members would otherwise be kept for ever.
    const auto is_stranger = [this](const auto& one) { return topology_.find(one.first) == nullptr; };
    if (std::cmp_greater(std::ranges::count_if(unfinished_, is_stranger), most_unfinished_strangers))
      std::erase_if(unfinished_, is_stranger);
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

Status Importer::apply(broker::Transaction& transaction, const std::string& origin, std::uint64_t sequence,
                       Record record) {
  const std::string& here = broker_.catalog().queue_manager().name;
  const bool is_own = origin == here;
  broker::ToTopics to{.stream = record.stream};
  for (auto& [topic, gateways] : record.topics) {
    const auto* retained = broker_.retained().find(topic);
    // When two gateways retain at once, the stream's order decides for all, the two included.
    const bool was_overtaken = retained != nullptr && retained->is_from_elsewhere;
    const bool is_wanted = record.kind == Sharing::catch_up ? !is_own && retained == nullptr
                           : is_own ? was_overtaken && (record.retain || record.kind == Sharing::deletion)
                                    : true;
    if (is_wanted && std::ranges::count(gateways, here) > 0) to.topics.push_back(std::move(topic));
  }
  if (to.topics.empty() || record.envelope.expires <= broker_.scheduler().now()) return {};
  if (record.kind == Sharing::deletion) {
    for (std::string& topic : to.topics) transaction.forget_retained(std::move(topic));
    return {};
  }

  const broker::Provenance provenance{
      {record.user, broker::Trust::assigned}, is_own ? "" : origin, sequence, record.pub_level};
  // The gateway where it was published has checked its publisher, who need not be a user here.
  return publish(
      transaction,
      {.message = broker::Draft{{std::move(record.descriptor), std::move(record.data), provenance}, record.envelope},
       .to = std::move(to),
       .authority = broker::Principal::queue_manager(),
       .publishing = {.retain = record.retain, .suppress_reply_to = record.suppress_reply_to, .only_retain = is_own}});
}

Status Importer::take_plain(const Message& message, std::uint64_t place) {
  if (is_plain_copy(message)) return {};
  const auto named = topic_of(message.subject);
  if (!named) return discard(message, "its subject is not escaped as the manual says"), Status();
  if (!topology_.reaches_here(named->cluster, named->topic)) {
    return discard(message, "no topic object shares it with this gateway"), Status();
  }
  const broker::Principal who = broker_.authorities().acting_as(plain_user_);
  broker::Transaction transaction(broker_);
  return publish(transaction,
                 {draft_of(broker_, message, {who, "(NATS)", place}), broker::ToTopics{{named->topic}}, who})
      .map([&] { transaction.commit(); });
}

// A lack of room, or a subscriber that must not miss it, holds the stream up, as it would a publisher here.
Status Importer::publish(broker::Transaction& transaction, broker::Submission publication) {
  using enum Reason;
  broker::Draft draft = std::get<broker::Draft>(publication.message);
  const auto published = transaction.accept(std::move(publication));
  if (published) return {};
  const Error& cause = published.error();
  if (cause.reason == publication_failure || cause.reason == q_space_not_available) {
    return tl::make_unexpected(cause);
  }
  return dead_letter(transaction, std::move(draft), cause);
}

void Importer::discard(const Message& message, std::string_view why) {
  log_.write(log::Level::warning,
             fmt::format("NATS: a message on {} is ignored: {}", codec::quoted(message.subject), why));
}

}  // namespace psgate::gateway::nats
