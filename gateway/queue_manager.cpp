#include "gateway/queue_manager.hpp"

#include "gateway/errors.hpp"
#include "gateway/log.hpp"

namespace psgate::gateway {

QueueManager::QueueManager(broker::Scheduler& scheduler, broker::store::Store& store, const broker::Storage& storage,
                           const std::string& name, const ClientLimits& limits)
    : broker_(scheduler, storage, formats_,
              [throttle = log::Throttle()](std::string_view event, const broker::Refusal& cause) mutable {
                throttle.write(log::Level::warning, fmt::format("{}: {}", event, describe(error_of(cause))));
              }),
      clients_(broker_, limits) {
  broker_.recover(store, name);
  readers_.emplace(broker_);
}

}  // namespace psgate::gateway
