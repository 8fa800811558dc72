// Publishes here what was published elsewhere.
#pragma once

#include "broker/transaction.hpp"
#include "codec/result.hpp"
#include "gateway/nats/connection.hpp"
#include "gateway/nats/records.hpp"
#include "gateway/nats/topology.hpp"
#include "gateway/runtime/log.hpp"

namespace psgate::gateway::nats {

// A failure means "not now": what was done stays done, and the same message must be offered again.
class Importer {
 public:
  Importer(broker::Broker& broker, const Topology& topology, std::string plain_user)
      : broker_(broker), topology_(topology), plain_user_(std::move(plain_user)) {}

  // Skips the records that it has had, however long ago.
  [[nodiscard]] Status take_batch(const Message& message, std::uint64_t place);
  [[nodiscard]] Status take_plain(const Message& message, std::uint64_t place);

  // The place of the first piece that is only in memory, if there is one.
  [[nodiscard]] std::optional<std::uint64_t> earliest_piece() const;
  void forget_pieces() { unfinished_.clear(); }

 private:
  struct Unfinished {
    Piece so_far;
    std::uint64_t place = 0;
  };

  // The whole record, once this piece has completed it.
  [[nodiscard]] std::optional<std::string> join(const std::string& origin, Piece piece, std::uint64_t place);
  [[nodiscard]] Status apply(broker::Transaction& transaction, const std::string& origin, std::uint64_t sequence,
                             Record record);
  [[nodiscard]] Status publish(broker::Transaction& transaction, broker::Submission publication);
  void discard(const Message& message, std::string_view why);

  broker::Broker& broker_;
  const Topology& topology_;
  const std::string plain_user_;
  std::map<std::string, Unfinished> unfinished_;
  log::Throttle log_;
};

}  // namespace psgate::gateway::nats
