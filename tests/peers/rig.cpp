#include "tests/peers/rig.hpp"

#include <thread>

namespace psgate::tests {

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + GatewayProcess::usual_patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

void Rig::start(std::vector<std::string> options) {
  constexpr std::string_view mqsc = R"(
    DEFINE QLOCAL(Q)
    DEFINE QLOCAL(OTHER)
    DEFINE TOPIC(NEWS) TOPICSTR('news')
    DEFINE QALIAS(NEWS) TARGET(NEWS) TARGTYPE(TOPIC))";
  gateway.emplace(PSGATE_BINARY, mqsc, std::move(options));
}

void Rig::TearDown() {
  if (!gateway) return;
  gateway->stop();
  if (HasFailure()) fmt::print("The gateway's log:\n{}", gateway->process().log());
}

void Rig::expect_served(Client& client) {
  const Queue queue = client.open("OTHER");
  const codec::Md sent = must(client->put(queue, {.persistence = 1}, "served", syncpoint));
  must(client->commit());
  EXPECT_EQ(must(client->get(queue, {}, {.msg_id = sent.msg_id})).data, "served");
  must(client->close(queue));
}

std::vector<std::string> Rig::drain(const std::string& queue) const {
  Client client = connect();
  const Queue opened = client.open(queue);
  std::vector<std::string> bodies;
  auto message = client->get(opened, {});
  for (; message; message = client->get(opened, {})) bodies.push_back(std::move(message->data));
  EXPECT_EQ(reason_of(message), 2033);
  return bodies;
}

}  // namespace psgate::tests
