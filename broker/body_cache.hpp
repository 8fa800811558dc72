// Where the content of each message is: in memory while it is in use, and otherwise in the store or in the overflow.
#pragma once

#include <deque>

#include "broker/committer.hpp"
#include "broker/message.hpp"
#include "codec/result.hpp"

namespace psgate::broker {

// Content leaves memory only between tasks, so what a task finds there stays until it returns.
class BodyCache {
 public:
  // Past half the limit, the bodies longest in memory are written out. Past all of it, putters wait for that.
  BodyCache(Scheduler& scheduler, Committer& store, store::Journal& overflow, std::size_t limit);
  BodyCache(const BodyCache&) = delete;
  BodyCache& operator=(const BodyCache&) = delete;
  ~BodyCache() { close(); }
  // From now on, messages go without a word to the stores.
  void close() { held_bodies_->cache = nullptr; }

  [[nodiscard]] MessagePtr add(std::uint64_t number, Content content);
  // One that the store holds. If it gets no entry, the store drops it.
  [[nodiscard]] MessagePtr add_stored(std::uint64_t number, std::size_t size);
  // One that a queue sharing group holds, and that `read_shared` can fetch.
  [[nodiscard]] MessagePtr add_shared(std::uint64_t id, std::size_t size);
  std::function<void(std::vector<std::uint64_t>, std::function<void(std::vector<store::Journal::Read>)>)> read_shared;
  // For recovery, which may wait for the disk. The content stays in memory only while there is plenty.
  [[nodiscard]] Result<Provenance> restore(Message& message, store::StoredMessage stored);

  // It is to have a persistent entry, so if it leaves memory, it leaves for the store. It must be in one of the two.
  void destine_for_store(Message& message);
  // The store holds the message from its first entry to its last, and then for as long as it is not in memory.
  void count_stored_entry(Message& message);
  void discount_stored_entry(Message& message);
  // Once the store has it, it stays there while anything refers to it: another unit of work may yet give it an entry.
  void keep_in_store(Message& message) { message.stays_stored_ = true; }

  // It has joined a queue behind so many others. If their bodies would not fit in memory, it will not be read soon.
  // Such bodies have only an eighth of the limit, so that a backlog does not keep the cache full.
  void note_queued(Message& message, std::size_t ahead);

  // Calls back later, with the content in memory unless it cannot be read.
  void load(MessagePtr message, std::function<void(const Status&)> done);
  // The same, with nobody waiting.
  void prefetch(const MessagePtr& message);
  // For one who needs more bodies at once than the cache holds, and so has kept this since it was in memory.
  void readmit(Message& message, std::shared_ptr<const Content> content);
  // How many bytes are worth reading ahead; none if every body is in memory.
  [[nodiscard]] std::size_t prefetch_budget() const;

  // Whether memory or the overflow can take a non-persistent message.
  [[nodiscard]] bool has_room_for(std::size_t size) const;
  [[nodiscard]] bool is_within_limit() const { return bytes_ <= limit_ && backlog_bytes_ <= backlog_limit(); }
  // Calls back, at once if it can, when the bodies in memory are within the limit.
  void when_within_limit(Task task);
  [[nodiscard]] std::size_t bytes_in_memory() const { return bytes_; }

 private:
  friend class Message;
  using Place = BodiesInMemory::Place;

  struct Wanted {
    MessagePtr message;
    std::function<void(const Status&)> done;
    std::shared_ptr<const Content> content;  // If it turned out to be in memory.
  };

  void hold(Message& message, std::shared_ptr<const Content> content);
  void release(Message& message);
  void move_to(Place place, Message& message);
  void forget(Message& message);
  void write_to_store(Message& message);

  [[nodiscard]] std::size_t backlog_limit() const { return limit_ / 8; }
  void schedule_trim();
  void trim();
  // Starts the write if need be, and gives the stores' committer that has it; null if there is no room anywhere.
  [[nodiscard]] Committer* write_out(Message& message);

  void read_next();
  void finish_reading(std::vector<store::Journal::Read> results);

  Scheduler& scheduler_;
  Committer& store_;
  Committer overflow_;
  std::size_t limit_, bytes_ = 0, backlog_bytes_ = 0, absent_ = 0;
  boost::intrusive_ptr<BodiesInMemory> held_bodies_;
  bool trimming_ = false;
  std::vector<Task> waiting_;
  std::deque<Wanted> wanted_;
  std::vector<Wanted> reading_;
  Lifeline lifeline_;
};

}  // namespace psgate::broker
