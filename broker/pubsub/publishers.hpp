// The publishers that have registered, by RegPub or by publishing, as in V6.
#pragma once

#include <map>
#include <set>

#include "broker/message.hpp"
#include "broker/pubsub/roll.hpp"
#include "codec/result.hpp"

namespace psgate::broker {

struct Core;
class UnitOfWork;

// One identity on one topic. The list of `fields` is part of the store format.
struct Publisher {
  static constexpr std::string_view stored_kind = "publisher";

  std::string stream, topic;  // The topic is plain, and without its stream's prefix.
  Address address;
  CorrelId correl_id;
  std::string user;
  std::int32_t options = 0;  // The broker only carries these.
  bool anonymous = false, implicit = false;
  WallTime registered{}, expires = never;
  std::uint64_t number = 0;
  bool durable = true;

  static void fields(auto& self, auto& io) {
    io(self.stream, self.topic, self.address.queue, self.address.q_mgr, self.correl_id, self.user, self.options,
       self.anonymous, self.implicit, self.registered, self.expires, self.number);
  }
};

struct PublisherChanges {
  std::vector<Publisher> saved;  // Each replaces any that has its identity, stream and topic.
  std::vector<std::uint64_t> removed;
};

// A pointer to a publisher lasts until a change is committed.
class Publishers {
 public:
  explicit Publishers(Core& core);

  // Takes effect at commit. Fails only if there is no room for what is saved.
  [[nodiscard]] Status change(UnitOfWork& unit, PublisherChanges changes);
  void commit(PublisherChanges changes);
  void remove_all_for(const std::string& temporary_queue);

  // Those who merely publish get half of the limit, so that they cannot keep a RegPub out.
  [[nodiscard]] bool takes_implicit() const;
  [[nodiscard]] const Publisher* find(std::uint64_t number) const;
  [[nodiscard]] const Publisher* find(const Address& address, const CorrelId& correl_id, std::string_view stream,
                                      std::string_view topic) const;
  // The identity's registrations for the topics that start so.
  [[nodiscard]] std::vector<const Publisher*> starting(const Address& address, const CorrelId& correl_id,
                                                       std::string_view stream, std::string_view start) const;
  [[nodiscard]] const auto& all() const { return by_number_; }
  [[nodiscard]] const Roll& roll() const { return roll_; }

  // Puts a stored one back.
  void install(Publisher publisher);

 private:
  // Queue, queue manager, CorrelId, stream and topic.
  using Key = std::tuple<std::string_view, std::string_view, CorrelId, std::string_view, std::string_view>;

  [[nodiscard]] static Key key_of(const Publisher& publisher);
  void save(Publisher publisher);
  void remove(std::uint64_t number);
  void announce(const Publisher& publisher) const;
  void schedule_expiry();

  Core& core_;
  std::map<std::uint64_t, Publisher> by_number_;
  std::map<Key, const Publisher*> by_identity_;
  std::set<std::pair<WallTime, std::uint64_t>> by_expiry_;
  Roll roll_;
  std::size_t weight_ = 0;
  Timer expiry_timer_;
};

}  // namespace psgate::broker
