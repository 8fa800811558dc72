#include "broker/store/location.hpp"

#include <fmt/core.h>

#include <utility>

#include "broker/store/copying.hpp"
#include "broker/store/postgres_store.hpp"
#include "broker/store/sqlite_store.hpp"

namespace psgate::broker::store {
namespace {

class Copier final : public Loader {
 public:
  Copier(Store& source, Store& target) : source_(source), target_(target) {}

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

// Marked as incomplete from the start.
class Target {
 public:
  explicit Target(const Location& location)
      : folder_(location.url.empty() ? claim_for_copy(location.folder) : nullptr),
        store_(folder_ ? open_sqlite_target(*folder_) : open_postgres_target(location.url, location.schema)) {
    // The file has a mark of its own, in case it is taken out of the folder.
    if (folder_) store_->commit({PutObject{std::string(unfinished_copy)}});
  }

  void fill_from(Store& source) && {
    Copier copier(source, *store_);
    source.load(copier);
    copier.finish();
    store_.reset();
    if (folder_) folder_->complete();
  }

 private:
  std::unique_ptr<IncompleteFolder> folder_;
  std::unique_ptr<Store> store_;
};

}  // namespace

std::unique_ptr<Store> open_store(const Location& location, Limits limits) {
  return location.url.empty() ? open_sqlite_store(location.folder, limits)
                              : open_postgres_store(location.url, location.schema, limits);
}

std::unique_ptr<Store> open_snapshot(const Location& location) {
  return location.url.empty() ? open_snapshot(location.folder) : open_postgres_snapshot(location.url, location.schema);
}

std::unique_ptr<Store> open_for_salvage(const Location& location, ReportFault report) {
  return location.url.empty() ? open_for_salvage(location.folder, std::move(report)) : open_snapshot(location);
}

void copy_store(Store& source, const Location& target) { Target(target).fill_from(source); }

void back_up(const Location& source, const std::filesystem::path& target) {
  source.url.empty() ? copy_snapshot(source.folder, target) : copy_store(*open_snapshot(source), {target});
}

void copy_stopped_store(const Location& source, const Location& target) {
  // Or a mistyped source would be created.
  source.url.empty() ? require_sqlite_store(source.folder) : void(open_snapshot(source));
  const auto held = open_store(source);
  Target copy(target);
  // Checking the pages takes long, and so comes after the mark.
  std::ignore = open_snapshot(source);
  std::move(copy).fill_from(*held);
}

}  // namespace psgate::broker::store
