// Retrying, moving and deleting chosen messages. Each is one unit of work, so one that fails stays as it was.
#include "broker/group/group.hpp"
#include "broker/queues/consumer.hpp"
#include "broker/queues/delays.hpp"
#include "broker/queues/routing.hpp"
#include "broker/transaction.hpp"
#include "gateway/http/dead_letters.hpp"
#include "gateway/http/ongoing.hpp"
#include "gateway/http/queued.hpp"
#include "gateway/messages/descriptor.hpp"

namespace psgate::gateway::http {
namespace {

// Does something with a message that has been taken, and gives the queue that it has gone to, if any.
using Deed = std::function<Result<std::string>(broker::Transaction&, const broker::Entry&)>;
using Outcomes = std::vector<Result<std::string>>;

// A shared dead-letter queue also holds what was meant for other members' own queues.
Status check_within_reach(const broker::Broker& broker, const broker::Address& destination) {
  const broker::Group* group = broker.group();
  if (group == nullptr ||
      std::ranges::count(group->members(), destination.q_mgr, &broker::store::GroupMember::name) == 0)
    return {};
  const auto route = broker::resolve(broker.catalog(), destination);
  if (route || route.error().reason != Reason::unknown_remote_q_mgr) return {};
  return fail(Reason::unknown_remote_q_mgr, "{} is not shared, so retry it at member {}", destination.queue,
              destination.q_mgr);
}

Result<std::string> put_back(const broker::Principal& who, broker::Transaction& transaction,
                             const broker::Entry& entry) {
  const broker::WallTime now = transaction.broker().scheduler().now();
  codec::Md md = descriptor_of(entry, now);
  const auto letter = DeadLetter::in(entry, md);
  if (!letter) return fail(Reason::dlh_error, "that message is not a dead letter");
  md.next = letter->original.label;
  // It keeps its putter's authority, so a command that was refused for the lack of it is refused again.
  broker::Draft original = draft_of(md, codec::Bytes(letter->original.data), entry.content().provenance, now);
  if (!letter->was_delayed()) {
    PSGATE_CHECK(check_within_reach(transaction.broker(), letter->destination()));
    PSGATE_CHECK(transaction.accept({std::move(original), letter->destination(), who}));
  } else if (entry.content().delay) {
    PSGATE_CHECK(transaction.accept(broker::onward(entry.content(), std::move(original), who)));
  } else {
    return fail(Reason::dlh_error, "nothing says where that delayed message was going; have it sent again");
  }
  return letter->header.dest_q_name;
}

Result<std::string> move_to(const std::string& queue, const broker::Principal& who, broker::Transaction& transaction,
                            broker::Entry entry) {
  entry.backout_count = 0;
  entry.envelope.report_arrival = false;  // That has been reported.
  return transaction.accept({std::move(entry), broker::Address{queue}, who}).map([&](std::size_t) { return queue; });
}

Result<Deed> deed_for(const Call& call, const broker::Queue& source) {
  const std::string action = call.request.parameter("action"), to = call.request.parameter("to");
  if (action == "retry") return Deed(std::bind_front(put_back, call.who));
  if (action == "delete") return Deed([](const auto&...) { return std::string(); });
  if (action != "move") return fail(Reason::parm_syntax_error, "action is retry, move or delete");
  // Not to a command queue, where it would run with its putter's authority.
  PSGATE_TRY(const broker::Route route, broker::resolve_destination(call.broker().catalog(), {to}));
  if (route.target.get() == &source) return fail(Reason::parm_syntax_error, "the messages are on {} already", to);
  PSGATE_CHECK(call.broker().authorities().check_queue(call.who, route.named->definition(),
                                                       broker::rights::put | broker::rights::passall));
  return Deed(std::bind_front(move_to, to, call.who));
}

class Taker : public std::enable_shared_from_this<Taker> {
 public:
  Taker(const Call& call, const broker::QueueView& queue, std::vector<broker::Position> positions, Deed deed,
        std::function<void(const Outcomes&)> done)
      : broker_(call.broker()),
        ongoing_(call.ongoing),
        positions_(std::move(positions)),
        deed_(std::move(deed)),
        done_(std::move(done)),
        consumer_(broker_, queue,
                  {.on_batch = [this](broker::Consumer::Batch one) { note(take(one.front().position)); },
                   .on_failure =
                       [this](const Error& /*it is not there*/) {
                         note(tl::make_unexpected(gone_from(consumer_.queue())));
                       }}) {}

  // It opens the queue as an application would, and so takes nothing from under a channel or an exclusive reader.
  Status start() {
    PSGATE_CHECK(consumer_.open(broker::InputMode::shared));
    ongoing_.jobs.insert(shared_from_this());
    ask();
    return {};
  }

 private:
  void ask() { consumer_.request_later({.match = {.position = positions_[outcomes_.size()]}, .wait = {}}); }

  Result<std::string> take(broker::Position position) {
    PSGATE_CHECK(broker_.check_running());
    std::string reached;
    PSGATE_CHECK(consumer_.consume(position, [&](broker::Transaction& transaction, const broker::Entry& entry) {
      Status done = deed_(transaction, entry).map([&](std::string queue) { reached = std::move(queue); });
      if (!done) transaction.roll_back_to(0);
      return done;
    }));
    return reached;
  }

  void note(Result<std::string> outcome) {
    outcomes_.push_back(std::move(outcome));
    if (outcomes_.size() < positions_.size()) return ask();
    done_(outcomes_);
    ongoing_.jobs.erase(shared_from_this());
  }

  broker::Broker& broker_;
  Ongoing& ongoing_;
  const std::vector<broker::Position> positions_;
  const Deed deed_;
  const std::function<void(const Outcomes&)> done_;
  Outcomes outcomes_;
  broker::Consumer consumer_;
};

// Each cause once, with how many messages it has kept where they were.
json::array failures_among(const Outcomes& outcomes) {
  std::map<std::string, std::size_t> counts;
  for (const Result<std::string>& outcome : outcomes) {
    if (!outcome) ++counts[describe(outcome.error())];
  }
  json::array failures;
  for (const auto& [cause, count] : counts) failures.push_back(json::object{{"error", text(cause)}, {"count", count}});
  return failures;
}

}  // namespace

Status retry_dead_letter(const Call& call, const Done& done) {
  PSGATE_TRY(const broker::QueueView queue, queue_of(call, broker::rights::get));
  PSGATE_TRY(const broker::Position position, position_of(call.request.parameter("id")));
  const auto answer = [done](const Outcomes& one) {
    done(one.front().map([](const std::string& to) { return json::value(json::object{{"queue", text(to)}}); }));
  };
  return std::make_shared<Taker>(call, queue, std::vector{position}, std::bind_front(put_back, call.who), answer)
      ->start();
}

Status take_messages(const Call& call, const Done& done) {
  PSGATE_TRY(const broker::QueueView queue, queue_of(call, broker::rights::get));
  PSGATE_TRY(auto positions, positions_in(call));
  PSGATE_TRY(Deed deed, deed_for(call, *queue));
  const std::string what = fmt::format("user {} at {} asked to {}", codec::quoted(call.who.user),
                                       call.request.peer_address, call.request.parameter("action"));
  const auto answer = [done, what, queue, &catalog = call.broker().catalog()](const Outcomes& outcomes) {
    const auto taken = std::ranges::count_if(outcomes, [](const auto& outcome) { return outcome.has_value(); });
    if (taken > 0) log::info("{} {} message(s) on {}, and that is done", what, taken, queue->name());
    const auto commands = std::ranges::count_if(outcomes, [&](const Result<std::string>& outcome) {
      const broker::QueueView reached = outcome ? catalog.queue(*outcome) : nullptr;
      return reached && reached->is_command_queue();
    });
    done(json::object{{"taken", taken}, {"commands", commands}, {"failures", failures_among(outcomes)}});
  };
  return std::make_shared<Taker>(call, queue, std::move(positions), std::move(deed), answer)->start();
}

}  // namespace psgate::gateway::http
