// A client that reconnects by itself, perhaps before the gateway has seen its connection break.
#include "codec/channel/xa.hpp"
#include "tests/gateway/channel_rig.hpp"

namespace psgate::gateway::reconnection_test {
namespace {

using Action = wire::SocketAction;
using Request = wire::RequestMessages;

constexpr std::int32_t mqcno_reconnect = 0x0100'0000, mqcno_reconnect_q_mgr = 0x0400'0000;
const wire::OpenCall exclusively{.od = {.object_name = "Q"},
                                 .options = wire::open_options::input_exclusive | wire::open_options::output};
const wire::PutCall under_syncpoint{.pmo = {.options = wire::put_options::syncpoint}};

codec::Bytes encode(const auto& structure) { return codec::write(structure, aix).value(); }

// As IBM's client 10.0.1.0 makes it, with the start of the id at its very end.
wire::ConnectCall coming_back(const codec::Id& former) {
  return {.options = mqcno_reconnect, .extension = codec::Bytes(52, '\0').append(codec::view_of(former).substr(0, 20))};
}

class Reconnection : public RawChannel {
 protected:
  // A Java client's shared socket. Conversation 1 is there from the start.
  class Socket {
   public:
    explicit Socket(Reconnection& rig, const std::string& user = "alice")
        : channel(rig.channels(), Endpoint(), [] {}), rig_(rig) {
      exchange(segment(Type::initial_data, encode(wire::InitialData{.fap_level = wire::fap_level_v7,
                                                                    .capabilities1 = capabilities,
                                                                    .max_transmission_size = 32748,
                                                                    .channel = "SYSTEM.DEF.SVRCONN",
                                                                    .conversations = 10,
                                                                    .product = "MQJM10000100"})));
      say(Type::user_id, encode(wire::UserId{.user = user}));
    }

    codec::Bytes exchange(const codec::Bytes& bytes = {}) {
      channel.receive(bytes);
      rig_.settle();
      codec::Bytes answer = channel.take_output();
      channel.resume();
      return answer;
    }
    codec::Bytes say(Type type, const codec::Bytes& body, std::uint32_t conversation = 1) {
      codec::Bytes bytes;
      const wire::Addressee to{wire::Addressee::Kind::conversation, conversation};
      wire::write_segments(bytes, {type, wire::segment_flags::whole, aix, to}, {body}, 32748);
      return exchange(bytes);
    }
    template <class Call>
    Reason call(const Call& body, wire::Handle handle = 0, std::uint32_t conversation = 1) {
      return reason(say(Call::type, encode(wire::ApiHeader{.handle = handle}) + encode(body), conversation));
    }
    codec::Id connect(const wire::ConnectCall& body = {.options = mqcno_reconnect}, std::uint32_t conversation = 1) {
      if (conversation != 1) say(Type::socket_action, encode(Action{conversation, Action::Kind::start}));
      EXPECT_EQ(call(body, 0, conversation), Reason::none);
      return rig_.applications().all.rbegin()->second->identity.connection_id;
    }
    // Q gets handle 1.
    codec::Id connect_and_hold_q(const wire::ConnectCall& body = {.options = mqcno_reconnect}) {
      const codec::Id id = connect(body);
      EXPECT_EQ(call(exclusively), Reason::none);
      return id;
    }

    Channel channel;

   private:
    Reconnection& rig_;
  };

  // What becomes of an exclusive open by a new connection.
  Reason take_q(const wire::ConnectCall& body, const std::string& user = "alice") {
    Socket socket(*this, user);
    socket.connect(body);
    return socket.call(exclusively);
  }
};

TEST_F(Reconnection, EndsTheFormerConnectionAndBacksOutItsWork) {
  Socket former(*this);
  const codec::Id id = former.connect_and_hold_q();
  EXPECT_EQ(former.call(under_syncpoint, 1), Reason::none);
  EXPECT_EQ(take_q({.options = mqcno_reconnect}), Reason::object_in_use);
  EXPECT_EQ(take_q(coming_back(id)), Reason::none);
  EXPECT_EQ(broker().catalog().queue("Q")->depth(), 0U);
}

TEST_F(Reconnection, FindsTheIdWhereOlderClientsPutIt) {
  Socket former(*this);
  const codec::Id id = former.connect_and_hold_q({.options = mqcno_reconnect_q_mgr});
  EXPECT_EQ(take_q({.options = mqcno_reconnect_q_mgr, .extension = codec::Bytes(codec::view_of(id)) + "QM1_2026"}),
            Reason::none);
}

TEST_F(Reconnection, LeavesTheFormerSocketToItsOtherConversations) {
  Socket former(*this);
  const codec::Id id = former.connect_and_hold_q();
  former.connect({}, 3);
  EXPECT_EQ(take_q(coming_back(id)), Reason::none);
  EXPECT_EQ(former.exchange(), "");
  EXPECT_EQ(former.say(Type::request_messages, encode(Request{.handle = 1})), "");
  EXPECT_EQ(former.call(exclusively, 0, 3), Reason::none);
}

TEST_F(Reconnection, MayUseTheFormerSocket) {
  Socket socket(*this);
  socket.connect(coming_back(socket.connect_and_hold_q()), 3);
  EXPECT_EQ(socket.call(exclusively, 0, 3), Reason::none);
}

TEST_F(Reconnection, ASocketThatIsLeftEmptyClosesAfterThePeerTimeout) {
  Socket former(*this);
  EXPECT_EQ(take_q(coming_back(former.connect_and_hold_q())), Reason::none);
  EXPECT_FALSE(former.channel.ended());
  advance(channels().timeout + 1s);
  EXPECT_TRUE(former.channel.ended());
}

TEST_F(Reconnection, EndsNoConnectionOfAnotherUser) {
  Socket holder(*this);
  EXPECT_EQ(take_q(coming_back(holder.connect_and_hold_q()), "bob"), Reason::object_in_use);
}

TEST_F(Reconnection, EndsNoConnectionThatCannotReconnect) {
  Socket holder(*this);
  EXPECT_EQ(take_q(coming_back(holder.connect_and_hold_q({}))), Reason::object_in_use);
}

TEST_F(Reconnection, AnIdThatIsCutShortOrFromAnotherQueueManagerEndsNothing) {
  Socket holder(*this);
  codec::Id id = holder.connect_and_hold_q();
  wire::ConnectCall cut_short = coming_back(id);
  cut_short.extension.resize(cut_short.extension.size() - 4);
  EXPECT_EQ(take_q(cut_short), Reason::object_in_use);
  id[6] = '2';
  EXPECT_EQ(take_q(coming_back(id)), Reason::object_in_use);
}

// The clock stands still, so only the store keeps the ids apart.
TEST_F(Reconnection, AnIdFromBeforeARestartEndsNothing) {
  crash_and_restart();
  const codec::Id stale = Socket(*this).connect();
  crash_and_restart();
  Socket holder(*this);
  holder.connect_and_hold_q();
  EXPECT_EQ(take_q(coming_back(stale)), Reason::object_in_use);
}

TEST_F(Reconnection, AnXaSessionCannotWorkOutsideABranch) {
  Socket former(*this), next(*this);
  const codec::Id id = former.connect_and_hold_q();
  former.say(Type::xa_open, encode(wire::XaHeader()));
  next.connect_and_hold_q(coming_back(id));
  EXPECT_EQ(next.call(under_syncpoint, 1), Reason::syncpoint_not_available);
}

TEST_F(Reconnection, MqdiscCommitsNothingOnceAJavaClientHasReconnected) {
  const auto put_and_disconnect = [this](const wire::ConnectCall& body) {
    Socket socket(*this);
    const codec::Id id = socket.connect_and_hold_q(body);
    EXPECT_EQ(socket.call(under_syncpoint, 1), Reason::none);
    EXPECT_EQ(socket.call(wire::DisconnectCall()), Reason::none);
    return id;
  };
  const codec::Id id = put_and_disconnect({.options = mqcno_reconnect});
  EXPECT_EQ(bodies("Q").size(), 1U);
  put_and_disconnect(coming_back(id));
  EXPECT_EQ(bodies("Q").size(), 0U);
}

TEST_F(Reconnection, AnXaCallWithNoOpenLeavesLocalWorkAlone) {
  Socket socket(*this);
  socket.connect_and_hold_q({});
  EXPECT_EQ(socket.call(under_syncpoint, 1), Reason::none);
  socket.say(Type::xa_recover, encode(wire::XaHeader()));
  EXPECT_EQ(socket.call(wire::CommitCall()), Reason::none);
  EXPECT_EQ(broker().catalog().queue("Q")->depth(), 1U);
}

TEST_F(Reconnection, OnlyAClientThatCannotReconnectHasItsWaitsEndedByAQuiesce) {
  const auto wait = [](Socket& socket, std::int32_t connect_options, bool listens) {
    socket.connect({.options = connect_options});
    EXPECT_EQ(socket.call(wire::OpenCall{.od = {.object_name = "Q"}, .options = input_and_output}), Reason::none);
    socket.say(Type::notification, encode(wire::Notification{.code = wire::Notification::Code::connection_state,
                                                             .value = wire::Notification::started}));
    Request request{.handle = 1, .options = wire::get_options::wait, .wait_interval_ms = codec::unlimited};
    request.flags = Request::new_selection | (listens ? 0 : Request::getter_waits);
    EXPECT_EQ(socket.say(Type::request_messages, encode(request)), "");
  };
  Socket getter(*this), listener(*this), plain_getter(*this), plain_listener(*this);
  wait(getter, mqcno_reconnect, false);
  wait(listener, mqcno_reconnect, true);
  wait(plain_getter, 0, false);
  wait(plain_listener, 0, true);
  broker().quiesce();
  EXPECT_EQ(getter.exchange(), "");
  EXPECT_EQ(listener.exchange(), "");
  EXPECT_NE(plain_getter.exchange(), "");
  EXPECT_NE(plain_listener.exchange(), "");
}

}  // namespace
}  // namespace psgate::gateway::reconnection_test
