#include "tests/crash/undo_log.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <ranges>
#include <set>
#include <span>
#include <vector>

namespace psgate::tests::crash {
namespace {

namespace fs = std::filesystem;

// A disk writes a sector wholly or not at all, and so may tear anything larger.
constexpr std::int64_t sector_size = 512;

struct Note {
  std::int64_t offset = 0, length = 0;  // No length means a truncation at the offset.
  std::int64_t file_size = 0;
  std::array<char, sector_size> replaced{};
};

void require(bool succeeded, const char* what) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), what);
}

void append(int descriptor, std::span<const Note> notes) {
  const auto size = static_cast<ssize_t>(notes.size_bytes());
  require(::write(descriptor, notes.data(), notes.size_bytes()) == size, "writing an undo log");
}

std::vector<Note> read_notes(const fs::path& log) {
  std::vector<Note> notes(file_size(log) / sizeof(Note));
  std::ifstream(log, std::ios::binary)
      .read(reinterpret_cast<char*>(notes.data()), static_cast<std::streamsize>(std::span(notes).size_bytes()));
  return notes;
}

// A truncation counts as durable at once: what lay beyond it does not come back.
std::size_t take_back(const std::vector<Note>& notes, const fs::path& file, std::size_t lose_one_in, Dice dice) {
  std::size_t lost = 0;
  auto size = static_cast<std::int64_t>(file_size(file));
  std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
  std::int64_t limit = size;
  for (const Note& note : notes | std::views::reverse) {
    if (note.length == 0) limit = std::min(limit, note.offset);
    if (note.offset >= limit || !dice.one_in(lose_one_in)) continue;
    stream.seekp(note.offset).write(note.replaced.data(), std::min(note.length, limit - note.offset));
    if (lose_one_in == 1) size = std::min(size, note.file_size);
    ++lost;
  }
  require(stream.flush().good(), "taking writes back");
  resize_file(file, static_cast<std::uintmax_t>(size));
  return lost;
}

}  // namespace

UndoLog::UndoLog(const fs::path& notes, const fs::path& file) {
  struct stat status{};
  require(::stat(file.c_str(), &status) == 0, file.c_str());
  fs::path name = notes / std::to_string(status.st_ino);
  // The link also keeps the inode's number from going to another file.
  if (!exists(name)) create_hard_link(file, name);
  name.replace_extension("undo");
  descriptor_ = ::open(name.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  require(descriptor_ >= 0, name.c_str());
  // A kill may have cut the last note short, in which case its write was never made.
  if (const std::uintmax_t size = file_size(name); size % sizeof(Note) != 0) {
    resize_file(name, size - size % sizeof(Note));
  }
}

UndoLog::~UndoLog() { ::close(descriptor_); }

void UndoLog::before_write(std::int64_t offset, std::string_view replaced, std::int64_t file_size) const {
  std::vector<Note> notes;
  while (!replaced.empty()) {
    Note& note = notes.emplace_back(Note{.offset = offset, .file_size = file_size});
    const auto room = static_cast<std::size_t>(sector_size - offset % sector_size);
    const std::size_t length = replaced.copy(note.replaced.data(), room);
    replaced.remove_prefix(length);
    note.length = static_cast<std::int64_t>(length);
    offset += note.length;
  }
  append(descriptor_, notes);
}

void UndoLog::after_truncation(std::int64_t new_size) const {
  append(descriptor_, std::array{Note{.offset = new_size}});
}

void UndoLog::after_sync() const { require(::ftruncate(descriptor_, 0) == 0, "emptying an undo log"); }

std::size_t cut_power(const fs::path& notes, Dice dice) {
  constexpr std::size_t odds[] = {1, 2, 50};
  const std::set<fs::path> entries(fs::directory_iterator(notes), {});
  std::size_t lost = 0;
  for (const fs::path& log : entries) {
    if (log.extension() != ".undo") continue;
    const std::size_t lose_one_in = dice.pick(odds);
    lost += take_back(read_notes(log), notes / log.stem(), lose_one_in, dice.fork());
  }
  for (const fs::path& entry : entries) fs::remove(entry);
  return lost;
}

}  // namespace psgate::tests::crash
