#include "gateway/tools/programs.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include "codec/text.hpp"

namespace psgate::gateway::tools {
namespace {

class Launch {
 public:
  Launch() {
    sigset_t all, no_signal;
    ::sigfillset(&all);
    ::sigemptyset(&no_signal);
    ::posix_spawnattr_init(&attributes_);
    ::posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    ::posix_spawnattr_setsigdefault(&attributes_, &all);
    ::posix_spawnattr_setsigmask(&attributes_, &no_signal);
    ::posix_spawn_file_actions_init(&files_);
    ::posix_spawn_file_actions_addclosefrom_np(&files_, STDERR_FILENO + 1);
    redirect({STDIN_FILENO, Redirection::Mode::read, "/dev/null"});
  }
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch() {
    ::posix_spawn_file_actions_destroy(&files_);
    ::posix_spawnattr_destroy(&attributes_);
  }

  void redirect(const Redirection& redirection) {
    using enum Redirection::Mode;
    constexpr mode_t as_umask_allows = 0666;
    const auto& [descriptor, mode, target] = redirection;
    const int to_write = O_WRONLY | O_CREAT | (mode == append ? O_APPEND : O_TRUNC);
    mode == copy ? ::posix_spawn_file_actions_adddup2(&files_, target.front() - '0', descriptor)
                 : ::posix_spawn_file_actions_addopen(&files_, descriptor, target.c_str(),
                                                      mode == read ? O_RDONLY : to_write, as_umask_allows);
  }

  // Gives an errno, or 0.
  int run(pid_t& program, std::vector<std::string> arguments) const {
    std::vector<char*> pointers;
    pointers.reserve(arguments.size() + 1);
    for (std::string& argument : arguments) pointers.push_back(argument.data());
    pointers.push_back(nullptr);
    return ::posix_spawnp(&program, arguments.front().c_str(), &files_, &attributes_, pointers.data(), environ);
  }

 private:
  posix_spawnattr_t attributes_{};
  posix_spawn_file_actions_t files_{};
};

}  // namespace

codec::Result<pid_t> start_program(const CommandLine& command) {
  Launch launch;
  for (const Redirection& redirection : command.redirections) launch.redirect(redirection);
  pid_t program = 0;
  const int error = launch.run(program, command.arguments);
  if (error == 0) return program;
  return codec::fail(codec::Reason::resource_problem, "cannot run {}{}: {}{}", codec::quoted(command.arguments.front()),
                     command.redirections.empty() ? "" : ", or open a file for it",
                     std::generic_category().message(error), error == ENOEXEC ? "; a script must start with #!" : "");
}

std::optional<Ending> ending_of(pid_t program) {
  int status = 0;
  const pid_t ended = ::waitpid(program, &status, WNOHANG);
  if (ended == 0) return std::nullopt;
  if (ended < 0) return Ending{true, "ended"};
  if (WIFSIGNALED(status)) return Ending{false, fmt::format("was ended by signal {}", WTERMSIG(status))};
  return Ending{WEXITSTATUS(status) == 0, fmt::format("ended with status {}", WEXITSTATUS(status))};
}

void terminate_program(pid_t program) { ::kill(-program, SIGTERM); }

}  // namespace psgate::gateway::tools
