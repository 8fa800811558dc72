#include "gateway/nats/connection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <random>
#include <set>
#include <thread>

#include "gateway/nats/wire.hpp"

namespace psgate::gateway::nats {
namespace {

using namespace std::chrono_literals;
namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::chrono::seconds connect_limit = 2s, handshake_limit = 5s, ping_interval = 2s;
constexpr int most_idle_intervals = 3;
constexpr std::chrono::milliseconds pause_between_rounds = 250ms, longest_turn = 2ms;

// In an order of its own, so that gateways spread over the servers.
std::vector<Url> urls_of(const Options& options) {
  auto urls = Url::parse_list(options.urls);
  if (!urls) throw std::runtime_error("--nats: " + urls.error().detail);
  std::ranges::shuffle(*urls, std::random_device());
  return std::move(*urls);
}

Terms terms_of(const Options& options, const std::vector<Url>& urls, const std::string& name) {
  std::random_device random;
  Terms terms{{name, options.credentials_file},
              fmt::format("_INBOX.{:08X}{:08X}{:08X}.", random(), random(), random())};
  if (std::ranges::any_of(urls, &Url::needs_tls) || !options.tls.authorities.empty() ||
      !options.tls.certificate.empty()) {
    auto context = tls::Context::for_client(options.tls);
    if (!context) throw std::runtime_error("--nats-ca, --nats-cert or --nats-key: " + context.error().detail);
    terms.tls = std::move(*context);
  }
  return terms;
}

}  // namespace

class Connection::Thread {
 public:
  Thread(const Options& options, const std::string& name, Post post, Events events)
      : urls_(urls_of(options)),
        terms_(terms_of(options, urls_, name)),
        post_(std::move(post)),
        events_(std::move(events)),
        thread_([this] { run(); }) {}
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread() {
    asio::post(*io_, [this] { is_stopping_ = true; });
    thread_.join();
  }

  [[nodiscard]] const std::string& inbox() const { return terms_.inbox; }

  void send(std::vector<Outgoing> messages) {
    asio::post(*io_, [this, messages = std::move(messages)]() mutable {
      if (!call_ || call_->max_payload == 0) return;
      for (Outgoing& message : messages) call_->wire.send(std::move(message));
      write();
    });
  }

 private:
  // To one address. Its handlers keep it, for the sake of its buffers.
  struct Call {
    Call(asio::io_context& io, const Terms& terms, const Url& url) : socket(io), wire(terms, url) {}

    tcp::socket socket;
    Wire wire;
    codec::Bytes input = codec::Bytes(std::size_t{256} << 10, '\0'), output;
    std::size_t written = 0, max_payload = 0;
    bool is_connected = false, is_reading = false, is_writing = false;
    int silent_intervals = 0, blocked_intervals = 0;
  };

  void run() {
    const auto work = asio::make_work_guard(*io_);
    look_up();
    while (!is_stopping_) io_->run_one();
    io_->poll();  // Writes what the socket will take at once.
    timer_.cancel();
    hang_up();
    io_->poll();
  }

  // The handler is dropped if the call has ended meanwhile.
  auto during_call(auto handler) {
    return [this, call = call_, handler](const auto&... outcome) {
      if (call == call_) handler(outcome...);
    };
  }

  // Replaces the task that was waiting, even one that is already due.
  void after(std::chrono::milliseconds delay, broker::Task task) {
    timer_.expires_after(delay);
    timer_.async_wait([this, number = ++timer_number_, task = std::move(task)](error_code) {
      if (number == timer_number_ && !is_stopping_) task();
    });
  }

  // Nothing can interrupt getaddrinfo, and Asio's own thread for it would be joined. This one is left behind.
  void look_up() {
    const Endpoint& endpoint = urls_[turn_].endpoint;
    error_code is_a_name;
    const asio::ip::address address = asio::ip::make_address(endpoint.host, is_a_name);
    if (!is_a_name) {
      addresses_ = {{address, endpoint.port}};
      return dial();
    }
    const auto resolve = [this, io = io_, endpoint] {
      error_code error;
      const auto found = tcp::resolver(*io).resolve(endpoint.host, std::to_string(endpoint.port), error);
      asio::post(*io, [this, found, error] {
        if (is_stopping_) return;
        addresses_.assign(found.begin(), found.end());
        addresses_.empty() ? give_up(error.message()) : dial();
      });
    };
    try {
      std::thread(resolve).detach();
    } catch (const std::system_error& refusal) {
      give_up(refusal.what());
    }
  }

  void dial() {
    call_ = std::make_shared<Call>(*io_, terms_, urls_[turn_]);
    after(connect_limit, [this] { give_up("it does not take the connection"); });
    call_->socket.async_connect(
        addresses_.front(), during_call([this](error_code error) {
          if (!error) call_->socket.set_option(tcp::no_delay(true), error);
          if (error) return give_up(error.message());
          call_->is_connected = true;
          after(handshake_limit, [this] {
            give_up(fmt::format("it took the connection, but did not finish the handshake in {} s",
                                handshake_limit.count()));
          });
          read();
        }));
    addresses_.pop_front();
  }

  void hang_up() {
    error_code ignored;
    if (call_) std::exchange(call_, nullptr)->socket.close(ignored);
  }

  // Failures are told once every server has had its turn, so that the same trouble always reads the same.
  void give_up(const std::string& cause) {
    const bool was_open = call_ && call_->max_payload > 0;
    // That another address of the name refuses the connection says less than what went wrong with this one.
    if (call_ && call_->is_connected) cause_ = cause;
    hang_up();
    if (was_open) {
      addresses_.clear();
      causes_.clear();
    }
    if (!addresses_.empty()) return after(0ms, [this] { dial(); });
    causes_.insert(fmt::format("{}: {}", urls_[turn_].endpoint.to_string(), cause_.empty() ? cause : cause_));
    cause_.clear();
    turn_ = (turn_ + 1) % urls_.size();
    if (!was_open && ++failures_ < urls_.size()) return after(0ms, [this] { look_up(); });
    failures_ = 0;
    post_([lost = events_.lost, all = fmt::to_string(fmt::join(causes_, "; "))] { lost(all); });
    causes_.clear();
    after(pause_between_rounds, [this] { look_up(); });
  }

  // A long write holds up the PING, and so is judged by its own progress.
  void keep_watch() {
    after(ping_interval, [this] {
      if (call_->is_writing) {
        if (++call_->blocked_intervals > most_idle_intervals) return give_up("the server has stopped reading");
      } else if (call_->is_reading && ++call_->silent_intervals > most_idle_intervals) {
        return give_up("the server has stopped answering");
      }
      keep_watch();
      call_->wire.ping();
      write();
    });
  }

  void read() {
    if (!call_ || !call_->is_connected || call_->is_reading || broker_is_busy_ || is_stopping_) return;
    call_->is_reading = true;
    call_->socket.async_read_some(
        asio::buffer(call_->input), during_call([this](error_code error, std::size_t size) {
          if (error) return give_up(error == asio::error::eof ? "the server closed the connection" : error.message());
          call_->is_reading = false;
          call_->silent_intervals = 0;
          auto arrivals = call_->wire.receive({call_->input.data(), size});
          if (!arrivals) return give_up(arrivals.error().detail);
          announce(std::move(*arrivals));
          read();
          write();
        }));
  }

  void write() {
    if (call_->is_writing) return;
    if (call_->written == call_->output.size()) {
      auto output = call_->wire.take_output();
      if (!output) return give_up(output.error().detail);
      call_->output = std::move(*output);
      call_->written = 0;
      if (call_->output.empty()) return;
    }
    call_->is_writing = true;
    const auto on_written = [this](error_code error, std::size_t size) {
      if (error) return give_up(error.message());
      call_->is_writing = false;
      call_->blocked_intervals = 0;
      call_->written += size;
      write();
    };
    call_->socket.async_write_some(asio::buffer(call_->output) + call_->written, during_call(on_written));
  }

  void announce(Wire::Arrivals arrivals) {
    const std::size_t limit = call_->wire.max_payload(), before = std::exchange(call_->max_payload, limit);
    if (limit != before) post_([connected = events_.connected, limit] { connected(limit); });
    if (limit > 0 && before == 0) keep_watch();
    if (limit == before && arrivals.messages.empty() && arrivals.denial.empty()) return;
    broker_is_busy_ = true;
    hand_over(std::make_shared<const Wire::Arrivals>(std::move(arrivals)), 0);
  }

  // The task runs on the broker's thread, and lets others in between its turns.
  void hand_over(std::shared_ptr<const Wire::Arrivals> arrivals, std::size_t first) {
    post_(lifeline_.guard([this, arrivals = std::move(arrivals), first] {
      const auto end_of_turn = std::chrono::steady_clock::now() + longest_turn;
      for (std::size_t next = first; next < arrivals->messages.size(); ++next) {
        if (next > first && std::chrono::steady_clock::now() > end_of_turn) return hand_over(arrivals, next);
        events_.received(arrivals->messages[next]);
      }
      if (!arrivals->denial.empty()) events_.denied(arrivals->denial);
      asio::post(*io_, [this] {
        broker_is_busy_ = false;
        read();
      });
    }));
  }

  const std::vector<Url> urls_;
  const Terms terms_;
  const std::function<void(broker::Task)> post_;
  const Events events_;
  const broker::Lifeline lifeline_;
  const std::shared_ptr<asio::io_context> io_ = std::make_shared<asio::io_context>();

  // The rest belongs to the thread.
  asio::steady_timer timer_{*io_};
  std::uint64_t timer_number_ = 0;
  std::size_t turn_ = 0, failures_ = 0;
  std::deque<tcp::endpoint> addresses_;  // Of the URL whose turn it is, and not yet tried.
  std::string cause_;
  std::set<std::string> causes_;
  std::shared_ptr<Call> call_;
  bool broker_is_busy_ = false, is_stopping_ = false;
  std::thread thread_;
};

Connection::Connection(const Options& options, const std::string& name, Post post, Events events)
    : thread_(std::make_unique<Thread>(options, name, std::move(post), std::move(events))) {}

Connection::~Connection() = default;

const std::string& Connection::inbox() const { return thread_->inbox(); }

void Connection::publish(const Message& message, std::span<const std::string> subjects) {
  const auto payload = std::make_shared<const std::string>(payload_of(message));
  std::vector<Outgoing> copies;
  copies.reserve(subjects.size());
  for (const std::string& subject : subjects) copies.push_back({publish_line(message, subject), payload});
  thread_->send(std::move(copies));
}

}  // namespace psgate::gateway::nats
