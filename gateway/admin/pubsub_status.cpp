// DISPLAY TPSTATUS and SBSTATUS, and CLEAR TOPICSTR.
#include <deque>

#include "broker/transaction.hpp"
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
  return std::string(codec::view_of(broker.has_session(session) ? connection_id_of(broker, session) : codec::Id()));
}

struct Node {
  const broker::Broker& broker;
  const std::string& topic;
  std::size_t publishers;

  [[nodiscard]] std::string_view object() const {
    const broker::TopicDefinition* nearest = broker.topics().ancestors(topic).front();
    return nearest->topic_string == topic ? std::string_view(nearest->name) : "";
  }
};

struct Subscriber {
  const broker::Broker& broker;
  const broker::Subscription& subscription;
};

struct PublisherStatus {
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
      {{"RETAINED", 1300, no_yes()}, PSGATE_CELL(it.broker.retained().find(it.topic) != nullptr)},
      {{"PUBCOUNT", 215,  number()}, PSGATE_CELL(it.publishers)},
      {{"SUBCOUNT", 204,  number()}, PSGATE_CELL(it.broker.subscriptions().matching(it.topic).size())}};
  return cells;
}

const Cells<Subscriber>& subscriber_cells() {
  using Subject = Subscriber;
  static const Cells<Subject> cells{
      {{"SUB",      3152, text(broker::longest_text)}, PSGATE_CELL(it.subscription.name)},
      {{"TOPICSTR", 2094, text(broker::longest_text)}, PSGATE_CELL(it.subscription.topic_string)},
      {{"SUBID",    7016, bytes(24)}, PSGATE_CELL(codec::view_of(it.broker.id_of(it.subscription.number)))},
      {{"SUBUSER",  3156, text(64)},  PSGATE_CELL(it.subscription.terms->user)},
      {{"RESMDATE", 2098, text(12)},  PSGATE_CELL(date_of(it.subscription.resumed))},
      {{"RESMTIME", 2099, text(8)},   PSGATE_CELL(time_of(it.subscription.resumed, ':'))},
      {{"LMSGDATE", 3168, text(12)},  PSGATE_CELL(date_of(it.subscription.last_delivery))},
      {{"LMSGTIME", 3167, text(8)},   PSGATE_CELL(time_of(it.subscription.last_delivery, ':'))},
      {{"ACTCONN",  7006, bytes(24)}, PSGATE_CELL(connection_of(it.broker, it.subscription.session))},
      {{"DURABLE",  1274, choice({{"YES", 1}, {"NO", 2}})},    PSGATE_CELL(it.subscription.terms->durable)},
      {{"SUBTYPE",  1289, choice({{"API", 1}, {"ADMIN", 2}})}, PSGATE_CELL(it.subscription.terms->type)},
      {{"NUMMSGS",  1290, number()},  PSGATE_CELL(it.subscription.deliveries)}};
  return cells;
}

const Cells<PublisherStatus>& publisher_cells() {
  using Subject = PublisherStatus;
  static const Cells<Subject> cells{
      {{"TOPICSTR", 2094, text(broker::longest_text)}, PSGATE_CELL(it.topic)},
      {{"LPUBDATE", 3161, text(12)},  PSGATE_CELL(date_of(it.last))},
      {{"LPUBTIME", 3162, text(8)},   PSGATE_CELL(time_of(it.last, ':'))},
      {{"ACTCONN",  7006, bytes(24)}, PSGATE_CELL(it.connection)},
      {{"NUMPUBS",  1304, number()},  PSGATE_CELL(it.publications)}};
  return cells;
}
// clang-format on

std::vector<const Column*> node_columns() {
  std::vector<const Column*> columns = columns_of(node_cells());
  for (const broker::Attribute& attribute : attributes_of(broker::Kind::topic)) {
    if (is_inherited(attribute)) columns.push_back(&attribute);
  }
  return columns;
}

// One may ask for an attribute of another TYPE of status, which then shows nothing.
std::vector<const Column*> topic_columns_after(std::vector<const Column*> own) {
  std::ranges::copy(node_columns(), std::back_inserter(own));
  std::ranges::copy(columns_of(subscriber_cells(), publisher_cells()), std::back_inserter(own));
  return own;
}

// The handles that are open on a topic. A program that sends Publish commands has none.
std::vector<PublisherStatus> publishers_of(const Context& gateway) {
  std::vector<PublisherStatus> publishers;
  for (const auto& [session, application] : gateway.applications.all) {
    for (const auto& [handle, object] : application->objects) {
      if (!object.queue || !object.queue->route().topic || (object.options & wire::open_options::output) == 0) continue;
      publishers.push_back({*object.queue->route().topic, connection_of(gateway.broker, session), object.queue->puts(),
                            object.queue->last_put()});
    }
  }
  return publishers;
}

// Each string that something uses, and each above those, in order. It looks at one user at each step.
class TreeWalk {
 public:
  TreeWalk(const broker::Broker& broker, const std::vector<PublisherStatus>& publishers, const broker::Pattern& wanted)
      : broker_(broker),
        start_(wanted.start().text),
        subscriptions_(broker.subscriptions().numbers()),
        others_(broker.topics().lately_used(start_)) {
    for (const PublisherStatus& publisher : publishers) others_.push_back(publisher.topic);
  }

  std::optional<std::size_t> gather() {
    if (add_subscription() || add_other() || add_object() || add_retained()) return std::nullopt;
    constexpr std::size_t listed_in_a_step = 1000;
    for (std::size_t count = 0; count < listed_in_a_step && !found_.empty(); ++count) {
      nodes_.push_back(found_.extract(found_.begin()).value());
    }
    return found_.empty() ? std::optional(nodes_.size()) : std::nullopt;
  }

  [[nodiscard]] std::string_view operator[](std::size_t index) const { return nodes_[index]; }

 private:
  // These are false once there are no more of their kind.
  bool add_subscription() {
    if (subscriptions_.empty()) return false;
    if (const broker::Subscription* one = broker_.subscriptions().find(subscriptions_.back()))
      add(one->pattern().subtree());
    subscriptions_.pop_back();
    return true;
  }

  bool add_other() {
    if (others_.empty()) return false;
    add(others_.back());
    others_.pop_back();
    return true;
  }

  bool add_object() {
    if (!last_object_) return false;
    const auto& objects = broker_.catalog().all<broker::TopicDefinition>();
    const auto next = objects.upper_bound(*last_object_);
    if (next == objects.end()) return last_object_.reset(), false;
    last_object_ = next->first;
    return add(next->second.topic_string), true;
  }

  bool add_retained() {
    if (!last_retained_) return false;
    const auto& retained = broker_.retained().by_topic();
    const auto next = last_retained_->empty() ? retained.lower_bound(start_) : retained.upper_bound(*last_retained_);
    if (next == retained.end() || !next->first.starts_with(start_)) return last_retained_.reset(), false;
    last_retained_ = next->first;
    return add(next->first), true;
  }

  // The strings above a topic are views of it, since a deep one has many.
  void add(std::string_view topic) {
    if (!topic.starts_with(start_) || found_.contains(topic)) return;
    topic = strings_.emplace_back(topic);
    while (found_.insert(topic).second && topic.find('/') != topic.npos) topic = topic.substr(0, topic.rfind('/'));
  }

  const broker::Broker& broker_;
  const std::string start_;
  std::vector<std::uint64_t> subscriptions_;
  std::vector<std::string> others_;
  std::optional<std::string> last_object_ = "", last_retained_ = "";
  std::deque<std::string> strings_;
  std::set<std::string_view> found_{""};
  std::deque<std::string_view> nodes_;
};

Result<Reply> list_nodes(const Request& request, const std::string& pattern, Reply listing) {
  const std::vector<PublisherStatus> publishers = publishers_of(request.gateway);
  std::map<std::string, std::size_t> counts;
  for (const PublisherStatus& publisher : publishers) ++counts[publisher.topic];
  const auto walk = std::make_shared<TreeWalk>(request.broker(), publishers, broker::Pattern{pattern});
  listing.gather = [walk] { return walk->gather(); };
  listing.row = [&broker = request.broker(), caller = request.caller.principal,
                 filter = std::make_shared<broker::TopicFilter>(broker::Pattern{pattern}), walk,
                 counts = std::move(counts)](std::size_t index) -> std::optional<Row> {
    const std::string topic((*walk)[index]);
    if (!filter->matches(topic) || !broker.authorities().check_topic(caller, topic, broker::rights::dsp))
      return std::nullopt;
    Row row = row_of(node_cells(), {broker, topic, counts.contains(topic) ? counts.at(topic) : 0});
    for (Inherited& one : inherited_at(broker, topic)) row.fields.push_back({one.attribute, std::move(one.value)});
    return row;
  };
  return narrow(request, {topic_columns_after(node_columns()), "TOPICSTR", true}, std::move(listing));
}

void list_subscribers(const Request& request, Subscriptions found, Reply& listing,
                      std::shared_ptr<const broker::TopicFilter> within = nullptr) {
  listing.count = found.numbers.size();
  listing.row = [&broker = request.broker(), caller = request.caller.principal, found = std::move(found),
                 within = std::move(within)](std::size_t index) {
    const broker::Subscription* one = found.at(index, broker, caller);
    const bool is_wanted = one != nullptr && (!within || within->matches(one->pattern().subtree()));
    return is_wanted ? std::optional(row_of(subscriber_cells(), {broker, *one})) : std::nullopt;
  };
}

// For one topic, those who would get its publications; for a pattern, those who subscribe within it.
void list_subscribers_to(const Request& request, const std::string& pattern, Reply& listing) {
  const broker::Subscriptions& subscriptions = request.broker().subscriptions();
  if (!broker::Pattern{pattern}.start().is_whole) {
    return list_subscribers(request, {subscriptions.numbers(), true}, listing,
                            std::make_shared<broker::TopicFilter>(broker::Pattern{pattern}));
  }
  Subscriptions found{{}, true};
  for (const broker::Subscription* one : subscriptions.matching(pattern)) found.numbers.push_back(one->number);
  list_subscribers(request, std::move(found), listing);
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
    list_subscribers_to(request, pattern, listing);
    return narrow(request, {topic_columns_after(columns_of(subscriber_cells())), "TOPICSTR SUBID", true},
                  std::move(listing));
  }
  const broker::TopicFilter filter(broker::Pattern{pattern});
  std::vector<Row> rows;
  for (const PublisherStatus& publisher : publishers_of(request.gateway)) {
    if (filter.matches(publisher.topic) && may_see(publisher.topic))
      rows.push_back(row_of(publisher_cells(), publisher));
  }
  return narrow(request, {topic_columns_after(columns_of(publisher_cells())), "TOPICSTR", true},
                listing_of(topic_heading, std::move(rows), listing.if_no_rows));
}

Result<Reply> display_subscription_status(Request& request) {
  PSGATE_TRY(const Subscriptions found, find_subscriptions(request));
  Reply listing{.heading = "AMQ8099: WebSphere MQ subscription status inquired.",
                .if_no_rows = fault(request.object, Reason::no_subscription, "no subscription matches").value()};
  list_subscribers(request, found, listing);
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
  broker::Transaction transaction(request.broker());
  PSGATE_TRY(const std::size_t cleared,
             at(request.object,
                transaction.delete_retained({.pattern = pattern, .local = scope == local, .heeds_blocking = false})));
  if (cleared == 0 && !request.caller.is_trial)
    return fault(request.object, Reason::no_retained_msg, "{} has no retained publication", codec::quoted(topic));
  transaction.commit();

  return Reply{"PSG1005: Topic string cleared."};
}

}  // namespace psgate::gateway::admin
