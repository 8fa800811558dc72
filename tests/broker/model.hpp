// The broker's rules over flat lists. Every queue has one MAXDEPTH, and topics have USEDLQ(NO).
#pragma once

#include "tests/broker/rig.hpp"

namespace psgate::broker {

class Model {
 public:
  static constexpr std::size_t max_depth = 8;

  struct Interest {
    std::uint64_t number = 0;
    std::size_t session = 0;
    std::string pattern, queue, colour;  // Without a colour it takes all.
    CorrelId correl_id;
    bool durable = false;
    WallTime expires = never;
  };

  // These return the reason code.
  Reason put(std::size_t session, const std::string& queue, const Letter& letter);
  Reason publish(std::size_t session, const std::string& topic, const Letter& letter);
  Reason subscribe(const Interest& interest);
  // The body, or the reason code.
  std::string get(std::size_t session, const std::string& queue, std::optional<CorrelId> wanted, bool syncpoint);

  void unsubscribe(std::uint64_t number);
  void commit(std::size_t session);
  void back_out(std::size_t session);
  void disconnect(std::size_t session);
  void sync();
  void crash();
  void expire(WallTime now);

  // Each visible message as body/backout count, in order.
  [[nodiscard]] std::string contents(const std::string& queue) const;
  [[nodiscard]] std::size_t depth(const std::string& queue) const;
  [[nodiscard]] const std::vector<Interest>& interests() const { return live_.interests; }
  [[nodiscard]] bool must_wait(std::size_t session) const { return unsettled_.contains(session); }

 private:
  enum class Stage { uncommitted, unsynced, visible, taken };
  using Unit = std::pair<std::size_t, bool>;  // A session, and whether the work is under its syncpoint.

  struct Item {
    std::string place;  // A queue, or the topic of a retained publication.
    Letter letter;
    Stage stage = Stage::uncommitted;
    Unit unit;
    int backouts = 0;
  };
  // Committed items stand in the order of their commits.
  struct State {
    std::vector<Item> queued, retained;
    std::vector<Interest> interests;
  };

  [[nodiscard]] std::vector<std::size_t> visible_on(const std::string& queue) const;
  // False if the publication must fail.
  bool offer(const Unit& unit, const Interest& interest, const std::string& topic, Letter letter);
  void finish(const Unit& unit, bool stores = false);

  State live_, stored_;
  std::set<std::size_t> unsettled_;
};

}  // namespace psgate::broker
