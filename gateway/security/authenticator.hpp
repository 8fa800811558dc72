// Checks passwords one at a time, off the broker's thread, and slows down those who guess.
#pragma once

#include <deque>

#include "broker/broker.hpp"
#include "codec/result.hpp"
#include "gateway/runtime/threads.hpp"

namespace psgate::gateway {

class Authenticator {
 public:
  struct Attempt {
    std::string user, password, address;
    std::function<void(Status)> done;
  };

  Authenticator(broker::Broker& broker, Offload offload) : broker_(broker), offload_(std::move(offload)) {}

  // The field of a failure whose detail is for the log alone, since it tells who is a user.
  static constexpr std::string_view wrong_credentials = "MQCSP";

  // Calls back, perhaps at once. A failure has reason 2035.
  void check(Attempt attempt);

 private:
  struct Record {
    int failures = 0;
    broker::SteadyTime blocked_until;
  };

  void serve();
  void start_hashing(std::string hash);
  void conclude(const std::string& hash, bool right);
  void finish(const Status& outcome);
  [[nodiscard]] std::string hash_of(const std::string& user) const;
  [[nodiscard]] Status check_not_blocked(const Attempt& attempt) const;
  void count_failure(const std::string& key, int forgiven);

  broker::Broker& broker_;
  Offload offload_;
  std::deque<Attempt> waiting_;
  bool hashing_ = false;
  // JMS connects once for each session, and need not pay for a hash each time.
  std::map<std::string, std::string> last_right_;
  std::map<std::string, Record> records_;  // By address, and by address and user.
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway
