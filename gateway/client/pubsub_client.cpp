#include "gateway/client/pubsub_client.hpp"

#include "codec/pubsub/parameters.hpp"
#include "codec/pubsub/publication.hpp"
#include "codec/pubsub/response.hpp"

namespace psgate::gateway::client {
namespace {

constexpr const char* control_queue = "SYSTEM.BROKER.CONTROL.QUEUE";
constexpr const char* default_stream = "SYSTEM.BROKER.DEFAULT.STREAM";
constexpr std::int32_t response_wait_ms = 30'000;

std::vector<std::string> topics_in(const std::vector<codec::FolderText>& folders) {
  const auto mqps = std::ranges::find(folders, "mqps", codec::folder_name);
  const auto folder = mqps != folders.end() ? codec::parse_folder(*mqps) : codec::Element();
  const codec::Element* topic = folder ? folder->child("Top") : nullptr;
  return {topic != nullptr ? topic->value : ""};
}

codec::Wildcards wildcards_of(codec::Dialect dialect) {
  return dialect == codec::Dialect::rfh2 ? codec::Wildcards::levels : codec::Wildcards::characters;
}

}  // namespace

codec::CommandMessage publish_command(codec::Dialect dialect, const std::string& topic, std::string_view text,
                                      const codec::Payload& body, bool retain) {
  codec::CommandMessage message{.dialect = dialect, .command = {.topics = {topic}}};
  message.command.wildcards = wildcards_of(dialect);
  if (retain) message.command.pub_options |= codec::pub_options::retain;
  if (dialect != codec::Dialect::rfh2) message.command.pub_options |= codec::pub_options::no_registration;
  if (dialect == codec::Dialect::pcf) {
    message.command.data = {std::string(text)};
  } else {
    message.body = body;
  }
  return message;
}

Result<PubSubClient> PubSubClient::open(Connection& connection, Settings settings) {
  if (settings.stream && settings.dialect.value_or(codec::Dialect::rfh2) == codec::Dialect::rfh2) {
    return fail(Reason::stream_error, "only RFH1 and PCF commands have streams");
  }
  PSGATE_TRY(Queue queue, connection.open_queue({.object_name = "SYSTEM.JMS.TEMPQ.MODEL", .dynamic_q_name = "PSGATE.*"},
                                                wire::open_options::input_exclusive));
  return PubSubClient(connection, std::move(settings), std::move(queue));
}

Status PubSubClient::publish(const std::string& topic, std::string_view text, PublishOptions options) {
  const codec::Coding coding{.ccsid = settings_.ccsid};
  const auto body = ccsid::convert_exactly(text, ccsid::utf8, coding.page());
  if (!body) return fail(Reason::not_converted, "the text is not UTF-8, or CCSID {} cannot hold it", settings_.ccsid);
  const codec::Payload payload{{std::string(codec::formats::string), coding}, *body};
  if (!settings_.dialect) return put(topic, payload, options);
  return run(publish_command(*settings_.dialect, topic, text, payload, options.retain), options.persistent);
}

Status PubSubClient::put(const std::string& topic, const codec::Payload& body, PublishOptions options) {
  if (topic_ && topic_->name != topic) PSGATE_CHECK(connection_->close(*std::exchange(topic_, std::nullopt)));
  if (!topic_) {
    PSGATE_TRY(topic_, connection_->open_topic(topic));
  }
  return connection_
      ->put(*topic_, {.next = body.label, .persistence = options.persistent ? 1 : 0}, body.data,
            options.retain ? wire::put_options::retain : 0)
      .map([](const codec::Md&) {});
}

Status PubSubClient::subscribe(const std::string& pattern) {
  if (!settings_.dialect) {
    return connection_->subscribe({.options = wire::sub_options::create, .object_string = {pattern}}, queue_)
        .map([](const Subscription&) {});
  }
  return run({.command = {.verb = codec::Verb::reg_sub, .topics = {pattern}}}, false);
}

Result<Publication> PubSubClient::receive(std::int32_t wait_ms) {
  Publication publication;
  const std::int32_t options =
      wire::get_options::wait | (settings_.dialect ? 0 : wire::get_options::properties_force_rfh2);
  PSGATE_TRY(publication.message, connection_->get(queue_, {.options = options, .wait_interval_ms = wait_ms}));
  if (!settings_.dialect) {
    const codec::CommandMessage bare = codec::bare_publication(publication.message.payload());
    publication.topics = topics_in(bare.folders);
    PSGATE_TRY(publication.text, codec::plain_body(bare));
    return publication;
  }
  const auto decoded = codec::decode_command(publication.message.payload());
  if (!decoded) return tl::make_unexpected(decoded.error().error);
  publication.topics = decoded->command.topics;
  publication.dialect = decoded->dialect;
  PSGATE_TRY(publication.text, codec::plain_body(*decoded));
  return publication;
}

Status PubSubClient::run(codec::CommandMessage message, bool persistent) {
  const codec::Verb verb = message.command.verb;
  message.dialect = *settings_.dialect;
  message.command.wildcards = wildcards_of(message.dialect);
  message.command.stream = settings_.stream;
  PSGATE_TRY(const codec::Spliced encoded, codec::encode_command(std::move(message), {.ccsid = settings_.ccsid}));
  const codec::Md md{.msg_type = codec::msg_types::request,
                     .next = encoded.label,
                     .persistence = persistent ? 1 : 0,
                     .reply_to_q = queue_.name};
  const std::string queue = verb == codec::Verb::publish ? settings_.stream.value_or(default_stream) : control_queue;
  PSGATE_TRY(const codec::Md sent, connection_->put1(queue, md, encoded.joined()));

  auto reply = connection_->get(queue_, {.options = wire::get_options::wait, .wait_interval_ms = response_wait_ms},
                                {.correl_id = sent.msg_id});
  if (!reply && reply.error().reason == Reason::no_msg_available) {
    return fail(Reason::no_msg_available, "the command is on {}, but nothing answers it; check PSMODE", queue);
  }
  PSGATE_CHECK(reply);
  PSGATE_TRY(const codec::Response response, codec::decode_response(reply->payload()));
  if (response.completion != codec::Completion::failed) return {};
  return fail(response.reason(), "the broker refused {}; the gateway's log says why", codec::word_of(verb));
}

}  // namespace psgate::gateway::client
