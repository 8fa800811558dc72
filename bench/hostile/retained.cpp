// Retained publications: large ones, expired ones, and very many.
#include <thread>

#include "bench/hostile/trial.hpp"

namespace psgate::bench::hostile {
namespace {

using codec::Verb;

constexpr Goal within_body_memory{.memory = (16 + 48) * mebibyte, .time_limit = std::chrono::seconds(60)};
constexpr Goal for_each_of_many{.memory = many * kibibyte};

Caller start_with_little_body_memory(Trial& trial) {
  trial.start("", {"--body-memory", "16MiB"});
  return trial.connect();
}

void bodies(Trial& trial) {
  Caller caller = start_with_little_body_memory(trial);
  const Message message{.data = Bytes(mebibyte, 'x')};
  trial.measure(within_body_memory, [&]() -> Status {
    for (const std::string& topic : numbered("big/{0}", 1000)) PSGATE_CHECK(caller.retain(topic, message));
    return {};
  });
}

void one_unit(Trial& trial) {
  Caller caller = start_with_little_body_memory(trial);
  const Message message{.data = Bytes(mebibyte, 'x')};
  trial.measure(within_body_memory, [&]() -> Status {
    for (int count = 0; count < 600; ++count) PSGATE_CHECK(caller.retain("big", message, wire::put_options::syncpoint));
    return caller->commit();
  });
}

// The topics are long, since bodies could go to disk and never be freed.
void expired(Trial& trial) {
  Caller caller = start_with_little_body_memory(trial);
  const Message message{{.expiry = 1, .persistence = mqper_not_persistent}, "body"};
  trial.measure(within_body_memory, [&]() -> Status {
    for (int round = 0; round < 20; ++round) {
      for (const std::string& topic : numbered(fmt::format("{}/{{0}}/{}", round, std::string(8000, 't')), 500))
        PSGATE_CHECK(caller.retain(topic, message));
      std::this_thread::sleep_for(std::chrono::milliseconds(250));
    }
    return {};
  });
}

Caller start_with_many(Trial& trial) {
  trial.start();
  Caller caller = trial.connect();
  must(caller.fill(must(caller.open(tests::default_stream, wire::open_options::output)), many, [](std::size_t number) {
    return encoded(
        {.command = {.topics = {fmt::format("many/{}", number)}, .pub_options = codec::pub_options::retain}});
  }));
  must(caller.command({.topics = {"end"}}));  // Commands run in order.
  return caller;
}

void subscribe(Trial& trial) {
  Caller caller = start_with_many(trial);
  trial.measure(for_each_of_many, [&]() -> Status {
    const wire::Sd sd{.options = wire::sub_options::create | wire::sub_options::managed, .object_string = {"many/#"}};
    PSGATE_TRY(const auto subscription, caller->subscribe(sd));
    return caller.drain(subscription.queue, 1);
  });
}

void request_update(Trial& trial) {
  Caller caller = start_with_many(trial);
  must(caller.command({.verb = Verb::reg_sub,
                       .topics = {"many/#"},
                       .reg_options = codec::reg_options::pub_on_request_only,
                       .q_name = "SUB"}));
  trial.measure(for_each_of_many,
                [&] { return caller.command({.verb = Verb::req_update, .topics = {"many/#"}, .q_name = "SUB"}); });
}

void delete_all(Trial& trial) {
  Caller caller = start_with_many(trial);
  trial.measure(for_each_of_many, [&] { return caller.command({.verb = Verb::delete_pub, .topics = {"many/#"}}); });
}

}  // namespace

Cases retained_cases() {
  return {
      {"retained-bodies", "1,000 of 1 MiB; within --body-memory 16MiB and 48 MiB more", bodies},
      {"retained-in-one-unit", "600 of 1 MiB on one topic in a unit of work; likewise", one_unit},
      {"retained-expired", "10,000 on topics of 8 KB that expire unread; likewise", expired},
      {"retained-subscribe", "MQSUB with a wildcard over 100,000; 1 KiB for each", subscribe},
      {"retained-request-update", "ReqUpdate over 100,000; 1 KiB for each", request_update},
      {"retained-delete", "DeletePub over 100,000; 1 KiB for each", delete_all},
  };
}

}  // namespace psgate::bench::hostile
