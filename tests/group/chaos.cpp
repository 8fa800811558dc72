// Keeps a queue sharing group busy while its members are killed or frozen, and then accounts for every message.
//
// Putter 0 fills ORDERED, which one exclusive getter moves to ORDERED.DONE. The other putters fill WORK, which several
// getters move to DONE, one of them in XA transactions. Each of those moves also puts a copy on AUDIT, which is the
// member's own queue. In the end ORDERED.DONE must be in order, and DONE and the AUDITs must each have all else once.
#include <atomic>
#include <csignal>
#include <future>
#include <set>
#include <thread>

#include "tests/crash/dice.hpp"
#include "tests/support/sharing_group.hpp"
#include "tests/support/xa_resource.hpp"

namespace psgate::tests::group_chaos {
namespace {

namespace wire = codec::channel;
using namespace std::chrono_literals;
using codec::Reason;
using codec::Result;
using codec::Status;
using crash::Dice;
using gateway::client::Connection;
using gateway::client::Queue;
using Clock = std::chrono::steady_clock;

constexpr std::size_t members = 3, putters = 4, most_in_unit = 10;
constexpr std::int32_t syncpoint = wire::get_options::syncpoint;
const codec::Md persistent{.persistence = 1};

constexpr std::string_view definitions = R"(
DEFINE QLOCAL(CURSORS) QSGDISP(SHARED)
DEFINE QLOCAL(ORDERED) QSGDISP(SHARED) MAXDEPTH(999999999)
DEFINE QLOCAL(ORDERED.DONE) QSGDISP(SHARED) MAXDEPTH(999999999)
DEFINE QLOCAL(WORK) QSGDISP(SHARED) MAXDEPTH(999999999)
DEFINE QLOCAL(DONE) QSGDISP(SHARED) MAXDEPTH(999999999)
DEFINE QLOCAL(AUDIT) MAXDEPTH(999999999)
)";

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(describe(result.error()));
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

std::string body_of(std::size_t number) { return fmt::format("{:<1024}", number); }
codec::Md cursor_of(std::size_t putter) {
  return {.persistence = 1, .correl_id = {static_cast<std::uint8_t>(putter + 1)}};
}

Result<Queue> open(Connection& link, const std::string& queue, std::int32_t options = wire::open_options::output) {
  return link.open_queue({.object_name = queue}, options);
}

// Nothing if none comes soon.
Result<std::optional<std::string>> get(Connection& link, const Queue& queue, const codec::Md& wanted = {}) {
  auto got = link.get(queue, {.options = syncpoint | wire::get_options::wait, .wait_interval_ms = 50}, wanted);
  if (!got && got.error().reason == Reason::no_msg_available) return std::nullopt;
  return got.map([](auto& message) { return std::optional(std::move(message.data)); });
}

class Trial {
 public:
  Trial(const std::string& binary, std::size_t messages, std::size_t kills, std::uint64_t seed)
      : group_(binary, members, definitions), each_(messages / putters), kills_(kills), dice_(seed) {}

  void run() {
    const auto link = must(group_.connect(0));
    for (std::size_t putter = 0; putter < putters; ++putter) must(link->put1("CURSORS", cursor_of(putter), "0"));
    for (std::size_t putter = 0; putter < putters; ++putter) {
      employ([this, putter](Connection& link, Dice& dice) { return put(link, dice, putter); });
    }
    employ([this](Connection& link, Dice& dice) { return move(link, dice, true); });
    for (int mover = 0; mover < 2; ++mover) {
      employ([this](Connection& link, Dice& dice) { return move(link, dice, false); });
    }
    employ([this](Connection& link, Dice& dice) { return move_by_xa(link, dice); });
    try {
      wreak_havoc();
      await("every message to be moved", [this] { return is_all_moved(); });
    } catch (...) {
      is_over_ = true;
      throw;
    }
    is_over_ = true;
    for (auto& worker : workers_) worker.get();
    account();
  }

 private:
  // The job runs on one member after another. All that may stop it is the loss of its member.
  void employ(std::function<Status(Connection&, Dice&)> job) {
    workers_.push_back(std::async(std::launch::async, [this, job = std::move(job), dice = dice_.fork()]() mutable {
      for (; !is_over_; std::this_thread::sleep_for(5ms)) {
        const auto link = group_.connect(dice.between(0, members - 1));
        if (!link) continue;
        const Status ended = job(**link, dice);
        if (ended || ended.error().reason == Reason::connection_broken) continue;
        throw std::runtime_error("an application got " + describe(ended.error()));
      }
    }));
  }

  // Its cursor says how far it has come, and moves in the same unit of work, so it knows what became of any commit.
  Status put(Connection& link, Dice& dice, std::size_t putter) {
    PSGATE_TRY(const Queue cursors,
               open(link, "CURSORS", wire::open_options::input_shared | wire::open_options::output));
    PSGATE_TRY(const Queue queue, open(link, putter == 0 ? "ORDERED" : "WORK"));
    std::atomic<std::size_t>& acknowledged = acknowledged_.at(putter);
    while (!is_over_ && !dice.one_in(50)) {
      if (acknowledged >= allowed_) {
        std::this_thread::sleep_for(5ms);
        continue;
      }
      PSGATE_TRY(const auto cursor, get(link, cursors, cursor_of(putter)));
      if (!cursor) continue;
      std::size_t next = std::stoul(*cursor);
      require(next >= acknowledged, fmt::format("lost: putter {} had {} puts acknowledged, and its cursor is at {}",
                                                putter, acknowledged.load(), next));
      for (const std::size_t end = std::min(next + dice.between(1, most_in_unit), each_); next < end; ++next) {
        PSGATE_CHECK(link.put(queue, persistent, body_of(putter * each_ + next), syncpoint));
      }
      PSGATE_CHECK(link.put(cursors, cursor_of(putter), std::to_string(next), syncpoint));
      PSGATE_CHECK(link.commit());
      acknowledged = next;
    }
    return {};
  }

  static Result<std::size_t> move_some(Connection& link, Dice& dice, const Queue& from, const std::vector<Queue>& to) {
    std::size_t moved = 0;
    for (const std::size_t most = dice.between(1, most_in_unit); moved < most; ++moved) {
      PSGATE_TRY(const auto body, get(link, from));
      if (!body) break;
      for (const Queue& queue : to) PSGATE_CHECK(link.put(queue, persistent, *body, syncpoint));
    }
    return moved;
  }

  static Result<std::vector<Queue>> open_targets(Connection& link, bool ordered) {
    std::vector<Queue> targets;
    PSGATE_TRY(targets.emplace_back(), open(link, ordered ? "ORDERED.DONE" : "DONE"));
    if (ordered) return targets;
    PSGATE_TRY(targets.emplace_back(), open(link, "AUDIT"));
    return targets;
  }

  // It sometimes drops its connection in the middle of a unit of work.
  Status move(Connection& link, Dice& dice, bool ordered) const {
    const auto from = ordered ? open(link, "ORDERED", wire::open_options::input_exclusive)
                              : open(link, "WORK", wire::open_options::input_shared);
    if (!from)
      return ordered && from.error().reason == Reason::object_in_use ? Status() : tl::make_unexpected(from.error());
    PSGATE_TRY(const auto to, open_targets(link, ordered));
    while (!is_over_) {
      PSGATE_CHECK(move_some(link, dice, *from, to));
      if (dice.one_in(50)) break;
      PSGATE_CHECK(dice.one_in(10) ? link.back_out() : link.commit());
    }
    return {};
  }

  // It often leaves a prepared branch for whichever member it comes to next.
  Status move_by_xa(Connection& link, Dice& dice) {
    XaResource xa(link);
    const auto expect_ok = [](const XaResource::Outcome& outcome, std::string_view call) {
      return outcome.map(
          [&](Xa code) { require(code == Xa::ok, fmt::format("{} gave {}", call, static_cast<int>(code))); });
    };
    PSGATE_CHECK(expect_ok(xa.open(), "xa_open"));
    PSGATE_TRY(const Queue from, open(link, "WORK", wire::open_options::input_shared));
    PSGATE_TRY(const auto to, open_targets(link, false));
    while (!is_over_) {
      if (decided_) {
        const bool was_tried = std::exchange(has_tried_commit_, true);
        PSGATE_TRY(const Xa code, xa.commit(*decided_));
        require(code == Xa::ok || (was_tried && code == Xa::er_nota), "lost: a prepared branch could not be committed");
        committed_.insert(std::exchange(decided_, std::nullopt)->global);
      }
      PSGATE_TRY(const std::vector<Xid> in_doubt, xa.recover());
      for (const Xid& xid : in_doubt) {
        require(!committed_.contains(xid.global), "a committed branch is in doubt again");
        PSGATE_CHECK(expect_ok(xa.roll_back(xid), "xa_rollback"));
      }
      const Xid xid{1, std::to_string(++branches_), "branch"};
      PSGATE_CHECK(expect_ok(xa.start(xid), "xa_start"));
      PSGATE_TRY(const std::size_t moved, move_some(link, dice, from, to));
      PSGATE_CHECK(expect_ok(xa.end(xid), "xa_end"));
      PSGATE_TRY(const Xa vote, xa.prepare(xid));
      require(vote == (moved > 0 ? Xa::ok : Xa::rdonly), "xa_prepare failed");
      if (moved > 0 && !dice.one_in(10)) decided_ = xid, has_tried_commit_ = false;
      if (dice.one_in(3)) break;
    }
    return {};
  }

  void await(const std::string& what, const std::function<bool()>& done) {
    for (const auto deadline = Clock::now() + 5min; !done(); std::this_thread::sleep_for(2ms)) {
      require(Clock::now() < deadline, "lost: gave up waiting for " + what);
      for (auto& worker : workers_) {
        if (worker.wait_for(0s) == std::future_status::ready) worker.get();
      }
      for (std::size_t index = 0; index < members; ++index) {
        GatewayProcess& member = group_.member(index);
        if (member.exit_status()) throw std::runtime_error("a member ended by itself:\n" + member.log());
      }
    }
  }

  // The putters are held back, so that every kill finds them at work.
  void wreak_havoc() {
    for (std::size_t kill = 0; kill < kills_; ++kill) {
      allowed_ = std::min(each_, each_ * (kill + 2) / (kills_ + 1));
      const std::size_t due = each_ * (kill * 100 + dice_.between(50, 149)) / (kills_ + 1) / 100;
      await("the putters", [&] { return std::ranges::all_of(acknowledged_, [&](auto& one) { return one >= due; }); });
      const std::size_t victim = dice_.between(0, members - 1);
      GatewayProcess& process = group_.member(victim);
      const bool freezes = kill % 10 == 2;
      const auto struck = Clock::now();
      process.signal(freezes ? SIGSTOP : SIGKILL);
      // Otherwise it comes back before the others have seen to it.
      if (freezes || dice_.one_in(2)) {
        const std::string inquiry = fmt::format("DISPLAY GROUP WHERE(QMNAME EQ M{})", victim);
        while (group_.mqsc((victim + 1) % members, inquiry).find("INACTIVE") == std::string::npos) {
          if (Clock::now() - struck > 10s) break;
          std::this_thread::sleep_for(20ms);
        }
        auto& longest = freezes ? longest_after_freeze_ : longest_after_kill_;
        longest = std::max<std::chrono::duration<double>>(longest, Clock::now() - struck);
      }
      process.signal(SIGCONT);
      require(std::max(longest_after_freeze_, longest_after_kill_) <= 10s, "a member's work was held for over 10 s");
      require(process.await_exit() == (freezes ? 1 : 128 + SIGKILL), "a member ended wrongly:\n" + process.log());
      group_.start(victim);
    }
    allowed_ = each_;
  }

  bool is_all_moved() const {
    if (std::ranges::any_of(acknowledged_, [this](const auto& one) { return one < each_; })) return false;
    std::this_thread::sleep_for(100ms);
    const auto is_empty = [this](std::string_view queue) {
      const std::string status = group_.mqsc(0, fmt::format("DISPLAY QSTATUS({}) CURDEPTH UNCOM", queue));
      return status.find("CURDEPTH(0)") != std::string::npos && status.find("UNCOM(NO)") != std::string::npos;
    };
    return is_empty("ORDERED") && is_empty("WORK");
  }

  std::vector<std::size_t> drain(std::size_t member, const std::string& name) const {
    const auto link = must(group_.connect(member));
    const Queue queue = must(open(*link, name, wire::open_options::input_shared));
    std::vector<std::size_t> numbers;
    while (const auto body = must(get(*link, queue))) {
      require(*body == body_of(numbers.emplace_back(std::stoul(*body))), "a message on " + name + " is damaged");
      if (numbers.size() % 500 == 0) must(link->commit());
    }
    must(link->commit());
    return numbers;
  }

  static void require_each_once(std::vector<std::size_t> numbers, std::size_t first, std::size_t end,
                                std::string_view place) {
    std::ranges::sort(numbers);
    const auto twice = std::ranges::adjacent_find(numbers);
    if (twice != numbers.end()) throw std::runtime_error(fmt::format("doubled: {} has {} twice", place, *twice));
    require(numbers.size() == end - first && numbers.front() == first && numbers.back() == end - 1,
            fmt::format("lost: {} has {} of {} messages", place, numbers.size(), end - first));
  }

  void account() {
    const std::vector<std::size_t> ordered = drain(0, "ORDERED.DONE");
    require_each_once(ordered, 0, each_, "ORDERED.DONE");
    require(std::ranges::is_sorted(ordered), "reordered: ORDERED.DONE is out of order");
    require_each_once(drain(1, "DONE"), each_, putters * each_, "DONE");
    std::vector<std::size_t> audited;
    for (std::size_t member = 0; member < members; ++member) {
      require(group_.mqsc(member, "DISPLAY TRANS(*) WHERE(STATE EQ PREPARED)").find("TRANS(") == std::string::npos,
              "a branch is still prepared");
      std::ranges::copy(drain(member, "AUDIT"), std::back_inserter(audited));
    }
    require_each_once(audited, each_, putters * each_, "AUDIT");
    fmt::print(
        "{} messages, {} XA commits and {} kills: none lost, doubled or reordered.\n"
        "A member's work was backed out at most {:.1f} s after a kill, and {:.1f} s after it froze.\n",
        putters * each_, committed_.size(), kills_, longest_after_kill_.count(), longest_after_freeze_.count());
  }

  SharingGroup group_;
  const std::size_t each_, kills_;  // Each putter's messages.
  Dice dice_;
  std::array<std::atomic<std::size_t>, putters> acknowledged_{};
  std::atomic<std::size_t> allowed_ = 0;
  std::atomic<bool> is_over_ = false;
  std::chrono::duration<double> longest_after_kill_{}, longest_after_freeze_{};

  // The coordinator's log.
  std::size_t branches_ = 0;
  std::optional<Xid> decided_;
  bool has_tried_commit_ = false;
  std::set<std::string> committed_;

  std::vector<std::future<void>> workers_;
};

}  // namespace
}  // namespace psgate::tests::group_chaos

int main(int argc, char** argv) try {
  if (argc != 5) {
    fmt::print(stderr, "Usage: group_chaos PSGATE MESSAGES KILLS SEED\n");
    return 2;
  }
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  fmt::print("Seed {}.\n", argv[4]);
  psgate::tests::group_chaos::Trial(argv[1], std::stoul(argv[2]), std::stoul(argv[3]), std::stoull(argv[4])).run();
  return 0;
} catch (const std::exception& error) {
  fmt::print("FAILED: {}\n", error.what());
  return 1;
}
