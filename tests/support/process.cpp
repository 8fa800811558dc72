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

std::uint16_t free_port() {
  const int probe = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  const bool found = ::bind(probe, generic, size) == 0 && ::getsockname(probe, generic, &size) == 0;
  ::close(probe);
  if (!found) throw std::runtime_error("there is no free port");
  return ntohs(address.sin_port);
}

}  // namespace psgate::tests
