// The file system under a data folder. All of this throws Failure.
#pragma once

#include <cstdint>
#include <filesystem>

namespace psgate::broker::store {

inline constexpr std::int64_t mebibyte = std::int64_t{1} << 20;

// Only its owner may enter it: messages are nobody else's business.
void create_private_folder(const std::filesystem::path& folder);

void sync_path(const std::filesystem::path& path);

// Renames a finished file so that, even after a power cut, it is under the new name whole or not at all.
void move_durably(const std::filesystem::path& from, const std::filesystem::path& to);

// Deleting from a database takes space for its log, so so much of the disk is left to gets.
inline constexpr std::int64_t disk_headroom = 32 * mebibyte;

[[nodiscard]] std::int64_t free_space(const std::filesystem::path& folder);

// How large `ulimit -f` lets a file be.
[[nodiscard]] std::int64_t file_size_limit();
// How much more a database may take under that limit, if its file or its log has `used` bytes in use.
[[nodiscard]] std::int64_t room_under_file_size_limit(std::int64_t used);

// A file that holds the headroom a second time, and gives it up when another program has filled the disk.
class Reserve {
 public:
  static constexpr const char* file_name = "reserve";

  explicit Reserve(const std::filesystem::path& folder) : folder_(folder), file_(folder / file_name) { adjust(); }

  void adjust();

 private:
  std::filesystem::path folder_, file_;
  bool held_ = false;
};

}  // namespace psgate::broker::store
