// A running gateway: a queue manager on its store, with a listener.
#pragma once

#include "broker/store/folder_lock.hpp"
#include "broker/store/group_store.hpp"
#include "broker/store/store_thread.hpp"
#include "gateway/channel/listener.hpp"
#include "gateway/http/listener.hpp"
#include "gateway/link/links.hpp"
#include "gateway/mediation/mediations.hpp"
#include "gateway/nats/backbone.hpp"
#include "gateway/server/queue_manager.hpp"

namespace psgate::gateway {

// Whatever stops a gateway is thrown as a std::runtime_error that names the cause.
class Server {
 public:
  // On the store that the options name. Throws broker::store::Unavailable if that is worth waiting for.
  explicit Server(const ServerOptions& options);
  Server(std::unique_ptr<broker::store::Store> store, const ServerOptions& options);

  [[nodiscard]] broker::Broker& broker() { return queue_manager_.broker(); }
  [[nodiscard]] EventLoop& loop() { return loop_; }
  [[nodiscard]] admin::Context& administration() { return queue_manager_.administration(); }

  // Waits until all that was done is stored.
  void sync();

  // Does not wait for NATS.
  void join(const nats::Options& options);
  // Syncs first, and starts the links, the message channels and the mediations. Returns the address.
  Endpoint listen(const ListenerOptions& options);
  // After listen(). Returns the address.
  Endpoint serve_http(http::Options options);
  // Serves until stop(). Then lets applications finish, ends their connections and stores what is outstanding.
  void run();
  // From any thread. Called again, it cuts the applications' time short.
  void stop();

 private:
  void quiesce();
  [[nodiscard]] Status reload_certificates();
  [[nodiscard]] Post poster();

  EventLoop loop_;
  std::unique_ptr<broker::store::FolderLock> folder_lock_;  // For the overflow, unless the store has it.
  std::unique_ptr<broker::store::Store> store_, overflow_;
  broker::store::StoreThread journal_, overflow_journal_;
  std::unique_ptr<broker::store::GroupStore> group_;  // Null without --qsg.
  QueueManager queue_manager_;
  std::optional<nats::Backbone> backbone_;
  std::optional<link::Links> links_;
  std::optional<mediation::Mediations> mediations_;
  std::optional<Listener> listener_;
  std::optional<http::Listener> http_;
  broker::Duration quiesce_timeout_;
  int stop_requests_ = 0;
};

}  // namespace psgate::gateway
