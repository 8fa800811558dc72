// Whatever becomes of standard error, the gateway neither waits nor dies.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "tests/peers/rig.hpp"

namespace psgate::tests {
namespace {

using testing::HasSubstr;

constexpr std::string_view notice = " log line(s) were dropped here";

class Logging : public Rig {
 protected:
  // Lines are so long that these few overfill the pipe, or the gateway's queue as well.
  static constexpr std::size_t more_than_a_pipe = 200, more_than_the_queue = 2000;

  Logging() {
    EXPECT_EQ(::mkfifo(pipe_.c_str(), 0600), 0);
    open_pipe();
  }
  ~Logging() override { close_pipe(); }

  void open_pipe() { reader_ = ::open(pipe_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC); }
  void close_pipe() { ::close(std::exchange(reader_, -1)); }
  // All that has come so far.
  const std::string& read_pipe() {
    std::array<char, 65536> buffer{};
    for (ssize_t size = 0; (size = ::read(reader_, buffer.data(), buffer.size())) > 0;) {
      text_.append(buffer.data(), static_cast<std::size_t>(size));
    }
    return text_;
  }
  [[nodiscard]] bool comes(std::string_view text) {
    return eventually([&] { return read_pipe().find(text) != std::string::npos; });
  }

  // Each copy of the command makes one line of the log, which starts with the script's long name.
  void launch(std::string_view command, std::size_t copies, const std::string& redirection = "2>\"$0\"") {
    std::string script = scratch_.path;
    while (script.size() < 3000) script += "/.";
    script += "/setup.mqsc";
    {
      std::ofstream stream(script);
      for (std::size_t copy = 0; copy < copies; ++copy) stream << command << '\n';
      stream << "DEFINE QLOCAL(OTHER)\n";
    }
    process.emplace(
        "/bin/sh",
        std::vector<std::string>{"-c", "exec \"$@\" " + redirection, pipe_, binary_under_test(), "serve", "--data",
                                 scratch_.path / "data", "--mqsc", script, "--log-level", "debug", "--listen",
                                 fmt::format("127.0.0.1:{}", port_), "--http", fmt::format("127.0.0.1:{}", http_port_)},
        scratch_.path / "output");
  }
  void expect_serving() {
    ASSERT_TRUE(eventually([&] { return process->exit_status() || Socket::open(http_port_); }));
    Client client = must(Client::connect(port_));
    expect_served(client);
  }
  [[nodiscard]] std::size_t dropped() const {
    constexpr std::string_view name = "\npsgate_log_lines_dropped_total ";
    const std::string page = http_get(http_port_, "/metrics");
    const std::size_t found = page.find(name);
    if (found == std::string::npos) throw std::runtime_error("there is no such metric in " + page);
    return std::stoul(page.substr(found + name.size()));
  }
  // The sum of what the notices say.
  [[nodiscard]] std::size_t owned_up_to() {
    std::size_t sum = 0;
    const std::string& text = read_pipe();
    for (auto at = text.find(notice); at != std::string::npos; at = text.find(notice, at + 1)) {
      sum += std::stoul(text.substr(text.rfind(' ', at - 1), 20));
    }
    return sum;
  }
  void expect_clean_stop() {
    process->signal(SIGTERM);
    EXPECT_EQ(process->await_exit(), 0);
  }

  static constexpr std::string_view ignored = "DEFINE LISTENER(L) TRPTYPE(TCP)", faulty = "NONSENSE";
  std::optional<Process> process;

 private:
  const ScratchFolder scratch_;
  const std::string pipe_ = scratch_.path / "pipe";
  const std::uint16_t port_ = free_port(), http_port_ = free_port();
  int reader_ = -1;
  std::string text_;
};

TEST_F(Logging, OutlivesAClosedPipeAndTellsTheNextReaderWhatItMissed) {
  launch(ignored, 0);
  ASSERT_TRUE(comes("listening on"));
  EXPECT_EQ(dropped(), 0U);
  close_pipe();
  expect_serving();
  EXPECT_TRUE(eventually([&] { return dropped() > 0; }));
  open_pipe();
  expect_serving();
  EXPECT_TRUE(eventually([&] { return owned_up_to() == dropped(); }));
  expect_clean_stop();
}

TEST_F(Logging, GoesOnWhileNobodyReadsAndCountsWhatItDrops) {
  launch(ignored, more_than_the_queue);
  expect_serving();
  EXPECT_GT(dropped(), 0U);
  EXPECT_TRUE(eventually([&] { return owned_up_to() == dropped(); }));
  process->signal(SIGTERM);
  EXPECT_TRUE(comes("info stopped\n"));
  EXPECT_EQ(process->await_exit(), 0);
}

TEST_F(Logging, DoesNotHoldUpAStopWhileNobodyReads) {
  launch(ignored, more_than_a_pipe);
  expect_serving();
  expect_clean_stop();
}

TEST_F(Logging, DoesNotHoldUpAFatalErrorWhileNobodyReads) {
  launch(faulty, more_than_a_pipe);
  EXPECT_EQ(process->await_exit(), 1);
}

TEST_F(Logging, GivesEveryLineInOrderBeforeAFatalError) {
  launch(faulty, more_than_a_pipe);
  ASSERT_TRUE(comes("command(s) failed\n"));
  EXPECT_EQ(process->await_exit(), 1);
  std::istringstream lines(read_pipe());
  std::string line;
  for (std::size_t number = 1; number <= more_than_a_pipe; ++number) {
    do {
      ASSERT_TRUE(std::getline(lines, line));
    } while (line.find(" error ") == std::string::npos);
    ASSERT_THAT(line, HasSubstr(fmt::format("setup.mqsc:{}:", number)));
  }
  std::getline(lines, line);
  EXPECT_THAT(line, testing::StartsWith("psgate: not started"));
}

TEST_F(Logging, OutlivesAFileThatIsAtItsSizeLimit) {
  constexpr std::uintmax_t limit = 64 << 20;
  const ScratchFolder folder;
  const std::filesystem::path file = folder.path / "log";
  std::ofstream(file).close();
  resize_file(file, limit);
  launch(ignored, 0, "2>>" + file.string());
  expect_serving();
  const rlimit most{.rlim_cur = limit, .rlim_max = limit};
  ASSERT_EQ(::prlimit(process->pid(), RLIMIT_FSIZE, &most, nullptr), 0);
  expect_serving();
  EXPECT_TRUE(eventually([&] { return dropped() > 0; }));
  expect_clean_stop();
}

TEST_F(Logging, WritesToNoOtherFileIfStandardErrorIsClosed) {
  launch(ignored, 1, "2>&-");
  expect_serving();
  EXPECT_TRUE(eventually([&] { return dropped() > 0; }));
  expect_clean_stop();
}

}  // namespace
}  // namespace psgate::tests
