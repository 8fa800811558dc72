#include "gateway/migration/selection.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "broker/objects/definitions.hpp"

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
  for (const Definition& object : source.objects) initiation_queues.insert(object.value("INITQ"));

  Queues chosen;
  std::vector<std::string> left, open;
  for (const auto& [name, queue] : source.queues) {
    const bool is_own = name.starts_with("SYSTEM.") && !name.starts_with("SYSTEM.JMS.") && !used.contains(name);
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
    } else if (queue.depth > 0) {
      left.push_back(name);
    }
  }
  if (!left.empty()) {
    report.note("the source",
                fmt::format("its own records, events and trigger messages stay behind on {}", fmt::join(left, ", ")));
  }
  if (!open.empty()) {
    report.note("the source",
                fmt::format("applications have these queues open, and may change them: {}", fmt::join(open, ", ")));
  }
  return chosen;
}

}  // namespace psgate::gateway::migration
