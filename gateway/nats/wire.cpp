#include "gateway/nats/wire.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace psgate::gateway::nats {

using codec::fail;
using codec::Reason;

codec::Result<Wire::Arrivals> Wire::receive(codec::ByteView bytes) {
  codec::Bytes decrypted;
  if (tls_) {
    PSGATE_TRY(decrypted, decrypt(bytes));
    bytes = decrypted;
    if (stage_ == Stage::securing && tls_->established()) PSGATE_CHECK(log_in());
  }
  PSGATE_TRY(std::vector<Operation> operations, parser_.take(bytes));
  Arrivals arrivals;
  for (Operation& operation : operations) {
    if (auto* complaint = std::get_if<Complaint>(&operation)) {
      if (!complaint->text.starts_with("Permissions Violation"))
        return fail(Reason::connection_broken, "{}", complaint->text);
      arrivals.denial = std::move(complaint->text);
    } else if (auto* info = std::get_if<Info>(&operation)) {
      info_ = std::move(*info);
      if (stage_ != Stage::greeting) continue;
      PSGATE_CHECK(on_greeting());
      if (tls_) break;  // Whatever came with the greeting was not protected.
    } else if (stage_ == Stage::greeting) {
      return fail(Reason::connection_broken, "it did not begin with NATS's INFO");
    } else if (auto* message = std::get_if<Message>(&operation)) {
      if (stage_ == Stage::open) arrivals.messages.push_back(std::move(*message));
    } else if (std::holds_alternative<Ping>(operation)) {
      owes_pong_ = true;
    } else {
      stage_ = Stage::open;  // The answer to the PING behind the login is all that says that it was accepted.
    }
  }
  return arrivals;
}

codec::Status Wire::on_greeting() {
  if (!terms_.tls && !info_.needs_tls) return log_in();
  if (!info_.needs_tls && !info_.offers_tls)
    return fail(Reason::jsse_error, "it does not offer TLS, which tls://, --nats-ca and --nats-cert require");
  PSGATE_TRY(const tls::Context context, terms_.tls ? *terms_.tls : tls::Context::for_client({}));
  tls_.emplace(context, url_.endpoint.host);
  stage_ = Stage::securing;
  parser_ = {};
  PSGATE_CHECK(decrypt({}));
  return {};
}

codec::Result<codec::Bytes> Wire::decrypt(codec::ByteView bytes) {
  auto plain = tls_->receive(bytes);
  if (!plain) boost::replace_all(plain.error().detail, "--tls-ca", "--nats-ca");
  return plain;
}

codec::Status Wire::log_in() {
  PSGATE_TRY(const std::string login, terms_.login.line_for(url_, info_, tls_.has_value()));
  send({fmt::format("{}SUB {}* 1\r\nPING\r\n", login, terms_.inbox)});
  stage_ = Stage::logging_in;
  return {};
}

codec::Result<codec::Bytes> Wire::take_output() {
  constexpr std::size_t enough = std::size_t{256} << 10;
  codec::Bytes output;
  for (; !waiting_.empty() && output.size() < enough; waiting_.pop_front()) {
    output += waiting_.front().line;
    if (waiting_.front().payload) output += *waiting_.front().payload;
  }
  if (std::exchange(owes_pong_, false)) output += "PONG\r\n";
  if (std::exchange(owes_ping_, false)) output += "PING\r\n";
  if (!tls_) return output;
  PSGATE_CHECK(tls_->send(output));
  return tls_->take_output();
}

}  // namespace psgate::gateway::nats
