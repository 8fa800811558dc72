#include "gateway/pubsub/command_readers.hpp"

#include "gateway/messages/descriptor.hpp"
#include "gateway/pubsub/processing.hpp"

namespace psgate::gateway {

class CommandReaders::Reader {
 public:
  Reader(CommandReaders& all, const broker::QueuePtr& queue)
      : all_(all),
        broker_(all.broker_),
        queue_(queue),
        watch_(queue, {}, [this] { read(); }),
        pause_(broker_.scheduler) {
    queue_->wake_all();
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() {
    if (open_) queue_->close_input();
  }

  // While a command waits for retained publications, a Publish must not overtake it or those behind it, or their
  // subscriptions would miss that. One that is to be answered is not expected to have taken effect yet.
  [[nodiscard]] bool holds_back(const broker::Entry& other) const {
    if (!catch_up_ || !catch_up_->is_pending()) return false;
    const auto& entries = queue_->entries();
    const auto first = is_answered_ ? entries.first({}, catching_up_for_) : entries.at(catching_up_for_);
    return first && first.entry->sequence < other.sequence;
  }

 private:
  // Never waits for a sync: whatever depends on a command is synced with it or after it.
  void read() {
    constexpr int commands_per_turn = 256;
    if (loading_ || pause_.running() || (catch_up_ && catch_up_->is_pending())) return;
    if (!queue_->is_command_queue() || queue_->definition().get_inhibited) return catch_up_.reset();
    open_ = open_ || queue_->open_input(broker::InputMode::exclusive);
    if (!open_) return pause();
    for (broker::Turn turn(broker_.scheduler, commands_per_turn);;) {
      const auto next = queue_->entries().first();
      if (!next || next.position != catching_up_for_) catch_up_.reset();
      if (!next || all_.must_wait(*next.entry)) return;
      if (!next.entry->message->in_memory()) return load(next);
      queue_->read_ahead({}, next.position);
      if (!run(next.position)) return;
      if (turn.is_over()) return queue_->wake_all();
    }
  }

  // False if the command is still on its queue.
  bool run(broker::Position position) {
    if (!catch_up_) {
      catch_up_.emplace(broker_, [this] {
        all_.wake_all();
        read();
      });
    }
    catching_up_for_ = position;
    Verdict verdict{};
    {
      broker::Transaction transaction(broker_);
      const broker::Entry command = transaction.take(queue_, position);
      verdict = process_command(transaction, *catch_up_, command, queue_->name());
      if (verdict == Verdict::done) transaction.commit();
      if (verdict == Verdict::catching_up) {
        is_answered_ = descriptor_of(command, broker_.scheduler.now()).msg_type == codec::msg_types::request;
        transaction.roll_back_to(0);
      }
    }
    if (verdict != Verdict::catching_up) catch_up_.reset();
    if (verdict == Verdict::retry_later) pause();
    return verdict == Verdict::done;
  }

  void load(broker::EntryList::Found command) {
    loading_ = true;
    queue_->load(command, lifeline_.guard([this] {
      loading_ = false;
      read();
    }));
  }

  void pause() {
    pause_.start(std::chrono::seconds(1), [this] { read(); });
  }

  CommandReaders& all_;
  broker::Broker& broker_;
  broker::QueuePtr queue_;
  broker::Queue::Watch watch_;
  broker::Timer pause_;
  std::optional<broker::CatchUp> catch_up_;
  broker::Position catching_up_for_;
  bool open_ = false, loading_ = false, is_answered_ = false;
  broker::Lifeline lifeline_;
};

CommandReaders::CommandReaders(broker::Broker& broker) : broker_(broker) {
  broker.catalog.on_change(lifeline_.guard([this] { refresh(); }));
  refresh();
}

CommandReaders::~CommandReaders() = default;

bool CommandReaders::must_wait(const broker::Entry& command) const {
  const auto control = readers_.find(broker_.catalog.queue(broker::names::control_queue));
  return control != readers_.end() && control->second->holds_back(command);
}

void CommandReaders::wake_all() {
  for (const auto& [queue, reader] : readers_) queue->wake_all();
}

void CommandReaders::refresh() {
  std::erase_if(readers_, [](const auto& reader) { return !reader.first->is_command_queue(); });
  for (const broker::QueuePtr& queue : broker_.catalog.command_queues()) {
    if (!readers_.contains(queue)) readers_.emplace(queue, std::make_unique<Reader>(*this, queue));
  }
}

}  // namespace psgate::gateway
