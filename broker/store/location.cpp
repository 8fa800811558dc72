#include "broker/store/location.hpp"

#include <fmt/core.h>

#include <utility>

#include "broker/store/postgres_store.hpp"
#include "broker/store/sqlite_store.hpp"

namespace psgate::broker::store {
namespace {

class EmptinessCheck final : public Loader {
 public:
  explicit EmptinessCheck(const Location& location) : location_(location) {}

  void object(const PutObject& /*object*/) override { refuse(); }
  void objects_loaded() override {}
  void message(std::uint64_t /*number*/, std::size_t /*size*/) override { refuse(); }
  void entry(const PutEntry& /*entry*/) override { refuse(); }

 private:
  [[noreturn]] void refuse() const {
    throw Failure(fmt::format("{} holds a store already; name a new one", location_.to_string()));
  }

  const Location& location_;
};

class Copier final : public Loader {
 public:
  Copier(Store& source, Store& target) : source_(source), target_(target) {
    add(PutObject{std::string(unfinished_copy)}, 0);
  }

  void object(const PutObject& object) override { add(object, object.record.size()); }
  void objects_loaded() override {}
  void message(std::uint64_t number, std::size_t size) override {
    auto [record, data] = source_.read(number);
    add(PutMessage{number, std::move(record), std::make_shared<const std::string>(std::move(data))}, size);
  }
  void entry(const PutEntry& entry) override { add(entry, entry.record.size()); }

  void finish() {
    batch_.emplace_back(DropObject{std::string(unfinished_copy)});
    target_.commit(batch_);
  }

 private:
  void add(Change change, std::size_t size) {
    constexpr std::size_t batch_size = std::size_t{4} << 20, row_overhead = 256;
    batch_.push_back(std::move(change));
    bytes_ += size + row_overhead;
    if (bytes_ < batch_size) return;
    target_.commit(std::exchange(batch_, {}));
    bytes_ = 0;
  }

  Store &source_, &target_;
  Batch batch_;
  std::size_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<Store> open_store(const Location& location, Limits limits) {
  return location.url.empty() ? open_sqlite_store(location.folder, limits)
                              : open_postgres_store(location.url, location.schema, limits);
}

std::unique_ptr<Store> open_snapshot(const Location& location) {
  return location.url.empty() ? open_snapshot(location.folder) : open_postgres_snapshot(location.url, location.schema);
}

void copy_store(Store& source, const Location& target) {
  const auto store = open_store(target);
  EmptinessCheck check(target);
  store->load(check);
  Copier copier(source, *store);
  source.load(copier);
  copier.finish();
}

}  // namespace psgate::broker::store
