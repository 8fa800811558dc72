#include "gateway/link/remote_topics.hpp"

namespace psgate::gateway::link {
namespace {

namespace wire = codec::channel;
namespace sub = wire::sub_options;

constexpr std::int32_t every_subscription = sub::wildcard_topic | wire::common_options::fail_if_quiescing;

}  // namespace

Status RemoteTopics::subscribe() {
  if (!connection_.channel().is_v7()) {
    return fail(Reason::function_not_supported, "TOPICS needs MQSUB, which a queue manager of V6 lacks");
  }
  const broker::LinkDefinition& link = worker_.link;
  PSGATE_TRY(const client::Queue queue,
             connection_.open_queue({.object_name = link.topic_queue}, wire::open_options::output));
  std::vector<std::string> wanted, former;
  for (const std::string& pattern : link.topics) wanted.push_back(fmt::format("{} {}", link.topic_queue, pattern));
  PSGATE_CHECK(
      worker_.ask([&](Staging& staging) { return former = staging.topics().remote_subscriptions(), Status(); }));
  for (const std::string& name : former) {
    if (std::ranges::count(wanted, name) == 0) PSGATE_CHECK(unsubscribe(name));
  }
  PSGATE_CHECK(worker_.ask([&](Staging& staging) {
    staging.topics().set_remote_subscriptions(wanted);
    staging.topics().doubt_all();
    return Status();
  }));
  // A group gets one copy of what several of its patterns match. With no SubCorrelId, that has its publisher's
  // CorrelId.
  constexpr std::int32_t options = every_subscription | sub::create | sub::resume | sub::durable | sub::any_userid |
                                   sub::new_publications_only | sub::group_sub | sub::set_correl_id;
  for (auto name = wanted.begin(); name != wanted.end(); ++name) {
    if (std::find(wanted.begin(), name, *name) != name) continue;
    const std::string pattern = name->substr(link.topic_queue.size() + 1);
    PSGATE_CHECK(connection_.subscribe({.options = options, .object_string = {pattern}, .sub_name = {*name}}, queue));
  }
  return {};
}

Status RemoteTopics::unsubscribe(const std::string& name) {
  const auto resumed = connection_.subscribe({.options = sub::resume | sub::durable, .sub_name = {name}});
  if (resumed) return connection_.close({resumed->handle, name}, wire::close_options::remove_sub);
  return resumed.error().reason == Reason::no_subscription ? Status() : failure_of(resumed);
}

Status RemoteTopics::publish(const OutboundMessage& message, const OutboundTopic& to, std::int32_t options) {
  using enum OutboundTopic::Retention;
  if (to.retention == offered) {
    bool has_its_own = false;
    PSGATE_CHECK(
        request_retained(to.topic, [&](const client::Queue&, std::int32_t) { return has_its_own = true, Status(); }));
    if (has_its_own) return {};
  }
  options |= wire::put_options::not_own_subs | (to.retention == none ? 0 : wire::put_options::retain);
  const wire::Od od{.version = 4, .object_type = wire::object_types::topic, .object_string = {to.topic}};
  return connection_.put1(od, message.md, message.data, options).map([](const auto&) {});
}

Status RemoteTopics::request_retained(const std::string& pattern, const Reader& read) {
  constexpr std::int32_t options = every_subscription | sub::create | sub::managed | sub::publications_on_request;
  PSGATE_TRY(const client::Subscription asker, connection_.subscribe({.options = options, .object_string = {pattern}}));
  PSGATE_TRY(const auto answer, connection_.call(asker.handle, wire::SubRequestCall()));
  if (answer.failed() && answer.reason() != Reason::mqrc_no_retained_msg) {
    return fail(answer.reason(), "MQSUBRQ for {} failed", pattern);
  }
  if (!answer.failed()) PSGATE_CHECK(read(asker.queue, answer.call.sro.num_pubs));
  PSGATE_CHECK(connection_.close({asker.handle, pattern}));
  return connection_.close(asker.queue);
}

Status RemoteTopics::copy_retained(const client::Queue& queue, std::int32_t count) {
  for (bool has_more = count > 0; has_more;) {
    std::vector<client::Message> batch;
    for (std::size_t bytes = 0; has_more && std::ssize(batch) < worker_.link.batch_size && bytes < full_batch_bytes;) {
      auto message = gets_.get(queue, wire::get_options::no_syncpoint);
      if (!message && message.error().reason != Reason::no_msg_available) return failure_of(message);
      has_more = message && --count > 0;  // Some may have expired.
      if (message) bytes += batch.emplace_back(std::move(*message)).data.size();
    }
    PSGATE_CHECK(worker_.ask([&](Staging& staging) { return staging.adopt_retained(batch), Status(); }));
  }
  return {};
}

Status RemoteTopics::follow_retained() {
  const Clock::time_point start = Clock::now();
  if (start < next_look_) return {};
  next_look_ = {};
  std::vector<std::string> patterns;
  PSGATE_CHECK(worker_.ask([&](Staging& staging) { return patterns = staging.take_doubts(), Status(); }));
  for (const std::string& pattern : patterns) {
    PSGATE_CHECK(request_retained(pattern, std::bind_front(&RemoteTopics::copy_retained, this)));
  }
  // Most of the time is kept for the publications themselves.
  constexpr Clock::duration shortest_rest = std::chrono::milliseconds(100);
  if (!patterns.empty()) next_look_ = Clock::now() + std::max(shortest_rest, 3 * (Clock::now() - start));
  return {};
}

broker::Duration RemoteTopics::time_to_spare(broker::Duration longest) const {
  if (next_look_ == Clock::time_point()) return longest;
  return std::clamp(std::chrono::ceil<broker::Duration>(next_look_ - Clock::now()), broker::Duration(0), longest);
}

}  // namespace psgate::gateway::link
