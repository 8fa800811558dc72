#include "tests/crash/undo_log.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <set>

#include "tests/broker/scratch_folder.hpp"

namespace psgate::tests::crash {
namespace {

const std::string sector_a(512, 'a'), sector_b(512, 'b'), sector_c(512, 'c'), zeros(512, '\0');

class File {
 public:
  File() { std::ofstream(path_).flush(); }

  void write(std::size_t offset, const std::string& bytes) {
    std::string now = content();
    const auto size = static_cast<std::int64_t>(now.size());
    now.resize(std::max(now.size(), offset + bytes.size()));
    log().before_write(static_cast<std::int64_t>(offset), now.substr(offset, bytes.size()), size);
    std::ofstream(path_) << now.replace(offset, bytes.size(), bytes);
  }
  void sync() { log().after_sync(); }
  void truncate() {
    resize_file(path_, 0);
    log().after_truncation(0);
  }
  void rename() {
    const std::filesystem::path old = std::exchange(path_, data_.path / "renamed");
    std::filesystem::rename(old, path_);
  }
  std::string after_power_cut(std::uint64_t seed) {
    cut_power(notes_.path, Dice(seed));
    return content();
  }

 private:
  [[nodiscard]] UndoLog log() const { return {notes_.path, path_}; }
  [[nodiscard]] std::string content() const {
    std::ifstream stream(path_);
    return {std::istreambuf_iterator(stream), {}};
  }

  ScratchFolder data_, notes_;
  std::filesystem::path path_ = data_.path / "file";
};

using Contents = std::set<std::string>;

// All that a file may hold if the power fails after these steps. It starts with one synced sector.
Contents outcomes_of(void (*steps)(File&)) {
  Contents outcomes;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    File file;
    file.write(0, sector_a);
    file.sync();
    steps(file);
    outcomes.insert(file.after_power_cut(seed));
  }
  return outcomes;
}

TEST(PowerCut, KeepsWhatWasSynced) {
  EXPECT_EQ(outcomes_of([](File&) {}), Contents{sector_a});
}

TEST(PowerCut, LosesAnySectorsOfAWrite) {
  EXPECT_EQ(outcomes_of([](File& file) { file.write(0, sector_b + sector_c); }),
            (Contents{sector_a, sector_a + zeros, sector_a + sector_c, sector_b + zeros, sector_b + sector_c}));
}

TEST(PowerCut, FollowsARename) {
  const auto steps = [](File& file) {
    file.write(0, sector_b);
    file.rename();
  };
  EXPECT_EQ(outcomes_of(steps), (Contents{sector_a, sector_b}));
}

TEST(PowerCut, BringsNothingBackFromBeforeATruncation) {
  const auto steps = [](File& file) {
    file.write(0, sector_b);
    file.truncate();
    file.write(0, sector_c);
  };
  EXPECT_EQ(outcomes_of(steps), (Contents{"", zeros, sector_c}));
}

}  // namespace
}  // namespace psgate::tests::crash
