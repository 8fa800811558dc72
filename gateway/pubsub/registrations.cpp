#include "gateway/pubsub/registrations.hpp"

namespace psgate::gateway {
namespace {

std::string_view stream_of(const broker::SubscriptionTerms& registration) {
  return registration.stream.empty() ? broker::names::default_stream : registration.stream;
}

Registrations on_stream(const CommandRequest& request, Registrations found) {
  std::erase_if(found, [&](const broker::Subscription* one) {
    return !one->terms->queued || stream_of(*one->terms) != request.space.stream;
  });
  return found;
}

}  // namespace

Registrations registrations_of(const CommandRequest& request, const Identity& subscriber) {
  return on_stream(request,
                   request.broker().subscriptions().find_by_destination(subscriber.address, subscriber.correl_id));
}

const broker::Subscription* find_registration(const CommandRequest& request, const Identity& subscriber,
                                              const std::string& topic) {
  const bool same_in_both_schemes = topic.find_first_of("*?%#+") == std::string::npos;
  const auto candidates = request.broker().subscriptions().find_by_destination(subscriber.address, subscriber.correl_id,
                                                                               request.space.whole(topic));
  for (const broker::Subscription* candidate : on_stream(request, candidates)) {
    const broker::SubscriptionTerms& registration = *candidate->terms;
    if ((same_in_both_schemes || candidate->wildcards == request.wildcards()) &&
        registration.sub_point == request.command.sub_point.value_or("") &&
        registration.selector == request.command.filter.value_or("")) {
      return candidate;
    }
  }
  return nullptr;
}

Checked<const broker::Subscription*> find_named_registration(const CommandRequest& request) {
  const std::optional<std::string>& name = request.command.sub_name;
  const auto* named = name ? request.broker().subscriptions().find_by_name(*name, request.space.stream) : nullptr;
  if (named == nullptr || named->terms->queued) return named;
  return codec::fail_on(Param::sub_name, *name, Reason::sub_name_error, "that subscription was not made by a command");
}

Registrations in_topic_tree(Registrations registrations) {
  std::erase_if(registrations, [](const broker::Subscription* one) { return broker::watches_only(*one); });
  return registrations;
}

Checked<void> check_owner(const CommandRequest& request, const broker::SubscriptionDefinition& registration) {
  if (registration.user == request.user()) return {};
  if (registration.owner == broker::Owner::any_user) {
    return request.check_authority(pattern_of(registration), broker::rights::resume);
  }
  const bool as_identity = request.is_v6() || request.command.verb == codec::Verb::reg_sub;
  codec::Problem problem(Error{as_identity ? Reason::duplicate_identity : Reason::wrong_user,
                               fmt::format("the subscription belongs to user {}, not {}",
                                           codec::quoted(registration.user), codec::quoted(request.user()))});
  problem.user_id = registration.user;
  return tl::make_unexpected(std::move(problem));
}

codec::Command describe_registration(const CommandRequest& request,
                                     const broker::SubscriptionDefinition& registration) {
  using namespace codec::reg_options;
  const auto if_any = [](const std::string& text) { return text.empty() ? std::nullopt : std::optional(text); };
  // JMS compares this with its own spelling, which is blank if its connection factory names no queue manager.
  const bool says_blank = request.command.q_mgr_name && request.command.q_mgr_name->empty();
  const std::string here = says_blank ? "" : request.broker().catalog().queue_manager().name;
  codec::Command description{
      .verb = request.command.verb,  // By which JMS's clean-up knows the response to a DeregSub.
      .topics = {std::string(broker::registered_topic(registration))},
      .wildcards = request.command.wildcards,
      .reg_options = registration.registration_options | (registration.locked ? locked : 0),
      .stream = std::string(stream_of(registration)),
      .q_mgr_name = registration.destination_q_mgr.empty() ? here : registration.destination_q_mgr,
      .q_name = registration.destination,
      .sub_name = if_any(registration.name),
      .sub_user_data = if_any(registration.user_data),
      .sub_point = if_any(registration.sub_point),
      .filter = if_any(registration.selector),
      .sub_identities = registration.members,
      .user_id = registration.user};
  if (!registration.correl_id.empty())
    description.correl_id = codec::to_hex(codec::view_of(registration.correl_id.bytes));
  return description;
}

}  // namespace psgate::gateway
