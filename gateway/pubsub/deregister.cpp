// DeregSub and ReqUpdate, which act on what RegSub made.
#include "gateway/pubsub/announcer.hpp"
#include "gateway/pubsub/commands.hpp"
#include "gateway/pubsub/registrations.hpp"

namespace psgate::gateway {
namespace {

using namespace codec::reg_options;
using codec::fail_on;

auto not_registered(Param parameter, const std::string& value) {
  return fail_on(parameter, value, Reason::not_registered,
                 fmt::format("there is no such subscription to {}", codec::quoted(value)));
}

Checked<Registrations> by_name(const CommandRequest& request) {
  PSGATE_TRY(const broker::Subscription* named, find_named_registration(request));
  if (named != nullptr) return Registrations{named};
  return fail_on(Param::sub_name, request.command.sub_name, Reason::not_registered, "no subscription has that name");
}

Checked<Registrations> by_topics(const CommandRequest& request) {
  PSGATE_TRY(const Identity subscriber, request.identity_with_queue());
  Registrations found;
  for (const std::string& topic : std::set(request.command.topics.begin(), request.command.topics.end())) {
    found.push_back(find_registration(request, subscriber, topic));
    if (found.back() == nullptr) return not_registered(Param::topic, topic);
  }
  return found;
}

// For DeregAll, which <psc> can narrow.
Checked<Registrations> all_of_subscriber(const CommandRequest& request) {
  const codec::Command& command = request.command;
  PSGATE_TRY(const Identity subscriber, request.identity_with_queue());
  const std::set<std::string_view> topics(command.topics.begin(), command.topics.end());
  Registrations found = registrations_of(request, subscriber);
  std::erase_if(found, [&](const broker::Subscription* one) {
    const broker::SubscriptionTerms& registration = *one->terms;
    const auto differs = [](const std::optional<std::string>& wanted, const std::string& actual) {
      return !wanted.value_or("").empty() && wanted != actual;
    };
    const std::string_view topic = registered_topic(*one);
    return (!topics.empty() && !topics.contains(topic)) || differs(command.sub_point, registration.sub_point) ||
           differs(command.filter, registration.selector);
  });
  if (found.empty())
    return fail(Reason::not_registered, "queue {} has no such subscriptions", subscriber.address.queue);
  return found;
}

// In V6 the topic need only lie within what the subscriber has registered.
Checked<Registrations> covering_topic(const CommandRequest& request, const broker::Pattern& pattern) {
  PSGATE_TRY(const Identity subscriber, request.identity_with_queue());
  Registrations found = registrations_of(request, subscriber);
  if (const auto start = pattern.start(); start.is_whole) {
    const broker::Subscriptions& all = request.broker().subscriptions();
    const Registrations matching = all.matching(start.text);
    std::set<const broker::Subscription*> covering(matching.begin(), matching.end());
    for (const std::uint64_t number :
         all.watchers().matching(request.space.stream, start.text.substr(pattern.prefix_size))) {
      covering.insert(all.find(number));
    }
    std::erase_if(found, [&](const broker::Subscription* one) { return !covering.contains(one); });
  }
  if (found.empty()) return not_registered(Param::topic, request.command.topics.front());
  return found;
}

Checked<void> check_may_change(const CommandRequest& request, const broker::SubscriptionDefinition& registration) {
  const codec::Command& command = request.command;
  if (registration.owner == broker::Owner::any_user && !command.has(variable_user_id) && !command.sub_name) {
    return fail(Reason::not_registered, "it was registered with VariableUserId; give that option, or its SubName");
  }
  return check_owner(request, registration);
}

// Takes the command's SubIdentity out of the identity set, and says whether the subscription stays.
Checked<bool> leave(const codec::Command& command, broker::SubscriptionDefinition& registration) {
  if (command.sub_identities.empty() || command.sub_identities.front().empty()) return false;
  const std::string& identity = command.sub_identities.front();
  if (std::erase(registration.members, identity) == 0) {
    if (registration.locked) return fail(Reason::subscription_locked, "another identity has joined it exclusively");
    return fail_on(Param::sub_identity, identity, Reason::sub_identity_error, "it has not joined the subscription");
  }
  registration.locked = false;
  return command.has(leave_only) || !registration.members.empty();
}

}  // namespace

Checked<codec::Response> deregister_subscriber(const CommandRequest& request) {
  const codec::Command& command = request.command;
  PSGATE_TRY(const Registrations targets, command.sub_name         ? by_name(request)
                                          : command.has(dereg_all) ? all_of_subscriber(request)
                                                                   : by_topics(request));
  codec::Response response;
  for (const broker::Subscription* target : targets) {
    broker::SubscriptionDefinition registration = target->definition();
    PSGATE_CHECK(check_may_change(request, registration));
    PSGATE_TRY(const bool stays, leave(command, registration));
    if (command.has(full_response)) response.subscription = describe_registration(request, registration);
    if (stays) {
      PSGATE_CHECK(request.transaction.alter_subscription(std::move(registration)));
    } else {
      request.transaction.unsubscribe(registration.number);
    }
  }
  return response;
}

Checked<codec::Response> request_update(const CommandRequest& request) {
  const codec::Command& command = request.command;
  const std::string topic = command.topics.empty() ? "" : request.space.whole(command.topics.front());
  std::optional<broker::Pattern> only;
  if (!topic.empty()) only = {topic, request.wildcards(), request.space.prefix_size()};
  PSGATE_TRY(const Registrations targets, command.sub_name  ? by_name(request)
                                          : request.is_v6() ? covering_topic(request, *only)
                                                            : by_topics(request));
  for (const broker::Subscription* target : targets) {
    const broker::SubscriptionDefinition registration = target->definition();
    PSGATE_CHECK(check_owner(request, registration));
    PSGATE_CHECK(request.check_may_receive(registration));
  }
  PSGATE_TRY(const std::size_t sent,
             request.transaction.send_retained(request.catch_up, {in_topic_tree(targets), only, true}));
  PSGATE_TRY(const bool is_briefed,
             request.announcer.brief(request.transaction, targets,
                                     only ? std::optional(command.topics.front()) : std::nullopt));
  if (sent == 0 && !is_briefed) return fail(Reason::no_retained_msg, "no retained publication matches");
  return codec::Response();
}

}  // namespace psgate::gateway
