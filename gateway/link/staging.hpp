// The broker's side of one direction of a link. A batch waits on a staging queue until the other queue
// manager's sync record says whether it has crossed. That record holds the sequence of the last entry that has.
#pragma once

#include "broker/queues/consumer.hpp"
#include "broker/transaction.hpp"
#include "codec/result.hpp"
#include "gateway/client/connection.hpp"
#include "gateway/link/shared_topics.hpp"
#include "gateway/link/status.hpp"

namespace psgate::gateway::link {

// A batch in either direction ends at this size, whatever BATCHSZ is.
inline constexpr std::size_t full_batch_bytes = std::size_t{8} << 20;

// Whether a queue that refuses a message for this reason might take it in a moment.
[[nodiscard]] bool may_pass(Reason reason);

class Staging {
 public:
  // With no inbound queue, it serves the transmission queue, and calls `on_work` when that may have messages. With
  // `topics`, what crosses is publications.
  Staging(broker::Broker& broker, const broker::LinkDefinition& link, std::string inbound_queue, broker::Task on_work,
          std::shared_ptr<SharedTopics> topics = nullptr);

  // For either thread. The queue that it empties: there if it is inbound, and otherwise here.
  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] bool has_topics() const { return topics_ != nullptr; }

  // Opens the queues if need be, and reads the first waiting message. All below but the counts need that.
  void prepare(std::function<void(Status)> ready);

  [[nodiscard]] std::size_t staged() const;
  [[nodiscard]] std::size_t backlog() const;
  [[nodiscard]] const DeadLetters& dead_letters() const { return dead_letters_; }
  // 0 if nothing is staged.
  [[nodiscard]] std::uint64_t last_sequence() const;
  // Those that have crossed.
  void discard_up_to(std::uint64_t sequence);
  void discard_after(std::uint64_t sequence) { discard(sequence + 1, UINT64_MAX); }

  // The CorrelId of the sync record. All zeros until there is one.
  [[nodiscard]] codec::Id record_id() const;
  [[nodiscard]] codec::Id unused_id() { return broker_.next_id(); }
  void set_record_id(const codec::Id& id);

  // Outbound. Takes a batch off the transmission queue, unless one is waiting.
  [[nodiscard]] Status refill();
  // Those at the front that are in memory.
  [[nodiscard]] Result<std::vector<OutboundMessage>> outbound();
  [[nodiscard]] Status reject(const OutboundMessage& message, Reason cause);

  // Outbound, with topics. See SharedTopics; these two wait while too many publications have yet to cross.
  [[nodiscard]] std::vector<std::string> take_doubts();
  void adopt_retained(const std::vector<client::Message>& publications);
  [[nodiscard]] SharedTopics& topics() { return *topics_; }

  // Inbound.
  [[nodiscard]] Status stage(std::vector<client::Message> messages);
  // Moves those at the front that are in memory to their queue.
  [[nodiscard]] Status deliver();

 private:
  [[nodiscard]] Status open();
  [[nodiscard]] broker::Principal principal() const;
  // Ends the subscriptions that have caused it, if it is a publication for a dynamic queue that has gone.
  [[nodiscard]] bool deregister_if_gone(broker::Transaction& transaction, const OutboundMessage& message,
                                        Reason cause) const;
  [[nodiscard]] Result<broker::Consumer::Choice> next_to_send();
  // All that is staged, in memory or not.
  [[nodiscard]] std::vector<broker::Consumer::Found> everything() const;
  [[nodiscard]] Status deliver(broker::Transaction& transaction, const broker::Entry& entry);
  // What becomes of a message that had to be dead-lettered.
  [[nodiscard]] Status conclude(const Status& dead_lettered, const broker::Entry& entry, const broker::Address& to,
                                const Error& cause);
  [[nodiscard]] Status hold_back(broker::Transaction& transaction, std::variant<broker::Draft, broker::Entry> message);
  void discard(std::uint64_t first, std::uint64_t last);

  broker::Broker& broker_;
  const broker::LinkDefinition& link_;
  const std::shared_ptr<SharedTopics> topics_;
  const std::string inbound_queue_, source_, name_;
  const broker::Task on_work_;
  std::function<void(Status)> ready_;
  DeadLetters dead_letters_;
  std::uint64_t last_dead_letter_ = 0;                // Its sequence.
  std::optional<broker::Consumer> staged_, to_send_;  // The second reads the outbound source.
};

}  // namespace psgate::gateway::link
