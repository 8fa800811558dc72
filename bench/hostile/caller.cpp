#include "bench/hostile/caller.hpp"

#include <fmt/format.h>

#include "codec/pubsub/response.hpp"
#include "gateway/client/admin_client.hpp"

namespace psgate::bench::hostile {
namespace {

namespace client = gateway::client;

class CountedSocket final : public client::Transport {
 public:
  CountedSocket(std::unique_ptr<tests::Socket> socket, std::atomic<std::size_t>& sent)
      : socket_(std::move(socket)), sent_(sent) {}

  Status send(codec::ByteView bytes) override {
    const auto first = wire::read_segment(bytes, SIZE_MAX).value_or(std::nullopt);
    if (!first || first->header.type != wire::SegmentType::get) sent_ += bytes.size();
    return socket_->send(bytes);
  }
  Result<codec::ByteView> receive() override { return socket_->receive(); }

 private:
  std::unique_ptr<tests::Socket> socket_;
  std::atomic<std::size_t>& sent_;
};

Message message_of(const codec::Spliced& spliced) {
  return {{.next = spliced.label, .persistence = mqper_not_persistent}, spliced.joined()};
}

}  // namespace

Message encoded(codec::CommandMessage command) {
  command.command.wildcards =
      command.dialect == codec::Dialect::rfh2 ? codec::Wildcards::levels : codec::Wildcards::characters;
  return message_of(must(codec::encode_command(std::move(command), {})));
}

Message with_folders(const std::vector<std::string>& folders) {
  std::vector<codec::FolderText> texts;
  texts.reserve(folders.size());
  for (const std::string& folder : folders) texts.push_back({folder});
  return message_of(must(codec::prepend_folders(texts, {}, {})));
}

std::vector<std::string> numbered(std::string_view pattern, std::size_t count) {
  std::vector<std::string> all(count);
  for (std::size_t number = 0; number < count; ++number) all[number] = fmt::format(fmt::runtime(pattern), number);
  return all;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

Result<Caller> Caller::connect(std::uint16_t port, std::atomic<std::size_t>& sent, tests::Socket::Buffers buffers) {
  PSGATE_TRY(auto opened, tests::Socket::open(port, buffers));
  tests::Socket& socket = *opened;
  PSGATE_TRY(auto connection, tests::Connection::open(std::make_unique<CountedSocket>(std::move(opened), sent),
                                                      {.level = client::Level::v7}));
  return Caller(socket, std::move(connection));
}

Result<Queue> Caller::open(const std::string& queue, std::int32_t options, const std::string& selector) {
  return connection_->open_queue({.version = 4, .object_name = queue, .selection_string = {selector}}, options);
}

Status Caller::put(const std::string& queue, const Message& message) {
  return status_of(connection_->put1(queue, message.md, message.data));
}

Status Caller::fill(const Queue& queue, std::size_t count, const std::function<Message(std::size_t)>& message) {
  constexpr std::size_t puts_in_a_write = 64;
  for (std::size_t number = 0; number < count; ++number) {
    const auto [md, data] = message(number);
    const wire::PutCall call{.md = md,
                             .pmo = {.options = wire::put_options::async_response},
                             .length = static_cast<std::int32_t>(data.size())};
    PSGATE_CHECK(connection_->channel().post(queue.handle, call, data));
    if (number % puts_in_a_write == 0) connection_->pump([] { return true; });
  }
  PSGATE_TRY(const auto answer, connection_->call(0, wire::StatCall()));
  return answer.call.sts.failures == 0 ? Status() : codec::fail(answer.call.sts.reason_code, "a put failed");
}

Status Caller::retain(const std::string& topic, const Message& message, std::int32_t options) {
  const wire::Od od{.version = 4, .object_type = wire::object_types::topic, .object_string = {topic}};
  return status_of(connection_->put1(od, message.md, message.data, options | wire::put_options::retain));
}

Status Caller::drain(const Queue& queue, std::size_t expected, std::int32_t options) {
  for (std::size_t got = 0; got < expected; ++got) {
    PSGATE_TRY(const client::Message message, connection_->get(queue, tests::waiting(options)));
    if (message.warning != Reason::none) return codec::fail(message.warning, "MQGET gave a warning");
  }
  return {};
}

Result<client::Message> Caller::exchange(const std::string& queue, Message message) {
  if (!replies_) {
    PSGATE_TRY(replies_, open("SYSTEM.JMS.TEMPQ.MODEL"));
  }
  message.md.msg_type = codec::msg_types::request;
  message.md.reply_to_q = replies_->name;
  PSGATE_TRY(const codec::Md sent, connection_->put1(queue, message.md, message.data));
  return connection_->get(*replies_, tests::waiting(), {.correl_id = sent.msg_id});
}

Status Caller::command(const std::string& queue, Message message) {
  PSGATE_TRY(const client::Message reply, exchange(queue, std::move(message)));
  PSGATE_TRY(const codec::Response response, codec::decode_response(reply.payload()));
  return response.problem ? codec::fail(response.reason(), "the command failed") : Status();
}

Status Caller::command(codec::Command command, codec::Dialect dialect, codec::ByteView body) {
  const bool is_for_stream = command.verb == codec::Verb::publish || command.verb == codec::Verb::delete_pub;
  return this->command(is_for_stream ? tests::default_stream : "SYSTEM.BROKER.CONTROL.QUEUE",
                       encoded({.dialect = dialect, .command = std::move(command), .body = {{}, body}}));
}

Status Caller::mqsc(std::string_view command, std::size_t least_rows) {
  PSGATE_TRY(auto console, client::AdminClient::open(*connection_));
  std::size_t rows = 0;
  PSGATE_TRY(const auto refusal, console.run(command, false, [&](std::string_view) { ++rows; }));
  if (refusal) return tl::make_unexpected(*refusal);
  if (rows < least_rows) throw std::runtime_error(fmt::format("{} gave {} rows of {}", command, rows, least_rows));
  return {};
}

}  // namespace psgate::bench::hostile
