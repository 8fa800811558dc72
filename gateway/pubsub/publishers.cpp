// RegPub and DeregPub, and the registration that a Publish implies.
#include "gateway/pubsub/commands.hpp"

namespace psgate::gateway {
namespace {

const broker::Publisher* find_publisher(const CommandRequest& request, const Identity& publisher,
                                        std::string_view topic) {
  return request.broker().publishers().find(publisher.address, publisher.correl_id, request.space.stream, topic);
}

broker::QueueView local_queue_of(const CommandRequest& request, const Identity& publisher) {
  return publisher.address.q_mgr.empty() ? request.broker().catalog().queue(publisher.address.queue) : nullptr;
}

bool has_temporary_queue(const CommandRequest& request, const Identity& publisher) {
  const broker::QueueView queue = local_queue_of(request, publisher);
  return queue && queue->is_temporary();
}

// A command that names no option but the one that identifies it leaves those that are registered.
std::int32_t options_after(const codec::Command& command, const Identity& publisher, const broker::Publisher* before) {
  using codec::reg_options::correl_as_id;
  if (before != nullptr && (command.reg_options & ~correl_as_id) == 0) return before->options;
  return command.reg_options | (publisher.correl_id.empty() ? 0 : correl_as_id);
}

broker::Publisher registration_of(const CommandRequest& request, const Identity& publisher, const std::string& topic,
                                  std::int32_t options) {
  return {.stream = request.space.stream,
          .topic = topic,
          .address = publisher.address,
          .correl_id = publisher.correl_id,
          .user = request.user(),
          .options = options,
          .anonymous = (options & codec::reg_options::anonymous) != 0,
          .registered = request.broker().scheduler().now(),
          .durable = !has_temporary_queue(request, publisher)};
}

Checked<void> check_own(const CommandRequest& request, const broker::Publisher& registration) {
  if (registration.user == request.user()) return {};
  codec::Problem problem(
      Error{Reason::duplicate_identity, fmt::format("the publisher was registered by user {}, not {}",
                                                    codec::quoted(registration.user), codec::quoted(request.user()))});
  problem.user_id = registration.user;
  return tl::make_unexpected(std::move(problem));
}

// An application that does not wait for its responses may have gone, with its temporary queue, before its command runs.
bool may_register_implicitly(const CommandRequest& request, const Identity& publisher) {
  return request.broker().publishers().takes_implicit() &&
         (request.command.q_name || !publisher.address.q_mgr.empty() || local_queue_of(request, publisher));
}

}  // namespace

Checked<codec::Response> register_publisher(const CommandRequest& request) {
  for (const std::string& topic : request.command.topics)
    PSGATE_CHECK(request.check_authority(topic, broker::rights::pub));
  PSGATE_TRY(const Identity publisher, request.identity_with_queue());
  broker::PublisherChanges changes;
  for (const std::string& topic : std::set(request.command.topics.begin(), request.command.topics.end())) {
    const broker::Publisher* before = find_publisher(request, publisher, topic);
    // Users that merely publish may share a queue, and the first of them must not keep the others from registering.
    if (before != nullptr && before->implicit && before->user != request.user()) before = nullptr;
    if (before != nullptr) PSGATE_CHECK(check_own(request, *before));
    changes.saved.push_back(
        registration_of(request, publisher, topic, options_after(request.command, publisher, before)));
    changes.saved.back().expires = request.entry.envelope.expires;
  }
  PSGATE_CHECK(request.transaction.change_publishers(std::move(changes)));
  return codec::Response();
}

Checked<codec::Response> deregister_publisher(const CommandRequest& request) {
  const codec::Command& command = request.command;
  PSGATE_TRY(const Identity publisher, request.identity_with_queue());
  const std::vector<std::string> topics = command.topics.empty() ? std::vector<std::string>{"*"} : command.topics;
  broker::PatternIndex patterns;
  std::vector<bool> is_used(topics.size());
  for (std::size_t index = 0; index < topics.size(); ++index)
    patterns.insert({topics[index], request.wildcards()}, index);
  const std::string start = topics.size() == 1 ? broker::Pattern{topics.front(), request.wildcards()}.start().text : "";

  broker::PublisherChanges changes;
  std::vector<broker::PatternIndex::Key> matched;
  for (const broker::Publisher* registration :
       request.broker().publishers().starting(publisher.address, publisher.correl_id, request.space.stream, start)) {
    matched.clear();
    patterns.match(registration->topic, matched);
    if (matched.empty()) continue;
    PSGATE_CHECK(check_own(request, *registration));
    changes.removed.push_back(registration->number);
    for (const std::size_t index : matched) is_used[index] = true;
  }
  for (std::size_t index = 0; index < topics.size(); ++index) {
    if (is_used[index]) continue;
    const std::string detail = fmt::format("queue {} has no such registration as a publisher", publisher.address.queue);
    if (command.topics.empty()) return fail(Reason::not_registered, "{}", detail);
    return codec::fail_on(Param::topic, topics[index], Reason::not_registered, detail);
  }
  PSGATE_CHECK(request.transaction.change_publishers(std::move(changes)));
  return codec::Response();
}

std::int32_t register_implicitly(const CommandRequest& request, const Identity& publisher) {
  const codec::Command& command = request.command;
  std::int32_t in_force = command.reg_options;
  if (!request.is_v6() || publisher.address.queue.empty() ||
      (command.pub_options & codec::pub_options::no_registration) != 0) {
    return in_force;
  }
  // A publication that is not persistent must not have to wait for the disk.
  const bool may_store = request.entry.envelope.persistent();
  broker::PublisherChanges changes;
  for (const std::string& topic : command.topics) {
    const broker::Publisher* before = find_publisher(request, publisher, topic);
    if (before != nullptr ? before->user != request.user() : !may_register_implicitly(request, publisher)) continue;
    const std::int32_t options = options_after(command, publisher, before);
    in_force |= options;
    if (before != nullptr && before->options == options &&
        (before->durable || !may_store || has_temporary_queue(request, publisher))) {
      continue;
    }
    broker::Publisher& after = changes.saved.emplace_back(registration_of(request, publisher, topic, options));
    after.implicit = before == nullptr || before->implicit;
    after.durable = after.durable && (may_store || (before != nullptr && before->durable));
    if (before != nullptr) after.expires = before->expires;
  }
  if (!changes.saved.empty()) std::ignore = request.transaction.change_publishers(std::move(changes));
  return in_force;
}

}  // namespace psgate::gateway
