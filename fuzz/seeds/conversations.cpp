// The queues that these use are defined in fuzz/channel_fuzzer.cpp. Handles count from 1.
#include "codec/channel/handshake.hpp"
#include "codec/channel/sharing.hpp"
#include "codec/channel/spi.hpp"
#include "codec/channel/xa.hpp"
#include "codec/writer.hpp"
#include "fuzz/seeds/seeds.hpp"

namespace psgate::fuzz::seeds {
namespace {

using namespace codec;
using namespace codec::channel;

constexpr std::int32_t in_and_out = open_options::input_shared | open_options::output;

class Script {
 public:
  explicit Script(Coding coding = java) : coding_(coding) {}

  // For the steps from here on.
  Script& with(std::uint8_t flags) { return flags_ = flags, *this; }
  Script& step(Step::Action action, std::uint8_t argument = 0, ByteView data = {}) {
    return input += write_step({action, flags_, argument, data}), *this;
  }
  Script& connect() { return step(Step::Action::connect, static_cast<std::uint8_t>(selector_of(coding_))); }

  Script& segment(SegmentType type, ByteView body, std::uint8_t flags = segment_flags::whole) {
    Bytes stream;
    write_segments(stream, {type, flags, coding_}, {body}, 200);
    return step(Step::Action::bytes, 50, stream);
  }
  template <class Call>
  Script& call(const Call& call, Handle handle = 0, ByteView rest = {}) {
    return step(Step::Action::call, static_cast<std::uint8_t>(Call::type),
                encode(ApiHeader{.handle = handle}, call).append(rest));
  }

  Script& signal(SegmentType type, const auto& structure) {
    return step(Step::Action::call, static_cast<std::uint8_t>(type), encode(structure));
  }

  Script& xa(SegmentType verb, const std::string& branch, std::uint32_t flags = xa_flags::none) {
    return step(Step::Action::call, static_cast<std::uint8_t>(verb),
                encode(XaHeader{.flags = flags}, Xid{1, "global", branch}));
  }

  Script& open(std::string name, std::int32_t options, std::int32_t type = object_types::queue) {
    return call(OpenCall{.od = {.object_type = type, .object_name = std::move(name)}, .options = options});
  }
  Script& put(Handle handle, const Message& message, Md md = {.version = 1}, std::int32_t options = 0) {
    return call(put_call(message, std::move(md), options), handle, message.data);
  }
  Script& put1(std::string queue, const Message& message, Md md = {.version = 1}) {
    return call(Put1Call{.od = {.object_name = std::move(queue)}, .put = put_call(message, std::move(md), 0)}, 0,
                message.data);
  }
  Script& get(Handle handle, std::int32_t options = 0, std::int32_t length = 4096, std::int32_t version = 2) {
    return call(GetCall{.md = {.version = std::min(version, 2), .next = {"", intel}},
                        .gmo = {.version = version, .options = options, .wait_interval_ms = 900'000},
                        .length = length},
                handle);
  }

  [[nodiscard]] Bytes encode(const auto&... structures) const { return (write(structures, coding_).value() + ...); }
  [[nodiscard]] Bytes integers(std::initializer_list<std::int32_t> values) const {
    Writer writer(coding_);
    for (const std::int32_t value : values) writer.integer("Value", value);
    return writer.finish().value();
  }

  Bytes input;

 private:
  static PutCall put_call(const Message& message, Md md, std::int32_t options) {
    md.next = message.label;
    return {.md = std::move(md), .pmo = {.options = options}, .length = static_cast<std::int32_t>(message.data.size())};
  }

  Coding coding_;
  std::uint8_t flags_ = 0;
};

Bytes handshake(Coding coding) {
  Script script(coding);
  const InitialData offer{
      .fap_level = 17,
      .capabilities1 = capabilities1::conversion | capabilities1::split_messages | capabilities1::mqi_request,
      .channel = "SYSTEM.DEF.SVRCONN",
      .ccsid = 1200};
  const Credentials credentials{.user_length = 3, .password_length = 2};
  return script.segment(SegmentType::initial_data, script.encode(offer))
      .segment(SegmentType::user_id, script.encode(UserId{.user = "bob"}))
      .segment(SegmentType::credentials, script.encode(credentials) + encode_text("bobpw", coding).value())
      .segment(SegmentType::connect, script.encode(ApiHeader(), ConnectCall{.q_mgr = "QM1"}))
      .segment(SegmentType::heartbeat, {}, segment_flags::confirm_request)
      .call(DisconnectCall())
      .segment(SegmentType::status, script.encode(ChannelStatus()), segment_flags::close_channel)
      .input;
}

Bytes attributes() {
  Script script(intel);
  return script.connect()
      .open("Q", open_options::inquire | open_options::set)
      .call(InquireCall{{}, 3, 2, 48}, 1, script.integers({mqia_current_q_depth, mqca_q_name, mqia_q_type}))
      .call(SetCall{{}, 2, 1, 64}, 1, script.integers({mqia_inhibit_put, mqca_trigger_data, 1}) + Bytes(64, 'x'))
      .open("", open_options::inquire, object_types::queue_manager)
      .call(InquireCall{{}, 2, 1, 48}, 2, script.integers({mqca_q_mgr_name, mqia_command_level}))
      .open("SYSTEM.QPUBSUB.QUEUE.NAMELIST", open_options::inquire, object_types::namelist)
      .call(InquireCall{{}, 2, 1, 96}, 3, script.integers({mqia_name_count, mqca_names}))
      .open("P", open_options::inquire, object_types::process)
      .call(CloseCall(), 4)
      .input;
}

Bytes spi() {
  Script script;
  const Md md{.version = 1, .msg_id = {1}};
  return script.connect()
      .open("Q", in_and_out)
      .call(SpiCall{.verb = SpiVerb::query}, 0, script.encode(SpiBlock{"SPQU"}, SpiBlock{"SPQI"}))
      .call(SpiCall{.verb = SpiVerb::put}, 1,
            script.encode(SpiPutInOut{{"SPPU"}, md}, SpiPutInput{{"SPPI"}, SpiPutInput::deferred, 4}) + "data")
      .call(SpiCall{.verb = SpiVerb::activate}, 0,
            script.encode(SpiBlock{"SPAU"}, SpiActivateInput{{"SPAI"}, SpiActivateInput::activate, "Q", "", md.msg_id}))
      .call(SpiCall{.verb = SpiVerb::get}, 1,
            script.encode(SpiGetInOut{{"SPGU"}, md}, SpiGetInput{{"SPGI"}, 1, 0, 100}))
      .input;
}

void add_mqi(Files& files) {
  namespace get = get_options;
  const Message body = text(java);
  files["channel/syncpoint"] = Script()
                                   .connect()
                                   .open("Q", in_and_out)
                                   .put(1, body, {}, put_options::syncpoint)
                                   .call(CommitCall())
                                   .get(1, get::syncpoint)
                                   .call(BackOutCall())
                                   .get(1, get::syncpoint)
                                   .input;
  files["channel/browse"] = Script(mainframe)
                                .connect()
                                .open("Q", in_and_out | open_options::browse)
                                .put(1, with_folders(java))
                                .get(1, get::browse_first | get::lock, 10, 3)
                                .get(1, get::msg_under_cursor | get::convert | get::accept_truncated_msg, 300, 4)
                                .input;
  files["channel/wait"] = Script()
                              .connect()
                              .open("Q", in_and_out)
                              .get(1, get::wait)
                              .step(Step::Action::advance, 60)
                              .with(Step::second)
                              .connect()
                              .put1("Q", body)
                              .input;
  files["channel/crash"] = Script()
                               .connect()
                               .open("Q", in_and_out)
                               .put(1, body)
                               .with(Step::no_sync)
                               .get(1)
                               .step(Step::Action::crash)
                               .with(0)
                               .connect()
                               .open("Q", in_and_out)
                               .get(1)
                               .input;

  const auto piece = [](std::int32_t flags) { return Md{.grouping = {.msg_flags = flags}}; };
  files["channel/segments"] =
      Script()
          .connect()
          .open("Q", in_and_out)
          .put(1, body, piece(msg_flags::in_group | msg_flags::segment), put_options::logical_order)
          .put(1, body, piece(msg_flags::last_in_group | msg_flags::last_segment), put_options::logical_order)
          .get(1, get::logical_order | get::complete_msg | get::all_msgs_available)
          .input;

  const Od model{.version = 3, .object_name = "MODEL", .dynamic_q_name = "D.*"};
  files["channel/dynamic"] = Script()
                                 .connect()
                                 .call(OpenCall{.od = model, .options = in_and_out})
                                 .call(PutCall{.md = {.persistence = mqper_persistent}, .pmo = {.version = 3}}, 1)
                                 .call(CloseCall{.options = close_options::delete_purge}, 1)
                                 .open("SYSTEM.DEFAULT.MODEL.QUEUE", in_and_out)
                                 .put(2, body)
                                 .step(Step::Action::disconnect)
                                 .input;

  const Md reported{.version = 1,
                    .report = report_options::coa | report_options::cod | 7 * report_options::expiration,
                    .expiry = 50,
                    .reply_to_q = "REPLY"};
  files["channel/reports"] = Script()
                                 .connect()
                                 .open("REPLY", in_and_out)
                                 .put1("TINY", body, reported)
                                 .put1("Q", body, reported)
                                 .step(Step::Action::advance, 10)
                                 .get(1, get::convert)
                                 .input;
  files["channel/routes"] = Script()
                                .connect()
                                .put1("REMOTE", body, piece(msg_flags::last_in_group))
                                .put1("TOPIC", with_folders(java))
                                .open("Q", in_and_out)
                                .get(1, get::properties_force_rfh2)
                                .input;
}

void add_pubsub(Files& files) {
  const Md request{
      .version = 1, .msg_type = msg_types::request, .persistence = mqper_persistent, .reply_to_q = "REPLY"};
  for (const auto& [name, dialect, coding] : dialects) {
    Script script(coding);
    script.connect()
        .open("SYSTEM.BROKER.CONTROL.QUEUE", open_options::output)
        .open("SYSTEM.BROKER.DEFAULT.STREAM", open_options::output)
        .open("SUB", in_and_out);
    for (const auto& [verb, message] : commands(dialect, coding)) {
      script.put(verb == Verb::publish || verb == Verb::delete_pub ? 2 : 1, message, request);
    }
    files[fmt::format("channel/commands-{}", name)] = script.get(3, get_options::convert).input;
  }
  files["channel/dead-letter"] =
      Script()
          .connect()
          .put1("SYSTEM.BROKER.DEFAULT.STREAM", text(java),
                {.report = report_options::exception, .persistence = mqper_persistent, .reply_to_q = "REPLY"})
          .input;
}

void add_v7(Files& files) {
  using namespace sub_options;
  using Request = RequestMessages;
  using Code = Notification::Code;
  const Message body = with_folders(java);
  const Od topic{.version = 4,
                 .object_type = object_types::topic,
                 .object_name = "T",
                 .object_string = {"c"},
                 .res_object_string = {"", 9}};
  const Sd named{.options = create | alter | durable | managed,
                 .object_string = {"a/#"},
                 .sub_name = {"N"},
                 .selection_string = {"n > 0"}};
  const auto shared = [] { return Script().with(Step::shared).connect(); };
  files["channel/subscribe"] =
      shared()
          .call(SubscribeCall{.sd = named})
          .call(OpenCall{.od = topic, .options = open_options::output, .fopa = Fopa()})
          .put(3, body, {}, put_options::retain | put_options::async_response)
          .call(StatCall())
          .call(SubRequestCall(), 2)
          .call(CloseCall(), 2)
          .call(SubscribeCall{.sd = {.options = resume, .object_string = {"", 99}, .sub_name = {"N"}}})
          .call(CloseCall{.options = close_options::remove_sub}, 5)
          .get(1)
          .input;
  files["channel/listen"] =
      shared()
          .open("Q", in_and_out)
          .signal(SegmentType::notification, Notification{1, Code::consumer_state, Notification::listening})
          .signal(SegmentType::notification,
                  Notification{.code = Code::connection_state, .value = Notification::started})
          .signal(SegmentType::request_messages, Request{.handle = 1,
                                                         .options = get_options::syncpoint,
                                                         .flags = Request::client_is_idle | Request::new_selection})
          .signal(SegmentType::socket_action, SocketAction{3, SocketAction::Kind::start})
          .with(Step::other_conversation)
          .call(ConnectCall())
          .put1("Q", body)
          .with(Step::confirm)
          .signal(SegmentType::notification, Notification{.code = Code::connection_state})
          .call(BackOutCall())
          .signal(SegmentType::request_messages,
                  Request{.handle = 1,
                          .bytes_consumed = 1,
                          .max_length = 10,
                          .flags = Request::getter_waits | Request::last_try | Request::new_selection,
                          .messages_received = 1,
                          .selection = {.match_options = match_options::correl_id | match_options::msg_token}})
          .signal(SegmentType::socket_action, SocketAction{3, SocketAction::Kind::end})
          .input;
  Script jms = shared();
  const Od selecting{.version = 4, .object_name = "Q", .selection_string = {"n = 1"}};
  files["channel/spi-v7"] =
      jms.call(SpiCall{.verb = SpiVerb::open}, 0,
               jms.encode(
                   SpiBlock{"SPOU"},
                   SpiOpenBlock{{"SPOI"}, in_and_out | open_options::browse | open_options::co_op, 3, {}, selecting}))
          .put(1, body)
          .get(1, get_options::browse_first | get_options::mark_browse_co_op | get_options::unmarked_browse_msg)
          .call(SpiCall{.verb = SpiVerb::subscribe}, 0,
                jms.encode(SpiBlock{"SPBU"}, SpiSubscribeBlock{{"SPBI"}, 0, {.options = Lsd::join_shared}, named}))
          .call(
              SpiCall{.verb = SpiVerb::subscribe}, 0,
              jms.encode(SpiBlock{"SPBU"},
                         SpiSubscribeBlock{{"SPBI"}, 0, {.options = Lsd::by_sub_id}, {.options = sub_options::resume}}))
          .call(SpiCall{.verb = SpiVerb::reserve})
          .call(SpiCall{.verb = SpiVerb::notify}, 0, jms.encode(SpiBlock{"SPNU"}, SpiNotifyInput{{"SPNI"}}))
          .input;
}

void add_xa(Files& files) {
  using enum SegmentType;
  const Message body{{"MQSTR"}, "body"};
  const auto working = [&](const std::string& branch) {
    Script script;
    script.connect().xa(xa_open, "").open("Q", in_and_out).open("TOPIC", open_options::output).put(1, body);
    script.xa(xa_start, branch).get(1, get_options::syncpoint).put(1, body, {.version = 1}, put_options::syncpoint);
    return script.put(2, body, {.version = 1, .persistence = 1}, put_options::syncpoint | put_options::retain);
  };
  Script recovering = working("a");
  recovering.xa(xa_end, "a", xa_flags::success).xa(xa_prepare, "a").step(Step::Action::crash).connect();
  files["channel/xa-recovery"] =
      recovering
          .step(Step::Action::call, static_cast<std::uint8_t>(xa_recover),
                recovering.encode(XaHeader{.flags = xa_flags::start_scan}) + recovering.integers({15}))
          .xa(xa_commit, "a")
          .xa(xa_forget, "a")
          .xa(xa_close, "")
          .input;
  files["channel/xa-in-doubt"] = working("a").xa(xa_end, "a", xa_flags::success).xa(xa_prepare, "a").input;
  files["channel/xa-states"] = working("a")
                                   .xa(xa_end, "a", xa_flags::suspend)
                                   .xa(xa_start, "b")
                                   .xa(xa_end, "b", xa_flags::fail)
                                   .xa(xa_rollback, "b")
                                   .xa(xa_start, "a", xa_flags::resume)
                                   .xa(xa_end, "a", xa_flags::success)
                                   .xa(xa_start, "a", xa_flags::join)
                                   .call(CommitCall())
                                   .xa(xa_end, "a", xa_flags::success)
                                   .xa(xa_commit, "a", xa_flags::one_phase)
                                   .call(DisconnectCall())
                                   .input;
}

}  // namespace

void add_conversations(Files& files) {
  files["channel/handshake-ascii"] = handshake(intel);
  files["channel/handshake-ebcdic"] = handshake(mainframe);
  files["channel/attributes"] = attributes();
  files["channel/spi"] = spi();
  add_mqi(files);
  add_pubsub(files);
  add_v7(files);
  add_xa(files);
}

}  // namespace psgate::fuzz::seeds
