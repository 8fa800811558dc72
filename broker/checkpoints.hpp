// What the gateway must remember in step with the messages: how far it has read a stream, or sent a queue.
#pragma once

#include "broker/committer.hpp"

namespace psgate::broker {

// A change is stored with all else that its task records, or not at all.
class Checkpoints {
 public:
  static constexpr std::string_view stored_kind = "note";

  // Its text is the channel's name. It goes with the channel.
  [[nodiscard]] static std::string of_stopped_channel(std::string_view channel) {
    return std::string("stopped channel ").append(channel);
  }

  explicit Checkpoints(Committer& committer) : committer_(committer) {}

  // Empty if there is none.
  [[nodiscard]] std::string_view get(std::string_view name) const {
    const auto found = texts_.find(name);
    return found != texts_.end() ? std::string_view(found->second) : std::string_view();
  }
  [[nodiscard]] std::vector<std::string> starting(std::string_view start) const {
    std::vector<std::string> found;
    for (auto next = texts_.lower_bound(start); next != texts_.end() && next->first.starts_with(start); ++next) {
      found.push_back(next->second);
    }
    return found;
  }

  // An empty text erases it.
  void set(const std::string& name, std::string text) {
    if (text == get(name)) return;
    if (text.empty()) {
      texts_.erase(name);
      return committer_.record(store::DropObject{std::string(stored_kind), name});
    }
    committer_.record(store::PutObject{std::string(stored_kind), name, text});
    install(name, std::move(text));
  }
  // Puts a stored one back.
  void install(const std::string& name, std::string text) { texts_[name] = std::move(text); }

 private:
  Committer& committer_;
  std::map<std::string, std::string, std::less<>> texts_;
};

}  // namespace psgate::broker
