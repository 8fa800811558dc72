// The counts that the console charts, and whatever needs attention.
#include "gateway/http/api.hpp"
#include "gateway/link/links.hpp"
#include "gateway/mediation/mediations.hpp"
#include "gateway/nats/backbone.hpp"
#include "gateway/network/message_channels.hpp"

namespace psgate::gateway::http {
namespace {

json::array concerns_of(const Call& call) {
  constexpr std::size_t most = 50;
  constexpr std::int64_t little_room = std::int64_t{256} << 20;
  const broker::Broker& broker = call.broker();
  json::array concerns;
  const auto add = [&](const std::string& words, std::string_view queue = {}) {
    if (concerns.size() < most) concerns.push_back(json::object{{"text", text(words)}, {"queue", queue}});
  };
  if (const std::int64_t room = broker.store_room(); room < little_room) {
    add(fmt::format("The store has room for {} MiB.", std::max<std::int64_t>(room, 0) >> 20));
  }
  if (const std::uint64_t damaged = broker.statistics().set_aside; damaged > 0) {
    add(fmt::format("{} damaged message{} been set aside. Run psgate verify.", damaged,
                    damaged == 1 ? " has" : "s have"));
  }
  const broker::Branches& branches = broker.branches();
  for (auto* next = branches.next_to_recover(0); next != nullptr; next = branches.next_to_recover(next->number)) {
    if (next->is_heuristic() || broker.scheduler().now() - next->prepared < std::chrono::minutes(1)) continue;
    add(fmt::format("Transaction {} is in doubt, and holds its messages. Run psgate transactions.", next->name()));
  }
  if (call.gateway.backbone != nullptr) {
    for (const std::string& problem : call.gateway.backbone->status().problems) add("NATS: " + problem);
  }
  if (call.gateway.mediations != nullptr) {
    for (const mediation::MediationStatus& one : call.gateway.mediations->status()) {
      if (one.state >= mediation::State::blocked) add(fmt::format("Mediation {}: {}", one.name, one.last_error));
    }
  }
  for (const auto& [name, channel] : call.broker().catalog().all<broker::ChannelDefinition>()) {
    for (const network::ChannelStatus& one : channel.sends() ? call.gateway.message_channels->current_status(channel)
                                                             : std::vector<network::ChannelStatus>()) {
      if (one.connection != nullptr || (one.last_error.empty() && !one.is_in_doubt)) continue;
      add(fmt::format("Channel {}: {}", name, one.last_error.empty() ? "a batch is in doubt." : one.last_error));
    }
  }
  if (call.gateway.links != nullptr) {
    for (const link::LinkStatus& one : call.gateway.links->status()) {
      if (one.state >= link::State::retrying)
        add(fmt::format("Link {}, queue {}: {}", one.link, one.queue, one.last_error));
    }
  }
  for (const auto& [name, queue] : broker.catalog().queues()) {
    const std::size_t depth = queue->depth(), limit = static_cast<std::size_t>(queue->definition().max_depth);
    if (depth == 0 || !broker.authorities().check_queue(call.who, queue->definition(), broker::rights::dsp)) continue;
    if (name == broker.catalog().queue_manager().dead_letter_queue) {
      add(fmt::format("{} dead letter{} waiting.", depth, depth == 1 ? " is" : "s are"), name);
    } else if (depth * 10 >= limit * 8) {
      add(fmt::format("A queue holds {} of at most {} messages.", depth, limit), name);
    }
  }
  return concerns;
}

}  // namespace

Result<json::value> overview(const Call& call) {
  const broker::Broker& broker = call.broker();
  PSGATE_CHECK(broker.authorities().check(call.who, broker::Kind::queue_manager, {}, broker::rights::dsp));
  return json::object{
      {"qmgr", broker.catalog().queue_manager().name},    {"publications", broker.statistics().publications},
      {"deliveries", broker.statistics().deliveries},     {"unmatched", broker.statistics().unmatched},
      {"dead_letters", broker.statistics().dead_letters}, {"connections", call.gateway.applications.all.size()},
      {"subscriptions", broker.subscriptions().count()},  {"queues", broker.catalog().queues().size()},
      {"retained", broker.retained().by_topic().size()},  {"attention", concerns_of(call)}};
}

}  // namespace psgate::gateway::http
