#include "gateway/http/metrics.hpp"

#include <prometheus/histogram.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include "broker/group/group.hpp"
#include "gateway/link/links.hpp"
#include "gateway/mediation/mediations.hpp"
#include "gateway/nats/backbone.hpp"
#include "gateway/network/message_channels.hpp"
#include "gateway/runtime/log_output.hpp"

namespace psgate::gateway::http {
namespace {

using prometheus::MetricFamily;
using Labels = std::vector<prometheus::ClientMetric::Label>;

// As in Prometheus's convention, a name that ends in _total is a counter's.
MetricFamily family(const std::string& name, const std::string& help) {
  return {"psgate_" + name, help,
          name.ends_with("_total") ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge};
}

void add(MetricFamily& to, auto value, Labels labels = {}) {
  prometheus::ClientMetric& sample = to.metric.emplace_back();
  sample.label = std::move(labels);
  sample.counter.value = sample.gauge.value = static_cast<double>(value);
}

MetricFamily single(const std::string& name, const std::string& help, auto value) {
  MetricFamily made = family(name, help);
  add(made, value);
  return made;
}

void add_group(const broker::Group& group, std::vector<MetricFamily>& page) {
  MetricFamily members = family("group_member_active", "Whether a member of the queue sharing group is active.");
  for (const auto& member : group.members()) add(members, member.active ? 1 : 0, {{"member", member.name}});
  const broker::Group::Counts& counts = group.counts();
  page.insert(page.end(),
              {members, single("group_claims_total", "Shared messages that this member claimed.", counts.claims),
               single("group_releases_total", "Claims that it gave back, backed out or unused.", counts.releases)});
}

// Dynamic queues come and go with their names, and would make series without end.
void add_queues(const broker::Broker& broker, const broker::Principal& who, std::vector<MetricFamily>& page) {
  constexpr std::size_t most_queues = 1000;
  std::vector<const broker::Queue*> named;
  std::size_t all = 0;
  for (const auto& [name, queue] : broker.catalog().queues()) {
    const broker::QueueDefinition& definition = queue->definition();
    all += queue->depth();
    if (definition.type != broker::QueueType::local || definition.is_dynamic()) continue;
    if (broker.authorities().check_queue(who, definition, broker::rights::dsp)) named.push_back(queue);
  }
  // Of those as deep as each other, the same ones stay from page to page, and the used before the unused.
  std::ranges::stable_sort(named, std::greater(), [](const broker::Queue* queue) {
    return std::pair(queue->depth(), queue->activity.is_used());
  });
  named.resize(std::min(named.size(), most_queues));
  page.push_back(single("queued_messages", "Messages on all queues, dynamic ones too.", all));
  const auto for_each_queue = [&](const std::string& name, const std::string& help, const auto& value_of) {
    MetricFamily& made = page.emplace_back(family(name, help));
    for (const broker::Queue* queue : named) add(made, value_of(*queue), {{"queue", queue->name()}});
  };
  using broker::Queue;
  for_each_queue(
      "queue_oldest_age_seconds", "How long the queue's oldest message has been on it.",
      [&](const Queue& queue) { return std::chrono::duration<double>(broker.age_of_oldest(queue)).count(); });
  for_each_queue("queue_depth", "Messages on the queue.", std::mem_fn(&Queue::depth));
  for_each_queue("queue_max_depth", "The queue's MAXDEPTH.",
                 [](const Queue& queue) { return queue.definition().max_depth; });
  for_each_queue("queue_input_handles", "Handles that have the queue open for input.",
                 std::mem_fn(&Queue::input_handles));
  for_each_queue("queue_output_handles", "Handles that have the queue open for output.",
                 std::mem_fn(&Queue::output_handles));
  for_each_queue("queue_puts_total", "Messages put on the queue, also if they were backed out.",
                 [](const Queue& queue) { return queue.activity.counts().put.messages.sum(); });
  for_each_queue("queue_gets_total", "Messages got from the queue, also if they were backed out.",
                 [](const Queue& queue) { return queue.activity.counts().got.messages.sum(); });
  for_each_queue("queue_expired_total", "Messages that expired on the queue.",
                 [](const Queue& queue) { return queue.activity.counts().expired; });
  MetricFamily waits{"psgate_queue_time_seconds",
                     "How long messages had been on the queue when they were got for good.",
                     prometheus::MetricType::Summary};
  for (const Queue* queue : named) {
    const broker::QueueCounts& counts = queue->activity.counts();
    add(waits, 0, {{"queue", queue->name()}});
    waits.metric.back().summary.sample_count = counts.timed.sum();
    waits.metric.back().summary.sample_sum = static_cast<double>(counts.waited_ms.sum()) / 1000;
  }
  page.push_back(std::move(waits));
}

void add_transactions(const broker::Broker& broker, std::vector<MetricFamily>& page) {
  const broker::Branches& branches = broker.branches();
  const broker::WallTime now = broker.scheduler().now();
  broker::WallTime oldest = now;
  std::size_t in_doubt = 0, heuristic = 0;
  for (auto* next = branches.next_to_recover(0); next != nullptr; next = branches.next_to_recover(next->number)) {
    ++(next->is_heuristic() ? heuristic : in_doubt);
    if (!next->is_heuristic()) oldest = std::min(oldest, next->prepared);
  }
  page.insert(
      page.end(),
      {single("transactions_in_doubt", "XA transactions that are prepared, and await their coordinator.", in_doubt),
       single("transaction_oldest_in_doubt_seconds", "How long the oldest of those has been prepared.",
              std::chrono::duration<double>(now - oldest).count()),
       single("transactions_heuristic", "XA transactions that an operator has decided, and nobody has forgotten.",
              heuristic)});
}

void add_message_channels(const network::MessageChannels& channels, std::vector<MetricFamily>& page) {
  using network::Summary;
  std::vector<Summary> all;
  for (const auto& [name, channel] : channels.broker().catalog().all<broker::ChannelDefinition>()) {
    if (channel.is_message_channel() && name != defaults_of(channel.type)) all.push_back(channels.summary_of(channel));
  }
  if (all.empty()) return;
  const auto for_each_channel = [&](const std::string& name, const std::string& help, const auto& value_of) {
    MetricFamily& made = page.emplace_back(family(name, help));
    for (const Summary& one : all) add(made, value_of(one), {{"channel", one.channel}});
  };
  for_each_channel("channel_running", "Instances of the message channel that are running.",
                   std::mem_fn(&Summary::running));
  for_each_channel("channel_retrying", "Whether it has failed, and is trying again.",
                   std::mem_fn(&Summary::is_retrying));
  for_each_channel("channel_stopped", "Whether it is stopped until START CHANNEL.", std::mem_fn(&Summary::is_stopped));
  for_each_channel("channel_in_doubt", "Whether it has a batch in doubt, and is not running.",
                   std::mem_fn(&Summary::is_in_doubt));
  for_each_channel("channel_backlog", "Messages that wait on its transmission queue.", std::mem_fn(&Summary::backlog));
  for_each_channel("channel_messages_total", "Messages in the batches that it has committed.",
                   [](const Summary& one) { return one.traffic.messages; });
  for_each_channel("channel_batches_total", "Batches that it has committed.",
                   [](const Summary& one) { return one.traffic.batches(); });
}

void add_links(const link::Links& links, std::vector<MetricFamily>& page) {
  MetricFamily backlog = family("link_backlog", "Messages that wait on this side of the link.");
  MetricFamily running = family("link_running", "Whether the link is connected and moving messages.");
  for (const link::LinkStatus& one : links.status()) {
    const Labels labels{{"link", one.link}, {"direction", one.is_outbound ? "out" : "in"}, {"queue", one.queue}};
    add(backlog, one.backlog, labels);
    add(running, one.state == link::State::running ? 1 : 0, labels);
  }
  page.insert(page.end(), {backlog, running});
}

void add_mediations(const mediation::Mediations& mediations, std::vector<MetricFamily>& page) {
  MetricFamily messages = family("mediation_messages_total", "Messages that have left the mediation's source.");
  MetricFamily retries = family("mediation_retries_total", "Times that a message was tried again after a failure.");
  MetricFamily backlog = family("mediation_backlog", "Messages on the mediation's source.");
  MetricFamily stuck = family("mediation_stuck", "Whether the mediation is blocked, or holds a message.");
  for (const mediation::MediationStatus& one : mediations.status()) {
    const Labels labels{{"mediation", one.name}};
    add(messages, one.counts.passed, {labels[0], {"result", "passed"}});
    add(messages, one.counts.dropped, {labels[0], {"result", "dropped"}});
    add(messages, one.counts.failed, {labels[0], {"result", "failed"}});
    add(retries, one.counts.retries, labels);
    add(backlog, one.backlog, labels);
    add(stuck, one.state >= mediation::State::blocked ? 1 : 0, labels);
  }
  page.insert(page.end(), {messages, retries, backlog, stuck});
}

}  // namespace

Metrics::Metrics(admin::Context& gateway, const Options& options)
    : gateway_(gateway),
      options_(options),
      commit_seconds_(std::make_unique<prometheus::Histogram>(
          std::vector{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0})) {
  gateway.broker.on_commit([this](std::chrono::duration<double> taken) { commit_seconds_->Observe(taken.count()); });
}

Metrics::~Metrics() { gateway_.broker.on_commit(nullptr); }

Result<std::string> Metrics::page(const broker::Principal& who) const {
  const broker::Broker& broker = gateway_.broker;
  PSGATE_CHECK(broker.authorities().check(who, broker::Kind::queue_manager, {}, broker::rights::dsp));
  const broker::Statistics& counts = broker.statistics();
  MetricFamily commands = family("commands_total", "Publish/subscribe commands, with each retry counted.");
  for (const auto& [kind, count] : gateway_.command_counts) {
    add(commands, count, {{"dialect", std::string(kind.first)}, {"result", std::string(kind.second)}});
  }
  std::vector<MetricFamily> page{
      commands,
      single("publications_total", "Publications.", counts.publications),
      single("unmatched_publications_total", "Publications that matched no subscription here.", counts.unmatched),
      single("deliveries_total", "Copies of publications put for subscribers.", counts.deliveries),
      single("dead_letters_total", "Messages that the gateway dead-lettered.", counts.dead_letters),
      single("filter_bodies_read_total", "Bodies that were read for filters on content.", counts.bodies_read),
      single("filter_failures_total", "Times that a filter on content could not judge a publication.", counts.unjudged),
      single("damaged_messages_total", "Messages and retained publications that were found damaged, and set aside.",
             counts.set_aside),
      single("substituted_characters_total", "Characters that a code page conversion replaced.",
             options_.substituted_characters()),
      single("log_lines_dropped_total", "Lines of the log that standard error did not take.", log::lines_dropped()),
      single("connections", "Applications that are connected.", gateway_.applications.all.size()),
      single("subscriptions", "Subscriptions.", broker.subscriptions().count()),
      single("publisher_registrations", "Registrations of V6 publishers.", broker.publishers().all().size()),
      single("retained_publications", "Topics that have a retained publication.", broker.retained().by_topic().size()),
      single("delayed_messages", "Messages whose delivery delay has not ended.",
             broker.catalog().queue(broker::names::delay_queue)->depth()),
      single("store_room_bytes", "What the store can still take.", broker.store_room()),
      {"psgate_commit_seconds",
       "Time to store and sync one group of changes.",
       prometheus::MetricType::Histogram,
       {commit_seconds_->Collect()}}};
  add_queues(broker, who, page);
  add_transactions(broker, page);
  if (broker.group() != nullptr) add_group(*broker.group(), page);
  add_message_channels(*gateway_.message_channels, page);
  if (gateway_.links != nullptr) add_links(*gateway_.links, page);
  if (gateway_.mediations != nullptr) add_mediations(*gateway_.mediations, page);
  if (gateway_.backbone != nullptr) {
    const nats::Backbone::Status status = gateway_.backbone->status();
    page.insert(page.end(),
                {single("nats_outbox", "Publications that wait to be sent to NATS.", status.outbox),
                 single("nats_joined", "Whether the gateway has joined the others on NATS.", status.joined ? 1 : 0)});
  }
  return prometheus::TextSerializer().Serialize(page);
}

}  // namespace psgate::gateway::http
