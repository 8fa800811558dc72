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

std::string binary_under_test() {
  const char* other = std::getenv("PSGATE_BINARY");
  return other != nullptr ? other : PSGATE_BINARY;
}

std::string http_get(std::uint16_t port, std::string_view path) {
  const auto socket = must(Socket::open(port));
  must(socket->send(fmt::format("GET {} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n", path)));
  std::string response;
  while (const auto more = socket->receive()) response += *more;
  return response;
}

void Rig::start(std::vector<std::string> options) {
  constexpr std::string_view mqsc = R"(
    DEFINE QLOCAL(Q)
    DEFINE QLOCAL(OTHER)
    DEFINE TOPIC(NEWS) TOPICSTR('news')
    DEFINE QALIAS(NEWS) TARGET(NEWS) TARGTYPE(TOPIC))";
  gateway.emplace(binary_under_test(), mqsc, std::move(options));
}

void Rig::TearDown() {
  if (!gateway) return;
  gateway->stop();
  if (HasFailure()) fmt::print("The gateway's log:\n{}", gateway->process().log());
}

void Rig::expect_served(Client& client) {
  const Queue queue = client.open("OTHER");
  const codec::Md sent = must(client->put(queue, {.persistence = mqper_persistent}, "served", syncpoint));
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
  EXPECT_EQ(reason_of(message), Reason::no_msg_available);
  return bodies;
}

}  // namespace psgate::tests
