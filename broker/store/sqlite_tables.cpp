#include "broker/store/sqlite_tables.hpp"

#include <fmt/core.h>

#include "broker/store/disk.hpp"
#include "broker/store/rows.hpp"

namespace psgate::broker::store::sqlite {

Tables::Tables(Database database, std::int64_t max_size)
    : database_(std::move(database)), max_size_(max_size), page_size_(database_.integer("PRAGMA page_size")) {}

void Tables::load(Loader& loader) {
  load_rows(database_.file().native(), loader, [this](const Scan& scan) { return Statement(database_, scan.sql()); });
}

void Tables::commit(const Batch& batch) {
  begin_.run();
  for (const Change& change : batch) std::visit([this](const auto& one) { this->apply(one); }, change);
  commit_.run();
}

void Tables::apply(const PutObject& put) { put_object_.run(put.kind, put.name, Checksum::of(put), Blob{put.record}); }

void Tables::apply(const PutMessage& put) {
  put_message_.run(put.number, Checksum::of(put.number, put.record, *put.data), Blob{put.record}, Blob{*put.data});
}

void Tables::apply(const PutEntry& put) {
  put_entry_.run(put.message, put.sequence, put.queue, Checksum::of(put), Blob{put.record});
}

StoredMessage Tables::read(std::uint64_t number) {
  get_message_.bind(number);
  return read_message(database_.file().native(), number, get_message_);
}

std::int64_t Tables::room() {
  const auto [used, unused, disk] = usage();
  // What is added goes to the log, and then to the file: to its unused pages first.
  return std::min({max_size_ - used, disk, (disk + unused) / 2, room_under_file_size_limit(used)});
}

bool Tables::tidy() {
  constexpr std::int64_t step = 2 * mebibyte, plenty = 256 * mebibyte;
  const auto [used, unused, disk] = usage();
  // While the disk has plenty, some pages stay for reuse, so that the file does not shrink and grow by turns.
  const std::int64_t surplus = unused - (disk < plenty ? 0 : std::max(16 * mebibyte, used / 4));
  if (surplus < page_size_) return false;
  database_.execute(fmt::format("PRAGMA incremental_vacuum({}); PRAGMA wal_checkpoint(PASSIVE)",
                                std::min(surplus, step) / page_size_));
  return surplus > step;
}

Tables::Usage Tables::usage() {
  const std::int64_t all = page_count_.integer() * page_size_, unused = unused_page_count_.integer() * page_size_;
  const std::int64_t only_in_log = std::max<std::int64_t>(all - database_.file_size(), 0);
  return {all - unused, unused, free_space(database_.file().parent_path()) - only_in_log - disk_headroom};
}

}  // namespace psgate::broker::store::sqlite
