// The CRC-32 of a row's keys and records. Part of the store format.
#pragma once

#include <zlib.h>

#include <boost/endian/conversion.hpp>
#include <string_view>

#include "broker/store/store.hpp"

namespace psgate::broker::store {

class Checksum {
 public:
  [[nodiscard]] static std::uint64_t of(const PutObject& row) { return Checksum(row.kind, row.name, row.record).sum_; }
  [[nodiscard]] static std::uint64_t of(const PutEntry& row) {
    return Checksum(row.message, row.sequence, row.queue, row.record).sum_;
  }
  [[nodiscard]] static std::uint64_t of(std::uint64_t message, std::string_view record, std::string_view data) {
    return Checksum(message, record, data).sum_;
  }

 private:
  explicit Checksum(const auto&... parts) { (add(parts), ...); }

  void add(std::string_view bytes) {
    // Given a null pointer, zlib starts afresh.
    if (!bytes.empty()) sum_ = crc32_z(sum_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  }
  void add(std::uint64_t number) {
    boost::endian::native_to_little_inplace(number);
    add({reinterpret_cast<const char*>(&number), sizeof number});
  }

  uLong sum_ = 0;
};

}  // namespace psgate::broker::store
