#include "gateway/monitoring/statistics_records.hpp"

#include "broker/objects/attributes.hpp"

namespace psgate::gateway::monitoring {
namespace {

using broker::Pair;
using broker::QueueCounts;
using broker::rise;
using codec::PcfParameter;
using codec::PcfType;

// One that would not fit 32 bits stays at the greatest that does.
PcfParameter narrow(PcfParameter parameter) {
  for (std::int64_t& value : parameter.integers) value = std::min<std::int64_t>(value, INT32_MAX);
  return parameter;
}

template <std::size_t Size>
PcfParameter wide_list(std::int32_t id, const std::array<std::uint64_t, Size>& values) {
  return {.type = PcfType::integer64_list, .id = id, .integers = {values.begin(), values.end()}};
}

template <std::size_t Size>
PcfParameter list(std::int32_t id, const std::array<std::uint64_t, Size>& values) {
  return {.type = PcfType::integer_list, .id = id, .integers = {values.begin(), values.end()}};
}

PcfParameter count(std::int32_t id, std::uint64_t value) {
  return {.id = id, .integers = {static_cast<std::int64_t>(value)}};
}

Pair without(const Pair& all, const Pair& some) { return {{rise(some[0], all[0]), rise(some[1], all[1])}}; }

// Two readings of one table give the parameters for the time between them.
void add_rises(Parameters& to, const Parameters& before, Parameters now) {
  for (std::size_t row = 0; row < now.size(); ++row) {
    std::vector<std::int64_t>& values = now[row].integers;
    for (std::size_t at = 0; at < values.size(); ++at) {
      values[at] = std::max<std::int64_t>(values[at] - before[row].integers[at], 0);
    }
    to.push_back(now[row].type == PcfType::integer64_list ? std::move(now[row]) : narrow(std::move(now[row])));
  }
}

// clang-format off
Parameters reading_of(const QueueCounts& it) {
  return {
      list(735, without(it.put.messages, it.put1s)),  // MQIAMO_PUTS
      count(754, it.failed_puts),                     // MQIAMO_PUTS_FAILED
      list(734, it.put1s),                            // MQIAMO_PUT1S
      count(755, it.failed_put1s),                    // MQIAMO_PUT1S_FAILED
      wide_list(748, it.put.bytes),                   // MQIAMO64_PUT_BYTES
      list(722, it.got.messages),                     // MQIAMO_GETS
      wide_list(747, it.got.bytes),                   // MQIAMO64_GET_BYTES
      count(725, it.failed_gets),                     // MQIAMO_GETS_FAILED
      list(705, it.browsed.messages),                 // MQIAMO_BROWSES
      wide_list(745, it.browsed.bytes),               // MQIAMO64_BROWSE_BYTES
      count(708, it.failed_browses),                  // MQIAMO_BROWSES_FAILED
      count(759, 0),                                  // MQIAMO_MSGS_NOT_QUEUED: here, every message is queued.
      count(758, it.expired),                         // MQIAMO_MSGS_EXPIRED
      count(760, it.purged),                          // MQIAMO_MSGS_PURGED
  };
}

Parameters reading_of(const Totals& totals) {
  const CallCounts& it = totals.calls;
  const CallCounts::Puts &queues = it.to_queues, &topics = it.to_topics;
  return {
      count(712, it.connects),                                    // MQIAMO_CONNS
      count(749, it.failed_connects),                             // MQIAMO_CONNS_FAILED
      list<3>(714, {it.disconnects, it.broken, 0}),               // MQIAMO_DISCS
      list(733, it.opens.done),                                   // MQIAMO_OPENS
      list(751, it.opens.failed),                                 // MQIAMO_OPENS_FAILED
      list(709, it.closes.done),                                  // MQIAMO_CLOSES
      list(757, it.closes.failed),                                // MQIAMO_CLOSES_FAILED
      list(727, it.inquiries.done),                               // MQIAMO_INQS
      list(752, it.inquiries.failed),                             // MQIAMO_INQS_FAILED
      list(744, it.sets.done),                                    // MQIAMO_SETS
      list(753, it.sets.failed),                                  // MQIAMO_SETS_FAILED
      list(735, without(queues.all.messages, queues.put1s)),      // MQIAMO_PUTS
      count(754, queues.failed),                                  // MQIAMO_PUTS_FAILED
      list(734, queues.put1s),                                    // MQIAMO_PUT1S
      count(755, queues.failed_put1s),                            // MQIAMO_PUT1S_FAILED
      wide_list(748, queues.all.bytes),                           // MQIAMO64_PUT_BYTES
      list(722, it.got.messages),                                 // MQIAMO_GETS
      wide_list(747, it.got.bytes),                               // MQIAMO64_GET_BYTES
      count(725, it.failed_gets),                                 // MQIAMO_GETS_FAILED
      list(705, it.browsed.messages),                             // MQIAMO_BROWSES
      wide_list(745, it.browsed.bytes),                           // MQIAMO64_BROWSE_BYTES
      count(708, it.failed_browses),                              // MQIAMO_BROWSES_FAILED
      count(710, it.commits),                                     // MQIAMO_COMMITS
      count(711, it.failed_commits),                              // MQIAMO_COMMITS_FAILED
      count(704, it.backouts),                                    // MQIAMO_BACKOUTS
      count(758, totals.broker.expired),                          // MQIAMO_MSGS_EXPIRED
      count(760, totals.broker.purged),                           // MQIAMO_MSGS_PURGED
      list(764, it.durable.opened),                               // MQIAMO_SUBS_DUR
      list(765, it.non_durable.opened),                           // MQIAMO_SUBS_NDUR
      count(766, it.failed_subscribes),                           // MQIAMO_SUBS_FAILED
      list(786, it.durable.closed),                               // MQIAMO_UNSUBS_DUR
      list(787, it.non_durable.closed),                           // MQIAMO_UNSUBS_NDUR
      count(788, it.failed_unsubscribes),                         // MQIAMO_UNSUBS_FAILED
      count(767, it.requests),                                    // MQIAMO_SUBRQS
      count(768, it.failed_requests),                             // MQIAMO_SUBRQS_FAILED
      count(773, it.status_calls),                                // MQIAMO_STATS
      list(779, without(topics.all.messages, topics.put1s)),      // MQIAMO_TOPIC_PUTS
      count(780, topics.failed),                                  // MQIAMO_TOPIC_PUTS_FAILED
      list(781, topics.put1s),                                    // MQIAMO_TOPIC_PUT1S
      count(782, topics.failed_put1s),                            // MQIAMO_TOPIC_PUT1S_FAILED
      wide_list(783, topics.all.bytes),                           // MQIAMO64_TOPIC_PUT_BYTES
      list(784, totals.broker.delivered.messages),                // MQIAMO_PUBLISH_MSG_COUNT
      wide_list(785, totals.broker.delivered.bytes),              // MQIAMO64_PUBLISH_MSG_BYTES
  };
}
// clang-format on

Parameters opening(const broker::Broker& broker, Period period) {
  const broker::QueueManagerDefinition& q_mgr = broker.catalog().queue_manager();
  const broker::Value level = broker::find_attribute(broker::Kind::queue_manager, "CMDLEVEL")->get(q_mgr);
  return {
      object_name(2015, q_mgr.name),                                         // MQCA_Q_MGR_NAME
      text(2711, broker::date_of(period.start)),                             // MQCAMO_START_DATE
      text(2712, broker::time_of(period.start)),                             // MQCAMO_START_TIME
      text(2707, broker::date_of(period.end)),                               // MQCAMO_END_DATE
      text(2708, broker::time_of(period.end)),                               // MQCAMO_END_TIME
      count(31, static_cast<std::uint64_t>(std::get<std::int64_t>(level))),  // MQIA_COMMAND_LEVEL
  };
}

}  // namespace

Parameters mqi_statistics(const broker::Broker& broker, Period period, const Totals& before, const Totals& now) {
  Parameters all = opening(broker, period);
  all.push_back(count(713, now.calls.peak_for_statistics));  // MQIAMO_CONNS_MAX
  add_rises(all, reading_of(before), reading_of(now));
  return all;
}

PcfParameter queue_group(const broker::Queue& queue, const broker::QueueActivity::Interval& interval) {
  const broker::QueueDefinition& definition = queue.definition();
  const QueueCounts &before = interval.before, &now = queue.activity.counts();
  Pair average = without(now.waited_ms, before.waited_ms);
  const Pair timed = without(now.timed, before.timed);
  for (std::size_t at = 0; at < average.size(); ++at) average[at] = timed[at] == 0 ? 0 : average[at] * 1000 / timed[at];
  Parameters members{
      object_name(2016, queue.name()),                            // MQCA_Q_NAME
      text(2004, broker::date_of(definition.created), 12),        // MQCA_CREATION_DATE
      text(2005, broker::time_of(definition.created), 8),         // MQCA_CREATION_TIME
      count(20, static_cast<std::uint64_t>(definition.type)),     // MQIA_Q_TYPE
      count(7, static_cast<std::uint64_t>(definition.lifetime)),  // MQIA_DEFINITION_TYPE
      count(740, interval.depth.least),                           // MQIAMO_Q_MIN_DEPTH
      count(739, interval.depth.greatest),                        // MQIAMO_Q_MAX_DEPTH
      wide_list(703, average),                                    // MQIAMO64_AVG_Q_TIME
  };
  add_rises(members, reading_of(before), reading_of(now));
  return group(8011, std::move(members));  // MQGACF_Q_STATISTICS_DATA
}

PcfParameter channel_group(const network::Interval& interval) {
  const network::Traffic& it = interval.traffic;
  const auto figure = [](std::int32_t id, std::int64_t value) { return narrow({.id = id, .integers = {value}}); };
  const auto wide = [](std::int32_t id, std::int64_t value) {
    return PcfParameter{.type = PcfType::integer64, .id = id, .integers = {value}};
  };
  Parameters members{
      text(3501, interval.channel, 20),                        // MQCACH_CHANNEL_NAME
      figure(1511, static_cast<std::int64_t>(interval.type)),  // MQIACH_CHANNEL_TYPE
      object_name(2017, interval.q_mgr),                       // MQCA_REMOTE_Q_MGR_NAME
      text(3506, interval.address, 264),                       // MQCACH_CONNECTION_NAME
      figure(728, it.messages),                                // MQIAMO_MSGS
      wide(746, it.bytes),                                     // MQIAMO64_BYTES
      figure(731, it.least_net_time),                          // MQIAMO_NET_TIME_MIN
      figure(729, it.net_time / it.batches()),                 // MQIAMO_NET_TIME_AVG
      figure(730, it.greatest_net_time),                       // MQIAMO_NET_TIME_MAX
      figure(719, 0),                                          // MQIAMO_EXIT_TIME_MIN: no exit ever runs.
      figure(717, 0),                                          // MQIAMO_EXIT_TIME_AVG
      figure(718, 0),                                          // MQIAMO_EXIT_TIME_MAX
      figure(720, it.full_batches),                            // MQIAMO_FULL_BATCHES
      figure(726, it.short_batches),                           // MQIAMO_INCOMPLETE_BATCHES
      figure(702, it.messages / it.batches()),                 // MQIAMO_AVG_BATCH_SIZE
      figure(738, it.put_retries),                             // MQIAMO_PUT_RETRIES
  };
  return group(8012, std::move(members));  // MQGACF_CHL_STATISTICS_DATA
}

Parameters object_statistics(const broker::Broker& broker, Period period, Parameters groups) {
  Parameters all = opening(broker, period);
  all.push_back(count(732, groups.size()));  // MQIAMO_OBJECT_COUNT
  std::ranges::move(groups, std::back_inserter(all));
  return all;
}

}  // namespace psgate::gateway::monitoring
