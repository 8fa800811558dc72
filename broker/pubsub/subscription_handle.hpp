// A subscription that a session has open: MQSUB, MQSUBRQ, and MQCLOSE of it.
#pragma once

#include "broker/session.hpp"

namespace psgate::broker {

struct SubscribeRequest {
  SubscriptionDefinition wanted;  // Its user is filled in, and so is its topic object's string.
  bool create = false, resume = false, alter = false;
  bool shares = false, new_only = false;
  std::optional<Principal> alternate;
};

class SubscriptionHandle {
 public:
  [[nodiscard]] static Result<std::unique_ptr<SubscriptionHandle>> open(Session& session, SubscribeRequest request);
  // For one who works for whoever has it open. A visit neither keeps others out nor keeps the subscription alive.
  [[nodiscard]] static Result<std::unique_ptr<SubscriptionHandle>> visit(Session& session,
                                                                         const std::array<std::uint8_t, 24>& sub_id,
                                                                         const std::optional<Principal>& alternate);
  SubscriptionHandle(const SubscriptionHandle&) = delete;
  SubscriptionHandle& operator=(const SubscriptionHandle&) = delete;
  ~SubscriptionHandle() {
    if (holds_) session_.release(number_);
  }

  // Fails if it has expired, or gone with its queue.
  [[nodiscard]] Result<const Subscription*> subscription() const;
  // Sends it the retained publications that it matches, and says how many those were.
  [[nodiscard]] Result<std::size_t> request_publications();
  [[nodiscard]] Status remove();

 private:
  SubscriptionHandle(Session& session, std::uint64_t number, bool holds)
      : session_(session), number_(number), holds_(holds) {}

  Session& session_;
  std::uint64_t number_;
  bool holds_;
};

}  // namespace psgate::broker
