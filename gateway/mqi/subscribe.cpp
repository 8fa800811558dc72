// MQSUB and MQSUBRQ.
#include "gateway/events/q_mgr_events.hpp"
#include "gateway/mqi/application.hpp"

namespace psgate::gateway {
namespace subscribing {
namespace {

using namespace wire::sub_options;
using wire::common_options::fail_if_quiescing;
using Wanted = broker::SubscriptionDefinition;

constexpr wire::Handle no_handle = 0;
// There is no multicast to decline.
constexpr std::int32_t known_options =
    alter | create | resume | durable | group_sub | managed | set_identity_context | no_multicast | fixed_userid |
    any_userid | publications_on_request | new_publications_only | fail_if_quiescing | alternate_user_authority |
    wildcard_char | wildcard_topic | set_correl_id | scope_q_mgr | no_read_ahead | read_ahead;

Status check_options(std::int32_t options) {
  const auto has = [&](std::int32_t option) { return (options & option) != 0; };
  const auto bad = [&](std::string_view why) {
    return fail(Reason::options_error, "subscription options {:#x} {}", options, why);
  };
  if (has(~known_options)) return bad("include one that is not supported");
  if (!has(create | resume | alter)) return bad("need MQSO_CREATE, MQSO_RESUME or MQSO_ALTER");
  for (const std::int32_t rivals : {fixed_userid | any_userid, wildcard_char | wildcard_topic,
                                    read_ahead | no_read_ahead, managed | set_correl_id}) {
    if (has_several(options, rivals)) return bad("contradict each other");
  }
  return has(group_sub) && !has(set_correl_id) ? bad("have MQSO_GROUP_SUB without MQSO_SET_CORREL_ID") : Status();
}

Status check_descriptor(const wire::Sd& sd) {
  PSGATE_CHECK(check_options(sd.options));
  for (const auto& [string, reason] :
       {std::pair(&sd.sub_name, Reason::sd_sub_name_error), std::pair(&sd.sub_user_data, Reason::sub_user_data_error),
        std::pair(&sd.selection_string, Reason::selection_string_error)}) {
    if (string->text.size() > broker::longest_text || string->text.find('\0') != std::string::npos) {
      return fail(reason, "a string of an MQSD has at most {} bytes, and no NUL", broker::longest_text);
    }
  }
  if (sd.sub_name.text.empty() && ((sd.options & durable) != 0 || (sd.options & create) == 0)) {
    return fail(Reason::sd_sub_name_error, "a subscription that is durable, resumed or altered needs a SubName");
  }
  if (sd.sub_expiry < codec::unlimited || sd.sub_expiry == 0 || sd.sub_expiry > broker::greatest_count) {
    return fail(Reason::expiry_error, "SubExpiry is {}; it must be positive, or -1 for none", sd.sub_expiry);
  }
  if (sd.pub_priority != wire::Sd::priority_as_published &&
      (sd.pub_priority < codec::priority_as_queue || sd.pub_priority > broker::highest_priority)) {
    return fail(Reason::priority_error, "PubPriority is {}", sd.pub_priority);
  }
  if (sd.sub_level < 0 || sd.sub_level > broker::highest_level) return fail(Reason::sd_error, "SubLevel is 0 to 9");
  return {};
}

Wanted wanted_by(const Application& application, const wire::Sd& sd) {
  const auto has = [&](std::int32_t option) { return (sd.options & option) != 0; };
  Wanted wanted;
  wanted.name = sd.sub_name.text;
  wanted.durable = has(durable) ? broker::Durable::yes : broker::Durable::no;
  wanted.expiry_tenths = sd.sub_expiry;
  if (sd.sub_expiry > 0)
    wanted.expires = application.broker().scheduler().now() + broker::Duration(100) * sd.sub_expiry;
  wanted.topic_object = sd.object_name;
  wanted.topic_string = sd.object_string.text;
  wanted.wildcards = has(wildcard_char) ? broker::Wildcards::characters : broker::Wildcards::levels;
  wanted.selector = sd.selection_string.text;
  wanted.level = sd.sub_level;
  wanted.publications = has(publications_on_request) ? broker::Publications::on_request : broker::Publications::all;
  wanted.scope = has(scope_q_mgr) ? broker::SubscriptionScope::q_mgr : broker::SubscriptionScope::all;
  wanted.destination_class = has(managed) ? broker::DestinationClass::managed : broker::DestinationClass::provided;
  if (has(set_correl_id)) wanted.correl_id = {sd.sub_correl_id};
  wanted.passes_correl_id = has(set_correl_id) && wanted.correl_id.empty();
  wanted.grouped = has(group_sub);
  wanted.priority = sd.pub_priority;
  wanted.owner = has(any_userid) ? broker::Owner::any_user : broker::Owner::fixed_user;
  wanted.user_data = sd.sub_user_data.text;
  wanted.accounting_token =
      codec::view_of(has(set_identity_context) ? sd.pub_accounting_token : application.identity.accounting_token);
  if (has(set_identity_context)) wanted.appl_identity_data = sd.pub_appl_identity_data;
  return wanted;
}

Status provide_queue(Application& application, wire::Handle handle, const wire::Sd& sd,
                     broker::SubscribeRequest& request) {
  if ((sd.options & managed) != 0 || handle <= no_handle) return {};
  PSGATE_TRY(const OpenObject* object, application.object(handle));
  if (!object->queue || !object->queue->route().named)
    return fail(Reason::hobj_error, "handle {} is not a queue's", handle);
  const broker::Route& route = object->queue->route();
  // One that was opened through a transmission queue has no name of its own here.
  const bool by_address = route.remote && !route.via;
  request.wanted.destination = by_address ? route.remote->queue : route.named->name();
  if (by_address) request.wanted.destination_q_mgr = route.remote->q_mgr;
  if ((sd.options & set_identity_context) == 0) return {};
  return application.broker().authorities().check_queue(request.alternate.value_or(application.session.principal),
                                                        route.named->definition(), broker::rights::setid);
}

void describe(const broker::Broker& broker, const Wanted& subscription, wire::Sd& sd) {
  constexpr std::int32_t about_the_call = create | resume | alter | fail_if_quiescing | alternate_user_authority |
                                          set_identity_context | new_publications_only | set_correl_id | no_multicast |
                                          read_ahead | no_read_ahead;
  sd.res_object_string.answer(subscription.topic_string);
  if ((sd.options & (resume | alter)) != resume) return;

  const auto option_if = [](bool holds, std::int32_t option) { return holds ? option : 0; };
  sd.options = (sd.options & about_the_call) | option_if(subscription.durable == broker::Durable::yes, durable) |
               option_if(subscription.destination_class == broker::DestinationClass::managed, managed) |
               option_if(subscription.grouped, group_sub) |
               option_if(subscription.publications == broker::Publications::on_request, publications_on_request) |
               option_if(subscription.scope == broker::SubscriptionScope::q_mgr, scope_q_mgr) |
               (subscription.owner == broker::Owner::any_user ? any_userid : fixed_userid) |
               (subscription.wildcards == broker::Wildcards::characters ? wildcard_char : wildcard_topic);
  sd.object_name = subscription.topic_object;
  sd.object_string.answer(broker::own_topic_string(broker.catalog(), subscription).value_or(subscription.topic_string));
  sd.sub_user_data.answer(subscription.user_data);
  sd.selection_string.answer(subscription.selector);
  sd.sub_expiry = subscription.expiry_tenths;
  sd.pub_priority = subscription.priority;
  sd.sub_level = subscription.level;
  sd.pub_appl_identity_data = subscription.appl_identity_data;
  std::ranges::copy(subscription.accounting_token.substr(0, sd.pub_accounting_token.size()),
                    sd.pub_accounting_token.begin());
}

Result<OpenObject> open_managed_queue(Application& application, const std::string& name, const wire::Sd& sd,
                                      std::int32_t wanted) {
  namespace open = wire::open_options;
  const std::int32_t ahead = (sd.options & read_ahead) != 0      ? open::read_ahead
                             : (sd.options & no_read_ahead) != 0 ? open::no_read_ahead
                                                                 : wanted & (open::read_ahead | open::no_read_ahead);
  // JMS passes a poison message's context on, and an application server's browsers co-operate.
  wire::OpenCall call{.od = {.object_name = name},
                      .options = open::input_shared | open::browse | open::inquire | open::save_all_context |
                                 (wanted & open::co_op) | ahead};
  return open_object(application, call, true);
}

Result<std::unique_ptr<broker::SubscriptionHandle>> open_subscription(Application& application, const wire::Sd& sd,
                                                                      wire::Handle queue, const wire::Lsd& lsd) {
  const auto has = [&](std::int32_t option) { return (sd.options & option) != 0; };
  const auto alternate = application.alternate(has(alternate_user_authority), sd.alternate_user_id);
  // So a session of a connection consumer comes for a publication, while the consumer has the subscription open.
  if ((lsd.options & wire::Lsd::by_sub_id) != 0) {
    PSGATE_CHECK(check_options(sd.options));
    if (has(create | alter)) return fail(Reason::options_error, "a subscription can only be resumed by its SubId");
    return broker::SubscriptionHandle::visit(application.session, lsd.sub_id, alternate);
  }
  PSGATE_CHECK(check_descriptor(sd));
  broker::SubscribeRequest request{.wanted = wanted_by(application, sd),
                                   .create = has(create),
                                   .resume = has(resume),
                                   .alter = has(alter),
                                   .shares = (lsd.options & wire::Lsd::join_shared) != 0,
                                   .new_only = has(new_publications_only),
                                   .alternate = alternate};
  PSGATE_CHECK(provide_queue(application, queue, sd, request));
  return broker::SubscriptionHandle::open(application.session, std::move(request));
}

}  // namespace
}  // namespace subscribing

Result<wire::Handle> mqsub(Application& application, wire::Sd& sd, wire::Handle& queue, wire::Lsd& lsd) {
  using namespace subscribing;
  PSGATE_CHECK(application.check_quiescing(sd.options));
  PSGATE_CHECK(application.check_room_for_objects((sd.options & managed) != 0 || queue <= no_handle ? 2 : 1));
  CallCounts& calls = application.applications.calls;
  const std::size_t were = application.broker().subscriptions().count();
  auto opened = open_subscription(application, sd, queue, lsd);
  if (!opened && !application.session.is_catching_up()) ++calls.failed_subscribes;
  if (!opened && opened.error().reason == Reason::not_authorized) {
    subscription_refused(application.applications.events, application.as_client(),
                         {broker::Kind::topic, sd.object_name, {}, sd.object_string.text}, sd.sub_name.text,
                         sd.options);
  }
  PSGATE_TRY(auto handle, std::move(opened));
  PSGATE_TRY(const broker::Subscription* subscription, handle->subscription());
  const Wanted definition = subscription->definition();
  const bool is_durable = definition.durable == broker::Durable::yes;
  const auto how = application.broker().subscriptions().count() > were ? CallCounts::created
                   : (sd.options & alter) != 0                         ? CallCounts::altered
                                                                       : CallCounts::resumed;
  ++(is_durable ? calls.durable : calls.non_durable).opened[how];
  if (definition.destination_class == broker::DestinationClass::managed) {
    PSGATE_TRY(OpenObject object, open_managed_queue(application, definition.destination, sd, lsd.open_options));
    lsd.read_ahead = defaults_of(application, object).read_ahead;
    queue = application.keep(std::move(object));
  }
  describe(application.broker(), definition, sd);
  sd.sub_correl_id = application.broker().subscriptions().correl_id_of(*subscription).bytes;
  lsd.sub_id = application.broker().id_of(definition.number);
  lsd.q_name = definition.destination;
  return application.keep({.kind = broker::Kind::topic,
                           .name = definition.topic_object,
                           .subscription = std::move(handle),
                           .is_durable = is_durable});
}

Status mqsubrq(Application& application, wire::Handle handle, wire::SubRequestCall& call) {
  using namespace subscribing;
  call.sro.num_pubs = 0;
  PSGATE_TRY(const OpenObject* object, application.object(handle));
  if (!object->subscription) return fail(Reason::hobj_error, "handle {} is not a subscription's", handle);
  if (call.action != wire::SubRequestCall::send_publications)
    return fail(Reason::action_error, "Action is {}", call.action);
  if ((call.sro.options & ~fail_if_quiescing) != 0) {
    return fail(Reason::options_error, "request options {:#x} are not supported", call.sro.options);
  }
  PSGATE_CHECK(application.check_quiescing(call.sro.options));
  PSGATE_TRY(const std::size_t sent, object->subscription->request_publications());
  call.sro.num_pubs = static_cast<std::int32_t>(sent);
  return {};
}

}  // namespace psgate::gateway
