#include "gateway/security/authenticator.hpp"

#include "codec/text.hpp"
#include "gateway/security/passwords.hpp"

namespace psgate::gateway {
namespace {

using namespace std::chrono_literals;

constexpr int forgiven_for_user = 3, forgiven_for_address = 20;
constexpr auto longest_block = 60s, memory = 900s;
constexpr std::size_t most_waiting = 20'000, most_records = 100'000;

// A user is blocked only where the guesses came from, so that nobody can lock another out.
std::string key_of(const Authenticator::Attempt& attempt) { return attempt.address + " " + attempt.user; }

}  // namespace

void Authenticator::check(Attempt attempt) {
  if (waiting_.size() >= most_waiting)
    return attempt.done(fail(Reason::not_authorized, "too many passwords await a check"));
  waiting_.push_back(std::move(attempt));
  if (waiting_.size() == 1) serve();
}

// Even a remembered password waits its turn. If not, a guesser could tell a right guess by its speed, and drop the
// rest.
void Authenticator::serve() {
  while (!hashing_ && !waiting_.empty()) {
    const Attempt& attempt = waiting_.front();
    std::string hash = hash_of(attempt.user);
    const auto known = last_right_.find(attempt.user);
    if (const Status allowed = check_not_blocked(attempt); !allowed) {
      finish(allowed);
    } else if (known != last_right_.end() && known->second == passwords::fingerprint(hash, attempt.password)) {
      conclude(hash, true);
    } else {
      start_hashing(std::move(hash));
    }
  }
}

void Authenticator::start_hashing(std::string hash) {
  hashing_ = true;
  const auto right = std::make_shared<bool>();
  broker::Task work = [right, hash, password = waiting_.front().password] {
    // An unknown user takes as long, so that timing does not tell who exists.
    if (hash.empty()) std::ignore = passwords::hash(password);
    *right = !hash.empty() && passwords::verify(hash, password);
  };
  offload_(std::move(work), lifeline_.guard([this, right, hash = std::move(hash)] {
    hashing_ = false;
    conclude(hash, *right && hash == hash_of(waiting_.front().user));
    serve();
  }));
}

void Authenticator::conclude(const std::string& hash, bool right) {
  const Attempt& attempt = waiting_.front();
  if (right) {
    last_right_[attempt.user] = passwords::fingerprint(hash, attempt.password);
    records_.erase(key_of(attempt));
    return finish({});
  }
  count_failure(key_of(attempt), forgiven_for_user);
  count_failure(attempt.address, forgiven_for_address);
  // A name that is no user's may be a password typed in the wrong place.
  const bool exists = broker_.catalog().find<broker::UserDefinition>(attempt.user) != nullptr;
  finish(
      tl::make_unexpected(Error{Reason::not_authorized,
                                exists ? fmt::format("the password for user {} is wrong", codec::quoted(attempt.user))
                                       : "a password was given for a user that does not exist",
                                std::string(wrong_credentials)}));
}

void Authenticator::finish(const Status& outcome) {
  const auto done = std::move(waiting_.front().done);
  waiting_.pop_front();
  broker_.scheduler().soon([done, outcome] { done(outcome); });
}

std::string Authenticator::hash_of(const std::string& user) const {
  const auto* definition = broker_.catalog().find<broker::UserDefinition>(user);
  return definition != nullptr ? definition->password_hash : "";
}

Status Authenticator::check_not_blocked(const Attempt& attempt) const {
  const broker::SteadyTime now = broker_.scheduler().steady_now();
  for (const std::string& key : {key_of(attempt), attempt.address}) {
    const auto record = records_.find(key);
    if (record == records_.end() || record->second.blocked_until <= now) continue;
    return fail(Reason::not_authorized, "after {} wrong passwords from there, none is checked for {} s",
                record->second.failures,
                std::chrono::ceil<std::chrono::seconds>(record->second.blocked_until - now).count());
  }
  return {};
}

void Authenticator::count_failure(const std::string& key, int forgiven) {
  const broker::SteadyTime now = broker_.scheduler().steady_now();
  if (records_.size() >= most_records) records_.clear();
  Record& record = records_[key];
  if (record.blocked_until + memory < now) record.failures = 0;
  const int excess = std::min(++record.failures - forgiven, 8);
  record.blocked_until = now + (excess < 0 ? 0s : std::min(std::chrono::seconds(1 << excess), longest_block));
}

}  // namespace psgate::gateway
