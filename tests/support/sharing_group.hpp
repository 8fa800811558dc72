// A queue sharing group called GRP, of gateways that are child processes, on a PostgreSQL of its own.
#pragma once

#include <fmt/core.h>

#include <fstream>

#include "gateway/client/admin_client.hpp"
#include "tests/support/gateway_process.hpp"
#include "tests/support/postgres.hpp"

namespace psgate::tests {

class SharingGroup {
 public:
  using Link = std::unique_ptr<gateway::client::Connection>;

  // The members are M0, M1 and so on, and each runs the script whenever it starts.
  SharingGroup(std::filesystem::path binary, std::size_t size, std::string_view mqsc)
      : binary_(std::move(binary)), members_(size) {
    std::ofstream(scratch_.path / "setup.mqsc") << mqsc;
    for (std::size_t index = 0; index < size; ++index) ports_.push_back(free_port());
    for (std::size_t index = 0; index < size; ++index) start(index);
  }

  [[nodiscard]] std::size_t size() const { return members_.size(); }
  [[nodiscard]] std::string url() const { return postgres_.url(); }
  [[nodiscard]] const std::filesystem::path& folder() const { return scratch_.path; }
  [[nodiscard]] std::string address(std::size_t index) const { return fmt::format("127.0.0.1:{}", ports_[index]); }
  [[nodiscard]] GatewayProcess& member(std::size_t index) { return *members_[index]; }

  // In place of its last run, which must have ended. Throws unless it listens.
  void start(std::size_t index) {
    const std::string name = fmt::format("M{}", index);
    members_[index] = std::make_unique<GatewayProcess>(
        binary_,
        std::vector<std::string>{"serve", "--qsg", "GRP", "--qmgr", name, "--store", url(), "--standby", "--data",
                                 scratch_.path / name, "--mqsc", scratch_.path / "setup.mqsc", "--listen",
                                 address(index)},
        scratch_.path / (name + ".log"));
    if (!member(index).await_listening()) throw std::runtime_error(name + " did not start:\n" + member(index).log());
  }

  // By the group's name. Any thread may call these two.
  [[nodiscard]] codec::Result<Link> connect(std::size_t index) const {
    constexpr std::chrono::seconds patience(60);
    PSGATE_TRY(auto transport, gateway::client::connect_tcp({"127.0.0.1", ports_[index]}, {patience, patience}));
    return gateway::client::Connection::open(std::move(transport), {.q_mgr = "GRP"});
  }

  // What it prints, or why it failed.
  [[nodiscard]] std::string mqsc(std::size_t index, std::string_view command) const {
    std::string output;
    const auto link = connect(index);
    if (!link) return describe(link.error());
    const auto refusal = gateway::client::AdminClient::open(**link).and_then([&](gateway::client::AdminClient client) {
      return client.run(command, false, [&](std::string_view text) { output += text; });
    });
    return !refusal ? describe(refusal.error()) : *refusal ? describe(**refusal) : output;
  }

 private:
  const std::filesystem::path binary_;
  const cli::ScratchFolder scratch_;
  Postgres postgres_;
  std::vector<std::uint16_t> ports_;
  std::vector<std::unique_ptr<GatewayProcess>> members_;
};

}  // namespace psgate::tests
