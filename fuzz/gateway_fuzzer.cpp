// A whole gateway, driven by the well-formed calls and commands of fuzz/plan.hpp, with crashes and restarts.
#include "codec/channel/spi.hpp"
#include "codec/pubsub/command_message.hpp"
#include "fuzz/application.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/plan.hpp"
#include "gateway/admin/script.hpp"
#include "tests/support/mq_constants.hpp"

namespace psgate::fuzz {
namespace {

namespace client = gateway::client;
namespace wire = codec::channel;
using codec::Bytes;
using codec::Md;

constexpr std::string_view objects = R"(
  DEFINE QLOCAL(Q) MAXDEPTH(8)
  DEFINE QLOCAL(SUB)
  DEFINE QLOCAL(REPLY)
  DEFINE QLOCAL(STREAM)
  DEFINE QLOCAL(WITNESS)
  DEFINE QLOCAL(TINY) MAXDEPTH(1) MAXMSGL(700) TRIGGER TRIGTYPE(EVERY) INITQ(REPLY) PROCESS(P)
  DEFINE QLOCAL(QM2) USAGE(XMITQ)
  DEFINE QREMOTE(REMOTE) RNAME(FAR) RQMNAME(QM2)
  DEFINE QALIAS(ALIAS) TARGET(Q)
  DEFINE QMODEL(MODEL) DEFTYPE(PERMDYN)
  DEFINE PROCESS(P) APPLICID(run)
  DEFINE TOPIC(T) TOPICSTR('a/b')
  DEFINE QALIAS(TOPIC) TARGET(T) TARGTYPE(TOPIC)
  DEFINE SUB(S) TOPICSTR('a/#') DEST(SUB)
)";

codec::Id id_in(const Move& move) { return {static_cast<std::uint8_t>(move[Number::id])}; }

// One connection. Whether its calls succeed does not matter.
class Application {
 public:
  Application(Connection connection, std::string& dynamic_queue)
      : connection_(std::move(connection)), dynamic_queue_(dynamic_queue) {}

  [[nodiscard]] bool is_broken() const { return !connection_->channel().status(); }
  [[nodiscard]] bool put_witness() {
    return connection_->put1("WITNESS", {.persistence = mqper_persistent}, "witness").has_value();
  }

  void call(const Move& move) {
    switch (move.action) {
      case Action::open:
        std::ignore = open(move, move.options(Number::open_option));
        return;
      case Action::close:
        return send(handle(move, wire::open_options::inquire),
                    wire::CloseCall{.options = move.options(Number::close_option)});
      case Action::put:
      case Action::put_deferred:
        return put(move);
      case Action::put1:
        return put1(move, queue_od(move), message(move));
      case Action::settle_deferred:
        return settle_deferred(move);
      case Action::get:
        return get(move);
      case Action::commit:
        return send(0, wire::CommitCall());
      case Action::back_out:
        return send(0, wire::BackOutCall());
      case Action::publish:
        return put1(move,
                    {.version = 4, .object_type = wire::object_types::topic, .object_string = {move[Name::topic]}},
                    message(move));
      case Action::subscribe:
        return subscribe(move);
      case Action::request_publications:
        return send(handle(move, wire::open_options::inquire), wire::SubRequestCall());
      case Action::command:
        return command(move);
      default:
        return send(0, wire::DisconnectCall());
    }
  }

 private:
  struct Message {
    Md md;
    Bytes data;
  };

  void send(wire::Handle handle, const auto& call, codec::ByteView data = {}) {
    std::ignore = connection_->call(handle, call, data);
  }

  static wire::Od queue_od(const Move& move) {
    return {.version = 4,
            .object_name = move[Name::queue],
            .object_q_mgr_name = move[Name::q_mgr],
            .selection_string = {move[Name::selector]}};
  }

  wire::Handle open(const Move& move, std::int32_t options) {
    const wire::Od od = queue_od(move);
    const auto opened = connection_->open_queue(od, options);
    if (!opened) return 0;
    if (opened->name != od.object_name) dynamic_queue_ = opened->name;
    return handles_.emplace_back(opened->handle);
  }

  wire::Handle handle(const Move& move, std::int32_t options_if_new) {
    const auto back = static_cast<std::size_t>(move[Number::handle]);
    if (back > 0 && back <= handles_.size()) return handles_[handles_.size() - back];
    return open(move, options_if_new | move.options(Number::open_option));
  }

  static Md descriptor(const Move& move) {
    return {.report = move.options(Number::report),
            .msg_type = move[Number::msg_type],
            .expiry = move[Number::expiry],
            .next = {std::string(codec::formats::string), {.ccsid = move[Number::ccsid]}},
            .priority = move[Number::priority],
            .persistence = move[Number::persistence],
            .msg_id = id_in(move),
            .correl_id = id_in(move),
            .reply_to_q = move[Name::reply_queue],
            .grouping = {id_in(move), move[Number::sequence], move[Number::offset], move.options(Number::msg_flags)}};
  }

  static Message message(const Move& move) {
    Message message{descriptor(move), move[Name::body]};
    const codec::Spliced body = codec::Spliced::of({message.md.next, message.data});
    codec::Result<codec::Spliced> whole = body;
    switch (static_cast<Wrapping>(move[Number::header])) {
      case Wrapping::none:
        break;
      case Wrapping::xqh:
        whole = {{{std::string(codec::Xqh::format)},
                  codec::write(codec::Xqh{1, "FAR", "QM2", message.md}, {}).value_or(""),
                  body.body}};
        message.md = {.persistence = message.md.persistence == 0 ? 0 : 1};
        break;
      case Wrapping::mde: {
        codec::Mde mde;
        mde.grouping = std::exchange(message.md.grouping, {});
        message.md.version = 1;
        whole = codec::prepend(mde, {}, body);
        break;
      }
      case Wrapping::dlh:
        whole = codec::prepend(codec::Dlh{.dest_q_name = "Q"}, {}, body);
        break;
      case Wrapping::rfh2:
        whole = codec::prepend_folders(std::array{codec::FolderText{"<usr><n dt='i4'>1</n><s>ab</s></usr>"}}, {}, body);
        break;
    }
    message.md.next = whole.value_or(body).label;
    return {message.md, whole.value_or(body).joined()};
  }

  static wire::PutCall put_call(const Move& move, const Message& message) {
    return {.md = message.md,
            .pmo = {.options = move.options(Number::put_option)},
            .length = static_cast<std::int32_t>(message.data.size())};
  }

  void put(const Move& move) {
    const Message made = message(move);
    const wire::PutCall call = put_call(move, made);
    const wire::Handle to = handle(move, wire::open_options::output);
    if (move.action == Action::put) return send(to, call, made.data);
    const auto in_out = codec::write(wire::SpiPutInOut{{"SPPU"}, call.md, call.pmo}, {});
    const auto input = codec::write(wire::SpiPutInput{{"SPPI"}, wire::SpiPutInput::deferred, call.length}, {});
    send(to, wire::SpiCall{.verb = wire::SpiVerb::put}, in_out.value() + input.value() + made.data);
  }

  void put1(const Move& move, const wire::Od& od, const Message& made) {
    send(-1, wire::Put1Call{.od = od, .put = put_call(move, made)}, made.data);
  }

  void settle_deferred(const Move& move) {
    using Input = wire::SpiActivateInput;
    const Input input{
        {"SPAI"}, move[Number::amount] == 0 ? Input::activate : Input::cancel, move[Name::queue], "", id_in(move)};
    send(0, wire::SpiCall{.verb = wire::SpiVerb::activate},
         codec::write(wire::SpiBlock{"SPAU"}, {}).value() + codec::write(input, {}).value());
  }

  void get(const Move& move) {
    const wire::GetCall call{
        .md = {.next = {"", {.ccsid = move[Number::ccsid]}}, .correl_id = id_in(move)},
        .gmo = {.version = 3, .options = move.options(Number::get_option), .wait_interval_ms = 250},
        .length = move[Number::amount] == 0 ? INT32_MAX : move[Number::amount]};
    const auto answer =
        connection_->call(handle(move, wire::open_options::input_shared | wire::open_options::browse), call);
    if (answer && answer->call.gmo.resolved_q_name.starts_with("SYSTEM.MANAGED"))
      dynamic_queue_ = answer->call.gmo.resolved_q_name;
  }

  // The queue's handle becomes the latest, and the subscription's the one before.
  void subscribe(const Move& move) {
    const wire::Sd sd{.options = move.options(Number::sub_option),
                      .sub_expiry = move[Number::expiry],
                      .object_string = {move[Name::topic]},
                      .sub_name = {move[Name::subscription]},
                      .sub_correl_id = id_in(move),
                      .selection_string = {move[Name::selector]}};
    const bool is_managed = (sd.options & wire::sub_options::managed) != 0;
    const auto made = connection_->subscribe(sd, {is_managed ? 0 : handle(move, wire::open_options::output)});
    if (made) handles_.insert(handles_.end(), {made->handle, made->queue.handle});
  }

  void command(const Move& move) {
    const auto dialect = static_cast<codec::Dialect>(move[Number::dialect]);
    const bool is_rfh2 = dialect == codec::Dialect::rfh2;
    codec::Command command{.verb = static_cast<codec::Verb>(move[Number::verb]),
                           .topics = move.all(Name::topic),
                           .wildcards = is_rfh2 ? codec::Wildcards::levels : codec::Wildcards::characters,
                           .reg_options = move.options(Number::reg_option),
                           .pub_options = move.options(Number::pub_option)};
    if (command.topics.empty() && !command.has(codec::reg_options::dereg_all)) command.topics = {move[Name::topic]};
    if (!move[Name::subscription].empty()) command.sub_name = move[Name::subscription];
    if (!move[Name::selector].empty()) command.filter = move[Name::selector];
    if (!move[Name::q_mgr].empty()) command.q_mgr_name = move[Name::q_mgr];
    if (command.has(codec::reg_options::any_join | codec::reg_options::leave_only))
      command.sub_identities = {std::to_string(move[Number::id])};

    // The queue is the stream of a command that goes to one, and otherwise the subscriber's.
    const bool is_for_stream = command.verb == codec::Verb::publish || command.verb == codec::Verb::delete_pub;
    std::string to(is_for_stream ? broker::names::default_stream : broker::names::control_queue);
    if (!move.all(Name::queue).empty()) (is_for_stream ? to : command.q_name.emplace()) = move[Name::queue];

    Message made = message(move);
    const auto encoded = codec::encode_command(
        {.dialect = dialect, .command = command, .body = {made.md.next, is_for_stream ? made.data : codec::ByteView()}},
        {.ccsid = move[Number::ccsid]});
    if (!encoded) return;
    made.md.next = encoded->label;
    put1(move, {.object_name = to}, {made.md, encoded->joined()});
  }

  Connection connection_;
  std::string& dynamic_queue_;
  std::vector<wire::Handle> handles_;
};

class Scene {
 public:
  explicit Scene(const MemoryStore& store) : rig_(store) {}

  void play(Move move) {
    const std::string dynamic_queue = dynamic_queue_;  // The move may change it.
    for (auto& [setting, value] : move.names) {
      if (value == last_dynamic_queue) value = dynamic_queue;
    }
    act(move);
    rig_.settle();
    if (rig_.disk_has_stopped()) restart(&Rig::crash_and_restart);
  }

  void finish() { restart(&Rig::check_recovery); }

 private:
  void act(const Move& move) {
    std::optional<Application>& application = applications_.at(static_cast<std::size_t>(move[Number::client]));
    switch (move.action) {
      case Action::mqsc:
        return run_mqsc(move);
      case Action::drop:
        return application.reset();
      case Action::advance:
        return rig_.clock.advance(broker::Duration(100) * (move[Number::amount] + 1));
      case Action::stop_disk:
        return rig_.stop_disk_after(move[Number::amount] + 1);
      case Action::crash:
        return restart(&Rig::crash_and_restart);
      case Action::restart:
        return restart(&Rig::check_recovery);
      default:
        break;
    }
    if (!application) {
      const client::Level level = move[Number::client] == 1 ? client::Level::v6 : client::Level::v7;
      auto connection = connect(rig_, {.user = move[Number::client] == 2 ? "bob" : "alice", .level = level});
      if (!connection) return;
      application.emplace(std::move(*connection), dynamic_queue_);
    }
    if (move.action == Action::witness) {
      witnesses_ += application->put_witness() ? 1 : 0;
    } else {
      application->call(move);
    }
    if (application->is_broken() || move.action == Action::disconnect) application.reset();
  }

  void run_mqsc(const Move& move) {
    std::string statement =
        fmt::format(fmt::runtime(move[Name::statement]), fmt::arg("queue", move[Name::queue]),
                    fmt::arg("other", move[Name::reply_queue]), fmt::arg("q_mgr", move[Name::q_mgr]),
                    fmt::arg("topic", move[Name::topic]), fmt::arg("subscription", move[Name::subscription]));
    for (const std::string& attribute : move.all(Name::attribute)) statement += " " + attribute;
    std::ignore = gateway::admin::run_script(rig_.administration(), statement);
  }

  void restart(void (Rig::*how)()) {
    for (auto& application : applications_) application.reset();
    (rig_.*how)();
    require(rig_.broker().catalog().queue("WITNESS")->depth() >= witnesses_, "a put that was answered is not lost");
  }

  Rig rig_;
  std::string dynamic_queue_ = "NEW";
  std::array<std::optional<Application>, 3> applications_;
  std::size_t witnesses_ = 0;
};

}  // namespace
}  // namespace psgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace psgate::fuzz;
  static const MemoryStore store = Rig::store_with(objects);
  Scene scene(store);
  for (const Move& move : read_plan(view_of(data, size))) scene.play(move);
  scene.finish();
  return 0;
}
