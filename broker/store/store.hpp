// Makes batches of changes durable and loads them again. Records are opaque here.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace psgate::broker::store {

struct PutObject {
  std::string kind, name, record;
};
struct DropObject {
  std::string kind, name;
};
struct PutMessage {
  std::uint64_t number;
  std::string record;
  std::shared_ptr<const std::string> data;
};
struct DropMessage {
  std::uint64_t number;
};
struct PutEntry {
  std::uint64_t message, sequence, queue;
  std::string record;
};
struct DropEntry {
  std::uint64_t message, sequence;
};

// What a batch does to a queue sharing group: see group_store.hpp. Only a member's store takes it.
struct GroupChanges;
struct ChangeGroup {
  std::shared_ptr<const GroupChanges> changes;
};

// The kind of an object that is there only while a store is being filled from another.
inline constexpr std::string_view unfinished_copy = "unfinished copy";

using Change = std::variant<PutObject, DropObject, PutMessage, DropMessage, PutEntry, DropEntry, ChangeGroup>;
using Batch = std::vector<Change>;

// A store that cannot be opened, read or written. There is no going on after a write has failed.
class Failure : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A store that another gateway holds, or whose server cannot be reached. A standby waits for it.
class Unavailable : public Failure {
 public:
  explicit Unavailable(const std::string& cause, const std::string& advice = {})
      : Failure(advice.empty() ? cause : cause + "; " + advice), cause_size_(cause.size()) {}

  [[nodiscard]] std::string_view cause() const { return {what(), cause_size_}; }

 private:
  std::size_t cause_size_;
};

struct Limits {
  std::int64_t max_size = INT64_MAX;  // Of the pages in use; in PostgreSQL, of the messages.
};

struct StoredMessage {
  std::string record, data;
};

// A row or a page that is not as it was written.
class Damaged : public Failure {
 public:
  explicit Damaged(const Failure& failure, std::shared_ptr<const std::string> data = {})
      : Failure(failure), data(std::move(data)) {}

  std::shared_ptr<const std::string> data;  // Of a message whose checksum is wrong, as it now is.
};

using ReportFault = std::function<void(const std::string&)>;

class Loader {
 public:
  virtual ~Loader() = default;
  virtual void object(const PutObject& object) = 0;
  virtual void objects_loaded() = 0;
  // With the size of its data, which stays in the store. It may have no entries.
  virtual void message(std::uint64_t number, std::size_t size) = 0;
  // Follows its message.
  virtual void entry(const PutEntry& entry) = 0;

  // In place of the above, for a row whose checksum is wrong. Any part of it may be what is damaged.
  virtual void damaged_object(const PutObject& /*object*/, const Failure& failure) { throw Damaged(failure); }
  virtual void damaged_entry(const PutEntry& /*entry*/, const Failure& failure) { throw Damaged(failure); }
};

// Used by one thread at a time. Throws Failure.
class Store {
 public:
  virtual ~Store() = default;
  virtual void load(Loader& loader) = 0;
  // All or nothing, in order, and synced on return.
  virtual void commit(const Batch& batch) = 0;
  [[nodiscard]] virtual StoredMessage read(std::uint64_t number) = 0;
  // Runs several calls of read(), which may then cost less.
  virtual void read_together(const std::function<void()>& reads) { reads(); }
  // How many more bytes it can take and still have the space to delete. May be negative.
  [[nodiscard]] virtual std::int64_t room() = 0;
  // Gives a little unused space back to the system, and says whether there is more.
  virtual bool tidy() = 0;
  // A second way in, for read() alone, that another thread may use during a commit. Null if there is none.
  [[nodiscard]] virtual std::unique_ptr<Store> open_reader() { return nullptr; }
};

// A Store as the broker's thread sees it. Batches are done in order, and a read may pass them. Callbacks run on that
// thread, later.
class Journal {
 public:
  using Read = std::variant<StoredMessage, Failure>;

  virtual ~Journal() = default;
  // Calls back only if the batch is safe.
  virtual void append(Batch batch, std::function<void()> synced) = 0;
  virtual void read(std::vector<std::uint64_t> numbers, std::function<void(std::vector<Read>)> done) = 0;
  // At most a second old and, unless it is plenty, as of the last batch synced.
  [[nodiscard]] virtual std::int64_t room() const = 0;
};

[[nodiscard]] inline std::vector<Journal::Read> read_each(Store& store, const std::vector<std::uint64_t>& numbers) {
  std::vector<Journal::Read> messages;
  for (const std::uint64_t number : numbers) {
    try {
      messages.emplace_back(store.read(number));
    } catch (const Unavailable&) {
      throw;  // It says nothing of the message, which must not be taken for damaged.
    } catch (const Failure& failure) {
      messages.emplace_back(failure);
    }
  }
  return messages;
}

}  // namespace psgate::broker::store
