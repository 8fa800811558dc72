#include "tests/support/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

namespace psgate::tests {
namespace {

namespace fs = std::filesystem;

constexpr int could_not_run = 127, ended_by_signal = 128;

std::string contents_of(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return std::move(text).str();
}

pid_t spawn(const fs::path& binary, std::vector<std::string> arguments, const fs::path& log) {
  arguments.insert(arguments.begin(), binary);
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  const int output = ::open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (output < 0) throw std::system_error(errno, std::generic_category(), log);
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child == 0) {  // Only system calls here: another thread may have held the allocator's lock.
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::dup2(output, STDOUT_FILENO);
    ::dup2(output, STDERR_FILENO);
    // An inherited socket would keep a connection open after the test had closed it.
    ::closefrom(STDERR_FILENO + 1);
    if (::getppid() == parent) ::execv(argv.front(), argv.data());
    ::_exit(could_not_run);
  }
  const int cause = errno;
  ::close(output);
  if (child < 0) throw std::system_error(cause, std::generic_category(), "fork");
  return child;
}

// On loopback. Negative if the port is taken.
int bound_socket(int type, std::uint16_t port) {
  const int socket = ::socket(AF_INET, type | SOCK_CLOEXEC, 0);
  if (socket < 0) throw std::system_error(errno, std::generic_category(), "socket");
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (::bind(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return socket;
  ::close(socket);
  return -1;
}

}  // namespace

Process::Process(const fs::path& binary, std::vector<std::string> arguments, fs::path log)
    : log_(std::move(log)), pid_(spawn(binary, std::move(arguments), log_)) {}

Process::~Process() {
  if (exit_status_) return;
  signal(SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

std::string Process::log() const { return contents_of(log_); }

std::size_t Process::descriptor_count() const {
  return static_cast<std::size_t>(std::distance(fs::directory_iterator(fmt::format("/proc/{}/fd", pid_)), {}));
}

void Process::signal(int number) const {
  if (!exit_status_) ::kill(pid_, number);
}

std::optional<int> Process::exit_status() {
  if (int status = 0; !exit_status_ && ::waitpid(pid_, &status, WNOHANG) == pid_) {
    exit_status_ = WIFEXITED(status) ? WEXITSTATUS(status) : ended_by_signal + WTERMSIG(status);
  }
  return exit_status_;
}

int Process::await_exit(std::chrono::seconds patience) {
  await("exit", patience, [this] { return exit_status().has_value(); });
  return *exit_status_;
}

std::size_t Process::number_in(std::string_view file, std::string_view label) const {
  const std::string text = contents_of(fmt::format("/proc/{}/{}", pid_, file));
  const std::size_t found = text.find(label);
  if (found == std::string::npos) throw std::runtime_error("the process has ended. Its log:\n" + log());
  return std::stoul(text.substr(found + label.size()));
}

double Process::cpu_seconds() const {
  clockid_t clock = 0;
  timespec used{};
  if (::clock_getcpuclockid(pid_, &clock) != 0 || ::clock_gettime(clock, &used) != 0) {
    throw std::runtime_error("the process has ended. Its log:\n" + log());
  }
  return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
}

void Process::await(std::string_view what, std::chrono::seconds patience, const std::function<bool()>& done) const {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error(
          fmt::format("the process did not {} in {} s. Its log:\n{}", what, patience.count(), log()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

void Process::await_log(const std::string& text) const {
  await("log '" + text + "'", usual_patience, [&] {
    const bool ended = has_ended();  // Asked first, so that the log of one that has ended is whole.
    const std::string written = log();
    if (written.find(text) != std::string::npos) return true;
    if (ended) throw std::runtime_error(fmt::format("the process ended before '{}'. Its log:\n{}", text, written));
    return false;
  });
}

bool Process::has_ended() const {
  siginfo_t ending{};
  return exit_status_ ||
         (::waitid(P_PID, static_cast<id_t>(pid_), &ending, WEXITED | WNOHANG | WNOWAIT) == 0 && ending.si_pid != 0);
}

std::uint16_t free_port() {
  constexpr int lowest = 10'000, count = 65'536 - lowest, stride = 7919;  // A prime, so each is tried.
  int first_ephemeral = 32'768, last_ephemeral = 60'999;
  std::ifstream("/proc/sys/net/ipv4/ip_local_port_range") >> first_ephemeral >> last_ephemeral;
  // Each process starts elsewhere, so that a port is not used again the moment that its owner ends.
  const int start = ::getpid() % count;
  for (int step = 0; step < count; ++step) {
    const auto port = static_cast<std::uint16_t>(lowest + (start + step * stride) % count);
    if (port >= first_ephemeral && port <= last_ephemeral) continue;
    // The claim is the UDP port of that number, left open. Ports.java claims in the same way.
    const int claim = bound_socket(SOCK_DGRAM, port);
    if (claim < 0) continue;
    if (const int probe = bound_socket(SOCK_STREAM, port); probe >= 0) {
      ::close(probe);
      return port;
    }
    ::close(claim);
  }
  throw std::runtime_error("there is no free port outside net.ipv4.ip_local_port_range");
}

}  // namespace psgate::tests
