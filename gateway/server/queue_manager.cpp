#include "gateway/server/queue_manager.hpp"

#include "codec/result.hpp"
#include "gateway/runtime/log.hpp"

namespace psgate::gateway {
namespace {

Offload in_place(broker::Scheduler& scheduler) {
  return [&scheduler](const broker::Task& work, broker::Task done) {
    work();
    scheduler.soon(std::move(done));
  };
}

}  // namespace

QueueManager::QueueManager(broker::Scheduler& scheduler, broker::store::Store& store, const broker::Storage& storage,
                           const std::string& name, const ClientLimits& limits, Offload offload)
    : broker_(
          scheduler, storage, formats_,
          [throttle = log::Throttle()](std::string_view event, const Error& cause) mutable {
            throttle.write(log::Level::warning, fmt::format("{}: {}", event, describe(cause)));
          },
          limits.broker),
      offload_(offload ? std::move(offload) : in_place(scheduler)),
      admission_(events_, offload_),
      applications_{broker_, admission_, events_, log_, offload_, {limits.connections, limits.handles}},
      message_channels_(events_, admission_, log_, offload_, limits.timeout),
      channels_{broker_,
                events_,
                log_,
                {&server_connections_, &message_channels_},
                limits.connections,
                limits.timeout,
                Buffers(scheduler, limits.buffer_memory, limits.timeout)} {
  broker_.recover(store, name);
  message_channels_.recover();
  administration_.message_channels = &message_channels_;
  readers_.emplace(events_, command_counts_);
  delayed_delivery_.emplace(broker_);
  statistics_writer_.emplace(applications_, message_channels_);
  administration_.write_statistics = [this] { statistics_writer_->end_interval(); };
  resource_topics_.emplace(applications_);
  command_server_.emplace(administration_);
}

void QueueManager::stop(broker::Task done) {
  readers_.reset();
  delayed_delivery_.reset();
  command_server_.reset();
  resource_topics_.reset();
  administration_.write_statistics = nullptr;
  if (statistics_writer_) statistics_writer_->end_last_interval();
  statistics_writer_.reset();
  message_channels_.shut_down();
  events_.stop();
  broker_.keep_non_persistent(std::move(done));
}

}  // namespace psgate::gateway
