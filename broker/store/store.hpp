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

using Change = std::variant<PutObject, DropObject, PutMessage, DropMessage, PutEntry, DropEntry>;
using Batch = std::vector<Change>;

// A store that cannot be opened, read or written. There is no going on after one.
class Failure : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Loader {
 public:
  virtual ~Loader() = default;
  virtual void object(const PutObject& object) = 0;
  virtual void objects_loaded() = 0;
  virtual void message(std::uint64_t number, std::string_view record, std::string_view data) = 0;
  // Follows its message.
  virtual void entry(const PutEntry& entry) = 0;
};

// Used by one thread at a time. Throws Failure.
class Store {
 public:
  virtual ~Store() = default;
  virtual void load(Loader& loader) = 0;
  // All or nothing, in order, and synced on return.
  virtual void commit(const Batch& batch) = 0;
};

// A Store as the broker's thread sees it: `synced` is called there, later, and only if the batch is safe.
class Journal {
 public:
  virtual ~Journal() = default;
  virtual void append(Batch batch, std::function<void()> synced) = 0;
};

}  // namespace psgate::broker::store
