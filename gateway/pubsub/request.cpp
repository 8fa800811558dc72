#include "gateway/pubsub/request.hpp"

#include "broker/objects/attributes.hpp"
#include "broker/pubsub/topic_check.hpp"
#include "broker/queues/routing.hpp"
#include "codec/pubsub/parameters.hpp"
#include "gateway/pubsub/metatopic.hpp"

namespace psgate::gateway {
namespace {

namespace names = broker::names;
using codec::fail_on;

std::string given_or(const std::optional<std::string>& given, std::string_view otherwise) {
  return given && !given->empty() ? *given : std::string(otherwise);
}

Checked<TopicSpace> stream_of(const broker::Catalog& catalog, const codec::CommandMessage& message,
                              const std::string& queue) {
  const codec::Command& command = message.command;
  const bool carries_data = command.verb == codec::Verb::publish || command.verb == codec::Verb::delete_pub;
  const bool on_control_queue = queue == names::control_queue;
  // IBM's description of RFH2 sends every command to the control queue, and some applications took it at its word.
  if (carries_data ? on_control_queue && message.dialect != codec::Dialect::rfh2 : !on_control_queue) {
    return fail(Reason::incorrect_q, "{} belongs on {}, not on {}", codec::word_of(command.verb),
                carries_data ? "a stream queue" : names::control_queue, queue);
  }
  std::string stream = given_or(command.stream, on_control_queue ? names::default_stream : queue);
  if (stream != queue && !broker::is_valid_name(stream)) {
    return fail_on(Param::stream, stream, Reason::stream_error,
                   fmt::format("{} is not a queue name", codec::quoted(stream)));
  }
  if (!on_control_queue && stream != queue) {
    return fail_on(Param::stream, stream, Reason::incorrect_stream, fmt::format("the command was put on {}", queue));
  }
  const broker::QueueView named = catalog.queue(stream);
  const bool is_new = !named || !named->is_command_queue() || stream == names::control_queue;
  if (is_new && command.verb != codec::Verb::reg_sub && command.verb != codec::Verb::reg_pub) {
    return fail_on(Param::stream, stream, Reason::unknown_stream,
                   fmt::format("{} is not a local queue listed in {}", stream, names::stream_list));
  }
  return TopicSpace{stream, catalog.prefix_of_stream(stream), is_new};
}

Checked<void> check_sub_point(const broker::Catalog& catalog, const std::string& point) {
  for (const std::string& name : catalog.find<broker::NamelistDefinition>(names::sub_point_list)->names) {
    const auto* topic = catalog.find_topic(name);
    if (topic != nullptr && topic->topic_string == point) return {};
  }
  return fail_on(Param::sub_point, point, Reason::subscription_point_err,
                 fmt::format("no topic in {} has TOPICSTR {}", names::sub_point_list, codec::quoted(point)));
}

Checked<void> as_command_refusal(const Status& allowed) {
  if (allowed) return {};
  return fail(Reason::command_not_authorized, "{}", allowed.error().detail);
}

// Each topic is matched, and judged by selectors, on its own, and becomes a subscription with its own copy of the
// texts.
Checked<void> check_limits(const codec::CommandMessage& message, std::size_t message_size) {
  constexpr std::size_t most_topics = 256, most_topic_bytes = std::size_t{64} << 10, most_wildcards = 1024;
  constexpr std::size_t most_reread = std::size_t{4} << 20, most_copied = std::size_t{256} << 10;
  const codec::Command& command = message.command;
  const std::size_t count = command.topics.size();
  if (count <= 1) return {};
  const auto too_much = [](const std::string& limit) {
    return fail_on(Param::topic, {}, Reason::topic_error, limit + "; send several commands");
  };
  if (count > most_topics) return too_much(fmt::format("a command has at most {} topics, not {}", most_topics, count));
  std::size_t bytes = 0, wildcards = 0;
  for (const std::string& topic : command.topics) {
    bytes += topic.size();
    wildcards += broker::Pattern{topic, message.dialect == codec::Dialect::rfh2 ? broker::Wildcards::levels
                                                                                : broker::Wildcards::characters}
                     .wildcard_count();
  }
  if (bytes > most_topic_bytes || (command.takes_patterns() && wildcards > most_wildcards)) {
    return too_much(fmt::format("a command's topics have at most {} bytes and {} wildcards in all", most_topic_bytes,
                                most_wildcards));
  }
  if (count * (command.filter.value_or("").size() + command.sub_user_data.value_or("").size()) > most_copied) {
    return too_much(fmt::format("its filter and user data, taken once for each topic, exceed {} bytes", most_copied));
  }
  if ((count - 1) * (message.pcf ? message_size : message_size - message.body.data.size()) > most_reread) {
    return too_much(fmt::format("its headers, taken once for each further topic, exceed {} bytes", most_reread));
  }
  return {};
}

Checked<void> check_not_reserved(const std::string& topic, const codec::CommandMessage& message) {
  if (!codec::is_reserved_topic(topic, message.dialect)) return {};
  if (message.dialect == codec::Dialect::rfh2) {
    return fail_on(Param::topic, topic, Reason::topic_error, "metatopics are for subscribers that use RFH1 or PCF");
  }
  const codec::Verb verb = message.command.verb;
  const bool only_reads =
      verb == codec::Verb::reg_sub || verb == codec::Verb::dereg_sub || verb == codec::Verb::req_update;
  if (only_reads) return {};
  return fail_on(Param::topic, topic, Reason::topic_error, "only the broker publishes on topics under MQ/");
}

}  // namespace

Checked<void> CommandRequest::check_authority(const std::string& topic, broker::Rights needed) const {
  return as_command_refusal(broker().authorities().check_topic(principal(), space.whole(topic), needed));
}

Checked<void> CommandRequest::check_authority(const broker::Pattern& pattern, broker::Rights needed) const {
  return as_command_refusal(broker().authorities().check_pattern(principal(), pattern, needed));
}

Checked<void> CommandRequest::check_may_receive(const broker::SubscriptionDefinition& registration) const {
  PSGATE_CHECK(check_authority(pattern_of(registration), broker::rights::sub));
  if (!is_authorised_metatopic(broker::registered_topic(registration))) return {};
  return as_command_refusal(
      broker().authorities().check(principal(), broker::Kind::queue_manager, {}, broker::rights::altusr));
}

Checked<void> CommandRequest::check_may_put(const broker::Address& address) const {
  return as_command_refusal(broker().authorities().check_destination(principal(), address));
}

Checked<Identity> CommandRequest::identity() const {
  Identity identity{{given_or(command.q_name, md.reply_to_q), given_or(command.q_mgr_name, md.reply_to_q_mgr)}};
  auto& [queue, q_mgr] = identity.address;
  if (!queue.empty() && !broker::is_valid_name(queue)) {
    return fail_on(Param::q_name, queue, Reason::q_name_error,
                   fmt::format("{} is not a queue name", codec::quoted(queue)));
  }
  if (!q_mgr.empty() && !broker::is_valid_name(q_mgr)) {
    return fail_on(Param::q_mgr_name, q_mgr, Reason::command_q_mgr_name_error,
                   fmt::format("{} is not a queue manager's name", codec::quoted(q_mgr)));
  }
  if (command.has(codec::reg_options::correl_as_id) || (command.pub_options & codec::pub_options::correl_as_id) != 0) {
    identity.correl_id = {md.correl_id};
    if (identity.correl_id.empty()) return fail(Reason::correl_id_error, "CorrelAsId needs a CorrelId in the MQMD");
  }
  // One that registered while the name led elsewhere is still known by it.
  if (broker::is_this_q_mgr(broker().catalog(), q_mgr) &&
      (q_mgr.empty() || broker().subscriptions().find_by_destination(identity.address, identity.correl_id).empty())) {
    q_mgr.clear();
  }
  return identity;
}

Checked<Identity> CommandRequest::identity_with_queue() const {
  auto found = identity();
  if (!found || !found->address.queue.empty()) return found;
  return fail_on(Param::q_name, {}, Reason::q_name_error, "neither the command nor its ReplyToQ names a queue");
}

Checked<TopicSpace> space_of(const broker::Catalog& catalog, const codec::CommandMessage& message,
                             std::size_t message_size, const std::string& queue) {
  PSGATE_CHECK(check_limits(message, message_size));
  PSGATE_TRY(TopicSpace space, stream_of(catalog, message, queue));
  if (const std::string point = message.command.sub_point.value_or(""); !point.empty()) {
    PSGATE_CHECK(check_sub_point(catalog, point));
    space.prefix = space.whole(point);
  }
  for (const std::string& name : message.command.topics) {
    PSGATE_CHECK(check_not_reserved(name, message));
    if (space.prefix_size() + name.size() > broker::longest_text) {
      return fail_on(Param::topic, {}, Reason::topic_error, "with its stream's prefix, the topic is too long");
    }
    if (const auto shallow = broker::check_topic_levels(space.whole(name)); !shallow) {
      return fail_on(Param::topic, {}, Reason::topic_error, shallow.error().detail);
    }
  }
  return space;
}

Checked<bool> check_destination(const broker::Broker& broker, const broker::Address& address) {
  const auto route = broker::resolve_destination(broker.catalog(), address);
  if (route) return route->named->is_temporary();
  const Error& cause = route.error();
  auto problem = address.q_mgr.empty()
                     ? fail_on(Param::q_name, address.queue, Reason::q_name_error, cause.detail)
                     : fail_on(Param::q_mgr_name, address.q_mgr, Reason::command_q_mgr_name_error, cause.detail);
  problem.value().underlying = cause.reason;
  return problem;
}

}  // namespace psgate::gateway
