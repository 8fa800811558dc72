// One JMS program, against psgate through IBM's client and against Apache Artemis through its own.
#include "bench/load.hpp"
#include "bench/speed/contests.hpp"
#include "bench/speed/idle_jms_server.hpp"
#include "bench/speed/java.hpp"

namespace psgate::bench {
namespace {

// As `artemis create` sets it up, which tunes its journal to the disk; less the web console and the other protocols.
struct Artemis {
  Artemis() {
    const std::filesystem::path instance = folder.path / "instance", log = folder.path / "log";
    tests::Process create(program("ARTEMIS"),
                          {"create", instance, "--silent", "--user=bench", "--password=bench", "--allow-anonymous",
                           "--host=127.0.0.1", fmt::format("--default-port={}", port), "--no-web", "--no-amqp-acceptor",
                           "--no-hornetq-acceptor", "--no-mqtt-acceptor", "--no-stomp-acceptor"},
                          log);
    if (create.await_exit() != 0) throw std::runtime_error("artemis create failed. Its log:\n" + create.log());
    process.emplace(instance / "bin/artemis", std::vector<std::string>{"run"}, log);
    process->await_log("Server is now active");
  }

  const tests::ScratchFolder folder;
  const std::uint16_t port = tests::free_port();
  std::optional<tests::Process> process;
};

void report(const Figures& figures, const std::string& scenario, Scorecard& scorecard) {
  const auto of = [&](std::string_view server, std::string_view figure) -> const Samples& {
    return figures.at(fmt::format("{} {} {}", scenario, server, figure));
  };
  const auto both = [&](std::string_view figure, std::string_view what, Unit unit) {
    for (const char* server : {"psgate", "Artemis"}) {
      scorecard.note(fmt::format("{}: {}", server, what), of(server, figure), unit);
    }
    return ratios(of("psgate", figure), of("Artemis", figure));
  };
  scorecard.at_least(1.5, "  ratio", both("rate", "deliveries", units::per_second), units::times);
  scorecard.note("a server that does nothing: deliveries", of("idle", "rate"), units::per_second);
  scorecard.note("  ratio to Artemis", ratios(of("idle", "rate"), of("Artemis", "rate")), units::times);
  scorecard.at_most(0.333, "  ratio", both("cpu", "server's CPU for each", units::fine_microseconds), units::times);
  scorecard.at_most(0.1, "  ratio", both("memory", "server's memory", units::mebibytes), units::times);
  both("client", "client's CPU for each", units::fine_microseconds);
  both("p50", "p50 at half its rate", units::microseconds);
  scorecard.at_most(1, "  ratio", both("p99", "p99 at half its rate", units::microseconds), units::times);
  both("p99.9", "p99.9 at half its rate", units::microseconds);
}

}  // namespace

void jms(const Effort& effort, Scorecard& scorecard) {
  const Artemis artemis;
  Sandbox gateway(program("PSGATE_BINARY"), "");
  Sandbox behind_idle(program("PSGATE_BINARY"), "");
  const IdleJmsServer idle(behind_idle.port());
  const Figures figures =
      run_java({"JmsContest", std::to_string(effort.rounds), std::to_string(effort.seconds),
                std::to_string(gateway.port()), std::to_string(gateway.process().pid()), std::to_string(artemis.port),
                std::to_string(artemis.process->pid()), std::to_string(idle.port())});
  for (const char* mode : {"non-persistent", "streaming", "persistent"}) {
    for (const int subscribers : {1, 8, 100}) {
      scorecard.heading(fmt::format("JMS, {}, one publisher to {}", mode, subscribers));
      report(figures, fmt::format("{} {}", mode, subscribers), scorecard);
    }
  }
}

}  // namespace psgate::bench
