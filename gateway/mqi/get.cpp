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
  got.call.md = got.data.md;
  got.call.md.version = version;
  const std::int32_t flags = got.data.md.grouping.msg_flags;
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

struct PendingGet : Got {
  std::shared_ptr<Prepared> prepared;
  Joining segments;
};

bool prepare(Application& application, const OpenObject& object, PendingGet& get, const broker::Entry& entry,
             broker::Task retry) {
  constexpr std::size_t longest_in_place = std::size_t{128} << 10;
  const bool converts = (get.call.gmo.options & convert) != 0 ||
                        (entry.delivery && entry.delivery->style && entry.delivery->style->pub_ccsid != 0);
  const bool is_slow = get.segments.count() > 1 ? get.segments.length() > longest_in_place
                                                : converts && entry.message->size() > longest_in_place;
  if (!is_slow || (get.prepared && get.prepared->is_for(entry))) return true;
  const Getting getting(application, object, get);
  get.prepared = std::make_shared<Prepared>(
      Prepared{{.call = get.call, .data = render_for(application, getting, get.segments, entry)},
               entry.sequence,
               entry.backout_count});
  application.applications.offload(
      [wanted = std::weak_ptr(get.prepared), getting, segments = get.segments] {
        if (const auto prepared = wanted.lock()) prepared->accepted = fill(prepared->got, getting, segments);
      },
      std::move(retry));
  return false;
}

void report_inhibited(Application& application, wire::Handle handle) {
  if (const auto object = application.object(handle))
    inhibited(application.applications.events, application.as_client(), {.name = (*object)->name},
              Reason::get_inhibited);
}

Result<broker::Getter*> getter_for(OpenObject& object, const broker::GetRequest& request) {
  if (!object.queue) return fail(Reason::not_open_for_input, "only a queue has messages");
  return object.queue->getter_for(request);
}

}  // namespace
}  // namespace getting

void mqget(Application& application, wire::Handle handle, const wire::GetCall& call, std::function<void(Got&)> done,
           std::function<bool(const broker::Entry&)> wants) {
  using namespace getting;
  const auto got = std::make_shared<PendingGet>();
  got->call = call;
  broker::GetRequest request = request_of(call);
  const auto object = application.object(handle);
  const broker::Queue* const queue = object && (*object)->queue ? (*object)->queue->route().target.get() : nullptr;
  auto finish = [&application, handle, queue, removes = request.removes(), got,
                 done = std::move(done)](const Status& status) {
    if (!status && status.error().reason == Reason::get_inhibited) report_inhibited(application, handle);
    if (!status) got->outcome = tl::make_unexpected(status.error());
    if (!status && status.error().reason == Reason::no_msg_locked) got->outcome = status.error().reason;
    if (!got->outcome || !got->data.body_owner) {
      got->call.length = 0;
      got->data = {};
    }
    if (const Reason reason = got->outcome ? *got->outcome : got->outcome.error().reason;
        !got->outcome || reason == Reason::truncated_msg_failed) {
      counting::failed_get(application, queue, removes, reason);
    }
    done(*got);
  };
  const auto getter = object.and_then(
      [&](OpenObject* open) { return check_call(call).and_then([&] { return getter_for(*open, request); }); });
  if (!getter) return finish(tl::make_unexpected(getter.error()));

  request.reserve = [&outlet = application.outlet](std::size_t size, broker::Task retry) {
    return outlet.reserve(size, std::move(retry));
  };
  if ((call.gmo.options & wire::get_options::complete_msg) != 0) {
    request.join = [&application, got](std::span<const broker::EntryList::Found> all) {
      Joining segments = all.size() > 1 ? Joining(all, application.broker().scheduler().now()) : Joining();
      if (segments != got->segments) got->prepared.reset();
      got->segments = std::move(segments);
      return std::max<std::size_t>(got->segments.count(), 1);
    };
  }
  request.prepare = [&application, &open = **object, got](const broker::Entry& entry, broker::Task retry) {
    return prepare(application, open, *got, entry, std::move(retry));
  };
  request.accept = [&application, &open = **object, got, removes = request.removes(), wants = std::move(wants)](
                       const broker::Entry& entry, broker::Position position) {
    if (wants && !wants(entry)) return false;
    const std::shared_ptr<Prepared> prepared = std::move(got->prepared);
    const bool is_prepared = prepared && prepared->is_for(entry);
    if (is_prepared) static_cast<Got&>(*got) = std::move(prepared->got);
    const Getting getting(application, open, *got);
    if (!is_prepared) got->data = render_for(application, getting, got->segments, entry);
    const bool accepted = is_prepared ? prepared->accepted : fill(*got, getting, got->segments);

    if (got->outcome) describe(*got, open, position);
    if (accepted && (open.options & wire::open_options::save_all_context) != 0) {
      open.saved_context = removes ? std::optional(got->data.md) : std::nullopt;
    }
    if (CallCounts& calls = application.applications.calls; accepted) {
      (removes ? calls.got : calls.browsed).add(entry.envelope.persistent(), entry.message->size());
    }
    return accepted;
  };
  (*getter)->get(std::move(request), [finish = std::move(finish)](const Status& status) { finish(status); });
}

}  // namespace psgate::gateway
