// A child process, for tests and benchmarks.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

namespace psgate::tests {

// What the system refuses, and a wait that runs out of patience, are thrown as std::runtime_error.
class Process {
 public:
  static constexpr std::chrono::seconds usual_patience{60};

  // Runs it with its output replacing the file `log`, and returns at once. The child is killed when the calling thread
  // ends, so that a test that crashes leaves nothing running.
  Process(const std::filesystem::path& binary, std::vector<std::string> arguments, std::filesystem::path log);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] std::string log() const;
  [[nodiscard]] std::size_t resident_bytes() const { return number_in("status", "VmRSS:") * 1024; }
  [[nodiscard]] std::size_t peak_resident_bytes() const { return number_in("status", "VmHWM:") * 1024; }
  // To files, and not to sockets.
  [[nodiscard]] std::size_t bytes_written() const { return number_in("io", "wchar:"); }
  [[nodiscard]] double cpu_seconds() const;
  [[nodiscard]] std::size_t descriptor_count() const;

  // Does nothing once the exit has been seen, when the pid may be another process's.
  void signal(int number) const;
  // As a shell gives it: the exit code, or 128 plus the signal. Nothing while it runs.
  [[nodiscard]] std::optional<int> exit_status();
  int await_exit(std::chrono::seconds patience = usual_patience);

  void await(std::string_view what, std::chrono::seconds patience, const std::function<bool()>& done) const;
  // Throws at once if the process ends without it.
  void await_log(const std::string& text) const;

 private:
  [[nodiscard]] bool has_ended() const;
  [[nodiscard]] std::size_t number_in(std::string_view file, std::string_view label) const;

  std::filesystem::path log_;
  pid_t pid_;
  std::optional<int> exit_status_;
};

// A TCP port on loopback that stays this process's until it ends, even while no server has it: the kernel does not
// hand it out, and other tests pass it over. Each costs a file descriptor.
[[nodiscard]] std::uint16_t free_port();

}  // namespace psgate::tests
