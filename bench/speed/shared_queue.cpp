// A shared queue on two members, against the queue that one would write in SQL, on the same PostgreSQL.
#include <future>

#include "bench/load.hpp"
#include "bench/speed/contests.hpp"
#include "broker/store/postgres.hpp"
#include "tests/support/sharing_group.hpp"

namespace psgate::bench {
namespace shared_queues {
namespace {

using Database = broker::store::postgres::Connection;

// Puts a body and gets one, each in a durable transaction of its own.
using PutAndGet = std::function<std::string(const std::string& body)>;

PutAndGet through_gateway(const tests::SharingGroup& group, std::size_t member) {
  const std::shared_ptr link = must(group.connect(member));
  const Queue queue = must(link->open_queue({.object_name = "Q"}, tests::input_and_output));
  return [link, queue](const std::string& body) {
    must(link->put(queue, {.persistence = mqper_persistent}, body, wire::put_options::no_syncpoint));
    return must(link->get(queue, waiting(wire::get_options::no_syncpoint))).data;
  };
}

PutAndGet through_sql(const std::string& url) {
  const auto database = std::make_shared<Database>(url, "public");
  database->execute("SET enable_seqscan = off");
  database->prepare("put", "INSERT INTO bare (data) VALUES ($1)");
  database->prepare("get",
                    R"(DELETE FROM bare WHERE id = (SELECT id FROM bare ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
                              RETURNING data)");
  return [database](const std::string& body) {
    database->begin_pipeline();
    database->send("put", {body});
    database->end_pipeline();
    for (;;) {
      database->begin_pipeline();
      database->send("get", {});
      if (auto rows = database->end_pipeline_with_rows(); rows.front().step())
        return std::string(rows.front().bytes(0));
    }
  };
}

// Messages a second. Throws unless what was got is what was put.
double rate_of_all(std::span<const PutAndGet> clients, double seconds) {
  const Stopwatch stopwatch;
  std::atomic<std::size_t> sent = 0, balance = 0;
  const auto work = [&](const PutAndGet& client) {
    const std::hash<std::string> hash;
    while (stopwatch.seconds() < seconds) {
      const std::string body = body_for(sent++);
      balance += hash(body) - hash(client(body));
    }
  };
  std::vector<std::future<void>> running;
  for (const PutAndGet& client : clients) running.push_back(std::async(std::launch::async, work, std::cref(client)));
  for (auto& one : running) one.get();
  if (balance != 0) throw std::runtime_error("the messages that were got are not those that were put");
  return stopwatch.rate_of(sent);
}

}  // namespace
}  // namespace shared_queues

void shared_queue(const Effort& effort, Scorecard& scorecard) {
  using namespace shared_queues;
  constexpr std::size_t most_clients = 64;  // As many as group-commit has.
  const tests::SharingGroup group(program("PSGATE_BINARY"), 2, "DEFINE QLOCAL(Q) QSGDISP(SHARED)");
  Database keeper(group.url(), "public");
  keeper.execute("CREATE TABLE bare (id bigserial PRIMARY KEY, data bytea NOT NULL)");
  std::vector<PutAndGet> applications, sessions;
  for (std::size_t index = 0; index < most_clients; ++index) {
    applications.push_back(through_gateway(group, index % group.size()));
    sessions.push_back(through_sql(group.url()));
  }
  for (const std::size_t clients : {most_clients, std::size_t{8}, std::size_t{1}}) {
    scorecard.heading(fmt::format("A persistent put and a get, by {} client(s) of a shared queue", clients));
    Samples shared, bare;
    for (int round = 0; round < effort.rounds; ++round) {
      keeper.execute("VACUUM");
      shared.push_back(rate_of_all(std::span(applications).first(clients), effort.seconds));
      bare.push_back(rate_of_all(std::span(sessions).first(clients), effort.seconds));
    }
    scorecard.note("a group of two members", shared, units::per_second);
    scorecard.note("INSERT, and DELETE with SKIP LOCKED", bare, units::per_second);
    clients == most_clients ? scorecard.at_least(0.5, "  ratio", ratios(shared, bare), units::times)
                            : scorecard.note("  ratio", ratios(shared, bare), units::times);
  }
}

}  // namespace psgate::bench
