#include "tests/crash/messages.hpp"

#include <cstring>

#include "codec/pubsub/response.hpp"
#include "tests/crash/dice.hpp"
#include "tests/support/mq_constants.hpp"

namespace psgate::tests::crash {
namespace {

using codec::Dialect;
using codec::fail;
using codec::Reason;

constexpr std::string_view marker = "[crash test]";
constexpr std::size_t largest_filling = 70'000;  // Three channel segments, and many of the store's pages.
const codec::Label text_label{.format = std::string(codec::formats::string)};

codec::Id msg_id_of(MessageId id) {
  codec::Id msg_id{};
  std::memcpy(msg_id.data(), &id, sizeof id);
  msg_id.back() = 1;  // All zeros would ask for a new MsgId.
  return msg_id;
}

MessageId id_in(codec::ByteView msg_id) {
  MessageId id;
  msg_id.copy(reinterpret_cast<char*>(&id), sizeof id);
  return id;
}

std::string body_of(MessageId id) {
  static const std::string letters = [] {
    std::string text(2 * largest_filling, ' ');
    Dice dice(0);
    for (char& letter : text) letter = static_cast<char>(dice.between('a', 'z'));
    return text;
  }();
  Dice dice(std::uint64_t{id.source} << 32 | id.serial);
  const std::size_t size = dice.one_in(25)  ? dice.between(33'000, largest_filling)
                           : dice.one_in(4) ? dice.between(0, 6'000)
                                            : dice.between(0, 300);
  return fmt::format("{}{}{}.", marker, codec::to_hex(codec::view_of(msg_id_of(id))),
                     std::string_view(letters).substr(dice.between(0, largest_filling), size));
}

Message command(MessageId id, codec::CommandMessage message, std::string_view reply_to) {
  const codec::Spliced encoded = codec::encode_command(std::move(message), {}).value();
  return {.md = {.msg_type = reply_to.empty() ? codec::msg_types::datagram : codec::msg_types::request,
                 .next = encoded.label,
                 .persistence = mqper_persistent,
                 .msg_id = msg_id_of(id),  // It comes back as the response's CorrelId.
                 .reply_to_q = std::string(reply_to)},
          .data = encoded.joined()};
}

// The headers before a body depend on both ends' dialects, and are other tests' business.
codec::Result<MessageId> identify_body(codec::ByteView data) {
  const std::size_t start = data.find(marker);
  if (start == codec::ByteView::npos) return fail(Reason::unexpected_error, "a message has lost its body");
  data.remove_prefix(start);
  const MessageId id = id_in(codec::from_hex(data.substr(marker.size(), 2 * sizeof(MessageId))).value_or(""));
  const std::string body = body_of(id);
  if (data.starts_with(body) && data.size() <= codec::padded_to_word(body.size())) return id;
  return fail(Reason::unexpected_error, "the body of message {}.{} is damaged", id.source, id.serial);
}

}  // namespace

Message non_persistent_message(MessageId id) {
  return {.md = {.next = text_label, .persistence = mqper_not_persistent}, .data = body_of(id)};
}

Message plain_message(MessageId id) {
  return {.md = {.next = text_label, .persistence = mqper_persistent}, .data = body_of(id)};
}

Message publication(MessageId id, Dialect dialect, std::string_view topic, std::string_view reply_to) {
  const std::string body = body_of(id);
  codec::CommandMessage publish{.dialect = dialect, .command = {.topics = {std::string(topic)}}};
  if (dialect != Dialect::rfh2) publish.command.pub_options = codec::pub_options::no_registration;
  if (dialect == Dialect::pcf) {
    publish.command.data = {body};
  } else {
    publish.body = {text_label, body};
  }
  return command(id, std::move(publish), reply_to);
}

Message registration(MessageId id, Dialect dialect, std::string_view pattern, std::string_view queue,
                     std::string_view reply_to) {
  const auto wildcards = dialect == Dialect::rfh2 ? codec::Wildcards::levels : codec::Wildcards::characters;
  return command(id,
                 {.dialect = dialect,
                  .command = {.verb = codec::Verb::reg_sub,
                              .topics = {std::string(pattern)},
                              .wildcards = wildcards,
                              .q_name = std::string(queue)}},
                 reply_to);
}

codec::Result<MessageId> identify(const Message& message) {
  if (message.md.msg_type != codec::msg_types::reply) return identify_body(message.data);
  const MessageId id = id_in(codec::view_of(message.md.correl_id));
  PSGATE_TRY(const codec::Response response, codec::decode_response(message.payload()));
  if (response.completion == codec::Completion::ok) return id;
  return fail(response.reason(), "the broker refused command {}.{}", id.source, id.serial);
}

}  // namespace psgate::tests::crash
