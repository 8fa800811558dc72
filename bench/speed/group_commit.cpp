// Many persistent publishers, against bare SQLite and against JetStream.
#include <nats/nats.h>

#include <cmath>
#include <deque>
#include <future>

#include "bench/speed/contests.hpp"
#include "bench/speed/line.hpp"
#include "broker/store/sqlite.hpp"
#include "tests/support/nats_process.hpp"

namespace psgate::bench {
namespace {

namespace sqlite = broker::store::sqlite;

constexpr std::size_t publishers = 64;

class Gateway {
 public:
  struct Outcome {
    double rate, batch_size;
  };

  Gateway() {
    for (std::size_t index = 0; index < publishers; ++index) {
      Client& client = clients_.emplace_back(sandbox_.connect());
      calls_.push_back(publish_call(client, "Prices/Apple", true));
      lines_.emplace_back(client.socket());
    }
  }

  // Replies come in the order of the calls, so one thread can keep a call under way for every publisher.
  Outcome publish(double seconds) {
    const double commits_before = commits();
    const Stopwatch stopwatch;
    std::size_t sent = 0;
    for (std::size_t answered = 0; sent == 0 || answered < sent; ++answered) {
      for (; sent < answered + publishers && stopwatch.seconds() < seconds; ++sent) {
        set_number(calls_[sent % publishers], sent);
        lines_[sent % publishers].send(calls_[sent % publishers]);
      }
      lines_[answered % publishers].reply();
    }
    const Outcome outcome{stopwatch.rate_of(sent), static_cast<double>(sent) / (commits() - commits_before)};
    drain(sent);
    return outcome;
  }

 private:
  [[nodiscard]] double commits() const {
    constexpr std::string_view name = "\npsgate_commit_seconds_count ";
    const auto socket = must(tests::Socket::open(http_port_));
    must(socket->send("GET /metrics HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n"));
    std::string page;
    while (const auto more = socket->receive()) page += *more;
    if (page.find(name) == std::string::npos) throw std::runtime_error("the metrics have no count of commits");
    return std::stod(page.substr(page.find(name) + name.size()));
  }

  void drain(std::size_t count) {
    Client client = sandbox_.connect();
    const auto get = get_request(client.open("Q"), waiting(wire::get_options::syncpoint));
    std::vector<bool> seen(count);
    pipeline<wire::GetCall>(
        client, count, [&](std::size_t) -> const auto& { return get; },
        [&](const auto& got, std::size_t) { seen.at(number_in(got.data)) = true; });
    if (std::ranges::count(seen, false) > 0) throw std::runtime_error("one publication came in place of another");
    check_empty(client, "Q");
  }

  const std::uint16_t http_port_ = tests::free_port();
  Sandbox sandbox_{program("PSGATE_BINARY"),
                   "DEFINE QLOCAL(Q) MAXDEPTH(999999999)\nDEFINE SUB(S) TOPICSTR('Prices/Apple') DEST(Q)",
                   {"--http", fmt::format("127.0.0.1:{}", http_port_)}};
  std::deque<Client> clients_;
  std::deque<Line> lines_;
  std::vector<codec::Bytes> calls_;
};

class JetStream {
 public:
  using Syncing = tests::NatsProcess::Syncing;

  explicit JetStream(Syncing syncing) : server_(program("NATS_SERVER"), {}, {}, syncing) {
    for (std::size_t index = 0; index < publishers; ++index) publishers_.emplace_back(server_.url());
    jsStreamConfig stream{.Name = subject, .Storage = js_FileStorage};
    check(js_AddStream(nullptr, publishers_.front().context, &stream, nullptr, nullptr));
  }

  double publish(double seconds) {
    const codec::Bytes body = body_for(0);
    const Stopwatch stopwatch;
    std::vector<std::future<std::size_t>> counts;
    counts.reserve(publishers);
    for (const Publisher& publisher : publishers_) {
      counts.push_back(std::async(std::launch::async, [&] {
        std::size_t sent = 0;
        for (; stopwatch.seconds() < seconds; ++sent) {
          check(js_Publish(nullptr, publisher.context, subject, body.data(), static_cast<int>(body.size()), nullptr,
                           nullptr));
        }
        return sent;
      }));
    }
    std::size_t sent = 0;
    for (auto& count : counts) sent += count.get();
    const double rate = stopwatch.rate_of(sent);
    acknowledged_ += sent;
    if (stored() != acknowledged_) throw std::runtime_error("JetStream lacks messages that it acknowledged");
    return rate;
  }

 private:
  static constexpr const char* subject = "PRICES";

  struct Publisher {
    explicit Publisher(const std::string& url) {
      check(natsConnection_ConnectTo(&connection, url.c_str()));
      check(natsConnection_JetStream(&context, connection, nullptr));
    }
    Publisher(const Publisher&) = delete;
    ~Publisher() {
      jsCtx_Destroy(context);
      natsConnection_Destroy(connection);
    }

    natsConnection* connection = nullptr;
    jsCtx* context = nullptr;
  };

  static void check(natsStatus status) {
    if (status != NATS_OK) throw std::runtime_error(fmt::format("NATS: {}", natsStatus_GetText(status)));
  }

  [[nodiscard]] std::uint64_t stored() const {
    jsStreamInfo* info = nullptr;
    check(js_GetStreamInfo(&info, publishers_.front().context, subject, nullptr, nullptr));
    const std::uint64_t count = info->State.Msgs;
    jsStreamInfo_Destroy(info);
    return count;
  }

  const tests::NatsProcess server_;
  std::deque<Publisher> publishers_;
  std::uint64_t acknowledged_ = 0;
};

}  // namespace

double bare_sqlite(std::size_t batch_size, double seconds) {
  const tests::ScratchFolder folder;
  sqlite::Database database(folder.path / "bare.sqlite", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  database.execute(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;"
      "CREATE TABLE messages (number INTEGER PRIMARY KEY, data BLOB)");
  sqlite::Statement begin(database, "BEGIN"), insert(database, "INSERT INTO messages VALUES (?, ?)"),
      commit(database, "COMMIT");
  const codec::Bytes body = body_for(0);
  const Stopwatch stopwatch;
  std::uint64_t stored = 0;
  while (stopwatch.seconds() < seconds) {
    begin.run();
    for (std::size_t left = batch_size; left > 0; --left) insert.run(++stored, sqlite::Blob{body});
    commit.run();
  }
  return stopwatch.rate_of(stored);
}

void group_commit(const Effort& effort, Scorecard& scorecard) {
  scorecard.heading(fmt::format("{} persistent publishers, to one durable subscription", publishers));
  JetStream jet_stream(JetStream::Syncing::always);
  Samples psgate, batch_sizes, bare, nats, unsynced_nats;
  for (int round = 0; round < effort.rounds; ++round) {
    // A new one each time, since its store would give back space during the others' turns.
    const auto [rate, batch_size] = Gateway().publish(effort.seconds);
    psgate.push_back(rate);
    batch_sizes.push_back(batch_size);
    bare.push_back(bare_sqlite(static_cast<std::size_t>(std::ceil(batch_size)), effort.seconds));
    nats.push_back(jet_stream.publish(effort.seconds));
    // Likewise, since the system would write its file out during theirs.
    unsynced_nats.push_back(JetStream(JetStream::Syncing::by_default).publish(effort.seconds));
  }
  scorecard.note("psgate", psgate, units::per_second);
  scorecard.note("  messages in a commit", batch_sizes, units::count);
  scorecard.note("bare SQLite, with as many", bare, units::per_second);
  scorecard.at_least(0.6, "  ratio", ratios(psgate, bare), units::times);
  scorecard.note("JetStream, syncing always", nats, units::per_second);
  scorecard.at_least(8, "  ratio", ratios(psgate, nats), units::times);
  scorecard.note("JetStream, syncing every two minutes", unsynced_nats, units::per_second);
  scorecard.note("  ratio", ratios(psgate, unsynced_nats), units::times);
}

}  // namespace psgate::bench
