#include "tests/peers/client.hpp"

#include "codec/pubsub/command_message.hpp"
#include "codec/pubsub/response.hpp"

namespace psgate::tests {

Request<wire::PutCall> put_request(const Queue& queue, const codec::Md& md, codec::ByteView data,
                                   std::int32_t options) {
  return {
      queue.handle, {.md = md, .pmo = {.options = options}, .length = static_cast<std::int32_t>(data.size())}, data};
}

Request<wire::GetCall> get_request(const Queue& queue, const wire::Gmo& gmo, const codec::Md& wanted) {
  return {queue.handle, {.md = wanted, .gmo = gmo, .length = std::numeric_limits<std::int32_t>::max()}};
}

Request<wire::PutCall> publish_request(const Queue& stream, const std::string& topic, codec::Md md,
                                       codec::ByteView body, std::int32_t options) {
  const codec::Spliced command = must(codec::encode_command({.command = {.topics = {topic}}, .body = {{}, body}}, {}));
  md.next = command.label;
  return put_request(stream, md, command.joined(), options);
}

codec::Result<Client> Client::connect(std::uint16_t port, Socket::Buffers buffers) {
  PSGATE_TRY(auto transport, Socket::open(port, buffers));
  Socket& socket = *transport;
  PSGATE_TRY(auto connection, Connection::open(std::move(transport), {}));
  return Client(socket, std::move(connection));
}

Queue Client::open(const std::string& queue, std::int32_t options) {
  return must(connection_->open_queue({.object_name = queue}, options));
}

const Queue& Client::temporary_queue() {
  if (!temporary_queue_) temporary_queue_ = open("SYSTEM.JMS.TEMPQ.MODEL");
  return *temporary_queue_;
}

std::size_t Client::depth_of(const std::string& queue) {
  constexpr std::int32_t current_q_depth = 3;
  const Queue opened = open(queue, wire::open_options::inquire);
  codec::Writer selectors({});
  selectors.integer("Selectors", current_q_depth);
  const auto reply = run(Request(opened.handle, wire::InquireCall{.selector_count = 1, .integer_count = 1},
                                 must(std::move(selectors).finish())));
  must(connection_->close(opened));

  codec::Reader reader(reply.data, {});
  std::int32_t selector = 0, depth = 0;
  reader.integer("Selectors", selector);
  reader.integer("IntAttrs", depth);
  must(reader.status());
  return static_cast<std::size_t>(depth);
}

void Client::command(codec::Verb verb, const Subscription& subscription) {
  codec::Command command{.verb = verb, .topics = {subscription.topic}, .q_name = subscription.queue};
  if (verb == codec::Verb::reg_sub) command.reg_options = subscription.options;
  if (subscription.correl_id) command.reg_options |= codec::reg_options::correl_as_id;
  const codec::Spliced encoded = must(codec::encode_command({.command = std::move(command)}, {}));
  const codec::Md md{.msg_type = codec::msg_types::request,
                     .next = encoded.label,
                     .persistence = mqper_not_persistent,
                     .correl_id = subscription.correl_id.value_or(codec::Id()),
                     .reply_to_q = temporary_queue().name};
  const codec::Md sent = must(connection_->put1("SYSTEM.BROKER.CONTROL.QUEUE", md, encoded.joined()));
  const auto reply = must(connection_->get(temporary_queue(), waiting(), {.correl_id = sent.msg_id}));
  const codec::Response response = must(codec::decode_response(reply.payload()));
  if (response.problem) {
    throw std::runtime_error(fmt::format("a command on {} got {}", subscription.topic, describe(response.reason())));
  }
}

wire::Reassembler::Whole Client::next_reply(wire::SegmentType call) {
  constexpr std::size_t any_size = std::numeric_limits<std::int32_t>::max();
  for (wire::Reassembler reassembler;;) {
    const auto segment = must(wire::read_segment(codec::ByteView(input_).substr(input_used_), any_size));
    if (!segment) {
      input_.erase(0, std::exchange(input_used_, 0));
      input_ += must(socket_->receive());
      continue;
    }
    input_used_ += segment->size();
    if (segment->header.type != wire::reply_to(call)) {
      throw std::runtime_error(fmt::format("a segment of type {:#04x} came in place of a reply",
                                           static_cast<unsigned>(segment->header.type)));
    }
    if (auto whole = must(reassembler.add(*segment, any_size))) return std::move(*whole);
  }
}

}  // namespace psgate::tests
