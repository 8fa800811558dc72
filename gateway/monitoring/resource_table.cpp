#include "gateway/monitoring/resource_table.hpp"

#include <cmath>
#include <numeric>

namespace psgate::gateway::monitoring {
namespace {

using broker::rise;

std::uint64_t sum(const CallCounts::ByType& counts) {
  return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

// In hundredths of a percent.
Figure share(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? Figure() : std::min(part, whole) * 10'000 / whole;
}

Figure share_of_time(const Host& before, const Host& now, std::uint64_t Host::* part) {
  return share(rise(before.*part, now.*part), rise(before.all_time, now.all_time));
}

Figure load_average(const Host& host, std::size_t which) {
  return static_cast<std::uint64_t>(std::llround(host.load.at(which) * 100));
}

Figure in_megabytes(std::uint64_t bytes) { return bytes == 0 ? Figure() : bytes >> 20; }

Figure average_wait(const QueueReading& before, const QueueReading& now) {
  const std::uint64_t timed = rise(before.timed.sum(), now.timed.sum());
  return timed == 0 ? 0 : rise(before.waited_ms.sum(), now.waited_ms.sum()) * 1000 / timed;
}

// clang-format off
#define VALUE(id, unit, description, expression) \
  {id, Unit::unit, description, []([[maybe_unused]] const Reading& before, const Reading& now) -> Figure { return expression; }}
// How far an expression of `it` has risen.
#define DELTA(id, description, expression) \
  {id, Unit::delta, description, [](const Reading& before, const Reading& now) -> Figure { \
     const auto of = [](const Reading& it) -> std::uint64_t { return expression; }; \
     return rise(of(before), of(now)); }}

ResourceClass<GatewayReading> cpu_class() {
  using Reading = GatewayReading;
  return {0, "CPU", "Platform central processing units", {
      {0, "SystemSummary", "CPU performance - platform wide", {
          VALUE(0, percent,    "User CPU time percentage",          share_of_time(before.host, now.host, &Host::user_time)),
          VALUE(1, percent,    "System CPU time percentage",        share_of_time(before.host, now.host, &Host::system_time)),
          VALUE(2, hundredths, "CPU load - one minute average",     load_average(now.host, 0)),
          VALUE(3, hundredths, "CPU load - five minute average",    load_average(now.host, 1)),
          VALUE(4, hundredths, "CPU load - fifteen minute average", load_average(now.host, 2)),
          VALUE(5, percent,    "RAM free percentage",               share(now.host.available_memory, now.host.memory)),
          VALUE(6, megabytes,  "RAM total bytes",                   in_megabytes(now.host.memory))}},
      {1, "QMgrSummary", "CPU performance - running queue manager", {
          VALUE(0, percent,   "User CPU time - percentage estimate for queue manager",   share_of_time(before.host, now.host, &Host::own_user_time)),
          VALUE(1, percent,   "System CPU time - percentage estimate for queue manager", share_of_time(before.host, now.host, &Host::own_system_time)),
          VALUE(2, megabytes, "RAM total bytes - estimate for queue manager",            in_megabytes(now.host.own_memory))}}}};
}

ResourceClass<GatewayReading> disk_class() {
  using Reading = GatewayReading;
  return {1, "DISK", "Platform persistent data stores", {
      {1, "QMgrSummary", "Disk usage - running queue managers", {
          VALUE(0, megabytes, "Queue Manager file system - bytes in use", in_megabytes(now.host.disk - now.host.free_disk)),
          VALUE(1, percent,   "Queue Manager file system - free space",   share(now.host.available_disk, now.host.disk))}}}};
}

ResourceClass<GatewayReading> mqi_class() {
  using Reading = GatewayReading;
  using enum CallCounts::Subscribing;
  using enum CallCounts::Unsubscribing;
  return {2, "STATMQI", "API usage statistics", {
      {0, "CONNDISC", "MQCONN and MQDISC", {
          DELTA(0, "MQCONN/MQCONNX count",        it.calls.connects),
          DELTA(1, "Failed MQCONN/MQCONNX count", it.calls.failed_connects),
          VALUE(2, gauge, "Concurrent connections - high water mark", now.calls.peak_for_topics),
          DELTA(3, "MQDISC count",                it.calls.disconnects + it.calls.broken)}},
      {1, "OPENCLOSE", "MQOPEN and MQCLOSE", {
          DELTA(0, "MQOPEN count",         sum(it.calls.opens.done)),
          DELTA(1, "Failed MQOPEN count",  sum(it.calls.opens.failed)),
          DELTA(2, "MQCLOSE count",        sum(it.calls.closes.done)),
          DELTA(3, "Failed MQCLOSE count", sum(it.calls.closes.failed))}},
      {2, "INQSET", "MQINQ and MQSET", {
          DELTA(0, "MQINQ count",        sum(it.calls.inquiries.done)),
          DELTA(1, "Failed MQINQ count", sum(it.calls.inquiries.failed)),
          DELTA(2, "MQSET count",        sum(it.calls.sets.done)),
          DELTA(3, "Failed MQSET count", sum(it.calls.sets.failed))}},
      {3, "PUT", "MQPUT", {
          DELTA(0,  "Interval total MQPUT/MQPUT1 count",        it.calls.to_queues.all.messages.sum()),
          DELTA(1,  "Interval total MQPUT/MQPUT1 byte count",   it.calls.to_queues.all.bytes.sum()),
          DELTA(2,  "Non-persistent message MQPUT count",       it.calls.to_queues.all.messages[0] - it.calls.to_queues.put1s[0]),
          DELTA(3,  "Persistent message MQPUT count",           it.calls.to_queues.all.messages[1] - it.calls.to_queues.put1s[1]),
          DELTA(4,  "Failed MQPUT count",                       it.calls.to_queues.failed),
          DELTA(5,  "Non-persistent message MQPUT1 count",      it.calls.to_queues.put1s[0]),
          DELTA(6,  "Persistent message MQPUT1 count",          it.calls.to_queues.put1s[1]),
          DELTA(7,  "Failed MQPUT1 count",                      it.calls.to_queues.failed_put1s),
          DELTA(8,  "Put non-persistent messages - byte count", it.calls.to_queues.all.bytes[0]),
          DELTA(9,  "Put persistent messages - byte count",     it.calls.to_queues.all.bytes[1]),
          DELTA(10, "MQSTAT count",                             it.calls.status_calls)}},
      {4, "GET", "MQGET", {
          DELTA(0,  "Interval total destructive get- count",          it.calls.got.messages.sum()),
          DELTA(1,  "Interval total destructive get - byte count",    it.calls.got.bytes.sum()),
          DELTA(2,  "Non-persistent message destructive get - count", it.calls.got.messages[0]),
          DELTA(3,  "Persistent message destructive get - count",     it.calls.got.messages[1]),
          DELTA(4,  "Failed MQGET - count",                           it.calls.failed_gets),
          DELTA(5,  "Got non-persistent messages - byte count",       it.calls.got.bytes[0]),
          DELTA(6,  "Got persistent messages - byte count",           it.calls.got.bytes[1]),
          DELTA(7,  "Non-persistent message browse - count",          it.calls.browsed.messages[0]),
          DELTA(8,  "Persistent message browse - count",              it.calls.browsed.messages[1]),
          DELTA(9,  "Failed browse count",                            it.calls.failed_browses),
          DELTA(10, "Non-persistent message browse - byte count",     it.calls.browsed.bytes[0]),
          DELTA(11, "Persistent message browse - byte count",         it.calls.browsed.bytes[1]),
          DELTA(12, "Expired message count",                          it.broker.expired),
          DELTA(13, "Purged queue count",                             it.broker.purges)}},
      {5, "SYNCPOINT", "Commit and rollback", {
          DELTA(0, "Commit count",   it.calls.commits),
          DELTA(2, "Rollback count", it.calls.backouts)}},
      {6, "SUBSCRIBE", "Subscribe", {
          DELTA(0,  "Create durable subscription count",             it.calls.durable.opened[created]),
          DELTA(1,  "Alter durable subscription count",              it.calls.durable.opened[altered]),
          DELTA(2,  "Resume durable subscription count",             it.calls.durable.opened[resumed]),
          DELTA(3,  "Create non-durable subscription count",         it.calls.non_durable.opened[created]),
          DELTA(6,  "Failed create/alter/resume subscription count", it.calls.failed_subscribes),
          DELTA(7,  "Delete durable subscription count",             it.calls.durable.closed[removed]),
          DELTA(8,  "Delete non-durable subscription count",         it.calls.non_durable.closed[removed]),
          DELTA(9,  "Subscription delete failure count",             it.calls.failed_unsubscribes),
          DELTA(10, "MQSUBRQ count",                                 it.calls.requests),
          DELTA(11, "Failed MQSUBRQ count",                          it.calls.failed_requests)}},
      {7, "PUBLISH", "Publish", {
          DELTA(0, "Topic MQPUT/MQPUT1 interval total",         it.calls.to_topics.all.messages.sum()),
          DELTA(1, "Interval total topic bytes put",            it.calls.to_topics.all.bytes.sum()),
          DELTA(2, "Published to subscribers - message count",  it.broker.delivered.messages.sum()),
          DELTA(3, "Published to subscribers - byte count",     it.broker.delivered.bytes.sum()),
          DELTA(4, "Non-persistent - topic MQPUT/MQPUT1 count", it.calls.to_topics.all.messages[0]),
          DELTA(5, "Persistent - topic MQPUT/MQPUT1 count",     it.calls.to_topics.all.messages[1]),
          DELTA(6, "Failed topic MQPUT/MQPUT1 count",           it.calls.to_topics.failed + it.calls.to_topics.failed_put1s)}}}};
}

ResourceClass<QueueReading> make_queue_class() {
  using Reading = QueueReading;
  return {3, "STATQ", "API per-queue usage statistics", {
      {0, "OPENCLOSE", "MQOPEN and MQCLOSE", {
          DELTA(0, "MQOPEN count",  it.opens),
          DELTA(1, "MQCLOSE count", it.closes)}},
      {1, "INQSET", "MQINQ and MQSET", {
          DELTA(0, "MQINQ count", it.inquiries),
          DELTA(1, "MQSET count", it.sets)}},
      {2, "PUT", "MQPUT and MQPUT1", {
          DELTA(0,  "MQPUT/MQPUT1 count",                  it.put.messages.sum()),
          DELTA(1,  "MQPUT byte count",                    it.put.bytes.sum()),
          DELTA(2,  "MQPUT non-persistent message count",  rise(it.put1s[0], it.put.messages[0])),
          DELTA(3,  "MQPUT persistent message count",      rise(it.put1s[1], it.put.messages[1])),
          DELTA(4,  "MQPUT1 non-persistent message count", it.put1s[0]),
          DELTA(5,  "MQPUT1 persistent message count",     it.put1s[1]),
          DELTA(6,  "non-persistent byte count",           it.put.bytes[0]),
          DELTA(7,  "persistent byte count",               it.put.bytes[1]),
          DELTA(11, "rolled back MQPUT count",             it.backed_out_puts)}},
      {3, "GET", "MQGET", {
          DELTA(0,  "MQGET count",                                        it.got.messages.sum()),
          DELTA(1,  "MQGET byte count",                                   it.got.bytes.sum()),
          DELTA(2,  "destructive MQGET non-persistent message count",     it.got.messages[0]),
          DELTA(3,  "destructive MQGET persistent message count",         it.got.messages[1]),
          DELTA(4,  "destructive MQGET non-persistent byte count",        it.got.bytes[0]),
          DELTA(5,  "destructive MQGET persistent byte count",            it.got.bytes[1]),
          DELTA(6,  "MQGET browse non-persistent message count",          it.browsed.messages[0]),
          DELTA(7,  "MQGET browse persistent message count",              it.browsed.messages[1]),
          DELTA(8,  "MQGET browse non-persistent byte count",             it.browsed.bytes[0]),
          DELTA(9,  "MQGET browse persistent byte count",                 it.browsed.bytes[1]),
          DELTA(10, "destructive MQGET fails",                            it.failed_gets),
          DELTA(11, "destructive MQGET fails with MQRC_NO_MSG_AVAILABLE", it.empty_gets),
          DELTA(13, "MQGET browse fails",                                 it.failed_browses),
          DELTA(14, "MQGET browse fails with MQRC_NO_MSG_AVAILABLE",      it.empty_browses),
          DELTA(16, "rolled back MQGET count",                            it.backed_out_gets)}},
      {4, "GENERAL", "General queue metrics", {
          DELTA(0, "messages expired",   it.expired),
          DELTA(1, "queue purged count", it.purges),
          VALUE(2, microseconds, "average queue time", average_wait(before, now)),
          VALUE(3, gauge,        "Queue depth",        now.depth),
          VALUE(4, gauge,        "open input count",   static_cast<std::uint64_t>(now.input_handles)),
          VALUE(5, gauge,        "open output count",  static_cast<std::uint64_t>(now.output_handles))}}}};
}

#undef DELTA
#undef VALUE
// clang-format on

}  // namespace

const std::vector<ResourceClass<GatewayReading>>& gateway_classes() {
  static const std::vector classes{cpu_class(), disk_class(), mqi_class()};
  return classes;
}

const ResourceClass<QueueReading>& queue_class() {
  static const ResourceClass<QueueReading> one = make_queue_class();
  return one;
}

}  // namespace psgate::gateway::monitoring
