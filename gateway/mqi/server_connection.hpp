// The channel type SVRCONN, on which applications make MQI calls.
#pragma once

#include <set>

#include "gateway/channel/channel.hpp"
#include "gateway/mqi/applications.hpp"

namespace psgate::gateway {

class ServerConnectionType final : public ChannelType {
 public:
  explicit ServerConnectionType(Applications& applications) : applications_(applications) {}

  [[nodiscard]] bool serves(const wire::InitialData& offer, const broker::ChannelDefinition& definition) const override;
  [[nodiscard]] Status check_room(const broker::ChannelDefinition& definition, const Peer& peer) const override;
  [[nodiscard]] std::unique_ptr<Agent> make_agent(Channel& channel,
                                                  const broker::ChannelDefinition& definition) override;

 private:
  Applications& applications_;
};

// Gives each segment to its conversation, of which a shared socket has several.
class ServerConnection final : public Agent {
 public:
  ServerConnection(Applications& applications, Channel& channel, const broker::ChannelDefinition& definition);
  ~ServerConnection() override;

  void start() override;
  void stop() override;
  [[nodiscard]] bool can_take(const wire::Segment& segment) override;
  [[nodiscard]] Status on_segment(const wire::Segment& segment) override;
  [[nodiscard]] bool has_admitted_peer() const override;
  [[nodiscard]] bool awaits_rest() const override { return unfinished_calls_ > 0; }
  [[nodiscard]] bool has_been_busy() override;
  [[nodiscard]] std::size_t bytes_held() const override { return bytes_held_; }

 private:
  class Slot;

  [[nodiscard]] Slot* slot_of(const wire::Addressee& addressee);
  [[nodiscard]] Status on_socket_action(const wire::Segment& segment);
  [[nodiscard]] Status on_identity(const wire::Segment& segment, Slot& slot);
  [[nodiscard]] Status dismiss(std::uint32_t conversation, std::string_view cause);
  void drop(std::uint32_t conversation, std::string_view cause);
  // A conversation has added to the output, or has finished a call.
  void flush();
  void note_activity();
  void watch_for_idleness(broker::Duration delay);

  Applications& applications_;
  Channel& channel_;
  Peer& peer_;
  Claim claim_;  // For a conversation that makes none of its own.
  std::size_t bytes_held_ = 0, unfinished_calls_ = 0;
  bool awaits_memory_ = false, was_called_ = false;
  const broker::Duration longest_idleness_;  // DISCINT.
  broker::SteadyTime last_active_;
  broker::Timer idleness_deadline_;
  std::set<std::uint32_t> dismissed_;  // Conversations that were ended here, and may still have segments on their way.
  std::map<std::uint32_t, std::unique_ptr<Slot>> slots_;
};

}  // namespace psgate::gateway
