#include "tests/network/node.hpp"

#include <csignal>
#include <fstream>

#include "gateway/client/admin_client.hpp"

namespace psgate::tests {

std::size_t size_from(const char* variable, std::size_t otherwise) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::stoul(value) : otherwise;
}

std::string shell(const std::string& command) {
  FILE* pipe = ::popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  std::string output;
  for (int next = 0; (next = std::fgetc(pipe)) != EOF;) output += static_cast<char>(next);
  if (::pclose(pipe) != 0) throw std::runtime_error(command + " failed: " + output);
  return output.substr(0, output.find_last_not_of('\n') + 1);
}

Node::Node(const std::string& name, std::string_view mqsc, Texts options) : name(name), arguments_(std::move(options)) {
  std::ofstream(folder.path / "setup.mqsc") << "DEFINE QLOCAL(INBOX) MAXDEPTH(999999999)\n" << mqsc;
  arguments_.insert(arguments_.begin(), {"serve", "--qmgr", name, "--data", folder.path / "data", "--listen",
                                         fmt::format("127.0.0.1:{}", port)});
  arguments_.insert(arguments_.end(), {"--mqsc", folder.path / "setup.mqsc"});
  start();
  arguments_.resize(arguments_.size() - 2);
}

Node::~Node() {
  if (!process_) return;
  connection_.reset();
  process_->signal(SIGTERM);
  EXPECT_EQ(process_->await_exit(), 0);
  if (testing::Test::HasFailure() || std::uncaught_exceptions() > 0)
    fmt::print("The log of {}:\n{}", name, process_->log());
}

void Node::start() {
  const char* other = std::getenv("PSGATE_BINARY");
  process_.emplace(other != nullptr ? other : PSGATE_BINARY, arguments_, folder.path / "log");
  if (!process_->await_listening()) throw std::runtime_error(process_->log());
}

void Node::kill() {
  EXPECT_EQ(process_->exit_status(), std::nullopt) << process_->log();
  process_.reset();
  connection_.reset();
}

client::Connection& Node::connection() {
  if (!connection_) connection_ = must(process_->connect({.level = client::Level::v7}));
  return *connection_;
}

std::string Node::mqsc(std::string_view command) {
  const auto own = must(process_->connect());
  std::string output;
  const auto refusal =
      must(must(client::AdminClient::open(*own)).run(command, false, [&](std::string_view text) { output += text; }));
  return refusal ? output + refusal->detail : output;
}

void Node::await(std::string_view command, std::string_view wanted, bool present) {
  process_->await(fmt::format("{} '{}' for {}", present ? "show" : "lose", wanted, command), Process::usual_patience,
                  [&] { return (mqsc(command).find(wanted) != std::string::npos) == present; });
}

void Node::publish(const std::string& topic, const std::string& text, std::int32_t options) {
  const client::Queue opened = must(connection().open_topic(topic));
  const auto put = connection().put(opened, {.next = {"MQSTR"}, .persistence = mqper_persistent}, text, options);
  must(connection().close(opened));
  must(put);
}

Texts Node::take(std::size_t count, const std::string& queue) {
  using namespace wire::get_options;
  const client::Queue opened = must(connection().open_queue({.object_name = queue}, wire::open_options::input_shared));
  Texts texts;
  while (auto got = connection().get(opened, {.options = wait | no_properties | syncpoint,
                                              .wait_interval_ms = texts.size() < count ? 60'000 : 0})) {
    texts.push_back(std::move(got->data));
    if (texts.size() % 1000 == 0) must(connection().commit());
  }
  must(connection().commit());
  must(connection().close(opened));
  return texts;
}

}  // namespace psgate::tests
