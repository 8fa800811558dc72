// EXPLAIN TOPICSTR: what would become of a publication, and why.
#include <fmt/ranges.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "broker/pubsub/obstacles.hpp"
#include "broker/queues/routing.hpp"
#include "codec/pubsub/parameters.hpp"
#include "codec/text.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/display.hpp"
#include "gateway/admin/inheritance.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/admin/mediations.hpp"
#include "gateway/admin/mqsc_text.hpp"
#include "gateway/admin/supposed_publication.hpp"
#include "gateway/messages/fields/body.hpp"

namespace psgate::gateway::admin {
namespace {

using namespace broker::syntax;
using broker::Obstacle;
using broker::Subscription;
using Texts = std::vector<std::string>;

enum class Publisher : std::int64_t { put, rfh1, rfh2, pcf };

struct Question {
  std::string asked, topic, stream;  // As the publisher says it; whole; empty for a plain put.
  Publisher publisher;
  std::int32_t pub_level;
  std::shared_ptr<SupposedPublication> publication;
  std::string refusal;         // Why nobody gets it, if so.
  std::int32_t top_level = 0;  // The SubLevel that gets it.

  [[nodiscard]] Result<Obstacle> obstacle_to(const broker::Broker& broker, const Subscription& subscription) const {
    return obstacle_to_new(subscription,
                           {stream, broker.topics().resolve(topic).blocked_before, broker.scheduler().now(),
                            publication->properties(), publication->content()},
                           pub_level);
  }
};

bool is_reserved(const Question& question) {
  const auto dialect = question.publisher == Publisher::rfh2 ? codec::Dialect::rfh2 : codec::Dialect::rfh1;
  return question.publisher != Publisher::put && codec::is_reserved_topic(question.asked, dialect);
}

std::string refusal_of(const broker::Broker& broker, const Question& question, const std::string& user) {
  const broker::PubSubMode mode = broker.catalog().queue_manager().pubsub_mode;
  if (mode == broker::PubSubMode::disabled) return "the queue manager has PSMODE(DISABLED)";
  if (!question.stream.empty()) {
    if (mode == broker::PubSubMode::compat) return "with PSMODE(COMPAT), nothing reads the stream queues";
    const broker::QueueView queue = broker.catalog().queue(question.stream);
    if (!queue || !queue->is_command_queue())
      return fmt::format("{} is not a local queue listed in {}", question.stream, broker::names::stream_list);
    if (queue->definition().get_inhibited)
      return fmt::format("{} has GET(DISABLED), so commands wait there", question.stream);
  }
  if (is_reserved(question)) return "the topic is reserved for the broker, so a Publish command gets reason 3072";
  if (broker.topics().resolve(question.topic).publishing == broker::Gate::disabled)
    return "the topic has PUB(DISABLED)";
  if (user.empty()) return {};
  const broker::Principal who = principal_named(broker.catalog(), user);
  const auto allowed = broker.authorities().check_topic(who, question.topic, broker::rights::pub).and_then([&] {
    return question.stream.empty() ? Status() : broker.authorities().check_destination(who, {question.stream});
  });
  return allowed ? "" : "authority: " + allowed.error().detail;
}

Result<Question> take_question(Request& request) {
  const broker::Broker& broker = request.broker();
  Question question;
  PSGATE_TRY(question.asked, request.name());
  PSGATE_TRY(const auto publisher,
             request.take<std::int64_t>({"DIALECT", 0, choice({{"MQI", 0}, {"RFH1", 1}, {"RFH2", 2}, {"PCF", 3}})}, 2));
  PSGATE_TRY(question.stream,
             request.take({"STREAM", 0, name()}, std::string(publisher == 0 ? "" : broker::names::default_stream)));
  PSGATE_TRY(const auto level, request.take<std::int64_t>({"PUBLEVEL", 0, number()}, broker::highest_level));
  PSGATE_TRY(const std::string user, request.take<std::string>({"PUBUSER", 0, text(64)}, ""));
  PSGATE_TRY(const Texts properties, request.take<Texts>({"PROPS", 0, texts(broker::longest_text)}, {}));
  PSGATE_TRY(std::string body, request.take<std::string>({"BODY", 0, text(fields::largest_body)}, ""));
  // For a body with line breaks, which MQSC cannot quote.
  PSGATE_TRY(body, request.take({"BODYHEX", 0, bytes(fields::largest_body)}, std::move(body)));
  PSGATE_CHECK(request.check_all_taken());
  if (level < 0 || level > broker::highest_level)
    return fault(request.object, Reason::attr_value_error, "PUBLEVEL is 0 to 9");
  if (!user.empty() && user != request.caller.principal.user)
    PSGATE_CHECK(request.check_administrator("see another's authority"));
  for (const std::string& property : properties) {
    if (property.find('=') == std::string::npos ||
        std::cmp_greater(std::ranges::count(property.substr(0, property.find('=')), '.'), fields::deepest_field))
      return fault(request.object, Reason::attr_value_error,
                   "a property is NAME=VALUE, with at most {} dots in its name", fields::deepest_field);
  }
  question.topic = broker::join_topic(broker.catalog().prefix_of_stream(question.stream), question.asked);
  question.publication = std::make_shared<SupposedPublication>(question.topic, properties, std::move(body));
  question.publisher = static_cast<Publisher>(publisher);
  question.pub_level = static_cast<std::int32_t>(level);
  question.refusal = refusal_of(broker, question, user);
  return question;
}

std::string_view header_for(const broker::Style& style, Publisher publisher) {
  using enum broker::PsProp;
  if (style.psprop == none) return "no publish/subscribe header";
  if (style.psprop == rfh2) return "an RFH2 with <psc>";
  if (style.psprop == msgprop) return "message properties, in an RFH2 with <mqps> if the getter takes them";
  const bool as_pcf = style.psformat == broker::PsFormat::as_published ? publisher == Publisher::pcf
                                                                       : style.psformat == broker::PsFormat::pcf;
  return as_pcf ? "PCF" : "an RFH1";
}

std::string fate_of_match(const broker::Broker& broker, const Subscription& subscription, Publisher publisher) {
  const auto route = resolve_destination(broker.catalog(), subscription.destination());
  const auto open = route.and_then([](const broker::Route& found) { return found.check_put_allowed(); });
  std::string fate = fmt::format("gets {}", header_for(*subscription.terms, publisher));
  if (subscription.terms->pub_ccsid != 0) fate += fmt::format(", in CCSID {}", subscription.terms->pub_ccsid);
  if (!open) return fate + ", BUT " + open.error().detail;
  return std::cmp_less(route->target->depth(), route->target->definition().max_depth)
             ? fate + mediations_after(broker, *route->target)
             : fate + ", BUT its queue is full";
}

// For a subscription whose pattern matches. Empty if it gets the publication.
std::string why_passed_over(const broker::Broker& broker, const Question& question, const Subscription& subscription) {
  const broker::SubscriptionTerms& wants = *subscription.terms;
  const Result<Obstacle> obstacle = question.obstacle_to(broker, subscription);
  if (!obstacle) {
    return fmt::format("filter: it cannot judge, so a publication that must reach it fails with reason 2554: {}",
                       obstacle.error().detail);
  }
  switch (*obstacle) {
    case Obstacle::on_request:
      return "it takes publications on request only";
    case Obstacle::level:
      return fmt::format("level: its SUBLEVEL({}) is above the PubLevel, {}", wants.level, question.pub_level);
    case Obstacle::expired:
      return "it has expired";
    case Obstacle::wildcard_blocked:
      return "its wildcard would have to pass a topic object with WILDCARD(BLOCK)";
    case Obstacle::stream:
      return fmt::format("stream: it is registered on {}", wants.stream);
    case Obstacle::selector:
      if (subscription.terms->filter->type() == broker::SelectorType::extended) {
        SupposedPublication& publication = *question.publication;
        return "filter: " + subscription.terms->filter->why_not(publication.properties(), publication.content());
      }
      return fmt::format("selector: {} is not true for the properties given", wants.selector);
    case Obstacle::scope:
    case Obstacle::none:
      break;
  }
  if (wants.level < question.top_level)
    return fmt::format("level: a subscription with SUBLEVEL({}) intercepts it", question.top_level);
  return question.refusal;
}

bool matches(const broker::Pattern& pattern, std::string_view topic) {
  return broker::TopicFilter(pattern).matches(topic);
}

// For one that is not offered the publication: the one slip that would explain it, if there is one.
std::string slip_of(const Question& question, const Subscription& subscription) {
  const broker::Pattern pattern = subscription.pattern();
  const std::string &topic = question.topic, &asked = question.asked;
  if (broker::watches_only(subscription))
    return matches(pattern, topic) ? "under MQ/, it gets only what the broker itself publishes" : "";
  const std::string prefix = topic.substr(0, topic.size() - asked.size());
  if (matches(pattern, prefix + (asked.starts_with('/') ? asked.substr(1) : "/" + asked)))
    return "a leading slash: only one of the two has it";
  if (matches(pattern, topic.ends_with('/') ? topic.substr(0, topic.size() - 1) : topic + "/"))
    return "a trailing slash: only one of the two has it";
  const std::string lower = boost::to_lower_copy(std::string(pattern.text));
  if (matches({lower, pattern.wildcards, pattern.prefix_size}, boost::to_lower_copy(topic)))
    return "letter case: topics differ by it";
  if (matches({pattern.text.substr(pattern.prefix_size), pattern.wildcards}, asked)) {
    const std::string& stream = subscription.terms->stream;
    return fmt::format("stream: its topics lie under {}", !stream.empty()           ? stream
                                                          : pattern.prefix_size > 0 ? "a subscription point"
                                                                                    : "the default stream");
  }
  const bool by_levels = pattern.wildcards == broker::Wildcards::levels;
  if (!matches(
          {pattern.text, by_levels ? broker::Wildcards::characters : broker::Wildcards::levels, pattern.prefix_size},
          topic))
    return {};
  return by_levels ? "wildcard scheme: its wildcards are # and +, so * and ? are plain"
                   : "wildcard scheme: its wildcards are * and ?, so # and + are plain";
}

Row line_about(const Subscription& subscription, std::string_view verdict) {
  const broker::SubscriptionTerms& wants = *subscription.terms;
  const std::string named = subscription.name.empty() ? "" : codec::quoted(subscription.name) + " ";
  return {.text = fmt::format("  {}on {} to {}{}{}\n      {}", named, codec::quoted(subscription.topic_string),
                              wants.destination, wants.destination_q_mgr.empty() ? "" : " at ", wants.destination_q_mgr,
                              codec::printable(verdict))};
}

// Sorts the subscriptions whose patterns match, one at each step, and then gives the lines about them and about all
// others.
class Explanation {
 public:
  Explanation(const broker::Broker& broker, broker::Principal caller, Question question, std::vector<Row> head)
      : broker_(broker),
        caller_(std::move(caller)),
        question_(std::move(question)),
        head_(std::move(head)),
        all_(broker.subscriptions().numbers()) {
    for (const Subscription* one : broker.subscriptions().matching(question_.topic)) matching_.push_back(one->number);
  }

  // The first round finds the level that gets the publication, and the second who does.
  std::optional<std::size_t> gather() {
    if (steps_ == 2 * matching_.size()) return head_.size() + 2 + takers_.size() + passed_over_.size() + all_.size();
    const bool is_first_round = steps_ < matching_.size();
    const Subscription* one = broker_.subscriptions().find(matching_[steps_++ % matching_.size()]);
    if (one != nullptr && !is_first_round) {
      (why_passed_over(broker_, question_, *one).empty() ? takers_ : passed_over_).push_back(one->number);
    } else if (one != nullptr && question_.obstacle_to(broker_, *one) == Obstacle::none) {
      question_.top_level = std::max(question_.top_level, one->terms->level);
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Row> row(std::size_t index) const {
    const auto lies_in = [&](std::size_t size) { return index < size || (index -= size, false); };
    if (lies_in(head_.size())) return head_[index];
    if (lies_in(1)) return Row{.text = fmt::format("Subscriptions that match: {}", takers_.size())};
    if (lies_in(takers_.size())) return about_match(takers_[index]);
    if (lies_in(1)) return Row{.text = "Subscriptions that nearly match, if any:"};
    if (lies_in(passed_over_.size())) return about_match(passed_over_[index]);
    const bool is_judged = std::ranges::binary_search(matching_, all_[index]);
    const Subscription* other = is_judged ? nullptr : visible_subscription(broker_, caller_, all_[index]);
    const std::string slip = other != nullptr ? slip_of(question_, *other) : "";
    return slip.empty() ? std::nullopt : std::optional(line_about(*other, slip));
  }

 private:
  [[nodiscard]] std::optional<Row> about_match(std::uint64_t number) const {
    const Subscription* one = broker_.subscriptions().find(number);
    if (one == nullptr) return std::nullopt;
    const std::string why = why_passed_over(broker_, question_, *one);
    return line_about(*one, why.empty() ? fate_of_match(broker_, *one, question_.publisher) : why);
  }

  const broker::Broker& broker_;
  broker::Principal caller_;
  Question question_;
  std::vector<Row> head_;
  std::vector<std::uint64_t> all_, matching_, takers_, passed_over_;
  std::size_t steps_ = 0;
};

std::vector<Row> describe_topic(const broker::Broker& broker, const Question& question) {
  std::vector<Row> lines{{.text = fmt::format("Topic {}{}{}", codec::quoted(question.topic),
                                              question.stream.empty() ? "" : ", published on ", question.stream)}};
  for (const Inherited& one : inherited_at(broker, question.topic)) {
    lines.push_back({.text = fmt::format("  {:<40} from {}", text_of({one.attribute, one.value}), one.source->name)});
  }
  if (broker.retained().find(question.topic) != nullptr) lines.push_back({.text = "It has a retained publication."});
  if (!question.refusal.empty()) lines.push_back({.text = "Nobody gets it: " + codec::printable(question.refusal)});
  return lines;
}

}  // namespace

Result<Reply> explain_topic(Request& request) {
  const broker::Broker& broker = request.broker();
  const broker::Principal& caller = request.caller.principal;
  PSGATE_TRY(const Question question, take_question(request));
  PSGATE_CHECK(at(request.object, broker.authorities().check_topic(caller, question.topic, broker::rights::dsp)));
  const auto explanation = std::make_shared<Explanation>(broker, caller, question, describe_topic(broker, question));
  return Reply{.row = [explanation](std::size_t index) { return explanation->row(index); },
               .gather = [explanation] { return explanation->gather(); }};
}

}  // namespace psgate::gateway::admin
