// psgate migrate from one gateway to another, against a client that only browses the same queue.
#include <regex>

#include "bench/load.hpp"
#include "bench/speed/contests.hpp"

namespace psgate::bench {
namespace {

double seconds_to_browse(Client& client, std::size_t count) {
  const Queue queue = client.open("Q", wire::open_options::browse);
  const double seconds = seconds_for([&] {
    for (std::size_t number = 0; number < count; ++number)
      must(client->get(queue, {.options = wire::get_options::browse_next}));
  });
  must(client->close(queue));
  return seconds;
}

}  // namespace

void migration(const Effort& effort, Scorecard& scorecard) {
  const std::size_t count = effort.stored_messages / 10;
  scorecard.heading(fmt::format("Copying {} persistent messages to another gateway", count));
  const std::filesystem::path psgate = program("PSGATE_BINARY");
  Sandbox source(psgate, "DEFINE QLOCAL(Q) MAXDEPTH(999999999)");
  Client client = source.connect();
  const Queue queue = client.open("Q", wire::open_options::output);
  pipeline<wire::PutCall>(
      client, count,
      [&](std::size_t number) {
        return put_request(queue, {.persistence = mqper_persistent}, body_for(number), wire::put_options::syncpoint);
      },
      [](const auto&, std::size_t) {});
  must(client->close(queue));

  Samples browsing, copying, in_all;
  for (int round = 0; round < effort.rounds; ++round) {
    browsing.push_back(static_cast<double>(count) / seconds_to_browse(client, count));
    Sandbox target(psgate, "");
    const Stopwatch stopwatch;
    tests::Process copy(psgate,
                        {"migrate", "--from", fmt::format("127.0.0.1:{}", source.port()), "--to",
                         fmt::format("127.0.0.1:{}", target.port())},
                        target.data_folder() / ".." / "migrate.log");
    const int status = copy.await_exit(std::chrono::minutes(30));
    in_all.push_back(stopwatch.rate_of(count));
    const std::string log = copy.log();
    std::smatch copied;
    if (status != 0 || !std::regex_search(log, copied, std::regex("messages: \\d+ copied in ([0-9.]+) s")) ||
        target.connect().depth_of("Q") != count) {
      throw std::runtime_error("the copy failed:\n" + log);
    }
    copying.push_back(static_cast<double>(count) / std::stod(copied[1]));
  }
  scorecard.note("browsing alone", browsing, units::per_second);
  scorecard.note("copying", copying, units::per_second);
  scorecard.at_least(0.5, "  ratio", ratios(copying, browsing), units::times);
  scorecard.note("the whole command, with its comparison", in_all, units::per_second);
  scorecard.note("  ratio", ratios(in_all, browsing), units::times);
}

}  // namespace psgate::bench
