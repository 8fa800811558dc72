// A running gateway: a queue manager on its store, with a listener.
#pragma once

#include <filesystem>

#include "broker/store/store_thread.hpp"
#include "gateway/channel/listener.hpp"
#include "gateway/queue_manager.hpp"

namespace psgate::gateway {

// Whatever stops a gateway is thrown as a std::runtime_error that names the cause.
class Server {
 public:
  Server(const std::filesystem::path& data, const std::string& q_mgr);

  [[nodiscard]] broker::Broker& broker() { return queue_manager_.broker(); }
  [[nodiscard]] EventLoop& loop() { return loop_; }

  // Waits until all that was defined is stored. Returns the address.
  Endpoint listen(const ListenerOptions& options);
  // Serves until stop(); then ends every connection and stores what is outstanding.
  void run();
  // From any thread.
  void stop();

 private:
  void sync();

  EventLoop loop_;
  std::unique_ptr<broker::store::Store> store_;
  broker::store::StoreThread journal_;
  QueueManager queue_manager_;
  std::optional<Listener> listener_;
  bool stopping_ = false;
};

}  // namespace psgate::gateway
