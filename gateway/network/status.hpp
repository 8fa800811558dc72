// What message channels show to administrators and monitors.
#pragma once

#include "gateway/network/sync_records.hpp"

namespace psgate::gateway::network {

class Mca;

// These two have the values of MQ's constants.
enum class State {
  inactive = 0,
  binding = 1,
  running = 3,
  stopping = 4,
  retrying = 5,
  stopped = 6,
  requesting = 7,
  paused = 8
};
enum class Substate {
  other = 0,
  end_of_batch = 100,
  sending = 200,
  receiving = 300,
  resyncing = 500,
  heartbeating = 600,
  connecting = 1250,
  putting = 1500,
  getting = 1600
};

// The batch that is under way or in doubt. With none, its LUWID and number are those of the last.
struct Progress {
  Substate substate = Substate::other;
  std::size_t messages = 0;
  Luwid luwid{};
  std::int32_t sequence = 0;
};

// A recent and a long-term average, as MQ's monitoring gives them. Negative until there is a value.
struct Indicator {
  double recent = -1, lasting = -1;

  void add(std::int64_t value) {
    const auto sample = static_cast<double>(value);
    recent = recent < 0 ? sample : recent + (sample - recent) / 4;
    lasting = lasting < 0 ? sample : lasting + (sample - lasting) / 32;
  }
};

// Of committed batches. Times are in microseconds.
struct Traffic {
  std::int64_t messages = 0, bytes = 0, full_batches = 0, short_batches = 0, put_retries = 0;
  std::int64_t least_net_time = 0, greatest_net_time = 0, net_time = 0;  // From asking for a commit to the answer.

  [[nodiscard]] std::int64_t batches() const { return full_batches + short_batches; }
  void add(const Traffic& more);
};

// Since the connection was made.
struct Figures {
  Traffic traffic;
  broker::WallTime last_message{};
  Indicator batch_size, net_time, queue_time;
};

// For a statistics message.
struct Interval {
  std::string channel, q_mgr, address;
  broker::ChannelType type{};
  Traffic traffic;
};

// Its pointers last until the present task returns.
struct ChannelStatus {
  const broker::ChannelDefinition* definition = nullptr;
  State state = State::inactive;
  SyncRecord record;
  Progress progress;
  bool is_in_doubt = false;
  std::int32_t short_retries_left = 0, long_retries_left = 0;
  std::string last_error;
  const Mca* connection = nullptr;
};

// Of a channel with all its instances, since the gateway started.
struct Summary {
  std::string channel;
  std::size_t running = 0, backlog = 0;
  bool is_retrying = false, is_stopped = false;
  bool is_in_doubt = false;  // And not just waiting for the answer to a batch.
  Traffic traffic;
};

}  // namespace psgate::gateway::network
