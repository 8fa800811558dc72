#include "gateway/tools/dead_letter_handler.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "codec/inspect/names.hpp"
#include "codec/reader.hpp"

namespace psgate::gateway::tools {
namespace dead_letters {
namespace {

using namespace std::chrono_literals;
using Token = codec::ByteArray<16>;
using wire::common_options::fail_if_quiescing;

constexpr std::int32_t header_size = 172;

struct Found {
  client::Message message;
  Token token;
};

// Nothing if there is no such message. Properties come as an MQRFH2 behind the MQDLH, and so are put again.
Result<std::optional<Found>> fetch(client::Connection& connection, const client::Queue& queue, std::int32_t options,
                                   const Token& token = {}, std::chrono::milliseconds wait = {}) {
  const bool takes = (options & wire::get_options::syncpoint) != 0;
  options |= fail_if_quiescing | wire::get_options::properties_force_rfh2 |
             (takes ? 0 : wire::get_options::accept_truncated_msg) | (wait > 0ms ? wire::get_options::wait : 0);
  const wire::GetCall call{.gmo = {.version = 3,
                                   .options = options,
                                   .wait_interval_ms = static_cast<std::int32_t>(wait.count()),
                                   .match_options = token == Token() ? 0 : wire::match_options::msg_token,
                                   .msg_token = token},
                           .length = takes ? INT32_MAX : header_size};
  PSGATE_TRY(auto answer, connection.call(queue.handle, call));
  if (answer.reason() == Reason::no_msg_available) return std::nullopt;
  if (answer.failed()) return fail(answer.reason(), "MQGET from {} failed", queue.name);
  return Found{{std::move(answer.call.md), std::move(answer.data)}, answer.call.gmo.msg_token};
}

std::optional<DeadLetter> letter_in(const client::Message& message) {
  if (message.md.next.format != codec::Dlh::format) return std::nullopt;
  codec::Reader reader(message.data, message.md.next.coding);
  auto header = codec::read<codec::Dlh>(reader);
  return header ? std::optional(DeadLetter{message.md, std::move(*header)}) : std::nullopt;
}

std::string text_of(const Destination& to) {
  if (to.queue.empty()) return "a queue with no name";
  return to.q_mgr.empty() ? to.queue : to.queue + " at " + to.q_mgr;
}

std::string subject_of(const codec::Md& md) { return "message " + codec::to_hex(codec::view_of(md.msg_id)); }

std::string subject_of(const DeadLetter& letter) {
  const auto reason = static_cast<std::int32_t>(letter.header.cause);
  const std::string name = codec::inspect::meaning_of_field(codec::Dlh::name, "Reason", reason);
  return fmt::format("{} for {} ({})", subject_of(letter.md), letter.header.dest_q_name,
                     name.empty() ? fmt::format("reason {}", reason) : name);
}

std::string deed_of(const Rule& rule, const DeadLetter& letter) {
  if (rule.action == Action::ignore) return fmt::format("left by the rule in line {}", rule.line);
  if (rule.action == Action::discard) return fmt::format("discarded by the rule in line {}", rule.line);
  return fmt::format("{} to {} by the rule in line {}", rule.action == Action::retry ? "sent again" : "forwarded",
                     text_of(rule.destination_of(letter)), rule.line);
}

void count(Tally& tally, Action action) {
  if (action == Action::ignore) ++tally.left;
  if (action == Action::discard) ++tally.discarded;
  if (action == Action::retry) ++tally.retried;
  if (action == Action::forward) ++tally.forwarded;
}

// What stays the same when a message is moved, and is then dead-lettered once more.
std::size_t fingerprint_of(const codec::Md& md) {
  return std::hash<std::string>()(fmt::format("{}{}", codec::view_of(md.msg_id), codec::view_of(md.correl_id)));
}

Result<client::Queue> open_input(client::Connection& connection, const Rules& rules, std::int32_t options) {
  PSGATE_TRY(const std::string name, rules.input_queue.empty() ? dead_letter_queue_of(connection) : rules.input_queue);
  return connection.open_queue({.object_name = name}, options | wire::open_options::browse | fail_if_quiescing);
}

// One handle finds the messages, in order. The other fetches each by its token when its turn comes, so that all that is
// kept of a message meanwhile is its progress.
class Handler {
 public:
  Handler(client::Connection& connection, const Rules& rules, const Operator& user)
      : connection_(connection), rules_(rules), user_(user), interval_(std::max(rules.retry_interval, 1s)) {}

  Result<Tally> run() {
    PSGATE_TRY(taker_, open_input(connection_, rules_,
                                  wire::open_options::input_shared | wire::open_options::save_all_context));
    PSGATE_TRY(finder_, connection_.open_queue({.object_name = taker_.name}, wire::open_options::browse));
    user_.tell(fmt::format("handling the messages on {}", taker_.name));
    while (!user_.wants_stop()) {
      // A message can come in behind the cursor, by its priority or by a late commit.
      const bool starts_again = !is_scanning_ && (has_waited_enough() || Clock::now() >= next_scan_);
      PSGATE_CHECK(scan(starts_again));
      if (starts_again && !is_scanning_ && has_waited_enough()) break;
      PSGATE_CHECK(serve_due());
    }
    tally_.left = known_.size();
    return tally_;
  }

 private:
  struct Progress {
    std::size_t rule = 0;       // The first that has not been given up,
    std::int32_t attempts = 0;  // and how often it has been tried.
    std::uint64_t scan = 0;     // The last that saw the message.
  };
  struct Turn {
    Token token;
    bool is_awaited = true;  // The handler does not end before it.
  };

  [[nodiscard]] bool has_waited_enough() const {
    return rules_.wait && awaited_ == 0 && Clock::now() - last_work_ >= *rules_.wait;
  }

  void schedule(Turn turn, Clock::duration delay) {
    due_.emplace(Clock::now() + delay, turn);
    if (turn.is_awaited) ++awaited_;
  }

  // To the end of the queue, unless that is very far. It waits for a message only if there is nothing else to do.
  Status scan(bool starts_again) {
    constexpr int most_at_once = 100'000;
    if (starts_again) ++scans_, is_scanning_ = true;
    for (int seen = 0; seen < most_at_once && !user_.wants_stop(); ++seen) {
      const bool is_first = starts_again && seen == 0;
      PSGATE_TRY(const auto found, fetch(connection_, finder_,
                                         is_first ? wire::get_options::browse_first : wire::get_options::browse_next,
                                         {}, is_scanning_ || seen > 0 ? 0ms : time_to_spare()));
      if (!found) {
        if (std::exchange(is_scanning_, false)) forget_the_past();
        break;
      }
      if (found->token == Token()) return fail(Reason::function_not_supported, "the queue manager gives no MsgToken");
      note(*found);
    }
    return {};
  }

  [[nodiscard]] std::chrono::milliseconds time_to_spare() const {
    if (due_.empty()) return longest_wait;
    return std::clamp(std::chrono::ceil<std::chrono::milliseconds>(due_.begin()->first - Clock::now()), 0ms,
                      longest_wait);
  }

  void forget_the_past() {
    const Clock::time_point now = Clock::now();
    std::erase_if(known_, [&](const auto& one) { return one.second.scan != scans_; });
    std::erase_if(moved_, [&](const auto& one) { return one.second + interval_ < now; });
    next_scan_ = now + std::min(interval_, 60s);
  }

  void note(const Found& found) {
    const auto [progress, is_new] = known_.try_emplace(found.token);
    progress->second.scan = scans_;
    if (!is_new) return;
    if (!moved_.contains(fingerprint_of(found.message.md))) return schedule({found.token}, 0s);
    // Or else a message that its destination dead-letters again would go round as fast as it can, and for ever.
    user_.tell(fmt::format("{} has come back, and is left for {} s", subject_of(found.message.md), interval_.count()));
    schedule({found.token, false}, interval_);
  }

  Status serve_due() {
    for (const auto now = Clock::now(); !due_.empty() && due_.begin()->first <= now && !user_.wants_stop();) {
      const Turn turn = due_.extract(due_.begin()).mapped();
      if (turn.is_awaited) --awaited_;
      PSGATE_CHECK(serve(turn.token));
      if (turn.is_awaited) last_work_ = Clock::now();
    }
    return {};
  }

  Status serve(const Token& token) {
    PSGATE_TRY(const auto found, fetch(connection_, taker_, wire::get_options::browse_first, token));
    if (!found) return forget(token);
    const auto letter = letter_in(found->message);
    if (!letter) return tell(subject_of(found->message.md), "left, since it has no dead-letter header");

    std::string_view why_left = "left, since no rule matches";
    Progress& progress = known_[token];
    for (; progress.rule < rules_.in_order.size(); ++progress.rule, progress.attempts = 0) {
      const Rule& rule = rules_.in_order[progress.rule];
      if (!rule.matches(*letter)) continue;
      if (rule.action == Action::ignore) return tell(subject_of(*letter), deed_of(rule, *letter));
      const Result<bool> done = apply(rule, *letter, token);
      if (done && !*done) return forget(token);
      if (done) return finish(rule, *letter, token);
      if (ends_connection(done.error().reason)) return tl::make_unexpected(done.error());
      user_.tell(fmt::format("{}: not {}, at attempt {} of {}: {}", subject_of(*letter), deed_of(rule, *letter),
                             ++progress.attempts, rule.attempts, describe(done.error())));
      if (progress.attempts < rule.attempts) {
        schedule({token}, rules_.retry_interval);
        return {};
      }
      why_left = "left, since every rule that matches has failed";
    }
    return tell(subject_of(*letter), why_left);
  }

  Status tell(std::string_view subject, std::string_view what) const {
    user_.tell(fmt::format("{}: {}", subject, what));
    return {};
  }

  Status forget(const Token& token) {
    known_.erase(token);
    return {};
  }

  Status finish(const Rule& rule, const DeadLetter& letter, const Token& token) {
    count(tally_, rule.action);
    if (rule.action != Action::discard) moved_[fingerprint_of(letter.md)] = Clock::now();
    known_.erase(token);
    return tell(subject_of(letter), deed_of(rule, letter));
  }

  // False if someone else has taken the message.
  Result<bool> apply(const Rule& rule, const DeadLetter& letter, const Token& token) {
    PSGATE_TRY(const auto taken, fetch(connection_, taker_, wire::get_options::syncpoint, token));
    if (!taken) return false;
    if (const Status sent = rule.action == Action::discard ? Status() : send(rule, letter, taken->message); !sent) {
      PSGATE_CHECK(connection_.back_out());
      return tl::make_unexpected(sent.error());
    }
    return connection_.commit().map([] { return true; });
  }

  Status send(const Rule& rule, const DeadLetter& letter, const client::Message& message) {
    const Destination to = rule.destination_of(letter);
    codec::Md md = message.md;
    codec::ByteView data = message.data;
    if (!rule.keeps_header) {
      md.next = letter.header.next;
      if (md.next.coding.ccsid == codec::ccsids::inherit || md.next.coding.ccsid == codec::ccsids::undefined)
        md.next.coding.ccsid = message.md.next.coding.ccsid;
      data.remove_prefix(header_size);
    }
    const std::int32_t options = wire::put_options::syncpoint | wire::common_options::pass_all_context |
                                 (rule.puts_as_sender ? wire::common_options::alternate_user_authority : 0);
    const wire::Put1Call call{.od = {.object_name = to.queue,
                                     .object_q_mgr_name = to.q_mgr,
                                     .alternate_user_id = rule.puts_as_sender ? md.identity.user_identifier : ""},
                              .put = {.md = md,
                                      .pmo = {.options = options, .context = taker_.handle},
                                      .length = static_cast<std::int32_t>(data.size())}};
    PSGATE_TRY(const auto answer, connection_.call(-1, call, data));
    if (answer.failed()) return fail(answer.reason(), "MQPUT1 failed");
    const wire::Pmo& reached = answer.call.put.pmo;
    if (reached.resolved_q_name != taker_.name || reached.resolved_q_mgr_name != connection_.channel().q_mgr())
      return {};
    return fail(Reason::invalid_destination, "that is the queue that it is on");
  }

  client::Connection& connection_;
  const Rules& rules_;
  const Operator& user_;
  const std::chrono::seconds interval_;
  client::Queue finder_, taker_;

  std::map<Token, Progress> known_;  // Those that are on the queue.
  std::multimap<Clock::time_point, Turn> due_;
  std::size_t awaited_ = 0;                                   // Of those turns.
  std::unordered_map<std::size_t, Clock::time_point> moved_;  // Lately, by their fingerprints.
  std::uint64_t scans_ = 0;
  bool is_scanning_ = false;  // One from the start of the queue has not reached its end.
  Clock::time_point next_scan_, last_work_ = Clock::now();
  Tally tally_;
};

}  // namespace
}  // namespace dead_letters

Result<Tally> handle_dead_letters(client::Connection& connection, const Rules& rules, const Operator& user) {
  return dead_letters::Handler(connection, rules, user).run();
}

Result<Tally> rehearse_dead_letters(client::Connection& connection, const Rules& rules, const Operator& user) {
  using namespace dead_letters;
  PSGATE_TRY(const client::Queue queue, open_input(connection, rules, 0));
  Tally tally;
  while (!user.wants_stop()) {
    PSGATE_TRY(const auto found, fetch(connection, queue, wire::get_options::browse_next));
    if (!found) break;
    const auto letter = letter_in(found->message);
    const auto rule =
        std::ranges::find_if(rules.in_order, [&](const Rule& one) { return letter && one.matches(*letter); });
    count(tally, rule != rules.in_order.end() ? rule->action : Action::ignore);
    if (!letter) {
      user.tell(subject_of(found->message.md) + ": would be left, since it has no dead-letter header");
    } else {
      user.tell(fmt::format("{}: would be {}", subject_of(*letter),
                            rule != rules.in_order.end() ? deed_of(*rule, *letter) : "left, since no rule matches"));
    }
  }
  return tally;
}

}  // namespace psgate::gateway::tools
