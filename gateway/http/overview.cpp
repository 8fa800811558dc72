// The counts that the console charts, and whatever needs attention.
#include "broker/group/group.hpp"
#include "broker/queues/routing.hpp"
#include "gateway/http/api.hpp"
#include "gateway/link/links.hpp"
#include "gateway/mediation/mediations.hpp"
#include "gateway/nats/backbone.hpp"
#include "gateway/network/message_channels.hpp"

namespace psgate::gateway::http {
namespace {

// Few of each sort are named, so that no sort crowds out another.
class Concerns {
 public:
  void add(std::string_view about, const std::string& words, std::string_view queue = {}) {
    if (++counts_[about] <= most_of_a_sort) named_.push_back(concern(about, words, queue));
  }

  [[nodiscard]] json::array all() && {
    for (const auto& [about, count] : counts_) {
      if (count > most_of_a_sort)
        named_.push_back(
            concern(about, fmt::format("There are {} more warnings about {}.", count - most_of_a_sort, about)));
    }
    return std::move(named_);
  }

 private:
  static constexpr std::size_t most_of_a_sort = 10;

  static json::object concern(std::string_view about, const std::string& words, std::string_view queue = {}) {
    return {{"text", text(words)}, {"queue", queue}, {"about", about}};
  }

  json::array named_;
  std::map<std::string_view, std::size_t> counts_;
};

void look_at_dead_letters(const Call& call, Concerns& concerns) {
  const broker::Catalog& catalog = call.broker().catalog();
  const auto route = broker::resolve(catalog, {catalog.queue_manager().dead_letter_queue});
  const broker::QueueView queue = route && !route->remote ? route->target : nullptr;
  if (!queue || queue->depth() == 0) return;
  if (!call.broker().authorities().check_queue(call.who, queue->definition(), broker::rights::dsp)) return;
  concerns.add("dead letters",
               fmt::format("{} dead letter{} waiting.", queue->depth(), queue->depth() == 1 ? " is" : "s are"),
               queue->name());
}

void look_at_store(const broker::Broker& broker, Concerns& concerns) {
  constexpr std::int64_t little_room = std::int64_t{256} << 20;
  if (const std::int64_t room = broker.store_room(); room < little_room) {
    concerns.add("the store", fmt::format("The store has room for {} MiB.", std::max<std::int64_t>(room, 0) >> 20));
  }
  if (const std::uint64_t damaged = broker.statistics().set_aside; damaged > 0) {
    concerns.add("the store", fmt::format("{} damaged message{} been set aside. Run psgate verify.", damaged,
                                          damaged == 1 ? " has" : "s have"));
  }
}

void look_at_transactions(const broker::Broker& broker, Concerns& concerns) {
  const broker::Branches& branches = broker.branches();
  for (auto* next = branches.next_to_recover(0); next != nullptr; next = branches.next_to_recover(next->number)) {
    if (next->is_heuristic() || broker.scheduler().now() - next->prepared < std::chrono::minutes(1)) continue;
    concerns.add("transactions", fmt::format("Transaction {} is in doubt, and holds its messages.", next->name()));
  }
}

void look_at_group(const broker::Broker& broker, Concerns& concerns) {
  if (broker.group() == nullptr) return;
  for (const broker::store::GroupMember& member : broker.group()->members()) {
    if (!member.active) concerns.add("members", fmt::format("Member {} of the group is not running.", member.name));
  }
}

void look_at_channels(const admin::Context& gateway, Concerns& concerns) {
  for (const auto& [name, channel] : gateway.broker.catalog().all<broker::ChannelDefinition>()) {
    if (!channel.sends()) continue;
    for (const network::ChannelStatus& one : gateway.message_channels->current_status(channel)) {
      if (one.connection != nullptr || (one.last_error.empty() && !one.is_in_doubt)) continue;
      concerns.add("channels", fmt::format("Channel {}: {}", name,
                                           one.last_error.empty() ? "a batch is in doubt." : one.last_error));
    }
  }
}

void look_at_services(const admin::Context& gateway, Concerns& concerns) {
  if (gateway.backbone != nullptr) {
    for (const std::string& problem : gateway.backbone->status().problems) concerns.add("NATS", "NATS: " + problem);
  }
  if (gateway.mediations != nullptr) {
    for (const mediation::MediationStatus& one : gateway.mediations->status()) {
      if (one.state >= mediation::State::blocked)
        concerns.add("mediations", fmt::format("Mediation {}: {}", one.name, one.last_error));
    }
  }
  if (gateway.links != nullptr) {
    for (const link::LinkStatus& one : gateway.links->status()) {
      if (!one.trouble().empty())
        concerns.add("links", fmt::format("Link {}, queue {}: {}", one.link, one.queue, one.trouble()));
    }
  }
}

void look_at_depths(const Call& call, Concerns& concerns) {
  for (const auto& [name, queue] : call.broker().catalog().queues()) {
    const std::size_t depth = queue->depth(), limit = static_cast<std::size_t>(queue->definition().max_depth);
    if (depth == 0 || depth * 10 < limit * 8) continue;
    if (call.broker().authorities().check_queue(call.who, queue->definition(), broker::rights::dsp))
      concerns.add("queues", fmt::format("A queue holds {} of at most {} messages.", depth, limit), name);
  }
}

json::array concerns_of(const Call& call) {
  Concerns concerns;
  look_at_dead_letters(call, concerns);
  look_at_store(call.broker(), concerns);
  look_at_transactions(call.broker(), concerns);
  look_at_group(call.broker(), concerns);
  look_at_channels(call.gateway, concerns);
  look_at_services(call.gateway, concerns);
  look_at_depths(call, concerns);
  return std::move(concerns).all();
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
