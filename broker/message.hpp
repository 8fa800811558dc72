// A message is stored once. Each queue that holds it has an Entry, with its own envelope.
// The `fields` lists here are part of the store format.
#pragma once

#include <array>
#include <cstdint>
#include <list>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "broker/scheduler.hpp"
#include "broker/security/rights.hpp"
#include "broker/shared.hpp"

namespace psgate::broker {

template <class Tag>
struct Id {
  std::array<std::uint8_t, 24> bytes{};

  [[nodiscard]] bool empty() const { return *this == Id(); }
  friend auto operator<=>(const Id&, const Id&) = default;
  static void fields(auto& self, auto& io) { io(self.bytes); }
};
using MsgId = Id<struct MsgIdTag>;
using CorrelId = Id<struct CorrelIdTag>;
using GroupId = Id<struct GroupIdTag>;

inline constexpr std::int32_t highest_priority = 9;
inline constexpr std::int32_t highest_level = 9;  // Of PubLevel and SubLevel.

using SessionId = std::uint64_t;

// Where a message came from, as the gateway knows it. Authority comes from here and never from the descriptor.
struct Provenance {
  Principal principal;
  std::string origin;  // The gateway that first took it in; empty for this one.
  std::uint64_t origin_sequence = 0;
  std::int32_t pub_level = highest_level;
  SessionId session = 0;  // That put it. Session ids are never reused.

  static void fields(auto& self, auto& io) {
    io(self.principal.user, self.principal.trust, self.origin, self.origin_sequence, self.pub_level, self.session);
  }
};

struct Delay;

// Bytes that only the gateway can read.
struct Content {
  std::string descriptor;
  std::string data;
  Provenance provenance;
  std::shared_ptr<const Delay> delay;  // Set by the broker. It means nothing once the message has been delivered.
};

class BodyCache;
class Message;

// The contents that are in memory. Messages share it with their cache, since a pending task may outlive the broker.
struct BodiesInMemory : Counter<BodiesInMemory> {
  // Far back on a queue; others; with no room on disk. In each, the longest in memory come first.
  enum class Place { backlog, recent, stuck };
  struct Held {
    BodiesInMemory* among;
    Message* message = nullptr;
    std::shared_ptr<const Content> content;
    std::uint64_t written = 0;  // The ticket of the write that gave it its home.
    Place place = Place::recent;
  };

  [[nodiscard]] std::list<Held>& at(Place place) { return places.at(static_cast<std::size_t>(place)); }

  std::array<std::list<Held>, 3> places;
  std::list<Held> absent{Held{this}};  // One, which stands for every content that is not in memory.
  BodyCache* cache = nullptr;
};

// Made and moved about by BodyCache.
class Message final : public Counter<Message> {
 public:
  // Where the content is to be found when it is not in memory.
  enum class Home : std::uint8_t { memory, bound_for_store, store, overflow, group };

  Message(const Message&) = delete;
  Message& operator=(const Message&) = delete;
  ~Message();

  [[nodiscard]] std::uint64_t number() const { return number_; }
  [[nodiscard]] std::size_t size() const { return size_; }  // Of the data.
  [[nodiscard]] bool has_stored_entries() const { return stored_entries_ > 0; }
  // It is on a shared queue, and its number is its id in the group's store.
  [[nodiscard]] bool is_shared() const { return home_ == Home::group; }
  [[nodiscard]] bool in_memory() const { return in_memory_; }
  // In memory, or on its way.
  [[nodiscard]] bool is_at_hand() const { return in_memory_ || wanted_; }
  [[nodiscard]] const std::shared_ptr<const Content>& content() const {
    if (!in_memory_) throw std::logic_error("a message's content was used before it was loaded");
    return held_->content;
  }

 private:
  friend class BodyCache;

  Message(BodiesInMemory& bodies, std::uint64_t number, std::size_t size, Home home)
      : size_(static_cast<std::uint32_t>(size)), number_(number), held_(bodies.absent.begin()), home_(home) {
    intrusive_ptr_add_ref(&bodies);  // By hand, since a second pointer would make each message half as large again.
  }

  // In the order that leaves no padding.
  std::uint32_t size_;
  std::uint64_t number_;
  std::list<BodiesInMemory::Held>::iterator held_;
  std::uint32_t stored_entries_ = 0;
  Home home_;
  bool in_memory_ = false, wanted_ = false, stays_stored_ = false;
};
using MessagePtr = boost::intrusive_ptr<Message>;

enum class Persistence : std::int8_t { as_parent = -1, no = 0, yes = 1, as_destination = 2 };

// The values are MQ's feedback codes.
enum class Report : std::int32_t { expiry = 258, arrival = 259, delivery = 260 };

struct Envelope {
  static constexpr std::int8_t priority_as_destination = -1;

  MsgId msg_id;
  CorrelId correl_id;
  WallTime expires = never;
  std::int8_t priority = priority_as_destination;
  Persistence persistence = Persistence::as_destination;
  bool report_arrival = false, report_delivery = false, report_expiry = false;

  [[nodiscard]] bool persistent() const { return persistence == Persistence::yes; }
  static void fields(auto& self, auto& io) {
    io(self.msg_id, self.correl_id, self.expires, self.priority, self.persistence, self.report_arrival,
       self.report_delivery, self.report_expiry);
  }
};

// Where a message stands in its group. A segment of a message that is in no group has a group of its own.
struct GroupPlace {
  GroupId id;
  std::int32_t sequence = 1, offset = 0;

  friend auto operator<=>(const GroupPlace&, const GroupPlace&) = default;
};

struct Grouping {
  GroupPlace place;
  std::int32_t segment_length = 0;  // Non-zero if another segment follows.
  bool more_in_group = false;
  std::int32_t report_kind = 0;  // Reports of two kinds about one group stand in the same places, but apart.

  // Where the next piece stands in logical order, unless this is the last.
  [[nodiscard]] std::optional<GroupPlace> next() const {
    if (segment_length > 0) return GroupPlace{place.id, place.sequence, place.offset + segment_length};
    return more_in_group ? std::optional(GroupPlace{place.id, place.sequence + 1, 0}) : std::nullopt;
  }
  static void fields(auto& self, auto& io) {
    // Format 1 has only the lowest bit.
    std::int64_t more_and_kind = (self.more_in_group ? 1 : 0) + 2 * std::int64_t{self.report_kind};
    io(self.place.id, self.place.sequence, self.place.offset, self.segment_length, more_and_kind);
    if constexpr (!std::is_const_v<std::remove_reference_t<decltype(self)>>) {
      self.more_in_group = (more_and_kind & 1) != 0;
      self.report_kind = static_cast<std::int32_t>(more_and_kind >> 1);
    }
  }
};

enum class PsProp : std::int32_t { none = 0, compat = 1, rfh2 = 2, msgprop = 3 };
enum class PsFormat : std::int32_t { as_published, rfh1, pcf };

// How a subscription wants its publications to look. The broker only carries this.
struct Style {
  PsProp psprop = PsProp::msgprop;
  PsFormat psformat = PsFormat::as_published;
  std::int32_t pub_ccsid = 0;
  std::int32_t header_encoding = 0, header_ccsid = 0;  // Those of the registration, if there was one.
  std::string user, accounting_token, appl_identity_data, user_data;
  std::string sub_point;
  bool queued = false;  // Registered by a command.
  bool include_stream = false, inform_if_retained = false;

  friend std::strong_ordering operator<=>(const Style&, const Style&) = default;
  static void fields(auto& self, auto& io) {
    io(self.psprop, self.psformat, self.pub_ccsid, self.header_encoding, self.header_ccsid, self.user,
       self.accounting_token, self.appl_identity_data, self.user_data, self.sub_point, self.queued, self.include_stream,
       self.inform_if_retained);
  }
};

// What other gateways are to make of a retained publication, or of an entry in the outbox.
enum class Sharing : std::int8_t { none, publication, deletion, catch_up };

// What makes an entry a publication. Frozen, so that changing the subscription changes nothing already queued.
struct Delivery {
  std::shared_ptr<const Style> style;  // Null on the retained copy, and in the outbox.
  std::vector<std::string> topics;     // As the subscriber knows them.
  std::string stream;                  // The queue that took the Publish command; empty if there was no command.
  bool retained = false, suppress_reply_to = false;
  Sharing sharing = Sharing::none;

  friend bool operator==(const Delivery&, const Delivery&) = default;
  static void fields(auto& self, auto& io) {
    io(self.style, self.topics, self.stream, self.retained, self.suppress_reply_to, self.sharing);
  }
};

struct Entry {
  MessagePtr message;
  Envelope envelope;
  Shared<Delivery> delivery;
  Shared<Grouping> grouping;
  WallTime arrived{};
  std::uint64_t sequence = 0;  // Given at commit.
  std::int32_t backout_count = 0;
  bool deferred = false;  // Hidden until its session activates it or ends.
  bool kept = false;      // It is not persistent, but NPMCLASS(HIGH) had it stored when the gateway last stopped.

  [[nodiscard]] bool is_stored() const { return envelope.persistent() || kept; }

  // It must be in memory: see BodyCache::load().
  [[nodiscard]] const Content& content() const { return *message->content(); }
  static void fields(auto& self, auto& io) {
    io(self.envelope, self.delivery, self.grouping, self.arrived, self.backout_count, self.deferred);
  }
};

struct Address {
  std::string queue, q_mgr;  // An empty queue manager is this one.

  friend auto operator<=>(const Address&, const Address&) = default;
};

// Where a message is to go when its delivery delay has ended, and the envelope that it then has.
struct Delay {
  Envelope envelope;
  Address queue;
  std::string topic;  // If there is no queue.
  bool retain = false, suppress_reply_to = false, local = false, not_own_subs = false;

  static void fields(auto& self, auto& io) {
    io(self.envelope, self.queue.queue, self.queue.q_mgr, self.topic, self.retain, self.suppress_reply_to, self.local,
       self.not_own_subs);
  }
};

}  // namespace psgate::broker
