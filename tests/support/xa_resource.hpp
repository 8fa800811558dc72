// A connection as a transaction coordinator uses it.
#pragma once

#include "codec/channel/xa.hpp"
#include "gateway/client/connection.hpp"

namespace psgate::tests {

// The specification's return values, written out here so that the gateway's own list is checked against them.
enum class Xa : std::int32_t {
  ok = 0,
  rdonly = 3,
  heurrb = 6,
  heurcom = 7,
  rbrollback = 100,
  er_async = -2,
  er_rmerr = -3,
  er_nota = -4,
  er_inval = -5,
  er_proto = -6,
  er_rmfail = -7,
  er_dupid = -8,
  er_outside = -9,
};

namespace xa_flags = codec::channel::xa_flags;
using codec::channel::Xid;

// A call fails only if the channel does.
class XaResource {
 public:
  using Outcome = codec::Result<Xa>;

  explicit XaResource(gateway::client::Connection& connection) : connection_(connection) {}

  Outcome open() { return call(Type::xa_open, xa_flags::none, Count()); }
  Outcome close() { return call(Type::xa_close, xa_flags::none, Count()); }
  Outcome start(const Xid& xid, std::uint32_t flags = xa_flags::none) { return call(Type::xa_start, flags, xid); }
  Outcome end(const Xid& xid, std::uint32_t flags = xa_flags::success) { return call(Type::xa_end, flags, xid); }
  Outcome prepare(const Xid& xid) { return call(Type::xa_prepare, xa_flags::none, xid); }
  Outcome commit(const Xid& xid, std::uint32_t flags = xa_flags::none) { return call(Type::xa_commit, flags, xid); }
  Outcome roll_back(const Xid& xid) { return call(Type::xa_rollback, xa_flags::none, xid); }
  Outcome forget(const Xid& xid) { return call(Type::xa_forget, xa_flags::none, xid); }

  // A whole scan, in the steps that IBM's client takes.
  codec::Result<std::vector<Xid>> recover() {
    constexpr std::int32_t at_once = 15;
    std::vector<Xid> all;
    for (std::uint32_t flags = xa_flags::start_scan;; flags = xa_flags::none) {
      PSGATE_TRY(const Xa found, call(Type::xa_recover, flags, Count{at_once}));
      codec::Reader reader(rest_, coding_);
      PSGATE_TRY(const Count count, codec::read<Count>(reader));
      if (count.value != static_cast<std::int32_t>(found))
        return codec::fail(codec::Reason::unexpected_error, "xa_recover gave {}", static_cast<std::int32_t>(found));
      for (std::int32_t left = count.value; left > 0; --left) {
        PSGATE_TRY(all.emplace_back(), codec::read<Xid>(reader));
      }
      if (count.value < at_once) return all;
    }
  }

 private:
  using Type = codec::channel::SegmentType;

  struct Count {
    static constexpr std::string_view name = "count";
    static constexpr codec::Reason reason = codec::Reason::connection_broken;

    std::int32_t value = 0;

    static void fields(auto& self, auto& io) { io.integer("Count", self.value); }
  };

  Outcome call(Type type, std::uint32_t flags, const auto& body) {
    gateway::client::ClientChannel& channel = connection_.channel();
    PSGATE_TRY(const codec::Bytes start, codec::write(codec::channel::XaHeader{.flags = flags}, channel.coding()));
    PSGATE_TRY(const codec::Bytes end, codec::write(body, channel.coding()));
    std::optional<Outcome> outcome;
    channel.exchange(type, start + end, [&](codec::Result<codec::Reader> reply) {
      outcome = reply.and_then([this](codec::Reader& reader) -> Outcome {
        PSGATE_TRY(const auto header, codec::read<codec::channel::XaHeader>(reader));
        rest_ = reader.rest();
        coding_ = reader.coding();
        return static_cast<Xa>(header.return_value);
      });
    });
    connection_.pump([&] { return outcome.has_value(); });
    return *outcome;
  }

  gateway::client::Connection& connection_;
  codec::Bytes rest_;  // Of the last reply.
  codec::Coding coding_;
};

}  // namespace psgate::tests
