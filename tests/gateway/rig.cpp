#include "tests/gateway/rig.hpp"

#include "codec/chain.hpp"
#include "gateway/admin/script.hpp"
#include "gateway/runtime/log.hpp"

namespace psgate::gateway {

// While its client waits, time passes.
class Rig::Pipe final : public client::Transport {
 public:
  Pipe(Rig& rig, const Origin& origin) : rig_(rig), channel_(rig.channels(), {origin.address}, [] {}) {
    if (origin.tls) channel_.secure(*origin.tls);
  }

  Status send(codec::ByteView bytes) override {
    channel_.receive(bytes);
    return {};
  }

  Result<codec::ByteView> receive() override {
    for (int waited = 0; waited < 1000; ++waited, rig_.clock.advance(100ms)) {
      rig_.settle();
      received_ = channel_.take_output();
      channel_.resume();
      if (!received_.empty()) return received_;
      if (channel_.ended()) break;
    }
    return fail(Reason::connection_broken, "the gateway does not answer");
  }

 private:
  Rig& rig_;
  Channel channel_;
  codec::Bytes received_;
};

Rig::Rig() {
  log::set_level(log::Level::error);
  start();
}

void Rig::start() {
  scheduler_.emplace(clock, [] {});
  storage_.emplace(store);
  queue_manager_.emplace(*scheduler_, store, storage_->with(body_memory), "QM1", limits);
  settle();
}

void Rig::define(std::string_view mqsc) {
  for (const auto& fault : admin::run_script(administration(), mqsc).faults)
    ADD_FAILURE() << fault.place.line << ": " << fault.text;
  settle();
}

void Rig::settle() {
  while (scheduler_->run().value_or(broker::SteadyTime::max()) <= clock.steady() || storage_->do_all_but_sync() ||
         storage_->journal.sync_one()) {
  }
}

void Rig::advance(broker::Duration time) {
  for (; time > 0ms; time -= 100ms) {
    clock.advance(std::min(time, broker::Duration(100)));
    settle();
  }
}

void Rig::crash_and_restart() {
  app_ = nullptr;
  consoles_.clear();
  connections_.clear();
  queue_manager_.reset();
  start();
}

Result<client::Connection*> Rig::try_connect(client::Options options, const Origin& origin) {
  PSGATE_TRY(auto connection, client::Connection::open(std::make_unique<Pipe>(*this, origin), std::move(options)));
  return connections_.emplace_back(std::move(connection)).get();
}

client::Connection& Rig::connect(client::Options options) { return *try_connect(std::move(options)).value(); }

std::string Rig::mqsc(std::string_view command, client::Connection* by) {
  client::Connection& connection = by != nullptr ? *by : app();
  if (!consoles_.contains(&connection)) consoles_.emplace(&connection, client::AdminClient::open(connection).value());
  std::string text;
  const auto refusal =
      consoles_.at(&connection).run(command, false, [&](std::string_view lines) { text.append(lines) += '\n'; });
  return text + refusal.value().value_or(Error()).detail;
}

void Rig::drop(const client::Connection& connection) {
  consoles_.erase(&connection);
  connections_.remove_if([&](const auto& owned) { return owned.get() == &connection; });
  settle();
}

client::Connection& Rig::app() {
  if (app_ == nullptr) app_ = &connect({.user = "alice"});
  return *app_;
}

Reason Rig::put(const std::string& queue, const codec::Message& message, Md md, std::int32_t options) {
  md.next = message.label;
  return reason_of(app().put1(queue, md, message.data, options));
}

Reason Rig::put(const std::string& queue, std::string_view text, const Md& md, std::int32_t options) {
  return put(queue, built::text(codec::java, text), md, options);
}

std::vector<Message> Rig::drain(const std::string& queue, std::int32_t options) {
  const client::Queue open = app().open_queue({.object_name = queue}, wire::open_options::input_shared).value();
  std::vector<Message> messages;
  Result<Message> next;
  while ((next = app().get(open, {.options = options}))) messages.push_back(std::move(*next));
  EXPECT_EQ(reason_of(next), Reason::no_msg_available);
  EXPECT_TRUE(app().close(open));
  return messages;
}

Message Rig::only(const std::string& queue, std::int32_t options) {
  std::vector<Message> messages = drain(queue, options);
  EXPECT_EQ(messages.size(), 1U) << "on " << queue;
  return messages.empty() ? Message() : std::move(messages.front());
}

Texts Rig::bodies(const std::string& queue) {
  Texts texts;
  for (const Message& message : drain(queue)) texts.emplace_back(codec::read_chain(message.payload()).body.data);
  return texts;
}

std::vector<Reason> Rig::dead_letter_reasons() {
  std::vector<Reason> reasons;
  for (const Message& message : drain(dead_letters)) {
    reasons.push_back(std::get<codec::Dlh>(codec::read_chain(message.payload()).links.at(0).header).cause);
  }
  return reasons;
}

CommandRig::CommandRig() { define("DEFINE QLOCAL(REPLY)\nDEFINE QLOCAL(SUB)\nDEFINE QLOCAL(OTHER)"); }

codec::Message CommandRig::encode(Command command, Dialect dialect, std::string_view body) {
  command.wildcards = dialect == Dialect::rfh2 ? codec::Wildcards::levels : codec::Wildcards::characters;
  const codec::Label label{body.empty() ? "" : "MQSTR"};
  return codec::owned(
      codec::encode_command({.dialect = dialect, .command = std::move(command), .body = {label, body}}, {}));
}

Md CommandRig::request(Md md) {
  md.msg_type = codec::msg_types::request;
  if (md.reply_to_q.empty()) md.reply_to_q = "REPLY";
  return md;
}

Message CommandRig::exchange(const std::string& queue, const codec::Message& message, const Md& md) {
  Md sent = request(md);
  sent.next = message.label;
  EXPECT_EQ(reason_of((sender != nullptr ? *sender : app()).put1(queue, sent, message.data)), Reason::none);
  return only("REPLY");
}

codec::Response CommandRig::respond(const Command& command, const Md& md) {
  const bool carries_data = command.verb == Verb::publish || command.verb == Verb::delete_pub;
  const Message response =
      exchange(carries_data ? command.stream.value_or(default_stream) : control_queue, encode(command, GetParam()), md);
  EXPECT_EQ(codec::dialect_of(response.md.next.format), GetParam());
  return codec::decode_response(response.payload()).value();
}

Command CommandRig::reg(std::string topic, std::int32_t options) {
  return {.verb = Verb::reg_sub, .topics = {std::move(topic)}, .reg_options = options, .q_name = "SUB"};
}

Command CommandRig::dereg(std::string topic, std::int32_t options) {
  Command command{.verb = Verb::dereg_sub, .reg_options = options, .q_name = "SUB"};
  if (!topic.empty()) command.topics = {std::move(topic)};
  return command;
}

Reason CommandRig::publish(std::string topic, std::int32_t options, const Md& md) {
  return run({.topics = {std::move(topic)}, .pub_options = options}, md);
}

Texts CommandRig::topics(const std::string& queue) {
  Texts all;
  for (const Message& message : drain(queue)) {
    all.push_back(fmt::to_string(fmt::join(codec::decode_command(message.payload()).value().command.topics, ",")));
  }
  return all;
}

}  // namespace psgate::gateway
