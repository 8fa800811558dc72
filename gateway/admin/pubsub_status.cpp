// DISPLAY TPSTATUS and SBSTATUS, and CLEAR TOPICSTR.
#include "broker/pubsub/publishing.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/display.hpp"
#include "gateway/admin/inheritance.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/mqi/application.hpp"

namespace psgate::gateway::admin {
namespace {

using namespace broker::syntax;
using broker::date_of;
using broker::time_of;

constexpr std::string_view topic_heading = "AMQ8754: Display topic status details.";

std::string connection_of(const broker::Broker& broker, broker::SessionId session) {
  return std::string(
      codec::view_of(broker.sessions.contains(session) ? connection_id_of(broker, session) : codec::Id()));
}

struct Node {
  const broker::Broker& broker;
  const std::string& topic;
  std::size_t publishers;

  [[nodiscard]] std::string_view object() const {
    const broker::TopicDefinition* nearest = broker.topics.ancestors(topic).front();
    return nearest->topic_string == topic ? std::string_view(nearest->name) : "";
  }
};

struct Subscriber {
  const broker::Broker& broker;
  const broker::Subscription& subscription;
};

struct Publisher {
  std::string topic, connection;
  std::int64_t publications;
  broker::WallTime last;
};

// clang-format off
const Cells<Node>& node_cells() {
  using Subject = Node;
  static const Cells<Subject> cells{
      {{"TOPICSTR", 2094, text(broker::longest_text)}, PSGATE_CELL(it.topic)},
      {{"ADMIN",    2105, name()},   PSGATE_CELL(it.object())},
      {{"RETAINED", 1300, no_yes()}, PSGATE_CELL(it.broker.retained.find(it.topic) != nullptr)},
      {{"PUBCOUNT", 215,  number()}, PSGATE_CELL(it.publishers)},
      {{"SUBCOUNT", 204,  number()}, PSGATE_CELL(it.broker.subscriptions.matching(it.topic).size())}};
  return cells;
}

const Cells<Subscriber>& subscriber_cells() {
  using Subject = Subscriber;
  static const Cells<Subject> cells{
      {{"SUB",      3152, text(broker::longest_text)}, PSGATE_CELL(it.subscription.definition.name)},
      {{"TOPICSTR", 2094, text(broker::longest_text)}, PSGATE_CELL(it.subscription.definition.topic_string)},
      {{"SUBID",    7016, bytes(24)}, PSGATE_CELL(codec::view_of(it.broker.ids.id_of(it.subscription.definition.number)))},
      {{"SUBUSER",  3156, text(64)},  PSGATE_CELL(it.subscription.definition.user)},
      {{"RESMDATE", 2098, text(12)},  PSGATE_CELL(date_of(it.subscription.resumed))},
      {{"RESMTIME", 2099, text(8)},   PSGATE_CELL(time_of(it.subscription.resumed, ':'))},
      {{"LMSGDATE", 3168, text(12)},  PSGATE_CELL(date_of(it.subscription.last_delivery))},
      {{"LMSGTIME", 3167, text(8)},   PSGATE_CELL(time_of(it.subscription.last_delivery, ':'))},
      {{"ACTCONN",  7006, bytes(24)}, PSGATE_CELL(connection_of(it.broker, it.subscription.session))},
      {{"DURABLE",  1274, choice({{"YES", 1}, {"NO", 2}})},    PSGATE_CELL(it.subscription.definition.durable)},
      {{"SUBTYPE",  1289, choice({{"API", 1}, {"ADMIN", 2}})}, PSGATE_CELL(it.subscription.definition.type)},
      {{"NUMMSGS",  1290, number()},  PSGATE_CELL(it.subscription.deliveries)}};
  return cells;
}

const Cells<Publisher>& publisher_cells() {
  using Subject = Publisher;
  static const Cells<Subject> cells{
      {{"TOPICSTR", 2094, text(broker::longest_text)}, PSGATE_CELL(it.topic)},
      {{"LPUBDATE", 3161, text(12)},  PSGATE_CELL(date_of(it.last))},
      {{"LPUBTIME", 3162, text(8)},   PSGATE_CELL(time_of(it.last, ':'))},
      {{"ACTCONN",  7006, bytes(24)}, PSGATE_CELL(it.connection)},
      {{"NUMPUBS",  1304, number()},  PSGATE_CELL(it.publications)}};
  return cells;
}
// clang-format on

// The handles that are open on a topic. A program that sends Publish commands has none.
std::vector<Publisher> publishers_of(const Clients& clients) {
  std::vector<Publisher> publishers;
  for (const auto& [session, application] : clients.applications) {
    for (const auto& [handle, object] : application->objects) {
      if (!object.queue || !object.queue->route().topic || (object.options & wire::open_options::output) == 0) continue;
      publishers.push_back({*object.queue->route().topic, connection_of(clients.broker, session), object.queue->puts(),
                            object.queue->last_put()});
    }
  }
  return publishers;
}

// Each string that something uses, and each above those, in order.
std::vector<std::string> nodes_of(const Clients& clients, const std::vector<Publisher>& publishers,
                                  const broker::Pattern& wanted) {
  const broker::Broker& broker = clients.broker;
  const std::string start = wanted.start().text;
  std::set<std::string, std::less<>> nodes{""};
  const auto add = [&](std::string_view topic) {
    if (!topic.starts_with(start)) return;
    while (nodes.emplace(topic).second && topic.find('/') != topic.npos) topic = topic.substr(0, topic.rfind('/'));
  };
  for (const auto& [name, object] : broker.catalog.all<broker::TopicDefinition>()) add(object.topic_string);
  for (const auto& [number, subscription] : broker.subscriptions.all()) add(subscription.pattern().subtree());
  for (const auto& [topic, entry] : broker.retained.all()) add(topic);
  for (const std::string_view topic : broker.topics.lately_used()) add(topic);
  for (const Publisher& publisher : publishers) add(publisher.topic);
  return {nodes.begin(), nodes.end()};
}

Result<Reply> list_nodes(const Request& request, const std::string& pattern, Reply listing) {
  const std::vector<Publisher> publishers = publishers_of(request.clients);
  std::map<std::string, std::size_t> counts;
  for (const Publisher& publisher : publishers) ++counts[publisher.topic];
  std::vector<std::string> nodes = nodes_of(request.clients, publishers, {pattern});
  listing.count = nodes.size();
  listing.row = [&broker = request.broker(), caller = request.caller.principal,
                 filter = std::make_shared<broker::TopicFilter>(broker::Pattern{pattern}), nodes = std::move(nodes),
                 counts = std::move(counts)](std::size_t index) -> std::optional<Row> {
    const std::string& topic = nodes[index];
    if (!filter->matches(topic) || !broker.authorities.check_topic(caller, topic, broker::rights::dsp))
      return std::nullopt;
    Row row = row_of(node_cells(), {broker, topic, counts.contains(topic) ? counts.at(topic) : 0});
    for (Inherited& one : inherited_at(broker, topic)) row.fields.push_back({one.attribute, std::move(one.value)});
    return row;
  };
  Layout layout{columns_of(node_cells()), "TOPICSTR", true};
  for (const Inherited& one : inherited_at(request.broker(), "")) layout.columns.push_back(one.attribute);
  return narrow(request, layout, std::move(listing));
}

void list_subscribers(const Request& request, std::vector<std::uint64_t> numbers, Reply& listing) {
  listing.count = numbers.size();
  listing.row = [&broker = request.broker(), caller = request.caller.principal,
                 numbers = std::move(numbers)](std::size_t index) {
    const broker::Subscription* one = visible_subscription(broker, caller, numbers[index]);
    return one != nullptr ? std::optional(row_of(subscriber_cells(), {broker, *one})) : std::nullopt;
  };
}

// For one topic, those who would get its publications; for a pattern, those who subscribe within it.
std::vector<std::uint64_t> subscribers_to(const broker::Broker& broker, const std::string& pattern) {
  std::vector<std::uint64_t> numbers;
  if (broker::Pattern{pattern}.start().is_whole) {
    for (const broker::Subscription* one : broker.subscriptions.matching(pattern))
      numbers.push_back(one->definition.number);
    return numbers;
  }
  const broker::TopicFilter filter(broker::Pattern{pattern});
  for (const auto& [number, one] : broker.subscriptions.all()) {
    if (filter.matches(one.pattern().subtree())) numbers.push_back(number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

}  // namespace

Result<Reply> display_topic_status(Request& request) {
  constexpr std::int64_t of_topic = 1295, of_subscribers = 1296, of_publishers = 1297;
  PSGATE_TRY(const std::string pattern, single_value(request.object));
  const Column types{"TYPE", 1302, choice({{"TOPIC", of_topic}, {"SUB", of_subscribers}, {"PUB", of_publishers}})};
  PSGATE_TRY(const std::int64_t type, request.take(types, of_topic));
  const auto may_see = [&](const std::string& topic) {
    return request.authorities().check_topic(request.caller.principal, topic, broker::rights::dsp);
  };
  if (broker::Pattern{pattern}.start().is_whole) PSGATE_CHECK(at(request.object, may_see(pattern)));
  const char* hint = pattern.ends_with('*') ? "; its wildcards are # and +" : "";
  Reply listing{.heading = topic_heading,
                .if_no_rows = fault(request.object, Reason::topic_string_not_found, "nothing matches{}", hint).value()};
  if (type == of_topic) return list_nodes(request, pattern, std::move(listing));
  if (type == of_subscribers) {
    list_subscribers(request, subscribers_to(request.broker(), pattern), listing);
    return narrow(request, {columns_of(subscriber_cells()), "TOPICSTR SUBID", true}, std::move(listing));
  }
  const broker::TopicFilter filter(broker::Pattern{pattern});
  std::vector<Row> rows;
  for (const Publisher& publisher : publishers_of(request.clients)) {
    if (filter.matches(publisher.topic) && may_see(publisher.topic))
      rows.push_back(row_of(publisher_cells(), publisher));
  }
  return narrow(request, {columns_of(publisher_cells()), "TOPICSTR", true},
                listing_of(topic_heading, std::move(rows), listing.if_no_rows));
}

Result<Reply> display_subscription_status(Request& request) {
  PSGATE_TRY(Subscriptions found, find_subscriptions(request));
  Reply listing{.heading = "AMQ8099: WebSphere MQ subscription status inquired.",
                .if_no_rows = fault(request.object, Reason::no_subscription, "no subscription matches").value()};
  list_subscribers(request, std::move(found.numbers), listing);
  return narrow(request, {columns_of(subscriber_cells()), "SUB SUBID", !found.is_generic}, std::move(listing));
}

Result<Reply> clear_topic_string(Request& request) {
  PSGATE_TRY(const std::string topic, request.name());
  PSGATE_CHECK(request.take<std::int64_t>({"CLRTYPE", 1305, choice({{"RETAINED", 1}})}, 1));
  constexpr std::int64_t local = 1;
  PSGATE_TRY(const std::int64_t scope, request.take({"SCOPE", 1306, choice({{"LOCAL", local}, {"GLOBAL", 2}})}, local));
  PSGATE_CHECK(request.check_all_taken());
  // An asterisk at the end stands for any rest, and nothing else is a wildcard.
  const NamePattern name(topic);
  const broker::Pattern pattern{topic, broker::Wildcards::characters, name.start().size()};
  PSGATE_CHECK(
      at(request.object, request.authorities().check_pattern(request.caller.principal, pattern, broker::rights::clr)));
  broker::UnitOfWork unit(request.broker());
  const std::vector<broker::Entry> retained = request.broker().retained.matching(pattern);
  if (retained.empty())
    return fault(request.object, Reason::no_retained_msg, "{} has no retained publication", codec::quoted(topic));
  for (const broker::Entry& entry : retained)
    PSGATE_CHECK(at(request.object, forget_retained(unit, entry, scope == local)));
  unit.commit();
  return Reply{"PSG1005: Topic string cleared."};
}

}  // namespace psgate::gateway::admin
