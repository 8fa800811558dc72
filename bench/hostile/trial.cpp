#include "bench/hostile/trial.hpp"

#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <thread>

namespace psgate::bench::hostile {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::string_view common_objects = R"(
ALTER QMGR MAXMSGL(104857600)
ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) MAXMSGL(104857600)
DEFINE QLOCAL(Q) MAXDEPTH(999999999) MAXMSGL(104857600)
DEFINE QLOCAL(SUB) MAXDEPTH(999999999)
DEFINE QLOCAL(BYSTANDER)
)";

// Puts and gets a non-persistent message each millisecond.
class Bystander {
 public:
  Bystander(const tests::Sandbox& gateway, std::size_t message_size)
      : client_(gateway.connect()),
        queue_(client_.open("BYSTANDER")),
        body_(message_size, 'b'),
        thread_([this](const std::stop_token& stop) { run(stop); }) {}

  // Lets it finish what it is waiting for.
  void stop() { thread_ = {}; }

  Clock::duration worst_wait{};
  std::string failure;

 private:
  void run(const std::stop_token& stop) {
    for (bool is_last = false; !is_last && failure.empty(); std::this_thread::sleep_for(1ms)) {
      is_last = stop.stop_requested();
      const Clock::time_point start = Clock::now();
      try {
        must(client_->put(queue_, {.persistence = mqper_not_persistent}, body_));
        if (must(client_->get(queue_, {})).data != body_) failure = "it got another message than it put";
      } catch (const std::exception& error) {
        failure = error.what();
      }
      worst_wait = std::max(worst_wait, Clock::now() - start);
    }
  }

  tests::Client client_;
  Queue queue_;
  Bytes body_;
  std::jthread thread_;
};

// Follows the gateway's peak memory, which cannot be asked for once it has died, and kills it at the time limit.
class Warden {
 public:
  Warden(const tests::Process& gateway, std::chrono::seconds time_limit) : gateway_(gateway) {
    // This makes the kernel forget the peak so far.
    if (!(std::ofstream(fmt::format("/proc/{}/clear_refs", gateway.pid())) << "5" << std::flush))
      throw std::runtime_error("cannot reset the gateway's peak memory in /proc");
    idle_ = peak_ = gateway.resident_bytes();
    thread_ = std::jthread([this, end = Clock::now() + time_limit](const std::stop_token& stop) { run(stop, end); });
  }

  void stop() { thread_ = {}; }
  [[nodiscard]] std::size_t growth() const { return peak_ - idle_; }

  bool cut_off = false, saw_death = false;

 private:
  void run(const std::stop_token& stop, Clock::time_point end) try {
    for (bool is_last = false; !is_last && !cut_off; std::this_thread::sleep_for(10ms)) {
      is_last = stop.stop_requested();
      peak_ = std::max(peak_, gateway_.peak_resident_bytes());
      cut_off = Clock::now() > end;
    }
    if (cut_off) gateway_.signal(SIGKILL);
  } catch (const std::runtime_error&) {
    saw_death = true;
  }

  const tests::Process& gateway_;
  std::size_t idle_ = 0, peak_ = 0;
  std::jthread thread_;
};

}  // namespace

void Trial::start(std::string_view mqsc, std::vector<std::string> options) {
  http_port_ = tests::free_port();
  options.insert(options.end(), {"--http", fmt::format("127.0.0.1:{}", http_port_)});
  gateway_.emplace(binary_, std::string(common_objects).append(mqsc), std::move(options));
  const rlimit cap{memory_cap, memory_cap}, no_core{0, 0};
  const pid_t pid = gateway_->process().pid();
  if (::prlimit(pid, RLIMIT_DATA, &cap, nullptr) != 0 || ::prlimit(pid, RLIMIT_CORE, &no_core, nullptr) != 0)
    throw std::system_error(errno, std::generic_category(), "prlimit");
}

Result<Caller> Trial::try_connect(tests::Socket::Buffers buffers) {
  return Caller::connect(gateway_->port(), sent_, buffers);
}

void Trial::http(std::string_view method, std::string_view path, std::string_view body) {
  const std::string request = fmt::format(
      "{} {} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Type: application/json\r\n"
      "Content-Length: {}\r\n\r\n{}",
      method, path, body.size(), body);
  const auto socket = must(tests::Socket::open(http_port_));
  sent_ += request.size();
  must(socket->send(request));
  std::string response;
  while (const auto more = socket->receive()) response += *more;
  if (!response.starts_with("HTTP/1.1 200")) {
    throw std::runtime_error(
        fmt::format("{} got {}", path, response.empty() ? "no answer" : response.substr(0, response.find('\r'))));
  }
}

void Trial::measure(const Goal& goal, const std::function<Status()>& work) {
  Bystander bystander(*gateway_, goal.bystander_message_size);
  Warden warden(gateway_->process(), goal.time_limit);
  sent_ = 0;
  const Clock::time_point start = Clock::now();
  std::optional<Status> answer;
  std::string trouble;
  try {
    answer = work();
  } catch (const std::exception& error) {
    trouble = error.what();
  }
  bystander.stop();
  findings.time = Clock::now() - start;
  warden.stop();

  findings.input = sent_ + goal.earlier_input;
  findings.memory = warden.growth();
  findings.memory_goal = goal.memory.value_or(memory_per_input_byte * findings.input + memory_noise);
  findings.worst_wait = bystander.worst_wait;
  if (findings.memory > findings.memory_goal) findings.misses.emplace_back("memory");
  if (findings.worst_wait >= longest_wait) findings.misses.emplace_back("wait");
  if (warden.cut_off) {
    findings.misses.emplace_back("cut off");
  } else if (warden.saw_death) {
    findings.misses.push_back(fmt::format("the gateway died with status {}", gateway_->process().await_exit()));
  } else {
    answer ? judge_answer(goal, *answer) : findings.misses.push_back(trouble);
    if (!bystander.failure.empty()) findings.misses.push_back("the other client failed: " + bystander.failure);
  }
}

void Trial::judge_answer(const Goal& goal, const Status& answer) {
  const Reason reason = answer ? Reason::none : answer.error().reason;
  findings.answer = answer ? "done" : std::to_string(static_cast<std::int32_t>(reason));
  if (goal.answer ? reason == *goal.answer : reason != Reason::connection_broken) return;
  findings.misses.push_back(answer ? "it should get " + describe(*goal.answer) : describe(answer.error()));
}

}  // namespace psgate::bench::hostile
