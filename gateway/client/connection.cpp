#include "gateway/client/connection.hpp"

namespace psgate::gateway::client {
namespace {

constexpr wire::Handle no_handle = -1;

wire::PutCall put_call(const codec::Md& md, codec::ByteView data, std::int32_t options) {
  return {.md = md, .pmo = {.options = options}, .length = static_cast<std::int32_t>(data.size())};
}

}  // namespace

Result<std::unique_ptr<Connection>> Connection::open(std::unique_ptr<Transport> transport, Options options) {
  const wire::ConnectCall connect{
      .q_mgr = options.q_mgr, .appl_name = options.appl_name, .appl_type = codec::appl_types::unix_program};
  std::unique_ptr<Connection> connection(new Connection(std::move(transport), std::move(options)));
  std::optional<Status> started;
  connection->channel_.start([&](Status status) { started = std::move(status); });
  connection->pump([&] { return started.has_value(); });
  PSGATE_CHECK(*started);
  const auto connected = connection->succeed("MQCONN", 0, connect);
  if (connected) return connection;
  if (connected.error().reason != Reason::q_mgr_name_error) return tl::make_unexpected(connected.error());
  return fail(Reason::q_mgr_name_error, "MQCONN failed: it asked for {}, and the queue manager there is {}",
              codec::quoted(connect.q_mgr), codec::quoted(connection->channel_.q_mgr()));
}

Result<Queue> Connection::open_queue(const wire::Od& od, std::int32_t options) {
  wire::OpenCall request{.od = od, .options = options};
  if (channel_.is_v7()) request.fopa = {{.read_ahead = 0, .property_control = 0}};
  const std::string& name = od.object_name.empty() ? od.object_string.text : od.object_name;
  PSGATE_TRY(const auto answer, succeed("MQOPEN of " + name, 0, request));
  return Queue{answer.header.handle, od.object_name.empty() ? name : answer.call.od.object_name};
}

Result<Queue> Connection::open_topic(const std::string& topic) {
  return open_queue({.version = 4, .object_type = wire::object_types::topic, .object_string = {topic}},
                    wire::open_options::output);
}

Result<Subscription> Connection::subscribe(const wire::Sd& sd, const Queue& provided) {
  PSGATE_TRY(auto answer, succeed("MQSUB to " + sd.object_string.text, provided.handle, wire::SubscribeCall{.sd = sd}));
  return Subscription{answer.call.subscription,
                      {answer.header.handle, provided.name.empty() ? "the subscription's queue" : provided.name},
                      std::move(answer.call.sd)};
}

Status Connection::close(const Queue& queue, std::int32_t options) {
  return succeed("MQCLOSE of " + queue.name, queue.handle, wire::CloseCall{.options = options}).map([](const auto&) {});
}

Result<codec::Md> Connection::put(const Queue& queue, const codec::Md& md, codec::ByteView data, std::int32_t options) {
  PSGATE_TRY(auto answer, succeed("MQPUT to " + queue.name, queue.handle, put_call(md, data, options), data));
  return std::move(answer.call.md);
}

Result<codec::Md> Connection::put1(const std::string& queue, const codec::Md& md, codec::ByteView data,
                                   std::int32_t options) {
  return put1(wire::Od{.object_name = queue}, md, data, options);
}

Result<codec::Md> Connection::put1(const wire::Od& od, const codec::Md& md, codec::ByteView data,
                                   std::int32_t options) {
  const wire::Put1Call request{.od = od, .put = put_call(md, data, options)};
  PSGATE_TRY(auto answer, succeed("MQPUT1 to " + od.object_name, no_handle, request, data));
  return std::move(answer.call.put.md);
}

Result<Message> Connection::get(const Queue& queue, const wire::Gmo& gmo, const codec::Md& wanted,
                                std::int32_t buffer_length) {
  const wire::GetCall request{.md = wanted, .gmo = gmo, .length = buffer_length};
  PSGATE_TRY(auto answer, succeed("MQGET from " + queue.name, queue.handle, request));
  return Message{std::move(answer.call.md), std::move(answer.data), answer.reason()};
}

void Connection::pump(const std::function<bool()>& done) {
  for (;;) {
    const codec::Bytes output = channel_.take_output();
    if (const Status sent = output.empty() ? Status() : transport_->send(output); !sent) {
      return channel_.break_off(sent.error());
    }
    if (done()) return;
    const auto received = transport_->receive();
    if (!received) return channel_.break_off(received.error());
    channel_.receive(*received);
  }
}

}  // namespace psgate::gateway::client
