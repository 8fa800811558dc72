// Callers that hold on to something which others need.
#include <fstream>
#include <thread>

#include "bench/hostile/trial.hpp"

namespace psgate::bench::hostile {
namespace {

using namespace std::chrono_literals;

// Nothing tells a caller that the gateway has read what it does not answer.
void let_the_gateway_read() { std::this_thread::sleep_for(200ms); }

void stalled_readers(Trial& trial) {
  trial.start();
  must(trial.connect().put("Q", {.data = Bytes(100 * mebibyte, 'x')}));
  trial.measure({.memory = (256 + 64 + 200) * mebibyte, .bystander_message_size = 40'000}, [&]() -> Status {
    std::vector<Caller> readers;
    for (int count = 0; count < 6; ++count) {
      PSGATE_TRY(Caller reader, trial.try_connect(tests::Socket::Buffers::tiny));
      PSGATE_TRY(const Queue queue, reader.open("Q", wire::open_options::browse));
      PSGATE_CHECK(reader.socket().send(tests::get_request(queue, {.options = wire::get_options::browse_first}).bytes));
      readers.push_back(std::move(reader));
    }
    std::this_thread::sleep_for(3s);
    return {};
  });
}

void idle_http(Trial& trial) {
  trial.start();
  trial.measure({.time_limit = 5s}, [&]() -> Status {
    std::vector<std::unique_ptr<tests::Socket>> idle(512);
    for (auto& socket : idle) socket = must(tests::Socket::open(trial.http_port()));
    let_the_gateway_read();
    trial.http("GET", "/healthz");
    return {};
  });
}

void run_psgate_mqsc(Trial& trial) {
  const tests::ScratchFolder scratch;
  std::ofstream(scratch.path / "script") << "DISPLAY CONN(*)\n";
  tests::Process console(
      trial.binary(),
      {"mqsc", "--connect", fmt::format("127.0.0.1:{}", trial.gateway().port()), scratch.path / "script"},
      scratch.path / "log");
  if (console.await_exit() == 0) return;
  const std::string log = console.log();
  throw std::runtime_error(log.substr(0, log.find('\n')));
}

void all_handles(Trial& trial) {
  trial.start("", {"--max-handles", "200"});
  Caller caller = trial.connect();
  trial.measure({.answer = Reason::handle_not_available}, [&] {
    Status opened;
    while (opened) opened = status_of(caller.open("Q"));
    run_psgate_mqsc(trial);
    return opened;
  });
}

void reset_while_waiting(Trial& trial) {
  trial.start();
  Caller lost = trial.connect(), next = trial.connect();
  const Queue queue = must(lost.open("Q", wire::open_options::input_exclusive));
  trial.measure({}, [&]() -> Status {
    PSGATE_CHECK(lost.socket().send(tests::get_request(queue, tests::waiting()).bytes));
    let_the_gateway_read();
    // It is longer than the gateway reads ahead.
    PSGATE_CHECK(lost.socket().send(tests::put_request(queue, {}, Bytes(80'000, 'x')).bytes));
    let_the_gateway_read();
    lost.socket().reset();
    for (int tries = 0; tries < 10; ++tries) {
      if (next.open("Q")) return {};
      let_the_gateway_read();
    }
    return status_of(next.open("Q"));
  });
}

}  // namespace

Cases crowding_cases() {
  return {
      {"stalled-readers",
       "six readers of 100 MiB stall beside puts of 40 KB; within --buffer-memory, --body-memory and two messages",
       stalled_readers},
      {"idle-http", "512 idle HTTP connections, then /healthz", idle_http},
      {"all-handles", "--max-handles is used up, then psgate mqsc connects", all_handles},
      {"reset-while-waiting", "a waiting get with a call behind it is reset, and its exclusive queue is opened again",
       reset_while_waiting},
  };
}

}  // namespace psgate::bench::hostile
