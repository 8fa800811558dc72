// The messages of each queue. What the target's queue holds must be the start of the source's, and the rest is added.
#include "broker/objects/definitions.hpp"
#include "gateway/migration/loader.hpp"
#include "gateway/migration/passage.hpp"

namespace psgate::gateway::migration {
namespace {

class QueueCopy {
 public:
  QueueCopy(Passage& passage, const Counterparts& counterparts, const std::string& queue)
      : passage_(passage),
        queue_(queue),
        target_queue_(counterparts.queue_for(queue)),
        subject_(counterparts.subject_of(queue)),
        object_(fmt::format("QLOCAL({})", admin::quote(target_queue_))),
        // A managed queue that has been made anew starts afresh.
        key_(passage.key_for("queue " + target_queue_)),
        depth_(passage.ours.queues.at(queue).depth) {
    if (const auto found = passage.theirs.queues.find(target_queue_); found != passage.theirs.queues.end())
      facts_ = found->second;
  }

  [[nodiscard]] const std::string& subject() const { return subject_; }
  [[nodiscard]] std::size_t added() const { return copied_.count - present_; }

  Status run() {
    const bool is_dry = passage_.options.dry_run;
    if (depth_ == 0 && (!facts_ || facts_->depth == 0)) return {};
    if (!facts_ && !is_dry) return refuse("not copied: the target has no local queue for it");
    if (!facts_) facts_.emplace();
    if (facts_->readers > 0 || facts_->uncommitted) {
      return refuse("not copied: an application or a channel is using it at the target; stop that");
    }
    if (!is_dry) PSGATE_CHECK(prepare());

    PSGATE_TRY(const std::string conflict, find_place());
    if (!conflict.empty()) {
      if (!passage_.replaces())
        return refuse("not copied: {}; --replace DIR saves what the target has, and copies the queue afresh", conflict);
      PSGATE_CHECK(set_aside());
    }
    copied_ = both_->agreed;
    present_ = copied_.count;
    PSGATE_CHECK(is_dry ? count_rest() : load_rest());
    passage_.tell(subject_, added(), present_);
    return {};
  }

 private:
  Status prepare() {
    Journal& journal = passage_.journal;
    // A trigger would start an application on half a queue.
    if (facts_->triggering) PSGATE_CHECK(journal.lift(object_, "NOTRIGGER", "TRIGGER"));
    if (facts_->put_inhibited) PSGATE_CHECK(journal.lift(object_, "PUT(ENABLED)", "PUT(DISABLED)"));
    return facts_->get_inhibited ? journal.lift(object_, "GET(ENABLED)", "GET(DISABLED)") : Status();
  }

  // Gives the reason why the copy cannot go on from there, if there is one.
  Result<std::string> find_place() {
    both_.emplace(passage_.source, queue_, facts_->depth > 0 ? &passage_.target : nullptr, target_queue_);
    PSGATE_TRY(const bool is_start, both_->reach_end_of_copy(progress("checking")));
    const auto record = passage_.journal.find(key_);
    if (!is_start && !record)
      return fmt::format("the target's queue holds {} message(s), which are not the source's first", facts_->depth);
    if (!is_start) {
      return fmt::format("the source or the target has changed since the last run, and they now differ at message {}",
                         both_->agreed.count + 1);
    }
    if (bears_out(record, both_->agreed)) return "";
    return "messages that an earlier run copied have left the target, and to copy them again could double them";
  }

  Status set_aside() {
    both_.reset();
    const std::filesystem::path file = unused(passage_.attic().file_of(target_queue_));
    if (passage_.options.dry_run) {
      passage_.report.result(subject_, fmt::format("{} at the target to be saved and removed", facts_->depth));
    } else {
      if (facts_->depth > 0) {
        PSGATE_TRY(const std::size_t saved, save_queue(passage_.target, target_queue_, file, progress("saving")));
        // Getting them would tell their senders that they had been delivered.
        PSGATE_CHECK(passage_.target.run("CLEAR " + object_));
        passage_.report.result(subject_, fmt::format("{} at the target moved to {}", saved, file.string()));
      }
      PSGATE_CHECK(passage_.journal.commit(key_, std::nullopt));
    }
    both_.emplace(passage_.source, queue_, nullptr, "");
    return {};
  }

  Status count_rest() {
    const auto show = progress("reading");
    while (both_->original.peek() != nullptr) {
      copied_.add(both_->original.take());
      show(copied_.count);
    }
    return both_->original.status();
  }

  Status load_rest() {
    const auto limit = codec::parse_number<std::size_t>(settings_of(passage_.theirs)->value("MAXUMSGS"));
    const Loader loader{passage_.target.connection(),
                        passage_.journal,
                        target_queue_,
                        key_,
                        limit.value_or(SIZE_MAX),
                        [this](Reason reason) { return make_room(reason); },
                        progress("copying")};
    return loader.load(both_->original, copied_);
  }

  // A limit that was lowered at the source left the messages there that were past it.
  Result<bool> make_room(Reason refusal) {
    if (!made_room_for_.insert(refusal).second) return false;
    const auto lift = [&](const std::string& object, std::string_view keyword, std::int32_t most, const auto& now) {
      return passage_.journal.lift(object, fmt::format("{}({})", keyword, most), fmt::format("{}({})", keyword, now))
          .map([] { return true; });
    };
    if (refusal == Reason::q_full) return lift(object_, "MAXDEPTH", broker::greatest_count, facts_->max_depth);
    if (refusal != Reason::msg_too_big_for_q && refusal != Reason::msg_too_big_for_q_mgr) return false;
    // MQ lets no queue take more than its queue manager.
    PSGATE_CHECK(
        lift("QMGR", "MAXMSGL", broker::greatest_message_length, settings_of(passage_.theirs)->value("MAXMSGL")));
    return lift(object_, "MAXMSGL", broker::greatest_message_length, facts_->max_length);
  }

  [[nodiscard]] std::function<void(std::size_t)> progress(std::string_view verb) const {
    return [this, activity = fmt::format("{} {}", verb, subject_)](std::size_t done) {
      passage_.report.progress(activity, done, depth_);
    };
  }

  Passage& passage_;
  const std::string queue_, target_queue_, subject_, object_, key_;
  const std::size_t depth_;
  std::optional<QueueFacts> facts_;  // Of the target's queue.
  std::optional<SideBySide> both_;
  Tally copied_;
  std::size_t present_ = 0;
  std::set<Reason> made_room_for_;
};

}  // namespace

Status copy_messages(Passage& passage, const Queues& queues) {
  const Counterparts counterparts(passage.ours, passage.theirs);
  const auto start = std::chrono::steady_clock::now();
  std::size_t added = 0;
  for (const auto& [name, facts] : queues) {
    QueueCopy copy(passage, counterparts, name);
    PSGATE_CHECK(passage.report.bear(copy.subject(), copy.run()));
    added += copy.added();
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  passage.report.result("messages", fmt::format("{} {} in {:.2f} s", added,
                                                passage.options.dry_run ? "to copy, read" : "copied", taken.count()));
  return {};
}

}  // namespace psgate::gateway::migration
