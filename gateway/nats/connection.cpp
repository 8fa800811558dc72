#include "gateway/nats/connection.hpp"

#include <fmt/core.h>
#include <nats/nats.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <condition_variable>
#include <mutex>
#include <span>
#include <thread>

namespace psgate::gateway::nats {
namespace {

using namespace std::chrono_literals;

template <class T, void (*Destroy)(T*)>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(Destroy), Destroy>>;
using Settings = Owned<natsOptions, natsOptions_Destroy>;

// The library's own text starts with its file and line.
std::string describe(natsStatus status) {
  const char* last = nats_GetLastError(nullptr);
  const std::string_view detail = last != nullptr ? last : "";
  const std::size_t start = detail.find("): ");
  return std::string(start != std::string_view::npos ? detail.substr(start + 3) : natsStatus_GetText(status));
}

void require(natsStatus status, std::string_view option = "--nats") {
  if (status != NATS_OK) throw std::runtime_error(fmt::format("{}: {}", option, describe(status)));
}

Settings settings_for(const Options& options, const std::string& name) {
  natsOptions* raw = nullptr;
  require(natsOptions_Create(&raw));
  Settings settings(raw);
  std::vector<std::string> urls;
  std::vector<const char*> servers;
  for (const std::string& url : boost::split(urls, options.urls, boost::is_any_of(","))) servers.push_back(url.c_str());
  require(natsOptions_SetServers(raw, servers.data(), static_cast<int>(servers.size())));
  require(natsOptions_SetName(raw, name.c_str()));
  // The library would buffer meanwhile, and send what has by then been sent again.
  require(natsOptions_SetAllowReconnect(raw, false));
  require(natsOptions_SetSendAsap(raw, true));
  require(natsOptions_SetPingInterval(raw, 2'000));
  require(natsOptions_SetMaxPingsOut(raw, 3));
  require(natsOptions_SetWriteDeadline(raw, 5'000));
  require(natsOptions_SetErrorHandler(raw, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr));
  if (!options.credentials_file.empty()) {
    require(natsOptions_SetUserCredentialsFromFiles(raw, options.credentials_file.c_str(), nullptr), "--nats-creds");
  }
  const tls::Files& files = options.tls;
  if (boost::icontains(options.urls, "tls://") || !files.authorities.empty() || !files.certificate.empty()) {
    require(natsOptions_SetSecure(raw, true));
    const std::string authorities =
        files.authorities.empty() ? "/etc/ssl/certs/ca-certificates.crt" : files.authorities;
    require(natsOptions_LoadCATrustedCertificates(raw, authorities.c_str()), "--nats-ca");
  }
  if (!files.certificate.empty()) {
    require(natsOptions_LoadCertificatesChain(raw, files.certificate.c_str(), files.key.c_str()), "--nats-cert");
  }
  return settings;
}

std::string new_inbox() {
  natsInbox* raw = nullptr;
  require(natsInbox_Create(&raw));
  return fmt::format("{}.", Owned<natsInbox, natsInbox_Destroy>(raw).get());
}

Message copy_of(natsMsg* raw) {
  const char* reply = natsMsg_GetReply(raw);
  Message message{natsMsg_GetSubject(raw), reply != nullptr ? reply : ""};
  if (const int size = natsMsg_GetDataLength(raw); size > 0)
    message.data.assign(natsMsg_GetData(raw), static_cast<std::size_t>(size));
  const char** keys = nullptr;
  int count = 0;
  if (natsMsgHeader_Keys(raw, &keys, &count) != NATS_OK) return message;
  for (const char* key : std::span(keys, static_cast<std::size_t>(count))) {
    const char* value = nullptr;
    if (natsMsgHeader_Get(raw, key, &value) == NATS_OK) message.headers.emplace_back(key, value);
  }
  std::free(static_cast<void*>(keys));
  std::ranges::sort(message.headers);
  return message;
}

natsStatus send(natsConnection* connection, const Message& message) {
  natsMsg* raw = nullptr;
  natsStatus status =
      natsMsg_Create(&raw, message.subject.c_str(), message.reply.empty() ? nullptr : message.reply.c_str(),
                     message.data.data(), static_cast<int>(message.data.size()));
  const Owned<natsMsg, natsMsg_Destroy> owned(raw);
  for (const auto& [name, value] : message.headers) {
    if (status == NATS_OK) status = natsMsgHeader_Add(raw, name.c_str(), value.c_str());
  }
  return status == NATS_OK ? natsConnection_PublishMsg(connection, raw) : status;
}

}  // namespace

const std::string* Message::header(std::string_view name) const {
  const auto found = std::ranges::find_if(headers, [&](const auto& one) { return boost::iequals(one.first, name); });
  return found != headers.end() ? &found->second : nullptr;
}

class Connection::Threads {
 public:
  Threads(Settings settings, std::function<void(broker::Task)> post, Events events)
      : settings_(std::move(settings)),
        post_(std::move(post)),
        events_(std::move(events)),
        writer_([this](const std::stop_token& stop) { keep_connected(stop); }) {}

  void publish(Message message) {
    {
      const std::scoped_lock lock(mutex_);
      waiting_.push_back(std::move(message));
    }
    changed_.notify_one();
  }

  const std::string inbox = new_inbox();

 private:
  void keep_connected(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      post_([lost = events_.lost, cause = converse(stop)] { lost(cause); });
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, stop, 250ms, [] { return false; });
      waiting_.clear();
    }
  }

  // Returns why it ended.
  std::string converse(const std::stop_token& stop) {
    natsConnection* raw = nullptr;
    if (const natsStatus status = natsConnection_Connect(&raw, settings_.get()); status != NATS_OK)
      return describe(status);
    const Owned<natsConnection, natsConnection_Destroy> connection(raw);
    natsSubscription* raw_inbox = nullptr;
    if (const natsStatus status = natsConnection_SubscribeSync(&raw_inbox, raw, (inbox + "*").c_str());
        status != NATS_OK) {
      return describe(status);
    }
    const Owned<natsSubscription, natsSubscription_Destroy> subscription(raw_inbox);
    post_([connected = events_.connected, size = natsConnection_GetMaxPayload(raw)] {
      connected(static_cast<std::size_t>(size));
    });
    const std::jthread reader([&] { read(raw_inbox); });
    const natsStatus status = write(raw, stop);
    std::string cause = status == NATS_OK ? "the server closed the connection, or stopped answering" : describe(status);
    natsConnection_Close(raw);
    return cause;
  }

  natsStatus write(natsConnection* connection, const std::stop_token& stop) {
    while (!stop.stop_requested() && !natsConnection_IsClosed(connection)) {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, stop, 100ms, [this] { return !waiting_.empty(); });
      const std::vector<Message> batch = std::exchange(waiting_, {});
      lock.unlock();
      for (const Message& message : batch) {
        if (const natsStatus status = send(connection, message); status != NATS_OK) return status;
      }
    }
    return NATS_OK;
  }

  // What a slow reader misses is noticed by whoever expected it.
  void read(natsSubscription* subscription) {
    for (natsStatus status = NATS_OK; natsSubscription_IsValid(subscription) && status != NATS_CONNECTION_CLOSED;) {
      natsMsg* raw = nullptr;
      status = natsSubscription_NextMsg(&raw, subscription, 1'000);
      const Owned<natsMsg, natsMsg_Destroy> owned(raw);
      if (raw != nullptr) post_([received = events_.received, message = copy_of(raw)] { received(message); });
    }
  }

  const Settings settings_;
  const std::function<void(broker::Task)> post_;
  const Events events_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Message> waiting_;
  std::jthread writer_;
};

Connection::Connection(const Options& options, const std::string& name, std::function<void(broker::Task)> post,
                       Events events)
    : threads_(std::make_unique<Threads>(settings_for(options, name), std::move(post), std::move(events))) {}

Connection::~Connection() = default;

const std::string& Connection::inbox() const { return threads_->inbox; }

void Connection::publish(Message message) { threads_->publish(std::move(message)); }

}  // namespace psgate::gateway::nats
