// A library for LD_PRELOAD, which makes things go wrong at the moment that a test chooses.
//   PSGATE_KILL_AT=N      The process is killed before its Nth step that changes a folder, syncs or talks to a server.
//   a name in .invalid    Looking it up says so on standard error, asks nobody and never ends.
#include <dlfcn.h>
#include <netdb.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

template <class Function>
Function* real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

void step() {
  static std::atomic<long> taken = 0;
  const char* fatal = std::getenv("PSGATE_KILL_AT");
  if (fatal != nullptr && ++taken == std::strtol(fatal, nullptr, 10)) ::kill(::getpid(), SIGKILL);
}

}  // namespace

extern "C" {

int fsync(int descriptor) {
  step();
  return real(fsync, "fsync")(descriptor);
}

int fdatasync(int descriptor) {
  step();
  return real(fdatasync, "fdatasync")(descriptor);
}

int mkdir(const char* path, mode_t mode) noexcept {
  step();
  return real(mkdir, "mkdir")(path, mode);
}

int rename(const char* from, const char* to) noexcept {
  step();
  return real(rename, "rename")(from, to);
}

ssize_t send(int descriptor, const void* bytes, size_t size, int flags) {
  step();
  return real(send, "send")(descriptor, bytes, size, flags);
}

int getaddrinfo(const char* host, const char* service, const addrinfo* hints, addrinfo** found) {
  if (host == nullptr || !std::string_view(host).ends_with(".invalid")) {
    return real(getaddrinfo, "getaddrinfo")(host, service, hints, found);
  }
  ::dprintf(STDERR_FILENO, "looking up %s\n", host);
  for (;;) ::pause();
}
}
