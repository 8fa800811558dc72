// MQGET.
#include <boost/endian/conversion.hpp>

#include "codec/convert_message.hpp"
#include "gateway/events/q_mgr_events.hpp"
#include "gateway/mqi/application.hpp"
#include "gateway/mqi/counting.hpp"
#include "gateway/mqi/segmentation.hpp"

namespace psgate::gateway {
namespace getting {
namespace {

using namespace wire::get_options;
using Mode = broker::GetRequest::Mode;
using Token = codec::ByteArray<16>;

constexpr std::int32_t any_browse = browse_first | browse_next | browse_msg_under_cursor;
constexpr std::int32_t any_syncpoint = syncpoint | syncpoint_if_persistent;
constexpr std::int32_t any_property_option =
    properties_force_rfh2 | no_properties | properties_in_handle | properties_compatibility;
constexpr std::int32_t any_grouping = logical_order | complete_msg | all_msgs_available | all_segments_available;
constexpr std::int32_t any_mark = mark_browse_handle | mark_browse_co_op;
constexpr std::int32_t any_unmark = unmark_browse_handle | unmark_browse_co_op;
constexpr std::int32_t known_options = any_mark | any_unmark | unmarked_browse_msg | wait | any_syncpoint |
                                       no_syncpoint | any_browse | accept_truncated_msg | msg_under_cursor | lock |
                                       unlock | convert | any_grouping | any_property_option | mark_skip_backout |
                                       wire::common_options::fail_if_quiescing;

Status check_call(const wire::GetCall& call) {
  const std::int32_t options = call.gmo.options;
  const auto has = [&](std::int32_t option) { return (options & option) != 0; };
  if (has(~known_options) || has_several(options, any_syncpoint | no_syncpoint) ||
      has_several(options, any_browse | msg_under_cursor | unlock | any_unmark) ||
      has_several(options, any_property_option) || (has(any_browse | unlock | any_unmark) && has(any_syncpoint)) ||
      has_several(options, any_mark | lock) || (has(mark_skip_backout) && !has(syncpoint)) ||
      (has(lock | any_mark | unmarked_browse_msg) && !has(any_browse))) {
    return fail(Reason::options_error, "get options {:#x} are not supported, or contradict each other", options);
  }
  if (has(properties_in_handle)) return fail(Reason::hmsg_error, "properties travel in an MQRFH2, not in a handle");
  if (has(wait) && call.gmo.wait_interval_ms < codec::unlimited) {
    return fail(Reason::wait_interval_error, "WaitInterval is {}", call.gmo.wait_interval_ms);
  }
  if (has(logical_order) && call.gmo.version < 2)
    return fail(Reason::wrong_gmo_version, "logical order needs version 2");
  if (has(logical_order) && call.md.version < 2) return fail(Reason::wrong_md_version, "logical order needs version 2");
  if ((call.gmo.match_options & ~(2 * wire::match_options::msg_token - 1)) != 0) {
    return fail(Reason::match_options_error, "MatchOptions is {:#x}", call.gmo.match_options);
  }
  if (call.length < 0) return fail(Reason::buffer_length_error, "BufferLength is {}", call.length);
  return {};
}

Token token_of(broker::Position position) {
  Token token{static_cast<std::uint8_t>(position.lateness)};
  boost::endian::store_big_u64(&token[8], position.sequence);
  return token;
}

broker::Match match_of(const wire::GetCall& call) {
  using namespace wire::match_options;
  const codec::Md& md = call.md;
  const auto asks = [&](std::int32_t option) { return (call.gmo.match_options & option) != 0; };
  broker::Match match;
  // An id of zeros matches anything.
  if (asks(msg_id) && md.msg_id != codec::Id()) match.msg_id = {md.msg_id};
  if (asks(correl_id) && md.correl_id != codec::Id()) match.correl_id = {md.correl_id};
  if (asks(group_id) && md.grouping.group_id != codec::Id()) match.group_id = {md.grouping.group_id};
  if (asks(msg_seq_number)) match.group_sequence = md.grouping.msg_seq_number;
  if (asks(offset)) match.group_offset = md.grouping.offset;
  if (const Token& token = call.gmo.msg_token; asks(msg_token) && token != Token()) {
    match.position = {static_cast<std::int8_t>(token[0]), boost::endian::load_big_u64(&token[8])};
  }
  return match;
}

broker::GetRequest request_of(const wire::GetCall& call) {
  using Syncpoint = broker::GetRequest::Syncpoint;
  using Mark = broker::GetRequest::Mark;
  const auto has = [&](std::int32_t option) { return (call.gmo.options & option) != 0; };
  const std::int32_t wait_ms = has(wait) ? call.gmo.wait_interval_ms : 0;
  return {.mode = has(browse_first)              ? Mode::browse_first
                  : has(browse_next)             ? Mode::browse_next
                  : has(browse_msg_under_cursor) ? Mode::browse_under_cursor
                  : has(msg_under_cursor)        ? Mode::get_under_cursor
                  : has(unlock)                  ? Mode::unlock
                  : has(any_unmark)              ? Mode::unmark
                                                 : Mode::get,
          .match = match_of(call),
          .wait = wait_ms == codec::unlimited ? broker::Duration::max() : broker::Duration(wait_ms),
          .syncpoint = has(syncpoint)                 ? Syncpoint::yes
                       : has(syncpoint_if_persistent) ? Syncpoint::if_persistent
                                                      : Syncpoint::no,
          .lock = has(lock),
          .mark = has(mark_browse_co_op | unmark_browse_co_op) ? Mark::co_operative
                  : has(any_mark | any_unmark)                 ? Mark::for_handle
                                                               : Mark::none,
          .only_unmarked = has(unmarked_browse_msg),
          .logical_order = has(logical_order),
          .whole_groups = has(all_msgs_available),
          .whole_messages = has(all_segments_available),
          .fail_if_quiescing = has(wire::common_options::fail_if_quiescing)};
}

codec::PropertyControl property_control(std::int32_t options, const broker::QueueDefinition& queue) {
  using enum codec::PropertyControl;
  if ((options & any_property_option) != 0) {
    return (options & no_properties) != 0 ? none : (options & properties_force_rfh2) != 0 ? all : compatibility;
  }
  if (queue.property_control == broker::PropertyControl::none) return none;
  return queue.property_control == broker::PropertyControl::compat ? compatibility : all;
}

void cut_to_buffer(codec::Spliced& message, std::size_t buffer) {
  message.headers.resize(std::min(message.headers.size(), buffer));
  message.body = message.body.substr(0, buffer - message.headers.size());
}

// The steps and their order are those that IBM documents for MQGMO_CONVERT. Returns the warning.
Reason convert_for(Got& got, codec::Coding target, std::size_t buffer, bool may_truncate, bool sizes_own_buffer) {
  Rendered& rendered = got.data;
  codec::Converted converted = codec::convert_message({rendered.message.label, rendered.message.joined()}, target);
  if (converted.data.size() <= buffer) {
    got.call.length = static_cast<std::int32_t>(converted.data.size());
    rendered.replace(std::move(converted.label), std::move(converted.data));
    return converted.warning ? converted.warning->reason : Reason::none;
  }
  if (!may_truncate && !sizes_own_buffer) return Reason::converted_msg_too_big;
  if (!may_truncate) {
    got.call.length = static_cast<std::int32_t>(converted.data.size());
    rendered.replace(std::move(converted.label), std::move(converted.data));
    return Reason::truncated_msg_failed;
  }
  codec::Bytes start = codec::cut_message({converted.label, converted.data}, buffer);
  got.call.length = std::max(got.call.length, static_cast<std::int32_t>(buffer));
  rendered.replace(std::move(converted.label), std::move(start));
  return Reason::truncated_msg_accepted;
}

// What fill() needs to know of the application, by value, since it may run on another thread.
struct Getting {
  Getting(const Application& application, const OpenObject& object, const Got& got)
      : coding(application.peer.coding),
        max_message_length(application.peer.max_message_length),
        is_java(application.identity.appl_type == java_appl_type),
        properties(property_control(got.call.gmo.options, object.queue->route().named->definition())) {}

  static constexpr std::int32_t java_appl_type = 28;

  codec::Coding coding;
  std::size_t max_message_length;
  bool is_java;
  codec::PropertyControl properties;
};

void join_for(Got& got, const Joining& segments, bool drops_properties) {
  Rendered& rendered = got.data;
  segments.join(rendered);
  if (!drops_properties) return;
  rendered.message = codec::without_properties({rendered.message.label, rendered.message.body});
  rendered.md.next = rendered.message.label;
}

// Fills the reply from its unconverted data, and says whether the message is to count as got.
bool fill(Got& got, const Getting& peer, const Joining& segments) {
  wire::GetCall& call = got.call;
  const auto has = [&](std::int32_t option) { return (call.gmo.options & option) != 0; };
  const auto buffer = static_cast<std::size_t>(call.length);
  Rendered& rendered = got.data;
  if (segments.count() > 1) join_for(got, segments, peer.properties == codec::PropertyControl::none);
  convert_for_subscription(rendered);
  if (call.md.version < 2) use_extension(rendered, peer.coding);
  const std::size_t size = rendered.message.size();
  if (std::min(size, buffer) > peer.max_message_length) {
    got.outcome = fail(Reason::data_length_error, "the message has {} bytes, over the channel's MAXMSGL", size);
    return false;
  }

  call.length = static_cast<std::int32_t>(size);
  Reason warning = size <= buffer              ? Reason::none
                   : has(accept_truncated_msg) ? Reason::truncated_msg_accepted
                                               : Reason::truncated_msg_failed;
  codec::Coding target = call.md.next.coding;
  if (target.ccsid == codec::ccsids::undefined) target.ccsid = peer.coding.ccsid;
  if (has(convert) && warning != Reason::truncated_msg_failed && size > 0 && buffer > 0 &&
      !codec::needs_no_conversion(rendered.message.label, target)) {
    // IBM's Java client picks a buffer unknown to the application, and retries after 2080 but not after 2120.
    warning = convert_for(got, target, buffer, has(accept_truncated_msg), peer.is_java);
  }
  cut_to_buffer(rendered.message, buffer);
  got.outcome = warning != Reason::none ? warning : segments.warning();
  return warning != Reason::truncated_msg_failed;
}

void describe(Got& got, const OpenObject& object, broker::Position position) {
  using namespace codec::msg_flags;
  const std::int32_t version = got.call.md.version;
  got.call.md = std::move(got.data.md);
  got.call.md.version = version;
  const std::int32_t flags = got.call.md.grouping.msg_flags;
  wire::Gmo& gmo = got.call.gmo;
  gmo.resolved_q_name = object.resolved.queue;
  gmo.group_status = (flags & last_in_group) != 0 ? "L" : (flags & in_group) != 0 ? "G" : "";
  gmo.segment_status = (flags & last_segment) != 0 ? "L" : (flags & segment) != 0 ? "S" : "";
  gmo.segmentation = (flags & segmentation_allowed) != 0 ? "A" : "";
  gmo.msg_token = token_of(position);
  gmo.returned_length = static_cast<std::int32_t>(got.data.message.size());
}

// Properties are taken off segments only when those have been joined.
Rendered render_for(const Application& application, const Getting& getting, const Joining& segments,
                    const broker::Entry& entry) {
  Rendered rendered = render_unconverted(application.broker(), entry,
                                         segments.count() > 1 ? codec::PropertyControl::all : getting.properties);
  // In migration mode, which registers by commands, the client reads no references at all.
  const bool by_mqsub = entry.delivery && entry.delivery->style && !entry.delivery->style->queued;
  if (by_mqsub && application.peer.is_java()) spell_for_jms(rendered);
  return rendered;
}

// A reply that a worker has filled. The message stays on its queue meanwhile, so it may prove to be of no use.
struct Prepared {
  Got got;
  std::uint64_t sequence;
  std::int32_t backout_count;
  bool accepted = false;

  [[nodiscard]] bool is_for(const broker::Entry& entry) const {
    return entry.sequence == sequence && entry.backout_count == backout_count;
  }
};

// One MQGET, from its call to its answer. The broker's request refers to it, and the broker's callback owns it.
class PendingGet {
 public:
  using Wants = std::function<bool(const broker::Entry&)>;

  PendingGet(Application& application, wire::GetCall&& call, std::function<void(Got&)> done, Wants wants)
      : application_(application), got_{std::move(call)}, done_(std::move(done)), wants_(std::move(wants)) {}

  static void start(std::shared_ptr<PendingGet> get, wire::Handle handle) {
    broker::GetRequest request = request_of(get->got_.call);
    const Result<broker::Getter*> getter = get->attach(handle, request);
    if (!getter) return get->finish(failure_of(getter));
    (*getter)->get(std::move(request), [get = std::move(get)](const Status& status) { get->finish(status); });
  }

 private:
  Result<broker::Getter*> attach(wire::Handle handle, broker::GetRequest& request) {
    removes_ = request.removes();
    PSGATE_TRY(object_, application_.object(handle));
    PSGATE_CHECK(check_call(got_.call));
    if (!object_->queue) return fail(Reason::not_open_for_input, "only a queue has messages");
    request.reserve = [this](std::size_t size, broker::Task retry) {
      return application_.outlet.reserve(size, std::move(retry));
    };
    if ((got_.call.gmo.options & complete_msg) != 0) request.join = [this](auto all) { return join(all); };
    request.prepare = [this](const broker::Entry& entry, broker::Task retry) {
      return prepare(entry, std::move(retry));
    };
    request.accept = [this](const broker::Entry& entry, broker::Position position) { return accept(entry, position); };
    return object_->queue->getter_for(request);
  }

  std::size_t join(std::span<const broker::EntryList::Found> all) {
    Joining segments = all.size() > 1 ? Joining(all, application_.broker().scheduler().now()) : Joining();
    if (segments != segments_) prepared_.reset();
    segments_ = std::move(segments);
    return std::max<std::size_t>(segments_.count(), 1);
  }

  bool prepare(const broker::Entry& entry, broker::Task retry) {
    constexpr std::size_t longest_in_place = std::size_t{128} << 10;
    const bool converts = (got_.call.gmo.options & convert) != 0 ||
                          (entry.delivery && entry.delivery->style && entry.delivery->style->pub_ccsid != 0);
    const bool is_slow = segments_.count() > 1 ? segments_.length() > longest_in_place
                                               : converts && entry.message->size() > longest_in_place;
    if (!is_slow || (prepared_ && prepared_->is_for(entry))) return true;
    const Getting getting(application_, *object_, got_);
    prepared_ = std::make_shared<Prepared>(
        Prepared{{.call = got_.call, .data = render_for(application_, getting, segments_, entry)},
                 entry.sequence,
                 entry.backout_count});
    application_.applications.offload(
        [wanted = std::weak_ptr(prepared_), getting, segments = segments_] {
          if (const auto prepared = wanted.lock()) prepared->accepted = fill(prepared->got, getting, segments);
        },
        std::move(retry));
    return false;
  }

  bool accept(const broker::Entry& entry, broker::Position position) {
    if (wants_ && !wants_(entry)) return false;
    const std::shared_ptr<Prepared> prepared = std::move(prepared_);
    const bool is_prepared = prepared && prepared->is_for(entry);
    if (is_prepared) got_ = std::move(prepared->got);
    const Getting getting(application_, *object_, got_);
    if (!is_prepared) got_.data = render_for(application_, getting, segments_, entry);
    const bool accepted = is_prepared ? prepared->accepted : fill(got_, getting, segments_);

    if (accepted && (object_->options & wire::open_options::save_all_context) != 0) {
      object_->saved_context = removes_ ? std::optional(got_.data.md) : std::nullopt;
    }
    if (got_.outcome) describe(got_, *object_, position);
    if (CallCounts& calls = application_.applications.calls; accepted) {
      (removes_ ? calls.got : calls.browsed).add(entry.envelope.persistent(), entry.message->size());
    }
    return accepted;
  }

  void finish(const Status& status) {
    if (!status) got_.outcome = failure_of(status);
    if (!status && status.error().reason == Reason::no_msg_locked) got_.outcome = status.error().reason;
    if (!got_.outcome || !got_.data.body_owner) {
      got_.call.length = 0;
      got_.data = {};
    }
    const Reason reason = got_.outcome ? *got_.outcome : got_.outcome.error().reason;
    if (reason == Reason::get_inhibited) {
      inhibited(application_.applications.events, application_.as_client(), {.name = object_->name}, reason);
    }
    if (!got_.outcome || reason == Reason::truncated_msg_failed) {
      const bool has_queue = object_ != nullptr && object_->queue;
      counting::failed_get(application_, has_queue ? object_->queue->route().target.get() : nullptr, removes_, reason);
    }
    done_(got_);
  }

  Application& application_;
  OpenObject* object_ = nullptr;  // Closing it ends the get.
  bool removes_ = false;
  Got got_;
  std::function<void(Got&)> done_;
  Wants wants_;
  std::shared_ptr<Prepared> prepared_;
  Joining segments_;
};

}  // namespace
}  // namespace getting

void mqget(Application& application, wire::Handle handle, wire::GetCall&& call, std::function<void(Got&)> done,
           std::function<bool(const broker::Entry&)> wants) {
  using getting::PendingGet;
  PendingGet::start(std::make_shared<PendingGet>(application, std::move(call), std::move(done), std::move(wants)),
                    handle);
}

}  // namespace psgate::gateway
