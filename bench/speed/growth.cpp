// How costs grow: with subscriptions that do not match, with those that do, and with what is stored.
#include <random>

#include "bench/load.hpp"
#include "bench/speed/contests.hpp"
#include "broker/store/sqlite_format.hpp"
#include "codec/pubsub/command_message.hpp"

namespace psgate::bench {
namespace {

namespace sqlite = broker::store::sqlite;

constexpr auto ignore_answer = [](const auto&, std::size_t) {};

// A gateway on which each topic_of() has one subscription: one in twenty by `+`, and as many by `*`.
class Market {
 public:
  explicit Market(std::size_t subscriptions) : size_(subscriptions) {
    const Queue control = client_.open("SYSTEM.BROKER.CONTROL.QUEUE", wire::open_options::output);
    const auto subscribe = [&](std::size_t number) {
      const bool by_level = number % 20 == 0, by_character = number % 20 == 10;
      const std::string pattern = topic_of(number, by_level ? "+" : by_character ? "b*" : "bid");
      const codec::Spliced command = must(
          codec::encode_command({.dialect = by_character ? codec::Dialect::rfh1 : codec::Dialect::rfh2,
                                 .command = {.verb = codec::Verb::reg_sub, .topics = {pattern}, .q_name = queue_.name}},
                                {}));
      return put_request(control, {.next = command.label, .persistence = mqper_not_persistent}, command.joined());
    };
    pipeline<wire::PutCall>(client_, size_, subscribe, ignore_answer);
  }

  // The gateway's CPU time to take and deliver a publication on a topic picked at random, in microseconds.
  double cost(double seconds) {
    constexpr std::size_t batch = 1000;
    const auto publish = [&](std::size_t number) {
      return publish_request(stream_, topic_of(random_() % size_, "bid"), {.persistence = mqper_not_persistent},
                             body_for(number));
    };
    const auto get = get_request(queue_, waiting());
    const double before = gateway_.process().cpu_seconds();
    double count = 0;
    for (const Stopwatch stopwatch; stopwatch.seconds() < seconds; count += batch) {
      pipeline<wire::PutCall>(client_, batch, publish, ignore_answer);
      pipeline<wire::GetCall>(client_, batch, [&](std::size_t) -> const auto& { return get; }, check_body);
    }
    check_empty(client_, queue_.name);
    return (gateway_.process().cpu_seconds() - before) / count * 1e6;
  }

  [[nodiscard]] double memory_mib() { return in_mebibytes(gateway_.process().resident_bytes()); }

 private:
  static std::string topic_of(std::size_t number, std::string_view side) {
    return fmt::format("Prices/{}/{}/{}", number % 1000, number / 1000, side);
  }

  std::size_t size_;
  Sandbox gateway_{program("PSGATE_BINARY"), ""};
  Client client_ = gateway_.connect();
  const Queue queue_ = client_.temporary_queue();
  const Queue stream_ = client_.open(tests::default_stream, wire::open_options::output);
  std::mt19937 random_;
};

// To the store and its log, for each publication, until they are all synced.
double kilobytes_written(std::size_t subscribers) {
  constexpr std::size_t publications = 300, size = std::size_t{64} * 1024;
  Sandbox gateway(program("PSGATE_BINARY"), subscriptions_to("Films", subscribers));
  Client client = gateway.connect();
  const Queue stream = client.open(tests::default_stream, wire::open_options::output);
  const std::size_t before = gateway.process().bytes_written();
  for (std::size_t number = 0; number < publications; ++number) {
    client.run(publish_request(stream, "Films", {.persistence = mqper_persistent}, tests::numbered_body(number, size)));
  }
  // Answered after all that came before.
  must(client->put1("SYSTEM.DEFAULT.LOCAL.QUEUE", {.persistence = mqper_persistent}, ""));
  const std::size_t written = gateway.process().bytes_written() - before;
  for (std::size_t index = 0; index < subscribers; ++index) {
    if (client.depth_of(fmt::format("Q{}", index)) != publications) throw std::runtime_error("a delivery is missing");
  }
  return static_cast<double>(written) / publications / 1024;
}

// Reads every column of every message and entry.
void scan(const std::filesystem::path& folder, std::size_t messages) {
  sqlite::Database database = sqlite::open_existing(folder, SQLITE_OPEN_READONLY);
  for (const auto& [table, numbers, columns] : {std::tuple("messages", 2, 4), std::tuple("entries", 4, 5)}) {
    std::size_t rows = 0;
    for (sqlite::Statement row(database, fmt::format("SELECT * FROM {}", table)); row.step(); ++rows) {
      for (int column = 0; column < numbers; ++column) std::ignore = row.number(column);
      for (int column = numbers; column < columns; ++column) std::ignore = row.bytes(column);
    }
    if (rows != messages) throw std::runtime_error(fmt::format("the store has {} {}", rows, table));
  }
}

}  // namespace

void matching(const Effort& effort, Scorecard& scorecard) {
  scorecard.heading("A publication with one match, where a tenth of the subscriptions have wildcards");
  Market small(1000), large(1'000'000);
  Samples few, many;
  for (int round = 0; round < effort.rounds; ++round) {
    few.push_back(small.cost(effort.seconds));
    many.push_back(large.cost(effort.seconds));
  }
  scorecard.note("server's CPU, among 1,000", few, units::fine_microseconds);
  scorecard.note("among 1,000,000", many, units::fine_microseconds);
  scorecard.at_most(2, "  ratio", ratios(many, few), units::times);
  scorecard.at_most(500, "server's memory, with 1,000,000", large.memory_mib(), units::mebibytes);
}

void sharing(const Effort& effort, Scorecard& scorecard) {
  scorecard.heading("Bytes written for a persistent publication of 64 KB");
  Samples one, hundred;
  for (int round = 0; round < effort.rounds; ++round) {
    one.push_back(kilobytes_written(1));
    hundred.push_back(kilobytes_written(100));
  }
  scorecard.note("to 1 subscriber", one, units::kilobytes);
  scorecard.note("to 100", hundred, units::kilobytes);
  scorecard.at_most(2, "  ratio", ratios(hundred, one), units::times);
}

void restart(const Effort& effort, Scorecard& scorecard) {
  const std::size_t count = effort.stored_messages;
  scorecard.heading(fmt::format("Starting with {} stored messages", count));
  Sandbox gateway(program("PSGATE_BINARY"), "DEFINE QLOCAL(Q) MAXDEPTH(999999999) REPLACE");
  {
    Client client = gateway.connect();
    const Queue queue = client.open("Q");
    const auto put = [&](std::size_t number) {
      return put_request(queue, {.persistence = mqper_persistent, .correl_id = numbered_id(number)}, body_for(number),
                         wire::put_options::syncpoint);
    };
    pipeline<wire::PutCall>(client, count, put, ignore_answer);
  }
  Samples starts, scans;
  for (int round = 0; round < effort.rounds; ++round) {
    gateway.stop();
    scans.push_back(seconds_for([&] { scan(gateway.data_folder(), count); }) * 1000);
    starts.push_back(seconds_for([&] { gateway.start(); }) * 1000);
    if (Client client = gateway.connect(); client.depth_of("Q") != count) throw std::runtime_error("a message is lost");
  }
  scorecard.note("until it listens", starts, units::milliseconds);
  scorecard.note("a bare scan of their rows", scans, units::milliseconds);
  scorecard.at_most(3, "  ratio", ratios(starts, scans), units::times);
}

}  // namespace psgate::bench
