#include "broker/ids.hpp"

#include <fmt/core.h>

#include "broker/record.hpp"

namespace psgate::broker {

void Ids::start(std::string_view q_mgr, std::uint64_t reserved, WallTime now) {
  constexpr unsigned bits_per_millisecond = 20;
  std::ranges::copy(fmt::format("AMQ {:<12.12}", q_mgr), prefix_.begin());
  last_ = std::max(reserved, static_cast<std::uint64_t>(now.time_since_epoch().count()) << bits_per_millisecond);
  reserved_ = last_;
}

std::uint64_t Ids::next() {
  // Renewed at half, so that the new block is synced long before it is needed.
  constexpr std::uint64_t block = std::uint64_t{1} << 32;
  if (reserved_ - last_ < block / 2) {
    reserved_ = last_ + block;
    committer_.record(store::PutObject{std::string(stored_kind), "reserved", pack(reserved_)});
  }
  return ++last_;
}

std::array<std::uint8_t, 24> Ids::id_of(std::uint64_t number) const {
  auto id = prefix_;
  for (std::size_t at = id.size(); number != 0; number >>= 8) id[--at] = static_cast<std::uint8_t>(number);
  return id;
}

}  // namespace psgate::broker
