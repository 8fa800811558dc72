#include "gateway/pubsub/command_readers.hpp"

#include "broker/queues/consumer.hpp"
#include "gateway/messages/descriptor.hpp"

namespace psgate::gateway {

class CommandReaders::Reader {
 public:
  Reader(CommandReaders& all, const broker::QueueView& queue)
      : all_(all),
        consumer_(all.broker_, queue,
                  {.choose = [this] { return choose(); },
                   .on_batch = [this](broker::Consumer::Batch one) { run(one.front().position); },
                   .on_failure = [this](const Error&) { try_later(); }}) {
    consumer_.request_later({});
  }

  void reconsider() { consumer_.reconsider(); }

  // While a command waits for retained publications, a Publish must not overtake it or those behind it, or their
  // subscriptions would miss that. One that is to be answered is not expected to have taken effect yet.
  [[nodiscard]] bool holds_back(const broker::Entry& other) const {
    const bool is_briefing = all_.announcer_.is_briefing();
    if (!is_briefing && (!catch_up_ || !catch_up_->is_pending())) return false;
    const auto& entries = consumer_.entries();
    // The next command here waits too, since it may be the DeregSub of the one that is being briefed.
    if (is_briefing) return entries.first() && entries.first().entry->sequence <= other.sequence;
    const auto first = is_answered_ ? entries.first({}, catching_up_for_) : entries.at(catching_up_for_);
    return first && first.entry->sequence < other.sequence;
  }

 private:
  Result<broker::Consumer::Choice> choose() {
    const broker::Queue& queue = consumer_.queue();
    broker::EntryList::Found next;
    if (queue.is_command_queue() && !queue.definition().get_inhibited) {
      PSGATE_CHECK(consumer_.open_exclusively());
      next = consumer_.entries().first();
    }
    if (!next || next.position != catching_up_for_) catch_up_.reset();
    return broker::Consumer::Choice{next && !all_.must_wait(*next.entry) ? next : broker::EntryList::Found()};
  }

  // Never waits for a sync: whatever depends on a command is synced with it or after it.
  void run(broker::Position position) {
    if (!catch_up_) {
      catch_up_.emplace(all_.broker_, [this] {
        all_.wake_all();
        consumer_.request({});
      });
    }
    catching_up_for_ = position;
    const Status consumed = consumer_.consume(position, std::bind_front(&Reader::process, this));
    if (catch_up_->is_pending()) return;
    catch_up_.reset();
    consumed ? consumer_.request({}) : try_later();
  }

  Status process(broker::Transaction& transaction, const broker::Entry& command) {
    const Verdict verdict = process_command(transaction, *catch_up_, all_.announcer_, command, consumer_.queue().name(),
                                            all_.counts_, all_.events_);
    if (verdict == Verdict::retry_later) return fail(Reason::backed_out, "the command is to be tried again");
    if (verdict == Verdict::catching_up) {
      is_answered_ = descriptor_of(command, all_.broker_.scheduler().now()).msg_type == codec::msg_types::request;
      transaction.roll_back_to(0);
    }
    return {};
  }

  void try_later() { consumer_.request_later({}, std::chrono::seconds(1)); }

  CommandReaders& all_;
  broker::Consumer consumer_;
  std::optional<broker::CatchUp> catch_up_;
  broker::Position catching_up_for_;
  bool is_answered_ = false;
};

CommandReaders::CommandReaders(events::Events& events, CommandCounts& counts)
    : broker_(events.broker()), events_(events), counts_(counts) {
  broker_.on_catalog_change(lifeline_.guard([this] { refresh(); }));
  refresh();
}

CommandReaders::~CommandReaders() = default;

bool CommandReaders::must_wait(const broker::Entry& command) const {
  return control_reader_ != nullptr && control_reader_->holds_back(command);
}

void CommandReaders::wake_all() {
  for (const auto& [queue, reader] : readers_) reader->reconsider();
}

void CommandReaders::refresh() {
  control_reader_ = nullptr;
  std::erase_if(readers_, [](const auto& reader) { return !reader.first->is_command_queue(); });
  for (const broker::QueueView& queue : broker_.catalog().command_queues()) {
    if (!readers_.contains(queue)) readers_.emplace(queue, std::make_unique<Reader>(*this, queue));
    if (queue->name() == broker::names::control_queue) control_reader_ = readers_.at(queue).get();
  }
}

}  // namespace psgate::gateway
