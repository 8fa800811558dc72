// Deep queues, large messages, and very many objects.
#include <thread>

#include "bench/hostile/trial.hpp"
#include "tests/peers/numbered.hpp"

namespace psgate::bench::hostile {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

void expire_together(Trial& trial) {
  constexpr std::size_t depth = 400'000, sample = 20'000;
  using Tenths = std::chrono::duration<std::int32_t, std::deci>;
  trial.start();
  Caller caller = trial.connect();
  const Queue queue = must(caller.open("Q"));
  // The moment must come after the last put, so a sample is timed first.
  const Clock::time_point start = Clock::now();
  must(caller.fill(must(caller.open("SUB")), sample, [](std::size_t) { return Message(); }));
  const Clock::time_point moment = Clock::now() + (Clock::now() - start) * (2 * depth / sample) + 2s;
  must(caller.fill(queue, depth, [&](std::size_t) {
    const Tenths left = std::chrono::ceil<Tenths>(moment - Clock::now());
    if (left < 1s) throw std::runtime_error("the puts slowed down too much; try again on a quieter machine");
    return Message{{.expiry = left.count(), .persistence = mqper_not_persistent}};
  }));
  std::this_thread::sleep_until(moment - 200ms);
  trial.measure({.answer = Reason::no_msg_available, .memory = depth * 128}, [&] {
    // A put may have waited in the socket, and then expires later.
    std::this_thread::sleep_until(moment + 200ms);
    Status got;
    while (got) got = status_of(caller->get(queue, {}));
    std::this_thread::sleep_for(1s);
    return got;
  });
}

Message large_text() {
  const std::string line = "Grüße aus Köln, 100 Stück zu 5 £\n";
  return {{.next = {std::string(codec::formats::string)}, .persistence = mqper_not_persistent},
          repeated(line, 90 * mebibyte / line.size())};
}

void convert_on_get(Trial& trial) {
  trial.start();
  Caller caller = trial.connect();
  const Queue queue = must(caller.open("Q"));
  const Message message = large_text();
  must(caller.put("Q", message));
  trial.measure({.earlier_input = message.data.size()}, [&]() -> Status {
    PSGATE_TRY(const auto got,
               caller->get(queue, {.options = wire::get_options::convert}, {.next = {"", {.ccsid = 500}}}));
    return got.md.next.coding.ccsid == 500 ? Status() : codec::fail(Reason::not_converted, "it is not in CCSID 500");
  });
}

void convert_on_delivery(Trial& trial) {
  // With less, every putter waits while the message goes to disk.
  trial.start("DEFINE SUB(S) TOPICSTR('t') DEST(Q) PSPROP(NONE) PUBCCSID(500)", {"--body-memory", "256MiB"});
  Caller caller = trial.connect();
  const Queue topic = must(caller->open_topic("t")), queue = must(caller.open("Q"));
  const Message message = large_text();
  trial.measure({}, [&]() -> Status {
    PSGATE_CHECK(caller->put(topic, message.md, message.data));
    PSGATE_TRY(const auto got, caller->get(queue, {}));
    return got.md.next.coding.ccsid == 500 ? Status() : codec::fail(Reason::not_converted, "it is not in CCSID 500");
  });
}

void incomplete_groups(Trial& trial) {
  trial.start();
  Caller caller = trial.connect();
  const Queue queue = must(caller.open("Q"));
  must(caller.fill(queue, 200'000, [](std::size_t number) {
    return Message{{.persistence = mqper_not_persistent,
                    .grouping = {.group_id = tests::numbered_id(number + 1), .msg_flags = codec::msg_flags::in_group}}};
  }));
  const wire::Gmo gmo{.version = 2,
                      .options = wire::get_options::logical_order | wire::get_options::all_msgs_available};
  trial.measure({.answer = Reason::no_msg_available, .memory = memory_noise},
                [&] { return status_of(caller->get(queue, gmo)); });
}

// In the gateway's own processor time, which a busy machine hardly changes.
Result<double> microseconds_to_open(tests::Sandbox& gateway) {
  constexpr int rounds = 2000;
  tests::Client client = gateway.connect();
  const double before = gateway.process().cpu_seconds();
  for (int round = 0; round < rounds; ++round) {
    PSGATE_TRY(const Queue queue, client->open_queue({.object_name = "Q"}, wire::open_options::input_shared));
    PSGATE_CHECK(client->close(queue));
  }
  return (gateway.process().cpu_seconds() - before) * 1e6 / rounds;
}

void open_among_many(Trial& trial) {
  trial.start();
  const double among_few = must(microseconds_to_open(trial.gateway()));
  trial.start(joined(numbered("DEFINE QLOCAL(Q{0})\n", 20'000)));
  trial.measure({.memory = memory_noise}, [&]() -> Status {
    PSGATE_TRY(const double among_many, microseconds_to_open(trial.gateway()));
    trial.findings.notes.push_back(
        fmt::format("MQOPEN and MQCLOSE take {:.0f} us, and {:.0f} us with few queues", among_many, among_few));
    // The other client's calls are in the first figure too.
    if (among_many > 3 * among_few) trial.findings.misses.emplace_back("MQOPEN takes over three times as long");
    return {};
  });
}

struct Listing {
  std::string name, definition, type, pattern;
  std::string filter;  // That nothing passes, so that the API cannot stop at a full page.
};

void display_by_mqsc(Trial& trial, const Listing& listing) {
  trial.start(joined(numbered(listing.definition, many), "\n"));
  Caller caller = trial.connect();
  trial.measure({.memory = many * kibibyte, .time_limit = 60s},
                [&] { return caller.mqsc(fmt::format("DISPLAY {}('{}') ALL", listing.type, listing.pattern), many); });
}

void display_by_http(Trial& trial, const Listing& listing) {
  trial.start(joined(numbered(listing.definition, many), "\n"));
  trial.measure({.memory = many * kibibyte}, [&] {
    trial.http("GET", fmt::format("/api/v1/objects/{}?limit=1000&name=%{:02X}", listing.type, +listing.pattern.at(0)));
    trial.http("POST", "/api/v1/mqsc",
               fmt::format(R"json({{"script": "DISPLAY {}('{}') WHERE({})"}})json", listing.type, listing.pattern,
                           listing.filter));
    trial.http("GET", "/api/v1/overview");
    trial.http("GET", "/metrics");
    return Status();
  });
}

}  // namespace

Cases queues_cases() {
  Cases cases{
      {"expiry", "400,000 messages expire together; 128 bytes for each", expire_together},
      {"convert-on-get", "MQGMO_CONVERT of 90 MiB", convert_on_get},
      {"convert-on-delivery", "a publication of 90 MiB, with PUBCCSID and --body-memory 256MiB", convert_on_delivery},
      {"incomplete-groups", "a get in logical order over 200,000 incomplete groups", incomplete_groups},
      {"open-among-many", "MQOPEN for input among 20,000 queues, against its time among few", open_among_many},
  };
  const Listing listings[] = {
      {"queues", "DEFINE QLOCAL(Q{0})", "QLOCAL", "*", "CURDEPTH GT 999999"},
      {"subscriptions", "DEFINE SUB(S{0}) TOPICSTR('t/{0}') DEST(SUB)", "SUB", "*", "DEST EQ NONE"},
      {"topics", "DEFINE TOPIC(T{0}) TOPICSTR('t/{0}')", "TPSTATUS", "#", "SUBCOUNT GT 9"},
  };
  for (const Listing& listing : listings) {
    cases.push_back({"mqsc-" + listing.name, fmt::format("DISPLAY of 100,000 {}; 1 KiB for each", listing.name),
                     [listing](Trial& trial) { display_by_mqsc(trial, listing); }});
    cases.push_back({"http-" + listing.name, "a page of them, a search, the overview and the metrics; likewise",
                     [listing](Trial& trial) { display_by_http(trial, listing); }});
  }
  return cases;
}

}  // namespace psgate::bench::hostile
