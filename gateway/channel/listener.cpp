#include "gateway/channel/listener.hpp"

#include <netinet/tcp.h>
#include <poll.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>

#include "gateway/channel/channel.hpp"
#include "gateway/channel/dialling.hpp"
#include "gateway/events/channel_events.hpp"
#include "gateway/runtime/bind.hpp"
#include "gateway/runtime/log.hpp"

namespace psgate::gateway {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

Endpoint endpoint_of(const tcp::endpoint& endpoint) { return {endpoint.address().to_string(), endpoint.port()}; }

// A host that vanishes sends nothing to say so. This finds it out in about a minute, where the default takes hours.
void probe_when_silent(tcp::socket& socket) {
  error_code ignored;
  socket.set_option(tcp::socket::keep_alive(true), ignored);
  constexpr std::pair<int, int> settings[] = {{TCP_KEEPIDLE, 30}, {TCP_KEEPINTVL, 10}, {TCP_USER_TIMEOUT, 60'000}};
  for (const auto& [option, value] : settings) {
    ::setsockopt(socket.native_handle(), IPPROTO_TCP, option, &value, sizeof value);
  }
}

// Even if bytes that it sent first are still unread.
bool has_hung_up(tcp::socket& socket) {
  pollfd state{.fd = socket.native_handle(), .events = POLLRDHUP};
  return ::poll(&state, 1, 0) > 0;
}

// Moves bytes between a socket and its channel. Its handlers keep it alive; the channel goes at close().
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  using Registry = std::set<std::shared_ptr<Connection>>;

  Connection(tcp::socket socket, Registry& registry, Channels& channels, std::optional<tls::Context> context)
      : socket_(std::move(socket)), registry_(registry), channels_(channels), context_(std::move(context)) {}

  void start() {
    error_code ignored;
    socket_.non_blocking(true, ignored);
    socket_.set_option(tcp::no_delay(true), ignored);
    probe_when_silent(socket_);
    channel_.emplace(channels_, endpoint_of(socket_.remote_endpoint(ignored)), [this] { on_change(); });
    registry_.insert(shared_from_this());
    await_input();
  }

  // After start(), for a connection that this gateway has made.
  void make(OutgoingCall call, std::optional<tls::Session> session) {
    call_ = std::move(call);
    has_spoken_ = true;
    tls_ = std::move(session);
    serve([this] { tls_ ? take_in_or_close({}) : hand_over(); });
  }

  void close() {
    if (!channel_) return;
    if (call_)
      fail_call(
          {Reason::ssl_initialization_error, "the other end did not finish the TLS handshake; it may not expect TLS"});
    channel_.reset();
    hang_up_check_.reset();
    error_code ignored;
    if (tls_ && !writing_) {  // An alert or a farewell, if the socket will take it.
      tls_->say_goodbye();
      socket_.write_some(asio::buffer(tls_->take_output()), ignored);
    }
    socket_.close(ignored);
    registry_.erase(shared_from_this());
  }

  [[nodiscard]] bool has_been_busy() { return channel_->has_been_busy(); }
  [[nodiscard]] const Peer& peer() const { return channel_->peer(); }

 private:
  // Later, so that all that one turn has for this socket leaves in one write.
  void on_change() {
    if (channel_->abandoned())
      return asio::post(socket_.get_executor(), [self = shared_from_this()] { self->close(); });
    if (!std::exchange(changed_, true) && !serving_) {
      channels_.broker.scheduler().soon([connection = weak_from_this()] {
        if (const auto self = connection.lock()) self->serve([] {});
      });
    }
  }

  // Handles an event, and then whatever that has given the channel to say.
  void serve(const auto& handle_event) {
    if (!channel_) return;
    serving_ = true;
    handle_event();
    const auto take_change = [this] { return channel_ && !writing_ && std::exchange(changed_, false); };
    // A few bytes may have taken long to compress, or to get.
    broker::Turn turn(channels_.broker.scheduler());
    for (std::size_t bytes = 0; bytes < Output::slice / 2 && take_change();) {
      bytes += write();
      if (turn.is_over()) break;
    }
    serving_ = false;
    if (take_change()) on_change();  // The rest has a turn of its own.
    await_input();
  }

  // Waits before it reads, so that idle connections need no buffer.
  void await_input() {
    if (reading_ || !channel_) return;
    if (!channel_->wants_input() || (tls_ && tls_->output_size() > Buffers::allowance)) return watch_unread();
    hang_up_check_.reset();
    reading_ = true;
    socket_.async_wait(tcp::socket::wait_read, [self = shared_from_this()](error_code error) {
      self->reading_ = false;
      if (!error) self->serve([&] { self->read(); });
    });
  }

  // It is a read that finds the end of a connection, so one that is not being read must be watched. Asio can wait for a
  // reset, but not for an orderly close.
  void watch_unread() {
    if (!std::exchange(awaiting_reset_, true)) {
      socket_.async_wait(tcp::socket::wait_error, [self = shared_from_this()](error_code error) {
        if (!error && self->channel_ && has_hung_up(self->socket_)) self->close();
      });
    }
    if (!hang_up_check_) hang_up_check_.emplace(channels_.broker.scheduler());
    if (hang_up_check_->running()) return;
    hang_up_check_->start(std::chrono::milliseconds(500),
                          [this] { !writing_&& has_hung_up(socket_) ? shared_from_this()->close() : watch_unread(); });
  }

  void read() {
    static thread_local std::array<char, Buffers::allowance> buffer;
    error_code error;
    const std::size_t size = socket_.read_some(asio::buffer(buffer), error);
    if (error && error != asio::error::would_block) return close();
    if (size > 0) take_in_or_close({buffer.data(), size});
  }

  void take_in_or_close(codec::ByteView bytes) {
    const Status taken = take_in(bytes);
    if (taken) return;
    const Peer& peer = channel_->peer();
    if (!peer.tls) tls_handshake_failed(channels_.events, {.address = peer.address.host}, taken.error());
    if (call_) {
      fail_call(taken.error());
    } else if (channel_->joins_q_mgrs()) {
      channel_->log_closing(taken.error().detail);
    } else {
      channels_.log.write(log::Level::warning,
                          fmt::format("{}: closed: {}", peer.description(), describe(taken.error())));
    }
    close();
  }

  void fail_call(Error cause) { std::exchange(call_, std::nullopt)->on_failure(std::move(cause)); }

  void hand_over() {
    std::unique_ptr<Agent> agent = std::exchange(call_, std::nullopt)->make_agent(*channel_);
    agent ? channel_->hand_over(std::move(agent)) : close();
  }

  Status take_in(codec::ByteView bytes) {
    if (!std::exchange(has_spoken_, true) && tls::is_hello(bytes)) {
      if (!context_) return fail(Reason::ssl_initialization_error, "the client wants TLS; see --tls-cert");
      tls_.emplace(*context_);
    }
    if (!tls_) {
      channel_->receive(bytes);
      return {};
    }
    PSGATE_TRY(const codec::Bytes plain, tls_->receive(bytes));
    if (tls_->established() && !channel_->peer().tls) channel_->secure(tls_->agreement());
    if (tls_->established() && call_) hand_over();
    if (!plain.empty() && channel_) channel_->receive(plain);
    changed_ = changed_ || tls_->output_size() > 0;
    return {};
  }

  std::size_t write() {
    output_ = channel_->take_output();
    if (tls_) {
      // If it fails, the write that follows fails too.
      if (error_code ignored; !tls_->send(output_)) socket_.shutdown(tcp::socket::shutdown_both, ignored);
      output_ = tls_->take_output();
    }
    error_code error;
    const std::size_t size = output_.size(),
                      sent = output_.empty() ? 0 : socket_.write_some(asio::buffer(output_), error);
    wrote(sent, error == asio::error::would_block ? error_code() : error);
    return size;
  }

  // `sent` is how much of the output has gone so far.
  void wrote(std::size_t sent, error_code error) {
    if (sent == output_.size() || error) return written(error);
    writing_ = true;
    socket_.async_write_some(asio::buffer(output_) + sent,
                             [self = shared_from_this(), sent](error_code outcome, std::size_t more) {
                               self->writing_ = false;
                               self->serve([&] {
                                 self->channel_->sent_some(more);
                                 self->wrote(sent + more, outcome);
                               });
                             });
  }

  void written(error_code error) {
    const bool wrote_nothing = std::exchange(output_, {}).empty();
    if (error || (channel_->ended() && wrote_nothing)) return close();
    channel_->resume();
    changed_ = changed_ || (tls_ && tls_->output_size() > 0);
  }

  tcp::socket socket_;
  Registry& registry_;
  Channels& channels_;
  std::optional<tls::Context> context_;
  std::optional<tls::Session> tls_;
  std::optional<Channel> channel_;
  std::optional<OutgoingCall> call_;  // Until its agent has been made.
  codec::Bytes output_;
  std::optional<broker::Timer> hang_up_check_;  // Gone at close(), since the connection may outlive the scheduler.
  bool awaiting_reset_ = false;
  bool has_spoken_ = false, reading_ = false, writing_ = false, changed_ = false, serving_ = false;
};

}  // namespace

class Listener::Acceptor {
 public:
  Acceptor(EventLoop& loop, Channels& channels, const Admission& admission, const ListenerOptions& options)
      : io_(loop.io()), channels_(channels), tls_files_(options.tls), acceptor_(loop.io()), pause_(loop.scheduler()) {
    if (const Status loaded = load_certificates(); !loaded) throw std::runtime_error(loaded.error().detail);
    acceptor_ = gateway::bind(loop.io(), options.address, "--listen", admission.may_leave_loopback());
    accept();
  }
  Acceptor(const Acceptor&) = delete;
  Acceptor& operator=(const Acceptor&) = delete;
  ~Acceptor() {
    while (!connections_.empty()) std::shared_ptr(*connections_.begin())->close();
  }

  [[nodiscard]] Endpoint address() const { return endpoint_of(acceptor_.local_endpoint()); }

  void dial(const OutgoingCall& call) {
    dial_tcp(io_, call, lifeline_.guard([this, call](Result<tcp::socket> socket, const std::string& host) {
      auto session = socket.and_then([&](const tcp::socket&) { return tls_for(call, host); });
      if (!session) return call.on_failure(session.error());
      const auto connection = std::make_shared<Connection>(std::move(*socket), connections_, channels_, std::nullopt);
      connection->start();
      connection->make(call, std::move(*session));
    }));
  }

  void stop_accepting() {
    pause_.cancel();
    acceptor_.close();
  }

  [[nodiscard]] bool has_been_busy() const {
    return std::ranges::count_if(connections_, [](const auto& connection) { return connection->has_been_busy(); }) > 0;
  }

  [[nodiscard]] Status load_certificates() {
    if (tls_files_.certificate.empty()) return {};
    return tls::Context::for_server(tls_files_).map([&](tls::Context loaded) { context_ = std::move(loaded); });
  }

 private:
  [[nodiscard]] Result<std::optional<tls::Session>> tls_for(const OutgoingCall& call, const std::string& host) const {
    if (call.cipher_spec.empty()) return std::nullopt;
    tls::Files files = tls_files_;
    if (tls::find_cipher_spec(call.cipher_spec)) files.cipher_spec = call.cipher_spec;
    PSGATE_TRY(const tls::Context context, tls::Context::for_client(files));
    // The system's authorities vouch for hosts, and not for queue managers.
    return tls::Session(context, host, !call.checks_subject || files.authorities.empty());
  }

  // Sockets that never make a call must not keep out an application or an administrator who would.
  void close_oldest_silent() {
    std::shared_ptr<Connection> oldest;
    broker::WallTime before = channels_.broker.scheduler().now() - std::chrono::seconds(2);
    for (const auto& connection : connections_) {
      if (connection->peer().calls > 0 || connection->peer().started >= before) continue;
      oldest = connection;
      before = connection->peer().started;
    }
    if (!oldest) return;
    channels_.log.write(
        log::Level::warning,
        fmt::format("{}: closed: it has made no call, and --max-connections is reached", oldest->peer().description()));
    oldest->close();
  }

  void accept() {
    acceptor_.async_accept(lifeline_.guard([this](error_code error, tcp::socket socket) {
      if (!acceptor_.is_open()) return;
      if (error) {  // Most likely no descriptor is left, and trying again at once would spin.
        if (!std::exchange(failing_, true)) log::warning("cannot accept connections for now: {}", error.message());
        return pause_.start(std::chrono::milliseconds(100), [this] { accept(); });
      }
      failing_ = false;
      if (channels_.connections >= channels_.most_connections) close_oldest_silent();
      // A few past the limit are kept long enough to be told so.
      constexpr std::size_t most_being_refused = 128;
      if (connections_.size() < channels_.most_connections + most_being_refused) {
        std::make_shared<Connection>(std::move(socket), connections_, channels_, context_)->start();
      }
      accept();
    }));
  }

  asio::io_context& io_;
  Channels& channels_;
  const tls::Files tls_files_;
  std::optional<tls::Context> context_;
  tcp::acceptor acceptor_;
  broker::Timer pause_;
  Connection::Registry connections_;
  bool failing_ = false;
  broker::Lifeline lifeline_;
};

Listener::Listener(EventLoop& loop, Channels& channels, const Admission& admission, const ListenerOptions& options)
    : acceptor_(std::make_unique<Acceptor>(loop, channels, admission, options)) {}

Listener::~Listener() = default;

Endpoint Listener::address() const { return acceptor_->address(); }

void Listener::dial(const OutgoingCall& call) { acceptor_->dial(call); }

void Listener::stop_accepting() { acceptor_->stop_accepting(); }

Status Listener::reload_certificates() { return acceptor_->load_certificates(); }

bool Listener::has_been_busy() { return acceptor_->has_been_busy(); }

}  // namespace psgate::gateway
