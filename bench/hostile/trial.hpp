// One case's gateway, the well-behaved client beside it, and what is measured of both.
#pragma once

#include "bench/hostile/caller.hpp"
#include "tests/peers/sandbox.hpp"

namespace psgate::bench::hostile {

inline constexpr std::size_t memory_cap = 2048 * mebibyte, memory_noise = 8 * mebibyte, memory_per_input_byte = 20;
inline constexpr std::chrono::milliseconds longest_wait{100};

struct Goal {
  // For an input past a limit, any answer will do. One below the limits proves nothing if it is refused.
  std::optional<Reason> answer = Reason::none;
  // For work on what earlier calls have stored, or on more than the gateway may keep. Otherwise it goes by the input.
  std::optional<std::size_t> memory;
  std::size_t earlier_input = 0;  // Counts as input, though it was sent before the measurement.
  std::size_t bystander_message_size = 100;
  std::chrono::seconds time_limit{20};
};
inline constexpr std::optional<Reason> any_answer;
inline constexpr Goal past_a_limit{.answer = any_answer};
inline constexpr std::size_t many = 100'000;  // Messages, subscriptions or retained publications.

struct Findings {
  std::string answer = "-";
  std::size_t input = 0, memory = 0, memory_goal = 0;
  std::chrono::steady_clock::duration worst_wait{}, time{};
  std::vector<std::string> notes, misses;
};

class Trial {
 public:
  explicit Trial(std::filesystem::path binary) : binary_(std::move(binary)) {}

  // The gateway has the queues Q and SUB, of any depth. Q takes messages of 100 MiB.
  void start(std::string_view mqsc = "", std::vector<std::string> options = {});
  [[nodiscard]] Result<Caller> try_connect(tests::Socket::Buffers buffers = tests::Socket::Buffers::usual);
  [[nodiscard]] Caller connect() { return must(try_connect()); }
  // Throws unless the status is 200.
  void http(std::string_view method, std::string_view path, std::string_view body = "");

  // Runs the work beside the well-behaved client, and judges it. At the time limit, the gateway is killed.
  void measure(const Goal& goal, const std::function<Status()>& work);

  [[nodiscard]] const std::filesystem::path& binary() const { return binary_; }
  [[nodiscard]] tests::Sandbox& gateway() { return *gateway_; }
  [[nodiscard]] std::uint16_t http_port() const { return http_port_; }

  Findings findings;

 private:
  void judge_answer(const Goal& goal, const Status& answer);

  std::filesystem::path binary_;
  std::optional<tests::Sandbox> gateway_;
  std::uint16_t http_port_ = 0;
  std::atomic<std::size_t> sent_ = 0;
};

struct Case {
  std::string name, description;
  std::function<void(Trial&)> run;
};
using Cases = std::vector<Case>;

// Each is in the file of that name.
[[nodiscard]] Cases retained_cases();
[[nodiscard]] Cases topics_cases();
[[nodiscard]] Cases headers_cases();
[[nodiscard]] Cases selectors_cases();
[[nodiscard]] Cases queues_cases();
[[nodiscard]] Cases crowding_cases();

}  // namespace psgate::bench::hostile
