// Follows the stream of publications from a place that is stored with what was made of them, and trims it.
#pragma once

#include "gateway/nats/directory.hpp"
#include "gateway/nats/importer.hpp"
#include "gateway/nats/interest.hpp"
#include "gateway/nats/streams.hpp"

namespace psgate::gateway::nats {

class Reader {
 public:
  Reader(broker::Broker& broker, Bus& bus, const Options& options, Directory& directory);

  void on_topology();
  [[nodiscard]] const std::vector<std::string>& filters() const { return interest_.filters(); }
  [[nodiscard]] std::uint64_t backlog() const { return follower_.backlog(); }

 private:
  struct Place {
    std::string stream_id;
    std::uint64_t taken = 0;
    std::uint64_t resume_after = 0;  // Lower, while the first pieces of a long record are only in memory.

    static void fields(auto& self, auto& io) { io(self.stream_id, self.taken, self.resume_after); }
  };

  void restart(broker::Duration delay);
  void attach();
  // False if it is too soon to believe the stream.
  [[nodiscard]] bool settle_place(const StreamState& stream);
  [[nodiscard]] bool take(const Message& message, std::uint64_t sequence);
  void advance(std::uint64_t sequence);
  void keep_house();

  broker::Broker& broker_;
  Bus& bus_;
  const Options& options_;
  Directory& directory_;
  std::optional<Place> place_;
  std::uint64_t trimmed_to_ = 0;
  int doubts_ = 0, rounds_ = 0;
  bool attaching_ = false;
  Importer importer_;
  Follower follower_;
  broker::Timer restart_, housekeeping_;
  Interest interest_;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway::nats
