#include "gateway/link/worker.hpp"

#include <fstream>

#include "ccsid/file_text.hpp"
#include "gateway/client/dial.hpp"
#include "gateway/link/batches.hpp"
#include "gateway/runtime/log.hpp"

namespace psgate::gateway::link {
namespace {

using namespace std::chrono_literals;

Result<std::string> password_in(const std::string& file) {
  if (file.empty()) return "";
  std::ifstream stream(file, std::ios::binary);
  if (!stream || !std::filesystem::is_regular_file(file))
    return fail(Reason::channel_config_error, "cannot read PWFILE {}", codec::quoted(file));
  return ccsid::first_line_of_file(std::string(std::istreambuf_iterator<char>(stream), {}));
}

// Opening a pipe or a device can wait for ever, and the broker's thread would then wait for this one to end.
Status check_files(const broker::LinkDefinition& link) {
  for (const std::string& file : {link.password_file, link.certificate_file, link.key_file, link.authorities_file}) {
    std::error_code left_to_whoever_opens_it;
    if (!std::filesystem::is_other(file, left_to_whoever_opens_it)) continue;
    return fail(Reason::channel_config_error, "cannot read {}: it is not a regular file", codec::quoted(file));
  }
  return {};
}

}  // namespace

Worker::Worker(events::Events& events, Post post, broker::LinkDefinition definition, std::string inbound,
               std::shared_ptr<SharedTopics> topics)
    : link(std::move(definition)),
      inbound_queue(std::move(inbound)),
      own_q_mgr(events.q_mgr().name),
      own_q_mgr_id(events.q_mgr().identifier),
      broker_(events.broker()),
      events_(events),
      post_(std::move(post)),
      staging_(broker_, link, inbound_queue, [this] { raise(has_work_); }, std::move(topics)) {
  if (!link.enabled) return;
  progress_.state = State::starting;
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

Worker::~Worker() { tell_stopped(events::Qualifier::channel_stopped_ok, {Reason::none}); }

void Worker::mark_running() {
  if (progress().state == State::running) return;
  update([](Progress& now) {
    now.state = State::running;
    now.last_error.clear();
  });
  post_(lifeline_.guard([this] { tell_started(); }));
}

void Worker::tell_started() {
  is_told_as_started_ = true;
  channel_started(events_, {link.name, link.connection_names, inbound_queue.empty() ? queue() : ""});
}

void Worker::tell_stopped(events::Qualifier how, const Error& cause) {
  if (!std::exchange(is_told_as_started_, false)) return;
  channel_stopped(events_, {link.name, link.connection_names, inbound_queue.empty() ? queue() : ""}, how, cause);
}

void Worker::run(const std::stop_token& stop) {
  constexpr broker::Duration shortest_pause = 100ms, longest_pause = 10s;
  stop_ = stop;
  for (broker::Duration back_off = shortest_pause;; back_off = std::min(back_off * 2, longest_pause)) {
    const Progress before = progress();
    const Status ended =
        check_files(link).and_then([this] { return connect(); }).and_then([this](const auto& connection) {
          return move_batches(*this, *connection);
        });
    if (stop.stop_requested()) return;
    const std::string cause = describe(ended.error());
    const bool had_worked = progress().batches > before.batches;
    if (had_worked || cause != before.last_error) {
      log::warning("link {}, queue {}: {}", link.name, queue(), cause);
      back_off = shortest_pause;
    }
    update([&](Progress& now) {
      now.state = ended.error().reason == Reason::outcome_pending ? State::in_doubt : State::retrying;
      now.last_error = cause;
    });
    post_(lifeline_.guard(
        [this, error = ended.error()] { tell_stopped(events::Qualifier::channel_stopped_retry, error); }));
    pause(back_off);
  }
}

Result<std::unique_ptr<client::Connection>> Worker::connect() const {
  PSGATE_TRY(std::vector<Endpoint> addresses, Endpoint::parse_list(link.connection_names));
  PSGATE_TRY(const std::string password, password_in(link.password_file));
  client::Destination destination{.addresses = std::move(addresses), .patience = {.later = 60s, .stop = stop_}};
  if (link.tls || !link.authorities_file.empty() || !link.certificate_file.empty() || !link.cipher_spec.empty()) {
    destination.tls = {link.certificate_file, link.key_file, link.authorities_file, link.cipher_spec};
  }
  PSGATE_TRY(auto connection, client::dial(destination, {.channel = link.channel,
                                                         .q_mgr = link.remote_q_mgr,
                                                         .user = link.user,
                                                         .password = password,
                                                         .appl_name = "psgate link",
                                                         .level = client::Level::v7}));
  const client::ClientChannel& other = connection->channel();
  if (other.q_mgr() != own_q_mgr || other.q_mgr_id() != own_q_mgr_id) return connection;
  return fail(Reason::q_mgr_name_error, "the other end is this gateway itself, or runs on a copy of its store");
}

Progress Worker::progress() const {
  const std::scoped_lock lock(mutex_);
  return progress_;
}

void Worker::update(const std::function<void(Progress&)>& change) {
  const std::scoped_lock lock(mutex_);
  change(progress_);
}

Status Worker::ask(const std::function<Status(Staging&)>& work) {
  Status result;
  bool done = false;
  const auto run_work = lifeline_.guard([&](const Status& prepared) {
    result = prepared.and_then([&] { return work(staging_); });
    broker_.when_stored(lifeline_.guard([&] { raise(done); }));
  });
  post_(lifeline_.guard([this, run_work] { staging_.prepare(run_work); }));
  std::unique_lock lock(mutex_);
  if (!changed_.wait(lock, stop_, [&] { return done; })) return fail(Reason::connection_broken, "the link is stopping");
  return result;
}

void Worker::raise(bool& flag) {
  const std::scoped_lock lock(mutex_);
  flag = true;
  changed_.notify_all();
}

void Worker::pause(broker::Duration time) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, stop_, time, [] { return false; });
}

void Worker::await_work(broker::Duration time) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, stop_, time, [this] { return std::exchange(has_work_, false); });
}

}  // namespace psgate::gateway::link
