#include "gateway/nats/reader.hpp"

#include "broker/record.hpp"

namespace psgate::gateway::nats {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view receiving = "receiving", delivering = "delivering", trimming = "trimming the stream";
const std::string place_note = "nats place";

}  // namespace

Reader::Reader(broker::Broker& broker, Bus& bus, const Options& options, Directory& directory)
    : broker_(broker),
      bus_(bus),
      options_(options),
      directory_(directory),
      importer_(broker, directory.topology(), options.user),
      follower_(bus, publications_stream,
                {.take = std::bind_front(&Reader::take, this),
                 .reached = std::bind_front(&Reader::advance, this),
                 .digest =
                     [&broker](broker::Task ready) {
                       broker.when_stored([&broker, ready = std::move(ready)] { broker.when_memory_allows(ready); });
                     },
                 .broken =
                     [this](const std::string& cause) {
                       if (!cause.empty()) bus_.report(receiving, cause);
                       restart(250ms);
                     }}),
      restart_(broker.scheduler()),
      housekeeping_(broker.scheduler()),
      // Nothing more is read through the old filters, so the new subscription misses nothing.
      interest_(broker, [this] { restart(1ms); }) {
  if (Place stored; broker::unpack(broker.checkpoints().get(place_note), stored)) place_ = stored;
  keep_house();
}

void Reader::on_topology() {
  if (interest_.refresh(directory_.topology()) || !follower_.running()) restart(1ms);
}

void Reader::restart(broker::Duration delay) {
  follower_.stop();
  if (!restart_.running()) restart_.start(delay, [this] { attach(); });
}

void Reader::attach() {
  if (!directory_.is_current() || attaching_) return restart(50ms);
  attaching_ = true;
  open_publications(bus_, options_, directory_.topology().clusters_in_earshot(),
                    lifeline_.guard([this](const std::string& error, const StreamState& stream) {
                      attaching_ = false;
                      bus_.report(receiving, error);
                      if (!error.empty() || !settle_place(stream)) return restart(500ms);
                      interest_.refresh(directory_.topology());
                      importer_.forget_pieces();
                      follower_.start(place_->resume_after, interest_.filters());
                      advance(place_->resume_after);
                      keep_house();
                    }));
}

bool Reader::settle_place(const StreamState& stream) {
  constexpr int most_doubts = 20;  // A node that has just become the leader may still be catching up.
  if (!place_) {
    place_ = {stream.id, stream.last, stream.last};
  } else if (place_->stream_id != stream.id) {
    log::error("NATS: stream {} has been made anew; what this gateway had not read of the old one is lost",
               publications_stream);
    place_ = {stream.id};
  } else if (stream.last < place_->taken) {
    if (++doubts_ < most_doubts) return false;
    log::error("NATS has lost the last {} messages that it acknowledged; see sync_interval in docs/nats.md",
               place_->taken - stream.last);
    place_ = {stream.id, stream.last, std::min(place_->resume_after, stream.last)};
  } else if (stream.first > place_->resume_after + 1) {
    log::error("NATS: {} messages were removed from stream {} before this gateway read them",
               stream.first - 1 - place_->resume_after, publications_stream);
    place_ = {stream.id, std::max(place_->taken, stream.first - 1), stream.first - 1};
  }
  doubts_ = 0;
  trimmed_to_ = stream.first > 0 ? stream.first - 1 : 0;
  return true;
}

bool Reader::take(const Message& message, std::uint64_t sequence) {
  const Status taken = message.subject.starts_with(fmt::format("{}.", own_subjects))
                           ? importer_.take_batch(message, sequence)
                       : sequence > place_->taken ? importer_.take_plain(message, sequence)
                                                  : Status();
  bus_.report(delivering, taken ? "" : describe(taken.error()));
  if (taken) advance(sequence);
  return taken.has_value();
}

void Reader::advance(std::uint64_t sequence) {
  place_->taken = std::max(place_->taken, sequence);
  place_->resume_after = std::min(sequence, importer_.earliest_piece().value_or(sequence + 1) - 1);
  broker_.checkpoints().set(place_note, broker::pack(*place_));
}

void Reader::keep_house() {
  constexpr int rounds_between_narrowings = 4;
  housekeeping_.start(500ms, [this] { keep_house(); });
  if (!place_) return;
  broker_.when_stored(
      lifeline_.guard([this, place = *place_] { directory_.announce({place.stream_id, place.resume_after}); }));
  if (++rounds_ % rounds_between_narrowings == 0 && interest_.may_be_narrower() && follower_.running()) on_topology();

  const std::uint64_t read = directory_.read_by_all(place_->stream_id);
  if (read <= trimmed_to_) return;
  bus_.ask("STREAM.PURGE." + publications_stream, {{"seq", read + 1}},
           lifeline_.guard([this, read](const Answer& answer) {
             bus_.report(trimming, answer.error);
             if (answer.error.empty()) trimmed_to_ = read;
           }));
}

}  // namespace psgate::gateway::nats
