#include "gateway/queue_manager.hpp"

#include "gateway/errors.hpp"
#include "gateway/log.hpp"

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
          [throttle = log::Throttle()](std::string_view event, const broker::Refusal& cause) mutable {
            throttle.write(log::Level::warning, fmt::format("{}: {}", event, describe(error_of(cause))));
          },
          limits.pubsub),
      clients_(broker_, limits, offload ? std::move(offload) : in_place(scheduler)) {
  broker_.recover(store, name);
  readers_.emplace(broker_);
  command_server_.emplace(clients_);
}

void QueueManager::stop(broker::Task done) {
  readers_.reset();
  command_server_.reset();
  broker_.keep_non_persistent(std::move(done));
}

}  // namespace psgate::gateway
