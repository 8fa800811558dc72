// The one way out of a queue: for gets, listeners, command readers, links and NATS alike.
#pragma once

#include <span>

#include "broker/queues/queue.hpp"

namespace psgate::broker {

class Broker;
class Search;
class Transaction;

// Its owner asks for a batch, and says how much it can take. The consumer waits until there is one, has the bodies read
// and the next ones read ahead, and lets other work have its turn. It then shows the batch, which is still on the
// queue: the owner consumes what it wants of it, now or later, and asks again.
//
// On a shared queue it first claims the batch from the group. The claim lasts until the next request or cancel(), or
// while the entry is locked, and nothing else can be consumed.
class Consumer {
 public:
  using Found = EntryList::Found;
  using Batch = std::span<const Found>;

  // A batch has at least one message, and ends with the one that reaches either number.
  struct Credit {
    std::size_t messages = 1, bytes = SIZE_MAX;
  };

  // It matters only on a shared queue. `take_first` promises that choose() picks the first entry that matches.
  enum class Intent { take, take_first, look };

  struct Request {
    Credit credit;
    Match match;
    Duration wait = Duration::max();
    bool with_bodies = true;
    Intent intent = Intent::take;
  };

  struct Choice {
    Found found;           // Nothing if there is none to be had.
    bool is_final = true;  // If not, it is to be asked again later, with this entry's content in memory if it is set.
  };

  // Only the last two may make a request, cancel one, or destroy the consumer.
  struct Owner {
    // If set, picks the first entry of a batch, in place of the first that matches.
    std::function<Result<Choice>()> choose;
    // If set, may refuse that entry for now. Then it has the consumer's resumption() called.
    std::function<bool(Found)> is_ready_for;
    // If set, is told when the request starts or goes on to wait, and may end it instead.
    std::function<Status()> on_wait;
    // Each request ends in one of these two. A wait that is over fails with no_msg_available. An owner whose requests
    // cannot fail needs only the first.
    std::function<void(Batch)> on_batch;
    std::function<void(Error)> on_failure;
  };

  Consumer(Broker& broker, QueueView queue, Owner owner = {});
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  ~Consumer();

  [[nodiscard]] const Queue& queue() const { return *queue_; }
  [[nodiscard]] const EntryList& entries() const { return queue_->entries(); }
  // Keeps applications from opening the queue for input. Succeeds if it has done so already.
  [[nodiscard]] Status open_exclusively() { return open(InputMode::exclusive); }
  // Counts as an application's handle does. Succeeds if it is open already.
  [[nodiscard]] Status open(InputMode mode);
  // For an owner's choose(): the first entry that the search selects.
  [[nodiscard]] Choice first_of(Search& search);
  // Hides an entry from all getters while the owner works on it, or shows it again. It stays on the queue meanwhile.
  void set_locked(Position position, bool locked);

  // Replaces any request that is under way. It may end before this returns.
  void request(const Request& request);
  // The same, but not before the present task has returned and so much time has passed.
  void request_later(const Request& request, Duration delay = {});
  void cancel();
  // Lets the request go on after is_ready_for() has said no. Does nothing once that request has ended.
  [[nodiscard]] Task resumption();
  // For is_ready_for(), whose owner will take more than it is shown. If this says no, so must that.
  [[nodiscard]] bool claim(Batch entries);
  // Has a waiting request choose again soon, because something other than the queue has changed.
  void reconsider() { queue_->wake_all(); }

  // What the request would get from the front of the queue, if it could wait for nothing.
  [[nodiscard]] std::vector<Found> peek(const Request& request) const;

  // Takes the entries that are still there, and does the work for each, in one transaction. If any fails, all is backed
  // out, and the backout counts rise. Work that wants an entry left as it was rolls the transaction back itself.
  using Work = std::function<Status(Transaction&, const Entry&)>;
  [[nodiscard]] Status consume(std::span<const Position> positions, const Work& work);
  [[nodiscard]] Status consume(Position position, const Work& work) { return consume({&position, 1}, work); }
  void discard(std::span<const Position> positions);
  // For an owner that has its own transaction, and for a session, whose unit of work outlasts the task. They return a
  // copy.
  Entry take(Transaction& transaction, Position position);
  Entry take(UnitOfWork& unit, Position position);

 private:
  // Paused, it waits for a body, for its owner or for its next turn. No message is reserved meanwhile.
  enum class State { idle, active, paused };

  void start(const Request& request, State state);
  void proceed();
  void attempt();
  void await_entries();
  [[nodiscard]] bool catch_up_with_group();
  [[nodiscard]] bool claim_from(Found first);
  void show(Found first);
  void extend(std::vector<Found>& batch, const Request& request) const;
  void read_ahead(Position after, std::size_t shown);
  void load(Found found, const Match& next, std::size_t ahead);
  void yield();
  void end(Error cause);

  Broker& broker_;
  const QueuePtr queue_;
  const Owner owner_;
  Request request_;
  State state_ = State::idle;
  std::uint64_t requests_ = 0;
  std::optional<std::uint64_t> chosen_from_;  // The queue's changes() when a choice of several turns began.
  CorrelId streak_for_;
  std::size_t streak_ = 0;
  std::vector<std::shared_ptr<void>> claims_;
  std::map<Position, std::shared_ptr<void>> locked_claims_;
  bool has_caught_up_ = false;  // With the group, since the request began or its wait ended.
  bool is_open_ = false;
  bool is_serving_ = false;  // proceed() is running.
  std::optional<Queue::Watch> watch_;
  Timer timer_;
  Lifeline lifeline_;
};

}  // namespace psgate::broker
