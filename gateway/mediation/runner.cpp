#include "gateway/mediation/runner.hpp"

#include "gateway/mediation/failures.hpp"
#include "gateway/mediation/feed.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/messages/mq_formats.hpp"

namespace psgate::gateway::mediation {
namespace {

constexpr broker::Duration blocked_interval(250), held_interval(10'000);
constexpr std::size_t most_bytes_in_hand = std::size_t{32} << 20;
// In bytes times steps. Less than this takes no longer than handing it to another thread.
constexpr std::size_t light_work = std::size_t{16} << 10;

Message message_of(Rendered rendered, std::string topic) {
  convert_for_subscription(rendered);
  return {rendered.md, rendered.message.joined(), std::move(topic)};
}

}  // namespace

// All that another thread touches.
struct Runner::Attempt {
  void advance() {
    if (!passage) passage.emplace(*plan, message_of(std::move(original), std::move(topic)), now);
    const Status replied = reply ? passage->take_reply(*reply) : Status();
    reply.reset();
    progress = replied.and_then([this] { return passage->proceed(); });
  }

  std::shared_ptr<const Plan> plan;
  Rendered original;
  std::string topic;
  broker::WallTime now;
  std::optional<Passage> passage;
  std::optional<Result<Letter>> reply;
  Result<std::optional<Question>> progress;
};

Runner::Runner(broker::Broker& broker, const Offload& offload, const Services& services)
    : broker_(broker), offload_(offload), services_(services), reopening_(broker.scheduler()) {}

void Runner::follow(const broker::MediationDefinition& definition) {
  if (definition != definition_) {
    let_go();
    definition_ = definition;
    auto plan = Plan::of(definition);
    obstacle_ = plan ? "" : describe(plan.error());
    plan_ = plan ? std::make_shared<const Plan>(std::move(*plan)) : nullptr;
  }
  if (!plan_ || !definition_.enabled) return;
  if (!consumer_) return open();
  if (const Status possible = check_can_run(); !possible) block(possible.error());
}

MediationStatus Runner::status() const {
  MediationStatus status{
      .name = definition_.name, .in_hand = jobs_.size(), .counts = counts_, .last_error = last_error_};
  if (const broker::QueueView queue = plan_ ? queue_of(broker_, *plan_) : nullptr) {
    status.queue = queue->name();
    status.backlog = queue->depth();
  }
  if (!definition_.enabled) return status;
  // With no message to take, it may not have noticed.
  if (const Status possible = consumer_ ? check_can_run() : Status(); !consumer_ || !possible) {
    status.state = State::blocked;
    status.last_error = possible ? obstacle_ : describe(possible.error());
    return status;
  }
  status.state = State::running;
  for (const auto& [position, job] : jobs_) {
    if (job.is_held || job.failures > 0)
      status.state = std::max(status.state, job.is_held ? State::held : State::retrying);
  }
  return status;
}

bool Runner::resolve(Resolution resolution) {
  bool holds_any = false;
  for (auto& placed : jobs_) {
    Job& job = placed.second;
    if (!job.is_held) continue;
    holds_any = true;
    job.is_to_be_skipped = resolution == Resolution::skip;
    // Otherwise it is being tried at this moment.
    if (job.pause.running()) job.pause.start({}, [this, &job] { try_anew(job); });
  }
  return holds_any;
}

Result<broker::QueueView> Runner::check_can_take() const {
  PSGATE_TRY(broker::QueueView queue, check_source(broker_, *plan_));
  if (consumer_ && queue.get() != &consumer_->queue()) {
    return fail(Reason::q_deleted, "its source is now another queue, {}", queue->name());
  }
  if (plan_->asks && !services_.ask) return fail(Reason::host_not_available, "ASK needs a gateway with --nats");
  if (plan_->asks && !services_.are_reachable()) return fail(Reason::connection_broken, "NATS is not connected");
  return queue;
}

Status Runner::check_can_run() const {
  PSGATE_CHECK(check_can_take());
  return check_destinations(broker_, *plan_);
}

void Runner::open() {
  const auto queue = check_can_run().and_then([this] { return check_can_take(); });
  if (!queue) return block(queue.error());
  if (definition_.strict_order && (*queue)->has_uncommitted_gets()) {
    return block({Reason::object_in_use, "an open unit of work has taken a message, which may yet come back"});
  }
  search_.emplace(plan_->selector);
  const auto choose = [this] {
    return check_can_take().map([this](const auto& /*queue*/) { return consumer_->first_of(*search_); });
  };
  consumer_.emplace(broker_, *queue,
                    broker::Consumer::Owner{.choose = choose,
                                            .on_batch = [this](broker::Consumer::Batch one) { begin(one.front()); },
                                            .on_failure = [this](const Error& cause) { block(cause); }});
  const Status opened =
      consumer_->open(definition_.strict_order ? broker::InputMode::exclusive : broker::InputMode::shared);
  if (!opened) return block(opened.error());
  reopening_.cancel();
  if (!std::exchange(obstacle_, {}).empty())
    log_.write(log::Level::info, fmt::format("mediation {} runs", definition_.name));
  consumer_->request_later({});
}

void Runner::block(const Error& cause) {
  std::string obstacle = describe(cause);
  // The connection to NATS speaks for itself, and is never there at the start.
  if (obstacle != obstacle_ && cause.reason != Reason::connection_broken) {
    log_.write(log::Level::warning, fmt::format("mediation {} is blocked: {}", definition_.name, obstacle));
  }
  obstacle_ = std::move(obstacle);
  let_go();
  reopening_.start(blocked_interval, [this] { open(); });
}

void Runner::let_go() {
  for (const auto& [position, job] : jobs_) consumer_->set_locked(position, false);
  jobs_.clear();
  bytes_in_hand_ = 0;
  consumer_.reset();
  reopening_.cancel();
}

bool Runner::has_room() const {
  return consumer_ && std::cmp_less(jobs_.size(), definition_.strict_order ? 1 : definition_.concurrency) &&
         bytes_in_hand_ < most_bytes_in_hand;
}

// It awaits no sync, so only the memory keeps it to the pace of the disk.
void Runner::ask_for_more() {
  if (!has_room() || std::exchange(awaits_memory_, true)) return;
  broker_.when_memory_allows(lifeline_.guard([this] {
    awaits_memory_ = false;
    if (has_room()) consumer_->request({});
  }));
}

void Runner::begin(broker::Consumer::Found found) {
  using codec::PropertyControl;
  const broker::Entry& entry = *found.entry;
  Job& job = jobs_.try_emplace(found.position, broker_.scheduler(), found.position).first->second;
  job.original =
      render_unconverted(broker_, entry, entry.delivery ? PropertyControl::compatibility : PropertyControl::all);
  job.taken = broker_.scheduler().now();
  if (entry.delivery) {
    job.topic = entry.delivery->topics.front();
    // A subscriber is not shown the count of hops.
    job.original.md.appl_origin_data = descriptor_of(entry, job.taken).appl_origin_data;
  }
  bytes_in_hand_ += job.original.message.size();
  consumer_->set_locked(found.position, true);
  try_anew(job);
  ask_for_more();
}

void Runner::try_anew(Job& job) {
  if (!consumer_->queue().entries_as_they_stand().at(job.position)) return end(job);  // It has expired.
  if (job.is_to_be_skipped) return set_aside(job);
  if (const Status fresh = check_no_loop(job.original.md); !fresh) {
    job.cause = fresh.error();
    return set_aside(job);
  }
  const auto attempt = std::make_shared<Attempt>(plan_, job.original, job.topic, job.taken);
  advance(job, attempt, job.original.message.size());
}

void Runner::advance(Job& job, const std::shared_ptr<Attempt>& attempt, std::size_t bytes) {
  // What a reply costs does not show in its size.
  if (attempt->reply || bytes * std::max<std::size_t>(plan_->steps.size(), 1) > light_work) {
    return offload_([attempt] { attempt->advance(); },
                    job.lifeline.guard([this, &job, attempt] { on_advanced(job, attempt); }));
  }
  attempt->advance();
  on_advanced(job, attempt);
}

void Runner::on_advanced(Job& job, const std::shared_ptr<Attempt>& attempt) {
  if (!attempt->progress) return on_failure(job, attempt->progress.error());
  std::optional<Question>& question = *attempt->progress;
  if (!question) return deliver(job, attempt);
  services_.ask(std::move(*question), job.lifeline.guard([this, &job, attempt](Result<Letter> reply) {
    attempt->reply = std::move(reply);
    advance(job, attempt, 0);
  }));
}

void Runner::deliver(Job& job, const std::shared_ptr<Attempt>& attempt) {
  const auto put_all = [this, attempt](broker::Transaction& transaction, const broker::Entry& source) -> Status {
    const broker::Principal who = principal_of(broker_, *plan_);
    const broker::Subscription* own = plan_->source.is_topic ? subscription_of(broker_, definition_.name) : nullptr;
    for (auto& [to, message] : attempt->passage->outputs) {
      broker::Submission submission{
          .message = draft_of(message.md, std::move(message.data), {who}, attempt->now),
          .to = broker::Address{to.name},
          .authority = who,
          .publishing = {.is_own = [own](const broker::Subscription& other) { return &other == own; }}};
      if (to.is_topic) submission.to = broker::ToTopics{{to.name}};
      if (const auto put = transaction.accept(std::move(submission)); !put) {
        return fail(put.error().reason, "putting to {}: {}", to.to_string(), put.error().detail);
      }
    }
    if (source.envelope.report_delivery) transaction.report(source, broker::Report::delivery);
    return {};
  };
  settle(job, put_all, [this, &job, attempt](const Status& done) {
    if (!done) return on_failure(job, done.error());
    ++(attempt->passage->is_dropped ? counts_.dropped : counts_.passed);
    end(job);
  });
}

void Runner::on_failure(Job& job, const Error& cause) {
  // Then it is not this message's fault.
  if (const Status possible = check_can_run(); !possible) return block(possible.error());
  job.cause = cause;
  if (job.failures < definition_.retries) {
    if (job.failures++ == 0) note(job, "will be tried again");
    ++counts_.retries;
    return job.pause.start(broker::Duration(definition_.retry_interval_ms), [this, &job] { try_anew(job); });
  }
  definition_.strict_order && !job.is_to_be_skipped ? hold(job, "its order is strict") : set_aside(job);
}

void Runner::set_aside(Job& job) {
  using namespace codec::report_options;
  if (hops_of(job.original.md) >= 2 * most_hops) return hold(job, "exception queues are part of the loop");
  const bool discards = (job.original.md.report & discard_msg) != 0;
  const std::string& named = definition_.exception_queue;
  const std::string queue = named.empty() ? broker_.catalog().queue_manager().dead_letter_queue : named;
  const auto put_letter = [this, &job, discards, queue](broker::Transaction& transaction,
                                                        const broker::Entry& source) -> Status {
    if (!discards) {
      if (queue.empty()) return fail(Reason::unknown_object_name, "there is no EXCEPTQ and no DEADQ");
      const broker::Address from{plan_->source.is_topic ? consumer_->queue().name() : plan_->source.name,
                                 broker_.catalog().queue_manager().name};
      PSGATE_TRY(Message letter, exception_for({job.original.md, job.original.message.joined(), job.topic},
                                               definition_.name, from, job.cause, broker_.scheduler().now()));
      const broker::Principal who = principal_of(broker_, *plan_);
      const broker::Principal authority =
          definition_.exception_queue.empty() ? broker::Principal::queue_manager() : who;
      broker::Draft draft = draft_of(letter.md, std::move(letter.data), {who}, job.taken);
      draft.envelope.report_arrival = draft.envelope.report_delivery = false;
      PSGATE_CHECK(transaction.accept({std::move(draft), broker::Address{queue}, authority, broker::Source::broker}));
    }
    if ((job.original.md.report & exception) != 0) {
      transaction.report(source, make_report(broker_, source, exception, static_cast<std::int32_t>(job.cause.reason)));
    }
    return {};
  };
  settle(job, put_letter, [this, &job, discards, queue](const Status& done) {
    if (!done) return hold(job, "it cannot be set aside, since " + done.error().detail);
    note(job, discards ? "was discarded, as its sender asked" : "went to " + queue);
    ++counts_.failed;
    end(job);
  });
}

// It is still tried now and then, so that mending the cause is enough.
void Runner::hold(Job& job, std::string_view why) {
  if (!std::exchange(job.is_held, true) || std::exchange(job.is_to_be_skipped, false)) {
    note(job, fmt::format("is held, because {}", why));
  }
  job.pause.start(std::max(held_interval, broker::Duration(definition_.retry_interval_ms)),
                  [this, &job] { try_anew(job); });
}

void Runner::settle(Job& job, const Deed& deed, const std::function<void(const Status&)>& done) {
  const auto find = [&] { return consumer_->queue().entries_as_they_stand().at(job.position); };
  if (!find()) return end(job);
  const broker::Entry source = *find().entry;
  // A report is made of the content, which may have left memory meanwhile.
  if (job.original.md.report != 0 && !source.message->in_memory()) {
    return broker_.load(source.message, job.lifeline.guard([this, &job, deed, done](const Status& loaded) {
      loaded ? settle(job, deed, done) : done(loaded);
    }));
  }
  broker::Transaction transaction(broker_);
  const Status outcome = deed(transaction, source);
  const bool is_there = static_cast<bool>(find());
  if (outcome && is_there) {
    std::ignore = consumer_->take(transaction, job.position);
    transaction.commit();
  } else {
    transaction.roll_back_to(0);
  }
  is_there ? done(outcome) : end(job);
}

void Runner::end(Job& job) {
  bytes_in_hand_ -= job.original.message.size();
  jobs_.erase(broker::Position(job.position));
  ask_for_more();
}

void Runner::note(const Job& job, std::string_view fate) {
  last_error_ = fmt::format("message {} {}: {}", codec::to_hex(codec::view_of(job.original.md.msg_id)), fate,
                            describe(job.cause));
  log_.write(log::Level::warning, fmt::format("mediation {}: {}", definition_.name, last_error_));
}

}  // namespace psgate::gateway::mediation
