// What a message channel remembers across a restart. A change is stored with the messages that its task moves.
#pragma once

#include "broker/checkpoints.hpp"
#include "broker/objects/definitions.hpp"
#include "codec/channel/segment.hpp"

namespace psgate::gateway::network {

using codec::channel::Luwid;

// Where one end stands with one other queue manager. A sending end has one, and a receiving end one for each sender.
struct SyncRecord {
  // A batch that the other end may or may not have committed.
  struct Doubt {
    Luwid luwid{};
    std::int32_t sequence = 0;  // Of its last message.
    std::string queue;
    std::vector<std::uint64_t> entries;  // Their sequence numbers on that queue.
  };

  std::string channel, q_mgr, address;
  // Of the last committed batch, and its last message.
  Luwid luwid{};
  std::int32_t sequence = 0;
  Doubt doubt;
  // At a receiving end: the sender has asked about the LUWID in `doubt`, and has had no answer.
  bool is_questioned = false;
  // At a sending end: its own name when it last started, and the QMID of the other end.
  std::string own_name, q_mgr_id;

  [[nodiscard]] bool is_in_doubt() const { return !doubt.entries.empty(); }

  static void fields(auto& self, auto& io) {
    io(self.channel, self.q_mgr, self.address, self.luwid, self.sequence, self.doubt.luwid, self.doubt.sequence,
       self.doubt.queue, self.doubt.entries, self.is_questioned, self.own_name, self.q_mgr_id);
  }
};

// What an administrator has asked for, and is yet to be done or is still being done.
struct Orders {
  bool runs = false;          // It is to call its CONNAME, also after a restart.
  std::int32_t reset_to = 0;  // From RESET CHANNEL; 0 for none.

  friend bool operator==(const Orders&, const Orders&) = default;
  static void fields(auto& self, auto& io) { io(self.runs, self.reset_to); }
};

class SyncRecords {
 public:
  SyncRecords(broker::Checkpoints& checkpoints, const broker::ChannelDefinition& channel)
      : checkpoints_(checkpoints), channel_(channel.name), sends_(channel.sends()) {}

  // A blank one if there is none. A sending end has the same whatever the name.
  [[nodiscard]] SyncRecord with(const std::string& q_mgr = {}) const;
  [[nodiscard]] bool knows(const std::string& q_mgr) const { return !checkpoints_.get(key_of(q_mgr)).empty(); }
  [[nodiscard]] std::vector<SyncRecord> all() const;
  void save(const SyncRecord& record) const;

  [[nodiscard]] Orders orders() const;
  void set_runs(bool runs) const { save({runs, orders().reset_to}); }
  void set_reset(std::int32_t next) const { save({orders().runs, next}); }

  [[nodiscard]] bool is_stopped() const;
  void set_stopped() const;

  void erase() const;

 private:
  [[nodiscard]] std::string key_of(const std::string& q_mgr) const;
  void save(const Orders& orders) const;

  broker::Checkpoints& checkpoints_;
  const std::string channel_;
  const bool sends_;
};

[[nodiscard]] constexpr std::int32_t sequence_after(std::int32_t last, std::int32_t wrap) {
  return last >= wrap ? 1 : last + 1;
}

[[nodiscard]] inline std::string text_of(const Luwid& luwid) { return codec::to_hex(codec::view_of(luwid)); }

}  // namespace psgate::gateway::network
