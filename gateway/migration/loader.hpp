// Puts copies on one queue at the target, in units of work that each record how far the copy has got.
#pragma once

#include "gateway/migration/comparison.hpp"
#include "gateway/migration/journal.hpp"

namespace psgate::gateway::migration {

// Whether a queue on which `present` was found still has all that the record says it was given.
[[nodiscard]] bool bears_out(const std::optional<std::string>& record, const Tally& present);

struct Loader {
  client::Connection& connection;
  Journal& journal;
  std::string queue, key;
  std::size_t max_uncommitted;
  // Told why a put failed, with no unit of work open. True if it has changed something, so that the put may now
  // succeed.
  std::function<Result<bool>(Reason)> make_room;
  std::function<void(std::size_t)> progress;

  // `copied` starts as what the queue has already, and is kept at what has been committed.
  [[nodiscard]] Status load(Feed& feed, Tally& copied) const;
};

}  // namespace psgate::gateway::migration
