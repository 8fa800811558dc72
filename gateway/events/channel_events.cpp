#include "gateway/events/channel_events.hpp"

#include "gateway/events/ids.hpp"

namespace psgate::gateway::events {
namespace {

bool wants_routine(const Events& events) { return events.q_mgr().channel_events == broker::ChannelEvents::enabled; }
bool wants_exceptions(const Events& events) { return events.q_mgr().channel_events != broker::ChannelEvents::disabled; }

Event about_channel(const Events& events, Reason reason, std::optional<Qualifier> qualifier,
                    const ChannelInstance& channel) {
  Event event = events.begin(Category::channel, reason);
  if (qualifier) event.add(*qualifier);
  event.add_if_known(ids::channel_name, channel.name, widths::channel)
      .add_if_known(ids::channel_xmit_q_name, channel.transmission_queue)
      .add_if_known(ids::connection_name, channel.address, widths::connection);
  return event;
}

// MQ has the number of a message in its own log here, and that message's inserts.
void add_cause(Event& event, const Error& cause) {
  event.add(ids::error_id, static_cast<std::int64_t>(cause.reason))
      .add(ids::aux_error_data_int_1, 0)
      .add(ids::aux_error_data_int_2, 0)
      .add(ids::aux_error_data_str_1, cause.detail, 0)
      .add(ids::aux_error_data_str_2, "", 0)
      .add(ids::aux_error_data_str_3, "", 0);
}

}  // namespace

void channel_started(Events& events, const ChannelInstance& channel) {
  if (wants_routine(events)) events.raise(about_channel(events, Reason::channel_started, std::nullopt, channel));
}

void channel_stopped(Events& events, const ChannelInstance& channel, Qualifier how, const Error& cause) {
  if (!(how == Qualifier::channel_stopped_ok ? wants_routine(events) : wants_exceptions(events))) return;
  Event event = about_channel(events, Reason::channel_stopped, how, channel);
  add_cause(event, cause);
  events.raise(std::move(event));
}

void channel_stopped_by_user(Events& events, const ChannelInstance& channel) {
  if (!wants_exceptions(events)) return;
  Event event = about_channel(events, Reason::channel_stopped_by_user, Qualifier::channel_stopped_disabled, channel);
  add_cause(event, {Reason::none});
  events.raise(std::move(event));
}

void channel_blocked(Events& events, const Client& client, const Block& block) {
  if (!wants_exceptions(events)) return;
  Event event = about_channel(events, block.only_warns ? Reason::channel_blocked_warning : Reason::channel_blocked,
                              block.why, {client.channel, client.address});
  event.add_if_known(ids::user_identifier, block.user, widths::user)
      .add_if_known(ids::ssl_peer_name, block.certificate_subject, 0)
      .add_if_known(ids::client_user_id, client.user, widths::user);
  if (!client.appl_name.empty())
    event.add(ids::appl_type, client.appl_type).add(ids::appl_name, client.appl_name, widths::appl_name);
  events.raise(std::move(event));
}

void channel_not_available(Events& events, const ChannelInstance& channel, Qualifier which, std::int64_t limit) {
  if (!wants_exceptions(events)) return;
  Event event = about_channel(events, Reason::channel_not_available, which, channel);
  const std::int32_t of_channel =
      which == Qualifier::client_inst_limit ? ids::max_insts_per_client : ids::max_instances;
  event.add(which == Qualifier::max_channels ? ids::max_channels : of_channel, limit);
  events.raise(std::move(event));
}

void tls_handshake_failed(Events& events, const ChannelInstance& channel, const Error& cause) {
  if (!events.q_mgr().tls_events) return;
  Event event = about_channel(events, Reason::channel_ssl_error, Qualifier::ssl_handshake_error, channel);
  event.add(ids::ssl_handshake_stage, cause.detail, 0)
      .add(ids::ssl_return_code, static_cast<std::int64_t>(cause.reason));
  events.raise(std::move(event));
}

void tls_refused(Events& events, const ChannelInstance& channel, Qualifier why,
                 const std::string& certificate_subject) {
  if (!events.q_mgr().tls_events) return;
  Event event = about_channel(events, Reason::channel_ssl_error, why, channel);
  if (why == Qualifier::ssl_peer_name_error) event.add(ids::ssl_peer_name, certificate_subject, 0);
  events.raise(std::move(event));
}

}  // namespace psgate::gateway::events
