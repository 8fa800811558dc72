// What the members of a queue sharing group keep in common, as the broker's thread sees it. Records are opaque here.
#pragma once

#include <map>
#include <optional>

#include "broker/store/store.hpp"

namespace psgate::broker::store {

// One run of one member. It is never given twice.
using Epoch = std::int64_t;

// Who holds an entry, if no member does.
namespace holders {
inline constexpr Epoch nobody = 0, prepared_get = -1, prepared_put = -2;
}

// Stored in the same transaction as the member's own changes, in the order of these fields.
struct GroupChanges {
  struct Object {
    std::string record;  // Empty to drop it.
    bool ends_with_member = false;
  };
  struct Put {
    std::string queue, entry, record;
    std::shared_ptr<const std::string> data;
    std::int32_t backouts = 0;
    std::string branch;  // If it is prepared, and not committed.
  };

  Epoch epoch = 0;
  std::vector<std::string> cleared;  // Queues, of all that nobody holds.
  std::map<std::string, Object> objects;
  std::vector<Put> puts;
  // The member must hold the entries of these two.
  std::vector<std::uint64_t> removed;
  std::map<std::string, std::vector<std::uint64_t>> prepared_gets;  // By branch.
  std::map<std::string, bool> commits;                              // By branch; false backs it out.
};

// An exchange gives some entries up, asks for others, and then learns what has changed since the last one.
struct GroupRequest {
  struct Claim {
    std::vector<std::uint64_t> candidates;  // The best first.
    std::size_t wanted = 0;
  };

  std::vector<std::uint64_t> released, backouts;  // Each with its count.
  std::vector<Claim> claims;
  bool wakes_others = false;
};

struct GroupMember {
  std::string name, schema;
  bool active = false;
};

// Each thing that has changed, as it now is.
struct GroupNews {
  struct Entry {
    std::uint64_t id = 0;  // They rise in the order of one putter's puts.
    Epoch holder = holders::nobody;
    std::int32_t backouts = 0;
    std::size_t size = 0;
    std::string queue, record;  // No queue if it has gone, and no record if that is damaged.
  };

  std::map<std::uint64_t, std::optional<StoredMessage>> granted;  // With the body, if that is small.
  std::map<std::string, std::string> objects;                     // No record if it has gone.
  std::vector<Entry> entries;                                     // By id.
  std::vector<GroupMember> members;                               // All or none.
};

// Callbacks run on the broker's thread, later. A Failure is thrown there, and there is no going on after one: by then
// the others may have taken over what this member held.
class GroupStore {
 public:
  using Task = std::function<void()>;

  virtual ~GroupStore() = default;
  [[nodiscard]] virtual const std::string& name() const = 0;
  [[nodiscard]] virtual Epoch epoch() const = 0;

  // Waits for all that the group holds. From then on `on_news` says when an exchange is worth making.
  [[nodiscard]] virtual GroupNews start(Task on_news) = 0;
  virtual void exchange(GroupRequest request, std::function<void(GroupNews)> done) = 0;
  // The bodies of entries, by id.
  virtual void read(std::vector<std::uint64_t> ids, std::function<void(std::vector<Journal::Read>)> done) = 0;
  // One member at a time is inside the turnstile, and they enter in the order in which they came.
  virtual void enter(Task entered) = 0;
  virtual void leave() = 0;
};

}  // namespace psgate::broker::store
