#include "gateway/monitoring/statistics_writer.hpp"

namespace psgate::gateway::monitoring {

StatisticsWriter::StatisticsWriter(Applications& applications, network::MessageChannels& channels)
    : applications_(applications),
      channels_(channels),
      broker_(applications.broker),
      switches_(switches_now()),
      ended_{.end = broker_.scheduler().now()},
      round_(broker_),
      timer_(broker_.scheduler()) {
  timer_.start(std::chrono::seconds(switches_.seconds), [this] { end_interval(); });
  broker_.on_catalog_change(lifeline_.guard([this] {
    if (switches_ != switches_now()) end_interval();
  }));
}

StatisticsWriter::Switches StatisticsWriter::switches_now() const {
  const broker::QueueManagerDefinition& q_mgr = broker_.catalog().queue_manager();
  return {q_mgr.mqi_statistics, q_mgr.queue_statistics, q_mgr.statistics_seconds};
}

void StatisticsWriter::end_interval() {
  ends_again_ = round_.is_under_way();
  if (ends_again_) return;
  const Switches were = std::exchange(switches_, switches_now());
  ended_ = {ended_.end, broker_.scheduler().now()};
  timer_.start(std::chrono::seconds(switches_.seconds), [this] { end_interval(); });
  write_mqi(were.mqi);
  write_channels();
  messages_ = 0;
  round_.start(
      broker_.catalog().names_starting(broker::Kind::queue, {}),
      [this, were](const broker::Queue& queue) { visit(queue, were.queues); },
      [this] {
        if (!groups_.empty()) write_queues(true);
        if (ends_again_) end_interval();
      });
}

void StatisticsWriter::end_last_interval() {
  round_.finish();
  // A command that only opens the data folder must not leave statistics of nothing in it.
  if (applications_.calls.connects == 0 && !channels_.has_intervals()) return;
  end_interval();
  round_.finish();
}

void StatisticsWriter::write_mqi(bool is_wanted) {
  const Totals now{applications_.calls, broker_.statistics()};
  applications_.calls.peak_for_statistics = applications_.all.size();
  const Totals before = std::exchange(before_, now);
  if (!is_wanted) return;
  put(broker_, {.command = mqi_statistics_command, .parameters = mqi_statistics(broker_, ended_, before, now)},
      broker::names::statistics_queue);
}

void StatisticsWriter::visit(const broker::Queue& queue, broker::Monitoring of_q_mgr) {
  // MQ has up to 100, which overflow the 32 KiB that mq_prometheus reads into.
  constexpr std::size_t most_groups = 50;
  const auto is_on = [&](broker::Monitoring setting) {
    return in_effect(queue.definition().statistics, setting) != broker::Monitoring::off;
  };
  if (!is_on(of_q_mgr) && !is_on(switches_.queues)) return;
  const auto interval = queue.activity.take_interval(queue.depth());
  if (!is_on(of_q_mgr) || interval.before == queue.activity.counts()) return;
  codec::PcfParameter next = queue_group(queue, interval);
  if (groups_.size() == most_groups) write_queues(false);
  groups_.push_back(std::move(next));
}

void StatisticsWriter::write_channels() {
  constexpr std::size_t most_groups = 40;  // As for queues.
  const std::vector<network::Interval> all = channels_.take_intervals();
  std::int32_t messages = 0;
  Parameters groups;
  for (const network::Interval& interval : all) {
    groups.push_back(channel_group(interval));
    const bool is_last = &interval == &all.back();
    if (!is_last && groups.size() < most_groups) continue;
    put(broker_,
        {channel_statistics_command, ++messages, is_last,
         object_statistics(broker_, ended_, std::exchange(groups, {}))},
        broker::names::statistics_queue);
  }
}

void StatisticsWriter::write_queues(bool is_last) {
  put(broker_,
      {queue_statistics_command, ++messages_, is_last, object_statistics(broker_, ended_, std::exchange(groups_, {}))},
      broker::names::statistics_queue);
}

}  // namespace psgate::gateway::monitoring
