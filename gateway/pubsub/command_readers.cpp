#include "gateway/pubsub/command_readers.hpp"

#include "gateway/errors.hpp"
#include "gateway/log.hpp"
#include "gateway/pubsub/processing.hpp"

namespace psgate::gateway {

class CommandReaders::Reader {
 public:
  Reader(broker::Broker& broker, const broker::QueuePtr& queue)
      : broker_(broker), queue_(queue), watch_(queue, {}, [this] { read(); }), pause_(broker.scheduler) {
    queue_->wake_all();
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() {
    if (open_) queue_->close_input();
  }

 private:
  // Never waits for a sync: whatever depends on a command is synced with it or after it.
  void read() {
    constexpr int commands_per_turn = 256;
    if (loading_ || pause_.running() || !queue_->is_command_queue() || queue_->definition().get_inhibited) return;
    open_ = open_ || queue_->open_input(broker::InputMode::exclusive);
    if (!open_) return pause();
    for (int count = 0; count < commands_per_turn; ++count) {
      const auto next = queue_->entries().first();
      if (!next) return;
      if (!next.entry->message->in_memory()) return load(next.entry->message);
      queue_->read_ahead({}, next.position);
      broker::UnitOfWork unit(broker_);
      const broker::Entry command = unit.take(queue_, next.position);
      if (process_command(unit, command, queue_->name()) == Verdict::retry_later) return pause();
      unit.commit();
    }
    queue_->wake_all();
  }

  void load(const broker::MessagePtr& command) {
    loading_ = true;
    broker_.bodies.load(command, lifeline_.guard([this](const broker::Status& loaded) {
      loading_ = false;
      if (loaded) return read();
      log::error("a command on {} cannot be read, and holds up those behind it: {}", queue_->name(),
                 describe(error_of(loaded.error())));
      pause(std::chrono::minutes(1));
    }));
  }

  void pause(broker::Duration time = std::chrono::seconds(1)) {
    pause_.start(time, [this] { read(); });
  }

  broker::Broker& broker_;
  broker::QueuePtr queue_;
  broker::Queue::Watch watch_;
  broker::Timer pause_;
  bool open_ = false, loading_ = false;
  broker::Lifeline lifeline_;
};

CommandReaders::CommandReaders(broker::Broker& broker) : broker_(broker) {
  broker.catalog.on_change(lifeline_.guard([this] { refresh(); }));
  refresh();
}

CommandReaders::~CommandReaders() = default;

void CommandReaders::refresh() {
  std::erase_if(readers_, [](const auto& reader) { return !reader.first->is_command_queue(); });
  for (const broker::QueuePtr& queue : broker_.catalog.command_queues()) {
    if (!readers_.contains(queue)) readers_.emplace(queue, std::make_unique<Reader>(broker_, queue));
  }
}

}  // namespace psgate::gateway
