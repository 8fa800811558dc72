#include "gateway/nats/follower.hpp"

#include <fmt/core.h>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

namespace psgate::gateway::nats {
namespace {

using namespace std::chrono_literals;
namespace json = boost::json;

constexpr std::uint64_t messages_per_pull = 512;
constexpr std::size_t bytes_per_pull = std::size_t{8} << 20;
constexpr std::chrono::nanoseconds pull_life = 1s, consumer_life = 30s;
constexpr broker::Duration silence_allowed = 3s;

}  // namespace

void Follower::start(std::uint64_t after, std::vector<std::string> filters) {
  stop();
  filters_ = std::move(filters);
  run_ = std::make_unique<broker::Lifeline>();
  consumer_ = bus_.listen([this](const Message& message) { on_message(message); });
  place_ = after;
  received_ = 0;
  next_is_oversized_ = false;
  create_consumer(true);
}

// A stream's consumer_limits may forbid so long a life, and then supply their own.
void Follower::create_consumer(bool with_own_life) {
  constexpr std::int64_t life_is_too_long = 10153;
  json::object config{{"name", consumer_},           {"deliver_policy", "by_start_sequence"},
                      {"opt_start_seq", place_ + 1}, {"ack_policy", "none"},
                      {"mem_storage", true},         {"num_replicas", 1}};
  if (with_own_life) config["inactive_threshold"] = consumer_life.count();
  if (!filters_.empty()) config["filter_subjects"] = json::array(filters_.begin(), filters_.end());
  bus_.ask(fmt::format("CONSUMER.CREATE.{}.{}", stream_, consumer_),
           {{"stream_name", stream_}, {"config", std::move(config)}},
           run_->guard([this, with_own_life](const Answer& answer) {
             if (answer.error_code == life_is_too_long && with_own_life) return create_consumer(false);
             if (!answer.error.empty()) return fail(answer.error);
             // The server writes its own limits into the consumer, and refuses a pull that exceeds one.
             const auto within = [&](std::string_view pointer, std::uint64_t wanted) {
               const std::uint64_t limit = answer.number(pointer);
               return limit > 0 ? std::min(limit, wanted) : wanted;
             };
             portion_ = {within("/config/max_batch", messages_per_pull), within("/config/max_bytes", bytes_per_pull),
                         within("/config/max_expires", static_cast<std::uint64_t>(pull_life.count()))};
             pull();
           }));
}

void Follower::stop() {
  if (!std::exchange(run_, nullptr)) return;
  watchdog_.cancel();
  bus_.forget(consumer_);
  bus_.ask(fmt::format("CONSUMER.DELETE.{}.{}", stream_, consumer_), {}, [](const Answer&) {});
}

void Follower::pull() {
  const bool is_oversized = std::exchange(next_is_oversized_, false);
  awaited_ = is_oversized ? 1 : portion_.messages;
  received_before_pull_ = received_;
  json::object wish{{"batch", awaited_}, {"expires", portion_.nanoseconds}};
  if (!is_oversized) wish["max_bytes"] = portion_.bytes;
  bus_.publish({fmt::format("$JS.API.CONSUMER.MSG.NEXT.{}.{}", stream_, consumer_),
                bus_.reply_to(consumer_),
                {},
                json::serialize(wish)});
  expect_more();
}

void Follower::expect_more() {
  watchdog_.start(silence_allowed, [this] { fail("the consumer has fallen silent"); });
}

void Follower::on_message(const Message& message) {
  const auto receipt = Receipt::of(message);
  if (!receipt) return on_status(message.status);
  if (receipt->consumer_sequence != ++received_) return fail("a delivery went missing");
  backlog_ = receipt->pending;
  if (receipt->stream_sequence > place_) {
    // The owner may start or stop it from there.
    auto note = run_->guard([this, receipt](bool taken) {
      if (!taken) return fail({});
      place_ = receipt->stream_sequence;
      if (receipt->pending == 0) owner_.reached(place_);
    });
    const std::string consumer = consumer_;
    note(owner_.take(message, receipt->stream_sequence));
    if (!run_ || consumer != consumer_) return;
  }
  const bool is_last = awaited_ == 1;
  if (awaited_ > 0) --awaited_;
  if (!is_last) return expect_more();
  watchdog_.cancel();
  owner_.digest(run_->guard([this] { pull(); }));
}

// Only a pull that has waited, or brought something, is followed at once by another. So no refusal can make it spin.
void Follower::on_status(const std::string& status) {
  // "Batch Completed" comes behind a pull's last message, when the next pull may be out already.
  if (status.empty() || status == "409 Batch Completed" || std::exchange(awaited_, 0) == 0) return;
  if (status == "409 Message Size Exceeds MaxBytes") {
    next_is_oversized_ = received_ == received_before_pull_;
  } else if (status != "408 Request Timeout") {
    return fail(fmt::format("a request for messages was answered with {}", codec::quoted(status)));
  }
  look_ahead();
}

void Follower::look_ahead() {
  watchdog_.cancel();
  bus_.ask(fmt::format("CONSUMER.INFO.{}.{}", stream_, consumer_), {}, run_->guard([this](const Answer& answer) {
    if (!answer.error.empty()) return fail(answer.error);
    if (answer.number("/delivered/consumer_seq") != received_) return fail("a delivery went missing");
    backlog_ = answer.number("/num_pending");
    if (backlog_ > 0 || filters_.empty()) return go_on();
    bus_.ask("STREAM.INFO." + stream_, {},
             run_->guard([this](const Answer& stream) { skip_to(stream.number("/state/last_seq"), 0); }));
  }));
}

// The stream can be trimmed only as far as all have read it, and a consumer does not say how far it has looked in
// vain. So the stream is asked for the next match of each filter.
void Follower::skip_to(std::uint64_t sequence, std::size_t filter) {
  constexpr std::int64_t no_message_found = 10037;
  if (filter == filters_.size()) place_ = std::max(place_, sequence);
  if (sequence <= place_) return go_on();
  bus_.ask("STREAM.MSG.GET." + stream_, {{"seq", place_ + 1}, {"next_by_subj", filters_[filter]}},
           run_->guard([this, sequence, filter](const Answer& answer) {
             answer.error_code == no_message_found ? skip_to(sequence, filter + 1) : go_on();
           }));
}

void Follower::go_on() {
  auto next = run_->guard([this] { pull(); });
  if (backlog_ == 0) owner_.reached(place_);
  owner_.digest(std::move(next));
}

void Follower::fail(const std::string& cause) {
  stop();
  owner_.broken(cause);
}

}  // namespace psgate::gateway::nats
