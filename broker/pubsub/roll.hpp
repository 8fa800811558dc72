// Who has registered by a command, in order of stream and topic: what V6's metatopics report.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace psgate::broker {

struct Subscription;

// No operation takes longer for there being many registrations, beyond a logarithm.
class Roll {
 public:
  // Its texts belong to the registration.
  struct Line {
    std::string_view stream, topic;
    bool anonymous = false;
    std::uint64_t number = 0;

    friend auto operator<=>(const Line&, const Line&) = default;
  };
  struct Count {
    std::size_t named = 0, anonymous = 0;
  };

  Roll();
  ~Roll();

  void add(const Line& line);
  void remove(const Line& line);

  // In these two, an empty topic stands for the whole stream.
  [[nodiscard]] Count count(std::string_view stream, std::string_view topic = {}) const;
  [[nodiscard]] std::vector<std::uint64_t> numbers(std::string_view stream, std::string_view topic,
                                                   std::size_t most) const;
  [[nodiscard]] std::optional<std::string_view> topic_from(std::string_view stream, std::string_view topic) const;
  [[nodiscard]] std::optional<std::string_view> topic_after(std::string_view stream, std::string_view topic) const;
  [[nodiscard]] std::vector<std::string> streams() const;

 private:
  struct Lines;
  std::unique_ptr<Lines> lines_;
};

enum class Role { publisher, subscriber };

// A registration has been made, changed or ended for good.
struct RollChange {
  Role role;
  Roll::Line line;
  bool is_addition = false;
  const Subscription* lapsed = nullptr;  // Set if it has expired, or its temporary queue has gone.
};

}  // namespace psgate::broker
