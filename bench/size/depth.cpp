// What a deep queue costs: memory, the time to find one message, and disk once it has been drained.
#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <numeric>
#include <random>
#include <thread>

#include "bench/load.hpp"
#include "bench/size/benchmarks.hpp"
#include "tests/support/delayed_put.hpp"

namespace psgate::bench {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr double memory_goal_mib = 200, lookup_ratio_goal = 2, drained_folder_goal_mib = 64;
constexpr std::size_t shallow_depth = 1000;
// A queue is cut into so many stretches, and a lookup is timed once in each, so that none finds its body cached by
// an earlier one.
constexpr std::size_t stretches = shallow_depth;

struct Traffic {
  std::string_view name;
  bool persistent, published;
};

constexpr Traffic every_traffic[] = {
    {"persistent messages", true, false},
    {"non-persistent messages", false, false},
    {"persistent publications on a durable subscriber's queue", true, true},
};

// A gateway with one queue of numbered messages, each with its own CorrelId. A publication carries the CorrelId of its
// subscription, so for those each stretch has a topic and a subscription, as on JMS's shared subscriber queue.
class Backlog {
 public:
  Backlog(const std::filesystem::path& binary, Traffic traffic, std::size_t depth)
      : gateway_(binary, "DEFINE QLOCAL(Q) MAXDEPTH(999999999)"), traffic_(traffic), depth_(depth) {
    connect();
    for (std::size_t stretch = 0; traffic.published && stretch < stretches; ++stretch) {
      client_->subscribe({.topic = topic_of(stretch), .queue = "Q", .correl_id = numbered_id(start_of(stretch))});
    }
  }

  void fill() {
    constexpr std::int32_t options = wire::put_options::syncpoint;
    const Queue stream = client_->open(tests::default_stream, wire::open_options::output);
    const auto request = [&](std::size_t number) {
      const codec::Md md{.persistence = traffic_.persistent ? 1 : 0, .correl_id = numbered_id(number)};
      return traffic_.published ? publish_request(stream, topic_of(stretch_of(number)), md, body_for(number), options)
                                : put_request(queue_, md, body_for(number), options);
    };
    pipeline<wire::PutCall>(*client_, depth_, request, [](const auto&, std::size_t) {});
    if (traffic_.published) await_delivery();
  }

  // The same messages, none of which is due while the benchmark runs.
  void fill_delayed() {
    const auto request = [&](std::size_t number) {
      const codec::Md md{.persistence = traffic_.persistent ? 1 : 0, .correl_id = numbered_id(number)};
      return tests::Request(queue_.handle, tests::spi_put,
                            tests::delayed_put_blocks(md, body_for(number), 24h, wire::put_options::syncpoint));
    };
    pipeline<wire::SpiCall>(*client_, depth_, request, [](const auto&, std::size_t) {});
    if (client_->depth_of("SYSTEM.DDELAY.LOCAL.QUEUE") != depth_) throw std::runtime_error("some are not waiting");
  }

  // Under syncpoint and then backed out: the depth stays, and no sync of the disk hides the cost of the search.
  [[nodiscard]] double time_lookup(std::size_t stretch, std::mt19937& random) {
    std::uniform_int_distribution within(start_of(stretch), start_of(stretch + 1) - 1);
    const std::size_t number = traffic_.published ? within.min() : within(random);
    const auto request =
        get_request(queue_, {.options = wire::get_options::syncpoint}, {.correl_id = numbered_id(number)});
    tests::Answer<wire::GetCall> got;
    const double seconds = seconds_for([&] { got = client_->run(request); });
    check_body(got, number);
    must((*client_)->back_out());
    return seconds;
  }

  // Brings the files into the system's cache, or drops them from it.
  void set_cached(bool cached) const {
    for (const char* name : {"store.sqlite", "overflow.sqlite"}) {
      const std::filesystem::path file = gateway_.data_folder() / name;
      if (cached) {
        std::ifstream stream(file, std::ios::binary);
        for (std::vector<char> block(1 << 20); stream.read(block.data(), std::ssize(block));) {
        }
      } else if (const int descriptor = ::open(file.c_str(), O_RDONLY); descriptor >= 0) {
        ::fdatasync(descriptor);
        ::posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
        ::close(descriptor);
      }
    }
  }

  void restart() {
    client_.reset();
    gateway_.stop();
    gateway_.start();
    connect();
  }

  void drain() {
    const auto request = get_request(queue_, {.options = wire::get_options::syncpoint});
    pipeline<wire::GetCall>(*client_, depth_, [&](std::size_t) -> const auto& { return request; }, check_body);
    check_empty(*client_, "Q");
  }

  [[nodiscard]] double peak_memory_mib() { return in_mebibytes(gateway_.process().peak_resident_bytes()); }

  [[nodiscard]] double folder_mib() const {
    std::size_t total = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(gateway_.data_folder())) {
      std::error_code gone;
      if (const std::size_t size = entry.file_size(gone); !gone) total += size;
    }
    return in_mebibytes(total);
  }

 private:
  [[nodiscard]] std::size_t start_of(std::size_t stretch) const {
    return (stretch * depth_ + stretches - 1) / stretches;
  }
  [[nodiscard]] std::size_t stretch_of(std::size_t number) const { return number * stretches / depth_; }
  [[nodiscard]] static std::string topic_of(std::size_t stretch) { return fmt::format("depth/{}", stretch); }

  void connect() {
    client_ = gateway_.connect();
    queue_ = client_->open("Q");
  }

  void await_delivery() {
    std::size_t delivered = 0;
    for (auto progressed = Clock::now(); delivered < depth_; std::this_thread::sleep_for(10ms)) {
      const std::size_t before = std::exchange(delivered, client_->depth_of("Q"));
      if (delivered > before) progressed = Clock::now();
      if (Clock::now() - progressed > 60s) {
        throw std::runtime_error(fmt::format("only {} of {} publications were delivered", delivered, depth_));
      }
    }
    // The depth counts a delivery before it is synced and can be got. A persistent put is answered after that.
    must((*client_)->put1("SYSTEM.DEFAULT.LOCAL.QUEUE", {.persistence = mqper_persistent}, ""));
  }

  Sandbox gateway_;
  Traffic traffic_;
  std::size_t depth_;
  std::optional<Client> client_;
  Queue queue_;
};

// The two take turns, so that whatever else the machine is doing slows both alike.
void compare_lookups(Backlog& deep, Backlog& shallow, bool cached, std::mt19937& random, Scorecard& scorecard) {
  deep.set_cached(cached);
  std::vector<std::size_t> order(stretches);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  std::vector<double> deep_times, shallow_times;
  for (const std::size_t stretch : order) {
    deep_times.push_back(deep.time_lookup(stretch, random));
    shallow_times.push_back(shallow.time_lookup(stretch, random));
  }
  scorecard.note(cached ? "median get by CorrelId, file cached" : "median get by CorrelId, from the disk",
                 median(deep_times) * 1e6, units::microseconds);
  scorecard.note(fmt::format("  at depth {}", shallow_depth), median(shallow_times) * 1e6, units::microseconds);
  const double ratio = median(deep_times) / median(shallow_times);
  // Uncached, it measures the disk.
  cached ? scorecard.at_most(lookup_ratio_goal, "  ratio", ratio, units::times)
         : scorecard.note("  ratio", ratio, units::times);
}

// The gateway gives space back by itself, in steps, once it is idle.
double settled_folder_mib(const Backlog& backlog) {
  double size = backlog.folder_mib();
  for (auto shrank = Clock::now(); Clock::now() - shrank < (size <= drained_folder_goal_mib ? 3s : 60s);) {
    std::this_thread::sleep_for(250ms);
    const double before = std::exchange(size, backlog.folder_mib());
    if (size < before) shrank = Clock::now();
  }
  return size;
}

void measure(const std::filesystem::path& binary, Traffic traffic, std::size_t messages, Scorecard& scorecard) {
  scorecard.heading(fmt::format("{} {}, of 1 KB each", messages, traffic.name));
  std::mt19937 random;
  Backlog deep(binary, traffic, messages), shallow(binary, traffic, shallow_depth);
  shallow.fill();
  scorecard.note("fill", rate_of(messages, [&] { deep.fill(); }), units::per_second);
  scorecard.note("data folder, full", deep.folder_mib(), units::mebibytes);
  compare_lookups(deep, shallow, true, random, scorecard);
  scorecard.at_most(memory_goal_mib, "peak memory, full", deep.peak_memory_mib(), units::mebibytes);
  if (traffic.persistent) {
    scorecard.note("stop and restart", seconds_for([&] { deep.restart(); }), units::seconds);
    compare_lookups(deep, shallow, true, random, scorecard);
    scorecard.at_most(memory_goal_mib, "peak memory, restarted", deep.peak_memory_mib(), units::mebibytes);
  }
  // The same publications are found each time, and the gateway would still hold their bodies.
  if (traffic.published) deep.restart();
  compare_lookups(deep, shallow, false, random, scorecard);
  scorecard.note("drain, checking order and bodies", rate_of(messages, [&] { deep.drain(); }), units::per_second);
  scorecard.at_most(drained_folder_goal_mib, "data folder, drained", settled_folder_mib(deep), units::mebibytes);
  scorecard.at_most(memory_goal_mib, "peak memory, drained", deep.peak_memory_mib(), units::mebibytes);
}

}  // namespace

void depth(const std::filesystem::path& binary, std::size_t messages, Scorecard& scorecard) {
  for (const Traffic& traffic : every_traffic) measure(binary, traffic, messages, scorecard);
}

void delayed(const std::filesystem::path& binary, std::size_t messages, Scorecard& scorecard) {
  scorecard.heading(fmt::format("{} persistent messages of 1 KB each, delayed and queued", messages));
  Backlog held(binary, every_traffic[0], messages), queued(binary, every_traffic[0], messages);
  held.fill_delayed();
  queued.fill();
  for (const std::string_view state : {"full", "restarted"}) {
    constexpr double within_noise = 1.05;
    scorecard.note(fmt::format("peak memory, {}: delayed", state), held.peak_memory_mib(), units::mebibytes);
    scorecard.note("  queued", queued.peak_memory_mib(), units::mebibytes);
    scorecard.at_most(within_noise, "  ratio", held.peak_memory_mib() / queued.peak_memory_mib(), units::times);
    held.restart();
    queued.restart();
  }
}

}  // namespace psgate::bench
