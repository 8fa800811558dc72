#include "broker/store/folder_lock.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>

#include "broker/store/disk.hpp"
#include "broker/store/store.hpp"

namespace psgate::broker::store {

FolderLock::FolderLock(const std::filesystem::path& folder) {
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  create_private_folder(folder);
  const std::filesystem::path file = folder / file_name;
  descriptor_ = ::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor_ < 0) throw Failure(fmt::format("cannot open {}: {}", file.string(), std::strerror(errno)));
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
    const int cause = errno;
    ::close(descriptor_);
    if (cause != EWOULDBLOCK) throw Failure(fmt::format("cannot lock {}: {}", file.string(), std::strerror(cause)));
    std::string holder;
    std::getline(std::ifstream(file), holder);
    throw Unavailable(
        fmt::format("the data folder {} is in use by {}", folder.string(), holder.empty() ? "another process" : holder),
        "stop that gateway, or give this one another --data");
  }
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  std::ofstream(file) << fmt::format("process {} on {}\n", ::getpid(), host.data());
}

FolderLock::~FolderLock() { ::close(descriptor_); }

}  // namespace psgate::broker::store
