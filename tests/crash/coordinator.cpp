#include "tests/crash/coordinator.hpp"

namespace psgate::tests::crash {
namespace {

Status expect_ok(std::string_view call, const XaResource::Outcome& outcome) {
  PSGATE_TRY(const Xa code, outcome);
  if (code == Xa::ok) return {};
  return codec::fail(codec::Reason::unexpected_error, "{} gave {}", call, static_cast<std::int32_t>(code));
}

}  // namespace

Status Coordinator::recover(Client& client) {
  if (!logged_) return {};
  PSGATE_TRY(const std::vector<Xid> found, client.xa().recover());
  if (!found.empty() && found != std::vector{xid_}) {
    return codec::fail(codec::Reason::unexpected_error, "a branch that had been finished came back");
  }
  if (found.empty() && phase_ == Phase::prepared) {
    return codec::fail(codec::Reason::unexpected_error, "a prepared branch was forgotten");
  }
  return send_decision(client, found.empty());
}

Status Coordinator::start(Client& client) {
  PSGATE_CHECK(recover(client));
  xid_.branch = std::to_string(++started_);
  return expect_ok("xa_start", client.xa().start(xid_));
}

Status Coordinator::commit_in_one_phase(Client& client) {
  PSGATE_CHECK(expect_ok("xa_end", client.xa().end(xid_)));
  return client.commit_by([&] { return expect_ok("xa_commit", client.xa().commit(xid_, xa_flags::one_phase)); });
}

Status Coordinator::prepare(Client& client) {
  PSGATE_CHECK(expect_ok("xa_end", client.xa().end(xid_)));
  logged_ = client.take_unit();
  phase_ = Phase::preparing;
  PSGATE_CHECK(expect_ok("xa_prepare", client.xa().prepare(xid_)));
  logged_->outcome = Outcome::acknowledged;
  phase_ = Phase::prepared;
  return {};
}

Status Coordinator::finish(Client& client, Outcome outcome) {
  logged_->outcome = outcome;
  return send_decision(client, false);
}

Status Coordinator::send_decision(Client& client, bool is_repeated) {
  phase_ = Phase::finishing;
  const auto answer =
      logged_->outcome == Outcome::acknowledged ? client.xa().commit(xid_) : client.xa().roll_back(xid_);
  if (!is_repeated || answer != Xa::er_nota) PSGATE_CHECK(expect_ok("the second phase", answer));
  client.history().record(*std::exchange(logged_, std::nullopt));
  return {};
}

}  // namespace psgate::tests::crash
