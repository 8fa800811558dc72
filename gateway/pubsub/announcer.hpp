// Keeps the subscribers to metatopics and to the administration stream up to date. With none, it builds nothing.
#pragma once

#include "gateway/pubsub/briefing.hpp"

namespace psgate::gateway {

// Changes are noted as they are committed, and announced in later turns. Those that come meanwhile share a message.
class Announcer {
 public:
  // `on_briefed` is called when is_briefing() no longer holds.
  Announcer(broker::Broker& broker, broker::Task on_briefed);
  Announcer(const Announcer&) = delete;
  Announcer& operator=(const Announcer&) = delete;
  ~Announcer() { broker_.on_roll_change(nullptr); }

  // Sends the watchers among the subscriptions what `only` matches of the present state, and says whether there is or
  // may be any. What is too much for one turn follows, and until then no further command may ask for a briefing.
  [[nodiscard]] Result<bool> brief(broker::Transaction& transaction,
                                   std::vector<const broker::Subscription*> subscriptions,
                                   std::optional<std::string> only = {});
  [[nodiscard]] bool is_briefing() const { return briefing_ != nullptr; }

  void announce_event(Notice event);

 private:
  struct Subject {
    std::string stream;
    Metatopic::View view;
    broker::Role role;
    std::string topic;

    friend auto operator<=>(const Subject&, const Subject&) = default;
  };
  // For each, the number from which on subscriptions are new enough to know of the change.
  using Changes = std::map<Subject, std::uint64_t>;

  void note(const broker::RollChange& change);
  void note(Subject subject, std::uint64_t known_from);
  void note_catalog();
  [[nodiscard]] bool has_room_for(std::size_t weight);
  [[nodiscard]] bool has_work() const { return briefing_ || !events_.empty() || !due_.empty() || !changed_.empty(); }
  void wake();
  void take_turn();
  void continue_briefing();
  void announce_some();
  [[nodiscard]] std::vector<const broker::Subscription*> audience(broker::Transaction& transaction,
                                                                  std::string_view stream, std::string_view name,
                                                                  std::uint64_t known_from);
  void warn_of(const Status& sent) const;

  broker::Broker& broker_;
  broker::Task on_briefed_;
  std::unique_ptr<Briefing> briefing_;
  Changes changed_, due_;  // The second is emptied before it takes over the first, so that none waits for ever.
  std::deque<Notice> events_;
  std::size_t backlog_ = 0;  // The weight of those three.
  std::vector<std::string> streams_;
  std::string parent_;
  bool is_awake_ = false, has_overflowed_ = false;
  broker::Timer pause_;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway
