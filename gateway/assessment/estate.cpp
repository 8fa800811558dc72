#include <fmt/ranges.h>

#include "broker/queues/routing.hpp"
#include "gateway/admin/object_types.hpp"
#include "gateway/assessment/assessment.hpp"
#include "gateway/security/channel_rules.hpp"
#include "gateway/tools/command_line.hpp"

namespace psgate::gateway::assessment {
namespace {

using broker::QueueDefinition;
using broker::QueueType;

// Products that run beside a queue manager, by a queue that each makes there.
constexpr std::pair<std::string_view, std::string_view> products[] = {
    {"SYSTEM.BROKER.DEPLOY.QUEUE", "Message Broker or Integration Bus"},
    {"SYSTEM.FTE", "Managed File Transfer"},
    {"SYSTEM.MQTT.TRANSMIT.QUEUE", "MQ Telemetry"}};

class Inspector {
 public:
  Inspector(const broker::Broker& broker, const Outline& outline) : catalog_(broker.catalog()), outline_(outline) {}

  std::vector<Item> run() && {
    check_queue_manager();
    check_listeners();
    for (const auto& [name, queue] : catalog_.queues()) check(queue->definition());
    for (const auto& [name, topic] : catalog_.all<broker::TopicDefinition>()) check(topic);
    for (const auto& [name, channel] : catalog_.all<broker::ChannelDefinition>()) check(channel);
    check_entities();
    return std::move(items_);
  }

 private:
  static std::string name_for(const broker::Definition& definition) {
    return fmt::format("{}({})", admin::object_type_of(definition).keyword, name_of(definition));
  }

  void add(std::string object, Impact impact, std::string reason, std::string advice) {
    items_.push_back({{impact, std::move(reason), std::move(advice)}, std::move(object)});
  }

  [[nodiscard]] bool was_defined(std::string_view type, std::string_view name) const {
    return outline_.objects.contains(fmt::format("{}({})", type, name));
  }

  void check_queue_manager() {
    const broker::QueueManagerDefinition& settings = catalog_.queue_manager();
    if (settings.pubsub_mode == broker::PubSubMode::compat) {
      add("QMGR", Impact::will_break,
          "with PSMODE(COMPAT), queued commands are left to another broker, and none will run",
          "run ALTER QMGR PSMODE(ENABLED) on the gateway");
    }
    if (!settings.parent.empty()) {
      add("QMGR", Impact::will_break,
          fmt::format("a gateway cannot be the child of an IBM queue manager, such as {}", settings.parent),
          "share the topics over a LINK, or move the parent to a gateway too and join the two with --nats");
    }
    if (!catalog_.queue(settings.dead_letter_queue)) {
      add("QMGR", Impact::differs,
          "with no dead-letter queue, a persistent command that cannot be run or answered holds up those behind it",
          fmt::format("run ALTER QMGR DEADQ({}) on the gateway", broker::names::dead_letter_queue));
    }
    if (was_defined("QLOCAL", broker::names::control_queue) && !was_defined("NAMELIST", broker::names::stream_list)) {
      add("QMGR", Impact::differs,
          "V6 keeps no list of its streams, so the gateway learns of one only at a registration",
          fmt::format("add each stream's queue to the namelist {}", broker::names::stream_list));
    }
    for (const auto& [queue, product] : products) {
      if (!was_defined("QLOCAL", queue)) continue;
      add(fmt::format("QLOCAL({})", queue), Impact::will_break,
          fmt::format("{} seems to use this queue manager, and needs one of IBM's", product),
          "leave it on a queue manager, and join that to the gateway");
    }
  }

  void check_listeners() {
    if (outline_.ports.size() < 2) return;
    add("QMGR", Impact::will_break,
        fmt::format("it listens on the ports {}, and a gateway on only one", fmt::join(outline_.ports, ", ")),
        "forward the others to that one, or change the clients' address");
  }

  void check(const QueueDefinition& queue) {
    if (queue.name.starts_with("SYSTEM.")) return;
    if (queue.type == QueueType::alias || queue.type == QueueType::remote) return check_route(queue);
    if (queue.type == QueueType::local && queue.transmission) check_transmission(queue);
    if (queue.property_control == broker::PropertyControl::force ||
        queue.property_control == broker::PropertyControl::v6_compat) {
      add(name_for(queue), Impact::differs, "PROPCTL(FORCE) and PROPCTL(V6COMPAT) act as PROPCTL(ALL)",
          "try the applications that get from it");
    }
    const auto* process = catalog_.find<broker::ProcessDefinition>(queue.process);
    if (!queue.triggering || queue.transmission || process == nullptr) return;
    if (process->appl_type != broker::ProcessDefinition::unix_program) {
      return add(name_for(queue), Impact::will_break, "psgate's trigger monitor starts only programs of APPLTYPE(UNIX)",
                 "run that platform's own trigger monitor as a client");
    }
    if (const auto line = tools::command_line_of(process->appl_id, "", process->env_data); !line) {
      return add(name_for(queue), Impact::will_break, "psgate's trigger monitor uses no shell: " + line.error().detail,
                 "put the command in a script, and name that in APPLICID");
    }
    add(name_for(queue), Impact::differs,
        fmt::format("the gateway puts trigger messages on {}, but does not start {}", queue.initiation_queue,
                    process->appl_id),
        fmt::format("run `psgate trigger-monitor {}` where that program is, and have it connect as a client",
                    queue.initiation_queue));
  }

  void check_transmission(const QueueDefinition& queue) {
    const auto empties = [&](const auto& named) { return named.second.transmission_queue == queue.name; };
    if (std::ranges::any_of(catalog_.all<broker::LinkDefinition>(), empties)) return;
    if (std::ranges::none_of(catalog_.all<broker::ChannelDefinition>(), empties)) {
      return add(name_for(queue), Impact::differs,
                 "no channel or link empties this transmission queue, so messages will stay on it",
                 "nothing, if that is so already; otherwise define a sender channel or a LINK for it");
    }
    if (queue.triggering && queue.initiation_queue != broker::names::channel_initiation_queue) {
      add(name_for(queue), Impact::will_break,
          fmt::format("its triggers will start no channel, since the gateway reads only {}",
                      broker::names::channel_initiation_queue),
          "make that its INITQ");
    }
  }

  void check_message_channel(const broker::ChannelDefinition& channel) {
    const broker::QueueView queue = catalog_.queue(channel.transmission_queue);
    if (channel.sends() && (!queue || !queue->definition().transmission)) {
      add(name_for(channel), Impact::differs,
          fmt::format("it cannot start, since XMITQ({}) is no transmission queue", channel.transmission_queue),
          "nothing, if that is so already; otherwise define the queue with USAGE(XMITQ)");
    }
    const auto maps = [&](const auto& named) {
      return generic_name_matches(named.second.profile, channel.name) && !named.second.mca_user.empty();
    };
    if (channel.type == broker::ChannelType::sender || !channel.mca_user.empty() ||
        std::ranges::any_of(catalog_.all<ChannelRule>(), maps))
      return;
    add(name_for(channel), Impact::differs,
        "with a blank MCAUSER, MQ lets the other queue manager do anything, and a gateway that has users lets it do "
        "nothing",
        "give it an MCAUSER, or map the queue manager to a user with CHLAUTH TYPE(QMGRMAP)");
  }

  // A name that leads nowhere here may have been found through a cluster there.
  void check_route(const QueueDefinition& queue) {
    const bool is_q_mgr_alias = queue.type == QueueType::remote && queue.remote_name.empty();
    const auto route =
        resolve(catalog_, is_q_mgr_alias ? broker::Address{std::string(broker::names::control_queue), queue.name}
                                         : broker::Address{queue.name});
    if (route) return;
    const std::string cause = describe(route.error());
    if (outline_.is_clustered) {
      return add(name_for(queue), Impact::will_break, "without the cluster, opening it gives " + cause,
                 "define a QREMOTE and a transmission queue for its target");
    }
    add(name_for(queue), Impact::differs, "opening it gives " + cause,
        "nothing, if that is so already or it is a reply-to alias; otherwise define its target");
  }

  void check(const broker::TopicDefinition& topic) {
    if (topic.cluster.empty()) return;
    add(name_for(topic), Impact::will_break,
        fmt::format("a gateway shares it with other gateways, but not with the queue managers of cluster {}",
                    topic.cluster),
        "share it over a LINK, or move those to gateways too and join them with --nats");
  }

  void check(const broker::ChannelDefinition& channel) {
    if (!was_defined("CHANNEL", channel.name)) return;
    if (channel.is_message_channel() && !channel.name.starts_with("SYSTEM.")) check_message_channel(channel);
    const auto lets_in = [&](const auto& named) {
      const ChannelRule& rule = named.second;
      return catalog_.queue_manager().applies_channel_rules && generic_name_matches(rule.profile, channel.name) &&
             !is_ibm_default(rule) && rule.users.empty() && rule.addresses.empty() &&
             (rule.q_mgr.empty() || channel.is_message_channel()) && rule.source != broker::UserSource::no_access;
    };
    if (channel.type != broker::ChannelType::sender && !channel.mca_user.empty() && channel.addresses.empty() &&
        channel.peer_name.empty() && std::ranges::none_of(catalog_.all<ChannelRule>(), lets_in)) {
      add(name_for(channel), Impact::differs,
          fmt::format("a gateway does not give MCAUSER({}) to whoever connects from another host", channel.mca_user),
          "name the hosts in a CHLAUTH rule with USERSRC(CHANNEL), or require a certificate");
    }
    if (channel.cipher_spec.empty()) return;
    add(name_for(channel), Impact::differs, "it requires TLS, and a gateway cannot read the key repository",
        "export the certificate, its key and the authorities as PEM, for --tls-cert, --tls-key and --tls-ca");
  }

  void check_entities() {
    std::set<std::string> users, groups;
    for (const auto& [key, record] : catalog_.all<broker::AuthorityDefinition>())
      (record.entity_type == broker::EntityType::group ? groups : users).insert(record.entity);
    for (const auto& [name, user] : catalog_.all<broker::UserDefinition>()) {
      users.erase(name);
      for (const std::string& group : user.groups) groups.erase(group);
    }
    for (const auto built_in : {broker::entities::nobody, broker::entities::everyone, broker::entities::authenticated})
      groups.erase(std::string(built_in));
    if (!catalog_.all<broker::UserDefinition>().empty() && users.empty() && groups.empty()) return;
    std::string names;
    if (!users.empty()) names += fmt::format("; records name the users {}", fmt::join(users, ", "));
    if (!groups.empty()) names += fmt::format("; records name the groups {}", fmt::join(groups, ", "));
    add("QMGR", Impact::differs,
        "a gateway knows nothing of the system's users and groups, and believes no user id without proof" + names,
        "add each with `psgate user add`, and give clients that send no password an MCAUSER or a CHLAUTH mapping");
  }

  const broker::Catalog& catalog_;
  const Outline& outline_;
  std::vector<Item> items_;
};

}  // namespace

std::vector<Item> look_over(const broker::Broker& broker, const Outline& outline) {
  return Inspector(broker, outline).run();
}

}  // namespace psgate::gateway::assessment
