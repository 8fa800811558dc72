// Copies of the last publications on the topics that somebody is watching. A watch is no subscription: it cannot make a
// publication fail, wait or count as matched.
#pragma once

#include <deque>

#include "codec/md.hpp"
#include "gateway/http/api.hpp"

namespace psgate::gateway::http {

class LiveTopics {
 public:
  struct Sighting {
    std::string topic, stream, user;
    broker::WallTime time;
    std::size_t size;
    bool retained;
    std::optional<codec::Md> md;  // Nothing if the content had left memory by the time that it was committed.
    codec::Bytes start;
  };

  struct Watch {
    std::uint64_t id;
    std::string pattern;
    broker::SteadyTime last_asked;
    std::uint64_t seen = 0;                              // Since it began,
    std::deque<std::shared_ptr<const Sighting>> latest;  // of which these are the last.
    std::size_t bytes = 0;
  };

  explicit LiveTopics(broker::Broker& broker) : broker_(broker), timer_(broker.scheduler()) {}
  LiveTopics(const LiveTopics&) = delete;
  LiveTopics& operator=(const LiveTopics&) = delete;
  ~LiveTopics() { broker_.on_publication(nullptr); }

  // Starts one if need be. It ends when nobody has asked for it for a while.
  [[nodiscard]] Result<const Watch*> watch(const std::string& pattern);

 private:
  void note(const broker::Entry& publication);
  void end_the_forgotten();

  broker::Broker& broker_;
  std::map<std::uint64_t, Watch> watches_;
  broker::PatternIndex patterns_;
  broker::Timer timer_;
};

}  // namespace psgate::gateway::http
