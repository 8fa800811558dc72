#include "gateway/network/status.hpp"

#include "gateway/network/mca.hpp"
#include "gateway/network/message_channels.hpp"

namespace psgate::gateway::network {

void Traffic::add(const Traffic& more) {
  least_net_time = batches() == 0 ? more.least_net_time : std::min(least_net_time, more.least_net_time);
  greatest_net_time = std::max(greatest_net_time, more.greatest_net_time);
  for (const auto sum : {&Traffic::messages, &Traffic::bytes, &Traffic::full_batches, &Traffic::short_batches,
                         &Traffic::put_retries, &Traffic::net_time}) {
    this->*sum += more.*sum;
  }
}

ChannelStatus MessageChannels::status_with(const Definition& channel, SyncRecord record) const {
  const Standing* standing = find_standing(channel.name);
  ChannelStatus status{.definition = &channel,
                       .state = records_of(channel).is_stopped() ? State::stopped : State::inactive,
                       .progress = {.luwid = record.luwid, .sequence = record.sequence},
                       .is_in_doubt = record.is_in_doubt(),
                       .short_retries_left = channel.short_retries,
                       .long_retries_left = channel.long_retries};
  if (record.is_in_doubt()) {
    status.progress = {Substate::other, record.doubt.entries.size(), record.doubt.luwid, record.doubt.sequence};
  }
  status.record = std::move(record);
  if (standing == nullptr) return status;
  status.last_error = standing->last_error;
  status.short_retries_left = std::max(channel.short_retries - standing->short_retries, 0);
  status.long_retries_left = std::max(channel.long_retries - standing->long_retries, 0);
  if (standing->retry.running()) status.state = State::retrying;
  if (standing->call != 0) {
    status.state = channel.sends() ? State::binding : State::requesting;
    status.progress.substate = Substate::connecting;
  }
  return status;
}

std::vector<ChannelStatus> MessageChannels::current_status(const Definition& channel) const {
  const SyncRecords records = records_of(channel);
  std::vector<ChannelStatus> all;
  const Standing* standing = find_standing(channel.name);
  for (const Mca* mca : standing != nullptr ? standing->instances : std::vector<Mca*>()) {
    ChannelStatus& status = all.emplace_back(status_with(channel, records.with(mca->terms().q_mgr)));
    status.connection = mca;
    mca->describe(status);
  }
  if (!all.empty()) return all;
  ChannelStatus status = status_with(channel, records.with());
  // A receiving end never retries, so nothing else would show that it has failed.
  const bool has_failed = !channel.sends() && !status.last_error.empty();
  if (status.state != State::inactive || status.is_in_doubt || has_failed) all.push_back(std::move(status));
  return all;
}

std::vector<ChannelStatus> MessageChannels::saved_status(const Definition& channel) const {
  std::vector<ChannelStatus> all;
  const Standing* standing = find_standing(channel.name);
  for (SyncRecord& record : records_of(channel).all()) {
    const Mca* mca = standing != nullptr ? standing->instance_with(record.q_mgr) : nullptr;
    all.push_back(status_with(channel, std::move(record)));
    if (mca != nullptr) all.back().state = mca->state();
  }
  return all;
}

Summary MessageChannels::summary_of(const Definition& channel) const {
  Summary summary{.channel = channel.name, .is_stopped = records_of(channel).is_stopped()};
  if (const broker::QueueView queue = broker_.catalog().queue(channel.transmission_queue))
    summary.backlog = queue->depth();
  const Standing* standing = find_standing(channel.name);
  if (standing == nullptr) return summary;
  summary.running = static_cast<std::size_t>(std::ranges::count_if(standing->instances, &Mca::has_begun));
  summary.is_retrying =
      summary.running == 0 && standing->short_retries + standing->long_retries > 0 && records_of(channel).orders().runs;
  summary.is_in_doubt = summary.running == 0 && standing->batch && standing->batch->is_in_doubt();
  summary.traffic = standing->traffic;
  return summary;
}

void MessageChannels::count(const Mca& mca, const Traffic& batch) {
  const Definition& channel = mca.definition();
  standing_of(channel.name).traffic.add(batch);
  const Definition* as_it_is = find(channel.name);
  if (in_effect(as_it_is->statistics, broker_.catalog().queue_manager().channel_statistics) ==
      broker::Monitoring::off) {
    return;
  }
  const std::string& q_mgr = mca.terms().q_mgr;
  intervals_.try_emplace({channel.name, q_mgr}, Interval{channel.name, q_mgr, mca.address(), channel.type})
      .first->second.traffic.add(batch);
}

std::vector<Interval> MessageChannels::take_intervals() {
  std::vector<Interval> all;
  for (auto& [key, interval] : std::exchange(intervals_, {})) all.push_back(std::move(interval));
  return all;
}

}  // namespace psgate::gateway::network
