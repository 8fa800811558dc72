// The calls by which a transaction coordinator drives a queue manager.
#pragma once

#include "codec/channel/calls.hpp"

namespace psgate::codec::channel {

namespace xa_flags {
inline constexpr std::uint32_t none = 0, migrate = 0x100000, join = 0x200000, end_scan = 0x800000;
inline constexpr std::uint32_t start_scan = 0x1000000, suspend = 0x2000000, success = 0x4000000, resume = 0x8000000;
inline constexpr std::uint32_t no_wait = 0x10000000, fail = 0x20000000, one_phase = 0x40000000;
inline constexpr std::uint32_t asynchronous = 0x80000000;
}  // namespace xa_flags

// In place of the ApiHeader.
struct XaHeader {
  static constexpr std::string_view name = "XA header";
  static constexpr Reason reason = Reason::connection_broken;
  static constexpr std::size_t size = 16;

  std::uint32_t reply_length = 0;
  std::int32_t return_value = 0;
  std::uint32_t flags = 0;
  std::int32_t resource_manager = 0;

  static void fields(auto& self, auto& io) {
    io.big_endian("ReplyLen", self.reply_length);
    io.integer("ReturnValue", self.return_value);
    io.integer("Flags", self.flags);
    io.integer("Rmid", self.resource_manager);
  }
};

struct Xid {
  static constexpr std::string_view name = "XID";
  static constexpr Reason reason = Reason::connection_broken;

  std::int32_t format = 0;
  Bytes global, branch;

  friend auto operator<=>(const Xid&, const Xid&) = default;

  static void fields(Xid& self, Reader& reader) {
    std::uint8_t global_size = 0, branch_size = 0;
    reader.integer("FormatId", self.format);
    reader.integer("GtridLength", global_size);
    reader.integer("BqualLength", branch_size);
    self.global = reader.take("Gtrid", global_size);
    self.branch = reader.take("Bqual", branch_size);
    reader.reserved(std::min(self.padding(), reader.remaining()));
  }
  static void fields(const Xid& self, Writer& writer) {
    writer.integer("FormatId", self.format);
    writer.integer("GtridLength", static_cast<std::uint8_t>(self.global.size()));
    writer.integer("BqualLength", static_cast<std::uint8_t>(self.branch.size()));
    writer.append(self.global + self.branch);
    writer.reserved(self.padding());
  }

  [[nodiscard]] std::size_t padding() const {
    const std::size_t size = 6 + global.size() + branch.size();
    return padded_to_word(size) - size;
  }
};

}  // namespace psgate::codec::channel
