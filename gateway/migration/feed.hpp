// A queue's messages, read ahead by a thread so that reading and writing overlap.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "gateway/migration/source.hpp"

namespace psgate::gateway::migration {

using Fingerprint = codec::ByteArray<24>;

[[nodiscard]] Fingerprint fingerprint_of(codec::ByteView bytes);
// Of the data, and of all of the MQMD that a put can keep.
[[nodiscard]] Fingerprint fingerprint_of(const Message& message);

struct Item {
  Message message;
  Fingerprint fingerprint;
};

// It holds a few MiB, and up to three messages of any size besides.
class Feed {
 public:
  // With no source, it is empty.
  Feed(Source* source, std::string queue);

  // Null at the end, and after a failure.
  [[nodiscard]] const Item* peek();
  [[nodiscard]] Item take() { return std::move(at_hand_[taken_++]); }
  // For after peek() has given null.
  [[nodiscard]] Status status() const { return status_; }

 private:
  struct Parcel {
    std::vector<Item> items;
    std::size_t bytes = 0;
  };

  void read(Source& source, const std::string& queue, const std::stop_token& stop);

  std::vector<Item> at_hand_;
  std::size_t taken_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Parcel> ready_;
  std::size_t ready_bytes_ = 0;
  bool ended_;
  Status status_;
  std::jthread reader_;
};

}  // namespace psgate::gateway::migration
