#pragma once

#include "broker/broker.hpp"
#include "codec/md.hpp"

namespace psgate::gateway {

// The group and segment fields of the messages put on one handle.
class GroupWriter {
 public:
  // Checks the fields or, in logical order, fills them in. Changes nothing here until advance().
  [[nodiscard]] codec::Status prepare(codec::Md& md, std::size_t size, bool logical_order, bool syncpoint,
                                      broker::Broker& broker) const;
  void advance(const codec::Md& md, std::size_t size, bool syncpoint);

 private:
  struct Open {
    codec::Grouping next;
    bool in_group, in_message;
    std::int32_t persistence;
    bool syncpoint;
  };

  [[nodiscard]] codec::Status check_continues(const codec::Md& md, bool syncpoint) const;

  std::optional<Open> open_;
};

}  // namespace psgate::gateway
