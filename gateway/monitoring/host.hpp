// What Linux says of the machine and of this process.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>

namespace psgate::gateway::monitoring {

// What could not be read is 0.
struct Host {
  [[nodiscard]] static Host read(const std::filesystem::path& data_folder);

  // In clock ticks of all processors together, since the machine started.
  std::uint64_t all_time = 0, user_time = 0, system_time = 0, own_user_time = 0, own_system_time = 0;
  std::array<double, 3> load{};
  // In bytes. The disk is the file system of the data folder.
  std::uint64_t memory = 0, available_memory = 0, own_memory = 0, disk = 0, free_disk = 0, available_disk = 0;
};

}  // namespace psgate::gateway::monitoring
