#include "gateway/client/connection.hpp"

namespace psgate::gateway::client {
namespace {

class TlsTransport final : public Transport {
 public:
  TlsTransport(std::unique_ptr<Transport> plain, tls::Session session)
      : plain_(std::move(plain)), session_(std::move(session)) {}

  Status shake_hands() {
    PSGATE_CHECK(take_in({}));
    while (!session_.established())
      PSGATE_CHECK(plain_->receive().and_then([&](auto bytes) { return take_in(bytes); }));
    return {};
  }

  Status send(codec::ByteView bytes) override {
    return session_.send(bytes).and_then([&] { return plain_->send(session_.take_output()); });
  }

  Result<codec::ByteView> receive() override {
    do {
      PSGATE_CHECK(plain_->receive().and_then([&](auto bytes) { return take_in(bytes); }));
    } while (received_.empty());
    return received_;
  }

 private:
  Status take_in(codec::ByteView bytes) {
    auto decrypted = session_.receive(bytes);
    Status answered = session_.output_size() > 0 ? plain_->send(session_.take_output()) : Status();
    PSGATE_TRY(received_, std::move(decrypted));
    return answered;
  }

  std::unique_ptr<Transport> plain_;
  tls::Session session_;
  codec::Bytes received_;
};

}  // namespace

Result<std::unique_ptr<Transport>> add_tls(std::unique_ptr<Transport> plain, const tls::Files& files,
                                           const std::string& host) {
  PSGATE_TRY(const tls::Context context, tls::Context::for_client(files));
  auto transport = std::make_unique<TlsTransport>(std::move(plain), tls::Session(context, host));
  PSGATE_CHECK(transport->shake_hands());
  return transport;
}

}  // namespace psgate::gateway::client
