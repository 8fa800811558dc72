#include "broker/xa/branch.hpp"

#include "broker/core.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {

Branch::Branch(Core& core, std::uint64_t number, Xid xid, std::string user, WallTime started)
    : number(number),
      xid(std::move(xid)),
      user(std::move(user)),
      started(started),
      unit(std::make_unique<UnitOfWork>(core)),
      abandonment(core.scheduler) {}

// Only the end of the process finds work in it, and that is the store's to keep.
Branch::~Branch() { unit->abandon(); }

Branch::Work Branch::work() const {
  Work work = state == State::prepared ? shared_work : Work();
  for (const Step& step : unit->steps()) {
    if (const auto* put = std::get_if<steps::Put>(&step)) {
      ++work.puts;
      work.queues.insert(put->queue->name());
    } else if (const auto* take = std::get_if<steps::Take>(&step)) {
      ++work.gets;
      work.queues.insert(take->queue->name());
    } else if (std::holds_alternative<steps::Retain>(step)) {
      ++work.puts;
    }
  }
  return work;
}

}  // namespace psgate::broker
