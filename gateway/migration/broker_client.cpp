#include "gateway/migration/broker_client.hpp"

#include <random>

#include "broker/objects/definitions.hpp"
#include "codec/pubsub/response.hpp"

namespace psgate::gateway::migration {

Result<BrokerClient> BrokerClient::open(client::Connection& connection) {
  std::random_device random;
  PSGATE_TRY(client::Queue replies,
             connection.open_queue({.object_name = std::string(broker::names::default_model),
                                    .dynamic_q_name = fmt::format("PSGATE.MIGRATE.{:08X}{:08X}", random(), random())},
                                   client::wire::open_options::input_exclusive));
  return BrokerClient(connection, std::move(replies));
}

Status BrokerClient::run(const codec::CommandMessage& command, codec::Md md, const Visit& on_publication) {
  PSGATE_TRY(const codec::Spliced encoded, codec::encode_command(command, md.next.coding));
  md.next = encoded.label;
  md.persistence = 0;
  md.priority = 0;  // So that the response overtakes no publication.
  const std::string queue = command.command.verb == codec::Verb::delete_pub ? *command.command.stream
                                                                            : std::string(broker::names::control_queue);
  return run(queue, std::move(md), encoded.joined(), on_publication);
}

Status BrokerClient::run(const std::string& queue, codec::Md md, codec::ByteView data, const Visit& on_publication) {
  namespace wire = client::wire;
  constexpr std::int32_t patience_ms = 60'000;
  md.msg_type = codec::msg_types::request;
  md.reply_to_q = replies_.name;
  md.reply_to_q_mgr.clear();
  const std::int32_t context = md.identity.user_identifier.empty() ? 0 : wire::common_options::set_identity_context;
  PSGATE_TRY(const codec::Md sent, connection_->put1(queue, md, data, wire::put_options::no_syncpoint | context));
  for (;;) {
    auto next = connection_->get(
        replies_,
        {.options = wire::get_options::wait | wire::get_options::no_syncpoint, .wait_interval_ms = patience_ms}, {},
        connection_->channel().max_message_length());
    if (!next && next.error().reason == Reason::no_msg_available) {
      return fail(Reason::connection_broken, "a command on {} has had no answer for a minute; is the broker running?",
                  queue);
    }
    PSGATE_CHECK(next.map([](const Message&) {}));
    if (next->md.correl_id == sent.msg_id) {
      PSGATE_TRY(const codec::Response response, codec::decode_response(next->payload()));
      if (response.completion != codec::Completion::failed) return {};
      return fail(response.reason(), "the broker refused a command on {}", queue);
    }
    if (on_publication) on_publication(std::move(*next));
  }
}

Status BrokerClient::fetch(const std::string& stream, const std::string& pattern, const Visit& visit) {
  const auto send = [&](codec::Verb verb, std::int32_t options) {
    return run({.dialect = codec::Dialect::rfh1,
                .command = {.verb = verb,
                            .topics = {pattern},
                            .wildcards = codec::Wildcards::characters,
                            .reg_options = options,
                            .stream = stream}},
               {}, visit);
  };
  PSGATE_CHECK(send(codec::Verb::reg_sub, codec::reg_options::pub_on_request_only | codec::reg_options::local));
  const Status requested = send(codec::Verb::req_update, 0);
  // A broker may answer a request before it has sent all, but it takes the next command only after that.
  PSGATE_CHECK(send(codec::Verb::dereg_sub, 0));
  return !requested && requested.error().reason == Reason::no_retained_msg ? Status() : requested;
}

}  // namespace psgate::gateway::migration
