// Health checks and administrators get through, whoever else is in the way.
#include <gmock/gmock.h>
#include <sys/resource.h>

#include "tests/peers/rig.hpp"

namespace psgate::tests {
namespace {

using testing::StartsWith;

// The gateway never gives up on anybody here, so nobody can have been served by waiting others out.
class Crowds : public Rig {
 protected:
  void start_patient(std::vector<std::string> options = {}) {
    options.insert(options.end(), {"--peer-timeout", "3600", "--http", fmt::format("127.0.0.1:{}", http_port)});
    start(std::move(options));
  }
  void TearDown() override {
    crowd.clear();
    Rig::TearDown();
  }
  void gather(std::size_t count, std::uint16_t port, std::string_view words = {}) {
    while (count-- > 0) must(crowd.emplace_back(must(Socket::open(port)))->send(words));
  }
  void expect_http_served() const {
    EXPECT_THAT(http_get(http_port, "/healthz"), StartsWith("HTTP/1.1 200"));
    EXPECT_THAT(http_get(http_port, "/api/v1/objects/QLOCAL?name=Q"), StartsWith("HTTP/1.1 200"));
  }

  const std::uint16_t http_port = free_port();
  std::vector<std::unique_ptr<Socket>> crowd;
};

TEST_F(Crowds, OfIdleHttpConnectionsGiveWay) {
  start_patient();
  gather(200, http_port);
  expect_http_served();
  crowd.front()->await_close();
}

TEST_F(Crowds, OfUnfinishedHttpRequestsGiveWay) {
  start_patient();
  for (const char* words : {"GET /healthz HTTP/1.1\r\nHo", "POST /api/v1/mqsc HTTP/1.1\r\nContent-Length: 9\r\n\r\n{",
                            "nonsense\r\n\r\n"}) {
    gather(200, http_port, words);
    expect_http_served();
  }
}

TEST_F(Crowds, ThatTakeEveryDescriptorLeaveOneForHttp) {
  const auto suppressions = std::filesystem::path(__FILE__).replace_filename("no_descriptors.supp");
  ::setenv("UBSAN_OPTIONS", fmt::format("suppressions='{}'", suppressions.string()).c_str(), 1);
  start_patient();
  ::unsetenv("UBSAN_OPTIONS");
  const rlim_t most = gateway->process().descriptor_count() + 4;
  const rlimit limit{.rlim_cur = most, .rlim_max = most};
  ASSERT_EQ(::prlimit(gateway->process().pid(), RLIMIT_NOFILE, &limit, nullptr), 0);
  gather(10, gateway->port());
  gateway->process().await_log("Too many open files");
  expect_http_served();
  gather(3, http_port);
  expect_http_served();
}

TEST_F(Crowds, OfSilentSocketsGiveWayToAnApplicationButAnIdleApplicationDoesNot) {
  start_patient({"--max-connections", "3"});
  Client idle = connect();
  gather(2, gateway->port());
  codec::Result<Client> newcomer = codec::fail(codec::Reason::none, "not tried");
  ASSERT_TRUE(eventually([&] { return (newcomer = Client::connect(gateway->port())).has_value(); }));
  expect_served(*newcomer);
  expect_served(idle);
}

TEST_F(Crowds, OfStalledReadersDoNotStarveAModestPutOrGet) {
  constexpr std::size_t readers = 6;
  start_patient({"--buffer-memory", "8MiB"});
  Client honest = connect();
  for (std::uint64_t n = 0; n < readers; ++n) must(honest->put1("Q", {}, numbered_body(n, 4'000'000)));
  std::vector<Client> stalled;
  for (std::size_t n = 0; n < readers; ++n) {
    Client& reader = stalled.emplace_back(gateway->connect(Socket::Buffers::tiny));
    reader.send(get_request(reader.open("Q"), {}));
  }
  ASSERT_TRUE(eventually([&] { return honest.depth_of("Q") <= 3; }));

  must(honest->put1("OTHER", {}, numbered_body(1, 40'000)));
  EXPECT_TRUE(drain("OTHER") == std::vector{numbered_body(1, 40'000)});
  EXPECT_GT(honest.depth_of("Q"), 0U) << "it was served only after all the readers";
}

}  // namespace
}  // namespace psgate::tests
