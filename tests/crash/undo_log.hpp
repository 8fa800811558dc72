// Power loss, in two halves. The gateway notes what each write replaces, and forgets its notes when the file is synced.
// Once it is dead, the driver uses the notes that remain to take writes back.
#pragma once

#include <filesystem>
#include <string_view>

#include "tests/crash/dice.hpp"

namespace psgate::tests::crash {

// The notes on one file. They are kept by inode in a folder of their own, so they follow the file through a rename, are
// shared by all who open it, and outlast a kill that leaves the power on.
class UndoLog {
 public:
  UndoLog(const std::filesystem::path& notes, const std::filesystem::path& file);
  UndoLog(const UndoLog&) = delete;
  UndoLog& operator=(const UndoLog&) = delete;
  ~UndoLog();

  // `replaced` is as long as the write, with zeros for what lies past the end of the file.
  void before_write(std::int64_t offset, std::string_view replaced, std::int64_t file_size) const;
  void after_truncation(std::int64_t new_size) const;
  void after_sync() const;

 private:
  int descriptor_ = -1;
};

// Of each file's unsynced sectors, loses all, half or a few. Returns how many were lost.
std::size_t cut_power(const std::filesystem::path& notes, Dice dice);

}  // namespace psgate::tests::crash
