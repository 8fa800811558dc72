#include "gateway/migration/selection.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "broker/objects/definitions.hpp"
#include "gateway/admin/words.hpp"

namespace psgate::gateway::migration {
namespace {

namespace names = broker::names;

bool is_skipped(const Options& options, std::string_view name) {
  return std::ranges::any_of(options.skipped, [&](std::string_view pattern) {
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
  });
}

// The SYSTEM queues in which applications' messages wait to be got.
std::set<std::string> system_queues_in_use(const Inventory& source) {
  std::set<std::string> used{std::string(names::dead_letter_queue), "SYSTEM.DEFAULT.LOCAL.QUEUE"};
  for (const Definition& object : source.objects) used.insert({object.value("DEADQ"), object.value("BOQNAME")});
  for (const Definition& subscription : source.subscriptions) used.insert(subscription.value("DEST"));
  return used;
}

// The others hold what a queue manager keeps for itself.
bool is_queue_managers_own(std::string_view name) {
  constexpr std::string_view families =
      "ADMIN AMQP AUTH BROKER CHANNEL CHLAUTH CICS CLUSTER COMMAND DDELAY DEFAULT DURABLE HIERARCHY INTER INTERNAL "
      "MANAGED MQEXPLORER MQSC NATS PENDING PROTECTION QSG REST RETAINED SELECTION";
  constexpr std::string_view start = "SYSTEM.";
  if (!name.starts_with(start)) return false;
  name.remove_prefix(start.size());
  return admin::is_among(name.substr(0, name.find('.')), families);
}

// Why messages on that queue cannot be copied, and what to do; empty if they can.
std::string_view obstacle_at(const Inventory& source, const std::string& name, const QueueFacts& queue) {
  if (queue.uncommitted) {
    return "it has uncommitted or in-doubt work, which browsing cannot see; end the applications, and resolve their "
           "transactions";
  }
  if (queue.depth == 0) return "";
  if (name == names::control_queue || source.streams.contains(name)) {
    return "commands are waiting, and a copy would run with your authority, not their senders'; let the source's "
           "broker work them off";
  }
  if (is_queue_of_link(name)) {
    if (name == broker::LinkDefinition().sync_queue) return "";
    return "a link has yet to deliver its messages; let the link run until they have gone";
  }
  if (source.mediations_queues.contains(name)) return "publications are waiting for a mediation; let it work them off";
  if (name == names::delay_queue) {
    return "delayed messages are waiting, in a form that only their queue manager can deliver; wait until they are due";
  }
  if (name.starts_with("SYSTEM.CLUSTER.TRANSMIT.") || name == names::outbox) {
    return "messages for other queue managers are waiting; let the source send them";
  }
  return queue.get_inhibited ? "it has GET(DISABLED), which forbids browsing too; enable it at the source" : "";
}

}  // namespace

Queues queues_to_copy(const Inventory& source, const Options& options, Report& report) {
  const std::set<std::string> used = system_queues_in_use(source);
  std::set<std::string> initiation_queues;
  for (const Definition& object : source.objects) {
    if (object.has("TRIGGER")) initiation_queues.insert(object.value("INITQ"));
  }

  Queues chosen;
  std::vector<std::string> left, open, of_links;
  for (const auto& [name, queue] : source.queues) {
    const bool is_own = (is_queue_managers_own(name) && !used.contains(name)) || is_queue_of_link(name);
    if (is_queue_of_link(name)) of_links.push_back(name);
    const bool is_left = is_own || initiation_queues.contains(name) || source.streams.contains(name);
    QueueFacts judged = queue;
    judged.uncommitted &= !is_left;  // A queue manager always has work of its own under way.
    judged.get_inhibited &= !is_left;
    if (is_skipped(options, name)) {
      if (queue.depth > 0) report.note(name, fmt::format("its {} message(s) are skipped, as you asked", queue.depth));
    } else if (const std::string_view obstacle = obstacle_at(source, name, judged); !obstacle.empty()) {
      report.fault(name, fmt::format("not copied: {}, or pass --skip {}", obstacle, name));
    } else if (!is_left) {
      chosen.emplace(name, queue);
      if (queue.readers + queue.writers > 0) open.push_back(name);
    } else if (queue.depth > 0 && !is_own) {
      left.push_back(name);
    }
  }
  if (!left.empty()) {
    report.note("the source", fmt::format("the trigger messages stay behind on {}", fmt::join(left, ", ")));
  }
  if (!of_links.empty()) {
    report.note("the source", fmt::format("it is, or was, an end of a link, as {} shows; no link or its subscriptions "
                                          "are copied, so define it again if you need it",
                                          of_links.front()));
  }
  if (!open.empty()) {
    report.note("the source",
                fmt::format("applications have these queues open, and may change them: {}", fmt::join(open, ", ")));
  }
  return chosen;
}

}  // namespace psgate::gateway::migration
