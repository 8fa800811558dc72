// What each gateway says of itself and of how far it has read. It is kept in a stream, and a copy of it in the store.
#pragma once

#include "broker/broker.hpp"
#include "gateway/nats/follower.hpp"
#include "gateway/nats/topology.hpp"

namespace psgate::gateway::nats {

class Directory {
 public:
  // How far a gateway has read the publications, for good.
  struct Progress {
    std::string stream_id;
    std::uint64_t place = 0;

    friend bool operator==(const Progress&, const Progress&) = default;
    static void fields(auto& self, auto& io) { io(self.stream_id, self.place); }
  };

  Directory(broker::Broker& broker, Bus& bus, const Options& options, broker::Task on_change);

  [[nodiscard]] const Topology& topology() const { return topology_; }
  // Whether it has read all that the others have said, and nobody else has this gateway's name.
  [[nodiscard]] bool is_current() const { return is_current_ && !name_is_taken_; }
  // And the others can know of this gateway as it now is.
  [[nodiscard]] bool has_joined() const { return is_current() && own_record_heard_ == own_record_; }
  // The least that any member has read of that stream.
  [[nodiscard]] std::uint64_t read_by_all(const std::string& stream_id) const;
  [[nodiscard]] std::uint64_t place_of(const std::string& member) const;

  // The others hear of this gateway only once it has a place.
  void announce(Progress progress);
  // For a gateway that will not come back.
  void remove(const std::string& member);

 private:
  struct Other {
    Member member;
    std::size_t record_size = 0;
  };

  void attach();
  void hear(const Message& message);
  void hear_progress(const std::string& name, std::string_view record);
  // Gives the reason if the record is to be ignored.
  [[nodiscard]] std::string_view admit(Member member, std::size_t record_size);
  void report_on(const std::string& member, std::string_view problem);
  void speak();
  void rebuild();
  [[nodiscard]] Member own_member() const;

  broker::Broker& broker_;
  Bus& bus_;
  const Options& options_;
  broker::Task on_change_;
  const std::string& name_;
  Topology topology_;
  std::string own_record_, own_record_heard_, own_record_refused_;
  std::map<std::string, Other> others_;
  std::optional<Progress> own_progress_;
  std::map<std::string, Progress> progress_;
  std::set<std::string> to_remove_, reported_;
  bool is_current_ = false, name_is_taken_ = false, speaking_ = false;
  bool topology_is_stale_ = false;  // It is made once for all the records of a pull.
  Follower follower_;
  broker::Timer retry_, pause_;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway::nats
