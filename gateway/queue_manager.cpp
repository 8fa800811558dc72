#include "gateway/queue_manager.hpp"

#include "gateway/errors.hpp"
#include "gateway/log.hpp"

namespace psgate::gateway {

QueueManager::QueueManager(broker::Scheduler& scheduler, broker::store::Store& store, broker::store::Journal& journal,
                           const std::string& name)
    : broker_(scheduler, journal, formats_, [](std::string_view event, const broker::Refusal& cause) {
        log::warning("{}: {}", event, describe(error_of(cause)));
      }) {
  broker_.recover(store, name);
  readers_.emplace(broker_);
}

}  // namespace psgate::gateway
