#include "gateway/monitoring/host.hpp"

#include <sys/times.h>

#include <fstream>
#include <sstream>

namespace psgate::gateway::monitoring {
namespace {

// From a line such as "MemTotal:  4096 kB".
std::uint64_t bytes_in(const char* path, std::string_view label) {
  std::ifstream file(path);
  std::uint64_t kibibytes = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(label)) std::istringstream(line.substr(label.size())) >> kibibytes;
  }
  return kibibytes * 1024;
}

}  // namespace

Host Host::read(const std::filesystem::path& data_folder) {
  Host host;
  std::string label;
  std::uint64_t user = 0, nice = 0, system = 0, idle = 0, waiting = 0, interrupts = 0, soft_interrupts = 0, stolen = 0;
  std::ifstream("/proc/stat") >> label >> user >> nice >> system >> idle >> waiting >> interrupts >> soft_interrupts >>
      stolen;
  host.user_time = user + nice;
  host.system_time = system + interrupts + soft_interrupts;
  host.all_time = host.user_time + host.system_time + idle + waiting + stolen;
  tms own{};
  ::times(&own);
  host.own_user_time = static_cast<std::uint64_t>(own.tms_utime);
  host.own_system_time = static_cast<std::uint64_t>(own.tms_stime);
  std::ifstream("/proc/loadavg") >> host.load[0] >> host.load[1] >> host.load[2];
  host.memory = bytes_in("/proc/meminfo", "MemTotal:");
  host.available_memory = bytes_in("/proc/meminfo", "MemAvailable:");
  host.own_memory = bytes_in("/proc/self/status", "VmRSS:");
  std::error_code failure;
  const std::filesystem::space_info space = std::filesystem::space(data_folder, failure);
  if (failure) return host;
  host.disk = space.capacity;
  host.free_disk = space.free;
  host.available_disk = space.available;
  return host;
}

}  // namespace psgate::gateway::monitoring
