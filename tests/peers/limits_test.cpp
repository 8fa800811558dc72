// What all connections together may cost, and what a client meets at each limit.
#include <sys/resource.h>

#include <cstdlib>
#include <future>

#include "tests/peers/rig.hpp"

namespace psgate::tests {
namespace {

constexpr std::size_t large = 500'000;

class Limits : public Rig {
 protected:
  // The gateway may take a moment to notice that others have left.
  void expect_a_newcomer_served() {
    codec::Result<Client> newcomer = codec::fail(codec::Reason::none, "not tried");
    ASSERT_TRUE(eventually([&] { return (newcomer = Client::connect(gateway->port())).has_value(); }));
    expect_served(*newcomer);
  }
};

TEST_F(Limits, TheListenerSurvivesRunningOutOfDescriptors) {
  constexpr std::size_t spare = 4;
  const auto suppressions = std::filesystem::path(__FILE__).replace_filename("no_descriptors.supp");
  ::setenv("UBSAN_OPTIONS", fmt::format("suppressions='{}'", suppressions.string()).c_str(), 1);
  start();
  ::unsetenv("UBSAN_OPTIONS");
  Client resident = connect();
  expect_served(resident);
  GatewayProcess& process = gateway->process();
  const rlim_t most = process.descriptor_count() + spare;
  const rlimit limit{.rlim_cur = most, .rlim_max = most};
  ASSERT_EQ(::prlimit(process.pid(), RLIMIT_NOFILE, &limit, nullptr), 0);

  std::vector<std::unique_ptr<Socket>> crowd(2 * spare);
  for (auto& socket : crowd) socket = must(Socket::open(gateway->port()));
  ASSERT_TRUE(eventually([&] { return process.log().find("Too many open files") != std::string::npos; }));
  expect_served(resident);

  crowd.clear();
  expect_a_newcomer_served();
}

TEST_F(Limits, PastMaxConnectionsAClientGets2537UntilAnotherLeaves) {
  start({"--max-connections", "2"});
  Client first = connect(), second = connect();
  EXPECT_EQ(reason_of(Client::connect(gateway->port())), Reason::channel_not_available);
  expect_served(first);
  second.socket().close();
  expect_a_newcomer_served();
}

TEST_F(Limits, MaxHandlesCountsTheObjectsOfAllConnections) {
  start({"--max-handles", "10"});
  Client first = connect(), second = connect();
  const auto open_one = [](Client& client) { return client->open_queue({.object_name = "Q"}, input_and_output); };
  Queue last;
  for (int count = 0; count < 5; ++count) {
    must(open_one(first));
    last = must(open_one(second));
  }
  EXPECT_EQ(reason_of(open_one(first)), Reason::handle_not_available);

  must(second->close(last));
  EXPECT_EQ(reason_of(open_one(first)), Reason::none);
  EXPECT_EQ(reason_of(open_one(first)), Reason::handle_not_available);

  second.socket().reset();
  EXPECT_TRUE(eventually([&] { return open_one(first).has_value(); }));
}

TEST_F(Limits, HonestClientsTakeTurnsAtScarceBufferMemory) {
  constexpr std::uint64_t clients = 12, rounds = 3;
  start({"--buffer-memory", "1MiB"});
  const auto put_and_get = [this](std::uint64_t first) {
    Client client = connect();
    const Queue queue = client.open("Q");
    for (std::uint64_t number = first; number < first + rounds; ++number) {
      const codec::Bytes body = numbered_body(number, large);
      const codec::Md sent = must(client->put(queue, {}, body));
      EXPECT_TRUE(must(client->get(queue, {}, {.msg_id = sent.msg_id})).data == body) << "message " << number;
    }
  };
  std::vector<std::future<void>> runs(clients);
  for (std::uint64_t n = 0; n < clients; ++n) runs[n] = std::async(std::launch::async, put_and_get, n * rounds);
  for (auto& run : runs) run.get();
}

TEST_F(Limits, StalledHoldersOfBufferMemoryAreClosedAndAnHonestPutGoesThrough) {
  start({"--buffer-memory", "1MiB", "--peer-timeout", "0.9"});
  Client honest = connect();
  const codec::Bytes body = numbered_body(1, large);
  std::array holders{connect(), connect()};
  for (Client& holder : holders) {
    const codec::Bytes call = put_request(holder.open("Q"), {}, body).bytes;
    must(holder.socket().send(call.substr(0, call.size() - 1)));
  }
  expect_served(honest);

  EXPECT_EQ(reason_of(honest->put1("Q", {}, body)), Reason::none);
  for (Client& holder : holders) holder.socket().await_close();
  EXPECT_TRUE(drain("Q") == std::vector{body});
}

TEST_F(Limits, AFullStoreRefusesPutsWith2056UntilItIsDrained) {
  constexpr std::size_t store_size = std::size_t{16} * 1024 * 1024;
  start({"--max-store-size", "16MiB"});
  Client client = connect();
  const Queue queue = client.open("Q");
  const auto put = [&](std::size_t number) {
    return reason_of(client->put(queue, {.persistence = mqper_persistent}, numbered_body(number, large)));
  };
  std::size_t stored = 0;
  Reason refusal = Reason::none;
  while (stored * large <= store_size && (refusal = put(stored)) == Reason::none) ++stored;
  EXPECT_EQ(refusal, Reason::q_space_not_available);
  EXPECT_GT(stored * large, store_size / 2);

  for (std::size_t number = 0; number < stored; ++number) {
    ASSERT_TRUE(must(client->get(queue, {})).data == numbered_body(number, large)) << "message " << number;
  }
  EXPECT_EQ(reason_of(client->get(queue, {})), Reason::no_msg_available);
  EXPECT_EQ(put(stored), Reason::none);
}

}  // namespace
}  // namespace psgate::tests
