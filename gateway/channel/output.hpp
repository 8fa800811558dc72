// What a channel has to send, in order.
#pragma once

#include <functional>
#include <list>
#include <utility>

#include "codec/label.hpp"

namespace psgate::gateway {

// A large message is cut into segments only as the socket takes them, so that no turn copies all of it.
class Output {
 public:
  static constexpr std::size_t slice = std::size_t{1} << 20;

  // Appends about a slice, and says whether it has more.
  using Source = std::function<bool(codec::Bytes&)>;

  // For appending.
  [[nodiscard]] codec::Bytes& tail() { return later_.empty() ? ready_ : later_.back().behind; }
  // The source holds so many bytes until it has finished.
  void add(Source source, std::size_t held) { later_.push_back({std::move(source), held}); }

  [[nodiscard]] codec::Bytes take() {
    if (!later_.empty() && !later_.front().source(ready_)) {
      ready_ += later_.front().behind;
      later_.pop_front();
    }
    return std::exchange(ready_, {});
  }

  [[nodiscard]] bool empty() const { return ready_.empty() && later_.empty(); }
  [[nodiscard]] bool has_slices_to_come() const { return !later_.empty(); }
  [[nodiscard]] std::size_t size() const {
    std::size_t bytes = ready_.size();
    for (const Later& later : later_) bytes += later.held + later.behind.size();
    return bytes;
  }

 private:
  struct Later {
    Source source;
    std::size_t held;
    codec::Bytes behind;
  };

  codec::Bytes ready_;
  std::list<Later> later_;
};

}  // namespace psgate::gateway
