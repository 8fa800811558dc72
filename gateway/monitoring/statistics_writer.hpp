// Writes what STATMQI, STATQ and STATCHL ask for to SYSTEM.ADMIN.STATISTICS.QUEUE, every STATINT seconds.
#pragma once

#include "gateway/monitoring/queue_round.hpp"
#include "gateway/monitoring/statistics_records.hpp"
#include "gateway/mqi/applications.hpp"
#include "gateway/network/message_channels.hpp"

namespace psgate::gateway::monitoring {

class StatisticsWriter {
 public:
  StatisticsWriter(Applications& applications, network::MessageChannels& channels);

  // Writes the messages for the interval so far, and begins the next.
  void end_interval();
  // The same as the gateway stops, all in this task.
  void end_last_interval();

 private:
  struct Switches {
    bool mqi;
    broker::Monitoring queues;
    std::int32_t seconds;

    friend bool operator==(const Switches&, const Switches&) = default;
  };

  [[nodiscard]] Switches switches_now() const;
  void write_mqi(bool is_wanted);
  void visit(const broker::Queue& queue, broker::Monitoring of_q_mgr);
  void write_queues(bool is_last);
  void write_channels();

  Applications& applications_;
  network::MessageChannels& channels_;
  broker::Broker& broker_;
  Switches switches_;  // As they stood when the interval began.
  Period ended_;
  Totals before_;
  QueueRound round_;
  Parameters groups_;  // Not yet written.
  std::int32_t messages_ = 0;
  bool ends_again_ = false;  // Once the round is over.
  broker::Timer timer_;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway::monitoring
