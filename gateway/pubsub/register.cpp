// RegSub.
#include <algorithm>

#include "gateway/pubsub/announcer.hpp"
#include "gateway/pubsub/commands.hpp"
#include "gateway/pubsub/registrations.hpp"

namespace psgate::gateway {
namespace {

using namespace codec::reg_options;
using codec::fail_on;
using Registration = broker::SubscriptionDefinition;

// These steer one command, and are not attributes of the subscription.
constexpr std::int32_t passing_options = add_name | no_alter | full_response | any_join;

broker::Persistence persistence_of(const codec::Command& command) {
  using enum broker::Persistence;
  return command.has(non_persistent)        ? no
         : command.has(persistent)          ? yes
         : command.has(persistent_as_queue) ? as_destination
                                            : as_parent;
}

Registration as_requested(const CommandRequest& request, const Identity& subscriber, const std::string& topic) {
  const codec::Command& command = request.command;
  Registration wanted;
  static_cast<broker::Style&>(wanted) = {
      .psprop = request.is_v6() ? broker::PsProp::compat : broker::PsProp::rfh2,
      .header_encoding = request.md.next.coding.encoding,
      .header_ccsid = request.md.next.coding.ccsid,
      .user = request.user(),
      .accounting_token = std::string(codec::view_of(request.md.identity.accounting_token)),
      .appl_identity_data = request.md.identity.appl_identity_data,
      .user_data = command.sub_user_data.value_or(""),
      .sub_point = command.sub_point.value_or(""),
      .queued = true,
      .include_stream = command.has(include_stream_name),
      .inform_if_retained = command.has(inform_if_retained)};
  wanted.name = command.sub_name.value_or("");
  wanted.type = broker::SubscriptionType::api;
  wanted.expiry_tenths = request.md.expiry;
  wanted.expires = request.entry.envelope.expires;
  wanted.topic_string = request.space.whole(topic);
  wanted.prefix_size = static_cast<std::int32_t>(request.space.prefix_size());
  wanted.wildcards = request.wildcards();
  wanted.stream = request.is_v6() ? request.space.stream : "";
  wanted.grouped = request.is_v6();
  wanted.selector = command.filter.value_or("");
  wanted.publications = command.has(pub_on_request_only) ? broker::Publications::on_request : broker::Publications::all;
  wanted.scope = command.has(local) ? broker::SubscriptionScope::q_mgr : broker::SubscriptionScope::all;
  wanted.destination = subscriber.address.queue;
  wanted.destination_q_mgr = subscriber.address.q_mgr;
  wanted.correl_id = subscriber.correl_id;
  wanted.persistence = persistence_of(command);
  wanted.owner = command.has(variable_user_id) ? broker::Owner::any_user : broker::Owner::fixed_user;
  wanted.registration_options = command.reg_options & ~passing_options;
  return wanted;
}

bool same_attributes(const Registration& one, const Registration& other) {
  const auto attributes = [](const Registration& r) {
    return std::tie(r.topic_string, r.selector, r.destination, r.destination_q_mgr, r.correl_id, r.user_data,
                    r.registration_options, r.psprop);
  };
  return attributes(one) == attributes(other);
}

// The subscription that the command means, by its name or else by its traditional identity; null for a new one.
Checked<const broker::Subscription*> choose(const codec::Command& command, const broker::Subscription* named,
                                            const broker::Subscription* twin) {
  if (!command.sub_name || twin == named) return twin;
  if (twin == nullptr || (named != nullptr && command.has(no_alter) && !command.has(add_name))) return named;
  const std::string& other_name = twin->name;
  if (named != nullptr && command.has(add_name) && other_name.empty()) {
    return fail_on(Param::sub_name, command.sub_name, Reason::sub_name_error, "another subscription has that name");
  }
  if (named != nullptr || !other_name.empty()) {
    return fail_on(Param::sub_name, command.sub_name, Reason::duplicate_subscription,
                   fmt::format("the same subscriber has that topic under the name {}", codec::quoted(other_name)));
  }
  if (command.has(add_name)) return twin;
  return fail_on(Param::sub_name, command.sub_name, Reason::sub_name_error,
                 "the same subscriber has that topic under no name; AddName would give it one");
}

// Applies the command's SubIdentity to the identity set. Says whether it was a member in that way already.
Checked<bool> join(const codec::Command& command, Registration& registration, bool alters) {
  const std::string identity = command.sub_identities.empty() ? "" : command.sub_identities.front();
  std::vector<std::string>& members = registration.members;
  const bool is_member = std::ranges::count(members, identity) > 0;
  const bool has_others = members.size() > (is_member ? 1 : 0);
  if (registration.locked && has_others && (alters || command.has(any_join))) {
    return fail(Reason::subscription_locked, "{} has joined the subscription exclusively",
                codec::quoted(members.front()));
  }
  if (has_others && (alters || command.has(join_exclusive))) {
    return fail(Reason::subscription_in_use, "other identities have joined the subscription");
  }
  if (!command.has(any_join)) {
    if (identity.empty() || is_member) return false;
    return fail_on(Param::sub_identity, identity, Reason::sub_identity_error, "it is not a member, and does not join");
  }
  if (constexpr std::size_t most_members = 1000; !is_member && members.size() >= most_members) {
    return fail_on(Param::sub_identity, identity, Reason::sub_identity_error,
                   fmt::format("a subscription has at most {} identities", most_members));
  }
  if (!is_member) members.push_back(identity);
  return std::exchange(registration.locked, command.has(join_exclusive)) == command.has(join_exclusive) && is_member;
}

tl::unexpected<codec::Problem> as_problem(const Error& refusal, const codec::Command& command) {
  if (refusal.reason == Reason::topic_string_error)
    return fail_on(Param::topic, {}, Reason::topic_error, refusal.detail);
  if (refusal.reason != Reason::selector_syntax_error) return tl::make_unexpected(codec::Problem(refusal));
  return fail_on(Param::filter, command.filter, Reason::filter_error, refusal.detail);
}

struct Registered {
  const broker::Subscription* subscription;
  bool is_new, already_joined;
};

Checked<Registered> register_topic(const CommandRequest& request, const std::string& topic) {
  const codec::Command& command = request.command;
  PSGATE_TRY(const broker::Subscription* named, find_named_registration(request));
  PSGATE_TRY(Identity subscriber, named != nullptr ? request.identity() : request.identity_with_queue());
  if (named != nullptr && command.q_name.value_or("").empty()) {  // The name suffices; ReplyToQ is for the response.
    subscriber.address = named->destination();
    if (!command.has(correl_as_id)) subscriber.correl_id = named->correl_id;
  }
  PSGATE_TRY(const broker::Subscription* existing,
             choose(command, named, find_registration(request, subscriber, topic)));

  Registration wanted = as_requested(request, subscriber, topic);
  const bool keeps_attributes = existing != nullptr && command.has(no_alter);
  bool alters = false;
  if (existing != nullptr) {
    const Registration before = existing->definition();
    PSGATE_CHECK(check_owner(request, before));
    if (keeps_attributes) wanted = before;
    wanted.number = before.number;
    wanted.created = before.created;
    wanted.name = command.sub_name.value_or(before.name);
    wanted.members = before.members;
    wanted.locked = before.locked;
    wanted.psformat = before.psformat;  // An administrator's settings outlast a registration.
    wanted.pub_ccsid = before.pub_ccsid;
    alters = !same_attributes(before, wanted);
  }
  PSGATE_TRY(const bool already_joined, join(command, wanted, alters));
  PSGATE_CHECK(request.check_may_receive(wanted));
  if (!keeps_attributes) {
    PSGATE_CHECK(request.check_may_put(subscriber.address));
    PSGATE_TRY(const bool temporary, check_destination(request.broker(), subscriber.address));
    wanted.durable = temporary ? broker::Durable::no : broker::Durable::yes;
  }

  const bool is_new = existing == nullptr;
  const broker::SessionId holder =
      wanted.durable == broker::Durable::no ? request.entry.content().provenance.session : 0;
  const auto saved = is_new ? request.transaction.subscribe(request.catch_up, std::move(wanted), holder)
                            : request.transaction.alter_subscription(std::move(wanted));
  if (!saved) return as_problem(saved.error(), command);
  return Registered{*saved, is_new, already_joined};
}

}  // namespace

Checked<codec::Response> register_subscriber(const CommandRequest& request) {
  const codec::Command& command = request.command;
  codec::Response response;
  Registrations created;
  std::set<std::string_view> seen;
  for (const std::string& topic : command.topics) {
    if (!seen.insert(topic).second) continue;
    PSGATE_TRY(const Registered registered, register_topic(request, topic));
    if (registered.is_new) created.push_back(registered.subscription);
    if (registered.already_joined) {
      response.completion = codec::Completion::warning;
      response.problem = Error{Reason::already_joined, "the identity had already joined"};
    }
    if (command.has(full_response))
      response.subscription = describe_registration(request, registered.subscription->definition());
  }
  if (command.has(new_pubs_only | pub_on_request_only)) created.clear();
  PSGATE_CHECK(request.transaction.send_retained(
      request.catch_up, {.subscriptions = in_topic_tree(created), .one_copy = request.is_v6()}));
  PSGATE_CHECK(request.announcer.brief(request.transaction, std::move(created)));
  return response;
}

}  // namespace psgate::gateway
