#include "fuzz/application.hpp"

#include "fuzz/checks.hpp"
#include "gateway/channel/channel.hpp"

namespace psgate::fuzz {
namespace {

namespace client = gateway::client;
namespace wire = codec::channel;

class Pipe final : public client::Transport {
 public:
  explicit Pipe(Rig& rig) : rig_(rig), channel_(rig.channels(), {"127.0.0.1"}, [] {}) {}

  codec::Status send(codec::ByteView bytes) override {
    channel_.receive(bytes);
    return {};
  }

  codec::Result<codec::ByteView> receive() override {
    constexpr int most_ticks = 200;
    for (int tick = 0;; ++tick, rig_.clock.advance(broker::Duration(100))) {
      require(tick < most_ticks, "a call is answered");
      rig_.settle();
      received_ = channel_.take_output();
      channel_.resume();
      if (!received_.empty()) return received_;
      if (channel_.ended() || rig_.disk_has_stopped())
        return codec::fail(codec::Reason::connection_broken, "no answer");
    }
  }

 private:
  Rig& rig_;
  gateway::Channel channel_;
  codec::Bytes received_;
};

void read_all(Rig& rig, std::span<const std::string_view> queues, std::int32_t options) {
  const Connection connection = connect(rig, {.level = client::Level::v7}).value();
  for (const std::string_view name : queues) {
    const client::Queue queue = connection
                                    ->open_queue({.object_name = std::string(name)},
                                                 wire::open_options::input_shared | wire::open_options::browse)
                                    .value();
    codec::Result<client::Message> got;
    while (got) got = connection->get(queue, {.options = options}, {.next = {"", {.ccsid = 500}}});
    require(got.error().reason == codec::Reason::no_msg_available,
            fmt::format("all that is on {} can be got: {}", name, describe(got.error())));
  }
}

}  // namespace

codec::Result<Connection> connect(Rig& rig, client::Options options) {
  return client::Connection::open(std::make_unique<Pipe>(rig), std::move(options));
}

void check_arrivals(Rig& rig, std::span<const std::string_view> queues) {
  read_all(rig, queues, wire::get_options::browse_next | wire::get_options::convert);
  rig.check_recovery();
  read_all(rig, queues, wire::get_options::properties_force_rfh2);
}

}  // namespace psgate::fuzz
