#include "gateway/http/listener.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/url/parse.hpp>
#include <sstream>

#include "gateway/http/site.hpp"
#include "gateway/runtime/bind.hpp"

namespace psgate::gateway::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::size_t longest_head = std::size_t{64} << 10, longest_body = std::size_t{1} << 20;
// There are more connections than requests being worked on, so that some connection can always give way to a new one.
constexpr std::size_t most_in_hand = 128, most_connections = most_in_hand + 32;

// Each is of this site alone, and runs no script but the console's own files.
const std::map<std::string, std::string> protections{
    {"Content-Security-Policy",
     "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cache-Control", "no-store"}};

std::optional<Request> request_of(beast::request<beast::string_body> message) {
  const auto target = boost::urls::parse_origin_form(message.target());
  if (!target) return std::nullopt;
  Request request{.method = message.method_string(), .path = target->path(), .body = std::move(message.body())};
  for (const auto& parameter : target->params()) request.query[parameter.key] = parameter.value;
  request.query.erase("");  // What a bare "?" parses to.
  for (const auto& field : message)
    request.headers[boost::to_lower_copy(std::string(field.name_string()))] = field.value();
  return request;
}

std::string text_of(Response response, bool keep_alive, bool head_only) {
  beast::response<beast::string_body> message;
  message.result(response.status);
  message.set(beast::field::content_type, response.content_type);
  response.headers.insert(protections.begin(), protections.end());
  for (const auto& [name, value] : response.headers) message.set(name, value);
  message.keep_alive(keep_alive);
  message.content_length(response.body.size());
  std::ostringstream head;
  head << message.base();
  return std::move(head).str() + (head_only ? "" : response.body);
}

class Connection;

// The open connections. It keeps a descriptor for when the process has no other left.
class Registry {
 public:
  explicit Registry(asio::io_context& io) : spare_(io) { keep_spare(); }

  void remove(const std::shared_ptr<Connection>& connection) {
    all.erase(connection);
    keep_spare();
  }
  void keep_spare() {
    if (error_code ignored; !spare_.is_open()) spare_.open(tcp::v4(), ignored);
  }
  // False if it has been given up already.
  bool give_up_spare() {
    if (!spare_.is_open()) return false;
    spare_.close();
    return true;
  }

  std::set<std::shared_ptr<Connection>> all;

 private:
  tcp::socket spare_;
};

// One request at a time, each within the timeout from its first wait to the end of its response.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, Registry& registry, Site& site, const std::optional<tls::Context>& context)
      : socket_(std::move(socket)),
        registry_(registry),
        site_(site),
        deadline_(std::in_place, site.gateway.broker.scheduler()) {
    if (context) tls_.emplace(*context);
  }

  // Since when it has been for the peer to send a request, or to take a response. Never, while the site has the
  // request.
  [[nodiscard]] broker::SteadyTime peers_turn_since() const { return peers_turn_since_; }
  [[nodiscard]] bool is_in_hand() const { return peers_turn_since_ == broker::SteadyTime::max(); }

  void start() {
    peers_turn_since_ = site_.gateway.broker.scheduler().steady_now();
    deadline_->start(site_.options().timeout, [this] { close(); });
    parser_.emplace();
    parser_->header_limit(longest_head);
    parser_->body_limit(longest_body);
    parse();
  }

  void close() {
    const auto self = shared_from_this();
    error_code ignored;
    socket_.close(ignored);
    deadline_.reset();
    registry_.remove(self);
  }

 private:
  // The buffers must outlive an operation that close() has cut short.
  auto then(const auto& step) {
    return [self = shared_from_this(), step](error_code error, std::size_t size) {
      if (self->socket_.is_open()) error ? self->close() : step(size);
    };
  }

  void read() {
    socket_.async_read_some(asio::buffer(buffer_), then([this](std::size_t size) {
                              const std::string_view bytes(buffer_.data(), size);
                              const auto plain = tls_ ? tls_->receive(bytes) : std::string(bytes);
                              if (!plain) return close();
                              input_ += *plain;
                              tls_ && tls_->output_size() > 0 ? write(tls_->take_output(), [this] { parse(); })
                                                              : parse();
                            }));
  }

  void write(std::string bytes, const broker::Task& next) {
    output_ = std::move(bytes);
    asio::async_write(socket_, asio::buffer(output_), then([next](std::size_t) { next(); }));
  }

  void parse() {
    error_code error;
    while (!error && !input_.empty() && !parser_->is_done()) input_.erase(0, parser_->put(asio::buffer(input_), error));
    if (error == beast::error::body_limit) return respond(refusal(413, "a request's body is at most 1 MiB"), false);
    if (error && error != beast::error::need_more) return respond(refusal(400, error.message()), false);
    if (!parser_->is_done()) return read();
    const bool keep_alive = parser_->get().keep_alive();
    auto request = request_of(parser_->release());
    if (!request) return respond(refusal(400, "the URL is malformed"), false);
    request->peer_address = socket_.remote_endpoint(error).address().to_string();
    const bool head_only = request->method == "HEAD";
    if (head_only) request->method = "GET";
    const auto in_hand = static_cast<std::size_t>(std::ranges::count_if(registry_.all, &Connection::is_in_hand));
    if (in_hand >= most_in_hand && request->path != "/healthz" && request->path != "/readyz") {
      return respond(refusal(503, "too many requests are being worked on; try again"), false, head_only);
    }
    peers_turn_since_ = broker::SteadyTime::max();
    site_.handle(std::move(*request), [weak = weak_from_this(), keep_alive, head_only](Response response) {
      if (const auto self = weak.lock()) self->respond(std::move(response), keep_alive, head_only);
    });
  }

  void respond(Response response, bool keep_alive, bool head_only = false) {
    if (!socket_.is_open()) return;
    peers_turn_since_ = site_.gateway.broker.scheduler().steady_now();
    const std::string text = text_of(std::move(response), keep_alive, head_only);
    if (tls_ && !tls_->send(text)) return close();
    write(tls_ ? tls_->take_output() : text, [this, keep_alive] { keep_alive ? start() : finish(); });
  }

  // Closing with a request still arriving would reset the connection, and the response would go unread.
  void finish() {
    error_code ignored;
    socket_.shutdown(tcp::socket::shutdown_send, ignored);
    socket_.async_read_some(asio::buffer(buffer_), then([this](std::size_t) { finish(); }));
  }

  tcp::socket socket_;
  Registry& registry_;
  Site& site_;
  std::optional<tls::Session> tls_;
  std::optional<beast::request_parser<beast::string_body>> parser_;
  std::array<char, std::size_t{16} << 10> buffer_{};
  std::string input_, output_;
  broker::SteadyTime peers_turn_since_;
  std::optional<broker::Timer> deadline_;  // Gone at close(), since the connection may outlive the scheduler.
};

}  // namespace

class Listener::Acceptor {
 public:
  Acceptor(EventLoop& loop, admin::Context& gateway, const Options& options)
      : site_(gateway, options, std::bind_front(&EventLoop::post, &loop)),
        acceptor_(
            gateway::bind(loop.io(), options.address, "--http", gateway.applications.admission.may_leave_loopback())),
        pause_(gateway.broker.scheduler()),
        connections_(loop.io()) {
    acceptor_.non_blocking(true);
    if (const Status loaded = load_certificates(); !loaded) throw std::runtime_error(loaded.error().detail);
    accept();
  }
  Acceptor(const Acceptor&) = delete;
  Acceptor& operator=(const Acceptor&) = delete;
  ~Acceptor() {
    while (!connections_.all.empty()) (*connections_.all.begin())->close();
  }

  [[nodiscard]] Endpoint address() const {
    return {acceptor_.local_endpoint().address().to_string(), acceptor_.local_endpoint().port()};
  }

  [[nodiscard]] Status load_certificates() {
    const tls::Files& files = site_.options().tls;
    if (files.certificate.empty()) return {};
    return tls::Context::for_server(files).map([&](tls::Context loaded) { context_ = std::move(loaded); });
  }

 private:
  // Waits first, since without a descriptor accepting fails whether or not anybody is there.
  void accept() {
    acceptor_.async_wait(tcp::acceptor::wait_read, lifeline_.guard([this](error_code error) {
      if (!error) error = take_connection();
      if (error == asio::error::no_descriptors && (connections_.give_up_spare() || close_longest_awaited())) {
        connections_.give_up_spare();  // Which the closed one's descriptor has become.
        error = take_connection();
      }
      connections_.keep_spare();
      if (!error || error == asio::error::would_block) return accept();
      pause_.start(std::chrono::milliseconds(100), [this] { accept(); });
    }));
  }

  // A newcomer may be a health check or an administrator, and so is never turned away.
  error_code take_connection() {
    error_code error;
    tcp::socket socket = acceptor_.accept(error);
    if (error) return error;
    if (connections_.all.size() >= most_connections) close_longest_awaited();
    const auto connection = std::make_shared<Connection>(std::move(socket), connections_, site_, context_);
    connections_.all.insert(connection);
    connection->start();
    return {};
  }

  bool close_longest_awaited() {
    const auto oldest = std::ranges::min_element(connections_.all, {}, &Connection::peers_turn_since);
    if (oldest == connections_.all.end() || (*oldest)->is_in_hand()) return false;
    (*oldest)->close();
    return true;
  }

  Site site_;
  std::optional<tls::Context> context_;
  tcp::acceptor acceptor_;
  broker::Timer pause_;
  Registry connections_;
  broker::Lifeline lifeline_;
};

Listener::Listener(EventLoop& loop, admin::Context& gateway, const Options& options)
    : acceptor_(std::make_unique<Acceptor>(loop, gateway, options)) {}

Listener::~Listener() = default;

Status Listener::reload_certificates() { return acceptor_->load_certificates(); }

Endpoint Listener::address() const { return acceptor_->address(); }

}  // namespace psgate::gateway::http
